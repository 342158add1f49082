// A matrix product in which each of 256 threads keeps 8 x 8 neighbouring results in registers.

#include <gpuintrin.h>

#include "../dialect.h"

enum { TILE = 128, DEPTH = 8, OWN = 8, GROUP_SIZE = 256 };

KERNEL run(GLOBAL float *c, GLOBAL const float *a, GLOBAL const float *b, int n) {
  SHARED float tile_a[TILE * DEPTH];
  SHARED float tile_b[DEPTH * TILE];
  int t = THREAD(0), own_row = t / (TILE / OWN) * OWN, own_column = t % (TILE / OWN) * OWN;
  a += GROUP(1) * TILE * n;
  b += GROUP(0) * TILE;
  c += GROUP(1) * TILE * n + GROUP(0) * TILE;

  float sums[OWN][OWN] = {{0}};
  for (int start = 0; start < n; start += DEPTH) {
    for (int row = 0; row < TILE; row += GROUP_SIZE / DEPTH)
      tile_a[(row + t / DEPTH) * DEPTH + t % DEPTH] = a[(row + t / DEPTH) * n + t % DEPTH];
    for (int row = 0; row < DEPTH; row += GROUP_SIZE / TILE)
      tile_b[(row + t / TILE) * TILE + t % TILE] = b[(row + t / TILE) * n + t % TILE];
    SYNC();
    a += DEPTH;
    b += DEPTH * n;
    for (int k = 0; k < DEPTH; k++) {
      float from_a[OWN], from_b[OWN];
      for (int i = 0; i < OWN; i++)
        from_a[i] = tile_a[(own_row + i) * DEPTH + k];
      for (int j = 0; j < OWN; j++)
        from_b[j] = tile_b[k * TILE + own_column + j];
      for (int i = 0; i < OWN; i++)
        for (int j = 0; j < OWN; j++)
          sums[i][j] += from_a[i] * from_b[j];
    }
    SYNC();
  }
  for (int i = 0; i < OWN; i++)
    for (int j = 0; j < OWN; j++)
      c[(own_row + i) * n + own_column + j] = sums[i][j];
}
