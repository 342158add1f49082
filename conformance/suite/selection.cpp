// Choosing backends and devices, and the facts that tell them apart.

#include "fixture.hpp"

using namespace cts;
using Names = std::vector<std::string>;

class Selection : public ExtensionTest {
protected:
  static Names uids() {
    Names All;
    for (ol_device_handle_t Each : allDevices())
      All.push_back(text(Each, OL_DEVICE_INFO_UID));
    return All;
  }

  Names listedWith(const std::string &Devices) {
    setVariable("OFFLOAD_DEVICES", Devices.c_str());
    REQUIRE_OL(olInit());
    Names All = uids();
    REQUIRE_OL(olShutDown());
    return All;
  }

  ol_platform_backend_t backend() {
    return info<ol_platform_backend_t>(platformOf(Device), OL_PLATFORM_INFO_BACKEND);
  }
};

TEST_F(Selection, TheHostDeviceCanBeAskedFor) {
  ol_device_handle_t Found = nullptr;
  EXPECT_OL(olxGetHostDevice(&Found));
  EXPECT_EQ(Found, Host);
}

TEST_F(Selection, DevicesSayWhatTheyHaveAndWhoseTheyAre) {
  bool IsGpu = Type == OL_DEVICE_TYPE_GPU;
  EXPECT_TRUE(info<bool>(Device, OLX_DEVICE_INFO_SINGLE_FP_SUPPORT));
  EXPECT_TRUE(info<bool>(Device, OLX_DEVICE_INFO_DOUBLE_FP_SUPPORT));
  EXPECT_EQ(info<bool>(Device, OLX_DEVICE_INFO_HALF_FP_SUPPORT),
            info<uint32_t>(Device, OL_DEVICE_INFO_HALF_FP_CONFIG) != 0);
  Bytes Uuid = array<uint8_t>(Device, OLX_DEVICE_INFO_UUID);
  EXPECT_EQ(Uuid.size(), 16u);
  if (backend() != OL_PLATFORM_BACKEND_AMDGPU)
    EXPECT_EQ(Uuid != Bytes(16), IsGpu);
  EXPECT_EQ(text(platformOf(Device), OLX_PLATFORM_INFO_RUNTIME_NAME),
            !IsGpu                                  ? "host"
            : backend() == OL_PLATFORM_BACKEND_CUDA ? "cuda_driver"
                                                    : "hsa");
}

TEST_F(Selection, InitChoosesBackendsAndLaterCallsAddToThem) {
  Names All = uids();
  ol_platform_backend_t Chosen = OL_PLATFORM_BACKEND_HOST, Own = backend();
  std::string Uid = text(Device, OL_DEVICE_INFO_UID);
  shutDown();
  olx_init_args_t Args = {sizeof Args, 1, &Chosen};
  ASSERT_OL(olxInit(&Args));
  EXPECT_EQ(uids(), (Names{"CPU-0", "HOST"}));
  Chosen = Own;
  ASSERT_OL(olxInit(&Args));
  Names More = uids();
  EXPECT_EQ(std::count(More.begin(), More.end(), Uid), 1);
  Args = OLX_INIT_ARGS_INIT;
  ASSERT_OL(olxInit(&Args));
  EXPECT_EQ(uids(), All);
  for (int Count = 0; Count < 3; ++Count)
    EXPECT_OL(olShutDown());
}

TEST_F(Selection, BadInitArgumentsStartNothing) {
  shutDown();
  ol_platform_backend_t Unknown = OL_PLATFORM_BACKEND_FORCE_UINT32;
  olx_init_args_t Short = {8, 0, nullptr}, Missing = {sizeof Missing, 1, nullptr},
                  Odd = {sizeof Odd, 1, &Unknown};
  EXPECT_OL_ERROR(INVALID_SIZE, olxInit(&Short), "Size is 8");
  EXPECT_OL_ERROR(INVALID_NULL_POINTER, olxInit(&Missing), "Platforms");
  EXPECT_OL_ERROR(INVALID_ENUMERATION, olxInit(&Odd), "Platforms");
  EXPECT_OL_ERROR(UNINITIALIZED, olShutDown(), "olInit");
}

TEST_F(Selection, TheEnvironmentFiltersAndOrdersDevices) {
  Names Gpus = uids();
  Gpus.resize(Gpus.size() - 2);
  std::string Family = backend() == OL_PLATFORM_BACKEND_CUDA ? "cuda" : "hsa";
  std::string Uid = text(Device, OL_DEVICE_INFO_UID);
  shutDown();
  setVariable("OFFLOAD_CPU_DEVICES", "3");
  EXPECT_EQ(listedWith("cpu:2, CPU"), (Names{"CPU-2", "CPU-0", "CPU-1", "HOST"}));
  EXPECT_EQ(listedWith("host,cpu:1,cpu:1"), (Names{"CPU-1", "HOST"}));
  EXPECT_EQ(listedWith("host"), Names{"HOST"});
  Names Expected = Gpus;
  Expected.insert(Expected.begin(), "CPU-1");
  Expected.emplace_back("HOST");
  EXPECT_EQ(listedWith("cpu:1,gpu"), Expected);
  if (Type == OL_DEVICE_TYPE_GPU) {
    Names Own = listedWith(Family);
    auto Index = std::find(Own.begin(), Own.end(), Uid) - Own.begin();
    EXPECT_EQ(listedWith(Family + ":" + std::to_string(Index) + ",cpu:0"),
              (Names{Uid, "CPU-0", "HOST"}));
  }
}

TEST_F(Selection, AMistakeInTheEnvironmentListsTheChoices) {
  shutDown();
  const char *Choices = "expected one of cuda, hsa, gpu, cpu, host";
  const std::pair<const char *, const char *> Cases[] = {{"cpu,cdua:1", Choices},
                                                         {"cpu:x", Choices},
                                                         {"cpu:-1", Choices},
                                                         {"cpu,", Choices},
                                                         {"cpu,cpu:1", "cpu:1; expected cpu:0"},
                                                         {"cuda:99", "asks for cuda:99"}};
  for (auto [Value, Says] : Cases) {
    setVariable("OFFLOAD_DEVICES", Value);
    ASSERT_OL(olInit());
    auto fail = [](ol_device_handle_t, void *) { return ADD_FAILURE(), true; };
    EXPECT_OL_ERROR(INVALID_VALUE, olIterateDevices(fail, nullptr), Says);
    ASSERT_OL(olShutDown());
  }
}
