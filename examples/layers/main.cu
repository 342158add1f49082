// One buffer through three layers: CUDA allocates it, an OpenMP target region fills it, a CUDA
// kernel doubles it, and liboffload's own API copies it out. All of them stand on the same runtime.

#include <offload/OffloadExt.h>

#include <cstdio>
#include <vector>

extern "C" void fill(int *Values, int Count);

__global__ void twice(int *Values) { Values[blockIdx.x * blockDim.x + threadIdx.x] *= 2; }

int main() {
  const int Count = 1 << 16;
  int *Values;
  std::vector<int> Result(Count);
  if (cudaMalloc(&Values, Count * sizeof(int)) != cudaSuccess)
    return 1;

  fill(Values, Count);
  twice<<<Count / 256, 256>>>(Values);
  // A copy with no queue is in no order against the stream.
  if (cudaDeviceSynchronize() != cudaSuccess)
    return 1;

  ol_device_handle_t Device;
  char Name[256];
  if (olxMemcpy(nullptr, Result.data(), Values, Count * sizeof(int)) ||
      olGetMemInfo(Values, OL_MEM_INFO_DEVICE, sizeof Device, &Device) ||
      olGetDeviceInfo(Device, OL_DEVICE_INFO_NAME, sizeof Name, Name))
    return 1;
  for (int Index = 0; Index < Count; ++Index)
    if (Result[Index] != 2 * Index)
      return 1;
  std::printf("the buffer is correct on %s\n", Name);
  return cudaFree(Values) != cudaSuccess;
}
