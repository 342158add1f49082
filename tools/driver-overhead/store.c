// The kernels that are launched on an AMD GPU, store00 to store77. Like most kernels, they have
// hidden arguments.

#include <gpuintrin.h>

#define ONE(Name)                                                                                  \
  __gpu_kernel void Name(uint64_t *To, uint64_t Value) { *To = Value + __gpu_num_threads_x(); }
#define EIGHT(Each, Stem)                                                                          \
  Each(Stem##0) Each(Stem##1) Each(Stem##2) Each(Stem##3) Each(Stem##4) Each(Stem##5)              \
      Each(Stem##6) Each(Stem##7)

EIGHT(ONE, store0)
EIGHT(ONE, store1)
EIGHT(ONE, store2)
EIGHT(ONE, store3)
EIGHT(ONE, store4)
EIGHT(ONE, store5)
EIGHT(ONE, store6)
EIGHT(ONE, store7)
