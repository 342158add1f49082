// HIP's runtime API, which is CUDA's under other names.

#ifndef HIP_INCLUDE_HIP_HIP_RUNTIME_H
#define HIP_INCLUDE_HIP_HIP_RUNTIME_H

#pragma GCC system_header

#include <cuda_runtime.h>

#include <offload/hip_names.h>

// Programs count on getting these from AMD's header.
#include <string.h>
#ifdef __HIPCC__
#include <memory>
#endif

#define HIP_VERSION_MAJOR 6
#define HIP_VERSION_MINOR 0
#define HIP_VERSION_PATCH 0
#define HIP_VERSION 60000000

// These names are not CUDA's with another prefix.
#define hipDeviceAttributeMemoryBusWidth cudaDevAttrGlobalMemoryBusWidth
#define hipDeviceAttributeMultiprocessorCount cudaDevAttrMultiProcessorCount
#define hipDeviceAttributeSharedMemPerBlockOptin cudaDevAttrMaxSharedMemoryPerBlockOptin
#define hipDeviceAttribute_t cudaDeviceAttr
#define hipDeviceProp_t cudaDeviceProp
#define hipErrorInvalidHandle cudaErrorInvalidResourceHandle
#define hipErrorNoBinaryForGpu cudaErrorNoKernelImageForDevice
#define hipErrorNotInitialized cudaErrorInitializationError
#define hipErrorOutOfMemory cudaErrorMemoryAllocation
#define hipFuncCache_t cudaFuncCache
#define hipGetErrorName __offloadGetHipErrorName
#define hipGraphExec CUgraphExec_st
#define hipGraphNode CUgraphNode_st
#define hipHostFree cudaFreeHost
#define hipHostMalloc cudaMallocHost
#define hipHostMallocCoherent 0
#define hipHostMallocDefault cudaHostAllocDefault
#define hipHostMallocMapped cudaHostAllocMapped
#define hipHostMallocNonCoherent 0
#define hipHostMallocPortable cudaHostAllocPortable
#define hipHostMallocWriteCombined cudaHostAllocWriteCombined
#define hipKernelNodeAttrID cudaLaunchAttributeID
#define hipKernelNodeAttrValue cudaLaunchAttributeValue
#define hipKernelNodeAttributeAccessPolicyWindow cudaLaunchAttributeAccessPolicyWindow
#define hipKernelNodeAttributeCooperative cudaLaunchAttributeCooperative
#define hipKernelNodeAttributePriority cudaLaunchAttributePriority
#define hipLimit_t cudaLimit
#define hipPointerAttribute_t cudaPointerAttributes
#define hipStreamGetCaptureInfo_v2 cudaStreamGetCaptureInfo
#define hipUUID cudaUUID_t
#define ihipEvent_t CUevent_st
#define ihipGraph CUgraph_st
#define ihipStream_t CUstream_st
#define make_hipExtent make_cudaExtent
#define make_hipPitchedPtr make_cudaPitchedPtr
#define make_hipPos make_cudaPos

// C has no overloads, and these have other parameters than CUDA's.
#ifndef __cplusplus
#undef hipHostMalloc
#define hipHostMalloc cudaHostAlloc
#undef hipGraphInstantiate
#define hipGraphInstantiate __offloadInstantiateWithLog
#undef hipGraphExecUpdate
#define hipGraphExecUpdate __offloadUpdateWithResult
#undef hipStreamGetCaptureInfo
#define hipStreamGetCaptureInfo(...) cudaStreamGetCaptureInfo(__VA_ARGS__, 0, 0, 0)
#endif

typedef int hipDevice_t;
typedef void *hipDeviceptr_t;

#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_SYMBOL(__symbol) __symbol
#define hipLaunchKernelGGL(__kernel, __grid, __block, __shared, __stream, ...)                     \
  do {                                                                                             \
    (__kernel)<<<(__grid), (__block), (__shared), (__stream)>>>(__VA_ARGS__);                      \
  } while (0)

static __inline__ hipError_t hipInit(unsigned __flags) {
  int __count;
  return __flags != 0 ? hipErrorInvalidValue : hipGetDeviceCount(&__count);
}
static __inline__ hipError_t hipDeviceGet(hipDevice_t *__device, int __ordinal) {
  int __size;
  *__device = __ordinal;
  return hipDeviceGetAttribute(&__size, hipDeviceAttributeWarpSize, __ordinal);
}
static __inline__ hipError_t hipDeviceGetName(char *__name, int __room, hipDevice_t __device) {
  hipDeviceProp_t __all;
  hipError_t __status =
      __room > 0 ? hipGetDeviceProperties(&__all, __device) : hipErrorInvalidValue;
  if (__status == hipSuccess) {
    __name[0] = 0;
    strncat(__name, __all.name, __room - 1);
  }
  return __status;
}
static __inline__ hipError_t hipMemcpyHtoD(void *__to, const void *__from, size_t __size) {
  return hipMemcpy(__to, __from, __size, hipMemcpyHostToDevice);
}
static __inline__ hipError_t hipMemcpyDtoH(void *__to, const void *__from, size_t __size) {
  return hipMemcpy(__to, __from, __size, hipMemcpyDeviceToHost);
}
static __inline__ hipError_t hipMemcpyDtoD(void *__to, const void *__from, size_t __size) {
  return hipMemcpy(__to, __from, __size, hipMemcpyDeviceToDevice);
}
static __inline__ hipError_t hipMemcpyWithStream(void *__to, const void *__from, size_t __size,
                                                 hipMemcpyKind __kind, hipStream_t __stream) {
  hipError_t __status = hipMemcpyAsync(__to, __from, __size, __kind, __stream);
  return __status != hipSuccess ? __status : hipStreamSynchronize(__stream);
}

#endif
