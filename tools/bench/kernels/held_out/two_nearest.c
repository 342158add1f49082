// The two nearest of many descriptors to each query, as in matching the features of images.

#include <gpuintrin.h>

#include "../dialect.h"

enum { LENGTH = 16 };

KERNEL run(GLOBAL int *matches, GLOBAL const float *queries, GLOBAL const float *train, int n) {
  float own[LENGTH];
  for (int d = 0; d < LENGTH; d++)
    own[d] = queries[INDEX(0) * LENGTH + d];
  float best = INFINITY, second = INFINITY;
  int best_at = -1, second_at = -1;
  for (int j = 0; j < n; j++, train += LENGTH) {
    float distance = 0;
    for (int d = 0; d < LENGTH; d++)
      distance += (own[d] - train[d]) * (own[d] - train[d]);
    if (distance < best) {
      second = best, second_at = best_at;
      best = distance, best_at = j;
    } else if (distance < second) {
      second = distance, second_at = j;
    }
  }
  matches[2 * INDEX(0)] = best_at;
  matches[2 * INDEX(0) + 1] = second_at;
}
