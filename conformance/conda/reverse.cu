#include <numeric>

__global__ void reverse(int *Numbers) {
  __shared__ int Tile[64];
  Tile[threadIdx.x] = Numbers[threadIdx.x];
#ifndef OMIT_BARRIER
  __syncthreads();
#endif
  Numbers[threadIdx.x] = Tile[63 - threadIdx.x];
}

int main() {
  int *Numbers;
  cudaMallocManaged(&Numbers, 64 * sizeof(int));
  std::iota(Numbers, Numbers + 64, 0);
  reverse<<<1, 64>>>(Numbers);
  return cudaDeviceSynchronize() != cudaSuccess || Numbers[0] != 63;
}
