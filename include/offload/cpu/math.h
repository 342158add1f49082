// <math.h> for kernels on the CPU device. No function sets errno. In C++ the plain names
// also take floats, through templates so that an integer argument still picks `double`.

#ifndef __OFFLOAD_MATH_H
#define __OFFLOAD_MATH_H

#define HUGE_VAL __builtin_huge_val()
#define HUGE_VALF __builtin_huge_valf()
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")

#define M_E 2.71828182845904523536
#define M_LOG2E 1.44269504088896340736
#define M_LOG10E 0.434294481903251827651
#define M_LN2 0.693147180559945309417
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.785398163397448309616
#define M_1_PI 0.318309886183790671538
#define M_2_PI 0.636619772367581343076
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.707106781186547524401

#define isfinite(__x) __builtin_isfinite(__x)
#define isinf(__x) __builtin_isinf(__x)
#define isnan(__x) __builtin_isnan(__x)
#define isnormal(__x) __builtin_isnormal(__x)
#define signbit(__x) __builtin_signbit(__x)

#ifdef __cplusplus
#define __OFFLOAD_OVERLOAD(...)                                                                    \
  extern "C++" {                                                                                   \
  __VA_ARGS__                                                                                      \
  }
extern "C" {
#else
#define __OFFLOAD_OVERLOAD(...)
#endif

#define __OFFLOAD_INLINE static __inline__ __attribute__((always_inline, nodebug))

// Defines `name` as clang's builtin of that name. The label keeps the definition apart from the
// library function that the builtin may call.
#define __OFFLOAD_BUILTIN(__result, __name, __parameters, __arguments)                             \
  __OFFLOAD_INLINE __result __name __parameters __asm__("math." #__name);                          \
  __OFFLOAD_INLINE __result __name __parameters { return __builtin_##__name __arguments; }
#define __OFFLOAD_UNARY(__name)                                                                    \
  __OFFLOAD_BUILTIN(double, __name, (double __x), (__x))                                           \
  __OFFLOAD_BUILTIN(float, __name##f, (float __x), (__x))                                          \
  __OFFLOAD_OVERLOAD(template <int = 0>                                                            \
                     __OFFLOAD_INLINE float __name(float __x) { return __name##f(__x); })
#define __OFFLOAD_BINARY(__name)                                                                   \
  __OFFLOAD_BUILTIN(double, __name, (double __x, double __y), (__x, __y))                          \
  __OFFLOAD_BUILTIN(float, __name##f, (float __x, float __y), (__x, __y))                          \
  __OFFLOAD_OVERLOAD(template <int = 0> __OFFLOAD_INLINE float __name(float __x, float __y) {      \
    return __name##f(__x, __y);                                                                    \
  })

__OFFLOAD_UNARY(acos)
__OFFLOAD_UNARY(acosh)
__OFFLOAD_UNARY(asin)
__OFFLOAD_UNARY(asinh)
__OFFLOAD_UNARY(atan)
__OFFLOAD_UNARY(atanh)
__OFFLOAD_UNARY(cbrt)
__OFFLOAD_UNARY(ceil)
__OFFLOAD_UNARY(cos)
__OFFLOAD_UNARY(cosh)
__OFFLOAD_UNARY(erf)
__OFFLOAD_UNARY(erfc)
__OFFLOAD_UNARY(exp)
__OFFLOAD_UNARY(exp10)
__OFFLOAD_UNARY(exp2)
__OFFLOAD_UNARY(expm1)
__OFFLOAD_UNARY(fabs)
__OFFLOAD_UNARY(floor)
__OFFLOAD_UNARY(lgamma)
__OFFLOAD_UNARY(log)
__OFFLOAD_UNARY(log10)
__OFFLOAD_UNARY(log1p)
__OFFLOAD_UNARY(log2)
__OFFLOAD_UNARY(logb)
__OFFLOAD_UNARY(nearbyint)
__OFFLOAD_UNARY(rint)
__OFFLOAD_UNARY(round)
__OFFLOAD_UNARY(sin)
__OFFLOAD_UNARY(sinh)
__OFFLOAD_UNARY(sqrt)
__OFFLOAD_UNARY(tan)
__OFFLOAD_UNARY(tanh)
__OFFLOAD_UNARY(tgamma)
__OFFLOAD_UNARY(trunc)
__OFFLOAD_BINARY(atan2)
__OFFLOAD_BINARY(copysign)
__OFFLOAD_BINARY(fdim)
__OFFLOAD_BINARY(fmax)
__OFFLOAD_BINARY(fmin)
__OFFLOAD_BINARY(fmod)
__OFFLOAD_BINARY(hypot)
__OFFLOAD_BINARY(nextafter)
__OFFLOAD_BINARY(pow)
__OFFLOAD_BINARY(remainder)

__OFFLOAD_BUILTIN(double, fma, (double __x, double __y, double __z), (__x, __y, __z))
__OFFLOAD_BUILTIN(double, frexp, (double __x, int *__y), (__x, __y))
__OFFLOAD_BUILTIN(double, ldexp, (double __x, int __y), (__x, __y))
__OFFLOAD_BUILTIN(double, scalbn, (double __x, int __y), (__x, __y))
__OFFLOAD_BUILTIN(double, modf, (double __x, double *__y), (__x, __y))
__OFFLOAD_BUILTIN(int, ilogb, (double __x), (__x))
__OFFLOAD_BUILTIN(long, lrint, (double __x), (__x))
__OFFLOAD_BUILTIN(long, lround, (double __x), (__x))
__OFFLOAD_BUILTIN(float, fmaf, (float __x, float __y, float __z), (__x, __y, __z))
__OFFLOAD_BUILTIN(float, frexpf, (float __x, int *__y), (__x, __y))
__OFFLOAD_BUILTIN(float, ldexpf, (float __x, int __y), (__x, __y))
__OFFLOAD_BUILTIN(float, scalbnf, (float __x, int __y), (__x, __y))
__OFFLOAD_BUILTIN(float, modff, (float __x, float *__y), (__x, __y))
__OFFLOAD_BUILTIN(int, ilogbf, (float __x), (__x))
__OFFLOAD_BUILTIN(long, lrintf, (float __x), (__x))
__OFFLOAD_BUILTIN(long, lroundf, (float __x), (__x))

#ifdef __cplusplus
}
#endif

#undef __OFFLOAD_BINARY
#undef __OFFLOAD_BUILTIN
#undef __OFFLOAD_INLINE
#undef __OFFLOAD_OVERLOAD
#undef __OFFLOAD_UNARY

#endif
