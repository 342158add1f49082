// __half and __half2: IEEE 754's 16-bit numbers.

// Programs test for these macros, which are NVIDIA's.
#ifndef __CUDA_FP16_H__
#define __CUDA_FP16_H__

#pragma GCC system_header

#include <cuda_runtime.h>

typedef struct __align__(2) __half_raw {
  unsigned short x;
} __half_raw;
typedef struct __align__(4) __half2_raw {
  unsigned short x, y;
} __half2_raw;

#ifdef __cplusplus
#define __CUDA_FP16_TYPES_EXIST__

#include <offload/short_formats.h>

struct __half;
namespace __offload {
template <> struct __format<__half> {
  static constexpr bool __is_short = true;
  static __OFFLOAD_ANYWHERE float __widen(unsigned short __bits) {
    return __OFFLOAD_BITS(_Float16, __bits);
  }
  static __OFFLOAD_ANYWHERE unsigned short __round(float __x) {
    return __x != __x ? 0x7fff : __OFFLOAD_BITS(unsigned short, _Float16(__x));
  }
};
} // namespace __offload

#define __OFFLOAD_ONE __half
#define __OFFLOAD_TWO __half2
#define __OFFLOAD_NAMED(__before, __after) __before##half##__after
#ifndef __CUDA_NO_HALF_CONVERSIONS__
#define __OFFLOAD_CONVERTS
#endif
#ifndef __CUDA_NO_HALF_OPERATORS__
#define __OFFLOAD_OPERATORS_OF_ONE
#endif
#ifndef __CUDA_NO_HALF2_OPERATORS__
#define __OFFLOAD_OPERATORS_OF_TWO
#endif
#include <offload/short_float.h>

__OFFLOAD_ANYWHERE __half2 __half2half2(__half __x) { return {__x, __x}; }
__OFFLOAD_ANYWHERE __half2 __halves2half2(__half __low, __half __high) { return {__low, __high}; }

#ifndef CUDA_NO_HALF
typedef __half half, nv_half, __nv_half;
typedef __half2 half2, nv_half2, __nv_half2;
typedef __half_raw __nv_half_raw;
typedef __half2_raw __nv_half2_raw;
#endif

#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)

#endif
#endif
