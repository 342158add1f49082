// The same job as deltas.c. A thread walks along 16 consecutive integers.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL int *out, GLOBAL const int *in, int n) {
  int begin = INDEX(0) * 16;
  if (begin >= n)
    return;
  int previous = begin ? in[begin - 1] : 0;
  for (int i = begin; i < begin + 16; i++) {
    int current = in[i], delta = current - previous;
    out[i] = delta * 2 ^ delta >> 31;
    previous = current;
  }
}
