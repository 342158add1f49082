// __half and __half2: IEEE 754's 16-bit numbers.

#pragma once
#pragma GCC system_header

#include <cuda_runtime.h>
#include <math.h>

namespace __offload {
struct __half_format {
  static __OFFLOAD_ANYWHERE float __widen(unsigned short __bits) {
    return __OFFLOAD_BITS(_Float16, __bits);
  }
  static __OFFLOAD_ANYWHERE unsigned short __round(float __x) {
    return __OFFLOAD_BITS(unsigned short, _Float16(__x));
  }
};
} // namespace __offload

#define __OFFLOAD_ONE __half
#define __OFFLOAD_TWO __half2
#define __OFFLOAD_FORMAT __offload::__half_format
#define __OFFLOAD_NAMED(__before, __after) __before##half##__after
#include <offload/short_float.h>

typedef __half half;
typedef __half2 half2;

__OFFLOAD_DEVICE __half2 __half2half2(__half __x) { return {__x, __x}; }
__OFFLOAD_DEVICE __half2 __halves2half2(__half __low, __half __high) { return {__low, __high}; }
