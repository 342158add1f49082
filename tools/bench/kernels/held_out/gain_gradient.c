// The gradients of a layer norm's gain and bias. A thread sums one column over a slice of the rows,
// and leaves the sum over the slices to a later kernel.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL float *partial, GLOBAL const float *dy, GLOBAL const float *x,
           GLOBAL const float *means, GLOBAL const float *scales, int rows, int width, int slice) {
  int column = INDEX(0), begin = GROUP(1) * slice, end = min(begin + slice, rows);
  if (column >= width)
    return;
  float gain = 0, bias = 0;
  for (int row = begin; row < end; row++) {
    long at = (long)row * width + column;
    gain += dy[at] * (x[at] - means[row]) * scales[row];
    bias += dy[at];
  }
  partial[2 * GROUP(1) * width + column] = gain;
  partial[(2 * GROUP(1) + 1) * width + column] = bias;
}
