// Wraps the header in which Thrust chooses between launching kernels and, in a kernel, working
// alone. The device's pass must see the launches in order to compile their kernels. Thrust puts
// them under `if (false)`, where clang still objects to calls of host functions. In a host lambda
// it does not.

#pragma once
#pragma GCC system_header

#include_next <thrust/system/cuda/detail/cdp_dispatch.h>

// A build may name the toolkit's folder too, and then the next header is a copy of this one.
#if defined(__CUDA_ARCH__) && !defined(__OFFLOAD_CDP_DISPATCH)
#define __OFFLOAD_CDP_DISPATCH

namespace __offload {
// What the lambda returns, since the code in it may return any result of its function.
struct __ignored {
  template <class... _T> __ignored(_T &&...);
};
} // namespace __offload

#undef THRUST_CDP_DISPATCH
#define THRUST_CDP_DISPATCH(__parallel, __serial)                                                  \
  (void)[&]() __attribute__((host))->::__offload::__ignored {                                      \
    NV_IF_TARGET(NV_ANY_TARGET, __parallel);                                                       \
  };                                                                                               \
  NV_IF_TARGET(NV_IS_HOST, __parallel, __serial)
#endif
