// Loads and stores with hints for the cache, which are dropped, and questions about addresses.

#pragma once

#include <gpuintrin.h>

#define __OFFLOAD_LOAD(__name)                                                                     \
  template <class _T> __OFFLOAD_DEVICE _T __name(const _T *__place) { return *__place; }
#define __OFFLOAD_STORE(__name)                                                                    \
  template <class _T>                                                                              \
  __OFFLOAD_DEVICE void __name(_T *__place, typename __offload::__same<_T>::__type __value) {      \
    *__place = __value;                                                                            \
  }
__OFFLOAD_LOAD(__ldg)
__OFFLOAD_LOAD(__ldca)
__OFFLOAD_LOAD(__ldcs)
__OFFLOAD_LOAD(__ldlu)
__OFFLOAD_STORE(__stwb)
__OFFLOAD_STORE(__stcg)
__OFFLOAD_STORE(__stcs)
__OFFLOAD_STORE(__stwt)

// These two pass by the nearest cache to see what other groups wrote, so they are more than hints.
template <class _T> __OFFLOAD_DEVICE _T __ldcv(const _T *__place) {
  typedef unsigned char __bytes __attribute__((vector_size(alignof(_T))));
  struct {
    __bytes __parts[sizeof(_T) / alignof(_T)];
  } __copy;
#pragma unroll
  for (size_t __i = 0; __i < sizeof(_T) / alignof(_T); ++__i)
    __copy.__parts[__i] = ((const volatile __bytes *)__place)[__i];
  return __OFFLOAD_BITS(_T, __copy);
}
template <class _T> __OFFLOAD_DEVICE _T __ldcg(const _T *__place) {
#ifdef __OFFLOAD_CPU__
  return *__place;
#else
  return __ldcv(__place);
#endif
}

__OFFLOAD_DEVICE unsigned __isShared(const void *__p) { return __gpu_is_ptr_local((void *)__p); }
__OFFLOAD_DEVICE unsigned __isLocal(const void *__p) { return __gpu_is_ptr_private((void *)__p); }
__OFFLOAD_DEVICE unsigned __isGlobal(const void *__p) {
  return !__isShared(__p) && !__isLocal(__p);
}
