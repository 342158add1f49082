// Attention for one new token. A group takes a head: its threads first score keys, and then each
// sums one dimension of the values.

#include <gpuintrin.h>

#include "../dialect.h"

enum { DIMENSIONS = 64, CONTEXT = 512 };

KERNEL run(GLOBAL float *out, GLOBAL const float4 *q, GLOBAL const float4 *k, GLOBAL const float *v,
           int length) {
  SHARED float scores[CONTEXT];
  SHARED float peaks[DIMENSIONS];
  int t = THREAD(0), head = GROUP(0);
  float peak = -INFINITY;
  for (int token = t; token < length; token += DIMENSIONS) {
    float score = 0;
    for (int d = 0; d < DIMENSIONS / 4; d++) {
      float4 a = q[head * (DIMENSIONS / 4) + d],
             b = k[(head * length + token) * (DIMENSIONS / 4) + d];
      score += a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
    }
    scores[token] = 0.125f * score;
    peak = fmaxf(peak, 0.125f * score);
  }
  peaks[t] = peak;
  SYNC();
  for (int other = 0; other < DIMENSIONS; other++)
    peak = fmaxf(peak, peaks[other]);
  for (int token = t; token < length; token += DIMENSIONS)
    scores[token] = expf(scores[token] - peak);
  SYNC();
  float sum = 0, total = 0;
  for (int token = 0; token < length; token++) {
    sum += scores[token] * v[(head * length + token) * DIMENSIONS + t];
    total += scores[token];
  }
  out[head * DIMENSIONS + t] = sum / total;
}
