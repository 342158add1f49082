// One step of a breadth-first search: each thread takes a vertex of the frontier, and marks those
// of its neighbours that have no level yet in a bitmap.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL unsigned *next, GLOBAL const int *starts, GLOBAL const int *neighbours,
           GLOBAL const int *levels, GLOBAL const int *frontier, int count) {
  if (INDEX(0) >= count)
    return;
  int vertex = frontier[INDEX(0)];
  for (int edge = starts[vertex], end = starts[vertex + 1]; edge < end; edge++) {
    int neighbour = neighbours[edge];
    if (levels[neighbour] < 0)
      ATOMIC_OR(&next[neighbour / 32], 1u << neighbour % 32);
  }
}
