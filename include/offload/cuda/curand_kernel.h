// cuRAND's device API. It works in host code too.

// Programs test for this guard, which is NVIDIA's.
#ifndef CURAND_KERNEL_H_
#define CURAND_KERNEL_H_
#pragma GCC system_header

#include <curand.h>
#include <math.h>

#include <offload/random/mrg32k3a.h>
#include <offload/random/philox.h>
#include <offload/random/xorwow.h>

#include <offload/random/distributions.h>

typedef curandStateXORWOW curandState, curandState_t;

// These generators need tables that others have found by search, and that we do not ship.
#if __has_attribute(unavailable)
typedef struct __offload_missing_state
    __attribute__((unavailable("liboffload does not provide this generator"))) curandStateSobol32,
    curandStateSobol32_t, curandStateSobol64, curandStateSobol64_t, curandStateScrambledSobol32,
    curandStateScrambledSobol32_t, curandStateScrambledSobol64, curandStateScrambledSobol64_t,
    curandDirectionVectors32_t, curandDirectionVectors64_t, curandStateMtgp32, curandStateMtgp32_t;
#endif

__OFFLOAD_LACKS(unsigned, curand_discrete)
__OFFLOAD_LACKS(uint4, curand_discrete4)

#endif
