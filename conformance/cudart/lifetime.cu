// Calls before and after main, and in the child of a fork.

#include "harness.h"

#include <sys/wait.h>
#include <unistd.h>

static __device__ int Early = 1;
static __global__ void copyEarly(int *Out) { *Out = Early; }

// Only the case below sets the variable, so that the others start with an untouched runtime.
static struct Lasting {
  int *Number = nullptr;

  Lasting() {
    if (std::getenv("CUDART_CASE_EARLY"))
      copyEarly<<<1, 1>>>(Number = upload({0}));
  }
  ~Lasting() {
    if (!Number)
      return;
    append<<<1, 1, 0, cudaStreamPerThread>>>(Number, 3);
    EXPECT(download(Number) == Ints{123});
    OK(cudaFree(Number));
  }
} Object;

CASE(constructorsAndDestructorsMayLaunch) {
  if (!Object.Number) {
    setenv("CUDART_CASE_EARLY", "1", 1);
    execl("/proc/self/exe", "cudart", __func__, nullptr);
  }
  append<<<1, 1, 0, cudaStreamPerThread>>>(Object.Number, 2);
  OK(cudaGetLastError());
}

template <class F> static void inChild(F Body) {
  int Status = 1;
  if (fork() == 0) {
    Body();
    std::exit(0);
  }
  wait(&Status);
  EXPECT(Status == 0);
}

CASE(aChildMayStartOnlyIfItsParentHasNot) {
  inChild([] { EXPECT(download(upload({1})) == Ints{1}); });
  int *Number = upload({1});
  inChild([&] { GIVES(cudaErrorInitializationError, cudaMalloc(&Number, 4)); });
  EXPECT(download(Number) == Ints{1});
}
