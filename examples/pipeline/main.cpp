// Streams an array through a kernel in chunks. Uploads, kernels and downloads each have a queue, so
// while one chunk is computed the next goes up and the last comes down. Events keep them in step,
// and the host waits once, at the end. OFFLOAD_PROFILE=FILE draws the timeline.

#include "../example.h"
#include "image.h"

#include <array>
#include <memory>
#include <type_traits>

namespace {

constexpr uint32_t Chunks = 16, ChunkLength = 1 << 14;
constexpr size_t ChunkBytes = ChunkLength * sizeof(uint32_t);

// These may go out of scope while work that needs them is pending: the library sees to that.
template <typename Handle, ol_result_t (*Release)(Handle)> struct Releaser {
  void operator()(Handle Object) const { check(Release(Object)); }
};
template <typename Handle, ol_result_t (*Release)(Handle)>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<Handle, Release>>;
using Queue = Owned<ol_queue_handle_t, olDestroyQueue>;
using Event = Owned<ol_event_handle_t, olDestroyEvent>;
using Memory = Owned<void *, olMemFree>;

Queue makeQueue(ol_device_handle_t Device) {
  ol_queue_handle_t Handle;
  check(olCreateQueue(Device, &Handle));
  return Queue(Handle);
}

Memory allocate(ol_device_handle_t Device, ol_alloc_type_t Type, size_t Size) {
  void *Address;
  check(olMemAlloc(Device, Type, Size, &Address));
  return Memory(Address);
}

Event record(const Queue &Source) {
  ol_event_handle_t Handle;
  check(olCreateEvent(Source.get(), &Handle));
  return Event(Handle);
}

void holdUntil(const Queue &Held, const Event &Awaited) {
  ol_event_handle_t Handle = Awaited.get();
  check(olWaitEvents(Held.get(), &Handle, 1));
}

// Device memory for one chunk, and the event after which it may take another.
struct Slot {
  Memory Chunk;
  Event Free;
};

void stream(ol_device_handle_t Device, ol_symbol_handle_t Kernel, uint32_t *Numbers) {
  Queue Up = makeQueue(Device), Compute = makeQueue(Device), Down = makeQueue(Device);
  std::array<Slot, 3> Slots;
  for (Slot &Each : Slots)
    Each = {allocate(Device, OL_ALLOC_TYPE_DEVICE, ChunkBytes), record(Down)};

  ol_kernel_launch_size_args_t Grid = covering(ChunkLength, 256);
  for (uint32_t Index = 0; Index < Chunks; ++Index) {
    Slot &Current = Slots[Index % Slots.size()];
    void *OnHost = Numbers + Index * ChunkLength, *OnDevice = Current.Chunk.get();
    holdUntil(Up, Current.Free);
    check(olxMemcpy(Up.get(), OnDevice, OnHost, ChunkBytes));
    holdUntil(Compute, record(Up));
    check(olLaunchKernel(Compute.get(), Device, Kernel, &OnDevice, sizeof OnDevice, &Grid));
    holdUntil(Down, record(Compute));
    check(olxMemcpy(Down.get(), OnHost, OnDevice, ChunkBytes));
    Current.Free = record(Down);
  }
  check(olSyncQueue(Down.get()));
}

// Small enough that no sequence overflows, and different in each chunk.
uint32_t input(uint32_t Index) { return Index % 100003 + 1; }

void run(ol_device_handle_t Device, ol_symbol_handle_t Kernel) {
  // A GPU copies on its own only from memory that is pinned, as this is.
  Memory Pinned = allocate(Device, OL_ALLOC_TYPE_HOST, Chunks * ChunkBytes);
  auto *Numbers = static_cast<uint32_t *>(Pinned.get());
  for (uint32_t I = 0; I < Chunks * ChunkLength; ++I)
    Numbers[I] = input(I);
  stream(Device, Kernel, Numbers);
  for (uint32_t I = 0; I < Chunks * ChunkLength; ++I) {
    uint32_t Steps = 0;
    for (uint32_t N = input(I); N > 1; ++Steps)
      N = N % 2 ? 3 * N + 1 : N / 2;
    if (Numbers[I] != Steps)
      fail("a result is wrong");
  }
}

} // namespace

int main() {
  check(olInit());
  ol_device_handle_t Device = devicesFor(image, image_size).Devices[0];
  ol_program_handle_t Program;
  check(olCreateProgram(Device, image, image_size, &Program));
  run(Device, findKernel(Program, "collatz"));
  reportSuccess("the pipeline", Device);
  check(olDestroyProgram(Program));
  check(olShutDown());
}
