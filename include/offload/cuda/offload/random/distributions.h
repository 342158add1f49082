// The distributions of cuRAND's device API, for each generator. Uniform numbers are above 0 and at
// most 1, and normal ones come from Box and Muller's transform.

#pragma once

namespace __offload {
constexpr double __two_pi = 6.283185307179586, __two_to_minus_32 = 1.0 / (1ull << 32),
                 __two_to_minus_53 = 1.0 / (1ull << 53);

// The middle of one of 2^32 equal parts of a range.
__OFFLOAD_ANYWHERE float __spread(unsigned __bits, float __range = 1) {
  float __part = __range * float(__two_to_minus_32);
  return __bits * __part + __part / 2;
}

// A uniform number with all of a double's 53 bits.
template <class _S> __OFFLOAD_ANYWHERE double __fine_uniform(_S *__s) {
  unsigned long long __low = curand(__s), __high = curand(__s);
  return (__low ^ __high << 21) * __two_to_minus_53 + __two_to_minus_53 / 2;
}
__OFFLOAD_ANYWHERE double __fine_uniform(curandStateMRG32k3a *__s) {
  return __mrg_next(__s) * (1.0 / __mrg_m1);
}

// A uniform number times a range.
template <class _S> __OFFLOAD_ANYWHERE float __uniform(_S *__s, float __range) {
  return __spread(curand(__s), __range);
}
__OFFLOAD_ANYWHERE float __uniform(curandStateMRG32k3a *__s, float __range) {
  return float(__fine_uniform(__s)) * __range;
}

__OFFLOAD_ANYWHERE float2 __box_muller(float __u, float __angle) {
  float __radius = sqrtf(-2 * logf(__u));
  return make_float2(sinf(__angle) * __radius, cosf(__angle) * __radius);
}
__OFFLOAD_ANYWHERE double2 __box_muller(double __u, double __angle) {
  double __radius = sqrt(-2 * log(__u));
  return make_double2(sin(__angle) * __radius, cos(__angle) * __radius);
}

// Takes probabilities off one uniform number, from the mode outwards, which needs about as many
// steps as the square root of lambda. A mean beyond 2^31 counts as that.
__OFFLOAD_LONG unsigned __poisson(double __left, double __lambda) {
  if (!(__lambda > 0))
    return 0;
  __lambda = fmin(__lambda, 2147483648.0);
  unsigned __mode = __lambda;
  double __below = exp(__mode * log(__lambda) - __lambda - lgamma(__mode + 1.0)), __above = __below;
  // Rounding may leave a little over when the tails have nothing more to take.
  for (unsigned __away = 0; __below + __above > 1e-18; ++__away) {
    if (__away <= __mode && (__left -= __below) <= 0)
      return __mode - __away;
    __below *= fmax(double(__mode) - __away, 0.0) / __lambda;
    __above *= __lambda / (__mode + __away + 1);
    if ((__left -= __above) <= 0)
      return __mode + __away + 1;
  }
  return __mode;
}
} // namespace __offload

template <class _S> __OFFLOAD_ANYWHERE float curand_uniform(_S *__s) {
  return __offload::__uniform(__s, 1);
}
template <class _S> __OFFLOAD_ANYWHERE double curand_uniform_double(_S *__s) {
  return __offload::__fine_uniform(__s);
}
// As NVIDIA's, it has only 32 random bits.
__OFFLOAD_ANYWHERE double curand_uniform_double(curandStatePhilox4_32_10 *__s) {
  return (curand(__s) + 1.0) * __offload::__two_to_minus_32;
}

template <class _S> __OFFLOAD_ANYWHERE float2 curand_normal2(_S *__s) {
  float __u = curand_uniform(__s);
  return __offload::__box_muller(__u, __offload::__uniform(__s, __offload::__two_pi));
}
template <class _S> __OFFLOAD_ANYWHERE double2 curand_normal2_double(_S *__s) {
  double __u = __offload::__fine_uniform(__s);
  return __offload::__box_muller(__u, __offload::__two_pi * __offload::__fine_uniform(__s));
}

// Gives the number that was kept, or else the first of a new pair.
#define __OFFLOAD_NORMAL(_Suffix, _T)                                                              \
  template <class _S> __OFFLOAD_ANYWHERE _T curand_normal##_Suffix(_S *__s) {                      \
    __s->boxmuller_flag##_Suffix = !__s->boxmuller_flag##_Suffix;                                  \
    if (!__s->boxmuller_flag##_Suffix)                                                             \
      return __s->boxmuller_extra##_Suffix;                                                        \
    _T##2 __pair = curand_normal2##_Suffix(__s);                                                   \
    __s->boxmuller_extra##_Suffix = __pair.y;                                                      \
    return __pair.x;                                                                               \
  }
__OFFLOAD_NORMAL(, float)
__OFFLOAD_NORMAL(_double, double)

// Only Philox makes several numbers at once. Braces evaluate from left to right.
__OFFLOAD_DEFAULT_ANYWHERE float4 curand_uniform4(curandStatePhilox4_32_10 *__s) {
  using __offload::__spread;
  uint4 __bits = curand4(__s);
  return make_float4(__spread(__bits.x), __spread(__bits.y), __spread(__bits.z),
                     __spread(__bits.w));
}
__OFFLOAD_DEFAULT_ANYWHERE double2 curand_uniform2_double(curandStatePhilox4_32_10 *__s) {
  return double2{__offload::__fine_uniform(__s), __offload::__fine_uniform(__s)};
}

#define __OFFLOAD_FOUR(_Four, _Two, _T)                                                            \
  __OFFLOAD_DEFAULT_ANYWHERE _T##4 _Four(curandStatePhilox4_32_10 *__s) {                          \
    _T##2 __low = _Two(__s), __high = _Two(__s);                                                   \
    return make_##_T##4(__low.x, __low.y, __high.x, __high.y);                                     \
  }
__OFFLOAD_FOUR(curand_uniform4_double, curand_uniform2_double, double)
__OFFLOAD_FOUR(curand_normal4, curand_normal2, float)
__OFFLOAD_FOUR(curand_normal4_double, curand_normal2_double, double)

#define __OFFLOAD_LOG_NORMAL(_Suffix, _T, _Exp)                                                    \
  template <class _S>                                                                              \
  __OFFLOAD_ANYWHERE _T curand_log_normal##_Suffix(_S *__s, _T __mean, _T __stddev) {              \
    return _Exp(__mean + __stddev * curand_normal##_Suffix(__s));                                  \
  }                                                                                                \
  template <class _S>                                                                              \
  __OFFLOAD_ANYWHERE _T##2 curand_log_normal2##_Suffix(_S *__s, _T __mean, _T __stddev) {          \
    _T##2 __z = curand_normal2##_Suffix(__s);                                                      \
    return make_##_T##2(_Exp(__mean + __stddev * __z.x), _Exp(__mean + __stddev * __z.y));         \
  }                                                                                                \
  __OFFLOAD_DEFAULT_ANYWHERE _T##4 curand_log_normal4##_Suffix(curandStatePhilox4_32_10 *__s,      \
                                                               _T __mean, _T __stddev) {           \
    _T##2 __low = curand_log_normal2##_Suffix(__s, __mean, __stddev),                              \
          __high = curand_log_normal2##_Suffix(__s, __mean, __stddev);                             \
    return make_##_T##4(__low.x, __low.y, __high.x, __high.y);                                     \
  }
__OFFLOAD_LOG_NORMAL(, float, expf)
__OFFLOAD_LOG_NORMAL(_double, double, exp)

template <class _S> __OFFLOAD_ANYWHERE unsigned curand_poisson(_S *__s, double __lambda) {
  return __offload::__poisson(curand_uniform_double(__s), __lambda);
}
__OFFLOAD_DEFAULT_ANYWHERE uint4 curand_poisson4(curandStatePhilox4_32_10 *__s, double __lambda) {
  return uint4{curand_poisson(__s, __lambda), curand_poisson(__s, __lambda),
               curand_poisson(__s, __lambda), curand_poisson(__s, __lambda)};
}
