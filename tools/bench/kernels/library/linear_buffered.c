// The same job as linear.c. Each of 16 x 16 threads has four blocks of 4 x 4 results, and fetches
// the next tiles into a second buffer while it works on the current ones.

#include <gpuintrin.h>

#include "../dialect.h"

enum { BLOCK = 128, STEP = 8 };

static inline void stash(LOCAL float *column, float4 v) {
  column[0] = v.x;
  column[BLOCK] = v.y;
  column[2 * BLOCK] = v.z;
  column[3 * BLOCK] = v.w;
}

static inline void fragment(float *to, LOCAL const float *from) {
  float4 v = *(LOCAL const float4 *)from;
  to[0] = v.x;
  to[1] = v.y;
  to[2] = v.z;
  to[3] = v.w;
}

KERNEL run(GLOBAL float *y, GLOBAL const float *x, GLOBAL const float *weights,
           GLOBAL const float *bias, int inputs, int outputs) {
  SHARED float xs[2][STEP][BLOCK] ALIGNED(16);
  SHARED float ws[2][STEP][BLOCK] ALIGNED(16);
  int tx = THREAD(0), ty = THREAD(1), id = ty * 16 + tx, line = id >> 1, part = (id & 1) << 2;
  GLOBAL const float *next_x = x + (GROUP(1) * BLOCK + line) * inputs + part;
  GLOBAL const float *next_w = weights + (GROUP(0) * BLOCK + line) * inputs + part;
  float acc[8][8] = {{0}};

  stash(&xs[0][part][line], *(GLOBAL const float4 *)next_x);
  stash(&ws[0][part][line], *(GLOBAL const float4 *)next_w);
  SYNC();
  for (int k0 = STEP, now = 0; k0 <= inputs; k0 += STEP, now ^= 1) {
    int ahead = min(k0, inputs - STEP);
    float4 fetched_x = *(GLOBAL const float4 *)(next_x + ahead);
    float4 fetched_w = *(GLOBAL const float4 *)(next_w + ahead);
    UNROLL
    for (int k = 0; k < STEP; k++) {
      float a[8], b[8];
      fragment(a, &xs[now][k][ty * 4]);
      fragment(a + 4, &xs[now][k][ty * 4 + 64]);
      fragment(b, &ws[now][k][tx * 4]);
      fragment(b + 4, &ws[now][k][tx * 4 + 64]);
      UNROLL
      for (int e = 0; e < 64; e++)
        acc[e / 8][e % 8] += a[e / 8] * b[e % 8];
    }
    stash(&xs[now ^ 1][part][line], fetched_x);
    stash(&ws[now ^ 1][part][line], fetched_w);
    SYNC();
  }
  UNROLL
  for (int i = 0; i < 8; i++) {
    int row = GROUP(1) * BLOCK + i / 4 * 64 + ty * 4 + i % 4;
    UNROLL
    for (int j = 0; j < 8; j += 4) {
      int column = GROUP(0) * BLOCK + j * 16 + tx * 4;
      float4 v = *(GLOBAL const float4 *)(bias + column);
      *(GLOBAL float4 *)(y + row * outputs + column) = make_float4(
          v.x + acc[i][j], v.y + acc[i][j + 1], v.z + acc[i][j + 2], v.w + acc[i][j + 3]);
    }
  }
}
