// The same job as quantised_matvec.c. A thread loads 16 weights as an int4 and unpacks them.

#include <gpuintrin.h>

#include "../dialect.h"

static inline float dot_bytes(int packed, float4 x) {
  return (float)(signed char)packed * x.x + (float)(signed char)(packed >> 8) * x.y +
         (float)(signed char)(packed >> 16) * x.z + (float)(packed >> 24) * x.w;
}

KERNEL run(GLOBAL float *out, GLOBAL const int4 *weights, GLOBAL const float *scales,
           GLOBAL const float4 *x, int width) {
  int packs = width / 16;
  for (int row = GROUP(0) * 8 + WARP(); row < GROUP(0) * 8 + 8; row += WARPS()) {
    float sum = 0;
    for (int i = LANE(); i < packs; i += LANES()) {
      int4 pack = weights[row * packs + i];
      float dot = dot_bytes(pack.x, x[4 * i]) + dot_bytes(pack.y, x[4 * i + 1]) +
                  dot_bytes(pack.z, x[4 * i + 2]) + dot_bytes(pack.w, x[4 * i + 3]);
      sum += dot * scales[(row * packs + i) / 2];
    }
    sum = butterfly_sum(sum);
    if (LANE() == 0)
      out[row] = sum;
  }
}
