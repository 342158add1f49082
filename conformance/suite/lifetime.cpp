// Starting and stopping the library, and the odd moments in a process's life.

#include "fixture.hpp"

#include "cts-support/src/lib.rs.h"

#include <atomic>
#include <filesystem>
#include <set>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace cts;
using Lifetime = DeviceTest;

TEST_F(Lifetime, InitIsCounted) {
  ASSERT_OL(olInit());
  ASSERT_OL(olInit());
  ASSERT_OL(olShutDown());
  ASSERT_OL(olShutDown());
  expectUsable();
  shutDown();
  EXPECT_OL_ERROR(UNINITIALIZED, olSyncQueue(Queue), "olInit");
  start();
  expectUsable();
}

TEST_F(Lifetime, ErrorsOutliveTheLibrary) {
  ol_result_t Error = olMemFree(nullptr);
  ASSERT_NE(Error, nullptr);
  std::string Details = Error->Details;
  shutDown();
  start();
  EXPECT_EQ(Error->Code, OL_ERRC_INVALID_NULL_POINTER);
  EXPECT_EQ(Error->Details, Details);
}

TEST_F(Lifetime, ShutdownFinishesPendingWork) {
  ol_queue_handle_t Destroyed = newQueue();
  auto *Data = allocate<uint32_t>(1, OL_ALLOC_TYPE_HOST);
  std::atomic<uint32_t> Seen{0}, Others{0};
  *Data = 1;
  enqueue(Destroyed, dawdle);
  launch(Destroyed, kernel(load("basic"), "step"), shape(1, 1), StepArguments{Data, 1, 4});
  enqueue(Destroyed, [&] {
    Seen = *Data;
    EXPECT_OL(olMemFree(Data));
  });
  ASSERT_OL(olDestroyQueue(Destroyed));
  enqueue(Queue, dawdle);
  enqueue(Queue, [&] { ++Others; });
  shutDown();
  EXPECT_EQ(Seen, 7u);
  EXPECT_EQ(Others, 1u);
}

TEST_F(Lifetime, ShutdownWaitsForHostFunctionsThatOthersAdd) {
  std::atomic<bool> Ran{false};
  enqueue(Queue, [&] {
    dawdle();
    enqueue(Queue, [&] {
      dawdle();
      Ran = !olMemFree(allocate<char>(1));
    });
  });
  shutDown();
  EXPECT_TRUE(Ran);
}

// Adds itself to its queue for as long as that works.
static void rearm(void *Queue) {
  olLaunchHostFunction(static_cast<ol_queue_handle_t>(Queue), rearm, Queue);
}

TEST_F(Lifetime, ShutdownEndsAnEndlessChainOfHostFunctions) {
  ASSERT_OL(olLaunchHostFunction(Queue, rearm, Queue));
  shutDown();
  EXPECT_OL_ERROR(UNINITIALIZED, olSyncQueue(Queue), "olInit");
}

TEST_F(Lifetime, HostFunctionMayInitDuringTheLastShutdown) {
  enqueue(Queue, [] {
    dawdle();
    EXPECT_OL(olInit());
    EXPECT_OL(olShutDown());
  });
  shutDown();
  EXPECT_OL_ERROR(UNINITIALIZED, olShutDown(), "olInit");
}

TEST_F(Lifetime, CallbackMayShutDownTheIteration) {
  shutDown();
  ASSERT_OL(olInit());
  EXPECT_OL(olIterateDevices([](ol_device_handle_t, void *) { return olShutDown() != nullptr; },
                             nullptr));
  EXPECT_OL_ERROR(UNINITIALIZED, olShutDown(), "olInit");
}

// These tests make other processes, which the checkers do not follow.
class Process : public DeviceTest {
protected:
  static int statusOf(pid_t Child) {
    int Status = -1;
    EXPECT_EQ(waitpid(Child, &Status, 0), Child);
    return Status;
  }

  // Runs a scenario of clients/scenarios.c on the device under test, and gives its status.
  int scenario(std::string Name) {
    std::string Program(beside_program("scenarios")), Plugin(beside_program("plugin.so"));
    setVariable("OFFLOAD_CTS_IMAGE", beside_program("kernels/basic.bin").c_str());
    setVariable("OFFLOAD_CTS_DEVICE", text(Device, OL_DEVICE_INFO_UID).c_str());
    char *Arguments[] = {Program.data(), Name.data(), Plugin.data(), nullptr};
    pid_t Child = -1;
    EXPECT_EQ(posix_spawn(&Child, Arguments[0], nullptr, nullptr, Arguments, environ), 0);
    return statusOf(Child);
  }

  static void expectInChild(const std::function<void()> &Body) {
    std::fflush(nullptr);
    pid_t Child = fork();
    if (Child == 0) {
      EXPECT_NO_THROW(Body());
      std::fflush(nullptr);
      _exit(HasFailure());
    }
    EXPECT_EQ(statusOf(Child), 0);
  }

  // A GPU's driver is lost to a child once the parent has opened it, so the child uses the host.
  void startAfreshAndWork() {
    if (Type == OL_DEVICE_TYPE_GPU)
      setVariable("OFFLOAD_CTS_DEVICE", "HOST");
    start();
    Gate{Queue}.waitUntilReached();
    expectUsable();
    shutDown();
  }
};

TEST_F(Process, SharesExportedMemoryWithAnother) {
  NEEDS_EXTENSIONS();
  void *Shared = nullptr;
  int Descriptor = -1;
  ASSERT_OL(olxMemAllocExportable(Device, 4096, &Shared));
  ASSERT_OL(olMemFill(nullptr, Shared, 4, Words{2}.data(), 4096));
  ASSERT_OL(olxMemExport(Shared, &Descriptor, nullptr));
  setVariable("OFFLOAD_CTS_DESCRIPTOR", std::to_string(dup(Descriptor)).c_str());
  EXPECT_EQ(scenario("import"), 0);
  EXPECT_EQ(download(static_cast<uint32_t *>(Shared), 1024), Words(1024, 7));
}

TEST_F(Process, ThatExitsWithoutAShutdownStillGetsItsReports) {
  NEEDS_EXTENSIONS();
  std::string Path = testing::TempDir() + "offload-exit-" + std::to_string(getpid());
  setVariable("OFFLOAD_PROFILE", Path.c_str());
  setVariable("OFFLOAD_LEAK_CHECK", "1");
  testing::internal::CaptureStderr();
  EXPECT_EQ(scenario("exit-with-work-pending"), 0);
  std::string Report = testing::internal::GetCapturedStderr();
  EXPECT_NE(Report.find("4 objects never released"), std::string::npos) << Report;
  EXPECT_NE(Report.find("scenarios+0x"), std::string::npos) << Report;
  EXPECT_GT(timeline_events(Path).size(), 4000u);
  unlink(Path.c_str());
}

TEST_F(Process, AndItsChildDoNotShareAProfile) {
  NEEDS_EXTENSIONS();
  std::string Folder = testing::TempDir() + "offload-profiles-" + std::to_string(getpid());
  std::filesystem::create_directory(Folder);
  restartWith("OFFLOAD_PROFILE", (Folder + "/run").c_str());
  EXPECT_EQ(scenario("exit-after-polling"), 0);
  shutDown();
  std::multiset<size_t> Kernels;
  for (const auto &File : std::filesystem::directory_iterator(Folder)) {
    rust::Vec<TimelineEvent> All = timeline_events(File.path().string());
    Kernels.insert(
        std::count_if(All.begin(), All.end(), [](auto &It) { return It.name == "step"; }));
  }
  EXPECT_EQ(Kernels.size(), 2u);
  if (Type != OL_DEVICE_TYPE_GPU)
    EXPECT_EQ(Kernels, (std::multiset<size_t>{0, 1}));
  std::filesystem::remove_all(Folder);
}

TEST_F(Process, MayExitWithWorkPending) { EXPECT_EQ(scenario("exit-with-work-pending"), 0); }

TEST_F(Process, MayExitFromAHostFunction) { EXPECT_EQ(scenario("exit-from-host-function"), 0); }

TEST_F(Process, MayUseTheLibraryInExitHandlers) { EXPECT_EQ(scenario("exit-handler"), 0); }

TEST_F(Process, MayUseTheLibraryInAPluginsConstructorAndDestructor) {
  EXPECT_EQ(scenario("plugin"), 0);
}

TEST_F(Process, MayUseTheLibraryAsAThreadEnds) { EXPECT_EQ(scenario("thread-exit"), 0); }

TEST_F(Process, MayOutliveItsFirstThread) { EXPECT_EQ(scenario("first-thread-exit"), 0); }

TEST_F(Process, ForkedChildGetsACleanErrorAndMayStartAfresh) {
  expectUsable();
  Gate Held(Queue);
  Held.waitUntilReached();
  expectInChild([&] {
    EXPECT_OL_ERROR(UNINITIALIZED, olSyncQueue(Queue), "fork");
    EXPECT_OL(olShutDown());
    startAfreshAndWork();
  });
  Held.open();
  expectUsable();
}

TEST_F(Process, ForkedChildMayInitAfterAFullShutdown) {
  expectUsable();
  shutDown();
  expectInChild([&] { startAfreshAndWork(); });
}

TEST_F(Process, ForkAmidOtherThreadsCallsNeverHangs) {
  ol_symbol_handle_t Empty = kernel(load("basic"), "empty");
  std::atomic<bool> Done{false};
  // These threads stay clear of the suite's own locks, which the child needs.
  inThreads(4, [&](size_t Thread) {
    for (Shape Size = shape(8, 32); Thread > 0 && !Done;) {
      void *Memory = nullptr;
      bool Failed = olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, 64, &Memory) ||
                    olLaunchKernel(Queue, Device, Empty, nullptr, 0, &Size) || olMemFree(Memory) ||
                    !olMemFree(&Memory) || olSyncQueue(Queue);
      ASSERT_FALSE(Failed);
    }
    for (size_t Round = 0; Thread == 0 && Round < rounds(20, 1000); ++Round)
      expectInChild([&] { startAfreshAndWork(); });
    Done = true;
  });
}
