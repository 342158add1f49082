// Generated from api-spec/ by `cargo xtask gen`. Do not edit.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// The offload API, compatible in source and binary with LLVM 23.1's.
// Every function may be called from any thread, and writes no output when it fails.

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef OL_API_LEVEL
#error "The header of another API level has been included; a source file can use only one"
#endif
/// The release of LLVM whose API this header declares.
#define OL_API_LEVEL 23
/// This is liboffload's header, and `OffloadExt.h` is beside it. LLVM's does not define this.
#define OLX_EXTENSIONS 1

#ifndef OL_APICALL
#define OL_APICALL
#endif
#ifndef OL_APIEXPORT
#define OL_APIEXPORT
#endif

// Calls that level 22 lacks or spells differently go to liboffload.so's olx functions, so clients
// of both levels can share a process. Define OL_LLVM_SYMBOLS to link with libLLVMOffload.so
// instead.
#ifdef OL_LLVM_SYMBOLS
#define OL_BIND(Name)
#else
#define OL_BIND(Name) __asm__("olx" #Name)
#endif

/// The result of a call that succeeded.
#define OL_SUCCESS NULL

/// The major version of the LLVM API that this header matches.
#define OL_VERSION_MAJOR 0

/// Its minor version.
#define OL_VERSION_MINOR 0

/// Its patch version.
#define OL_VERSION_PATCH 1

/// An `ol_init_args_t` that selects every backend.
#define OL_INIT_ARGS_INIT {sizeof(ol_init_args_t), 0, NULL}

/// The `ol_kernel_launch_prop_t` that ends a list.
#define OL_KERNEL_LAUNCH_PROP_END {OL_KERNEL_LAUNCH_PROP_TYPE_NONE, NULL}

#ifdef __cplusplus
extern "C" {
#endif

/// The owner of allocations, queues and programs on some devices of one platform.
typedef struct ol_context_impl_t *ol_context_handle_t;

/// Something that holds memory and runs kernels. Valid until the last `olShutDown`.
typedef struct ol_device_impl_t *ol_device_handle_t;

/// A point in a queue. It completes once the work before it has finished, and stays
/// complete.
typedef struct ol_event_impl_t *ol_event_handle_t;

/// A family of devices behind one driver. Valid until the last `olShutDown`.
typedef struct ol_platform_impl_t *ol_platform_handle_t;

/// An image loaded on a device, with global variables of its own.
typedef struct ol_program_impl_t *ol_program_handle_t;

/// A kernel or global variable. Valid until its program is destroyed.
typedef struct ol_symbol_impl_t *ol_symbol_handle_t;

/// A sequence of work on one device. It runs in order, and adding to it never waits.
typedef struct ol_queue_impl_t *ol_queue_handle_t;

/// The kind of an error.
typedef enum ol_errc_t {
  /// No error. A successful call returns null, so no record holds this.
  OL_ERRC_SUCCESS = 0,
  /// A defect in the library itself.
  OL_ERRC_UNKNOWN = 1,
  /// A file operation on the host failed.
  OL_ERRC_HOST_IO = 2,
  /// An image is damaged or was built for another device.
  OL_ERRC_INVALID_BINARY = 3,
  /// A required pointer is null.
  OL_ERRC_INVALID_NULL_POINTER = 4,
  /// An argument is wrong in a way that no other code names.
  OL_ERRC_INVALID_ARGUMENT = 5,
  /// There is no such symbol or allocation.
  OL_ERRC_NOT_FOUND = 6,
  /// Memory or threads have run out.
  OL_ERRC_OUT_OF_RESOURCES = 7,
  /// A size is zero or too small or too large.
  OL_ERRC_INVALID_SIZE = 8,
  /// A value is none of its type's enumerators.
  OL_ERRC_INVALID_ENUMERATION = 9,
  /// A program that the call needs is not installed.
  OL_ERRC_HOST_TOOL_NOT_FOUND = 10,
  /// A setting has a value that cannot be used.
  OL_ERRC_INVALID_VALUE = 11,
  /// The implementation lacks the feature.
  OL_ERRC_UNIMPLEMENTED = 12,
  /// The device cannot do this.
  OL_ERRC_UNSUPPORTED = 13,
  /// An image could not be assembled.
  OL_ERRC_ASSEMBLE_FAILURE = 14,
  /// An image could not be compiled for the device.
  OL_ERRC_COMPILE_FAILURE = 15,
  /// An image could not be linked.
  OL_ERRC_LINK_FAILURE = 16,
  /// A kernel failed or the driver reported a fault.
  OL_ERRC_BACKEND_FAILURE = 17,
  /// No `olInit` is in effect.
  OL_ERRC_UNINITIALIZED = 18,
  /// A required handle is null.
  OL_ERRC_INVALID_NULL_HANDLE = 19,
  /// A handle is not a live platform.
  OL_ERRC_INVALID_PLATFORM = 20,
  /// A handle is not a live device or is the wrong one.
  OL_ERRC_INVALID_DEVICE = 21,
  /// A handle is not a live queue.
  OL_ERRC_INVALID_QUEUE = 22,
  /// A handle is not a live event.
  OL_ERRC_INVALID_EVENT = 23,
  /// A kernel was given for a variable or the reverse.
  OL_ERRC_SYMBOL_KIND = 24,
  OL_ERRC_LAST = 25,
  OL_ERRC_FORCE_UINT32 = 0x7fffffff
} ol_errc_t;

/// What a device is.
typedef enum ol_device_type_t {
  /// For selecting devices. No device has this type.
  OL_DEVICE_TYPE_DEFAULT = 0,
  /// For selecting devices. No device has this type.
  OL_DEVICE_TYPE_ALL = 1,
  /// A GPU.
  OL_DEVICE_TYPE_GPU = 2,
  /// CPU cores that run GPU kernels.
  OL_DEVICE_TYPE_CPU = 3,
  /// The device that names host memory in copies.
  OL_DEVICE_TYPE_HOST = 4,
  OL_DEVICE_TYPE_LAST = 5,
  OL_DEVICE_TYPE_FORCE_UINT32 = 0x7fffffff
} ol_device_type_t;

/// What a device's arithmetic offers at one precision.
typedef enum ol_device_fp_capability_flag_t {
  /// Division and square root round as IEEE 754 says.
  OL_DEVICE_FP_CAPABILITY_FLAG_CORRECTLY_ROUNDED_DIVIDE_SQRT = 1,
  /// Rounding to the nearest value.
  OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_NEAREST = 2,
  /// Rounding towards zero.
  OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_ZERO = 4,
  /// Rounding towards either infinity.
  OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_INF = 8,
  /// Infinities and NaNs.
  OL_DEVICE_FP_CAPABILITY_FLAG_INF_NAN = 16,
  /// Subnormal numbers.
  OL_DEVICE_FP_CAPABILITY_FLAG_DENORM = 32,
  /// Fused multiply-add.
  OL_DEVICE_FP_CAPABILITY_FLAG_FMA = 64,
  /// The arithmetic is done in software.
  OL_DEVICE_FP_CAPABILITY_FLAG_SOFT_FLOAT = 128,
  OL_DEVICE_FP_CAPABILITY_FLAG_LAST = 256,
  OL_DEVICE_FP_CAPABILITY_FLAG_FORCE_UINT32 = 0x7fffffff
} ol_device_fp_capability_flag_t;

/// The properties of a device.
typedef enum ol_device_info_t {
  /// `ol_device_type_t`: What it is.
  OL_DEVICE_INFO_TYPE = 0,
  /// `ol_platform_handle_t`: Its platform.
  OL_DEVICE_INFO_PLATFORM = 1,
  /// `char[]`: A short name.
  OL_DEVICE_INFO_NAME = 2,
  /// `char[]`: The name that it is sold under.
  OL_DEVICE_INFO_PRODUCT_NAME = 3,
  /// `char[]`: Tells it from the machine's other devices in every run.
  OL_DEVICE_INFO_UID = 4,
  /// `char[]`: Who makes it.
  OL_DEVICE_INFO_VENDOR = 5,
  /// `char[]`: The version of its driver.
  OL_DEVICE_INFO_DRIVER_VERSION = 6,
  /// `uint32_t`: The most threads in a group.
  OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE = 7,
  /// `ol_dimensions_t`: The largest group in each dimension.
  OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION = 8,
  /// `uint32_t`: The most threads in a launch, or `UINT32_MAX` if there can be more.
  OL_DEVICE_INFO_MAX_WORK_SIZE = 9,
  /// `ol_dimensions_t`: The same for each dimension.
  OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION = 10,
  /// `uint32_t`: The PCI id of its maker.
  OL_DEVICE_INFO_VENDOR_ID = 11,
  /// `uint32_t`: A GPU's multiprocessors or a CPU's worker threads.
  OL_DEVICE_INFO_NUM_COMPUTE_UNITS = 12,
  /// `uint32_t`: Its core clock in MHz.
  OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY = 13,
  /// `uint32_t`: Its memory clock in MHz. A CPU gives its core clock, at which its caches
  /// run.
  OL_DEVICE_INFO_MEMORY_CLOCK_RATE = 14,
  /// `uint32_t`: The width of its pointers.
  OL_DEVICE_INFO_ADDRESS_BITS = 15,
  /// `uint64_t`: The largest device allocation in bytes.
  OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE = 16,
  /// `uint64_t`: Its memory in bytes.
  OL_DEVICE_INFO_GLOBAL_MEM_SIZE = 17,
  /// `uint64_t`: The most static and dynamic shared memory in a group in bytes.
  OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE = 18,
  /// `ol_device_fp_capability_flags_t`: Its arithmetic on `float`.
  OL_DEVICE_INFO_SINGLE_FP_CONFIG = 19,
  /// `ol_device_fp_capability_flags_t`: Its arithmetic on `double`.
  OL_DEVICE_INFO_DOUBLE_FP_CONFIG = 20,
  /// `ol_device_fp_capability_flags_t`: Its arithmetic on 16-bit floats. Zero if it has none.
  OL_DEVICE_INFO_HALF_FP_CONFIG = 21,
  /// `uint32_t`: The 8-bit integers that one instruction works on.
  OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR = 22,
  /// `uint32_t`: The same for 16-bit integers.
  OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_SHORT = 23,
  /// `uint32_t`: The same for 32-bit integers.
  OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_INT = 24,
  /// `uint32_t`: The same for 64-bit integers.
  OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG = 25,
  /// `uint32_t`: The same for `float`.
  OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_FLOAT = 26,
  /// `uint32_t`: The same for `double`.
  OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE = 27,
  /// `uint32_t`: The same for 16-bit floats. Zero if it has none.
  OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF = 28,
  /// `bool`: Whether kernels can use `float`.
  OL_DEVICE_INFO_SINGLE_FP_SUPPORT = 29,
  /// `bool`: Whether kernels can use `double`.
  OL_DEVICE_INFO_DOUBLE_FP_SUPPORT = 30,
  /// `bool`: Whether it has arithmetic on 16-bit floats.
  OL_DEVICE_INFO_HALF_FP_SUPPORT = 31,
  /// `bool`: Whether it runs cooperative launches.
  OL_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT = 32,
  OL_DEVICE_INFO_LAST = 33,
  OL_DEVICE_INFO_FORCE_UINT32 = 0x7fffffff
} ol_device_info_t;

/// The properties of an event.
typedef enum ol_event_info_t {
  /// `ol_queue_handle_t`: Its queue. That may have been destroyed.
  OL_EVENT_INFO_QUEUE = 0,
  /// `bool`: Whether the work before it has finished.
  OL_EVENT_INFO_IS_COMPLETE = 1,
  OL_EVENT_INFO_LAST = 2,
  OL_EVENT_INFO_FORCE_UINT32 = 0x7fffffff
} ol_event_info_t;

/// The options of an event.
typedef enum ol_event_flags_t {
  /// An ordinary event.
  OL_EVENT_FLAGS_NONE = 0,
  /// It notes the time at which it completes.
  OL_EVENT_FLAGS_ENABLE_PROFILING = 1,
  OL_EVENT_FLAGS_LAST = 2,
  OL_EVENT_FLAGS_FORCE_UINT32 = 0x7fffffff
} ol_event_flags_t;

/// The options of a launch.
typedef enum ol_kernel_launch_prop_type_t {
  /// Ends a list.
  OL_KERNEL_LAUNCH_PROP_TYPE_NONE = 0,
  /// `data` points to a `bool`. If true, all groups run at once and may wait for each other.
  OL_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE = 1,
  OL_KERNEL_LAUNCH_PROP_TYPE_LAST = 2,
  OL_KERNEL_LAUNCH_PROP_TYPE_FORCE_UINT32 = 0x7fffffff
} ol_kernel_launch_prop_type_t;

/// Where an allocation lives.
typedef enum ol_alloc_type_t {
  /// On the host and within reach of the device.
  OL_ALLOC_TYPE_HOST = 0,
  /// On the device. Portable programs reach it from the host only by copying.
  OL_ALLOC_TYPE_DEVICE = 1,
  /// Wherever it is used. Both host and kernels may touch it.
  OL_ALLOC_TYPE_MANAGED = 2,
  OL_ALLOC_TYPE_LAST = 3,
  OL_ALLOC_TYPE_FORCE_UINT32 = 0x7fffffff
} ol_alloc_type_t;

/// The properties of an allocation.
typedef enum ol_mem_info_t {
  /// `ol_device_handle_t`: The device that it was made for.
  OL_MEM_INFO_DEVICE = 0,
  /// `void *`: Its first byte.
  OL_MEM_INFO_BASE = 1,
  /// `size_t`: The size that was asked for.
  OL_MEM_INFO_SIZE = 2,
  /// `ol_alloc_type_t`: Where it lives.
  OL_MEM_INFO_TYPE = 3,
  OL_MEM_INFO_LAST = 4,
  OL_MEM_INFO_FORCE_UINT32 = 0x7fffffff
} ol_mem_info_t;

/// The options of `olMemRegister` and `olMemUnregister`.
typedef enum ol_memory_register_flag_t {
  /// Pin the range.
  OL_MEMORY_REGISTER_FLAG_LOCK_MEMORY = 1,
  /// Has no effect. A range is always unpinned with its last reference.
  OL_MEMORY_REGISTER_FLAG_UNLOCK_MEMORY = 2,
  OL_MEMORY_REGISTER_FLAG_LAST = 4,
  OL_MEMORY_REGISTER_FLAG_FORCE_UINT32 = 0x7fffffff
} ol_memory_register_flag_t;

/// Where a prefetch moves memory.
typedef enum ol_mem_migration_flag_t {
  /// To the queue's device.
  OL_MEM_MIGRATION_FLAG_HOST_TO_DEVICE = 1,
  /// To the host. It outranks the other.
  OL_MEM_MIGRATION_FLAG_DEVICE_TO_HOST = 2,
  OL_MEM_MIGRATION_FLAG_LAST = 4,
  OL_MEM_MIGRATION_FLAG_FORCE_UINT32 = 0x7fffffff
} ol_mem_migration_flag_t;

/// The driver behind a platform.
typedef enum ol_platform_backend_t {
  /// None of the others.
  OL_PLATFORM_BACKEND_UNKNOWN = 0,
  /// NVIDIA's CUDA driver.
  OL_PLATFORM_BACKEND_CUDA = 1,
  /// AMD's HSA runtime.
  OL_PLATFORM_BACKEND_AMDGPU = 2,
  /// Intel's Level Zero.
  OL_PLATFORM_BACKEND_LEVEL_ZERO = 3,
  /// The platform of the host device.
  OL_PLATFORM_BACKEND_HOST = 4,
  OL_PLATFORM_BACKEND_LAST = 5,
  OL_PLATFORM_BACKEND_FORCE_UINT32 = 0x7fffffff
} ol_platform_backend_t;

/// The properties of a platform.
typedef enum ol_platform_info_t {
  /// `char[]`: Its name.
  OL_PLATFORM_INFO_NAME = 0,
  /// `char[]`: Who makes its driver.
  OL_PLATFORM_INFO_VENDOR_NAME = 1,
  /// `char[]`: The version of its driver.
  OL_PLATFORM_INFO_VERSION = 2,
  /// `ol_platform_backend_t`: Its driver.
  OL_PLATFORM_INFO_BACKEND = 3,
  OL_PLATFORM_INFO_LAST = 4,
  OL_PLATFORM_INFO_FORCE_UINT32 = 0x7fffffff
} ol_platform_info_t;

/// What a symbol is.
typedef enum ol_symbol_kind_t {
  /// A kernel.
  OL_SYMBOL_KIND_KERNEL = 0,
  /// A global variable.
  OL_SYMBOL_KIND_GLOBAL_VARIABLE = 1,
  OL_SYMBOL_KIND_LAST = 2,
  OL_SYMBOL_KIND_FORCE_UINT32 = 0x7fffffff
} ol_symbol_kind_t;

/// The properties of a symbol.
typedef enum ol_symbol_info_t {
  /// `ol_symbol_kind_t`: What it is.
  OL_SYMBOL_INFO_KIND = 0,
  /// `void *`: A variable's address on the device.
  OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS = 1,
  /// `size_t`: A variable's size in bytes.
  OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE = 2,
  OL_SYMBOL_INFO_LAST = 3,
  OL_SYMBOL_INFO_FORCE_UINT32 = 0x7fffffff
} ol_symbol_info_t;

/// The properties of a queue.
typedef enum ol_queue_info_t {
  /// `ol_device_handle_t`: Its device.
  OL_QUEUE_INFO_DEVICE = 0,
  /// `bool`: Whether all its work has finished.
  OL_QUEUE_INFO_EMPTY = 1,
  OL_QUEUE_INFO_LAST = 2,
  OL_QUEUE_INFO_FORCE_UINT32 = 0x7fffffff
} ol_queue_info_t;

/// What every call returns. Null (`OL_SUCCESS`) or an error record, which is never freed.
typedef const struct ol_error_struct_t *ol_result_t;

/// A set of `ol_device_fp_capability_flag_t`.
typedef uint32_t ol_device_fp_capability_flags_t;

/// A set of `ol_mem_migration_flag_t`.
typedef uint32_t ol_mem_migration_flags_t;

/// A set of `ol_memory_register_flag_t`.
typedef uint32_t ol_memory_register_flags_t;

/// An error.
typedef struct ol_error_struct_t {
  /// Its kind.
  ol_errc_t Code;
  /// The call, the argument at fault and what was expected.
  const char *Details;
} ol_error_struct_t;

/// A place in the caller's source, which the `WithCodeLoc` form of a call passes to traces
/// and tools.
typedef struct ol_code_location_t {
  /// The calling function. May be null.
  const char *FunctionName;
  /// Its file. May be null.
  const char *SourceFile;
  /// The line of the call.
  uint32_t LineNumber;
  /// The column of the call.
  uint32_t ColumnNumber;
} ol_code_location_t;

/// An extent in three dimensions.
typedef struct ol_dimensions_t {
  /// The dimension that varies fastest.
  uint32_t x;
  /// The middle dimension.
  uint32_t y;
  /// The dimension that varies slowest.
  uint32_t z;
} ol_dimensions_t;

/// The options of `olInit`.
typedef struct ol_init_args_t {
  /// The size of this struct.
  size_t Size;
  /// How many backends are chosen. Zero chooses all.
  uint32_t NumPlatforms;
  /// The backends. The array is not kept.
  const ol_platform_backend_t *Platforms;
} ol_init_args_t;

/// The size of a launch. Set unused dimensions to 1.
typedef struct ol_kernel_launch_size_args_t {
  /// Ignored.
  size_t Dimensions;
  /// The groups in each dimension.
  ol_dimensions_t NumGroups;
  /// The threads of a group in each dimension.
  ol_dimensions_t GroupSize;
  /// Bytes of shared memory for each group beyond what the kernel declares.
  size_t DynSharedMemory;
} ol_kernel_launch_size_args_t;

/// One option of a launch.
typedef struct ol_kernel_launch_prop_t {
  /// Which.
  ol_kernel_launch_prop_type_t type;
  /// Its value.
  void *data;
} ol_kernel_launch_prop_t;

/// Visits a device. Returns false to stop.
typedef bool (*ol_device_iterate_cb_t)(ol_device_handle_t Device, void *UserData);

/// Serves a call from a kernel through LLVM's RPC protocol.
typedef uint32_t (*ol_platform_rpc_cb_t)(void *Port, uint32_t NumLanes);

/// A step of a queue that runs on the host. It must return, not throw or jump out.
typedef void (*ol_host_function_cb_t)(void *UserData);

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
OL_APIEXPORT ol_result_t OL_APICALL olInit(const ol_init_args_t *InitArgs) OL_BIND(Init);

/// `olInit`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olInitWithCodeLoc(const ol_init_args_t *InitArgs,
                                                      ol_code_location_t *CodeLocation)
    OL_BIND(InitWithCodeLoc);

/// The addresses of the arguments of `olInit`.
typedef struct ol_init_params_t {
  const ol_init_args_t **pInitArgs;
} ol_init_params_t;

/// Undoes one `olInit`. The last one waits for all pending work, runs programs' destructors
/// and releases everything; every handle and allocation is then invalid.
///
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_ARGUMENT It is the last one, and comes from a host function or a
/// tool's callback, which it would wait for.
OL_APIEXPORT ol_result_t OL_APICALL olShutDown(void);

/// `olShutDown`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olShutDownWithCodeLoc(ol_code_location_t *CodeLocation);

/// Visits every device: GPUs first, then the CPU device, then the host device, unless
/// `OFFLOAD_DEVICES` chooses otherwise. The callback may call the API.
///
/// @param Callback Called for each device.
/// @param UserData Passed to the callback.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Callback` is null.
/// @retval OL_ERRC_INVALID_VALUE An `OFFLOAD_` environment variable has a value that cannot
/// be used.
OL_APIEXPORT ol_result_t OL_APICALL olIterateDevices(ol_device_iterate_cb_t Callback,
                                                     void *UserData);

/// `olIterateDevices`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olIterateDevicesWithCodeLoc(ol_device_iterate_cb_t Callback,
                                                                void *UserData,
                                                                ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olIterateDevices`.
typedef struct ol_iterate_devices_params_t {
  ol_device_iterate_cb_t *pCallback;
  void **pUserData;
} ol_iterate_devices_params_t;

/// Reads a property of a device.
///
/// @param Device The device.
/// @param PropName The property.
/// @param PropSize The size of the buffer.
/// @param PropValue Receives the value.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_SIZE `PropSize` is zero. The value does not fit. Nothing is
/// written.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Device` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `PropValue` is null.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not live.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is unknown.
OL_APIEXPORT ol_result_t OL_APICALL olGetDeviceInfo(ol_device_handle_t Device,
                                                    ol_device_info_t PropName, size_t PropSize,
                                                    void *PropValue);

/// `olGetDeviceInfo`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olGetDeviceInfoWithCodeLoc(ol_device_handle_t Device,
                                                               ol_device_info_t PropName,
                                                               size_t PropSize, void *PropValue,
                                                               ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olGetDeviceInfo`.
typedef struct ol_get_device_info_params_t {
  ol_device_handle_t *pDevice;
  ol_device_info_t *pPropName;
  size_t *pPropSize;
  void **pPropValue;
} ol_get_device_info_params_t;

/// Gives the size of a property of a device, counting a string's NUL.
///
/// @param Device The device.
/// @param PropName The property.
/// @param PropSizeRet Receives the size in bytes.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Device` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `PropSizeRet` is null.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not live.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is unknown.
OL_APIEXPORT ol_result_t OL_APICALL olGetDeviceInfoSize(ol_device_handle_t Device,
                                                        ol_device_info_t PropName,
                                                        size_t *PropSizeRet);

/// `olGetDeviceInfoSize`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL
olGetDeviceInfoSizeWithCodeLoc(ol_device_handle_t Device, ol_device_info_t PropName,
                               size_t *PropSizeRet, ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olGetDeviceInfoSize`.
typedef struct ol_get_device_info_size_params_t {
  ol_device_handle_t *pDevice;
  ol_device_info_t *pPropName;
  size_t **pPropSizeRet;
} ol_get_device_info_size_params_t;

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
OL_APIEXPORT ol_result_t OL_APICALL olCreateEvent(ol_queue_handle_t Queue, ol_event_flags_t Flags,
                                                  ol_event_handle_t *Event) OL_BIND(CreateEvent);

/// `olCreateEvent`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olCreateEventWithCodeLoc(ol_queue_handle_t Queue,
                                                             ol_event_flags_t Flags,
                                                             ol_event_handle_t *Event,
                                                             ol_code_location_t *CodeLocation)
    OL_BIND(CreateEventWithCodeLoc);

/// The addresses of the arguments of `olCreateEvent`.
typedef struct ol_create_event_params_t {
  ol_queue_handle_t *pQueue;
  ol_event_flags_t *pFlags;
  ol_event_handle_t **pEvent;
} ol_create_event_params_t;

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
OL_APIEXPORT ol_result_t OL_APICALL olGetEventElapsedTime(ol_event_handle_t StartEvent,
                                                          ol_event_handle_t EndEvent,
                                                          float *ElapsedTime)
    OL_BIND(GetEventElapsedTime);

/// `olGetEventElapsedTime`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olGetEventElapsedTimeWithCodeLoc(
    ol_event_handle_t StartEvent, ol_event_handle_t EndEvent, float *ElapsedTime,
    ol_code_location_t *CodeLocation) OL_BIND(GetEventElapsedTimeWithCodeLoc);

/// The addresses of the arguments of `olGetEventElapsedTime`.
typedef struct ol_get_event_elapsed_time_params_t {
  ol_event_handle_t *pStartEvent;
  ol_event_handle_t *pEndEvent;
  float **pElapsedTime;
} ol_get_event_elapsed_time_params_t;

/// Releases an event without waiting. Queues that wait for it still do.
///
/// @param Event The event.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Event` is null.
/// @retval OL_ERRC_INVALID_EVENT `Event` is not live.
OL_APIEXPORT ol_result_t OL_APICALL olDestroyEvent(ol_event_handle_t Event);

/// `olDestroyEvent`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olDestroyEventWithCodeLoc(ol_event_handle_t Event,
                                                              ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olDestroyEvent`.
typedef struct ol_destroy_event_params_t {
  ol_event_handle_t *pEvent;
} ol_destroy_event_params_t;

/// Waits for an event, and reports a failure in the work before it that no wait had
/// reported by the time the event completed.
///
/// @param Event The event.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Event` is null.
/// @retval OL_ERRC_INVALID_EVENT `Event` is not live. The caller is a host function that
/// the event is behind.
/// @retval OL_ERRC_BACKEND_FAILURE A kernel failed.
OL_APIEXPORT ol_result_t OL_APICALL olSyncEvent(ol_event_handle_t Event);

/// `olSyncEvent`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olSyncEventWithCodeLoc(ol_event_handle_t Event,
                                                           ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olSyncEvent`.
typedef struct ol_sync_event_params_t {
  ol_event_handle_t *pEvent;
} ol_sync_event_params_t;

/// Reads a property of an event.
///
/// @param Event The event.
/// @param PropName The property.
/// @param PropSize The size of the buffer.
/// @param PropValue Receives the value.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_SIZE `PropSize` is zero. The value does not fit. Nothing is
/// written.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Event` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `PropValue` is null.
/// @retval OL_ERRC_INVALID_EVENT `Event` is not live.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is unknown.
OL_APIEXPORT ol_result_t OL_APICALL olGetEventInfo(ol_event_handle_t Event,
                                                   ol_event_info_t PropName, size_t PropSize,
                                                   void *PropValue);

/// `olGetEventInfo`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olGetEventInfoWithCodeLoc(ol_event_handle_t Event,
                                                              ol_event_info_t PropName,
                                                              size_t PropSize, void *PropValue,
                                                              ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olGetEventInfo`.
typedef struct ol_get_event_info_params_t {
  ol_event_handle_t *pEvent;
  ol_event_info_t *pPropName;
  size_t *pPropSize;
  void **pPropValue;
} ol_get_event_info_params_t;

/// Gives the size of a property of an event, counting a string's NUL.
///
/// @param Event The event.
/// @param PropName The property.
/// @param PropSizeRet Receives the size in bytes.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Event` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `PropSizeRet` is null.
/// @retval OL_ERRC_INVALID_EVENT `Event` is not live.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is unknown.
OL_APIEXPORT ol_result_t OL_APICALL olGetEventInfoSize(ol_event_handle_t Event,
                                                       ol_event_info_t PropName,
                                                       size_t *PropSizeRet);

/// `olGetEventInfoSize`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olGetEventInfoSizeWithCodeLoc(ol_event_handle_t Event,
                                                                  ol_event_info_t PropName,
                                                                  size_t *PropSizeRet,
                                                                  ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olGetEventInfoSize`.
typedef struct ol_get_event_info_size_params_t {
  ol_event_handle_t *pEvent;
  ol_event_info_t *pPropName;
  size_t **pPropSizeRet;
} ol_get_event_info_size_params_t;

/// Runs a kernel over a grid of groups, with arguments that are checked against its
/// parameters.
///
/// @param Queue The queue. If null the kernel finishes before the call returns.
/// @param Device The device of the kernel and of the queue.
/// @param Kernel The kernel.
/// @param LaunchSizeArgs The grid.
/// @param Properties A list of options that ends with `OL_KERNEL_LAUNCH_PROP_END`, or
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
OL_APIEXPORT ol_result_t OL_APICALL olLaunchKernel(
    ol_queue_handle_t Queue, ol_device_handle_t Device, ol_symbol_handle_t Kernel,
    const ol_kernel_launch_size_args_t *LaunchSizeArgs, const ol_kernel_launch_prop_t *Properties,
    size_t NumArgs, void **ArgPtrs, const size_t *ArgSizes) OL_BIND(LaunchKernel);

/// `olLaunchKernel`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olLaunchKernelWithCodeLoc(
    ol_queue_handle_t Queue, ol_device_handle_t Device, ol_symbol_handle_t Kernel,
    const ol_kernel_launch_size_args_t *LaunchSizeArgs, const ol_kernel_launch_prop_t *Properties,
    size_t NumArgs, void **ArgPtrs, const size_t *ArgSizes, ol_code_location_t *CodeLocation)
    OL_BIND(LaunchKernelWithCodeLoc);

/// The addresses of the arguments of `olLaunchKernel`.
typedef struct ol_launch_kernel_params_t {
  ol_queue_handle_t *pQueue;
  ol_device_handle_t *pDevice;
  ol_symbol_handle_t *pKernel;
  const ol_kernel_launch_size_args_t **pLaunchSizeArgs;
  const ol_kernel_launch_prop_t **pProperties;
  size_t *pNumArgs;
  void ***pArgPtrs;
  const size_t **pArgSizes;
} ol_launch_kernel_params_t;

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
OL_APIEXPORT ol_result_t OL_APICALL olGetKernelMaxCooperativeGroupCount(
    ol_device_handle_t Device, ol_symbol_handle_t Kernel,
    const ol_kernel_launch_size_args_t *LaunchSizeArgs, uint32_t *MaxGroupCount)
    OL_BIND(GetKernelMaxCooperativeGroupCount);

/// `olGetKernelMaxCooperativeGroupCount`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olGetKernelMaxCooperativeGroupCountWithCodeLoc(
    ol_device_handle_t Device, ol_symbol_handle_t Kernel,
    const ol_kernel_launch_size_args_t *LaunchSizeArgs, uint32_t *MaxGroupCount,
    ol_code_location_t *CodeLocation) OL_BIND(GetKernelMaxCooperativeGroupCountWithCodeLoc);

/// The addresses of the arguments of `olGetKernelMaxCooperativeGroupCount`.
typedef struct ol_get_kernel_max_cooperative_group_count_params_t {
  ol_device_handle_t *pDevice;
  ol_symbol_handle_t *pKernel;
  const ol_kernel_launch_size_args_t **pLaunchSizeArgs;
  uint32_t **pMaxGroupCount;
} ol_get_kernel_max_cooperative_group_count_params_t;

/// Suggests the group size that keeps a device busiest.
///
/// @param Device The device of the kernel.
/// @param Kernel The kernel.
/// @param SharedMemory Bytes of dynamic shared memory for each group.
/// @param GroupSize Receives the number of threads.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Device` is null. `Kernel` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `GroupSize` is null.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not live. The kernel belongs to another
/// device.
/// @retval OL_ERRC_INVALID_ARGUMENT `Kernel` is not live.
/// @retval OL_ERRC_SYMBOL_KIND The symbol is a variable.
/// @retval OL_ERRC_INVALID_SIZE A group cannot have that much shared memory.
OL_APIEXPORT ol_result_t OL_APICALL olCalculateOptimalOccupancy(ol_device_handle_t Device,
                                                                ol_symbol_handle_t Kernel,
                                                                size_t SharedMemory,
                                                                size_t *GroupSize);

/// `olCalculateOptimalOccupancy`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olCalculateOptimalOccupancyWithCodeLoc(
    ol_device_handle_t Device, ol_symbol_handle_t Kernel, size_t SharedMemory, size_t *GroupSize,
    ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olCalculateOptimalOccupancy`.
typedef struct ol_calculate_optimal_occupancy_params_t {
  ol_device_handle_t *pDevice;
  ol_symbol_handle_t *pKernel;
  size_t *pSharedMemory;
  size_t **pGroupSize;
} ol_calculate_optimal_occupancy_params_t;

/// Allocates memory, aligned to 256 bytes and not cleared.
///
/// @param Device The device that will use it.
/// @param Type Where it lives.
/// @param Size Its size in bytes.
/// @param AllocationOut Receives its address.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_SIZE `Size` is zero.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Device` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `AllocationOut` is null.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not live.
/// @retval OL_ERRC_INVALID_ENUMERATION `Type` is unknown.
/// @retval OL_ERRC_OUT_OF_RESOURCES There is not that much memory.
OL_APIEXPORT ol_result_t OL_APICALL olMemAlloc(ol_device_handle_t Device, ol_alloc_type_t Type,
                                               size_t Size, void **AllocationOut);

/// `olMemAlloc`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olMemAllocWithCodeLoc(ol_device_handle_t Device,
                                                          ol_alloc_type_t Type, size_t Size,
                                                          void **AllocationOut,
                                                          ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olMemAlloc`.
typedef struct ol_mem_alloc_params_t {
  ol_device_handle_t *pDevice;
  ol_alloc_type_t *pType;
  size_t *pSize;
  void ***pAllocationOut;
} ol_mem_alloc_params_t;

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
OL_APIEXPORT ol_result_t OL_APICALL olMemAllocAligned(ol_device_handle_t Device,
                                                      ol_alloc_type_t Type, size_t Size,
                                                      size_t Alignment, void **AllocationOut)
    OL_BIND(MemAllocAligned);

/// `olMemAllocAligned`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olMemAllocAlignedWithCodeLoc(
    ol_device_handle_t Device, ol_alloc_type_t Type, size_t Size, size_t Alignment,
    void **AllocationOut, ol_code_location_t *CodeLocation) OL_BIND(MemAllocAlignedWithCodeLoc);

/// The addresses of the arguments of `olMemAllocAligned`.
typedef struct ol_mem_alloc_aligned_params_t {
  ol_device_handle_t *pDevice;
  ol_alloc_type_t *pType;
  size_t *pSize;
  size_t *pAlignment;
  void ***pAllocationOut;
} ol_mem_alloc_aligned_params_t;

/// Frees an allocation without waiting. The memory is not reused until the pending work
/// that was submitted during its life, and can reach it, has finished.
///
/// @param Address What `olMemAlloc` returned.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Address` is null.
/// @retval OL_ERRC_INVALID_ARGUMENT The address is not the start of a live allocation.
OL_APIEXPORT ol_result_t OL_APICALL olMemFree(void *Address);

/// `olMemFree`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olMemFreeWithCodeLoc(void *Address,
                                                         ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olMemFree`.
typedef struct ol_mem_free_params_t {
  void **pAddress;
} ol_mem_free_params_t;

/// Reads a property of an allocation.
///
/// @param Ptr Any address inside it.
/// @param PropName The property.
/// @param PropSize The size of the buffer.
/// @param PropValue Receives the value.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_SIZE `PropSize` is zero. The value does not fit. Nothing is
/// written.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Ptr` is null. `PropValue` is null.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is unknown.
/// @retval OL_ERRC_NOT_FOUND The address is in no live allocation.
OL_APIEXPORT ol_result_t OL_APICALL olGetMemInfo(const void *Ptr, ol_mem_info_t PropName,
                                                 size_t PropSize, void *PropValue);

/// `olGetMemInfo`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olGetMemInfoWithCodeLoc(const void *Ptr, ol_mem_info_t PropName,
                                                            size_t PropSize, void *PropValue,
                                                            ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olGetMemInfo`.
typedef struct ol_get_mem_info_params_t {
  const void **pPtr;
  ol_mem_info_t *pPropName;
  size_t *pPropSize;
  void **pPropValue;
} ol_get_mem_info_params_t;

/// Gives the size of a property of an allocation, counting a string's NUL.
///
/// @param Ptr Any address inside it.
/// @param PropName The property.
/// @param PropSizeRet Receives the size in bytes.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Ptr` is null. `PropSizeRet` is null.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is unknown.
/// @retval OL_ERRC_NOT_FOUND The address is in no live allocation.
OL_APIEXPORT ol_result_t OL_APICALL olGetMemInfoSize(const void *Ptr, ol_mem_info_t PropName,
                                                     size_t *PropSizeRet);

/// `olGetMemInfoSize`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olGetMemInfoSizeWithCodeLoc(const void *Ptr,
                                                                ol_mem_info_t PropName,
                                                                size_t *PropSizeRet,
                                                                ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olGetMemInfoSize`.
typedef struct ol_get_mem_info_size_params_t {
  const void **pPtr;
  ol_mem_info_t *pPropName;
  size_t **pPropSizeRet;
} ol_get_mem_info_size_params_t;

/// Makes a range of host memory known, so that copies and fills accept and check it. With
/// `OL_MEMORY_REGISTER_FLAG_LOCK_MEMORY` it is also pinned and within the device's reach.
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
OL_APIEXPORT ol_result_t OL_APICALL olMemRegister(ol_device_handle_t Device, void *Ptr, size_t Size,
                                                  ol_memory_register_flags_t Flags,
                                                  void **PinnedPtr) OL_BIND(MemRegister);

/// `olMemRegister`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olMemRegisterWithCodeLoc(
    ol_device_handle_t Device, void *Ptr, size_t Size, ol_memory_register_flags_t Flags,
    void **PinnedPtr, ol_code_location_t *CodeLocation) OL_BIND(MemRegisterWithCodeLoc);

/// The addresses of the arguments of `olMemRegister`.
typedef struct ol_mem_register_params_t {
  ol_device_handle_t *pDevice;
  void **pPtr;
  size_t *pSize;
  ol_memory_register_flags_t *pFlags;
  void ***pPinnedPtr;
} ol_mem_register_params_t;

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
OL_APIEXPORT ol_result_t OL_APICALL olMemUnregister(ol_device_handle_t Device, void *Ptr,
                                                    ol_memory_register_flags_t Flags)
    OL_BIND(MemUnregister);

/// `olMemUnregister`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olMemUnregisterWithCodeLoc(ol_device_handle_t Device, void *Ptr,
                                                               ol_memory_register_flags_t Flags,
                                                               ol_code_location_t *CodeLocation)
    OL_BIND(MemUnregisterWithCodeLoc);

/// The addresses of the arguments of `olMemUnregister`.
typedef struct ol_mem_unregister_params_t {
  ol_device_handle_t *pDevice;
  void **pPtr;
  ol_memory_register_flags_t *pFlags;
} ol_mem_unregister_params_t;

/// Reads a property of a platform.
///
/// @param Platform The platform.
/// @param PropName The property.
/// @param PropSize The size of the buffer.
/// @param PropValue Receives the value.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_SIZE `PropSize` is zero. The value does not fit. Nothing is
/// written.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Platform` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `PropValue` is null.
/// @retval OL_ERRC_INVALID_PLATFORM `Platform` is not live.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is unknown.
OL_APIEXPORT ol_result_t OL_APICALL olGetPlatformInfo(ol_platform_handle_t Platform,
                                                      ol_platform_info_t PropName, size_t PropSize,
                                                      void *PropValue);

/// `olGetPlatformInfo`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olGetPlatformInfoWithCodeLoc(ol_platform_handle_t Platform,
                                                                 ol_platform_info_t PropName,
                                                                 size_t PropSize, void *PropValue,
                                                                 ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olGetPlatformInfo`.
typedef struct ol_get_platform_info_params_t {
  ol_platform_handle_t *pPlatform;
  ol_platform_info_t *pPropName;
  size_t *pPropSize;
  void **pPropValue;
} ol_get_platform_info_params_t;

/// Gives the size of a property of a platform, counting a string's NUL.
///
/// @param Platform The platform.
/// @param PropName The property.
/// @param PropSizeRet Receives the size in bytes.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Platform` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `PropSizeRet` is null.
/// @retval OL_ERRC_INVALID_PLATFORM `Platform` is not live.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is unknown.
OL_APIEXPORT ol_result_t OL_APICALL olGetPlatformInfoSize(ol_platform_handle_t Platform,
                                                          ol_platform_info_t PropName,
                                                          size_t *PropSizeRet);

/// `olGetPlatformInfoSize`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL
olGetPlatformInfoSizeWithCodeLoc(ol_platform_handle_t Platform, ol_platform_info_t PropName,
                                 size_t *PropSizeRet, ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olGetPlatformInfoSize`.
typedef struct ol_get_platform_info_size_params_t {
  ol_platform_handle_t *pPlatform;
  ol_platform_info_t *pPropName;
  size_t **pPropSizeRet;
} ol_get_platform_info_size_params_t;

/// Never succeeds, because the library runs no RPC server. It exists so that programs link.
///
/// @param Platform The platform.
/// @param Callback Never called.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Platform` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Callback` is null.
/// @retval OL_ERRC_INVALID_PLATFORM `Platform` is not live.
/// @retval OL_ERRC_UNSUPPORTED Always.
OL_APIEXPORT ol_result_t OL_APICALL olPlatformRegisterRPCCallback(ol_platform_handle_t Platform,
                                                                  ol_platform_rpc_cb_t Callback)
    OL_BIND(PlatformRegisterRPCCallback);

/// `olPlatformRegisterRPCCallback`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olPlatformRegisterRPCCallbackWithCodeLoc(
    ol_platform_handle_t Platform, ol_platform_rpc_cb_t Callback, ol_code_location_t *CodeLocation)
    OL_BIND(PlatformRegisterRPCCallbackWithCodeLoc);

/// The addresses of the arguments of `olPlatformRegisterRPCCallback`.
typedef struct ol_platform_register_rpc_callback_params_t {
  ol_platform_handle_t *pPlatform;
  ol_platform_rpc_cb_t *pCallback;
} ol_platform_register_rpc_callback_params_t;

/// Loads an image and runs its constructors, by ascending priority. PTX for the CPU device,
/// and LLVM IR, are first compiled by `olcc`, or found in the user's cache.
///
/// @param Device The device.
/// @param ProgData The image. It is not needed after the call.
/// @param ProgDataSize Its size in bytes.
/// @param Program Receives the program.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Device` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `ProgData` is null. `Program` is null.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not live.
/// @retval OL_ERRC_INVALID_BINARY The image is truncated, damaged, for another device, or
/// does not compile.
/// @retval OL_ERRC_COMPILE_FAILURE The image must be compiled, and `olcc` is missing or
/// broken.
/// @retval OL_ERRC_INVALID_VALUE The image must be compiled, and `OFFLOAD_OLCC` or
/// `OFFLOAD_CACHE_SIZE` has a bad value.
/// @retval OL_ERRC_BACKEND_FAILURE A constructor failed.
OL_APIEXPORT ol_result_t OL_APICALL olCreateProgram(ol_device_handle_t Device, const void *ProgData,
                                                    size_t ProgDataSize,
                                                    ol_program_handle_t *Program);

/// `olCreateProgram`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olCreateProgramWithCodeLoc(ol_device_handle_t Device,
                                                               const void *ProgData,
                                                               size_t ProgDataSize,
                                                               ol_program_handle_t *Program,
                                                               ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olCreateProgram`.
typedef struct ol_create_program_params_t {
  ol_device_handle_t *pDevice;
  const void **pProgData;
  size_t *pProgDataSize;
  ol_program_handle_t **pProgram;
} ol_create_program_params_t;

/// Says whether an image suits a device, without loading or compiling it. A bad image is no
/// error.
///
/// @param Device The device.
/// @param ProgData The image.
/// @param ProgDataSize Its size in bytes.
/// @param Valid Receives the answer.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Device` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `ProgData` is null. `Valid` is null.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not live.
OL_APIEXPORT ol_result_t OL_APICALL olIsValidBinary(ol_device_handle_t Device, const void *ProgData,
                                                    size_t ProgDataSize, bool *Valid);

/// `olIsValidBinary`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olIsValidBinaryWithCodeLoc(ol_device_handle_t Device,
                                                               const void *ProgData,
                                                               size_t ProgDataSize, bool *Valid,
                                                               ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olIsValidBinary`.
typedef struct ol_is_valid_binary_params_t {
  ol_device_handle_t *pDevice;
  const void **pProgData;
  size_t *pProgDataSize;
  bool **pValid;
} ol_is_valid_binary_params_t;

/// Runs a program's destructors and releases it and its symbols. While a queue that has
/// used the program is busy, the call returns at once and the destructors run after that
/// work.
///
/// @param Program The program.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Program` is null.
/// @retval OL_ERRC_INVALID_ARGUMENT `Program` is not live.
/// @retval OL_ERRC_BACKEND_FAILURE A destructor failed. The program is released all the
/// same.
OL_APIEXPORT ol_result_t OL_APICALL olDestroyProgram(ol_program_handle_t Program);

/// `olDestroyProgram`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olDestroyProgramWithCodeLoc(ol_program_handle_t Program,
                                                                ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olDestroyProgram`.
typedef struct ol_destroy_program_params_t {
  ol_program_handle_t *pProgram;
} ol_destroy_program_params_t;

/// Finds a kernel or variable. Asking again gives the same handle.
///
/// @param Program The program.
/// @param Name The name as the linker sees it, or a C++ name such as `fill`, `fill<float>`
/// or `ns::fill` that fits only one symbol.
/// @param Kind What to look for.
/// @param Symbol Receives the symbol.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Program` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Name` is null. `Symbol` is null.
/// @retval OL_ERRC_INVALID_ARGUMENT `Program` is not live. A C++ name fits several symbols.
/// @retval OL_ERRC_INVALID_ENUMERATION `Kind` is unknown.
/// @retval OL_ERRC_NOT_FOUND The program has no symbol of that name and kind.
OL_APIEXPORT ol_result_t OL_APICALL olGetSymbol(ol_program_handle_t Program, const char *Name,
                                                ol_symbol_kind_t Kind, ol_symbol_handle_t *Symbol);

/// `olGetSymbol`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olGetSymbolWithCodeLoc(ol_program_handle_t Program,
                                                           const char *Name, ol_symbol_kind_t Kind,
                                                           ol_symbol_handle_t *Symbol,
                                                           ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olGetSymbol`.
typedef struct ol_get_symbol_params_t {
  ol_program_handle_t *pProgram;
  const char **pName;
  ol_symbol_kind_t *pKind;
  ol_symbol_handle_t **pSymbol;
} ol_get_symbol_params_t;

/// Reads a property of a symbol.
///
/// @param Symbol The symbol.
/// @param PropName The property.
/// @param PropSize The size of the buffer.
/// @param PropValue Receives the value.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_SIZE `PropSize` is zero. The value does not fit. Nothing is
/// written.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Symbol` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `PropValue` is null.
/// @retval OL_ERRC_INVALID_ARGUMENT `Symbol` is not live.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is unknown.
/// @retval OL_ERRC_SYMBOL_KIND The property is for the other kind of symbol.
OL_APIEXPORT ol_result_t OL_APICALL olGetSymbolInfo(ol_symbol_handle_t Symbol,
                                                    ol_symbol_info_t PropName, size_t PropSize,
                                                    void *PropValue);

/// `olGetSymbolInfo`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olGetSymbolInfoWithCodeLoc(ol_symbol_handle_t Symbol,
                                                               ol_symbol_info_t PropName,
                                                               size_t PropSize, void *PropValue,
                                                               ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olGetSymbolInfo`.
typedef struct ol_get_symbol_info_params_t {
  ol_symbol_handle_t *pSymbol;
  ol_symbol_info_t *pPropName;
  size_t *pPropSize;
  void **pPropValue;
} ol_get_symbol_info_params_t;

/// Gives the size of a property of a symbol, counting a string's NUL.
///
/// @param Symbol The symbol.
/// @param PropName The property.
/// @param PropSizeRet Receives the size in bytes.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Symbol` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `PropSizeRet` is null.
/// @retval OL_ERRC_INVALID_ARGUMENT `Symbol` is not live.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is unknown.
/// @retval OL_ERRC_SYMBOL_KIND The property is for the other kind of symbol.
OL_APIEXPORT ol_result_t OL_APICALL olGetSymbolInfoSize(ol_symbol_handle_t Symbol,
                                                        ol_symbol_info_t PropName,
                                                        size_t *PropSizeRet);

/// `olGetSymbolInfoSize`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL
olGetSymbolInfoSizeWithCodeLoc(ol_symbol_handle_t Symbol, ol_symbol_info_t PropName,
                               size_t *PropSizeRet, ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olGetSymbolInfoSize`.
typedef struct ol_get_symbol_info_size_params_t {
  ol_symbol_handle_t *pSymbol;
  ol_symbol_info_t *pPropName;
  size_t **pPropSizeRet;
} ol_get_symbol_info_size_params_t;

/// Makes an empty queue.
///
/// @param Device The device that runs its work.
/// @param Queue Receives the queue.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Device` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Queue` is null.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not live.
OL_APIEXPORT ol_result_t OL_APICALL olCreateQueue(ol_device_handle_t Device,
                                                  ol_queue_handle_t *Queue);

/// `olCreateQueue`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olCreateQueueWithCodeLoc(ol_device_handle_t Device,
                                                             ol_queue_handle_t *Queue,
                                                             ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olCreateQueue`.
typedef struct ol_create_queue_params_t {
  ol_device_handle_t *pDevice;
  ol_queue_handle_t **pQueue;
} ol_create_queue_params_t;

/// Releases a queue. Its pending work still runs, and its events stay usable. It does not
/// wait, except that a queue over a borrowed stream is first flushed.
///
/// @param Queue The queue.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Queue` is null.
/// @retval OL_ERRC_INVALID_QUEUE `Queue` is not live. The stream is borrowed and the caller
/// is a host function that the queue waits for.
OL_APIEXPORT ol_result_t OL_APICALL olDestroyQueue(ol_queue_handle_t Queue);

/// `olDestroyQueue`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olDestroyQueueWithCodeLoc(ol_queue_handle_t Queue,
                                                              ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olDestroyQueue`.
typedef struct ol_destroy_queue_params_t {
  ol_queue_handle_t *pQueue;
} ol_destroy_queue_params_t;

/// Waits for the work that is in a queue now, and reports the first failure in it since the
/// last such wait. Other threads can go on adding work meanwhile.
///
/// @param Queue The queue.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Queue` is null.
/// @retval OL_ERRC_INVALID_QUEUE `Queue` is not live. The caller is a host function that
/// the queue waits for.
/// @retval OL_ERRC_BACKEND_FAILURE A kernel failed.
OL_APIEXPORT ol_result_t OL_APICALL olSyncQueue(ol_queue_handle_t Queue);

/// `olSyncQueue`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olSyncQueueWithCodeLoc(ol_queue_handle_t Queue,
                                                           ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olSyncQueue`.
typedef struct ol_sync_queue_params_t {
  ol_queue_handle_t *pQueue;
} ol_sync_queue_params_t;

/// Makes a queue's later work wait until some events, of any devices, have completed. The
/// call itself does not wait. A failure that an event reports becomes a failure of this
/// queue too.
///
/// @param Queue The queue.
/// @param Events The events. They may be destroyed once the call returns.
/// @param NumEvents How many there are. May be zero.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Queue` is null. One of `Events` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Events` is null.
/// @retval OL_ERRC_INVALID_QUEUE `Queue` is not live.
/// @retval OL_ERRC_INVALID_EVENT One of `Events` is not live.
OL_APIEXPORT ol_result_t OL_APICALL olWaitEvents(ol_queue_handle_t Queue, ol_event_handle_t *Events,
                                                 size_t NumEvents);

/// `olWaitEvents`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olWaitEventsWithCodeLoc(ol_queue_handle_t Queue,
                                                            ol_event_handle_t *Events,
                                                            size_t NumEvents,
                                                            ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olWaitEvents`.
typedef struct ol_wait_events_params_t {
  ol_queue_handle_t *pQueue;
  ol_event_handle_t **pEvents;
  size_t *pNumEvents;
} ol_wait_events_params_t;

/// Adds a call to a queue. It runs on a thread of the library, may use the API, and may
/// block for as long as it likes without delaying other queues.
///
/// @param Queue The queue.
/// @param Callback The function.
/// @param UserData Passed to the function.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Queue` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Callback` is null.
/// @retval OL_ERRC_INVALID_QUEUE `Queue` is not live.
/// @retval OL_ERRC_OUT_OF_RESOURCES No thread could be started for it.
OL_APIEXPORT ol_result_t OL_APICALL olLaunchHostFunction(ol_queue_handle_t Queue,
                                                         ol_host_function_cb_t Callback,
                                                         void *UserData);

/// `olLaunchHostFunction`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL
olLaunchHostFunctionWithCodeLoc(ol_queue_handle_t Queue, ol_host_function_cb_t Callback,
                                void *UserData, ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olLaunchHostFunction`.
typedef struct ol_launch_host_function_params_t {
  ol_queue_handle_t *pQueue;
  ol_host_function_cb_t *pCallback;
  void **pUserData;
} ol_launch_host_function_params_t;

/// Reads a property of a queue.
///
/// @param Queue The queue.
/// @param PropName The property.
/// @param PropSize The size of the buffer.
/// @param PropValue Receives the value.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_SIZE `PropSize` is zero. The value does not fit. Nothing is
/// written.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Queue` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `PropValue` is null.
/// @retval OL_ERRC_INVALID_QUEUE `Queue` is not live.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is unknown.
OL_APIEXPORT ol_result_t OL_APICALL olGetQueueInfo(ol_queue_handle_t Queue,
                                                   ol_queue_info_t PropName, size_t PropSize,
                                                   void *PropValue);

/// `olGetQueueInfo`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olGetQueueInfoWithCodeLoc(ol_queue_handle_t Queue,
                                                              ol_queue_info_t PropName,
                                                              size_t PropSize, void *PropValue,
                                                              ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olGetQueueInfo`.
typedef struct ol_get_queue_info_params_t {
  ol_queue_handle_t *pQueue;
  ol_queue_info_t *pPropName;
  size_t *pPropSize;
  void **pPropValue;
} ol_get_queue_info_params_t;

/// Gives the size of a property of a queue, counting a string's NUL.
///
/// @param Queue The queue.
/// @param PropName The property.
/// @param PropSizeRet Receives the size in bytes.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Queue` is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `PropSizeRet` is null.
/// @retval OL_ERRC_INVALID_QUEUE `Queue` is not live.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is unknown.
OL_APIEXPORT ol_result_t OL_APICALL olGetQueueInfoSize(ol_queue_handle_t Queue,
                                                       ol_queue_info_t PropName,
                                                       size_t *PropSizeRet);

/// `olGetQueueInfoSize`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olGetQueueInfoSizeWithCodeLoc(ol_queue_handle_t Queue,
                                                                  ol_queue_info_t PropName,
                                                                  size_t *PropSizeRet,
                                                                  ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olGetQueueInfoSize`.
typedef struct ol_get_queue_info_size_params_t {
  ol_queue_handle_t *pQueue;
  ol_queue_info_t *pPropName;
  size_t **pPropSizeRet;
} ol_get_queue_info_size_params_t;

/// Says whether all of a queue's work has finished. Never blocks.
///
/// @param Queue The queue.
/// @param IsQueueWorkCompleted Receives the answer. May be null.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Queue` is null.
/// @retval OL_ERRC_INVALID_QUEUE `Queue` is not live.
OL_APIEXPORT ol_result_t OL_APICALL olQueryQueue(ol_queue_handle_t Queue,
                                                 bool *IsQueueWorkCompleted) OL_BIND(QueryQueue);

/// `olQueryQueue`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olQueryQueueWithCodeLoc(ol_queue_handle_t Queue,
                                                            bool *IsQueueWorkCompleted,
                                                            ol_code_location_t *CodeLocation)
    OL_BIND(QueryQueueWithCodeLoc);

/// The addresses of the arguments of `olQueryQueue`.
typedef struct ol_query_queue_params_t {
  ol_queue_handle_t *pQueue;
  bool **pIsQueueWorkCompleted;
} ol_query_queue_params_t;

/// Copies bytes. An operand on the host device is any host memory; on another device it is
/// an allocation, a registered range or a program's variable. Both must stay valid, and the
/// source is read, when the queue reaches the copy.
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
/// @retval OL_ERRC_INVALID_ARGUMENT An operand is not memory of its device, the destination
/// is constant, or a queue is given and both devices are the host.
OL_APIEXPORT ol_result_t OL_APICALL olMemcpy(ol_queue_handle_t Queue, void *DstPtr,
                                             ol_device_handle_t DstDevice, const void *SrcPtr,
                                             ol_device_handle_t SrcDevice, size_t Size);

/// `olMemcpy`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olMemcpyWithCodeLoc(ol_queue_handle_t Queue, void *DstPtr,
                                                        ol_device_handle_t DstDevice,
                                                        const void *SrcPtr,
                                                        ol_device_handle_t SrcDevice, size_t Size,
                                                        ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olMemcpy`.
typedef struct ol_memcpy_params_t {
  ol_queue_handle_t *pQueue;
  void **pDstPtr;
  ol_device_handle_t *pDstDevice;
  const void **pSrcPtr;
  ol_device_handle_t *pSrcDevice;
  size_t *pSize;
} ol_memcpy_params_t;

/// Repeats a pattern over memory.
///
/// @param Queue The queue. If null the fill finishes before the call returns.
/// @param Ptr The first byte, in an allocation, a registered range or a program's variable.
/// A queue of the host device also fills other host memory.
/// @param PatternSize The size of the pattern.
/// @param PatternPtr The pattern. It is copied during the call.
/// @param FillSize How many bytes to write. May be zero.
/// @retval OL_ERRC_UNINITIALIZED No `olInit` is in effect.
/// @retval OL_ERRC_INVALID_SIZE `PatternSize` is zero. `FillSize` is no multiple of
/// `PatternSize`. The fill runs past the end of the allocation.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Ptr` is null. `PatternPtr` is null.
/// @retval OL_ERRC_INVALID_QUEUE `Queue` is not live.
/// @retval OL_ERRC_INVALID_ARGUMENT The memory is unknown or constant.
OL_APIEXPORT ol_result_t OL_APICALL olMemFill(ol_queue_handle_t Queue, void *Ptr,
                                              size_t PatternSize, const void *PatternPtr,
                                              size_t FillSize);

/// `olMemFill`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olMemFillWithCodeLoc(ol_queue_handle_t Queue, void *Ptr,
                                                         size_t PatternSize, const void *PatternPtr,
                                                         size_t FillSize,
                                                         ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olMemFill`.
typedef struct ol_mem_fill_params_t {
  ol_queue_handle_t *pQueue;
  void **pPtr;
  size_t *pPatternSize;
  const void **pPatternPtr;
  size_t *pFillSize;
} ol_mem_fill_params_t;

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
OL_APIEXPORT ol_result_t OL_APICALL olMemPrefetch(ol_queue_handle_t Queue, size_t Count,
                                                  const void **Mems, const size_t *Sizes,
                                                  ol_mem_migration_flags_t Flags)
    OL_BIND(MemPrefetch);

/// `olMemPrefetch`, with the caller's location for traces and tools.
OL_APIEXPORT ol_result_t OL_APICALL olMemPrefetchWithCodeLoc(ol_queue_handle_t Queue, size_t Count,
                                                             const void **Mems, const size_t *Sizes,
                                                             ol_mem_migration_flags_t Flags,
                                                             ol_code_location_t *CodeLocation)
    OL_BIND(MemPrefetchWithCodeLoc);

/// The addresses of the arguments of `olMemPrefetch`.
typedef struct ol_mem_prefetch_params_t {
  ol_queue_handle_t *pQueue;
  size_t *pCount;
  const void ***pMems;
  const size_t **pSizes;
  ol_mem_migration_flags_t *pFlags;
} ol_mem_prefetch_params_t;

#ifdef __cplusplus
}
#endif
