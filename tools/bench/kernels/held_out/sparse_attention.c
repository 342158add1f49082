// Causal attention in which each block of 16 queries sees only the blocks of keys on its list. A
// thread works out one score of a pair of blocks, and keeps four dimensions of one result.

#include <gpuintrin.h>

#include "../dialect.h"

enum { BLOCK = 16, WIDTH = 64, KEPT = WIDTH / BLOCK };

KERNEL run(GLOBAL float *out, GLOBAL const int *starts, GLOBAL const int *blocks,
           GLOBAL const float *q, GLOBAL const float *k, GLOBAL const float *v, int tokens) {
  SHARED float queries[BLOCK][WIDTH];
  SHARED float keys[BLOCK][WIDTH + 1];
  SHARED float values[BLOCK][WIDTH];
  SHARED float scores[BLOCK][BLOCK];
  SHARED float weights[BLOCK][BLOCK];
  int tx = THREAD(0), ty = THREAD(1), query = GROUP(0) * BLOCK + ty, head = GROUP(1) * tokens;
  for (int d = tx; d < WIDTH; d += BLOCK)
    queries[ty][d] = q[(head + query) * WIDTH + d] * 0.125f;
  float top = -INFINITY, total = 0, sums[KEPT] = {0};
  for (int entry = starts[GROUP(0)], end = starts[GROUP(0) + 1]; entry < end; entry++) {
    int first = blocks[entry] * BLOCK;
    for (int d = tx; d < WIDTH; d += BLOCK) {
      keys[ty][d] = k[(head + first + ty) * WIDTH + d];
      values[ty][d] = v[(head + first + ty) * WIDTH + d];
    }
    SYNC();
    float score = 0;
    for (int d = 0; d < WIDTH; d++)
      score += queries[ty][d] * keys[tx][d];
    if (first + tx > query)
      score = -INFINITY;
    scores[ty][tx] = score;
    SYNC();
    float next = top;
    for (int key = 0; key < BLOCK; key++)
      next = fmaxf(next, scores[ty][key]);
    weights[ty][tx] = expf(score - next);
    float fade = expf(top - next);
    top = next;
    total *= fade;
    UNROLL
    for (int i = 0; i < KEPT; i++)
      sums[i] *= fade;
    SYNC();
    for (int key = 0; key < BLOCK; key++) {
      float weight = weights[ty][key];
      total += weight;
      UNROLL
      for (int i = 0; i < KEPT; i++)
        sums[i] += weight * values[key][i * BLOCK + tx];
    }
    SYNC();
  }
  UNROLL
  for (int i = 0; i < KEPT; i++)
    out[(head + query) * WIDTH + i * BLOCK + tx] = sums[i] / total;
}
