// Wraps the header in which CCCL (Thrust, CUB and libcu++) finds out which compiler it is in.
// Programs expect __NVCC__ of ol-nvcc, but CCCL must take the paths that it has for clang.

#pragma once
#pragma GCC system_header

// A kernel cannot launch others. Thrust then runs what a kernel asks of it in the calling thread.
#ifndef CUB_DISABLE_CDP
#define CUB_DISABLE_CDP
#endif

// Each algorithm has a variable for its NVTX range, whose destructor is the host's.
#if defined(__CUDA_ARCH__) && !defined(CCCL_DISABLE_NVTX)
#define CCCL_DISABLE_NVTX
#endif

#pragma push_macro("__NVCC__")
#pragma push_macro("__CUDA__")
#undef __NVCC__
// For an AMD GPU, clang takes a CUDA file for HIP.
#if defined(__CUDACC__) && !defined(__CUDA__)
#define __CUDA__ 1
#endif

#include_next <cuda/std/__cccl/compiler.h>

#pragma pop_macro("__CUDA__")
#pragma pop_macro("__NVCC__")
