// The integer intrinsics, min and max, and reading one type's bits as another.

#pragma once

#include <offload/vectors.h>

// Mixed signs compare as unsigned, and mixed precisions as double. A NaN loses to a number.
#define __OFFLOAD_EXTREMES(_R, _A, _B, __least, __most)                                            \
  template <int = 0> __OFFLOAD_ANYWHERE _R min(_A __a, _B __b) {                                   \
    return __builtin_##__least((_R)__a, (_R)__b);                                                  \
  }                                                                                                \
  template <int = 0> __OFFLOAD_ANYWHERE _R max(_A __a, _B __b) {                                   \
    return __builtin_##__most((_R)__a, (_R)__b);                                                   \
  }
#define __OFFLOAD_MIXED(_Winner, _Loser, ...)                                                      \
  __OFFLOAD_EXTREMES(_Winner, _Winner, _Winner, __VA_ARGS__)                                       \
  __OFFLOAD_EXTREMES(_Winner, _Winner, _Loser, __VA_ARGS__)                                        \
  __OFFLOAD_EXTREMES(_Winner, _Loser, _Winner, __VA_ARGS__)
#define __OFFLOAD_EITHER_SIGN(_T)                                                                  \
  __OFFLOAD_EXTREMES(_T, _T, _T, elementwise_min, elementwise_max)                                 \
  __OFFLOAD_MIXED(unsigned _T, _T, elementwise_min, elementwise_max)
__OFFLOAD_EITHER_SIGN(int)
__OFFLOAD_EITHER_SIGN(long)
__OFFLOAD_EITHER_SIGN(long long)
__OFFLOAD_EXTREMES(float, float, float, fminf, fmaxf)
__OFFLOAD_MIXED(double, float, fmin, fmax)

// Any other two types meet as they do in arithmetic.
#define __OFFLOAD_CONVERTING(__name)                                                               \
  template <class _A, class _B, class _R = decltype(_A() + _B()),                                  \
            class = char[(__is_arithmetic(_A) || __is_enum(_A)) &&                                 \
                                 (__is_arithmetic(_B) || __is_enum(_B)) && !__is_same(_A, _B)      \
                             ? 1                                                                   \
                             : -1]>                                                                \
  __OFFLOAD_ANYWHERE _R __name(_A __a, _B __b) {                                                   \
    return __name(_R(__a), _R(__b));                                                               \
  }
__OFFLOAD_CONVERTING(min)
__OFFLOAD_CONVERTING(max)

#define __OFFLOAD_NAMED_EXTREMES(__prefix, _T)                                                     \
  template <int = 0> __OFFLOAD_ANYWHERE _T __prefix##min(_T __a, _T __b) { return min(__a, __b); } \
  template <int = 0> __OFFLOAD_ANYWHERE _T __prefix##max(_T __a, _T __b) { return max(__a, __b); }
__OFFLOAD_NAMED_EXTREMES(u, unsigned)
__OFFLOAD_NAMED_EXTREMES(ll, long long)
__OFFLOAD_NAMED_EXTREMES(ull, unsigned long long)

__OFFLOAD_DEVICE int __popc(unsigned __x) { return __builtin_popcount(__x); }
__OFFLOAD_DEVICE int __popcll(unsigned long long __x) { return __builtin_popcountll(__x); }
__OFFLOAD_DEVICE int __clz(int __x) { return __builtin_clzg(unsigned(__x), 32); }
__OFFLOAD_DEVICE int __clzll(long long __x) { return __builtin_clzg((unsigned long long)__x, 64); }
__OFFLOAD_DEVICE int __ffs(int __x) { return __builtin_ffs(__x); }
__OFFLOAD_DEVICE int __ffsll(long long __x) { return __builtin_ffsll(__x); }
__OFFLOAD_DEVICE unsigned __brev(unsigned __x) { return __builtin_bitreverse32(__x); }
__OFFLOAD_DEVICE unsigned long long __brevll(unsigned long long __x) {
  return __builtin_bitreverse64(__x);
}

// The place of the offset'th set bit from base, downwards if that is negative.
__OFFLOAD_DEVICE unsigned __fns(unsigned __mask, unsigned __base, int __offset) {
  if (__offset == 0)
    return __mask >> __base & 1 ? __base : -1;
  for (int __step = __offset < 0 ? -1 : 1; __base < 32; __base += __step)
    if (__mask >> __base & 1 && (__offset -= __step) == 0)
      return __base;
  return -1;
}

__OFFLOAD_DEVICE int __mul24(int __a, int __b) {
  return unsigned(int(unsigned(__a) << 8) >> 8) * unsigned(int(unsigned(__b) << 8) >> 8);
}
__OFFLOAD_DEVICE unsigned __umul24(unsigned __a, unsigned __b) {
  return (__a & 0xffffff) * (__b & 0xffffff);
}
__OFFLOAD_DEVICE int __mulhi(int __a, int __b) { return long(__a) * __b >> 32; }
__OFFLOAD_DEVICE unsigned __umulhi(unsigned __a, unsigned __b) { return size_t(__a) * __b >> 32; }
// In halves, because no vector unit has products of 128 bits.
__OFFLOAD_DEVICE unsigned long long __umul64hi(unsigned long long __a, unsigned long long __b) {
  size_t __a0 = unsigned(__a), __a1 = __a >> 32, __b0 = unsigned(__b), __b1 = __b >> 32;
  size_t __middle = __a1 * __b0 + (__a0 * __b0 >> 32);
  return __a1 * __b1 + (__middle >> 32) + ((__a0 * __b1 + unsigned(__middle)) >> 32);
}
__OFFLOAD_DEVICE long long __mul64hi(long long __a, long long __b) {
  return __umul64hi(__a, __b) - (__a < 0 ? __b : 0) - (__b < 0 ? __a : 0);
}

__OFFLOAD_DEVICE int __hadd(int __a, int __b) { return (__a & __b) + ((__a ^ __b) >> 1); }
__OFFLOAD_DEVICE int __rhadd(int __a, int __b) { return (__a | __b) - ((__a ^ __b) >> 1); }
__OFFLOAD_DEVICE unsigned __uhadd(unsigned __a, unsigned __b) { return (size_t(__a) + __b) / 2; }
__OFFLOAD_DEVICE unsigned __urhadd(unsigned __a, unsigned __b) {
  return (size_t(__a) + __b + 1) / 2;
}
__OFFLOAD_DEVICE unsigned __sad(int __a, int __b, unsigned __sum) {
  return __sum + max(__a, __b) - min(__a, __b);
}
__OFFLOAD_DEVICE unsigned __usad(unsigned __a, unsigned __b, unsigned __sum) {
  return __sum + max(__a, __b) - min(__a, __b);
}

namespace __offload {
__OFFLOAD_DEVICE size_t __join(unsigned __low, unsigned __high) {
  return size_t(__high) << 32 | __low;
}
} // namespace __offload

#ifdef __HIPCC__
#define __OFFLOAD_FIELDS(_T, __bits)                                                               \
  __OFFLOAD_DEVICE _T __bitextract_u##__bits(_T __x, unsigned __start, unsigned __length) {        \
    return __x >> __start % __bits & ~(~(_T)0 << __length % __bits);                               \
  }                                                                                                \
  __OFFLOAD_DEVICE _T __bitinsert_u##__bits(_T __x, _T __field, unsigned __start,                  \
                                            unsigned __length) {                                   \
    _T __mask = ~(~(_T)0 << __length % __bits) << __start % __bits;                                \
    return (__x & ~__mask) | (__field << __start % __bits & __mask);                               \
  }
__OFFLOAD_FIELDS(unsigned, 32)
__OFFLOAD_FIELDS(__UINT64_TYPE__, 64)
#endif

__OFFLOAD_DEVICE unsigned __byte_perm(unsigned __low, unsigned __high, unsigned __picks) {
#ifdef __NVPTX__
  return __nvvm_prmt(__low, __high, __picks & 0x7777);
#else
  unsigned __result = 0;
#pragma unroll
  for (int __i = 0; __i < 4; ++__i)
    __result |= (__offload::__join(__low, __high) >> (__picks >> 4 * __i & 7) * 8 & 255) << 8 * __i;
  return __result;
#endif
}

__OFFLOAD_DEVICE unsigned __funnelshift_lc(unsigned __low, unsigned __high, unsigned __by) {
  return __offload::__join(__low, __high) << min(__by, 32) >> 32;
}
__OFFLOAD_DEVICE unsigned __funnelshift_rc(unsigned __low, unsigned __high, unsigned __by) {
  return __offload::__join(__low, __high) >> min(__by, 32);
}
__OFFLOAD_DEVICE unsigned __funnelshift_l(unsigned __low, unsigned __high, unsigned __by) {
  return __builtin_elementwise_fshl(__high, __low, __by);
}
__OFFLOAD_DEVICE unsigned __funnelshift_r(unsigned __low, unsigned __high, unsigned __by) {
  return __builtin_elementwise_fshr(__high, __low, __by);
}

__OFFLOAD_DEVICE int __float_as_int(float __x) { return __OFFLOAD_BITS(int, __x); }
__OFFLOAD_DEVICE unsigned __float_as_uint(float __x) { return __OFFLOAD_BITS(unsigned, __x); }
__OFFLOAD_DEVICE float __int_as_float(int __x) { return __OFFLOAD_BITS(float, __x); }
__OFFLOAD_DEVICE float __uint_as_float(unsigned __x) { return __OFFLOAD_BITS(float, __x); }
__OFFLOAD_DEVICE long long __double_as_longlong(double __x) {
  return __OFFLOAD_BITS(long long, __x);
}
__OFFLOAD_DEVICE double __longlong_as_double(long long __x) { return __OFFLOAD_BITS(double, __x); }
__OFFLOAD_DEVICE int __double2hiint(double __x) { return __double_as_longlong(__x) >> 32; }
__OFFLOAD_DEVICE int __double2loint(double __x) { return __double_as_longlong(__x); }
__OFFLOAD_DEVICE double __hiloint2double(int __high, int __low) {
  return __longlong_as_double(__offload::__join(__low, __high));
}
