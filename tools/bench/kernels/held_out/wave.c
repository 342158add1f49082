// The Laplacian of fourth order in a cube with a halo of two, as in a wave equation.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL float *out, GLOBAL const float *u, int n) {
  int pitch = n + 4, slice = pitch * pitch;
  int x = THREAD(0), y = GROUP(0) * THREADS(1) + THREAD(1), z = GROUP(1);
  GLOBAL const float *p = u + (z + 2) * slice + (y + 2) * pitch + x + 2;
  float first = p[-1] + p[1] + p[-pitch] + p[pitch] + p[-slice] + p[slice];
  float second = p[-2] + p[2] + p[-2 * pitch] + p[2 * pitch] + p[-2 * slice] + p[2 * slice];
  out[(z * n + y) * n + x] = -7.5f * p[0] + (4.0f / 3) * first - (1.0f / 12) * second;
}
