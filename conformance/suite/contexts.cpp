// Contexts, and the calls that take one.

#include "fixture.hpp"

#include <atomic>

using namespace cts;

class Contexts : public ExtensionTest {
protected:
  void SetUp() override {
    ExtensionTest::SetUp();
    if (!IsSkipped())
      Context = newContext(Device);
  }

  static ol_context_handle_t newContext(ol_device_handle_t For) {
    ol_context_handle_t Made = nullptr;
    REQUIRE_OL(olxCreateContext(1, &For, &Made));
    return Made;
  }

  static ol_context_handle_t defaultContext() {
    ol_context_handle_t Found = nullptr;
    REQUIRE_OL(olxGetDefaultContext(&Found));
    return Found;
  }

  ol_queue_handle_t queueIn(ol_context_handle_t Owner) {
    ol_queue_handle_t Made = nullptr;
    REQUIRE_OL(olxContextCreateQueue(Owner, Device, &Made));
    return Made;
  }

  ol_symbol_handle_t stepIn(ol_context_handle_t Owner) {
    REQUIRE_OL(olxContextCreateProgram(Owner, Device, Image.data(), Image.size(), &Program));
    return kernel(Program, "step");
  }

  uint32_t *wordIn(ol_context_handle_t Owner, uint32_t Value) {
    REQUIRE_OL(olxContextMemAllocHost(Owner, Device, sizeof Value, &Address));
    return &(*static_cast<uint32_t *>(Address) = Value);
  }

  ol_context_handle_t Context = nullptr;
  ol_program_handle_t Program = nullptr;
  Bytes Image = image("basic");
  void *Address = nullptr;
  size_t Size = 0;
};

TEST_F(Contexts, DescribeThemselves) {
  using Devices = std::vector<ol_device_handle_t>;
  EXPECT_EQ(info<size_t>(Context, OLX_CONTEXT_INFO_NUM_DEVICES), 1u);
  EXPECT_EQ(array<ol_device_handle_t>(Context, OLX_CONTEXT_INFO_DEVICES), Devices{Device});
  EXPECT_EQ(info<ol_platform_handle_t>(Context, OLX_CONTEXT_INFO_PLATFORM), platformOf(Device));
  EXPECT_EQ(info<ol_context_handle_t>(queueIn(Context), OLX_QUEUE_INFO_CONTEXT), Context);
  EXPECT_EQ(array<ol_device_handle_t>(defaultContext(), OLX_CONTEXT_INFO_DEVICES), allDevices());
  EXPECT_EQ(info<ol_platform_handle_t>(defaultContext(), OLX_CONTEXT_INFO_PLATFORM), nullptr);
  for (size_t Room : {0, 1})
    EXPECT_OL_ERROR(INVALID_SIZE,
                    olxGetContextInfo(Context, OLX_CONTEXT_INFO_DEVICES, Room, &Address),
                    "PropSize");
}

TEST_F(Contexts, HaveDevicesOfOnePlatform) {
  ol_context_handle_t Made = nullptr;
  ol_device_handle_t Pair[] = {Device, nullptr};
  EXPECT_OL_ERROR(INVALID_SIZE, olxCreateContext(0, Pair, &Made), "DevicesCount");
  EXPECT_OL_ERROR(INVALID_NULL_HANDLE, olxCreateContext(2, Pair, &Made), "Devices");
  for (ol_device_handle_t Each : allDevices()) {
    Pair[1] = Each;
    EXPECT_EQ(info<uint32_t>(Each, OLX_DEVICE_INFO_DRIVER_ID), 0u);
    if (platformOf(Each) == platformOf(Device))
      EXPECT_OL(olxCreateContext(2, Pair, &Made));
    else
      EXPECT_OL_ERROR(INVALID_DEVICE, olxCreateContext(2, Pair, &Made), "one platform");
  }
}

TEST_F(Contexts, RefuseDevicesThatTheyLack) {
  NEEDS(Other, "a second device");
  const char *Says = "is not in context";
  auto Kind = OL_ALLOC_TYPE_DEVICE;
  EXPECT_OL_ERROR(INVALID_DEVICE, olxContextCreateQueue(Context, Other, &Queue), Says);
  EXPECT_OL_ERROR(INVALID_DEVICE, olxContextMemAlloc(Context, Other, Kind, 8, &Address), Says);
  EXPECT_OL_ERROR(INVALID_DEVICE, olxContextMemAllocHost(Context, Other, 8, &Address), Says);
  EXPECT_OL_ERROR(INVALID_DEVICE,
                  olxContextCreateProgram(Context, Other, Image.data(), Image.size(), &Program),
                  Says);
}

TEST_F(Contexts, CheckAllocations) {
  constexpr size_t Huge = size_t{1} << 62;
  auto Kind = OL_ALLOC_TYPE_DEVICE, OnHost = OL_ALLOC_TYPE_HOST;
  ol_context_handle_t In = Context;
  void **Out = &Address;
  EXPECT_OL_ERROR(INVALID_ENUMERATION, olxContextMemAlloc(In, Device, OnHost, 8, Out), "HOST");
  EXPECT_OL_ERROR(INVALID_ENUMERATION, olxContextMemAllocAligned(In, Device, OnHost, 8, 8, Out),
                  "HOST");
  for (auto [Bytes, Code] :
       {std::pair(size_t{0}, OL_ERRC_INVALID_SIZE), std::pair(Huge, OL_ERRC_OUT_OF_RESOURCES)}) {
    EXPECT_TRUE(gave(olxContextMemAlloc(In, Device, Kind, Bytes, Out), Code, "olxContextMemAlloc"));
    EXPECT_TRUE(gave(olxContextMemAllocAligned(In, Device, Kind, Bytes, 8, Out), Code,
                     "olxContextMemAllocAligned"));
    EXPECT_TRUE(
        gave(olxContextMemAllocHost(In, Device, Bytes, Out), Code, "olxContextMemAllocHost"));
    EXPECT_TRUE(gave(olxContextMemAllocAlignedHost(In, Device, Bytes, 8, Out), Code,
                     "olxContextMemAllocAlignedHost"));
  }
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olxContextMemAllocAligned(In, Device, Kind, 8, 3, Out),
                  "Alignment");
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olxContextMemAllocAlignedHost(In, Device, 8, 3, Out),
                  "Alignment");
  EXPECT_EQ(Address, nullptr);
  ASSERT_OL(olxContextMemAllocAlignedHost(In, Device, 8, 1 << 16, Out));
  EXPECT_EQ(reinterpret_cast<uintptr_t>(Address) % (1 << 16), 0u);
  ASSERT_OL(olxContextGetMemInfo(In, Address, OL_MEM_INFO_TYPE, sizeof Kind, &Kind));
  EXPECT_EQ(Kind, OnHost);
}

TEST_F(Contexts, CheckImages) {
  Bytes Failing = image("failing_constructor");
  EXPECT_OL_ERROR(INVALID_BINARY, olxContextCreateProgram(Context, Device, "no", 2, &Program), "");
  NEEDS(Type != OL_DEVICE_TYPE_GPU, "a device that survives a fault");
  EXPECT_OL_ERROR(
      BACKEND_FAILURE,
      olxContextCreateProgram(Context, Device, Failing.data(), Failing.size(), &Program), "");
}

TEST_F(Contexts, KnowOnlyTheirOwnMemory) {
  ol_context_handle_t Second = newContext(Device);
  uint32_t *Own = wordIn(Context, 0);
  const char *Says = "belongs to context";
  EXPECT_OL_ERROR(NOT_FOUND, olxContextGetMemInfo(Second, Own, OL_MEM_INFO_SIZE, 8, &Size), Says);
  EXPECT_OL_ERROR(NOT_FOUND, olxContextGetMemInfoSize(Second, Own, OL_MEM_INFO_SIZE, &Size), Says);
  EXPECT_OL_ERROR(INVALID_CONTEXT, olxContextMemFree(Second, Own), Says);
  EXPECT_OL(olxContextGetMemInfo(Context, Own, OL_MEM_INFO_SIZE, 8, &Size));
  EXPECT_EQ(Size, sizeof *Own);
  for (size_t Room : {0, 1})
    EXPECT_OL_ERROR(INVALID_SIZE, olxContextGetMemInfo(Context, Own, OL_MEM_INFO_SIZE, Room, &Size),
                    "PropSize");
  // Host memory has no one device, though the property has a size.
  EXPECT_OL_ERROR(INVALID_ARGUMENT,
                  olxContextGetMemInfo(Context, Own, OL_MEM_INFO_DEVICE, 8, &Address), "host");
  EXPECT_OL(olxContextGetMemInfoSize(Context, Own, OL_MEM_INFO_DEVICE, &Size));
  EXPECT_OL(olxContextMemFree(Context, Own));
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olxContextMemFree(Context, Own), "freed already");
}

TEST_F(Contexts, RunTheirOwnKernelsAndThoseOfTheDefaultOne) {
  StepArguments Args = {wordIn(Context, 1), 1, 1};
  ol_queue_handle_t Own = queueIn(Context);
  launch(Own, stepIn(Context), shape(1, 1), Args);
  launch(Own, stepIn(defaultContext()), shape(1, 1), Args);
  ol_symbol_handle_t Foreign = stepIn(newContext(Device));
  Shape One = shape(1, 1);
  void *Pointers[] = {&Args.Data, &Args.Count, &Args.Addend};
  size_t Sizes[] = {8, 4, 4};
  EXPECT_OL_ERROR(INVALID_CONTEXT, olLaunchKernel(Own, Device, Foreign, &Args, sizeof Args, &One),
                  "Kernel belongs");
  EXPECT_OL_ERROR(INVALID_CONTEXT,
                  olxLaunchKernel(Own, Device, Foreign, &One, nullptr, 3, Pointers, Sizes),
                  "Kernel belongs");
  ASSERT_OL(olSyncQueue(Own));
  EXPECT_EQ(*Args.Data, 13u);
}

TEST_F(Contexts, FinishTheirWorkAndReleaseWhatIsLeft) {
  ol_queue_handle_t Destroyed = queueIn(Context), Left = queueIn(Context);
  uint32_t *Word = wordIn(Context, 1);
  std::atomic<uint32_t> Seen{0};
  Gate Unrelated(Queue);
  enqueue(Destroyed, dawdle);
  launch(Destroyed, stepIn(Context), shape(1, 1), StepArguments{Word, 1, 4});
  enqueue(Destroyed, [&] { Seen = *Word; });
  ASSERT_OL(olDestroyQueue(Destroyed));
  ASSERT_OL(olxDestroyContext(Context));
  EXPECT_EQ(Seen, 7u);
  EXPECT_OL_ERROR(INVALID_QUEUE, olSyncQueue(Left), "stale");
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olDestroyProgram(Program), "stale");
  EXPECT_OL_ERROR(NOT_FOUND, olGetMemInfoSize(Word, OL_MEM_INFO_SIZE, &Size), "no live");
}

TEST_F(Contexts, FinishWorkThatIsAddedWhileTheyAreDestroyed) {
  ol_queue_handle_t Own = queueIn(Context);
  std::atomic<bool> Ran{false};
  enqueue(Own, [&] {
    dawdle();
    enqueue(Own, [&] { dawdle(), Ran = true; });
  });
  ASSERT_OL(olxDestroyContext(Context));
  EXPECT_TRUE(Ran);
}

TEST_F(Contexts, OutliveNoAllocationThatRacesWithTheirEnd) {
  for (size_t Round = 0; Round < rounds(20, 500); ++Round) {
    ol_context_handle_t Doomed = newContext(Device);
    std::vector<void *> Made;
    inThreads(2, [&](size_t Thread) {
      if (Thread == 0)
        ASSERT_OL(olxDestroyContext(Doomed));
      while (Thread == 1 && Made.size() < 200 &&
             !olxContextMemAllocHost(Doomed, Device, 1, &Address))
        Made.push_back(Address);
    });
    for (void *Each : Made)
      ASSERT_NE(olGetMemInfoSize(Each, OL_MEM_INFO_SIZE, &Size), nullptr);
  }
}

TEST_F(Contexts, ListSymbolsOfOneKind) {
  for (ol_symbol_kind_t Kind : {OL_SYMBOL_KIND_KERNEL, OL_SYMBOL_KIND_GLOBAL_VARIABLE}) {
    std::vector<ol_symbol_kind_t> Seen;
    auto add = [](ol_symbol_handle_t Symbol, void *List) {
      static_cast<decltype(&Seen)>(List)->push_back(
          info<ol_symbol_kind_t>(Symbol, OL_SYMBOL_INFO_KIND));
      return true;
    };
    ASSERT_OL(olxIterateSymbolsOfKind(load("globals"), Kind, add, &Seen));
    EXPECT_FALSE(Seen.empty());
    EXPECT_EQ(Seen, std::vector(Seen.size(), Kind));
  }
}

TEST_F(Contexts, LeaveNothingForTheLeakChecker) {
  restartWith("OFFLOAD_LEAK_CHECK", "1");
  Context = newContext(Device);
  queueIn(Context), stepIn(Context), wordIn(Context, 0);
  testing::internal::CaptureStderr();
  EXPECT_OL(olxDestroyContext(Context));
  EXPECT_OL(olDestroyQueue(Queue));
  shutDown();
  EXPECT_EQ(testing::internal::GetCapturedStderr().find("never released"), std::string::npos);
}

TEST_F(Contexts, CannotBeDestroyedByTheirOwnWork) {
  ol_queue_handle_t Own = queueIn(Context);
  enqueue(Own, [&] { EXPECT_OL_ERROR(INVALID_CONTEXT, olxDestroyContext(Context), "itself"); });
  ASSERT_OL(olSyncQueue(Own));
  EXPECT_OL_ERROR(INVALID_CONTEXT, olxDestroyContext(defaultContext()), "default");
}

TEST_F(Contexts, KeepMemoryOfTheDefaultOneThatTheirWorkUses) {
  ASSERT_OL(olxContextMemAlloc(defaultContext(), Device, OL_ALLOC_TYPE_DEVICE, 1024, &Address));
  auto *Doomed = static_cast<uint32_t *>(Address);
  ol_queue_handle_t Own = queueIn(Context);
  Gate Blocked(Own);
  launch(Own, stepIn(Context), shape(1, 256), StepArguments{Doomed, 256, 0xbad});
  ASSERT_OL(olMemFree(Doomed));
  uint32_t *Fresh = upload(Words(256, 5));
  EXPECT_NE(Fresh, Doomed);
  Blocked.open();
  ASSERT_OL(olSyncQueue(Own));
  EXPECT_EQ(download(Fresh, 256), Words(256, 5));
}

TEST_F(Contexts, CopyFromHostToHostInAQueuesOrder) {
  uint32_t From = 1, To = 0;
  Gate Blocked(Queue);
  ASSERT_OL(olxMemcpyBetween(Queue, &To, Host, &From, Host, sizeof To));
  From = 2;
  Blocked.open();
  ASSERT_OL(olSyncQueue(Queue));
  EXPECT_EQ(To, 2u);
  char *Short = allocate<char>(1);
  EXPECT_OL_ERROR(INVALID_SIZE, olxMemcpyBetween(Queue, Short, Device, &From, Host, 4), "past");
  ASSERT_OL(olMemFree(Short));
  if (Device != Host)
    EXPECT_OL_ERROR(INVALID_ARGUMENT, olxMemcpyBetween(Queue, Short, Device, &From, Host, 1),
                    "freed");
}
