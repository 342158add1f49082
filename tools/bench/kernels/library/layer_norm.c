// Layer normalisation, with one warp to a row and eight rows to a group.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL float *out, GLOBAL const float *in, GLOBAL const float *weight,
           GLOBAL const float *bias, int width) {
  for (int row = WARP(); row < 8; row += WARPS()) {
    GLOBAL const float *x = in + (GROUP(0) * 8 + row) * width;
    GLOBAL float *y = out + (GROUP(0) * 8 + row) * width;
    float sum = 0;
    for (int i = LANE(); i < width; i += LANES())
      sum += x[i];
    float mean = butterfly_sum(sum) / (float)width;
    float squares = 0;
    for (int i = LANE(); i < width; i += LANES())
      squares += (x[i] - mean) * (x[i] - mean);
    float scale = rsqrtf(butterfly_sum(squares) / (float)width + 1e-5f);
    for (int i = LANE(); i < width; i += LANES())
      y[i] = (x[i] - mean) * scale * weight[i] + bias[i];
  }
}
