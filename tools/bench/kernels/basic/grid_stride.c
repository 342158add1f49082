// The same stream, with each thread striding over the array.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL float *out, GLOBAL const float *x, GLOBAL const float *y, int n) {
  for (int i = INDEX(0); i < n; i += GRID_THREADS(0))
    out[i] = 3.0f * x[i] + y[i];
}
