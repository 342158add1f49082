// Reductions over a tile or a coalesced group.

#pragma once
#pragma clang system_header

#include <offload/tiles.h>

namespace cooperative_groups {
namespace __v1 {

#define __OFFLOAD_COMBINER(__name, __result)                                                       \
  template <class _T> struct __name {                                                              \
    __OFFLOAD_DEVICE _T operator()(_T __a, _T __b) const { return __result; }                      \
  };
__OFFLOAD_COMBINER(plus, __a + __b)
__OFFLOAD_COMBINER(less, __b < __a ? __b : __a)
__OFFLOAD_COMBINER(greater, __a < __b ? __b : __a)
__OFFLOAD_COMBINER(bit_and, __a &__b)
__OFFLOAD_COMBINER(bit_or, __a | __b)
__OFFLOAD_COMBINER(bit_xor, __a ^ __b)

template <unsigned _Size, class _T, class _F>
__OFFLOAD_DEVICE _T reduce(const __narrow_tile<_Size> &__tile, _T __value, _F __combine) {
#pragma unroll
  for (unsigned __step = _Size / 2; __step != 0; __step /= 2)
    __value = __combine(__value, __tile.shfl_xor(__value, __step));
  return __value;
}
template <unsigned _Size, class _T, class _F>
__OFFLOAD_DEVICE _T reduce(const __wide_tile<_Size> &__tile, _T __value, _F __combine) {
  __narrow_tile<__offload::__warp_size> __warp(0, 1);
  return __tile.__combine_warps(reduce(__warp, __value, __combine), __combine);
}
template <class _T, class _F>
__OFFLOAD_DEVICE _T reduce(const coalesced_group &__group, _T __value, _F __combine) {
  return __offload::__reduce(__group.__lanes, __value, __combine);
}

// Combines a value into one of libcu++'s atomics, and gives what that held before.
template <class _A, class _T, class _F>
__OFFLOAD_DEVICE _T __update(_A &__atomic, _T __value, _F __combine) {
  auto __old = __atomic.load();
  while (!__atomic.compare_exchange_weak(__old, __combine(__old, __value))) {
  }
  return __old;
}
template <class _A, class _T, class _U>
__OFFLOAD_DEVICE _T __update(_A &__atomic, _T __value, plus<_U>) {
  return __atomic.fetch_add(__value);
}
template <class _A, class _T>
__OFFLOAD_DEVICE auto __store(_A &__atomic, _T __value) -> decltype(__atomic.store(__value)) {
  __atomic.store(__value);
}
template <class _P, class _T> __OFFLOAD_DEVICE void __store(_P *__place, _T __value) {
  *__place = __value;
}

// The first thread has the result in place when these return, and the others after a barrier.
template <class _G, class _A, class _T, class _F>
__OFFLOAD_DEVICE void reduce_update_async(const _G &__group, _A &&__atomic, _T __value,
                                          _F __combine) {
  __value = reduce(__group, __value, __combine);
  if (__group.thread_rank() == 0)
    __update(__atomic, __value, __combine);
}
template <class _G, class _A, class _T, class _F>
__OFFLOAD_DEVICE void reduce_store_async(const _G &__group, _A &&__place, _T __value,
                                         _F __combine) {
  __value = reduce(__group, __value, __combine);
  if (__group.thread_rank() == 0)
    __store(__place, __value);
}

} // namespace __v1
} // namespace cooperative_groups
