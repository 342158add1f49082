// Halves floats and stores them as bfloat16, as before gradients are sent.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL bf16 *out, GLOBAL const float *in, int n) {
  for (int i = INDEX(0); i < n; i += GRID_THREADS(0))
    out[i] = to_bf16(0.5f * in[i]);
}
