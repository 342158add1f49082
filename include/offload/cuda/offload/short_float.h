// A 16-bit floating-point type and its pair, with all their functions. It is included once for each
// format, with these macros set, which it then removes:
//
//   __OFFLOAD_ONE, __OFFLOAD_TWO    the two types
//   __OFFLOAD_FORMAT                a struct that converts its bits to and from float
//   __OFFLOAD_NAMED(before, after)  a name with the format's own name in the middle
//
// Arithmetic is done in float. That has over twice the bits, so rounding twice changes nothing.

#ifndef __OFFLOAD_SHORT_FLOAT_H
#define __OFFLOAD_SHORT_FLOAT_H
#ifdef __clang__
#define __OFFLOAD_IS_NUMBER(_T) __is_arithmetic(_T)
#else
#include <type_traits>
#define __OFFLOAD_IS_NUMBER(_T) std::is_arithmetic<_T>::value
#endif

namespace __offload {
// The float to round in place of a double: if bits are lost, its last one says so.
__OFFLOAD_ANYWHERE float __keep_odd(double __x) {
  float __nearest = __x;
  unsigned __bits = __OFFLOAD_BITS(unsigned, __nearest);
  __bits -= __builtin_fabs(__nearest) > __builtin_fabs(__x);
  return __OFFLOAD_BITS(float, __bits | (__nearest != __x));
}
template <class _T> __OFFLOAD_ANYWHERE float __keep_odd(_T __x) {
  return sizeof(_T) <= 2 || __is_same(_T, float) ? float(__x) : __keep_odd(double(__x));
}
} // namespace __offload
#define __OFFLOAD_JOIN(__start, __end) __start##__end
#define __OFFLOAD_RAW(__type) __OFFLOAD_JOIN(__type, _raw)
#endif

struct __align__(2) __OFFLOAD_RAW(__OFFLOAD_ONE) {
  unsigned short x;
};

struct __align__(2) __OFFLOAD_ONE {
  unsigned short __bits;

  __OFFLOAD_ONE() = default;
  __OFFLOAD_ANYWHERE constexpr __OFFLOAD_ONE(__OFFLOAD_RAW(__OFFLOAD_ONE) __raw)
      : __bits(__raw.x) {}
  template <class _T, class = char[__OFFLOAD_IS_NUMBER(_T) ? 1 : -1]>
  __OFFLOAD_ANYWHERE __OFFLOAD_ONE(_T __x)
      : __bits(__OFFLOAD_FORMAT::__round(__offload::__keep_odd(__x))) {}
  // As templates, these two leave the type trivial to copy.
  template <int = 0>
  __OFFLOAD_ANYWHERE __OFFLOAD_ONE(const volatile __OFFLOAD_ONE &__x) : __bits(__x.__bits) {}
  template <int = 0> __OFFLOAD_ANYWHERE void operator=(const __OFFLOAD_ONE &__x) volatile {
    __bits = __x.__bits;
  }
  __OFFLOAD_ANYWHERE operator float() const volatile { return __OFFLOAD_FORMAT::__widen(__bits); }
  __OFFLOAD_ANYWHERE operator float() const { return __OFFLOAD_FORMAT::__widen(__bits); }
  __OFFLOAD_ANYWHERE operator __OFFLOAD_RAW(__OFFLOAD_ONE)() const { return {__bits}; }
};

struct __align__(4) __OFFLOAD_TWO {
  __OFFLOAD_ONE x, y;

  __OFFLOAD_TWO() = default;
  __OFFLOAD_ANYWHERE constexpr __OFFLOAD_TWO(__OFFLOAD_ONE __x, __OFFLOAD_ONE __y)
      : x(__x), y(__y) {}
};

#define _H __OFFLOAD_ONE
#define _H2 __OFFLOAD_TWO

__OFFLOAD_ANYWHERE _H __OFFLOAD_NAMED(__float2, )(float __x) { return __x; }
__OFFLOAD_ANYWHERE _H __OFFLOAD_NAMED(__double2, )(double __x) { return __x; }
__OFFLOAD_ANYWHERE float __OFFLOAD_NAMED(__, 2float)(_H __x) { return __x; }
__OFFLOAD_ANYWHERE _H2 __OFFLOAD_NAMED(make_, 2)(_H __x, _H __y) { return {__x, __y}; }
__OFFLOAD_ANYWHERE _H2 __OFFLOAD_NAMED(__float2, 2_rn)(float __x) { return {__x, __x}; }
__OFFLOAD_ANYWHERE _H2 __OFFLOAD_NAMED(__floats2, 2_rn)(float __x, float __y) { return {__x, __y}; }
__OFFLOAD_ANYWHERE _H2 __OFFLOAD_NAMED(__float22, 2_rn)(float2 __v) { return {__v.x, __v.y}; }
__OFFLOAD_ANYWHERE float2 __OFFLOAD_NAMED(__, 22float2)(_H2 __v) { return {__v.x, __v.y}; }
__OFFLOAD_ANYWHERE float __low2float(_H2 __v) { return __v.x; }
__OFFLOAD_ANYWHERE float __high2float(_H2 __v) { return __v.y; }
__OFFLOAD_ANYWHERE _H __OFFLOAD_NAMED(__low2, )(_H2 __v) { return __v.x; }
__OFFLOAD_ANYWHERE _H __OFFLOAD_NAMED(__high2, )(_H2 __v) { return __v.y; }
__OFFLOAD_ANYWHERE _H2 __OFFLOAD_NAMED(__low2, 2)(_H2 __v) { return {__v.x, __v.x}; }
__OFFLOAD_ANYWHERE _H2 __OFFLOAD_NAMED(__high2, 2)(_H2 __v) { return {__v.y, __v.y}; }
__OFFLOAD_ANYWHERE _H2 __OFFLOAD_NAMED(__lows2, 2)(_H2 __a, _H2 __b) { return {__a.x, __b.x}; }
__OFFLOAD_ANYWHERE _H2 __OFFLOAD_NAMED(__highs2, 2)(_H2 __a, _H2 __b) { return {__a.y, __b.y}; }
__OFFLOAD_ANYWHERE _H2 __lowhigh2highlow(_H2 __v) { return {__v.y, __v.x}; }
__OFFLOAD_ANYWHERE short __OFFLOAD_NAMED(__, _as_short)(_H __x) { return __x.__bits; }
__OFFLOAD_ANYWHERE unsigned short __OFFLOAD_NAMED(__, _as_ushort)(_H __x) { return __x.__bits; }
__OFFLOAD_ANYWHERE _H __OFFLOAD_NAMED(__short_as_, )(short __x) { return __OFFLOAD_BITS(_H, __x); }
__OFFLOAD_ANYWHERE _H __OFFLOAD_NAMED(__ushort_as_, )(unsigned short __x) {
  return __OFFLOAD_BITS(_H, __x);
}

#define __OFFLOAD_INTEGERS(__how, __name, _I)                                                      \
  __OFFLOAD_DEVICE _I __OFFLOAD_NAMED(__, 2##__name##_##__how)(_H __x) {                           \
    return __offload::__to_integer<_I>(__offload::__##__how, float(__x));                          \
  }                                                                                                \
  __OFFLOAD_DEVICE _H __OFFLOAD_NAMED(__##__name##2, _##__how)(_I __x) {                           \
    return __OFFLOAD_NAMED(__float2, _##__how)(__offload::__keep_odd(__x));                        \
  }
#define __OFFLOAD_DIRECTED(__how)                                                                  \
  __OFFLOAD_ANYWHERE _H __OFFLOAD_NAMED(__float2, _##__how)(float __x) {                           \
    return __offload::__redirect<short>(__offload::__##__how, _H(__x), __x - float(_H(__x)));      \
  }                                                                                                \
  __OFFLOAD_INTEGERS(__how, short, short)                                                          \
  __OFFLOAD_INTEGERS(__how, ushort, unsigned short)                                                \
  __OFFLOAD_INTEGERS(__how, int, int)                                                              \
  __OFFLOAD_INTEGERS(__how, uint, unsigned)                                                        \
  __OFFLOAD_INTEGERS(__how, ll, long long)                                                         \
  __OFFLOAD_INTEGERS(__how, ull, unsigned long long)
#ifdef __OFFLOAD_KERNEL_LANGUAGE
__OFFLOAD_DIRECTED(rn)
__OFFLOAD_DIRECTED(rz)
__OFFLOAD_DIRECTED(ru)
__OFFLOAD_DIRECTED(rd)
#else
__OFFLOAD_ANYWHERE _H __OFFLOAD_NAMED(__float2, _rn)(float __x) { return __x; }
#endif

// Defines a function of the floats __x, __y and __z for one number, and for each of a pair.
#define __OFFLOAD_OF_ONE(__one, __two, __result)                                                   \
  __OFFLOAD_DEVICE _H __one(_H __a) {                                                              \
    float __x = __a;                                                                               \
    return __result;                                                                               \
  }                                                                                                \
  __OFFLOAD_DEVICE _H2 __two(_H2 __a) { return {__one(__a.x), __one(__a.y)}; }
#define __OFFLOAD_OF_TWO(__one, __two, __result)                                                   \
  __OFFLOAD_ANYWHERE _H __one(_H __a, _H __b) {                                                    \
    float __x = __a, __y = __b;                                                                    \
    return __result;                                                                               \
  }                                                                                                \
  __OFFLOAD_ANYWHERE _H2 __two(_H2 __a, _H2 __b) {                                                 \
    return {__one(__a.x, __b.x), __one(__a.y, __b.y)};                                             \
  }
#define __OFFLOAD_OF_THREE(__one, __two, __result)                                                 \
  __OFFLOAD_DEVICE _H __one(_H __a, _H __b, _H __c) {                                              \
    double __x = double(float(__a)) * float(__b) + float(__c);                                     \
    return __result;                                                                               \
  }                                                                                                \
  __OFFLOAD_DEVICE _H2 __two(_H2 __a, _H2 __b, _H2 __c) {                                          \
    return {__one(__a.x, __b.x, __c.x), __one(__a.y, __b.y, __c.y)};                               \
  }

#define __OFFLOAD_ASSIGNMENT(_T, __op)                                                             \
  __OFFLOAD_ANYWHERE _T &operator __op## = (_T & __a, _T __b) { return __a = __a __op __b; }
#define __OFFLOAD_OPERATION(__name, __op)                                                          \
  __OFFLOAD_OF_TWO(operator __op, operator __op, __x __op __y)                                     \
  __OFFLOAD_OF_TWO(__h##__name, __h##__name##2, __x __op __y)                                      \
  __OFFLOAD_OF_TWO(__h##__name##_rn, __h##__name##2_rn, __x __op __y)                              \
  __OFFLOAD_OF_TWO(__h##__name##_sat, __h##__name##2_sat, fminf(fmaxf(__x __op __y, 0), 1))        \
  __OFFLOAD_ASSIGNMENT(_H, __op)                                                                   \
  __OFFLOAD_ASSIGNMENT(_H2, __op)
__OFFLOAD_OPERATION(add, +)
__OFFLOAD_OPERATION(sub, -)
__OFFLOAD_OPERATION(mul, *)
__OFFLOAD_OPERATION(div, /)
#define __OFFLOAD_COUNTING(__twice, __op)                                                          \
  __OFFLOAD_ANYWHERE _H &operator __twice(_H &__a) { return __a = __a __op _H(1); }                \
  __OFFLOAD_ANYWHERE _H operator __twice(_H &__a, int) {                                           \
    _H __old = __a;                                                                                \
    __twice __a;                                                                                   \
    return __old;                                                                                  \
  }
__OFFLOAD_COUNTING(++, +)
__OFFLOAD_COUNTING(--, -)
__OFFLOAD_DEVICE _H2 __h2div(_H2 __a, _H2 __b) { return __a / __b; }
__OFFLOAD_OF_TWO(__hmax, __hmax2, fmaxf(__x, __y))
__OFFLOAD_OF_TWO(__hmin, __hmin2, fminf(__x, __y))
__OFFLOAD_OF_TWO(__hmax_nan, __hmax2_nan, __x > __y || __x != __x ? __x : __y)
__OFFLOAD_OF_TWO(__hmin_nan, __hmin2_nan, __x < __y || __x != __x ? __x : __y)
__OFFLOAD_OF_THREE(__hfma, __hfma2, __x)
__OFFLOAD_OF_THREE(__hfma_sat, __hfma2_sat, __x > 0 ? fmin(__x, 1.0) : 0)
__OFFLOAD_OF_THREE(__hfma_relu, __hfma2_relu, __x < 0 ? 0 : __x)

__OFFLOAD_OF_ONE(operator+, operator+, __x)
__OFFLOAD_OF_ONE(operator-, operator-, -__x)
__OFFLOAD_OF_ONE(__hneg, __hneg2, -__x)
__OFFLOAD_OF_ONE(__habs, __habs2, fabsf(__x))
#ifdef __OFFLOAD_KERNEL_LANGUAGE
__OFFLOAD_OF_ONE(hceil, h2ceil, ceilf(__x))
__OFFLOAD_OF_ONE(hcos, h2cos, __cosf(__x))
__OFFLOAD_OF_ONE(hexp, h2exp, __expf(__x))
__OFFLOAD_OF_ONE(hexp10, h2exp10, __exp10f(__x))
__OFFLOAD_OF_ONE(hexp2, h2exp2, __offload_exp2(__x))
__OFFLOAD_OF_ONE(hfloor, h2floor, floorf(__x))
__OFFLOAD_OF_ONE(hlog, h2log, __logf(__x))
__OFFLOAD_OF_ONE(hlog10, h2log10, __log10f(__x))
__OFFLOAD_OF_ONE(hlog2, h2log2, __log2f(__x))
__OFFLOAD_OF_ONE(hrcp, h2rcp, 1 / __x)
__OFFLOAD_OF_ONE(hrint, h2rint, rintf(__x))
__OFFLOAD_OF_ONE(hrsqrt, h2rsqrt, rsqrtf(__x))
__OFFLOAD_OF_ONE(hsin, h2sin, __sinf(__x))
__OFFLOAD_OF_ONE(hsqrt, h2sqrt, sqrtf(__x))
__OFFLOAD_OF_ONE(htanh, h2tanh, tanhf(__x))
__OFFLOAD_OF_ONE(htrunc, h2trunc, truncf(__x))
#endif

// The forms that end in u also hold if either number is a NaN. __hne, unlike `!=`, does not.
#define __OFFLOAD_PREDICATE(__name, __result)                                                      \
  __OFFLOAD_ANYWHERE bool __h##__name(_H __a, _H __b) {                                            \
    float __x = __a, __y = __b;                                                                    \
    return __result;                                                                               \
  }                                                                                                \
  __OFFLOAD_ANYWHERE _H2 __h##__name##2(_H2 __a, _H2 __b) {                                        \
    return {__h##__name(__a.x, __b.x), __h##__name(__a.y, __b.y)};                                 \
  }                                                                                                \
  __OFFLOAD_ANYWHERE bool __hb##__name##2(_H2 __a, _H2 __b) {                                      \
    return __h##__name(__a.x, __b.x) && __h##__name(__a.y, __b.y);                                 \
  }
#define __OFFLOAD_COMPARISON(__name, __op)                                                         \
  __OFFLOAD_PREDICATE(__name, !__builtin_isunordered(__x, __y) && __x __op __y)                    \
  __OFFLOAD_PREDICATE(__name##u, __builtin_isunordered(__x, __y) || __x __op __y)                  \
  __OFFLOAD_ANYWHERE bool operator __op(_H __a, _H __b) { return float(__a) __op float(__b); }     \
  __OFFLOAD_ANYWHERE bool operator __op(_H2 __a, _H2 __b) {                                        \
    return __a.x __op __b.x && __a.y __op __b.y;                                                   \
  }
__OFFLOAD_COMPARISON(eq, ==)
__OFFLOAD_COMPARISON(ne, !=)
__OFFLOAD_COMPARISON(lt, <)
__OFFLOAD_COMPARISON(le, <=)
__OFFLOAD_COMPARISON(gt, >)
__OFFLOAD_COMPARISON(ge, >=)
__OFFLOAD_ANYWHERE bool __hisnan(_H __x) { return __x != __x; }
__OFFLOAD_ANYWHERE int __hisinf(_H __x) { return __builtin_isinf_sign(float(__x)); }

#ifdef __OFFLOAD_KERNEL_LANGUAGE
__OFFLOAD_DEFAULT _H atomicAdd(_H *__place, _H __operand) {
  unsigned short *__word = &__place->__bits, __assumed;
  unsigned short __found = __atomic_load_n(__word, __ATOMIC_RELAXED);
  do {
    __assumed = __found;
    __found = atomicCAS(__word, __assumed, (__OFFLOAD_BITS(_H, __assumed) + __operand).__bits);
  } while (__found != __assumed);
  return __OFFLOAD_BITS(_H, __found);
}
// As in CUDA, each half is atomic on its own.
__OFFLOAD_DEFAULT _H2 atomicAdd(_H2 *__place, _H2 __operand) {
  return {atomicAdd(&__place->x, __operand.x), atomicAdd(&__place->y, __operand.y)};
}
#endif

#undef _H
#undef _H2
#undef __OFFLOAD_FORMAT
#undef __OFFLOAD_NAMED
#undef __OFFLOAD_ONE
#undef __OFFLOAD_TWO
