// Sums each group's elements by halving in shared memory.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL float *sums, GLOBAL const float *in, int n) {
  SHARED float partial[256];
  int t = THREAD(0), i = INDEX(0);
  partial[t] = i < n ? in[i] : 0;
  SYNC();
  for (int half_size = THREADS(0) / 2; half_size > 0; half_size >>= 1) {
    if (t < half_size)
      partial[t] += partial[t + half_size];
    SYNC();
  }
  if (t == 0)
    sums[GROUP(0)] = partial[0];
}
