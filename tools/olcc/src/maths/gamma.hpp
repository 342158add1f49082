// The gamma function and its logarithm. Both are computed as doubles, whatever the type. The
// polynomials are made as those of polynomials.hpp are.

#ifndef OFFLOAD_GAMMA_HPP
#define OFFLOAD_GAMMA_HPP

#include "angles.hpp"
#include "power.hpp"

namespace maths {

// ln(gamma(1 + t)) / t for |t| <= 1/2.
inline double log_gamma_near_1(double t) {
  return horner(t, -0.5772156649015329, 0.8224670334241132, -0.4006856343865406, 0.2705808084277935,
                -0.2073855510262953, 0.16955717699509998, -0.14404989701106719, 0.1255096697597847,
                -0.1113342530365414, 0.10009944506030896, -0.09095442301348973, 0.08335423437020126,
                -0.07692423568567124, 0.07142491150665906, -0.06678275881746833, 0.0626116167474043,
                -0.057737256640806416, 0.054501409023364235, -0.059850048562680856,
                0.057003000096539545, -0.014509338086091672, 0.01333577663873192,
                -0.14497971020532596, 0.14011729595820724, 0.1528715168258553, -0.14857260899606312,
                -0.22471180158915516, 0.21762817640022097);
}

// ln(gamma(2 + t)) / t for |t| <= 1/2.
inline double log_gamma_near_2(double t) {
  return horner(t, 0.42278433509846713, 0.3224670334241132, -0.06735230105319563,
                0.02058080842778338, -0.007385551028935545, 0.002890510330865901,
                -0.0011927539009983087, 0.0005096695196526673, -0.00022315497746292723,
                9.945761692157133e-05, -4.4923727564247656e-05, 2.050601970174762e-05,
                -9.45628851510172e-06, 4.3828545383846665e-06, -1.9743106888421067e-06,
                9.242852225162277e-07, -5.811277768921246e-07, 2.7475390051909663e-07);
}

constexpr double stirling_start = 10, root_2_pi = 2.5066282746310007;

// ln(gamma(x)) - ln(sqrt(2 pi) x^(x - 1/2) e^-x) for x >= `stirling_start`.
inline double stirling_rest(double x) {
  double inverse = 1 / x;
  return inverse * horner(inverse * inverse, 0.08333333333333333, -0.002777777777758028,
                          0.0007936507705360397, -0.0005952281678273074, 0.0008398119452648516,
                          -0.0017404560390011845);
}

// (t + first) (t + first + 1) ... (t + end - 1).
inline double rising_product(double t, int first, int end) {
  double product = 1;
  for (int k = first; k < end; ++k)
    product *= t + k;
  return product;
}

// For x >= 1/2. The zeros at 1 and 2 are factored out, so the error is relative there too.
inline double positive_lgamma(double x) {
  if (!(x < stirling_start))
    return (x - 0.5) * (log(x) - 1) + (0.4189385332046727 + stirling_rest(x));
  double whole = floor(x + 0.5), t = x - whole;
  if (whole < 2)
    return t * log_gamma_near_1(t) + 0.0;
  return t * log_gamma_near_2(t) + log(rising_product(t, 2, int(whole)));
}

template <class T> T lgamma(T argument) {
  double x = argument, a = abs(x);
  if (a < 0.5)
    return T(x * log_gamma_near_1(x) - log(a));
  double result = positive_lgamma(a);
  if (x < 0)
    result = is_integer(x) ? infinity : log(pi / abs(x * sinpi(x))) - result;
  return T(result);
}

template <class T> T tgamma(T argument) {
  double x = argument;
  if (x != x || (x < 0 && is_integer(x)))
    return T(not_a_number);
  if (abs(x) < stirling_start) {
    double whole = rint(x), t = x == 0 ? x : x - whole, near_2 = exp(t * log_gamma_near_2(t));
    if (whole >= 2)
      return T(near_2 * rising_product(t, 2, int(whole)));
    // The factor t comes last, since it may be subnormal or a zero with a sign.
    double others = rising_product(t, int(whole), 0) * (t + 1);
    return T(near_2 / others / (whole < 1 ? t : 1));
  }
  // The power comes in two halves, because the whole overflows before the result does.
  double a = at_most(abs(x), 200), half = precise_positive_pow(a, a / 2 - 0.25);
  double rest = half * exp(-a) * (root_2_pi * small_expm1(stirling_rest(a)) + root_2_pi);
  return T(x > 0 ? rest * half : pi / (a * sinpi(x) * rest) / half);
}

} // namespace maths

#endif
