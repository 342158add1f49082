// Generated from api-spec/ by `cargo xtask gen`. Do not edit.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// What liboffload adds to LLVM's offload API, at any level.

#pragma once

#ifndef OL_API_LEVEL
#include "OffloadAPI.h"
#endif

/// A handle is not a live context or is the wrong one.
#define OLX_ERRC_INVALID_CONTEXT ((ol_errc_t)0x10000)

/// `bool`: Whether kernels can use `float`.
#define OLX_DEVICE_INFO_SINGLE_FP_SUPPORT ((ol_device_info_t)0x1d)

/// `bool`: Whether kernels can use `double`.
#define OLX_DEVICE_INFO_DOUBLE_FP_SUPPORT ((ol_device_info_t)0x1e)

/// `bool`: Whether it has arithmetic on 16-bit floats.
#define OLX_DEVICE_INFO_HALF_FP_SUPPORT ((ol_device_info_t)0x1f)

/// `bool`: Whether it runs cooperative launches.
#define OLX_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT ((ol_device_info_t)0x20)

/// `uint32_t`: The lanes in a warp.
#define OLX_DEVICE_INFO_WARP_SIZE ((ol_device_info_t)0x10000)

/// `char[]`: The instruction set of its kernels such as `avx2` or `sm_90`.
#define OLX_DEVICE_INFO_ARCHITECTURE ((ol_device_info_t)0x10001)

/// `uint8_t[]`: The 16 bytes by which Vulkan and OpenGL know it. Zero if they do not.
#define OLX_DEVICE_INFO_UUID ((ol_device_info_t)0x10002)

/// `ol_dimensions_t`: The most groups in each dimension of a launch. An AMD GPU also has a
/// limit on threads, which is `MAX_WORK_SIZE_PER_DIMENSION`.
#define OLX_DEVICE_INFO_MAX_GROUPS_PER_DIMENSION ((ol_device_info_t)0x10003)

/// `uint32_t`: Devices of one platform may share a context if this is equal. It always is.
#define OLX_DEVICE_INFO_DRIVER_ID ((ol_device_info_t)0x10004)

/// `uint64_t`: The bytes of its memory that nobody uses now. Asking starts a GPU, and is
/// `UNSUPPORTED` with a ROCr that cannot say.
#define OLX_DEVICE_INFO_FREE_MEM_SIZE ((ol_device_info_t)0x10005)

/// `uint64_t`: Its second-level cache in bytes. Zero if that is unknown.
#define OLX_DEVICE_INFO_CACHE_SIZE ((ol_device_info_t)0x10006)

/// `uint32_t`: The width of its memory bus in bits. Zero if that is unknown.
#define OLX_DEVICE_INFO_MEMORY_BUS_WIDTH ((ol_device_info_t)0x10007)

/// `uint32_t`: The most threads that one compute unit runs at once.
#define OLX_DEVICE_INFO_MAX_THREADS_PER_COMPUTE_UNIT ((ol_device_info_t)0x10008)

/// `uint32_t`: Its PCI domain, bus, device and function, in 16, 8, 5 and 3 bits from the
/// top. Zero for a CPU.
#define OLX_DEVICE_INFO_PCI_ADDRESS ((ol_device_info_t)0x10009)

/// The platform of the CPU device.
#define OLX_PLATFORM_BACKEND_CPU ((ol_platform_backend_t)0x10000)

/// `char[]`: Why it has no devices. Empty if it has some.
#define OLX_PLATFORM_INFO_ABSENCE_REASON ((ol_platform_info_t)0x10000)

/// `char[]`: The API that its native handles belong to: `cuda_driver` or `hsa`, or `host`
/// where there are none.
#define OLX_PLATFORM_INFO_RUNTIME_NAME ((ol_platform_info_t)0x10001)

/// `char[]`: How a kernel runs: `native` on a GPU, `vector` or `reference` on a CPU, or
/// `function` for a plain function.
#define OLX_SYMBOL_INFO_KERNEL_EXECUTOR ((ol_symbol_info_t)0x10000)

/// `char[]`: Its name as the linker sees it.
#define OLX_SYMBOL_INFO_NAME ((ol_symbol_info_t)0x10001)

/// `char[]`: Its name as C++ spells it, with a kernel's parameter types. For C the same as
/// the name.
#define OLX_SYMBOL_INFO_SOURCE_NAME ((ol_symbol_info_t)0x10002)

/// `size_t[]`: Where each parameter starts among the arguments. The size of the array gives
/// their number.
#define OLX_SYMBOL_INFO_KERNEL_PARAMETER_OFFSETS ((ol_symbol_info_t)0x10003)

/// `size_t[]`: The size of each parameter in bytes.
#define OLX_SYMBOL_INFO_KERNEL_PARAMETER_SIZES ((ol_symbol_info_t)0x10004)

/// `size_t`: The bytes of shared memory that a kernel declares.
#define OLX_SYMBOL_INFO_KERNEL_STATIC_SHARED_SIZE ((ol_symbol_info_t)0x10005)

/// `uint32_t`: The most threads in a group of a kernel.
#define OLX_SYMBOL_INFO_KERNEL_MAX_GROUP_SIZE ((ol_symbol_info_t)0x10006)

/// `ol_context_handle_t`: Its context.
#define OLX_QUEUE_INFO_CONTEXT ((ol_queue_info_t)0x10000)

/// An `olx_init_args_t` that selects every backend.
#define OLX_INIT_ARGS_INIT {sizeof(olx_init_args_t), 0, NULL}

/// The `olx_kernel_launch_prop_t` that ends a list.
#define OLX_KERNEL_LAUNCH_PROP_END {OLX_KERNEL_LAUNCH_PROP_TYPE_NONE, NULL}

#ifdef __cplusplus
extern "C" {
#endif

/// A tool's callback. Valid until `olxUnsubscribe` or the last `olShutDown`.
typedef struct olx_subscription_impl_t *olx_subscription_handle_t;

/// The properties of a context.
typedef enum olx_context_info_t {
  /// `size_t`: How many devices it has.
  OLX_CONTEXT_INFO_NUM_DEVICES = 0,
  /// `ol_device_handle_t[]`: Its devices. The default context gives those that have been
  /// listed.
  OLX_CONTEXT_INFO_DEVICES = 1,
  /// `ol_platform_handle_t`: Their platform. Null for the default context.
  OLX_CONTEXT_INFO_PLATFORM = 2,
  OLX_CONTEXT_INFO_FORCE_UINT32 = 0x7fffffff
} olx_context_info_t;

/// A size that a device sets aside for its kernels.
typedef enum olx_device_limit_t {
  /// The bytes of each thread's stack.
  OLX_DEVICE_LIMIT_STACK_SIZE = 65536,
  /// The bytes that their `malloc` can give out.
  OLX_DEVICE_LIMIT_HEAP_SIZE = 65537,
  OLX_DEVICE_LIMIT_FORCE_UINT32 = 0x7fffffff
} olx_device_limit_t;

/// How work on a device has failed.
typedef enum olx_failure_kind_t {
  /// It has not.
  OLX_FAILURE_KIND_NONE = 65536,
  /// A kernel used an address that it cannot reach.
  OLX_FAILURE_KIND_ADDRESS = 65537,
  /// A kernel's assertion failed. An AMD GPU reports that as `OTHER`.
  OLX_FAILURE_KIND_ASSERTION = 65538,
  /// A trap, a finding of the checker, or any other fault.
  OLX_FAILURE_KIND_OTHER = 65539,
  OLX_FAILURE_KIND_FORCE_UINT32 = 0x7fffffff
} olx_failure_kind_t;

/// The options of an event.
typedef enum olx_event_flags_t {
  /// An ordinary event.
  OLX_EVENT_FLAGS_NONE = 0,
  /// It notes the time at which it completes.
  OLX_EVENT_FLAGS_ENABLE_PROFILING = 1,
  OLX_EVENT_FLAGS_FORCE_UINT32 = 0x7fffffff
} olx_event_flags_t;

/// Who destroys a native object that the library has been given.
typedef enum olx_ownership_t {
  /// The caller, once the handle is destroyed.
  OLX_OWNERSHIP_BORROWED = 65536,
  /// The library, if the call succeeds.
  OLX_OWNERSHIP_TRANSFERRED = 65537,
  OLX_OWNERSHIP_FORCE_UINT32 = 0x7fffffff
} olx_ownership_t;

/// What a file descriptor stands for.
typedef enum olx_external_memory_t {
  /// What `olxMemExport` gives on the same backend: CUDA virtual memory, a dma-buf, or on a
  /// CPU any file that can be mapped.
  OLX_EXTERNAL_MEMORY_EXPORTED = 65536,
  /// Memory that Vulkan exported with `VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT`, and
  /// that is no dedicated allocation.
  OLX_EXTERNAL_MEMORY_OPAQUE_FD = 65537,
  /// The same for a dedicated allocation, which is one made with
  /// `VkMemoryDedicatedAllocateInfo`.
  OLX_EXTERNAL_MEMORY_OPAQUE_FD_DEDICATED = 65538,
  OLX_EXTERNAL_MEMORY_FORCE_UINT32 = 0x7fffffff
} olx_external_memory_t;

/// The options of a launch.
typedef enum olx_kernel_launch_prop_type_t {
  /// Ends a list.
  OLX_KERNEL_LAUNCH_PROP_TYPE_NONE = 0,
  /// `data` points to a `bool`. If true, all groups run at once and may wait for each other.
  OLX_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE = 1,
  OLX_KERNEL_LAUNCH_PROP_TYPE_FORCE_UINT32 = 0x7fffffff
} olx_kernel_launch_prop_type_t;

/// The options of `olxMemRegister` and `olxMemUnregister`.
typedef enum olx_memory_register_flag_t {
  /// Pin the range.
  OLX_MEMORY_REGISTER_FLAG_LOCK_MEMORY = 1,
  /// Has no effect. A range is always unpinned with its last reference.
  OLX_MEMORY_REGISTER_FLAG_UNLOCK_MEMORY = 2,
  OLX_MEMORY_REGISTER_FLAG_FORCE_UINT32 = 0x7fffffff
} olx_memory_register_flag_t;

/// Where a prefetch moves memory.
typedef enum olx_mem_migration_flag_t {
  /// To the queue's device.
  OLX_MEM_MIGRATION_FLAG_HOST_TO_DEVICE = 1,
  /// To the host. It outranks the other.
  OLX_MEM_MIGRATION_FLAG_DEVICE_TO_HOST = 2,
  OLX_MEM_MIGRATION_FLAG_FORCE_UINT32 = 0x7fffffff
} olx_mem_migration_flag_t;

/// What an address is in.
typedef enum olx_address_kind_t {
  /// Ordinary host memory, or none at all.
  OLX_ADDRESS_KIND_UNKNOWN = 65536,
  /// A host allocation, or a range that is registered and pinned.
  OLX_ADDRESS_KIND_PINNED = 65537,
  /// A device allocation, a program's variable, or GPU memory of another library.
  OLX_ADDRESS_KIND_DEVICE = 65538,
  /// A managed allocation.
  OLX_ADDRESS_KIND_MANAGED = 65539,
  OLX_ADDRESS_KIND_FORCE_UINT32 = 0x7fffffff
} olx_address_kind_t;

/// What a record is about. Later releases may add more, which a tool should ignore.
typedef enum olx_tool_operation_t {
  /// A device has become available.
  OLX_TOOL_OPERATION_DEVICE_START = 65536,
  /// The last `olShutDown` ends a device. Its handle works until the `END`.
  OLX_TOOL_OPERATION_DEVICE_END = 65537,
  /// An image, at `Source` with `Size` bytes, is loaded.
  OLX_TOOL_OPERATION_PROGRAM_LOAD = 65538,
  /// A program is destroyed.
  OLX_TOOL_OPERATION_PROGRAM_UNLOAD = 65539,
  /// Memory is allocated or imported.
  OLX_TOOL_OPERATION_ALLOCATE = 65540,
  /// Memory is freed.
  OLX_TOOL_OPERATION_FREE = 65541,
  /// Memory is adopted.
  OLX_TOOL_OPERATION_ADOPT = 65542,
  /// Adopted memory is given up.
  OLX_TOOL_OPERATION_DISOWN = 65543,
  /// A range is registered.
  OLX_TOOL_OPERATION_REGISTER = 65544,
  /// A registration is undone. `Address` and `Size` are the whole range's.
  OLX_TOOL_OPERATION_UNREGISTER = 65545,
  /// Bytes are copied from `Source` to `Address`.
  OLX_TOOL_OPERATION_COPY = 65546,
  /// Memory is filled.
  OLX_TOOL_OPERATION_FILL = 65547,
  /// A kernel is launched.
  OLX_TOOL_OPERATION_LAUNCH = 65548,
  /// A host function is launched.
  OLX_TOOL_OPERATION_HOST_FUNCTION = 65549,
  /// The caller waits for an event, or else a queue, or else a device.
  OLX_TOOL_OPERATION_WAIT = 65550,
  /// A queue is made.
  OLX_TOOL_OPERATION_QUEUE_CREATE = 65551,
  /// A queue is destroyed.
  OLX_TOOL_OPERATION_QUEUE_DESTROY = 65552,
  /// An event is made.
  OLX_TOOL_OPERATION_EVENT_CREATE = 65553,
  /// An event is destroyed.
  OLX_TOOL_OPERATION_EVENT_DESTROY = 65554,
  /// The program reports a range of time, which began at `StartTime`. Its name is the string
  /// at `Source`.
  OLX_TOOL_OPERATION_RANGE = 65555,
  OLX_TOOL_OPERATION_FORCE_UINT32 = 0x7fffffff
} olx_tool_operation_t;

/// When a record is delivered.
typedef enum olx_tool_phase_t {
  /// Before the call does anything, on its thread.
  OLX_TOOL_PHASE_BEGIN = 65536,
  /// Before the call returns, on its thread.
  OLX_TOOL_PHASE_END = 131072,
  /// Some time after a copy, fill, launch or host function has run, on any thread. Asking for
  /// it puts two profiling events around each.
  OLX_TOOL_PHASE_EXECUTED = 262144,
  OLX_TOOL_PHASE_FORCE_UINT32 = 0x7fffffff
} olx_tool_phase_t;

/// A set of `olx_mem_migration_flag_t`.
typedef uint32_t olx_mem_migration_flags_t;

/// A set of `olx_tool_phase_t`.
typedef uint32_t olx_tool_phases_t;

/// The options of `olxInit`.
typedef struct olx_init_args_t {
  /// The size of this struct.
  size_t Size;
  /// How many backends are chosen. Zero chooses all.
  uint32_t NumPlatforms;
  /// The backends. The array is not kept.
  const ol_platform_backend_t *Platforms;
} olx_init_args_t;

/// One option of a launch.
typedef struct olx_kernel_launch_prop_t {
  /// Which.
  olx_kernel_launch_prop_type_t type;
  /// Its value.
  void *data;
} olx_kernel_launch_prop_t;

/// What the library knows of an address.
typedef struct olx_address_info_t {
  /// What it is in. If that is unknown the other fields are null.
  olx_address_kind_t Kind;
  /// The device that the memory was made or pinned for.
  ol_device_handle_t Device;
  /// The address at which that device sees the byte.
  void *DevicePtr;
} olx_address_info_t;

/// One phase of an operation. Fields that do not apply are zero, and pointers are valid
/// during the callback.
typedef struct olx_tool_record_t {
  /// The size of this struct, which later releases may extend.
  size_t StructSize;
  /// What is done.
  olx_tool_operation_t Operation;
  /// How far it has got.
  olx_tool_phase_t Phase;
  /// The same in all phases of one operation, and in no other of the process.
  uint64_t CorrelationId;
  /// When the call began, or for `EXECUTED` the device began, in nanoseconds of
  /// `CLOCK_MONOTONIC`.
  uint64_t StartTime;
  /// When that ended.
  uint64_t EndTime;
  /// The API function that was called.
  const char *Function;
  /// What a `WithCodeLoc` call passed. Null for `EXECUTED`.
  const ol_code_location_t *CodeLocation;
  /// At the `END`, how the call failed.
  ol_errc_t Error;
  /// The device that does the work, or holds the memory or the object.
  ol_device_handle_t Device;
  /// The queue. What a call makes is set at its `END`.
  ol_queue_handle_t Queue;
  /// The event.
  ol_event_handle_t Event;
  /// The program.
  ol_program_handle_t Program;
  /// The kernel.
  ol_symbol_handle_t Kernel;
  /// Its name as C++ spells it.
  const char *KernelName;
  /// Its grid.
  const ol_kernel_launch_size_args_t *LaunchSize;
  /// The memory.
  const void *Address;
  /// What is read.
  const void *Source;
  /// The number of bytes.
  size_t Size;
  /// In a copy or fill, the device whose own or managed memory `Address` is in. Null for host
  /// memory, pinned or not.
  ol_device_handle_t AddressDevice;
  /// The same for `Source`.
  ol_device_handle_t SourceDevice;
} olx_tool_record_t;

/// Serves a call from a kernel through LLVM's RPC protocol.
typedef uint32_t (*olx_platform_rpc_cb_t)(void *Port, uint32_t NumLanes);

/// Visits a platform. Returns false to stop.
typedef bool (*olx_platform_iterate_cb_t)(ol_platform_handle_t Platform, void *UserData);

/// Visits a symbol. Returns false to stop.
typedef bool (*olx_symbol_iterate_cb_t)(ol_symbol_handle_t Symbol, void *UserData);

/// Receives a record. It may be called on several threads at once, and its own API calls
/// are not reported.
typedef void (*olx_tool_cb_t)(const olx_tool_record_t *Record, void *UserData);

/// Starts the library with some backends, or counts one more user of it. No other driver is
/// opened until a later call chooses it too. The CPU device and the host device are always
/// there.
///
/// @param InitArgs The options. Null chooses every backend.
/// @retval OL_ERRC_INVALID_SIZE Its `Size` is too small.
/// @retval OL_ERRC_INVALID_NULL_POINTER Its `Platforms` is null but `NumPlatforms` is not
/// zero.
/// @retval OL_ERRC_INVALID_ENUMERATION A backend is unknown.
/// @retval OL_ERRC_INVALID_VALUE `OFFLOAD_TOOLS` or `OFFLOAD_PROFILE` names a file that
/// cannot be used.
OL_APIEXPORT ol_result_t OL_APICALL olxInit(const olx_init_args_t *InitArgs);

/// `olxInit`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxInitWithCodeLoc(const olx_init_args_t *InitArgs,
                                                       ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxInit`.
typedef struct olx_init_params_t {
  const olx_init_args_t **pInitArgs;
} olx_init_params_t;

/// Makes an empty context.
///
/// @param DevicesCount How many devices it has.
/// @param Devices The devices. The array is copied.
/// @param Context Receives the context.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_SIZE `DevicesCount` is zero.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Devices` is null. `Context` is null.
/// @retval OL_ERRC_INVALID_NULL_HANDLE One of `Devices` is null.
/// @retval OL_ERRC_INVALID_DEVICE One of `Devices` is not live. The devices are of several
/// platforms.
OL_APIEXPORT ol_result_t OL_APICALL olxCreateContext(size_t DevicesCount,
                                                     ol_device_handle_t *Devices,
                                                     ol_context_handle_t *Context);

/// `olxCreateContext`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxCreateContextWithCodeLoc(size_t DevicesCount,
                                                                ol_device_handle_t *Devices,
                                                                ol_context_handle_t *Context,
                                                                ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxCreateContext`.
typedef struct olx_create_context_params_t {
  size_t *pDevicesCount;
  ol_device_handle_t **pDevices;
  ol_context_handle_t **pContext;
} olx_create_context_params_t;

/// Waits for the work in a context's queues, destroyed ones too. Then releases it, with the
/// queues, programs and allocations that it still owns.
///
/// @param Context The context.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Context` is null.
/// @retval OLX_ERRC_INVALID_CONTEXT `Context` is not live. It is the default context, or
/// the caller is a host function that its work waits for.
OL_APIEXPORT ol_result_t OL_APICALL olxDestroyContext(ol_context_handle_t Context);

/// `olxDestroyContext`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxDestroyContextWithCodeLoc(ol_context_handle_t Context,
                                                                 ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxDestroyContext`.
typedef struct olx_destroy_context_params_t {
  ol_context_handle_t *pContext;
} olx_destroy_context_params_t;

/// Gives the context of the calls that take none. It has every device, and work in any
/// context may use its memory and programs.
///
/// @param Context Receives the context.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Context` is null.
OL_APIEXPORT ol_result_t OL_APICALL olxGetDefaultContext(ol_context_handle_t *Context);

/// `olxGetDefaultContext`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL
olxGetDefaultContextWithCodeLoc(ol_context_handle_t *Context, ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxGetDefaultContext`.
typedef struct olx_get_default_context_params_t {
  ol_context_handle_t **pContext;
} olx_get_default_context_params_t;

/// Reads a property of a context.
///
/// @param Context The context.
/// @param PropName The property.
/// @param PropSize The size of the buffer.
/// @param PropValue Receives the value.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_SIZE `PropSize` is zero. The value does not fit. Nothing is
/// written.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Context` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `PropValue` is null.
/// @retval OLX_ERRC_INVALID_CONTEXT `Context` is not live.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is unknown.
OL_APIEXPORT ol_result_t OL_APICALL olxGetContextInfo(ol_context_handle_t Context,
                                                      olx_context_info_t PropName, size_t PropSize,
                                                      void *PropValue);

/// `olxGetContextInfo`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxGetContextInfoWithCodeLoc(ol_context_handle_t Context,
                                                                 olx_context_info_t PropName,
                                                                 size_t PropSize, void *PropValue,
                                                                 ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxGetContextInfo`.
typedef struct olx_get_context_info_params_t {
  ol_context_handle_t *pContext;
  olx_context_info_t *pPropName;
  size_t *pPropSize;
  void **pPropValue;
} olx_get_context_info_params_t;

/// Gives the size of a property of a context.
///
/// @param Context The context.
/// @param PropName The property.
/// @param PropSizeRet Receives the size in bytes.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Context` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `PropSizeRet` is null.
/// @retval OLX_ERRC_INVALID_CONTEXT `Context` is not live.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is unknown.
OL_APIEXPORT ol_result_t OL_APICALL olxGetContextInfoSize(ol_context_handle_t Context,
                                                          olx_context_info_t PropName,
                                                          size_t *PropSizeRet);

/// `olxGetContextInfoSize`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL
olxGetContextInfoSizeWithCodeLoc(ol_context_handle_t Context, olx_context_info_t PropName,
                                 size_t *PropSizeRet, ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxGetContextInfoSize`.
typedef struct olx_get_context_info_size_params_t {
  ol_context_handle_t *pContext;
  olx_context_info_t *pPropName;
  size_t **pPropSizeRet;
} olx_get_context_info_size_params_t;

/// Makes an empty queue in a context.
///
/// @param Context Its owner.
/// @param Device The device that runs its work.
/// @param Queue Receives the queue.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Context` is null. `Device` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Queue` is null.
/// @retval OLX_ERRC_INVALID_CONTEXT `Context` is not live.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not live. The device is not in the context.
OL_APIEXPORT ol_result_t OL_APICALL olxContextCreateQueue(ol_context_handle_t Context,
                                                          ol_device_handle_t Device,
                                                          ol_queue_handle_t *Queue);

/// `olxContextCreateQueue`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL
olxContextCreateQueueWithCodeLoc(ol_context_handle_t Context, ol_device_handle_t Device,
                                 ol_queue_handle_t *Queue, ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxContextCreateQueue`.
typedef struct olx_context_create_queue_params_t {
  ol_context_handle_t *pContext;
  ol_device_handle_t *pDevice;
  ol_queue_handle_t **pQueue;
} olx_context_create_queue_params_t;

/// Loads an image in a context and runs its constructors, by ascending priority.
///
/// @param Context Its owner.
/// @param Device The device.
/// @param ProgData The image. It is not needed after the call.
/// @param ProgDataSize Its size in bytes.
/// @param Program Receives the program.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Context` is null. `Device` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `ProgData` is null. `Program` is null.
/// @retval OLX_ERRC_INVALID_CONTEXT `Context` is not live.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not live. The device is not in the context.
/// @retval OL_ERRC_INVALID_BINARY The image is truncated, damaged or for another device.
/// @retval OL_ERRC_BACKEND_FAILURE A constructor failed.
OL_APIEXPORT ol_result_t OL_APICALL olxContextCreateProgram(ol_context_handle_t Context,
                                                            ol_device_handle_t Device,
                                                            const void *ProgData,
                                                            size_t ProgDataSize,
                                                            ol_program_handle_t *Program);

/// `olxContextCreateProgram`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxContextCreateProgramWithCodeLoc(
    ol_context_handle_t Context, ol_device_handle_t Device, const void *ProgData,
    size_t ProgDataSize, ol_program_handle_t *Program, ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxContextCreateProgram`.
typedef struct olx_context_create_program_params_t {
  ol_context_handle_t *pContext;
  ol_device_handle_t *pDevice;
  const void **pProgData;
  size_t *pProgDataSize;
  ol_program_handle_t **pProgram;
} olx_context_create_program_params_t;

/// Allocates device or managed memory in a context, aligned to 256 bytes and not cleared.
///
/// @param Context Its owner.
/// @param Device The device that will use it.
/// @param Type Where it lives.
/// @param Size Its size in bytes.
/// @param AllocationOut Receives its address.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_SIZE `Size` is zero.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Context` is null. `Device` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `AllocationOut` is null.
/// @retval OLX_ERRC_INVALID_CONTEXT `Context` is not live.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not live. The device is not in the context.
/// @retval OL_ERRC_INVALID_ENUMERATION `Type` is unknown. `Type` is `OL_ALLOC_TYPE_HOST`,
/// which has a call of its own.
/// @retval OL_ERRC_OUT_OF_RESOURCES There is not that much memory.
OL_APIEXPORT ol_result_t OL_APICALL olxContextMemAlloc(ol_context_handle_t Context,
                                                       ol_device_handle_t Device,
                                                       ol_alloc_type_t Type, size_t Size,
                                                       void **AllocationOut);

/// `olxContextMemAlloc`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxContextMemAllocWithCodeLoc(ol_context_handle_t Context,
                                                                  ol_device_handle_t Device,
                                                                  ol_alloc_type_t Type, size_t Size,
                                                                  void **AllocationOut,
                                                                  ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxContextMemAlloc`.
typedef struct olx_context_mem_alloc_params_t {
  ol_context_handle_t *pContext;
  ol_device_handle_t *pDevice;
  ol_alloc_type_t *pType;
  size_t *pSize;
  void ***pAllocationOut;
} olx_context_mem_alloc_params_t;

/// Allocates device or managed memory in a context, aligned as asked and to at least 256
/// bytes and not cleared.
///
/// @param Context Its owner.
/// @param Device The device that will use it.
/// @param Type Where it lives.
/// @param Size Its size in bytes.
/// @param Alignment A power of two. Up to that many more bytes are used.
/// @param AllocationOut Receives its address.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_SIZE `Size` is zero.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Context` is null. `Device` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `AllocationOut` is null.
/// @retval OLX_ERRC_INVALID_CONTEXT `Context` is not live.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not live. The device is not in the context.
/// @retval OL_ERRC_INVALID_ENUMERATION `Type` is unknown. `Type` is `OL_ALLOC_TYPE_HOST`,
/// which has a call of its own.
/// @retval OL_ERRC_INVALID_ARGUMENT The alignment is zero or no power of two.
/// @retval OL_ERRC_OUT_OF_RESOURCES There is not that much memory.
OL_APIEXPORT ol_result_t OL_APICALL olxContextMemAllocAligned(ol_context_handle_t Context,
                                                              ol_device_handle_t Device,
                                                              ol_alloc_type_t Type, size_t Size,
                                                              size_t Alignment,
                                                              void **AllocationOut);

/// `olxContextMemAllocAligned`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxContextMemAllocAlignedWithCodeLoc(
    ol_context_handle_t Context, ol_device_handle_t Device, ol_alloc_type_t Type, size_t Size,
    size_t Alignment, void **AllocationOut, ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxContextMemAllocAligned`.
typedef struct olx_context_mem_alloc_aligned_params_t {
  ol_context_handle_t *pContext;
  ol_device_handle_t *pDevice;
  ol_alloc_type_t *pType;
  size_t *pSize;
  size_t *pAlignment;
  void ***pAllocationOut;
} olx_context_mem_alloc_aligned_params_t;

/// Allocates host memory in a context, aligned to 256 bytes and not cleared.
///
/// @param Context Its owner.
/// @param Device The device that will use it.
/// @param Size Its size in bytes.
/// @param AllocationOut Receives its address.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_SIZE `Size` is zero.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Context` is null. `Device` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `AllocationOut` is null.
/// @retval OLX_ERRC_INVALID_CONTEXT `Context` is not live.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not live. The device is not in the context.
/// @retval OL_ERRC_OUT_OF_RESOURCES There is not that much memory.
OL_APIEXPORT ol_result_t OL_APICALL olxContextMemAllocHost(ol_context_handle_t Context,
                                                           ol_device_handle_t Device, size_t Size,
                                                           void **AllocationOut);

/// `olxContextMemAllocHost`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxContextMemAllocHostWithCodeLoc(
    ol_context_handle_t Context, ol_device_handle_t Device, size_t Size, void **AllocationOut,
    ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxContextMemAllocHost`.
typedef struct olx_context_mem_alloc_host_params_t {
  ol_context_handle_t *pContext;
  ol_device_handle_t *pDevice;
  size_t *pSize;
  void ***pAllocationOut;
} olx_context_mem_alloc_host_params_t;

/// Allocates host memory in a context, aligned as asked and to at least 256 bytes and not
/// cleared.
///
/// @param Context Its owner.
/// @param Device The device that will use it.
/// @param Size Its size in bytes.
/// @param Alignment A power of two. Up to that many more bytes are used.
/// @param AllocationOut Receives its address.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_SIZE `Size` is zero.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Context` is null. `Device` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `AllocationOut` is null.
/// @retval OLX_ERRC_INVALID_CONTEXT `Context` is not live.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not live. The device is not in the context.
/// @retval OL_ERRC_INVALID_ARGUMENT The alignment is zero or no power of two.
/// @retval OL_ERRC_OUT_OF_RESOURCES There is not that much memory.
OL_APIEXPORT ol_result_t OL_APICALL olxContextMemAllocAlignedHost(ol_context_handle_t Context,
                                                                  ol_device_handle_t Device,
                                                                  size_t Size, size_t Alignment,
                                                                  void **AllocationOut);

/// `olxContextMemAllocAlignedHost`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxContextMemAllocAlignedHostWithCodeLoc(
    ol_context_handle_t Context, ol_device_handle_t Device, size_t Size, size_t Alignment,
    void **AllocationOut, ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxContextMemAllocAlignedHost`.
typedef struct olx_context_mem_alloc_aligned_host_params_t {
  ol_context_handle_t *pContext;
  ol_device_handle_t *pDevice;
  size_t *pSize;
  size_t *pAlignment;
  void ***pAllocationOut;
} olx_context_mem_alloc_aligned_host_params_t;

/// Frees an allocation of a context without waiting. The memory is not reused until the
/// pending work that may use it has finished.
///
/// @param Context Its owner.
/// @param Address Its first byte.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Context` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Address` is null.
/// @retval OLX_ERRC_INVALID_CONTEXT `Context` is not live. The allocation is another
/// context's.
/// @retval OL_ERRC_INVALID_ARGUMENT The address is not the start of a live allocation.
OL_APIEXPORT ol_result_t OL_APICALL olxContextMemFree(ol_context_handle_t Context, void *Address);

/// `olxContextMemFree`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxContextMemFreeWithCodeLoc(ol_context_handle_t Context,
                                                                 void *Address,
                                                                 ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxContextMemFree`.
typedef struct olx_context_mem_free_params_t {
  ol_context_handle_t *pContext;
  void **pAddress;
} olx_context_mem_free_params_t;

/// Reads a property of an allocation of a context.
///
/// @param Context Its owner.
/// @param Ptr Any address inside it.
/// @param PropName The property.
/// @param PropSize The size of the buffer.
/// @param PropValue Receives the value.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_SIZE `PropSize` is zero. The value does not fit. Nothing is
/// written.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Context` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Ptr` is null. `PropValue` is null.
/// @retval OLX_ERRC_INVALID_CONTEXT `Context` is not live.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is unknown.
/// @retval OL_ERRC_NOT_FOUND The address is in no live allocation of the context.
/// @retval OL_ERRC_INVALID_ARGUMENT The property is the device of a host allocation.
OL_APIEXPORT ol_result_t OL_APICALL olxContextGetMemInfo(ol_context_handle_t Context,
                                                         const void *Ptr, ol_mem_info_t PropName,
                                                         size_t PropSize, void *PropValue);

/// `olxContextGetMemInfo`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxContextGetMemInfoWithCodeLoc(
    ol_context_handle_t Context, const void *Ptr, ol_mem_info_t PropName, size_t PropSize,
    void *PropValue, ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxContextGetMemInfo`.
typedef struct olx_context_get_mem_info_params_t {
  ol_context_handle_t *pContext;
  const void **pPtr;
  ol_mem_info_t *pPropName;
  size_t *pPropSize;
  void **pPropValue;
} olx_context_get_mem_info_params_t;

/// Gives the size of a property of an allocation of a context.
///
/// @param Context Its owner.
/// @param Ptr Any address inside it.
/// @param PropName The property.
/// @param PropSizeRet Receives the size in bytes.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Context` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Ptr` is null. `PropSizeRet` is null.
/// @retval OLX_ERRC_INVALID_CONTEXT `Context` is not live.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is unknown.
/// @retval OL_ERRC_NOT_FOUND The address is in no live allocation of the context.
OL_APIEXPORT ol_result_t OL_APICALL olxContextGetMemInfoSize(ol_context_handle_t Context,
                                                             const void *Ptr,
                                                             ol_mem_info_t PropName,
                                                             size_t *PropSizeRet);

/// `olxContextGetMemInfoSize`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxContextGetMemInfoSizeWithCodeLoc(
    ol_context_handle_t Context, const void *Ptr, ol_mem_info_t PropName, size_t *PropSizeRet,
    ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxContextGetMemInfoSize`.
typedef struct olx_context_get_mem_info_size_params_t {
  ol_context_handle_t *pContext;
  const void **pPtr;
  ol_mem_info_t *pPropName;
  size_t **pPropSizeRet;
} olx_context_get_mem_info_size_params_t;

/// Gives the host device, without starting any GPU's driver.
///
/// @param Device Receives the device.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Device` is null.
/// @retval OL_ERRC_INVALID_VALUE An `OFFLOAD_` environment variable has a value that cannot
/// be used.
OL_APIEXPORT ol_result_t OL_APICALL olxGetHostDevice(ol_device_handle_t *Device);

/// `olxGetHostDevice`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxGetHostDeviceWithCodeLoc(ol_device_handle_t *Device,
                                                                ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxGetHostDevice`.
typedef struct olx_get_host_device_params_t {
  ol_device_handle_t **pDevice;
} olx_get_host_device_params_t;

/// Waits for the work that is in a device's queues now, also in those that have been
/// destroyed. Reports a failure as `olSyncQueue` on each live queue would.
///
/// @param Device The device.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Device` is null.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not live. The caller is a host function that
/// work on this device waits for.
/// @retval OL_ERRC_BACKEND_FAILURE A kernel failed.
OL_APIEXPORT ol_result_t OL_APICALL olxSyncDevice(ol_device_handle_t Device);

/// `olxSyncDevice`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxSyncDeviceWithCodeLoc(ol_device_handle_t Device,
                                                             ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxSyncDevice`.
typedef struct olx_sync_device_params_t {
  ol_device_handle_t *pDevice;
} olx_sync_device_params_t;

/// Gives the first failure in any of a device's queues, destroyed ones too, since the last
/// such call. It does not wait, and what waits report is unchanged. A GPU's fault is
/// sticky, so once a wait has reported it, every call gives it.
///
/// @param Device The device.
/// @param Kind Receives what has happened.
/// @param Failure Receives its error record, or null if there is none. May be null.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Device` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Kind` is null.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not live.
OL_APIEXPORT ol_result_t OL_APICALL olxTakeDeviceFailure(ol_device_handle_t Device,
                                                         olx_failure_kind_t *Kind,
                                                         ol_result_t *Failure);

/// `olxTakeDeviceFailure`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL
olxTakeDeviceFailureWithCodeLoc(ol_device_handle_t Device, olx_failure_kind_t *Kind,
                                ol_result_t *Failure, ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxTakeDeviceFailure`.
typedef struct olx_take_device_failure_params_t {
  ol_device_handle_t *pDevice;
  olx_failure_kind_t **pKind;
  ol_result_t **pFailure;
} olx_take_device_failure_params_t;

/// Makes a limit of a device at least so large. It is never lowered, since other code may
/// rely on it.
///
/// @param Device The device.
/// @param Limit Which.
/// @param Size The least number of bytes. Zero only asks.
/// @param Current Receives the limit as it is then. May be null.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Device` is null.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not live.
/// @retval OL_ERRC_INVALID_ENUMERATION `Limit` is unknown.
/// @retval OL_ERRC_UNSUPPORTED The device cannot have that much. Only an NVIDIA GPU's
/// limits can change.
OL_APIEXPORT ol_result_t OL_APICALL olxRaiseDeviceLimit(ol_device_handle_t Device,
                                                        olx_device_limit_t Limit, size_t Size,
                                                        size_t *Current);

/// `olxRaiseDeviceLimit`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL
olxRaiseDeviceLimitWithCodeLoc(ol_device_handle_t Device, olx_device_limit_t Limit, size_t Size,
                               size_t *Current, ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxRaiseDeviceLimit`.
typedef struct olx_raise_device_limit_params_t {
  ol_device_handle_t *pDevice;
  olx_device_limit_t *pLimit;
  size_t *pSize;
  size_t **pCurrent;
} olx_raise_device_limit_params_t;

/// Says whether a device's kernels can be given access to the device memory of another.
///
/// @param Device The device of the kernels.
/// @param Peer The device of the memory.
/// @param CanAccess Receives the answer. It is false for a device and itself.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Device` is null. `Peer` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `CanAccess` is null.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not live. `Peer` is not live.
OL_APIEXPORT ol_result_t OL_APICALL olxCanAccessPeer(ol_device_handle_t Device,
                                                     ol_device_handle_t Peer, bool *CanAccess);

/// `olxCanAccessPeer`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxCanAccessPeerWithCodeLoc(ol_device_handle_t Device,
                                                                ol_device_handle_t Peer,
                                                                bool *CanAccess,
                                                                ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxCanAccessPeer`.
typedef struct olx_can_access_peer_params_t {
  ol_device_handle_t *pDevice;
  ol_device_handle_t *pPeer;
  bool **pCanAccess;
} olx_can_access_peer_params_t;

/// Lets a device's kernels use the device allocations of another, from now on. It may be
/// repeated.
///
/// @param Device The device of the kernels.
/// @param Peer The device of the memory.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Device` is null. `Peer` is null.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not live. `Peer` is not live.
/// @retval OL_ERRC_UNSUPPORTED `olxCanAccessPeer` says no.
OL_APIEXPORT ol_result_t OL_APICALL olxEnablePeerAccess(ol_device_handle_t Device,
                                                        ol_device_handle_t Peer);

/// `olxEnablePeerAccess`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxEnablePeerAccessWithCodeLoc(
    ol_device_handle_t Device, ol_device_handle_t Peer, ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxEnablePeerAccess`.
typedef struct olx_enable_peer_access_params_t {
  ol_device_handle_t *pDevice;
  ol_device_handle_t *pPeer;
} olx_enable_peer_access_params_t;

/// Makes an event, with options, behind the work that is in a queue now.
///
/// @param Queue The queue.
/// @param Flags The options.
/// @param Event Receives the event.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Queue` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Event` is null.
/// @retval OL_ERRC_INVALID_QUEUE `Queue` is not live.
/// @retval OL_ERRC_INVALID_ENUMERATION `Flags` is unknown.
OL_APIEXPORT ol_result_t OL_APICALL olxCreateEvent(ol_queue_handle_t Queue, olx_event_flags_t Flags,
                                                   ol_event_handle_t *Event);

/// `olxCreateEvent`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxCreateEventWithCodeLoc(ol_queue_handle_t Queue,
                                                              olx_event_flags_t Flags,
                                                              ol_event_handle_t *Event,
                                                              ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxCreateEvent`.
typedef struct olx_create_event_params_t {
  ol_queue_handle_t *pQueue;
  olx_event_flags_t *pFlags;
  ol_event_handle_t **pEvent;
} olx_create_event_params_t;

/// Gives the time between two profiling events of one device, as the device measured it.
///
/// @param StartEvent The first event.
/// @param EndEvent The second.
/// @param ElapsedTime Receives the milliseconds, which are negative if the second completed
/// first.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `StartEvent` is null. `EndEvent` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `ElapsedTime` is null.
/// @retval OL_ERRC_INVALID_EVENT `StartEvent` is not live. `EndEvent` is not live.
/// @retval OL_ERRC_INVALID_ARGUMENT An event is not for profiling or has not completed.
/// @retval OL_ERRC_INVALID_DEVICE The events are of different devices.
OL_APIEXPORT ol_result_t OL_APICALL olxGetEventElapsedTime(ol_event_handle_t StartEvent,
                                                           ol_event_handle_t EndEvent,
                                                           float *ElapsedTime);

/// `olxGetEventElapsedTime`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL
olxGetEventElapsedTimeWithCodeLoc(ol_event_handle_t StartEvent, ol_event_handle_t EndEvent,
                                  float *ElapsedTime, ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxGetEventElapsedTime`.
typedef struct olx_get_event_elapsed_time_params_t {
  ol_event_handle_t *pStartEvent;
  ol_event_handle_t *pEndEvent;
  float **pElapsedTime;
} olx_get_event_elapsed_time_params_t;

/// Gives the driver's names for a device. They stay the library's, and are valid until the
/// last `olShutDown`.
///
/// @param Device The device.
/// @param NativeDevice Receives a `CUdevice` or the `handle` of an `hsa_agent_t`. May be
/// null.
/// @param NativeContext Receives the primary `CUcontext`, or null on HSA. May be null.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Device` is null.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not live.
/// @retval OL_ERRC_UNSUPPORTED The device has no driver.
OL_APIEXPORT ol_result_t OL_APICALL olxGetDeviceNativeHandle(ol_device_handle_t Device,
                                                             uint64_t *NativeDevice,
                                                             void **NativeContext);

/// `olxGetDeviceNativeHandle`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL
olxGetDeviceNativeHandleWithCodeLoc(ol_device_handle_t Device, uint64_t *NativeDevice,
                                    void **NativeContext, ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxGetDeviceNativeHandle`.
typedef struct olx_get_device_native_handle_params_t {
  ol_device_handle_t *pDevice;
  uint64_t **pNativeDevice;
  void ***pNativeContext;
} olx_get_device_native_handle_params_t;

/// Gives the driver's queue, which stays the library's and is valid until `olDestroyQueue`.
/// Later commands, events and waits come after work that the caller adds to it. Call
/// `olxFlushQueue` before adding any.
///
/// @param Queue The queue.
/// @param NativeQueue Receives a `CUstream` or an `hsa_queue_t *`.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Queue` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `NativeQueue` is null.
/// @retval OL_ERRC_INVALID_QUEUE `Queue` is not live.
/// @retval OL_ERRC_UNSUPPORTED The device has no driver.
OL_APIEXPORT ol_result_t OL_APICALL olxGetQueueNativeHandle(ol_queue_handle_t Queue,
                                                            void **NativeQueue);

/// `olxGetQueueNativeHandle`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxGetQueueNativeHandleWithCodeLoc(
    ol_queue_handle_t Queue, void **NativeQueue, ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxGetQueueNativeHandle`.
typedef struct olx_get_queue_native_handle_params_t {
  ol_queue_handle_t *pQueue;
  void ***pNativeQueue;
} olx_get_queue_native_handle_params_t;

/// Gives the driver's event, to wait for or query. It stays the library's and is valid
/// until `olDestroyEvent`. Waits, as `olxFlushQueue` does, until the driver has it.
///
/// @param Event The event.
/// @param NativeEvent Receives a `CUevent`, or the `handle` of an `hsa_signal_t` that is 0
/// once it has completed.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Event` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `NativeEvent` is null.
/// @retval OL_ERRC_INVALID_EVENT `Event` is not live. The caller is a host function that
/// the event is behind.
/// @retval OL_ERRC_UNSUPPORTED The device has no driver.
OL_APIEXPORT ol_result_t OL_APICALL olxGetEventNativeHandle(ol_event_handle_t Event,
                                                            void **NativeEvent);

/// `olxGetEventNativeHandle`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxGetEventNativeHandleWithCodeLoc(
    ol_event_handle_t Event, void **NativeEvent, ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxGetEventNativeHandle`.
typedef struct olx_get_event_native_handle_params_t {
  ol_event_handle_t *pEvent;
  void ***pNativeEvent;
} olx_get_event_native_handle_params_t;

/// Makes a queue over the caller's CUDA stream. It behaves like one whose native handle has
/// been taken.
///
/// @param Device The device whose primary context the stream is in.
/// @param NativeQueue The `CUstream`.
/// @param Ownership Who destroys the stream.
/// @param Queue Receives the queue.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Device` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Queue` is null.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not live.
/// @retval OL_ERRC_INVALID_ENUMERATION `Ownership` is unknown.
/// @retval OL_ERRC_UNSUPPORTED The device is not a CUDA device.
OL_APIEXPORT ol_result_t OL_APICALL olxWrapNativeQueue(ol_device_handle_t Device, void *NativeQueue,
                                                       olx_ownership_t Ownership,
                                                       ol_queue_handle_t *Queue);

/// `olxWrapNativeQueue`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxWrapNativeQueueWithCodeLoc(ol_device_handle_t Device,
                                                                  void *NativeQueue,
                                                                  olx_ownership_t Ownership,
                                                                  ol_queue_handle_t *Queue,
                                                                  ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxWrapNativeQueue`.
typedef struct olx_wrap_native_queue_params_t {
  ol_device_handle_t *pDevice;
  void **pNativeQueue;
  olx_ownership_t *pOwnership;
  ol_queue_handle_t **pQueue;
} olx_wrap_native_queue_params_t;

/// Waits until work that the caller adds to the native queue would come after all that is
/// in the queue now. That is at once, unless the library has deferred commands: behind a
/// host function, a copy of pageable memory or another backend's event.
///
/// @param Queue The queue.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Queue` is null.
/// @retval OL_ERRC_INVALID_QUEUE `Queue` is not live. The caller is a host function that
/// the queue waits for.
OL_APIEXPORT ol_result_t OL_APICALL olxFlushQueue(ol_queue_handle_t Queue);

/// `olxFlushQueue`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxFlushQueueWithCodeLoc(ol_queue_handle_t Queue,
                                                             ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxFlushQueue`.
typedef struct olx_flush_queue_params_t {
  ol_queue_handle_t *pQueue;
} olx_flush_queue_params_t;

/// Makes memory that someone else allocated known to copies, fills, queries and bounds
/// checks, like an allocation. It stays its owner's, who must keep it until `olxMemDisown`.
///
/// @param Device The device that it was allocated for.
/// @param Type Where it lives.
/// @param Ptr The first byte.
/// @param Size The size in bytes.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_SIZE `Size` is zero. The range runs past the end of the address
/// space.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Device` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Ptr` is null.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not live.
/// @retval OL_ERRC_INVALID_ENUMERATION `Type` is unknown.
/// @retval OL_ERRC_INVALID_ARGUMENT The range overlaps a known allocation or variable, or
/// is not such memory.
OL_APIEXPORT ol_result_t OL_APICALL olxMemAdopt(ol_device_handle_t Device, ol_alloc_type_t Type,
                                                void *Ptr, size_t Size);

/// `olxMemAdopt`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxMemAdoptWithCodeLoc(ol_device_handle_t Device,
                                                           ol_alloc_type_t Type, void *Ptr,
                                                           size_t Size,
                                                           ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxMemAdopt`.
typedef struct olx_mem_adopt_params_t {
  ol_device_handle_t *pDevice;
  ol_alloc_type_t *pType;
  void **pPtr;
  size_t *pSize;
} olx_mem_adopt_params_t;

/// Undoes `olxMemAdopt` and frees nothing. It does not wait, so pending work may still use
/// the memory.
///
/// @param Ptr The address that was adopted.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Ptr` is null.
/// @retval OL_ERRC_INVALID_ARGUMENT The address is not the start of an adopted range.
OL_APIEXPORT ol_result_t OL_APICALL olxMemDisown(void *Ptr);

/// `olxMemDisown`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxMemDisownWithCodeLoc(void *Ptr,
                                                            ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxMemDisown`.
typedef struct olx_mem_disown_params_t {
  void **pPtr;
} olx_mem_disown_params_t;

/// Allocates device memory, aligned to a page, that `olxMemExport` accepts. `olMemFree`
/// frees it.
///
/// @param Device The device.
/// @param Size Its size in bytes.
/// @param AllocationOut Receives its address.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_SIZE `Size` is zero.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Device` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `AllocationOut` is null.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not live.
/// @retval OL_ERRC_OUT_OF_RESOURCES There is not that much memory.
OL_APIEXPORT ol_result_t OL_APICALL olxMemAllocExportable(ol_device_handle_t Device, size_t Size,
                                                          void **AllocationOut);

/// `olxMemAllocExportable`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxMemAllocExportableWithCodeLoc(
    ol_device_handle_t Device, size_t Size, void **AllocationOut, ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxMemAllocExportable`.
typedef struct olx_mem_alloc_exportable_params_t {
  ol_device_handle_t *pDevice;
  size_t *pSize;
  void ***pAllocationOut;
} olx_mem_alloc_exportable_params_t;

/// Gives a new file descriptor for an allocation. The memory lives until the allocation and
/// every import of it are freed and every descriptor is closed.
///
/// @param Ptr What `olxMemAllocExportable` returned.
/// @param Descriptor Receives the descriptor. The caller closes it. It has `FD_CLOEXEC`
/// set.
/// @param ExportedSize Receives the size as the driver rounded it. May be null.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Ptr` is null. `Descriptor` is null.
/// @retval OL_ERRC_INVALID_ARGUMENT The address is not the start of an exportable
/// allocation.
OL_APIEXPORT ol_result_t OL_APICALL olxMemExport(const void *Ptr, int *Descriptor,
                                                 size_t *ExportedSize);

/// `olxMemExport`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxMemExportWithCodeLoc(const void *Ptr, int *Descriptor,
                                                            size_t *ExportedSize,
                                                            ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxMemExport`.
typedef struct olx_mem_export_params_t {
  const void **pPtr;
  int **pDescriptor;
  size_t **pExportedSize;
} olx_mem_export_params_t;

/// Maps the memory behind a file descriptor as device memory. `olMemFree` unmaps it.
///
/// @param Device The device.
/// @param Type What the descriptor stands for.
/// @param Descriptor The descriptor. It stays the caller's, and may be closed after the
/// call.
/// @param Size The size that the memory was allocated with.
/// @param AllocationOut Receives its address.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_SIZE `Size` is zero. The memory is smaller.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Device` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `AllocationOut` is null.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not live.
/// @retval OL_ERRC_INVALID_ENUMERATION `Type` is unknown.
/// @retval OL_ERRC_INVALID_ARGUMENT The descriptor is not open or is not such memory.
/// @retval OL_ERRC_UNSUPPORTED The device cannot import that type.
OL_APIEXPORT ol_result_t OL_APICALL olxMemImport(ol_device_handle_t Device,
                                                 olx_external_memory_t Type, int Descriptor,
                                                 size_t Size, void **AllocationOut);

/// `olxMemImport`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxMemImportWithCodeLoc(ol_device_handle_t Device,
                                                            olx_external_memory_t Type,
                                                            int Descriptor, size_t Size,
                                                            void **AllocationOut,
                                                            ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxMemImport`.
typedef struct olx_mem_import_params_t {
  ol_device_handle_t *pDevice;
  olx_external_memory_t *pType;
  int *pDescriptor;
  size_t *pSize;
  void ***pAllocationOut;
} olx_mem_import_params_t;

/// Runs a kernel over a grid of groups, with arguments that are checked against its
/// parameters.
///
/// @param Queue The queue. If null the kernel finishes before the call returns.
/// @param Device The device of the kernel and of the queue.
/// @param Kernel The kernel.
/// @param LaunchSizeArgs The grid.
/// @param Properties A list of options that ends with `OLX_KERNEL_LAUNCH_PROP_END`, or
/// null.
/// @param NumArgs The number of arguments.
/// @param ArgPtrs The address of each argument. They are copied during the call.
/// @param ArgSizes The size of each in bytes.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_ARGUMENT `ArgPtrs` is null but `NumArgs` is not zero. `ArgSizes`
/// is null but `NumArgs` is not zero. `Kernel` is not live. Only one array is null, or the
/// number or a size of the arguments is not the kernel's.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Device` is null. `Kernel` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `LaunchSizeArgs` is null. An argument's address or
/// an option's `data` is null.
/// @retval OL_ERRC_INVALID_QUEUE `Queue` is not live.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not live. The queue or the kernel belongs to
/// another device.
/// @retval OLX_ERRC_INVALID_CONTEXT The kernel is neither of the queue's context nor of the
/// default one.
/// @retval OL_ERRC_SYMBOL_KIND The symbol is a variable.
/// @retval OL_ERRC_INVALID_ENUMERATION An option is unknown.
/// @retval OL_ERRC_INVALID_SIZE An extent is zero, or the group, the grid or the shared
/// memory is too large, also for a cooperative launch.
/// @retval OL_ERRC_UNSUPPORTED The launch is cooperative and the device or the kernel
/// cannot be.
/// @retval OL_ERRC_BACKEND_FAILURE There is no queue and the kernel failed.
OL_APIEXPORT ol_result_t OL_APICALL olxLaunchKernel(
    ol_queue_handle_t Queue, ol_device_handle_t Device, ol_symbol_handle_t Kernel,
    const ol_kernel_launch_size_args_t *LaunchSizeArgs, const olx_kernel_launch_prop_t *Properties,
    size_t NumArgs, void **ArgPtrs, const size_t *ArgSizes);

/// `olxLaunchKernel`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxLaunchKernelWithCodeLoc(
    ol_queue_handle_t Queue, ol_device_handle_t Device, ol_symbol_handle_t Kernel,
    const ol_kernel_launch_size_args_t *LaunchSizeArgs, const olx_kernel_launch_prop_t *Properties,
    size_t NumArgs, void **ArgPtrs, const size_t *ArgSizes, ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxLaunchKernel`.
typedef struct olx_launch_kernel_params_t {
  ol_queue_handle_t *pQueue;
  ol_device_handle_t *pDevice;
  ol_symbol_handle_t *pKernel;
  const ol_kernel_launch_size_args_t **pLaunchSizeArgs;
  const olx_kernel_launch_prop_t **pProperties;
  size_t *pNumArgs;
  void ***pArgPtrs;
  const size_t **pArgSizes;
} olx_launch_kernel_params_t;

/// Gives the most groups that a cooperative launch of a kernel can have.
///
/// @param Device The device of the kernel.
/// @param Kernel The kernel.
/// @param LaunchSizeArgs The group size and shared memory. `NumGroups` is ignored.
/// @param MaxGroupCount Receives the number of groups.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Device` is null. `Kernel` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `LaunchSizeArgs` is null. `MaxGroupCount` is null.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not live. The kernel belongs to another
/// device.
/// @retval OL_ERRC_INVALID_ARGUMENT `Kernel` is not live.
/// @retval OL_ERRC_SYMBOL_KIND The symbol is a variable.
/// @retval OL_ERRC_INVALID_SIZE An extent is zero, or the group or the shared memory is too
/// large.
/// @retval OL_ERRC_UNSUPPORTED The device or the kernel has no cooperative launch.
OL_APIEXPORT ol_result_t OL_APICALL olxGetKernelMaxCooperativeGroupCount(
    ol_device_handle_t Device, ol_symbol_handle_t Kernel,
    const ol_kernel_launch_size_args_t *LaunchSizeArgs, uint32_t *MaxGroupCount);

/// `olxGetKernelMaxCooperativeGroupCount`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxGetKernelMaxCooperativeGroupCountWithCodeLoc(
    ol_device_handle_t Device, ol_symbol_handle_t Kernel,
    const ol_kernel_launch_size_args_t *LaunchSizeArgs, uint32_t *MaxGroupCount,
    ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxGetKernelMaxCooperativeGroupCount`.
typedef struct olx_get_kernel_max_cooperative_group_count_params_t {
  ol_device_handle_t *pDevice;
  ol_symbol_handle_t *pKernel;
  const ol_kernel_launch_size_args_t **pLaunchSizeArgs;
  uint32_t **pMaxGroupCount;
} olx_get_kernel_max_cooperative_group_count_params_t;

/// Allocates memory, aligned as asked and to at least 256 bytes. `olMemFree` frees it.
///
/// @param Device The device that will use it.
/// @param Type Where it lives.
/// @param Size Its size in bytes.
/// @param Alignment A power of two. Up to that many more bytes are used.
/// @param AllocationOut Receives its address.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_SIZE `Size` is zero.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Device` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `AllocationOut` is null.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not live.
/// @retval OL_ERRC_INVALID_ENUMERATION `Type` is unknown.
/// @retval OL_ERRC_INVALID_ARGUMENT The alignment is zero or no power of two.
/// @retval OL_ERRC_OUT_OF_RESOURCES There is not that much memory.
OL_APIEXPORT ol_result_t OL_APICALL olxMemAllocAligned(ol_device_handle_t Device,
                                                       ol_alloc_type_t Type, size_t Size,
                                                       size_t Alignment, void **AllocationOut);

/// `olxMemAllocAligned`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxMemAllocAlignedWithCodeLoc(ol_device_handle_t Device,
                                                                  ol_alloc_type_t Type, size_t Size,
                                                                  size_t Alignment,
                                                                  void **AllocationOut,
                                                                  ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxMemAllocAligned`.
typedef struct olx_mem_alloc_aligned_params_t {
  ol_device_handle_t *pDevice;
  ol_alloc_type_t *pType;
  size_t *pSize;
  size_t *pAlignment;
  void ***pAllocationOut;
} olx_mem_alloc_aligned_params_t;

/// Makes a range of host memory known, so that copies and fills accept and check it. With
/// `OLX_MEMORY_REGISTER_FLAG_LOCK_MEMORY` it is also pinned and within the device's reach.
/// Registering all or part of a registered range again counts one more reference to that
/// range.
///
/// @param Device The device.
/// @param Ptr The first byte.
/// @param Size The size in bytes.
/// @param Flags The options.
/// @param PinnedPtr Receives the address at which the device sees `Ptr`, or `Ptr` if it is
/// not pinned.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_SIZE `Size` is zero. The range runs past the end of its
/// allocation or of the address space.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Device` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Ptr` is null. `PinnedPtr` is null.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not live.
/// @retval OL_ERRC_INVALID_ENUMERATION A flag is unknown.
/// @retval OL_ERRC_INVALID_ARGUMENT The range partly overlaps a registered one or is not
/// host memory.
OL_APIEXPORT ol_result_t OL_APICALL olxMemRegister(ol_device_handle_t Device, void *Ptr,
                                                   size_t Size, ol_memory_register_flags_t Flags,
                                                   void **PinnedPtr);

/// `olxMemRegister`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxMemRegisterWithCodeLoc(ol_device_handle_t Device, void *Ptr,
                                                              size_t Size,
                                                              ol_memory_register_flags_t Flags,
                                                              void **PinnedPtr,
                                                              ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxMemRegister`.
typedef struct olx_mem_register_params_t {
  ol_device_handle_t *pDevice;
  void **pPtr;
  size_t *pSize;
  ol_memory_register_flags_t *pFlags;
  void ***pPinnedPtr;
} olx_mem_register_params_t;

/// Undoes one registration. The range stays pinned until pending work has finished.
///
/// @param Device The device that it was registered with.
/// @param Ptr Any address inside the range as the host or the device sees it.
/// @param Flags The options.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Device` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Ptr` is null.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not live.
/// @retval OL_ERRC_INVALID_ENUMERATION A flag is unknown.
/// @retval OL_ERRC_INVALID_ARGUMENT The address is in no registered range.
OL_APIEXPORT ol_result_t OL_APICALL olxMemUnregister(ol_device_handle_t Device, void *Ptr,
                                                     ol_memory_register_flags_t Flags);

/// `olxMemUnregister`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxMemUnregisterWithCodeLoc(ol_device_handle_t Device,
                                                                void *Ptr,
                                                                ol_memory_register_flags_t Flags,
                                                                ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxMemUnregister`.
typedef struct olx_mem_unregister_params_t {
  ol_device_handle_t *pDevice;
  void **pPtr;
  ol_memory_register_flags_t *pFlags;
} olx_mem_unregister_params_t;

/// Says whether a device's kernels can use the whole of a range, at that address. The range
/// must lie within one allocation, registered range or program's variable; on the host
/// device, other memory is taken to be the host's. A GPU may see a registered range only at
/// the address that `olMemRegister` gave.
///
/// @param Device The device.
/// @param Ptr The first byte.
/// @param Size The size in bytes.
/// @param Accessible Receives the answer.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_SIZE `Size` is zero.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Device` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Ptr` is null. `Accessible` is null.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not live.
OL_APIEXPORT ol_result_t OL_APICALL olxMemIsAccessible(ol_device_handle_t Device, const void *Ptr,
                                                       size_t Size, bool *Accessible);

/// `olxMemIsAccessible`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxMemIsAccessibleWithCodeLoc(ol_device_handle_t Device,
                                                                  const void *Ptr, size_t Size,
                                                                  bool *Accessible,
                                                                  ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxMemIsAccessible`.
typedef struct olx_mem_is_accessible_params_t {
  ol_device_handle_t *pDevice;
  const void **pPtr;
  size_t *pSize;
  bool **pAccessible;
} olx_mem_is_accessible_params_t;

/// Says what any address is in. Unlike `olGetMemInfo` it takes an unknown one for no error.
///
/// @param Ptr The address. May be null.
/// @param Info Receives the answer.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Info` is null.
OL_APIEXPORT ol_result_t OL_APICALL olxGetAddressInfo(const void *Ptr, olx_address_info_t *Info);

/// `olxGetAddressInfo`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxGetAddressInfoWithCodeLoc(const void *Ptr,
                                                                 olx_address_info_t *Info,
                                                                 ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxGetAddressInfo`.
typedef struct olx_get_address_info_params_t {
  const void **pPtr;
  olx_address_info_t **pInfo;
} olx_get_address_info_params_t;

/// Visits every platform, also those with no devices. The callback may call the API.
///
/// @param Callback Called for each platform.
/// @param UserData Passed to the callback.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Callback` is null.
/// @retval OL_ERRC_INVALID_VALUE An `OFFLOAD_` environment variable has a value that cannot
/// be used.
OL_APIEXPORT ol_result_t OL_APICALL olxIteratePlatforms(olx_platform_iterate_cb_t Callback,
                                                        void *UserData);

/// `olxIteratePlatforms`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxIteratePlatformsWithCodeLoc(
    olx_platform_iterate_cb_t Callback, void *UserData, ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxIteratePlatforms`.
typedef struct olx_iterate_platforms_params_t {
  olx_platform_iterate_cb_t *pCallback;
  void **pUserData;
} olx_iterate_platforms_params_t;

/// Never succeeds, because the library runs no RPC server. It exists so that programs link.
///
/// @param Platform The platform.
/// @param Callback Never called.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Platform` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Callback` is null.
/// @retval OL_ERRC_INVALID_PLATFORM `Platform` is not live.
/// @retval OL_ERRC_UNSUPPORTED Always.
OL_APIEXPORT ol_result_t OL_APICALL olxPlatformRegisterRPCCallback(ol_platform_handle_t Platform,
                                                                   olx_platform_rpc_cb_t Callback);

/// `olxPlatformRegisterRPCCallback`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxPlatformRegisterRPCCallbackWithCodeLoc(
    ol_platform_handle_t Platform, olx_platform_rpc_cb_t Callback,
    ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxPlatformRegisterRPCCallback`.
typedef struct olx_platform_register_rpc_callback_params_t {
  ol_platform_handle_t *pPlatform;
  olx_platform_rpc_cb_t *pCallback;
} olx_platform_register_rpc_callback_params_t;

/// Visits a program's kernels and then its variables, each by name. The callback may call
/// the API.
///
/// @param Program The program.
/// @param Callback Called for each symbol.
/// @param UserData Passed to the callback.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Program` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Callback` is null.
/// @retval OL_ERRC_INVALID_ARGUMENT `Program` is not live.
OL_APIEXPORT ol_result_t OL_APICALL olxIterateSymbols(ol_program_handle_t Program,
                                                      olx_symbol_iterate_cb_t Callback,
                                                      void *UserData);

/// `olxIterateSymbols`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxIterateSymbolsWithCodeLoc(ol_program_handle_t Program,
                                                                 olx_symbol_iterate_cb_t Callback,
                                                                 void *UserData,
                                                                 ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxIterateSymbols`.
typedef struct olx_iterate_symbols_params_t {
  ol_program_handle_t *pProgram;
  olx_symbol_iterate_cb_t *pCallback;
  void **pUserData;
} olx_iterate_symbols_params_t;

/// Visits a program's kernels or its variables, by name. The callback may call the API.
///
/// @param Program The program.
/// @param Kind Which of the two.
/// @param Callback Called for each symbol.
/// @param UserData Passed to the callback.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Program` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Callback` is null.
/// @retval OL_ERRC_INVALID_ARGUMENT `Program` is not live.
/// @retval OL_ERRC_INVALID_ENUMERATION `Kind` is unknown.
OL_APIEXPORT ol_result_t OL_APICALL olxIterateSymbolsOfKind(ol_program_handle_t Program,
                                                            ol_symbol_kind_t Kind,
                                                            olx_symbol_iterate_cb_t Callback,
                                                            void *UserData);

/// `olxIterateSymbolsOfKind`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxIterateSymbolsOfKindWithCodeLoc(
    ol_program_handle_t Program, ol_symbol_kind_t Kind, olx_symbol_iterate_cb_t Callback,
    void *UserData, ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxIterateSymbolsOfKind`.
typedef struct olx_iterate_symbols_of_kind_params_t {
  ol_program_handle_t *pProgram;
  ol_symbol_kind_t *pKind;
  olx_symbol_iterate_cb_t *pCallback;
  void **pUserData;
} olx_iterate_symbols_of_kind_params_t;

/// Says whether all of a queue's work has finished. Never blocks.
///
/// @param Queue The queue.
/// @param IsQueueWorkCompleted Receives the answer. May be null.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Queue` is null.
/// @retval OL_ERRC_INVALID_QUEUE `Queue` is not live.
OL_APIEXPORT ol_result_t OL_APICALL olxQueryQueue(ol_queue_handle_t Queue,
                                                  bool *IsQueueWorkCompleted);

/// `olxQueryQueue`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxQueryQueueWithCodeLoc(ol_queue_handle_t Queue,
                                                             bool *IsQueueWorkCompleted,
                                                             ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxQueryQueue`.
typedef struct olx_query_queue_params_t {
  ol_queue_handle_t *pQueue;
  bool **pIsQueueWorkCompleted;
} olx_query_queue_params_t;

/// Starts reporting operations to a callback, first of all the devices that have already
/// started. A library that `OFFLOAD_TOOLS` names calls this from its `void
/// olxToolStart(void)`.
///
/// @param Phases The phases to report.
/// @param Callback The callback.
/// @param UserData Passed to the callback.
/// @param Subscription Receives the subscription. May be null.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Callback` is null.
/// @retval OL_ERRC_INVALID_ENUMERATION A phase is unknown, or there is none.
OL_APIEXPORT ol_result_t OL_APICALL olxSubscribe(olx_tool_phases_t Phases, olx_tool_cb_t Callback,
                                                 void *UserData,
                                                 olx_subscription_handle_t *Subscription);

/// `olxSubscribe`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxSubscribeWithCodeLoc(olx_tool_phases_t Phases,
                                                            olx_tool_cb_t Callback, void *UserData,
                                                            olx_subscription_handle_t *Subscription,
                                                            ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxSubscribe`.
typedef struct olx_subscribe_params_t {
  olx_tool_phases_t *pPhases;
  olx_tool_cb_t *pCallback;
  void **pUserData;
  olx_subscription_handle_t **pSubscription;
} olx_subscribe_params_t;

/// Stops the reports, even between the phases of an operation, and waits for other threads
/// to leave the callback. From within a callback it does not wait.
///
/// @param Subscription The subscription.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Subscription` is null.
/// @retval OL_ERRC_INVALID_ARGUMENT `Subscription` is not live.
OL_APIEXPORT ol_result_t OL_APICALL olxUnsubscribe(olx_subscription_handle_t Subscription);

/// `olxUnsubscribe`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL
olxUnsubscribeWithCodeLoc(olx_subscription_handle_t Subscription, ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxUnsubscribe`.
typedef struct olx_unsubscribe_params_t {
  olx_subscription_handle_t *pSubscription;
} olx_unsubscribe_params_t;

/// Tells tools of a named range of the calling thread's time, which ends now. A timeline
/// shows it on that thread's track.
///
/// @param Name What the thread did.
/// @param StartTime When it began, in nanoseconds of `CLOCK_MONOTONIC`. Zero, or a time to
/// come, stands for now.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Name` is null.
OL_APIEXPORT ol_result_t OL_APICALL olxReportRange(const char *Name, uint64_t StartTime);

/// `olxReportRange`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxReportRangeWithCodeLoc(const char *Name, uint64_t StartTime,
                                                              ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxReportRange`.
typedef struct olx_report_range_params_t {
  const char **pName;
  uint64_t *pStartTime;
} olx_report_range_params_t;

/// Copies bytes. An operand on the host device is any host memory; on another device it is
/// an allocation, a registered range or a program's variable. Both must stay valid, and the
/// source is read, when the queue reaches the copy. Both may be on the host device, also
/// with a queue.
///
/// @param Queue The queue. If null the copy finishes before the call returns.
/// @param DstPtr Where the bytes go.
/// @param DstDevice The device that holds that memory.
/// @param SrcPtr Where they come from.
/// @param SrcDevice The device that holds that memory.
/// @param Size How many there are. May be zero.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `DstDevice` is null. `SrcDevice` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `DstPtr` is null. `SrcPtr` is null.
/// @retval OL_ERRC_INVALID_QUEUE `Queue` is not live.
/// @retval OL_ERRC_INVALID_DEVICE `DstDevice` is not live. `SrcDevice` is not live.
/// @retval OL_ERRC_INVALID_SIZE An operand runs past the end of its allocation or of the
/// address space.
/// @retval OL_ERRC_INVALID_ARGUMENT An operand is not memory of its device, or the
/// destination is constant.
OL_APIEXPORT ol_result_t OL_APICALL olxMemcpyBetween(ol_queue_handle_t Queue, void *DstPtr,
                                                     ol_device_handle_t DstDevice,
                                                     const void *SrcPtr,
                                                     ol_device_handle_t SrcDevice, size_t Size);

/// `olxMemcpyBetween`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxMemcpyBetweenWithCodeLoc(
    ol_queue_handle_t Queue, void *DstPtr, ol_device_handle_t DstDevice, const void *SrcPtr,
    ol_device_handle_t SrcDevice, size_t Size, ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxMemcpyBetween`.
typedef struct olx_memcpy_between_params_t {
  ol_queue_handle_t *pQueue;
  void **pDstPtr;
  ol_device_handle_t *pDstDevice;
  const void **pSrcPtr;
  ol_device_handle_t *pSrcDevice;
  size_t *pSize;
} olx_memcpy_between_params_t;

/// Copies bytes between any two kinds of memory, which it tells from the addresses. What
/// neither the library nor a driver knows is taken to be host memory. Host to host is in
/// queue order too.
///
/// @param Queue The queue. If null the copy finishes before the call returns.
/// @param DstPtr Where the bytes go.
/// @param SrcPtr Where they come from.
/// @param Size How many there are. May be zero.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_POINTER `DstPtr` is null. `SrcPtr` is null.
/// @retval OL_ERRC_INVALID_QUEUE `Queue` is not live.
/// @retval OL_ERRC_INVALID_SIZE An operand runs past the end of its allocation or of the
/// address space.
/// @retval OL_ERRC_INVALID_ARGUMENT The destination is constant.
OL_APIEXPORT ol_result_t OL_APICALL olxMemcpy(ol_queue_handle_t Queue, void *DstPtr,
                                              const void *SrcPtr, size_t Size);

/// `olxMemcpy`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxMemcpyWithCodeLoc(ol_queue_handle_t Queue, void *DstPtr,
                                                         const void *SrcPtr, size_t Size,
                                                         ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxMemcpy`.
typedef struct olx_memcpy_params_t {
  ol_queue_handle_t *pQueue;
  void **pDstPtr;
  const void **pSrcPtr;
  size_t *pSize;
} olx_memcpy_params_t;

/// Copies slices of rows, between memory as for `olxMemcpy`, and touches no byte between
/// them. For two dimensions give one slice. Source and destination rows must not overlap.
///
/// @param Queue The queue. If null the copy finishes before the call returns.
/// @param DstPtr Where the first row goes.
/// @param DstRowPitch The bytes from one row to the next there. Ignored with one row.
/// @param DstSlicePitch The bytes from one slice to the next there. Ignored with one slice.
/// @param SrcPtr The first row.
/// @param SrcRowPitch The same for the source's rows.
/// @param SrcSlicePitch The same for its slices.
/// @param RowSize The bytes in a row. May be zero.
/// @param NumRows The rows in a slice. May be zero.
/// @param NumSlices The slices. May be zero.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_POINTER `DstPtr` is null. `SrcPtr` is null.
/// @retval OL_ERRC_INVALID_QUEUE `Queue` is not live.
/// @retval OL_ERRC_INVALID_SIZE A pitch is less than what it steps over, or an operand runs
/// past the end of its allocation or of the address space.
/// @retval OL_ERRC_INVALID_ARGUMENT The destination is constant.
OL_APIEXPORT ol_result_t OL_APICALL olxMemcpy3D(ol_queue_handle_t Queue, void *DstPtr,
                                                size_t DstRowPitch, size_t DstSlicePitch,
                                                const void *SrcPtr, size_t SrcRowPitch,
                                                size_t SrcSlicePitch, size_t RowSize,
                                                size_t NumRows, size_t NumSlices);

/// `olxMemcpy3D`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxMemcpy3DWithCodeLoc(ol_queue_handle_t Queue, void *DstPtr,
                                                           size_t DstRowPitch, size_t DstSlicePitch,
                                                           const void *SrcPtr, size_t SrcRowPitch,
                                                           size_t SrcSlicePitch, size_t RowSize,
                                                           size_t NumRows, size_t NumSlices,
                                                           ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxMemcpy3D`.
typedef struct olx_memcpy_3d_params_t {
  ol_queue_handle_t *pQueue;
  void **pDstPtr;
  size_t *pDstRowPitch;
  size_t *pDstSlicePitch;
  const void **pSrcPtr;
  size_t *pSrcRowPitch;
  size_t *pSrcSlicePitch;
  size_t *pRowSize;
  size_t *pNumRows;
  size_t *pNumSlices;
} olx_memcpy_3d_params_t;

/// Starts moving managed memory to where it will be used. It is a hint, and ignores other
/// memory.
///
/// @param Queue The queue.
/// @param Count The number of ranges. May be zero.
/// @param Mems The first byte of each.
/// @param Sizes The size of each in bytes.
/// @param Flags Where they go.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Queue` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Mems` is null but `Count` is not zero. `Sizes` is
/// null but `Count` is not zero.
/// @retval OL_ERRC_INVALID_QUEUE `Queue` is not live.
/// @retval OL_ERRC_INVALID_ENUMERATION A flag is unknown.
OL_APIEXPORT ol_result_t OL_APICALL olxMemPrefetch(ol_queue_handle_t Queue, size_t Count,
                                                   const void **Mems, const size_t *Sizes,
                                                   olx_mem_migration_flags_t Flags);

/// `olxMemPrefetch`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olxMemPrefetchWithCodeLoc(ol_queue_handle_t Queue, size_t Count,
                                                              const void **Mems,
                                                              const size_t *Sizes,
                                                              olx_mem_migration_flags_t Flags,
                                                              ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxMemPrefetch`.
typedef struct olx_mem_prefetch_params_t {
  ol_queue_handle_t *pQueue;
  size_t *pCount;
  const void ***pMems;
  const size_t **pSizes;
  olx_mem_migration_flags_t *pFlags;
} olx_mem_prefetch_params_t;

#ifdef __cplusplus
}
#endif
