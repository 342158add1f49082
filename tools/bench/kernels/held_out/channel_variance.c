// The variance of each column by Welford's method, as in batch normalisation.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL float *variances, GLOBAL const float *in, int samples, int channels) {
  float mean = 0, spread = 0;
  GLOBAL const float *p = in + INDEX(0);
  for (int count = 1; count <= samples; count++, p += channels) {
    float delta = *p - mean;
    mean += delta / (float)count;
    spread += delta * (*p - mean);
  }
  variances[INDEX(0)] = spread / (float)samples;
}
