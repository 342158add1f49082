// NVTX's ranges and marks, which go on the timeline of OFFLOAD_PROFILE.

#pragma once
#pragma GCC system_header

#include <cuda_runtime.h>

#define NVTX_VERSION 3
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))

typedef uint64_t nvtxRangeId_t;
typedef enum nvtxColorType_t { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB } nvtxColorType_t;
typedef enum nvtxMessageType_t { NVTX_MESSAGE_UNKNOWN, NVTX_MESSAGE_TYPE_ASCII } nvtxMessageType_t;

// The timeline shows only the message.
typedef struct nvtxEventAttributes_v2 {
  uint16_t version, size;
  uint32_t category;
  int32_t colorType;
  uint32_t color;
  int32_t payloadType, reserved0;
  union {
    uint64_t ullValue;
    int64_t llValue;
    double dValue;
  } payload;
  int32_t messageType;
  union {
    const char *ascii;
  } message;
} nvtxEventAttributes_t;

static __inline__ const char *__offload_message(const nvtxEventAttributes_t *__event) {
  return __event && __event->messageType == NVTX_MESSAGE_TYPE_ASCII ? __event->message.ascii : "";
}

static __inline__ int nvtxRangePushA(const char *__name) { return __offloadPushRange(__name); }
static __inline__ int nvtxRangePop(void) { return __offloadPopRange(); }
static __inline__ nvtxRangeId_t nvtxRangeStartA(const char *__name) {
  return __offloadStartRange(__name);
}
static __inline__ void nvtxRangeEnd(nvtxRangeId_t __range) { __offloadEndRange(__range); }
static __inline__ void nvtxMarkA(const char *__name) { nvtxRangeEnd(nvtxRangeStartA(__name)); }

static __inline__ int nvtxRangePushEx(const nvtxEventAttributes_t *__event) {
  return nvtxRangePushA(__offload_message(__event));
}
static __inline__ nvtxRangeId_t nvtxRangeStartEx(const nvtxEventAttributes_t *__event) {
  return nvtxRangeStartA(__offload_message(__event));
}
static __inline__ void nvtxMarkEx(const nvtxEventAttributes_t *__event) {
  nvtxMarkA(__offload_message(__event));
}

// NVTX lets a tool ignore names, and the timeline does.
static __inline__ void nvtxNameCategoryA(uint32_t __category, const char *__name) {}
static __inline__ void nvtxNameCudaDeviceA(int __device, const char *__name) {}
static __inline__ void nvtxNameCudaEventA(cudaEvent_t __event, const char *__name) {}
static __inline__ void nvtxNameCudaStreamA(cudaStream_t __stream, const char *__name) {}
static __inline__ void nvtxNameOsThreadA(uint32_t __id, const char *__name) {}

#define nvtxMark nvtxMarkA
#define nvtxNameCategory nvtxNameCategoryA
#define nvtxNameCudaDevice nvtxNameCudaDeviceA
#define nvtxNameCudaEvent nvtxNameCudaEventA
#define nvtxNameCudaStream nvtxNameCudaStreamA
#define nvtxNameOsThread nvtxNameOsThreadA
#define nvtxRangePush nvtxRangePushA
#define nvtxRangeStart nvtxRangeStartA
