// The vector types, their make_ functions, and dim3.

#pragma once

#if defined(__cplusplus) && __cplusplus >= 201103L
#define __OFFLOAD_MAKE(_V, ...) return {__VA_ARGS__};
#else
#define __OFFLOAD_MAKE(_V, ...)                                                                    \
  _V __made = {__VA_ARGS__};                                                                       \
  return __made;
#endif

// Each of two or four elements is aligned to its size, up to 16 bytes.
#define __OFFLOAD_VECTORS(__name, _T)                                                              \
  typedef struct __name##1 { _T x; }                                                               \
  __name##1;                                                                                       \
  typedef struct __align__(2 * sizeof(_T)) __name##2 { _T x, y; }                                  \
  __name##2;                                                                                       \
  typedef struct __name##3 { _T x, y, z; }                                                         \
  __name##3;                                                                                       \
  typedef struct __align__(sizeof(_T) < 4 ? 4 * sizeof(_T) : 16) __name##4 { _T x, y, z, w; }      \
  __name##4;                                                                                       \
  __OFFLOAD_ANYWHERE __OFFLOAD_CONSTEXPR __name##1 make_##__name##1(_T __x){__OFFLOAD_MAKE(        \
      __name##1, __x)} __OFFLOAD_ANYWHERE __OFFLOAD_CONSTEXPR __name##2 make_##__name##2(_T __x,   \
                                                                                         _T __y){  \
      __OFFLOAD_MAKE(__name##2, __x, __y)} __OFFLOAD_ANYWHERE __OFFLOAD_CONSTEXPR                  \
      __name##3 make_##__name##3(_T __x, _T __y, _T __z){                                          \
          __OFFLOAD_MAKE(__name##3, __x, __y, __z)} __OFFLOAD_ANYWHERE __OFFLOAD_CONSTEXPR         \
          __name##4 make_##__name##4(_T __x, _T __y, _T __z, _T __w){                              \
              __OFFLOAD_MAKE(__name##4, __x, __y, __z, __w)} __OFFLOAD_ELEMENTS(__name##1, _T)     \
              __OFFLOAD_ELEMENTS(__name##2, _T) __OFFLOAD_ELEMENTS(__name##3, _T)                  \
                  __OFFLOAD_ELEMENTS(__name##4, _T)

// HIP's vectors have arithmetic, element by element. CUDA's leave that to the source.
#ifdef __HIPCC__
template <class> struct __offload_vector {};
#define __OFFLOAD_ELEMENTS(_V, _T)                                                                 \
  template <> struct __offload_vector<_V> {                                                        \
    typedef _T __element;                                                                          \
  };
#define __OFFLOAD_FOR_VECTORS                                                                      \
  template <class _V, class _T = typename __offload_vector<_V>::__element> __OFFLOAD_ANYWHERE
#define __OFFLOAD_EACH _Pragma("unroll") for (size_t __i = 0; __i < sizeof(_V) / sizeof(_T); ++__i)
#define __OFFLOAD_SCALAR typename __offload_vector<_V>::__element
#define __OFFLOAD_OPERATOR(__op)                                                                   \
  __OFFLOAD_FOR_VECTORS _V &operator __op## = (_V & __a, _V __b) {                                 \
    __OFFLOAD_EACH((_T *)&__a)[__i] __op## = ((_T *)&__b)[__i];                                    \
    return __a;                                                                                    \
  }                                                                                                \
  __OFFLOAD_FOR_VECTORS _V &operator __op## = (_V & __a, __OFFLOAD_SCALAR __b) {                   \
    __OFFLOAD_EACH((_T *)&__a)[__i] __op## = __b;                                                  \
    return __a;                                                                                    \
  }                                                                                                \
  __OFFLOAD_FOR_VECTORS _V operator __op(_V __a, _V __b) { return __a __op## = __b; }              \
  __OFFLOAD_FOR_VECTORS _V operator __op(_V __a, __OFFLOAD_SCALAR __b) {                           \
    return __a __op## = __b;                                                                       \
  }                                                                                                \
  __OFFLOAD_FOR_VECTORS _V operator __op(__OFFLOAD_SCALAR __a, _V __b) {                           \
    __OFFLOAD_EACH((_T *)&__b)[__i] = __a __op((_T *)&__b)[__i];                                   \
    return __b;                                                                                    \
  }
__OFFLOAD_OPERATOR(+)
__OFFLOAD_OPERATOR(-)
__OFFLOAD_OPERATOR(*)
__OFFLOAD_OPERATOR(/)
__OFFLOAD_FOR_VECTORS _V operator-(_V __a) { return __a *= _T(-1); }
__OFFLOAD_FOR_VECTORS bool operator==(_V __a, _V __b) {
  bool __all = true;
  __OFFLOAD_EACH __all &= ((_T *)&__a)[__i] == ((_T *)&__b)[__i];
  return __all;
}
__OFFLOAD_FOR_VECTORS bool operator!=(_V __a, _V __b) { return !(__a == __b); }
#else
#define __OFFLOAD_ELEMENTS(_V, _T)
#endif

__OFFLOAD_VECTORS(char, signed char)
__OFFLOAD_VECTORS(uchar, unsigned char)
__OFFLOAD_VECTORS(short, short)
__OFFLOAD_VECTORS(ushort, unsigned short)
__OFFLOAD_VECTORS(int, int)
__OFFLOAD_VECTORS(uint, unsigned)
__OFFLOAD_VECTORS(long, long)
__OFFLOAD_VECTORS(ulong, unsigned long)
__OFFLOAD_VECTORS(longlong, long long)
__OFFLOAD_VECTORS(ulonglong, unsigned long long)
__OFFLOAD_VECTORS(float, float)
__OFFLOAD_VECTORS(double, double)

typedef struct dim3 {
  unsigned x, y, z;
#ifdef __cplusplus
  __OFFLOAD_ANYWHERE __OFFLOAD_CONSTEXPR dim3(unsigned __x = 1, unsigned __y = 1, unsigned __z = 1)
      : x(__x), y(__y), z(__z) {}
  __OFFLOAD_ANYWHERE __OFFLOAD_CONSTEXPR dim3(uint3 __v) : x(__v.x), y(__v.y), z(__v.z) {}
  __OFFLOAD_ANYWHERE __OFFLOAD_CONSTEXPR operator uint3() const { return make_uint3(x, y, z); }
#endif
} dim3;
