// A matrix of 4-bit indices into a table of levels, times a vector. Each 64 weights have a scale,
// which is itself a byte with a float for each 256 of them. A warp takes a row.

#include <gpuintrin.h>

#include "../dialect.h"

enum { ROWS = 4, BLOCK = 64, BLOCKS = 256 };

KERNEL run(GLOBAL float *out, GLOBAL const unsigned char *codes, GLOBAL const unsigned char *scales,
           GLOBAL const float *outer_scales, GLOBAL const float *levels, GLOBAL const float *x,
           int columns) {
  for (int row = GROUP(0) * ROWS + WARP(); row < (GROUP(0) + 1) * ROWS; row += WARPS()) {
    float sum = 0;
    for (int column = 2 * LANE(); column < columns; column += 2 * LANES()) {
      int at = row * columns + column, block = at / BLOCK, both = codes[at / 2];
      float scale = (float)scales[block] * outer_scales[block / BLOCKS];
      sum += scale * (levels[both & 15] * x[column] + levels[both >> 4] * x[column + 1]);
    }
    sum = WARP_SUM(sum);
    if (LANE() == 0)
      out[row] = sum;
  }
}
