// Puts the suite on level 24, with a context for each device.

#include <offload/level24/OffloadExt.h>

#include "adapter.h"

#include <stdatomic.h>

// Every handle that the suite makes is new, so a slot that is taken by another device is out of
// date.
static _Atomic(ol_context_handle_t) Contexts[1021];

// Where the device is not valid, the default context lets the call itself say so.
static ol_context_handle_t contextOf(ol_device_handle_t Device) {
  _Atomic(ol_context_handle_t) *Slot = &Contexts[(uintptr_t)Device % 1021];
  for (;;) {
    ol_context_handle_t Known = *Slot, Made = NULL;
    ol_device_handle_t Own = NULL;
    if (Known && !olGetContextInfo(Known, OL_CONTEXT_INFO_DEVICES, sizeof(void *), (void *)&Own) &&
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
  if (!__real_olGetMemInfo(Address, OL_MEM_INFO_DEVICE, sizeof(void *), (void *)&Device))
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
