// Arithmetic and conversions that name their rounding: _rn, _rz, _ru and _rd.
//
// Where the device has no instruction for one, the result is rounded to nearest, and then moved one
// step if the exact error shows that it went the wrong way. None of these is ever fused with a
// neighbour: olcc lets clang fuse only within one expression.

#pragma once

#include <offload/integers.h>
#include <offload/modes.h>

namespace __offload {

// Replaces two numbers by their rounded sum and what that lost.
__OFFLOAD_DEVICE void __split_sum(double &__sum, double &__lost) {
  bool __is_sorted = fabs(__sum) >= fabs(__lost);
  double __large = __is_sorted ? __sum : __lost, __small = __is_sorted ? __lost : __sum;
  __sum = __large + __small;
  __lost = __small - (__sum - __large);
}

// Rounds `value + rest`, where `rest` is below the last place of `value`.
__OFFLOAD_DEVICE float __narrow(__mode __how, double __value, double __rest = 0) {
  float __nearest = __value;
  return __redirect<int>(__how, __nearest, __value == __nearest ? __rest : __value - __nearest);
}

// When terms cancel, only rounding down gives -0. So that is rounding up, mirrored.
__OFFLOAD_DEVICE float __fma(__mode __how, float __a, float __b, float __c) {
  if (__how == __rn)
    return fmaf(__a, __b, __c);
  double __sign = __how == __rd ? -1 : 1, __sum = __sign * __a * __b, __lost = __sign * __c;
  __split_sum(__sum, __lost);
  return __sign * __narrow(__how == __rd ? __ru : __how, __sum, __lost);
}
__OFFLOAD_DEVICE float __add(__mode __how, float __a, float __b) {
  return __how == __rn ? __a + __b : __fma(__how, __a, 1, __b);
}
__OFFLOAD_DEVICE float __mul(__mode __how, float __a, float __b) {
  return __how == __rn ? __a * __b : __narrow(__how, double(__a) * __b);
}
// A double has so many more bits that these are floats only if they are exact.
__OFFLOAD_DEVICE float __div(__mode __how, float __a, float __b) {
  return __how == __rn ? __a / __b : __narrow(__how, double(__a) / __b);
}
__OFFLOAD_DEVICE float __sqrt(__mode __how, float __a) {
  return __how == __rn ? sqrtf(__a) : __narrow(__how, sqrt(double(__a)));
}

// A number with the sign of the exact `a * b + c - rounded`. Scaling keeps each term in range.
__OFFLOAD_DEVICE double __residue(double __a, double __b, double __c, double __rounded) {
  if (!(isfinite(__a) && isfinite(__b) && isfinite(__c)) || __a == 0 || __b == 0)
    return 0;
  if (isinf(__rounded))
    return -__rounded;
  int __a_power, __b_power, __c_power;
  __a = frexp(__a, &__a_power), __b = frexp(__b, &__b_power), __c = frexp(__c, &__c_power);
  int __power = __a_power + __b_power;
  if (__c != 0 && __c_power - __power > 200)
    return __a * __b;
  double __product = __a * __b;
  double __terms[] = {fma(__a, __b, -__product), __product,
                      ldexp(__c, max(__c_power - __power, -200)), ldexp(-__rounded, -__power)};
  // Afterwards no two terms overlap, so the last one that is not zero has the sign of the sum.
  for (int __next = 2; __next < 4; ++__next)
    for (int __earlier = 0; __earlier < __next; ++__earlier)
      __split_sum(__terms[__next], __terms[__earlier]);
  return __terms[3] ? __terms[3] : __terms[2] ? __terms[2] : __terms[1] ? __terms[1] : __terms[0];
}

__OFFLOAD_DEVICE double __fma(__mode __how, double __a, double __b, double __c) {
  double __nearest = __how == __rd ? -fma(-__a, __b, -__c) : fma(__a, __b, __c);
  if (__how == __rn)
    return __nearest;
  return __redirect<long>(__how, __nearest, __residue(__a, __b, __c, __nearest));
}
__OFFLOAD_DEVICE double __add(__mode __how, double __a, double __b) {
  double __sign = __how == __rd ? -1 : 1, __sum = __sign * __a, __lost = __sign * __b;
  __split_sum(__sum, __lost);
  return __sign * __redirect<long>(__how == __rd ? __ru : __how, __sum, __lost);
}
__OFFLOAD_DEVICE double __mul(__mode __how, double __a, double __b) {
  double __nearest = __a * __b;
  return __redirect<long>(__how, __nearest, __how == __rn ? 0 : __residue(__a, __b, 0, __nearest));
}
__OFFLOAD_DEVICE double __div(__mode __how, double __a, double __b) {
  double __nearest = __a / __b;
  if (__how == __rn || !isfinite(__a) || !isfinite(__b) || __a == 0 || __b == 0)
    return __nearest;
  double __error = isinf(__nearest) ? -__nearest
                   : __nearest == 0 ? copysign(1.0, __nearest)
                                    : -copysign(1.0, __b) * __residue(__nearest, __b, 0, __a);
  return __redirect<long>(__how, __nearest, __error);
}
__OFFLOAD_DEVICE double __sqrt(__mode __how, double __a) {
  double __root = sqrt(__a);
  return __redirect<long>(__how, __root, __how == __rn ? 0 : -__residue(__root, __root, 0, __a));
}

// The low 16 bits of an integer and the rest are both exact as doubles.
template <class _T, class _I> __OFFLOAD_DEVICE _T __from_integer(__mode __how, _I __x) {
  if (__how == __rn)
    return __x;
  double __sum = __x & ~_I(0xffff), __lost = __x & 0xffff;
  __split_sum(__sum, __lost);
  return sizeof(_T) == 4 ? __narrow(__how, __sum, __lost) : __redirect<long>(__how, __sum, __lost);
}

} // namespace __offload

#ifdef __NVPTX__
#define __OFFLOAD_PTX_rn(__operation, __kind) __nvvm_##__operation##_rn_##__kind
#define __OFFLOAD_PTX_rz(__operation, __kind) __nvvm_##__operation##_rz_##__kind
#define __OFFLOAD_PTX_ru(__operation, __kind) __nvvm_##__operation##_rp_##__kind
#define __OFFLOAD_PTX_rd(__operation, __kind) __nvvm_##__operation##_rm_##__kind
#define __OFFLOAD_ROUNDED(__operation, __how, __kind, ...)                                         \
  __OFFLOAD_PTX_##__how(__operation, __kind)(__VA_ARGS__)
#else
#define __OFFLOAD_ROUNDED(__operation, __how, __kind, ...)                                         \
  __offload::__##__operation(__offload::__##__how, __VA_ARGS__)
#endif

#define __OFFLOAD_ARITHMETIC(__how, _T, __kind, __fused)                                           \
  __OFFLOAD_DEVICE _T __##__kind##add_##__how(_T __a, _T __b) {                                    \
    return __OFFLOAD_ROUNDED(add, __how, __kind, __a, __b);                                        \
  }                                                                                                \
  __OFFLOAD_DEVICE _T __##__kind##sub_##__how(_T __a, _T __b) {                                    \
    return __OFFLOAD_ROUNDED(add, __how, __kind, __a, -__b);                                       \
  }                                                                                                \
  __OFFLOAD_DEVICE _T __##__kind##mul_##__how(_T __a, _T __b) {                                    \
    return __OFFLOAD_ROUNDED(mul, __how, __kind, __a, __b);                                        \
  }                                                                                                \
  __OFFLOAD_DEVICE _T __##__kind##div_##__how(_T __a, _T __b) {                                    \
    return __OFFLOAD_ROUNDED(div, __how, __kind, __a, __b);                                        \
  }                                                                                                \
  __OFFLOAD_DEVICE _T __##__kind##rcp_##__how(_T __a) {                                            \
    return __OFFLOAD_ROUNDED(div, __how, __kind, _T(1), __a);                                      \
  }                                                                                                \
  __OFFLOAD_DEVICE _T __##__kind##sqrt_##__how(_T __a) {                                           \
    return __OFFLOAD_ROUNDED(sqrt, __how, __kind, __a);                                            \
  }                                                                                                \
  __OFFLOAD_DEVICE _T __fused##_##__how(_T __a, _T __b, _T __c) {                                  \
    return __OFFLOAD_ROUNDED(fma, __how, __kind, __a, __b, __c);                                   \
  }

#define __OFFLOAD_CONVERSIONS(__how, _T, __name, _I)                                               \
  __OFFLOAD_DEVICE _I __##_T##2##__name##_##__how(_T __x) {                                        \
    return __offload::__to_integer<_I>(__offload::__##__how, __x);                                 \
  }                                                                                                \
  __OFFLOAD_DEVICE _T __##__name##2##_T##_##__how(_I __x) {                                        \
    return __offload::__from_integer<_T>(__offload::__##__how, __x);                               \
  }

#define __OFFLOAD_REAL(__how, _T, __kind, __fused)                                                 \
  __OFFLOAD_ARITHMETIC(__how, _T, __kind, __fused)                                                 \
  __OFFLOAD_CONVERSIONS(__how, _T, int, int)                                                       \
  __OFFLOAD_CONVERSIONS(__how, _T, uint, unsigned)                                                 \
  __OFFLOAD_CONVERSIONS(__how, _T, ll, long long)                                                  \
  __OFFLOAD_CONVERSIONS(__how, _T, ull, unsigned long long)

#define __OFFLOAD_MODE(__how)                                                                      \
  __OFFLOAD_REAL(__how, float, f, __fmaf)                                                          \
  __OFFLOAD_REAL(__how, double, d, __fma)                                                          \
  __OFFLOAD_DEVICE float __fmaf_ieee_##__how(float __a, float __b, float __c) {                    \
    return __fmaf_##__how(__a, __b, __c);                                                          \
  }                                                                                                \
  __OFFLOAD_DEVICE float __double2float_##__how(double __x) {                                      \
    return __offload::__narrow(__offload::__##__how, __x);                                         \
  }
__OFFLOAD_MODE(rn)
__OFFLOAD_MODE(rz)
__OFFLOAD_MODE(ru)
__OFFLOAD_MODE(rd)
