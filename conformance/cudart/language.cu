// Device code that public programs have, beyond what olcc's own tests cover.

#include "harness.h"

namespace {
struct Shape {
  __device__ virtual int corners() const = 0;
};
struct Square : Shape {
  __device__ int corners() const override { return 4; }
};
} // namespace

static __device__ int twice(int Value) { return 2 * Value; }
static __device__ int (*Twice)(int) = twice;

static __global__ void callIndirectly(int *Out, int (*Function)(int)) {
  Square Own;
  Shape *volatile Any = &Own;
  *Out = Function(Any->corners());
}

CASE(functionsAreCalledThroughPointers) {
  int *Out = upload({0}), (*Function)(int);
  OK(cudaMemcpyFromSymbol(&Function, Twice, sizeof Function));
  callIndirectly<<<1, 1>>>(Out, Function);
  EXPECT(download(Out) == Ints{8});
}
