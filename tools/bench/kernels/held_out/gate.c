// The gated activation SwiGLU. Each row holds its gates, and then as many values.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL float *out, GLOBAL const float *in, int width) {
  long token = GROUP(0);
  for (int i = THREAD(0); i < width; i += THREADS(0)) {
    float gate = in[token * 2 * width + i];
    out[token * width + i] = gate / (1.0f + expf(-gate)) * in[token * 2 * width + width + i];
  }
}
