// Declares a function of a CUDA library that liboffload lacks, so that to use it is an error that
// says so.

#pragma once

#include <cuda_runtime.h>

#ifdef __cplusplus
#define __OFFLOAD_LACKS(_Result, _Name) __host__ __device__ _Result _Name(...) __OFFLOAD_WHY;
#else
#define __OFFLOAD_LACKS(_Result, _Name) _Result _Name() __OFFLOAD_WHY;
#endif
