// The source of the waits-*.bin files. Those were released, so they are never rebuilt.
// In each kernel, every thread adds one to `Words[0]`.

#include <gpuintrin.h>

static uint32_t draw(uint32_t *Counter) { return __atomic_fetch_add(Counter, 1, __ATOMIC_RELAXED); }

uint32_t (*Draw)(uint32_t *) = draw;

// Vector code of version 1 calls scalar code that yields.
__gpu_kernel void tickets(uint32_t *Words) { Words[1 + Draw(Words)] = 1; }

// Each thread waits for the one before it in the grid.
__gpu_kernel void in_turn(uint32_t *Words) {
  uint32_t Id = __gpu_block_id_x() * __gpu_num_threads_x() + __gpu_thread_id_x();
  while (__atomic_load_n(Words, __ATOMIC_ACQUIRE) != Id)
    ;
  __atomic_store_n(Words, Id + 1, __ATOMIC_RELEASE);
}

// From version 4 on. Its groups are interleaved, and each has to find its own shared memory.
__gpu_kernel void side_by_side(uint32_t *Words) {
  static __gpu_local uint32_t Marks[64] __attribute__((loader_uninitialized));
  uint32_t Thread = __gpu_thread_id_x() + __gpu_thread_id_y(), Group = __gpu_block_id_x();
  Marks[Thread] = Group + (Words[1 + Thread] << 16);
  __gpu_sync_threads();
  __atomic_fetch_add(Words, (Marks[63 - Thread] & 0xffff) == Group, __ATOMIC_RELAXED);
}

// The whole group waits for the one before it, with a barrier in the loop.
__gpu_kernel void by_groups(uint32_t *Words) {
  static __gpu_local uint32_t Seen __attribute__((loader_uninitialized));
  do {
    __gpu_sync_threads();
    if (__gpu_thread_id_x() == 0)
      Seen = __atomic_load_n(Words, __ATOMIC_ACQUIRE);
    __gpu_sync_threads();
  } while (Seen != __gpu_block_id_x() * __gpu_num_threads_x());
  __atomic_fetch_add(Words, 1, __ATOMIC_RELEASE);
}
