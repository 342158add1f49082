// The cooperative groups within a block: its tiles, and sets of the lanes of a warp.

#pragma once
#pragma clang system_header

#include <offload/groups.h>

namespace cooperative_groups {
namespace __v1 {

// What all groups within a warp can do. `_G::__ranks` renumbers a set of lanes by rank.
template <class _G> class __lane_group : public thread_group {
public:
  static constexpr __block_scope thread_scope = {};

  __OFFLOAD_DEVICE __lane_group(__offload::__lanes __set, unsigned __rank, unsigned __size)
      : thread_group(__of_lanes, __rank, __size, __set) {}

  __OFFLOAD_DEVICE void sync() const { __syncwarp(__lanes); }
  __OFFLOAD_DEVICE int any(int __holds) const { return __any_sync(__lanes, __holds); }
  __OFFLOAD_DEVICE int all(int __holds) const { return __all_sync(__lanes, __holds); }
  __OFFLOAD_DEVICE __offload::__lanes ballot(int __holds) const {
    return static_cast<const _G *>(this)->__ranks(__ballot_sync(__lanes, __holds));
  }
  template <class _T> __OFFLOAD_DEVICE __offload::__lanes match_any(_T __value) const {
    return static_cast<const _G *>(this)->__ranks(__match_any_sync(__lanes, __value));
  }
  template <class _T>
  __OFFLOAD_DEVICE __offload::__lanes match_all(_T __value, int &__agreed) const {
    return static_cast<const _G *>(this)->__ranks(__match_all_sync(__lanes, __value, &__agreed));
  }
  __OFFLOAD_DEVICE unsigned meta_group_rank() const { return __index; }
  __OFFLOAD_DEVICE unsigned meta_group_size() const { return __count; }

  unsigned __index = 0, __count = 1;
};

// The lanes of the tile of `size` that this thread is in.
__OFFLOAD_DEVICE __offload::__lanes __tile_lanes(unsigned __size) {
  unsigned __first = __size < __offload::__warp_size ? __offload::__lane() & -__size : 0;
  return __offload::__whole_warp >> (__offload::__warp_size - __size) << __first;
}

template <unsigned _Size> class __narrow_tile : public __lane_group<__narrow_tile<_Size>> {
public:
  __OFFLOAD_DEVICE __narrow_tile(unsigned __parent_rank, unsigned __parent_size)
      : __lane_group<__narrow_tile>(__tile_lanes(_Size), thread_rank(), _Size) {
    this->__index = __parent_rank / _Size;
    this->__count = (__parent_size + _Size - 1) / _Size;
  }

  static __OFFLOAD_DEVICE unsigned thread_rank() { return __offload::__lane() % _Size; }
  static __OFFLOAD_DEVICE constexpr unsigned size() { return _Size; }
  static __OFFLOAD_DEVICE constexpr unsigned num_threads() { return _Size; }

#define __OFFLOAD_TILE_SHUFFLE(__name)                                                             \
  template <class _T> __OFFLOAD_DEVICE _T __name(_T __value, unsigned __operand) const {           \
    return __##__name##_sync(this->__lanes, __value, __operand, _Size);                            \
  }
  __OFFLOAD_TILE_SHUFFLE(shfl)
  __OFFLOAD_TILE_SHUFFLE(shfl_up)
  __OFFLOAD_TILE_SHUFFLE(shfl_down)
  __OFFLOAD_TILE_SHUFFLE(shfl_xor)

  __OFFLOAD_DEVICE __offload::__lanes __ranks(__offload::__lanes __set) const {
    return __set >> __offload::__lowest(this->__lanes);
  }
};

// What the warps of a block's wide tiles meet through.
struct __meeting_place {
  // How many warps have ever arrived at each tile's barrier: first that of 1024 threads, then the
  // two of 512, and so on.
  unsigned __arrived[32];
  unsigned long long __values[32][4];
};
__OFFLOAD_DEVICE __meeting_place &__meeting() {
  __shared__ __meeting_place __place;
  return __place;
}

// A tile of several warps.
template <unsigned _Size> class __wide_tile : public thread_group {
  static constexpr unsigned __width = __offload::__warp_size, __warps = _Size / __width;

public:
  static constexpr __block_scope thread_scope = {};

  __OFFLOAD_DEVICE __wide_tile(unsigned __parent_rank, unsigned __parent_size)
      : thread_group(__of_warps, thread_rank(), _Size, 0,
                     __meeting().__arrived + (1024 + __rank_in_block()) / _Size),
        __index(__parent_rank / _Size), __count((__parent_size + _Size - 1) / _Size) {}

  // Stores the value of at most one thread in each warp, and waits for the other warps to do so.
  // The caller waits again when it has read them, since the next exchange uses the same places.
  template <class _T> __OFFLOAD_DEVICE void __publish(bool __is_chosen, const _T &__value) const {
    static_assert(sizeof(_T) <= sizeof *__meeting().__values, "a tile exchanges up to 32 bytes");
    if (__is_chosen)
      __builtin_memcpy(__meeting().__values[__rank_in_block() / __width], &__value, sizeof(_T));
    sync();
  }
  template <class _T> static __OFFLOAD_DEVICE _T __published(unsigned __warp, _T __copy) {
    unsigned __first = __rank_in_block() / _Size * __warps;
    __builtin_memcpy((void *)&__copy, __meeting().__values[__first + __warp], sizeof(_T));
    return __copy;
  }

  static __OFFLOAD_DEVICE unsigned thread_rank() { return __rank_in_block() % _Size; }
  static __OFFLOAD_DEVICE constexpr unsigned size() { return _Size; }
  static __OFFLOAD_DEVICE constexpr unsigned num_threads() { return _Size; }
  __OFFLOAD_DEVICE unsigned meta_group_rank() const { return __index; }
  __OFFLOAD_DEVICE unsigned meta_group_size() const { return __count; }

  __OFFLOAD_DEVICE void sync() const { __sync_warps((unsigned *)__arrived, _Size); }

  // Combines the values that the first lanes of the warps have.
  template <class _T, class _F>
  __OFFLOAD_DEVICE _T __combine_warps(_T __value, _F __combine) const {
    __publish(__offload::__lane() == 0, __value);
    __value = __published(0, __value);
    for (unsigned __warp = 1; __warp < __warps; ++__warp)
      __value = __combine(__value, __published(__warp, __value));
    sync();
    return __value;
  }
  // All threads name the same source.
  template <class _T> __OFFLOAD_DEVICE _T shfl(_T __value, unsigned __source) const {
    __publish(thread_rank() == __source % _Size, __value);
    __value = __published(__source % _Size / __width, __value);
    sync();
    return __value;
  }
  __OFFLOAD_DEVICE int any(int __holds) const {
    return __combine_warps(__any_sync(__offload::__whole_warp, __holds),
                           [](int __a, int __b) { return __a | __b; });
  }
  __OFFLOAD_DEVICE int all(int __holds) const { return !any(!__holds); }

  unsigned __index, __count;
};

template <unsigned _Size, bool = (_Size > __offload::__warp_size)>
struct __tile : __offload::__same<__narrow_tile<_Size>> {};
template <unsigned _Size> struct __tile<_Size, true> : __offload::__same<__wide_tile<_Size>> {};

template <unsigned _Size, class _Parent = void>
class thread_block_tile : public thread_block_tile<_Size> {
public:
  using thread_block_tile<_Size>::thread_block_tile;
};

template <unsigned _Size> class thread_block_tile<_Size, void> : public __tile<_Size>::__type {
  static_assert(_Size != 0 && _Size <= 1024 && (_Size & (_Size - 1)) == 0,
                "the size of a tile must be a power of two, and at most 1024");

public:
  __OFFLOAD_DEVICE thread_block_tile(unsigned __parent_rank, unsigned __parent_size)
      : __tile<_Size>::__type(__parent_rank, __parent_size) {}
};

class coalesced_group : public __lane_group<coalesced_group> {
public:
  explicit __OFFLOAD_DEVICE coalesced_group(__offload::__lanes __set, unsigned __meta_rank = 0,
                                            unsigned __meta_size = 1)
      : __lane_group(__set, __popcll(__set & ((1ull << __offload::__lane()) - 1)),
                     __popcll(__set)) {
    __index = __meta_rank, __count = __meta_size;
  }

  template <class _T> __OFFLOAD_DEVICE _T shfl(_T __value, unsigned __source) const {
    __offload::__lanes __rest = __lanes;
    for (__source %= __size; __source != 0; --__source)
      __rest &= __rest - 1;
    return __shfl_sync(__lanes, __value, __offload::__lowest(__rest));
  }
  template <class _T> __OFFLOAD_DEVICE _T shfl_up(_T __value, unsigned __step) const {
    return shfl(__value, __step <= __rank ? __rank - __step : __rank);
  }
  template <class _T> __OFFLOAD_DEVICE _T shfl_down(_T __value, unsigned __step) const {
    return shfl(__value, __step < __size - __rank ? __rank + __step : __rank);
  }

  __OFFLOAD_DEVICE __offload::__lanes __ranks(__offload::__lanes __set) const {
    __offload::__lanes __result = 0, __bit = 1;
    for (__offload::__lanes __rest = __lanes; __rest != 0; __rest &= __rest - 1, __bit *= 2)
      __result |= __set & __rest & -__rest ? __bit : 0;
    return __result;
  }
};

__OFFLOAD_DEVICE thread_block_tile<1> this_thread() { return {0, 1}; }
__OFFLOAD_DEVICE coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }

template <unsigned _Size, class _Parent>
__OFFLOAD_DEVICE thread_block_tile<_Size, _Parent> tiled_partition(const _Parent &__parent) {
  // Every wide tile comes from a partition of the block, in which all threads take part.
  if (_Size > __offload::__warp_size && __parent.__what == thread_group::__whole_block) {
    __syncthreads();
    if (__rank_in_block() < 32)
      __meeting().__arrived[__rank_in_block()] = 0;
    __syncthreads();
  }
  return {__parent.thread_rank(), __parent.size()};
}
// The parent is a block or a tile, and the size at most a warp's.
__OFFLOAD_DEVICE thread_group tiled_partition(const thread_group &__parent, unsigned __size) {
  return {thread_group::__of_lanes, __parent.thread_rank() % __size, __size, __tile_lanes(__size)};
}

template <class _G, class _T>
__OFFLOAD_DEVICE coalesced_group labeled_partition(const _G &__parent, _T __label) {
  __offload::__lanes __set = __match_any_sync(__parent.__lanes, __label);
  // The groups are numbered by their first lanes.
  unsigned __first = __offload::__lowest(__set);
  __offload::__lanes __firsts = __ballot_sync(__parent.__lanes, __first == __offload::__lane());
  return coalesced_group(__set, __popcll(__firsts & ((1ull << __first) - 1)), __popcll(__firsts));
}
template <class _G, class _T>
__OFFLOAD_DEVICE coalesced_group labeled_partition(const _G &__parent, _T *__label) {
  return labeled_partition(__parent, size_t(__label));
}
template <class _G>
__OFFLOAD_DEVICE coalesced_group binary_partition(const _G &__parent, bool __side) {
  __offload::__lanes __set = __ballot_sync(__parent.__lanes, __side);
  bool __is_split = __set != 0 && __set != __parent.__lanes;
  return coalesced_group(__side ? __set : __parent.__lanes & ~__set, __is_split && __side,
                         1 + __is_split);
}
__OFFLOAD_DEVICE coalesced_group tiled_partition(const coalesced_group &__parent, unsigned __size) {
  return labeled_partition(__parent, __parent.thread_rank() / __size);
}

template <class _G, class _F, class... _Arguments>
__OFFLOAD_DEVICE auto invoke_one_broadcast(const _G &__group, _F &&__function,
                                           _Arguments &&...__arguments)
    -> __decay(decltype(__function(static_cast<_Arguments &&>(__arguments)...))) {
  typedef __decay(decltype(__function(static_cast<_Arguments &&>(__arguments)...))) _Result;
  // The result need not have a default constructor, so it travels as bytes.
  struct {
    unsigned char __all[sizeof(_Result)];
  } __bytes = {};
  if (__group.thread_rank() == 0) {
    _Result __result = __function(static_cast<_Arguments &&>(__arguments)...);
    __bytes = __OFFLOAD_BITS(decltype(__bytes), __result);
  }
  return __OFFLOAD_BITS(_Result, __group.shfl(__bytes, 0));
}

} // namespace __v1
} // namespace cooperative_groups
