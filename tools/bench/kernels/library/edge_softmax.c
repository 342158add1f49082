// The softmax over each vertex's edges, as in a graph attention network. A thread takes one head of
// one vertex, and the rows differ widely in length.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL float *out, GLOBAL const int *starts, GLOBAL const float *scores, int vertices,
           int heads) {
  int vertex = INDEX(0) / heads, head = INDEX(0) % heads;
  if (vertex >= vertices)
    return;
  int begin = starts[vertex], end = starts[vertex + 1];
  float largest = -INFINITY, total = 0;
  for (int edge = begin; edge < end; edge++)
    largest = fmaxf(largest, scores[edge * heads + head]);
  for (int edge = begin; edge < end; edge++) {
    float weight = expf(scores[edge * heads + head] - largest);
    out[edge * heads + head] = weight;
    total += weight;
  }
  for (int edge = begin; edge < end; edge++)
    out[edge * heads + head] /= total;
}
