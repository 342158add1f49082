// Kernels and variables whose names C++ mangles.

#include <gpuintrin.h>

namespace shapes {

__attribute__((visibility("default"))) uint32_t Sides = 4;

#ifdef __AMDGPU__
// Clang 22 takes no kernel attribute on a function template here, so these only have the names.
__gpu_kernel void fillInt(int *Out, int Value) asm("_ZN6shapes4fillIiEEvPT_S1_");
__gpu_kernel void fillFloat(float *Out, float Value) asm("_ZN6shapes4fillIfEEvPT_S1_");
__gpu_kernel void fillInt(int *Out, int Value) { *Out = Value; }
__gpu_kernel void fillFloat(float *Out, float Value) { *Out = Value; }
#else
template <typename T> __gpu_kernel void fill(T *Out, T Value) { *Out = Value; }
template __gpu_kernel void fill<int>(int *, int);
template __gpu_kernel void fill<float>(float *, float);
#endif

__gpu_kernel void count(uint32_t *Out) { *Out = Sides; }

} // namespace shapes

__gpu_kernel void twice(int *Out) { *Out *= 2; }
__gpu_kernel void twice(double *Out) { *Out *= 2; }
