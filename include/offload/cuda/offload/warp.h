// Shuffles, votes, matches and reductions.
//
// CUDA code takes a warp to have 32 lanes, so where an AMD GPU's wavefront has 64, each half is a
// warp. HIP code gets the whole wavefront, and masks of 64 bits on every target.

#pragma once

#include <gpuintrin.h>

namespace __offload {
#if defined(__HIPCC__) && (defined(__GFX7__) || defined(__GFX8__) || defined(__GFX9__))
constexpr int __warp_size = 64;
#else
constexpr int __warp_size = 32;
#endif
} // namespace __offload

constexpr int warpSize = __offload::__warp_size;
#if defined(__HIPCC__) && !defined(__AMDGCN_WAVEFRONT_SIZE)
#if defined(__GFX7__) || defined(__GFX8__) || defined(__GFX9__)
#define __AMDGCN_WAVEFRONT_SIZE 64
#else
#define __AMDGCN_WAVEFRONT_SIZE 32
#endif
#endif

#ifdef __OFFLOAD_CPU__
extern "C" {
// Like those in <gpuintrin.h>, but the lanes of the mask may be at different calls.
__device__ void __offload_sync_lanes_masked(unsigned __mask);
__device__ unsigned __offload_ballot_masked(unsigned __value, unsigned __mask);
__device__ unsigned __offload_shuffle_masked(unsigned __value, unsigned __lane, unsigned __mask);
}
#endif

namespace __offload {

#ifdef __HIPCC__
typedef unsigned long long __lanes;
#else
typedef unsigned __lanes;
#endif

constexpr __lanes __whole_warp = ~0ull >> (64 - __offload::__warp_size);

__OFFLOAD_DEVICE unsigned __lane() { return __gpu_lane_id() % __offload::__warp_size; }

// The lane of the wavefront at which this warp starts.
__OFFLOAD_DEVICE unsigned __warp_start() { return __gpu_lane_id() & -__offload::__warp_size; }

enum class __pattern { __index, __up, __down, __butterfly };

template <__pattern _P>
__OFFLOAD_DEVICE unsigned __shuffle_word(__lanes __mask, unsigned __word, unsigned __operand,
                                         unsigned __width) {
#ifdef __NVPTX__
  unsigned __bounds = (32 - __width) << 8 | (_P == __pattern::__up ? 0 : 31);
  return _P == __pattern::__index  ? __nvvm_shfl_sync_idx_i32(__mask, __word, __operand, __bounds)
         : _P == __pattern::__up   ? __nvvm_shfl_sync_up_i32(__mask, __word, __operand, __bounds)
         : _P == __pattern::__down ? __nvvm_shfl_sync_down_i32(__mask, __word, __operand, __bounds)
                                   : __nvvm_shfl_sync_bfly_i32(__mask, __word, __operand, __bounds);
#else
  // A lane whose source lies beyond its segment reads itself, but a butterfly may reach back.
  unsigned __own = __lane(), __first = __own & -__width, __last = __own | (__width - 1);
  unsigned __step = __operand % __offload::__warp_size;
  unsigned __source = _P == __pattern::__index ? __first | (__step & (__width - 1))
                      : _P == __pattern::__up ? (__own >= __first + __step ? __own - __step : __own)
                      : _P == __pattern::__down
                          ? (__own + __step <= __last ? __own + __step : __own)
                      : (__own ^ __step) <= __last ? __own ^ __step
                                                   : __own;
#ifdef __OFFLOAD_CPU__
  return __offload_shuffle_masked(__word, __source & 31, __mask);
#else
  return __builtin_amdgcn_ds_bpermute((__warp_start() + __source) * 4, __word);
#endif
#endif
}

// A value of any type as words. Recursion leaves no loop for the optimiser to see through.
template <size_t _N> struct __words {
  unsigned __first;
  __words<_N - 1> __rest;
  template <__pattern _P> __OFFLOAD_DEVICE void __move(__lanes __mask, unsigned __by, int __width) {
    __first = __shuffle_word<_P>(__mask, __first, __by, __width);
    __rest.template __move<_P>(__mask, __by, __width);
  }
};
template <> struct __words<0> {
  template <__pattern> __OFFLOAD_DEVICE void __move(__lanes, unsigned, int) {}
};

template <__pattern _P, class _T>
__OFFLOAD_DEVICE _T __shuffle(__lanes __mask, _T __value, unsigned __operand, int __width) {
  __words<(sizeof(_T) + 3) / 4> __parts = {};
  __builtin_memcpy(&__parts, (const void *)&__value, sizeof(_T));
  __parts.template __move<_P>(__mask, __operand, __width);
  __builtin_memcpy((void *)&__value, &__parts, sizeof(_T));
  return __value;
}

} // namespace __offload

#ifdef __AMDGPU__
__OFFLOAD_DEVICE __offload::__lanes __ballot_sync(__offload::__lanes __mask, int __holds) {
  return __builtin_amdgcn_ballot_w64(__holds) >> __offload::__warp_start() & __mask;
}
__OFFLOAD_DEVICE __offload::__lanes __activemask() { return __ballot_sync(-1, 1); }
__OFFLOAD_DEVICE void __syncwarp(__offload::__lanes = -1) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
#elif defined(__NVPTX__)
__OFFLOAD_DEVICE __offload::__lanes __ballot_sync(__offload::__lanes __mask, int __holds) {
  return __gpu_ballot(__mask, __holds);
}
__OFFLOAD_DEVICE __offload::__lanes __activemask() { return __gpu_lane_mask(); }
__OFFLOAD_DEVICE void __syncwarp(__offload::__lanes __mask = -1) { __gpu_sync_lane(__mask); }
#else
__OFFLOAD_DEVICE __offload::__lanes __ballot_sync(__offload::__lanes __mask, int __holds) {
  return __offload_ballot_masked(__holds != 0, __mask) & __mask;
}
__OFFLOAD_DEVICE __offload::__lanes __activemask() { return __gpu_lane_mask(); }
__OFFLOAD_DEVICE void __syncwarp(__offload::__lanes __mask = -1) {
  __offload_sync_lanes_masked(__mask);
}
#endif

namespace __offload {
// The lanes that would be active here if the warp ran in lockstep.
__OFFLOAD_DEVICE __lanes __converged() {
#ifdef __OFFLOAD_CPU__
  return __gpu_ballot(__whole_warp, 1);
#else
  return __activemask();
#endif
}
} // namespace __offload

__OFFLOAD_DEVICE int __any_sync(__offload::__lanes __mask, int __holds) {
  return __ballot_sync(__mask, __holds) != 0;
}
__OFFLOAD_DEVICE int __all_sync(__offload::__lanes __mask, int __holds) {
  return !__any_sync(__mask, !__holds);
}
__OFFLOAD_DEVICE int __uni_sync(__offload::__lanes __mask, int __holds) {
  return __all_sync(__mask, __holds) | __all_sync(__mask, !__holds);
}

// The forms with no mask are HIP's, and CUDA's before version 9.
__OFFLOAD_DEFAULT __offload::__lanes __ballot(int __holds) {
  return __ballot_sync(__offload::__converged(), __holds);
}
__OFFLOAD_DEFAULT int __any(int __holds) { return __any_sync(__offload::__converged(), __holds); }
__OFFLOAD_DEFAULT int __all(int __holds) { return __all_sync(__offload::__converged(), __holds); }
#ifdef __HIPCC__
__OFFLOAD_DEFAULT unsigned __lane_id() { return __offload::__lane(); }
#endif

#define __OFFLOAD_SHUFFLE(__name, _P)                                                              \
  template <class _T>                                                                              \
  __OFFLOAD_DEVICE _T __name##_sync(__offload::__lanes __mask, _T __value, unsigned __operand,     \
                                    int __width = __offload::__warp_size) {                        \
    return __offload::__shuffle<__offload::__pattern::_P>(__mask, __value, __operand, __width);    \
  }                                                                                                \
  template <class _T>                                                                              \
  __OFFLOAD_DEVICE _T __name(_T __value, unsigned __operand,                                       \
                             int __width = __offload::__warp_size) {                               \
    return __name##_sync(__offload::__converged(), __value, __operand, __width);                   \
  }
__OFFLOAD_SHUFFLE(__shfl, __index)
__OFFLOAD_SHUFFLE(__shfl_up, __up)
__OFFLOAD_SHUFFLE(__shfl_down, __down)
__OFFLOAD_SHUFFLE(__shfl_xor, __butterfly)

namespace __offload {

__OFFLOAD_DEVICE unsigned __lowest(__lanes __set) { return __builtin_ctzg(__set); }

// Combines the values of the mask's lanes, and gives each of them the result.
template <class _T, class _F>
__OFFLOAD_DEVICE _T __reduce(__lanes __mask, _T __value, _F __combine) {
  __lanes __rest = __ballot_sync(__mask, 1);
  if (__rest == __whole_warp) {
#pragma unroll
    for (int __step = __offload::__warp_size / 2; __step != 0; __step /= 2)
      __value = __combine(__value, __shfl_xor_sync(__mask, __value, __step));
    return __value;
  }
  _T __total = __shfl_sync(__mask, __value, __lowest(__rest));
  while (__rest &= __rest - 1)
    __total = __combine(__total, __shfl_sync(__mask, __value, __lowest(__rest)));
  return __total;
}

template <class _T> __OFFLOAD_DEVICE __lanes __match(__lanes __mask, _T __bits) {
#if defined(__NVPTX__) && __CUDA_ARCH__ >= 700
  return sizeof(_T) == 4 ? __nvvm_match_any_sync_i32(__mask, __bits)
                         : __nvvm_match_any_sync_i64(__mask, __bits);
#else
  __lanes __equal = 0;
  for (__lanes __rest = __ballot_sync(__mask, 1); __rest != 0; __rest &= __rest - 1)
    __equal |= __shfl_sync(__mask, __bits, __lowest(__rest)) == __bits ? __rest & -__rest : 0;
  return __equal;
#endif
}

} // namespace __offload

// Values match if their bits do.
#define __OFFLOAD_MATCH(_T, _Bits)                                                                 \
  __OFFLOAD_DEVICE __offload::__lanes __match_any_sync(__offload::__lanes __mask, _T __value) {    \
    return __offload::__match(__mask, __OFFLOAD_BITS(_Bits, __value));                             \
  }                                                                                                \
  __OFFLOAD_DEVICE __offload::__lanes __match_all_sync(__offload::__lanes __mask, _T __value,      \
                                                       int *__agreed) {                            \
    _Bits __bits = __OFFLOAD_BITS(_Bits, __value);                                                 \
    unsigned __leader = __offload::__lowest(__ballot_sync(__mask, 1));                             \
    *__agreed = __all_sync(__mask, __shfl_sync(__mask, __bits, __leader) == __bits);               \
    return *__agreed ? __mask : 0;                                                                 \
  }
__OFFLOAD_MATCH(int, unsigned)
__OFFLOAD_MATCH(unsigned, unsigned)
__OFFLOAD_MATCH(float, unsigned)
__OFFLOAD_MATCH(long, unsigned long)
__OFFLOAD_MATCH(unsigned long, unsigned long)
__OFFLOAD_MATCH(long long, unsigned long)
__OFFLOAD_MATCH(unsigned long long, unsigned long)
__OFFLOAD_MATCH(double, unsigned long)

#if defined(__NVPTX__) && __CUDA_ARCH__ >= 800
#define __OFFLOAD_REDUCTION(_T, __native, __result) __nvvm_redux_sync_##__native(__value, __mask)
#else
#define __OFFLOAD_REDUCTION(_T, __native, __result)                                                \
  __offload::__reduce(__mask, __value,                                                             \
                      [](_T __a, _T __b)                                                           \
                          __attribute__((always_inline, nodebug)) { return _T(__result); })
#endif
#define __OFFLOAD_REDUCE(__name, _T, __native, __result)                                           \
  __OFFLOAD_DEFAULT _T __reduce_##__name##_sync(__offload::__lanes __mask, _T __value) {           \
    return __OFFLOAD_REDUCTION(_T, __native, __result);                                            \
  }
__OFFLOAD_REDUCE(add, int, add, unsigned(__a) + unsigned(__b))
__OFFLOAD_REDUCE(min, int, min, __a < __b ? __a : __b)
__OFFLOAD_REDUCE(max, int, max, __a < __b ? __b : __a)
__OFFLOAD_REDUCE(add, unsigned, add, __a + __b)
__OFFLOAD_REDUCE(min, unsigned, umin, __a < __b ? __a : __b)
__OFFLOAD_REDUCE(max, unsigned, umax, __a < __b ? __b : __a)
__OFFLOAD_REDUCE(and, unsigned, and, __a &__b)
__OFFLOAD_REDUCE(or, unsigned, or, __a | __b)
__OFFLOAD_REDUCE(xor, unsigned, xor, __a ^ __b)
