// What the states of all generators have. Their fields have NVIDIA's names, which programs use.

#pragma once

#include <cuda_runtime.h>
#include <math.h>

// Normal numbers are made in pairs, and the second is kept for the next call.
#define __OFFLOAD_SPARE_NORMALS                                                                    \
  int boxmuller_flag, boxmuller_flag_double;                                                       \
  float boxmuller_extra;                                                                           \
  double boxmuller_extra_double

// For a function that is too long to force a copy of at each call.
#define __OFFLOAD_LONG __host__ __device__ inline
