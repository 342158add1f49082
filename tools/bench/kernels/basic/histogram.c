// Counts into 256 bins in shared memory, then adds those to the result.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL int *bins, GLOBAL const int *in, int per_group) {
  SHARED int counts[256];
  int t = THREAD(0);
  counts[t] = 0;
  SYNC();
  for (int i = t; i < per_group; i += THREADS(0))
    ATOMIC_ADD(&counts[in[GROUP(0) * per_group + i] & 255], 1);
  SYNC();
  ATOMIC_ADD(&bins[t], counts[t]);
}
