// __nv_bfloat16 and __nv_bfloat162: the upper halves of floats.

#pragma once
#pragma GCC system_header

#include <cuda_runtime.h>
#include <math.h>

namespace __offload {
struct __bfloat16_format {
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
#define __OFFLOAD_FORMAT __offload::__bfloat16_format
#define __OFFLOAD_NAMED(__before, __after) __before##bfloat16##__after
#include <offload/short_float.h>

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;
#ifdef __HIPCC__
typedef __nv_bfloat16 __hip_bfloat16;
typedef __nv_bfloat162 __hip_bfloat162;
#endif

__OFFLOAD_DEVICE __nv_bfloat162 __bfloat162bfloat162(__nv_bfloat16 __x) { return {__x, __x}; }
__OFFLOAD_DEVICE __nv_bfloat162 __halves2bfloat162(__nv_bfloat16 __low, __nv_bfloat16 __high) {
  return {__low, __high};
}
