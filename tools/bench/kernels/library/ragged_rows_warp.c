// The same job as ragged_rows.c, with one warp to a row and eight rows to a group.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL float *out, GLOBAL const int *starts, GLOBAL const float *values, int rows) {
  for (int row = GROUP(0) * 8 + WARP(); row < min(GROUP(0) * 8 + 8, rows); row += WARPS()) {
    float squares = 0;
    for (int i = starts[row] + LANE(), end = starts[row + 1]; i < end; i += LANES())
      squares += values[i] * values[i];
    squares = butterfly_sum(squares);
    if (LANE() == 0)
      out[row] = sqrtf(squares);
  }
}
