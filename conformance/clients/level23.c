// Puts the suite on level 23, and all its calls through compat/libLLVMOffload.so.23.1.

#define OL_LLVM_SYMBOLS
#define olInitWithCodeLoc __real_olInitWithCodeLoc
#define olCreateEventWithCodeLoc __real_olCreateEventWithCodeLoc
#define olMemRegisterWithCodeLoc __real_olMemRegisterWithCodeLoc
#define olMemUnregisterWithCodeLoc __real_olMemUnregisterWithCodeLoc
#define olLaunchKernelWithCodeLoc __real_olLaunchKernelWithCodeLoc
#include <offload/level23/OffloadExt.h>

#include "adapter.h"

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
