// HIP's names for the runtime, and its own ways to launch.

#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstring>

#define OK(Call)                                                                                   \
  if (hipError_t Status = (Call))                                                                  \
  return std::printf("%s: %s\n", #Call, hipGetErrorName(Status)), 1

static __constant__ int Offset;

template <class T, int Factor> static __global__ void fill(T *Out) {
  Out[hipThreadIdx_x] = Factor * hipThreadIdx_x + Offset;
}

static __global__ void look(hipTextureObject_t Texture, int *Out) {
  *Out = tex1Dfetch<int>(Texture, 3);
}

// Reads the last of four values through a texture, in a graph.
static int replay(int *Values, hipStream_t Stream, int *Out) {
  hipResourceDesc Resource = {hipResourceTypeLinear};
  Resource.res.linear = {Values, hipCreateChannelDesc<int>(), 4 * sizeof(int)};
  hipTextureDesc How = {};
  hipTextureObject_t Texture;
  hipGraph_t Graph;
  hipGraphExec_t Executable;
  OK(hipCreateTextureObject(&Texture, &Resource, &How, nullptr));
  OK(hipStreamBeginCapture(Stream, hipStreamCaptureModeGlobal));
  look<<<1, 1, 0, Stream>>>(Texture, Out);
  OK(hipStreamEndCapture(Stream, &Graph));
  OK(hipGraphInstantiate(&Executable, Graph, nullptr, nullptr, 0));
  OK(hipGraphLaunch(Executable, Stream));
  return 0;
}

int main() {
  int *Device, *Pinned, Five = 5, Units;
  hipDeviceProp_t Properties;
  hipStream_t Stream;
  OK(hipGetDeviceProperties(&Properties, 0));
  OK(hipDeviceGetAttribute(&Units, hipDeviceAttributeMultiprocessorCount, 0));
  OK(hipStreamCreateWithFlags(&Stream, hipStreamNonBlocking));
  OK(hipMalloc(&Device, 4 * sizeof(int)));
  OK(hipHostMalloc(&Pinned, 4 * sizeof(int), hipHostMallocDefault));
  OK(hipMemcpyToSymbol(HIP_SYMBOL(Offset), &Five, sizeof Five));
  hipLaunchKernelGGL(HIP_KERNEL_NAME(fill<int, 2>), dim3(1), dim3(2), 0, Stream, Device);
  // Unlike CUDA, HIP needs no word before it uses this much shared memory.
  fill<int, 3><<<1, 2, 60 << 10, Stream>>>(Device + 2);
  OK(hipGetLastError());
  if (replay(Device, Stream, Pinned + 3))
    return 1;
  OK(hipMemcpyAsync(Pinned, Device, 3 * sizeof(int), hipMemcpyDeviceToHost, Stream));
  OK(hipStreamSynchronize(Stream));
  std::printf("%d %d %d %d, %s on %s\n", Pinned[0], Pinned[1], Pinned[2], Pinned[3],
              hipGetErrorName(hipMalloc(&Device, size_t(1) << 50)), Properties.gcnArchName);
  OK(hipHostFree(Pinned));
  return Units != Properties.multiProcessorCount;
}
