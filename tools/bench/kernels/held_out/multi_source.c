// A step of 32 breadth-first searches at once, each with one bit of a vertex's word. A thread
// expands a vertex of the frontier that has few edges, and queues any other for its whole group.

#include <gpuintrin.h>

#include "../dialect.h"

enum { GROUP_SIZE = 128, FEW = 24 };

static inline void offer(GLOBAL unsigned *next, GLOBAL const unsigned *seen, int vertex,
                         unsigned searches) {
  unsigned fresh = searches & ~seen[vertex];
  if (fresh)
    ATOMIC_OR(&next[vertex], fresh);
}

KERNEL run(GLOBAL unsigned *next, GLOBAL const int *starts, GLOBAL const int *targets,
           GLOBAL const int *frontier, GLOBAL const unsigned *arrived, GLOBAL const unsigned *seen,
           int count) {
  SHARED int hubs[GROUP_SIZE];
  SHARED int queued;
  if (THREAD(0) == 0)
    queued = 0;
  SYNC();
  if (INDEX(0) < count) {
    int vertex = frontier[INDEX(0)], begin = starts[vertex], end = starts[vertex + 1];
    if (end - begin > FEW) {
      hubs[ATOMIC_ADD(&queued, 1)] = vertex;
    } else {
      unsigned searches = arrived[vertex];
      for (int edge = begin; edge < end; edge++)
        offer(next, seen, targets[edge], searches);
    }
  }
  SYNC();
  for (int i = 0; i < queued; i++) {
    int vertex = hubs[i], end = starts[vertex + 1];
    unsigned searches = arrived[vertex];
    for (int edge = starts[vertex] + THREAD(0); edge < end; edge += GROUP_SIZE)
      offer(next, seen, targets[edge], searches);
  }
}
