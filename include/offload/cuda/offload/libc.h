// The functions of the C library that device code may call, as overloads beside the host's.

#pragma once

#include <offload_assert.h>
#include <offload_maths.h>

extern "C" {
__device__ int printf(const char *, ...) __attribute__((format(printf, 1, 2)));
__device__ void *malloc(size_t) __attribute__((malloc));
__device__ void free(void *);
// A class's table has these for the functions that it lacks.
inline __device__ void __cxa_pure_virtual() { __builtin_trap(); }
inline __device__ void __cxa_deleted_virtual() { __builtin_trap(); }
}

static __OFFLOAD_DEVICE void *memcpy(void *__to, const void *__from, size_t __size) {
  return __builtin_memcpy(__to, __from, __size);
}
static __OFFLOAD_DEVICE void *memmove(void *__to, const void *__from, size_t __size) {
  return __builtin_memmove(__to, __from, __size);
}
static __OFFLOAD_DEVICE void *memset(void *__to, int __byte, size_t __size) {
  return __builtin_memset(__to, __byte, __size);
}

#ifdef __HIPCC__
static __OFFLOAD_DEVICE __attribute__((noreturn)) void abort() { __builtin_trap(); }
#endif

static __OFFLOAD_DEVICE int abs(int __x) { return __builtin_elementwise_abs(__x); }
static __OFFLOAD_DEVICE long labs(long __x) { return __builtin_elementwise_abs(__x); }
static __OFFLOAD_DEVICE long long llabs(long long __x) { return __builtin_elementwise_abs(__x); }
static __OFFLOAD_DEVICE double nan(const char *) { return __builtin_nan(""); }
static __OFFLOAD_DEVICE float nanf(const char *) { return __builtin_nanf(""); }
static __OFFLOAD_DEVICE long clock() { return __builtin_readcyclecounter(); }
static __OFFLOAD_DEVICE long long clock64() { return __builtin_readcyclecounter(); }

// The C++ library's other overloads are constexpr, which makes them device functions as well.
static __OFFLOAD_DEVICE long abs(long __x) { return labs(__x); }
static __OFFLOAD_DEVICE long long abs(long long __x) { return llabs(__x); }
static __OFFLOAD_DEVICE float frexp(float __x, int *__power) { return frexpf(__x, __power); }
static __OFFLOAD_DEVICE float modf(float __x, float *__whole) { return modff(__x, __whole); }
