// What a device has left, what it sets aside for kernels, and whose memory it can reach.

#include "fixture.hpp"

using namespace cts;
using Resources = ExtensionTest;

TEST_F(Resources, AreWithinTheDevicesOwn) {
  auto free = [&] { return info<uint64_t>(Device, OLX_DEVICE_INFO_FREE_MEM_SIZE); };
  uint64_t Before = free(), All = info<uint64_t>(Device, OL_DEVICE_INFO_GLOBAL_MEM_SIZE);
  EXPECT_GT(Before, 0u);
  EXPECT_LE(Before, All);
  EXPECT_LT(info<uint64_t>(Device, OLX_DEVICE_INFO_CACHE_SIZE), All);
  EXPECT_GE(info<uint32_t>(Device, OLX_DEVICE_INFO_MAX_THREADS_PER_COMPUTE_UNIT),
            info<uint32_t>(Device, OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE));
  bool IsGpu = Type == OL_DEVICE_TYPE_GPU;
  EXPECT_EQ(info<uint32_t>(Device, OLX_DEVICE_INFO_MEMORY_BUS_WIDTH) != 0, IsGpu);
  EXPECT_EQ(info<uint32_t>(Device, OLX_DEVICE_INFO_PCI_ADDRESS) != 0, IsGpu);
  // Other processes change what a CPU has free.
  if (IsGpu) {
    allocate<char>(16 << 20);
    EXPECT_LE(free(), Before - (16 << 20));
  }
}

TEST_F(Resources, LimitsRiseOrAreRefusedAndNeverFall) {
  size_t Before = 0, After = 0;
  for (auto Limit : {OLX_DEVICE_LIMIT_HEAP_SIZE, OLX_DEVICE_LIMIT_STACK_SIZE}) {
    ASSERT_OL(olxRaiseDeviceLimit(Device, Limit, 0, &Before));
    ASSERT_OL(olxRaiseDeviceLimit(Device, Limit, Before / 2, &After));
    EXPECT_EQ(After, Before);
  }
  ASSERT_OL(olxRaiseDeviceLimit(Device, OLX_DEVICE_LIMIT_STACK_SIZE, 8192, &After));
  EXPECT_EQ(After, std::max<size_t>(Before, 8192));
  EXPECT_OL_ERROR(UNSUPPORTED,
                  olxRaiseDeviceLimit(Device, OLX_DEVICE_LIMIT_STACK_SIZE, 1 << 30, nullptr),
                  "Size");
}

TEST_F(Resources, OfAPeerAreReachedOnceEnabled) {
  restartWith("OFFLOAD_CPU_DEVICES", "2");
  for (ol_device_handle_t Peer : allDevices()) {
    bool Can = false;
    ASSERT_OL(olxCanAccessPeer(Device, Peer, &Can));
    if (Type != OL_DEVICE_TYPE_GPU)
      EXPECT_EQ(Can, Peer != Device && typeOf(Peer) != OL_DEVICE_TYPE_GPU);
    if (!Can) {
      EXPECT_OL_ERROR(UNSUPPORTED, olxEnablePeerAccess(Device, Peer), "Peer");
      continue;
    }
    void *Theirs = nullptr;
    uint32_t One = 1;
    ASSERT_OL(olMemAlloc(Peer, OL_ALLOC_TYPE_DEVICE, 4, &Theirs));
    ASSERT_OL(olMemFill(nullptr, Theirs, 4, &One, 4));
    EXPECT_OL(olxEnablePeerAccess(Device, Peer));
    ol_code_location_t Here = {"again", __FILE__, __LINE__, 0};
    EXPECT_OL(olxEnablePeerAccessWithCodeLoc(Device, Peer, &Here));
    ASSERT_OL(olxMemIsAccessible(Device, Theirs, 4, &Can));
    EXPECT_TRUE(Can);
    run("basic", "step", shape(1, 1), StepArguments{static_cast<uint32_t *>(Theirs), 1, 2});
    ASSERT_OL(olxMemcpy(nullptr, &One, Theirs, 4));
    EXPECT_EQ(One, 5u);
  }
}

TEST_F(Resources, AnyAddressHasAKind) {
  auto expect = [](const void *Address, olx_address_kind_t Kind, ol_device_handle_t Owner,
                   const void *Seen) {
    olx_address_info_t Info;
    ASSERT_OL(olxGetAddressInfo(Address, &Info));
    EXPECT_EQ(std::tuple(Info.Kind, Info.Device, Info.DevicePtr), std::tuple(Kind, Owner, Seen));
  };
  for (auto [Where, Kind] : {std::pair{OL_ALLOC_TYPE_HOST, OLX_ADDRESS_KIND_PINNED},
                             {OL_ALLOC_TYPE_DEVICE, OLX_ADDRESS_KIND_DEVICE},
                             {OL_ALLOC_TYPE_MANAGED, OLX_ADDRESS_KIND_MANAGED}}) {
    char *Memory = allocate<char>(64, Where);
    expect(Memory + 63, Kind, Device, Memory + 63);
    ASSERT_OL(olMemFree(Memory));
    expect(Memory, OLX_ADDRESS_KIND_UNKNOWN, nullptr, nullptr);
  }
  void *Counter = addressOf(load("globals"), "Counter"), *Pinned = nullptr;
  expect(Counter, OLX_ADDRESS_KIND_DEVICE, Device, Counter);
  expect(nullptr, OLX_ADDRESS_KIND_UNKNOWN, nullptr, nullptr);
  Bytes Own(64);
  expect(Own.data(), OLX_ADDRESS_KIND_UNKNOWN, nullptr, nullptr);
  ASSERT_OL(olMemRegister(Device, Own.data(), Own.size(), 0, &Pinned));
  expect(&Own[8], OLX_ADDRESS_KIND_PINNED, Device, static_cast<char *>(Pinned) + 8);
  EXPECT_OL(olMemUnregister(Device, Own.data()));
}
