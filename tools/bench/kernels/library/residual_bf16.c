// Adds two arrays of bfloat16.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL bf16 *out, GLOBAL const bf16 *x, GLOBAL const bf16 *y, int n) {
  int i = INDEX(0);
  if (i < n)
    out[i] = to_bf16(from_bf16(x[i]) + from_bf16(y[i]));
}
