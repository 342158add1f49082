// The part of <string.h> that kernels can use.

#ifndef __OFFLOAD_STRING_H
#define __OFFLOAD_STRING_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define __OFFLOAD_INLINE static __inline__ __attribute__((always_inline, nodebug))

int memcmp(const void *, const void *, size_t);
size_t strlen(const char *);

// The CPU device takes these two from the C library.
#ifndef __OFFLOAD_CPU__
extern __inline__
    __attribute__((gnu_inline, always_inline)) int memcmp(const void *__left, const void *__right,
                                                          size_t __size) {
  const unsigned char *__a = (const unsigned char *)__left, *__b = (const unsigned char *)__right;
  for (; __size; --__size, ++__a, ++__b)
    if (*__a != *__b)
      return *__a - *__b;
  return 0;
}
extern __inline__ __attribute__((gnu_inline, always_inline)) size_t strlen(const char *__text) {
  size_t __size = 0;
  while (__text[__size])
    ++__size;
  return __size;
}
#endif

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
