// This file and its static symbols have the names of those one folder up.

#include "../parts.h"

static __device__ int Own;

static __global__ void mark(int *Out) { *Out = 10 * Own; }

void markSecond(int *Out) {
  int Value = 2;
  cudaMemcpyToSymbol(Own, &Value, sizeof Value);
  mark<<<1, 1>>>(Out);
}
