// CUDA's keywords and macros, and what the other headers are written with.

#pragma once

#include <stddef.h>

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __device__
#define __grid_constant__
#define __inline_hint__
#define __maxnreg__(__count)
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __align__(__bytes) __attribute__((aligned(__bytes)))
#define __builtin_align__(__bytes) __align__(__bytes)

#ifdef __AMDGPU__
#define __OFFLOAD_BOUND(__threads, ...) __attribute__((amdgpu_flat_work_group_size(1, __threads)))
#define __launch_bounds__(...) __OFFLOAD_BOUND(__VA_ARGS__, 0)
#else
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#endif

#ifdef __HIPCC__
#define __HIP_DEVICE_COMPILE__ 1
#define HIP_DYNAMIC_SHARED(__type, __name) extern __shared__ __type __name[];
#else
#define __CUDACC__ 1
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 0
#define CUDA_VERSION 12000
#define CUDART_VERSION 12000
// Sources tell device code from host code by this macro, so an AMD GPU needs it too.
#ifndef __CUDA_ARCH__
#define __CUDA_ARCH__ 700
#endif
#endif

// Without lines of their own, these functions are reported and debugged as part of their caller.
#define __OFFLOAD_DEVICE __inline__ __attribute__((device, always_inline, nodebug))
#define __OFFLOAD_ANYWHERE __host__ __OFFLOAD_DEVICE
// A template loses to a plain function, so a source may bring its own version of one of these.
#define __OFFLOAD_DEFAULT template <int = 0> __OFFLOAD_DEVICE

#define __OFFLOAD_BITS(__type, __value) __builtin_bit_cast(__type, __value)

namespace __offload {
// Keeps a parameter out of template deduction, so that its argument is converted.
template <class _T> struct __same {
  typedef _T __type;
};
} // namespace __offload
