// The recurrence of a selective state-space layer. A thread keeps the 16 states of one channel in
// registers. The vectors that all channels share pass through shared memory, 32 steps at a time.

#include <gpuintrin.h>

#include "../dialect.h"

enum { STATES = 16, CHUNK = 32 };

KERNEL run(GLOBAL float *out, GLOBAL const float *x, GLOBAL const float *steps,
           GLOBAL const float *decays, GLOBAL const float *into, GLOBAL const float *from,
           int length, int channels) {
  SHARED float b[CHUNK * STATES], c[CHUNK * STATES];
  int channel = INDEX(0);
  float state[STATES], decay[STATES];
  UNROLL
  for (int s = 0; s < STATES; s++) {
    state[s] = 0;
    decay[s] = decays[channel * STATES + s];
  }
  for (int done = 0; done < length; done += CHUNK) {
    int count = min(CHUNK, length - done), first = GROUP(1) * length + done;
    for (int i = THREAD(0); i < count * STATES; i += THREADS(0)) {
      b[i] = into[first * STATES + i];
      c[i] = from[first * STATES + i];
    }
    SYNC();
    for (int i = 0; i < count; i++) {
      int at = (first + i) * channels + channel;
      float step = steps[at], input = step * x[at], y = 0;
      UNROLL
      for (int s = 0; s < STATES; s++) {
        state[s] = state[s] * expf(step * decay[s]) + input * b[i * STATES + s];
        y += state[s] * c[i * STATES + s];
      }
      out[at] = y;
    }
    SYNC();
  }
}
