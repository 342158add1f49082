// The same job as codebook_matvec.c. The levels are in shared memory. A lane loads 32 weights as an
// int4 from each of two rows, which share its float4 loads of the vector.

#include <gpuintrin.h>

#include "../dialect.h"

enum { ROWS = 8, TOGETHER = 2, PACK = 32, BLOCK = 64, BLOCKS = 256 };

static inline float dot_four(LOCAL const float *table, unsigned codes, float4 x) {
  return table[codes & 15] * x.x + table[codes >> 4 & 15] * x.y + table[codes >> 8 & 15] * x.z +
         table[codes >> 12 & 15] * x.w;
}

KERNEL run(GLOBAL float *out, GLOBAL const int4 *codes, GLOBAL const unsigned char *scales,
           GLOBAL const float *outer_scales, GLOBAL const float *levels, GLOBAL const float4 *x,
           int columns) {
  SHARED float table[16];
  if (THREAD(0) < 16)
    table[THREAD(0)] = levels[THREAD(0)];
  SYNC();
  int packs = columns / PACK, end = (GROUP(0) + 1) * ROWS;
  for (int row = GROUP(0) * ROWS + WARP() * TOGETHER; row < end; row += WARPS() * TOGETHER) {
    float sums[TOGETHER] = {0};
    for (int pack = LANE(); pack < packs; pack += LANES()) {
      float4 own[PACK / 4];
      UNROLL
      for (int i = 0; i < PACK / 4; i++)
        own[i] = x[pack * (PACK / 4) + i];
      UNROLL
      for (int r = 0; r < TOGETHER; r++) {
        int at = (row + r) * packs + pack, block = at / (BLOCK / PACK);
        int4 loaded = codes[at];
        unsigned words[4] = {loaded.x, loaded.y, loaded.z, loaded.w};
        float sum = 0;
        UNROLL
        for (int i = 0; i < PACK / 4; i++)
          sum += dot_four(table, words[i / 2] >> i % 2 * 16, own[i]);
        sums[r] += sum * (float)scales[block] * outer_scales[block / BLOCKS];
      }
    }
    UNROLL
    for (int r = 0; r < TOGETHER; r++) {
      float sum = butterfly_sum(sums[r]);
      if (LANE() == 0)
        out[row + r] = sum;
    }
  }
}
