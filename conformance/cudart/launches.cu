// Launches in all their forms, their limits, and the attributes of kernels.

#include "harness.h"

#include <cuda_fp16.h>

struct alignas(16) Mixed {
  char Small;
  double Wide;
};

static __global__ void addAll(int *Out, char A, Mixed B, short C, float4 D, bool E, __half F) {
  *Out = A + B.Small + int(B.Wide) + C + int(D.w) + E + int(float(F));
}

template <class F> __global__ void forEach(F Body) { Body(blockIdx.x * blockDim.x + threadIdx.x); }

struct Nothing {};
static __global__ void afterNothing(Nothing, int *Out) { *Out = 4; }

CASE(argumentsOfEveryShapeArrive) {
  int *Out = upload(Ints(4));
  addAll<<<1, 1>>>(Out, 1, {2, 30}, 400, make_float4(0, 0, 0, 5000), true, __float2half(8));
  afterNothing<<<1, 1>>>({}, Out + 1);
  [=] { append<<<1, 1>>>(Out + 2, 7); }();
  EXPECT(download(Out, 3) == Ints{5442, 4, 7});
  forEach<<<2, 2>>>([=] __device__(int Index) { Out[Index] = Index; });
  forEach<<<1, 1>>>([=] __host__ __device__(int) { Out[0] = 9; });
  EXPECT(download(Out, 4) == Ints{9, 1, 2, 3});
}

static int launchAndGive(int *Number, int Digit) {
  append<<<1, 1>>>(Number, 1);
  return Digit;
}

CASE(everyFormOfLaunchRuns) {
  int *Number = upload({0}), Digit = 4;
  void *Arguments[] = {&Number, &Digit};
  void (*Pointer)(int *, int) = append;
  append<<<1, 1>>>(Number, launchAndGive(Number, 2));
  Pointer<<<dim3(1), dim3(1), 0, nullptr>>>(Number, 3);
  OK(cudaLaunchKernel(append, 1, 1, Arguments));
  cudaLaunchConfig_t Config = {};
  OK(cudaLaunchKernelEx(&Config, append, Number, 5.0));
  // clang-format off
  append << <1, 1 >> > (Number, 6);
  // clang-format on
  EXPECT(download(Number) == Ints{123456});
}

static __global__ void own(int *Number) { *Number = 1; }
void launchOtherOwn(int *Number);

CASE(staticKernelsOfOneNameStayApart) {
  int *Numbers = upload({0, 0});
  own<<<1, 1>>>(Numbers);
  launchOtherOwn(Numbers + 1);
  EXPECT(download(Numbers, 2) == Ints{1, 2});
}

static __global__ void __launch_bounds__(128) useShared(int *Out, int Count) {
  __shared__ int Fixed[4];
  extern __shared__ int Dynamic[];
  Fixed[threadIdx.x] = 1, Dynamic[Count - 1 - threadIdx.x] = 2;
  __syncthreads();
  *Out = Fixed[1] + Dynamic[Count - 2];
}

CASE(aLaunchBeyondTheLimitsIsRefusedAndNotSticky) {
  int *Out = upload({0});
  for (auto [Grid, Block] :
       {std::pair<dim3, dim3>{0, 1}, {1, 1025}, {1, dim3(1, 1, 65)}, {dim3(1, 65536), 1}}) {
    append<<<Grid, Block>>>(Out, 1);
    cudaError_t Error = cudaGetLastError();
    EXPECT(Error == cudaErrorInvalidConfiguration || Error == cudaErrorInvalidValue);
  }
  useShared<<<1, 256, 1024>>>(Out, 256);
  EXPECT(cudaGetLastError() != cudaSuccess);
  void *Arguments[] = {&Out};
  EXPECT(cudaLaunchKernel((const void *)launchOtherOwn, 1, 1, Arguments, 0, nullptr) !=
         cudaSuccess);
  EXPECT(download(Out) == Ints{0});
}

CASE(muchSharedMemoryMustBeAskedFor) {
  const int Bytes = 60 << 10;
  int *Out = upload({0});
  useShared<<<1, 2, Bytes>>>(Out, Bytes / 4);
  GIVES(cudaErrorInvalidValue, cudaGetLastError());
  GIVES(cudaErrorInvalidValue,
        cudaFuncSetAttribute(useShared, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 24));
  OK(cudaFuncSetAttribute(useShared, cudaFuncAttributeMaxDynamicSharedMemorySize, Bytes));
  OK(cudaFuncSetCacheConfig(useShared, cudaFuncCachePreferShared));
  useShared<<<1, 2, Bytes>>>(Out, Bytes / 4);
  EXPECT(download(Out) == Ints{3});
  cudaFuncAttributes Attributes;
  OK(cudaFuncGetAttributes(&Attributes, useShared));
  EXPECT(Attributes.sharedSizeBytes >= 8 && Attributes.maxThreadsPerBlock == 128);
  EXPECT(Attributes.maxDynamicSharedSizeBytes == Bytes);
}

CASE(aSuggestedBlockFits) {
  int Blocks, Threads, Each;
  OK(cudaOccupancyMaxPotentialBlockSize(&Blocks, &Threads, useShared));
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&Each, useShared, Threads, 0));
  EXPECT(Threads > 0 && Threads <= 128 && Each > 0 &&
         Blocks == Each * properties().multiProcessorCount);
  OK(cudaOccupancyMaxPotentialBlockSize(&Blocks, &Threads, append, 0, 64));
  EXPECT(Threads > 0 && Threads <= 64);
  OK(cudaOccupancyMaxPotentialBlockSizeVariableSMem(&Blocks, &Threads, useShared,
                                                    [](int Size) { return size_t(Size) * 700; }));
  EXPECT(Threads > 0 && Threads <= 64);
}

static __global__ void meet(int *Arrived) {
  atomicAdd(Arrived, 1);
  while (atomicAdd(Arrived, 0) < int(gridDim.x)) {
  }
}

CASE(theBlocksOfACooperativeLaunchMeet) {
  NEEDS(properties().cooperativeLaunch, "cooperative launches");
  int *Arrived = upload({0}), Each;
  void *Arguments[] = {&Arrived};
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&Each, meet, 1, 0));
  int Most = Each * properties().multiProcessorCount, Blocks = min(Most, 16);
  OK(cudaLaunchCooperativeKernel(meet, Blocks, 1, Arguments));
  EXPECT(download(Arrived) == Ints{Blocks});
  cudaLaunchAttribute Together = {};
  Together.id = cudaLaunchAttributeCooperative, Together.val.cooperative = 1;
  cudaLaunchConfig_t Config = {};
  Config.gridDim = 1 << 20, Config.attrs = &Together, Config.numAttrs = 1;
  GIVES(cudaErrorCooperativeLaunchTooLarge, cudaLaunchKernelEx(&Config, meet, Arrived));
}

CASE(hostArithmeticWrapsAsWithGcc) {
  Ints Squares(70000);
  for (unsigned Index = 0; Index < Squares.size(); ++Index)
    Squares[Index] = int(Index * Index);
  Squares = download(upload(Squares), Squares.size());
  for (int Index = 0; Index < int(Squares.size()); ++Index)
    EXPECT(Squares[Index] == Index * Index);
}

CASE(hostCodeHasCudasMaths) {
  volatile float Four = 4;
  EXPECT(rsqrtf(Four) == 0.5f && min(3, 2u) == 2 && max(1.0f, 2.0) == 2 && sinpi(0.5) == 1);
  EXPECT(std::fabs(normcdfinv(0.975) - 1.959963984540054) < 1e-12);
}

CASE(aKernelHasANameAndRoomForSharedMemory) {
  const char *Name;
  OK(cudaFuncGetName(&Name, append));
  EXPECT(Name == std::string("_Z6appendPii"));
  size_t Bytes;
  int Blocks;
  OK(cudaOccupancyAvailableDynamicSMemPerBlock(&Bytes, append, 1, 32));
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&Blocks, append, 32, Bytes));
  EXPECT(Bytes >= 32 << 10 && Blocks >= 1);
}
