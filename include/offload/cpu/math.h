// <math.h> for kernels. No function sets errno. In C++ the plain names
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

#include <offload_maths.h>

#endif
