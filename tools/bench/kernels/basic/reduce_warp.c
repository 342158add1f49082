// Sums each group's elements within warps, then across them, for any warp size.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL float *sums, GLOBAL const float *in, int n) {
  SHARED float partial[256];
  int i = INDEX(0);
  float sum = WARP_SUM(i < n ? in[i] : 0.0f);
  if (LANE() == 0)
    partial[WARP()] = sum;
  SYNC();
  if (THREAD(0) == 0) {
    float total = 0;
    for (int warp = 0; warp < WARPS(); warp++)
      total += partial[warp];
    sums[GROUP(0)] = total;
  }
}
