// What the adapters of all later levels share. The linker sends the suite's calls of each function
// to its adapter (`--wrap`), and they go on in the form of the level whose header was included
// first.

#pragma once

#include <offload/OffloadExt.h>

const int AdaptedLevel = OL_API_LEVEL;

#define LIST(...) __VA_ARGS__

// Defines both twins of a function of level 22.
#define ADAPT(Name, Params, Arguments)                                                             \
  ol_result_t __wrap_##Name##WithCodeLoc(LIST Params, ol_code_location_t *Where);                  \
  ol_result_t __wrap_##Name(LIST Params) { return __wrap_##Name##WithCodeLoc(LIST Arguments, 0); } \
  ol_result_t __wrap_##Name##WithCodeLoc(LIST Params, ol_code_location_t *Where)

ol_result_t __wrap_olInitWithCodeLoc(ol_code_location_t *Where) {
  ol_init_args_t Args = OL_INIT_ARGS_INIT;
  return olInitWithCodeLoc(&Args, Where);
}

ol_result_t __wrap_olInit(void) { return __wrap_olInitWithCodeLoc(NULL); }

ADAPT(olCreateEvent, (ol_queue_handle_t Queue, ol_event_handle_t *Event), (Queue, Event)) {
  return olCreateEventWithCodeLoc(Queue, OL_EVENT_FLAGS_NONE, Event, Where);
}

ADAPT(olMemRegister,
      (ol_device_handle_t Device, void *Ptr, size_t Size, uint32_t Flags, void **Out),
      (Device, Ptr, Size, Flags, Out)) {
  (void)Flags;
  return olMemRegisterWithCodeLoc(Device, Ptr, Size, OL_MEMORY_REGISTER_FLAG_LOCK_MEMORY, Out,
                                  Where);
}

ADAPT(olMemUnregister, (ol_device_handle_t Device, void *Ptr), (Device, Ptr)) {
  return olMemUnregisterWithCodeLoc(Device, Ptr, OL_MEMORY_REGISTER_FLAG_UNLOCK_MEMORY, Where);
}

enum { MOST_PARAMETERS = 16 };

// Passes the parameters that the block holds whole. Where that fails, the launch says why.
ADAPT(olLaunchKernel,
      (ol_queue_handle_t Queue, ol_device_handle_t Device, ol_symbol_handle_t Kernel,
       const void *Block, size_t BlockSize, const ol_kernel_launch_size_args_t *Size),
      (Queue, Device, Kernel, Block, BlockSize, Size)) {
  size_t Offsets[MOST_PARAMETERS], Sizes[MOST_PARAMETERS], Bytes = 0, Count = 0;
  void *Pointers[MOST_PARAMETERS];
  if (Block && !olGetSymbolInfoSize(Kernel, OLX_SYMBOL_INFO_KERNEL_PARAMETER_SIZES, &Bytes) &&
      !olGetSymbolInfo(Kernel, OLX_SYMBOL_INFO_KERNEL_PARAMETER_SIZES, sizeof Sizes, Sizes) &&
      !olGetSymbolInfo(Kernel, OLX_SYMBOL_INFO_KERNEL_PARAMETER_OFFSETS, sizeof Offsets, Offsets))
    for (; Count < Bytes / sizeof(size_t) && Offsets[Count] + Sizes[Count] <= BlockSize; ++Count)
      Pointers[Count] = (char *)Block + Offsets[Count];
  const ol_kernel_launch_prop_t None = OL_KERNEL_LAUNCH_PROP_END;
  return olLaunchKernelWithCodeLoc(Queue, Device, Kernel, Size, &None, Count, Pointers, Sizes,
                                   Where);
}
