// Generated from api-spec/ by `cargo xtask gen`. Do not edit.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// What liboffload adds to LLVM's offload API.

#pragma once

#include "OffloadAPI.h"

/// `uint32_t`: The lanes in a warp.
#define OLX_DEVICE_INFO_WARP_SIZE ((ol_device_info_t)0x10000)

/// `char[]`: The instruction set of its kernels such as `avx2` or `sm_90`.
#define OLX_DEVICE_INFO_ARCHITECTURE ((ol_device_info_t)0x10001)

/// The platform of the CPU device.
#define OLX_PLATFORM_BACKEND_CPU ((ol_platform_backend_t)0x10000)

/// `char[]`: Why it has no devices. Empty if it has some.
#define OLX_PLATFORM_INFO_ABSENCE_REASON ((ol_platform_info_t)0x10000)

/// `char[]`: How a kernel runs: `native` on a GPU, `vector` or `reference` on a CPU.
#define OLX_SYMBOL_INFO_KERNEL_EXECUTOR ((ol_symbol_info_t)0x10000)

#ifdef __cplusplus
extern "C" {
#endif

/// Visits a platform. Returns false to stop.
typedef bool (*olx_platform_iterate_cb_t)(ol_platform_handle_t Platform, void *UserData);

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

/// `olxMemIsAccessible`, with the caller's location for the trace.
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

/// `olxIteratePlatforms`, with the caller's location for the trace.
OL_APIEXPORT ol_result_t OL_APICALL olxIteratePlatformsWithCodeLoc(
    olx_platform_iterate_cb_t Callback, void *UserData, ol_code_location_t *CodeLocation);

/// The addresses of the arguments of `olxIteratePlatforms`.
typedef struct olx_iterate_platforms_params_t {
  olx_platform_iterate_cb_t *pCallback;
  void **pUserData;
} olx_iterate_platforms_params_t;

#ifdef __cplusplus
}
#endif
