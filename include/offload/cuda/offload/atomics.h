// The atomic functions. They order nothing but themselves, and return the old value.

#pragma once

#include <offload/vectors.h>

// Defines a function for the device's scope, with the _block and _system forms beside it.
#define __OFFLOAD_SCOPES(__define, __name, ...)                                                    \
  __define(__name, __MEMORY_SCOPE_DEVICE, __VA_ARGS__)                                             \
      __define(__name##_block, __MEMORY_SCOPE_WRKGRP, __VA_ARGS__)                                 \
          __define(__name##_system, __MEMORY_SCOPE_SYSTEM, __VA_ARGS__)

#define __OFFLOAD_UPDATE(__name, __scope, __builtin, _T)                                           \
  __OFFLOAD_DEFAULT _T __name(_T *__place, _T __operand) {                                         \
    return __scoped_atomic_##__builtin(__place, __operand, __ATOMIC_RELAXED, __scope);             \
  }
#define __OFFLOAD_EXCHANGE(__name, __scope, _T)                                                    \
  __OFFLOAD_DEFAULT _T __name(_T *__place, _T __value) {                                           \
    __scoped_atomic_exchange(__place, &__value, &__value, __ATOMIC_RELAXED, __scope);              \
    return __value;                                                                                \
  }
#define __OFFLOAD_SWAP(__name, __scope, _T)                                                        \
  __OFFLOAD_DEFAULT _T __name(_T *__place, _T __expected, _T __desired) {                          \
    __scoped_atomic_compare_exchange(__place, &__expected, &__desired, false, __ATOMIC_RELAXED,    \
                                     __ATOMIC_RELAXED, __scope);                                   \
    return __expected;                                                                             \
  }

#define __OFFLOAD_NUMBER(_T)                                                                       \
  __OFFLOAD_SCOPES(__OFFLOAD_UPDATE, atomicAdd, fetch_add, _T)                                     \
  __OFFLOAD_SCOPES(__OFFLOAD_UPDATE, atomicSub, fetch_sub, _T)                                     \
  __OFFLOAD_SCOPES(__OFFLOAD_UPDATE, atomicMin, fetch_min, _T)                                     \
  __OFFLOAD_SCOPES(__OFFLOAD_UPDATE, atomicMax, fetch_max, _T)                                     \
  __OFFLOAD_SCOPES(__OFFLOAD_EXCHANGE, atomicExch, _T)                                             \
  __OFFLOAD_SCOPES(__OFFLOAD_SWAP, atomicCAS, _T)
#define __OFFLOAD_INTEGER(_T)                                                                      \
  __OFFLOAD_NUMBER(_T)                                                                             \
  __OFFLOAD_SCOPES(__OFFLOAD_UPDATE, atomicAnd, fetch_and, _T)                                     \
  __OFFLOAD_SCOPES(__OFFLOAD_UPDATE, atomicOr, fetch_or, _T)                                       \
  __OFFLOAD_SCOPES(__OFFLOAD_UPDATE, atomicXor, fetch_xor, _T)

__OFFLOAD_INTEGER(int)
__OFFLOAD_INTEGER(unsigned)
__OFFLOAD_INTEGER(long)
__OFFLOAD_INTEGER(unsigned long)
__OFFLOAD_INTEGER(long long)
__OFFLOAD_INTEGER(unsigned long long)
__OFFLOAD_NUMBER(float)
__OFFLOAD_NUMBER(double)
__OFFLOAD_SCOPES(__OFFLOAD_SWAP, atomicCAS, unsigned short)
__OFFLOAD_SCOPES(__OFFLOAD_UPDATE, atomicInc, fetch_uinc, unsigned)
__OFFLOAD_SCOPES(__OFFLOAD_UPDATE, atomicDec, fetch_udec, unsigned)

// As in CUDA, each element is atomic on its own.
#define __OFFLOAD_ELEMENTWISE(__name, __scope, ...)                                                \
  __OFFLOAD_DEFAULT float2 __name(float2 *__place, float2 __v) {                                   \
    return {__name(&__place->x, __v.x), __name(&__place->y, __v.y)};                               \
  }                                                                                                \
  __OFFLOAD_DEFAULT float4 __name(float4 *__place, float4 __v) {                                   \
    return {__name(&__place->x, __v.x), __name(&__place->y, __v.y), __name(&__place->z, __v.z),    \
            __name(&__place->w, __v.w)};                                                           \
  }
__OFFLOAD_SCOPES(__OFFLOAD_ELEMENTWISE, atomicAdd, )

#ifdef __HIPCC__
__OFFLOAD_UPDATE(atomicAddNoRet, __MEMORY_SCOPE_DEVICE, fetch_add, float)
__OFFLOAD_UPDATE(unsafeAtomicAdd, __MEMORY_SCOPE_DEVICE, fetch_add, float)
__OFFLOAD_UPDATE(unsafeAtomicAdd, __MEMORY_SCOPE_DEVICE, fetch_add, double)
#endif
