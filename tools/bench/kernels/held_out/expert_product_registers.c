// The same job as expert_product.c, for whole tiles. Tiles are gathered 16 bytes at a time and stay
// in bfloat16 in shared memory. Each of 128 threads keeps 4 x 8 results.

#include <gpuintrin.h>

#include "../dialect.h"

enum { GROUP_SIZE = 128, BLOCK = 64, DEPTH = 32, ROWS = 4, PACK = 8 };
enum { ACROSS = BLOCK / PACK, DEEP = DEPTH / PACK };

typedef struct ALIGNED(16) {
  bf16 at[PACK];
} Pack;

KERNEL run(GLOBAL float4 *out, GLOBAL const int *tokens, GLOBAL const int *experts,
           GLOBAL const Pack *x, GLOBAL const Pack *weights, GLOBAL const float *gates, int n,
           int k) {
  SHARED Pack left[BLOCK][DEEP + 1], right[DEPTH][ACROSS];
  int tx = THREAD(0) % ACROSS, ty = THREAD(0) / ACROSS, top = GROUP(1) * BLOCK;
  weights += experts[GROUP(1)] * k * (n / PACK) + GROUP(0) * ACROSS;
  float sums[ROWS][PACK] = {{0}};
  for (int base = 0; base < k; base += DEPTH) {
    UNROLL
    for (int pass = 0; pass < BLOCK * DEEP / GROUP_SIZE; pass++) {
      int i = pass * GROUP_SIZE + THREAD(0), token = tokens[top + i / DEEP];
      Pack pack = {{0}};
      if (token >= 0)
        pack = x[(token * k + base) / PACK + i % DEEP];
      left[i / DEEP][i % DEEP] = pack;
      right[i / ACROSS][tx] = weights[(base + i / ACROSS) * (n / PACK) + tx];
    }
    SYNC();
    for (int step = 0; step < DEEP; step++) {
      Pack a[ROWS];
      UNROLL
      for (int r = 0; r < ROWS; r++)
        a[r] = left[ty * ROWS + r][step];
      UNROLL
      for (int i = 0; i < PACK; i++) {
        Pack b = right[step * PACK + i][tx];
        UNROLL
        for (int r = 0; r < ROWS; r++) {
          UNROLL
          for (int c = 0; c < PACK; c++)
            sums[r][c] += from_bf16(a[r].at[i]) * from_bf16(b.at[c]);
        }
      }
    }
    SYNC();
  }
  UNROLL
  for (int r = 0; r < ROWS; r++) {
    int row = top + ty * ROWS + r, at = (row * n + GROUP(0) * BLOCK + tx * PACK) / 4;
    if (tokens[row] >= 0) {
      float gate = gates[row];
      UNROLL
      for (int c = 0; c < PACK; c += 4)
        out[at + c / 4] = make_float4(gate * sums[r][c], gate * sums[r][c + 1],
                                      gate * sums[r][c + 2], gate * sums[r][c + 3]);
    }
  }
}
