// Pushes the residual rank of a frontier's vertices along their edges, in fixed point. A group
// scans its vertices' degrees and deals the edges out evenly; a thread finds an edge's owner by
// bisection.

#include <gpuintrin.h>

#include "../dialect.h"

enum { GROUP_SIZE = 128 };

KERNEL run(GLOBAL unsigned *out, GLOBAL const int *starts, GLOBAL const int *targets,
           GLOBAL const int *frontier, GLOBAL const unsigned *residuals, int count) {
  SHARED int ends[GROUP_SIZE];
  SHARED int offsets[GROUP_SIZE];
  SHARED unsigned shares[GROUP_SIZE];
  int t = THREAD(0), last = 0, degree = 0;
  if (INDEX(0) < count) {
    int vertex = frontier[INDEX(0)];
    last = starts[vertex + 1];
    degree = last - starts[vertex];
    shares[t] = residuals[vertex] / (unsigned)max(degree, 1);
  }
  ends[t] = degree;
  SYNC();
  for (int reach = 1; reach < GROUP_SIZE; reach <<= 1) {
    int before = t >= reach ? ends[t - reach] : 0;
    SYNC();
    ends[t] += before;
    SYNC();
  }
  offsets[t] = last - ends[t];
  SYNC();
  for (int i = t, edges = ends[GROUP_SIZE - 1]; i < edges; i += GROUP_SIZE) {
    int owner = 0;
    UNROLL
    for (int leap = GROUP_SIZE / 2; leap > 0; leap >>= 1)
      if (ends[owner + leap - 1] <= i)
        owner += leap;
    ATOMIC_ADD(&out[targets[offsets[owner] + i]], shares[owner]);
  }
}
