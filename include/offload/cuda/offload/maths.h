// The maths that CUDA adds to C's, and its fast approximations. Host code may call the former too.

#pragma once

#include <offload/integers.h>
#include <offload/rounding.h>

#ifdef __NVPTX__
__OFFLOAD_DEFAULT_ANYWHERE float rsqrtf(float __x) { return __nvvm_rsqrt_approx_f(__x); }
__OFFLOAD_DEVICE float __offload_exp2(float __x) { return __nvvm_ex2_approx_f(__x); }
__OFFLOAD_DEVICE float __log2f(float __x) { return __nvvm_lg2_approx_f(__x); }
__OFFLOAD_DEVICE float __sinf(float __x) { return __nvvm_sin_approx_f(__x); }
__OFFLOAD_DEVICE float __cosf(float __x) { return __nvvm_cos_approx_f(__x); }
__OFFLOAD_DEVICE float __fdividef(float __x, float __y) { return __nvvm_div_approx_f(__x, __y); }
#else
__OFFLOAD_DEFAULT_ANYWHERE float rsqrtf(float __x) { return 1 / sqrtf(__x); }
__OFFLOAD_DEVICE float __offload_exp2(float __x) { return exp2f(__x); }
__OFFLOAD_DEVICE float __log2f(float __x) { return log2f(__x); }
__OFFLOAD_DEVICE float __fdividef(float __x, float __y) { return __x / __y; }
#endif

#ifdef __AMDGPU__
// The instructions count in turns.
__OFFLOAD_DEVICE float __offload_turns(float __x) {
  return __builtin_amdgcn_fractf(__x * float(M_1_PI / 2));
}
__OFFLOAD_DEVICE float __sinf(float __x) { return __builtin_amdgcn_sinf(__offload_turns(__x)); }
__OFFLOAD_DEVICE float __cosf(float __x) { return __builtin_amdgcn_cosf(__offload_turns(__x)); }
#endif

#ifdef __OFFLOAD_CPU__
__OFFLOAD_DEVICE float __sinf(float __x) { return sinf(__x); }
__OFFLOAD_DEVICE float __cosf(float __x) { return cosf(__x); }
__OFFLOAD_DEVICE float __expf(float __x) { return expf(__x); }
__OFFLOAD_DEVICE float __logf(float __x) { return logf(__x); }
#else
__OFFLOAD_DEVICE float __expf(float __x) { return __offload_exp2(__x * float(M_LOG2E)); }
__OFFLOAD_DEVICE float __logf(float __x) { return __log2f(__x) * float(M_LN2); }
#endif

__OFFLOAD_DEVICE float __exp10f(float __x) { return __offload_exp2(__x * float(M_LN10 / M_LN2)); }
__OFFLOAD_DEVICE float __log10f(float __x) { return __log2f(__x) * float(M_LN2 / M_LN10); }
__OFFLOAD_DEVICE float __powf(float __x, float __y) { return __offload_exp2(__y * __log2f(__x)); }
__OFFLOAD_DEVICE float __tanf(float __x) { return __fdividef(__sinf(__x), __cosf(__x)); }
__OFFLOAD_DEVICE float __tanhf(float __x) { return 1 - __fdividef(2, __expf(2 * __x) + 1); }
__OFFLOAD_DEVICE void __sincosf(float __x, float *__sine, float *__cosine) {
  *__sine = __sinf(__x), *__cosine = __cosf(__x);
}
__OFFLOAD_DEVICE float __saturatef(float __x) { return __x > 0 ? fminf(__x, 1) : 0; }
__OFFLOAD_DEVICE float __frsqrt_rn(float __x) { return 1 / sqrt(double(__x)); }
__OFFLOAD_DEFAULT float saturate(float __x) { return __saturatef(__x); }
__OFFLOAD_DEFAULT float fdividef(float __x, float __y) { return __x / __y; }
__OFFLOAD_DEFAULT_ANYWHERE double rsqrt(double __x) { return 1 / sqrt(__x); }

// Gives a name its overload for float, which an integer argument does not find.
#define __OFFLOAD_FOR_FLOAT(__name)                                                                \
  template <class _T, class = char[__is_same(_T, float) ? 1 : -1]>                                 \
  __OFFLOAD_ANYWHERE float __name(_T __x) {                                                        \
    return __name##f(__x);                                                                         \
  }
__OFFLOAD_FOR_FLOAT(rsqrt)
__OFFLOAD_FOR_FLOAT(exp10)

// clang has no builtins for the Bessel functions. On a GPU, olcc defines those names as macros.
#ifdef __OFFLOAD_CPU__
#define __OFFLOAD_BESSEL(_T, __name)                                                               \
  __device__ _T __offload_##__name(_T) __asm__(#__name);                                           \
  static __OFFLOAD_DEVICE _T __name(_T __x) { return __offload_##__name(__x); }
#else
#define __OFFLOAD_BESSEL(_T, __name)                                                               \
  static __OFFLOAD_DEVICE _T __name(_T __x) { return __builtin_##__name(__x); }
#endif
#define __OFFLOAD_BESSELS(__name)                                                                  \
  __OFFLOAD_BESSEL(double, __name) __OFFLOAD_BESSEL(float, __name##f)
__OFFLOAD_BESSELS(j0)
__OFFLOAD_BESSELS(j1)
__OFFLOAD_BESSELS(y0)
__OFFLOAD_BESSELS(y1)

namespace __offload {

// The sine of pi * (x + quarters / 2). The reduction is exact, so whole turns cost no precision.
template <class _T> __OFFLOAD_ANYWHERE _T __sine_of_half_turns(_T __x, int __quarters) {
  _T __within = __x - 2 * trunc(__x / 2), __nearest = rint(2 * __within);
  _T __angle = (__within - __nearest / 2) * _T(M_PI);
  __quarters += __angle == __angle ? int(__nearest) : 0;
  _T __size = __quarters & 1 ? cos(__angle) : sin(__angle);
  return __quarters & 2 ? 0 - __size : __size;
}

// No square overflows on the way.
template <class _T> __OFFLOAD_DEVICE double __length(int __count, const _T *__parts) {
  double __so_far = 0;
  for (int __i = 0; __i < __count; ++__i)
    __so_far = hypot(__so_far, double(__parts[__i]));
  return __so_far;
}

#include <offload/special.h>

} // namespace __offload

#define __OFFLOAD_EXTRA(__name, __result)                                                          \
  __OFFLOAD_DEFAULT_ANYWHERE double __name(double __x) { return __result; }                        \
  __OFFLOAD_DEFAULT_ANYWHERE float __name##f(float __x) { return __result; }                       \
  __OFFLOAD_FOR_FLOAT(__name)
__OFFLOAD_EXTRA(rcbrt, 1 / cbrt(__x))
__OFFLOAD_EXTRA(sinpi, __offload::__sine_of_half_turns(__x, 0))
__OFFLOAD_EXTRA(cospi, __offload::__sine_of_half_turns(__x, 1))
__OFFLOAD_EXTRA(erfcx, __offload::__scaled_erfc(__x))
__OFFLOAD_EXTRA(erfinv, __offload::__inverse_erf(__x))
__OFFLOAD_EXTRA(erfcinv, __offload::__inverse_erfc(__x))
__OFFLOAD_EXTRA(normcdf, __offload::__normal_cdf(__x))
__OFFLOAD_EXTRA(normcdfinv, __offload::__inverse_normal_cdf(__x))
__OFFLOAD_EXTRA(cyl_bessel_i0, __offload::__modified_bessel(0, __x))
__OFFLOAD_EXTRA(cyl_bessel_i1, __offload::__modified_bessel(1, __x))

// glibc has some of these for the host, and a template would lose to that.
#define __OFFLOAD_OF_SEVERAL(_T, __f)                                                              \
  static __OFFLOAD_DEVICE void sincos##__f(_T __x, _T *__sine, _T *__cosine) {                     \
    *__sine = sin(__x), *__cosine = cos(__x);                                                      \
  }                                                                                                \
  static __OFFLOAD_DEVICE _T remquo##__f(_T __x, _T __y, int *__quotient) {                        \
    _T __within = fmod(fabs(__x), 8 * fabs(__y));                                                  \
    int __low = __offload::__to_integer<int>(__offload::__rn,                                      \
                                             (__within - remainder(__within, __y)) / fabs(__y)) %  \
                8;                                                                                 \
    *__quotient = signbit(__x) == signbit(__y) ? __low : -__low;                                   \
    return remainder(__x, __y);                                                                    \
  }                                                                                                \
  static __OFFLOAD_DEVICE int __isnan##__f(_T __x) { return isnan(__x); }                          \
  static __OFFLOAD_DEVICE int __isinf##__f(_T __x) { return isinf(__x); }                          \
  static __OFFLOAD_DEVICE int __finite##__f(_T __x) { return isfinite(__x); }                      \
  static __OFFLOAD_DEVICE int __signbit##__f(_T __x) { return signbit(__x); }                      \
  static __OFFLOAD_DEVICE _T scalbln##__f(_T __x, long __power) {                                  \
    return scalbn(__x, int(max(min(__power, 9999L), -9999L)));                                     \
  }                                                                                                \
  __OFFLOAD_DEFAULT_ANYWHERE void sincospi##__f(_T __x, _T *__sine, _T *__cosine) {                \
    *__sine = sinpi(__x), *__cosine = cospi(__x);                                                  \
  }                                                                                                \
  static __OFFLOAD_DEVICE _T jn##__f(int __order, _T __x) {                                        \
    return __offload::__bessel_first(__order, __x);                                                \
  }                                                                                                \
  static __OFFLOAD_DEVICE _T yn##__f(int __order, _T __x) {                                        \
    return __offload::__bessel_second(__order, __x);                                               \
  }                                                                                                \
  __OFFLOAD_DEFAULT _T norm##__f(int __count, const _T *__parts) {                                 \
    return __offload::__length(__count, __parts);                                                  \
  }                                                                                                \
  __OFFLOAD_DEFAULT _T rnorm##__f(int __count, const _T *__parts) {                                \
    return 1 / __offload::__length(__count, __parts);                                              \
  }                                                                                                \
  __OFFLOAD_DEFAULT _T rhypot##__f(_T __x, _T __y) { return 1 / hypot(__x, __y); }                 \
  __OFFLOAD_DEFAULT _T norm3d##__f(_T __x, _T __y, _T __z) { return hypot(hypot(__x, __y), __z); } \
  __OFFLOAD_DEFAULT _T norm4d##__f(_T __x, _T __y, _T __z, _T __w) {                               \
    return hypot(hypot(__x, __y), hypot(__z, __w));                                                \
  }                                                                                                \
  __OFFLOAD_DEFAULT _T rnorm3d##__f(_T __x, _T __y, _T __z) {                                      \
    return 1 / norm3d##__f(__x, __y, __z);                                                         \
  }                                                                                                \
  __OFFLOAD_DEFAULT _T rnorm4d##__f(_T __x, _T __y, _T __z, _T __w) {                              \
    return 1 / norm4d##__f(__x, __y, __z, __w);                                                    \
  }
__OFFLOAD_OF_SEVERAL(double, )
__OFFLOAD_OF_SEVERAL(float, f)
__OFFLOAD_DEFAULT void sincos(float __x, float *__sine, float *__cosine) {
  sincosf(__x, __sine, __cosine);
}
__OFFLOAD_DEFAULT_ANYWHERE void sincospi(float __x, float *__sine, float *__cosine) {
  sincospif(__x, __sine, __cosine);
}
