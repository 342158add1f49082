// The sum of each column of a matrix, as in the gradient of a bias, with one thread to a column.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL float *sums, GLOBAL const float *in, int rows, int width) {
  int column = INDEX(0);
  if (column >= width)
    return;
  float sum = 0;
  for (int row = 0; row < rows; row++)
    sum += in[row * width + column];
  sums[column] = sum;
}
