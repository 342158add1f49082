// The reduction of angles with no help from a library: large ones, floats, and those in half turns.

#ifndef OFFLOAD_ANGLES_HPP
#define OFFLOAD_ANGLES_HPP

#include "exact.hpp"

namespace maths {

// What `pi` lacks.
constexpr double pi_low = 1.2246467991473532e-16;

// sin(pi * (head + tail)) for |head| <= 1/2 and a far smaller tail.
template <class T> T small_sinpi(T head, T tail) {
  constexpr T high = T(pi), low = T((pi - high) + pi_low);
  return small_sin(fma(head, high, head * low + tail * high));
}

// The bits of 1 / pi, of which the first 64 are before the point.
constexpr unsigned long inverse_pi[] = {
    0x0000000000000000, 0x517cc1b727220a94, 0xfe13abe8fa9a6ee0, 0x6db14acc9e21c820,
    0xff28b1d5ef5de2b0, 0xdb92371d2126e970, 0x0324977504e8c90e, 0x7f0ef58e5894d39f,
    0x74411afa975da242, 0x74ce38135a2fbf20, 0x9cc8eb1cc1a99cfa, 0x4e422fc5defc941d,
    0x8ffc4bffef02cc07, 0xf79788c5ad05368f, 0xb69b3f6793e584db, 0xa7a31fb34f2ff516,
    0xba93dd63f5f2f8bd, 0x9e839cfbc5294975, 0x35fdafd88fc6ae84, 0x2b0198237e3db5d5};

inline unsigned long inverse_pi_from(unsigned bit) {
  return inverse_pi[bit / 64] << bit % 64 | inverse_pi[bit / 64 + 1] >> 1 >> (63 - bit % 64);
}

inline unsigned long upper_product(unsigned long a, unsigned long b) {
  return static_cast<unsigned __int128>(a) * b >> 64;
}

// sin(a + pi / 2 * quarters) for a > 2^-11. A call keeps this rare code from being copied.
//
// a is an integer times a power of two, so the early bits of 1 / pi add only whole turns to a / pi.
// The next 192 give it modulo 2, to far more bits than the closest double to a zero cancels.
[[gnu::cold, gnu::noinline]] inline double reduced_sin(double a, unsigned long quarters) {
  unsigned long integer = (bits(a) & ((1UL << 52) - 1)) | 1UL << 52;
  unsigned start = unsigned(bits(a) >> 52) - 1075 + 63;
  unsigned long middle = inverse_pi_from(start + 64);
  unsigned long carried = upper_product(integer, inverse_pi_from(start + 128));
  unsigned long low = integer * middle + carried;
  unsigned long high = integer * inverse_pi_from(start) + upper_product(integer, middle) +
                       (low < carried) + (quarters << 62);

  // The top bit counts half turns, and the next one says that the following zero is the nearer.
  bool is_below_axis = high >> 63;
  unsigned long mirror = 0 - (high >> 62 & 1);
  high = (high ^ mirror) & ~0UL >> 1, low ^= mirror;
  double upper = double(high >> 11) * 0x1p-52;
  double lower = double(high << 53 | low >> 11) * 0x1p-116, head = upper + lower;
  double size = small_sinpi(head, lower - (head - upper));
  return pick<double>(is_finite(a), is_below_axis ? -size : size, not_a_number);
}

template <class T> T large_sin(T x) { return T(reduced_sin(abs(x), x < 0 ? 2 : 0)); }
template <class T> T large_cos(T x) { return T(reduced_sin(abs(x), 1)); }

// As `shifted_sin`, but with no doubles, which most GPUs are very slow at. Up to the limit the
// first product cancels exactly, and three floats hold enough of pi.
constexpr float largest_float_angle = 0x1p17f;

inline float fused_shifted_sin(float x, float turn) {
  Rounded<float> n(fma(x, float(1 / pi), turn));
  float k = turn - n.value, r = fma(k, 0x1.921fb6p+1f, x);
  r = fma(k, -0x1.ee59dap-49f, fma(k, -0x1.777a5cp-24f, r));
  return small_sin(from_bits<float>(bits(r) ^ n.integer << 31));
}

inline float sin(float x) {
  float result = pick<float>(x == 0, x, fused_shifted_sin(x, 0));
  return abs(x) > largest_float_angle ? large_sin(x) : result;
}

inline float cos(float x) {
  float result = pick<float>(abs(x) < 0x1p-13f, 1, fused_shifted_sin(x, 0.5f));
  return abs(x) > largest_float_angle ? large_cos(x) : result;
}

inline float tan(float x) { return sin(x) / cos(x); }

template <class T> T sinpi(T x) {
  T whole = rint(x), size = small_sinpi(x - whole, T(0));
  return pick<T>(size == 0, with_sign_of(T(0), x), is_integer(whole / 2) ? size : -size);
}

template <class T> T cospi(T x) {
  T whole = rint(x), a = abs(x - whole), head = T(0.5) - a;
  T size = pick<T>(a == 0, 1, small_sinpi(head, T(0.5) - head - a));
  return is_integer(whole / 2) ? size : 0 - size;
}

} // namespace maths

#endif
