// Cooperative groups, and the primitives of pipelines and barriers.

#include "harness.h"

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_awbarrier_primitives.h>
#include <cuda_pipeline_primitives.h>
#include <numeric>

namespace cg = cooperative_groups;

// Each round moves every value on by a block and a thread, and adds one to it.
static __global__ void rotate(int *Values, int Rounds) {
  cg::grid_group Grid = cg::this_grid();
  for (int Round = 0; Round < Rounds; ++Round) {
    int Own = Values[Grid.thread_rank()];
    auto Token = Grid.barrier_arrive();
    Own += Grid.is_valid();
    Grid.barrier_wait(std::move(Token));
    Values[(Grid.thread_rank() + blockDim.x + 1) % Grid.size()] = Own;
    Grid.sync();
  }
}

template <class Kernel> static int residentBlocks(Kernel Function, int Threads) {
  int Each;
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&Each, Function, Threads, 0));
  return min(Each * properties().multiProcessorCount, 5);
}

CASE(eachCooperativeLaunchHasABarrierOfItsOwn) {
  NEEDS(properties().cooperativeLaunch, "cooperative launches");
  int Threads = 48, Rounds = 7, Launches = 3, Most = residentBlocks(rotate, Threads);
  // The streams run one kernel at once, with grids of different sizes.
  const Ints Blocks = {Most, max(Most - 1, 1), Most};
  std::vector<int *> Memory;
  std::vector<cudaStream_t> Streams;
  for (int Count : Blocks) {
    Ints Ranks(Count * Threads);
    std::iota(Ranks.begin(), Ranks.end(), 0);
    Memory.push_back(upload(Ranks));
    Streams.push_back(newStream());
  }
  for (int Launch = 0; Launch < 3 * Launches; ++Launch) {
    void *Arguments[] = {&Memory[Launch % 3], &Rounds};
    OK(cudaLaunchCooperativeKernel(rotate, Blocks[Launch % 3], Threads, Arguments, 0,
                                   Streams[Launch % 3]));
  }
  for (int Stream = 0; Stream < 3; ++Stream) {
    int Size = Blocks[Stream] * Threads, Steps = Launches * Rounds;
    Ints Values = download(Memory[Stream], Size);
    for (int Rank = 0; Rank < Size; ++Rank)
      EXPECT(Values[(Rank + Steps * (Threads + 1)) % Size] == Rank + Steps);
  }
}

static __global__ void syncIfAsked(int *IsValid, bool Syncs) {
  *IsValid = cg::this_grid().is_valid();
  if (Syncs)
    cg::sync(cg::this_grid());
}

CASE(aPlainLaunchFailsAtTheBarrierOfItsGrid) {
  int *IsValid = upload({7});
  syncIfAsked<<<1, 1>>>(IsValid, false);
  EXPECT(download(IsValid) == Ints{0});
  syncIfAsked<<<1, 1>>>(IsValid, true);
  OK(cudaGetLastError());
  EXPECT(cudaDeviceSynchronize() != cudaSuccess);
}

// Kernels that wait in several places take long to compile.
#ifdef LONG_FORM
// Gives each thread the sum of the group's values.
static __device__ int sumOf(const cg::thread_group &Group, int *Total, int Value) {
  atomicAdd(Total, Value);
  Group.sync();
  return atomicAdd(Total, 0);
}

static __global__ void sumInAnyGroup(int *Totals, int *Wrong) {
  __shared__ cg::block_tile_memory<128> Scratch;
  cg::thread_block Block = cg::this_thread_block(Scratch);
  int *Own = Totals + 1 + 3 * blockIdx.x;
  atomicAdd(Wrong, sumOf(cg::this_grid(), Totals, 1) != 128 * gridDim.x);
  atomicAdd(Wrong, sumOf(Block, Own, 2) != 256);
  atomicAdd(Wrong, sumOf(cg::tiled_partition<64>(Block), Own + 1 + threadIdx.x / 64, 3) != 192);
}

CASE(aThreadGroupHoldsAnyGroup) {
  NEEDS(properties().cooperativeLaunch, "cooperative launches");
  int *Totals = upload(Ints(16)), *Wrong = upload({0});
  void *Arguments[] = {&Totals, &Wrong};
  OK(cudaLaunchCooperativeKernel(sumInAnyGroup, residentBlocks(sumInAnyGroup, 128), 128,
                                 Arguments));
  EXPECT(download(Wrong) == Ints{0} && download(Totals, 4)[3] == 192);
}
#endif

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

// Keeps the greatest line at which a thread has found a statement false.
#define HOLDS(...) atomicMax(Wrong, (__VA_ARGS__) ? 0 : __LINE__)

static void expectNothing(const int *Wrong) {
  int Line = download(Wrong)[0];
  expect(Line == 0, "a kernel's statement", "false", __FILE__, Line);
}

#ifdef LONG_FORM
static __global__ void scanAndPartition(int *Wrong) {
  __shared__ cg::block_tile_memory<256> Scratch;
  __shared__ int Stored[2];
  cg::thread_block Block = cg::this_thread_block(Scratch);
  auto Wide = cg::tiled_partition<128>(Block);
  int Rank = Wide.thread_rank(), Lane = Rank % 32;
  HOLDS(cg::inclusive_scan(Wide, Rank) == Rank * (Rank + 1) / 2);
  HOLDS(cg::exclusive_scan(Wide, Rank) == Rank * (Rank - 1) / 2);
  HOLDS(cg::inclusive_scan(Wide, abs(Rank - 40), cg::less<int>()) == max(40 - Rank, 0));
  HOLDS(cg::invoke_one_broadcast(
            Wide, [](int Half) { return Half + 0.5; }, threadIdx.x / 128) ==
        threadIdx.x / 128 + 0.5);
  cg::reduce_store_async(Wide, Stored + Wide.meta_group_rank(), int(threadIdx.x), cg::plus<int>());
  Block.barrier_wait(Block.barrier_arrive());
  HOLDS(Stored[0] == 8128 && Stored[1] == 24512);

  auto Third = cg::labeled_partition(cg::tiled_partition<32>(Block), Lane % 3);
  HOLDS(Third.meta_group_size() == 3 && Third.thread_rank() == Lane / 3);
  cg::coalesced_group Four = cg::tiled_partition(Third, 4);
  HOLDS(Four.meta_group_rank() == Lane / 12 && Four.shfl(Lane, 0) == Lane / 12 * 12 + Lane % 3);
}

CASE(tilesScanAndSplit) {
  int *Wrong = upload({0});
  scanAndPartition<<<2, 256>>>(Wrong);
  expectNothing(Wrong);
}
#endif

static __global__ void copyTogether(const int *Ranks, int *Wrong) {
  __shared__ __align__(16) int Copy[256];
  __shared__ __mbarrier_t Barrier;
  cg::thread_block Block = cg::this_thread_block();
  int Rank = threadIdx.x, Other = 63 - Rank;
  Copy[Rank] = Copy[64 + Rank] = -1;
  cg::invoke_one(Block, [&] { __mbarrier_init(&Barrier, 64); });
  Block.sync();

  cg::memcpy_async(Block, Copy, 50, Ranks, 70);
  cg::memcpy_async(Block, (char *)(Copy + 64), (const char *)Ranks, 41);
  cg::wait(Block);
  HOLDS(Copy[Other] == (Other < 50 ? Other : -1));
  HOLDS(Copy[64 + Other] == (Other < 10 ? Other : Other == 10 ? ~255 | 10 : -1));

  // After the second phase, half of the threads leave.
  for (int Phase = 0; Phase < (Rank % 2 ? 4 : 2); ++Phase) {
    if (Phase % 2 == 1) {
      __pipeline_memcpy_async(Copy + 4 * Rank, Ranks + 4 * Rank + 4 * Phase, 16, 4);
      __pipeline_commit();
      __pipeline_wait_prior(0);
    }
    if (Phase == 1 && Rank % 2 == 0)
      return (void)__mbarrier_arrive_and_drop(&Barrier);
    __mbarrier_token_t Token = __mbarrier_arrive(&Barrier);
    while (!__mbarrier_test_wait(&Barrier, Token)) {
    }
    int *Seen = Copy + 4 * (Other | 1);
    if (Phase % 2 == 1)
      HOLDS(Seen[2] == Seen - Copy + 4 * Phase + 2 && Seen[3] == 0);
  }
}

CASE(copiesAreThereAfterTheirWaits) {
  Ints Ranks(512);
  std::iota(Ranks.begin(), Ranks.end(), 0);
  int *Wrong = upload({0});
  copyTogether<<<2, 64>>>(upload(Ranks), Wrong);
  expectNothing(Wrong);
}
