// The same job as rms_norm.c, for rows of 1,024. A thread reads two float4 once, and keeps them.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL float4 *out, GLOBAL const float4 *in, GLOBAL const float4 *gain, int width) {
  SHARED float of_warp[128];
  int t = THREAD(0), base = GROUP(0) * (width / 4);
  float4 kept[2];
  float squares = 0;
  UNROLL
  for (int i = 0; i < 2; i++) {
    float4 v = kept[i] = in[base + i * 128 + t];
    squares += (v.x * v.x + v.y * v.y) + (v.z * v.z + v.w * v.w);
  }
  squares = butterfly_sum(squares);
  if (LANE() == 0)
    of_warp[WARP()] = squares;
  SYNC();
  squares = 0;
  for (int warp = 0; warp < WARPS(); warp++)
    squares += of_warp[warp];
  float scale = rsqrtf(squares / (float)width + 1e-6f);
  UNROLL
  for (int i = 0; i < 2; i++) {
    float4 v = kept[i], g = gain[i * 128 + t];
    out[base + i * 128 + t] =
        make_float4(v.x * scale * g.x, v.y * scale * g.y, v.z * scale * g.z, v.w * scale * g.w);
  }
}
