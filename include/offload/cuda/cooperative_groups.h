// Cooperative groups within a block: the block, its tiles of up to a warp, and the active lanes.

#pragma once
#pragma clang system_header

namespace cooperative_groups {

// Any group, by what it takes to synchronise it.
class thread_group {
public:
  // No lanes stand for the whole block.
  __OFFLOAD_DEVICE thread_group(__offload::__lanes __lanes, unsigned __rank, unsigned __size)
      : __lanes(__lanes), __rank(__rank), __size(__size) {}

  __OFFLOAD_DEVICE void sync() const { __lanes == 0 ? __syncthreads() : __syncwarp(__lanes); }
  __OFFLOAD_DEVICE unsigned thread_rank() const { return __rank; }
  __OFFLOAD_DEVICE unsigned size() const { return __size; }
  __OFFLOAD_DEVICE unsigned num_threads() const { return __size; }

  __offload::__lanes __lanes;
  unsigned __rank, __size;
};

class thread_block : public thread_group {
public:
  __OFFLOAD_DEVICE thread_block() : thread_group(0, thread_rank(), size()) {}

  static __OFFLOAD_DEVICE void sync() { __syncthreads(); }
  static __OFFLOAD_DEVICE unsigned thread_rank() {
    return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  }
  static __OFFLOAD_DEVICE unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
  static __OFFLOAD_DEVICE unsigned num_threads() { return size(); }
  static __OFFLOAD_DEVICE dim3 group_index() { return blockIdx; }
  static __OFFLOAD_DEVICE dim3 thread_index() { return threadIdx; }
  static __OFFLOAD_DEVICE dim3 group_dim() { return blockDim; }
  static __OFFLOAD_DEVICE dim3 dim_threads() { return blockDim; }
};

class grid_group {
public:
  __device__ void sync() const __attribute__((
      unavailable("a barrier for the whole grid is not supported; split the kernel")));

  static __OFFLOAD_DEVICE unsigned long long block_rank() {
    return blockIdx.x + gridDim.x * (blockIdx.y + size_t(gridDim.y) * blockIdx.z);
  }
  static __OFFLOAD_DEVICE unsigned long long num_blocks() {
    return size_t(gridDim.x) * gridDim.y * gridDim.z;
  }
  static __OFFLOAD_DEVICE unsigned long long thread_rank() {
    return block_rank() * thread_block::size() + thread_block::thread_rank();
  }
  static __OFFLOAD_DEVICE unsigned long long size() { return num_blocks() * thread_block::size(); }
  static __OFFLOAD_DEVICE unsigned long long num_threads() { return size(); }
  static __OFFLOAD_DEVICE dim3 block_index() { return blockIdx; }
  static __OFFLOAD_DEVICE dim3 group_dim() { return gridDim; }
  static __OFFLOAD_DEVICE dim3 dim_blocks() { return gridDim; }
};

// What all groups within a warp can do. `_G::__ranks` renumbers a set of lanes by rank.
template <class _G> class __lane_group : public thread_group {
public:
  __OFFLOAD_DEVICE __lane_group(__offload::__lanes __set, unsigned __rank, unsigned __size)
      : thread_group(__set, __rank, __size) {}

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

template <unsigned _Size, class _Parent = void>
class thread_block_tile : public thread_block_tile<_Size> {
public:
  using thread_block_tile<_Size>::thread_block_tile;
};

template <unsigned _Size>
class thread_block_tile<_Size, void> : public __lane_group<thread_block_tile<_Size>> {
  static_assert(_Size != 0 && _Size <= __offload::__warp_size && (_Size & (_Size - 1)) == 0,
                "the size of a tile must be a power of two, and at most a warp's");

public:
  __OFFLOAD_DEVICE thread_block_tile(unsigned __parent_rank, unsigned __parent_size)
      : __lane_group<thread_block_tile>(__tile_lanes(_Size), thread_rank(), _Size) {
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

class coalesced_group : public __lane_group<coalesced_group> {
public:
  explicit __OFFLOAD_DEVICE coalesced_group(__offload::__lanes __set)
      : __lane_group(__set, __popcll(__set & ((1ull << __offload::__lane()) - 1)),
                     __popcll(__set)) {}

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

__OFFLOAD_DEVICE thread_block this_thread_block() { return {}; }
__OFFLOAD_DEVICE grid_group this_grid() { return {}; }
__OFFLOAD_DEVICE thread_block_tile<1> this_thread() { return {0, 1}; }
__OFFLOAD_DEVICE coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }

template <unsigned _Size, class _Parent>
__OFFLOAD_DEVICE thread_block_tile<_Size, _Parent> tiled_partition(const _Parent &__parent) {
  return {__parent.thread_rank(), __parent.size()};
}
// The parent is a block or a tile.
__OFFLOAD_DEVICE thread_group tiled_partition(const thread_group &__parent, unsigned __size) {
  return {__tile_lanes(__size), __parent.thread_rank() % __size, __size};
}
template <class _G, class _T>
__OFFLOAD_DEVICE coalesced_group labeled_partition(const _G &__parent, _T __label) {
  return coalesced_group(__match_any_sync(__parent.__lanes, __label));
}
template <class _G>
__OFFLOAD_DEVICE coalesced_group binary_partition(const _G &__parent, bool __side) {
  __offload::__lanes __set = __ballot_sync(__parent.__lanes, __side);
  return coalesced_group(__side ? __set : __parent.__lanes & ~__set);
}

template <class _G> __OFFLOAD_DEVICE void sync(const _G &__group) { __group.sync(); }

template <class _G> __OFFLOAD_DEVICE void synchronize(const _G &__group) { __group.sync(); }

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
__OFFLOAD_DEVICE _T reduce(const thread_block_tile<_Size> &__tile, _T __value, _F __combine) {
#pragma unroll
  for (unsigned __step = _Size / 2; __step != 0; __step /= 2)
    __value = __combine(__value, __tile.shfl_xor(__value, __step));
  return __value;
}
template <class _T, class _F>
__OFFLOAD_DEVICE _T reduce(const coalesced_group &__group, _T __value, _F __combine) {
  return __offload::__reduce(__group.__lanes, __value, __combine);
}

template <class _G, class _T, class _F = plus<_T>>
__OFFLOAD_DEVICE _T inclusive_scan(const _G &__group, _T __value, _F __combine = {}) {
  for (unsigned __step = 1; __step < __group.size(); __step *= 2) {
    _T __below = __group.shfl_up(__value, __step);
    if (__group.thread_rank() >= __step)
      __value = __combine(__below, __value);
  }
  return __value;
}
template <class _G, class _T, class _F = plus<_T>>
__OFFLOAD_DEVICE _T exclusive_scan(const _G &__group, _T __value, _F __combine = {}) {
  _T __below = __group.shfl_up(inclusive_scan(__group, __value, __combine), 1);
  return __group.thread_rank() == 0 ? _T() : __below;
}

} // namespace cooperative_groups
