// A dense matrix times a vector, with one thread for each row.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL float *out, GLOBAL const float *matrix, GLOBAL const float *x, int n) {
  int row = INDEX(0);
  float sum = 0;
  for (int k = 0; k < n; k++)
    sum += matrix[row * n + k] * x[k];
  out[row] = sum;
}
