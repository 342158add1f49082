// The kernel that is launched on an AMD GPU. Like most kernels, it has hidden arguments.

#include <gpuintrin.h>

__gpu_kernel void store(uint64_t *To, uint64_t Value) { *To = Value + __gpu_num_threads_x(); }
