// The runtime's header is also C.

#include <cuComplex.h>
#include <cuda_runtime.h>

int deviceCount(void) {
  int Count = 0;
  struct cudaDeviceProp Properties;
  cudaError_t Status = cudaGetDeviceProperties(&Properties, 0);
  cuComplex Square = cuCmulf(make_float2(0, 1), make_cuComplex(0, 1));
  return Status == cudaSuccess && Square.x == -1 && cudaGetDeviceCount(&Count) == cudaSuccess
             ? Count
             : 0;
}
