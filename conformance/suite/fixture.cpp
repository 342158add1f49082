#include "fixture.hpp"

#include "cts-support/src/lib.rs.h"

#include <atomic>
#include <cstdlib>
#include <optional>
#include <thread>

namespace cts {

Bytes image(const std::string &Name) {
  rust::Vec<uint8_t> Image = kernel_image(Name);
  if (!hasExtensions())
    Image = plain_image({Image.data(), Image.size()});
  return {Image.data(), Image.data() + Image.size()};
}

size_t rounds(size_t Quick, size_t Long) {
  const char *Stress = std::getenv("OFFLOAD_STRESS");
  return Stress && std::string(Stress) == "1" ? Long : Quick;
}

void DeviceTest::SetUp() { start(); }

void DeviceTest::TearDown() {
  if (Started)
    shutDown();
  for (; !Restorers.empty(); Restorers.pop_back())
    Restorers.back()();
}

bool hasGpu() {
  for (ol_device_handle_t Each : allDevices())
    if (typeOf(Each) == OL_DEVICE_TYPE_GPU)
      return true;
  return false;
}

void DeviceTest::start() {
  REQUIRE_OL(olInit());
  Started = true;
  const char *Wanted = std::getenv("OFFLOAD_CTS_DEVICE");
  Device = Host = Other = nullptr;
  for (ol_device_handle_t Candidate : allDevices()) {
    if (typeOf(Candidate) == OL_DEVICE_TYPE_HOST)
      Host = Candidate;
    if (!Device && (!Wanted || text(Candidate, OL_DEVICE_INFO_UID) == Wanted))
      Device = Candidate;
    else if (!Other)
      Other = Candidate;
  }
  if (!Device || !Host)
    throw std::runtime_error("the device under test, or the host device, is missing");
  Type = typeOf(Device);
  Queue = newQueue();
}

void DeviceTest::shutDown() {
  Started = false;
  EXPECT_OL(olShutDown());
}

void DeviceTest::setVariable(const char *Name, const char *Value) {
  std::optional<std::string> Before;
  if (const char *Old = std::getenv(Name))
    Before = Old;
  Restorers.emplace_back([=] { Before ? setenv(Name, Before->c_str(), 1) : unsetenv(Name); });
  setenv(Name, Value, 1);
}

void DeviceTest::restartWith(const char *Name, const char *Value) {
  shutDown();
  setVariable(Name, Value);
  start();
}

ol_queue_handle_t DeviceTest::newQueue(ol_device_handle_t On) {
  ol_queue_handle_t Made = nullptr;
  REQUIRE_OL(olCreateQueue(On ? On : Device, &Made));
  return Made;
}

ol_event_handle_t DeviceTest::newEvent(ol_queue_handle_t In) {
  ol_event_handle_t Made = nullptr;
  REQUIRE_OL(olCreateEvent(In, &Made));
  return Made;
}

ol_program_handle_t DeviceTest::load(const std::string &Name, ol_device_handle_t On) {
  Bytes Image = image(Name);
  ol_program_handle_t Made = nullptr;
  REQUIRE_OL(olCreateProgram(On ? On : Device, Image.data(), Image.size(), &Made));
  // LLVM's library goes on reading the image.
  if (!hasExtensions())
    Restorers.emplace_back([Kept = std::move(Image)] {});
  return Made;
}

ol_symbol_handle_t DeviceTest::kernel(ol_program_handle_t Program, const char *Name) {
  ol_symbol_handle_t Found = nullptr;
  REQUIRE_OL(olGetSymbol(Program, Name, OL_SYMBOL_KIND_KERNEL, &Found));
  return Found;
}

ol_symbol_handle_t DeviceTest::variable(ol_program_handle_t Program, const char *Name) {
  ol_symbol_handle_t Found = nullptr;
  REQUIRE_OL(olGetSymbol(Program, Name, OL_SYMBOL_KIND_GLOBAL_VARIABLE, &Found));
  return Found;
}

void *DeviceTest::addressOf(ol_program_handle_t Program, const char *Name) {
  return info<void *>(variable(Program, Name), OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS);
}

void DeviceTest::expectUsable() {
  uint32_t *Data = upload(Words(100, 2));
  run("basic", "step", shape(4, 32), StepArguments{Data, 100, 1});
  EXPECT_EQ(download(Data, 100), Words(100, 7));
  EXPECT_OL(olMemFree(Data));
}

void enqueue(ol_queue_handle_t Queue, std::function<void()> Function) {
  using Owned = std::unique_ptr<std::function<void()>>;
  auto call = [](void *Data) {
    try {
      (*Owned(static_cast<Owned::pointer>(Data)))();
    } catch (const std::exception &Error) {
      ADD_FAILURE() << Error.what();
    }
  };
  auto *Data = new std::function<void()>(std::move(Function));
  REQUIRE_OL(olLaunchHostFunction(Queue, call, Data));
}

void inThreads(size_t Count, const std::function<void(size_t)> &Body) {
  std::atomic<size_t> Waiting{Count};
  std::vector<std::thread> Threads;
  Threads.reserve(Count);
  for (size_t Index = 0; Index < Count; ++Index)
    Threads.emplace_back([&, Index] {
      for (--Waiting; Waiting > 0;)
        std::this_thread::yield();
      try {
        Body(Index);
      } catch (const std::exception &Error) {
        ADD_FAILURE() << Error.what();
      }
    });
  for (std::thread &Thread : Threads)
    Thread.join();
}

Gate::Gate(ol_queue_handle_t Queue) {
  enqueue(Queue, [Shared = Shared] {
    std::unique_lock<std::mutex> Guard(Shared->Lock);
    Shared->Reached = true;
    Shared->Changed.notify_all();
    Shared->Changed.wait(Guard, [&] { return Shared->Open; });
  });
}

void Gate::open() {
  std::lock_guard<std::mutex> Guard(Shared->Lock);
  Shared->Open = true;
  Shared->Changed.notify_all();
}

void Gate::waitUntilReached() {
  std::unique_lock<std::mutex> Guard(Shared->Lock);
  Shared->Changed.wait(Guard, [&] { return Shared->Reached; });
}

void dawdle() { std::this_thread::sleep_for(std::chrono::milliseconds(20)); }

} // namespace cts
