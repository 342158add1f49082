// The lower triangle of C - A A', as in a blocked Cholesky factorisation, with one thread for each
// result. Matrices are stored by columns.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL float *out, GLOBAL const float *a, GLOBAL const float *c, int n, int k) {
  int row = INDEX(0), column = INDEX(1);
  if (row >= n || column > row)
    return;
  float sum = 0;
  for (int i = 0; i < k; i++)
    sum += a[i * n + row] * a[i * n + column];
  out[column * n + row] = c[column * n + row] - sum;
}
