// The device side of CUDA and HIP, for every target. olcc includes this ahead of a .cu or .hip
// file.

#pragma once
#pragma clang system_header

#include <offload/keywords.h>

// The C++ library copies the overloads that it finds into std, so the device's come first.
#include <offload/libc.h>

#include <assert.h>
#include <limits.h>
#include <math.h>
#include <new>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <offload/atomics.h>
#include <offload/integers.h>
#include <offload/maths.h>
#include <offload/memory.h>
#include <offload/rounding.h>
#include <offload/threads.h>
#include <offload/vectors.h>
#include <offload/warp.h>

// Headers that host and device code share name these in their prototypes.
typedef enum cudaError { cudaSuccess } cudaError_t;
typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;
#ifdef __HIPCC__
typedef enum hipError_t { hipSuccess } hipError_t;
typedef struct ihipStream_t *hipStream_t;
typedef struct ihipEvent_t *hipEvent_t;
#endif
