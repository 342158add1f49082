// The nearest point to each query, by way of a complete k-d tree with eight points in a leaf. A
// thread goes down the near side, and keeps the far sides on a stack. Ties go to the first point.

#include <gpuintrin.h>

#include "../dialect.h"

enum { LEAF = 8, STACK = 24 };

typedef struct ALIGNED(8) {
  float split;
  int axis;
} Node;

KERNEL run(GLOBAL int *out, GLOBAL const Node *nodes, GLOBAL const float4 *points,
           GLOBAL const float4 *queries, int count, int leaves) {
  if (INDEX(0) >= count)
    return;
  float4 query = queries[INDEX(0)];
  int pending[STACK], depth = 1, nearest = -1;
  float bounds[STACK], least = INFINITY;
  pending[0] = 1;
  bounds[0] = 0;
  while (depth > 0) {
    int at = pending[--depth];
    if (bounds[depth] > least)
      continue;
    while (at < leaves) {
      Node node = nodes[at];
      float gap = (node.axis == 0 ? query.x : node.axis == 1 ? query.y : query.z) - node.split;
      at = 2 * at + (gap >= 0);
      pending[depth] = at ^ 1;
      bounds[depth++] = gap * gap;
    }
    for (int j = 0; j < LEAF; j++) {
      int i = (at - leaves) * LEAF + j;
      float4 point = points[i];
      float dx = point.x - query.x, dy = point.y - query.y, dz = point.z - query.z;
      float square = dx * dx + dy * dy + dz * dz;
      if (square < least || (square == least && i < nearest)) {
        least = square;
        nearest = i;
      }
    }
  }
  out[INDEX(0)] = nearest;
}
