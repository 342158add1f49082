// The C++ forms of the runtime's functions, which take typed pointers, variables and kernels.

#pragma once

inline cudaError_t cudaEventCreate(cudaEvent_t *__event, unsigned __flags) {
  return cudaEventCreateWithFlags(__event, __flags);
}
inline cudaError_t cudaMallocHost(void **__place, size_t __size, unsigned __flags) {
  return cudaHostAlloc(__place, __size, __flags);
}

template <class _T> inline cudaError_t cudaMalloc(_T **__place, size_t __size) {
  return cudaMalloc((void **)__place, __size);
}
template <class _T>
inline cudaError_t cudaMallocHost(_T **__place, size_t __size, unsigned __flags = 0) {
  return cudaHostAlloc((void **)__place, __size, __flags);
}
template <class _T>
inline cudaError_t cudaHostAlloc(_T **__place, size_t __size, unsigned __flags) {
  return cudaHostAlloc((void **)__place, __size, __flags);
}
template <class _T>
inline cudaError_t cudaMallocManaged(_T **__place, size_t __size,
                                     unsigned __flags = cudaMemAttachGlobal) {
  return cudaMallocManaged((void **)__place, __size, __flags);
}
template <class _T>
inline cudaError_t cudaMallocPitch(_T **__place, size_t *__pitch, size_t __width, size_t __height) {
  return cudaMallocPitch((void **)__place, __pitch, __width, __height);
}
template <class _T>
inline cudaError_t cudaMallocAsync(_T **__place, size_t __size, cudaStream_t __stream) {
  return cudaMallocAsync((void **)__place, __size, __stream);
}
template <class _T>
inline cudaError_t cudaMallocAsync(_T **__place, size_t __size, cudaMemPool_t __pool,
                                   cudaStream_t __stream) {
  return cudaMallocFromPoolAsync((void **)__place, __size, __pool, __stream);
}
template <class _T>
inline cudaError_t cudaMallocFromPoolAsync(_T **__place, size_t __size, cudaMemPool_t __pool,
                                           cudaStream_t __stream) {
  return cudaMallocFromPoolAsync((void **)__place, __size, __pool, __stream);
}
template <class _T>
inline cudaError_t cudaHostGetDevicePointer(_T **__place, void *__host, unsigned __flags) {
  return cudaHostGetDevicePointer((void **)__place, __host, __flags);
}
template <class _T>
inline cudaError_t cudaStreamAttachMemAsync(cudaStream_t __stream, _T *__start, size_t __size = 0,
                                            unsigned __flags = cudaMemAttachSingle) {
  return cudaStreamAttachMemAsync(__stream, (void *)__start, __size, __flags);
}

template <class _T>
inline cudaError_t cudaMemcpyToSymbol(const _T &__symbol, const void *__from, size_t __size,
                                      size_t __offset = 0,
                                      cudaMemcpyKind __kind = cudaMemcpyHostToDevice) {
  return cudaMemcpyToSymbol((const void *)__builtin_addressof(__symbol), __from, __size, __offset,
                            __kind);
}
template <class _T>
inline cudaError_t cudaMemcpyFromSymbol(void *__to, const _T &__symbol, size_t __size,
                                        size_t __offset = 0,
                                        cudaMemcpyKind __kind = cudaMemcpyDeviceToHost) {
  return cudaMemcpyFromSymbol(__to, (const void *)__builtin_addressof(__symbol), __size, __offset,
                              __kind);
}
template <class _T>
inline cudaError_t
cudaMemcpyToSymbolAsync(const _T &__symbol, const void *__from, size_t __size, size_t __offset = 0,
                        cudaMemcpyKind __kind = cudaMemcpyHostToDevice, cudaStream_t __stream = 0) {
  return cudaMemcpyToSymbolAsync((const void *)__builtin_addressof(__symbol), __from, __size,
                                 __offset, __kind, __stream);
}
template <class _T>
inline cudaError_t cudaMemcpyFromSymbolAsync(void *__to, const _T &__symbol, size_t __size,
                                             size_t __offset = 0,
                                             cudaMemcpyKind __kind = cudaMemcpyDeviceToHost,
                                             cudaStream_t __stream = 0) {
  return cudaMemcpyFromSymbolAsync(__to, (const void *)__builtin_addressof(__symbol), __size,
                                   __offset, __kind, __stream);
}
template <class _T> inline cudaError_t cudaGetSymbolAddress(void **__address, const _T &__symbol) {
  return cudaGetSymbolAddress(__address, (const void *)__builtin_addressof(__symbol));
}
template <class _T> inline cudaError_t cudaGetSymbolSize(size_t *__size, const _T &__symbol) {
  return cudaGetSymbolSize(__size, (const void *)__builtin_addressof(__symbol));
}

template <class _T>
inline cudaError_t cudaLaunchKernel(_T *__kernel, dim3 __grid, dim3 __block, void **__arguments,
                                    size_t __shared = 0, cudaStream_t __stream = 0) {
  return cudaLaunchKernel((const void *)__kernel, __grid, __block, __arguments, __shared, __stream);
}
template <class _T>
inline cudaError_t cudaLaunchCooperativeKernel(_T *__kernel, dim3 __grid, dim3 __block,
                                               void **__arguments, size_t __shared = 0,
                                               cudaStream_t __stream = 0) {
  return cudaLaunchCooperativeKernel((const void *)__kernel, __grid, __block, __arguments, __shared,
                                     __stream);
}
template <class _T>
inline cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *__attributes, _T *__kernel) {
  return cudaFuncGetAttributes(__attributes, (const void *)__kernel);
}
template <class _T>
inline cudaError_t cudaFuncSetAttribute(_T *__kernel, cudaFuncAttribute __name, int __value) {
  return cudaFuncSetAttribute((const void *)__kernel, __name, __value);
}
template <class _T>
inline cudaError_t cudaFuncSetCacheConfig(_T *__kernel, cudaFuncCache __config) {
  return cudaFuncSetCacheConfig((const void *)__kernel, __config);
}
template <class _T>
inline cudaError_t cudaFuncSetSharedMemConfig(_T *__kernel, cudaSharedMemConfig __config) {
  return cudaFuncSetSharedMemConfig((const void *)__kernel, __config);
}
template <class _T> inline cudaError_t cudaFuncGetName(const char **__name, _T *__kernel) {
  return cudaFuncGetName(__name, (const void *)__kernel);
}
template <class _T>
inline cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *__shared, _T *__kernel,
                                                             int __blocks, int __threads) {
  return cudaOccupancyAvailableDynamicSMemPerBlock(__shared, (const void *)__kernel, __blocks,
                                                   __threads);
}
template <class _T>
inline cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *__blocks, _T __kernel,
                                                                 int __threads, size_t __shared) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(__blocks, (const void *)__kernel, __threads,
                                                       __shared);
}
template <class _T>
inline cudaError_t
cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *__blocks, _T __kernel, int __threads,
                                                       size_t __shared, unsigned __flags) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(__blocks, (const void *)__kernel,
                                                                __threads, __shared, __flags);
}
template <class _T>
inline cudaError_t cudaOccupancyMaxPotentialBlockSize(int *__blocks, int *__threads, _T __kernel,
                                                      size_t __shared = 0, int __limit = 0) {
  return __offloadPotentialBlockSize(__blocks, __threads, (const void *)__kernel, __shared,
                                     __limit);
}
template <class _T>
inline cudaError_t cudaOccupancyMaxPotentialBlockSizeWithFlags(int *__blocks, int *__threads,
                                                               _T __kernel, size_t __shared = 0,
                                                               int __limit = 0, unsigned = 0) {
  return __offloadPotentialBlockSize(__blocks, __threads, (const void *)__kernel, __shared,
                                     __limit);
}

// Tries ever smaller blocks, from the best for no shared memory, until one has room for its own.
template <class _F, class _T>
inline cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int *__blocks, int *__threads,
                                                                  _T __kernel, _F __shared,
                                                                  int __limit = 0) {
  cudaError_t __status =
      cudaOccupancyMaxPotentialBlockSize(__blocks, __threads, __kernel, 0, __limit);
  for (int __size = __status ? 0 : *__threads; __size > 0; __size = (__size - 1) / 32 * 32) {
    __status =
        cudaOccupancyMaxPotentialBlockSize(__blocks, __threads, __kernel, __shared(__size), __size);
    if (__status != cudaSuccess || *__threads == __size)
      break;
  }
  return __status;
}

#if __cplusplus >= 201103L
template <class... _Parameters, class... _Arguments>
inline cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *__config,
                                      void (*__kernel)(_Parameters...),
                                      _Arguments &&...__arguments) {
  return [&](_Parameters... __converted) {
    void *__addresses[] = {(void *)__builtin_addressof(__converted)..., nullptr};
    return cudaLaunchKernelExC(__config, (const void *)__kernel, __addresses);
  }(static_cast<_Arguments &&>(__arguments)...);
}
#endif

// These two have the forms of CUDA 11, which HIP also has.
inline cudaError_t cudaGraphInstantiate(cudaGraphExec_t *__exec, cudaGraph_t __graph,
                                        cudaGraphNode_t *__culprit, char *__log, size_t __room) {
  return __offloadInstantiateWithLog(__exec, __graph, __culprit, __log, __room);
}
inline cudaError_t cudaGraphExecUpdate(cudaGraphExec_t __exec, cudaGraph_t __graph,
                                       cudaGraphNode_t *__culprit,
                                       cudaGraphExecUpdateResult *__result) {
  return __offloadUpdateWithResult(__exec, __graph, __culprit, __result);
}

template <class _T>
inline cudaError_t cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t *__node, cudaGraph_t __graph,
                                                  const cudaGraphNode_t *__after, size_t __count,
                                                  const _T &__symbol, const void *__from,
                                                  size_t __size, size_t __offset,
                                                  cudaMemcpyKind __kind) {
  return cudaGraphAddMemcpyNodeToSymbol(__node, __graph, __after, __count,
                                        (const void *)__builtin_addressof(__symbol), __from, __size,
                                        __offset, __kind);
}
template <class _T>
inline cudaError_t cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t *__node, cudaGraph_t __graph,
                                                    const cudaGraphNode_t *__after, size_t __count,
                                                    void *__to, const _T &__symbol, size_t __size,
                                                    size_t __offset, cudaMemcpyKind __kind) {
  return cudaGraphAddMemcpyNodeFromSymbol(__node, __graph, __after, __count, __to,
                                          (const void *)__builtin_addressof(__symbol), __size,
                                          __offset, __kind);
}
template <class _T>
inline cudaError_t cudaGraphMemcpyNodeSetParamsToSymbol(cudaGraphNode_t __node, const _T &__symbol,
                                                        const void *__from, size_t __size,
                                                        size_t __offset, cudaMemcpyKind __kind) {
  return cudaGraphMemcpyNodeSetParamsToSymbol(__node, (const void *)__builtin_addressof(__symbol),
                                              __from, __size, __offset, __kind);
}
template <class _T>
inline cudaError_t cudaGraphMemcpyNodeSetParamsFromSymbol(cudaGraphNode_t __node, void *__to,
                                                          const _T &__symbol, size_t __size,
                                                          size_t __offset, cudaMemcpyKind __kind) {
  return cudaGraphMemcpyNodeSetParamsFromSymbol(
      __node, __to, (const void *)__builtin_addressof(__symbol), __size, __offset, __kind);
}
template <class _T>
inline cudaError_t
cudaGraphExecMemcpyNodeSetParamsToSymbol(cudaGraphExec_t __exec, cudaGraphNode_t __node,
                                         const _T &__symbol, const void *__from, size_t __size,
                                         size_t __offset, cudaMemcpyKind __kind) {
  return cudaGraphExecMemcpyNodeSetParamsToSymbol(__exec, __node,
                                                  (const void *)__builtin_addressof(__symbol),
                                                  __from, __size, __offset, __kind);
}
template <class _T>
inline cudaError_t
cudaGraphExecMemcpyNodeSetParamsFromSymbol(cudaGraphExec_t __exec, cudaGraphNode_t __node,
                                           void *__to, const _T &__symbol, size_t __size,
                                           size_t __offset, cudaMemcpyKind __kind) {
  return cudaGraphExecMemcpyNodeSetParamsFromSymbol(
      __exec, __node, __to, (const void *)__builtin_addressof(__symbol), __size, __offset, __kind);
}

namespace __offload {
template <class _T> void __delete(void *__object) { delete (_T *)__object; }
} // namespace __offload
template <class _T>
inline cudaError_t cudaUserObjectCreate(cudaUserObject_t *__handle, _T *__object, unsigned __count,
                                        unsigned __flags) {
  return cudaUserObjectCreate(__handle, __object, __offload::__delete<_T>, __count, __flags);
}
