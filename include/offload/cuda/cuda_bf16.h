// __nv_bfloat16 and __nv_bfloat162: the upper halves of floats.

// Programs test for these macros, which are NVIDIA's.
#ifndef __CUDA_BF16_H__
#define __CUDA_BF16_H__

#pragma GCC system_header

#include <cuda_fp16.h>

typedef struct __align__(2) __nv_bfloat16_raw {
  unsigned short x;
} __nv_bfloat16_raw;
typedef struct __align__(4) __nv_bfloat162_raw {
  unsigned short x, y;
} __nv_bfloat162_raw;

#ifdef __cplusplus
#define __CUDA_BF16_TYPES_EXIST__

#include <offload/short_formats.h>

struct __nv_bfloat16;
namespace __offload {
template <> struct __format<__nv_bfloat16> {
  static constexpr bool __is_short = true;
  static __OFFLOAD_ANYWHERE float __widen(unsigned short __bits) {
    return __OFFLOAD_BITS(float, unsigned(__bits) << 16);
  }
  static __OFFLOAD_ANYWHERE unsigned short __round(float __x) {
    unsigned __bits = __OFFLOAD_BITS(unsigned, __x);
    return __x != __x ? 0x7fff : (__bits + 0x7fff + (__bits >> 16 & 1)) >> 16;
  }
};
} // namespace __offload

#define __OFFLOAD_ONE __nv_bfloat16
#define __OFFLOAD_TWO __nv_bfloat162
#define __OFFLOAD_NAMED(__before, __after) __before##bfloat16##__after
#ifndef __CUDA_NO_BFLOAT16_CONVERSIONS__
#define __OFFLOAD_CONVERTS
#endif
#ifndef __CUDA_NO_BFLOAT16_OPERATORS__
#define __OFFLOAD_OPERATORS_OF_ONE
#endif
#ifndef __CUDA_NO_BFLOAT162_OPERATORS__
#define __OFFLOAD_OPERATORS_OF_TWO
#endif
#include <offload/short_float.h>

__OFFLOAD_ANYWHERE __nv_bfloat162 __bfloat162bfloat162(__nv_bfloat16 __x) { return {__x, __x}; }
__OFFLOAD_ANYWHERE __nv_bfloat162 __halves2bfloat162(__nv_bfloat16 __low, __nv_bfloat16 __high) {
  return {__low, __high};
}

#ifndef CUDA_NO_BFLOAT16
typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;
#endif
#ifdef __HIPCC__
typedef __nv_bfloat16 __hip_bfloat16;
typedef __nv_bfloat162 __hip_bfloat162;
#endif

#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)

#endif
#endif
