// MRG32k3a, from L'Ecuyer's "Good parameters and implementations for combined multiple recursive
// random number generators" (1999): the difference of two linear recurrences of order three.

#pragma once

#include <offload/random/state.h>

typedef struct curandStateMRG32k3a {
  unsigned s1[3], s2[3];
  __OFFLOAD_SPARE_NORMALS;
} curandStateMRG32k3a_t;

namespace __offload {
// A polynomial's coefficients, the lowest first.
struct __quadratic {
  unsigned __c0, __c1, __c2;
};

// y[n + 3] = _A0 y[n] + _A1 y[n + 1] + _A2 y[n + 2], modulo _M. If x^k leaves the remainder c by
// its characteristic polynomial, then y[k] is the product of c with y[0], y[1] and y[2].
template <unsigned _M, unsigned _A0, unsigned _A1, unsigned _A2> struct __recurrence {
  typedef unsigned long long __wide;
#define __OFFLOAD_PURE static __OFFLOAD_ANYWHERE constexpr
  // The modulus is just below 2^32, so this reduces with no division.
  __OFFLOAD_PURE __wide __fold(__wide __x) { return (__x >> 32) * (0 - _M) + unsigned(__x); }
  __OFFLOAD_PURE unsigned __trim(__wide __x) { return __x >= _M ? __x - _M : __x; }
  __OFFLOAD_PURE unsigned __mad(__wide __a, unsigned __b, unsigned __c) {
    return __trim(__fold(__fold(__a * __b + __c)));
  }
  __OFFLOAD_PURE __quadratic __mad(unsigned __a, __quadratic __p, __quadratic __q) {
    return {__mad(__a, __p.__c0, __q.__c0), __mad(__a, __p.__c1, __q.__c1),
            __mad(__a, __p.__c2, __q.__c2)};
  }
  __OFFLOAD_PURE __quadratic __times_x(__quadratic __p) {
    return __mad(__p.__c2, {_A0, _A1, _A2}, {0, __p.__c0, __p.__c1});
  }
  __OFFLOAD_PURE __quadratic __times(__quadratic __p, __quadratic __q) {
    return __mad(__p.__c0, __q,
                 __times_x(__mad(__p.__c1, __q, __times_x(__mad(__p.__c2, __q, {0, 0, 0})))));
  }
  static __host__ __device__ constexpr __quadratic __squared(__quadratic __p, int __count) {
    return __count ? __squared(__times(__p, __p), __count - 1) : __p;
  }
  __OFFLOAD_PURE unsigned __dot(__quadratic __p, const unsigned (&__y)[3]) {
    return __mad(__p.__c0, __y[0], __mad(__p.__c1, __y[1], __mad(__p.__c2, __y[2], 0u)));
  }
#undef __OFFLOAD_PURE

  static __OFFLOAD_ANYWHERE unsigned __step(unsigned (&__y)[3]) {
    unsigned __next = __dot({_A0, _A1, _A2}, __y);
    __y[0] = __y[1], __y[1] = __y[2];
    return __y[2] = __next;
  }

  // Skips so many times 2^_Log numbers.
  template <int _Log> static __OFFLOAD_LONG void __jump(unsigned (&__y)[3], __wide __count) {
    constexpr __quadratic __unit = __squared({0, 1, 0}, _Log);
    __quadratic __all = {1, 0, 0}, __power = __unit;
    for (; __count; __count >>= 1, __power = __times(__power, __power))
      if (__count & 1)
        __all = __times(__all, __power);
    unsigned __first = __dot(__all, __y), __second = __dot(__times_x(__all), __y);
    __y[2] = __dot(__times_x(__times_x(__all)), __y), __y[1] = __second, __y[0] = __first;
  }
};

const unsigned __mrg_m1 = 4294967087, __mrg_m2 = 4294944443;
typedef __recurrence<__mrg_m1, __mrg_m1 - 810728, 1403580, 0> __mrg_first;
typedef __recurrence<__mrg_m2, __mrg_m2 - 1370589, 0, 527612> __mrg_second;

// From 1 to the first modulus.
__OFFLOAD_ANYWHERE unsigned __mrg_next(curandStateMRG32k3a *__s) {
  unsigned __a = __mrg_first::__step(__s->s1), __b = __mrg_second::__step(__s->s2);
  return __a - __b + (__a <= __b ? __mrg_m1 : 0);
}

template <int _Log>
__OFFLOAD_ANYWHERE void __mrg_jump(unsigned long long __count, curandStateMRG32k3a *__s) {
  __mrg_first::__jump<_Log>(__s->s1, __count);
  __mrg_second::__jump<_Log>(__s->s2, __count);
}
} // namespace __offload

// The number is stretched over all 32 bits.
__OFFLOAD_ANYWHERE unsigned curand(curandStateMRG32k3a *__s) {
  return fmin(__offload::__mrg_next(__s) * 1.000000048662, 4294967295.0);
}

// As templates, these cost only the programs that use them the time to work out their powers.
template <int _Log = 0>
__OFFLOAD_ANYWHERE void skipahead(unsigned long long __count, curandStateMRG32k3a *__s) {
  __offload::__mrg_jump<_Log>(__count, __s);
}
template <int _Log = 76>
__OFFLOAD_ANYWHERE void skipahead_subsequence(unsigned long long __count,
                                              curandStateMRG32k3a *__s) {
  __offload::__mrg_jump<_Log>(__count, __s);
}
template <int _Log = 127>
__OFFLOAD_ANYWHERE void skipahead_sequence(unsigned long long __count, curandStateMRG32k3a *__s) {
  __offload::__mrg_jump<_Log>(__count, __s);
}

// L'Ecuyer starts each value at 12345. Any seed but zero multiplies them, as in NVIDIA's sequences.
template <int _Log = 76>
__OFFLOAD_ANYWHERE void curand_init(unsigned long long __seed, unsigned long long __subsequence,
                                    unsigned long long __offset, curandStateMRG32k3a *__s) {
  unsigned __factors[2] = {__seed ? unsigned(__seed) ^ 0x55555555 : 1,
                           __seed ? unsigned(__seed >> 32) ^ 0xaaaaaaaa : 1};
  *__s = {};
  for (int __i = 0; __i < 3; ++__i) {
    __s->s1[__i] = __offload::__mrg_first::__mad(12345, __factors[__i % 2], 0u);
    __s->s2[__i] = __offload::__mrg_second::__mad(12345, __factors[1 - __i % 2], 0u);
  }
  skipahead_subsequence<_Log>(__subsequence, __s);
  skipahead(__offset, __s);
}
