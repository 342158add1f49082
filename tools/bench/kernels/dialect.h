// The few words in which a GPU kernel for <gpuintrin.h> differs from one in OpenCL C. Each
// benchmark is written once in these, so every runtime compiles the same algorithm.

#ifndef BENCH_DIALECT_H
#define BENCH_DIALECT_H

#ifdef __OPENCL_VERSION__

#define KERNEL __kernel void
#define GLOBAL __global
#define SHARED __local
#define THREAD(axis) ((int)get_local_id(axis))
#define THREADS(axis) ((int)get_local_size(axis))
#define GROUP(axis) ((int)get_group_id(axis))
#define INDEX(axis) ((int)get_global_id(axis))
#define GRID_THREADS(axis) ((int)get_global_size(axis))
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)
#define ATOMIC_ADD(pointer, value) atomic_add(pointer, value)
#define LANE() ((int)get_sub_group_local_id())
#define WARP() ((int)get_sub_group_id())
#define WARPS() ((int)get_num_sub_groups())
#define WARP_SUM(value) sub_group_reduce_add(value)
#define expf exp
#define fabsf fabs
#define fmaxf fmax
#define logf log
#define rsqrtf rsqrt
#define sqrtf sqrt

#else

#include <math.h>

#define KERNEL __gpu_kernel void
#define GLOBAL
#define SHARED __attribute__((loader_uninitialized)) static __gpu_local
#define THREAD(axis) ((int)__gpu_thread_id(axis))
#define THREADS(axis) ((int)__gpu_num_threads(axis))
#define GROUP(axis) ((int)__gpu_block_id(axis))
#define INDEX(axis) ((int)(__gpu_block_id(axis) * __gpu_num_threads(axis) + __gpu_thread_id(axis)))
#define GRID_THREADS(axis) ((int)(__gpu_num_blocks(axis) * __gpu_num_threads(axis)))
#define SYNC() __gpu_sync_threads()
#define ATOMIC_ADD(pointer, value) __atomic_fetch_add(pointer, value, __ATOMIC_RELAXED)
#define LANE() ((int)__gpu_lane_id())
#define WARP() ((int)(__gpu_thread_id_x() / __gpu_num_lanes()))
#define WARPS() ((int)(__gpu_num_threads_x() / __gpu_num_lanes()))
#define WARP_SUM(value) __gpu_lane_sum_f32(__gpu_lane_mask(), value)
#define rsqrtf(x) (1.0f / sqrtf(x))

static inline int min(int a, int b) { return a < b ? a : b; }
static inline int clamp(int x, int low, int high) { return min(x < low ? low : x, high); }

#endif

#endif
