// The Euclidean length of each row, where most rows are short and a few are very long.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL float *out, GLOBAL const int *starts, GLOBAL const float *values, int rows) {
  int row = INDEX(0);
  if (row >= rows)
    return;
  float squares = 0;
  for (int i = starts[row]; i < starts[row + 1]; i++)
    squares += values[i] * values[i];
  out[row] = sqrtf(squares);
}
