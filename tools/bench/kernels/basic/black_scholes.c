// Prices European call and put options.

#include <gpuintrin.h>

#include "../dialect.h"

static float normal_cdf(float d) {
  float k = 1.0f / (1.0f + 0.2316419f * fabsf(d));
  float series =
      k * (0.31938153f +
           k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
  float tail = 0.39894228f * expf(-0.5f * d * d) * series;
  return d > 0 ? 1.0f - tail : tail;
}

KERNEL run(GLOBAL float *out, GLOBAL const float *prices, GLOBAL const float *strikes,
           GLOBAL const float *years, int n) {
  const float rate = 0.02f, volatility = 0.3f;
  int i = INDEX(0);
  if (i >= n)
    return;
  float price = prices[i], strike = strikes[i], spread = volatility * sqrtf(years[i]);
  float d1 = (logf(price / strike) + (rate + 0.5f * volatility * volatility) * years[i]) / spread;
  float first = normal_cdf(d1), second = normal_cdf(d1 - spread);
  float discounted = strike * expf(-rate * years[i]);
  out[i] = price * first - discounted * second;
  out[n + i] = discounted * (1.0f - second) - price * (1.0f - first);
}
