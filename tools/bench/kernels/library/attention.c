// Causal attention in the flash style: keys and values pass through shared memory in tiles, and
// each thread keeps one query with its running maximum, denominator and result.

#include <gpuintrin.h>

#include "../dialect.h"

enum { HEAD = 32, QUERIES = 64, KEYS = 16 };

KERNEL run(GLOBAL float *out, GLOBAL const float *queries, GLOBAL const float *keys,
           GLOBAL const float *values, int length) {
  SHARED float tile_keys[KEYS * HEAD];
  SHARED float tile_values[KEYS * HEAD];
  int t = THREAD(0), position = INDEX(0), head = GROUP(1) * length * HEAD;
  float query[HEAD], result[HEAD], largest = -INFINITY, denominator = 0;
  UNROLL
  for (int d = 0; d < HEAD; d++) {
    query[d] = queries[head + position * HEAD + d] * rsqrtf((float)HEAD);
    result[d] = 0;
  }

  for (int start = 0; start < (GROUP(0) + 1) * QUERIES; start += KEYS) {
    for (int i = t; i < KEYS * HEAD; i += QUERIES) {
      tile_keys[i] = keys[head + start * HEAD + i];
      tile_values[i] = values[head + start * HEAD + i];
    }
    SYNC();
    float scores[KEYS], new_largest = largest;
    for (int key = 0; key < KEYS; key++) {
      float score = 0;
      UNROLL
      for (int d = 0; d < HEAD; d++)
        score += query[d] * tile_keys[key * HEAD + d];
      scores[key] = start + key <= position ? score : -INFINITY;
      new_largest = fmaxf(new_largest, scores[key]);
    }
    float correction = expf(largest - new_largest);
    largest = new_largest;
    denominator *= correction;
    UNROLL
    for (int d = 0; d < HEAD; d++)
      result[d] *= correction;
    for (int key = 0; key < KEYS; key++) {
      float weight = expf(scores[key] - largest);
      denominator += weight;
      UNROLL
      for (int d = 0; d < HEAD; d++)
        result[d] += weight * tile_values[key * HEAD + d];
    }
    SYNC();
  }
  UNROLL
  for (int d = 0; d < HEAD; d++)
    out[head + position * HEAD + d] = result[d] / denominator;
}
