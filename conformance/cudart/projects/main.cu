#include "parts.h"

#include <cstdio>
#include <omp.h>

template <class F> __global__ void forEach(F Body) { Body(threadIdx.x); }

int main() {
  int *Out, Three = 3, Threads = 0;
  cudaMallocManaged(&Out, 4 * sizeof(int));
  cudaMemcpyToSymbol(Factor, &Three, sizeof Three);
  forEach<<<1, 2>>>([=] __device__(int Index) { Out[Index] = scale(Index + 1); });
  markFirst(Out + 2);
  markSecond(Out + 3);
  cudaDeviceSynchronize();
#pragma omp parallel num_threads(3) reduction(+ : Threads)
  Threads += 1 << omp_get_thread_num();
  std::printf("%d %d %d %d, ", Out[0], Out[1], Out[2], Out[3]);
  std::printf("%d calls, threads %d, plugin %d, %d device\n", Calls, Threads, fromPlugin(),
              deviceCount());
}
