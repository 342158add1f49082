// The functions of CUDA's driver API that libcu++ looks up, written over the runtime API. A context
// is a device's number plus one, and a function is a kernel's host address.

#pragma once

#include <offload/driver_types.h>
#include <string.h>
#include <vector>

namespace __offload {

// The driver API leaves the runtime's last error alone. One that was pending cannot be put back, so
// it stays replaced.
template <class _F> inline CUresult __as_driver(_F __call) {
  const bool __was_clear = cudaPeekAtLastError() == cudaSuccess;
  const cudaError_t __status = __call();
  if (__status != cudaSuccess && __was_clear)
    cudaGetLastError();
  return (CUresult)__status;
}

inline CUcontext __context_of(int __device) { return (CUcontext)(intptr_t)(__device + 1); }
inline int __device_of(CUcontext __context) { return (int)(intptr_t)__context - 1; }

// For each context that the thread has pushed, the device that was current before.
inline std::vector<int> &__covered_devices() {
  static thread_local std::vector<int> __devices;
  return __devices;
}

inline cudaError_t __check_device(int __device) {
  int __ignored;
  return cudaDeviceGetAttribute(&__ignored, cudaDevAttrWarpSize, __device);
}

// cudaMemset has only bytes, so this stores a wider value once and then doubles it.
template <class _T>
inline cudaError_t __fill(CUdeviceptr __start, _T __value, size_t __count, CUstream __stream) {
  _T *const __values = (_T *)__start;
  cudaError_t __status = cudaSuccess;
  for (size_t __byte = 0; __count && __byte < sizeof __value && !__status; ++__byte)
    __status = cudaMemsetAsync((char *)__values + __byte, __value >> 8 * __byte, 1, __stream);
  for (size_t __done = 1; __done < __count && !__status; __done *= 2) {
    const size_t __more = __done < __count - __done ? __done : __count - __done;
    __status = cudaMemcpyAsync(__values + __done, __values, __more * sizeof __value,
                               cudaMemcpyDefault, __stream);
  }
  return __status;
}

inline cudaError_t __describe_pointer(void *__answer, CUpointer_attribute __name,
                                      const cudaPointerAttributes &__found) {
  const bool __is_known = __found.type != cudaMemoryTypeUnregistered;
  const auto __give = [&](auto __value) {
    memcpy(__answer, &__value, sizeof __value);
    return cudaSuccess;
  };
  switch (__name) {
  case CU_POINTER_ATTRIBUTE_CONTEXT:
    return __give(__is_known ? __context_of(__found.device) : nullptr);
  case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
    return __give(__found.type == cudaMemoryTypeManaged ? cudaMemoryTypeDevice : __found.type);
  case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
    return __give(__found.devicePointer);
  case CU_POINTER_ATTRIBUTE_HOST_POINTER:
    return __give(__found.hostPointer);
  case CU_POINTER_ATTRIBUTE_IS_MANAGED:
    return __give(int(__found.type == cudaMemoryTypeManaged));
  case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
    return __give(__found.device);
  case CU_POINTER_ATTRIBUTE_MAPPED:
    return __give(int(__is_known));
  case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE:
    // A pool's memory is like any other of its device.
    return __give(CUmemoryPool());
  }
  return cudaErrorInvalidValue;
}

} // namespace __offload

// Each function's name, parameters and body, which gives a cudaError_t.
// clang-format off
#define __OFFLOAD_DRIVER_CALLS(_X)                                                                 \
  _X(cuInit, (unsigned), int __count; return cudaGetDeviceCount(&__count))                         \
  _X(cuDriverGetVersion, (int *__version), return cudaDriverGetVersion(__version))                 \
  _X(cuDeviceGetCount, (int *__count), return cudaGetDeviceCount(__count))                         \
  _X(cuDeviceGet, (CUdevice *__device, int __number),                                              \
     return __offload::__check_device(*__device = __number))                                       \
  _X(cuDeviceGetAttribute, (int *__value, CUdevice_attribute __name, CUdevice __device),           \
     return cudaDeviceGetAttribute(__value, (cudaDeviceAttr)__name, __device))                     \
  _X(cuDeviceGetName, (char *__name, int __size, CUdevice __device),                               \
     cudaDeviceProp __all = {};                                                                    \
     const cudaError_t __status = cudaGetDeviceProperties(&__all, __device);                       \
     __builtin_snprintf(__name, __size, "%s", __all.name);                                         \
     return __status)                                                                              \
  _X(cuDeviceCanAccessPeer, (int *__can, CUdevice __device, CUdevice __peer),                      \
     return cudaDeviceCanAccessPeer(__can, __device, __peer))                                      \
  _X(cuDevicePrimaryCtxRetain, (CUcontext *__context, CUdevice __device),                          \
     *__context = __offload::__context_of(__device);                                               \
     return __offload::__check_device(__device))                                                   \
  _X(cuDevicePrimaryCtxRelease, (CUdevice __device), return __offload::__check_device(__device))   \
  _X(cuDevicePrimaryCtxGetState, (CUdevice __device, unsigned *__flags, int *__is_active),         \
     *__flags = 0, *__is_active = 1;                                                               \
     return __offload::__check_device(__device))                                                   \
  _X(cuCtxGetDevice, (CUdevice *__device), return cudaGetDevice(__device))                         \
  _X(cuCtxGetCurrent, (CUcontext *__context),                                                      \
     int __device = -1;                                                                            \
     const cudaError_t __status = cudaGetDevice(&__device);                                        \
     *__context = __offload::__context_of(__device);                                               \
     return __status)                                                                              \
  _X(cuCtxPushCurrent, (CUcontext __context),                                                      \
     int __covered;                                                                                \
     cudaError_t __status = cudaGetDevice(&__covered);                                             \
     __status = __status ? __status : cudaSetDevice(__offload::__device_of(__context));            \
     if (!__status) __offload::__covered_devices().push_back(__covered);                           \
     return __status)                                                                              \
  _X(cuCtxPopCurrent, (CUcontext *__context),                                                      \
     auto &__covered = __offload::__covered_devices();                                             \
     if (__covered.empty()) return (cudaError_t)CUDA_ERROR_INVALID_CONTEXT;                        \
     if (__context) cuCtxGetCurrent(__context);                                                    \
     const int __device = __covered.back();                                                        \
     __covered.pop_back();                                                                         \
     return cudaSetDevice(__device))                                                               \
  _X(cuMemAllocManaged, (CUdeviceptr *__start, size_t __size, unsigned __flags),                   \
     return cudaMallocManaged((void **)__start, __size, __flags))                                  \
  _X(cuMemAllocHost, (void **__start, size_t __size), return cudaMallocHost(__start, __size))      \
  _X(cuMemFree, (CUdeviceptr __start), return cudaFree((void *)__start))                           \
  _X(cuMemFreeHost, (void *__start), return cudaFreeHost(__start))                                 \
  _X(cuMemcpyAsync, (CUdeviceptr __to, CUdeviceptr __from, size_t __size, CUstream __stream),      \
     return cudaMemcpyAsync((void *)__to, (void *)__from, __size, cudaMemcpyDefault, __stream))    \
  _X(cuMemsetD8Async, (CUdeviceptr __to, unsigned char __value, size_t __n, CUstream __stream),    \
     return cudaMemsetAsync((void *)__to, __value, __n, __stream))                                 \
  _X(cuMemsetD16Async, (CUdeviceptr __to, unsigned short __value, size_t __n, CUstream __stream),  \
     return __offload::__fill(__to, __value, __n, __stream))                                       \
  _X(cuMemsetD32Async, (CUdeviceptr __to, unsigned __value, size_t __n, CUstream __stream),        \
     return __offload::__fill(__to, __value, __n, __stream))                                       \
  _X(cuPointerGetAttribute, (void *__answer, CUpointer_attribute __name, CUdeviceptr __pointer),   \
     cudaPointerAttributes __found;                                                                \
     if (const cudaError_t __status = cudaPointerGetAttributes(&__found, (void *)__pointer))       \
       return __status;                                                                            \
     if (__found.type == cudaMemoryTypeUnregistered) return cudaErrorInvalidValue;                 \
     return __offload::__describe_pointer(__answer, __name, __found))                              \
  _X(cuPointerGetAttributes,                                                                       \
     (unsigned __count, CUpointer_attribute *__names, void **__answers, CUdeviceptr __pointer),    \
     cudaPointerAttributes __found;                                                                \
     cudaError_t __status = cudaPointerGetAttributes(&__found, (void *)__pointer);                 \
     for (unsigned __i = 0; __i < __count && !__status; ++__i)                                     \
       __status = __offload::__describe_pointer(__answers[__i], __names[__i], __found);            \
     return __status)                                                                              \
  _X(cuDeviceGetDefaultMemPool, (CUmemoryPool *__pool, CUdevice __device),                         \
     return cudaDeviceGetDefaultMemPool(__pool, __device))                                         \
  _X(cuMemPoolCreate, (CUmemoryPool *__pool, const CUmemPoolProps *__properties),                  \
     return cudaMemPoolCreate(__pool, (const cudaMemPoolProps *)__properties))                     \
  _X(cuMemPoolDestroy, (CUmemoryPool __pool), return cudaMemPoolDestroy(__pool))                   \
  _X(cuMemPoolTrimTo, (CUmemoryPool __pool, size_t __size),                                        \
     return cudaMemPoolTrimTo(__pool, __size))                                                     \
  _X(cuMemPoolGetAttribute, (CUmemoryPool __pool, CUmemPool_attribute __name, void *__value),      \
     return cudaMemPoolGetAttribute(__pool, (cudaMemPoolAttr)__name, __value))                     \
  _X(cuMemPoolSetAttribute, (CUmemoryPool __pool, CUmemPool_attribute __name, void *__value),      \
     return cudaMemPoolSetAttribute(__pool, (cudaMemPoolAttr)__name, __value))                     \
  _X(cuMemPoolGetAccess, (CUmemAccess_flags *__flags, CUmemoryPool __pool, CUmemLocation *__from), \
     return cudaMemPoolGetAccess((cudaMemAccessFlags *)__flags, __pool, (cudaMemLocation *)__from))\
  _X(cuMemPoolSetAccess, (CUmemoryPool __pool, const CUmemAccessDesc *__list, size_t __count),     \
     return cudaMemPoolSetAccess(__pool, (const cudaMemAccessDesc *)__list, __count))              \
  _X(cuMemAllocFromPoolAsync,                                                                      \
     (CUdeviceptr *__start, size_t __size, CUmemoryPool __pool, CUstream __stream),                \
     return cudaMallocFromPoolAsync((void **)__start, __size, __pool, __stream))                   \
  _X(cuMemFreeAsync, (CUdeviceptr __start, CUstream __stream),                                     \
     return cudaFreeAsync((void *)__start, __stream))                                              \
  _X(cuStreamCreateWithPriority, (CUstream *__stream, unsigned __flags, int __priority),           \
     return cudaStreamCreateWithPriority(__stream, __flags, __priority))                           \
  _X(cuStreamDestroy, (CUstream __stream), return cudaStreamDestroy(__stream))                     \
  _X(cuStreamQuery, (CUstream __stream), return cudaStreamQuery(__stream))                         \
  _X(cuStreamSynchronize, (CUstream __stream), return cudaStreamSynchronize(__stream))             \
  _X(cuStreamGetId, (CUstream __stream, unsigned long long *__id),                                 \
     return cudaStreamGetId(__stream, __id))                                                       \
  _X(cuStreamGetPriority, (CUstream __stream, int *__priority),                                    \
     return cudaStreamGetPriority(__stream, __priority))                                           \
  _X(cuStreamGetCtx, (CUstream __stream, CUcontext *__context),                                    \
     int __device = -1;                                                                            \
     const cudaError_t __status = cudaStreamGetDevice(__stream, &__device);                        \
     *__context = __offload::__context_of(__device);                                               \
     return __status)                                                                              \
  _X(cuStreamWaitEvent, (CUstream __stream, CUevent __event, unsigned __flags),                    \
     return cudaStreamWaitEvent(__stream, __event, __flags))                                       \
  _X(cuStreamAddCallback,                                                                          \
     (CUstream __stream, CUstreamCallback __function, void *__data, unsigned __flags),             \
     return cudaStreamAddCallback(__stream, (cudaStreamCallback_t)__function, __data, __flags))    \
  _X(cuLaunchHostFunc, (CUstream __stream, CUhostFn __function, void *__data),                     \
     return cudaLaunchHostFunc(__stream, __function, __data))                                      \
  _X(cuEventCreate, (CUevent *__event, unsigned __flags),                                          \
     return cudaEventCreateWithFlags(__event, __flags))                                            \
  _X(cuEventDestroy, (CUevent __event), return cudaEventDestroy(__event))                          \
  _X(cuEventQuery, (CUevent __event), return cudaEventQuery(__event))                              \
  _X(cuEventSynchronize, (CUevent __event), return cudaEventSynchronize(__event))                  \
  _X(cuEventRecord, (CUevent __event, CUstream __stream),                                          \
     return cudaEventRecord(__event, __stream))                                                    \
  _X(cuEventElapsedTime, (float *__time, CUevent __start, CUevent __end),                          \
     return cudaEventElapsedTime(__time, __start, __end))                                          \
  _X(cuFuncGetAttribute, (int *__value, CUfunction_attribute __name, CUfunction __kernel),         \
     cudaFuncAttributes __all = {};                                                                \
     const cudaError_t __status = cudaFuncGetAttributes(&__all, (const void *)__kernel);           \
     *__value = __name == CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES ? __all.sharedSizeBytes              \
                                                              : __all.maxDynamicSharedSizeBytes;   \
     return __status)                                                                              \
  _X(cuFuncSetAttribute, (CUfunction __kernel, CUfunction_attribute __name, int __value),          \
     return cudaFuncSetAttribute((const void *)__kernel, (cudaFuncAttribute)__name, __value))      \
  _X(cuLaunchKernelEx, (const CUlaunchConfig *__c, CUfunction __kernel, void **__values, void **), \
     const cudaLaunchConfig_t __config = {{__c->gridDimX, __c->gridDimY, __c->gridDimZ},           \
                                          {__c->blockDimX, __c->blockDimY, __c->blockDimZ},        \
                                          __c->sharedMemBytes, __c->hStream,                       \
                                          (cudaLaunchAttribute *)__c->attrs, __c->numAttrs};       \
     return cudaLaunchKernelExC(&__config, (const void *)__kernel, __values))
// clang-format on

#define __OFFLOAD_DEFINE(__name, __parameters, ...)                                                \
  inline CUresult __name __parameters {                                                            \
    return __offload::__as_driver([&]() -> cudaError_t { __VA_ARGS__; });                          \
  }
__OFFLOAD_DRIVER_CALLS(__OFFLOAD_DEFINE)
#undef __OFFLOAD_DEFINE

// libcu++ needs only the types of these. It throws if a program comes to call one.
CUresult cuGraphAddKernelNode(CUgraphNode *, CUgraph, const CUgraphNode *, size_t,
                              const CUDA_KERNEL_NODE_PARAMS *);
CUresult cuGraphKernelNodeSetAttribute(CUgraphNode, CUkernelNodeAttrID,
                                       const CUkernelNodeAttrValue *);
CUresult cuKernelGetAttribute(int *, CUfunction_attribute, CUkernel, CUdevice);
CUresult cuKernelGetFunction(CUfunction *, CUkernel);
CUresult cuLibraryGetGlobal(CUdeviceptr *, size_t *, CUlibrary, const char *);
CUresult cuLibraryGetKernel(CUkernel *, CUlibrary, const char *);
CUresult cuLibraryGetManaged(CUdeviceptr *, size_t *, CUlibrary, const char *);
CUresult cuLibraryLoadData(CUlibrary *, const void *, CUjit_option *, void **, unsigned,
                           CUlibraryOption *, void **, unsigned);
CUresult cuLibraryUnload(CUlibrary);
CUresult cuTensorMapEncodeTiled(CUtensorMap *, CUtensorMapDataType, cuuint32_t, void *,
                                const cuuint64_t *, const cuuint64_t *, const cuuint32_t *,
                                const cuuint32_t *, CUtensorMapInterleave, CUtensorMapSwizzle,
                                CUtensorMapL2promotion, CUtensorMapFloatOOBfill);

inline CUresult cuGetProcAddress(const char *__wanted, void **__function, int, cuuint64_t,
                                 CUdriverProcAddressQueryResult *__result) {
  *__function = nullptr;
#define __OFFLOAD_FIND(__name, ...)                                                                \
  if (strcmp(__wanted, #__name) == 0)                                                              \
    *__function = (void *)__name;
  __OFFLOAD_DRIVER_CALLS(__OFFLOAD_FIND)
#undef __OFFLOAD_FIND
  // libcu++ words this one as "Driver does not support this API".
  *__result =
      *__function ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT;
  return *__function ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

namespace __offload {
// In the place of dlopen and dlsym, which libcu++ uses for cuGetProcAddress alone.
inline void *__open_driver(const char *, int) { return (void *)cuGetProcAddress; }
inline void *__find_in_driver(void *__driver, const char *) { return __driver; }
} // namespace __offload
