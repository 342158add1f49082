// The same job as wave.c. A thread does four neighbours along x, and loads their row only once.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL float *out, GLOBAL const float *u, int n) {
  int pitch = n + 4, slice = pitch * pitch;
  int x = THREAD(0) * 4, y = GROUP(0) * THREADS(1) + THREAD(1), z = GROUP(1);
  GLOBAL const float *p = u + (z + 2) * slice + (y + 2) * pitch + x + 2;
  float row[8], result[4];
  UNROLL
  for (int i = 0; i < 8; i++)
    row[i] = p[i - 2];
  UNROLL
  for (int i = 0; i < 4; i++, p++) {
    float first = row[i + 1] + row[i + 3] + p[-pitch] + p[pitch] + p[-slice] + p[slice];
    float second =
        row[i] + row[i + 4] + p[-2 * pitch] + p[2 * pitch] + p[-2 * slice] + p[2 * slice];
    result[i] = -7.5f * row[i + 2] + (4.0f / 3) * first - (1.0f / 12) * second;
  }
  *(GLOBAL float4 *)&out[(z * n + y) * n + x] =
      make_float4(result[0], result[1], result[2], result[3]);
}
