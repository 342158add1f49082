// The functions of <math.h>, as clang's builtins. In CUDA they are overloads for the device, beside
// the host's declarations, and the C++ library adds those for float.

#ifndef __OFFLOAD_MATHS_H
#define __OFFLOAD_MATHS_H

#if defined(__CUDA__) || defined(__HIP__)
#define __OFFLOAD_INLINE static __inline__ __attribute__((device, always_inline, nodebug))
#else
#define __OFFLOAD_INLINE static __inline__ __attribute__((always_inline, nodebug))
#endif

#if defined(__cplusplus) && !defined(__CUDA__) && !defined(__HIP__)
#define __OFFLOAD_OVERLOAD(...)                                                                    \
  extern "C++" {                                                                                   \
  __VA_ARGS__                                                                                      \
  }
#else
#define __OFFLOAD_OVERLOAD(...)
#endif

// Defines `name` as clang's builtin of that name. The label keeps the definition apart from the
// library function that the builtin may call.
#define __OFFLOAD_BUILTIN(__result, __name, __parameters, __arguments)                             \
  __OFFLOAD_INLINE __result __name __parameters __asm__("__offload_maths_" #__name);               \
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
__OFFLOAD_BUILTIN(long long, llrint, (double __x), (__x))
__OFFLOAD_BUILTIN(long long, llround, (double __x), (__x))
__OFFLOAD_BUILTIN(long long, llrintf, (float __x), (__x))
__OFFLOAD_BUILTIN(long long, llroundf, (float __x), (__x))

#undef __OFFLOAD_BINARY
#undef __OFFLOAD_BUILTIN
#undef __OFFLOAD_INLINE
#undef __OFFLOAD_OVERLOAD
#undef __OFFLOAD_UNARY

#endif
