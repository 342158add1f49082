// Calls from many threads at once.

#include "fixture.hpp"

#include <algorithm>
#include <atomic>
#include <deque>
#include <set>
#include <thread>

using namespace cts;

constexpr size_t ThreadCount = 20;

class Threads : public DeviceTest {
protected:
  // Allocates managed memory, launches on it, waits, verifies and frees, again and again.
  void churn(ol_queue_handle_t In, ol_symbol_handle_t Step, size_t Thread) {
    for (uint32_t Round = 0; Round < rounds(30, 1000); ++Round) {
      auto Count = static_cast<uint32_t>(1 + (Thread * 97 + Round * 31) % 2000);
      auto *Data = allocate<uint32_t>(Count, OL_ALLOC_TYPE_MANAGED);
      std::fill_n(Data, Count, Thread);
      launch(In, Step, shape((Count + 63) / 64, 64), StepArguments{Data, Count, Round});
      if (In)
        ASSERT_OL(olSyncQueue(In));
      ASSERT_TRUE(Words(Data, Data + Count) == Words(Count, Thread * 3 + Round));
      ASSERT_OL(olMemFree(Data));
    }
  }
};

// Whether a call either worked or refused a handle that another thread had just destroyed.
static bool workedOr(ol_errc_t Stale, ol_result_t Result) {
  EXPECT_TRUE(!Result || Result->Code == Stale) << Result->Details;
  return !Result;
}

TEST_F(Threads, ShareOneQueue) {
  ol_symbol_handle_t Step = kernel(load("basic"), "step");
  inThreads(ThreadCount, [&](size_t Thread) { churn(Queue, Step, Thread); });
}

TEST_F(Threads, HaveAQueueEach) {
  ol_symbol_handle_t Step = kernel(load("basic"), "step");
  inThreads(ThreadCount, [&](size_t Thread) {
    ol_queue_handle_t Own = newQueue();
    churn(Own, Step, Thread);
    EXPECT_OL(olDestroyQueue(Own));
  });
}

TEST_F(Threads, LaunchWithoutAQueue) {
  ol_symbol_handle_t Step = kernel(load("basic"), "step");
  inThreads(ThreadCount, [&](size_t Thread) { churn(nullptr, Step, Thread); });
}

TEST_F(Threads, SubmitWhileOthersWait) {
  ol_symbol_handle_t Step = kernel(load("basic"), "step");
  uint32_t *Data = upload(Words{1});
  Gate Held(Queue);
  ol_event_handle_t Event = newEvent(Queue);
  inThreads(4, [&](size_t Thread) {
    if (Thread > 0)
      return REQUIRE_OL(Thread == 1 ? olSyncEvent(Event) : olSyncQueue(Queue));
    dawdle();
    for (int Round = 0; Round < 4; ++Round)
      launch(Queue, Step, shape(1, 1), StepArguments{Data, 1, 0});
    newEvent(Queue);
    Held.open();
  });
  ASSERT_OL(olSyncQueue(Queue));
  EXPECT_EQ(word(Data), 81u);
}

TEST_F(Threads, WaitOnlyForWorkSubmittedBeforeTheWait) {
  Gate First(Queue);
  std::atomic<bool> Returned{false};
  std::thread Waiter([&, Event = newEvent(Queue)] { Returned = !olSyncEvent(Event); });
  Gate Second(Queue);
  First.open();
  Waiter.join();
  EXPECT_TRUE(Returned);
}

TEST_F(Threads, FiftyBlockedQueuesDoNotStopAnother) {
  std::deque<Gate> Gates;
  for (int Index = 0; Index < 50; ++Index)
    Gates.emplace_back(newQueue());
  for (Gate &Each : Gates)
    Each.waitUntilReached();
  bool Ran = false;
  enqueue(Queue, [&] { Ran = true; });
  expectUsable();
  EXPECT_TRUE(Ran);
}

TEST_F(Threads, AKernelOnEveryWorkerStopsNeitherHostFunctionsNorWaiters) {
  NEEDS_CPU();
  auto Workers = info<uint32_t>(Device, OL_DEVICE_INFO_NUM_COMPUTE_UNITS);
  ol_symbol_handle_t Rendezvous = kernel(load("basic"), "rendezvous");
  for (bool ByHostFunction : {true, false}) {
    // It has one group more than can run, so it ends only when the count is raised for it.
    auto *Arrived = allocate<uint32_t>(1, OL_ALLOC_TYPE_HOST);
    *Arrived = 0;
    launch(Queue, Rendezvous, shape(Workers + 1, 1), Arrived);
    while (__atomic_load_n(Arrived, __ATOMIC_RELAXED) < Workers)
      std::this_thread::yield();
    ol_queue_handle_t First = newQueue(), Second = newQueue();
    enqueue(First, dawdle);
    if (ByHostFunction) {
      ol_event_handle_t Event = newEvent(First);
      ASSERT_OL(olWaitEvents(Second, &Event, 1));
      enqueue(Second, [=] { __atomic_fetch_add(Arrived, 1, __ATOMIC_RELAXED); });
    } else {
      ASSERT_OL(olMemFill(First, Arrived, 1, "\x7f", 4));
      ASSERT_OL(olSyncQueue(First));
    }
    ASSERT_OL(olSyncQueue(Queue));
    ASSERT_OL(olSyncQueue(Second));
    EXPECT_GT(*Arrived, Workers);
  }
}

TEST_F(Threads, ChainEventsAcrossQueuesAndDevices) {
  std::vector<ol_device_handle_t> Devices = allDevices();
  ol_symbol_handle_t Step = kernel(load("basic"), "step");
  inThreads(4, [&](size_t) {
    // Kernels on the device under test alternate with host functions on each device in turn.
    auto *Data = allocate<uint32_t>(1, OL_ALLOC_TYPE_HOST);
    uint32_t Expected = *Data = 1;
    std::vector<ol_queue_handle_t> Far, Near = {newQueue(), newQueue()};
    std::transform(Devices.begin(), Devices.end(), std::back_inserter(Far),
                   [&](ol_device_handle_t On) { return newQueue(On); });
    ol_event_handle_t Last = newEvent(Near[0]);
    auto after = [&](ol_queue_handle_t In, const std::function<void()> &Add) {
      REQUIRE_OL(olWaitEvents(In, &Last, 1));
      REQUIRE_OL(olDestroyEvent(Last));
      Add();
      Last = newEvent(In);
    };
    for (uint32_t Link = 0; Link < rounds(100, 5000); ++Link) {
      ol_queue_handle_t Here = Near[Link % 2], There = Far[Link % Far.size()];
      after(Here, [&] { launch(Here, Step, shape(1, 1), StepArguments{Data, 1, Link}); });
      after(There, [&] { enqueue(There, [=] { *Data ^= Link << 8; }); });
      Expected = (Expected * 3 + Link) ^ Link << 8;
    }
    ASSERT_OL(olSyncEvent(Last));
    EXPECT_EQ(*Data, Expected);
  });
}

TEST_F(Threads, AgreeOnASymbolsHandle) {
  for (size_t Round = 0; Round < rounds(10, 300); ++Round) {
    ol_program_handle_t Program = load("globals");
    std::vector<std::pair<ol_symbol_handle_t, ol_symbol_handle_t>> Found(8);
    inThreads(8, [&](size_t Thread) {
      Found[Thread] = {kernel(Program, "count"), variable(Program, "Counter")};
    });
    EXPECT_EQ(std::set(Found.begin(), Found.end()).size(), 1u);
    ASSERT_OL(olDestroyProgram(Program));
  }
}

TEST_F(Threads, LoadProgramsOfTheirOwn) {
  Bytes Image = image("globals");
  inThreads(8, [&](size_t Thread) {
    for (size_t Round = 0; Round < rounds(10, 300); ++Round) {
      ol_program_handle_t Program = nullptr;
      ASSERT_OL(olCreateProgram(Device, Image.data(), Image.size(), &Program));
      for (size_t Count = 0; Count < Thread; ++Count)
        launch(nullptr, kernel(Program, "count"), shape(1, 1), char{});
      EXPECT_EQ(word(addressOf(Program, "Counter")), 40 + Thread);
      ASSERT_OL(olDestroyProgram(Program));
    }
  });
}

TEST_F(Threads, GetTheirOwnErrors) {
  char *Memory = allocate<char>(1024);
  inThreads(ThreadCount, [&](size_t Thread) {
    for (size_t Round = 0; Round < 200; ++Round) {
      size_t Offset = 1 + Thread * 10 + Round % 10;
      EXPECT_OL_ERROR(INVALID_ARGUMENT, olMemFree(Memory + Offset),
                      " " + std::to_string(Offset) + " bytes");
    }
  });
}

TEST_F(Threads, RaceToDestroyAndOneWins) {
  for (size_t Round = 0; Round < rounds(20, 1000); ++Round) {
    ol_queue_handle_t Doomed = newQueue();
    ol_event_handle_t Event = newEvent(Doomed);
    ol_program_handle_t Program = load("globals");
    char *Memory = allocate<char>(1);
    std::atomic<int> Wins{0};
    inThreads(3, [&](size_t) {
      Wins += workedOr(OL_ERRC_INVALID_QUEUE, olDestroyQueue(Doomed)) +
              workedOr(OL_ERRC_INVALID_EVENT, olDestroyEvent(Event)) +
              workedOr(OL_ERRC_INVALID_ARGUMENT, olDestroyProgram(Program)) +
              workedOr(OL_ERRC_INVALID_ARGUMENT, olMemFree(Memory));
    });
    EXPECT_EQ(Wins, 4);
  }
}

TEST_F(Threads, DestroyWhatOthersAreUsing) {
  for (size_t Round = 0; Round < rounds(20, 1000); ++Round) {
    constexpr size_t Size = 1 << 16;
    ol_queue_handle_t Doomed = newQueue();
    ol_program_handle_t Program = load("basic");
    ol_symbol_handle_t Step = kernel(Program, "step"), Found = nullptr;
    char *Memory = allocate<char>(Size);
    StepArguments Args = {upload(Words{0}), 1, 1};
    Shape One = shape(1, 1);
    uint32_t Expected = 0;
    // Each user goes on until it is refused. Every launch that was accepted must run.
    const std::function<bool()> Uses[] = {
        [&] { return workedOr(OL_ERRC_INVALID_QUEUE, olSyncQueue(Doomed)); },
        [&] {
          return workedOr(OL_ERRC_INVALID_QUEUE,
                          olLaunchHostFunction(Doomed, [](void *) {}, nullptr));
        },
        [&] {
          return workedOr(OL_ERRC_INVALID_ARGUMENT, olMemFill(nullptr, Memory, 1, "x", Size));
        },
        [&] {
          return workedOr(OL_ERRC_INVALID_ARGUMENT,
                          olGetSymbol(Program, "read", OL_SYMBOL_KIND_KERNEL, &Found));
        },
        [&] {
          bool Accepted = workedOr(OL_ERRC_INVALID_ARGUMENT,
                                   olLaunchKernel(Queue, Device, Step, &Args, sizeof Args, &One));
          Expected = Accepted ? Expected * 3 + 1 : Expected;
          return Accepted;
        }};
    inThreads(std::size(Uses) + 1, [&](size_t Thread) {
      if (Thread < std::size(Uses)) {
        for (int Use = 0; Use < 300 && Uses[Thread](); ++Use)
          if (Use % 4 == 0)
            std::this_thread::yield();
        return;
      }
      std::this_thread::sleep_for(std::chrono::microseconds(Round % 20 * 10));
      EXPECT_OL(olDestroyProgram(Program));
      EXPECT_OL(olMemFree(Memory));
      EXPECT_OL(olDestroyQueue(Doomed));
    });
    ASSERT_OL(olSyncQueue(Queue));
    EXPECT_EQ(word(Args.Data), Expected);
  }
}

TEST_F(Threads, InitAndShutDownAtOnce) {
  std::string Uid = text(Device, OL_DEVICE_INFO_UID);
  shutDown();
  inThreads(4, [&](size_t) {
    for (size_t Round = 0; Round < rounds(30, 2000); ++Round) {
      ASSERT_OL(olInit());
      std::vector<ol_device_handle_t> All = allDevices();
      auto Found = std::find_if(All.begin(), All.end(), [&](ol_device_handle_t Each) {
        return text(Each, OL_DEVICE_INFO_UID) == Uid;
      });
      ASSERT_NE(Found, All.end());
      ol_queue_handle_t Own = newQueue(*Found);
      bool Ran = false;
      enqueue(Own, [&] { Ran = true; });
      ASSERT_OL(olSyncQueue(Own));
      EXPECT_TRUE(Ran);
      ASSERT_OL(olShutDown());
    }
  });
  EXPECT_OL_ERROR(UNINITIALIZED, olShutDown(), "olInit");
}

TEST_F(Threads, ShutDownUnderOthersFeet) {
  for (size_t Round = 0; Round < rounds(20, 1000); ++Round) {
    std::atomic<size_t> Accepted{0}, Ran{0};
    size_t RanAtShutdown = 0;
    auto count = [](void *Counter) { ++*static_cast<std::atomic<size_t> *>(Counter); };
    inThreads(4, [&](size_t Thread) {
      if (Thread == 0) {
        std::this_thread::sleep_for(std::chrono::microseconds(Round % 20 * 20));
        shutDown();
        RanAtShutdown = Ran;
        return;
      }
      ol_queue_handle_t Own = nullptr;
      for (int Use = 0; Use < 200 && workedOr(OL_ERRC_UNINITIALIZED, olCreateQueue(Device, &Own));
           ++Use)
        Accepted += workedOr(OL_ERRC_UNINITIALIZED, olLaunchHostFunction(Own, count, &Ran));
    });
    EXPECT_EQ(RanAtShutdown, Accepted);
    start();
  }
}
