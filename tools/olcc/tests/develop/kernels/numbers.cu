// Each thread applies every function to its own three numbers, and writes the results as doubles.

#define MODES(f, ...)                                                                              \
  f##_rn(__VA_ARGS__), f##_rd(__VA_ARGS__), f##_ru(__VA_ARGS__), f##_rz(__VA_ARGS__)

template <int N> __device__ void put(double *out, const double (&results)[N]) {
  for (int i = 0; i < N; ++i)
    out[(blockIdx.x * blockDim.x + threadIdx.x) * N + i] = results[i];
}

extern "C" __global__ void rounded(const double3 *doubles, const float3 *floats, double *out) {
  auto [a, b, c] = doubles[blockIdx.x * blockDim.x + threadIdx.x];
  auto [x, y, z] = floats[blockIdx.x * blockDim.x + threadIdx.x];
  long long n = __double_as_longlong(a) >> (__double_as_longlong(b) & 31);
  put(out,
      {MODES(__dadd, a, b), MODES(__dsub, a, b), MODES(__dmul, a, b), MODES(__ddiv, a, b),
       MODES(__dsqrt, a), MODES(__fma, a, b, c), MODES(__fadd, x, y), MODES(__fmul, x, y),
       MODES(__fdiv, x, y), MODES(__fsqrt, x), MODES(__fmaf, x, y, z), MODES(__double2float, a),
       MODES(__ll2float, n), MODES(__ll2double, n), MODES(__int2float, n)});
}

// Each result is zero, but for rounding. `x` lies between -1 and 1.
extern "C" __global__ void identities(const double *xs, double *out) {
  double x = xs[blockIdx.x * blockDim.x + threadIdx.x], tiny = exp(-690 * fabs(x)), sine, cosine;
  int quotient;
  double rest = remquo(x * 7, 1.0, &quotient);
  sincospi(x * 3, &sine, &cosine);
  put(out,
      {erf(erfinv(x)) - x, erf(erfinv(x * 1e-20)) * 1e20 - x, erfc(erfcinv(1 + x)) - 1 - x,
       (erfc(erfcinv(tiny)) / tiny - 1) / 1000, normcdf(normcdfinv(fabs(x))) - fabs(x),
       sine - sin(x * 3 * M_PI), cosine - cos(x * 3 * M_PI), sinpi(rint(x * 1e9)),
       erfcx(x) - exp(x * x) * erfc(x), erfcx(25 + 1e-14) / erfcx(25.0) - 1,
       norm3d(x, 2 * x, 2 * x) - 3 * fabs(x), rcbrt(x * x * x) * x - 1,
       (erf(double(erfinvf(x))) - x) / 1e8, (cospif(x) - cos(x * M_PI)) / 1e8,
       quotient + rest - x * 7, j1(x + 2) * y0(x + 2) - j0(x + 2) * y1(x + 2) - M_2_PI / (x + 2)});
}
