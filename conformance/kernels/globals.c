// Global variables, constructors and destructors.

#include <gpuintrin.h>

#define VISIBLE __attribute__((visibility("default")))

VISIBLE uint32_t Counter = 40;
VISIBLE uint32_t Zeroed[64];
VISIBLE const uint32_t Primes[4] = {2, 3, 5, 7};

// Each constructor and destructor appends its digit.
VISIBLE uint32_t Constructed;
VISIBLE uint32_t *Destructed;

__gpu_kernel void count(void) { Counter += Primes[Counter % 4] > 0; }

__gpu_kernel void sum_zeroed(uint32_t *Out) {
  __atomic_fetch_add(Out, Zeroed[__gpu_thread_id_x()], __ATOMIC_RELAXED);
}

__gpu_kernel void append(uint32_t Digit) { *Destructed = *Destructed * 10 + Digit; }

__attribute__((constructor(300))) static void third(void) { Constructed = Constructed * 10 + 3; }
__attribute__((constructor)) static void fourth(void) { Constructed = Constructed * 10 + 4; }
__attribute__((constructor(101))) static void first(void) { Constructed = Constructed * 10 + 1; }
__attribute__((constructor(200))) static void second(void) { Constructed = Constructed * 10 + 2; }

__attribute__((destructor(101))) static void last(void) {
  if (Destructed)
    *Destructed = *Destructed * 10 + 2;
}

__attribute__((destructor(200))) static void early(void) {
  if (Destructed)
    *Destructed = *Destructed * 10 + 1;
}
