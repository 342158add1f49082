// Root-mean-square normalisation, with one group to a row and a tree in shared memory.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL float *out, GLOBAL const float *in, GLOBAL const float *gain, int width) {
  SHARED float tree[128];
  int t = THREAD(0), base = GROUP(0) * width;
  float squares = 0;
  for (int i = t; i < width; i += 128)
    squares += in[base + i] * in[base + i];
  tree[t] = squares;
  SYNC();
  for (int span = 64; span > 0; span /= 2) {
    if (t < span)
      tree[t] += tree[t + span];
    SYNC();
  }
  float scale = rsqrtf(tree[0] / (float)width + 1e-6f);
  for (int i = t; i < width; i += 128)
    out[base + i] = in[base + i] * scale * gain[i];
}
