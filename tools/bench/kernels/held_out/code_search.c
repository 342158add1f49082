// The nearest of many product-quantised vectors to each query. A group tabulates the distances from
// the parts of its query to their centroids, so that a vector costs one look-up for each byte.

#include <gpuintrin.h>

#include "../dialect.h"

enum { PARTS = 8, PART_SIZE = 4, CENTROIDS = 256, GROUP_SIZE = 128 };

KERNEL run(GLOBAL int *nearest, GLOBAL const float *queries, GLOBAL const float *centroids,
           GLOBAL const unsigned char *codes, int n) {
  SHARED float table[PARTS * CENTROIDS];
  SHARED float distances[GROUP_SIZE];
  SHARED int indices[GROUP_SIZE];
  int t = THREAD(0);
  GLOBAL const float *query = queries + GROUP(0) * PARTS * PART_SIZE;
  for (int entry = t; entry < PARTS * CENTROIDS; entry += GROUP_SIZE) {
    float sum = 0;
    for (int d = 0; d < PART_SIZE; d++) {
      float gap = query[entry / CENTROIDS * PART_SIZE + d] - centroids[entry * PART_SIZE + d];
      sum += gap * gap;
    }
    table[entry] = sum;
  }
  SYNC();
  float least = INFINITY;
  int best = -1;
  for (int i = t; i < n; i += GROUP_SIZE) {
    float sum = 0;
    UNROLL
    for (int part = 0; part < PARTS; part++)
      sum += table[part * CENTROIDS + codes[i * PARTS + part]];
    if (sum < least) {
      least = sum;
      best = i;
    }
  }
  distances[t] = least;
  indices[t] = best;
  SYNC();
  for (int reach = GROUP_SIZE / 2; reach > 0; reach >>= 1) {
    if (t < reach) {
      float other = distances[t + reach];
      if (other < distances[t] || (other == distances[t] && indices[t + reach] < indices[t])) {
        distances[t] = other;
        indices[t] = indices[t + reach];
      }
    }
    SYNC();
  }
  if (t == 0)
    nearest[GROUP(0)] = indices[0];
}
