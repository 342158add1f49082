// The same job as complex_product.c, for whole tiles. A float4 holds two numbers, whose real and
// imaginary parts go to separate planes of shared memory. A thread keeps 4 x 4 results.

#include <gpuintrin.h>

#include "../dialect.h"

enum { TILE = 64, DEPTH = 8, OWN = 4 };

KERNEL run(GLOBAL float4 *c, GLOBAL const float4 *a, GLOBAL const float4 *b, int m, int n, int k) {
  SHARED float a_re[DEPTH][TILE + 1], a_im[DEPTH][TILE + 1], b_re[DEPTH][TILE], b_im[DEPTH][TILE];
  int tx = THREAD(0), ty = THREAD(1), t = ty * (TILE / OWN) + tx;
  int top = GROUP(1) * TILE, left = GROUP(0) * TILE;
  int a_row = t / (DEPTH / 2), a_step = t % (DEPTH / 2) * 2;
  int b_step = t / (TILE / 2), b_column = t % (TILE / 2) * 2;
  a += ((top + a_row) * k + a_step) / 2;
  b += ((top / m * k + b_step) * n + left + b_column) / 2;
  float re[OWN][OWN] = {{0}}, im[OWN][OWN] = {{0}};
  for (int done = 0; done < k; done += DEPTH, a += DEPTH / 2, b += DEPTH / 2 * n) {
    float4 x = *a, y = *b;
    a_re[a_step][a_row] = x.x;
    a_im[a_step][a_row] = x.y;
    a_re[a_step + 1][a_row] = x.z;
    a_im[a_step + 1][a_row] = x.w;
    b_re[b_step][b_column] = y.x;
    b_im[b_step][b_column] = y.y;
    b_re[b_step][b_column + 1] = y.z;
    b_im[b_step][b_column + 1] = y.w;
    SYNC();
    UNROLL
    for (int step = 0; step < DEPTH; step++) {
      float y_re[OWN], y_im[OWN];
      UNROLL
      for (int j = 0; j < OWN; j++) {
        y_re[j] = b_re[step][tx * OWN + j];
        y_im[j] = b_im[step][tx * OWN + j];
      }
      UNROLL
      for (int i = 0; i < OWN; i++) {
        float x_re = a_re[step][ty * OWN + i], x_im = a_im[step][ty * OWN + i];
        UNROLL
        for (int j = 0; j < OWN; j++) {
          re[i][j] += x_re * y_re[j];
          re[i][j] -= x_im * y_im[j];
          im[i][j] += x_re * y_im[j];
          im[i][j] += x_im * y_re[j];
        }
      }
    }
    SYNC();
  }
  UNROLL
  for (int i = 0; i < OWN; i++) {
    GLOBAL float4 *row = c + ((top + ty * OWN + i) * n + left + tx * OWN) / 2;
    row[0] = make_float4(re[i][0], im[i][0], re[i][1], im[i][1]);
    row[1] = make_float4(re[i][2], im[i][2], re[i][3], im[i][3]);
  }
}
