// Group normalisation of images stored channel by channel. A group of threads takes `together`
// channels of one image, and finds both moments in one pass.

#include <gpuintrin.h>

#include "../dialect.h"

enum { GROUP_SIZE = 256 };

KERNEL run(GLOBAL float *out, GLOBAL const float *in, GLOBAL const float *gain,
           GLOBAL const float *bias, int channels, int together, int pixels) {
  SHARED float partial[2][GROUP_SIZE];
  SHARED float moments[2];
  int count = together * pixels, first_channel = GROUP(0) * together % channels;
  in += GROUP(0) * count;
  out += GROUP(0) * count;
  float sum = 0, squares = 0;
  for (int i = THREAD(0); i < count; i += GROUP_SIZE) {
    sum += in[i];
    squares += in[i] * in[i];
  }
  sum = WARP_SUM(sum);
  squares = WARP_SUM(squares);
  if (LANE() == 0) {
    partial[0][WARP()] = sum;
    partial[1][WARP()] = squares;
  }
  SYNC();
  if (THREAD(0) == 0) {
    for (int warp = 1; warp < WARPS(); warp++) {
      sum += partial[0][warp];
      squares += partial[1][warp];
    }
    float mean = sum / (float)count;
    moments[0] = mean;
    moments[1] = rsqrtf(fmaxf(squares / (float)count - mean * mean, 0.0f) + 1e-5f);
  }
  SYNC();
  for (int c = 0; c < together; c++) {
    float scale = moments[1] * gain[first_channel + c];
    float shift = bias[first_channel + c] - moments[0] * scale;
    for (int i = THREAD(0); i < pixels; i += GROUP_SIZE)
      out[c * pixels + i] = in[c * pixels + i] * scale + shift;
  }
}
