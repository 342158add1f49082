// The kernels of the HSA backend's tests.

#include <gpuintrin.h>

// Volatile, or the compiler would run the constructor itself.
volatile uint32_t Started = 0;

__attribute__((constructor)) static void start(void) { Started = Started + 7; }
__attribute__((destructor)) static void stop(void) { Started = 0; }

// Steps of different addends do not commute, so the result shows their order.
__gpu_kernel void step(uint32_t *Word, uint64_t Addend) { *Word = *Word * 3 + Addend; }

extern __gpu_local uint32_t Dynamic[];

// Has hidden arguments, and reverses the numbers of a group's threads.
__gpu_kernel void reverse(uint32_t *Out) {
  Dynamic[__gpu_thread_id_x()] = __gpu_thread_id_x();
  __gpu_sync_threads();
  Out[__gpu_thread_id_x()] = Dynamic[__gpu_num_threads_x() - 1 - __gpu_thread_id_x()];
}

struct Large {
  uint64_t Words[1000];
};

__gpu_kernel void last_of(uint32_t *Out, struct Large Block) { *Out = Block.Words[999]; }

__gpu_kernel void spin(uint32_t *Flag) {
  while (!__atomic_load_n(Flag, __ATOMIC_SEQ_CST)) {
  }
}

// The compiler must assume that this needs every hidden argument.
__gpu_kernel void call_anything(void (*Function)(void)) { Function(); }

__gpu_kernel void trap(void) { __builtin_trap(); }

#include "../../../sim-client/meet.h"
