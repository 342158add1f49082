// Device code that public programs have, beyond what olcc's own tests cover.

#include "harness.h"

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

namespace cg = cooperative_groups;

static __global__ void sumInWideTiles(int *Out) {
  __shared__ cg::block_tile_memory<256> Scratch;
  auto Half = cg::tiled_partition<128>(cg::this_thread_block(Scratch));
  auto Quarter = cg::tiled_partition<64>(Half);
  int Rank = threadIdx.x, Sum = 0;
  // The halves pass different numbers of barriers.
  for (unsigned Round = 0; Round <= 2 * Half.meta_group_rank(); ++Round)
    Sum += cg::reduce(Half, Rank, cg::plus<int>());
  int Values[] = {Sum, cg::reduce(Quarter, Rank, cg::greater<int>()), Half.shfl(Rank, 70),
                  Half.any(Rank == 200) != 0};
  for (int Index = 0; Index < 4 && Half.thread_rank() == 100; ++Index)
    Out[4 * Half.meta_group_rank() + Index] = Values[Index];
}

CASE(tilesMayBeWiderThanAWarp) {
  int *Out = upload(Ints(8));
  sumInWideTiles<<<3, 256>>>(Out);
  EXPECT(download(Out, 8) == Ints{8128, 127, 70, 0, 3 * 24512, 255, 198, 1});
}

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
