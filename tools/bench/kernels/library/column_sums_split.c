// The same job as column_sums.c. Eight threads share a column, and meet in shared memory.

#include <gpuintrin.h>

#include "../dialect.h"

enum { COLUMNS = 32, SPLIT = 8 };

KERNEL run(GLOBAL float *sums, GLOBAL const float *in, int rows, int width) {
  SHARED float partial[SPLIT][COLUMNS + 1];
  int x = THREAD(0), y = THREAD(1), column = INDEX(0);
  float sum = 0;
  if (column < width)
    for (int row = y; row < rows; row += SPLIT)
      sum += in[row * width + column];
  partial[y][x] = sum;
  SYNC();
  if (y == 0 && column < width) {
    for (int other = 1; other < SPLIT; other++)
      sum += partial[other][x];
    sums[column] = sum;
  }
}
