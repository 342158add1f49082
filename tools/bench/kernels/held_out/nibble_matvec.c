// A vector times a matrix of 4-bit weights. A word holds eight rows of one column, each 128 rows of
// a column have a scale, and a thread takes a column.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL float *out, GLOBAL const unsigned *weights, GLOBAL const float *scales,
           GLOBAL const float *x, int rows, int columns) {
  SHARED float piece[128];
  int column = INDEX(0);
  float total = 0;
  for (int top = 0; top < rows; top += 128) {
    if (THREAD(0) < 128)
      piece[THREAD(0)] = x[top + THREAD(0)];
    SYNC();
    float sum = 0;
    for (int k = 0; k < 128; k += 8) {
      unsigned word = weights[(top + k) / 8 * columns + column];
      UNROLL
      for (int j = 0; j < 8; j++)
        sum += (float)((int)(word >> 4 * j & 15) - 8) * piece[k + j];
    }
    total += sum * scales[top / 128 * columns + column];
    SYNC();
  }
  out[column] = total;
}
