// NVTX's ranges and marks, which go on the timeline of OFFLOAD_PROFILE.

#pragma once
#pragma GCC system_header

#include <cuda_runtime.h>

#define NVTX_VERSION 3
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))

typedef uint64_t nvtxRangeId_t;
typedef struct nvtxDomainRegistration_st *nvtxDomainHandle_t;
typedef struct nvtxStringRegistration_st *nvtxStringHandle_t;
typedef enum nvtxColorType_t { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB } nvtxColorType_t;
typedef enum nvtxMessageType_t {
  NVTX_MESSAGE_UNKNOWN,
  NVTX_MESSAGE_TYPE_ASCII,
  NVTX_MESSAGE_TYPE_UNICODE,
  NVTX_MESSAGE_TYPE_REGISTERED,
} nvtxMessageType_t;
typedef enum nvtxPayloadType_t {
  NVTX_PAYLOAD_UNKNOWN,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT64,
  NVTX_PAYLOAD_TYPE_INT64,
  NVTX_PAYLOAD_TYPE_DOUBLE,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT32,
  NVTX_PAYLOAD_TYPE_INT32,
  NVTX_PAYLOAD_TYPE_FLOAT,
} nvtxPayloadType_t;

typedef union nvtxMessageValue_t {
  const char *ascii;
  const wchar_t *unicode;
  nvtxStringHandle_t registered;
} nvtxMessageValue_t;

// The timeline shows only the message, and that only if it is of `char`.
typedef struct nvtxEventAttributes_v2 {
  uint16_t version, size;
  uint32_t category;
  int32_t colorType;
  uint32_t color;
  int32_t payloadType, reserved0;
  union payload_t {
    uint64_t ullValue;
    int64_t llValue;
    double dValue;
    uint32_t uiValue;
    int32_t iValue;
    float fValue;
  } payload;
  int32_t messageType;
  nvtxMessageValue_t message;
} nvtxEventAttributes_t;

static __inline__ const char *__offload_message(const nvtxEventAttributes_t *__event) {
  // A registered string's handle is its text.
  const int __has_text = __event && (__event->messageType == NVTX_MESSAGE_TYPE_ASCII ||
                                     __event->messageType == NVTX_MESSAGE_TYPE_REGISTERED);
  return __has_text && __event->message.ascii ? __event->message.ascii : "";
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

// The timeline has one domain. NVTX has no call that frees a registered string.
static __inline__ nvtxDomainHandle_t nvtxDomainCreateA(const char *__name) { return NULL; }
static __inline__ nvtxDomainHandle_t nvtxDomainCreateW(const wchar_t *__name) { return NULL; }
static __inline__ void nvtxDomainDestroy(nvtxDomainHandle_t __domain) {}
static __inline__ nvtxStringHandle_t nvtxDomainRegisterStringA(nvtxDomainHandle_t __domain,
                                                               const char *__text) {
  return (nvtxStringHandle_t)(__text ? __builtin_strdup(__text) : NULL);
}
static __inline__ nvtxStringHandle_t nvtxDomainRegisterStringW(nvtxDomainHandle_t __domain,
                                                               const wchar_t *__text) {
  return NULL;
}
static __inline__ int nvtxDomainRangePushEx(nvtxDomainHandle_t __domain,
                                            const nvtxEventAttributes_t *__event) {
  return nvtxRangePushEx(__event);
}
static __inline__ int nvtxDomainRangePop(nvtxDomainHandle_t __domain) { return nvtxRangePop(); }
static __inline__ nvtxRangeId_t nvtxDomainRangeStartEx(nvtxDomainHandle_t __domain,
                                                       const nvtxEventAttributes_t *__event) {
  return nvtxRangeStartEx(__event);
}
static __inline__ void nvtxDomainRangeEnd(nvtxDomainHandle_t __domain, nvtxRangeId_t __range) {
  nvtxRangeEnd(__range);
}
static __inline__ void nvtxDomainMarkEx(nvtxDomainHandle_t __domain,
                                        const nvtxEventAttributes_t *__event) {
  nvtxMarkEx(__event);
}

// NVTX lets a tool ignore names, and the timeline does.
static __inline__ void nvtxDomainNameCategoryA(nvtxDomainHandle_t __domain, uint32_t __category,
                                               const char *__name) {}
static __inline__ void nvtxDomainNameCategoryW(nvtxDomainHandle_t __domain, uint32_t __category,
                                               const wchar_t *__name) {}
static __inline__ void nvtxNameCategoryA(uint32_t __category, const char *__name) {}
static __inline__ void nvtxNameCudaDeviceA(int __device, const char *__name) {}
static __inline__ void nvtxNameCudaEventA(cudaEvent_t __event, const char *__name) {}
static __inline__ void nvtxNameCudaStreamA(cudaStream_t __stream, const char *__name) {}
static __inline__ void nvtxNameOsThreadA(uint32_t __id, const char *__name) {}

#define nvtxDomainCreate nvtxDomainCreateA
#define nvtxDomainRegisterString nvtxDomainRegisterStringA
#define nvtxMark nvtxMarkA
#define nvtxNameCategory nvtxNameCategoryA
#define nvtxNameCudaDevice nvtxNameCudaDeviceA
#define nvtxNameCudaEvent nvtxNameCudaEventA
#define nvtxNameCudaStream nvtxNameCudaStreamA
#define nvtxNameOsThread nvtxNameOsThreadA
#define nvtxRangePush nvtxRangePushA
#define nvtxRangeStart nvtxRangeStartA
