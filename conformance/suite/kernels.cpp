// What the threads of a group and the lanes of a warp do together.

#include "../kernels/types.h"
#include "fixture.hpp"

#include <algorithm>
#include <numeric>

using namespace cts;

class Kernels : public DeviceTest {
protected:
  void checkLanes(uint32_t Threads, uint64_t Taking);
};

// The arguments of several kernels.
struct WithCount {
  uint32_t *Data;
  uint32_t Count;
};

static Words scrambled(size_t Count) {
  Words Values(Count);
  for (uint32_t Index = 0; Index < Count; ++Index)
    Values[Index] = Index * 2654435761u >> 20;
  return Values;
}

TEST_F(Kernels, StaticSharedMemoryBelongsToOneGroup) {
  for (uint32_t Threads : {1, 31, 100, 256}) {
    Words Expected = scrambled(Threads * 37);
    uint32_t *Data = upload(Expected);
    run("groups", "reverse", shape(37, Threads), Data);
    for (auto Group = Expected.begin(); Group != Expected.end(); Group += Threads)
      std::reverse(Group, Group + Threads);
    EXPECT_EQ(download(Data, Expected.size()), Expected) << Threads;
  }
}

TEST_F(Kernels, BarriersWorkInLoops) {
  for (uint32_t Threads : {1, 48, 1000, 1024}) {
    Words Expected = scrambled(Threads * 5);
    uint32_t *Data = upload(Expected);
    run("groups", "scan", shape(5, Threads, Threads * 4), Data);
    for (auto Group = Expected.begin(); Group != Expected.end(); Group += Threads)
      std::partial_sum(Group, Group + Threads, Group);
    EXPECT_EQ(download(Data, Expected.size()), Expected) << Threads;
  }
}

TEST_F(Kernels, BothKindsOfSharedMemoryFitUpToTheLimit) {
  auto Limit = info<uint64_t>(Device, OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE);
  ol_symbol_handle_t Kernel = kernel(load("groups"), "both_kinds");
  uint32_t Most = Limit / 4 - SHARED_WORDS;
  for (uint32_t Count : {1u, Most, 1000u}) {
    WithCount Args = {upload(Words(3)), Count};
    launch(nullptr, Kernel, shape(3, 96, Count * 4), Args);
    uint32_t Dynamic = uint64_t{Count} * (Count - 1) / 2;
    EXPECT_EQ(download(Args.Data, 3),
              (Words{Dynamic, Dynamic + SHARED_WORDS, Dynamic + 2 * SHARED_WORDS}));
  }
  WithCount Args = {upload(Words(1)), 0};
  Shape TooMuch = shape(1, 1, Most * 4 + 1);
  EXPECT_OL_ERROR(INVALID_SIZE, olLaunchKernel(Queue, Device, Kernel, &Args, sizeof Args, &TooMuch),
                  "declares 1024");
}

TEST_F(Kernels, ReturnedThreadsDoNotCountAtBarriers) {
  Words Expected(128);
  uint32_t *Out = upload(Expected);
  run("groups", "barrier_after_return", shape(1, 128), WithCount{Out, 70});
  for (uint32_t Id = 0; Id < 70; ++Id)
    Expected[Id] = (69 - Id) * (69 - Id);
  EXPECT_EQ(download(Out, 128), Expected);
}

TEST_F(Kernels, PointersKnowTheirAddressSpace) {
  uint32_t *Out = upload(Words(3, 9));
  run("groups", "address_spaces", shape(1, 1), Out);
  EXPECT_EQ(download(Out, 3), (Words{1, 2, 0}));
}

TEST_F(Kernels, GlobalAtomicsLoseNoUpdate) {
  constexpr uint64_t Count = 300 * 100;
  Totals *Out = upload(std::vector<Totals>(1));
  run("groups", "tally", shape(300, 100), Out);
  Totals Found = download(Out, 1)[0];
  EXPECT_EQ(Found.Count, Count);
  EXPECT_EQ(Found.Sum64, Count * (Count - 1) / 2 << 20);
  EXPECT_EQ(Found.Bits, 0x7fffffffu);
  EXPECT_EQ(Found.Highest, static_cast<int32_t>(Count) - 101);
  EXPECT_EQ(Found.Lowest, -100);
  EXPECT_EQ(Found.FloatSum, Count * 0.5);
  EXPECT_EQ(Found.Swapped, Count * 2);
}

TEST_F(Kernels, SharedAtomicsLoseNoUpdate) {
  Words Values = scrambled(50 * 200), Expected(HISTOGRAM_BINS);
  uint32_t *Args[] = {upload(Values), upload(Expected)};
  run("groups", "histogram", shape(50, 200), Args);
  for (uint32_t Value : Values)
    ++Expected[Value % HISTOGRAM_BINS];
  EXPECT_EQ(download(Args[1], HISTOGRAM_BINS), Expected);
}

void Kernels::checkLanes(uint32_t Threads, uint64_t Taking) {
  struct {
    LaneResults *Out;
    uint64_t Taking;
  } Args = {upload(std::vector<LaneResults>(Threads)), Taking};
  run("lanes", "lanes", shape(1, Threads), Args);
  std::vector<LaneResults> All = download(Args.Out, Threads);
  uint32_t Lanes = hasExtensions() ? info<uint32_t>(Device, OLX_DEVICE_INFO_WARP_SIZE) : 32;
  for (uint32_t Thread = 0; Thread < Threads; ++Thread) {
    SCOPED_TRACE("thread " + std::to_string(Thread));
    const LaneResults &Found = All[Thread];
    uint32_t Lane = Thread % Lanes, Warp = Thread - Lane;
    ASSERT_EQ(Found.Lanes, Taking >> Lane & 1 ? Lanes : 0);
    if (Found.Lanes == 0)
      continue;
    Words Active;
    for (uint32_t Each = 0; Each < Lanes && Warp + Each < Threads; ++Each)
      if (Taking >> Each & 1)
        Active.push_back(Each);
    auto value = [&](uint32_t Of) { return (Warp + Of) * 3 + 1; };
    auto wide = [&](uint32_t Of) { return uint64_t{value(Of)} << 33 | Of; };
    auto sum = [&](auto Term) {
      return std::accumulate(Active.begin(), Active.end(), uint64_t{0},
                             [&](uint64_t Sum, uint32_t Of) { return Sum + Term(Of); });
    };
    auto where = [&](auto Holds) {
      return sum([&](uint32_t Of) { return uint64_t{Holds(Of)} << Of; });
    };
    auto Later = std::upper_bound(Active.begin(), Active.end(), Lane);
    uint32_t First = Active[0], Next = Later == Active.end() ? First : *Later;
    uint64_t Mask = where([](uint32_t) { return true; });

    ASSERT_EQ(Found.Mask, Mask);
    EXPECT_EQ(Found.Ballot, where([&](uint32_t Of) { return value(Of) % 2 == 1; }));
    EXPECT_EQ(std::tuple(Found.FirstLane, Found.IsFirst), std::tuple(First, Lane == First));
    EXPECT_EQ(std::tuple(Found.First, Found.First64, Found.FirstFloat, Found.FirstDouble),
              std::tuple(value(First), wide(First), value(First) / 2.0, value(First) / 4.0));
    EXPECT_EQ(std::tuple(Found.Rotated, Found.Rotated64, Found.RotatedFloat, Found.RotatedDouble),
              std::tuple(value(Next), wide(Next), value(Next) / 2.0, value(Next) / 4.0));
    EXPECT_EQ(Found.MatchAny, where([&](uint32_t Of) { return Of % 3 == Lane % 3; }));
    EXPECT_EQ(Found.MatchAny64, where([&](uint32_t Of) { return Of % 5 == Lane % 5; }));
    EXPECT_EQ(Found.MatchAll, Mask);
    EXPECT_EQ(Found.MatchAll64, Active.size() == 1 ? Mask : 0);
    EXPECT_EQ(Found.Sum, sum(value));
    EXPECT_EQ(Found.Scan, sum([&](uint32_t Of) { return Of <= Lane ? value(Of) : 0; }));
    auto Total = static_cast<double>(sum(value));
    EXPECT_EQ(std::tuple(Found.Sum64, Found.SumFloat, Found.SumDouble),
              std::tuple(sum(wide), Total / 2, Total / 4));
    if (Active.size() == Lanes)
      EXPECT_EQ(Found.InSegment, value(Lane / 8 * 8 + 1));
  }
}

TEST_F(Kernels, LaneOperationsInWholeWarps) { checkLanes(128, ~uint64_t{0}); }

TEST_F(Kernels, LaneOperationsUnderDivergence) { checkLanes(128, 0x5a0f00365a0f0036); }

TEST_F(Kernels, LaneOperationsWithLanesFarApart) { checkLanes(64, 1 | uint64_t{1} << 40); }

TEST_F(Kernels, LaneOperationsInAPartialWarp) { checkLanes(64 + 11, 0x0000040500000405); }
