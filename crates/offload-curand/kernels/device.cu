// The generators of curandCreateGenerator.

#include "work.h"

extern "C" __global__ void curandFill(Filling It) {
  unsigned Thread = blockIdx.x * blockDim.x + threadIdx.x;
  if (Thread < It.Threads)
    fill(It, Thread);
}

extern "C" __global__ void curandShape(Shaping It) {
  unsigned Thread = blockIdx.x * blockDim.x + threadIdx.x;
  if (Thread < It.Items)
    shape(It, Thread);
}
