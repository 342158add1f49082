// What the cases of arrays, textures and surfaces share.

#pragma once

#include "harness.h"
#include <algorithm>
#include <numeric>

using Floats = std::vector<float>;

// Counts up from `First`.
inline Floats ramp(size_t Count, float First = 0) {
  Floats Values(Count);
  std::iota(Values.begin(), Values.end(), First);
  return Values;
}

template <class T> void store(cudaArray_t Array, std::vector<T> Texels) {
  cudaExtent Size;
  OK(cudaArrayGetInfo(nullptr, &Size, nullptr, Array));
  cudaMemcpy3DParms Copy = {};
  Copy.extent = {Size.width, std::max<size_t>(Size.height, 1), std::max<size_t>(Size.depth, 1)};
  Copy.srcPtr = {Texels.data(), Size.width * sizeof(T), Size.width, Copy.extent.height};
  Copy.dstArray = Array;
  Copy.kind = cudaMemcpyHostToDevice;
  EXPECT(Texels.size() == Size.width * Copy.extent.height * Copy.extent.depth);
  OK(cudaMemcpy3D(&Copy));
}

template <class T>
cudaArray_t newArray(const std::vector<T> &Texels, cudaExtent Size, unsigned Flags = 0,
                     cudaChannelFormatDesc Format = cudaCreateChannelDesc<T>()) {
  cudaArray_t Array;
  OK(cudaMalloc3DArray(&Array, &Format, Size, Flags));
  store(Array, Texels);
  return Array;
}

inline cudaResourceDesc resourceOf(cudaArray_t Array) {
  cudaResourceDesc Resource = {};
  Resource.resType = cudaResourceTypeArray;
  Resource.res.array.array = Array;
  return Resource;
}

template <class T, class F> __global__ void tabulate(T *Out, int Count, F Function) {
  int Index = blockIdx.x * blockDim.x + threadIdx.x;
  if (Index < Count)
    Out[Index] = Function(Index);
}

// What a function gives on the device for each index.
template <class T = float, class F> std::vector<T> evaluate(int Count, F Function) {
  T *Out;
  OK(cudaMallocManaged(&Out, Count * sizeof(T)));
  tabulate<<<(Count + 63) / 64, 64>>>(Out, Count, Function);
  OK(cudaDeviceSynchronize());
  std::vector<T> Values(Out, Out + Count);
  OK(cudaFree(Out));
  return Values;
}
