// Kernels and variables whose names C++ mangles.

#include <gpuintrin.h>

namespace shapes {

__attribute__((visibility("default"))) uint32_t Sides = 4;

template <typename T> __gpu_kernel void fill(T *Out, T Value) { *Out = Value; }
template __gpu_kernel void fill<int>(int *, int);
template __gpu_kernel void fill<float>(float *, float);

__gpu_kernel void count(uint32_t *Out) { *Out = Sides; }

} // namespace shapes

__gpu_kernel void twice(int *Out) { *Out *= 2; }
__gpu_kernel void twice(double *Out) { *Out *= 2; }
