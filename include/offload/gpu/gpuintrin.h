// clang's <gpuintrin.h> for a GPU, with the operations that it gets wrong replaced.

#ifndef __OFFLOAD_GPUINTRIN_H
#define __OFFLOAD_GPUINTRIN_H

// Its scans take and give 32-bit integers whatever their name says, and both they and its sums
// mistake some masks of 64 lanes for unbroken ones.
#define __gpu_lane_scan_u32 __clang_lane_scan_u32
#define __gpu_lane_scan_u64 __clang_lane_scan_u64
#define __gpu_lane_scan_f32 __clang_lane_scan_f32
#define __gpu_lane_scan_f64 __clang_lane_scan_f64
#define __gpu_lane_sum_u32 __clang_lane_sum_u32
#define __gpu_lane_sum_u64 __clang_lane_sum_u64
#define __gpu_lane_sum_f32 __clang_lane_sum_f32
#define __gpu_lane_sum_f64 __clang_lane_sum_f64
// On an AMD GPU its barrier does not wait for earlier stores.
#ifdef __AMDGPU__
#define __gpu_sync_threads __clang_sync_threads
#endif

// Only clang's folder is named "include", so this passes over every other header of this name.
#include <../include/gpuintrin.h>

#undef __gpu_lane_scan_u32
#undef __gpu_lane_scan_u64
#undef __gpu_lane_scan_f32
#undef __gpu_lane_scan_f64
#undef __gpu_lane_sum_u32
#undef __gpu_lane_sum_u64
#undef __gpu_lane_sum_f32
#undef __gpu_lane_sum_f64
#undef __gpu_sync_threads

#if defined(__CUDA__) || defined(__HIP__)
#define __OFFLOAD_INLINE static __inline__ __attribute__((device, always_inline, nodebug))
#else
#define __OFFLOAD_INLINE static __inline__ __attribute__((always_inline, nodebug))
#endif

#ifdef __AMDGPU__
__OFFLOAD_INLINE void __gpu_sync_threads(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
#endif

// A whole warp takes a step for each bit of a lane's number, and a part of one a step for each
// lane.
#define __OFFLOAD_SUMS(__type, __suffix)                                                           \
  __OFFLOAD_INLINE __type __gpu_lane_scan_##__suffix(uint64_t __mask, __type __x) {                \
    uint32_t __width = __gpu_num_lanes(), __own = __gpu_lane_id();                                 \
    uint64_t __lanes = __gpu_ballot(__mask, 1);                                                    \
    __type __sum = 0;                                                                              \
    if (__lanes == UINT64_MAX >> (64 - __width)) {                                                 \
      for (uint32_t __step = 1; __step != __width; __step *= 2) {                                  \
        __type __below =                                                                           \
            __gpu_shuffle_idx_##__suffix(__lanes, (__own - __step) % __width, __x, __width);       \
        __x += __own >= __step ? __below : 0;                                                      \
      }                                                                                            \
      return __x;                                                                                  \
    }                                                                                              \
    for (uint64_t __rest = __lanes; __rest != 0; __rest &= __rest - 1) {                           \
      uint32_t __lane = (uint32_t)__builtin_ctzll(__rest);                                         \
      __type __value = __gpu_shuffle_idx_##__suffix(__lanes, __lane, __x, __width);                \
      __sum += __lane <= __own ? __value : 0;                                                      \
    }                                                                                              \
    return __sum;                                                                                  \
  }                                                                                                \
  __OFFLOAD_INLINE __type __gpu_lane_sum_##__suffix(uint64_t __mask, __type __x) {                 \
    uint64_t __lanes = __gpu_ballot(__mask, 1);                                                    \
    return __gpu_shuffle_idx_##__suffix(__lanes, (uint32_t)(63 - __builtin_clzll(__lanes)),        \
                                        __gpu_lane_scan_##__suffix(__lanes, __x),                  \
                                        __gpu_num_lanes());                                        \
  }
__OFFLOAD_SUMS(uint32_t, u32)
__OFFLOAD_SUMS(uint64_t, u64)
__OFFLOAD_SUMS(float, f32)
__OFFLOAD_SUMS(double, f64)

#undef __OFFLOAD_INLINE
#undef __OFFLOAD_SUMS

#endif
