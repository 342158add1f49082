// The same job as weight_gradient.c. Each of 16 x 8 threads keeps 8 x 8 sums, interleaved with
// those of the others so that accesses coalesce and avoid bank conflicts.

#include <gpuintrin.h>

#include "../dialect.h"

enum { DIM_X = 16, DIM_Y = 8, OWN = 8, COLUMNS = DIM_X * OWN, ROWS = DIM_Y * OWN, DEPTH = 16 };

KERNEL run(GLOBAL float *dw, GLOBAL const float *dy, GLOBAL const float *x, int tokens, int outputs,
           int inputs) {
  SHARED float dy_tile[DEPTH][ROWS + 1];
  SHARED float x_tile[DEPTH][COLUMNS + 1];
  int tx = THREAD(0), ty = THREAD(1), tiles = (outputs + ROWS - 1) / ROWS;
  int expert = GROUP(1) / tiles, top = GROUP(1) % tiles * ROWS, left = GROUP(0) * COLUMNS;
  dy += expert * tokens * outputs;
  x += expert * tokens * inputs;
  dw += expert * outputs * inputs;
  float sums[OWN][OWN] = {{0}};

  for (int first = 0; first < tokens; first += DEPTH) {
    UNROLL
    for (int k = 0; k < DEPTH; k += DIM_Y) {
      int token = first + k + ty;
      UNROLL
      for (int m = 0; m < ROWS; m += DIM_X) {
        int row = top + m + tx;
        dy_tile[k + ty][m + tx] = token < tokens && row < outputs ? dy[token * outputs + row] : 0;
      }
      UNROLL
      for (int n = 0; n < COLUMNS; n += DIM_X) {
        int column = left + n + tx;
        x_tile[k + ty][n + tx] = token < tokens && column < inputs ? x[token * inputs + column] : 0;
      }
    }
    SYNC();
    UNROLL
    for (int k = 0; k < DEPTH; k++) {
      float a[OWN], b[OWN];
      UNROLL
      for (int i = 0; i < OWN; i++) {
        a[i] = dy_tile[k][i * DIM_Y + ty];
        b[i] = x_tile[k][i * DIM_X + tx];
      }
      UNROLL
      for (int m = 0; m < OWN; m++) {
        UNROLL
        for (int n = 0; n < OWN; n++)
          sums[m][n] += a[m] * b[n];
      }
    }
    SYNC();
  }

  UNROLL
  for (int m = 0; m < OWN; m++) {
    UNROLL
    for (int n = 0; n < OWN; n++) {
      int row = top + m * DIM_Y + ty, column = left + n * DIM_X + tx;
      if (row < outputs && column < inputs)
        dw[row * inputs + column] = sums[m][n];
    }
  }
}
