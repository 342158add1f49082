// A step of heat diffusion in a cube, with one thread for each point.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL float *out, GLOBAL const float *in, int n) {
  int x = INDEX(0), y = INDEX(1) % n, z = INDEX(1) / n;
  if (x == 0 || y == 0 || z == 0 || x == n - 1 || y == n - 1 || z == n - 1)
    return;
  int i = (z * n + y) * n + x;
  out[i] = 0.4f * in[i] +
           0.1f * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n]);
}
