// A matrix product with one thread for each element.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL float *c, GLOBAL const float *a, GLOBAL const float *b, int n) {
  int column = INDEX(0), row = INDEX(1);
  if (row >= n || column >= n)
    return;
  float sum = 0;
  for (int k = 0; k < n; k++)
    sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}
