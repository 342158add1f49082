// The eight least of each row of distances, by insertion into a thread's list.

#include <gpuintrin.h>

#include "../dialect.h"

enum { K = 8 };

KERNEL run(GLOBAL int *out, GLOBAL const float *distances, int n) {
  float best[K];
  int ids[K], row = INDEX(0);
  for (int i = 0; i < K; i++)
    best[i] = INFINITY, ids[i] = -1;
  for (int i = 0; i < n; i++) {
    float d = distances[row * n + i];
    if (d >= best[K - 1])
      continue;
    int j = K - 1;
    for (; j > 0 && best[j - 1] > d; j--)
      best[j] = best[j - 1], ids[j] = ids[j - 1];
    best[j] = d, ids[j] = i;
  }
  for (int i = 0; i < K; i++)
    out[row * K + i] = ids[i];
}
