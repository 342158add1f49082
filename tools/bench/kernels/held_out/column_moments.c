// The mean and then the variance of each column in each slice of rows, by Welford's method, as in
// the first step of batch normalisation. A thread takes one column of one slice.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL float *out, GLOBAL const float *x, int rows, int columns) {
  int column = INDEX(0), slice = GROUP(1);
  if (column >= columns)
    return;
  float mean = 0, spread = 0;
  for (int row = 0; row < rows; row++) {
    float value = x[(slice * rows + row) * columns + column], step = value - mean;
    mean += step / (float)(row + 1);
    spread += step * (value - mean);
  }
  out[2 * slice * columns + column] = mean;
  out[(2 * slice + 1) * columns + column] = spread / (float)rows;
}
