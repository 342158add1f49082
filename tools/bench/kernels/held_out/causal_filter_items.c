// The same job as causal_filter.c, for a multiple of eight steps. A thread does eight consecutive
// ones, from a window in registers.

#include <gpuintrin.h>

#include "../dialect.h"

enum { TAPS = 4, PAST = TAPS - 1, ITEMS = 8 };

KERNEL run(GLOBAL float *out, GLOBAL const float *in, GLOBAL const float *weights,
           GLOBAL const float *bias, int steps) {
  int first = INDEX(0) * ITEMS, channel = GROUP(1);
  if (first >= steps)
    return;
  in += channel * steps + first;
  out += channel * steps + first;
  float taps[TAPS], window[PAST + ITEMS], offset = bias[channel];
  UNROLL
  for (int tap = 0; tap < TAPS; tap++)
    taps[tap] = weights[channel * TAPS + tap];
  UNROLL
  for (int i = 0; i < PAST; i++)
    window[i] = first > 0 ? in[i - PAST] : 0;
  UNROLL
  for (int i = 0; i < ITEMS; i++)
    window[PAST + i] = in[i];
  UNROLL
  for (int i = 0; i < ITEMS; i++) {
    float sum = offset;
    UNROLL
    for (int tap = 0; tap < TAPS; tap++)
      sum += taps[tap] * window[i + tap];
    out[i] = sum / (1.0f + expf(-sum));
  }
}
