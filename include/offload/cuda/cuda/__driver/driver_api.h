// Wraps the header in which libcu++ 3 opens NVIDIA's driver for its streams, events and pools.
// That driver would not know our handles, so libcu++ gets our own functions in its place.

#pragma once
#pragma GCC system_header

#include <dlfcn.h>
#include <offload/driver_calls.h>

// All that the wrapped header includes comes first, so that the macros reach nothing else.
#include <cuda/std/__exception/cuda_error.h>
#include <cuda/std/limits>

#define dlopen __offload::__open_driver
#define dlsym __offload::__find_in_driver
#include_next <cuda/__driver/driver_api.h>
#undef dlsym
#undef dlopen
