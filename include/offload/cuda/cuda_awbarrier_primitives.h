// Barriers in shared memory at which a thread arrives in one call and waits in another.

#pragma once
#pragma GCC system_header

#include <cuda_runtime.h>

// From the top: the phase in one bit, the arrivals that each phase expects in 31, and those that
// this one still lacks in 32. A token is the state that its arrival found.
typedef uint64_t __mbarrier_t, __mbarrier_token_t;

#ifdef __OFFLOAD_KERNEL_LANGUAGE
namespace __offload {
__OFFLOAD_DEVICE __mbarrier_token_t __arrive_at(__mbarrier_t *__barrier, bool __drops) {
  uint64_t __taken = uint64_t(__drops) << 32 | 1;
  uint64_t __found =
      __scoped_atomic_fetch_sub(__barrier, __taken, __ATOMIC_ACQ_REL, __MEMORY_SCOPE_WRKGRP);
  // The last to arrive starts the next phase, and until then nobody else may arrive.
  if (uint32_t(__found) == 1)
    __scoped_atomic_fetch_add(__barrier, 1ull << 63 | (__found - __taken) << 1 >> 33,
                              __ATOMIC_RELEASE, __MEMORY_SCOPE_WRKGRP);
  return __found;
}
} // namespace __offload

__OFFLOAD_DEVICE uint32_t __mbarrier_maximum_count() { return (1 << 14) - 1; }
__OFFLOAD_DEVICE void __mbarrier_init(__mbarrier_t *__barrier, uint32_t __expected) {
  *__barrier = uint64_t(__expected) << 32 | __expected;
}
__OFFLOAD_DEVICE void __mbarrier_inval(__mbarrier_t *) {}
__OFFLOAD_DEVICE __mbarrier_token_t __mbarrier_arrive(__mbarrier_t *__barrier) {
  return __offload::__arrive_at(__barrier, false);
}
__OFFLOAD_DEVICE __mbarrier_token_t __mbarrier_arrive_and_drop(__mbarrier_t *__barrier) {
  return __offload::__arrive_at(__barrier, true);
}
__OFFLOAD_DEVICE uint32_t __mbarrier_token_pending_count(__mbarrier_token_t __token) {
  return uint32_t(__token);
}

// Each says whether a phase is over. The `try` forms may return early, and do so at once.
__OFFLOAD_DEVICE bool __mbarrier_test_wait_parity(__mbarrier_t *__barrier, bool __phase) {
  return __scoped_atomic_load_n(__barrier, __ATOMIC_ACQUIRE, __MEMORY_SCOPE_WRKGRP) >> 63 !=
         __phase;
}
__OFFLOAD_DEVICE bool __mbarrier_test_wait(__mbarrier_t *__barrier, __mbarrier_token_t __token) {
  return __mbarrier_test_wait_parity(__barrier, __token >> 63);
}
__OFFLOAD_DEVICE bool __mbarrier_try_wait_parity(__mbarrier_t *__barrier, bool __phase, uint32_t) {
  return __mbarrier_test_wait_parity(__barrier, __phase);
}
__OFFLOAD_DEVICE bool __mbarrier_try_wait(__mbarrier_t *__barrier, __mbarrier_token_t __token,
                                          uint32_t) {
  return __mbarrier_test_wait(__barrier, __token);
}
#endif
