#include <gpuintrin.h>

static unsigned position(void) {
  return __gpu_block_id_x() * __gpu_num_threads_x() + __gpu_thread_id_x();
}

__gpu_kernel void writeSquares(unsigned *Values) { Values[position()] = position() * position(); }

// Counts the values that are what the shader should have made of them.
__gpu_kernel void countChanged(const unsigned *Values, unsigned *Count) {
  if (Values[position()] == position() * position() * 3 + 1)
    __atomic_fetch_add(Count, 1, __ATOMIC_RELAXED);
}
