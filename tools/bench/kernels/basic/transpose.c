// Transposes 32 x 32 tiles through shared memory, with 32 x 8 threads.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL float *out, GLOBAL const float *in, int n) {
  SHARED float tile[32][33];
  int x = THREAD(0), y = THREAD(1), left = GROUP(0) * 32, top = GROUP(1) * 32;
  for (int j = 0; j < 32; j += 8)
    tile[y + j][x] = in[(top + y + j) * n + left + x];
  SYNC();
  for (int j = 0; j < 32; j += 8)
    out[(left + y + j) * n + top + x] = tile[x][y + j];
}
