handles:
  - name: ol_context_handle_t
    doc: The owner of allocations, queues and programs on some devices of one platform.
    invalid: INVALID_CONTEXT

enums:
  - name: olx_context_info_t
    level: 24
    prefix: OLX_CONTEXT_INFO
    doc: The properties of a context.
    values:
      - { name: NUM_DEVICES, value: 0, type: size_t, doc: How many devices it has. }
      - { name: DEVICES, value: 1, type: ol_device_handle_t, array: true, doc: Its devices. The default context gives those that have been listed. }
      - { name: PLATFORM, value: 2, type: ol_platform_handle_t, doc: Their platform. Null for the default context. }

functions:
  - name: olxCreateContext
    level: 24
    doc: Makes an empty context.
    params:
      - { name: DevicesCount, type: size_t, nonzero: true, doc: How many devices it has. }
      - { name: Devices, type: ol_device_handle_t, pass: in, const: false, length: DevicesCount, doc: The devices. The array is copied. }
      - { name: Context, type: ol_context_handle_t, pass: out, doc: Receives the context. }
    errors:
      - { code: INVALID_DEVICE, when: The devices are of several platforms. }

  - name: olxDestroyContext
    level: 24
    doc: >
      Waits for the work in a context's queues, destroyed ones too. Then releases it, with the queues,
      programs and allocations that it still owns.
    params:
      - { name: Context, type: ol_context_handle_t, doc: The context. }
    errors:
      - { code: INVALID_CONTEXT, when: "It is the default context, or the caller is a host function that its work waits for." }

  - name: olxGetDefaultContext
    doc: >
      Gives the context of the calls that take none. It has every device, and work in any context may
      use its memory and programs.
    params:
      - { name: Context, type: ol_context_handle_t, pass: out, doc: Receives the context. }

  - name: olxGetContextInfo
    level: 24
    doc: Reads a property of a context.
    params:
      - { name: Context, type: ol_context_handle_t, doc: The context. }
      - { name: PropName, type: olx_context_info_t, doc: The property. }
      - { name: PropSize, type: size_t, nonzero: true, doc: The size of the buffer. }
      - { name: PropValue, type: bytes, pass: out, length: PropSize, property: PropName, doc: Receives the value. }
    errors:
      - { code: INVALID_SIZE, when: The value does not fit. Nothing is written. }

  - name: olxGetContextInfoSize
    level: 24
    doc: Gives the size of a property of a context.
    params:
      - { name: Context, type: ol_context_handle_t, doc: The context. }
      - { name: PropName, type: olx_context_info_t, doc: The property. }
      - { name: PropSizeRet, type: size_t, pass: out, doc: Receives the size in bytes. }

  - name: olxContextCreateQueue
    level: 24
    as: olCreateQueue
    doc: Makes an empty queue in a context.
    params:
      - { name: Context, type: ol_context_handle_t, doc: Its owner. }
      - { name: Device, type: ol_device_handle_t, doc: The device that runs its work. }
      - { name: Queue, type: ol_queue_handle_t, pass: out, doc: Receives the queue. }
    errors:
      - { code: INVALID_DEVICE, when: The device is not in the context. }

  - name: olxContextCreateProgram
    level: 24
    as: olCreateProgram
    doc: Loads an image in a context and runs its constructors, by ascending priority.
    params:
      - { name: Context, type: ol_context_handle_t, doc: Its owner. }
      - { name: Device, type: ol_device_handle_t, doc: The device. }
      - { name: ProgData, type: bytes, pass: in, length: ProgDataSize, doc: The image. It is not needed after the call. }
      - { name: ProgDataSize, type: size_t, doc: Its size in bytes. }
      - { name: Program, type: ol_program_handle_t, pass: out, doc: Receives the program. }
    errors:
      - { code: INVALID_DEVICE, when: The device is not in the context. }
      - { code: INVALID_BINARY, when: "The image is truncated, damaged or for another device." }
      - { code: BACKEND_FAILURE, when: A constructor failed. }

  - name: olxContextMemAlloc
    level: 24
    as: olMemAlloc
    doc: Allocates device or managed memory in a context, aligned to 256 bytes and not cleared.
    params:
      - { name: Context, type: ol_context_handle_t, doc: Its owner. }
      - { name: Device, type: ol_device_handle_t, doc: The device that will use it. }
      - { name: Type, type: ol_alloc_type_t, doc: Where it lives. }
      - { name: Size, type: size_t, nonzero: true, doc: Its size in bytes. }
      - { name: AllocationOut, type: pointer, pass: out, doc: Receives its address. }
    errors:
      - { code: INVALID_DEVICE, when: The device is not in the context. }
      - { code: INVALID_ENUMERATION, when: "`Type` is `OL_ALLOC_TYPE_HOST`, which has a call of its own." }
      - { code: OUT_OF_RESOURCES, when: There is not that much memory. }

  - name: olxContextMemAllocAligned
    level: 24
    as: olMemAllocAligned
    doc: Allocates device or managed memory in a context, aligned as asked and to at least 256 bytes and not cleared.
    params:
      - { name: Context, type: ol_context_handle_t, doc: Its owner. }
      - { name: Device, type: ol_device_handle_t, doc: The device that will use it. }
      - { name: Type, type: ol_alloc_type_t, doc: Where it lives. }
      - { name: Size, type: size_t, nonzero: true, doc: Its size in bytes. }
      - { name: Alignment, type: size_t, doc: A power of two. Up to that many more bytes are used. }
      - { name: AllocationOut, type: pointer, pass: out, doc: Receives its address. }
    errors:
      - { code: INVALID_DEVICE, when: The device is not in the context. }
      - { code: INVALID_ENUMERATION, when: "`Type` is `OL_ALLOC_TYPE_HOST`, which has a call of its own." }
      - { code: INVALID_ARGUMENT, when: The alignment is zero or no power of two. }
      - { code: OUT_OF_RESOURCES, when: There is not that much memory. }

  - name: olxContextMemAllocHost
    level: 24
    as: olMemAllocHost
    doc: Allocates host memory in a context, aligned to 256 bytes and not cleared.
    params:
      - { name: Context, type: ol_context_handle_t, doc: Its owner. }
      - { name: Device, type: ol_device_handle_t, doc: The device that will use it. }
      - { name: Size, type: size_t, nonzero: true, doc: Its size in bytes. }
      - { name: AllocationOut, type: pointer, pass: out, doc: Receives its address. }
    errors:
      - { code: INVALID_DEVICE, when: The device is not in the context. }
      - { code: OUT_OF_RESOURCES, when: There is not that much memory. }

  - name: olxContextMemAllocAlignedHost
    level: 24
    as: olMemAllocAlignedHost
    doc: Allocates host memory in a context, aligned as asked and to at least 256 bytes and not cleared.
    params:
      - { name: Context, type: ol_context_handle_t, doc: Its owner. }
      - { name: Device, type: ol_device_handle_t, doc: The device that will use it. }
      - { name: Size, type: size_t, nonzero: true, doc: Its size in bytes. }
      - { name: Alignment, type: size_t, doc: A power of two. Up to that many more bytes are used. }
      - { name: AllocationOut, type: pointer, pass: out, doc: Receives its address. }
    errors:
      - { code: INVALID_DEVICE, when: The device is not in the context. }
      - { code: INVALID_ARGUMENT, when: The alignment is zero or no power of two. }
      - { code: OUT_OF_RESOURCES, when: There is not that much memory. }

  - name: olxContextMemFree
    level: 24
    as: olMemFree
    doc: >
      Frees an allocation of a context without waiting. The memory is not reused until the pending work
      that may use it has finished.
    params:
      - { name: Context, type: ol_context_handle_t, doc: Its owner. }
      - { name: Address, type: pointer, doc: Its first byte. }
    errors:
      - { code: INVALID_ARGUMENT, when: The address is not the start of a live allocation. }
      - { code: INVALID_CONTEXT, when: The allocation is another context's. }

  - name: olxContextGetMemInfo
    level: 24
    as: olGetMemInfo
    doc: Reads a property of an allocation of a context.
    params:
      - { name: Context, type: ol_context_handle_t, doc: Its owner. }
      - { name: Ptr, type: const_pointer, doc: Any address inside it. }
      - { name: PropName, type: ol_mem_info_t, doc: The property. }
      - { name: PropSize, type: size_t, nonzero: true, doc: The size of the buffer. }
      - { name: PropValue, type: bytes, pass: out, length: PropSize, property: PropName, doc: Receives the value. }
    errors:
      - { code: INVALID_SIZE, when: The value does not fit. Nothing is written. }
      - { code: NOT_FOUND, when: The address is in no live allocation of the context. }
      - { code: INVALID_ARGUMENT, when: The property is the device of a host allocation. }

  - name: olxContextGetMemInfoSize
    level: 24
    as: olGetMemInfoSize
    doc: Gives the size of a property of an allocation of a context.
    params:
      - { name: Context, type: ol_context_handle_t, doc: Its owner. }
      - { name: Ptr, type: const_pointer, doc: Any address inside it. }
      - { name: PropName, type: ol_mem_info_t, doc: The property. }
      - { name: PropSizeRet, type: size_t, pass: out, doc: Receives the size in bytes. }
    errors:
      - { code: NOT_FOUND, when: The address is in no live allocation of the context. }
