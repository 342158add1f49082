// This file is compiled with --default-stream per-thread, and the others are not.

#include "graphs.h"

// A namesake of the kernel in launches.cu.
static __global__ void own(int *Number) { *Number = 2; }
void launchOtherOwn(int *Number) {
  own<<<1, 1>>>(Number);
  OK(cudaStreamSynchronize(nullptr));
}

CASE(theNullStreamIsEachThreadsOwn) {
  int *Number, Value = 1;
  OK(cudaMalloc(&Number, sizeof Value));
  Gate Held(cudaStreamPerThread);
  GIVES(cudaErrorNotReady, cudaStreamQuery(nullptr));
  std::thread([&] {
    OK(cudaMemcpy(Number, &Value, sizeof Value, cudaMemcpyHostToDevice));
    append<<<1, 1>>>(Number, 2);
    OK(cudaMemcpy(&Value, Number, sizeof Value, cudaMemcpyDeviceToHost));
  }).join();
  EXPECT(Value == 12);
}

CASE(theNullStreamOfAThreadCanBeCaptured) {
  int *Number = upload({5});
  cudaGraph_t Graph = captured(nullptr, [&] { append<<<1, 1>>>(Number, 7); });
  EXPECT(download(Number) == Ints{5} && outcome(instantiate(Graph), Number) == 7);
}
