// Grids, arguments and the limits of a launch.

#include "../kernels/types.h"
#include "fixture.hpp"

#include <cfenv>

using namespace cts;
using Launches = DeviceTest;

TEST_F(Launches, RunEveryThreadOnceAndTellItWhereItIs) {
  ol_symbol_handle_t Locate = kernel(load("basic"), "locate");
  uint32_t Lanes = hasExtensions() ? info<uint32_t>(Device, OLX_DEVICE_INFO_WARP_SIZE) : 32;
  const std::pair<ol_dimensions_t, ol_dimensions_t> Shapes[] = {
      {{1, 1, 1}, {1, 1, 1}},   {{1000, 1, 1}, {3, 1, 1}}, {{3, 1, 1}, {1024, 1, 1}},
      {{2, 3, 1}, {16, 16, 1}}, {{2, 3, 4}, {5, 7, 3}},    {{1, 1, 7}, {1, 1, 64}},
      {{1, 5, 1}, {1, 100, 1}}, {{2, 2, 2}, {33, 2, 2}},   {{3, 1, 2}, {8, 8, 16}}};
  for (auto [Grid, Group] : Shapes) {
    uint32_t Threads = Group.x * Group.y * Group.z, Total = Threads * Grid.x * Grid.y * Grid.z;
    Position *Out = upload(std::vector<Position>(Total + 1));
    launch(nullptr, Locate, Shape{3, Grid, Group, 0}, Out);
    std::vector<Position> Found = download(Out, Total + 1);
    for (uint32_t Index = 0; Index < Total; ++Index) {
      uint32_t T = Index % Threads, G = Index / Threads;
      const auto *Fields = reinterpret_cast<const uint32_t *>(&Found[Index]);
      ASSERT_EQ(Words(Fields, Fields + 14),
                (Words{T % Group.x, T / Group.x % Group.y, T / Group.x / Group.y, G % Grid.x,
                       G / Grid.x % Grid.y, G / Grid.x / Grid.y, Group.x, Group.y, Group.z, Grid.x,
                       Grid.y, Grid.z, T % Lanes, 1}))
          << "thread " << Index << " of " << printed(Grid) << printed(Group);
    }
    EXPECT_EQ(Found[Total].Visits, 0u);
  }
}

// A GPU may limit groups to 65535 along y and z, but not threads.
TEST_F(Launches, HaveMoreThan65535ThreadsAlongAnyAxis) {
  ol_symbol_handle_t Locate = kernel(load("basic"), "locate");
  const std::pair<ol_dimensions_t, ol_dimensions_t> Shapes[] = {{{1, 4096, 1}, {1, 16, 1}},
                                                                {{1, 1, 4096}, {1, 1, 16}}};
  for (auto [Grid, Group] : Shapes) {
    Position *Out = upload(std::vector<Position>(65536));
    launch(nullptr, Locate, Shape{3, Grid, Group, 0}, Out);
    std::vector<Position> Found = download(Out, 65536);
    auto RanOnce = [](const Position &Each) { return Each.Visits == 1; };
    EXPECT_TRUE(std::all_of(Found.begin(), Found.end(), RanOnce)) << printed(Grid);
  }
}

TEST_F(Launches, IgnoreTheDimensionsField) {
  uint32_t *Data = upload(Words(4, 1));
  for (size_t Dimensions : {size_t{0}, size_t{7}})
    run("basic", "step", Shape{Dimensions, {2, 1, 1}, {2, 1, 1}, 0}, StepArguments{Data, 4, 0});
  EXPECT_EQ(download(Data, 4), Words(4, 9));
}

namespace {

struct Mixed {
  int8_t A;
  double B;
  int16_t C;
  double *Out;
  uint8_t D;
  float E;
  int64_t F;
  uint16_t G;
};

} // namespace

TEST_F(Launches, PassArgumentsOfMixedSizeAndAlignment) {
  ol_symbol_handle_t Kernel = kernel(load("basic"), "mixed");
  Shape One = shape(1, 1);
  // Without its tail padding, as it is, and with bytes to spare; never aligned.
  for (size_t Size : {offsetof(Mixed, G) + 2, sizeof(Mixed), sizeof(Mixed) + 100}) {
    Mixed Args = {-3, 0.25, -300, upload(std::vector<double>(7)), 200, 1.5f, -(1ll << 40), 65000};
    Bytes Block(sizeof Args + 101);
    std::copy_n(reinterpret_cast<uint8_t *>(&Args), sizeof Args, &Block[1]);
    ASSERT_OL(olLaunchKernel(nullptr, Device, Kernel, &Block[1], Size, &One));
    EXPECT_EQ(download(Args.Out, 7),
              (std::vector<double>{-3, 0.25, -300, 200, 1.5, -0x1p40, 65000}));
  }
}

TEST_F(Launches, PassStructsByValue) {
  struct {
    char First;
    Pair Small;
    Record Large;
    double *Out;
  } Args = {1, {2, 0.5f}, {30, {1, 2, 3, 4, 5}, {0, 0, 100}}, allocate<double>(5)};
  run("basic", "by_value", shape(1, 5), Args);
  EXPECT_EQ(download(Args.Out, 5), (std::vector<double>{188.5, 189, 189.5, 190, 190.5}));
}

TEST_F(Launches, PassOverAlignedStructs) {
  struct {
    int *Out;
    Aligned Block;
  } Args = {allocate<int>(8), {{8, 7, 6, 5, 4, 3, 2, 1}}};
  run("basic", "over_aligned", shape(1, 8), Args);
  EXPECT_EQ(download(Args.Out, 8), (std::vector<int>{8, 7, 6, 5, 4, 3, 2, 1}));
}

TEST_F(Launches, CopyTheirArgumentsAndSizeDuringTheCall) {
  StepArguments Args = {upload(Words(64, 1)), 64, 2};
  uint32_t *Data = Args.Data;
  Shape Size = shape(2, 32);
  Gate Held(Queue);
  ASSERT_OL(
      olLaunchKernel(Queue, Device, kernel(load("basic"), "step"), &Args, sizeof Args, &Size));
  Args = {};
  Size = {};
  Held.open();
  ASSERT_OL(olSyncQueue(Queue));
  EXPECT_EQ(download(Data, 64), Words(64, 5));
}

TEST_F(Launches, WithoutAQueueWaitForNoOtherWork) {
  uint32_t *Data = upload(Words{1});
  Gate Unrelated(Queue);
  launch(nullptr, kernel(load("basic"), "step"), shape(1, 1), StepArguments{Data, 1, 1});
  EXPECT_EQ(word(Data), 4u);
}

TEST_F(Launches, FindKernelsNamedAfterLibraryFunctions) {
  uint32_t *Out = upload(Words(2));
  run("basic", "read", shape(1, 1), Out);
  run("basic", "write", shape(1, 1), Out + 1);
  EXPECT_EQ(download(Out, 2), (Words{11, 22}));
}

TEST_F(Launches, LetAThreadExitFromAnyDepth) {
  uint32_t *Out = upload(Words(6));
  run("basic", "exit_early", shape(2, 3), Out);
  EXPECT_EQ(download(Out, 6), (Words{1, 0, 1, 0, 1, 0}));
}

TEST_F(Launches, DoNotInheritOrChangeTheCallersRounding) {
  struct {
    float *Out;
    float A, B;
  } Args = {allocate<float>(4096), 1, 3};
  ol_symbol_handle_t Divide = kernel(load("basic"), "divide");
  std::fesetround(FE_DOWNWARD);
  launch(nullptr, Divide, shape(128, 32), Args);
  int After = std::fegetround();
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(After, FE_DOWNWARD);
  EXPECT_EQ(download(Args.Out, 4096), std::vector<float>(4096, 0x1.555556p-2f));
}

TEST_F(Launches, UseEveryWorkerThread) {
  NEEDS_CPU();
  restartWith("OFFLOAD_CPU_THREADS", "5");
  ASSERT_EQ(info<uint32_t>(Device, OL_DEVICE_INFO_NUM_COMPUTE_UNITS), 5u);
  for (int Round = 0; Round < 3; ++Round) {
    uint32_t *Arrived = upload(Words{0});
    run("basic", "rendezvous", shape(5, 1), Arrived);
    EXPECT_EQ(word(Arrived), 5u);
    dawdle();
  }
}

TEST_F(Launches, WithShortArgumentsAreRefused) {
  NEEDS_LEVEL_22();
  ol_symbol_handle_t Step = kernel(load("basic"), "step");
  StepArguments Args = {upload(Words{1}), 1, 1};
  Shape One = shape(1, 1);
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olLaunchKernel(Queue, Device, Step, &Args, 15, &One),
                  "16 bytes");
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olLaunchKernel(Queue, Device, Step, nullptr, 0, &One), "step");
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olLaunchKernel(Queue, Device, Step, nullptr, 16, &One), "null");
  ASSERT_OL(olSyncQueue(Queue));
  EXPECT_EQ(word(Args.Data), 1u);
  expectUsable();
}

TEST_F(Launches, MayHaveAsManyGroupsAsTheDeviceSaysAndNoMore) {
  NEEDS_EXTENSIONS();
  ol_symbol_handle_t Empty = kernel(load("basic"), "empty");
  auto Most = info<ol_dimensions_t>(Device, OLX_DEVICE_INFO_MAX_GROUPS_PER_DIMENSION);
  for (auto Axis : {&ol_dimensions_t::x, &ol_dimensions_t::y, &ol_dimensions_t::z}) {
    Shape Size = shape(1, 1);
    // A larger limit would take minutes to reach.
    Size.NumGroups.*Axis = UINT16_MAX;
    EXPECT_GE(Most.*Axis, uint32_t{UINT16_MAX});
    EXPECT_OL(olLaunchKernel(nullptr, Device, Empty, nullptr, 0, &Size));
    // After the largest number comes zero, which is refused too.
    Size.NumGroups.*Axis = Most.*Axis + 1;
    EXPECT_OL_ERROR(INVALID_SIZE, olLaunchKernel(Queue, Device, Empty, nullptr, 0, &Size),
                    "NumGroups");
  }
}

TEST_F(Launches, OfImpossibleSizesAreRefused) {
  ol_symbol_handle_t Empty = kernel(load("basic"), "empty");
  auto Most = info<uint32_t>(Device, OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE);
  auto Shared = info<uint64_t>(Device, OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE);
  const std::pair<Shape, const char *> Cases[] = {
      {shape(0, 1), "NumGroups"},
      {{2, {1, 1, 0}, {1, 1, 1}, 0}, "NumGroups"},
      {{3, {UINT32_MAX, UINT32_MAX, UINT32_MAX}, {1, 1, 1}, 0}, "NumGroups"},
      {shape(1, 0), "GroupSize"},
      {shape(1, Most + 1), "GroupSize"},
      {{2, {1, 1, 1}, {Most, 2, 1}, 0}, "GroupSize"},
      {{2, {1, 1, 1}, {1 << 16, 1 << 16, 1}, 0}, "GroupSize"},
      {shape(1, 1, Shared + 1), "DynSharedMemory"},
      {shape(1, 1, size_t{1} << 32), "DynSharedMemory"},
      {shape(1, 1, SIZE_MAX), "DynSharedMemory"}};
  for (const auto &[Size, Says] : Cases)
    EXPECT_OL_ERROR(INVALID_SIZE, olLaunchKernel(Queue, Device, Empty, nullptr, 0, &Size), Says)
        << printed(Size);
  expectUsable();
}

TEST_F(Launches, OfAVariableAreRefused) {
  ol_symbol_handle_t Counter = variable(load("globals"), "Counter");
  Shape One = shape(1, 1);
  size_t Size = 0;
  EXPECT_OL_ERROR(SYMBOL_KIND, olLaunchKernel(Queue, Device, Counter, nullptr, 0, &One), "Counter");
  EXPECT_OL_ERROR(SYMBOL_KIND, olCalculateOptimalOccupancy(Device, Counter, 0, &Size), "Counter");
}

TEST_F(Launches, OnTheWrongDeviceAreRefused) {
  NEEDS(Other, "a second device");
  ol_symbol_handle_t Empty = kernel(load("basic"), "empty");
  Shape One = shape(1, 1);
  size_t Size = 0;
  EXPECT_OL_ERROR(INVALID_DEVICE, olLaunchKernel(newQueue(Other), Device, Empty, nullptr, 0, &One),
                  "Queue");
  EXPECT_OL_ERROR(INVALID_DEVICE, olLaunchKernel(nullptr, Other, Empty, nullptr, 0, &One),
                  "Kernel");
  EXPECT_OL_ERROR(INVALID_DEVICE, olCalculateOptimalOccupancy(Other, Empty, 0, &Size), "Kernel");
}

TEST_F(Launches, AtTheSuggestedOccupancyWork) {
  ol_symbol_handle_t Step = kernel(load("basic"), "step");
  size_t Threads = 0;
  ASSERT_OL(olCalculateOptimalOccupancy(Device, Step, 1024, &Threads));
  uint32_t *Data = upload(Words(Threads, 1)), Count = Threads;
  launch(nullptr, Step, shape(1, Count, 1024), StepArguments{Data, Count, 0});
  EXPECT_EQ(download(Data, Threads), Words(Threads, 3));
  EXPECT_OL_ERROR(INVALID_SIZE, olCalculateOptimalOccupancy(Device, Step, 1 << 30, &Threads),
                  "SharedMemory");
}
