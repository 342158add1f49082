// Which work a freed block waits for, and allocations that wait for it to come back.

#include "fixture.hpp"

#include <atomic>
#include <sys/resource.h>

using namespace cts;

class Releases : public ExtensionTest {
protected:
  void SetUp() override {
    ExtensionTest::SetUp();
    if (IsSkipped())
      return;
    // No page of it is touched. On a GPU two do not fit, and on the CPU one is as much as may be
    // pending before an allocation waits.
    Large = info<uint64_t>(Device, OL_DEVICE_INFO_GLOBAL_MEM_SIZE) / 10 * (isGpu() ? 6 : 3);
    Empty = kernel(load("basic"), "empty");
  }

  bool isGpu() const { return Type == OL_DEVICE_TYPE_GPU; }

  // A small block that is free for reuse is the next to be handed out.
  bool isReusedAfterFree(char *Block) {
    REQUIRE_OL(olMemFree(Block));
    for (int Try = 0; Try < 100; ++Try)
      if (allocate<char>(Small) == Block)
        return true;
    return false;
  }

  static constexpr size_t Small = 64 << 10;
  size_t Large = 0;
  ol_symbol_handle_t Empty = nullptr;
};

// Memory checkers keep freed blocks from reuse on the CPU, so these look at a GPU's cache.
#define NEEDS_CACHE() NEEDS(isGpu(), "a driver")

TEST_F(Releases, DoNotWaitForWorkFromBeforeTheAllocation) {
  NEEDS_CACHE();
  Gate Blocked(Queue);
  launch(Queue, Empty, shape(1, 1), char{});
  EXPECT_TRUE(isReusedAfterFree(allocate<char>(Small)));
}

TEST_F(Releases, DoNotWaitForWorkThatCannotReachThem) {
  NEEDS_CACHE();
  char *Block = allocate<char>(Small), *Another = allocate<char>(1);
  ol_queue_handle_t OnHost = newQueue(Host);
  Gate First(OnHost), Second(Queue);
  Shape One = shape(1, 1);
  ASSERT_OL(olLaunchKernel(OnHost, Host, kernel(load("basic", Host), "empty"), nullptr, 0, &One));
  ASSERT_OL(olMemFill(Queue, Another, 1, "x", 1));
  EXPECT_TRUE(isReusedAfterFree(Block));
}

TEST_F(Releases, DoNotWaitForLaterWorkInTheSameQueue) {
  NEEDS_CACHE();
  char *Block = allocate<char>(Small);
  launch(Queue, Empty, shape(1, 1), char{});
  Gate Blocked(Queue);
  Blocked.waitUntilReached();
  EXPECT_TRUE(isReusedAfterFree(Block));
}

TEST_F(Releases, DoNotWaitForEachOther) {
  NEEDS_CACHE();
  char *Kept = allocate<char>(Small);
  Gate Blocked(Queue);
  launch(Queue, Empty, shape(1, 1), char{});
  EXPECT_FALSE(isReusedAfterFree(Kept));
  EXPECT_TRUE(isReusedAfterFree(allocate<char>(Small)));
}

TEST_F(Releases, DoNotWaitForAnotherContext) {
  NEEDS_CACHE();
  ol_context_handle_t Context = nullptr;
  void *First = nullptr, *Second = nullptr;
  ASSERT_OL(olxCreateContext(1, &Device, &Context));
  ASSERT_OL(olxContextMemAlloc(Context, Device, OL_ALLOC_TYPE_DEVICE, Small, &First));
  Gate Blocked(Queue);
  launch(Queue, Empty, shape(1, 1), char{});
  ASSERT_OL(olxContextMemFree(Context, First));
  ASSERT_OL(olxContextMemAlloc(Context, Device, OL_ALLOC_TYPE_DEVICE, Small, &Second));
  EXPECT_EQ(First, Second);
}

TEST_F(Releases, WaitForAHostFunctionThatCanReachThem) {
  auto *Doomed = allocate<uint32_t>(256, OL_ALLOC_TYPE_HOST);
  ol_queue_handle_t OnHost = newQueue(Host);
  Gate Blocked(OnHost);
  enqueue(OnHost, [=] { *Doomed = 0xbad; });
  ASSERT_OL(olMemFree(Doomed));
  auto *Fresh = allocate<uint32_t>(256, OL_ALLOC_TYPE_HOST);
  *Fresh = 5;
  Blocked.open();
  ASSERT_OL(olSyncQueue(OnHost));
  EXPECT_NE(Fresh, Doomed);
  EXPECT_EQ(*Fresh, 5u);
}

// The gate comes before the allocation, so that only the command can keep the block.
TEST_F(Releases, WaitForAKernelOrAFillBehindOlderWork) {
  ol_symbol_handle_t Step = kernel(load("basic"), "step");
  for (bool ByKernel : {true, false}) {
    Gate Blocked(Queue);
    Blocked.waitUntilReached();
    char *Block = allocate<char>(Small);
    if (ByKernel)
      launch(Queue, Step, shape(1, 1), StepArguments{reinterpret_cast<uint32_t *>(Block), 1, 1});
    else
      ASSERT_OL(olMemFill(Queue, Block, 1, "x", Small));
    EXPECT_FALSE(isReusedAfterFree(Block)) << ByKernel;
  }
}

// The CPU's heap need not hand out a freed address again. But it unmaps a block of this size at
// once.
TEST_F(Releases, LeaveAHugeBlockMappedForAKernel) {
  ol_symbol_handle_t Step = kernel(load("basic"), "step");
  Gate Blocked(Queue);
  Blocked.waitUntilReached();
  auto *Block = allocate<uint32_t>(16 << 20);
  launch(Queue, Step, shape(1, 1), StepArguments{Block, 1, 1});
  ASSERT_OL(olMemFree(Block));
  Blocked.open();
  EXPECT_OL(olSyncQueue(Queue));
}

TEST_F(Releases, WaitForTheHostFunctionThatMakesThem) {
  for (size_t Round = 0; Round < rounds(300, 10000); ++Round) {
    auto *Doomed = allocate<uint32_t>(256, OL_ALLOC_TYPE_HOST);
    enqueue(Queue, [&] {
      EXPECT_OL(olMemFree(Doomed));
      auto *Fresh = allocate<uint32_t>(256, OL_ALLOC_TYPE_HOST);
      EXPECT_NE(Fresh, Doomed);
      EXPECT_OL(olMemFree(Fresh));
    });
    ASSERT_OL(olSyncQueue(Queue));
  }
}

TEST_F(Releases, DoNotWaitForAProgramWithoutDestructors) {
  NEEDS_CACHE();
  ol_program_handle_t Program = load("basic");
  Gate Blocked(Queue);
  launch(Queue, kernel(Program, "empty"), shape(1, 1), char{});
  char *Block = allocate<char>(Small);
  ASSERT_OL(olDestroyProgram(Program));
  EXPECT_TRUE(isReusedAfterFree(Block));
}

// A driver may wait for the whole device before it frees or unloads.
TEST_F(Releases, ReturnWhileAnOlderKernelWaitsForTheCaller) {
  auto *Words = allocate<std::atomic<uint32_t>>(2, OL_ALLOC_TYPE_HOST);
  Words[0] = Words[1] = 0;
  launch(Queue, kernel(load("waits"), "stay"), shape(1, 1), Words);
  for (bool Done = false; Words[0] == 0; dawdle())
    ASSERT_OL(olxQueryQueue(Queue, &Done));
  EXPECT_OL(olMemFree(allocate<char>(8 << 20)));
  EXPECT_OL(olDestroyProgram(load("basic")));
  Words[1] = 1;
  EXPECT_OL(olSyncQueue(Queue));
}

TEST_F(Releases, WaitForDestructorsThatRunLate) {
  ol_program_handle_t Program = load("globals");
  Gate Blocked(Queue);
  launch(Queue, kernel(Program, "append"), shape(1, 1), uint32_t{9});
  // No work is submitted during its life, so only the destructors keep it.
  auto *Digits = allocate<uint32_t>(1, OL_ALLOC_TYPE_HOST);
  *Digits = 0;
  ASSERT_OL(olMemcpy(nullptr, addressOf(Program, "Destructed"), Device, &Digits, Host, 8));
  ASSERT_OL(olDestroyProgram(Program));
  ASSERT_OL(olMemFree(Digits));
  EXPECT_NE(allocate<uint32_t>(1, OL_ALLOC_TYPE_HOST), Digits);
  Blocked.open();
  EXPECT_OL(olSyncQueue(Queue));
}

// These take most of the device's address space, which a checker would have to shadow.
using Pressure = Releases;

TEST_F(Pressure, MakesALoopThatRunsAheadWait) {
  Gate Unrelated(newQueue(Host));
  std::atomic<int> Finished{0};
  for (int Round = 0; Round < 6; ++Round) {
    char *Block = allocate<char>(Large);
    EXPECT_EQ(Finished, Round);
    enqueue(Queue, [&] { dawdle(), ++Finished; });
    launch(Queue, Empty, shape(1, 1), char{});
    ASSERT_OL(olMemFree(Block));
  }
  ASSERT_OL(olSyncQueue(Queue));
}

TEST_F(Pressure, LeavesRoomUnderALimitOnTheAddressSpace) {
  NEEDS_CPU();
  NEEDS(Large > size_t{2} << 30, "7 GiB of memory");
  NEEDS(!hasGpu(), "an address space that no GPU's driver has reserved");
  rlimit Before{};
  ASSERT_EQ(getrlimit(RLIMIT_AS, &Before), 0);
  rlimit Limit = {std::min<rlim_t>(Before.rlim_cur, Large), Before.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_AS, &Limit), 0);
  std::atomic<int> Finished{0};
  for (int Round = 0; Round < 3; ++Round) {
    char *Block = allocate<char>(Limit.rlim_cur / 10 * 3);
    EXPECT_EQ(Finished, Round);
    enqueue(Queue, [&] { dawdle(), ++Finished; });
    EXPECT_OL(olMemFree(Block));
  }
  EXPECT_OL(olSyncQueue(Queue));
  EXPECT_EQ(setrlimit(RLIMIT_AS, &Before), 0);
}

TEST_F(Pressure, DoesNotMakeAHostFunctionWaitForItself) {
  char *Block = allocate<char>(Large);
  Gate Blocked(Queue);
  enqueue(Queue, [&] {
    void *Second = nullptr;
    ol_result_t Result = olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, Large, &Second);
    EXPECT_TRUE(isGpu() ? gave(Result, OL_ERRC_OUT_OF_RESOURCES, "olMemAlloc", "blocked")
                        : gave(Result, OL_ERRC_SUCCESS, "olMemAlloc"));
  });
  launch(Queue, Empty, shape(1, 1), char{});
  ASSERT_OL(olMemFree(Block));
  Blocked.open();
  ASSERT_OL(olSyncQueue(Queue));
}

TEST_F(Pressure, GivesUpOnWorkThatIsBlocked) {
  NEEDS_CACHE();
  char *Block = allocate<char>(Large);
  void *Second = nullptr;
  Gate Blocked(Queue);
  launch(Queue, Empty, shape(1, 1), char{});
  ASSERT_OL(olMemFree(Block));
  EXPECT_OL_ERROR(OUT_OF_RESOURCES, olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, Large, &Second),
                  "seems to be blocked");
  Blocked.open();
  ASSERT_OL(olSyncQueue(Queue));
  EXPECT_OL(olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, Large, &Second));
}
