// A bottom-up step of a breadth-first search: each vertex that has not been reached looks for a
// parent in the frontier's bitmap, and stops at the first.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL int *parents, GLOBAL const int *offsets, GLOBAL const int *edges,
           GLOBAL const unsigned *reached, GLOBAL const unsigned *frontier, int n) {
  for (int v = INDEX(0); v < n; v += GRID_THREADS(0)) {
    int parent = -1;
    if (!(reached[v >> 5] >> (v & 31) & 1))
      for (int e = offsets[v]; e != offsets[v + 1]; e++) {
        int u = edges[e];
        if (frontier[u >> 5] >> (u & 31) & 1) {
          parent = u;
          break;
        }
      }
    parents[v] = parent;
  }
}
