// A thread's copies into shared memory. Each is done when its call returns, so nothing is left to
// commit or to wait for.

#pragma once
#pragma GCC system_header

#include <cuda_awbarrier_primitives.h>

#ifdef __OFFLOAD_KERNEL_LANGUAGE
// The size is 4, 8 or 16, and both addresses are aligned to it. The last `zeros` bytes are not
// read.
__OFFLOAD_DEVICE void __pipeline_memcpy_async(void *__to, const void *__from, size_t __size,
                                              size_t __zeros = 0) {
  typedef unsigned __attribute__((may_alias)) _Word;
  if (__zeros == 0)
    for (size_t __i = 0; __i < __size / sizeof(_Word); ++__i)
      ((_Word *)__to)[__i] = ((const _Word *)__from)[__i];
  else
    for (size_t __i = 0; __i < __size; ++__i)
      ((char *)__to)[__i] = __i < __size - __zeros ? ((const char *)__from)[__i] : 0;
}
__OFFLOAD_DEVICE void __pipeline_commit() {}
__OFFLOAD_DEVICE void __pipeline_wait_prior(size_t) {}
__OFFLOAD_DEVICE void __pipeline_arrive_on(__mbarrier_t *) {}
#endif
