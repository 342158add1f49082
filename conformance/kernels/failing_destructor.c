#include <gpuintrin.h>

static volatile int Broken = 1;

__gpu_kernel void unused(void) {}

__attribute__((destructor)) static void fail(void) {
  if (Broken)
    __builtin_trap();
}
