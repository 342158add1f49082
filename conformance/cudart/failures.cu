// A kernel's failure is sticky.

#include "harness.h"

static __global__ void trap() { __trap(); }

CASE(aBadAddressFailsEveryLaterCall) {
  int *Good = upload({0});
  cudaStream_t Other = newStream(cudaStreamNonBlocking);
  append<<<1, 1>>>(nullptr, 1);
  GIVES(cudaErrorIllegalAddress, cudaDeviceSynchronize());
  GIVES(cudaErrorIllegalAddress, cudaGetLastError());
  std::thread([&] {
    void *Memory;
    GIVES(cudaErrorIllegalAddress, cudaMalloc(&Memory, 4));
    GIVES(cudaErrorIllegalAddress, cudaStreamSynchronize(Other));
    GIVES(cudaErrorIllegalAddress, cudaMemset(Good, 0, 4));
  }).join();
  append<<<1, 1>>>(Good, 1);
  GIVES(cudaErrorIllegalAddress, cudaGetLastError());
}

CASE(aTrapInADestroyedStreamIsNotLost) {
  cudaStream_t Stream = newStream(cudaStreamNonBlocking);
  trap<<<1, 1, 0, Stream>>>();
  cudaStreamDestroy(Stream);
  GIVES(cudaErrorLaunchFailure, cudaDeviceSynchronize());
}

CASE(aQueryHearsOfATrap) {
  trap<<<1, 1>>>();
  cudaError_t Status;
  while ((Status = cudaStreamQuery(nullptr)) == cudaErrorNotReady)
    std::this_thread::yield();
  GIVES(cudaErrorLaunchFailure, Status);
}

CASE(aHostFunctionBehindATrapDoesNotRun) {
  Gate Held(nullptr);
  trap<<<1, 1>>>();
  OK(cudaLaunchHostFunc(nullptr, [](void *) { EXPECT(false); }, nullptr));
  Held.open();
  GIVES(cudaErrorLaunchFailure, cudaDeviceSynchronize());
}
