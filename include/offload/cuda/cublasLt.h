// cuBLASLt: products with an epilogue. The attributes that are listed here are those that we have.

#pragma once
#pragma GCC system_header

#include <cublas_api.h>
#include <stdio.h>

typedef struct cublasLtContext *cublasLtHandle_t;
typedef struct cublasLtMatrixLayoutOpaque_t *cublasLtMatrixLayout_t;
typedef struct cublasLtMatmulDescOpaque_t *cublasLtMatmulDesc_t;
typedef struct cublasLtMatmulPreferenceOpaque_t *cublasLtMatmulPreference_t;

typedef struct {
  uint64_t data[8];
} cublasLtMatmulAlgo_t;

typedef struct {
  cublasLtMatmulAlgo_t algo;
  size_t workspaceSize;
  cublasStatus_t state;
  float wavesCount;
  int reserved[4];
} cublasLtMatmulHeuristicResult_t;

typedef enum {
  CUBLASLT_POINTER_MODE_HOST = 0,
  CUBLASLT_POINTER_MODE_DEVICE = 1
} cublasLtPointerMode_t;

typedef enum { CUBLASLT_ORDER_COL = 0, CUBLASLT_ORDER_ROW = 1 } cublasLtOrder_t;

typedef enum {
  CUBLASLT_EPILOGUE_DEFAULT = 1,
  CUBLASLT_EPILOGUE_RELU = 2,
  CUBLASLT_EPILOGUE_BIAS = 4,
  CUBLASLT_EPILOGUE_RELU_BIAS = 6,
  CUBLASLT_EPILOGUE_GELU = 32,
  CUBLASLT_EPILOGUE_GELU_BIAS = 36,
  CUBLASLT_EPILOGUE_GELU_AUX = 160,
  CUBLASLT_EPILOGUE_GELU_AUX_BIAS = 164,
  CUBLASLT_EPILOGUE_DGELU = 192,
  CUBLASLT_EPILOGUE_BGRADA = 256,
  CUBLASLT_EPILOGUE_BGRADB = 512,
  // These five are refused when they are used.
  CUBLASLT_EPILOGUE_RELU_AUX = 130,
  CUBLASLT_EPILOGUE_RELU_AUX_BIAS = 134,
  CUBLASLT_EPILOGUE_DRELU = 136,
  CUBLASLT_EPILOGUE_DRELU_BGRAD = 152,
  CUBLASLT_EPILOGUE_DGELU_BGRAD = 208
} cublasLtEpilogue_t;

typedef enum {
  CUBLASLT_MATRIX_LAYOUT_TYPE = 0,
  CUBLASLT_MATRIX_LAYOUT_ORDER = 1,
  CUBLASLT_MATRIX_LAYOUT_ROWS = 2,
  CUBLASLT_MATRIX_LAYOUT_COLS = 3,
  CUBLASLT_MATRIX_LAYOUT_LD = 4,
  CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT = 5,
  CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET = 6
} cublasLtMatrixLayoutAttribute_t;

typedef enum {
  CUBLASLT_MATMUL_DESC_COMPUTE_TYPE = 0,
  CUBLASLT_MATMUL_DESC_SCALE_TYPE = 1,
  CUBLASLT_MATMUL_DESC_POINTER_MODE = 2,
  CUBLASLT_MATMUL_DESC_TRANSA = 3,
  CUBLASLT_MATMUL_DESC_TRANSB = 4,
  CUBLASLT_MATMUL_DESC_TRANSC = 5,
  CUBLASLT_MATMUL_DESC_EPILOGUE = 7,
  CUBLASLT_MATMUL_DESC_BIAS_POINTER = 8,
  CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE = 10,
  CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER = 11,
  CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD = 12,
  CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE = 13,
  CUBLASLT_MATMUL_DESC_SM_COUNT_TARGET = 15,
  CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_DATA_TYPE = 22,
  CUBLASLT_MATMUL_DESC_FAST_ACCUM = 25,
  CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE = 26
} cublasLtMatmulDescAttributes_t;

typedef enum {
  CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES = 1,
  CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES = 5,
  CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES = 6,
  CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES = 7,
  CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES = 8
} cublasLtMatmulPreferenceAttributes_t;

#ifdef __cplusplus
extern "C" {
#endif

cublasStatus_t cublasLtCreate(cublasLtHandle_t *handle);
cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle);
size_t cublasLtGetVersion(void);
cublasStatus_t cublasLtGetProperty(libraryPropertyType type, int *value);
const char *cublasLtGetStatusName(cublasStatus_t status) __asm__("cublasGetStatusName");
const char *cublasLtGetStatusString(cublasStatus_t status) __asm__("cublasGetStatusString");

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t *layout, cudaDataType type,
                                          uint64_t rows, uint64_t cols, int64_t ld);
cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t *desc, cublasComputeType_t computeType,
                                        cudaDataType_t scaleType);
cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t *preference);

#define __OFFLOAD_DESCRIPTOR(_Name, _Attribute)                                                    \
  cublasStatus_t _Name##Destroy(_Name##_t descriptor);                                             \
  cublasStatus_t _Name##SetAttribute(_Name##_t descriptor, _Attribute attr, const void *buf,       \
                                     size_t sizeInBytes);                                          \
  cublasStatus_t _Name##GetAttribute(_Name##_t descriptor, _Attribute attr, void *buf,             \
                                     size_t sizeInBytes, size_t *sizeWritten);
__OFFLOAD_DESCRIPTOR(cublasLtMatrixLayout, cublasLtMatrixLayoutAttribute_t)
__OFFLOAD_DESCRIPTOR(cublasLtMatmulDesc, cublasLtMatmulDescAttributes_t)
__OFFLOAD_DESCRIPTOR(cublasLtMatmulPreference, cublasLtMatmulPreferenceAttributes_t)

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(
    cublasLtHandle_t handle, cublasLtMatmulDesc_t desc, cublasLtMatrixLayout_t Adesc,
    cublasLtMatrixLayout_t Bdesc, cublasLtMatrixLayout_t Cdesc, cublasLtMatrixLayout_t Ddesc,
    cublasLtMatmulPreference_t preference, int requestedAlgoCount,
    cublasLtMatmulHeuristicResult_t heuristicResultsArray[], int *returnAlgoCount);

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t desc, const void *alpha,
                              const void *A, cublasLtMatrixLayout_t Adesc, const void *B,
                              cublasLtMatrixLayout_t Bdesc, const void *beta, const void *C,
                              cublasLtMatrixLayout_t Cdesc, void *D, cublasLtMatrixLayout_t Ddesc,
                              const cublasLtMatmulAlgo_t *algo, void *workspace,
                              size_t workspaceSizeInBytes, cudaStream_t stream);

__OFFLOAD_LACKS(cublasStatus_t, cublasLtGetCudartVersion)
__OFFLOAD_LACKS(cublasStatus_t, cublasLtHeuristicsCacheGetCapacity)
__OFFLOAD_LACKS(cublasStatus_t, cublasLtHeuristicsCacheSetCapacity)
__OFFLOAD_LACKS(cublasStatus_t, cublasLtDisableCpuInstructionsSetMask)
__OFFLOAD_LACKS(cublasStatus_t, cublasLtMatrixTransform)
__OFFLOAD_LACKS(cublasStatus_t, cublasLtMatrixLayoutInit)
__OFFLOAD_LACKS(cublasStatus_t, cublasLtMatmulDescInit)
__OFFLOAD_LACKS(cublasStatus_t, cublasLtMatrixTransformDescInit)
__OFFLOAD_LACKS(cublasStatus_t, cublasLtMatrixTransformDescCreate)
__OFFLOAD_LACKS(cublasStatus_t, cublasLtMatrixTransformDescDestroy)
__OFFLOAD_LACKS(cublasStatus_t, cublasLtMatrixTransformDescSetAttribute)
__OFFLOAD_LACKS(cublasStatus_t, cublasLtMatrixTransformDescGetAttribute)
__OFFLOAD_LACKS(cublasStatus_t, cublasLtMatmulPreferenceInit)
__OFFLOAD_LACKS(cublasStatus_t, cublasLtMatmulAlgoGetIds)
__OFFLOAD_LACKS(cublasStatus_t, cublasLtMatmulAlgoInit)
__OFFLOAD_LACKS(cublasStatus_t, cublasLtMatmulAlgoCheck)
__OFFLOAD_LACKS(cublasStatus_t, cublasLtMatmulAlgoCapGetAttribute)
__OFFLOAD_LACKS(cublasStatus_t, cublasLtMatmulAlgoConfigSetAttribute)
__OFFLOAD_LACKS(cublasStatus_t, cublasLtMatmulAlgoConfigGetAttribute)
__OFFLOAD_LACKS(cublasStatus_t, cublasLtLoggerSetCallback)
__OFFLOAD_LACKS(cublasStatus_t, cublasLtLoggerSetFile)
__OFFLOAD_LACKS(cublasStatus_t, cublasLtLoggerOpenFile)
__OFFLOAD_LACKS(cublasStatus_t, cublasLtLoggerSetLevel)
__OFFLOAD_LACKS(cublasStatus_t, cublasLtLoggerSetMask)
__OFFLOAD_LACKS(cublasStatus_t, cublasLtLoggerForceDisable)

#ifdef __cplusplus
}
#endif
