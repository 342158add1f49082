// Loads and stores with hints for the cache, and questions about addresses.

#pragma once

#include <gpuintrin.h>

namespace __offload {

template <size_t _N> struct __unit {
  typedef unsigned char __type __attribute__((vector_size(_N), may_alias));
};
template <> struct __unit<1> : __same<unsigned char> {};
template <> struct __unit<2> : __same<unsigned short> {};
template <> struct __unit<4> : __same<unsigned> {};
template <> struct __unit<8> : __same<unsigned long> {};

// A value as the pieces that are moved at once. On the CPU a piece is one lane of a vector.
template <class _T> struct __pieces {
#ifdef __OFFLOAD_CPU__
  static constexpr size_t __size = alignof(_T) < 8 ? alignof(_T) : 8;
#else
  static constexpr size_t __size = alignof(_T);
#endif
  typedef typename __unit<__size>::__type __piece;
  __piece __all[sizeof(_T) / __size];
};

template <class _T> __OFFLOAD_DEVICE _T __load_anew(const _T *__place) {
  __pieces<_T> __copy;
#pragma unroll
  for (size_t __i = 0; __i < sizeof(_T) / __copy.__size; ++__i)
    __copy.__all[__i] = ((const volatile typename __pieces<_T>::__piece *)__place)[__i];
  return __OFFLOAD_BITS(_T, __copy);
}

template <class _T> __OFFLOAD_DEVICE void __store_now(_T *__place, const _T &__value) {
  __pieces<_T> __copy = __OFFLOAD_BITS(__pieces<_T>, __value);
#pragma unroll
  for (size_t __i = 0; __i < sizeof(_T) / __copy.__size; ++__i)
    ((volatile typename __pieces<_T>::__piece *)__place)[__i] = __copy.__all[__i];
}

} // namespace __offload

// This one promises that nothing writes the memory while the kernel runs.
template <class _T> __OFFLOAD_DEVICE _T __ldg(const _T *__place) { return *__place; }

// The hints of the others are dropped. But threads talk through them, so each call is an access.
#define __OFFLOAD_LOAD(__name)                                                                     \
  template <class _T> __OFFLOAD_DEVICE _T __name(const _T *__place) {                              \
    return __offload::__load_anew(__place);                                                        \
  }
#define __OFFLOAD_STORE(__name)                                                                    \
  template <class _T>                                                                              \
  __OFFLOAD_DEVICE void __name(_T *__place, typename __offload::__same<_T>::__type __value) {      \
    __offload::__store_now(__place, __value);                                                      \
  }
__OFFLOAD_LOAD(__ldca)
__OFFLOAD_LOAD(__ldcg)
__OFFLOAD_LOAD(__ldcs)
__OFFLOAD_LOAD(__ldcv)
__OFFLOAD_LOAD(__ldlu)
__OFFLOAD_STORE(__stcg)
__OFFLOAD_STORE(__stcs)
__OFFLOAD_STORE(__stwb)
__OFFLOAD_STORE(__stwt)

// Between generic addresses and those that inline PTX uses for a state space.
#ifdef __AMDGPU__
#define __OFFLOAD_LONG "r"
#else
#define __OFFLOAD_LONG "l"
#endif
#define __OFFLOAD_SPACE(__name, __space)                                                           \
  __OFFLOAD_DEVICE size_t __cvta_generic_to_##__name(const void *__p) {                            \
    size_t __address;                                                                              \
    __asm__("cvta.to." __space ".u64 %0, %1;"                                                      \
            : "=" __OFFLOAD_LONG(__address)                                                        \
            : __OFFLOAD_LONG(__p));                                                                \
    return __address;                                                                              \
  }                                                                                                \
  __OFFLOAD_DEVICE void *__cvta_##__name##_to_generic(size_t __address) {                          \
    void *__p;                                                                                     \
    __asm__("cvta." __space ".u64 %0, %1;" : "=" __OFFLOAD_LONG(__p) : __OFFLOAD_LONG(__address)); \
    return __p;                                                                                    \
  }
__OFFLOAD_SPACE(global, "global")
__OFFLOAD_SPACE(shared, "shared")
__OFFLOAD_SPACE(constant, "const")
__OFFLOAD_SPACE(local, "local")

__OFFLOAD_DEVICE unsigned __isShared(const void *__p) { return __gpu_is_ptr_local((void *)__p); }
__OFFLOAD_DEVICE unsigned __isLocal(const void *__p) { return __gpu_is_ptr_private((void *)__p); }
// olcc defines this, since only it knows all the __constant__ variables.
extern "C" __device__ unsigned __offload_is_constant(const void *);
__OFFLOAD_DEVICE unsigned __isConstant(const void *__p) { return __offload_is_constant(__p); }
__OFFLOAD_DEVICE unsigned __isGlobal(const void *__p) {
  return !__isShared(__p) && !__isLocal(__p) && !__isConstant(__p);
}
