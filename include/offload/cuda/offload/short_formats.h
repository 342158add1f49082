// What the floating-point types of 16 and 8 bits have in common.

#pragma once

#include <offload/modes.h>

#ifdef __clang__
#define __OFFLOAD_IS_NUMBER(_T) __is_arithmetic(_T)
#define __OFFLOAD_IS_INTEGER(_T) __is_integral(_T)
#else
#include <type_traits>
#define __OFFLOAD_IS_NUMBER(_T) std::is_arithmetic<_T>::value
#define __OFFLOAD_IS_INTEGER(_T) std::is_integral<_T>::value
#endif

// A template parameter that rules the template out unless the condition holds.
#define __OFFLOAD_IF(...) char (*)[(__VA_ARGS__) ? 1 : -1] = nullptr

namespace __offload {

// Each 16-bit type has one of these, which converts between its bits and float.
template <class> struct __format {
  static constexpr bool __is_short = false;
};

// The float to round in place of a wider number: if bits are lost, its last one says so. Rounding
// that again gives what rounding the number itself would.
__OFFLOAD_ANYWHERE float __keep_odd(float __x) { return __x; }
__OFFLOAD_ANYWHERE float __keep_odd(double __x) {
  float __nearest = __x;
  unsigned __bits = __OFFLOAD_BITS(unsigned, __nearest);
  __bits -= __builtin_fabs(__nearest) > __builtin_fabs(__x);
  return __OFFLOAD_BITS(float, __bits | (__nearest != __x));
}
template <class _T, __OFFLOAD_IF(!__OFFLOAD_IS_INTEGER(_T))>
__OFFLOAD_ANYWHERE float __keep_odd(_T __x) {
  return __keep_odd(double(__x));
}
template <class _I, __OFFLOAD_IF(__OFFLOAD_IS_INTEGER(_I))>
__OFFLOAD_ANYWHERE float __keep_odd(_I __x) {
  // A double has no room for the last 11 bits of a large integer, so they are folded first.
  if (sizeof(_I) >= 8 && __builtin_fabs(double(__x)) >= double(1ll << 53) && (__x & 2047) != 0)
    __x = _I((__x & ~2047ll) | 2048);
  return sizeof(_I) <= 2 ? float(__x) : __keep_odd(double(__x));
}

// What a cast of a short float to an integer type gives.
template <class _I> __OFFLOAD_ANYWHERE _I __truncate(float __x) {
  return __to_integer<_I>(__rz, __x);
}
template <> __OFFLOAD_ANYWHERE bool __truncate<bool>(float __x) { return __x != 0; }

} // namespace __offload

#define __OFFLOAD_JOIN(__start, __end) __start##__end
#define __OFFLOAD_RAW(__type) __OFFLOAD_JOIN(__type, _raw)
