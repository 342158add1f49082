// `pow` for doubles where `fma` is an instruction. It keeps its accuracy for large exponents.

#ifndef OFFLOAD_POWER_HPP
#define OFFLOAD_POWER_HPP

#include "exact.hpp"

namespace maths {

// A number as the sum of two doubles, of which `low` is far the smaller.
struct Pair {
  double high, low;
};

// `b` must not be larger than `a`, unless that is zero.
inline Pair operator+(Pair a, Pair b) {
  double sum = a.high + b.high;
  return {sum, (a.high - sum + b.high) + (a.low + b.low)};
}

inline Pair operator*(Pair a, Pair b) {
  double product = a.high * b.high;
  return {product, fma(a.high, b.high, -product) + (a.high * b.low + a.low * b.high)};
}

// ln(1 + f) is 2s + 2s^3 / 3 + 2s^5 / 5 + ... for s = f / (2 + f). Two terms need the extra bits.
inline Pair precise_log(double x) {
  Split<double> split(x);
  double f = split.rest, below = 2 + f, inverse = 1 / below, high = f * inverse;
  Pair s = {high, (fma(-high, below, f) - high * (f - (below - 2))) * inverse};
  Pair square = s * s, cube = square * s, two_thirds = {2.0 / 3, 0x1p-53 / 3};
  double rest = horner(square.high, 2.0 / 5, 2.0 / 7, 2.0 / 9, 2.0 / 11, 2.0 / 13, 2.0 / 15,
                       2.0 / 17, 2.0 / 19, 2.0 / 21, 2.0 / 23, 2.0 / 25);
  Pair whole = {split.exponent * Format<double>::ln2_high, 0};
  Pair sum = whole + Pair{2 * s.high, 2 * s.low} + cube * two_thirds;
  return sum + Pair{cube.high * square.high * rest + split.exponent * Format<double>::ln2_low, 0};
}

inline double precise_positive_pow(double x, double y) {
  Pair power = precise_log(x) * Pair{at_least(at_most(y, 0x1p70), -0x1p70), 0};
  return exp_of_sum(power.high, pick<double>(abs(power.high) < 1000, power.low, 0), 0);
}

inline double pow(double x, double y) { return finish_pow(x, y, precise_positive_pow(abs(x), y)); }

} // namespace maths

#endif
