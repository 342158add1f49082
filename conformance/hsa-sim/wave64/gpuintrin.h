// Builds a kernel's twin with 64 lanes, for the simulator's setting lanes=64. Give olcc this folder
// with -I. The CPU image then serves as a twin only: the CPU device has 32 lanes.
//
// The twin gets the header for GPUs, over models of the builtins that it uses. So its sums,
// scans and matches are the code that a GPU runs.

#ifndef __OFFLOAD_CPU__
#include_next <gpuintrin.h>
#elif !defined(__WAVE64_GPUINTRIN_H)
#define __WAVE64_GPUINTRIN_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// The simulator knows such a twin by this.
__attribute__((weak, visibility("protected"))) uint32_t hsaSimTwinLanes = 64;

// The CPU device's operations.
#define __WAVE64_AXES(__name) uint32_t __name##_x(void), __name##_y(void), __name##_z(void)
__WAVE64_AXES(__offload_num_blocks);
__WAVE64_AXES(__offload_block_id);
__WAVE64_AXES(__offload_num_threads);
__WAVE64_AXES(__offload_thread_id);
void __offload_barrier(void);
void __offload_sync_lanes(uint32_t __mask);
uint32_t __offload_ballot(uint32_t __value, uint32_t __mask);
uint32_t __offload_shuffle(uint32_t __value, uint32_t __word, uint32_t __mask);
uint32_t __offload_is_shared(void *__pointer);
uint32_t __offload_is_private(void *__pointer);
void __offload_pause(void);
__attribute__((noreturn)) void __offload_exit(void);

#ifdef __cplusplus
}
#endif

#define __WAVE64_INLINE static __inline__ __attribute__((always_inline))

__WAVE64_INLINE uint64_t __wave64_lanes_below(void) {
  uint32_t __row = __offload_thread_id_z() * __offload_num_threads_y() + __offload_thread_id_y();
  return (1ull << (__row * __offload_num_threads_x() + __offload_thread_id_x()) % 64) - 1;
}

// A shuffle reads any word of what the lanes handed in. For each half of the wave that is 32
// values, which are zero for inactive lanes, and then its ballot.
__WAVE64_INLINE uint32_t __wave64_read(uint32_t __value, uint32_t __lane) {
  return __offload_shuffle(__value, __lane + __lane / 32, 0);
}

__WAVE64_INLINE uint64_t __wave64_ballot(uint32_t __value) {
  uint64_t __upper = __offload_shuffle(__value, 2 * 32 + 1, 0);
  return __upper << 32 | __offload_ballot(__value, 0);
}

__WAVE64_INLINE uint32_t __wave64_read_first(uint32_t __value) {
  return __wave64_read(__value, __builtin_ctzll(__wave64_ballot(1)));
}

#define __builtin_amdgcn_grid_size_x() (__offload_num_blocks_x() * __offload_num_threads_x())
#define __builtin_amdgcn_grid_size_y() (__offload_num_blocks_y() * __offload_num_threads_y())
#define __builtin_amdgcn_grid_size_z() (__offload_num_blocks_z() * __offload_num_threads_z())
#define __builtin_amdgcn_workgroup_size_x __offload_num_threads_x
#define __builtin_amdgcn_workgroup_size_y __offload_num_threads_y
#define __builtin_amdgcn_workgroup_size_z __offload_num_threads_z
#define __builtin_amdgcn_workgroup_id_x __offload_block_id_x
#define __builtin_amdgcn_workgroup_id_y __offload_block_id_y
#define __builtin_amdgcn_workgroup_id_z __offload_block_id_z
#define __builtin_amdgcn_workitem_id_x __offload_thread_id_x
#define __builtin_amdgcn_workitem_id_y __offload_thread_id_y
#define __builtin_amdgcn_workitem_id_z __offload_thread_id_z
#define __builtin_amdgcn_wavefrontsize() 64
#define __builtin_amdgcn_mbcnt_lo(__mask, __base)                                                  \
  ((__base) + __builtin_popcount((__mask) & __wave64_lanes_below()))
#define __builtin_amdgcn_mbcnt_hi(__mask, __base)                                                  \
  ((__base) + __builtin_popcount((__mask) & __wave64_lanes_below() >> 32))
#define __builtin_amdgcn_read_exec() __wave64_ballot(1)
#define __builtin_amdgcn_ballot_w64 __wave64_ballot
#define __builtin_amdgcn_readfirstlane __wave64_read_first
#define __builtin_amdgcn_ds_bpermute(__byte, __value) __wave64_read(__value, (__byte) / 4 % 64)
#define __builtin_amdgcn_wave_barrier() __offload_sync_lanes(0)
#define __builtin_amdgcn_s_barrier __offload_barrier
#define __builtin_amdgcn_fence(__order, ...) __atomic_signal_fence(__order)
#define __builtin_amdgcn_is_shared __offload_is_shared
#define __builtin_amdgcn_is_private __offload_is_private
#define __builtin_amdgcn_s_sleep(__time) __offload_pause()
// olcc makes this end one lane.
#define __builtin_amdgcn_endpgm __offload_exit

#define __AMDGPU__ 1
#include "../../../include/offload/gpu/gpuintrin.h"
#undef __AMDGPU__

#undef __gpu_kernel
#define __gpu_kernel __attribute__((nvptx_kernel, visibility("protected")))

#endif
