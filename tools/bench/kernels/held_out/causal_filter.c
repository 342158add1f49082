// A filter of four taps over the past of each channel, and then SiLU, as in a state-space model.

#include <gpuintrin.h>

#include "../dialect.h"

enum { TAPS = 4 };

KERNEL run(GLOBAL float *out, GLOBAL const float *in, GLOBAL const float *weights,
           GLOBAL const float *bias, int steps) {
  int now = INDEX(0), channel = GROUP(1);
  if (now >= steps)
    return;
  float sum = bias[channel];
  for (int tap = 0; tap < TAPS; tap++) {
    int then = now - (TAPS - 1) + tap;
    if (then >= 0)
      sum += weights[channel * TAPS + tap] * in[channel * steps + then];
  }
  out[channel * steps + now] = sum / (1.0f + expf(-sum));
}
