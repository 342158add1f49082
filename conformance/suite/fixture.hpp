// The fixture of every test: an initialized library, the device under test and a queue on it.

#pragma once

#include "info.hpp"

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>

namespace cts {

using Bytes = std::vector<uint8_t>;
using Words = std::vector<uint32_t>;
using Shape = ol_kernel_launch_size_args_t;

inline Shape shape(uint32_t Groups, uint32_t Threads, size_t DynamicShared = 0) {
  return {1, {Groups, 1, 1}, {Threads, 1, 1}, DynamicShared};
}

// The image of a file in conformance/kernels.
Bytes image(const std::string &Name);

// Whether some device is a GPU, so that a vendor's driver runs in this process.
bool hasGpu();

// `Quick` in `cargo xtask test`, and `Long` in `cargo xtask stress`.
size_t rounds(size_t Quick, size_t Long);

// The arguments of the kernel `step`, which sets each word to `Word * 3 + Addend`.
struct StepArguments {
  uint32_t *Data;
  uint32_t Count, Addend;
};

// Objects that a test does not release are left to the last shutdown.
class DeviceTest : public testing::Test {
protected:
  void SetUp() override;
  void TearDown() override;

  // Starts the library and sets the members below.
  void start();
  void shutDown();
  // Starts afresh with an environment variable, which lasts until the test ends.
  void restartWith(const char *Name, const char *Value);
  void setVariable(const char *Name, const char *Value);

  ol_queue_handle_t newQueue(ol_device_handle_t On = nullptr);
  static ol_event_handle_t newEvent(ol_queue_handle_t In);
  ol_program_handle_t load(const std::string &Name, ol_device_handle_t On = nullptr);
  static ol_symbol_handle_t kernel(ol_program_handle_t Program, const char *Name);
  static ol_symbol_handle_t variable(ol_program_handle_t Program, const char *Name);
  static void *addressOf(ol_program_handle_t Program, const char *Name);

  template <typename T> T *allocate(size_t Count, ol_alloc_type_t Kind = OL_ALLOC_TYPE_DEVICE) {
    void *Memory = nullptr;
    REQUIRE_OL(olMemAlloc(Device, Kind, Count * sizeof(T), &Memory));
    return static_cast<T *>(Memory);
  }

  // Device memory that holds `Values`.
  template <typename T> T *upload(const std::vector<T> &Values) {
    T *Memory = allocate<T>(Values.size());
    REQUIRE_OL(olMemcpy(nullptr, Memory, Device, Values.data(), Host, Values.size() * sizeof(T)));
    return Memory;
  }

  template <typename T> std::vector<T> download(const T *Memory, size_t Count) {
    std::vector<T> Values(Count);
    REQUIRE_OL(olMemcpy(nullptr, Values.data(), Host, Memory, Device, Count * sizeof(T)));
    return Values;
  }

  uint32_t word(const void *Memory) {
    return download(static_cast<const uint32_t *>(Memory), 1)[0];
  }

  // Adds a launch to a queue of `Device`.
  template <typename Arguments>
  void launch(ol_queue_handle_t In, ol_symbol_handle_t Kernel, Shape Size, const Arguments &Args) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a lone pointer is a whole argument block.
    REQUIRE_OL(olLaunchKernel(In, Device, Kernel, &Args, sizeof(Arguments), &Size));
  }

  // Runs a kernel to its end, from a fresh copy of its program.
  template <typename Arguments>
  void run(const std::string &Image, const char *Name, Shape Size, const Arguments &Args) {
    launch(Queue, kernel(load(Image), Name), Size, Args);
    REQUIRE_OL(olSyncQueue(Queue));
  }

  // Checks that allocating, launching and copying all still work.
  void expectUsable();

  ol_device_handle_t Device = nullptr;
  ol_device_handle_t Host = nullptr;
  // Some device other than `Device`, if there is one.
  ol_device_handle_t Other = nullptr;
  ol_device_type_t Type{};
  ol_queue_handle_t Queue = nullptr;

private:
  bool Started = false;
  std::vector<std::function<void()>> Restorers;
};

// The fixture of the tests of extensions.
class ExtensionTest : public DeviceTest {
protected:
  void SetUp() override {
    NEEDS_EXTENSIONS();
    start();
  }
};

// Adds a host function to a queue.
void enqueue(ol_queue_handle_t Queue, std::function<void()> Function);

// Runs `Body(0)` to `Body(Count - 1)` on a thread each, starting together.
void inThreads(size_t Count, const std::function<void(size_t)> &Body);

// Holds up a queue until it is opened or destroyed.
class Gate {
public:
  explicit Gate(ol_queue_handle_t Queue);
  Gate(const Gate &) = delete;
  Gate &operator=(const Gate &) = delete;
  ~Gate() { open(); }

  void open();
  // Waits until the queue's earlier work has finished.
  void waitUntilReached();

private:
  struct State {
    std::mutex Lock;
    std::condition_variable Changed;
    bool Reached = false, Open = false;
  };
  std::shared_ptr<State> Shared = std::make_shared<State>();
};

// Gives wrongly unordered work the time to run. A correct library passes however long this takes.
void dawdle();

} // namespace cts
