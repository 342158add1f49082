// Bessel functions of the orders 0 and 1. They are computed as doubles, whatever the type. Below 8
// the error is relative, even at a zero. Above that it is relative to the height of the waves.

#ifndef OFFLOAD_BESSEL_HPP
#define OFFLOAD_BESSEL_HPP

#include "angles.hpp"

namespace maths {

enum class Kind { first, second };

// The power series about 0, for 0 <= x < 1/2.
template <Kind kind, int order> double bessel_near_zero(double x) {
  constexpr double euler_minus_ln2 = -0.11593151565841245;
  double z = -x * x / 4, term = 1, tail = 0, harmonics = order, weighted = order;
#pragma unroll
  for (int k = 1; k < 9; ++k) {
    term *= z * (1.0 / (k * (k + order)));
    harmonics += 1.0 / k + 1.0 / (k + order);
    tail += term;
    weighted += harmonics * term;
  }
  double power = order == 0 ? 1 : x / 2, j = power * tail + power;
  if constexpr (kind == Kind::first)
    return j;
  double regular = 2 / pi * ((log(x) + euler_minus_ln2) * j - power * weighted / 2);
  return x == 0 ? -infinity : order == 0 ? regular : regular - 2 / pi / x;
}

// A point with a function's value and slope there. The double nearest to each zero is among them.
struct Anchor {
  double x, value, slope;
};

constexpr int anchor_count = 10, taylor_terms = 25;

// J0, J1, Y0 and Y1. No x from 1/2 to 8 is further from the nearest than a fifth of that one's x.
constexpr Anchor anchors[4][anchor_count] = {
    {{0.6, 0.9120048634972108, -0.28670098806391575},
     {0.9, 0.8075237981225448, -0.4059495460788057},
     {1.3, 0.6200859895615091, -0.5220232474146604},
     {1.8, 0.33998641104255833, -0.5815169517311651},
     {2.404825557695773, -6.10876525973673e-17, -0.5191474972894667},
     {3.2, -0.32018816965712293, -0.26134324878050474},
     {4.3, -0.3610111172365351, 0.17189656022154043},
     {5.520078110286311, -2.7522649432621832e-17, 0.34026480655836816},
     {6.5, 0.2600946055816064, 0.15384130140997185},
     {7.5, 0.2663396578803784, -0.1352484275797055}},
    {{0.6, 0.28670098806391575, 0.4341698833906846},
     {0.9, 0.4059495460788057, 0.3564687469238718},
     {1.3, 0.5220232474146604, 0.21852964539638572},
     {1.9, 0.5811570727134341, -0.024053584159000847},
     {2.8, 0.4097092468522888, -0.33136076438306183},
     {3.8317059702075125, -6.149807356994906e-17, -0.402759395702553},
     {4.9, -0.31469467101519066, -0.14551492533732813},
     {6.0, -0.27668385812756563, 0.1967592336055912},
     {7.015586669815619, 2.825339409478929e-17, 0.30011575252613254},
     {7.9, 0.2191793999217512, 0.1666176170030819}},
    {{0.6, -0.3085098701155904, 1.2603913471773875},
     {0.8935769662791675, -2.3389279284062102e-17, 0.8794208024971948},
     {1.3, 0.2865353571655701, 0.548519729980776},
     {1.9, 0.4968199712838202, 0.1644057723315953},
     {2.8, 0.4359159856396561, -0.26354539363510954},
     {3.957678419314858, -4.3331064642935194e-17, -0.40254267177502423},
     {5.0, -0.30851762524903376, -0.14786314339122683},
     {6.0, -0.28819468398157916, 0.17501034430039825},
     {7.086051060301773, 2.651448172550504e-17, 0.3000976149104752},
     {7.9, 0.20652094814437577, 0.18172107728057313}},
    {{0.6, -1.2603913471773875, 1.7921423751800558},
     {0.8, -0.9781441766833588, 1.135877941197592},
     {1.1, -0.698119560067667, 0.7968173484429476},
     {1.5, -0.4123086269739113, 0.6573213417803664},
     {2.197141326031017, 2.513306678922122e-17, 0.5207864124022675},
     {3.1, 0.3496294822676962, 0.2303191853971767},
     {4.2, 0.36801280785417506, -0.1813732984225716},
     {5.429681040794135, 1.4165786380203692e-16, -0.3403180455234406},
     {6.5, -0.27409127395927546, -0.13107454661755535},
     {7.6, -0.24280100207926625, 0.17437602493385682}}};

// The Taylor series about each anchor. Bessel's equation gives each term from the four before it.
struct Expansions {
  constexpr Expansions(const Anchor *from, int order) {
    for (int i = 0; i < anchor_count; ++i) {
      double c = centres[i] = from[i].x, *a = terms[i];
      a[0] = from[i].value, a[1] = from[i].slope;
      for (int k = 0; k + 2 < taylor_terms; ++k) {
        double sum = c * (k + 1) * (2 * k + 1) * a[k + 1] + (k * k - order * order + c * c) * a[k];
        sum += (k > 0 ? 2 * c * a[k - 1] : 0) + (k > 1 ? a[k - 2] : 0);
        a[k + 2] = -sum / (c * c * (k + 1) * (k + 2));
      }
    }
  }

  double centres[anchor_count] = {}, terms[anchor_count][taylor_terms] = {};
};

template <Kind kind, int order> double bessel_near_anchor(double x) {
  static constexpr Expansions table(anchors[2 * int(kind) + order], order);
  int nearest = 0;
  for (int i = 1; i < anchor_count; ++i)
    nearest += x > (table.centres[i - 1] + table.centres[i]) / 2;
  double step = x - table.centres[nearest], sum = 0;
  for (int k = taylor_terms - 1; k >= 0; --k)
    sum = sum * step + table.terms[nearest][k];
  return sum;
}

// For x >= 8. J + iY is sqrt(2 / (pi x)) (P + iQ) e^(i (x - pi / 4 - order pi / 2)), and the
// polynomials are the Chebyshev interpolants of P and of x Q, for z = 64 / x^2.
template <Kind kind, int order> double bessel_wave(double x) {
  double inverse = 1 / x, z = 64 * inverse * inverse, p, q;
  if constexpr (order == 0) {
    p = horner(z, 1.0, -0.0010986328124985556, 2.738088361130017e-05, -2.183917728558513e-06,
               3.620184781129259e-07, -1.0229475399421496e-07, 4.339314718568921e-08,
               -2.4185615179408813e-08, 1.4845549354895297e-08, -8.31251965044764e-09,
               3.589369421372812e-09, -1.0029066979633945e-09, 1.3219700423350835e-10);
    q = horner(z, -0.12499999999999996, 0.0011444091796747814, -5.544628875314295e-05,
               6.590740788524885e-06, -1.452991845967423e-06, 5.11982513493863e-07,
               -2.5831887133138214e-07, 1.6342829702064716e-07, -1.0887535615406579e-07,
               6.40079649036521e-08, -2.8444194231938183e-08, 8.088249905489177e-09,
               -1.078235006428609e-09);
  } else {
    p = horner(z, 1.0, 0.001831054687498473, -3.520399323335166e-05, 2.5809939131965017e-06,
               -4.102893385438351e-07, 1.1307073738668152e-07, -4.719167778074151e-08,
               2.6030250382020736e-08, -1.5879522872690333e-08, 8.860855361799285e-09,
               -3.818735305533677e-09, 1.0657770307911482e-09, -1.4038395089577798e-10);
    q = horner(z, 0.37499999999999994, -0.0016021728515490782, 6.776768637519605e-05,
               -7.60470254876792e-06, 1.6239446844997017e-06, -5.60803397495266e-07,
               2.791758304659646e-07, -1.751070163064977e-07, 1.1606383395683466e-07,
               -6.803931359190881e-08, 3.018647452184739e-08, -8.575314163465168e-09,
               1.1424577689847677e-09);
  }
  // The phase is shifted by identities, since subtracting from x would round.
  double sine = sin(x), cosine = cos(x), sum = sine + cosine, difference = sine - cosine;
  double real = order == 0 ? sum : difference, imaginary = order == 0 ? difference : -sum;
  q *= inverse;
  double wave = kind == Kind::first ? p * real - q * imaginary : p * imaginary + q * real;
  return x == infinity ? 0 : wave * 0.5641895835477563 / sqrt(x);
}

// The logarithm makes a function of the second kind NaN for a negative x.
template <Kind kind, int order> double bessel(double x) {
  return x < 0.5 ? bessel_near_zero<kind, order>(x)
         : x < 8 ? bessel_near_anchor<kind, order>(x)
                 : bessel_wave<kind, order>(x);
}

template <class T> T j0(T x) { return T(bessel<Kind::first, 0>(abs(x))); }
template <class T> T j1(T x) { return with_sign_of(T(1), x) * T(bessel<Kind::first, 1>(abs(x))); }
template <class T> T y0(T x) { return T(bessel<Kind::second, 0>(x)); }
template <class T> T y1(T x) { return T(bessel<Kind::second, 1>(x)); }

} // namespace maths

#endif
