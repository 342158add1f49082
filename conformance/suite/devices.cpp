// Platforms, devices and the rules of info queries.

#include "fixture.hpp"

#include <algorithm>
#include <set>

using namespace cts;
using Devices = DeviceTest;

TEST_F(Devices, AreListedGpusFirstAndHostLast) {
  std::vector<ol_device_type_t> Types;
  std::set<std::string> Uids;
  for (ol_device_handle_t Each : allDevices()) {
    Types.push_back(typeOf(Each));
    EXPECT_TRUE(Uids.insert(text(Each, OL_DEVICE_INFO_UID)).second);
  }
  EXPECT_TRUE(std::is_sorted(Types.begin(), Types.end()));
  EXPECT_EQ(std::count(Types.begin(), Types.end(), OL_DEVICE_TYPE_HOST), 1);
  EXPECT_GE(Types.front(), OL_DEVICE_TYPE_GPU);
  EXPECT_EQ(allDevices(), allDevices());
}

TEST_F(Devices, IterationStopsOnFalseAndMayCallTheApi) {
  int Visits = 0;
  auto visit = [](ol_device_handle_t Each, void *Count) {
    *static_cast<int *>(Count) += !text(Each, OL_DEVICE_INFO_NAME).empty() && !allDevices().empty();
    return false;
  };
  EXPECT_OL(olIterateDevices(visit, &Visits));
  EXPECT_EQ(Visits, 1);
}

TEST_F(Devices, PlatformDescribesItself) {
  ol_platform_handle_t Platform = platformOf(Device);
  for (auto Name : {OL_PLATFORM_INFO_NAME, OL_PLATFORM_INFO_VENDOR_NAME, OL_PLATFORM_INFO_VERSION})
    EXPECT_NE(text(Platform, Name), "") << printed(Name);
  auto Backend = info<ol_platform_backend_t>(Platform, OL_PLATFORM_INFO_BACKEND);
  EXPECT_NE(Backend, OL_PLATFORM_BACKEND_UNKNOWN);
  EXPECT_EQ(Backend == OL_PLATFORM_BACKEND_HOST, Type == OL_DEVICE_TYPE_HOST);
  EXPECT_EQ(Backend == OLX_PLATFORM_BACKEND_CPU, Type == OL_DEVICE_TYPE_CPU);
}

TEST_F(Devices, PlatformWithoutDevicesSaysWhy) {
  NEEDS_EXTENSIONS();
  std::set<ol_platform_handle_t> All, WithDevices;
  auto add = [](ol_platform_handle_t Platform, void *Set) {
    return static_cast<std::set<ol_platform_handle_t> *>(Set)->insert(Platform).second;
  };
  ASSERT_OL(olxIteratePlatforms(add, &All));
  for (ol_device_handle_t Each : allDevices())
    WithDevices.insert(platformOf(Each));
  EXPECT_TRUE(std::includes(All.begin(), All.end(), WithDevices.begin(), WithDevices.end()));
  for (ol_platform_handle_t Platform : All)
    EXPECT_EQ(text(Platform, OLX_PLATFORM_INFO_ABSENCE_REASON).empty(),
              WithDevices.count(Platform));
}

TEST_F(Devices, NamesAreNotEmpty) {
  for (auto Name : {OL_DEVICE_INFO_NAME, OL_DEVICE_INFO_PRODUCT_NAME, OL_DEVICE_INFO_UID,
                    OL_DEVICE_INFO_VENDOR, OL_DEVICE_INFO_DRIVER_VERSION})
    EXPECT_NE(text(Device, Name), "") << printed(Name);
}

TEST_F(Devices, FactsAreNotZero) {
  for (auto Name :
       {OL_DEVICE_INFO_VENDOR_ID, OL_DEVICE_INFO_NUM_COMPUTE_UNITS,
        OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY, OL_DEVICE_INFO_MEMORY_CLOCK_RATE,
        OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR, OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_SHORT,
        OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_INT, OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG,
        OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_FLOAT, OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE})
    EXPECT_GT(info<uint32_t>(Device, Name), 0u) << printed(Name);
  EXPECT_EQ(info<uint32_t>(Device, OL_DEVICE_INFO_ADDRESS_BITS), 64u);
}

TEST_F(Devices, LimitsAgree) {
  auto Threads = info<uint32_t>(Device, OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE);
  auto Group = info<ol_dimensions_t>(Device, OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION);
  auto Work = info<ol_dimensions_t>(Device, OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION);
  EXPECT_GE(Threads, 256u);
  EXPECT_EQ(std::max({Group.x, Group.y, Group.z}), Threads);
  EXPECT_TRUE(Work.x > Group.x && Work.y > Group.y && Work.z > Group.z);
  EXPECT_GE(info<uint32_t>(Device, OL_DEVICE_INFO_MAX_WORK_SIZE), Work.x);
  auto Largest = info<uint64_t>(Device, OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE);
  EXPECT_GE(Largest, 1u << 28);
  EXPECT_GE(info<uint64_t>(Device, OL_DEVICE_INFO_GLOBAL_MEM_SIZE), Largest);
  EXPECT_GE(info<uint64_t>(Device, OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE),
            Type == OL_DEVICE_TYPE_GPU ? 32u << 10 : 128u << 10);
}

TEST_F(Devices, ArithmeticIsIeee) {
  constexpr uint32_t Basics =
      OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_NEAREST | OL_DEVICE_FP_CAPABILITY_FLAG_INF_NAN;
  for (auto Name : {OL_DEVICE_INFO_SINGLE_FP_CONFIG, OL_DEVICE_INFO_DOUBLE_FP_CONFIG})
    EXPECT_EQ(info<ol_device_fp_capability_flags_t>(Device, Name) & Basics, Basics);
  EXPECT_EQ(info<ol_device_fp_capability_flags_t>(Device, OL_DEVICE_INFO_HALF_FP_CONFIG) == 0,
            info<uint32_t>(Device, OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF) == 0);
}

TEST_F(Devices, WarpAndArchitectureAreKnown) {
  NEEDS_EXTENSIONS();
  auto Lanes = info<uint32_t>(Device, OLX_DEVICE_INFO_WARP_SIZE);
  EXPECT_TRUE(Lanes == 32 || (Lanes == 64 && Type == OL_DEVICE_TYPE_GPU)) << Lanes;
  EXPECT_NE(text(Device, OLX_DEVICE_INFO_ARCHITECTURE), "");
}

TEST_F(Devices, LongerBufferIsLeftAloneBeyondTheValue) {
  std::string Name = text(Device, OL_DEVICE_INFO_NAME), Buffer(Name.size() + 4, '#');
  ASSERT_OL(olGetDeviceInfo(Device, OL_DEVICE_INFO_NAME, Buffer.size(), Buffer.data()));
  EXPECT_EQ(Buffer, Name + std::string("\0###", 4));
}

template <typename Object, typename Property>
static void expectShortRefused(Object Of, Property Name) {
  for (size_t Size : {size_t{0}, infoSize(Of, Name) - 1}) {
    std::string Buffer(512, '#');
    EXPECT_TRUE(gave(Query<Property>::Value(Of, Name, Size, Buffer.data()), OL_ERRC_INVALID_SIZE,
                     Query<Property>::ValueName, "PropSize"));
    EXPECT_EQ(Buffer, std::string(512, '#'));
  }
}

TEST_F(Devices, ShortBufferGetsNothing) {
  expectShortRefused(platformOf(Device), OL_PLATFORM_INFO_NAME);
  expectShortRefused(Device, OL_DEVICE_INFO_NAME);
  expectShortRefused(Device, OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION);
  expectShortRefused(allocate<char>(1), OL_MEM_INFO_SIZE);
  expectShortRefused(Queue, OL_QUEUE_INFO_DEVICE);
  expectShortRefused(newEvent(Queue), OL_EVENT_INFO_QUEUE);
  expectShortRefused(kernel(load("basic"), "empty"), OL_SYMBOL_INFO_KIND);
}
