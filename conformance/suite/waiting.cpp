// Kernels that wait make progress on the CPU device, and hold up nothing else.

#include "fixture.hpp"

#include <atomic>
#include <chrono>
#include <cstdio>
#include <thread>
#include <unistd.h>

using namespace cts;

class Waiting : public ExtensionTest {
protected:
  static constexpr uint32_t NoGroup = ~0u;

  struct Arguments {
    uint32_t *Words;
    uint32_t Failing;
  };

  void SetUp() override {
    ExtensionTest::SetUp();
    NEEDS_CPU();
  }

  // Runs `Body` with the default settings, and again on the reference executor.
  void onBothExecutors(const std::function<void()> &Body) {
    Body();
    restartWith("OFFLOAD_CPU_EXECUTOR", "reference");
    Body();
  }

  // Has every worker stay in a kernel until `Words[1]` of the result is set.
  uint32_t *occupyWorkers() {
    uint32_t Workers = info<uint32_t>(Device, OL_DEVICE_INFO_NUM_COMPUTE_UNITS);
    uint32_t *Words = upload(cts::Words(2, 0));
    launch(Queue, kernel(load("waits"), "stay"), shape(4 * Workers, 1), Words);
    while (__atomic_load_n(Words, __ATOMIC_RELAXED) < 4 * Workers)
      std::this_thread::yield();
    return Words;
  }

  // Only polls, since a thread that waits would do the work itself.
  void pollUntilDone(ol_queue_handle_t In) {
    for (bool Done = false; !Done; std::this_thread::yield())
      ASSERT_OL(olxQueryQueue(In, &Done));
  }
};

TEST_F(Waiting, EachGroupMayWaitForTheOneBefore) {
  onBothExecutors([&] {
    uint32_t *Totals = upload(Words(3000, 0));
    run("waits", "chain", shape(3000, 33), Arguments{Totals, NoGroup});
    Words Found = download(Totals, 3000);
    for (uint32_t Group = 0; Group < 3000; ++Group)
      ASSERT_EQ(Found[Group], 33 * (Group + 1));
  });
}

TEST_F(Waiting, AResidentGridMayHaveABarrier) {
  onBothExecutors([&] {
    auto Largest = static_cast<uint32_t>(rounds(64, 1024));
    for (auto [Groups, Threads] : {std::pair{256u, Largest}, {1024u, 2u}}) {
      uint32_t *Counts = upload(Words(3, 0));
      run("waits", "meet", shape(Groups, Threads), Arguments{Counts, NoGroup});
      EXPECT_EQ(download(Counts, 3), (Words{Groups, 1, Groups * Groups * Threads}));
    }
  });
}

TEST_F(Waiting, ALargerGridSaysWhyItIsStuckAndCanStillFinish) {
  std::FILE *Log = std::tmpfile();
  int Saved = dup(STDERR_FILENO);
  dup2(fileno(Log), STDERR_FILENO);
  uint32_t *Counts = upload(Words(2, 0));
  launch(Queue, kernel(load("waits"), "stay"), shape(20000, 1), Counts);
  std::string Text(300, 0);
  while (Text.find('\n') == std::string::npos) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    EXPECT_GE(pread(fileno(Log), Text.data(), Text.size(), 0), 0);
  }
  dup2(Saved, STDERR_FILENO);
  close(Saved);
  std::fclose(Log);
  EXPECT_NE(Text.find("kernel stay: all "), std::string::npos) << Text;
  EXPECT_NE(Text.find("running groups are waiting"), std::string::npos) << Text;
  __atomic_store_n(Counts + 1, 1, __ATOMIC_RELEASE);
  ASSERT_OL(olSyncQueue(Queue));
  EXPECT_EQ(word(Counts), 20000u);
}

TEST_F(Waiting, AFailedGroupEndsThoseThatWaitForIt) {
  onBothExecutors([&] {
    for (auto [Name, Groups, Failing] : {std::tuple{"chain", 3000u, 100u}, {"meet", 40u, 39u}}) {
      Arguments Args = {upload(Words(Groups, 0)), Failing};
      launch(Queue, kernel(load("waits"), Name), shape(Groups, 32), Args);
      EXPECT_OL_ERROR(BACKEND_FAILURE, olSyncQueue(Queue), "group [" + std::to_string(Failing));
    }
    expectUsable();
  });
}

TEST_F(Waiting, AKernelThatHasEveryWorkerStarvesNoOtherQueue) {
  const uint32_t One = 1;
  ol_queue_handle_t Beside = newQueue();
  uint32_t *Source = upload(Words{1});
  std::function<void(uint32_t *)> Ways[] = {
      [&](uint32_t *Flag) { launch(Beside, kernel(load("waits"), "set"), shape(1, 1), Flag); },
      [&](uint32_t *Flag) { REQUIRE_OL(olMemFill(Beside, Flag, sizeof One, &One, sizeof One)); },
      [&](uint32_t *Flag) { REQUIRE_OL(olMemcpy(Beside, Flag, Device, Source, Device, 4)); },
  };
  for (auto &SetFlag : Ways) {
    SetFlag(occupyWorkers() + 1);
    pollUntilDone(Queue);
    pollUntilDone(Beside);
  }
}

TEST_F(Waiting, KernelsOnManyQueuesAllRunAtOnce) {
  const uint32_t Queues = info<uint32_t>(Device, OL_DEVICE_INFO_NUM_COMPUTE_UNITS) + 5;
  uint32_t *Counts = upload(Words(2, 0));
  ol_symbol_handle_t Stay = kernel(load("waits"), "stay");
  for (uint32_t Each = 0; Each < Queues; ++Each)
    launch(newQueue(), Stay, shape(1, 1), Counts);
  while (__atomic_load_n(Counts, __ATOMIC_RELAXED) < Queues)
    std::this_thread::yield();
  __atomic_store_n(Counts + 1, 1, __ATOMIC_RELEASE);
  EXPECT_OL(olxSyncDevice(Device));
}
