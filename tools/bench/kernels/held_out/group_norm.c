// Group normalisation and then SiLU, of images in half floats with their channels last, as in a
// diffusion model. A group of threads takes one band of channels of one image.

#include <gpuintrin.h>

#include "../dialect.h"

enum { GROUP_SIZE = 256 };

KERNEL run(GLOBAL float *out, GLOBAL const f16 *x, GLOBAL const float *gain,
           GLOBAL const float *bias, int pixels, int channels, int band) {
  SHARED float sums[GROUP_SIZE], squares[GROUP_SIZE];
  int t = THREAD(0), first = GROUP(0) * band, image = GROUP(1) * pixels * channels;
  int count = pixels * band;
  float sum = 0, square = 0;
  for (int i = t; i < count; i += GROUP_SIZE) {
    float value = from_f16(x[image + i / band * channels + first + i % band]);
    sum += value;
    square += value * value;
  }
  sums[t] = sum;
  squares[t] = square;
  SYNC();
  for (int active = GROUP_SIZE / 2; active > 0; active /= 2) {
    if (t < active) {
      sums[t] += sums[t + active];
      squares[t] += squares[t + active];
    }
    SYNC();
  }
  float mean = sums[0] / (float)count;
  float scale = rsqrtf(squares[0] / (float)count - mean * mean + 1e-5f);
  for (int i = t; i < count; i += GROUP_SIZE) {
    int channel = first + i % band, at = image + i / band * channels + channel;
    float y = (from_f16(x[at]) - mean) * scale * gain[channel] + bias[channel];
    out[at] = y / (1 + expf(-y));
  }
}
