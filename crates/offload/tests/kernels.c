#include <gpuintrin.h>

int Offsets[2] = {10, 20};

__gpu_kernel void affine(int *X, int Factor, unsigned N) {
  unsigned I = __gpu_block_id_x() * __gpu_num_threads_x() + __gpu_thread_id_x();
  if (I < N)
    X[I] = X[I] * Factor + Offsets[I % 2];
}

__gpu_kernel void fail(void) { __builtin_trap(); }
