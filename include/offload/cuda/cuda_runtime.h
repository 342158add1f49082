// CUDA's runtime API, for C and C++, and in a .cu or .hip file its device side too. olcc and
// ol-nvcc include this ahead of such a file.

// Programs test for these guards, which are NVIDIA's.
#ifndef __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_API_H__
#define __DRIVER_TYPES_H__
#define __VECTOR_TYPES_H__

#pragma GCC system_header

#include <offload/keywords.h>

#ifdef __OFFLOAD_KERNEL_LANGUAGE
#include <offload/device.h>
#endif

#include <limits.h>
#include <stdint.h>
#include <stdlib.h>

#include <offload/vectors.h>

#include <offload/runtime_api.h>

#include <offload/missing.h>

#define CUDA_VERSION CUDART_VERSION
#define CUDARTAPI
#define CUDART_CB

#define cudaThreadExit cudaDeviceReset
#define cudaThreadGetCacheConfig cudaDeviceGetCacheConfig
#define cudaThreadGetLimit cudaDeviceGetLimit
#define cudaThreadSetCacheConfig cudaDeviceSetCacheConfig
#define cudaThreadSetLimit cudaDeviceSetLimit
#define cudaThreadSynchronize cudaDeviceSynchronize

#define cudaKernelNodeAttrID cudaLaunchAttributeID
#define cudaKernelNodeAttrValue cudaLaunchAttributeValue
#define cudaKernelNodeAttributeAccessPolicyWindow cudaLaunchAttributeAccessPolicyWindow
#define cudaKernelNodeAttributeCooperative cudaLaunchAttributeCooperative
#define cudaKernelNodeAttributePriority cudaLaunchAttributePriority
#define cudaStreamGetCaptureInfo_v2 cudaStreamGetCaptureInfo

#define cudaStreamAttrID cudaLaunchAttributeID
#define cudaStreamAttrValue cudaLaunchAttributeValue
#define cudaStreamAttributeAccessPolicyWindow cudaLaunchAttributeAccessPolicyWindow
#define cudaStreamAttributePriority cudaLaunchAttributePriority

__OFFLOAD_ANYWHERE cudaExtent make_cudaExtent(size_t __width, size_t __height, size_t __depth){
    __OFFLOAD_MAKE(cudaExtent, __width, __height, __depth)} __OFFLOAD_ANYWHERE cudaPos
    make_cudaPos(size_t __x, size_t __y, size_t __z){
        __OFFLOAD_MAKE(cudaPos, __x, __y, __z)} __OFFLOAD_ANYWHERE cudaPitchedPtr
    make_cudaPitchedPtr(void *__start, size_t __pitch, size_t __width, size_t __height) {
  __OFFLOAD_MAKE(cudaPitchedPtr, __start, __pitch, __width, __height)
}

#ifdef __cplusplus
extern "C++" {
#include <offload/channels.h>
#include <offload/overloads.h>
}
#endif

#ifdef __OFFLOAD_KERNEL_LANGUAGE
#include <offload/launch.h>
#include <offload/textures.h>
#endif

#endif

#ifdef __HIPCC__
#include <hip/hip_runtime.h>
#endif
