// A step of the Bellman-Ford search for shortest paths. Each vertex tries the edges that come from
// vertices that changed in the last step. The parents go after the n costs.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL int *out, GLOBAL const int *starts, GLOBAL const int *sources,
           GLOBAL const int *weights, GLOBAL const int *costs, GLOBAL const unsigned char *changed,
           int n) {
  int vertex = INDEX(0);
  if (vertex >= n)
    return;
  int best = costs[vertex], parent = -1;
  for (int edge = starts[vertex]; edge < starts[vertex + 1]; edge++) {
    int source = sources[edge];
    if (!changed[source])
      continue;
    int cost = costs[source] + weights[edge];
    if (cost < best) {
      best = cost;
      parent = source;
    }
  }
  out[vertex] = best;
  out[n + vertex] = parent;
}
