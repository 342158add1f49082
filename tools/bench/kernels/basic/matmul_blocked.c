// A matrix product in which each of 16 x 16 threads keeps 4 x 4 results in registers.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL float *c, GLOBAL const float *a, GLOBAL const float *b, int n) {
  SHARED float tile_a[64][16];
  SHARED float tile_b[16][64];
  int x = THREAD(0), y = THREAD(1), left = GROUP(0) * 64, top = GROUP(1) * 64;
  float sums[4][4] = {{0}};
  for (int start = 0; start < n; start += 16) {
    for (int i = 0; i < 64; i += 16) {
      tile_a[y + i][x] = a[(top + y + i) * n + start + x];
      tile_b[y][x + i] = b[(start + y) * n + left + x + i];
    }
    SYNC();
    for (int k = 0; k < 16; k++)
      for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
          sums[i][j] += tile_a[y + 16 * i][k] * tile_b[k][x + 16 * j];
    SYNC();
  }
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++)
      c[(top + y + 16 * i) * n + left + x + 16 * j] = sums[i][j];
}
