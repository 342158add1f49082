// Streams two arrays into a third.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL float *out, GLOBAL const float *x, GLOBAL const float *y, int n) {
  int i = INDEX(0);
  if (i < n)
    out[i] = 3.0f * x[i] + y[i];
}
