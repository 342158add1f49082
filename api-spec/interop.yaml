enums:
  - name: olx_ownership_t
    prefix: OLX_OWNERSHIP
    doc: Who destroys a native object that the library has been given.
    values:
      - { name: BORROWED, value: 0x10000, doc: "The caller, once the handle is destroyed." }
      - { name: TRANSFERRED, value: 0x10001, doc: "The library, if the call succeeds." }

  - name: olx_external_memory_t
    prefix: OLX_EXTERNAL_MEMORY
    doc: What a file descriptor stands for.
    values:
      - { name: EXPORTED, value: 0x10000, doc: "What `olxMemExport` gives on the same backend: CUDA virtual memory, a dma-buf, or on a CPU any file that can be mapped." }
      - { name: OPAQUE_FD, value: 0x10001, doc: "Memory that Vulkan exported with `VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT`, and that is no dedicated allocation." }
      - { name: OPAQUE_FD_DEDICATED, value: 0x10002, doc: "The same for a dedicated allocation, which is one made with `VkMemoryDedicatedAllocateInfo`." }

functions:
  - name: olxGetDeviceNativeHandle
    doc: Gives the driver's names for a device. They stay the library's, and are valid until the last `olShutDown`.
    params:
      - { name: Device, type: ol_device_handle_t, doc: The device. }
      - { name: NativeDevice, type: uint64_t, pass: out, optional: true, doc: Receives a `CUdevice` or the `handle` of an `hsa_agent_t`. May be null. }
      - { name: NativeContext, type: pointer, pass: out, optional: true, doc: "Receives the primary `CUcontext`, or null on HSA. May be null." }
    errors:
      - { code: UNSUPPORTED, when: The device has no driver. }

  - name: olxGetQueueNativeHandle
    doc: >
      Gives the driver's queue, which stays the library's and is valid until `olDestroyQueue`. Later
      commands, events and waits come after work that the caller adds to it. Call `olxFlushQueue` before adding any.
    params:
      - { name: Queue, type: ol_queue_handle_t, doc: The queue. }
      - { name: NativeQueue, type: pointer, pass: out, doc: Receives a `CUstream` or an `hsa_queue_t *`. }
    errors:
      - { code: UNSUPPORTED, when: The device has no driver. }

  - name: olxGetEventNativeHandle
    doc: >
      Gives the driver's event, to wait for or query. It stays the library's and is valid until
      `olDestroyEvent`. Waits, as `olxFlushQueue` does, until the driver has it.
    params:
      - { name: Event, type: ol_event_handle_t, doc: The event. }
      - { name: NativeEvent, type: pointer, pass: out, doc: "Receives a `CUevent`, or the `handle` of an `hsa_signal_t` that is 0 once it has completed." }
    errors:
      - { code: UNSUPPORTED, when: The device has no driver. }
      - { code: INVALID_EVENT, when: The caller is a host function that the event is behind. }

  - name: olxWrapNativeQueue
    doc: Makes a queue over the caller's CUDA stream. It behaves like one whose native handle has been taken.
    params:
      - { name: Device, type: ol_device_handle_t, doc: The device whose primary context the stream is in. }
      - { name: NativeQueue, type: pointer, optional: true, doc: The `CUstream`. }
      - { name: Ownership, type: olx_ownership_t, doc: Who destroys the stream. }
      - { name: Queue, type: ol_queue_handle_t, pass: out, doc: Receives the queue. }
    errors:
      - { code: UNSUPPORTED, when: The device is not a CUDA device. }

  - name: olxFlushQueue
    doc: >
      Waits until work that the caller adds to the native queue would come after all that is in the
      queue now. That is at once, unless the library has deferred commands: behind a host function,
      a copy of pageable memory or another backend's event.
    params:
      - { name: Queue, type: ol_queue_handle_t, doc: The queue. }
    errors:
      - { code: INVALID_QUEUE, when: The caller is a host function that the queue waits for. }

  - name: olxMemAdopt
    doc: >
      Makes memory that someone else allocated known to copies, fills, queries and bounds checks, like
      an allocation. It stays its owner's, who must keep it until `olxMemDisown`.
    params:
      - { name: Device, type: ol_device_handle_t, doc: The device that it was allocated for. }
      - { name: Type, type: ol_alloc_type_t, doc: Where it lives. }
      - { name: Ptr, type: pointer, doc: The first byte. }
      - { name: Size, type: size_t, nonzero: true, doc: The size in bytes. }
    errors:
      - { code: INVALID_ARGUMENT, when: "The range overlaps a known allocation or variable, or is not such memory." }
      - { code: INVALID_SIZE, when: The range runs past the end of the address space. }

  - name: olxMemDisown
    doc: Undoes `olxMemAdopt` and frees nothing. It does not wait, so pending work may still use the memory.
    params:
      - { name: Ptr, type: pointer, doc: The address that was adopted. }
    errors:
      - { code: INVALID_ARGUMENT, when: The address is not the start of an adopted range. }

  - name: olxMemAllocExportable
    doc: Allocates device memory, aligned to a page, that `olxMemExport` accepts. `olMemFree` frees it.
    params:
      - { name: Device, type: ol_device_handle_t, doc: The device. }
      - { name: Size, type: size_t, nonzero: true, doc: Its size in bytes. }
      - { name: AllocationOut, type: pointer, pass: out, doc: Receives its address. }
    errors:
      - { code: OUT_OF_RESOURCES, when: There is not that much memory. }

  - name: olxMemExport
    doc: >
      Gives a new file descriptor for an allocation. The memory lives until the allocation and every
      import of it are freed and every descriptor is closed.
    params:
      - { name: Ptr, type: const_pointer, doc: What `olxMemAllocExportable` returned. }
      - { name: Descriptor, type: int, pass: out, doc: Receives the descriptor. The caller closes it. It has `FD_CLOEXEC` set. }
      - { name: ExportedSize, type: size_t, pass: out, optional: true, doc: Receives the size as the driver rounded it. May be null. }
    errors:
      - { code: INVALID_ARGUMENT, when: The address is not the start of an exportable allocation. }

  - name: olxMemImport
    doc: Maps the memory behind a file descriptor as device memory. `olMemFree` unmaps it.
    params:
      - { name: Device, type: ol_device_handle_t, doc: The device. }
      - { name: Type, type: olx_external_memory_t, doc: What the descriptor stands for. }
      - { name: Descriptor, type: int, doc: "The descriptor. It stays the caller's, and may be closed after the call." }
      - { name: Size, type: size_t, nonzero: true, doc: The size that the memory was allocated with. }
      - { name: AllocationOut, type: pointer, pass: out, doc: Receives its address. }
    errors:
      - { code: INVALID_ARGUMENT, when: The descriptor is not open or is not such memory. }
      - { code: INVALID_SIZE, when: The memory is smaller. }
      - { code: UNSUPPORTED, when: The device cannot import that type. }
