// The same job as rms_backward.c, for up to 2048 columns. A thread loads eight values at a time and
// keeps them in registers, and the sums go through warps.

#include <gpuintrin.h>

#include "../dialect.h"

enum { GROUP_SIZE = 128, PACK = 8, PASSES = 2 };

typedef struct ALIGNED(16) {
  bf16 at[PACK];
} Pack;

KERNEL run(GLOBAL float4 *dx, GLOBAL const Pack *dy, GLOBAL const Pack *x, GLOBAL const Pack *gain,
           int width) {
  SHARED float squares[GROUP_SIZE], products[GROUP_SIZE];
  int packs = width / PACK, row = GROUP(0) * packs;
  float values[PASSES][PACK], gradients[PASSES][PACK], square = 0, product = 0;
  UNROLL
  for (int pass = 0; pass < PASSES; pass++) {
    int i = pass * GROUP_SIZE + THREAD(0);
    if (i < packs) {
      Pack own_x = x[row + i], own_dy = dy[row + i], own_gain = gain[i];
      UNROLL
      for (int j = 0; j < PACK; j++) {
        values[pass][j] = from_bf16(own_x.at[j]);
        gradients[pass][j] = from_bf16(own_dy.at[j]) * from_bf16(own_gain.at[j]);
        square += values[pass][j] * values[pass][j];
        product += values[pass][j] * gradients[pass][j];
      }
    }
  }
  square = butterfly_sum(square);
  product = butterfly_sum(product);
  if (LANE() == 0) {
    squares[WARP()] = square;
    products[WARP()] = product;
  }
  SYNC();
  square = product = 0;
  for (int warp = 0; warp < WARPS(); warp++) {
    square += squares[warp];
    product += products[warp];
  }
  float scale = rsqrtf(square / (float)width + 1e-6f);
  float along = product / (float)width * scale * scale;
  UNROLL
  for (int pass = 0; pass < PASSES; pass++) {
    int i = pass * GROUP_SIZE + THREAD(0);
    if (i < packs) {
      float r[PACK];
      UNROLL
      for (int j = 0; j < PACK; j++)
        r[j] = scale * (gradients[pass][j] - along * values[pass][j]);
      dx[(row + i) * 2] = make_float4(r[0], r[1], r[2], r[3]);
      dx[(row + i) * 2 + 1] = make_float4(r[4], r[5], r[6], r[7]);
    }
  }
}
