// The triad, with eight consecutive elements for each thread, each checked against the end.

#include <gpuintrin.h>

#include "../dialect.h"

enum { ITEMS = 8 };

KERNEL run(GLOBAL float *out, GLOBAL const float *x, GLOBAL const float *y, int n) {
  int first = INDEX(0) * ITEMS;
  UNROLL
  for (int item = 0; item < ITEMS; item++)
    if (first + item < n)
      out[first + item] = 3.0f * x[first + item] + y[first + item];
}
