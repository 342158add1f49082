// The cooperative groups of a whole block and a whole grid, and the type that holds any group.

#pragma once
#pragma clang system_header

// The launch's own counter, which starts at zero, or null unless the launch is cooperative. olcc
// makes it a hidden parameter of each kernel that asks for it.
extern "C" __device__ unsigned long long *__offload_grid_counter();

// libcu++ declares some of the groups ahead, in this inner namespace.
namespace cooperative_groups {
namespace __v1 {}
using namespace __v1;
} // namespace cooperative_groups

namespace cooperative_groups {
namespace __v1 {

// One of libcu++'s cuda::thread_scope, with no need for its headers.
template <int _Value> struct __scope {
  template <class _E, class = char[__is_enum(_E) ? 1 : -1]>
  __OFFLOAD_ANYWHERE constexpr operator _E() const {
    return _E(_Value);
  }
};
typedef __scope<1> __device_scope;
typedef __scope<2> __block_scope;

__OFFLOAD_DEVICE unsigned __rank_in_block() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}
__OFFLOAD_DEVICE unsigned __block_size() { return blockDim.x * blockDim.y * blockDim.z; }
__OFFLOAD_DEVICE unsigned long long __block_count() {
  return size_t(gridDim.x) * gridDim.y * gridDim.z;
}

// The barriers of grids and of wide tiles count all the arrivals that there have ever been, so
// nobody resets them. This gives the count at which the caller's round began.
template <int _Scope, class _T> __OFFLOAD_DEVICE _T __arrive(_T *__arrived, _T __parties) {
  return __scoped_atomic_fetch_add(__arrived, 1, __ATOMIC_RELAXED, _Scope) / __parties * __parties;
}
template <int _Scope, class _T>
__OFFLOAD_DEVICE void __await(_T *__arrived, _T __parties, _T __start) {
  while (__scoped_atomic_load_n(__arrived, __ATOMIC_RELAXED, _Scope) - __start < __parties) {
  }
}

// The first thread of each block stands for it.
__OFFLOAD_DEVICE unsigned long long __arrive_in_grid(unsigned long long *__arrived) {
  if (__arrived == nullptr)
    __assert_fail("a grid is synchronised only in a cooperative launch", "cooperative_groups.h",
                  __LINE__, "grid_group::sync");
  __syncthreads();
  if (__rank_in_block() != 0)
    return 0;
  __threadfence();
  return __arrive<__MEMORY_SCOPE_DEVICE>(__arrived, __block_count());
}
__OFFLOAD_DEVICE void __await_grid(unsigned long long *__arrived, unsigned long long __start) {
  if (__rank_in_block() == 0) {
    __await<__MEMORY_SCOPE_DEVICE>(__arrived, __block_count(), __start);
    __threadfence();
  }
  __syncthreads();
}

// The barrier of a tile of several warps. The first lane of each stands for it.
__OFFLOAD_DEVICE void __sync_warps(unsigned *__arrived, unsigned __size) {
  if (__size == __block_size())
    return __syncthreads();
  __threadfence_block();
  __syncwarp(__offload::__whole_warp);
  if (__offload::__lane() == 0) {
    unsigned __warps = __size / __offload::__warp_size;
    unsigned __start = __arrive<__MEMORY_SCOPE_WRKGRP>(__arrived, __warps);
    __await<__MEMORY_SCOPE_WRKGRP>(__arrived, __warps, __start);
  }
  __syncwarp(__offload::__whole_warp);
  __threadfence_block();
}

// Any group, by what it takes to synchronise it. Once calls are inlined, the kind is a constant.
class thread_group {
public:
  enum __kind { __of_lanes, __of_warps, __whole_block, __whole_grid };

  __OFFLOAD_DEVICE thread_group(__kind __what, size_t __rank, size_t __size,
                                __offload::__lanes __lanes = 0, void *__arrived = nullptr)
      : __what(__what), __lanes(__lanes), __rank(__rank), __size(__size), __arrived(__arrived) {}

  __OFFLOAD_DEVICE void sync() const {
    if (__what == __of_lanes) {
      __syncwarp(__lanes);
    } else if (__what == __whole_block) {
      __syncthreads();
    } else if (__what == __of_warps) {
      __sync_warps((unsigned *)__arrived, __size);
    } else {
      unsigned long long *__counter = (unsigned long long *)__arrived;
      __await_grid(__counter, __arrive_in_grid(__counter));
    }
  }
  __OFFLOAD_DEVICE unsigned thread_rank() const { return __rank; }
  __OFFLOAD_DEVICE unsigned size() const { return __size; }
  __OFFLOAD_DEVICE unsigned num_threads() const { return __size; }

  __kind __what;
  __offload::__lanes __lanes;
  // All the threads of a cooperative grid are resident, so they are few enough for these.
  unsigned __rank, __size;
  void *__arrived;
};

class thread_block : public thread_group {
public:
  static constexpr __block_scope thread_scope = {};
  struct arrival_token {};

  __OFFLOAD_DEVICE thread_block() : thread_group(__whole_block, thread_rank(), size()) {}

  static __OFFLOAD_DEVICE void sync() { __syncthreads(); }
  static __OFFLOAD_DEVICE arrival_token barrier_arrive() { return {}; }
  static __OFFLOAD_DEVICE void barrier_wait(arrival_token &&) { sync(); }

  static __OFFLOAD_DEVICE unsigned thread_rank() { return __rank_in_block(); }
  static __OFFLOAD_DEVICE unsigned size() { return __block_size(); }
  static __OFFLOAD_DEVICE unsigned num_threads() { return size(); }
  static __OFFLOAD_DEVICE dim3 group_index() { return blockIdx; }
  static __OFFLOAD_DEVICE dim3 thread_index() { return threadIdx; }
  static __OFFLOAD_DEVICE dim3 group_dim() { return blockDim; }
  static __OFFLOAD_DEVICE dim3 dim_threads() { return blockDim; }
};

// Only what synchronises asks for the counter, so a kernel that just takes ranks has none.
class grid_group {
public:
  static constexpr __device_scope thread_scope = {};
  struct arrival_token {
    unsigned long long __start;
  };

  static __OFFLOAD_DEVICE bool is_valid() { return __offload_grid_counter() != nullptr; }
  static __OFFLOAD_DEVICE void sync() { barrier_wait(barrier_arrive()); }
  static __OFFLOAD_DEVICE arrival_token barrier_arrive() {
    return {__arrive_in_grid(__offload_grid_counter())};
  }
  static __OFFLOAD_DEVICE void barrier_wait(arrival_token &&__token) {
    __await_grid(__offload_grid_counter(), __token.__start);
  }
  __OFFLOAD_DEVICE operator thread_group() const {
    return {thread_group::__whole_grid, thread_rank(), size(), 0, __offload_grid_counter()};
  }

  static __OFFLOAD_DEVICE unsigned long long block_rank() {
    return blockIdx.x + gridDim.x * (blockIdx.y + size_t(gridDim.y) * blockIdx.z);
  }
  static __OFFLOAD_DEVICE unsigned long long num_blocks() { return __block_count(); }
  static __OFFLOAD_DEVICE unsigned long long thread_rank() {
    return block_rank() * __block_size() + __rank_in_block();
  }
  static __OFFLOAD_DEVICE unsigned long long size() { return num_blocks() * __block_size(); }
  static __OFFLOAD_DEVICE unsigned long long num_threads() { return size(); }
  static __OFFLOAD_DEVICE dim3 block_index() { return blockIdx; }
  static __OFFLOAD_DEVICE dim3 group_dim() { return gridDim; }
  static __OFFLOAD_DEVICE dim3 dim_blocks() { return gridDim; }
  static __OFFLOAD_DEVICE dim3 thread_index() {
    return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
            blockIdx.z * blockDim.z + threadIdx.z};
  }
  static __OFFLOAD_DEVICE dim3 dim_threads() {
    return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
  }
};

// Wide tiles have shared memory of their own, so this holds nothing.
template <unsigned = 1024> struct block_tile_memory {};

__OFFLOAD_DEVICE thread_block this_thread_block() { return {}; }
template <unsigned _Size>
__OFFLOAD_DEVICE thread_block this_thread_block(block_tile_memory<_Size> &) {
  return {};
}
__OFFLOAD_DEVICE grid_group this_grid() { return {}; }

template <class _G> __OFFLOAD_DEVICE void sync(const _G &__group) { __group.sync(); }
template <class _G> __OFFLOAD_DEVICE void synchronize(const _G &__group) { __group.sync(); }
template <class _G> __OFFLOAD_DEVICE auto thread_rank(const _G &__g) -> decltype(__g.size()) {
  return __g.thread_rank();
}
template <class _G> __OFFLOAD_DEVICE auto group_size(const _G &__g) -> decltype(__g.size()) {
  return __g.size();
}

template <class _G, class _F, class... _Arguments>
__OFFLOAD_DEVICE void invoke_one(const _G &__group, _F &&__function, _Arguments &&...__arguments) {
  if (__group.thread_rank() == 0)
    __function(static_cast<_Arguments &&>(__arguments)...);
}

} // namespace __v1
} // namespace cooperative_groups
