// Scales each pixel's features to unit length and then by a gain for each channel, as in a
// single-shot detector. Images are of half floats, channel by channel, and a thread takes a pixel.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL float *out, GLOBAL const f16 *x, GLOBAL const float *gain, int pixels,
           int channels) {
  if (INDEX(0) >= pixels)
    return;
  int start = GROUP(1) * channels * pixels + INDEX(0);
  float squares = 0;
  for (int channel = 0; channel < channels; channel++) {
    float value = from_f16(x[start + channel * pixels]);
    squares += value * value;
  }
  float scale = rsqrtf(squares + 1e-10f);
  for (int channel = 0; channel < channels; channel++)
    out[start + channel * pixels] = from_f16(x[start + channel * pixels]) * scale * gain[channel];
}
