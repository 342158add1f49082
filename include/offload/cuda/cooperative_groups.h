// Cooperative groups: the grid, the block, its tiles, and the active lanes.

// Programs test for this guard, which is NVIDIA's.
#ifndef _COOPERATIVE_GROUPS_H_
#define _COOPERATIVE_GROUPS_H_

// A plain C++ file may share its headers with kernels.
#if defined(__CUDA__) || defined(__HIP__)
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <offload/tiles.h>
#endif

#endif
