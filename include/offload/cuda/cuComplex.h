// Complex numbers as pairs: cuFloatComplex, whose functions end in f, and cuDoubleComplex.

#pragma once
#pragma GCC system_header

#include <cuda_runtime.h>
#include <math.h>

// Division scales by the divisor's size first, so that its square cannot overflow.
#define __OFFLOAD_COMPLEX(_C, _T, __f)                                                             \
  typedef _T##2 _C;                                                                                \
  __OFFLOAD_ANYWHERE _C make_##_C(_T __x, _T __y) { return make_##_T##2(__x, __y); }               \
  __OFFLOAD_ANYWHERE _T cuCreal##__f(_C __a) { return __a.x; }                                     \
  __OFFLOAD_ANYWHERE _T cuCimag##__f(_C __a) { return __a.y; }                                     \
  __OFFLOAD_ANYWHERE _T cuCabs##__f(_C __a) { return hypot##__f(__a.x, __a.y); }                   \
  __OFFLOAD_ANYWHERE _C cuConj##__f(_C __a) { return make_##_C(__a.x, -__a.y); }                   \
  __OFFLOAD_ANYWHERE _C cuCadd##__f(_C __a, _C __b) {                                              \
    return make_##_C(__a.x + __b.x, __a.y + __b.y);                                                \
  }                                                                                                \
  __OFFLOAD_ANYWHERE _C cuCsub##__f(_C __a, _C __b) {                                              \
    return make_##_C(__a.x - __b.x, __a.y - __b.y);                                                \
  }                                                                                                \
  __OFFLOAD_ANYWHERE _C cuCmul##__f(_C __a, _C __b) {                                              \
    return make_##_C(__a.x * __b.x - __a.y * __b.y, __a.x * __b.y + __a.y * __b.x);                \
  }                                                                                                \
  __OFFLOAD_ANYWHERE _C cuCfma##__f(_C __a, _C __b, _C __c) {                                      \
    return cuCadd##__f(cuCmul##__f(__a, __b), __c);                                                \
  }                                                                                                \
  __OFFLOAD_ANYWHERE _C cuCdiv##__f(_C __a, _C __b) {                                              \
    _T __size = fabs##__f(__b.x) + fabs##__f(__b.y);                                               \
    _C __unit = {__b.x / __size, -__b.y / __size};                                                 \
    _C __product = cuCmul##__f(make_##_C(__a.x / __size, __a.y / __size), __unit);                 \
    _T __norm = __unit.x * __unit.x + __unit.y * __unit.y;                                         \
    return make_##_C(__product.x / __norm, __product.y / __norm);                                  \
  }
__OFFLOAD_COMPLEX(cuFloatComplex, float, f)
__OFFLOAD_COMPLEX(cuDoubleComplex, double, )

typedef cuFloatComplex cuComplex;
__OFFLOAD_ANYWHERE cuComplex make_cuComplex(float __x, float __y) { return make_float2(__x, __y); }
__OFFLOAD_ANYWHERE cuDoubleComplex cuComplexFloatToDouble(cuComplex __a) {
  return make_double2(__a.x, __a.y);
}
__OFFLOAD_ANYWHERE cuComplex cuComplexDoubleToFloat(cuDoubleComplex __a) {
  return make_float2(__a.x, __a.y);
}
