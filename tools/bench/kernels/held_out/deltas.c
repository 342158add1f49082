// The difference of each integer from the one before, folded so that small ones have few bits.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL int *out, GLOBAL const int *in, int n) {
  int i = INDEX(0);
  if (i >= n)
    return;
  int delta = in[i] - (i ? in[i - 1] : 0);
  out[i] = delta * 2 ^ delta >> 31;
}
