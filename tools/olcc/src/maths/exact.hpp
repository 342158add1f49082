// The functions whose results are exact, or rounded once.

#ifndef OFFLOAD_EXACT_HPP
#define OFFLOAD_EXACT_HPP

#include "maths.hpp"

namespace maths {

template <class T> T fma(T x, T y, T z) { return __builtin_elementwise_fma(x, y, z); }
template <class T> T floor(T x) { return __builtin_elementwise_floor(x); }
template <class T> T ceil(T x) { return __builtin_elementwise_ceil(x); }
template <class T> T trunc(T x) { return __builtin_elementwise_trunc(x); }
template <class T> T rint(T x) { return __builtin_elementwise_rint(x); }

template <class T> T round(T x) {
  T whole = trunc(x);
  return with_sign_of(abs(whole) + pick<T>(abs(x - whole) >= T(0.5), 1, 0), x);
}

template <class T> bool is_finite(T x) { return abs(x) < T(infinity); }

// Whether x has an exponent: it is finite and not zero.
template <class T> bool is_ordinary(T x) { return is_finite(x) && x != 0; }

template <class T> T frexp(T x, int *exponent) {
  constexpr int fraction = Format<T>::fraction, bias = Format<T>::bias;
  constexpr Bits<T> field = Bits<T>(2 * bias + 1) << fraction;
  bool is_subnormal = (bits(x) & field) == 0;
  Bits<T> normal = bits(pick<T>(is_subnormal, x * power_of_two<T>(fraction), x));
  int power = int((normal & field) >> fraction) - (bias - 1) - (is_subnormal ? fraction : 0);
  *exponent = is_ordinary(x) ? power : 0;
  return pick<T>(is_ordinary(x), from_bits<T>((normal & ~field) | bits(T(0.5))), x);
}

constexpr int clamp(int n, int low, int high) { return n < low ? low : n > high ? high : n; }

// With x brought near 1, only the second step of `scale` can round.
template <class T> T ldexp(T x, int n) {
  constexpr int top = Format<T>::bias + 2, bottom = -Format<T>::bias - Format<T>::fraction - 2;
  int exponent;
  T near_one = frexp(x, &exponent);
  return scale(near_one, Bits<T>(clamp(exponent + clamp(n, -9999, 9999), bottom, top)));
}

template <class T> int ilogb(T x) {
  int exponent;
  frexp(x, &exponent);
  return is_ordinary(x) ? exponent - 1 : abs(x) == T(infinity) ? __INT_MAX__ : -__INT_MAX__ - 1;
}

template <class T> T logb(T x) {
  return pick<T>(is_ordinary(x), ilogb(x), pick<T>(x == 0, -infinity, abs(x)));
}

template <class T> T fractional_part(T x) {
  return with_sign_of(pick<T>(abs(x) == T(infinity), 0, x - trunc(x)), x);
}

template <class T> T modf(T x, T *whole) {
  *whole = trunc(x);
  return fractional_part(x);
}

template <class T> T fdim(T x, T y) { return pick<T>(x <= y, 0, x - y); }

template <class T> T nextafter(T x, T y) {
  T next = from_bits<T>((x < y) == (x > 0) ? bits(x) + 1 : bits(x) - 1);
  next = pick<T>(x == 0, with_sign_of(from_bits<T>(1), y), next);
  return pick<T>(__builtin_isunordered(x, y), x + y, pick<T>(x == y, y, next));
}

// Long division, with digits nearly as wide as a T. A rounded quotient is at most one too large, so
// what is left is smaller than the divisor and a multiple of its last place, and `fma` is exact.
template <class T> T fmod(T x, T y) {
  T a = abs(x), b = abs(y);
  if (!(is_finite(a) && b > 0))
    return T(not_a_number);
  while (a >= b) {
    int excess = ilogb(a) - ilogb(b) - (Format<T>::fraction - 2);
    T divisor = excess > 0 ? ldexp(b, excess) : b;
    a = fma(-trunc(a / divisor), divisor, a);
    a += pick<T>(a < 0, divisor, 0);
  }
  return with_sign_of(a, x);
}

// Gives three bits of the quotient. A multiple of y that overflows is rightly larger than any x.
template <class T> T remquo(T x, T y, int *quotient) {
  T b = abs(y), rest = fmod(abs(x), 8 * b);
  int low = 0;
  for (int bit = 4; bit > 0; bit /= 2) {
    T multiple = T(bit) * b;
    low += rest >= multiple ? bit : 0;
    rest -= pick<T>(rest >= multiple, multiple, 0);
  }
  bool rounds_up = rest > b - rest || (rest == b - rest && low % 2 == 1);
  rest -= pick<T>(rounds_up, b, 0);
  low = (low + rounds_up) % 8;
  *quotient = is_negative(x) == is_negative(y) ? low : -low;
  return is_negative(x) ? -rest : rest;
}

template <class T> T remainder(T x, T y) {
  int quotient;
  return remquo(x, y, &quotient);
}

} // namespace maths

#endif
