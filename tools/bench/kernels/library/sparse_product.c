// A CSR matrix times a dense one, as when a graph network gathers its neighbours' features. A
// thread takes one element of the result at a time.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL float *out, GLOBAL const int *starts, GLOBAL const int *columns,
           GLOBAL const float *weights, GLOBAL const float *x, int rows, int width) {
  size_t total = (size_t)rows * width;
  for (size_t i = INDEX(0); i < total; i += GRID_THREADS(0)) {
    size_t row = i / width, feature = i % width;
    float sum = 0;
    for (int edge = starts[row]; edge < starts[row + 1]; edge++)
      sum += weights[edge] * x[(size_t)columns[edge] * width + feature];
    out[i] = sum;
  }
}
