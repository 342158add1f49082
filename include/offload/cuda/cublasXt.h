// cuBLASXt's general product, of matrices that may be the host's.

#pragma once
#pragma GCC system_header

#include <cublas_v2.h>

typedef struct cublasXtContext *cublasXtHandle_t;

#ifdef __cplusplus
extern "C" {
#endif

cublasStatus_t cublasXtCreate(cublasXtHandle_t *handle);
cublasStatus_t cublasXtDestroy(cublasXtHandle_t handle);
cublasStatus_t cublasXtDeviceSelect(cublasXtHandle_t handle, int nbDevices, int deviceId[]);
cublasStatus_t cublasXtSetBlockDim(cublasXtHandle_t handle, int blockDim);

#define __OFFLOAD_NO_XT(_Name) __OFFLOAD_LACKS(cublasStatus_t, cublasXt##_Name)
#define __OFFLOAD_XT(_P, _T)                                                                       \
  cublasStatus_t cublasXt##_P##gemm(cublasXtHandle_t, cublasOperation_t, cublasOperation_t,        \
                                    size_t, size_t, size_t, const _T *, const _T *, size_t,        \
                                    const _T *, size_t, const _T *, _T *, size_t);                 \
  __OFFLOAD_NO_XT(_P##spmm)                                                                        \
  __OFFLOAD_NO_XT(_P##symm)                                                                        \
  __OFFLOAD_NO_XT(_P##syr2k)                                                                       \
  __OFFLOAD_NO_XT(_P##syrk)                                                                        \
  __OFFLOAD_NO_XT(_P##syrkx) __OFFLOAD_NO_XT(_P##trmm) __OFFLOAD_NO_XT(_P##trsm)
#define __OFFLOAD_NO_HERMITIAN_XT(_Name) __OFFLOAD_NO_XT(C##_Name) __OFFLOAD_NO_XT(Z##_Name)

__OFFLOAD_XT(S, float)
__OFFLOAD_XT(D, double)
__OFFLOAD_XT(C, cuComplex)
__OFFLOAD_XT(Z, cuDoubleComplex)
__OFFLOAD_NO_HERMITIAN_XT(hemm)
__OFFLOAD_NO_HERMITIAN_XT(her2k)
__OFFLOAD_NO_HERMITIAN_XT(herk)
__OFFLOAD_NO_HERMITIAN_XT(herkx)
__OFFLOAD_NO_XT(GetBlockDim)
__OFFLOAD_NO_XT(GetNumBoards)
__OFFLOAD_NO_XT(GetPinningMemMode)
__OFFLOAD_NO_XT(MaxBoards)
__OFFLOAD_NO_XT(SetCpuRatio)
__OFFLOAD_NO_XT(SetCpuRoutine)
__OFFLOAD_NO_XT(SetPinningMemMode)

#ifdef __cplusplus
}
#endif
