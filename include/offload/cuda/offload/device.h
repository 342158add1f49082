// The device side of CUDA and HIP, for every target.

#pragma once

// The host's pass over a file only checks device code, and does so as if for the CPU device.
#ifdef __OFFLOAD_HOST__
#define __OFFLOAD_CPU__ 1
#endif

// The C++ library copies the overloads that it finds into std, so the device's come first.
#include <offload/libc.h>

#include <assert.h>
#include <ctype.h>
#include <math.h>
#include <new>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <utility>

// clang wraps <new> to add these, but not when it compiles for an AMD GPU.
#ifndef __CLANG_CUDA_WRAPPERS_NEW
__OFFLOAD_DEVICE void *operator new(size_t, void *__place) noexcept { return __place; }
__OFFLOAD_DEVICE void *operator new[](size_t, void *__place) noexcept { return __place; }
__OFFLOAD_DEVICE void operator delete(void *, void *) noexcept {}
__OFFLOAD_DEVICE void operator delete[](void *, void *) noexcept {}
#endif

#include <offload/atomics.h>
#include <offload/integers.h>
#include <offload/maths.h>
#include <offload/memory.h>
#include <offload/packed.h>
#include <offload/rounding.h>
#include <offload/threads.h>
#include <offload/warp.h>

#include <offload/clusters.h>

#ifdef __OFFLOAD_HOST__
#undef __OFFLOAD_CPU__
#endif
