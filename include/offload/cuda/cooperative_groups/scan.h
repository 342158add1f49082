// Scans over a tile or a coalesced group.

#pragma once
#pragma clang system_header

#include <cooperative_groups/reduce.h>

namespace cooperative_groups {
namespace __v1 {

// The combination of the values up to a thread's own, with and without that. The first thread has
// nothing before it.
template <class _T> struct __prefixes {
  _T __inclusive, __exclusive;
};

template <class _G, class _T, class _F>
__OFFLOAD_DEVICE __prefixes<_T> __scan(const __lane_group<_G> &__lanes, _T __value, _F __combine) {
  const _G &__group = static_cast<const _G &>(__lanes);
  for (unsigned __step = 1; __step < __group.size(); __step *= 2) {
    _T __below = __group.shfl_up(__value, __step);
    if (__group.thread_rank() >= __step)
      __value = __combine(__below, __value);
  }
  return {__value, __group.shfl_up(__value, 1)};
}
template <unsigned _Size, class _T, class _F>
__OFFLOAD_DEVICE __prefixes<_T> __scan(const __wide_tile<_Size> &__tile, _T __value, _F __combine) {
  const unsigned __width = __offload::__warp_size, __lane = __offload::__lane();
  __prefixes<_T> __own = __scan(__narrow_tile<__width>(0, 1), __value, __combine);
  __tile.__publish(__lane == __width - 1, __own.__inclusive);
  if (unsigned __warps_before = __tile.thread_rank() / __width) {
    _T __before = __tile.__published(0, __value);
    for (unsigned __warp = 1; __warp < __warps_before; ++__warp)
      __before = __combine(__before, __tile.__published(__warp, __value));
    __own = {_T(__combine(__before, __own.__inclusive)),
             __lane == 0 ? __before : _T(__combine(__before, __own.__exclusive))};
  }
  __tile.sync();
  return __own;
}

// A scan that starts from the value of one of libcu++'s atomics, and combines its total into that.
template <class _G, class _A, class _T, class _F>
__OFFLOAD_DEVICE __prefixes<_T> __scan_update(const _G &__group, _A &__atomic, _T __value,
                                              _F __combine) {
  __prefixes<_T> __own = __scan(__group, __value, __combine);
  unsigned __last = __group.size() - 1;
  if (__group.thread_rank() == __last)
    __value = __update(__atomic, __own.__inclusive, __combine);
  _T __start = __group.shfl(__value, __last);
  return {_T(__combine(__start, __own.__inclusive)),
          __group.thread_rank() == 0 ? __start : _T(__combine(__start, __own.__exclusive))};
}

template <class _G, class _T, class _F = plus<_T>>
__OFFLOAD_DEVICE _T inclusive_scan(const _G &__group, _T __value, _F __combine = {}) {
  return __scan(__group, __value, __combine).__inclusive;
}
template <class _G, class _T, class _F = plus<_T>>
__OFFLOAD_DEVICE _T exclusive_scan(const _G &__group, _T __value, _F __combine = {}) {
  _T __before = __scan(__group, __value, __combine).__exclusive;
  return __group.thread_rank() == 0 ? _T() : __before;
}
template <class _G, class _A, class _T, class _F = plus<_T>>
__OFFLOAD_DEVICE _T inclusive_scan_update(const _G &__group, _A &&__atomic, _T __value,
                                          _F __combine = {}) {
  return __scan_update(__group, __atomic, __value, __combine).__inclusive;
}
template <class _G, class _A, class _T, class _F = plus<_T>>
__OFFLOAD_DEVICE _T exclusive_scan_update(const _G &__group, _A &&__atomic, _T __value,
                                          _F __combine = {}) {
  return __scan_update(__group, __atomic, __value, __combine).__exclusive;
}

} // namespace __v1
} // namespace cooperative_groups
