// Copies that a group makes together. Each thread has done its part when its call returns, so a
// wait is just the group's barrier.

#pragma once
#pragma clang system_header

#include <cooperative_groups.h>

namespace cooperative_groups {
namespace __v1 {

template <class _Unit, class _G>
__OFFLOAD_DEVICE void __copy_units(const _G &__group, void *__to, const void *__from,
                                   size_t __bytes) {
  typedef _Unit __attribute__((may_alias)) _Any;
  for (size_t __i = __group.thread_rank(); __i < __bytes / sizeof(_Unit); __i += __group.size())
    ((_Any *)__to)[__i] = ((const _Any *)__from)[__i];
}

// The size is in bytes: an integer, or libcu++'s cuda::aligned_size_t.
template <class _G, class _Size>
__OFFLOAD_DEVICE void memcpy_async(const _G &__group, void *__to, const void *__from,
                                   const _Size &__size) {
  size_t __bytes = size_t(__size);
  if ((size_t(__to) | size_t(__from) | __bytes) % sizeof(unsigned) == 0)
    __copy_units<unsigned>(__group, __to, __from, __bytes);
  else
    __copy_units<unsigned char>(__group, __to, __from, __bytes);
}
// These sizes are in elements, and the lesser counts.
template <class _G, class _T, class _ToSize, class _FromSize>
__OFFLOAD_DEVICE void memcpy_async(const _G &__group, _T *__to, const _ToSize &__to_size,
                                   const _T *__from, const _FromSize &__from_size) {
  __v1::memcpy_async(__group, __to, __from,
                     sizeof(_T) * ::min(size_t(__to_size), size_t(__from_size)));
}

template <class _G> __OFFLOAD_DEVICE void wait(const _G &__group) { __group.sync(); }
template <unsigned, class _G> __OFFLOAD_DEVICE void wait_prior(const _G &__group) {
  __group.sync();
}

} // namespace __v1
} // namespace cooperative_groups
