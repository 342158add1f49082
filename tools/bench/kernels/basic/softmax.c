// The softmax of each row, with one group to a row.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL float *out, GLOBAL const float *in, int width) {
  SHARED float partial[256];
  int t = THREAD(0), start = GROUP(0) * width;

  float largest = -INFINITY;
  for (int i = t; i < width; i += THREADS(0))
    largest = fmaxf(largest, in[start + i]);
  partial[t] = largest;
  SYNC();
  for (int half_size = THREADS(0) / 2; half_size > 0; half_size >>= 1) {
    if (t < half_size)
      partial[t] = fmaxf(partial[t], partial[t + half_size]);
    SYNC();
  }
  largest = partial[0];
  SYNC();

  float sum = 0;
  for (int i = t; i < width; i += THREADS(0)) {
    float power = expf(in[start + i] - largest);
    out[start + i] = power;
    sum += power;
  }
  partial[t] = sum;
  SYNC();
  for (int half_size = THREADS(0) / 2; half_size > 0; half_size >>= 1) {
    if (t < half_size)
      partial[t] += partial[t + half_size];
    SYNC();
  }
  for (int i = t; i < width; i += THREADS(0))
    out[start + i] /= partial[0];
}
