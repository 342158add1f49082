// A 16-bit floating-point type and its pair, with all their functions. It is included once for each
// format, with these macros set, which it then removes:
//
//   __OFFLOAD_ONE, __OFFLOAD_TWO    the two types
//   __OFFLOAD_NAMED(before, after)  a name with the format's own name in the middle
//   __OFFLOAD_CONVERTS              set unless the program turns off conversions to and from
//   numbers
//   __OFFLOAD_OPERATORS_OF_ONE      set unless it turns off the operators; likewise _OF_TWO
//
// Since a program may turn them off, nothing here uses those conversions or operators.
//
// Arithmetic is done in float. That has over twice the bits, so rounding twice changes nothing.

#define _H __OFFLOAD_ONE
#define _H2 __OFFLOAD_TWO
#define _HRaw __OFFLOAD_RAW(_H)
#define _HRaw2 __OFFLOAD_RAW(_H2)
#define __OFFLOAD_FORMAT __offload::__format<_H>
#define __OFFLOAD_WIDEN __OFFLOAD_NAMED(__, 2float)
#define __OFFLOAD_ROUND __OFFLOAD_NAMED(__float2, )

struct __align__(2) _H {
protected:
  // libcu++ reaches this by its name, from a derived class.
  unsigned short __x;

public:
  _H() = default;
  __OFFLOAD_ANYWHERE constexpr _H(const _HRaw &__raw) : __x(__raw.x) {}
  __OFFLOAD_ANYWHERE constexpr operator _HRaw() const { return {__x}; }
  __OFFLOAD_ANYWHERE operator _HRaw() const volatile { return {__x}; }
  // As templates, these two leave the type trivial to copy.
  template <int = 0> __OFFLOAD_ANYWHERE _H(const volatile _H &__other) : __x(__other.__x) {}
  template <int = 0> __OFFLOAD_ANYWHERE void operator=(const _H &__other) volatile {
    __x = __other.__x;
  }

#ifdef __OFFLOAD_CONVERTS
  template <class _T, __OFFLOAD_IF(__OFFLOAD_IS_NUMBER(_T))>
  __OFFLOAD_ANYWHERE _H(_T __number)
      : __x(__OFFLOAD_FORMAT::__round(__offload::__keep_odd(__number))) {}
  template <class _T, __OFFLOAD_IF(__offload::__format<_T>::__is_short && !__is_same(_T, _H))>
  explicit __OFFLOAD_ANYWHERE _H(const _T &__other)
      : _H(__offload::__format<_T>::__widen(__OFFLOAD_BITS(unsigned short, __other))) {}
  __OFFLOAD_ANYWHERE operator float() const { return __OFFLOAD_FORMAT::__widen(__x); }
  __OFFLOAD_ANYWHERE operator float() const volatile { return __OFFLOAD_FORMAT::__widen(__x); }
  template <class _I, __OFFLOAD_IF(__OFFLOAD_IS_INTEGER(_I))>
  explicit __OFFLOAD_ANYWHERE operator _I() const {
    return __offload::__truncate<_I>(__OFFLOAD_FORMAT::__widen(__x));
  }
#endif
};

struct __align__(4) _H2 {
  _H x, y;

  _H2() = default;
  __OFFLOAD_ANYWHERE constexpr _H2(const _H &__x, const _H &__y) : x(__x), y(__y) {}
  __OFFLOAD_ANYWHERE constexpr _H2(const _HRaw2 &__raw) : x(_HRaw{__raw.x}), y(_HRaw{__raw.y}) {}
  __OFFLOAD_ANYWHERE operator _HRaw2() const { return __OFFLOAD_BITS(_HRaw2, *this); }
};

__OFFLOAD_ANYWHERE short __OFFLOAD_NAMED(__, _as_short)(_H __x) {
  return __OFFLOAD_BITS(short, __x);
}
__OFFLOAD_ANYWHERE unsigned short __OFFLOAD_NAMED(__, _as_ushort)(_H __x) {
  return __OFFLOAD_BITS(unsigned short, __x);
}
__OFFLOAD_ANYWHERE _H __OFFLOAD_NAMED(__short_as_, )(short __x) { return __OFFLOAD_BITS(_H, __x); }
__OFFLOAD_ANYWHERE constexpr _H __OFFLOAD_NAMED(__ushort_as_, )(unsigned short __x) {
  return _HRaw{__x};
}

__OFFLOAD_ANYWHERE float __OFFLOAD_WIDEN(_H __x) {
  return __OFFLOAD_FORMAT::__widen(__OFFLOAD_BITS(unsigned short, __x));
}
__OFFLOAD_ANYWHERE _H __OFFLOAD_ROUND(float __x) { return _HRaw{__OFFLOAD_FORMAT::__round(__x)}; }
__OFFLOAD_ANYWHERE _H __OFFLOAD_NAMED(__double2, )(double __x) {
  return __OFFLOAD_ROUND(__offload::__keep_odd(__x));
}
__OFFLOAD_ANYWHERE _H2 __OFFLOAD_NAMED(make_, 2)(_H __x, _H __y) { return {__x, __y}; }
__OFFLOAD_ANYWHERE _H2 __OFFLOAD_NAMED(__floats2, 2_rn)(float __x, float __y) {
  return {__OFFLOAD_ROUND(__x), __OFFLOAD_ROUND(__y)};
}
__OFFLOAD_ANYWHERE _H2 __OFFLOAD_NAMED(__float2, 2_rn)(float __x) {
  return __OFFLOAD_NAMED(__floats2, 2_rn)(__x, __x);
}
__OFFLOAD_ANYWHERE _H2 __OFFLOAD_NAMED(__float22, 2_rn)(float2 __v) {
  return __OFFLOAD_NAMED(__floats2, 2_rn)(__v.x, __v.y);
}
__OFFLOAD_ANYWHERE float __low2float(_H2 __v) { return __OFFLOAD_WIDEN(__v.x); }
__OFFLOAD_ANYWHERE float __high2float(_H2 __v) { return __OFFLOAD_WIDEN(__v.y); }
__OFFLOAD_ANYWHERE float2 __OFFLOAD_NAMED(__, 22float2)(_H2 __v) {
  return {__low2float(__v), __high2float(__v)};
}
__OFFLOAD_ANYWHERE _H __OFFLOAD_NAMED(__low2, )(_H2 __v) { return __v.x; }
__OFFLOAD_ANYWHERE _H __OFFLOAD_NAMED(__high2, )(_H2 __v) { return __v.y; }
__OFFLOAD_ANYWHERE _H2 __OFFLOAD_NAMED(__low2, 2)(_H2 __v) { return {__v.x, __v.x}; }
__OFFLOAD_ANYWHERE _H2 __OFFLOAD_NAMED(__high2, 2)(_H2 __v) { return {__v.y, __v.y}; }
__OFFLOAD_ANYWHERE _H2 __OFFLOAD_NAMED(__lows2, 2)(_H2 __a, _H2 __b) { return {__a.x, __b.x}; }
__OFFLOAD_ANYWHERE _H2 __OFFLOAD_NAMED(__highs2, 2)(_H2 __a, _H2 __b) { return {__a.y, __b.y}; }
__OFFLOAD_ANYWHERE _H2 __lowhigh2highlow(_H2 __v) { return {__v.y, __v.x}; }

#define __OFFLOAD_INTEGERS(__how, __name, _I)                                                      \
  __OFFLOAD_ANYWHERE _I __OFFLOAD_NAMED(__, 2##__name##_##__how)(_H __x) {                         \
    return __offload::__to_integer<_I>(__offload::__##__how, __OFFLOAD_WIDEN(__x));                \
  }                                                                                                \
  __OFFLOAD_ANYWHERE _H __OFFLOAD_NAMED(__##__name##2, _##__how)(_I __x) {                         \
    return __OFFLOAD_NAMED(__float2, _##__how)(__offload::__keep_odd(__x));                        \
  }
#define __OFFLOAD_DIRECTED(__how)                                                                  \
  __OFFLOAD_ANYWHERE _H __OFFLOAD_NAMED(__float2, _##__how)(float __x) {                           \
    _H __nearest = __OFFLOAD_ROUND(__x);                                                           \
    return __offload::__redirect<short>(__offload::__##__how, __nearest,                           \
                                        __x - __OFFLOAD_WIDEN(__nearest));                         \
  }                                                                                                \
  __OFFLOAD_INTEGERS(__how, short, short)                                                          \
  __OFFLOAD_INTEGERS(__how, ushort, unsigned short)                                                \
  __OFFLOAD_INTEGERS(__how, int, int)                                                              \
  __OFFLOAD_INTEGERS(__how, uint, unsigned)                                                        \
  __OFFLOAD_INTEGERS(__how, ll, long long)                                                         \
  __OFFLOAD_INTEGERS(__how, ull, unsigned long long)
__OFFLOAD_DIRECTED(rn)
__OFFLOAD_DIRECTED(rz)
__OFFLOAD_DIRECTED(ru)
__OFFLOAD_DIRECTED(rd)
__OFFLOAD_INTEGERS(rz, char, signed char)
__OFFLOAD_INTEGERS(rz, uchar, unsigned char)

// Defines a function of the floats __x and __y for one number, and for each of a pair.
#define __OFFLOAD_OF_ONE(__where, __one, __two, __result)                                          \
  __where _H __one(_H __a) {                                                                       \
    float __x = __OFFLOAD_WIDEN(__a);                                                              \
    return __OFFLOAD_ROUND(__result);                                                              \
  }                                                                                                \
  __where _H2 __two(_H2 __a) { return {__one(__a.x), __one(__a.y)}; }
#define __OFFLOAD_OF_TWO(__one, __two, __result)                                                   \
  __OFFLOAD_ANYWHERE _H __one(_H __a, _H __b) {                                                    \
    float __x = __OFFLOAD_WIDEN(__a), __y = __OFFLOAD_WIDEN(__b);                                  \
    return __OFFLOAD_ROUND(__result);                                                              \
  }                                                                                                \
  __OFFLOAD_ANYWHERE _H2 __two(_H2 __a, _H2 __b) {                                                 \
    return {__one(__a.x, __b.x), __one(__a.y, __b.y)};                                             \
  }
// Here __x is a * b + c.
#define __OFFLOAD_OF_THREE(__one, __two, __result)                                                 \
  __OFFLOAD_ANYWHERE _H __one(_H __a, _H __b, _H __c) {                                            \
    double __x = double(__OFFLOAD_WIDEN(__a)) * __OFFLOAD_WIDEN(__b) + __OFFLOAD_WIDEN(__c);       \
    return __OFFLOAD_NAMED(__double2, )(__result);                                                 \
  }                                                                                                \
  __OFFLOAD_ANYWHERE _H2 __two(_H2 __a, _H2 __b, _H2 __c) {                                        \
    return {__one(__a.x, __b.x, __c.x), __one(__a.y, __b.y, __c.y)};                               \
  }

#define __OFFLOAD_OPERATION(__name, __op)                                                          \
  __OFFLOAD_OF_TWO(__h##__name, __h##__name##2, __x __op __y)                                      \
  __OFFLOAD_OF_TWO(__h##__name##_rn, __h##__name##2_rn, __x __op __y)                              \
  __OFFLOAD_OF_TWO(__h##__name##_sat, __h##__name##2_sat, fminf(fmaxf(__x __op __y, 0), 1))
__OFFLOAD_OPERATION(add, +)
__OFFLOAD_OPERATION(sub, -)
__OFFLOAD_OPERATION(mul, *)
__OFFLOAD_OPERATION(div, /)
__OFFLOAD_ANYWHERE _H2 __h2div(_H2 __a, _H2 __b) { return __hdiv2(__a, __b); }
// Of two zeros, the positive one is the greater.
__OFFLOAD_OF_TWO(__hmax, __hmax2, __x == 0 && __y == 0 ? __x + __y : fmaxf(__x, __y))
__OFFLOAD_OF_TWO(__hmin, __hmin2, __x == 0 && __y == 0 ? -(-__x - __y) : fminf(__x, __y))
__OFFLOAD_OF_TWO(__hmax_nan, __hmax2_nan,
                 __builtin_isunordered(__x, __y) ? NAN : __OFFLOAD_WIDEN(__hmax(__a, __b)))
__OFFLOAD_OF_TWO(__hmin_nan, __hmin2_nan,
                 __builtin_isunordered(__x, __y) ? NAN : __OFFLOAD_WIDEN(__hmin(__a, __b)))
__OFFLOAD_OF_THREE(__hfma, __hfma2, __x)
__OFFLOAD_OF_THREE(__hfma_sat, __hfma2_sat, __x > 0 ? fmin(__x, 1.0) : 0)
__OFFLOAD_OF_THREE(__hfma_relu, __hfma2_relu, __x < 0 ? 0 : __x)
__OFFLOAD_OF_ONE(__OFFLOAD_ANYWHERE, __hneg, __hneg2, -__x)
__OFFLOAD_OF_ONE(__OFFLOAD_ANYWHERE, __habs, __habs2, fabsf(__x))

// The pairs as complex numbers: a * b + c.
__OFFLOAD_ANYWHERE _H2 __hcmadd(_H2 __a, _H2 __b, _H2 __c) {
  return {__hfma(__hneg(__a.y), __b.y, __hfma(__a.x, __b.x, __c.x)),
          __hfma(__a.y, __b.x, __hfma(__a.x, __b.y, __c.y))};
}

#ifdef __OFFLOAD_KERNEL_LANGUAGE
#define __OFFLOAD_MATHS(__name, __result)                                                          \
  __OFFLOAD_OF_ONE(__OFFLOAD_DEVICE, h##__name, h2##__name, __result)
__OFFLOAD_MATHS(ceil, ceilf(__x))
__OFFLOAD_MATHS(cos, __cosf(__x))
__OFFLOAD_MATHS(exp, __expf(__x))
__OFFLOAD_MATHS(exp10, __exp10f(__x))
__OFFLOAD_MATHS(exp2, __offload_exp2(__x))
__OFFLOAD_MATHS(floor, floorf(__x))
__OFFLOAD_MATHS(log, __logf(__x))
__OFFLOAD_MATHS(log10, __log10f(__x))
__OFFLOAD_MATHS(log2, __log2f(__x))
__OFFLOAD_MATHS(rcp, 1 / __x)
__OFFLOAD_MATHS(rint, rintf(__x))
__OFFLOAD_MATHS(rsqrt, rsqrtf(__x))
__OFFLOAD_MATHS(sin, __sinf(__x))
__OFFLOAD_MATHS(sqrt, sqrtf(__x))
__OFFLOAD_MATHS(tanh, tanhf(__x))
__OFFLOAD_MATHS(tanh_approx, tanhf(__x))
__OFFLOAD_MATHS(trunc, truncf(__x))
#endif

// The forms that end in u also hold if either number is a NaN. __hne, unlike `!=`, does not.
#define __OFFLOAD_PREDICATE(__name, __result)                                                      \
  __OFFLOAD_ANYWHERE bool __h##__name(_H __a, _H __b) {                                            \
    float __x = __OFFLOAD_WIDEN(__a), __y = __OFFLOAD_WIDEN(__b);                                  \
    return __result;                                                                               \
  }                                                                                                \
  __OFFLOAD_ANYWHERE _H2 __h##__name##2(_H2 __a, _H2 __b) {                                        \
    return __OFFLOAD_NAMED(__floats2, 2_rn)(__h##__name(__a.x, __b.x), __h##__name(__a.y, __b.y)); \
  }                                                                                                \
  __OFFLOAD_ANYWHERE unsigned __h##__name##2_mask(_H2 __a, _H2 __b) {                              \
    return __h##__name(__a.x, __b.x) * 0xffffu | __h##__name(__a.y, __b.y) * 0xffff0000u;          \
  }                                                                                                \
  __OFFLOAD_ANYWHERE bool __hb##__name##2(_H2 __a, _H2 __b) {                                      \
    return __h##__name(__a.x, __b.x) && __h##__name(__a.y, __b.y);                                 \
  }
#define __OFFLOAD_COMPARISON(__name, __op)                                                         \
  __OFFLOAD_PREDICATE(__name, !__builtin_isunordered(__x, __y) && __x __op __y)                    \
  __OFFLOAD_PREDICATE(__name##u, __builtin_isunordered(__x, __y) || __x __op __y)
__OFFLOAD_COMPARISON(eq, ==)
__OFFLOAD_COMPARISON(ne, !=)
__OFFLOAD_COMPARISON(lt, <)
__OFFLOAD_COMPARISON(le, <=)
__OFFLOAD_COMPARISON(gt, >)
__OFFLOAD_COMPARISON(ge, >=)
__OFFLOAD_ANYWHERE bool __hisnan(_H __x) { return __hneu(__x, __x); }
__OFFLOAD_ANYWHERE _H2 __hisnan2(_H2 __x) { return __hneu2(__x, __x); }
__OFFLOAD_ANYWHERE int __hisinf(_H __x) { return __builtin_isinf_sign(__OFFLOAD_WIDEN(__x)); }

// The operators of a type, given what its functions have before and after their names, and its one.
#define __OFFLOAD_BINARY(_T, __op, __function)                                                     \
  __OFFLOAD_ANYWHERE _T operator __op(_T __a, _T __b) { return __function(__a, __b); }             \
  __OFFLOAD_ANYWHERE _T &operator __op## = (_T & __a, _T __b) { return __a = __a __op __b; }
#define __OFFLOAD_COUNTING(_T, __twice, __op, __one)                                               \
  __OFFLOAD_ANYWHERE _T &operator __twice(_T &__a) { return __a = __a __op __one; }                \
  __OFFLOAD_ANYWHERE _T operator __twice(_T &__a, int) {                                           \
    _T __old = __a;                                                                                \
    __twice __a;                                                                                   \
    return __old;                                                                                  \
  }
#define __OFFLOAD_RELATION(_T, __op, __function)                                                   \
  __OFFLOAD_ANYWHERE bool operator __op(_T __a, _T __b) { return __function(__a, __b); }
#define __OFFLOAD_OPERATORS(_T, __all, __two, __one)                                               \
  __OFFLOAD_BINARY(_T, +, __hadd##__two)                                                           \
  __OFFLOAD_BINARY(_T, -, __hsub##__two)                                                           \
  __OFFLOAD_BINARY(_T, *, __hmul##__two)                                                           \
  __OFFLOAD_BINARY(_T, /, __hdiv##__two)                                                           \
  __OFFLOAD_COUNTING(_T, ++, +, __one)                                                             \
  __OFFLOAD_COUNTING(_T, --, -, __one)                                                             \
  __OFFLOAD_ANYWHERE _T operator+(_T __a) { return __a; }                                          \
  __OFFLOAD_ANYWHERE _T operator-(_T __a) { return __hneg##__two(__a); }                           \
  __OFFLOAD_RELATION(_T, ==, __h##__all##eq##__two)                                                \
  __OFFLOAD_RELATION(_T, !=, __h##__all##neu##__two)                                               \
  __OFFLOAD_RELATION(_T, <, __h##__all##lt##__two)                                                 \
  __OFFLOAD_RELATION(_T, <=, __h##__all##le##__two)                                                \
  __OFFLOAD_RELATION(_T, >, __h##__all##gt##__two)                                                 \
  __OFFLOAD_RELATION(_T, >=, __h##__all##ge##__two)
#ifdef __OFFLOAD_OPERATORS_OF_ONE
__OFFLOAD_OPERATORS(_H, , , __OFFLOAD_ROUND(1))
#endif
#ifdef __OFFLOAD_OPERATORS_OF_TWO
__OFFLOAD_OPERATORS(_H2, b, 2, __OFFLOAD_NAMED(__float2, 2_rn)(1))
#endif

#ifdef __OFFLOAD_KERNEL_LANGUAGE
__OFFLOAD_DEFAULT _H atomicAdd(_H *__place, _H __operand) {
  unsigned short *__word = (unsigned short *)__place, __assumed;
  unsigned short __found = __atomic_load_n(__word, __ATOMIC_RELAXED);
  do {
    __assumed = __found;
    _H __sum = __hadd(_HRaw{__assumed}, __operand);
    __found = atomicCAS(__word, __assumed, __OFFLOAD_BITS(unsigned short, __sum));
  } while (__found != __assumed);
  return _HRaw{__found};
}
// As in CUDA, each half is atomic on its own.
__OFFLOAD_DEFAULT _H2 atomicAdd(_H2 *__place, _H2 __operand) {
  return {atomicAdd(&__place->x, __operand.x), atomicAdd(&__place->y, __operand.y)};
}
#endif

#undef _H
#undef _H2
#undef _HRaw
#undef _HRaw2
#undef __OFFLOAD_CONVERTS
#undef __OFFLOAD_NAMED
#undef __OFFLOAD_ONE
#undef __OFFLOAD_OPERATORS_OF_ONE
#undef __OFFLOAD_OPERATORS_OF_TWO
#undef __OFFLOAD_TWO
