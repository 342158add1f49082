// Every function that catalogue.rs lists, in need of no other library. Those that are not in the
// other headers are a line or two each, and have libdevice's names.

#ifndef OFFLOAD_LIBRARY_HPP
#define OFFLOAD_LIBRARY_HPP

#include "bessel.hpp"
#include "gamma.hpp"
#include "power.hpp"

namespace maths {

template <class T> T fabs(T x) { return abs(x); }
template <class T> T copysign(T x, T y) { return with_sign_of(x, y); }
template <class T> T fmin(T x, T y) { return __builtin_elementwise_minnum(x, y); }
template <class T> T fmax(T x, T y) { return __builtin_elementwise_maxnum(x, y); }
template <class T> T nearbyint(T x) { return rint(x); }
template <class T> T scalbn(T x, int n) { return ldexp(x, n); }
template <class T> T saturate(T x) { return x > 0 ? at_most(x, 1) : 0; }
template <class T> T rsqrt(T x) { return 1 / sqrt(x); }
template <class T> T rcbrt(T x) { return 1 / cbrt(x); }
template <class T> T rhypot(T x, T y) { return 1 / hypot(x, y); }
template <class T> void sincos(T x, T *sine, T *cosine) { *sine = sin(x), *cosine = cos(x); }
template <class T> void sincospi(T x, T *sine, T *cosine) { *sine = sinpi(x), *cosine = cospi(x); }

#define __OFFLOAD_ANYWHERE inline
#include "special.h"
template <class T> T erfcx(T x) { return T(__scaled_erfc(x)); }
template <class T> T erfinv(T x) { return T(__inverse_erf(x)); }
template <class T> T erfcinv(T x) { return T(__inverse_erfc(x)); }
template <class T> T normcdf(T x) { return T(__normal_cdf(x)); }
template <class T> T normcdfinv(T x) { return T(__inverse_normal_cdf(x)); }
template <class T> T jn(int n, T x) { return T(__bessel_first(n, x)); }
template <class T> T yn(int n, T x) { return T(__bessel_second(n, x)); }
template <class T> T cyl_bessel_i0(T x) { return T(__modified_bessel(0, x)); }
template <class T> T cyl_bessel_i1(T x) { return T(__modified_bessel(1, x)); }

// The conversion saturates, because of a flag that this file is compiled with.
template <class T> long llrint(T x) { return long(rint(x)); }
template <class T> long llround(T x) { return long(round(x)); }

// By squaring, so that a constant exponent leaves a few products.
template <class T> T powi(T x, int n) {
  T result = 1;
  for (unsigned rest = n < 0 ? 0U - n : n; rest != 0; rest /= 2, x *= x)
    result *= pick<T>(rest % 2, x, 1);
  return n < 0 ? 1 / result : result;
}

template <class T> int isnan(T x) { return x != x; }
template <class T> int isinf(T x) { return abs(x) == T(infinity); }
template <class T> int isfinite(T x) { return is_finite(x); }
template <class T> int signbit(T x) { return is_negative(x); }

template <class T> T add_rn(T x, T y) { return x + y; }
template <class T> T sub_rn(T x, T y) { return x - y; }
template <class T> T mul_rn(T x, T y) { return x * y; }
template <class T> T div_rn(T x, T y) { return x / y; }
template <class T> T rcp_rn(T x) { return 1 / x; }

// The approximations are a GPU's instructions. The CPU has none, and gives the accurate result.
#if defined(__NVPTX__)
inline float rsqrt(float x) { return __nvvm_rsqrt_approx_f(x); }
inline float fast_exp2(float x) { return __nvvm_ex2_approx_f(x); }
inline float fast_log2(float x) { return __nvvm_lg2_approx_f(x); }
inline float fast_sin(float x) { return __nvvm_sin_approx_f(x); }
inline float fast_cos(float x) { return __nvvm_cos_approx_f(x); }
inline float fast_fdivide(float x, float y) { return __nvvm_div_approx_f(x, y); }
#elif defined(__AMDGPU__)
inline float turns(float x) { return __builtin_amdgcn_fractf(x * float(0.5 / pi)); }
inline float fast_exp2(float x) { return __builtin_elementwise_exp2(x); }
inline float fast_log2(float x) { return __builtin_elementwise_log2(x); }
inline float fast_sin(float x) { return __builtin_amdgcn_sinf(turns(x)); }
inline float fast_cos(float x) { return __builtin_amdgcn_cosf(turns(x)); }
inline float fast_fdivide(float x, float y) { return x / y; }
#else
inline float fast_exp2(float x) { return exp2(x); }
inline float fast_log2(float x) { return log2(x); }
inline float fast_sin(float x) { return sin(x); }
inline float fast_cos(float x) { return cos(x); }
inline float fast_fdivide(float x, float y) { return x / y; }
#endif

inline float fast_exp(float x) { return fast_exp2(x * float(log2_e)); }
inline float fast_exp10(float x) { return fast_exp2(x * float(ln10 / ln2)); }
inline float fast_log(float x) { return fast_log2(x) * float(ln2); }
inline float fast_log10(float x) { return fast_log2(x) * float(ln2 / ln10); }
inline float fast_pow(float x, float y) { return fast_exp2(y * fast_log2(x)); }
inline float fast_tan(float x) { return fast_fdivide(fast_sin(x), fast_cos(x)); }
inline float fast_tanh(float x) { return tanh(x); }
inline void fast_sincos(float x, float *sine, float *cosine) {
  *sine = fast_sin(x), *cosine = fast_cos(x);
}

inline int abs(int x) { return int(x < 0 ? 0U - x : x); }
inline long llabs(long x) { return long(x < 0 ? 0UL - x : x); }
inline int min(int x, int y) { return x < y ? x : y; }
inline int max(int x, int y) { return x < y ? y : x; }
inline long llmin(long x, long y) { return x < y ? x : y; }
inline long llmax(long x, long y) { return x < y ? y : x; }
inline unsigned umin(unsigned x, unsigned y) { return x < y ? x : y; }
inline unsigned umax(unsigned x, unsigned y) { return x < y ? y : x; }
inline unsigned long ullmin(unsigned long x, unsigned long y) { return x < y ? x : y; }
inline unsigned long ullmax(unsigned long x, unsigned long y) { return x < y ? y : x; }
inline int mulhi(int x, int y) { return int(long(x) * y >> 32); }
inline unsigned umulhi(unsigned x, unsigned y) { return 1UL * x * y >> 32; }
inline long mul64hi(long x, long y) { return long(static_cast<__int128>(x) * y >> 64); }
inline unsigned long umul64hi(unsigned long x, unsigned long y) { return upper_product(x, y); }
inline int mul24(unsigned x, unsigned y) { return int(long(int(x << 8)) * int(y << 8) >> 16); }
inline unsigned umul24(unsigned x, unsigned y) { return (x & 0xffffff) * (y & 0xffffff); }
inline int popc(unsigned x) { return __builtin_popcountg(x); }
inline int popcll(unsigned long x) { return __builtin_popcountg(x); }
inline int clz(unsigned x) { return __builtin_clzg(x, 32); }
inline int clzll(unsigned long x) { return __builtin_clzg(x, 64); }
inline int ffs(unsigned x) { return __builtin_ctzg(x, -1) + 1; }
inline int ffsll(unsigned long x) { return __builtin_ctzg(x, -1) + 1; }
inline unsigned brev(unsigned x) { return __builtin_bitreverse32(x); }
inline unsigned long brevll(unsigned long x) { return __builtin_bitreverse64(x); }
inline unsigned float_as_int(float x) { return bits(x); }
inline float int_as_float(unsigned x) { return from_bits<float>(x); }
inline unsigned long double_as_longlong(double x) { return bits(x); }
inline double longlong_as_double(unsigned long x) { return from_bits<double>(x); }

} // namespace maths

#endif
