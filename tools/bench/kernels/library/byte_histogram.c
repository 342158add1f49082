// Counts bytes, read four at a time, with a copy of the bins in shared memory for each 32 threads.

#include <gpuintrin.h>

#include "../dialect.h"

enum { BINS = 256, COPIES = 6, GROUP_SIZE = 32 * COPIES };

KERNEL run(GLOBAL int *bins, GLOBAL const unsigned *in, int words) {
  SHARED int counts[COPIES * BINS];
  int t = THREAD(0);
  for (int i = t; i < COPIES * BINS; i += GROUP_SIZE)
    counts[i] = 0;
  SYNC();
  LOCAL int *own = counts + t / 32 * BINS;
  for (int i = INDEX(0); i < words; i += GRID_THREADS(0)) {
    unsigned word = in[i];
    UNROLL
    for (int shift = 0; shift < 32; shift += 8)
      ATOMIC_ADD(&own[word >> shift & 255], 1);
  }
  SYNC();
  for (int bin = t; bin < BINS; bin += GROUP_SIZE) {
    int sum = 0;
    for (int copy = 0; copy < COPIES; copy++)
      sum += counts[copy * BINS + bin];
    ATOMIC_ADD(&bins[bin], sum);
  }
}
