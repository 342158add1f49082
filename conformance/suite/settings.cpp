// The environment variables, which are read whenever the library starts.

#include "fixture.hpp"

#include <regex>
#include <sched.h>

using namespace cts;

class Settings : public ExtensionTest {
protected:
  // What `Calls` print, with each address as `P`.
  static std::string traceOf(const std::function<void()> &Calls) {
    testing::internal::CaptureStderr();
    Calls();
    return std::regex_replace(testing::internal::GetCapturedStderr(), std::regex("0x[0-9a-f]+"),
                              "P");
  }

  void startTracing() {
    traceOf([&] { restartWith("OFFLOAD_TRACE", "1"); });
  }

  void TearDown() override {
    traceOf([&] { DeviceTest::TearDown(); });
  }
};

TEST_F(Settings, TraceShowsArgumentsOutputsAndErrors) {
  NEEDS_PLAIN_NAMES();
  startTracing();
  ol_code_location_t Where = {"caller", "file.c", 12, 3};
  void *Memory = nullptr;
  size_t Size = 0;
  EXPECT_EQ(traceOf([&] {
              olMemFree(nullptr);
              olMemAllocWithCodeLoc(Device, OL_ALLOC_TYPE_HOST, 48, &Memory, &Where);
              olGetMemInfo(Memory, OL_MEM_INFO_SIZE, sizeof Size, &Size);
            }),
            "---> olMemFree(.Address = nullptr)-> OL_ERRC_INVALID_NULL_POINTER\n"
            "     *Error Details* olMemFree: Address is null; expected a pointer\n"
            "---> olMemAlloc(.Device = P, .Type = OL_ALLOC_TYPE_HOST, .Size = 48, "
            ".AllocationOut = P (P))-> OL_SUCCESS at file.c:12:3 in caller\n"
            "---> olGetMemInfo(.Ptr = P, .PropName = OL_MEM_INFO_SIZE, .PropSize = 8, "
            ".PropValue = P (48))-> OL_SUCCESS\n");
}

TEST_F(Settings, TraceKeepsTheCallersTextOnOneLine) {
  startTracing();
  ol_symbol_handle_t Symbol = nullptr;
  std::string Trace =
      traceOf([&] { olGetSymbol(nullptr, "a\n---> %s", OL_SYMBOL_KIND_KERNEL, &Symbol); });
  EXPECT_NE(Trace.find(".Name = P (a\\n---> %s), "), std::string::npos) << Trace;
  EXPECT_NE(Trace.find(".Symbol = P)-> OL_ERRC_INVALID_NULL_HANDLE\n"), std::string::npos) << Trace;
}

TEST_F(Settings, TraceIsOffWhenZeroOrEmpty) {
  for (const char *Off : {"0", "", "false"}) {
    restartWith("OFFLOAD_TRACE", Off);
    EXPECT_EQ(traceOf([] { olMemFree(nullptr); }), "");
  }
}

TEST_F(Settings, WithoutValidationMistakesStillDoNoHarm) {
  restartWith("OFFLOAD_DISABLE_VALIDATION", "1");
  void *Memory = nullptr;
  EXPECT_OL(olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, 0, &Memory));
  EXPECT_OL(olMemFill(Queue, Memory, 0, nullptr, 1));
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olMemFree(nullptr), "Address");
  EXPECT_OL_ERROR(INVALID_NULL_POINTER, olCreateQueue(Device, nullptr), "Queue");
  EXPECT_OL_ERROR(INVALID_NULL_HANDLE, olSyncQueue(nullptr), "Queue");
  EXPECT_OL_ERROR(INVALID_NULL_POINTER, olMemcpy(nullptr, nullptr, Host, &Memory, Host, 8),
                  "DstPtr");
  expectUsable();
}

TEST_F(Settings, BadValuesAreNamed) {
  shutDown();
  const std::pair<const char *, const char *> Cases[] = {{"OFFLOAD_CPU_THREADS", "0"},
                                                         {"OFFLOAD_CPU_THREADS", "many"},
                                                         {"OFFLOAD_CPU_DEVICES", "65"},
                                                         {"OFFLOAD_CPU_ISA", "mmx"},
                                                         {"OFFLOAD_CPU_EXECUTOR", "fast"}};
  for (auto [Name, Value] : Cases) {
    setVariable(Name, Value);
    ASSERT_OL(olInit());
    std::string Says = std::string(Name) + " is \"" + Value + "\"; expected";
    EXPECT_OL_ERROR(INVALID_VALUE, olIterateDevices([](auto, void *) { return true; }, nullptr),
                    Says);
    EXPECT_OL_ERROR(INVALID_VALUE, olxGetHostDevice(&Host), Says);
    EXPECT_OL_ERROR(INVALID_VALUE, olxIteratePlatforms([](auto, void *) { return true; }, nullptr),
                    Says);
    ASSERT_OL(olShutDown());
    setVariable(Name, "");
  }
}

TEST_F(Settings, CpuDevicesAreCounted) {
  NEEDS_CPU();
  restartWith("OFFLOAD_CPU_DEVICES", "3");
  size_t Count = 0;
  for (ol_device_handle_t Each : allDevices())
    if (typeOf(Each) == OL_DEVICE_TYPE_CPU) {
      EXPECT_EQ(text(Each, OL_DEVICE_INFO_UID), "CPU-" + std::to_string(Count++));
      Queue = newQueue(Device = Each);
      expectUsable();
    }
  EXPECT_EQ(Count, 3u);
}

TEST_F(Settings, WorkersFollowTheAffinityMask) {
  NEEDS_CPU();
  cpu_set_t Before, One;
  ASSERT_EQ(sched_getaffinity(0, sizeof Before, &Before), 0);
  CPU_ZERO(&One);
  CPU_SET(sched_getcpu(), &One);
  ASSERT_EQ(sched_setaffinity(0, sizeof One, &One), 0);
  restartWith("OFFLOAD_CPU_THREADS", "");
  EXPECT_EQ(info<uint32_t>(Device, OL_DEVICE_INFO_NUM_COMPUTE_UNITS), 1u);
  expectUsable();
  ASSERT_EQ(sched_setaffinity(0, sizeof Before, &Before), 0);
}

TEST_F(Settings, ExecutorAndInstructionSetCanBeChosen) {
  NEEDS_CPU();
  if (!getenv("OFFLOAD_CPU_ISA"))
    EXPECT_EQ(text(Device, OLX_DEVICE_INFO_ARCHITECTURE) == "avx512",
              __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw"));
  restartWith("OFFLOAD_CPU_ISA", "baseline");
  EXPECT_EQ(text(Device, OLX_DEVICE_INFO_ARCHITECTURE), "baseline");
  expectUsable();
  restartWith("OFFLOAD_CPU_EXECUTOR", "reference");
  EXPECT_EQ(text(kernel(load("basic"), "step"), OLX_SYMBOL_INFO_KERNEL_EXECUTOR), "reference");
  expectUsable();
}
