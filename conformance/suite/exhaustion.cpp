// Running out of memory and of threads. This file replaces the C library's allocator and
// `pthread_create`, so it is left out of builds for checkers, which do the same.

#include "fixture.hpp"

#include <atomic>
#include <cerrno>
#include <dlfcn.h>
#include <pthread.h>

using namespace cts;

// Each counts down, and from zero on every request fails. Negative means no limit.
static std::atomic<long> AllocationsLeft{-1}, ThreadsLeft{-1};
static std::atomic<long> Allocations{0};

static bool granted(std::atomic<long> &Left) {
  long Now = Left;
  while (Now > 0 && !Left.compare_exchange_weak(Now, Now - 1)) {
  }
  return Now != 0;
}

static bool mayAllocate() {
  ++Allocations;
  bool Granted = granted(AllocationsLeft);
  if (!Granted)
    errno = ENOMEM;
  return Granted;
}

extern "C" {

void *__libc_malloc(size_t);
void *__libc_calloc(size_t, size_t);
void *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t);

void *malloc(size_t Size) noexcept { return mayAllocate() ? __libc_malloc(Size) : nullptr; }

void *calloc(size_t Count, size_t Size) noexcept {
  return mayAllocate() ? __libc_calloc(Count, Size) : nullptr;
}

void *realloc(void *Old, size_t Size) noexcept {
  return mayAllocate() ? __libc_realloc(Old, Size) : nullptr;
}

int posix_memalign(void **Out, size_t Alignment, size_t Size) noexcept {
  void *Block = mayAllocate() ? __libc_memalign(Alignment, Size) : nullptr;
  return Block ? (*Out = Block, 0) : ENOMEM;
}

int pthread_create(pthread_t *Thread, const pthread_attr_t *Attributes, void *(*Body)(void *),
                   void *Data) noexcept {
  static auto *Real =
      reinterpret_cast<decltype(&pthread_create)>(dlsym(RTLD_NEXT, "pthread_create"));
  return granted(ThreadsLeft) ? Real(Thread, Attributes, Body, Data) : EAGAIN;
}

} // extern "C"

class Exhaustion : public DeviceTest {
protected:
  void SetUp() override {
    start();
    NEEDS_CPU();
  }

  void TearDown() override {
    AllocationsLeft = ThreadsLeft = -1;
    DeviceTest::TearDown();
  }

  // A whole use of the library, which allocates nothing itself. Gives its first error.
  static ol_result_t useLibrary(const Bytes &Image, uint32_t &Result) {
    if (ol_result_t Error = olInit())
      return Error;
    ol_result_t First = nullptr;
    auto ok = [&](ol_result_t Error) { return !(First = Error); };
    ol_device_handle_t Cpu = nullptr;
    ol_queue_handle_t In = nullptr;
    ol_program_handle_t Program = nullptr;
    ol_symbol_handle_t Step = nullptr;
    ol_event_handle_t Event = nullptr;
    StepArguments Args = {nullptr, 256, 1};
    Shape Size = shape(8, 32);
    uint32_t Pattern = 2;
    auto findCpu = [](ol_device_handle_t Each, void *Found) {
      ol_device_type_t Kind{};
      *static_cast<ol_device_handle_t *>(Found) = Each;
      return olGetDeviceInfo(Each, OL_DEVICE_INFO_TYPE, 4, &Kind) || Kind != OL_DEVICE_TYPE_CPU;
    };
    if (ok(olIterateDevices(findCpu, &Cpu)) && ok(olCreateQueue(Cpu, &In)) &&
        ok(olCreateProgram(Cpu, Image.data(), Image.size(), &Program)) &&
        ok(olGetSymbol(Program, "step", OL_SYMBOL_KIND_KERNEL, &Step)) &&
        ok(olMemAlloc(Cpu, OL_ALLOC_TYPE_HOST, 1024, reinterpret_cast<void **>(&Args.Data))) &&
        ok(olMemFill(In, Args.Data, 4, &Pattern, 1024)) &&
        ok(olLaunchHostFunction(
            In, [](void *) {}, nullptr)) &&
        ok(olLaunchKernel(In, Cpu, Step, &Args, sizeof Args, &Size)) &&
        ok(olCreateEvent(In, &Event)) && ok(olSyncEvent(Event)))
      Result = Args.Data[255];
    ol_result_t Last = olShutDown();
    return Last ? Last : First;
  }

  // Lets the first 0, 1, 2... requests of that use succeed, until that is enough for it.
  void failAtEveryPoint(std::atomic<long> &Left) {
    Bytes Image = image("basic");
    // A GPU's driver makes no promise to survive this.
    if (hasGpu())
      setVariable("OFFLOAD_DEVICES", "cpu,host");
    shutDown();
    for (long Allowed = 0;; ++Allowed) {
      uint32_t Result = 0;
      Left = Allowed;
      ol_result_t Error = useLibrary(Image, Result);
      bool Enough = Left.exchange(-1) > 0;
      if (Error)
        ASSERT_EQ(Error->Code, OL_ERRC_OUT_OF_RESOURCES) << Allowed << ": " << Error->Details;
      else
        ASSERT_EQ(Result, 7u) << Allowed;
      if (Enough) {
        ASSERT_EQ(Error, nullptr) << Error->Details;
        ASSERT_GT(Allowed, 1);
        break;
      }
    }
    start();
    expectUsable();
  }
};

TEST_F(Exhaustion, MemoryMayRunOutAtAnyPoint) { failAtEveryPoint(AllocationsLeft); }

TEST_F(Exhaustion, ThreadsMayRunOutAtAnyPoint) { failAtEveryPoint(ThreadsLeft); }

TEST_F(Exhaustion, WorkIsRefusedWhenNoThreadCanStart) {
  bool Ran = false;
  auto mark = [](void *Flag) { *static_cast<bool *>(Flag) = true; };
  ThreadsLeft = 0;
  EXPECT_OL_ERROR(OUT_OF_RESOURCES, olLaunchHostFunction(Queue, mark, &Ran), "thread");
  ThreadsLeft = -1;
  ASSERT_OL(olSyncQueue(Queue));
  EXPECT_FALSE(Ran);
  expectUsable();
}

TEST_F(Exhaustion, AcceptedWorkRunsOnTheThreadsThereAre) {
  ol_symbol_handle_t Step = kernel(load("basic"), "step");
  uint32_t *Data = allocate<uint32_t>(4096, OL_ALLOC_TYPE_HOST), One = 1;
  ol_queue_handle_t Second = newQueue();
  std::atomic<bool> Ran{false};
  Gate Held(Queue);
  Held.waitUntilReached();
  ASSERT_OL(olMemFill(Second, Data, 4, &One, 4096 * 4));
  ASSERT_OL(olSyncQueue(Second));
  ThreadsLeft = 0;
  launch(Second, Step, shape(64, 64), StepArguments{Data, 4096, 1});
  enqueue(Second, [&] { Ran = true; });
  dawdle();
  Held.open();
  ASSERT_OL(olSyncQueue(Second));
  EXPECT_TRUE(Ran);
  EXPECT_EQ(Words(Data, Data + 4096), Words(4096, 4));
}

TEST_F(Exhaustion, ASteadyLaunchAllocatesNothing) {
  NEEDS_LEVEL_22();
  ol_symbol_handle_t Step = kernel(load("basic"), "step");
  StepArguments Args = {upload(Words(512)), 512, 1};
  Shape Size = shape(8, 64);
  // Threads start, and buffers grow, only so often. After that a round must be free.
  long Made = 1;
  for (int Round = 0; Round < 1000 && Made > 0; ++Round) {
    long Before = Allocations;
    for (int Launch = 0; Launch < 1000; ++Launch)
      if (olLaunchKernel(Queue, Device, Step, &Args, sizeof Args, &Size) ||
          (Launch % 10 == 9 && olSyncQueue(Queue)))
        FAIL();
    Made = Allocations - Before;
  }
  EXPECT_EQ(Made, 0);
}
