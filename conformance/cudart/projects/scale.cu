#include "parts.h"

__constant__ int Factor;
__managed__ int Calls = 100;
static __device__ int Own;

__device__ int scale(int Value) {
  atomicAdd(&Calls, 1);
  return Factor * Value;
}

static __global__ void mark(int *Out) { *Out = Own; }

void markFirst(int *Out) {
  int Value = 1;
  cudaMemcpyToSymbol(Own, &Value, sizeof Value);
  mark<<<1, 1>>>(Out);
}
