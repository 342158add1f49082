// A matrix product that stages 16 x 16 tiles in shared memory.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL float *c, GLOBAL const float *a, GLOBAL const float *b, int n) {
  SHARED float tile_a[16][16];
  SHARED float tile_b[16][16];
  int x = THREAD(0), y = THREAD(1);
  int column = GROUP(0) * 16 + x, row = GROUP(1) * 16 + y;
  float sum = 0;
  for (int start = 0; start < n; start += 16) {
    tile_a[y][x] = a[row * n + start + x];
    tile_b[y][x] = b[(start + y) * n + column];
    SYNC();
    for (int k = 0; k < 16; k++)
      sum += tile_a[y][k] * tile_b[k][x];
    SYNC();
  }
  c[row * n + column] = sum;
}
