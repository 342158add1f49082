// The triad, with one float4 for each thread.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL float4 *out, GLOBAL const float4 *x, GLOBAL const float4 *y, int n) {
  int i = INDEX(0);
  if (i < n / 4) {
    float4 a = x[i], b = y[i];
    out[i] = make_float4(3.0f * a.x + b.x, 3.0f * a.y + b.y, 3.0f * a.z + b.z, 3.0f * a.w + b.w);
  }
}
