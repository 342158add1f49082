// The same job as requantise.c, with int4 accesses in a grid-stride loop and a scalar tail.

#include <gpuintrin.h>

#include "../dialect.h"

static inline int scale(int sum, int multiplier, int shift) {
  return clamp((sum * multiplier) >> shift, 0, 255);
}

KERNEL run(GLOBAL int *out, GLOBAL const int *sums, int n, int multiplier, int shift) {
  for (int i = INDEX(0); i < n / 4; i += GRID_THREADS(0)) {
    int4 four = ((GLOBAL const int4 *)sums)[i];
    four.x = scale(four.x, multiplier, shift);
    four.y = scale(four.y, multiplier, shift);
    four.z = scale(four.z, multiplier, shift);
    four.w = scale(four.w, multiplier, shift);
    ((GLOBAL int4 *)out)[i] = four;
  }
  int rest = n / 4 * 4 + INDEX(0);
  if (rest < n)
    out[rest] = scale(sums[rest], multiplier, shift);
}
