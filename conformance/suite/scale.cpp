// Costs that must stay bounded however long a program runs. Nothing here is timed: a cost that grew
// with the count would run into the suite's limit on a test.

#include "fixture.hpp"

#include "cts-support/src/lib.rs.h"

#include <atomic>
#include <cstring>
#include <deque>
#include <iostream>
#include <sys/resource.h>
#include <thread>

using namespace cts;

class Scale : public DeviceTest {
protected:
  void SetUp() override {
    start();
    NEEDS_CPU();
  }

  // Runs `Step` `Count` times. The last nine tenths may not add to what the process holds.
  void expectFlat(size_t Count, const std::function<void(size_t)> &Step) {
    size_t Cores = info<uint32_t>(Device, OL_DEVICE_INFO_NUM_COMPUTE_UNITS);
    Usage Before{};
    for (size_t Index = 0; Index < Count && !HasFailure(); ++Index) {
      if (Index == Count / 10)
        Before = process_usage();
      Step(Index);
    }
    Usage After = process_usage();
    std::cout << "resident KiB " << Before.resident_bytes / 1024 << " -> "
              << After.resident_bytes / 1024 << ", threads " << Before.threads << " -> "
              << After.threads << ", descriptors " << Before.descriptors << " -> "
              << After.descriptors << '\n';
    // Workers and host threads start on demand, and each brings a stack and a heap.
    size_t Threads = Cores + 16;
    EXPECT_LE(After.resident_bytes, Before.resident_bytes + (2 << 20) + Cores * (64 << 10));
    EXPECT_LE(After.threads, Before.threads + Threads);
    EXPECT_LE(After.mappings, Before.mappings + 4 * Threads);
    EXPECT_EQ(After.descriptors, Before.descriptors);
  }
};

TEST_F(Scale, AMillionDistinctErrors) {
  ol_result_t First = olMemFree(reinterpret_cast<void *>(0x1234560));
  expectFlat(1000000, [](size_t Index) {
    ol_result_t Error = olMemFree(reinterpret_cast<void *>(16 + Index * 16));
    ASSERT_TRUE(Error && Error->Code == OL_ERRC_INVALID_ARGUMENT);
  });
  EXPECT_NE(std::strstr(First->Details, "0x1234560"), nullptr);
  // With the table full, only the values are missing, also from an error never seen before.
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olMemFree(this), "Address ? was freed already");
  EXPECT_OL_ERROR(INVALID_QUEUE, olSyncQueue(reinterpret_cast<ol_queue_handle_t>(Device)),
                  "Queue ? is");
}

TEST_F(Scale, ALongProfileNeedsNoMoreMemory) {
  NEEDS_EXTENSIONS();
  restartWith("OFFLOAD_PROFILE", "/dev/null");
  ol_symbol_handle_t Empty = kernel(load("basic"), "empty");
  size_t Warm = 0;
  for (size_t Round = 0; Round < rounds(Type == OL_DEVICE_TYPE_GPU ? 100 : 1000, 20000); ++Round) {
    for (int Count = 0; Count < 100; ++Count)
      launch(Queue, Empty, shape(1, 1), 0);
    // Only polling, so that no wait has a chance to collect the times.
    for (bool Done = false; !Done; std::this_thread::yield())
      REQUIRE_OL(olxQueryQueue(Queue, &Done));
    Warm = Round == 10 ? process_usage().resident_bytes : Warm;
  }
  EXPECT_LT(process_usage().resident_bytes, Warm + (2 << 20));
}

TEST_F(Scale, QueuesDestroyedWhileBusy) {
  constexpr size_t Count = 100000, Wave = 100;
  ol_symbol_handle_t Empty = kernel(load("basic"), "empty");
  std::atomic<size_t> Ran{0};
  // An unrelated queue that never drains must not keep the others' remains alive.
  Gate Unrelated(newQueue());
  expectFlat(Count / Wave, [&](size_t Round) {
    Gate Held(Queue);
    ol_event_handle_t Start = newEvent(Queue);
    for (size_t Index = 0; Index < Wave; ++Index) {
      ol_queue_handle_t Doomed = newQueue();
      ASSERT_OL(olWaitEvents(Doomed, &Start, 1));
      launch(Doomed, Empty, shape(2, 32), char{});
      enqueue(Doomed, [&] { ++Ran; });
      ASSERT_OL(olDestroyQueue(Doomed));
    }
    ASSERT_OL(olDestroyEvent(Start));
    Held.open();
    while (Ran < (Round + 1) * Wave)
      std::this_thread::yield();
  });
  EXPECT_EQ(Ran, Count);
}

TEST_F(Scale, InitAndShutdownCycles) {
  expectFlat(rounds(10000, 100000), [&](size_t Index) {
    shutDown();
    start();
    if (Index % 10 == 0) {
      enqueue(Queue, [] {});
      expectUsable();
    }
  });
}

TEST_F(Scale, FreesBehindBusyQueuesAreReclaimed) {
  expectFlat(20000, [&](size_t) {
    Gate Held(Queue);
    char *Memory = allocate<char>(16 << 10);
    std::memset(Memory, 1, 16 << 10);
    ASSERT_OL(olMemFree(Memory));
    Held.open();
    ASSERT_OL(olSyncQueue(Queue));
  });
}

TEST_F(Scale, WaitingQueuesCostNoThreadAndDoNotSlowFrees) {
  Gate Held(Queue);
  ol_event_handle_t Start = newEvent(Queue);
  size_t Threads = process_usage().threads;
  for (int Index = 0; Index < 100000; ++Index) {
    ASSERT_OL(olWaitEvents(newQueue(), &Start, 1));
    ASSERT_OL(olMemFree(allocate<char>(1)));
  }
  EXPECT_LE(process_usage().threads,
            Threads + info<uint32_t>(Device, OL_DEVICE_INFO_NUM_COMPUTE_UNITS));
}

TEST_F(Scale, ALongChainOfEventsNeedsNoDeepStack) {
  Gate Held(Queue);
  ol_event_handle_t Last = newEvent(Queue);
  for (int Link = 0; Link < 100000; ++Link) {
    ol_queue_handle_t Next = newQueue();
    ASSERT_OL(olWaitEvents(Next, &Last, 1));
    Last = newEvent(Next);
  }
  EXPECT_FALSE(isComplete(Last));
  Held.open();
  EXPECT_OL(olSyncEvent(Last));
}

TEST_F(Scale, ThreadsForHostFunctionsEndWhenIdle) {
  expectUsable();
  size_t Allowed =
      process_usage().threads + info<uint32_t>(Device, OL_DEVICE_INFO_NUM_COMPUTE_UNITS);
  {
    std::deque<Gate> Gates;
    for (size_t Index = 0; Index < Allowed + 50; ++Index)
      Gates.emplace_back(newQueue()).waitUntilReached();
    EXPECT_GT(process_usage().threads, Allowed);
  }
  while (process_usage().threads > Allowed)
    dawdle();
}

TEST_F(Scale, AnIdleProcessIsNeverWoken) {
  expectUsable();
  Gate{Queue}.waitUntilReached();
  auto switches = [] {
    rusage Self{}, Mine{};
    getrusage(RUSAGE_SELF, &Self);
    getrusage(RUSAGE_THREAD, &Mine);
    auto micros = [](const rusage &Of) {
      return (Of.ru_utime.tv_sec + Of.ru_stime.tv_sec) * 1000000 + Of.ru_utime.tv_usec +
             Of.ru_stime.tv_usec;
    };
    return std::pair(Self.ru_nvcsw - Mine.ru_nvcsw, micros(Self) - micros(Mine));
  };
  // A thread that polled, or woke on a timer, would keep this from ever ending.
  for (bool Quiet = false; !Quiet;) {
    auto [Sleeps, Micros] = switches();
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    Quiet = switches().first == Sleeps && switches().second < Micros + 100;
  }
}

TEST_F(Scale, LookupAmongAMillionAllocations) {
  std::vector<char *> All(1000000);
  for (char *&Each : All)
    ASSERT_EQ(olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, 24, reinterpret_cast<void **>(&Each)),
              nullptr);
  for (size_t Index = 0; Index < All.size(); ++Index) {
    char *Expected = All[Index * 7919 % All.size()], *Base = nullptr;
    ASSERT_EQ(olGetMemInfo(Expected + Index % 24, OL_MEM_INFO_BASE, sizeof Base, &Base), nullptr);
    ASSERT_TRUE(Base == Expected);
  }
  for (char *Each : All)
    ASSERT_EQ(olMemFree(Each), nullptr);
}

TEST_F(Scale, FillAndCopyAboveFourGibibytes) {
  constexpr size_t Size = (size_t{4} << 30) + 50000003;
  NEEDS(info<uint64_t>(Device, OL_DEVICE_INFO_GLOBAL_MEM_SIZE) > 3 * Size, "12 GiB of memory");
  char *From = allocate<char>(Size + 1, OL_ALLOC_TYPE_MANAGED);
  char *To = allocate<char>(Size + 1, OL_ALLOC_TYPE_MANAGED);
  From[Size] = 'x';
  To[Size] = 'y';
  ASSERT_OL(olMemFill(Queue, From, 3, "abc", Size));
  ASSERT_OL(olMemcpy(Queue, To, Device, From, Device, Size));
  ASSERT_OL(olSyncQueue(Queue));
  // Bytes that start with the pattern and equal themselves three further on are the pattern.
  EXPECT_EQ(std::string(To, 3), "abc");
  EXPECT_EQ(std::memcmp(To, To + 3, Size - 3), 0);
  EXPECT_EQ(std::string({From[Size], To[Size]}), "xy");
}
