// A small program, whose build and whole run are timed.

#include <cstdio>
#include <vector>

__global__ void saxpy(float A, const float *X, float *Y, int Count) {
  int Index = blockIdx.x * blockDim.x + threadIdx.x;
  if (Index < Count)
    Y[Index] += A * X[Index];
}

int main() {
  const int Count = 1000;
  std::vector<float> Values(Count, 1);
  float *X, *Y;
  for (float **Each : {&X, &Y}) {
    cudaMalloc(Each, Count * sizeof(float));
    cudaMemcpy(*Each, Values.data(), Count * sizeof(float), cudaMemcpyHostToDevice);
  }
  saxpy<<<(Count + 255) / 256, 256>>>(2, X, Y, Count);
  cudaMemcpy(Values.data(), Y, Count * sizeof(float), cudaMemcpyDeviceToHost);
  cudaFree(X);
  cudaFree(Y);
  return Values.back() != 3;
}
