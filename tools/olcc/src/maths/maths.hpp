// The elementary functions, as straight-line code for one thread, which the CPU's pipeline can
// widen. They keep to OpenCL's error bounds whether or not multiplies and adds are fused.

#ifndef OFFLOAD_MATHS_HPP
#define OFFLOAD_MATHS_HPP

#include "polynomials.hpp"

namespace maths {

constexpr double pi = 3.141592653589793, ln2 = 0.6931471805599453, ln10 = 2.302585092994046;
constexpr double log2_e = 1.4426950408889634, log10_e = 0.4342944819032518;
constexpr double infinity = __builtin_inf(), not_a_number = __builtin_nan("");

template <class T> struct Format;

// Each `high` constant has so few bits that its product with an exponent is exact.
template <> struct Format<float> {
  using Bits = unsigned;
  static constexpr int fraction = 23, bias = 127;
  static constexpr float ln2_high = 0x1.62ep-1, ln2_low = 0x1.0bfbe8p-15;
  static constexpr float log10_2_high = 0x1.344p-2, log10_2_low = 0x1.3509f8p-18;
};

template <> struct Format<double> {
  using Bits = unsigned long;
  static constexpr int fraction = 52, bias = 1023;
  static constexpr double ln2_high = 0x1.62e42feep-1, ln2_low = 0x1.a39ef35793c76p-33;
  static constexpr double log10_2_high = 0x1.34413508p-2, log10_2_low = 0x1.f79fef311f12bp-34;
};

template <class T> using Bits = typename Format<T>::Bits;
template <class T> constexpr Bits<T> one = 1;
template <class T> constexpr Bits<T> sign_bit = one<T> << (8 * sizeof(T) - 1);
template <class T> Bits<T> bits(T x) { return __builtin_bit_cast(Bits<T>, x); }
template <class T> T from_bits(Bits<T> b) { return __builtin_bit_cast(T, b); }

// Unlike `?:`, this evaluates both sides, so it never becomes a branch.
template <class T, class U, class V> T pick(bool which, U yes, V no) {
  return which ? T(yes) : T(no);
}
template <class T> T abs(T x) { return __builtin_elementwise_abs(x); }
template <class T> T sqrt(T x) { return __builtin_elementwise_sqrt(x); }
template <class T> T with_sign_of(T x, T sign) { return __builtin_elementwise_copysign(x, sign); }
template <class T> bool is_negative(T x) { return (bits(x) & sign_bit<T>) != 0; }

// These pass a NaN on.
template <class T> T at_most(T x, double limit) { return pick<T>(T(limit) < x, limit, x); }
template <class T> T at_least(T x, double limit) { return pick<T>(T(limit) > x, limit, x); }

// The upper half of the bits of x; the product of two such halves is exact.
template <class T> T upper_half(T x) {
  return from_bits<T>(bits(x) & (~Bits<T>(0) << (Format<T>::fraction / 2 + 1)));
}

// The nearest integer to a small number. Adding `shift` leaves it in the lowest bits.
template <class T> struct Rounded {
  static constexpr T shift = T(3 * (one<T> << (Format<T>::fraction - 1)));
  explicit Rounded(T x) : value((x + shift) - shift), integer(bits(x + shift) - bits(shift)) {}
  T value;
  Bits<T> integer;
};

template <class T> T power_of_two(Bits<T> n) {
  return from_bits<T>((n + Format<T>::bias) << Format<T>::fraction);
}

// x * 2^n in two steps, so that it overflows and underflows as it should.
template <class T> T scale(T x, Bits<T> n) {
  Bits<T> both = n + 2 * Format<T>::bias, half = both >> 1;
  return x * from_bits<T>(half << Format<T>::fraction) *
         from_bits<T>((both - half) << Format<T>::fraction);
}

// The same for 0 < x < 4, or a NaN with a huge n. A product that underflows takes Intel's
// processors a hundred cycles, and a softmax asks for e^-infinity at every masked place.
template <class T> T scale_near_one(T x, Bits<T> n) {
  bool vanishes = n + 2 * Format<T>::bias <= Format<T>::bias - Format<T>::fraction - 2;
  return scale(pick<T>(vanishes, 0, x), n);
}

// Limits x to where base^x is just beyond zero and infinity.
template <class T> T clamp_exponent(T x, double log2_base) {
  constexpr int top = Format<T>::bias + 3, bottom = -Format<T>::bias - Format<T>::fraction - 2;
  return at_least(at_most(x, top / log2_base), bottom / log2_base);
}

template <class T> T small_expm1(T r) { return r * r * expm1_tail(r) + r; }
template <class T> T minus_ln2_times(T x, T n) {
  return x - n * Format<T>::ln2_high - n * Format<T>::ln2_low;
}

// e^(x + extra) * 2^doublings, for a small `extra`.
template <class T> T exp_of_sum(T x, T extra, int doublings) {
  x = clamp_exponent(x, log2_e);
  Rounded<T> n(x * T(log2_e));
  return scale_near_one(small_expm1(minus_ln2_times(x, n.value) + extra) + 1,
                        n.integer + doublings);
}

template <class T> T exp(T x) { return exp_of_sum(x, T(-0.0), 0); }

template <class T> T exp2(T x) {
  x = clamp_exponent(x, 1);
  Rounded<T> n(x);
  return scale_near_one(small_expm1((x - n.value) * T(ln2)) + 1, n.integer);
}

template <class T> T exp10(T x) {
  x = clamp_exponent(x, ln10 / ln2);
  Rounded<T> n(x * T(ln10 / ln2));
  T r = x - n.value * Format<T>::log10_2_high - n.value * Format<T>::log10_2_low;
  return scale_near_one(small_expm1(r * T(ln10)) + 1, n.integer);
}

// (e^x - 1) / 2, for |x| up to a little beyond where e^x overflows.
template <class T> T half_expm1(T x) {
  Rounded<T> n(x * T(log2_e));
  T half_power = power_of_two<T>(n.integer - 1);
  return half_power * small_expm1(minus_ln2_times(x, n.value)) + (half_power - T(0.5));
}

template <class T> T expm1(T x) {
  T result = 2 * half_expm1(at_least(at_most(x, (Format<T>::bias + 1.4) * ln2), -40));
  return pick<T>(abs(x) < T(0x1p-60), x, result);
}

template <class T> T tanh(T x) {
  T half = half_expm1(2 * at_most(abs(x), 20));
  return pick<T>(abs(x) < T(0x1p-60), x, with_sign_of(half / (half + 1), x));
}

template <class T> T sinh(T x) {
  T a = abs(x), half = half_expm1(at_most(a, 20));
  T result = pick<T>(a > 20, exp_of_sum(a, T(-0.0), -1), half + half / (2 * half + 1));
  return pick<T>(a < T(0x1p-60), x, with_sign_of(result, x));
}

template <class T> T cosh(T x) {
  T half = exp_of_sum(abs(x), T(-0.0), -1);
  return half + T(0.25) / half;
}

// A positive x as 2^exponent * (1 + rest), with 1 + rest between sqrt(1/2) and sqrt(2).
template <class T> struct Split {
  explicit Split(T x) {
    constexpr int fraction = Format<T>::fraction, bias = Format<T>::bias;
    const Bits<T> lowest = bits(T(0.7071067811865476));
    bool is_subnormal = x < power_of_two<T>(1 - bias);
    Bits<T> moved =
        bits(pick<T>(is_subnormal, x * power_of_two<T>(fraction), x)) + (bits(T(1)) - lowest);
    T biased = from_bits<T>(bits(Rounded<T>::shift) + (moved >> fraction));
    exponent = biased -
               pick<T>(is_subnormal, Rounded<T>::shift + bias + fraction, Rounded<T>::shift + bias);
    rest = from_bits<T>((moved & ((one<T> << fraction) - 1)) + lowest) - 1;
  }

  // ln(1 + rest) = 2 atanh(s), arranged so that the leading term is exact.
  T log_of_rest() const {
    T s = rest / (2 + rest);
    return rest - s * (rest - s * s * atanh_tail(s * s));
  }

  T exponent, rest;
};

// `result` is a logarithm of x that is only right if x is positive and finite.
template <class T> T finish_log(T x, T result) {
  return pick<T>(x > 0, pick<T>(x == T(infinity), x, result),
                 pick<T>(x == 0, -infinity, not_a_number));
}

template <class T> T log_plus(T x, T extra) {
  Split<T> split(x);
  T small = split.exponent * Format<T>::ln2_low + extra + split.log_of_rest();
  return finish_log(x, split.exponent * Format<T>::ln2_high + small);
}

template <class T> T log(T x) { return log_plus(x, T(-0.0)); }

template <class T> T log1p(T x) {
  T sum = 1 + x;
  return pick<T>(sum == 1, x, log_plus(sum, (x - (sum - 1)) / sum));
}

template <class T> T log2(T x) {
  Split<T> split(x);
  return finish_log(x, split.log_of_rest() * T(log2_e) + split.exponent);
}

template <class T> T log10(T x) {
  Split<T> split(x);
  T small = split.log_of_rest() * T(log10_e) + split.exponent * Format<T>::log10_2_low;
  return finish_log(x, split.exponent * Format<T>::log10_2_high + small);
}

// x^y for a positive, finite x. Doubles have the extra bits that the exponent uses up.
inline float positive_pow(float x, float y) {
  Split<float> split(x);
  double s = split.rest / (2.0 + split.rest);
  double power = clamp_exponent<double>((s * log2_ratio(s * s) + split.exponent) * y, 1);
  Rounded<double> n(power);
  float whole = clamp_exponent(float(n.value), 1);
  return scale_near_one(small_expm1(float(power - n.value) * float(ln2)) + 1,
                        Rounded<float>(whole).integer);
}

// The same, with the logarithm carried as the sum of two doubles.
inline double positive_pow(double x, double y) {
  using F = Format<double>;
  Split<double> split(x);
  double f = split.rest, below = 2 + f, below_high = upper_half(below);
  double s = f / below, s_high = upper_half(s);
  double s_low = (f - s_high * below_high - s_high * (f - (below_high - 2))) / below;
  double z = s_high * s_high, slope = 2 / (1 - s * s_high);
  double tail = s_high * z * atanh_tail(z) + (s_low * slope + split.exponent * F::ln2_low);

  double whole = split.exponent * F::ln2_high, head = whole + 2 * s_high;
  double log_high = upper_half(head + tail);
  double log_low = (head - log_high) + tail + (whole - head + 2 * s_high);
  y = at_least(at_most(y, 0x1p70), -0x1p70);
  double y_high = upper_half(y), high = y_high * log_high,
         low = (y - y_high) * log_high + y * log_low;
  double sum = high + low;
  return exp_of_sum(sum, pick<double>(abs(sum) < 1000, high - sum + low, 0), 0);
}

template <class T> bool is_integer(T x) {
  constexpr T coarse = T(one<T> << Format<T>::fraction);
  return (abs(x) >= coarse) | (abs(x) + coarse - coarse == abs(x));
}

// `result` is |x|^y, and is only right if x is finite and not zero.
template <class T> T finish_pow(T x, T y, T result) {
  T a = abs(x);
  bool is_extreme = (a == 0) | (a == T(infinity));
  result = pick<T>(is_extreme, pick<T>((a == 0) == (y < 0), infinity, 0), result);
  result = pick<T>(a == 1, 1, result);
  result = pick<T>(is_integer(y) & !is_integer(y / 2), with_sign_of(result, x), result);
  bool is_undefined = ((x < 0) & !is_extreme & !is_integer(y)) | __builtin_isunordered(x, y);
  return pick<T>((x == 1) | (y == 0), 1, pick<T>(is_undefined, not_a_number, result));
}

template <class T> T pow(T x, T y) { return finish_pow(x, y, positive_pow(abs(x), y)); }

template <class T> T cbrt(T x) {
  T a = abs(x), root = exp2(log2(a) * T(1.0 / 3));
  root += (a / (root * root) - root) * T(1.0 / 3);
  return pick<T>((a == 0) | (a == T(infinity)), x, with_sign_of(root, x));
}

template <class T> T hypot(T x, T y) {
  T a = abs(x), b = abs(y), large = pick<T>(a < b, b, a), ratio = pick<T>(a < b, a, b) / large;
  T result = pick<T>(a + b == 0, 0, large * sqrt(ratio * ratio + 1));
  return pick<T>((a == T(infinity)) | (b == T(infinity)), infinity, result);
}

constexpr double largest_angle = 0x1p20;

// For arguments beyond that. The header that includes this one says how they are computed.
template <class T> T large_sin(T x);
template <class T> T large_cos(T x);

// sin(r) for |r| <= pi / 2.
template <class T> T small_sin(T r) { return r * (r * r) * sin_tail(r * r) + r; }

// sin(x + pi * turn), where `turn` is 0 or 1/2 and |x| is at most `largest_angle`.
template <class T> T shifted_sin(T x, double turn) {
  Rounded<double> n(x * (1 / pi) + turn);
  double k = n.value - turn, wide = x - k * 0x1.921fb544p+1;
  if constexpr (is_float<T>) {
    wide -= k * 0x1.0b4611a626331p-33;
  } else {
    wide = wide - k * 0x1.0b4611a6p-33 - k * 0x1.3198a2ep-68 - k * 0x1.b839a252049c1p-103;
  }
  return small_sin(from_bits<T>(bits(T(wide)) ^ (Bits<T>(n.integer) << (8 * sizeof(T) - 1))));
}

template <class T> T sin(T x) {
  T result = pick<T>(x == 0, x, shifted_sin(x, 0));
  return abs(x) > T(largest_angle) ? large_sin(x) : result;
}

template <class T> T cos(T x) {
  T result = pick<T>(abs(x) < T(0x1p-27), 1, shifted_sin(x, 0.5));
  return abs(x) > T(largest_angle) ? large_cos(x) : result;
}

template <class T> T tan(T x) { return sin(x) / cos(x); }

template <class T> T atan2(T y, T x) {
  T a = abs(y), b = abs(x), t = pick<T>(a < b, a, b) / pick<T>(a < b, b, a);
  t = pick<T>(a == b, pick<T>(a == 0, 0, 1), t);
  T angle = t * (t * t) * atan_tail(t * t) + t;
  angle = pick<T>(a > b, T(pi / 2) - angle, angle);
  return with_sign_of(pick<T>(is_negative(x), T(pi) - angle, angle), y);
}

template <class T> T atan(T x) { return atan2(x, T(1)); }

// asin(a) if a is at most 1/2, and acos(a) / 2 above that.
template <class T> T folded_asin(T a) {
  T z = pick<T>(a > T(0.5), (1 - a) / 2, a * a), t = pick<T>(a > T(0.5), sqrt(z), a);
  return t * z * asin_tail(z) + t;
}

template <class T> T asin(T x) {
  T angle = folded_asin(abs(x));
  return with_sign_of(pick<T>(abs(x) > T(0.5), T(pi / 2) - 2 * angle, angle), x);
}

template <class T> T acos(T x) {
  T angle = with_sign_of(folded_asin(abs(x)), x);
  return pick<T>(abs(x) > T(0.5), pick<T>(x < 0, pi, 0) + 2 * angle, T(pi / 2) - angle);
}

// ln(1 + small), or ln(2 * large) if that is beyond where squares are safe.
template <class T> T inverse_hyperbolic(T small, T large) {
  bool is_large = large > T(0x1p30);
  return log1p(pick<T>(is_large, large, small)) + pick<T>(is_large, ln2, 0);
}

template <class T> T asinh(T x) {
  T a = abs(x), result = inverse_hyperbolic(a + a * a / (1 + sqrt(a * a + 1)), a);
  return with_sign_of(result + pick<T>(a > T(0x1p30), -1 / a, 0), x);
}

template <class T> T acosh(T x) {
  T t = x - 1, result = inverse_hyperbolic(t + sqrt(t * t + 2 * t), x);
  return pick<T>(x < 1, not_a_number, result + pick<T>(x > T(0x1p30), -1 / x, 0));
}

template <class T> T atanh(T x) { return with_sign_of(log1p(2 * abs(x) / (1 - abs(x))) / 2, x); }

template <class T> T erfc(T x) {
  T a = at_most(abs(x), 28), high = upper_half(a);
  T gauss = exp_of_sum(-high * high, T(-0.0), 0) * (small_expm1((high - a) * (high + a)) + 1);
  T result = erfc_scaled((a - 3) / (a + 3)) / (2 * a + 1) * gauss;
  return pick<T>(a < T(0.5), 1 - x * erf_ratio(x * x), pick<T>(x < 0, 2 - result, result));
}

template <class T> T erf(T x) {
  T a = abs(x), rest;
  if constexpr (is_float<T>) {
    rest = exp2(log2_erfc(at_most(a, 4) - 1));
  } else {
    rest = erfc(at_most(a, 6));
  }
  return pick<T>(a < 1, x * erf_ratio(x * x), with_sign_of(1 - rest, x));
}

} // namespace maths

#endif
