// The kernels of the CUDA backend's tests.

#include <gpuintrin.h>
#include <stdint.h>

// Volatile, or the compiler would run the constructors itself.
volatile uint32_t Digits = 0;
uint32_t *volatile Farewell = 0;

__attribute__((constructor)) static void last(void) { Digits = Digits * 10 + 3; }
__attribute__((constructor(1000))) static void second(void) { Digits = Digits * 10 + 2; }
__attribute__((constructor(200))) static void first(void) { Digits = Digits * 10 + 1; }

static void sayFarewell(uint32_t Digit) {
  if (Farewell)
    *Farewell = *Farewell * 10 + Digit;
}

__attribute__((destructor(200))) static void closing(void) { sayFarewell(2); }
__attribute__((destructor(1000))) static void leaving(void) { sayFarewell(1); }

// Its parameters end at byte 18, where a C struct of them would have 24.
__gpu_kernel void mixed(uint8_t Small, uint32_t *Out, uint16_t Medium) { *Out = Small + Medium; }

__gpu_kernel void increment(uint8_t *Bytes) { ++Bytes[__gpu_thread_id_x()]; }

extern __gpu_local uint32_t Dynamic[];
static __gpu_local uint32_t Fixed[256] __attribute__((loader_uninitialized));

__gpu_kernel void share(uint32_t *Out, uint32_t LastWord) {
  uint32_t Thread = __gpu_thread_id_x();
  Fixed[Thread] = Thread;
  Dynamic[LastWord - Thread] = 100 + Thread;
  __gpu_sync_threads();
  Out[Thread] = Fixed[1 - Thread] + Dynamic[LastWord - 1 + Thread];
}

// Counts itself in the second word, and spins until the first is set.
__gpu_kernel void spin(uint32_t *Words) {
  __atomic_fetch_add(Words + 1, 1, __ATOMIC_SEQ_CST);
  while (!__atomic_load_n(Words, __ATOMIC_SEQ_CST)) {
  }
}

// Only each warp's leader sets the variable, which is no licence to drop its branch.
__gpu_kernel void ticket(uint32_t *Counter) {
  uint32_t Ticket;
  // NOLINTNEXTLINE(clang-diagnostic-sometimes-uninitialized)
  if (__gpu_lane_id() == 0)
    Ticket = __atomic_fetch_add(Counter, 1, __ATOMIC_RELAXED);
  // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage)
  Counter[1] = __gpu_shuffle_idx_u32(~0U, 0, Ticket, 32);
}

// Another thread changes the word between the barriers.
__gpu_kernel void reread(uint32_t *restrict Words) {
  uint32_t Before = Words[0];
  __gpu_sync_threads();
  if (__gpu_thread_id_x() == 0)
    Words[0] = 1234;
  __gpu_sync_threads();
  if (__gpu_thread_id_x() == 1)
    Words[1] = Words[0] + Before;
}

__gpu_kernel void trap(void) { __builtin_trap(); }

struct __attribute__((aligned(32))) Wide {
  uint32_t Value;
};

// On sm_90 `Block` is at byte 16, and nothing in a cubin shows that C has it at 32.
__gpu_kernel void wide(uint32_t *Out, uint64_t Addend, struct Wide Block) {
  *Out = Block.Value + Addend;
}

#include "../../../sim-client/meet.h"
