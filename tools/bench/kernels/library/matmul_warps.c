// A matrix product with three levels of tiles: 128 x 128 for a group of 128 threads, 64 x 64 for
// each 32 of them, and four pieces of 8 x 4 for a thread. All global accesses are float4.

#include <gpuintrin.h>

#include "../dialect.h"

enum { TILE = 128, DEPTH = 16, WARP_TILE = 64, ROWS = 8, PIECES = 4, PIECE_STEP = 16 };

KERNEL run(GLOBAL float *c, GLOBAL const float *a, GLOBAL const float *b, int n) {
  // Transposed, so that a thread's rows are next to each other.
  SHARED float tile_a[DEPTH][TILE] ALIGNED(16);
  SHARED float tile_b[DEPTH][TILE] ALIGNED(16);
  int t = THREAD(0), warp = t / 32, lane = t % 32;
  int own_row = warp / 2 * WARP_TILE + lane / 4 * ROWS;
  int own_column = warp % 2 * WARP_TILE + lane % 4 * 4;
  int a_row = t / (DEPTH / 4), a_column = t % (DEPTH / 4) * 4;
  int b_row = t / (TILE / 4), b_column = t % (TILE / 4) * 4;
  a += GROUP(1) * TILE * n;
  b += GROUP(0) * TILE;
  c += (GROUP(1) * TILE + own_row) * n + GROUP(0) * TILE + own_column;

  float sums[ROWS][PIECES * 4] = {{0}};
  for (int start = 0; start < n; start += DEPTH) {
    UNROLL
    for (int row = 0; row < TILE; row += 32) {
      float4 four = *(GLOBAL const float4 *)&a[(a_row + row) * n + start + a_column];
      tile_a[a_column][a_row + row] = four.x;
      tile_a[a_column + 1][a_row + row] = four.y;
      tile_a[a_column + 2][a_row + row] = four.z;
      tile_a[a_column + 3][a_row + row] = four.w;
    }
    UNROLL
    for (int row = 0; row < DEPTH; row += 4)
      *(LOCAL float4 *)&tile_b[b_row + row][b_column] =
          *(GLOBAL const float4 *)&b[(start + b_row + row) * n + b_column];
    SYNC();
    for (int k = 0; k < DEPTH; k++) {
      float from_a[ROWS], from_b[PIECES * 4];
      UNROLL
      for (int i = 0; i < ROWS; i++)
        from_a[i] = tile_a[k][own_row + i];
      UNROLL
      for (int j = 0; j < PIECES * 4; j++)
        from_b[j] = tile_b[k][own_column + j / 4 * PIECE_STEP + j % 4];
      UNROLL
      for (int i = 0; i < ROWS; i++) {
        UNROLL
        for (int j = 0; j < PIECES * 4; j++)
          sums[i][j] += from_a[i] * from_b[j];
      }
    }
    SYNC();
  }
  UNROLL
  for (int i = 0; i < ROWS; i++) {
    UNROLL
    for (int piece = 0; piece < PIECES; piece++) {
      const float *four = &sums[i][piece * 4];
      *(GLOBAL float4 *)&c[i * n + piece * PIECE_STEP] =
          make_float4(four[0], four[1], four[2], four[3]);
    }
  }
}
