// Generated from api-spec/ by `cargo xtask gen`. Do not edit.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// `<<` for the API's enumerations, structs, results and argument lists. It suits any stream with a
// `write(const char *, size)` member, such as `std::ostream` and `llvm::raw_ostream`.

#pragma once

#include "OffloadExt.h"

#include <type_traits>
#include <utility>

namespace ol_print_detail {

template <typename Stream>
using IfStream = decltype(void(std::declval<Stream &>().write("", 0)), std::declval<Stream &>());

// Pointers are printed as addresses and never followed, since they may be outputs not yet written.
template <typename Stream, typename T> void print(Stream &Out, const T &Value) {
  if constexpr (std::is_pointer_v<T>) {
    if (Value == nullptr)
      Out << "nullptr";
    else
      Out << reinterpret_cast<const void *>(Value);
  } else {
    Out << Value;
  }
}

template <typename Stream> void printString(Stream &Out, const char *Text) {
  Out << (Text == nullptr ? "nullptr" : Text);
}

} // namespace ol_print_detail

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, olx_context_info_t Value) {
  switch (static_cast<uint32_t>(Value)) {
  case OLX_CONTEXT_INFO_NUM_DEVICES:
    Out << "OLX_CONTEXT_INFO_NUM_DEVICES";
    break;
  case OLX_CONTEXT_INFO_DEVICES:
    Out << "OLX_CONTEXT_INFO_DEVICES";
    break;
  case OLX_CONTEXT_INFO_PLATFORM:
    Out << "OLX_CONTEXT_INFO_PLATFORM";
    break;
  default:
    Out << "unknown enumerator";
  }
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, ol_device_type_t Value) {
  switch (static_cast<uint32_t>(Value)) {
  case OL_DEVICE_TYPE_DEFAULT:
    Out << "OL_DEVICE_TYPE_DEFAULT";
    break;
  case OL_DEVICE_TYPE_ALL:
    Out << "OL_DEVICE_TYPE_ALL";
    break;
  case OL_DEVICE_TYPE_GPU:
    Out << "OL_DEVICE_TYPE_GPU";
    break;
  case OL_DEVICE_TYPE_CPU:
    Out << "OL_DEVICE_TYPE_CPU";
    break;
  case OL_DEVICE_TYPE_HOST:
    Out << "OL_DEVICE_TYPE_HOST";
    break;
  default:
    Out << "unknown enumerator";
  }
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, ol_device_fp_capability_flag_t Value) {
  switch (static_cast<uint32_t>(Value)) {
  case OL_DEVICE_FP_CAPABILITY_FLAG_CORRECTLY_ROUNDED_DIVIDE_SQRT:
    Out << "OL_DEVICE_FP_CAPABILITY_FLAG_CORRECTLY_ROUNDED_DIVIDE_SQRT";
    break;
  case OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_NEAREST:
    Out << "OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_NEAREST";
    break;
  case OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_ZERO:
    Out << "OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_ZERO";
    break;
  case OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_INF:
    Out << "OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_INF";
    break;
  case OL_DEVICE_FP_CAPABILITY_FLAG_INF_NAN:
    Out << "OL_DEVICE_FP_CAPABILITY_FLAG_INF_NAN";
    break;
  case OL_DEVICE_FP_CAPABILITY_FLAG_DENORM:
    Out << "OL_DEVICE_FP_CAPABILITY_FLAG_DENORM";
    break;
  case OL_DEVICE_FP_CAPABILITY_FLAG_FMA:
    Out << "OL_DEVICE_FP_CAPABILITY_FLAG_FMA";
    break;
  case OL_DEVICE_FP_CAPABILITY_FLAG_SOFT_FLOAT:
    Out << "OL_DEVICE_FP_CAPABILITY_FLAG_SOFT_FLOAT";
    break;
  default:
    Out << "unknown enumerator";
  }
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, olx_device_limit_t Value) {
  switch (static_cast<uint32_t>(Value)) {
  case OLX_DEVICE_LIMIT_STACK_SIZE:
    Out << "OLX_DEVICE_LIMIT_STACK_SIZE";
    break;
  case OLX_DEVICE_LIMIT_HEAP_SIZE:
    Out << "OLX_DEVICE_LIMIT_HEAP_SIZE";
    break;
  default:
    Out << "unknown enumerator";
  }
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, olx_failure_kind_t Value) {
  switch (static_cast<uint32_t>(Value)) {
  case OLX_FAILURE_KIND_NONE:
    Out << "OLX_FAILURE_KIND_NONE";
    break;
  case OLX_FAILURE_KIND_ADDRESS:
    Out << "OLX_FAILURE_KIND_ADDRESS";
    break;
  case OLX_FAILURE_KIND_ASSERTION:
    Out << "OLX_FAILURE_KIND_ASSERTION";
    break;
  case OLX_FAILURE_KIND_OTHER:
    Out << "OLX_FAILURE_KIND_OTHER";
    break;
  default:
    Out << "unknown enumerator";
  }
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, ol_event_info_t Value) {
  switch (static_cast<uint32_t>(Value)) {
  case OL_EVENT_INFO_QUEUE:
    Out << "OL_EVENT_INFO_QUEUE";
    break;
  case OL_EVENT_INFO_IS_COMPLETE:
    Out << "OL_EVENT_INFO_IS_COMPLETE";
    break;
  default:
    Out << "unknown enumerator";
  }
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, olx_event_flags_t Value) {
  switch (static_cast<uint32_t>(Value)) {
  case OLX_EVENT_FLAGS_NONE:
    Out << "OLX_EVENT_FLAGS_NONE";
    break;
  case OLX_EVENT_FLAGS_ENABLE_PROFILING:
    Out << "OLX_EVENT_FLAGS_ENABLE_PROFILING";
    break;
  default:
    Out << "unknown enumerator";
  }
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, olx_ownership_t Value) {
  switch (static_cast<uint32_t>(Value)) {
  case OLX_OWNERSHIP_BORROWED:
    Out << "OLX_OWNERSHIP_BORROWED";
    break;
  case OLX_OWNERSHIP_TRANSFERRED:
    Out << "OLX_OWNERSHIP_TRANSFERRED";
    break;
  default:
    Out << "unknown enumerator";
  }
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, olx_external_memory_t Value) {
  switch (static_cast<uint32_t>(Value)) {
  case OLX_EXTERNAL_MEMORY_EXPORTED:
    Out << "OLX_EXTERNAL_MEMORY_EXPORTED";
    break;
  case OLX_EXTERNAL_MEMORY_OPAQUE_FD:
    Out << "OLX_EXTERNAL_MEMORY_OPAQUE_FD";
    break;
  case OLX_EXTERNAL_MEMORY_OPAQUE_FD_DEDICATED:
    Out << "OLX_EXTERNAL_MEMORY_OPAQUE_FD_DEDICATED";
    break;
  default:
    Out << "unknown enumerator";
  }
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, olx_kernel_launch_prop_type_t Value) {
  switch (static_cast<uint32_t>(Value)) {
  case OLX_KERNEL_LAUNCH_PROP_TYPE_NONE:
    Out << "OLX_KERNEL_LAUNCH_PROP_TYPE_NONE";
    break;
  case OLX_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE:
    Out << "OLX_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE";
    break;
  default:
    Out << "unknown enumerator";
  }
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, ol_alloc_type_t Value) {
  switch (static_cast<uint32_t>(Value)) {
  case OL_ALLOC_TYPE_HOST:
    Out << "OL_ALLOC_TYPE_HOST";
    break;
  case OL_ALLOC_TYPE_DEVICE:
    Out << "OL_ALLOC_TYPE_DEVICE";
    break;
  case OL_ALLOC_TYPE_MANAGED:
    Out << "OL_ALLOC_TYPE_MANAGED";
    break;
  default:
    Out << "unknown enumerator";
  }
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, ol_mem_info_t Value) {
  switch (static_cast<uint32_t>(Value)) {
  case OL_MEM_INFO_DEVICE:
    Out << "OL_MEM_INFO_DEVICE";
    break;
  case OL_MEM_INFO_BASE:
    Out << "OL_MEM_INFO_BASE";
    break;
  case OL_MEM_INFO_SIZE:
    Out << "OL_MEM_INFO_SIZE";
    break;
  case OL_MEM_INFO_TYPE:
    Out << "OL_MEM_INFO_TYPE";
    break;
  default:
    Out << "unknown enumerator";
  }
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, olx_memory_register_flag_t Value) {
  switch (static_cast<uint32_t>(Value)) {
  case OLX_MEMORY_REGISTER_FLAG_LOCK_MEMORY:
    Out << "OLX_MEMORY_REGISTER_FLAG_LOCK_MEMORY";
    break;
  case OLX_MEMORY_REGISTER_FLAG_UNLOCK_MEMORY:
    Out << "OLX_MEMORY_REGISTER_FLAG_UNLOCK_MEMORY";
    break;
  default:
    Out << "unknown enumerator";
  }
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, olx_mem_migration_flag_t Value) {
  switch (static_cast<uint32_t>(Value)) {
  case OLX_MEM_MIGRATION_FLAG_HOST_TO_DEVICE:
    Out << "OLX_MEM_MIGRATION_FLAG_HOST_TO_DEVICE";
    break;
  case OLX_MEM_MIGRATION_FLAG_DEVICE_TO_HOST:
    Out << "OLX_MEM_MIGRATION_FLAG_DEVICE_TO_HOST";
    break;
  default:
    Out << "unknown enumerator";
  }
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, olx_address_kind_t Value) {
  switch (static_cast<uint32_t>(Value)) {
  case OLX_ADDRESS_KIND_UNKNOWN:
    Out << "OLX_ADDRESS_KIND_UNKNOWN";
    break;
  case OLX_ADDRESS_KIND_PINNED:
    Out << "OLX_ADDRESS_KIND_PINNED";
    break;
  case OLX_ADDRESS_KIND_DEVICE:
    Out << "OLX_ADDRESS_KIND_DEVICE";
    break;
  case OLX_ADDRESS_KIND_MANAGED:
    Out << "OLX_ADDRESS_KIND_MANAGED";
    break;
  default:
    Out << "unknown enumerator";
  }
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, ol_platform_backend_t Value) {
  switch (static_cast<uint32_t>(Value)) {
  case OL_PLATFORM_BACKEND_UNKNOWN:
    Out << "OL_PLATFORM_BACKEND_UNKNOWN";
    break;
  case OL_PLATFORM_BACKEND_CUDA:
    Out << "OL_PLATFORM_BACKEND_CUDA";
    break;
  case OL_PLATFORM_BACKEND_AMDGPU:
    Out << "OL_PLATFORM_BACKEND_AMDGPU";
    break;
  case OL_PLATFORM_BACKEND_LEVEL_ZERO:
    Out << "OL_PLATFORM_BACKEND_LEVEL_ZERO";
    break;
  case OL_PLATFORM_BACKEND_HOST:
    Out << "OL_PLATFORM_BACKEND_HOST";
    break;
  case OLX_PLATFORM_BACKEND_CPU:
    Out << "OLX_PLATFORM_BACKEND_CPU";
    break;
  default:
    Out << "unknown enumerator";
  }
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, ol_platform_info_t Value) {
  switch (static_cast<uint32_t>(Value)) {
  case OL_PLATFORM_INFO_NAME:
    Out << "OL_PLATFORM_INFO_NAME";
    break;
  case OL_PLATFORM_INFO_VENDOR_NAME:
    Out << "OL_PLATFORM_INFO_VENDOR_NAME";
    break;
  case OL_PLATFORM_INFO_VERSION:
    Out << "OL_PLATFORM_INFO_VERSION";
    break;
  case OL_PLATFORM_INFO_BACKEND:
    Out << "OL_PLATFORM_INFO_BACKEND";
    break;
  case OLX_PLATFORM_INFO_ABSENCE_REASON:
    Out << "OLX_PLATFORM_INFO_ABSENCE_REASON";
    break;
  case OLX_PLATFORM_INFO_RUNTIME_NAME:
    Out << "OLX_PLATFORM_INFO_RUNTIME_NAME";
    break;
  default:
    Out << "unknown enumerator";
  }
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, ol_symbol_kind_t Value) {
  switch (static_cast<uint32_t>(Value)) {
  case OL_SYMBOL_KIND_KERNEL:
    Out << "OL_SYMBOL_KIND_KERNEL";
    break;
  case OL_SYMBOL_KIND_GLOBAL_VARIABLE:
    Out << "OL_SYMBOL_KIND_GLOBAL_VARIABLE";
    break;
  default:
    Out << "unknown enumerator";
  }
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, olx_tool_operation_t Value) {
  switch (static_cast<uint32_t>(Value)) {
  case OLX_TOOL_OPERATION_DEVICE_START:
    Out << "OLX_TOOL_OPERATION_DEVICE_START";
    break;
  case OLX_TOOL_OPERATION_DEVICE_END:
    Out << "OLX_TOOL_OPERATION_DEVICE_END";
    break;
  case OLX_TOOL_OPERATION_PROGRAM_LOAD:
    Out << "OLX_TOOL_OPERATION_PROGRAM_LOAD";
    break;
  case OLX_TOOL_OPERATION_PROGRAM_UNLOAD:
    Out << "OLX_TOOL_OPERATION_PROGRAM_UNLOAD";
    break;
  case OLX_TOOL_OPERATION_ALLOCATE:
    Out << "OLX_TOOL_OPERATION_ALLOCATE";
    break;
  case OLX_TOOL_OPERATION_FREE:
    Out << "OLX_TOOL_OPERATION_FREE";
    break;
  case OLX_TOOL_OPERATION_ADOPT:
    Out << "OLX_TOOL_OPERATION_ADOPT";
    break;
  case OLX_TOOL_OPERATION_DISOWN:
    Out << "OLX_TOOL_OPERATION_DISOWN";
    break;
  case OLX_TOOL_OPERATION_REGISTER:
    Out << "OLX_TOOL_OPERATION_REGISTER";
    break;
  case OLX_TOOL_OPERATION_UNREGISTER:
    Out << "OLX_TOOL_OPERATION_UNREGISTER";
    break;
  case OLX_TOOL_OPERATION_COPY:
    Out << "OLX_TOOL_OPERATION_COPY";
    break;
  case OLX_TOOL_OPERATION_FILL:
    Out << "OLX_TOOL_OPERATION_FILL";
    break;
  case OLX_TOOL_OPERATION_LAUNCH:
    Out << "OLX_TOOL_OPERATION_LAUNCH";
    break;
  case OLX_TOOL_OPERATION_HOST_FUNCTION:
    Out << "OLX_TOOL_OPERATION_HOST_FUNCTION";
    break;
  case OLX_TOOL_OPERATION_WAIT:
    Out << "OLX_TOOL_OPERATION_WAIT";
    break;
  case OLX_TOOL_OPERATION_QUEUE_CREATE:
    Out << "OLX_TOOL_OPERATION_QUEUE_CREATE";
    break;
  case OLX_TOOL_OPERATION_QUEUE_DESTROY:
    Out << "OLX_TOOL_OPERATION_QUEUE_DESTROY";
    break;
  case OLX_TOOL_OPERATION_EVENT_CREATE:
    Out << "OLX_TOOL_OPERATION_EVENT_CREATE";
    break;
  case OLX_TOOL_OPERATION_EVENT_DESTROY:
    Out << "OLX_TOOL_OPERATION_EVENT_DESTROY";
    break;
  case OLX_TOOL_OPERATION_RANGE:
    Out << "OLX_TOOL_OPERATION_RANGE";
    break;
  default:
    Out << "unknown enumerator";
  }
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, olx_tool_phase_t Value) {
  switch (static_cast<uint32_t>(Value)) {
  case OLX_TOOL_PHASE_BEGIN:
    Out << "OLX_TOOL_PHASE_BEGIN";
    break;
  case OLX_TOOL_PHASE_END:
    Out << "OLX_TOOL_PHASE_END";
    break;
  case OLX_TOOL_PHASE_EXECUTED:
    Out << "OLX_TOOL_PHASE_EXECUTED";
    break;
  default:
    Out << "unknown enumerator";
  }
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_error_struct_t &Value) {
  Out << "{";
  Out << ".Code = ";
  ol_print_detail::print(Out, Value.Code);
  Out << ", .Details = ";
  ol_print_detail::printString(Out, Value.Details);
  Out << "}";
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_code_location_t &Value) {
  Out << "{";
  Out << ".FunctionName = ";
  ol_print_detail::printString(Out, Value.FunctionName);
  Out << ", .SourceFile = ";
  ol_print_detail::printString(Out, Value.SourceFile);
  Out << ", .LineNumber = ";
  ol_print_detail::print(Out, Value.LineNumber);
  Out << ", .ColumnNumber = ";
  ol_print_detail::print(Out, Value.ColumnNumber);
  Out << "}";
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_dimensions_t &Value) {
  Out << "{";
  Out << ".x = ";
  ol_print_detail::print(Out, Value.x);
  Out << ", .y = ";
  ol_print_detail::print(Out, Value.y);
  Out << ", .z = ";
  ol_print_detail::print(Out, Value.z);
  Out << "}";
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const olx_init_args_t &Value) {
  Out << "{";
  Out << ".Size = ";
  ol_print_detail::print(Out, Value.Size);
  Out << ", .NumPlatforms = ";
  ol_print_detail::print(Out, Value.NumPlatforms);
  Out << ", .Platforms = ";
  ol_print_detail::print(Out, Value.Platforms);
  Out << "}";
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const ol_kernel_launch_size_args_t &Value) {
  Out << "{";
  Out << ".Dimensions = ";
  ol_print_detail::print(Out, Value.Dimensions);
  Out << ", .NumGroups = ";
  ol_print_detail::print(Out, Value.NumGroups);
  Out << ", .GroupSize = ";
  ol_print_detail::print(Out, Value.GroupSize);
  Out << ", .DynSharedMemory = ";
  ol_print_detail::print(Out, Value.DynSharedMemory);
  Out << "}";
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const olx_kernel_launch_prop_t &Value) {
  Out << "{";
  Out << ".type = ";
  ol_print_detail::print(Out, Value.type);
  Out << ", .data = ";
  ol_print_detail::print(Out, Value.data);
  Out << "}";
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const olx_address_info_t &Value) {
  Out << "{";
  Out << ".Kind = ";
  ol_print_detail::print(Out, Value.Kind);
  Out << ", .Device = ";
  ol_print_detail::print(Out, Value.Device);
  Out << ", .DevicePtr = ";
  ol_print_detail::print(Out, Value.DevicePtr);
  Out << "}";
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const olx_tool_record_t &Value) {
  Out << "{";
  Out << ".StructSize = ";
  ol_print_detail::print(Out, Value.StructSize);
  Out << ", .Operation = ";
  ol_print_detail::print(Out, Value.Operation);
  Out << ", .Phase = ";
  ol_print_detail::print(Out, Value.Phase);
  Out << ", .CorrelationId = ";
  ol_print_detail::print(Out, Value.CorrelationId);
  Out << ", .StartTime = ";
  ol_print_detail::print(Out, Value.StartTime);
  Out << ", .EndTime = ";
  ol_print_detail::print(Out, Value.EndTime);
  Out << ", .Function = ";
  ol_print_detail::printString(Out, Value.Function);
  Out << ", .CodeLocation = ";
  ol_print_detail::print(Out, Value.CodeLocation);
  Out << ", .Error = ";
  ol_print_detail::print(Out, Value.Error);
  Out << ", .Device = ";
  ol_print_detail::print(Out, Value.Device);
  Out << ", .Queue = ";
  ol_print_detail::print(Out, Value.Queue);
  Out << ", .Event = ";
  ol_print_detail::print(Out, Value.Event);
  Out << ", .Program = ";
  ol_print_detail::print(Out, Value.Program);
  Out << ", .Kernel = ";
  ol_print_detail::print(Out, Value.Kernel);
  Out << ", .KernelName = ";
  ol_print_detail::printString(Out, Value.KernelName);
  Out << ", .LaunchSize = ";
  ol_print_detail::print(Out, Value.LaunchSize);
  Out << ", .Address = ";
  ol_print_detail::print(Out, Value.Address);
  Out << ", .Source = ";
  ol_print_detail::print(Out, Value.Source);
  Out << ", .Size = ";
  ol_print_detail::print(Out, Value.Size);
  Out << ", .AddressDevice = ";
  ol_print_detail::print(Out, Value.AddressDevice);
  Out << ", .SourceDevice = ";
  ol_print_detail::print(Out, Value.SourceDevice);
  Out << "}";
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const olx_init_params_t *Params) {
  Out << ".InitArgs = ";
  ol_print_detail::print(Out, *Params->pInitArgs);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const olx_create_context_params_t *Params) {
  Out << ".DevicesCount = ";
  ol_print_detail::print(Out, *Params->pDevicesCount);
  Out << ", .Devices = ";
  ol_print_detail::print(Out, *Params->pDevices);
  Out << ", .Context = ";
  ol_print_detail::print(Out, *Params->pContext);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const olx_destroy_context_params_t *Params) {
  Out << ".Context = ";
  ol_print_detail::print(Out, *Params->pContext);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const olx_get_default_context_params_t *Params) {
  Out << ".Context = ";
  ol_print_detail::print(Out, *Params->pContext);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const olx_get_context_info_params_t *Params) {
  Out << ".Context = ";
  ol_print_detail::print(Out, *Params->pContext);
  Out << ", .PropName = ";
  ol_print_detail::print(Out, *Params->pPropName);
  Out << ", .PropSize = ";
  ol_print_detail::print(Out, *Params->pPropSize);
  Out << ", .PropValue = ";
  ol_print_detail::print(Out, *Params->pPropValue);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const olx_get_context_info_size_params_t *Params) {
  Out << ".Context = ";
  ol_print_detail::print(Out, *Params->pContext);
  Out << ", .PropName = ";
  ol_print_detail::print(Out, *Params->pPropName);
  Out << ", .PropSizeRet = ";
  ol_print_detail::print(Out, *Params->pPropSizeRet);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const olx_context_create_queue_params_t *Params) {
  Out << ".Context = ";
  ol_print_detail::print(Out, *Params->pContext);
  Out << ", .Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .Queue = ";
  ol_print_detail::print(Out, *Params->pQueue);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const olx_context_create_program_params_t *Params) {
  Out << ".Context = ";
  ol_print_detail::print(Out, *Params->pContext);
  Out << ", .Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .ProgData = ";
  ol_print_detail::print(Out, *Params->pProgData);
  Out << ", .ProgDataSize = ";
  ol_print_detail::print(Out, *Params->pProgDataSize);
  Out << ", .Program = ";
  ol_print_detail::print(Out, *Params->pProgram);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const olx_context_mem_alloc_params_t *Params) {
  Out << ".Context = ";
  ol_print_detail::print(Out, *Params->pContext);
  Out << ", .Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .Type = ";
  ol_print_detail::print(Out, *Params->pType);
  Out << ", .Size = ";
  ol_print_detail::print(Out, *Params->pSize);
  Out << ", .AllocationOut = ";
  ol_print_detail::print(Out, *Params->pAllocationOut);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const olx_context_mem_alloc_aligned_params_t *Params) {
  Out << ".Context = ";
  ol_print_detail::print(Out, *Params->pContext);
  Out << ", .Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .Type = ";
  ol_print_detail::print(Out, *Params->pType);
  Out << ", .Size = ";
  ol_print_detail::print(Out, *Params->pSize);
  Out << ", .Alignment = ";
  ol_print_detail::print(Out, *Params->pAlignment);
  Out << ", .AllocationOut = ";
  ol_print_detail::print(Out, *Params->pAllocationOut);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const olx_context_mem_alloc_host_params_t *Params) {
  Out << ".Context = ";
  ol_print_detail::print(Out, *Params->pContext);
  Out << ", .Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .Size = ";
  ol_print_detail::print(Out, *Params->pSize);
  Out << ", .AllocationOut = ";
  ol_print_detail::print(Out, *Params->pAllocationOut);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream>
operator<<(Stream &Out, const olx_context_mem_alloc_aligned_host_params_t *Params) {
  Out << ".Context = ";
  ol_print_detail::print(Out, *Params->pContext);
  Out << ", .Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .Size = ";
  ol_print_detail::print(Out, *Params->pSize);
  Out << ", .Alignment = ";
  ol_print_detail::print(Out, *Params->pAlignment);
  Out << ", .AllocationOut = ";
  ol_print_detail::print(Out, *Params->pAllocationOut);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const olx_context_mem_free_params_t *Params) {
  Out << ".Context = ";
  ol_print_detail::print(Out, *Params->pContext);
  Out << ", .Address = ";
  ol_print_detail::print(Out, *Params->pAddress);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const olx_context_get_mem_info_params_t *Params) {
  Out << ".Context = ";
  ol_print_detail::print(Out, *Params->pContext);
  Out << ", .Ptr = ";
  ol_print_detail::print(Out, *Params->pPtr);
  Out << ", .PropName = ";
  ol_print_detail::print(Out, *Params->pPropName);
  Out << ", .PropSize = ";
  ol_print_detail::print(Out, *Params->pPropSize);
  Out << ", .PropValue = ";
  ol_print_detail::print(Out, *Params->pPropValue);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const olx_context_get_mem_info_size_params_t *Params) {
  Out << ".Context = ";
  ol_print_detail::print(Out, *Params->pContext);
  Out << ", .Ptr = ";
  ol_print_detail::print(Out, *Params->pPtr);
  Out << ", .PropName = ";
  ol_print_detail::print(Out, *Params->pPropName);
  Out << ", .PropSizeRet = ";
  ol_print_detail::print(Out, *Params->pPropSizeRet);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const ol_iterate_devices_params_t *Params) {
  Out << ".Callback = ";
  ol_print_detail::print(Out, *Params->pCallback);
  Out << ", .UserData = ";
  ol_print_detail::print(Out, *Params->pUserData);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const ol_get_device_info_params_t *Params) {
  Out << ".Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .PropName = ";
  ol_print_detail::print(Out, *Params->pPropName);
  Out << ", .PropSize = ";
  ol_print_detail::print(Out, *Params->pPropSize);
  Out << ", .PropValue = ";
  ol_print_detail::print(Out, *Params->pPropValue);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const ol_get_device_info_size_params_t *Params) {
  Out << ".Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .PropName = ";
  ol_print_detail::print(Out, *Params->pPropName);
  Out << ", .PropSizeRet = ";
  ol_print_detail::print(Out, *Params->pPropSizeRet);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const olx_get_host_device_params_t *Params) {
  Out << ".Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const olx_sync_device_params_t *Params) {
  Out << ".Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const olx_take_device_failure_params_t *Params) {
  Out << ".Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .Kind = ";
  ol_print_detail::print(Out, *Params->pKind);
  Out << ", .Failure = ";
  ol_print_detail::print(Out, *Params->pFailure);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const olx_raise_device_limit_params_t *Params) {
  Out << ".Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .Limit = ";
  ol_print_detail::print(Out, *Params->pLimit);
  Out << ", .Size = ";
  ol_print_detail::print(Out, *Params->pSize);
  Out << ", .Current = ";
  ol_print_detail::print(Out, *Params->pCurrent);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const olx_can_access_peer_params_t *Params) {
  Out << ".Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .Peer = ";
  ol_print_detail::print(Out, *Params->pPeer);
  Out << ", .CanAccess = ";
  ol_print_detail::print(Out, *Params->pCanAccess);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const olx_enable_peer_access_params_t *Params) {
  Out << ".Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .Peer = ";
  ol_print_detail::print(Out, *Params->pPeer);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const olx_create_event_params_t *Params) {
  Out << ".Queue = ";
  ol_print_detail::print(Out, *Params->pQueue);
  Out << ", .Flags = ";
  ol_print_detail::print(Out, *Params->pFlags);
  Out << ", .Event = ";
  ol_print_detail::print(Out, *Params->pEvent);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const olx_get_event_elapsed_time_params_t *Params) {
  Out << ".StartEvent = ";
  ol_print_detail::print(Out, *Params->pStartEvent);
  Out << ", .EndEvent = ";
  ol_print_detail::print(Out, *Params->pEndEvent);
  Out << ", .ElapsedTime = ";
  ol_print_detail::print(Out, *Params->pElapsedTime);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_destroy_event_params_t *Params) {
  Out << ".Event = ";
  ol_print_detail::print(Out, *Params->pEvent);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_sync_event_params_t *Params) {
  Out << ".Event = ";
  ol_print_detail::print(Out, *Params->pEvent);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const ol_get_event_info_params_t *Params) {
  Out << ".Event = ";
  ol_print_detail::print(Out, *Params->pEvent);
  Out << ", .PropName = ";
  ol_print_detail::print(Out, *Params->pPropName);
  Out << ", .PropSize = ";
  ol_print_detail::print(Out, *Params->pPropSize);
  Out << ", .PropValue = ";
  ol_print_detail::print(Out, *Params->pPropValue);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const ol_get_event_info_size_params_t *Params) {
  Out << ".Event = ";
  ol_print_detail::print(Out, *Params->pEvent);
  Out << ", .PropName = ";
  ol_print_detail::print(Out, *Params->pPropName);
  Out << ", .PropSizeRet = ";
  ol_print_detail::print(Out, *Params->pPropSizeRet);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const olx_get_device_native_handle_params_t *Params) {
  Out << ".Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .NativeDevice = ";
  ol_print_detail::print(Out, *Params->pNativeDevice);
  Out << ", .NativeContext = ";
  ol_print_detail::print(Out, *Params->pNativeContext);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const olx_get_queue_native_handle_params_t *Params) {
  Out << ".Queue = ";
  ol_print_detail::print(Out, *Params->pQueue);
  Out << ", .NativeQueue = ";
  ol_print_detail::print(Out, *Params->pNativeQueue);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const olx_get_event_native_handle_params_t *Params) {
  Out << ".Event = ";
  ol_print_detail::print(Out, *Params->pEvent);
  Out << ", .NativeEvent = ";
  ol_print_detail::print(Out, *Params->pNativeEvent);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const olx_wrap_native_queue_params_t *Params) {
  Out << ".Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .NativeQueue = ";
  ol_print_detail::print(Out, *Params->pNativeQueue);
  Out << ", .Ownership = ";
  ol_print_detail::print(Out, *Params->pOwnership);
  Out << ", .Queue = ";
  ol_print_detail::print(Out, *Params->pQueue);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const olx_flush_queue_params_t *Params) {
  Out << ".Queue = ";
  ol_print_detail::print(Out, *Params->pQueue);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const olx_mem_adopt_params_t *Params) {
  Out << ".Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .Type = ";
  ol_print_detail::print(Out, *Params->pType);
  Out << ", .Ptr = ";
  ol_print_detail::print(Out, *Params->pPtr);
  Out << ", .Size = ";
  ol_print_detail::print(Out, *Params->pSize);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const olx_mem_disown_params_t *Params) {
  Out << ".Ptr = ";
  ol_print_detail::print(Out, *Params->pPtr);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const olx_mem_alloc_exportable_params_t *Params) {
  Out << ".Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .Size = ";
  ol_print_detail::print(Out, *Params->pSize);
  Out << ", .AllocationOut = ";
  ol_print_detail::print(Out, *Params->pAllocationOut);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const olx_mem_export_params_t *Params) {
  Out << ".Ptr = ";
  ol_print_detail::print(Out, *Params->pPtr);
  Out << ", .Descriptor = ";
  ol_print_detail::print(Out, *Params->pDescriptor);
  Out << ", .ExportedSize = ";
  ol_print_detail::print(Out, *Params->pExportedSize);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const olx_mem_import_params_t *Params) {
  Out << ".Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .Type = ";
  ol_print_detail::print(Out, *Params->pType);
  Out << ", .Descriptor = ";
  ol_print_detail::print(Out, *Params->pDescriptor);
  Out << ", .Size = ";
  ol_print_detail::print(Out, *Params->pSize);
  Out << ", .AllocationOut = ";
  ol_print_detail::print(Out, *Params->pAllocationOut);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const olx_launch_kernel_params_t *Params) {
  Out << ".Queue = ";
  ol_print_detail::print(Out, *Params->pQueue);
  Out << ", .Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .Kernel = ";
  ol_print_detail::print(Out, *Params->pKernel);
  Out << ", .LaunchSizeArgs = ";
  ol_print_detail::print(Out, *Params->pLaunchSizeArgs);
  Out << ", .Properties = ";
  ol_print_detail::print(Out, *Params->pProperties);
  Out << ", .NumArgs = ";
  ol_print_detail::print(Out, *Params->pNumArgs);
  Out << ", .ArgPtrs = ";
  ol_print_detail::print(Out, *Params->pArgPtrs);
  Out << ", .ArgSizes = ";
  ol_print_detail::print(Out, *Params->pArgSizes);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream>
operator<<(Stream &Out, const olx_get_kernel_max_cooperative_group_count_params_t *Params) {
  Out << ".Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .Kernel = ";
  ol_print_detail::print(Out, *Params->pKernel);
  Out << ", .LaunchSizeArgs = ";
  ol_print_detail::print(Out, *Params->pLaunchSizeArgs);
  Out << ", .MaxGroupCount = ";
  ol_print_detail::print(Out, *Params->pMaxGroupCount);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream>
operator<<(Stream &Out, const ol_calculate_optimal_occupancy_params_t *Params) {
  Out << ".Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .Kernel = ";
  ol_print_detail::print(Out, *Params->pKernel);
  Out << ", .SharedMemory = ";
  ol_print_detail::print(Out, *Params->pSharedMemory);
  Out << ", .GroupSize = ";
  ol_print_detail::print(Out, *Params->pGroupSize);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const olx_mem_alloc_aligned_params_t *Params) {
  Out << ".Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .Type = ";
  ol_print_detail::print(Out, *Params->pType);
  Out << ", .Size = ";
  ol_print_detail::print(Out, *Params->pSize);
  Out << ", .Alignment = ";
  ol_print_detail::print(Out, *Params->pAlignment);
  Out << ", .AllocationOut = ";
  ol_print_detail::print(Out, *Params->pAllocationOut);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const olx_mem_register_params_t *Params) {
  Out << ".Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .Ptr = ";
  ol_print_detail::print(Out, *Params->pPtr);
  Out << ", .Size = ";
  ol_print_detail::print(Out, *Params->pSize);
  Out << ", .Flags = ";
  ol_print_detail::print(Out, *Params->pFlags);
  Out << ", .PinnedPtr = ";
  ol_print_detail::print(Out, *Params->pPinnedPtr);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const olx_mem_unregister_params_t *Params) {
  Out << ".Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .Ptr = ";
  ol_print_detail::print(Out, *Params->pPtr);
  Out << ", .Flags = ";
  ol_print_detail::print(Out, *Params->pFlags);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const olx_mem_is_accessible_params_t *Params) {
  Out << ".Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .Ptr = ";
  ol_print_detail::print(Out, *Params->pPtr);
  Out << ", .Size = ";
  ol_print_detail::print(Out, *Params->pSize);
  Out << ", .Accessible = ";
  ol_print_detail::print(Out, *Params->pAccessible);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const olx_get_address_info_params_t *Params) {
  Out << ".Ptr = ";
  ol_print_detail::print(Out, *Params->pPtr);
  Out << ", .Info = ";
  ol_print_detail::print(Out, *Params->pInfo);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const olx_iterate_platforms_params_t *Params) {
  Out << ".Callback = ";
  ol_print_detail::print(Out, *Params->pCallback);
  Out << ", .UserData = ";
  ol_print_detail::print(Out, *Params->pUserData);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const ol_get_platform_info_params_t *Params) {
  Out << ".Platform = ";
  ol_print_detail::print(Out, *Params->pPlatform);
  Out << ", .PropName = ";
  ol_print_detail::print(Out, *Params->pPropName);
  Out << ", .PropSize = ";
  ol_print_detail::print(Out, *Params->pPropSize);
  Out << ", .PropValue = ";
  ol_print_detail::print(Out, *Params->pPropValue);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const ol_get_platform_info_size_params_t *Params) {
  Out << ".Platform = ";
  ol_print_detail::print(Out, *Params->pPlatform);
  Out << ", .PropName = ";
  ol_print_detail::print(Out, *Params->pPropName);
  Out << ", .PropSizeRet = ";
  ol_print_detail::print(Out, *Params->pPropSizeRet);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream>
operator<<(Stream &Out, const olx_platform_register_rpc_callback_params_t *Params) {
  Out << ".Platform = ";
  ol_print_detail::print(Out, *Params->pPlatform);
  Out << ", .Callback = ";
  ol_print_detail::print(Out, *Params->pCallback);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const ol_is_valid_binary_params_t *Params) {
  Out << ".Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .ProgData = ";
  ol_print_detail::print(Out, *Params->pProgData);
  Out << ", .ProgDataSize = ";
  ol_print_detail::print(Out, *Params->pProgDataSize);
  Out << ", .Valid = ";
  ol_print_detail::print(Out, *Params->pValid);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const ol_destroy_program_params_t *Params) {
  Out << ".Program = ";
  ol_print_detail::print(Out, *Params->pProgram);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_get_symbol_params_t *Params) {
  Out << ".Program = ";
  ol_print_detail::print(Out, *Params->pProgram);
  Out << ", .Name = ";
  ol_print_detail::printString(Out, *Params->pName);
  Out << ", .Kind = ";
  ol_print_detail::print(Out, *Params->pKind);
  Out << ", .Symbol = ";
  ol_print_detail::print(Out, *Params->pSymbol);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const olx_iterate_symbols_params_t *Params) {
  Out << ".Program = ";
  ol_print_detail::print(Out, *Params->pProgram);
  Out << ", .Callback = ";
  ol_print_detail::print(Out, *Params->pCallback);
  Out << ", .UserData = ";
  ol_print_detail::print(Out, *Params->pUserData);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const olx_iterate_symbols_of_kind_params_t *Params) {
  Out << ".Program = ";
  ol_print_detail::print(Out, *Params->pProgram);
  Out << ", .Kind = ";
  ol_print_detail::print(Out, *Params->pKind);
  Out << ", .Callback = ";
  ol_print_detail::print(Out, *Params->pCallback);
  Out << ", .UserData = ";
  ol_print_detail::print(Out, *Params->pUserData);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const ol_get_symbol_info_params_t *Params) {
  Out << ".Symbol = ";
  ol_print_detail::print(Out, *Params->pSymbol);
  Out << ", .PropName = ";
  ol_print_detail::print(Out, *Params->pPropName);
  Out << ", .PropSize = ";
  ol_print_detail::print(Out, *Params->pPropSize);
  Out << ", .PropValue = ";
  ol_print_detail::print(Out, *Params->pPropValue);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const ol_get_symbol_info_size_params_t *Params) {
  Out << ".Symbol = ";
  ol_print_detail::print(Out, *Params->pSymbol);
  Out << ", .PropName = ";
  ol_print_detail::print(Out, *Params->pPropName);
  Out << ", .PropSizeRet = ";
  ol_print_detail::print(Out, *Params->pPropSizeRet);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_destroy_queue_params_t *Params) {
  Out << ".Queue = ";
  ol_print_detail::print(Out, *Params->pQueue);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_sync_queue_params_t *Params) {
  Out << ".Queue = ";
  ol_print_detail::print(Out, *Params->pQueue);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_wait_events_params_t *Params) {
  Out << ".Queue = ";
  ol_print_detail::print(Out, *Params->pQueue);
  Out << ", .Events = ";
  ol_print_detail::print(Out, *Params->pEvents);
  Out << ", .NumEvents = ";
  ol_print_detail::print(Out, *Params->pNumEvents);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const ol_launch_host_function_params_t *Params) {
  Out << ".Queue = ";
  ol_print_detail::print(Out, *Params->pQueue);
  Out << ", .Callback = ";
  ol_print_detail::print(Out, *Params->pCallback);
  Out << ", .UserData = ";
  ol_print_detail::print(Out, *Params->pUserData);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const ol_get_queue_info_params_t *Params) {
  Out << ".Queue = ";
  ol_print_detail::print(Out, *Params->pQueue);
  Out << ", .PropName = ";
  ol_print_detail::print(Out, *Params->pPropName);
  Out << ", .PropSize = ";
  ol_print_detail::print(Out, *Params->pPropSize);
  Out << ", .PropValue = ";
  ol_print_detail::print(Out, *Params->pPropValue);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const ol_get_queue_info_size_params_t *Params) {
  Out << ".Queue = ";
  ol_print_detail::print(Out, *Params->pQueue);
  Out << ", .PropName = ";
  ol_print_detail::print(Out, *Params->pPropName);
  Out << ", .PropSizeRet = ";
  ol_print_detail::print(Out, *Params->pPropSizeRet);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const olx_query_queue_params_t *Params) {
  Out << ".Queue = ";
  ol_print_detail::print(Out, *Params->pQueue);
  Out << ", .IsQueueWorkCompleted = ";
  ol_print_detail::print(Out, *Params->pIsQueueWorkCompleted);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const olx_subscribe_params_t *Params) {
  Out << ".Phases = ";
  ol_print_detail::print(Out, *Params->pPhases);
  Out << ", .Callback = ";
  ol_print_detail::print(Out, *Params->pCallback);
  Out << ", .UserData = ";
  ol_print_detail::print(Out, *Params->pUserData);
  Out << ", .Subscription = ";
  ol_print_detail::print(Out, *Params->pSubscription);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const olx_unsubscribe_params_t *Params) {
  Out << ".Subscription = ";
  ol_print_detail::print(Out, *Params->pSubscription);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const olx_report_range_params_t *Params) {
  Out << ".Name = ";
  ol_print_detail::printString(Out, *Params->pName);
  Out << ", .StartTime = ";
  ol_print_detail::print(Out, *Params->pStartTime);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const olx_memcpy_between_params_t *Params) {
  Out << ".Queue = ";
  ol_print_detail::print(Out, *Params->pQueue);
  Out << ", .DstPtr = ";
  ol_print_detail::print(Out, *Params->pDstPtr);
  Out << ", .DstDevice = ";
  ol_print_detail::print(Out, *Params->pDstDevice);
  Out << ", .SrcPtr = ";
  ol_print_detail::print(Out, *Params->pSrcPtr);
  Out << ", .SrcDevice = ";
  ol_print_detail::print(Out, *Params->pSrcDevice);
  Out << ", .Size = ";
  ol_print_detail::print(Out, *Params->pSize);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_mem_fill_params_t *Params) {
  Out << ".Queue = ";
  ol_print_detail::print(Out, *Params->pQueue);
  Out << ", .Ptr = ";
  ol_print_detail::print(Out, *Params->pPtr);
  Out << ", .PatternSize = ";
  ol_print_detail::print(Out, *Params->pPatternSize);
  Out << ", .PatternPtr = ";
  ol_print_detail::print(Out, *Params->pPatternPtr);
  Out << ", .FillSize = ";
  ol_print_detail::print(Out, *Params->pFillSize);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const olx_memcpy_params_t *Params) {
  Out << ".Queue = ";
  ol_print_detail::print(Out, *Params->pQueue);
  Out << ", .DstPtr = ";
  ol_print_detail::print(Out, *Params->pDstPtr);
  Out << ", .SrcPtr = ";
  ol_print_detail::print(Out, *Params->pSrcPtr);
  Out << ", .Size = ";
  ol_print_detail::print(Out, *Params->pSize);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const olx_memcpy_3d_params_t *Params) {
  Out << ".Queue = ";
  ol_print_detail::print(Out, *Params->pQueue);
  Out << ", .DstPtr = ";
  ol_print_detail::print(Out, *Params->pDstPtr);
  Out << ", .DstRowPitch = ";
  ol_print_detail::print(Out, *Params->pDstRowPitch);
  Out << ", .DstSlicePitch = ";
  ol_print_detail::print(Out, *Params->pDstSlicePitch);
  Out << ", .SrcPtr = ";
  ol_print_detail::print(Out, *Params->pSrcPtr);
  Out << ", .SrcRowPitch = ";
  ol_print_detail::print(Out, *Params->pSrcRowPitch);
  Out << ", .SrcSlicePitch = ";
  ol_print_detail::print(Out, *Params->pSrcSlicePitch);
  Out << ", .RowSize = ";
  ol_print_detail::print(Out, *Params->pRowSize);
  Out << ", .NumRows = ";
  ol_print_detail::print(Out, *Params->pNumRows);
  Out << ", .NumSlices = ";
  ol_print_detail::print(Out, *Params->pNumSlices);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const olx_mem_prefetch_params_t *Params) {
  Out << ".Queue = ";
  ol_print_detail::print(Out, *Params->pQueue);
  Out << ", .Count = ";
  ol_print_detail::print(Out, *Params->pCount);
  Out << ", .Mems = ";
  ol_print_detail::print(Out, *Params->pMems);
  Out << ", .Sizes = ";
  ol_print_detail::print(Out, *Params->pSizes);
  Out << ", .Flags = ";
  ol_print_detail::print(Out, *Params->pFlags);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, ol_result_t Result) {
  if (Result == nullptr)
    Out << "OL_SUCCESS";
  else
    Out << Result->Code;
  return Out;
}

#if OL_API_LEVEL == 22
template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, ol_errc_t Value) {
  switch (static_cast<uint32_t>(Value)) {
  case OL_ERRC_SUCCESS:
    Out << "OL_ERRC_SUCCESS";
    break;
  case OL_ERRC_UNKNOWN:
    Out << "OL_ERRC_UNKNOWN";
    break;
  case OL_ERRC_HOST_IO:
    Out << "OL_ERRC_HOST_IO";
    break;
  case OL_ERRC_INVALID_BINARY:
    Out << "OL_ERRC_INVALID_BINARY";
    break;
  case OL_ERRC_INVALID_NULL_POINTER:
    Out << "OL_ERRC_INVALID_NULL_POINTER";
    break;
  case OL_ERRC_INVALID_ARGUMENT:
    Out << "OL_ERRC_INVALID_ARGUMENT";
    break;
  case OL_ERRC_NOT_FOUND:
    Out << "OL_ERRC_NOT_FOUND";
    break;
  case OL_ERRC_OUT_OF_RESOURCES:
    Out << "OL_ERRC_OUT_OF_RESOURCES";
    break;
  case OL_ERRC_INVALID_SIZE:
    Out << "OL_ERRC_INVALID_SIZE";
    break;
  case OL_ERRC_INVALID_ENUMERATION:
    Out << "OL_ERRC_INVALID_ENUMERATION";
    break;
  case OL_ERRC_HOST_TOOL_NOT_FOUND:
    Out << "OL_ERRC_HOST_TOOL_NOT_FOUND";
    break;
  case OL_ERRC_INVALID_VALUE:
    Out << "OL_ERRC_INVALID_VALUE";
    break;
  case OL_ERRC_UNIMPLEMENTED:
    Out << "OL_ERRC_UNIMPLEMENTED";
    break;
  case OL_ERRC_UNSUPPORTED:
    Out << "OL_ERRC_UNSUPPORTED";
    break;
  case OL_ERRC_ASSEMBLE_FAILURE:
    Out << "OL_ERRC_ASSEMBLE_FAILURE";
    break;
  case OL_ERRC_COMPILE_FAILURE:
    Out << "OL_ERRC_COMPILE_FAILURE";
    break;
  case OL_ERRC_LINK_FAILURE:
    Out << "OL_ERRC_LINK_FAILURE";
    break;
  case OL_ERRC_BACKEND_FAILURE:
    Out << "OL_ERRC_BACKEND_FAILURE";
    break;
  case OL_ERRC_UNINITIALIZED:
    Out << "OL_ERRC_UNINITIALIZED";
    break;
  case OL_ERRC_INVALID_NULL_HANDLE:
    Out << "OL_ERRC_INVALID_NULL_HANDLE";
    break;
  case OL_ERRC_INVALID_PLATFORM:
    Out << "OL_ERRC_INVALID_PLATFORM";
    break;
  case OL_ERRC_INVALID_DEVICE:
    Out << "OL_ERRC_INVALID_DEVICE";
    break;
  case OL_ERRC_INVALID_QUEUE:
    Out << "OL_ERRC_INVALID_QUEUE";
    break;
  case OL_ERRC_INVALID_EVENT:
    Out << "OL_ERRC_INVALID_EVENT";
    break;
  case OL_ERRC_SYMBOL_KIND:
    Out << "OL_ERRC_SYMBOL_KIND";
    break;
  case OLX_ERRC_INVALID_CONTEXT:
    Out << "OLX_ERRC_INVALID_CONTEXT";
    break;
  default:
    Out << "unknown enumerator";
  }
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, ol_device_info_t Value) {
  switch (static_cast<uint32_t>(Value)) {
  case OL_DEVICE_INFO_TYPE:
    Out << "OL_DEVICE_INFO_TYPE";
    break;
  case OL_DEVICE_INFO_PLATFORM:
    Out << "OL_DEVICE_INFO_PLATFORM";
    break;
  case OL_DEVICE_INFO_NAME:
    Out << "OL_DEVICE_INFO_NAME";
    break;
  case OL_DEVICE_INFO_PRODUCT_NAME:
    Out << "OL_DEVICE_INFO_PRODUCT_NAME";
    break;
  case OL_DEVICE_INFO_UID:
    Out << "OL_DEVICE_INFO_UID";
    break;
  case OL_DEVICE_INFO_VENDOR:
    Out << "OL_DEVICE_INFO_VENDOR";
    break;
  case OL_DEVICE_INFO_DRIVER_VERSION:
    Out << "OL_DEVICE_INFO_DRIVER_VERSION";
    break;
  case OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE:
    Out << "OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE";
    break;
  case OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION:
    Out << "OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION";
    break;
  case OL_DEVICE_INFO_MAX_WORK_SIZE:
    Out << "OL_DEVICE_INFO_MAX_WORK_SIZE";
    break;
  case OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION:
    Out << "OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION";
    break;
  case OL_DEVICE_INFO_VENDOR_ID:
    Out << "OL_DEVICE_INFO_VENDOR_ID";
    break;
  case OL_DEVICE_INFO_NUM_COMPUTE_UNITS:
    Out << "OL_DEVICE_INFO_NUM_COMPUTE_UNITS";
    break;
  case OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY:
    Out << "OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY";
    break;
  case OL_DEVICE_INFO_MEMORY_CLOCK_RATE:
    Out << "OL_DEVICE_INFO_MEMORY_CLOCK_RATE";
    break;
  case OL_DEVICE_INFO_ADDRESS_BITS:
    Out << "OL_DEVICE_INFO_ADDRESS_BITS";
    break;
  case OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE:
    Out << "OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE";
    break;
  case OL_DEVICE_INFO_GLOBAL_MEM_SIZE:
    Out << "OL_DEVICE_INFO_GLOBAL_MEM_SIZE";
    break;
  case OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE:
    Out << "OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE";
    break;
  case OL_DEVICE_INFO_SINGLE_FP_CONFIG:
    Out << "OL_DEVICE_INFO_SINGLE_FP_CONFIG";
    break;
  case OL_DEVICE_INFO_DOUBLE_FP_CONFIG:
    Out << "OL_DEVICE_INFO_DOUBLE_FP_CONFIG";
    break;
  case OL_DEVICE_INFO_HALF_FP_CONFIG:
    Out << "OL_DEVICE_INFO_HALF_FP_CONFIG";
    break;
  case OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR:
    Out << "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR";
    break;
  case OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_SHORT:
    Out << "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_SHORT";
    break;
  case OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_INT:
    Out << "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_INT";
    break;
  case OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG:
    Out << "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG";
    break;
  case OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_FLOAT:
    Out << "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_FLOAT";
    break;
  case OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE:
    Out << "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE";
    break;
  case OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF:
    Out << "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF";
    break;
  case OLX_DEVICE_INFO_SINGLE_FP_SUPPORT:
    Out << "OLX_DEVICE_INFO_SINGLE_FP_SUPPORT";
    break;
  case OLX_DEVICE_INFO_DOUBLE_FP_SUPPORT:
    Out << "OLX_DEVICE_INFO_DOUBLE_FP_SUPPORT";
    break;
  case OLX_DEVICE_INFO_HALF_FP_SUPPORT:
    Out << "OLX_DEVICE_INFO_HALF_FP_SUPPORT";
    break;
  case OLX_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT:
    Out << "OLX_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT";
    break;
  case OLX_DEVICE_INFO_WARP_SIZE:
    Out << "OLX_DEVICE_INFO_WARP_SIZE";
    break;
  case OLX_DEVICE_INFO_ARCHITECTURE:
    Out << "OLX_DEVICE_INFO_ARCHITECTURE";
    break;
  case OLX_DEVICE_INFO_UUID:
    Out << "OLX_DEVICE_INFO_UUID";
    break;
  case OLX_DEVICE_INFO_MAX_GROUPS_PER_DIMENSION:
    Out << "OLX_DEVICE_INFO_MAX_GROUPS_PER_DIMENSION";
    break;
  case OLX_DEVICE_INFO_DRIVER_ID:
    Out << "OLX_DEVICE_INFO_DRIVER_ID";
    break;
  case OLX_DEVICE_INFO_FREE_MEM_SIZE:
    Out << "OLX_DEVICE_INFO_FREE_MEM_SIZE";
    break;
  case OLX_DEVICE_INFO_CACHE_SIZE:
    Out << "OLX_DEVICE_INFO_CACHE_SIZE";
    break;
  case OLX_DEVICE_INFO_MEMORY_BUS_WIDTH:
    Out << "OLX_DEVICE_INFO_MEMORY_BUS_WIDTH";
    break;
  case OLX_DEVICE_INFO_MAX_THREADS_PER_COMPUTE_UNIT:
    Out << "OLX_DEVICE_INFO_MAX_THREADS_PER_COMPUTE_UNIT";
    break;
  case OLX_DEVICE_INFO_PCI_ADDRESS:
    Out << "OLX_DEVICE_INFO_PCI_ADDRESS";
    break;
  default:
    Out << "unknown enumerator";
  }
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, ol_symbol_info_t Value) {
  switch (static_cast<uint32_t>(Value)) {
  case OL_SYMBOL_INFO_KIND:
    Out << "OL_SYMBOL_INFO_KIND";
    break;
  case OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS:
    Out << "OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS";
    break;
  case OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE:
    Out << "OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE";
    break;
  case OLX_SYMBOL_INFO_KERNEL_EXECUTOR:
    Out << "OLX_SYMBOL_INFO_KERNEL_EXECUTOR";
    break;
  case OLX_SYMBOL_INFO_NAME:
    Out << "OLX_SYMBOL_INFO_NAME";
    break;
  case OLX_SYMBOL_INFO_SOURCE_NAME:
    Out << "OLX_SYMBOL_INFO_SOURCE_NAME";
    break;
  case OLX_SYMBOL_INFO_KERNEL_PARAMETER_OFFSETS:
    Out << "OLX_SYMBOL_INFO_KERNEL_PARAMETER_OFFSETS";
    break;
  case OLX_SYMBOL_INFO_KERNEL_PARAMETER_SIZES:
    Out << "OLX_SYMBOL_INFO_KERNEL_PARAMETER_SIZES";
    break;
  case OLX_SYMBOL_INFO_KERNEL_STATIC_SHARED_SIZE:
    Out << "OLX_SYMBOL_INFO_KERNEL_STATIC_SHARED_SIZE";
    break;
  case OLX_SYMBOL_INFO_KERNEL_MAX_GROUP_SIZE:
    Out << "OLX_SYMBOL_INFO_KERNEL_MAX_GROUP_SIZE";
    break;
  default:
    Out << "unknown enumerator";
  }
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, ol_queue_info_t Value) {
  switch (static_cast<uint32_t>(Value)) {
  case OL_QUEUE_INFO_DEVICE:
    Out << "OL_QUEUE_INFO_DEVICE";
    break;
  case OL_QUEUE_INFO_EMPTY:
    Out << "OL_QUEUE_INFO_EMPTY";
    break;
  case OLX_QUEUE_INFO_CONTEXT:
    Out << "OLX_QUEUE_INFO_CONTEXT";
    break;
  default:
    Out << "unknown enumerator";
  }
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_create_event_params_t *Params) {
  Out << ".Queue = ";
  ol_print_detail::print(Out, *Params->pQueue);
  Out << ", .Event = ";
  ol_print_detail::print(Out, *Params->pEvent);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_launch_kernel_params_t *Params) {
  Out << ".Queue = ";
  ol_print_detail::print(Out, *Params->pQueue);
  Out << ", .Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .Kernel = ";
  ol_print_detail::print(Out, *Params->pKernel);
  Out << ", .ArgumentsData = ";
  ol_print_detail::print(Out, *Params->pArgumentsData);
  Out << ", .ArgumentsSize = ";
  ol_print_detail::print(Out, *Params->pArgumentsSize);
  Out << ", .LaunchSizeArgs = ";
  ol_print_detail::print(Out, *Params->pLaunchSizeArgs);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_mem_alloc_params_t *Params) {
  Out << ".Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .Type = ";
  ol_print_detail::print(Out, *Params->pType);
  Out << ", .Size = ";
  ol_print_detail::print(Out, *Params->pSize);
  Out << ", .AllocationOut = ";
  ol_print_detail::print(Out, *Params->pAllocationOut);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_mem_free_params_t *Params) {
  Out << ".Address = ";
  ol_print_detail::print(Out, *Params->pAddress);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_get_mem_info_params_t *Params) {
  Out << ".Ptr = ";
  ol_print_detail::print(Out, *Params->pPtr);
  Out << ", .PropName = ";
  ol_print_detail::print(Out, *Params->pPropName);
  Out << ", .PropSize = ";
  ol_print_detail::print(Out, *Params->pPropSize);
  Out << ", .PropValue = ";
  ol_print_detail::print(Out, *Params->pPropValue);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const ol_get_mem_info_size_params_t *Params) {
  Out << ".Ptr = ";
  ol_print_detail::print(Out, *Params->pPtr);
  Out << ", .PropName = ";
  ol_print_detail::print(Out, *Params->pPropName);
  Out << ", .PropSizeRet = ";
  ol_print_detail::print(Out, *Params->pPropSizeRet);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_mem_register_params_t *Params) {
  Out << ".Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .Ptr = ";
  ol_print_detail::print(Out, *Params->pPtr);
  Out << ", .Size = ";
  ol_print_detail::print(Out, *Params->pSize);
  Out << ", .Flags = ";
  ol_print_detail::print(Out, *Params->pFlags);
  Out << ", .PinnedPtr = ";
  ol_print_detail::print(Out, *Params->pPinnedPtr);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const ol_mem_unregister_params_t *Params) {
  Out << ".Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .Ptr = ";
  ol_print_detail::print(Out, *Params->pPtr);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const ol_create_program_params_t *Params) {
  Out << ".Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .ProgData = ";
  ol_print_detail::print(Out, *Params->pProgData);
  Out << ", .ProgDataSize = ";
  ol_print_detail::print(Out, *Params->pProgDataSize);
  Out << ", .Program = ";
  ol_print_detail::print(Out, *Params->pProgram);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_create_queue_params_t *Params) {
  Out << ".Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .Queue = ";
  ol_print_detail::print(Out, *Params->pQueue);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_memcpy_params_t *Params) {
  Out << ".Queue = ";
  ol_print_detail::print(Out, *Params->pQueue);
  Out << ", .DstPtr = ";
  ol_print_detail::print(Out, *Params->pDstPtr);
  Out << ", .DstDevice = ";
  ol_print_detail::print(Out, *Params->pDstDevice);
  Out << ", .SrcPtr = ";
  ol_print_detail::print(Out, *Params->pSrcPtr);
  Out << ", .SrcDevice = ";
  ol_print_detail::print(Out, *Params->pSrcDevice);
  Out << ", .Size = ";
  ol_print_detail::print(Out, *Params->pSize);
  return Out;
}
#endif

#if OL_API_LEVEL == 23
template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, ol_errc_t Value) {
  switch (static_cast<uint32_t>(Value)) {
  case OL_ERRC_SUCCESS:
    Out << "OL_ERRC_SUCCESS";
    break;
  case OL_ERRC_UNKNOWN:
    Out << "OL_ERRC_UNKNOWN";
    break;
  case OL_ERRC_HOST_IO:
    Out << "OL_ERRC_HOST_IO";
    break;
  case OL_ERRC_INVALID_BINARY:
    Out << "OL_ERRC_INVALID_BINARY";
    break;
  case OL_ERRC_INVALID_NULL_POINTER:
    Out << "OL_ERRC_INVALID_NULL_POINTER";
    break;
  case OL_ERRC_INVALID_ARGUMENT:
    Out << "OL_ERRC_INVALID_ARGUMENT";
    break;
  case OL_ERRC_NOT_FOUND:
    Out << "OL_ERRC_NOT_FOUND";
    break;
  case OL_ERRC_OUT_OF_RESOURCES:
    Out << "OL_ERRC_OUT_OF_RESOURCES";
    break;
  case OL_ERRC_INVALID_SIZE:
    Out << "OL_ERRC_INVALID_SIZE";
    break;
  case OL_ERRC_INVALID_ENUMERATION:
    Out << "OL_ERRC_INVALID_ENUMERATION";
    break;
  case OL_ERRC_HOST_TOOL_NOT_FOUND:
    Out << "OL_ERRC_HOST_TOOL_NOT_FOUND";
    break;
  case OL_ERRC_INVALID_VALUE:
    Out << "OL_ERRC_INVALID_VALUE";
    break;
  case OL_ERRC_UNIMPLEMENTED:
    Out << "OL_ERRC_UNIMPLEMENTED";
    break;
  case OL_ERRC_UNSUPPORTED:
    Out << "OL_ERRC_UNSUPPORTED";
    break;
  case OL_ERRC_ASSEMBLE_FAILURE:
    Out << "OL_ERRC_ASSEMBLE_FAILURE";
    break;
  case OL_ERRC_COMPILE_FAILURE:
    Out << "OL_ERRC_COMPILE_FAILURE";
    break;
  case OL_ERRC_LINK_FAILURE:
    Out << "OL_ERRC_LINK_FAILURE";
    break;
  case OL_ERRC_BACKEND_FAILURE:
    Out << "OL_ERRC_BACKEND_FAILURE";
    break;
  case OL_ERRC_UNINITIALIZED:
    Out << "OL_ERRC_UNINITIALIZED";
    break;
  case OL_ERRC_INVALID_NULL_HANDLE:
    Out << "OL_ERRC_INVALID_NULL_HANDLE";
    break;
  case OL_ERRC_INVALID_PLATFORM:
    Out << "OL_ERRC_INVALID_PLATFORM";
    break;
  case OL_ERRC_INVALID_DEVICE:
    Out << "OL_ERRC_INVALID_DEVICE";
    break;
  case OL_ERRC_INVALID_QUEUE:
    Out << "OL_ERRC_INVALID_QUEUE";
    break;
  case OL_ERRC_INVALID_EVENT:
    Out << "OL_ERRC_INVALID_EVENT";
    break;
  case OL_ERRC_SYMBOL_KIND:
    Out << "OL_ERRC_SYMBOL_KIND";
    break;
  case OLX_ERRC_INVALID_CONTEXT:
    Out << "OLX_ERRC_INVALID_CONTEXT";
    break;
  default:
    Out << "unknown enumerator";
  }
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, ol_device_info_t Value) {
  switch (static_cast<uint32_t>(Value)) {
  case OL_DEVICE_INFO_TYPE:
    Out << "OL_DEVICE_INFO_TYPE";
    break;
  case OL_DEVICE_INFO_PLATFORM:
    Out << "OL_DEVICE_INFO_PLATFORM";
    break;
  case OL_DEVICE_INFO_NAME:
    Out << "OL_DEVICE_INFO_NAME";
    break;
  case OL_DEVICE_INFO_PRODUCT_NAME:
    Out << "OL_DEVICE_INFO_PRODUCT_NAME";
    break;
  case OL_DEVICE_INFO_UID:
    Out << "OL_DEVICE_INFO_UID";
    break;
  case OL_DEVICE_INFO_VENDOR:
    Out << "OL_DEVICE_INFO_VENDOR";
    break;
  case OL_DEVICE_INFO_DRIVER_VERSION:
    Out << "OL_DEVICE_INFO_DRIVER_VERSION";
    break;
  case OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE:
    Out << "OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE";
    break;
  case OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION:
    Out << "OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION";
    break;
  case OL_DEVICE_INFO_MAX_WORK_SIZE:
    Out << "OL_DEVICE_INFO_MAX_WORK_SIZE";
    break;
  case OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION:
    Out << "OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION";
    break;
  case OL_DEVICE_INFO_VENDOR_ID:
    Out << "OL_DEVICE_INFO_VENDOR_ID";
    break;
  case OL_DEVICE_INFO_NUM_COMPUTE_UNITS:
    Out << "OL_DEVICE_INFO_NUM_COMPUTE_UNITS";
    break;
  case OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY:
    Out << "OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY";
    break;
  case OL_DEVICE_INFO_MEMORY_CLOCK_RATE:
    Out << "OL_DEVICE_INFO_MEMORY_CLOCK_RATE";
    break;
  case OL_DEVICE_INFO_ADDRESS_BITS:
    Out << "OL_DEVICE_INFO_ADDRESS_BITS";
    break;
  case OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE:
    Out << "OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE";
    break;
  case OL_DEVICE_INFO_GLOBAL_MEM_SIZE:
    Out << "OL_DEVICE_INFO_GLOBAL_MEM_SIZE";
    break;
  case OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE:
    Out << "OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE";
    break;
  case OL_DEVICE_INFO_SINGLE_FP_CONFIG:
    Out << "OL_DEVICE_INFO_SINGLE_FP_CONFIG";
    break;
  case OL_DEVICE_INFO_DOUBLE_FP_CONFIG:
    Out << "OL_DEVICE_INFO_DOUBLE_FP_CONFIG";
    break;
  case OL_DEVICE_INFO_HALF_FP_CONFIG:
    Out << "OL_DEVICE_INFO_HALF_FP_CONFIG";
    break;
  case OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR:
    Out << "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR";
    break;
  case OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_SHORT:
    Out << "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_SHORT";
    break;
  case OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_INT:
    Out << "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_INT";
    break;
  case OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG:
    Out << "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG";
    break;
  case OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_FLOAT:
    Out << "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_FLOAT";
    break;
  case OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE:
    Out << "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE";
    break;
  case OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF:
    Out << "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF";
    break;
  case OL_DEVICE_INFO_SINGLE_FP_SUPPORT:
    Out << "OL_DEVICE_INFO_SINGLE_FP_SUPPORT";
    break;
  case OL_DEVICE_INFO_DOUBLE_FP_SUPPORT:
    Out << "OL_DEVICE_INFO_DOUBLE_FP_SUPPORT";
    break;
  case OL_DEVICE_INFO_HALF_FP_SUPPORT:
    Out << "OL_DEVICE_INFO_HALF_FP_SUPPORT";
    break;
  case OL_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT:
    Out << "OL_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT";
    break;
  case OLX_DEVICE_INFO_WARP_SIZE:
    Out << "OLX_DEVICE_INFO_WARP_SIZE";
    break;
  case OLX_DEVICE_INFO_ARCHITECTURE:
    Out << "OLX_DEVICE_INFO_ARCHITECTURE";
    break;
  case OLX_DEVICE_INFO_UUID:
    Out << "OLX_DEVICE_INFO_UUID";
    break;
  case OLX_DEVICE_INFO_MAX_GROUPS_PER_DIMENSION:
    Out << "OLX_DEVICE_INFO_MAX_GROUPS_PER_DIMENSION";
    break;
  case OLX_DEVICE_INFO_DRIVER_ID:
    Out << "OLX_DEVICE_INFO_DRIVER_ID";
    break;
  case OLX_DEVICE_INFO_FREE_MEM_SIZE:
    Out << "OLX_DEVICE_INFO_FREE_MEM_SIZE";
    break;
  case OLX_DEVICE_INFO_CACHE_SIZE:
    Out << "OLX_DEVICE_INFO_CACHE_SIZE";
    break;
  case OLX_DEVICE_INFO_MEMORY_BUS_WIDTH:
    Out << "OLX_DEVICE_INFO_MEMORY_BUS_WIDTH";
    break;
  case OLX_DEVICE_INFO_MAX_THREADS_PER_COMPUTE_UNIT:
    Out << "OLX_DEVICE_INFO_MAX_THREADS_PER_COMPUTE_UNIT";
    break;
  case OLX_DEVICE_INFO_PCI_ADDRESS:
    Out << "OLX_DEVICE_INFO_PCI_ADDRESS";
    break;
  default:
    Out << "unknown enumerator";
  }
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, ol_event_flags_t Value) {
  switch (static_cast<uint32_t>(Value)) {
  case OL_EVENT_FLAGS_NONE:
    Out << "OL_EVENT_FLAGS_NONE";
    break;
  case OL_EVENT_FLAGS_ENABLE_PROFILING:
    Out << "OL_EVENT_FLAGS_ENABLE_PROFILING";
    break;
  default:
    Out << "unknown enumerator";
  }
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, ol_kernel_launch_prop_type_t Value) {
  switch (static_cast<uint32_t>(Value)) {
  case OL_KERNEL_LAUNCH_PROP_TYPE_NONE:
    Out << "OL_KERNEL_LAUNCH_PROP_TYPE_NONE";
    break;
  case OL_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE:
    Out << "OL_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE";
    break;
  default:
    Out << "unknown enumerator";
  }
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, ol_memory_register_flag_t Value) {
  switch (static_cast<uint32_t>(Value)) {
  case OL_MEMORY_REGISTER_FLAG_LOCK_MEMORY:
    Out << "OL_MEMORY_REGISTER_FLAG_LOCK_MEMORY";
    break;
  case OL_MEMORY_REGISTER_FLAG_UNLOCK_MEMORY:
    Out << "OL_MEMORY_REGISTER_FLAG_UNLOCK_MEMORY";
    break;
  default:
    Out << "unknown enumerator";
  }
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, ol_mem_migration_flag_t Value) {
  switch (static_cast<uint32_t>(Value)) {
  case OL_MEM_MIGRATION_FLAG_HOST_TO_DEVICE:
    Out << "OL_MEM_MIGRATION_FLAG_HOST_TO_DEVICE";
    break;
  case OL_MEM_MIGRATION_FLAG_DEVICE_TO_HOST:
    Out << "OL_MEM_MIGRATION_FLAG_DEVICE_TO_HOST";
    break;
  default:
    Out << "unknown enumerator";
  }
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, ol_symbol_info_t Value) {
  switch (static_cast<uint32_t>(Value)) {
  case OL_SYMBOL_INFO_KIND:
    Out << "OL_SYMBOL_INFO_KIND";
    break;
  case OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS:
    Out << "OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS";
    break;
  case OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE:
    Out << "OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE";
    break;
  case OLX_SYMBOL_INFO_KERNEL_EXECUTOR:
    Out << "OLX_SYMBOL_INFO_KERNEL_EXECUTOR";
    break;
  case OLX_SYMBOL_INFO_NAME:
    Out << "OLX_SYMBOL_INFO_NAME";
    break;
  case OLX_SYMBOL_INFO_SOURCE_NAME:
    Out << "OLX_SYMBOL_INFO_SOURCE_NAME";
    break;
  case OLX_SYMBOL_INFO_KERNEL_PARAMETER_OFFSETS:
    Out << "OLX_SYMBOL_INFO_KERNEL_PARAMETER_OFFSETS";
    break;
  case OLX_SYMBOL_INFO_KERNEL_PARAMETER_SIZES:
    Out << "OLX_SYMBOL_INFO_KERNEL_PARAMETER_SIZES";
    break;
  case OLX_SYMBOL_INFO_KERNEL_STATIC_SHARED_SIZE:
    Out << "OLX_SYMBOL_INFO_KERNEL_STATIC_SHARED_SIZE";
    break;
  case OLX_SYMBOL_INFO_KERNEL_MAX_GROUP_SIZE:
    Out << "OLX_SYMBOL_INFO_KERNEL_MAX_GROUP_SIZE";
    break;
  default:
    Out << "unknown enumerator";
  }
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, ol_queue_info_t Value) {
  switch (static_cast<uint32_t>(Value)) {
  case OL_QUEUE_INFO_DEVICE:
    Out << "OL_QUEUE_INFO_DEVICE";
    break;
  case OL_QUEUE_INFO_EMPTY:
    Out << "OL_QUEUE_INFO_EMPTY";
    break;
  case OLX_QUEUE_INFO_CONTEXT:
    Out << "OLX_QUEUE_INFO_CONTEXT";
    break;
  default:
    Out << "unknown enumerator";
  }
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_init_args_t &Value) {
  Out << "{";
  Out << ".Size = ";
  ol_print_detail::print(Out, Value.Size);
  Out << ", .NumPlatforms = ";
  ol_print_detail::print(Out, Value.NumPlatforms);
  Out << ", .Platforms = ";
  ol_print_detail::print(Out, Value.Platforms);
  Out << "}";
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_kernel_launch_prop_t &Value) {
  Out << "{";
  Out << ".type = ";
  ol_print_detail::print(Out, Value.type);
  Out << ", .data = ";
  ol_print_detail::print(Out, Value.data);
  Out << "}";
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_init_params_t *Params) {
  Out << ".InitArgs = ";
  ol_print_detail::print(Out, *Params->pInitArgs);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_create_event_params_t *Params) {
  Out << ".Queue = ";
  ol_print_detail::print(Out, *Params->pQueue);
  Out << ", .Flags = ";
  ol_print_detail::print(Out, *Params->pFlags);
  Out << ", .Event = ";
  ol_print_detail::print(Out, *Params->pEvent);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const ol_get_event_elapsed_time_params_t *Params) {
  Out << ".StartEvent = ";
  ol_print_detail::print(Out, *Params->pStartEvent);
  Out << ", .EndEvent = ";
  ol_print_detail::print(Out, *Params->pEndEvent);
  Out << ", .ElapsedTime = ";
  ol_print_detail::print(Out, *Params->pElapsedTime);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_launch_kernel_params_t *Params) {
  Out << ".Queue = ";
  ol_print_detail::print(Out, *Params->pQueue);
  Out << ", .Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .Kernel = ";
  ol_print_detail::print(Out, *Params->pKernel);
  Out << ", .LaunchSizeArgs = ";
  ol_print_detail::print(Out, *Params->pLaunchSizeArgs);
  Out << ", .Properties = ";
  ol_print_detail::print(Out, *Params->pProperties);
  Out << ", .NumArgs = ";
  ol_print_detail::print(Out, *Params->pNumArgs);
  Out << ", .ArgPtrs = ";
  ol_print_detail::print(Out, *Params->pArgPtrs);
  Out << ", .ArgSizes = ";
  ol_print_detail::print(Out, *Params->pArgSizes);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream>
operator<<(Stream &Out, const ol_get_kernel_max_cooperative_group_count_params_t *Params) {
  Out << ".Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .Kernel = ";
  ol_print_detail::print(Out, *Params->pKernel);
  Out << ", .LaunchSizeArgs = ";
  ol_print_detail::print(Out, *Params->pLaunchSizeArgs);
  Out << ", .MaxGroupCount = ";
  ol_print_detail::print(Out, *Params->pMaxGroupCount);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_mem_alloc_params_t *Params) {
  Out << ".Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .Type = ";
  ol_print_detail::print(Out, *Params->pType);
  Out << ", .Size = ";
  ol_print_detail::print(Out, *Params->pSize);
  Out << ", .AllocationOut = ";
  ol_print_detail::print(Out, *Params->pAllocationOut);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const ol_mem_alloc_aligned_params_t *Params) {
  Out << ".Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .Type = ";
  ol_print_detail::print(Out, *Params->pType);
  Out << ", .Size = ";
  ol_print_detail::print(Out, *Params->pSize);
  Out << ", .Alignment = ";
  ol_print_detail::print(Out, *Params->pAlignment);
  Out << ", .AllocationOut = ";
  ol_print_detail::print(Out, *Params->pAllocationOut);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_mem_free_params_t *Params) {
  Out << ".Address = ";
  ol_print_detail::print(Out, *Params->pAddress);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_get_mem_info_params_t *Params) {
  Out << ".Ptr = ";
  ol_print_detail::print(Out, *Params->pPtr);
  Out << ", .PropName = ";
  ol_print_detail::print(Out, *Params->pPropName);
  Out << ", .PropSize = ";
  ol_print_detail::print(Out, *Params->pPropSize);
  Out << ", .PropValue = ";
  ol_print_detail::print(Out, *Params->pPropValue);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const ol_get_mem_info_size_params_t *Params) {
  Out << ".Ptr = ";
  ol_print_detail::print(Out, *Params->pPtr);
  Out << ", .PropName = ";
  ol_print_detail::print(Out, *Params->pPropName);
  Out << ", .PropSizeRet = ";
  ol_print_detail::print(Out, *Params->pPropSizeRet);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_mem_register_params_t *Params) {
  Out << ".Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .Ptr = ";
  ol_print_detail::print(Out, *Params->pPtr);
  Out << ", .Size = ";
  ol_print_detail::print(Out, *Params->pSize);
  Out << ", .Flags = ";
  ol_print_detail::print(Out, *Params->pFlags);
  Out << ", .PinnedPtr = ";
  ol_print_detail::print(Out, *Params->pPinnedPtr);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const ol_mem_unregister_params_t *Params) {
  Out << ".Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .Ptr = ";
  ol_print_detail::print(Out, *Params->pPtr);
  Out << ", .Flags = ";
  ol_print_detail::print(Out, *Params->pFlags);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream>
operator<<(Stream &Out, const ol_platform_register_rpc_callback_params_t *Params) {
  Out << ".Platform = ";
  ol_print_detail::print(Out, *Params->pPlatform);
  Out << ", .Callback = ";
  ol_print_detail::print(Out, *Params->pCallback);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const ol_create_program_params_t *Params) {
  Out << ".Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .ProgData = ";
  ol_print_detail::print(Out, *Params->pProgData);
  Out << ", .ProgDataSize = ";
  ol_print_detail::print(Out, *Params->pProgDataSize);
  Out << ", .Program = ";
  ol_print_detail::print(Out, *Params->pProgram);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_create_queue_params_t *Params) {
  Out << ".Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .Queue = ";
  ol_print_detail::print(Out, *Params->pQueue);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_query_queue_params_t *Params) {
  Out << ".Queue = ";
  ol_print_detail::print(Out, *Params->pQueue);
  Out << ", .IsQueueWorkCompleted = ";
  ol_print_detail::print(Out, *Params->pIsQueueWorkCompleted);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_memcpy_params_t *Params) {
  Out << ".Queue = ";
  ol_print_detail::print(Out, *Params->pQueue);
  Out << ", .DstPtr = ";
  ol_print_detail::print(Out, *Params->pDstPtr);
  Out << ", .DstDevice = ";
  ol_print_detail::print(Out, *Params->pDstDevice);
  Out << ", .SrcPtr = ";
  ol_print_detail::print(Out, *Params->pSrcPtr);
  Out << ", .SrcDevice = ";
  ol_print_detail::print(Out, *Params->pSrcDevice);
  Out << ", .Size = ";
  ol_print_detail::print(Out, *Params->pSize);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_mem_prefetch_params_t *Params) {
  Out << ".Queue = ";
  ol_print_detail::print(Out, *Params->pQueue);
  Out << ", .Count = ";
  ol_print_detail::print(Out, *Params->pCount);
  Out << ", .Mems = ";
  ol_print_detail::print(Out, *Params->pMems);
  Out << ", .Sizes = ";
  ol_print_detail::print(Out, *Params->pSizes);
  Out << ", .Flags = ";
  ol_print_detail::print(Out, *Params->pFlags);
  return Out;
}
#endif

#if OL_API_LEVEL == 24
template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, ol_errc_t Value) {
  switch (static_cast<uint32_t>(Value)) {
  case OL_ERRC_SUCCESS:
    Out << "OL_ERRC_SUCCESS";
    break;
  case OL_ERRC_UNKNOWN:
    Out << "OL_ERRC_UNKNOWN";
    break;
  case OL_ERRC_HOST_IO:
    Out << "OL_ERRC_HOST_IO";
    break;
  case OL_ERRC_INVALID_BINARY:
    Out << "OL_ERRC_INVALID_BINARY";
    break;
  case OL_ERRC_INVALID_NULL_POINTER:
    Out << "OL_ERRC_INVALID_NULL_POINTER";
    break;
  case OL_ERRC_INVALID_ARGUMENT:
    Out << "OL_ERRC_INVALID_ARGUMENT";
    break;
  case OL_ERRC_NOT_FOUND:
    Out << "OL_ERRC_NOT_FOUND";
    break;
  case OL_ERRC_OUT_OF_RESOURCES:
    Out << "OL_ERRC_OUT_OF_RESOURCES";
    break;
  case OL_ERRC_INVALID_SIZE:
    Out << "OL_ERRC_INVALID_SIZE";
    break;
  case OL_ERRC_INVALID_ENUMERATION:
    Out << "OL_ERRC_INVALID_ENUMERATION";
    break;
  case OL_ERRC_HOST_TOOL_NOT_FOUND:
    Out << "OL_ERRC_HOST_TOOL_NOT_FOUND";
    break;
  case OL_ERRC_INVALID_VALUE:
    Out << "OL_ERRC_INVALID_VALUE";
    break;
  case OL_ERRC_UNIMPLEMENTED:
    Out << "OL_ERRC_UNIMPLEMENTED";
    break;
  case OL_ERRC_UNSUPPORTED:
    Out << "OL_ERRC_UNSUPPORTED";
    break;
  case OL_ERRC_ASSEMBLE_FAILURE:
    Out << "OL_ERRC_ASSEMBLE_FAILURE";
    break;
  case OL_ERRC_COMPILE_FAILURE:
    Out << "OL_ERRC_COMPILE_FAILURE";
    break;
  case OL_ERRC_LINK_FAILURE:
    Out << "OL_ERRC_LINK_FAILURE";
    break;
  case OL_ERRC_BACKEND_FAILURE:
    Out << "OL_ERRC_BACKEND_FAILURE";
    break;
  case OL_ERRC_UNINITIALIZED:
    Out << "OL_ERRC_UNINITIALIZED";
    break;
  case OL_ERRC_INVALID_NULL_HANDLE:
    Out << "OL_ERRC_INVALID_NULL_HANDLE";
    break;
  case OL_ERRC_INVALID_PLATFORM:
    Out << "OL_ERRC_INVALID_PLATFORM";
    break;
  case OL_ERRC_INVALID_DEVICE:
    Out << "OL_ERRC_INVALID_DEVICE";
    break;
  case OL_ERRC_INVALID_QUEUE:
    Out << "OL_ERRC_INVALID_QUEUE";
    break;
  case OL_ERRC_INVALID_EVENT:
    Out << "OL_ERRC_INVALID_EVENT";
    break;
  case OL_ERRC_SYMBOL_KIND:
    Out << "OL_ERRC_SYMBOL_KIND";
    break;
  case OL_ERRC_INVALID_CONTEXT:
    Out << "OL_ERRC_INVALID_CONTEXT";
    break;
  default:
    Out << "unknown enumerator";
  }
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, ol_context_info_t Value) {
  switch (static_cast<uint32_t>(Value)) {
  case OL_CONTEXT_INFO_NUM_DEVICES:
    Out << "OL_CONTEXT_INFO_NUM_DEVICES";
    break;
  case OL_CONTEXT_INFO_DEVICES:
    Out << "OL_CONTEXT_INFO_DEVICES";
    break;
  case OL_CONTEXT_INFO_PLATFORM:
    Out << "OL_CONTEXT_INFO_PLATFORM";
    break;
  default:
    Out << "unknown enumerator";
  }
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, ol_device_info_t Value) {
  switch (static_cast<uint32_t>(Value)) {
  case OL_DEVICE_INFO_TYPE:
    Out << "OL_DEVICE_INFO_TYPE";
    break;
  case OL_DEVICE_INFO_PLATFORM:
    Out << "OL_DEVICE_INFO_PLATFORM";
    break;
  case OL_DEVICE_INFO_NAME:
    Out << "OL_DEVICE_INFO_NAME";
    break;
  case OL_DEVICE_INFO_PRODUCT_NAME:
    Out << "OL_DEVICE_INFO_PRODUCT_NAME";
    break;
  case OL_DEVICE_INFO_UID:
    Out << "OL_DEVICE_INFO_UID";
    break;
  case OL_DEVICE_INFO_VENDOR:
    Out << "OL_DEVICE_INFO_VENDOR";
    break;
  case OL_DEVICE_INFO_DRIVER_VERSION:
    Out << "OL_DEVICE_INFO_DRIVER_VERSION";
    break;
  case OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE:
    Out << "OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE";
    break;
  case OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION:
    Out << "OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION";
    break;
  case OL_DEVICE_INFO_MAX_WORK_SIZE:
    Out << "OL_DEVICE_INFO_MAX_WORK_SIZE";
    break;
  case OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION:
    Out << "OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION";
    break;
  case OL_DEVICE_INFO_VENDOR_ID:
    Out << "OL_DEVICE_INFO_VENDOR_ID";
    break;
  case OL_DEVICE_INFO_NUM_COMPUTE_UNITS:
    Out << "OL_DEVICE_INFO_NUM_COMPUTE_UNITS";
    break;
  case OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY:
    Out << "OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY";
    break;
  case OL_DEVICE_INFO_MEMORY_CLOCK_RATE:
    Out << "OL_DEVICE_INFO_MEMORY_CLOCK_RATE";
    break;
  case OL_DEVICE_INFO_ADDRESS_BITS:
    Out << "OL_DEVICE_INFO_ADDRESS_BITS";
    break;
  case OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE:
    Out << "OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE";
    break;
  case OL_DEVICE_INFO_GLOBAL_MEM_SIZE:
    Out << "OL_DEVICE_INFO_GLOBAL_MEM_SIZE";
    break;
  case OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE:
    Out << "OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE";
    break;
  case OL_DEVICE_INFO_SINGLE_FP_CONFIG:
    Out << "OL_DEVICE_INFO_SINGLE_FP_CONFIG";
    break;
  case OL_DEVICE_INFO_DOUBLE_FP_CONFIG:
    Out << "OL_DEVICE_INFO_DOUBLE_FP_CONFIG";
    break;
  case OL_DEVICE_INFO_HALF_FP_CONFIG:
    Out << "OL_DEVICE_INFO_HALF_FP_CONFIG";
    break;
  case OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR:
    Out << "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR";
    break;
  case OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_SHORT:
    Out << "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_SHORT";
    break;
  case OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_INT:
    Out << "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_INT";
    break;
  case OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG:
    Out << "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG";
    break;
  case OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_FLOAT:
    Out << "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_FLOAT";
    break;
  case OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE:
    Out << "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE";
    break;
  case OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF:
    Out << "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF";
    break;
  case OL_DEVICE_INFO_SINGLE_FP_SUPPORT:
    Out << "OL_DEVICE_INFO_SINGLE_FP_SUPPORT";
    break;
  case OL_DEVICE_INFO_DOUBLE_FP_SUPPORT:
    Out << "OL_DEVICE_INFO_DOUBLE_FP_SUPPORT";
    break;
  case OL_DEVICE_INFO_HALF_FP_SUPPORT:
    Out << "OL_DEVICE_INFO_HALF_FP_SUPPORT";
    break;
  case OL_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT:
    Out << "OL_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT";
    break;
  case OL_DEVICE_INFO_NUM_LANES:
    Out << "OL_DEVICE_INFO_NUM_LANES";
    break;
  case OLX_DEVICE_INFO_ARCHITECTURE:
    Out << "OLX_DEVICE_INFO_ARCHITECTURE";
    break;
  case OLX_DEVICE_INFO_UUID:
    Out << "OLX_DEVICE_INFO_UUID";
    break;
  case OLX_DEVICE_INFO_MAX_GROUPS_PER_DIMENSION:
    Out << "OLX_DEVICE_INFO_MAX_GROUPS_PER_DIMENSION";
    break;
  case OL_DEVICE_INFO_DRIVER_ID:
    Out << "OL_DEVICE_INFO_DRIVER_ID";
    break;
  case OLX_DEVICE_INFO_FREE_MEM_SIZE:
    Out << "OLX_DEVICE_INFO_FREE_MEM_SIZE";
    break;
  case OLX_DEVICE_INFO_CACHE_SIZE:
    Out << "OLX_DEVICE_INFO_CACHE_SIZE";
    break;
  case OLX_DEVICE_INFO_MEMORY_BUS_WIDTH:
    Out << "OLX_DEVICE_INFO_MEMORY_BUS_WIDTH";
    break;
  case OLX_DEVICE_INFO_MAX_THREADS_PER_COMPUTE_UNIT:
    Out << "OLX_DEVICE_INFO_MAX_THREADS_PER_COMPUTE_UNIT";
    break;
  case OLX_DEVICE_INFO_PCI_ADDRESS:
    Out << "OLX_DEVICE_INFO_PCI_ADDRESS";
    break;
  default:
    Out << "unknown enumerator";
  }
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, ol_event_flags_t Value) {
  switch (static_cast<uint32_t>(Value)) {
  case OL_EVENT_FLAGS_NONE:
    Out << "OL_EVENT_FLAGS_NONE";
    break;
  case OL_EVENT_FLAGS_ENABLE_PROFILING:
    Out << "OL_EVENT_FLAGS_ENABLE_PROFILING";
    break;
  default:
    Out << "unknown enumerator";
  }
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, ol_kernel_launch_prop_type_t Value) {
  switch (static_cast<uint32_t>(Value)) {
  case OL_KERNEL_LAUNCH_PROP_TYPE_NONE:
    Out << "OL_KERNEL_LAUNCH_PROP_TYPE_NONE";
    break;
  case OL_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE:
    Out << "OL_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE";
    break;
  default:
    Out << "unknown enumerator";
  }
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, ol_memory_register_flag_t Value) {
  switch (static_cast<uint32_t>(Value)) {
  case OL_MEMORY_REGISTER_FLAG_LOCK_MEMORY:
    Out << "OL_MEMORY_REGISTER_FLAG_LOCK_MEMORY";
    break;
  case OL_MEMORY_REGISTER_FLAG_UNLOCK_MEMORY:
    Out << "OL_MEMORY_REGISTER_FLAG_UNLOCK_MEMORY";
    break;
  default:
    Out << "unknown enumerator";
  }
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, ol_mem_migration_flag_t Value) {
  switch (static_cast<uint32_t>(Value)) {
  case OL_MEM_MIGRATION_FLAG_HOST_TO_DEVICE:
    Out << "OL_MEM_MIGRATION_FLAG_HOST_TO_DEVICE";
    break;
  case OL_MEM_MIGRATION_FLAG_DEVICE_TO_HOST:
    Out << "OL_MEM_MIGRATION_FLAG_DEVICE_TO_HOST";
    break;
  default:
    Out << "unknown enumerator";
  }
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, ol_symbol_info_t Value) {
  switch (static_cast<uint32_t>(Value)) {
  case OL_SYMBOL_INFO_KIND:
    Out << "OL_SYMBOL_INFO_KIND";
    break;
  case OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS:
    Out << "OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS";
    break;
  case OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE:
    Out << "OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE";
    break;
  case OLX_SYMBOL_INFO_KERNEL_EXECUTOR:
    Out << "OLX_SYMBOL_INFO_KERNEL_EXECUTOR";
    break;
  case OL_SYMBOL_INFO_NAME:
    Out << "OL_SYMBOL_INFO_NAME";
    break;
  case OLX_SYMBOL_INFO_SOURCE_NAME:
    Out << "OLX_SYMBOL_INFO_SOURCE_NAME";
    break;
  case OLX_SYMBOL_INFO_KERNEL_PARAMETER_OFFSETS:
    Out << "OLX_SYMBOL_INFO_KERNEL_PARAMETER_OFFSETS";
    break;
  case OLX_SYMBOL_INFO_KERNEL_PARAMETER_SIZES:
    Out << "OLX_SYMBOL_INFO_KERNEL_PARAMETER_SIZES";
    break;
  case OLX_SYMBOL_INFO_KERNEL_STATIC_SHARED_SIZE:
    Out << "OLX_SYMBOL_INFO_KERNEL_STATIC_SHARED_SIZE";
    break;
  case OLX_SYMBOL_INFO_KERNEL_MAX_GROUP_SIZE:
    Out << "OLX_SYMBOL_INFO_KERNEL_MAX_GROUP_SIZE";
    break;
  default:
    Out << "unknown enumerator";
  }
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, ol_queue_info_t Value) {
  switch (static_cast<uint32_t>(Value)) {
  case OL_QUEUE_INFO_DEVICE:
    Out << "OL_QUEUE_INFO_DEVICE";
    break;
  case OL_QUEUE_INFO_EMPTY:
    Out << "OL_QUEUE_INFO_EMPTY";
    break;
  case OL_QUEUE_INFO_CONTEXT:
    Out << "OL_QUEUE_INFO_CONTEXT";
    break;
  default:
    Out << "unknown enumerator";
  }
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_init_args_t &Value) {
  Out << "{";
  Out << ".Size = ";
  ol_print_detail::print(Out, Value.Size);
  Out << ", .NumPlatforms = ";
  ol_print_detail::print(Out, Value.NumPlatforms);
  Out << ", .Platforms = ";
  ol_print_detail::print(Out, Value.Platforms);
  Out << "}";
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_kernel_launch_prop_t &Value) {
  Out << "{";
  Out << ".type = ";
  ol_print_detail::print(Out, Value.type);
  Out << ", .data = ";
  ol_print_detail::print(Out, Value.data);
  Out << "}";
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_init_params_t *Params) {
  Out << ".InitArgs = ";
  ol_print_detail::print(Out, *Params->pInitArgs);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const ol_create_context_params_t *Params) {
  Out << ".DevicesCount = ";
  ol_print_detail::print(Out, *Params->pDevicesCount);
  Out << ", .Devices = ";
  ol_print_detail::print(Out, *Params->pDevices);
  Out << ", .Context = ";
  ol_print_detail::print(Out, *Params->pContext);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const ol_destroy_context_params_t *Params) {
  Out << ".Context = ";
  ol_print_detail::print(Out, *Params->pContext);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const ol_get_context_info_params_t *Params) {
  Out << ".Context = ";
  ol_print_detail::print(Out, *Params->pContext);
  Out << ", .PropName = ";
  ol_print_detail::print(Out, *Params->pPropName);
  Out << ", .PropSize = ";
  ol_print_detail::print(Out, *Params->pPropSize);
  Out << ", .PropValue = ";
  ol_print_detail::print(Out, *Params->pPropValue);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const ol_get_context_info_size_params_t *Params) {
  Out << ".Context = ";
  ol_print_detail::print(Out, *Params->pContext);
  Out << ", .PropName = ";
  ol_print_detail::print(Out, *Params->pPropName);
  Out << ", .PropSizeRet = ";
  ol_print_detail::print(Out, *Params->pPropSizeRet);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_create_queue_params_t *Params) {
  Out << ".Context = ";
  ol_print_detail::print(Out, *Params->pContext);
  Out << ", .Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .Queue = ";
  ol_print_detail::print(Out, *Params->pQueue);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const ol_create_program_params_t *Params) {
  Out << ".Context = ";
  ol_print_detail::print(Out, *Params->pContext);
  Out << ", .Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .ProgData = ";
  ol_print_detail::print(Out, *Params->pProgData);
  Out << ", .ProgDataSize = ";
  ol_print_detail::print(Out, *Params->pProgDataSize);
  Out << ", .Program = ";
  ol_print_detail::print(Out, *Params->pProgram);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_mem_alloc_params_t *Params) {
  Out << ".Context = ";
  ol_print_detail::print(Out, *Params->pContext);
  Out << ", .Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .Type = ";
  ol_print_detail::print(Out, *Params->pType);
  Out << ", .Size = ";
  ol_print_detail::print(Out, *Params->pSize);
  Out << ", .AllocationOut = ";
  ol_print_detail::print(Out, *Params->pAllocationOut);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const ol_mem_alloc_aligned_params_t *Params) {
  Out << ".Context = ";
  ol_print_detail::print(Out, *Params->pContext);
  Out << ", .Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .Type = ";
  ol_print_detail::print(Out, *Params->pType);
  Out << ", .Size = ";
  ol_print_detail::print(Out, *Params->pSize);
  Out << ", .Alignment = ";
  ol_print_detail::print(Out, *Params->pAlignment);
  Out << ", .AllocationOut = ";
  ol_print_detail::print(Out, *Params->pAllocationOut);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const ol_mem_alloc_host_params_t *Params) {
  Out << ".Context = ";
  ol_print_detail::print(Out, *Params->pContext);
  Out << ", .Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .Size = ";
  ol_print_detail::print(Out, *Params->pSize);
  Out << ", .AllocationOut = ";
  ol_print_detail::print(Out, *Params->pAllocationOut);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const ol_mem_alloc_aligned_host_params_t *Params) {
  Out << ".Context = ";
  ol_print_detail::print(Out, *Params->pContext);
  Out << ", .Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .Size = ";
  ol_print_detail::print(Out, *Params->pSize);
  Out << ", .Alignment = ";
  ol_print_detail::print(Out, *Params->pAlignment);
  Out << ", .AllocationOut = ";
  ol_print_detail::print(Out, *Params->pAllocationOut);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_mem_free_params_t *Params) {
  Out << ".Context = ";
  ol_print_detail::print(Out, *Params->pContext);
  Out << ", .Address = ";
  ol_print_detail::print(Out, *Params->pAddress);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_get_mem_info_params_t *Params) {
  Out << ".Context = ";
  ol_print_detail::print(Out, *Params->pContext);
  Out << ", .Ptr = ";
  ol_print_detail::print(Out, *Params->pPtr);
  Out << ", .PropName = ";
  ol_print_detail::print(Out, *Params->pPropName);
  Out << ", .PropSize = ";
  ol_print_detail::print(Out, *Params->pPropSize);
  Out << ", .PropValue = ";
  ol_print_detail::print(Out, *Params->pPropValue);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const ol_get_mem_info_size_params_t *Params) {
  Out << ".Context = ";
  ol_print_detail::print(Out, *Params->pContext);
  Out << ", .Ptr = ";
  ol_print_detail::print(Out, *Params->pPtr);
  Out << ", .PropName = ";
  ol_print_detail::print(Out, *Params->pPropName);
  Out << ", .PropSizeRet = ";
  ol_print_detail::print(Out, *Params->pPropSizeRet);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_create_event_params_t *Params) {
  Out << ".Queue = ";
  ol_print_detail::print(Out, *Params->pQueue);
  Out << ", .Flags = ";
  ol_print_detail::print(Out, *Params->pFlags);
  Out << ", .Event = ";
  ol_print_detail::print(Out, *Params->pEvent);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const ol_get_event_elapsed_time_params_t *Params) {
  Out << ".StartEvent = ";
  ol_print_detail::print(Out, *Params->pStartEvent);
  Out << ", .EndEvent = ";
  ol_print_detail::print(Out, *Params->pEndEvent);
  Out << ", .ElapsedTime = ";
  ol_print_detail::print(Out, *Params->pElapsedTime);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_launch_kernel_params_t *Params) {
  Out << ".Queue = ";
  ol_print_detail::print(Out, *Params->pQueue);
  Out << ", .Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .Kernel = ";
  ol_print_detail::print(Out, *Params->pKernel);
  Out << ", .LaunchSizeArgs = ";
  ol_print_detail::print(Out, *Params->pLaunchSizeArgs);
  Out << ", .Properties = ";
  ol_print_detail::print(Out, *Params->pProperties);
  Out << ", .NumArgs = ";
  ol_print_detail::print(Out, *Params->pNumArgs);
  Out << ", .ArgPtrs = ";
  ol_print_detail::print(Out, *Params->pArgPtrs);
  Out << ", .ArgSizes = ";
  ol_print_detail::print(Out, *Params->pArgSizes);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream>
operator<<(Stream &Out, const ol_get_kernel_max_cooperative_group_count_params_t *Params) {
  Out << ".Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .Kernel = ";
  ol_print_detail::print(Out, *Params->pKernel);
  Out << ", .LaunchSizeArgs = ";
  ol_print_detail::print(Out, *Params->pLaunchSizeArgs);
  Out << ", .MaxGroupCount = ";
  ol_print_detail::print(Out, *Params->pMaxGroupCount);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_mem_register_params_t *Params) {
  Out << ".Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .Ptr = ";
  ol_print_detail::print(Out, *Params->pPtr);
  Out << ", .Size = ";
  ol_print_detail::print(Out, *Params->pSize);
  Out << ", .Flags = ";
  ol_print_detail::print(Out, *Params->pFlags);
  Out << ", .PinnedPtr = ";
  ol_print_detail::print(Out, *Params->pPinnedPtr);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const ol_mem_unregister_params_t *Params) {
  Out << ".Device = ";
  ol_print_detail::print(Out, *Params->pDevice);
  Out << ", .Ptr = ";
  ol_print_detail::print(Out, *Params->pPtr);
  Out << ", .Flags = ";
  ol_print_detail::print(Out, *Params->pFlags);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream>
operator<<(Stream &Out, const ol_platform_register_rpc_callback_params_t *Params) {
  Out << ".Platform = ";
  ol_print_detail::print(Out, *Params->pPlatform);
  Out << ", .Callback = ";
  ol_print_detail::print(Out, *Params->pCallback);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out,
                                             const ol_iterate_symbols_params_t *Params) {
  Out << ".Program = ";
  ol_print_detail::print(Out, *Params->pProgram);
  Out << ", .Kind = ";
  ol_print_detail::print(Out, *Params->pKind);
  Out << ", .Callback = ";
  ol_print_detail::print(Out, *Params->pCallback);
  Out << ", .UserData = ";
  ol_print_detail::print(Out, *Params->pUserData);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_query_queue_params_t *Params) {
  Out << ".Queue = ";
  ol_print_detail::print(Out, *Params->pQueue);
  Out << ", .IsQueueWorkCompleted = ";
  ol_print_detail::print(Out, *Params->pIsQueueWorkCompleted);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_memcpy_params_t *Params) {
  Out << ".Queue = ";
  ol_print_detail::print(Out, *Params->pQueue);
  Out << ", .DstPtr = ";
  ol_print_detail::print(Out, *Params->pDstPtr);
  Out << ", .DstDevice = ";
  ol_print_detail::print(Out, *Params->pDstDevice);
  Out << ", .SrcPtr = ";
  ol_print_detail::print(Out, *Params->pSrcPtr);
  Out << ", .SrcDevice = ";
  ol_print_detail::print(Out, *Params->pSrcDevice);
  Out << ", .Size = ";
  ol_print_detail::print(Out, *Params->pSize);
  return Out;
}

template <typename Stream>
ol_print_detail::IfStream<Stream> operator<<(Stream &Out, const ol_mem_prefetch_params_t *Params) {
  Out << ".Queue = ";
  ol_print_detail::print(Out, *Params->pQueue);
  Out << ", .Count = ";
  ol_print_detail::print(Out, *Params->pCount);
  Out << ", .Mems = ";
  ol_print_detail::print(Out, *Params->pMems);
  Out << ", .Sizes = ";
  ol_print_detail::print(Out, *Params->pSizes);
  Out << ", .Flags = ";
  ol_print_detail::print(Out, *Params->pFlags);
  return Out;
}
#endif
