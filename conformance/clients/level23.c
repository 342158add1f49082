// Puts the suite on the later level LEVEL. The linker sends the suite's calls of each function here
// (`--wrap`), and they go on in that level's form. At level 23 they go to
// compat/libLLVMOffload.so.23.1, as do all its other calls. At 24 each device gets a context.

#ifndef LEVEL
#define LEVEL 23
#endif

#if LEVEL == 23
#define OL_LLVM_SYMBOLS
#define olInitWithCodeLoc __real_olInitWithCodeLoc
#define olCreateEventWithCodeLoc __real_olCreateEventWithCodeLoc
#define olMemRegisterWithCodeLoc __real_olMemRegisterWithCodeLoc
#define olMemUnregisterWithCodeLoc __real_olMemUnregisterWithCodeLoc
#define olLaunchKernelWithCodeLoc __real_olLaunchKernelWithCodeLoc
#include <offload/level23/OffloadExt.h>
#else
#include <offload/level24/OffloadExt.h>
#include <stdatomic.h>
#endif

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

#if LEVEL == 23

// The functions that level 23 adds, which the suite calls by our names.
#define RENAME(Name, Params, Arguments)                                                            \
  ol_result_t __wrap_olx##Name Params { return ol##Name Arguments; }

RENAME(GetEventElapsedTime, (ol_event_handle_t Start, ol_event_handle_t End, float *Out),
       (Start, End, Out))
RENAME(GetKernelMaxCooperativeGroupCount,
       (ol_device_handle_t Device, ol_symbol_handle_t Kernel,
        const ol_kernel_launch_size_args_t *Size, uint32_t *Out),
       (Device, Kernel, Size, Out))
RENAME(MemAllocAligned,
       (ol_device_handle_t Device, ol_alloc_type_t Type, size_t Size, size_t Alignment, void **Out),
       (Device, Type, Size, Alignment, Out))
RENAME(MemPrefetch,
       (ol_queue_handle_t Queue, size_t Count, const void **Mems, const size_t *Sizes,
        ol_mem_migration_flags_t Flags),
       (Queue, Count, Mems, Sizes, Flags))
RENAME(QueryQueue, (ol_queue_handle_t Queue, bool *Out), (Queue, Out))
RENAME(PlatformRegisterRPCCallback, (ol_platform_handle_t Platform, ol_platform_rpc_cb_t Callback),
       (Platform, Callback))

#else

// Every handle that the suite makes is new, so a slot that is taken by another device is out of
// date.
static _Atomic(ol_context_handle_t) Contexts[1021];

// Where the device is not valid, the default context lets the call itself say so.
static ol_context_handle_t contextOf(ol_device_handle_t Device) {
  _Atomic(ol_context_handle_t) *Slot = &Contexts[(uintptr_t)Device % 1021];
  for (;;) {
    ol_context_handle_t Known = *Slot, Made = NULL;
    ol_device_handle_t Own = NULL;
    if (Known && !olGetContextInfo(Known, OL_CONTEXT_INFO_DEVICES, sizeof Own, (void *)&Own) &&
        Own == Device)
      return Known;
    if (olCreateContext(1, &Device, &Made)) {
      olxGetDefaultContext(&Made);
      return Made;
    }
    if (!atomic_compare_exchange_strong(Slot, &Known, Made))
      olDestroyContext(Made);
  }
}

ol_result_t __real_olGetMemInfo(const void *, ol_mem_info_t, size_t, void *);

// Memory that is imported, or allocated by an extension, is the default context's.
static ol_context_handle_t ownerOf(const void *Address) {
  ol_device_handle_t Device = NULL;
  ol_context_handle_t Owner = NULL;
  size_t Size;
  if (!__real_olGetMemInfo(Address, OL_MEM_INFO_DEVICE, sizeof Device, (void *)&Device))
    Owner = contextOf(Device);
  if (!Owner || olGetMemInfoSize(Owner, Address, OL_MEM_INFO_SIZE, &Size))
    olxGetDefaultContext(&Owner);
  return Owner;
}

ADAPT(olCreateQueue, (ol_device_handle_t Device, ol_queue_handle_t *Queue), (Device, Queue)) {
  return olCreateQueueWithCodeLoc(contextOf(Device), Device, Queue, Where);
}

ADAPT(olCreateProgram,
      (ol_device_handle_t Device, const void *Data, size_t Size, ol_program_handle_t *Program),
      (Device, Data, Size, Program)) {
  return olCreateProgramWithCodeLoc(contextOf(Device), Device, Data, Size, Program, Where);
}

ADAPT(olMemAlloc, (ol_device_handle_t Device, ol_alloc_type_t Type, size_t Size, void **Out),
      (Device, Type, Size, Out)) {
  if (Type == OL_ALLOC_TYPE_HOST)
    return olMemAllocHostWithCodeLoc(contextOf(Device), Device, Size, Out, Where);
  return olMemAllocWithCodeLoc(contextOf(Device), Device, Type, Size, Out, Where);
}

ADAPT(olxMemAllocAligned,
      (ol_device_handle_t Device, ol_alloc_type_t Type, size_t Size, size_t Alignment, void **Out),
      (Device, Type, Size, Alignment, Out)) {
  ol_context_handle_t Context = contextOf(Device);
  if (Type == OL_ALLOC_TYPE_HOST)
    return olMemAllocAlignedHostWithCodeLoc(Context, Device, Size, Alignment, Out, Where);
  return olMemAllocAlignedWithCodeLoc(Context, Device, Type, Size, Alignment, Out, Where);
}

ADAPT(olMemFree, (void *Address), (Address)) {
  return olMemFreeWithCodeLoc(ownerOf(Address), Address, Where);
}

ADAPT(olGetMemInfo, (const void *Ptr, ol_mem_info_t Name, size_t Size, void *Value),
      (Ptr, Name, Size, Value)) {
  ol_result_t Result = olGetMemInfoWithCodeLoc(ownerOf(Ptr), Ptr, Name, Size, Value, Where);
  // This level does not tell the device of host memory.
  if (Result && Result->Code == OL_ERRC_INVALID_ARGUMENT && Name == OL_MEM_INFO_DEVICE)
    return __real_olGetMemInfo(Ptr, Name, Size, Value);
  return Result;
}

ADAPT(olGetMemInfoSize, (const void *Ptr, ol_mem_info_t Name, size_t *Size), (Ptr, Name, Size)) {
  return olGetMemInfoSizeWithCodeLoc(ownerOf(Ptr), Ptr, Name, Size, Where);
}

ADAPT(olMemcpy,
      (ol_queue_handle_t Queue, void *To, ol_device_handle_t ToDevice, const void *From,
       ol_device_handle_t FromDevice, size_t Size),
      (Queue, To, ToDevice, From, FromDevice, Size)) {
  return olMemcpyWithCodeLoc(Queue, To, ToDevice, From, FromDevice, Size, Where);
}

#endif
