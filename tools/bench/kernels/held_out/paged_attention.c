// Attention for one new token of each sequence, over a cache of half floats in scattered pages.
// A group takes one head of the cache and the four queries that share it.

#include <gpuintrin.h>

#include "../dialect.h"

enum { WIDTH = 64, QUERIES = 4, PAGE = 16, CONTEXT = 1024, GROUP_SIZE = QUERIES * WIDTH };

KERNEL run(GLOBAL float *out, GLOBAL const float *queries, GLOBAL const f16 *keys,
           GLOBAL const f16 *values, GLOBAL const int *tables, GLOBAL const int *lengths,
           int heads) {
  SHARED float query[QUERIES][WIDTH], scores[QUERIES][CONTEXT], totals[QUERIES];
  SHARED int pages[CONTEXT / PAGE];
  int t = THREAD(0), head = GROUP(0), sequence = GROUP(1), length = lengths[sequence];
  int own = t / WIDTH, dimension = t % WIDTH, at = (sequence * heads + head) * GROUP_SIZE + t;
  query[own][dimension] = queries[at] * rsqrtf((float)WIDTH);
  if (t * PAGE < length)
    pages[t] = (tables[sequence * (CONTEXT / PAGE) + t] * heads + head) * PAGE * WIDTH;
  SYNC();
  // A page of keys is transposed, so that neighbouring threads read neighbouring halves.
  for (int token = t; token < length; token += GROUP_SIZE) {
    GLOBAL const f16 *key = keys + pages[token / PAGE] + token % PAGE;
    float sums[QUERIES] = {0};
    for (int d = 0; d < WIDTH; d++) {
      float k = from_f16(key[d * PAGE]);
      UNROLL
      for (int q = 0; q < QUERIES; q++)
        sums[q] += query[q][d] * k;
    }
    UNROLL
    for (int q = 0; q < QUERIES; q++)
      scores[q][token] = sums[q];
  }
  SYNC();
  for (int q = WARP(); q < QUERIES; q += WARPS()) {
    float top = -INFINITY, total = 0;
    for (int token = LANE(); token < length; token += LANES())
      top = fmaxf(top, scores[q][token]);
    for (int distance = LANES() / 2; distance > 0; distance /= 2)
      top = fmaxf(top, SHUFFLE_XOR(top, distance));
    for (int token = LANE(); token < length; token += LANES()) {
      float weight = expf(scores[q][token] - top);
      scores[q][token] = weight;
      total += weight;
    }
    total = WARP_SUM(total);
    if (LANE() == 0)
      totals[q] = total;
  }
  SYNC();
  float sum = 0;
  for (int first = 0; first < length; first += PAGE) {
    GLOBAL const f16 *value = values + pages[first / PAGE] + dimension;
    for (int slot = 0; slot < min(PAGE, length - first); slot++)
      sum += scores[own][first + slot] * from_f16(value[slot * WIDTH]);
  }
  out[at] = sum / totals[own];
}
