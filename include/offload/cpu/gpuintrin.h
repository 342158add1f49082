// The interface of clang's <gpuintrin.h>, for the CPU device.
//
// Everything rests on the few __offload_ operations declared first, which olcc gives their
// meaning. A lane operation involves the lanes that reach it together and are in its mask.

#ifndef __GPUINTRIN_H
#define __GPUINTRIN_H

#include <stdint.h>

#define __gpu_generic __attribute__((address_space(0)))
#define __gpu_global __attribute__((address_space(1)))
#define __gpu_local __attribute__((address_space(3)))
#define __gpu_constant __attribute__((address_space(4)))
#define __gpu_private __attribute__((address_space(5)))
#define __gpu_kernel __attribute__((nvptx_kernel, visibility("protected")))

#define __GPU_X_DIM 0
#define __GPU_Y_DIM 1
#define __GPU_Z_DIM 2

#if defined(__CUDA__) || defined(__HIP__)
#define __OFFLOAD_SIDE __attribute__((device))
#else
#define __OFFLOAD_SIDE
#endif

// Without lines of their own, these functions are reported and debugged as part of their caller.
#define __OFFLOAD_INLINE static __inline__ __OFFLOAD_SIDE __attribute__((always_inline, nodebug))

#ifdef __cplusplus
#define __OFFLOAD_BOOL bool
#define __OFFLOAD_PRIMITIVE extern "C" __OFFLOAD_SIDE
#else
#define __OFFLOAD_BOOL _Bool
#define __OFFLOAD_PRIMITIVE extern
#endif

__OFFLOAD_PRIMITIVE uint32_t __offload_lane_id(void);
__OFFLOAD_PRIMITIVE void __offload_barrier(void);
// These three first wait for any lane of the mask that is still in a loop before them.
__OFFLOAD_PRIMITIVE void __offload_sync_lanes(uint32_t __mask);
// One bit for each active lane whose value is not zero.
__OFFLOAD_PRIMITIVE uint32_t __offload_ballot(uint32_t __value, uint32_t __mask);
// The value of the given lane, which is below 32; zero if that lane is not active.
__OFFLOAD_PRIMITIVE uint32_t __offload_shuffle(uint32_t __value, uint32_t __lane, uint32_t __mask);
__OFFLOAD_PRIMITIVE uint32_t __offload_is_shared(void *__pointer);
__OFFLOAD_PRIMITIVE uint32_t __offload_is_private(void *__pointer);
__OFFLOAD_PRIMITIVE void __offload_pause(void);
__OFFLOAD_PRIMITIVE __attribute__((noreturn)) void __offload_exit(void);

// Defines __gpu_NAME_x(), _y(), _z() and __gpu_NAME(dimension).
#define __OFFLOAD_AXIS(__name, __axis)                                                             \
  __OFFLOAD_PRIMITIVE uint32_t __offload_##__name##_##__axis(void);                                \
  __OFFLOAD_INLINE uint32_t __gpu_##__name##_##__axis(void) {                                      \
    return __offload_##__name##_##__axis();                                                        \
  }
#define __OFFLOAD_AXES(__name, __beyond)                                                           \
  __OFFLOAD_AXIS(__name, x)                                                                        \
  __OFFLOAD_AXIS(__name, y)                                                                        \
  __OFFLOAD_AXIS(__name, z)                                                                        \
  __OFFLOAD_INLINE uint32_t __gpu_##__name(int __dim) {                                            \
    return __dim == __GPU_X_DIM   ? __gpu_##__name##_x()                                           \
           : __dim == __GPU_Y_DIM ? __gpu_##__name##_y()                                           \
           : __dim == __GPU_Z_DIM ? __gpu_##__name##_z()                                           \
                                  : (__beyond);                                                    \
  }
__OFFLOAD_AXES(num_blocks, 1)
__OFFLOAD_AXES(block_id, 0)
__OFFLOAD_AXES(num_threads, 1)
__OFFLOAD_AXES(thread_id, 0)

__OFFLOAD_INLINE uint32_t __gpu_num_lanes(void) { return 32; }
__OFFLOAD_INLINE uint32_t __gpu_lane_id(void) { return __offload_lane_id(); }
__OFFLOAD_INLINE uint64_t __gpu_lane_mask(void) { return __offload_ballot(1, 0); }
__OFFLOAD_INLINE void __gpu_sync_threads(void) { __offload_barrier(); }
__OFFLOAD_INLINE void __gpu_thread_suspend(void) { __offload_pause(); }
__OFFLOAD_INLINE __attribute__((noreturn)) void __gpu_exit(void) { __offload_exit(); }

__OFFLOAD_INLINE void __gpu_sync_lane(uint64_t __mask) { __offload_sync_lanes((uint32_t)__mask); }

__OFFLOAD_INLINE __OFFLOAD_BOOL __gpu_is_ptr_local(void *__pointer) {
  return __offload_is_shared(__pointer) != 0;
}

__OFFLOAD_INLINE __OFFLOAD_BOOL __gpu_is_ptr_private(void *__pointer) {
  return __offload_is_private(__pointer) != 0;
}

__OFFLOAD_INLINE uint64_t __gpu_ballot(uint64_t __mask, __OFFLOAD_BOOL __x) {
  return __offload_ballot(__x, (uint32_t)__mask) & __mask;
}

__OFFLOAD_INLINE uint64_t __gpu_first_lane_id(uint64_t __mask) {
  return (uint64_t)(__builtin_ffsll((long long)__mask) - 1);
}

__OFFLOAD_INLINE __OFFLOAD_BOOL __gpu_is_first_in_lane(uint64_t __mask) {
  return __gpu_lane_id() == __gpu_first_lane_id(__mask);
}

__OFFLOAD_INLINE uint32_t __offload_read_u32(uint64_t __mask, uint32_t __x, uint32_t __lane) {
  return __offload_shuffle(__x, __lane & 31, (uint32_t)__mask);
}

__OFFLOAD_INLINE uint64_t __offload_read_u64(uint64_t __mask, uint64_t __x, uint32_t __lane) {
  uint64_t __high = __offload_read_u32(__mask, (uint32_t)(__x >> 32), __lane);
  return __high << 32 | __offload_read_u32(__mask, (uint32_t)__x, __lane);
}

__OFFLOAD_INLINE float __offload_read_f32(uint64_t __mask, float __x, uint32_t __lane) {
  return __builtin_bit_cast(float,
                            __offload_read_u32(__mask, __builtin_bit_cast(uint32_t, __x), __lane));
}

__OFFLOAD_INLINE double __offload_read_f64(uint64_t __mask, double __x, uint32_t __lane) {
  return __builtin_bit_cast(double,
                            __offload_read_u64(__mask, __builtin_bit_cast(uint64_t, __x), __lane));
}

// Visits each lane of a set, the lowest first.
#define __OFFLOAD_FOR_LANES(__lane, __set)                                                         \
  for (uint32_t __rest = (__set), __lane = 0;                                                      \
       __rest != 0 && (__lane = (uint32_t)__builtin_ctz(__rest), 1); __rest &= __rest - 1)

// A shuffle wraps around within its segment of `width` lanes, and reads zero from a lane outside
// the mask. Sums and scans of a whole warp take five steps; others take one for each lane.
#define __OFFLOAD_LANE_OPERATIONS(__type, __suffix)                                                \
  __OFFLOAD_INLINE __type __gpu_read_first_lane_##__suffix(uint64_t __mask, __type __x) {          \
    return __offload_read_##__suffix(__mask, __x,                                                  \
                                     (uint32_t)__gpu_first_lane_id(__gpu_ballot(__mask, 1)));      \
  }                                                                                                \
  __OFFLOAD_INLINE __type __gpu_shuffle_idx_##__suffix(uint64_t __mask, uint32_t __index,          \
                                                       __type __x, uint32_t __width) {             \
    uint32_t __lane = ((__gpu_lane_id() & -__width) | (__index & (__width - 1))) & 31;             \
    __type __value = __offload_read_##__suffix(__mask, __x, __lane);                               \
    return (~(uint32_t)__mask >> __lane & 1) != 0 ? 0 : __value;                                   \
  }                                                                                                \
  __OFFLOAD_INLINE __type __gpu_lane_sum_##__suffix(uint64_t __mask, __type __x) {                 \
    uint32_t __lanes = (uint32_t)__gpu_ballot(__mask, 1);                                          \
    __type __sum = 0;                                                                              \
    if (__lanes == UINT32_MAX) {                                                                   \
      _Pragma("unroll") for (uint32_t __step = 16; __step != 0; __step /= 2) {                     \
        __x += __offload_read_##__suffix(__mask, __x, __gpu_lane_id() ^ __step);                   \
      }                                                                                            \
      return __offload_read_##__suffix(__mask, __x, 0);                                            \
    }                                                                                              \
    __OFFLOAD_FOR_LANES(__lane, __lanes) {                                                         \
      __sum += __offload_read_##__suffix(__mask, __x, __lane);                                     \
    }                                                                                              \
    return __sum;                                                                                  \
  }                                                                                                \
  __OFFLOAD_INLINE __type __gpu_lane_scan_##__suffix(uint64_t __mask, __type __x) {                \
    uint32_t __lanes = (uint32_t)__gpu_ballot(__mask, 1);                                          \
    __type __sum = 0;                                                                              \
    if (__lanes == UINT32_MAX) {                                                                   \
      _Pragma("unroll") for (uint32_t __step = 1; __step != 32; __step *= 2) {                     \
        __type __below = __offload_read_##__suffix(__mask, __x, __gpu_lane_id() - __step);         \
        __x += __gpu_lane_id() >= __step ? __below : 0;                                            \
      }                                                                                            \
      return __x;                                                                                  \
    }                                                                                              \
    __OFFLOAD_FOR_LANES(__lane, __lanes) {                                                         \
      __type __value = __offload_read_##__suffix(__mask, __x, __lane);                             \
      __sum += __lane <= __gpu_lane_id() ? __value : 0;                                            \
    }                                                                                              \
    return __sum;                                                                                  \
  }
__OFFLOAD_LANE_OPERATIONS(uint32_t, u32)
__OFFLOAD_LANE_OPERATIONS(uint64_t, u64)
__OFFLOAD_LANE_OPERATIONS(float, f32)
__OFFLOAD_LANE_OPERATIONS(double, f64)

#define __OFFLOAD_MATCHES(__type, __suffix)                                                        \
  __OFFLOAD_INLINE uint64_t __gpu_match_any_##__suffix(uint64_t __mask, __type __x) {              \
    uint32_t __equal = 0;                                                                          \
    __OFFLOAD_FOR_LANES(__lane, (uint32_t)__gpu_ballot(__mask, 1)) {                               \
      __equal |= (uint32_t)(__offload_read_##__suffix(__mask, __x, __lane) == __x) << __lane;      \
    }                                                                                              \
    return __equal;                                                                                \
  }                                                                                                \
  __OFFLOAD_INLINE uint64_t __gpu_match_all_##__suffix(uint64_t __mask, __type __x) {              \
    uint64_t __lanes = __gpu_ballot(__mask, 1);                                                    \
    __type __first = __gpu_read_first_lane_##__suffix(__mask, __x);                                \
    return __gpu_ballot(__mask, __x == __first) == __lanes ? __lanes : 0;                          \
  }
__OFFLOAD_MATCHES(uint32_t, u32)
__OFFLOAD_MATCHES(uint64_t, u64)

#undef __OFFLOAD_AXES
#undef __OFFLOAD_AXIS
#undef __OFFLOAD_BOOL
#undef __OFFLOAD_FOR_LANES
#undef __OFFLOAD_INLINE
#undef __OFFLOAD_LANE_OPERATIONS
#undef __OFFLOAD_MATCHES
#undef __OFFLOAD_PRIMITIVE
#undef __OFFLOAD_SIDE

#endif
