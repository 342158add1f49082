// Wraps CCCL's names for the execution spaces. It marks some deduction guides as the host's, which
// clang 22 refuses. A function with no mark is the host's anyway.

#pragma once
#pragma GCC system_header

#include_next <cuda/std/__cccl/execution_space.h>

#undef _CCCL_HOST
#define _CCCL_HOST

// Here __grid_constant__ means nothing, and such a parameter is in local memory like any other.
#undef _CCCL_HAS_GRID_CONSTANT
#define _CCCL_HAS_GRID_CONSTANT() 0
