// The 8-bit floating-point types, alone and in twos and fours.
//
//   e4m3  at most 448, with no infinity
//   e5m2  the upper half of a __half
//   e8m0  a power of two from 2^-127 to 2^127, with no sign and no zero

// Programs test for these macros, which are NVIDIA's.
#ifndef __CUDA_FP8_H__
#define __CUDA_FP8_H__

#pragma GCC system_header

#include <cuda_bf16.h>
#include <cuda_fp16.h>

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;
typedef enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE } __nv_saturation_t;
typedef enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;

#ifdef __cplusplus
#define __CUDA_FP8_TYPES_EXIST__

// Rounds to nearest even.
__OFFLOAD_ANYWHERE __nv_fp8_storage_t __nv_cvt_float_to_fp8(float __x, __nv_saturation_t __saturate,
                                                            __nv_fp8_interpretation_t __kind) {
  const bool __is_e4m3 = __kind == __NV_E4M3;
  const unsigned __fraction = __is_e4m3 ? 3 : 2, __bias = __is_e4m3 ? 7 : 15;
  const unsigned __dropped = 23 - __fraction, __largest = __is_e4m3 ? 0x7e : 0x7b;
  unsigned __bits = __OFFLOAD_BITS(unsigned, __x), __size = __bits & 0x7fffffff, __code;
  if (__size >> 23 <= 127 - __bias) {
    // Subnormal numbers are the whole multiples of the least one.
    __code = rintf(fabsf(__x) * (1 << (__bias - 1 + __fraction)));
  } else {
    __size += (1 << (__dropped - 1)) - 1 + (__size >> __dropped & 1);
    __code = (__size >> __dropped) - ((127 - __bias) << __fraction);
  }
  // After the largest number comes e5m2's infinity, or e4m3's NaN.
  if (__code > __largest)
    __code = __largest + (__saturate == __NV_NOSAT);
  return __x != __x ? 0x7f : (__bits >> 24 & 0x80) | __code;
}

// Rounds the magnitude up for cudaRoundPosInf, and otherwise down.
__OFFLOAD_ANYWHERE __nv_fp8_storage_t __nv_cvt_float_to_e8m0(float __x,
                                                             __nv_saturation_t __saturate,
                                                             cudaRoundMode __rounding) {
  const unsigned __least = 0x400000, __size = __OFFLOAD_BITS(unsigned, __x) & 0x7fffffff;
  bool __is_raised = __rounding == cudaRoundPosInf && __size > __least && (__size & 0x7fffff) != 0;
  unsigned __code = (__size >> 23) + __is_raised;
  return __x != __x ? 0xff : __code - (__code == 0xff && __saturate == __NV_SATFINITE);
}

__OFFLOAD_ANYWHERE __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t __x,
                                                      __nv_fp8_interpretation_t __kind) {
  typedef __offload::__format<__half> _Half;
  if (__kind == __NV_E5M2)
    return {(unsigned short)((__x & 0x7f) > 0x7c ? 0x7fff : __x << 8)};
  // With its fields in the places of a half's, the number is too small by the difference in bias.
  float __scaled = _Half::__widen((__x & 0x80) << 8 | (__x & 0x7f) << 7);
  return {_Half::__round((__x & 0x7f) == 0x7f ? NAN : __scaled * 256)};
}
__OFFLOAD_ANYWHERE __nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(__nv_fp8_storage_t __x) {
  return {(unsigned short)(__x == 0xff ? 0x7fff : __x == 0 ? 0x40 : __x << 7)};
}
__OFFLOAD_ANYWHERE __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t __x,
                                                          __nv_fp8_interpretation_t __kind) {
  return {__nv_cvt_fp8_to_halfraw(__x, __kind).x, __nv_cvt_fp8_to_halfraw(__x >> 8, __kind).x};
}
__OFFLOAD_ANYWHERE __nv_bfloat162_raw __nv_cvt_e8m0x2_to_bf162raw(__nv_fp8x2_storage_t __x) {
  return {__nv_cvt_e8m0_to_bf16raw(__x).x, __nv_cvt_e8m0_to_bf16raw(__x >> 8).x};
}

namespace __offload {
// Any number as a float that rounds to 8 bits as the number itself does.
template <class _T, __OFFLOAD_IF(__OFFLOAD_IS_NUMBER(_T))>
__OFFLOAD_ANYWHERE float __for_fp8(_T __x) {
  return __keep_odd(__x);
}
__OFFLOAD_ANYWHERE float __for_fp8(__half __x) { return __half2float(__x); }
__OFFLOAD_ANYWHERE float __for_fp8(__nv_bfloat16 __x) { return __bfloat162float(__x); }
} // namespace __offload

// The conversions from other types, where `_Kind` is that of the last argument.
#define __OFFLOAD_FROM_ONE(__from, __to, _Kind, _T, _Number)                                       \
  __OFFLOAD_ANYWHERE __nv_fp8_storage_t __nv_cvt_##__from##_to_##__to(                             \
      _T __x, __nv_saturation_t __saturate, _Kind __kind) {                                        \
    return __nv_cvt_float_to_##__to(__offload::__for_fp8(_Number(__x)), __saturate, __kind);       \
  }
#define __OFFLOAD_FROM_TWO(__from, __to, _Kind, _T, _Pair)                                         \
  __OFFLOAD_ANYWHERE __nv_fp8x2_storage_t __nv_cvt_##__from##_to_##__to##x2(                       \
      _T __x, __nv_saturation_t __saturate, _Kind __kind) {                                        \
    _Pair __pair = __x;                                                                            \
    return __nv_cvt_float_to_##__to(__offload::__for_fp8(__pair.x), __saturate, __kind) |          \
           __nv_cvt_float_to_##__to(__offload::__for_fp8(__pair.y), __saturate, __kind) << 8;      \
  }
__OFFLOAD_FROM_ONE(double, fp8, __nv_fp8_interpretation_t, double, double)
__OFFLOAD_FROM_ONE(halfraw, fp8, __nv_fp8_interpretation_t, __half_raw, __half)
__OFFLOAD_FROM_ONE(bfloat16raw, fp8, __nv_fp8_interpretation_t, __nv_bfloat16_raw, __nv_bfloat16)
__OFFLOAD_FROM_TWO(float2, fp8, __nv_fp8_interpretation_t, float2, float2)
__OFFLOAD_FROM_TWO(double2, fp8, __nv_fp8_interpretation_t, double2, double2)
__OFFLOAD_FROM_TWO(halfraw2, fp8, __nv_fp8_interpretation_t, __half2_raw, __half2)
__OFFLOAD_FROM_TWO(bfloat16raw2, fp8, __nv_fp8_interpretation_t, __nv_bfloat162_raw, __nv_bfloat162)
__OFFLOAD_FROM_ONE(double, e8m0, cudaRoundMode, double, double)
__OFFLOAD_FROM_ONE(bfloat16raw, e8m0, cudaRoundMode, __nv_bfloat16_raw, __nv_bfloat16)
__OFFLOAD_FROM_TWO(float2, e8m0, cudaRoundMode, float2, float2)
__OFFLOAD_FROM_TWO(double2, e8m0, cudaRoundMode, double2, double2)
__OFFLOAD_FROM_TWO(bfloat162raw, e8m0, cudaRoundMode, __nv_bfloat162_raw, __nv_bfloat162)

namespace __offload {

// How the constructors and casts of each type convert. They all saturate.
template <__nv_fp8_interpretation_t _Kind> struct __signed_fp8 {
  template <class _T> static __OFFLOAD_ANYWHERE unsigned __round(_T __x) {
    return __nv_cvt_float_to_fp8(__for_fp8(__x), __NV_SATFINITE, _Kind);
  }
  static __OFFLOAD_ANYWHERE float __widen(unsigned char __x) {
    return __half2float(__nv_cvt_fp8_to_halfraw(__x, _Kind));
  }
};
struct __scale_fp8 {
  template <class _T> static __OFFLOAD_ANYWHERE unsigned __round(_T __x) {
    return __nv_cvt_float_to_e8m0(__for_fp8(__x), __NV_SATFINITE, cudaRoundPosInf);
  }
  static __OFFLOAD_ANYWHERE float __widen(unsigned char __x) {
    return __bfloat162float(__nv_cvt_e8m0_to_bf16raw(__x));
  }
};

template <class _Format, class _Pair> __OFFLOAD_ANYWHERE unsigned __round_pair(_Pair __v) {
  return _Format::__round(__v.x) | _Format::__round(__v.y) << 8;
}

#if defined(__CUDA_NO_FP8_CONVERSIONS__) && !defined(__CUDA_NO_FP8_CONVERSION_OPERATORS__)
#define __CUDA_NO_FP8_CONVERSION_OPERATORS__
#endif

template <class _Format> struct __fp8 {
  __nv_fp8_storage_t __x;

  __fp8() = default;
#ifndef __CUDA_NO_FP8_CONVERSIONS__
  template <class _T, __OFFLOAD_IF(__OFFLOAD_IS_NUMBER(_T) || __format<_T>::__is_short)>
  explicit __OFFLOAD_ANYWHERE __fp8(_T __number) : __x(_Format::__round(__number)) {}
#endif
#ifndef __CUDA_NO_FP8_CONVERSION_OPERATORS__
  explicit __OFFLOAD_ANYWHERE operator float() const { return _Format::__widen(__x); }
  explicit __OFFLOAD_ANYWHERE operator double() const { return float(*this); }
  explicit __OFFLOAD_ANYWHERE operator __half() const { return __float2half(float(*this)); }
  explicit __OFFLOAD_ANYWHERE operator __nv_bfloat16() const {
    return __float2bfloat16(float(*this));
  }
  template <class _I, __OFFLOAD_IF(__OFFLOAD_IS_INTEGER(_I))>
  explicit __OFFLOAD_ANYWHERE operator _I() const {
    return __truncate<_I>(float(*this));
  }
#endif
};

template <class _Format> struct __fp8x2 {
  __nv_fp8x2_storage_t __x;

  __fp8x2() = default;
#ifndef __CUDA_NO_FP8_CONVERSIONS__
  explicit __OFFLOAD_ANYWHERE __fp8x2(__half2 __v) : __x(__round_pair<_Format>(__v)) {}
  explicit __OFFLOAD_ANYWHERE __fp8x2(__nv_bfloat162 __v) : __x(__round_pair<_Format>(__v)) {}
  explicit __OFFLOAD_ANYWHERE __fp8x2(float2 __v) : __x(__round_pair<_Format>(__v)) {}
  explicit __OFFLOAD_ANYWHERE __fp8x2(double2 __v) : __x(__round_pair<_Format>(__v)) {}
#endif
#ifndef __CUDA_NO_FP8_CONVERSION_OPERATORS__
  explicit __OFFLOAD_ANYWHERE operator float2() const {
    return {_Format::__widen(__x), _Format::__widen(__x >> 8)};
  }
  explicit __OFFLOAD_ANYWHERE operator __half2() const {
    return __float22half2_rn(operator float2());
  }
  explicit __OFFLOAD_ANYWHERE operator __nv_bfloat162() const {
    return __float22bfloat162_rn(operator float2());
  }
#endif
};

template <class _Format> struct __fp8x4 {
  __nv_fp8x4_storage_t __x;

  __fp8x4() = default;
#ifndef __CUDA_NO_FP8_CONVERSIONS__
  explicit __OFFLOAD_ANYWHERE __fp8x4(__half2 __low, __half2 __high) : __x(__pack(__low, __high)) {}
  explicit __OFFLOAD_ANYWHERE __fp8x4(__nv_bfloat162 __low, __nv_bfloat162 __high)
      : __x(__pack(__low, __high)) {}
  explicit __OFFLOAD_ANYWHERE __fp8x4(float4 __v) : __x(__pack(__v, float2{__v.z, __v.w})) {}
  explicit __OFFLOAD_ANYWHERE __fp8x4(double4 __v) : __x(__pack(__v, double2{__v.z, __v.w})) {}
#endif
#ifndef __CUDA_NO_FP8_CONVERSION_OPERATORS__
  explicit __OFFLOAD_ANYWHERE operator float4() const {
    return {_Format::__widen(__x), _Format::__widen(__x >> 8), _Format::__widen(__x >> 16),
            _Format::__widen(__x >> 24)};
  }
#endif

private:
  template <class _Low, class _High>
  static __OFFLOAD_ANYWHERE unsigned __pack(_Low __low, _High __high) {
    return __round_pair<_Format>(__low) | __round_pair<_Format>(__high) << 16;
  }
};

} // namespace __offload

// These are structs and not aliases, because other headers declare them ahead.
#define __OFFLOAD_FP8_TYPE(__width, __name, _Format)                                               \
  struct __nv_##__width##_##__name : __offload::__##__width<__offload::_Format> {                  \
    using __##__width::__##__width;                                                                \
  };
#define __OFFLOAD_FP8_TYPES(__name, _Format)                                                       \
  __OFFLOAD_FP8_TYPE(fp8, __name, _Format)                                                         \
  __OFFLOAD_FP8_TYPE(fp8x2, __name, _Format)                                                       \
  __OFFLOAD_FP8_TYPE(fp8x4, __name, _Format)
__OFFLOAD_FP8_TYPES(e4m3, __signed_fp8<__NV_E4M3>)
__OFFLOAD_FP8_TYPES(e5m2, __signed_fp8<__NV_E5M2>)
__OFFLOAD_FP8_TYPES(e8m0, __scale_fp8)

#endif
#endif
