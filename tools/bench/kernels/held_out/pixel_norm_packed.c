// The same job as pixel_norm.c, for 256 channels and a multiple of four pixels. A thread loads four
// pixels at once from every 16th channel, and keeps them packed in registers until they are scaled.

#include <gpuintrin.h>

#include "../dialect.h"

enum { SIDE = 16, KEPT = 16 };

typedef struct ALIGNED(8) {
  f16 x, y, z, w;
} Halves;

static inline float4 widen(Halves h) {
  return make_float4(from_f16(h.x), from_f16(h.y), from_f16(h.z), from_f16(h.w));
}

KERNEL run(GLOBAL float4 *out, GLOBAL const Halves *x, GLOBAL const float *gain, int pixels,
           int channels) {
  SHARED float4 partial[SIDE][SIDE];
  int tx = THREAD(0), ty = THREAD(1), fours = pixels / 4, is_inside = INDEX(0) < fours;
  int start = (GROUP(1) * channels + ty) * fours + INDEX(0);
  Halves kept[KEPT];
  float4 sum = make_float4(0.0f, 0.0f, 0.0f, 0.0f);
  if (is_inside) {
    UNROLL
    for (int i = 0; i < KEPT; i++) {
      kept[i] = x[start + i * SIDE * fours];
      float4 v = widen(kept[i]);
      sum = make_float4(sum.x + v.x * v.x, sum.y + v.y * v.y, sum.z + v.z * v.z, sum.w + v.w * v.w);
    }
  }
  partial[ty][tx] = sum;
  SYNC();
  for (int stride = SIDE / 2; stride > 0; stride >>= 1) {
    if (ty < stride) {
      float4 other = partial[ty + stride][tx];
      sum = make_float4(sum.x + other.x, sum.y + other.y, sum.z + other.z, sum.w + other.w);
      partial[ty][tx] = sum;
    }
    SYNC();
  }
  if (!is_inside)
    return;
  sum = partial[0][tx];
  float4 scale = make_float4(rsqrtf(sum.x + 1e-10f), rsqrtf(sum.y + 1e-10f), rsqrtf(sum.z + 1e-10f),
                             rsqrtf(sum.w + 1e-10f));
  UNROLL
  for (int i = 0; i < KEPT; i++) {
    float4 v = widen(kept[i]);
    float g = gain[i * SIDE + ty];
    out[start + i * SIDE * fours] =
        make_float4(v.x * scale.x * g, v.y * scale.y * g, v.z * scale.z * g, v.w * scale.w * g);
  }
}
