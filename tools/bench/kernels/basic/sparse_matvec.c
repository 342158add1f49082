// A sparse matrix in compressed rows times a vector, with one thread for each row.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL float *out, GLOBAL const int *row_starts, GLOBAL const int *columns,
           GLOBAL const float *values, GLOBAL const float *x, int n) {
  int row = INDEX(0);
  if (row >= n)
    return;
  float sum = 0;
  for (int j = row_starts[row]; j < row_starts[row + 1]; j++)
    sum += values[j] * x[columns[j]];
  out[row] = sum;
}
