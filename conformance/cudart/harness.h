// What the conformance programs of the CUDA runtime layer share. They are valid for NVIDIA's nvcc
// too, and assert only what CUDA's manual promises.

#pragma once

#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

inline std::map<std::string, void (*)()> &cases() {
  static std::map<std::string, void (*)()> All;
  return All;
}

// Each case runs in a process of its own.
#define CASE(Name)                                                                                 \
  static void Name();                                                                              \
  static const bool Name##IsListed = cases().emplace(#Name, Name).second;                          \
  static void Name()

inline void expect(bool Holds, const char *What, const char *Got, const char *File, int Line) {
  if (Holds)
    return;
  std::printf("%s:%d: %s: %s\n", File, Line, What, Got);
  std::fflush(stdout);
  std::_Exit(1);
}

#define EXPECT(...) expect((__VA_ARGS__), #__VA_ARGS__, "false", __FILE__, __LINE__)
#define GIVES(Code, ...)                                                                           \
  do {                                                                                             \
    cudaError_t Got = (__VA_ARGS__);                                                               \
    expect(Got == (Code), #__VA_ARGS__, cudaGetErrorName(Got), __FILE__, __LINE__);                \
  } while (0)
#define OK(...) GIVES(cudaSuccess, __VA_ARGS__)

// Ends a case that the device cannot show.
#define NEEDS(Capability, What)                                                                    \
  if (!(Capability))                                                                               \
  return (void)std::printf("skipped: needs %s\n", What)

using Ints = std::vector<int>;

inline int *upload(const Ints &Values) {
  int *Memory;
  OK(cudaMalloc(&Memory, Values.size() * sizeof(int)));
  OK(cudaMemcpy(Memory, Values.data(), Values.size() * sizeof(int), cudaMemcpyHostToDevice));
  // From pageable memory the call may return before the copy has run.
  OK(cudaDeviceSynchronize());
  return Memory;
}

inline Ints download(const int *Memory, size_t Count = 1) {
  Ints Values(Count);
  OK(cudaMemcpy(Values.data(), Memory, Count * sizeof(int), cudaMemcpyDeviceToHost));
  return Values;
}

inline cudaStream_t newStream(unsigned Flags = cudaStreamDefault) {
  cudaStream_t Stream;
  OK(cudaStreamCreateWithFlags(&Stream, Flags));
  return Stream;
}

inline cudaEvent_t newEvent(unsigned Flags = cudaEventDefault) {
  cudaEvent_t Event;
  OK(cudaEventCreateWithFlags(&Event, Flags));
  return Event;
}

inline cudaDeviceProp properties(int Device = 0) {
  cudaDeviceProp All;
  OK(cudaGetDeviceProperties(&All, Device));
  return All;
}

// Adds a digit to a number, so that the number tells in which order the launches ran.
__global__ void append(int *Number, int Digit);

// Gives wrongly unordered work the time to run. A correct runtime passes however long this takes.
inline void dawdle() { std::this_thread::sleep_for(std::chrono::milliseconds(20)); }

// Holds up a stream until it is opened.
class Gate {
public:
  explicit Gate(cudaStream_t Stream) {
    // Loading a kernel may wait for the device.
    cudaFuncAttributes Attributes;
    OK(cudaFuncGetAttributes(&Attributes, append));
    OK(cudaLaunchHostFunc(Stream, hold, new std::shared_ptr<State>(Shared)));
  }
  Gate(const Gate &) = delete;
  ~Gate() { open(); }

  void open() {
    std::lock_guard<std::mutex> Guard(Shared->Lock);
    Shared->IsOpen = true;
    Shared->Opened.notify_all();
  }

private:
  struct State {
    std::mutex Lock;
    std::condition_variable Opened;
    bool IsOpen = false;
  };

  static void hold(void *Data) {
    std::unique_ptr<std::shared_ptr<State>> Own(static_cast<std::shared_ptr<State> *>(Data));
    std::unique_lock<std::mutex> Guard((*Own)->Lock);
    (*Own)->Opened.wait(Guard, [&] { return (*Own)->IsOpen; });
  }

  std::shared_ptr<State> Shared = std::make_shared<State>();
};

// Whether `Call` returns only after a gate that is put in `Stream` before it has been opened.
template <class F> bool waitsFor(cudaStream_t Stream, F Call) {
  std::mutex Lock;
  bool IsOpen = false;
  Gate Held(Stream);
  std::thread Opener([&] {
    dawdle();
    std::lock_guard<std::mutex> Guard(Lock);
    IsOpen = true;
    Held.open();
  });
  Call();
  bool WasOpen = (std::lock_guard<std::mutex>(Lock), IsOpen);
  Opener.join();
  return WasOpen;
}
