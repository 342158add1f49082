// A 5 x 5 filter, with coordinates clamped at the edges.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL float *out, GLOBAL const float *in, GLOBAL const float *weights, int n) {
  int x = INDEX(0), y = INDEX(1);
  if (x >= n || y >= n)
    return;
  float sum = 0;
  for (int dy = -2; dy <= 2; dy++)
    for (int dx = -2; dx <= 2; dx++) {
      int row = clamp(y + dy, 0, n - 1), column = clamp(x + dx, 0, n - 1);
      sum += in[row * n + column] * weights[(dy + 2) * 5 + dx + 2];
    }
  out[y * n + x] = sum;
}
