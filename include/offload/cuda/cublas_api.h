// The core of cuBLAS. A macro here declares a routine for one type, whose letter is _P.
// Parameters have no names, since programs define macros such as n, k and alpha before they include
// it.

// Programs test for this guard, which is NVIDIA's.
#ifndef CUBLAS_API_H_
#define CUBLAS_API_H_
#pragma GCC system_header

#include <cuComplex.h>
#include <offload/cublas_types.h>
#include <offload/lacks.h>

#define CUBLAS_VER_MAJOR 12
#define CUBLAS_VER_MINOR 0
#define CUBLAS_VER_PATCH 0
#define CUBLAS_VER_BUILD 0
#define CUBLAS_VERSION 120000
#define CUBLASAPI
#define CUBLASWINAPI

#if defined(__cplusplus) && __cplusplus >= 201103L
#define __OFFLOAD_HAS_HALF 1
extern "C++" {
#include <cuda_bf16.h>
#include <cuda_fp16.h>
}
#endif

#ifdef __cplusplus
extern "C" {
#endif

// A function may also be spelled with _v2. We lack the forms for sizes of 64 bits.
#define __OFFLOAD_NO_64(_Name)                                                                     \
  __OFFLOAD_LACKS(cublasStatus_t, _Name##_64) __OFFLOAD_LACKS(cublasStatus_t, _Name##_v2_64)
#define __OFFLOAD_CUBLAS(_Name, ...)                                                               \
  cublasStatus_t _Name(__VA_ARGS__);                                                               \
  cublasStatus_t _Name##_v2(__VA_ARGS__) __asm__(#_Name);                                          \
  __OFFLOAD_NO_64(_Name)
#define __OFFLOAD_BLAS(_Name, ...) __OFFLOAD_CUBLAS(cublas##_Name, cublasHandle_t, __VA_ARGS__)

__OFFLOAD_CUBLAS(cublasCreate, cublasHandle_t *)
__OFFLOAD_CUBLAS(cublasDestroy, cublasHandle_t)
__OFFLOAD_CUBLAS(cublasGetProperty, libraryPropertyType, int *)
__OFFLOAD_BLAS(GetVersion, int *)
__OFFLOAD_BLAS(SetWorkspace, void *, size_t)
const char *cublasGetStatusName(cublasStatus_t);
const char *cublasGetStatusString(cublasStatus_t);

#define __OFFLOAD_SETTING(_Name, _T) __OFFLOAD_BLAS(Set##_Name, _T) __OFFLOAD_BLAS(Get##_Name, _T *)
__OFFLOAD_SETTING(Stream, cudaStream_t)
__OFFLOAD_SETTING(PointerMode, cublasPointerMode_t)
__OFFLOAD_SETTING(AtomicsMode, cublasAtomicsMode_t)
__OFFLOAD_SETTING(MathMode, cublasMath_t)
__OFFLOAD_SETTING(SmCountTarget, int)

#define __OFFLOAD_COPIES(_Name, ...)                                                               \
  __OFFLOAD_CUBLAS(cublasSet##_Name, __VA_ARGS__)                                                  \
  __OFFLOAD_CUBLAS(cublasGet##_Name, __VA_ARGS__)                                                  \
  __OFFLOAD_CUBLAS(cublasSet##_Name##Async, __VA_ARGS__, cudaStream_t)                             \
  __OFFLOAD_CUBLAS(cublasGet##_Name##Async, __VA_ARGS__, cudaStream_t)
__OFFLOAD_COPIES(Vector, int, int, const void *, int, void *, int)
__OFFLOAD_COPIES(Matrix, int, int, int, const void *, int, void *, int)

#define __OFFLOAD_PRODUCT cublasOperation_t, cublasOperation_t, int, int, int
#define __OFFLOAD_TRIANGLE                                                                         \
  cublasSideMode_t, cublasFillMode_t, cublasOperation_t, cublasDiagType_t, int, int

#define __OFFLOAD_GEMM(_Name, _T)                                                                  \
  __OFFLOAD_BLAS(_Name, __OFFLOAD_PRODUCT, const _T *, const _T *, int, const _T *, int,           \
                 const _T *, _T *, int)
#define __OFFLOAD_GEMMS(_Name, _T)                                                                 \
  __OFFLOAD_GEMM(_Name, _T)                                                                        \
  __OFFLOAD_BLAS(_Name##Batched, __OFFLOAD_PRODUCT, const _T *, const _T *const *, int,            \
                 const _T *const *, int, const _T *, _T *const *, int, int)                        \
  __OFFLOAD_BLAS(_Name##StridedBatched, __OFFLOAD_PRODUCT, const _T *, const _T *, int, long long, \
                 const _T *, int, long long, const _T *, _T *, int, long long, int)

// These are dot and ger for a real type, and with _U as u or c for a complex one.
#define __OFFLOAD_PAIRS(_P, _U, _T)                                                                \
  __OFFLOAD_BLAS(_P##dot##_U, int, const _T *, int, const _T *, int, _T *)                         \
  __OFFLOAD_BLAS(_P##ger##_U, int, int, const _T *, const _T *, int, const _T *, int, _T *, int)

// Where a real type _R is involved too, _In has the letters of a routine that takes one, and _Out
// those of one that gives one.
#define __OFFLOAD_ROUTINES(_P, _Small, _In, _Out, _T, _R)                                          \
  __OFFLOAD_BLAS(_P##axpy, int, const _T *, const _T *, int, _T *, int)                            \
  __OFFLOAD_BLAS(_P##copy, int, const _T *, int, _T *, int)                                        \
  __OFFLOAD_BLAS(_P##swap, int, _T *, int, _T *, int)                                              \
  __OFFLOAD_BLAS(_P##scal, int, const _T *, _T *, int)                                             \
  __OFFLOAD_BLAS(_In##rot, int, _T *, int, _T *, int, const _R *, const _R *)                      \
  __OFFLOAD_BLAS(_Out##nrm2, int, const _T *, int, _R *)                                           \
  __OFFLOAD_BLAS(_Out##asum, int, const _T *, int, _R *)                                           \
  __OFFLOAD_BLAS(I##_Small##amax, int, const _T *, int, int *)                                     \
  __OFFLOAD_BLAS(I##_Small##amin, int, const _T *, int, int *)                                     \
  __OFFLOAD_BLAS(_P##gemv, cublasOperation_t, int, int, const _T *, const _T *, int, const _T *,   \
                 int, const _T *, _T *, int)                                                       \
  __OFFLOAD_BLAS(_P##geam, cublasOperation_t, cublasOperation_t, int, int, const _T *, const _T *, \
                 int, const _T *, const _T *, int, _T *, int)                                      \
  __OFFLOAD_BLAS(_P##syrk, cublasFillMode_t, cublasOperation_t, int, int, const _T *, const _T *,  \
                 int, const _T *, _T *, int)                                                       \
  __OFFLOAD_BLAS(_P##trsm, __OFFLOAD_TRIANGLE, const _T *, const _T *, int, _T *, int)             \
  __OFFLOAD_BLAS(_P##trsmBatched, __OFFLOAD_TRIANGLE, const _T *, const _T *const *, int,          \
                 _T *const *, int, int)                                                            \
  __OFFLOAD_BLAS(_P##getrfBatched, int, _T *const *, int, int *, int *, int)                       \
  __OFFLOAD_BLAS(_P##getrsBatched, cublasOperation_t, int, int, const _T *const *, int,            \
                 const int *, _T *const *, int, int *, int)                                        \
  __OFFLOAD_BLAS(_P##getriBatched, int, const _T *const *, int, const int *, _T *const *, int,     \
                 int *, int)                                                                       \
  __OFFLOAD_GEMMS(_P##gemm, _T)

__OFFLOAD_ROUTINES(S, s, S, S, float, float)
__OFFLOAD_ROUTINES(D, d, D, D, double, double)
__OFFLOAD_ROUTINES(C, c, Cs, Sc, cuComplex, float)
__OFFLOAD_ROUTINES(Z, z, Zd, Dz, cuDoubleComplex, double)
__OFFLOAD_PAIRS(S, , float)
__OFFLOAD_PAIRS(D, , double)
__OFFLOAD_PAIRS(C, u, cuComplex)
__OFFLOAD_PAIRS(C, c, cuComplex)
__OFFLOAD_PAIRS(Z, u, cuDoubleComplex)
__OFFLOAD_PAIRS(Z, c, cuDoubleComplex)
__OFFLOAD_BLAS(Csscal, int, const float *, cuComplex *, int)
__OFFLOAD_BLAS(Zdscal, int, const double *, cuDoubleComplex *, int)
__OFFLOAD_GEMM(Cgemm3m, cuComplex)
__OFFLOAD_GEMM(Zgemm3m, cuDoubleComplex)
#ifdef __OFFLOAD_HAS_HALF
__OFFLOAD_GEMMS(Hgemm, __half)
#endif

__OFFLOAD_BLAS(SgemmEx, __OFFLOAD_PRODUCT, const float *, const void *, cudaDataType, int,
               const void *, cudaDataType, int, const float *, void *, cudaDataType, int)

// Before CUDA 11 the compute type was a cudaDataType. The library tells the two apart by value.
#ifdef __cplusplus
#define __OFFLOAD_OLDER(_Name, ...) extern "C++" cublasStatus_t _Name(__VA_ARGS__) __asm__(#_Name);
#else
#define __OFFLOAD_OLDER(_Name, ...)
#endif
#define __OFFLOAD_EX(_Name, ...)                                                                   \
  __OFFLOAD_BLAS(_Name, __OFFLOAD_PRODUCT, __VA_ARGS__, cublasComputeType_t, cublasGemmAlgo_t)     \
  __OFFLOAD_OLDER(cublas##_Name, cublasHandle_t, __OFFLOAD_PRODUCT, __VA_ARGS__, cudaDataType,     \
                  cublasGemmAlgo_t)
__OFFLOAD_EX(GemmEx, const void *, const void *, cudaDataType, int, const void *, cudaDataType, int,
             const void *, void *, cudaDataType, int)
__OFFLOAD_EX(GemmBatchedEx, const void *, const void *const *, cudaDataType, int,
             const void *const *, cudaDataType, int, const void *, void *const *, cudaDataType, int,
             int)
__OFFLOAD_EX(GemmStridedBatchedEx, const void *, const void *, cudaDataType, int, long long,
             const void *, cudaDataType, int, long long, const void *, void *, cudaDataType, int,
             long long, int)

#include <offload/cublas_missing.h>

#ifdef __cplusplus
}
#endif

#endif
