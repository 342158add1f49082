// The kinds of memory, and variables.

#include "harness.h"

static cudaPointerAttributes attributesOf(const void *Pointer) {
  cudaPointerAttributes Attributes;
  OK(cudaPointerGetAttributes(&Attributes, Pointer));
  return Attributes;
}

CASE(eachKindOfMemoryIsToldApartAndFreedByItsOwnCall) {
  int *Device, *Pinned, *Managed, Own;
  OK(cudaMalloc(&Device, 8));
  OK(cudaHostAlloc(&Pinned, 8, cudaHostAllocPortable));
  OK(cudaMallocManaged(&Managed, 8));
  EXPECT(attributesOf(Device + 1).type == cudaMemoryTypeDevice &&
         !attributesOf(Device).hostPointer);
  EXPECT(attributesOf(Device + 1).devicePointer == Device + 1 && attributesOf(Device).device == 0);
  EXPECT(attributesOf(Pinned).type == cudaMemoryTypeHost);
  EXPECT(attributesOf(Managed).type == cudaMemoryTypeManaged);
  EXPECT(attributesOf(&Own).type == cudaMemoryTypeUnregistered);
  unsigned Flags;
  OK(cudaHostGetFlags(&Flags, Pinned + 1));
  EXPECT((Flags & cudaHostAllocPortable) != 0);
  GIVES(cudaErrorInvalidValue, cudaFree(Pinned));
  GIVES(cudaErrorInvalidValue, cudaFree(Device + 1));
  GIVES(cudaErrorInvalidValue, cudaFreeHost(Device));
  OK(cudaFree(Device));
  GIVES(cudaErrorInvalidValue, cudaFree(Device));
  OK(cudaFreeHost(Pinned));
  OK(cudaFree(Managed));
  OK(cudaFree(nullptr));
}

CASE(noBytesGiveNullAndTooManyAnError) {
  void *Memory = &Memory;
  OK(cudaMalloc(&Memory, 0));
  EXPECT(Memory == nullptr);
  GIVES(cudaErrorMemoryAllocation, cudaMalloc(&Memory, size_t(1) << 50));
  GIVES(cudaErrorInvalidValue, cudaMalloc(nullptr, 4));
  EXPECT(download(upload({5})) == Ints{5});
}

CASE(kernelsUseRegisteredMemory) {
  static int Own[2048] = {1};
  int *Seen;
  OK(cudaHostRegister(Own, sizeof Own, cudaHostRegisterMapped));
  GIVES(cudaErrorHostMemoryAlreadyRegistered, cudaHostRegister(Own + 1, 4, 0));
  OK(cudaHostGetDevicePointer(&Seen, Own, 0));
  append<<<1, 1>>>(Seen, 2);
  OK(cudaDeviceSynchronize());
  EXPECT(Own[0] == 12);
  OK(cudaHostUnregister(Own));
  GIVES(cudaErrorHostMemoryNotRegistered, cudaHostUnregister(Own));
}

CASE(managedMemoryTakesHints) {
  int *Managed;
  cudaStream_t Stream = newStream();
  OK(cudaMallocManaged(&Managed, sizeof(int)));
  *Managed = 1;
  OK(cudaStreamAttachMemAsync(Stream, Managed));
#if CUDART_VERSION < 13000
  OK(cudaMemAdvise(Managed, sizeof(int), cudaMemAdviseSetPreferredLocation, 0));
  OK(cudaMemPrefetchAsync(Managed, sizeof(int), 0, Stream));
  GIVES(cudaErrorInvalidValue, cudaMemPrefetchAsync(upload({0}), 4, cudaCpuDeviceId, Stream));
#endif
  append<<<1, 1, 0, Stream>>>(Managed, 2);
  OK(cudaStreamSynchronize(Stream));
  EXPECT(*Managed == 12);
}

CASE(aFreeWaitsForTheDevice) {
  int *Memory = upload({1});
  EXPECT(waitsFor(newStream(), [&] { OK(cudaFree(Memory)); }));
}

CASE(streamOrderedMemoryOutlivesItsFree) {
  cudaStream_t Stream = newStream(cudaStreamNonBlocking);
  cudaMemPool_t Pool;
  unsigned long long Threshold = 1 << 20, Read = 0;
  OK(cudaDeviceGetDefaultMemPool(&Pool, 0));
  OK(cudaMemPoolSetAttribute(Pool, cudaMemPoolAttrReleaseThreshold, &Threshold));
  OK(cudaMemPoolGetAttribute(Pool, cudaMemPoolAttrReleaseThreshold, &Read));
  EXPECT(Read == Threshold);
  int *Results = upload(Ints(4)), *Memory;
  Gate Held(Stream);
  for (int Round = 0; Round < 4; ++Round) {
    OK(Round % 2 ? cudaMallocAsync(&Memory, 4, Stream) : cudaMallocAsync(&Memory, 4, Pool, Stream));
    OK(cudaMemsetAsync(Memory, 0, 4, Stream));
    append<<<1, 1, 0, Stream>>>(Memory, Round + 1);
    OK(cudaMemcpyAsync(Results + Round, Memory, 4, cudaMemcpyDeviceToDevice, Stream));
    OK(cudaFreeAsync(Memory, Stream));
  }
  Held.open();
  OK(cudaStreamSynchronize(Stream));
  EXPECT(download(Results, 4) == Ints{1, 2, 3, 4});
  OK(cudaMemPoolTrimTo(Pool, 0));
}

__constant__ int Weights[3] = {1, 2, 3};
static __device__ int Total;
namespace {
__constant__ int Scale;
}

static __global__ void weigh() { Total = Scale * (Weights[0] + Weights[1] + Weights[2]); }

CASE(variablesAreCopiedWithinTheirBounds) {
  int Value = 10, *Address;
  size_t Size;
  OK(cudaMemcpyToSymbol(Scale, &Value, sizeof Value));
  OK(cudaMemcpyToSymbolAsync(Weights, &Value, sizeof Value, 2 * sizeof(int)));
  weigh<<<1, 1>>>();
  OK(cudaMemcpyFromSymbol(&Value, Total, sizeof Value));
  EXPECT(Value == 130);
  OK(cudaGetSymbolSize(&Size, Weights));
  OK(cudaGetSymbolAddress((void **)&Address, Weights));
  EXPECT(Size == 12 && download(Address, 3) == Ints{1, 2, 10});
  GIVES(cudaErrorInvalidValue, cudaMemcpyToSymbol(Weights, &Value, 4, 12));
  GIVES(cudaErrorInvalidSymbol, cudaMemcpyToSymbol(Size, &Value, 4));
  GIVES(cudaErrorInvalidMemcpyDirection,
        cudaMemcpyToSymbol(Total, &Value, 4, 0, cudaMemcpyDeviceToHost));
}

__managed__ int Counts[3] = {1, 2, 3};
static __device__ __managed__ int Sum;

static __global__ void sumCounts(int *Also) {
  int *Parts[] = {&Counts[0], &Counts[2], Also};
  atomicAdd(&Sum, *Parts[threadIdx.x]);
}

CASE(managedVariablesAreTheHostsAndTheDevices) {
  EXPECT(Counts[1] == 2);
  int *Ends[] = {&Counts[0], &Counts[2]}, Value = 300;
  *Ends[0] = 10;
  OK(cudaMemcpyToSymbol(Counts, &Value, sizeof Value, 2 * sizeof(int)));
  sumCounts<<<1, 3>>>(&Counts[1]);
  OK(cudaDeviceSynchronize());
  EXPECT(Sum == 312 && attributesOf(&Sum).type == cudaMemoryTypeManaged);
}

CASE(aPoolIsCurrentUntilItIsDestroyed) {
  cudaMemPoolProps Properties = {};
  Properties.allocType = cudaMemAllocationTypePinned;
  Properties.location = {cudaMemLocationTypeDevice, 0};
  cudaMemPool_t Own, Default, Current;
  OK(cudaMemPoolCreate(&Own, &Properties));
  OK(cudaDeviceGetDefaultMemPool(&Default, 0));
  OK(cudaDeviceSetMemPool(0, Own));
  OK(cudaDeviceGetMemPool(&Current, 0));
  EXPECT(Current == Own && Own != Default);
  int *Number;
  OK(cudaMallocFromPoolAsync(&Number, sizeof(int), Own, nullptr));
  OK(cudaMemPoolDestroy(Own));
  OK(cudaMemset(Number, 1, sizeof(int)));
  EXPECT(download(Number) == Ints{0x01010101});
  OK(cudaDeviceGetMemPool(&Current, 0));
  EXPECT(Current == Default);
  GIVES(cudaErrorInvalidValue, cudaMemPoolDestroy(Default));
}
