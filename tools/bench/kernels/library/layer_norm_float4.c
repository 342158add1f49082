// The same job as layer_norm.c, with float4 accesses.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL float4 *out, GLOBAL const float4 *in, GLOBAL const float4 *weight,
           GLOBAL const float4 *bias, int width) {
  int fours = width / 4;
  for (int row = WARP(); row < 8; row += WARPS()) {
    GLOBAL const float4 *x = in + (GROUP(0) * 8 + row) * fours;
    GLOBAL float4 *y = out + (GROUP(0) * 8 + row) * fours;
    float sum = 0;
    for (int i = LANE(); i < fours; i += LANES()) {
      float4 v = x[i];
      sum += v.x + v.y + v.z + v.w;
    }
    float mean = butterfly_sum(sum) / (float)width;
    float squares = 0;
    for (int i = LANE(); i < fours; i += LANES()) {
      float4 v = x[i];
      float4 d = make_float4(v.x - mean, v.y - mean, v.z - mean, v.w - mean);
      squares += d.x * d.x + d.y * d.y + d.z * d.z + d.w * d.w;
    }
    float scale = rsqrtf(butterfly_sum(squares) / (float)width + 1e-5f);
    for (int i = LANE(); i < fours; i += LANES()) {
      float4 v = x[i], w = weight[i], b = bias[i];
      y[i] = make_float4((v.x - mean) * scale * w.x + b.x, (v.y - mean) * scale * w.y + b.y,
                         (v.z - mean) * scale * w.z + b.z, (v.w - mean) * scale * w.w + b.w);
    }
  }
}
