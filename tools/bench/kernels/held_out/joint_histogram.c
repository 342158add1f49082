// Counts pairs of floats in 32 x 32 bins over the unit square, and drops those outside it.

#include <gpuintrin.h>

#include "../dialect.h"

enum { SIDE = 32 };

KERNEL run(GLOBAL int *histogram, GLOBAL const float *xs, GLOBAL const float *ys, int n) {
  SHARED int bins[SIDE * SIDE];
  for (int bin = THREAD(0); bin < SIDE * SIDE; bin += THREADS(0))
    bins[bin] = 0;
  SYNC();
  for (int i = INDEX(0); i < n; i += GRID_THREADS(0)) {
    float x = xs[i], y = ys[i];
    if (x >= 0 && x < 1 && y >= 0 && y < 1)
      ATOMIC_ADD(&bins[(int)(y * SIDE) * SIDE + (int)(x * SIDE)], 1);
  }
  SYNC();
  for (int bin = THREAD(0); bin < SIDE * SIDE; bin += THREADS(0))
    if (bins[bin])
      ATOMIC_ADD(&histogram[bin], bins[bin]);
}
