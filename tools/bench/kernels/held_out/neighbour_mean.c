// The mean of the features of each vertex's neighbours, as in a graph network. A warp takes a
// vertex, whose edges are few or very many, and its lanes take the features.

#include <gpuintrin.h>

#include "../dialect.h"

enum { VERTICES = 8 };

KERNEL run(GLOBAL float *out, GLOBAL const int *starts, GLOBAL const int *neighbours,
           GLOBAL const float *features, int vertices, int width) {
  int last = min((GROUP(0) + 1) * VERTICES, vertices);
  for (int vertex = GROUP(0) * VERTICES + WARP(); vertex < last; vertex += WARPS()) {
    int begin = starts[vertex], end = starts[vertex + 1];
    float share = 1.0f / (float)max(end - begin, 1);
    for (int feature = LANE(); feature < width; feature += LANES()) {
      float sum = 0;
      for (int edge = begin; edge < end; edge++)
        sum += features[neighbours[edge] * width + feature];
      out[vertex * width + feature] = sum * share;
    }
  }
}
