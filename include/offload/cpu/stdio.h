// The part of <stdio.h> that kernels can use.

#ifndef __OFFLOAD_STDIO_H
#define __OFFLOAD_STDIO_H

#include <stddef.h>

#ifdef __cplusplus
extern "C"
#endif
    int printf(const char *, ...) __attribute__((format(printf, 1, 2)));

#endif
