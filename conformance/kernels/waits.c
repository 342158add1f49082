// Groups that wait for each other or for the host, and kernels that use bad addresses.

#include <gpuintrin.h>

static uint32_t await(const uint32_t *Word) {
  uint32_t Value;
  while ((Value = __atomic_load_n(Word, __ATOMIC_ACQUIRE)) == 0)
    ;
  return Value;
}

// Each group adds its size to the total of the one before. Group `Failing` traps instead.
__gpu_kernel void chain(uint32_t *Totals, uint32_t Failing) {
  uint32_t Group = __gpu_block_id_x();
  if (Group == Failing)
    __builtin_trap();
  if (__gpu_thread_id_x() == 0) {
    uint32_t Before = Group == 0 ? 0 : await(&Totals[Group - 1]);
    __atomic_store_n(&Totals[Group], Before + __gpu_num_threads_x(), __ATOMIC_RELEASE);
  }
}

// A barrier for the grid, which the last group to arrive opens by setting `Words[1]`. Afterwards
// each thread adds what it sees in `Words[0]` to `Words[2]`. Group `Failing` traps instead.
__gpu_kernel void meet(uint32_t *Words, uint32_t Failing) {
  if (__gpu_block_id_x() == Failing)
    __builtin_trap();
  if (__gpu_thread_id_x() == 0) {
    if (__atomic_add_fetch(&Words[0], 1, __ATOMIC_ACQ_REL) == __gpu_num_blocks_x())
      __atomic_store_n(&Words[1], 1, __ATOMIC_RELEASE);
    await(&Words[1]);
  }
  __gpu_sync_threads();
  __atomic_fetch_add(&Words[2], __atomic_load_n(&Words[0], __ATOMIC_RELAXED), __ATOMIC_RELAXED);
}

// Counts itself in `Words[0]`, and stays until `Words[1]` is set.
__gpu_kernel void stay(uint32_t *Words) {
  __atomic_fetch_add(&Words[0], 1, __ATOMIC_RELAXED);
  await(&Words[1]);
}

__gpu_kernel void set(uint32_t *Word) { __atomic_store_n(Word, 1, __ATOMIC_RELEASE); }

// Only the given group of a two-dimensional grid uses `Bad`.
__gpu_kernel void stray(uint32_t *Good, uint32_t *Bad, uint32_t X, uint32_t Y) {
  uint32_t *Data = __gpu_block_id_x() == X && __gpu_block_id_y() == Y ? Bad : Good;
  Data[__gpu_thread_id_y() * __gpu_num_threads_x() + __gpu_thread_id_x()] = 1;
}
