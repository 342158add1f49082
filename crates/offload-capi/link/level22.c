// Generated from api-spec/ by `cargo xtask gen`. Do not edit.

// libLLVMOffload.so.22.1. Each function jumps to one of liboffload.so's, which may have the
// same name and differ only in its symbol version.

#define OL_LLVM_SYMBOLS
#include <offload/OffloadAPI.h>

ol_result_t olInitTarget(void);
__asm__(".symver olInitTarget, olInit@OFFLOAD_1");
ol_result_t olInit(void) { return olInitTarget(); }

ol_result_t olInitWithCodeLocTarget(ol_code_location_t *CodeLocation);
__asm__(".symver olInitWithCodeLocTarget, olInitWithCodeLoc@OFFLOAD_1");
ol_result_t olInitWithCodeLoc(ol_code_location_t *CodeLocation) {
  return olInitWithCodeLocTarget(CodeLocation);
}

ol_result_t olShutDownTarget(void);
__asm__(".symver olShutDownTarget, olShutDown@OFFLOAD_1");
ol_result_t olShutDown(void) { return olShutDownTarget(); }

ol_result_t olShutDownWithCodeLocTarget(ol_code_location_t *CodeLocation);
__asm__(".symver olShutDownWithCodeLocTarget, olShutDownWithCodeLoc@OFFLOAD_1");
ol_result_t olShutDownWithCodeLoc(ol_code_location_t *CodeLocation) {
  return olShutDownWithCodeLocTarget(CodeLocation);
}

ol_result_t olIterateDevicesTarget(ol_device_iterate_cb_t Callback, void *UserData);
__asm__(".symver olIterateDevicesTarget, olIterateDevices@OFFLOAD_1");
ol_result_t olIterateDevices(ol_device_iterate_cb_t Callback, void *UserData) {
  return olIterateDevicesTarget(Callback, UserData);
}

ol_result_t olIterateDevicesWithCodeLocTarget(ol_device_iterate_cb_t Callback, void *UserData,
                                              ol_code_location_t *CodeLocation);
__asm__(".symver olIterateDevicesWithCodeLocTarget, olIterateDevicesWithCodeLoc@OFFLOAD_1");
ol_result_t olIterateDevicesWithCodeLoc(ol_device_iterate_cb_t Callback, void *UserData,
                                        ol_code_location_t *CodeLocation) {
  return olIterateDevicesWithCodeLocTarget(Callback, UserData, CodeLocation);
}

ol_result_t olGetDeviceInfoTarget(ol_device_handle_t Device, ol_device_info_t PropName,
                                  size_t PropSize, void *PropValue);
__asm__(".symver olGetDeviceInfoTarget, olGetDeviceInfo@OFFLOAD_1");
ol_result_t olGetDeviceInfo(ol_device_handle_t Device, ol_device_info_t PropName, size_t PropSize,
                            void *PropValue) {
  return olGetDeviceInfoTarget(Device, PropName, PropSize, PropValue);
}

ol_result_t olGetDeviceInfoWithCodeLocTarget(ol_device_handle_t Device, ol_device_info_t PropName,
                                             size_t PropSize, void *PropValue,
                                             ol_code_location_t *CodeLocation);
__asm__(".symver olGetDeviceInfoWithCodeLocTarget, olGetDeviceInfoWithCodeLoc@OFFLOAD_1");
ol_result_t olGetDeviceInfoWithCodeLoc(ol_device_handle_t Device, ol_device_info_t PropName,
                                       size_t PropSize, void *PropValue,
                                       ol_code_location_t *CodeLocation) {
  return olGetDeviceInfoWithCodeLocTarget(Device, PropName, PropSize, PropValue, CodeLocation);
}

ol_result_t olGetDeviceInfoSizeTarget(ol_device_handle_t Device, ol_device_info_t PropName,
                                      size_t *PropSizeRet);
__asm__(".symver olGetDeviceInfoSizeTarget, olGetDeviceInfoSize@OFFLOAD_1");
ol_result_t olGetDeviceInfoSize(ol_device_handle_t Device, ol_device_info_t PropName,
                                size_t *PropSizeRet) {
  return olGetDeviceInfoSizeTarget(Device, PropName, PropSizeRet);
}

ol_result_t olGetDeviceInfoSizeWithCodeLocTarget(ol_device_handle_t Device,
                                                 ol_device_info_t PropName, size_t *PropSizeRet,
                                                 ol_code_location_t *CodeLocation);
__asm__(".symver olGetDeviceInfoSizeWithCodeLocTarget, olGetDeviceInfoSizeWithCodeLoc@OFFLOAD_1");
ol_result_t olGetDeviceInfoSizeWithCodeLoc(ol_device_handle_t Device, ol_device_info_t PropName,
                                           size_t *PropSizeRet, ol_code_location_t *CodeLocation) {
  return olGetDeviceInfoSizeWithCodeLocTarget(Device, PropName, PropSizeRet, CodeLocation);
}

ol_result_t olCreateEventTarget(ol_queue_handle_t Queue, ol_event_handle_t *Event);
__asm__(".symver olCreateEventTarget, olCreateEvent@OFFLOAD_1");
ol_result_t olCreateEvent(ol_queue_handle_t Queue, ol_event_handle_t *Event) {
  return olCreateEventTarget(Queue, Event);
}

ol_result_t olCreateEventWithCodeLocTarget(ol_queue_handle_t Queue, ol_event_handle_t *Event,
                                           ol_code_location_t *CodeLocation);
__asm__(".symver olCreateEventWithCodeLocTarget, olCreateEventWithCodeLoc@OFFLOAD_1");
ol_result_t olCreateEventWithCodeLoc(ol_queue_handle_t Queue, ol_event_handle_t *Event,
                                     ol_code_location_t *CodeLocation) {
  return olCreateEventWithCodeLocTarget(Queue, Event, CodeLocation);
}

ol_result_t olDestroyEventTarget(ol_event_handle_t Event);
__asm__(".symver olDestroyEventTarget, olDestroyEvent@OFFLOAD_1");
ol_result_t olDestroyEvent(ol_event_handle_t Event) { return olDestroyEventTarget(Event); }

ol_result_t olDestroyEventWithCodeLocTarget(ol_event_handle_t Event,
                                            ol_code_location_t *CodeLocation);
__asm__(".symver olDestroyEventWithCodeLocTarget, olDestroyEventWithCodeLoc@OFFLOAD_1");
ol_result_t olDestroyEventWithCodeLoc(ol_event_handle_t Event, ol_code_location_t *CodeLocation) {
  return olDestroyEventWithCodeLocTarget(Event, CodeLocation);
}

ol_result_t olSyncEventTarget(ol_event_handle_t Event);
__asm__(".symver olSyncEventTarget, olSyncEvent@OFFLOAD_1");
ol_result_t olSyncEvent(ol_event_handle_t Event) { return olSyncEventTarget(Event); }

ol_result_t olSyncEventWithCodeLocTarget(ol_event_handle_t Event, ol_code_location_t *CodeLocation);
__asm__(".symver olSyncEventWithCodeLocTarget, olSyncEventWithCodeLoc@OFFLOAD_1");
ol_result_t olSyncEventWithCodeLoc(ol_event_handle_t Event, ol_code_location_t *CodeLocation) {
  return olSyncEventWithCodeLocTarget(Event, CodeLocation);
}

ol_result_t olGetEventInfoTarget(ol_event_handle_t Event, ol_event_info_t PropName, size_t PropSize,
                                 void *PropValue);
__asm__(".symver olGetEventInfoTarget, olGetEventInfo@OFFLOAD_1");
ol_result_t olGetEventInfo(ol_event_handle_t Event, ol_event_info_t PropName, size_t PropSize,
                           void *PropValue) {
  return olGetEventInfoTarget(Event, PropName, PropSize, PropValue);
}

ol_result_t olGetEventInfoWithCodeLocTarget(ol_event_handle_t Event, ol_event_info_t PropName,
                                            size_t PropSize, void *PropValue,
                                            ol_code_location_t *CodeLocation);
__asm__(".symver olGetEventInfoWithCodeLocTarget, olGetEventInfoWithCodeLoc@OFFLOAD_1");
ol_result_t olGetEventInfoWithCodeLoc(ol_event_handle_t Event, ol_event_info_t PropName,
                                      size_t PropSize, void *PropValue,
                                      ol_code_location_t *CodeLocation) {
  return olGetEventInfoWithCodeLocTarget(Event, PropName, PropSize, PropValue, CodeLocation);
}

ol_result_t olGetEventInfoSizeTarget(ol_event_handle_t Event, ol_event_info_t PropName,
                                     size_t *PropSizeRet);
__asm__(".symver olGetEventInfoSizeTarget, olGetEventInfoSize@OFFLOAD_1");
ol_result_t olGetEventInfoSize(ol_event_handle_t Event, ol_event_info_t PropName,
                               size_t *PropSizeRet) {
  return olGetEventInfoSizeTarget(Event, PropName, PropSizeRet);
}

ol_result_t olGetEventInfoSizeWithCodeLocTarget(ol_event_handle_t Event, ol_event_info_t PropName,
                                                size_t *PropSizeRet,
                                                ol_code_location_t *CodeLocation);
__asm__(".symver olGetEventInfoSizeWithCodeLocTarget, olGetEventInfoSizeWithCodeLoc@OFFLOAD_1");
ol_result_t olGetEventInfoSizeWithCodeLoc(ol_event_handle_t Event, ol_event_info_t PropName,
                                          size_t *PropSizeRet, ol_code_location_t *CodeLocation) {
  return olGetEventInfoSizeWithCodeLocTarget(Event, PropName, PropSizeRet, CodeLocation);
}

ol_result_t olLaunchKernelTarget(ol_queue_handle_t Queue, ol_device_handle_t Device,
                                 ol_symbol_handle_t Kernel, const void *ArgumentsData,
                                 size_t ArgumentsSize,
                                 const ol_kernel_launch_size_args_t *LaunchSizeArgs);
__asm__(".symver olLaunchKernelTarget, olLaunchKernel@OFFLOAD_1");
ol_result_t olLaunchKernel(ol_queue_handle_t Queue, ol_device_handle_t Device,
                           ol_symbol_handle_t Kernel, const void *ArgumentsData,
                           size_t ArgumentsSize,
                           const ol_kernel_launch_size_args_t *LaunchSizeArgs) {
  return olLaunchKernelTarget(Queue, Device, Kernel, ArgumentsData, ArgumentsSize, LaunchSizeArgs);
}

ol_result_t olLaunchKernelWithCodeLocTarget(ol_queue_handle_t Queue, ol_device_handle_t Device,
                                            ol_symbol_handle_t Kernel, const void *ArgumentsData,
                                            size_t ArgumentsSize,
                                            const ol_kernel_launch_size_args_t *LaunchSizeArgs,
                                            ol_code_location_t *CodeLocation);
__asm__(".symver olLaunchKernelWithCodeLocTarget, olLaunchKernelWithCodeLoc@OFFLOAD_1");
ol_result_t olLaunchKernelWithCodeLoc(ol_queue_handle_t Queue, ol_device_handle_t Device,
                                      ol_symbol_handle_t Kernel, const void *ArgumentsData,
                                      size_t ArgumentsSize,
                                      const ol_kernel_launch_size_args_t *LaunchSizeArgs,
                                      ol_code_location_t *CodeLocation) {
  return olLaunchKernelWithCodeLocTarget(Queue, Device, Kernel, ArgumentsData, ArgumentsSize,
                                         LaunchSizeArgs, CodeLocation);
}

ol_result_t olCalculateOptimalOccupancyTarget(ol_device_handle_t Device, ol_symbol_handle_t Kernel,
                                              size_t SharedMemory, size_t *GroupSize);
__asm__(".symver olCalculateOptimalOccupancyTarget, olCalculateOptimalOccupancy@OFFLOAD_1");
ol_result_t olCalculateOptimalOccupancy(ol_device_handle_t Device, ol_symbol_handle_t Kernel,
                                        size_t SharedMemory, size_t *GroupSize) {
  return olCalculateOptimalOccupancyTarget(Device, Kernel, SharedMemory, GroupSize);
}

ol_result_t olCalculateOptimalOccupancyWithCodeLocTarget(ol_device_handle_t Device,
                                                         ol_symbol_handle_t Kernel,
                                                         size_t SharedMemory, size_t *GroupSize,
                                                         ol_code_location_t *CodeLocation);
__asm__(".symver olCalculateOptimalOccupancyWithCodeLocTarget, "
        "olCalculateOptimalOccupancyWithCodeLoc@OFFLOAD_1");
ol_result_t olCalculateOptimalOccupancyWithCodeLoc(ol_device_handle_t Device,
                                                   ol_symbol_handle_t Kernel, size_t SharedMemory,
                                                   size_t *GroupSize,
                                                   ol_code_location_t *CodeLocation) {
  return olCalculateOptimalOccupancyWithCodeLocTarget(Device, Kernel, SharedMemory, GroupSize,
                                                      CodeLocation);
}

ol_result_t olMemAllocTarget(ol_device_handle_t Device, ol_alloc_type_t Type, size_t Size,
                             void **AllocationOut);
__asm__(".symver olMemAllocTarget, olMemAlloc@OFFLOAD_1");
ol_result_t olMemAlloc(ol_device_handle_t Device, ol_alloc_type_t Type, size_t Size,
                       void **AllocationOut) {
  return olMemAllocTarget(Device, Type, Size, AllocationOut);
}

ol_result_t olMemAllocWithCodeLocTarget(ol_device_handle_t Device, ol_alloc_type_t Type,
                                        size_t Size, void **AllocationOut,
                                        ol_code_location_t *CodeLocation);
__asm__(".symver olMemAllocWithCodeLocTarget, olMemAllocWithCodeLoc@OFFLOAD_1");
ol_result_t olMemAllocWithCodeLoc(ol_device_handle_t Device, ol_alloc_type_t Type, size_t Size,
                                  void **AllocationOut, ol_code_location_t *CodeLocation) {
  return olMemAllocWithCodeLocTarget(Device, Type, Size, AllocationOut, CodeLocation);
}

ol_result_t olMemFreeTarget(void *Address);
__asm__(".symver olMemFreeTarget, olMemFree@OFFLOAD_1");
ol_result_t olMemFree(void *Address) { return olMemFreeTarget(Address); }

ol_result_t olMemFreeWithCodeLocTarget(void *Address, ol_code_location_t *CodeLocation);
__asm__(".symver olMemFreeWithCodeLocTarget, olMemFreeWithCodeLoc@OFFLOAD_1");
ol_result_t olMemFreeWithCodeLoc(void *Address, ol_code_location_t *CodeLocation) {
  return olMemFreeWithCodeLocTarget(Address, CodeLocation);
}

ol_result_t olGetMemInfoTarget(const void *Ptr, ol_mem_info_t PropName, size_t PropSize,
                               void *PropValue);
__asm__(".symver olGetMemInfoTarget, olGetMemInfo@OFFLOAD_1");
ol_result_t olGetMemInfo(const void *Ptr, ol_mem_info_t PropName, size_t PropSize,
                         void *PropValue) {
  return olGetMemInfoTarget(Ptr, PropName, PropSize, PropValue);
}

ol_result_t olGetMemInfoWithCodeLocTarget(const void *Ptr, ol_mem_info_t PropName, size_t PropSize,
                                          void *PropValue, ol_code_location_t *CodeLocation);
__asm__(".symver olGetMemInfoWithCodeLocTarget, olGetMemInfoWithCodeLoc@OFFLOAD_1");
ol_result_t olGetMemInfoWithCodeLoc(const void *Ptr, ol_mem_info_t PropName, size_t PropSize,
                                    void *PropValue, ol_code_location_t *CodeLocation) {
  return olGetMemInfoWithCodeLocTarget(Ptr, PropName, PropSize, PropValue, CodeLocation);
}

ol_result_t olGetMemInfoSizeTarget(const void *Ptr, ol_mem_info_t PropName, size_t *PropSizeRet);
__asm__(".symver olGetMemInfoSizeTarget, olGetMemInfoSize@OFFLOAD_1");
ol_result_t olGetMemInfoSize(const void *Ptr, ol_mem_info_t PropName, size_t *PropSizeRet) {
  return olGetMemInfoSizeTarget(Ptr, PropName, PropSizeRet);
}

ol_result_t olGetMemInfoSizeWithCodeLocTarget(const void *Ptr, ol_mem_info_t PropName,
                                              size_t *PropSizeRet,
                                              ol_code_location_t *CodeLocation);
__asm__(".symver olGetMemInfoSizeWithCodeLocTarget, olGetMemInfoSizeWithCodeLoc@OFFLOAD_1");
ol_result_t olGetMemInfoSizeWithCodeLoc(const void *Ptr, ol_mem_info_t PropName,
                                        size_t *PropSizeRet, ol_code_location_t *CodeLocation) {
  return olGetMemInfoSizeWithCodeLocTarget(Ptr, PropName, PropSizeRet, CodeLocation);
}

ol_result_t olMemRegisterTarget(ol_device_handle_t Device, void *Ptr, size_t Size,
                                ol_memory_register_flags_t Flags, void **PinnedPtr);
__asm__(".symver olMemRegisterTarget, olMemRegister@OFFLOAD_1");
ol_result_t olMemRegister(ol_device_handle_t Device, void *Ptr, size_t Size,
                          ol_memory_register_flags_t Flags, void **PinnedPtr) {
  return olMemRegisterTarget(Device, Ptr, Size, Flags, PinnedPtr);
}

ol_result_t olMemRegisterWithCodeLocTarget(ol_device_handle_t Device, void *Ptr, size_t Size,
                                           ol_memory_register_flags_t Flags, void **PinnedPtr,
                                           ol_code_location_t *CodeLocation);
__asm__(".symver olMemRegisterWithCodeLocTarget, olMemRegisterWithCodeLoc@OFFLOAD_1");
ol_result_t olMemRegisterWithCodeLoc(ol_device_handle_t Device, void *Ptr, size_t Size,
                                     ol_memory_register_flags_t Flags, void **PinnedPtr,
                                     ol_code_location_t *CodeLocation) {
  return olMemRegisterWithCodeLocTarget(Device, Ptr, Size, Flags, PinnedPtr, CodeLocation);
}

ol_result_t olMemUnregisterTarget(ol_device_handle_t Device, void *Ptr);
__asm__(".symver olMemUnregisterTarget, olMemUnregister@OFFLOAD_1");
ol_result_t olMemUnregister(ol_device_handle_t Device, void *Ptr) {
  return olMemUnregisterTarget(Device, Ptr);
}

ol_result_t olMemUnregisterWithCodeLocTarget(ol_device_handle_t Device, void *Ptr,
                                             ol_code_location_t *CodeLocation);
__asm__(".symver olMemUnregisterWithCodeLocTarget, olMemUnregisterWithCodeLoc@OFFLOAD_1");
ol_result_t olMemUnregisterWithCodeLoc(ol_device_handle_t Device, void *Ptr,
                                       ol_code_location_t *CodeLocation) {
  return olMemUnregisterWithCodeLocTarget(Device, Ptr, CodeLocation);
}

ol_result_t olGetPlatformInfoTarget(ol_platform_handle_t Platform, ol_platform_info_t PropName,
                                    size_t PropSize, void *PropValue);
__asm__(".symver olGetPlatformInfoTarget, olGetPlatformInfo@OFFLOAD_1");
ol_result_t olGetPlatformInfo(ol_platform_handle_t Platform, ol_platform_info_t PropName,
                              size_t PropSize, void *PropValue) {
  return olGetPlatformInfoTarget(Platform, PropName, PropSize, PropValue);
}

ol_result_t olGetPlatformInfoWithCodeLocTarget(ol_platform_handle_t Platform,
                                               ol_platform_info_t PropName, size_t PropSize,
                                               void *PropValue, ol_code_location_t *CodeLocation);
__asm__(".symver olGetPlatformInfoWithCodeLocTarget, olGetPlatformInfoWithCodeLoc@OFFLOAD_1");
ol_result_t olGetPlatformInfoWithCodeLoc(ol_platform_handle_t Platform, ol_platform_info_t PropName,
                                         size_t PropSize, void *PropValue,
                                         ol_code_location_t *CodeLocation) {
  return olGetPlatformInfoWithCodeLocTarget(Platform, PropName, PropSize, PropValue, CodeLocation);
}

ol_result_t olGetPlatformInfoSizeTarget(ol_platform_handle_t Platform, ol_platform_info_t PropName,
                                        size_t *PropSizeRet);
__asm__(".symver olGetPlatformInfoSizeTarget, olGetPlatformInfoSize@OFFLOAD_1");
ol_result_t olGetPlatformInfoSize(ol_platform_handle_t Platform, ol_platform_info_t PropName,
                                  size_t *PropSizeRet) {
  return olGetPlatformInfoSizeTarget(Platform, PropName, PropSizeRet);
}

ol_result_t olGetPlatformInfoSizeWithCodeLocTarget(ol_platform_handle_t Platform,
                                                   ol_platform_info_t PropName, size_t *PropSizeRet,
                                                   ol_code_location_t *CodeLocation);
__asm__(
    ".symver olGetPlatformInfoSizeWithCodeLocTarget, olGetPlatformInfoSizeWithCodeLoc@OFFLOAD_1");
ol_result_t olGetPlatformInfoSizeWithCodeLoc(ol_platform_handle_t Platform,
                                             ol_platform_info_t PropName, size_t *PropSizeRet,
                                             ol_code_location_t *CodeLocation) {
  return olGetPlatformInfoSizeWithCodeLocTarget(Platform, PropName, PropSizeRet, CodeLocation);
}

ol_result_t olCreateProgramTarget(ol_device_handle_t Device, const void *ProgData,
                                  size_t ProgDataSize, ol_program_handle_t *Program);
__asm__(".symver olCreateProgramTarget, olCreateProgram@OFFLOAD_1");
ol_result_t olCreateProgram(ol_device_handle_t Device, const void *ProgData, size_t ProgDataSize,
                            ol_program_handle_t *Program) {
  return olCreateProgramTarget(Device, ProgData, ProgDataSize, Program);
}

ol_result_t olCreateProgramWithCodeLocTarget(ol_device_handle_t Device, const void *ProgData,
                                             size_t ProgDataSize, ol_program_handle_t *Program,
                                             ol_code_location_t *CodeLocation);
__asm__(".symver olCreateProgramWithCodeLocTarget, olCreateProgramWithCodeLoc@OFFLOAD_1");
ol_result_t olCreateProgramWithCodeLoc(ol_device_handle_t Device, const void *ProgData,
                                       size_t ProgDataSize, ol_program_handle_t *Program,
                                       ol_code_location_t *CodeLocation) {
  return olCreateProgramWithCodeLocTarget(Device, ProgData, ProgDataSize, Program, CodeLocation);
}

ol_result_t olIsValidBinaryTarget(ol_device_handle_t Device, const void *ProgData,
                                  size_t ProgDataSize, bool *Valid);
__asm__(".symver olIsValidBinaryTarget, olIsValidBinary@OFFLOAD_1");
ol_result_t olIsValidBinary(ol_device_handle_t Device, const void *ProgData, size_t ProgDataSize,
                            bool *Valid) {
  return olIsValidBinaryTarget(Device, ProgData, ProgDataSize, Valid);
}

ol_result_t olIsValidBinaryWithCodeLocTarget(ol_device_handle_t Device, const void *ProgData,
                                             size_t ProgDataSize, bool *Valid,
                                             ol_code_location_t *CodeLocation);
__asm__(".symver olIsValidBinaryWithCodeLocTarget, olIsValidBinaryWithCodeLoc@OFFLOAD_1");
ol_result_t olIsValidBinaryWithCodeLoc(ol_device_handle_t Device, const void *ProgData,
                                       size_t ProgDataSize, bool *Valid,
                                       ol_code_location_t *CodeLocation) {
  return olIsValidBinaryWithCodeLocTarget(Device, ProgData, ProgDataSize, Valid, CodeLocation);
}

ol_result_t olDestroyProgramTarget(ol_program_handle_t Program);
__asm__(".symver olDestroyProgramTarget, olDestroyProgram@OFFLOAD_1");
ol_result_t olDestroyProgram(ol_program_handle_t Program) {
  return olDestroyProgramTarget(Program);
}

ol_result_t olDestroyProgramWithCodeLocTarget(ol_program_handle_t Program,
                                              ol_code_location_t *CodeLocation);
__asm__(".symver olDestroyProgramWithCodeLocTarget, olDestroyProgramWithCodeLoc@OFFLOAD_1");
ol_result_t olDestroyProgramWithCodeLoc(ol_program_handle_t Program,
                                        ol_code_location_t *CodeLocation) {
  return olDestroyProgramWithCodeLocTarget(Program, CodeLocation);
}

ol_result_t olGetSymbolTarget(ol_program_handle_t Program, const char *Name, ol_symbol_kind_t Kind,
                              ol_symbol_handle_t *Symbol);
__asm__(".symver olGetSymbolTarget, olGetSymbol@OFFLOAD_1");
ol_result_t olGetSymbol(ol_program_handle_t Program, const char *Name, ol_symbol_kind_t Kind,
                        ol_symbol_handle_t *Symbol) {
  return olGetSymbolTarget(Program, Name, Kind, Symbol);
}

ol_result_t olGetSymbolWithCodeLocTarget(ol_program_handle_t Program, const char *Name,
                                         ol_symbol_kind_t Kind, ol_symbol_handle_t *Symbol,
                                         ol_code_location_t *CodeLocation);
__asm__(".symver olGetSymbolWithCodeLocTarget, olGetSymbolWithCodeLoc@OFFLOAD_1");
ol_result_t olGetSymbolWithCodeLoc(ol_program_handle_t Program, const char *Name,
                                   ol_symbol_kind_t Kind, ol_symbol_handle_t *Symbol,
                                   ol_code_location_t *CodeLocation) {
  return olGetSymbolWithCodeLocTarget(Program, Name, Kind, Symbol, CodeLocation);
}

ol_result_t olGetSymbolInfoTarget(ol_symbol_handle_t Symbol, ol_symbol_info_t PropName,
                                  size_t PropSize, void *PropValue);
__asm__(".symver olGetSymbolInfoTarget, olGetSymbolInfo@OFFLOAD_1");
ol_result_t olGetSymbolInfo(ol_symbol_handle_t Symbol, ol_symbol_info_t PropName, size_t PropSize,
                            void *PropValue) {
  return olGetSymbolInfoTarget(Symbol, PropName, PropSize, PropValue);
}

ol_result_t olGetSymbolInfoWithCodeLocTarget(ol_symbol_handle_t Symbol, ol_symbol_info_t PropName,
                                             size_t PropSize, void *PropValue,
                                             ol_code_location_t *CodeLocation);
__asm__(".symver olGetSymbolInfoWithCodeLocTarget, olGetSymbolInfoWithCodeLoc@OFFLOAD_1");
ol_result_t olGetSymbolInfoWithCodeLoc(ol_symbol_handle_t Symbol, ol_symbol_info_t PropName,
                                       size_t PropSize, void *PropValue,
                                       ol_code_location_t *CodeLocation) {
  return olGetSymbolInfoWithCodeLocTarget(Symbol, PropName, PropSize, PropValue, CodeLocation);
}

ol_result_t olGetSymbolInfoSizeTarget(ol_symbol_handle_t Symbol, ol_symbol_info_t PropName,
                                      size_t *PropSizeRet);
__asm__(".symver olGetSymbolInfoSizeTarget, olGetSymbolInfoSize@OFFLOAD_1");
ol_result_t olGetSymbolInfoSize(ol_symbol_handle_t Symbol, ol_symbol_info_t PropName,
                                size_t *PropSizeRet) {
  return olGetSymbolInfoSizeTarget(Symbol, PropName, PropSizeRet);
}

ol_result_t olGetSymbolInfoSizeWithCodeLocTarget(ol_symbol_handle_t Symbol,
                                                 ol_symbol_info_t PropName, size_t *PropSizeRet,
                                                 ol_code_location_t *CodeLocation);
__asm__(".symver olGetSymbolInfoSizeWithCodeLocTarget, olGetSymbolInfoSizeWithCodeLoc@OFFLOAD_1");
ol_result_t olGetSymbolInfoSizeWithCodeLoc(ol_symbol_handle_t Symbol, ol_symbol_info_t PropName,
                                           size_t *PropSizeRet, ol_code_location_t *CodeLocation) {
  return olGetSymbolInfoSizeWithCodeLocTarget(Symbol, PropName, PropSizeRet, CodeLocation);
}

ol_result_t olCreateQueueTarget(ol_device_handle_t Device, ol_queue_handle_t *Queue);
__asm__(".symver olCreateQueueTarget, olCreateQueue@OFFLOAD_1");
ol_result_t olCreateQueue(ol_device_handle_t Device, ol_queue_handle_t *Queue) {
  return olCreateQueueTarget(Device, Queue);
}

ol_result_t olCreateQueueWithCodeLocTarget(ol_device_handle_t Device, ol_queue_handle_t *Queue,
                                           ol_code_location_t *CodeLocation);
__asm__(".symver olCreateQueueWithCodeLocTarget, olCreateQueueWithCodeLoc@OFFLOAD_1");
ol_result_t olCreateQueueWithCodeLoc(ol_device_handle_t Device, ol_queue_handle_t *Queue,
                                     ol_code_location_t *CodeLocation) {
  return olCreateQueueWithCodeLocTarget(Device, Queue, CodeLocation);
}

ol_result_t olDestroyQueueTarget(ol_queue_handle_t Queue);
__asm__(".symver olDestroyQueueTarget, olDestroyQueue@OFFLOAD_1");
ol_result_t olDestroyQueue(ol_queue_handle_t Queue) { return olDestroyQueueTarget(Queue); }

ol_result_t olDestroyQueueWithCodeLocTarget(ol_queue_handle_t Queue,
                                            ol_code_location_t *CodeLocation);
__asm__(".symver olDestroyQueueWithCodeLocTarget, olDestroyQueueWithCodeLoc@OFFLOAD_1");
ol_result_t olDestroyQueueWithCodeLoc(ol_queue_handle_t Queue, ol_code_location_t *CodeLocation) {
  return olDestroyQueueWithCodeLocTarget(Queue, CodeLocation);
}

ol_result_t olSyncQueueTarget(ol_queue_handle_t Queue);
__asm__(".symver olSyncQueueTarget, olSyncQueue@OFFLOAD_1");
ol_result_t olSyncQueue(ol_queue_handle_t Queue) { return olSyncQueueTarget(Queue); }

ol_result_t olSyncQueueWithCodeLocTarget(ol_queue_handle_t Queue, ol_code_location_t *CodeLocation);
__asm__(".symver olSyncQueueWithCodeLocTarget, olSyncQueueWithCodeLoc@OFFLOAD_1");
ol_result_t olSyncQueueWithCodeLoc(ol_queue_handle_t Queue, ol_code_location_t *CodeLocation) {
  return olSyncQueueWithCodeLocTarget(Queue, CodeLocation);
}

ol_result_t olWaitEventsTarget(ol_queue_handle_t Queue, ol_event_handle_t *Events,
                               size_t NumEvents);
__asm__(".symver olWaitEventsTarget, olWaitEvents@OFFLOAD_1");
ol_result_t olWaitEvents(ol_queue_handle_t Queue, ol_event_handle_t *Events, size_t NumEvents) {
  return olWaitEventsTarget(Queue, Events, NumEvents);
}

ol_result_t olWaitEventsWithCodeLocTarget(ol_queue_handle_t Queue, ol_event_handle_t *Events,
                                          size_t NumEvents, ol_code_location_t *CodeLocation);
__asm__(".symver olWaitEventsWithCodeLocTarget, olWaitEventsWithCodeLoc@OFFLOAD_1");
ol_result_t olWaitEventsWithCodeLoc(ol_queue_handle_t Queue, ol_event_handle_t *Events,
                                    size_t NumEvents, ol_code_location_t *CodeLocation) {
  return olWaitEventsWithCodeLocTarget(Queue, Events, NumEvents, CodeLocation);
}

ol_result_t olLaunchHostFunctionTarget(ol_queue_handle_t Queue, ol_host_function_cb_t Callback,
                                       void *UserData);
__asm__(".symver olLaunchHostFunctionTarget, olLaunchHostFunction@OFFLOAD_1");
ol_result_t olLaunchHostFunction(ol_queue_handle_t Queue, ol_host_function_cb_t Callback,
                                 void *UserData) {
  return olLaunchHostFunctionTarget(Queue, Callback, UserData);
}

ol_result_t olLaunchHostFunctionWithCodeLocTarget(ol_queue_handle_t Queue,
                                                  ol_host_function_cb_t Callback, void *UserData,
                                                  ol_code_location_t *CodeLocation);
__asm__(".symver olLaunchHostFunctionWithCodeLocTarget, olLaunchHostFunctionWithCodeLoc@OFFLOAD_1");
ol_result_t olLaunchHostFunctionWithCodeLoc(ol_queue_handle_t Queue, ol_host_function_cb_t Callback,
                                            void *UserData, ol_code_location_t *CodeLocation) {
  return olLaunchHostFunctionWithCodeLocTarget(Queue, Callback, UserData, CodeLocation);
}

ol_result_t olGetQueueInfoTarget(ol_queue_handle_t Queue, ol_queue_info_t PropName, size_t PropSize,
                                 void *PropValue);
__asm__(".symver olGetQueueInfoTarget, olGetQueueInfo@OFFLOAD_1");
ol_result_t olGetQueueInfo(ol_queue_handle_t Queue, ol_queue_info_t PropName, size_t PropSize,
                           void *PropValue) {
  return olGetQueueInfoTarget(Queue, PropName, PropSize, PropValue);
}

ol_result_t olGetQueueInfoWithCodeLocTarget(ol_queue_handle_t Queue, ol_queue_info_t PropName,
                                            size_t PropSize, void *PropValue,
                                            ol_code_location_t *CodeLocation);
__asm__(".symver olGetQueueInfoWithCodeLocTarget, olGetQueueInfoWithCodeLoc@OFFLOAD_1");
ol_result_t olGetQueueInfoWithCodeLoc(ol_queue_handle_t Queue, ol_queue_info_t PropName,
                                      size_t PropSize, void *PropValue,
                                      ol_code_location_t *CodeLocation) {
  return olGetQueueInfoWithCodeLocTarget(Queue, PropName, PropSize, PropValue, CodeLocation);
}

ol_result_t olGetQueueInfoSizeTarget(ol_queue_handle_t Queue, ol_queue_info_t PropName,
                                     size_t *PropSizeRet);
__asm__(".symver olGetQueueInfoSizeTarget, olGetQueueInfoSize@OFFLOAD_1");
ol_result_t olGetQueueInfoSize(ol_queue_handle_t Queue, ol_queue_info_t PropName,
                               size_t *PropSizeRet) {
  return olGetQueueInfoSizeTarget(Queue, PropName, PropSizeRet);
}

ol_result_t olGetQueueInfoSizeWithCodeLocTarget(ol_queue_handle_t Queue, ol_queue_info_t PropName,
                                                size_t *PropSizeRet,
                                                ol_code_location_t *CodeLocation);
__asm__(".symver olGetQueueInfoSizeWithCodeLocTarget, olGetQueueInfoSizeWithCodeLoc@OFFLOAD_1");
ol_result_t olGetQueueInfoSizeWithCodeLoc(ol_queue_handle_t Queue, ol_queue_info_t PropName,
                                          size_t *PropSizeRet, ol_code_location_t *CodeLocation) {
  return olGetQueueInfoSizeWithCodeLocTarget(Queue, PropName, PropSizeRet, CodeLocation);
}

ol_result_t olMemcpyTarget(ol_queue_handle_t Queue, void *DstPtr, ol_device_handle_t DstDevice,
                           const void *SrcPtr, ol_device_handle_t SrcDevice, size_t Size);
__asm__(".symver olMemcpyTarget, olMemcpy@OFFLOAD_1");
ol_result_t olMemcpy(ol_queue_handle_t Queue, void *DstPtr, ol_device_handle_t DstDevice,
                     const void *SrcPtr, ol_device_handle_t SrcDevice, size_t Size) {
  return olMemcpyTarget(Queue, DstPtr, DstDevice, SrcPtr, SrcDevice, Size);
}

ol_result_t olMemcpyWithCodeLocTarget(ol_queue_handle_t Queue, void *DstPtr,
                                      ol_device_handle_t DstDevice, const void *SrcPtr,
                                      ol_device_handle_t SrcDevice, size_t Size,
                                      ol_code_location_t *CodeLocation);
__asm__(".symver olMemcpyWithCodeLocTarget, olMemcpyWithCodeLoc@OFFLOAD_1");
ol_result_t olMemcpyWithCodeLoc(ol_queue_handle_t Queue, void *DstPtr, ol_device_handle_t DstDevice,
                                const void *SrcPtr, ol_device_handle_t SrcDevice, size_t Size,
                                ol_code_location_t *CodeLocation) {
  return olMemcpyWithCodeLocTarget(Queue, DstPtr, DstDevice, SrcPtr, SrcDevice, Size, CodeLocation);
}

ol_result_t olMemFillTarget(ol_queue_handle_t Queue, void *Ptr, size_t PatternSize,
                            const void *PatternPtr, size_t FillSize);
__asm__(".symver olMemFillTarget, olMemFill@OFFLOAD_1");
ol_result_t olMemFill(ol_queue_handle_t Queue, void *Ptr, size_t PatternSize,
                      const void *PatternPtr, size_t FillSize) {
  return olMemFillTarget(Queue, Ptr, PatternSize, PatternPtr, FillSize);
}

ol_result_t olMemFillWithCodeLocTarget(ol_queue_handle_t Queue, void *Ptr, size_t PatternSize,
                                       const void *PatternPtr, size_t FillSize,
                                       ol_code_location_t *CodeLocation);
__asm__(".symver olMemFillWithCodeLocTarget, olMemFillWithCodeLoc@OFFLOAD_1");
ol_result_t olMemFillWithCodeLoc(ol_queue_handle_t Queue, void *Ptr, size_t PatternSize,
                                 const void *PatternPtr, size_t FillSize,
                                 ol_code_location_t *CodeLocation) {
  return olMemFillWithCodeLocTarget(Queue, Ptr, PatternSize, PatternPtr, FillSize, CodeLocation);
}
