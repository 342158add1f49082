// Transposes with one thread for each element.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL float *out, GLOBAL const float *in, int n) {
  int x = INDEX(0), y = INDEX(1);
  if (x < n && y < n)
    out[x * n + y] = in[y * n + x];
}
