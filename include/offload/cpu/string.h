// The part of <string.h> that kernels on the CPU device can use.

#ifndef __OFFLOAD_STRING_H
#define __OFFLOAD_STRING_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define __OFFLOAD_INLINE static __inline__ __attribute__((always_inline, nodebug))

int memcmp(const void *, const void *, size_t);
size_t strlen(const char *);

__OFFLOAD_INLINE void *memcpy(void *__to, const void *__from, size_t __size) {
  return __builtin_memcpy(__to, __from, __size);
}

__OFFLOAD_INLINE void *memmove(void *__to, const void *__from, size_t __size) {
  return __builtin_memmove(__to, __from, __size);
}

__OFFLOAD_INLINE void *memset(void *__to, int __byte, size_t __size) {
  return __builtin_memset(__to, __byte, __size);
}

#undef __OFFLOAD_INLINE

#ifdef __cplusplus
}
#endif

#endif
