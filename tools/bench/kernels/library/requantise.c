// Scales the integer sums of a quantised layer back into the range of a byte.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL int *out, GLOBAL const int *sums, int n, int multiplier, int shift) {
  int i = INDEX(0);
  if (i < n)
    out[i] = clamp((sums[i] * multiplier) >> shift, 0, 255);
}
