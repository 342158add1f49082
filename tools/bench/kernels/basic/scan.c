// An inclusive prefix sum of each group's elements, doubling the distance at each step.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL int *out, GLOBAL const int *in) {
  SHARED int sums[256];
  int t = THREAD(0);
  sums[t] = in[INDEX(0)];
  SYNC();
  for (int distance = 1; distance < THREADS(0); distance *= 2) {
    int below = t >= distance ? sums[t - distance] : 0;
    SYNC();
    sums[t] += below;
    SYNC();
  }
  out[INDEX(0)] = sums[t];
}
