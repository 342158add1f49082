// What a failed assertion calls. It has glibc's name, so that in CUDA the host's macro finds it.

#ifndef __OFFLOAD_ASSERT_H
#define __OFFLOAD_ASSERT_H

#include <stddef.h>

#if defined(__CUDA__) || defined(__HIP__)
#define __OFFLOAD_FAILURE __attribute__((device, noreturn, nodebug))
#else
#define __OFFLOAD_FAILURE __attribute__((noreturn, nodebug))
#endif

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __OFFLOAD_CPU__
// olcc turns each call into a trap.
__OFFLOAD_FAILURE void __assert_fail(const char *, const char *, unsigned, const char *);
#else
// NVIDIA's driver defines this.
__OFFLOAD_FAILURE void __assertfail(const char *, const char *, unsigned, const char *, size_t);
// olcc defines this for an AMD GPU.
#if defined(__CUDA__) || defined(__HIP__)
__attribute__((device))
#endif
void __offload_report_assertion(const char *, const char *, unsigned);

static __inline__ __attribute__((always_inline)) __OFFLOAD_FAILURE void
__assert_fail(const char *__text, const char *__file, unsigned __line, const char *__function) {
#ifdef __NVPTX__
  __assertfail(__text, __file, __line, __function, sizeof(char));
#else
  __offload_report_assertion(__text, __file, __line);
  __builtin_trap();
#endif
}
#endif

#ifdef __cplusplus
}
#endif

#undef __OFFLOAD_FAILURE

#endif
