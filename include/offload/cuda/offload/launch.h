// What clang makes a launch with <<<...>>> of.

#pragma once

#ifdef __HIP__
#define __OFFLOAD_PUSH __hipPushCallConfiguration
#else
#define __OFFLOAD_PUSH __cudaPushCallConfiguration
#endif

static __inline__ __attribute__((always_inline, nodebug)) unsigned
__OFFLOAD_PUSH(dim3 __grid, dim3 __block, size_t __shared = 0, cudaStream_t __stream = 0) {
#ifdef __OFFLOAD_PER_THREAD
  __stream = __stream ? __stream : cudaStreamPerThread;
#endif
  __offloadPushLaunch(__grid, __block, __shared, __stream);
  return 0;
}

// To clang a launch in a lambda may be a kernel's. Nothing defines these, so one that is gets an
// error.
extern "C" __device__ void *cudaGetParameterBuffer(size_t, size_t);
extern "C" __device__ cudaError_t cudaLaunchDevice(void *, void *, dim3, dim3, unsigned = 0,
                                                   cudaStream_t = 0);
