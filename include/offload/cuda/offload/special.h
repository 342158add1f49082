// The special functions that CUDA adds to C's, for doubles.
//
// olcc also serves libdevice's names from this text. So it includes nothing, and goes inside a
// namespace that has C's functions and the macro __OFFLOAD_ANYWHERE.

constexpr double __two_over_root_pi = 1.1283791670955126;

// exp(x * x) * erfc(x). Far out, where the factors leave the range, it is a continued fraction.
__OFFLOAD_ANYWHERE double __scaled_erfc(double __x) {
  if (__x > 25) {
    double __tail = __x;
    for (int __k = 8; __k > 0; --__k)
      __tail = __x + 0.5 * __k / __tail;
    return __two_over_root_pi / 2 / __tail;
  }
  double __square = __x * __x, __lost = __x < -27 ? 0 : fma(__x, __x, -__square);
  return exp(__square) * (1 + __lost) * erfc(__x);
}

// The x >= 0 with erf(x) = head and erfc(x) = tail, by Newton's method on whichever is smaller.
__OFFLOAD_ANYWHERE double __solve_erf(double __head, double __tail) {
  if (!(__tail > 0))
    return __tail == 0 ? __builtin_huge_val() : __builtin_nan("");
  double __x = __head < 0.5 ? __head / __two_over_root_pi : sqrt(-log(__tail));
#pragma nounroll
  for (int __step = 0; __step < 6; ++__step) {
    if (__head < 0.5) {
      __x -= (erf(__x) - __head) * exp(__x * __x) / __two_over_root_pi;
    } else {
      double __scaled = __scaled_erfc(__x);
      __x += (log(__scaled) - __x * __x - log(__tail)) * __scaled / __two_over_root_pi;
    }
  }
  return __x;
}
__OFFLOAD_ANYWHERE double __inverse_erf(double __y) {
  return copysign(__solve_erf(fabs(__y), 1 - fabs(__y)), __y);
}
__OFFLOAD_ANYWHERE double __inverse_erfc(double __y) {
  return copysign(__solve_erf(fabs(1 - __y), __y > 1 ? 2 - __y : __y), 1 - __y);
}

// In the lower tail erfc is so steep that the rounding of its argument has to be made up for.
__OFFLOAD_ANYWHERE double __normal_cdf(double __x) {
  const double __scale = -0.70710678118654757, __rest_of_scale = 4.8336466567264567e-17;
  double __argument = __x * __scale;
  double __lost = fma(__x, __scale, -__argument) + __x * __rest_of_scale;
  double __value = erfc(__argument) / 2;
  return __x < -1 && __x > -40 ? __value - __value * 2 * __argument * __lost : __value;
}
__OFFLOAD_ANYWHERE double __inverse_normal_cdf(double __p) {
  return -1.4142135623730951 * __inverse_erfc(2 * __p);
}

// Steps a Bessel function of either kind from the orders 0 and 1 up to `order`.
__OFFLOAD_ANYWHERE double __raise_order(int __order, double __x, double __zeroth, double __first) {
  double __previous = __zeroth, __current = __first;
  for (int __k = 1; __k < __order && fabs(__current) < __builtin_huge_val(); ++__k) {
    double __next = 2.0 * __k / __x * __current - __previous;
    __previous = __current, __current = __next;
  }
  return __order < 0 ? __builtin_nan("") : __order == 0 ? __zeroth : __current;
}

// Stepping up is stable only while the order is below x. Beyond that the function dies away, and
// the ratio of each order to the one before comes from a continued fraction.
__OFFLOAD_ANYWHERE double __bessel_first(int __order, double __x) {
  double __size = fabs(__x), __decay_factor = 1, __ratio = 0;
  int __stable = __size < __order ? int(__size) : __order;
  if (__stable < __order)
    for (long __k = __order + 20 + long(8 * sqrt(double(__order)));
         __k > __stable && __decay_factor != 0; --__k) {
      __ratio = __size / (2.0 * __k - __size * __ratio);
      __decay_factor *= __k <= __order ? __ratio : 1;
    }
  double __value = __decay_factor * __raise_order(__stable, __size, j0(__size), j1(__size));
  return __order % 2 ? copysign(1.0, __x) * __value : __value;
}
__OFFLOAD_ANYWHERE double __bessel_second(int __order, double __x) {
  return __raise_order(__order, __x, y0(__x), y1(__x));
}

// The modified Bessel function of the first kind, of the order 0 or 1: its power series, and far
// out its asymptotic one. That has exp(x) in two halves, since the product overflows later than exp
// does.
__OFFLOAD_ANYWHERE double __modified_bessel(int __order, double __x) {
  double __size = fabs(__x), __sum = 1;
  if (__size < 20) {
#pragma nounroll
    for (int __k = 40; __k > 0; --__k)
      __sum = 1 + __sum * (__size / (2 * __k)) * (__size / (2 * (__k + __order)));
    __sum *= __order ? __size / 2 : 1;
  } else {
    __size = __size > 800 ? 800 : __size;
#pragma nounroll
    for (int __k = 30; __k > 0; --__k)
      __sum = 1 + __sum * ((2 * __k - 1) * (2 * __k - 1) - 4 * __order) / (8 * __k * __size);
    double __root = exp(__size / 2);
    __sum = __root * (__sum / sqrt(6.2831853071795862 * __size)) * __root;
  }
  return __order ? copysign(__sum, __x) : __sum;
}
