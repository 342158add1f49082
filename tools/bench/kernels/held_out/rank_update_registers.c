// The same job as rank_update.c, for whole tiles, with groups for those of the lower triangle only.
// Each of 8 x 16 threads keeps 8 x 4 results, and holds its part of the next panels in registers.

#include <gpuintrin.h>

#include "../dialect.h"

enum { TILE = 64, DEPTH = 8, FOURS = TILE / 4, ROWS = 8, COLUMNS = 4 };

KERNEL run(GLOBAL float *out, GLOBAL const float4 *a, GLOBAL const float *c, int n, int k) {
  SHARED float4 left[DEPTH][FOURS];
  SHARED float4 right[DEPTH][FOURS];
  int down = (int)((sqrtf((float)(8 * GROUP(0) + 2)) - 1) / 2);
  int across = GROUP(0) - down * (down + 1) / 2;
  int tx = THREAD(0), ty = THREAD(1), t = ty * 8 + tx, level = t / FOURS, four = t % FOURS;
  GLOBAL const float4 *from = a + level * (n / 4) + four;
  float4 next_left = from[down * FOURS], next_right = from[across * FOURS];
  float sums[COLUMNS][ROWS] = {{0}};
  for (int base = 0; base < k; base += DEPTH) {
    left[level][four] = next_left;
    right[level][four] = next_right;
    SYNC();
    if (base + DEPTH < k) {
      from += DEPTH * (n / 4);
      next_left = from[down * FOURS];
      next_right = from[across * FOURS];
    }
    UNROLL
    for (int i = 0; i < DEPTH; i++) {
      float4 p = left[i][tx], q = left[i][tx + 8], r = right[i][ty];
      float x[ROWS] = {p.x, p.y, p.z, p.w, q.x, q.y, q.z, q.w}, y[COLUMNS] = {r.x, r.y, r.z, r.w};
      UNROLL
      for (int v = 0; v < COLUMNS; v++) {
        UNROLL
        for (int u = 0; u < ROWS; u++)
          sums[v][u] += x[u] * y[v];
      }
    }
    SYNC();
  }
  UNROLL
  for (int v = 0; v < COLUMNS; v++) {
    UNROLL
    for (int u = 0; u < ROWS; u++) {
      int row = down * TILE + u / 4 * 32 + tx * 4 + u % 4, column = across * TILE + ty * 4 + v;
      if (column <= row)
        out[column * n + row] = c[column * n + row] - sums[v][u];
    }
  }
}
