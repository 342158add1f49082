#include <gpuintrin.h>

// Replaces each number with the steps that its Collatz sequence takes to reach 1.
__gpu_kernel void collatz(unsigned *Numbers) {
  unsigned I = __gpu_block_id_x() * __gpu_num_threads_x() + __gpu_thread_id_x();
  unsigned Steps = 0;
  for (unsigned N = Numbers[I]; N > 1; ++Steps)
    N = N % 2 ? 3 * N + 1 : N / 2;
  Numbers[I] = Steps;
}
