// The few words in which a GPU kernel for <gpuintrin.h> differs from one in OpenCL C. Each
// benchmark is written once in these, so every runtime compiles the same algorithm.

#ifndef BENCH_DIALECT_H
#define BENCH_DIALECT_H

#define ALIGNED(bytes) __attribute__((aligned(bytes)))
#define UNROLL _Pragma("unroll")

#ifdef __OPENCL_VERSION__

#define KERNEL __kernel void
#define GLOBAL __global
#define SHARED __local
#define LOCAL __local
#define THREAD(axis) ((int)get_local_id(axis))
#define THREADS(axis) ((int)get_local_size(axis))
#define GROUP(axis) ((int)get_group_id(axis))
#define INDEX(axis) ((int)get_global_id(axis))
#define GRID_THREADS(axis) ((int)get_global_size(axis))
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)
#define ATOMIC_ADD(pointer, value) atomic_add(pointer, value)
#define ATOMIC_OR(pointer, value) atomic_or(pointer, value)
#define POPCOUNT(word) ((int)popcount(word))
#define LANES() ((int)get_max_sub_group_size())
#define LANE() ((int)get_sub_group_local_id())
#define WARP() ((int)get_sub_group_id())
#define WARPS() ((int)get_num_sub_groups())
#define WARP_SUM(value) sub_group_reduce_add(value)
#define SHUFFLE_XOR(value, distance) sub_group_shuffle_xor(value, distance)
#define make_float4(x, y, z, w) ((float4)(x, y, z, w))
#define expf exp
#define fabsf fabs
#define fmaxf fmax
#define logf log
#define rsqrtf rsqrt
#define sqrtf sqrt

// Arithmetic on half is optional in OpenCL C, so it is stored as an integer.
typedef ushort f16;

static inline float from_f16(f16 x) { return vload_half(0, (const __private half *)&x); }

static inline f16 to_f16(float x) {
  f16 result;
  vstore_half(x, 0, (__private half *)&result);
  return result;
}

#else

#include <math.h>
#include <stddef.h>

#define KERNEL __gpu_kernel void
#define GLOBAL
#define SHARED __attribute__((loader_uninitialized)) static __gpu_local
#define LOCAL __gpu_local
#define THREAD(axis) ((int)__gpu_thread_id(axis))
#define THREADS(axis) ((int)__gpu_num_threads(axis))
#define GROUP(axis) ((int)__gpu_block_id(axis))
#define INDEX(axis) ((int)(__gpu_block_id(axis) * __gpu_num_threads(axis) + __gpu_thread_id(axis)))
#define GRID_THREADS(axis) ((int)(__gpu_num_blocks(axis) * __gpu_num_threads(axis)))
#define SYNC() __gpu_sync_threads()
#define ATOMIC_ADD(pointer, value) __atomic_fetch_add(pointer, value, __ATOMIC_RELAXED)
#define ATOMIC_OR(pointer, value) __atomic_fetch_or(pointer, value, __ATOMIC_RELAXED)
#define POPCOUNT(word) __builtin_popcount(word)
#define LANES() ((int)__gpu_num_lanes())
#define LANE() ((int)__gpu_lane_id())
#define WARP() ((int)(__gpu_thread_id_x() / __gpu_num_lanes()))
#define WARPS() ((int)(__gpu_num_threads_x() / __gpu_num_lanes()))
#define WARP_SUM(value) __gpu_lane_sum_f32(__gpu_lane_mask(), value)
#define SHUFFLE_XOR(value, distance) __gpu_shuffle_idx_f32(~0u, LANE() ^ (distance), value, LANES())
#define make_float4(x, y, z, w) ((float4){x, y, z, w})
#define rsqrtf(x) (1.0f / sqrtf(x))

// These are aligned structs, as in CUDA.
typedef struct ALIGNED(16) {
  float x, y, z, w;
} float4;

typedef struct ALIGNED(16) {
  int x, y, z, w;
} int4;

typedef _Float16 f16;

static inline float from_f16(f16 x) { return (float)x; }
static inline f16 to_f16(float x) { return (f16)x; }
static inline int max(int a, int b) { return a > b ? a : b; }
static inline int min(int a, int b) { return a < b ? a : b; }
static inline int clamp(int x, int low, int high) { return min(x < low ? low : x, high); }

#endif

// The upper half of a float, converted as <cuda_bf16.h> does it.
typedef unsigned short bf16;

typedef union {
  float value;
  unsigned bits;
} FloatBits;

static inline float from_bf16(bf16 x) { return (FloatBits){.bits = (unsigned)x << 16}.value; }

static inline bf16 to_bf16(float x) {
  unsigned bits = (FloatBits){.value = x}.bits;
  return x != x ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

// The sum over a warp, in every lane, as CUDA programs spell it.
static inline float butterfly_sum(float x) {
  for (int distance = LANES() / 2; distance > 0; distance >>= 1)
    x += SHUFFLE_XOR(x, distance);
  return x;
}

#endif
