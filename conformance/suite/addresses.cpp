// On the CPU device a kernel's bad address fails its launch, and any other is still the program's.

#include "fixture.hpp"

#include <csetjmp>
#include <csignal>
#include <sstream>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace cts;

class BadAddresses : public ExtensionTest {
protected:
  void SetUp() override {
    ExtensionTest::SetUp();
    NEEDS_CPU();
    Unmapped =
        static_cast<uint32_t *>(mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  }

  // The details of the failure of a launch in which one group stores to `Bad`.
  std::string stray(void *Bad, ol_dimensions_t Grid, uint32_t X, uint32_t Y) {
    struct {
      void *Good, *Bad;
      uint32_t X, Y;
    } Args = {allocate<uint32_t>(64), Bad, X, Y};
    Shape Size = {2, Grid, {16, 4, 1}, 0};
    ol_symbol_handle_t Kernel = kernel(load("waits"), "stray");
    ol_result_t Error = olLaunchKernel(nullptr, Device, Kernel, &Args, sizeof Args, &Size);
    EXPECT_TRUE(Error && Error->Code == OL_ERRC_BACKEND_FAILURE);
    return Error ? Error->Details : "";
  }

  void expectCaught() {
    EXPECT_NE(stray(Unmapped, {1, 1, 1}, 0, 0).find("invalid address"), std::string::npos);
  }

  void touch() { *static_cast<volatile uint32_t *>(Unmapped) = 1; }

  uint32_t *Unmapped = nullptr;
};

TEST_F(BadAddresses, FailTheLaunchAndSayWhere) {
  std::ostringstream Address;
  Address << std::hex << "0x" << reinterpret_cast<uintptr_t>(Unmapped) / 256;
  for (const char *Executor : {"vector", "reference"}) {
    restartWith("OFFLOAD_CPU_EXECUTOR", Executor);
    std::string Text = stray(Unmapped, {90, 5, 1}, 77, 3);
    for (const char *Part : {"kernel stray, group [77, 3, 0]", "--check"})
      EXPECT_NE(Text.find(Part), std::string::npos) << Text;
    EXPECT_NE(Text.find(Address.str()), std::string::npos) << Text;
    expectUsable();
  }
}

TEST_F(BadAddresses, AreTheFailureThatIsTakenIfFirstAndStillReachAWait) {
  launch(Queue, kernel(load("basic"), "step"), shape(1, 1), StepArguments{nullptr, 1, 1});
  launch(Queue, kernel(load("basic"), "step"), shape(1, 1), StepArguments{Unmapped, 1, 1});
  Gate{Queue}.waitUntilReached();
  olx_failure_kind_t Kind = OLX_FAILURE_KIND_NONE;
  ol_result_t Record = nullptr;
  ASSERT_OL(olxTakeDeviceFailure(Device, &Kind, &Record));
  EXPECT_EQ(Kind, OLX_FAILURE_KIND_ADDRESS);
  ASSERT_NE(Record, nullptr);
  EXPECT_NE(std::string(Record->Details).find("access 0x0;"), std::string::npos);
  EXPECT_OL_ERROR(BACKEND_FAILURE, olSyncQueue(Queue), "step");
}

TEST_F(BadAddresses, OfEveryKindAreCaught) {
  // Reading beyond the end of a file raises SIGBUS.
  int Empty = memfd_create("empty", 0);
  void *Truncated = mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, Empty, 0);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): no such address exists.
  void *Beyond = reinterpret_cast<void *>(uintptr_t{0xdead} << 48);
  for (void *Bad : {static_cast<void *>(nullptr), Truncated, Beyond})
    EXPECT_NE(stray(Bad, {3, 1, 1}, 2, 0).find("group [2, 0, 0]"), std::string::npos);
  close(Empty);
}

TEST_F(BadAddresses, AreCaughtOnAThreadThatBlocksSignals) {
  inThreads(1, [&](size_t) {
    sigset_t Mask;
    sigfillset(&Mask);
    pthread_sigmask(SIG_BLOCK, &Mask, nullptr);
    expectCaught();
    pthread_sigmask(SIG_BLOCK, nullptr, &Mask);
    EXPECT_TRUE(sigismember(&Mask, SIGSEGV));
  });
}

namespace {

sigjmp_buf Recovery;
struct sigaction Displaced;
void *volatile Reported;

void recover(int, siginfo_t *Info, void *) {
  Reported = Info->si_addr;
  siglongjmp(Recovery, 1);
}

void passOn(int Signal, siginfo_t *Info, void *Context) {
  Displaced.sa_sigaction(Signal, Info, Context);
}

void install(void (*Handler)(int, siginfo_t *, void *)) {
  struct sigaction Action = {};
  Action.sa_sigaction = Handler;
  Action.sa_flags = SA_SIGINFO;
  sigaction(SIGSEGV, &Action, &Displaced);
}

} // namespace

TEST_F(BadAddresses, OfTheHostGoToItsHandlerWheneverThatWasInstalled) {
  // The second goes on top of the library's, and passes faults back to it.
  for (auto *Handler : {recover, passOn}) {
    install(Handler);
    expectCaught();
    Reported = nullptr;
    if (sigsetjmp(Recovery, 1) == 0)
      touch();
    EXPECT_EQ(Reported, Unmapped);
  }
}

TEST_F(BadAddresses, OfTheHostStillEndAProcessWithNoHandler) {
  expectCaught();
  for (bool IsSent : {false, true}) {
    pid_t Child = fork();
    if (Child == 0) {
      rlimit NoCore = {0, 0};
      setrlimit(RLIMIT_CORE, &NoCore);
      IsSent ? void(raise(SIGSEGV)) : touch();
      _exit(0);
    }
    int Status = 0;
    ASSERT_EQ(waitpid(Child, &Status, 0), Child);
    EXPECT_TRUE(WIFSIGNALED(Status) && WTERMSIG(Status) == SIGSEGV) << Status;
  }
}
