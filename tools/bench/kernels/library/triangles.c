// The number of triangles on each edge. A thread merges the sorted neighbours of its two ends.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL int *counts, GLOBAL const int *starts, GLOBAL const int *sources,
           GLOBAL const int *targets, int edges) {
  for (int edge = INDEX(0); edge < edges; edge += GRID_THREADS(0)) {
    int u = sources[edge], v = targets[edge];
    int i = starts[u], i_end = starts[u + 1], j = starts[v], j_end = starts[v + 1];
    int count = 0;
    while (i < i_end && j < j_end) {
      int a = targets[i], b = targets[j];
      count += a == b;
      i += a <= b;
      j += b <= a;
    }
    counts[edge] = count;
  }
}
