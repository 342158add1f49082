// threadIdx and its kin, barriers and fences.

#pragma once

#include <gpuintrin.h>
#include <offload/vectors.h>

// These are objects and not macros, because host code calls its own variables blockDim.
#define __OFFLOAD_AXIS(__query, __axis)                                                            \
  __declspec(property(get = __get_##__axis)) unsigned __axis;                                      \
  static __OFFLOAD_DEVICE unsigned __get_##__axis() { return __gpu_##__query##_##__axis(); }
#define __OFFLOAD_INDEX(__name, __query)                                                           \
  struct __offload_##__name {                                                                      \
    __OFFLOAD_AXIS(__query, x)                                                                     \
    __OFFLOAD_AXIS(__query, y)                                                                     \
    __OFFLOAD_AXIS(__query, z)                                                                     \
    __OFFLOAD_DEVICE operator uint3() const { return {x, y, z}; }                                  \
    __OFFLOAD_DEVICE operator dim3() const { return {x, y, z}; }                                   \
    __device__ const uint3 *operator&() const                                                      \
        __attribute__((unavailable("copy it to a uint3, and take the address of that")));          \
  };                                                                                               \
  static const __device__ __attribute__((nodebug)) __offload_##__name __name = {};
__OFFLOAD_INDEX(threadIdx, thread_id)
__OFFLOAD_INDEX(blockIdx, block_id)
__OFFLOAD_INDEX(blockDim, num_threads)
__OFFLOAD_INDEX(gridDim, num_blocks)

#ifdef __HIPCC__
#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z
#endif

#if defined(__OFFLOAD_CPU__)
// clang has a builtin of this name, for NVIDIA's instruction.
#define __syncthreads __gpu_sync_threads
// A group runs on one core, so only the compiler could reorder what its threads see.
__OFFLOAD_DEVICE void __threadfence_block() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }
__OFFLOAD_DEVICE void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
__OFFLOAD_DEVICE void __threadfence_system() { __threadfence(); }
#elif defined(__NVPTX__)
__OFFLOAD_DEVICE void __threadfence_block() { __nvvm_membar_cta(); }
__OFFLOAD_DEVICE void __threadfence() { __nvvm_membar_gl(); }
__OFFLOAD_DEVICE void __threadfence_system() { __nvvm_membar_sys(); }
#else
__OFFLOAD_DEVICE void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
__OFFLOAD_DEVICE void __threadfence_block() {
  __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
}
__OFFLOAD_DEVICE void __threadfence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }
__OFFLOAD_DEVICE void __threadfence_system() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, ""); }
#endif

#ifdef __NVPTX__
__OFFLOAD_DEVICE int __syncthreads_count(int __holds) { return __nvvm_bar0_popc(__holds); }
__OFFLOAD_DEVICE int __syncthreads_and(int __holds) { return __nvvm_bar0_and(__holds); }
__OFFLOAD_DEVICE int __syncthreads_or(int __holds) { return __nvvm_bar0_or(__holds); }
#else
// Every thread clears the counter, since any one of them may have returned.
__OFFLOAD_DEVICE int __syncthreads_count(int __holds) {
  __shared__ int __count;
  __syncthreads();
  __count = 0;
  __syncthreads();
  __scoped_atomic_fetch_add(&__count, __holds != 0, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
  __syncthreads();
  return __count;
}
__OFFLOAD_DEVICE int __syncthreads_and(int __holds) { return __syncthreads_count(!__holds) == 0; }
__OFFLOAD_DEVICE int __syncthreads_or(int __holds) { return __syncthreads_count(__holds) != 0; }
#endif

__OFFLOAD_DEVICE void __nanosleep(unsigned __nanoseconds) {
#if defined(__NVPTX__) && __CUDA_ARCH__ >= 700
  __asm__ volatile("nanosleep.u32 %0;" : : "r"(__nanoseconds) : "memory");
#else
  __gpu_thread_suspend();
#endif
}

// As macros, these have the line of their caller before anything is inlined.
#define __trap() __builtin_trap()
#define __brkpt() __builtin_debugtrap()
