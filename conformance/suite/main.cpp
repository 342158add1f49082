// Runs the suite on the device whose UID is in OFFLOAD_CTS_DEVICE, or else on the first.
// `--list-devices` prints the implementation, then each device's backend, UID, name and
// architecture.

#include "info.hpp"

#include <iostream>

using namespace cts;

static int listDevices() {
  std::cout << (hasExtensions() ? "liboffload" : "other") << '\n';
  REQUIRE_OL(olInit());
  for (ol_device_handle_t Device : allDevices())
    std::cout << info<ol_platform_backend_t>(platformOf(Device), OL_PLATFORM_INFO_BACKEND) << '\t'
              << text(Device, OL_DEVICE_INFO_UID) << '\t' << text(Device, OL_DEVICE_INFO_NAME)
              << '\t' << (hasExtensions() ? text(Device, OLX_DEVICE_INFO_ARCHITECTURE) : "")
              << '\n';
  REQUIRE_OL(olShutDown());
  return 0;
}

int main(int Count, char **Words) try {
  testing::InitGoogleTest(&Count, Words);
  if (Count == 2 && std::string(Words[1]) == "--list-devices")
    return listDevices();
  int Status = RUN_ALL_TESTS();
  printCoverage();
  return Status;
} catch (const std::exception &Error) {
  std::cerr << Error.what() << '\n';
  return 1;
}
