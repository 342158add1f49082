// The nearest centre to each point, as in k-means, with the number of dimensions as an argument.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL int *nearest, GLOBAL const float *points, GLOBAL const float *centres, int n,
           int centre_count, int dimensions) {
  int point = INDEX(0);
  if (point >= n)
    return;
  float least = INFINITY;
  int best = 0;
  for (int centre = 0; centre < centre_count; centre++) {
    float distance = 0;
    for (int d = 0; d < dimensions; d++) {
      float difference = points[point * dimensions + d] - centres[centre * dimensions + d];
      distance += difference * difference;
    }
    if (distance < least) {
      least = distance;
      best = centre;
    }
  }
  nearest[point] = best;
}
