// A bottom-up step of a breadth-first search. Each unvisited vertex looks through its edges until
// one comes from the frontier. The output is the next frontier's bitmap, and then the parents.

#include <gpuintrin.h>

#include "../dialect.h"

enum { GROUP_SIZE = 256, WORDS = GROUP_SIZE / 32 };

static inline int has(GLOBAL const unsigned *bitmap, int vertex) {
  return (bitmap[vertex / 32] >> vertex % 32 & 1) != 0;
}

KERNEL run(GLOBAL unsigned *out, GLOBAL const int *starts, GLOBAL const int *sources,
           GLOBAL const unsigned *frontier, GLOBAL const unsigned *visited, int n) {
  SHARED unsigned found[WORDS];
  int t = THREAD(0), vertex = INDEX(0), words = (n + 31) / 32;
  if (t < WORDS)
    found[t] = 0;
  SYNC();
  if (vertex < n && !has(visited, vertex)) {
    for (int edge = starts[vertex], end = starts[vertex + 1]; edge < end; edge++) {
      int source = sources[edge];
      if (has(frontier, source)) {
        out[words + vertex] = source;
        ATOMIC_OR(&found[t / 32], 1u << t % 32);
        break;
      }
    }
  }
  SYNC();
  if (t < WORDS && GROUP(0) * WORDS + t < words)
    out[GROUP(0) * WORDS + t] = found[t];
}
