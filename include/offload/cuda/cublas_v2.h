// Programs test for this guard, which is NVIDIA's.
#ifndef CUBLAS_V2_H_
#define CUBLAS_V2_H_
#include <cublas_api.h>
#endif
