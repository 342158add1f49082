// CUDA's keywords and macros, and what the other headers are written with.

#pragma once

#include <stddef.h>

#if defined(__CUDA__) || defined(__HIP__)
#define __OFFLOAD_KERNEL_LANGUAGE 1
#ifdef __OFFLOAD_INLINE_HOST_FUNCTIONS
#define __host__ __attribute__((host)) inline
#else
#define __host__ __attribute__((host))
#endif
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
// clang has no such thing in CUDA. olcc knows these variables by their section.
#define __managed__ __device__ __attribute__((section("offload.managed")))
#else
// A plain C or C++ file may share its headers with kernels.
#define __host__
#define __device__
#define __global__
#define __shared__
#define __constant__
#define __managed__
#endif

#define __grid_constant__
#define __inline_hint__
#define __maxnreg__(__count)
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __align__(__bytes) __attribute__((aligned(__bytes)))
#define __builtin_align__(__bytes) __align__(__bytes)

#if !defined(__OFFLOAD_KERNEL_LANGUAGE)
#define __launch_bounds__(...)
#elif defined(__AMDGPU__)
// A macro could not pick the first argument, which may have commas among a template's own.
template <class... _T> constexpr unsigned __offload_first(unsigned __first, _T...) {
  return __first;
}
#define __launch_bounds__(...)                                                                     \
  __attribute__((amdgpu_flat_work_group_size(1, __offload_first(__VA_ARGS__))))
#else
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#endif

#ifdef __HIPCC__
#define HIP_DYNAMIC_SHARED(__type, __name) extern __shared__ __type __name[];
#ifndef __OFFLOAD_HOST__
#define __HIP_DEVICE_COMPILE__ 1
#endif
#elif defined(__OFFLOAD_KERNEL_LANGUAGE)
#define __CUDACC__ 1
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 0
#define __CUDACC_VER_BUILD__ 0
// nvcc wraps such lambdas in types with limits, and libraries ask in order to avoid those. Ours
// have none.
#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false
// Sources tell device code from host code by this macro, so an AMD GPU needs it too.
#if !defined(__CUDA_ARCH__) && !defined(__OFFLOAD_HOST__)
#define __CUDA_ARCH__ 700
#endif
#endif

#ifdef __OFFLOAD_KERNEL_LANGUAGE
// Without lines of their own, these functions are reported and debugged as part of their caller.
#define __OFFLOAD_DEVICE __inline__ __attribute__((device, always_inline, nodebug))
#elif defined(__cplusplus)
#define __OFFLOAD_DEVICE inline
#else
#define __OFFLOAD_DEVICE static __inline__
#endif
#define __OFFLOAD_ANYWHERE __host__ __OFFLOAD_DEVICE
// A template loses to a plain function, so a source may bring its own version of one of these.
#define __OFFLOAD_DEFAULT template <int = 0> __OFFLOAD_DEVICE
#define __OFFLOAD_DEFAULT_ANYWHERE template <int = 0> __OFFLOAD_ANYWHERE

#if defined(__cplusplus) && __cplusplus >= 201103L
#define __OFFLOAD_CONSTEXPR constexpr
#else
#define __OFFLOAD_CONSTEXPR
#endif

#define __OFFLOAD_BITS(__type, __value) __builtin_bit_cast(__type, __value)

#ifdef __cplusplus
extern "C++" {
namespace __offload {
// Keeps a parameter out of template deduction, so that its argument is converted.
template <class _T> struct __same {
  typedef _T __type;
};
// Where olcc puts a shared variable whose constructor must not run.
template <class _T> struct __room {
  char __bytes[sizeof(_T)] __attribute__((aligned(__alignof__(_T))));
};
} // namespace __offload
}
#endif
