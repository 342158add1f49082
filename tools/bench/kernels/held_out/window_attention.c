// Attention within windows of 7 x 7 pixels, with a bias for each relative position, as in a vision
// transformer. A group takes one head of one window, and keeps all its scores in shared memory.

#include <gpuintrin.h>

#include "../dialect.h"

enum { SIDE = 7, TOKENS = SIDE * SIDE, SPAN = 2 * SIDE - 1, HEAD = 32 };

KERNEL run(GLOBAL float *out, GLOBAL const float *queries, GLOBAL const float *keys,
           GLOBAL const float *values, GLOBAL const float *bias, int heads) {
  SHARED float q[TOKENS][HEAD + 1];
  SHARED float k[TOKENS][HEAD + 1];
  SHARED float v[TOKENS][HEAD];
  SHARED float scores[TOKENS][TOKENS];
  int t = THREAD(0), base = GROUP(0) * TOKENS * HEAD;
  bias += GROUP(0) % heads * SPAN * SPAN;
  for (int i = t; i < TOKENS * HEAD; i += THREADS(0)) {
    q[i / HEAD][i % HEAD] = queries[base + i] * rsqrtf((float)HEAD);
    k[i / HEAD][i % HEAD] = keys[base + i];
    v[i / HEAD][i % HEAD] = values[base + i];
  }
  SYNC();
  for (int i = t; i < TOKENS * TOKENS; i += THREADS(0)) {
    int from = i / TOKENS, to = i % TOKENS;
    int down = from / SIDE - to / SIDE + SIDE - 1, right = from % SIDE - to % SIDE + SIDE - 1;
    float score = bias[down * SPAN + right];
    UNROLL
    for (int d = 0; d < HEAD; d++)
      score += q[from][d] * k[to][d];
    scores[from][to] = score;
  }
  SYNC();
  if (t < TOKENS) {
    float largest = -INFINITY, total = 0;
    for (int to = 0; to < TOKENS; to++)
      largest = fmaxf(largest, scores[t][to]);
    for (int to = 0; to < TOKENS; to++) {
      scores[t][to] = expf(scores[t][to] - largest);
      total += scores[t][to];
    }
    float share = 1.0f / total;
    for (int to = 0; to < TOKENS; to++)
      scores[t][to] *= share;
  }
  SYNC();
  for (int i = t; i < TOKENS * HEAD; i += THREADS(0)) {
    float sum = 0;
    for (int to = 0; to < TOKENS; to++)
      sum += scores[i / HEAD][to] * v[to][i % HEAD];
    out[base + i] = sum;
  }
}
