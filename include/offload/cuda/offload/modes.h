// The four ways to round, for device code and for the short floating-point types in host code.

#pragma once

#include <math.h>

enum cudaRoundMode { cudaRoundNearest, cudaRoundZero, cudaRoundPosInf, cudaRoundMinInf };

namespace __offload {

enum __mode { __rn, __rz, __ru, __rd };

// Rounds again, given a number with the sign of the exact result less the nearest one.
template <class _Bits, class _T>
__OFFLOAD_ANYWHERE _T __redirect(__mode __how, _T __nearest, double __error) {
  bool __is_negative = __OFFLOAD_BITS(_Bits, __nearest) < 0;
  bool __up = __error > 0 && (__how == __ru || (__how == __rz && __is_negative));
  bool __down = __error < 0 && (__how == __rd || (__how == __rz && !__is_negative));
  _Bits __step = __is_negative ? __down - __up : __up - __down;
  return __OFFLOAD_BITS(_T, _Bits(__OFFLOAD_BITS(_Bits, __nearest) + __step));
}

// Too large a number gives the nearest integer that there is. A NaN gives what NVIDIA's GPUs do.
template <class _I, class _T> __OFFLOAD_ANYWHERE _I __to_integer(__mode __how, _T __x) {
  const _I __top_bit = _I(1ull << (8 * sizeof(_I) - 1));
  const _I __least = _I(-1) < 0 ? __top_bit : 0, __most = ~__least;
  __x = __how == __rn ? rint(__x) : __how == __ru ? ceil(__x) : __how == __rd ? floor(__x) : __x;
  if (__x != __x)
    return sizeof(_T) == 8 || sizeof(_I) == 8 ? __top_bit : 0;
  return __x <= _T(__least) ? __least : __x >= _T(__most) ? __most : _I(__x);
}

} // namespace __offload
