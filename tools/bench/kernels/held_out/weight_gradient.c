// The gradient of each expert's weights, dW = dY' X, with one result for each thread. No size need
// be a multiple of the tile's.

#include <gpuintrin.h>

#include "../dialect.h"

enum { TILE = 16 };

KERNEL run(GLOBAL float *dw, GLOBAL const float *dy, GLOBAL const float *x, int tokens, int outputs,
           int inputs) {
  SHARED float dy_tile[TILE][TILE];
  SHARED float x_tile[TILE][TILE];
  int tx = THREAD(0), ty = THREAD(1), tiles = (outputs + TILE - 1) / TILE;
  int expert = GROUP(1) / tiles, top = GROUP(1) % tiles * TILE, column = INDEX(0);
  dy += expert * tokens * outputs;
  x += expert * tokens * inputs;
  float sum = 0;
  for (int first = 0; first < tokens; first += TILE) {
    int token = first + ty;
    dy_tile[ty][tx] = token < tokens && top + tx < outputs ? dy[token * outputs + top + tx] : 0;
    x_tile[ty][tx] = token < tokens && column < inputs ? x[token * inputs + column] : 0;
    SYNC();
    for (int k = 0; k < TILE; k++)
      sum += dy_tile[k][ty] * x_tile[k][tx];
    SYNC();
  }
  if (top + ty < outputs && column < inputs)
    dw[(expert * outputs + top + ty) * inputs + column] = sum;
}
