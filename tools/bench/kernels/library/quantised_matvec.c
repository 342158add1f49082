// A matrix of signed bytes, with a scale for each 32 of them, times a vector of floats. A warp
// takes a row, and a group eight rows.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL float *out, GLOBAL const signed char *weights, GLOBAL const float *scales,
           GLOBAL const float *x, int width) {
  for (int row = GROUP(0) * 8 + WARP(); row < GROUP(0) * 8 + 8; row += WARPS()) {
    float sum = 0;
    for (int i = LANE(); i < width; i += LANES())
      sum += (float)weights[row * width + i] * scales[(row * width + i) / 32] * x[i];
    sum = butterfly_sum(sum);
    if (LANE() == 0)
      out[row] = sum;
  }
}
