// Another library in the process, which uses the GPU's driver by itself.

#pragma once

#include "fixture.hpp"

#include <dlfcn.h>

namespace cts {

// A driver's library, each of whose functions is called with the types of the arguments given.
class Library {
public:
  explicit Library(const char *Name) : Handle(dlopen(Name, RTLD_NOW | RTLD_NOLOAD)) {
    if (!Handle)
      throw std::runtime_error(std::string(Name) + " is not loaded");
  }
  Library(const Library &) = delete;
  Library &operator=(const Library &) = delete;
  ~Library() { dlclose(Handle); }

  template <typename Result = uint32_t, typename... Arguments>
  Result call(const char *Name, Arguments... Values) const {
    void *Function = dlsym(Handle, Name);
    if (!Function)
      throw std::runtime_error(std::string("the driver lacks ") + Name);
    return reinterpret_cast<Result (*)(Arguments...)>(Function)(Values...);
  }

  template <typename... Arguments> void require(const char *Name, Arguments... Values) const {
    if (uint32_t Status = call(Name, Values...))
      throw std::runtime_error(std::string(Name) + " gave " + std::to_string(Status));
  }

private:
  void *Handle;
};

// It must be destroyed, with its work finished, before the library under test is shut down.
class Driver {
public:
  // What `store` writes.
  static constexpr uint32_t Stored = 22;

  virtual ~Driver() = default;

  virtual void *allocate(ol_alloc_type_t Kind, size_t Size) = 0;
  virtual void release(ol_alloc_type_t Kind, void *Memory) = 0;

  // These three add work to a native queue.
  virtual void store(void *Queue, uint32_t *Word) = 0;
  virtual void pause(void *Queue) = 0;
  virtual void follow(void *Queue, void *Event) = 0;

  virtual bool hasCompleted(void *Event) = 0;
};

class CudaDriver : public Driver {
public:
  explicit CudaDriver(ol_device_handle_t Device);

  void *allocate(ol_alloc_type_t Kind, size_t Size) override;
  void release(ol_alloc_type_t Kind, void *Memory) override;
  void store(void *Queue, uint32_t *Word) override;
  void pause(void *Queue) override;
  void follow(void *Queue, void *Event) override;
  bool hasCompleted(void *Event) override;

  void *newStream();

  // Makes a call with the device's context current.
  template <typename... Arguments> uint32_t call(const char *Name, Arguments... Values) {
    void *Popped = nullptr;
    Cuda.require("cuCtxPushCurrent_v2", Context);
    uint32_t Status = Cuda.call(Name, Values...);
    Cuda.require("cuCtxPopCurrent_v2", &Popped);
    return Status;
  }

private:
  Library Cuda{"libcuda.so.1"};
  void *Context = nullptr;
};

std::unique_ptr<Driver> hsaDriver(ol_device_handle_t Device);

} // namespace cts
