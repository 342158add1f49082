#include "driver.hpp"

#include "cts-support/src/lib.rs.h"

#include <array>
#include <cstring>
#include <thread>

namespace cts {

CudaDriver::CudaDriver(ol_device_handle_t Device) {
  REQUIRE_OL(olxGetDeviceNativeHandle(Device, nullptr, &Context));
}

void *CudaDriver::allocate(ol_alloc_type_t Kind, size_t Size) {
  constexpr unsigned AttachGlobal = 1;
  void *Memory = nullptr;
  if (Kind == OL_ALLOC_TYPE_MANAGED)
    EXPECT_EQ(call("cuMemAllocManaged", &Memory, Size, AttachGlobal), 0U);
  else
    EXPECT_EQ(
        call(Kind == OL_ALLOC_TYPE_HOST ? "cuMemAllocHost_v2" : "cuMemAlloc_v2", &Memory, Size),
        0U);
  return Memory;
}

void CudaDriver::release(ol_alloc_type_t Kind, void *Memory) {
  EXPECT_EQ(call(Kind == OL_ALLOC_TYPE_HOST ? "cuMemFreeHost" : "cuMemFree_v2", Memory), 0U);
}

void CudaDriver::store(void *Queue, uint32_t *Word) {
  EXPECT_EQ(call("cuMemsetD32Async", Word, Stored, size_t{1}, Queue), 0U);
}

void CudaDriver::pause(void *Queue) {
  EXPECT_EQ(call("cuLaunchHostFunc", Queue, +[](void *) { dawdle(); }, Queue), 0U);
}

void CudaDriver::follow(void *Queue, void *Event) {
  EXPECT_EQ(call("cuStreamWaitEvent", Queue, Event, 0U), 0U);
}

bool CudaDriver::hasCompleted(void *Event) {
  constexpr uint32_t NotReady = 600;
  uint32_t Status = call("cuEventQuery", Event);
  EXPECT_TRUE(Status == 0 || Status == NotReady) << Status;
  return Status == 0;
}

void *CudaDriver::newStream() {
  constexpr unsigned NonBlocking = 1;
  void *Stream = nullptr;
  EXPECT_EQ(call("cuStreamCreate", &Stream, NonBlocking), 0U);
  return Stream;
}

namespace {

using Handle = uint64_t;
using Packet = std::array<uint64_t, 8>;

// The start of an `hsa_queue_t`.
struct Ring {
  uint32_t Type, Features;
  Packet *Slots;
  Handle Doorbell;
  uint32_t Size;
};

constexpr uint32_t ForArguments = 1, FineGrained = 2, CoarseGrained = 4;
// With fences at system scope, and without the bit that waits for earlier packets.
constexpr uint64_t DispatchHeader = 0x1402, BarrierHeader = 0x1403;
constexpr size_t Page = 4096;

class HsaDriver : public Driver {
public:
  explicit HsaDriver(ol_device_handle_t Device) {
    constexpr unsigned KernelObject = 22;
    REQUIRE_OL(olxGetDeviceNativeHandle(Device, &Agent, nullptr));
    Bytes Bundle = image("basic");
    Code = plain_image({Bundle.data(), Bundle.size()});
    Handle Symbol = 0;
    Hsa.require("hsa_code_object_reader_create_from_memory", Code.data(), Code.size(), &Reader);
    Hsa.require("hsa_executable_create_alt", 0, 0, nullptr, &Executable);
    Hsa.require("hsa_executable_load_agent_code_object", Executable, Agent, Reader, nullptr,
                nullptr);
    Hsa.require("hsa_executable_freeze", Executable, nullptr);
    Hsa.require("hsa_executable_get_symbol_by_name", Executable, "write.kd", &Agent, &Symbol);
    Hsa.require("hsa_executable_symbol_get_info", Symbol, KernelObject, &Kernel);
  }

  ~HsaDriver() override try {
    for (auto &[Signal, Thread] : Pauses) {
      Thread.join();
      Hsa.require("hsa_signal_destroy", Signal);
    }
    for (void *Block : Blocks)
      Hsa.require("hsa_amd_memory_pool_free", Block);
    Hsa.require("hsa_executable_destroy", Executable);
    Hsa.require("hsa_code_object_reader_destroy", Reader);
  } catch (const std::exception &Error) {
    ADD_FAILURE() << Error.what();
    return;
  }

  void *allocate(ol_alloc_type_t Kind, size_t Size) override {
    return Kind == OL_ALLOC_TYPE_DEVICE ? fromPool(Agent, CoarseGrained, Size)
                                        : fromPool(cpu(), FineGrained, Size);
  }

  void release(ol_alloc_type_t, void *Memory) override {
    Hsa.require("hsa_amd_memory_pool_free", Memory);
  }

  void store(void *Queue, uint32_t *Word) override {
    void *Block = Blocks.emplace_back(fromPool(cpu(), ForArguments, Page));
    Hsa.require("hsa_amd_agents_allow_access", 1U, &Agent, nullptr, Block);
    std::memset(Block, 0, Page);
    *static_cast<uint32_t **>(Block) = Word;
    // One dimension, and one thread in each of the three.
    constexpr uint64_t Ones = 0x0001'0001'0001'0000, TwoOnes = 0x0000'0001'0000'0001;
    publish(Queue, {DispatchHeader | Ones, TwoOnes, TwoOnes, 0, Kernel,
                    reinterpret_cast<uint64_t>(Block)});
  }

  void pause(void *Queue) override {
    Handle Signal = 0;
    Hsa.require("hsa_signal_create", int64_t{1}, 0U, nullptr, &Signal);
    publish(Queue, {BarrierHeader, Signal});
    Pauses.emplace_back(Signal, [this, Signal] {
      dawdle();
      Hsa.call<void>("hsa_signal_store_screlease", Signal, int64_t{0});
    });
  }

  void follow(void *Queue, void *Event) override {
    publish(Queue, {BarrierHeader, reinterpret_cast<uint64_t>(Event)});
  }

  bool hasCompleted(void *Event) override {
    return Hsa.call<int64_t>("hsa_signal_load_scacquire", Event) == 0;
  }

private:
  static uint32_t collect(Handle Item, std::vector<Handle> *All) {
    All->push_back(Item);
    return 0;
  }

  Handle cpu() const {
    constexpr unsigned DeviceType = 17;
    std::vector<Handle> Agents;
    Hsa.require("hsa_iterate_agents", collect, &Agents);
    for (Handle Candidate : Agents) {
      uint32_t Type = 0;
      Hsa.require("hsa_agent_get_info", Candidate, DeviceType, &Type);
      if (Type == 0)
        return Candidate;
    }
    throw std::runtime_error("there is no CPU agent");
  }

  void *fromPool(Handle Owner, uint32_t Flag, size_t Size) const {
    constexpr unsigned PoolSegment = 0, PoolFlags = 1;
    std::vector<Handle> Pools;
    Hsa.require("hsa_amd_agent_iterate_memory_pools", Owner, collect, &Pools);
    for (Handle Pool : Pools) {
      uint32_t Segment = 0, Flags = 0;
      Hsa.require("hsa_amd_memory_pool_get_info", Pool, PoolSegment, &Segment);
      if (Segment == 0)
        Hsa.require("hsa_amd_memory_pool_get_info", Pool, PoolFlags, &Flags);
      if (Flags & Flag) {
        void *Memory = nullptr;
        Hsa.require("hsa_amd_memory_pool_allocate", Pool, Size, 0U, &Memory);
        return Memory;
      }
    }
    throw std::runtime_error("there is no such pool");
  }

  void publish(void *Queue, const Packet &Words) const {
    const Ring &Into = *static_cast<Ring *>(Queue);
    auto Index = Hsa.call<uint64_t>("hsa_queue_add_write_index_relaxed", Queue, uint64_t{1});
    while (Index - Hsa.call<uint64_t>("hsa_queue_load_read_index_scacquire", Queue) >= Into.Size)
      std::this_thread::yield();
    Packet &Slot = Into.Slots[Index % Into.Size];
    std::copy(Words.begin() + 1, Words.end(), Slot.begin() + 1);
    __atomic_store_n(Slot.data(), Words[0], __ATOMIC_RELEASE);
    Hsa.call<void>("hsa_signal_store_screlease", Into.Doorbell, Index);
  }

  Library Hsa{"libhsa-runtime64.so.1"};
  rust::Vec<uint8_t> Code;
  Handle Agent = 0, Reader = 0, Executable = 0, Kernel = 0;
  std::vector<void *> Blocks;
  std::vector<std::pair<Handle, std::thread>> Pauses;
};

} // namespace

std::unique_ptr<Driver> hsaDriver(ol_device_handle_t Device) {
  return std::make_unique<HsaDriver>(Device);
}

} // namespace cts
