// An inclusive prefix sum of 256 elements by 128 threads, up a tree and down again.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL int *out, GLOBAL const int *in) {
  SHARED int sums[256];
  int t = THREAD(0), i = 2 * INDEX(0), step = 1;
  sums[2 * t] = in[i];
  sums[2 * t + 1] = in[i + 1];
  for (int active = 128; active > 0; active /= 2, step *= 2) {
    SYNC();
    if (t < active)
      sums[step * (2 * t + 2) - 1] += sums[step * (2 * t + 1) - 1];
  }
  for (int active = 2; active <= 128; active *= 2) {
    step = 128 / active;
    SYNC();
    if (t < active - 1)
      sums[step * (2 * t + 3) - 1] += sums[step * (2 * t + 2) - 1];
  }
  SYNC();
  out[i] = sums[2 * t];
  out[i + 1] = sums[2 * t + 1];
}
