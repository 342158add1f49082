enums:
  - name: ol_alloc_type_t
    prefix: OL_ALLOC_TYPE
    doc: Where an allocation lives.
    values:
      - { name: HOST, value: 0, doc: On the host and within reach of the device. }
      - { name: DEVICE, value: 1, doc: On the device. Portable programs reach it from the host only by copying. }
      - { name: MANAGED, value: 2, doc: Wherever it is used. Both host and kernels may touch it. }

  - name: ol_mem_info_t
    prefix: OL_MEM_INFO
    doc: The properties of an allocation.
    values:
      - { name: DEVICE, value: 0, type: ol_device_handle_t, doc: The device that it was made for. }
      - { name: BASE, value: 1, type: pointer, doc: Its first byte. }
      - { name: SIZE, value: 2, type: size_t, doc: The size that was asked for. }
      - { name: TYPE, value: 3, type: ol_alloc_type_t, doc: Where it lives. }

aliases:
  - name: ol_memory_register_flags_t
    type: uint32_t
    doc: Options for `olMemRegister`. None are defined.

functions:
  - name: olMemAlloc
    doc: Allocates memory, aligned to 256 bytes and not cleared.
    params:
      - { name: Device, type: ol_device_handle_t, doc: The device that will use it. }
      - { name: Type, type: ol_alloc_type_t, doc: Where it lives. }
      - { name: Size, type: size_t, nonzero: true, doc: Its size in bytes. }
      - { name: AllocationOut, type: pointer, pass: out, doc: Receives its address. }
    errors:
      - { code: OUT_OF_RESOURCES, when: There is not that much memory. }

  - name: olMemFree
    doc: >
      Frees an allocation without waiting. Work that is already pending may still use it: the memory
      is not reused until that work has finished.
    params:
      - { name: Address, type: pointer, doc: What `olMemAlloc` returned. }
    errors:
      - { code: INVALID_ARGUMENT, when: The address is not the start of a live allocation. }

  - name: olGetMemInfo
    doc: Reads a property of an allocation.
    params:
      - { name: Ptr, type: const_pointer, doc: Any address inside it. }
      - { name: PropName, type: ol_mem_info_t, doc: The property. }
      - { name: PropSize, type: size_t, nonzero: true, doc: The size of the buffer. }
      - { name: PropValue, type: bytes, pass: out, length: PropSize, property: PropName, doc: Receives the value. }
    errors:
      - { code: INVALID_SIZE, when: The value does not fit. Nothing is written. }
      - { code: NOT_FOUND, when: The address is in no live allocation. }

  - name: olGetMemInfoSize
    doc: Gives the size of a property of an allocation, counting a string's NUL.
    params:
      - { name: Ptr, type: const_pointer, doc: Any address inside it. }
      - { name: PropName, type: ol_mem_info_t, doc: The property. }
      - { name: PropSizeRet, type: size_t, pass: out, doc: Receives the size in bytes. }
    errors:
      - { code: NOT_FOUND, when: The address is in no live allocation. }

  - name: olMemcpy
    doc: >
      Copies bytes. An operand on the host device is any host memory; on another device it is an
      allocation, a registered range or a program's variable. Both must stay valid, and the source is
      read, when the queue reaches the copy.
    params:
      - { name: Queue, type: ol_queue_handle_t, optional: true, doc: The queue. If null the copy finishes before the call returns. }
      - { name: DstPtr, type: pointer, doc: Where the bytes go. }
      - { name: DstDevice, type: ol_device_handle_t, doc: The device that holds that memory. }
      - { name: SrcPtr, type: const_pointer, doc: Where they come from. }
      - { name: SrcDevice, type: ol_device_handle_t, doc: The device that holds that memory. }
      - { name: Size, type: size_t, doc: How many there are. May be zero. }
    errors:
      - { code: INVALID_SIZE, when: An operand runs past the end of its allocation or of the address space. }
      - { code: INVALID_ARGUMENT, when: "An operand is not memory of its device, the destination is constant, or a queue is given and both devices are the host." }

  - name: olMemFill
    doc: Repeats a pattern over memory.
    params:
      - { name: Queue, type: ol_queue_handle_t, optional: true, doc: The queue. If null the fill finishes before the call returns. }
      - { name: Ptr, type: pointer, doc: "The first byte, in an allocation, a registered range or a program's variable. A queue of the host device also fills other host memory." }
      - { name: PatternSize, type: size_t, nonzero: true, doc: The size of the pattern. }
      - { name: PatternPtr, type: bytes, pass: in, length: PatternSize, doc: The pattern. It is copied during the call. }
      - { name: FillSize, type: size_t, multiple_of: PatternSize, doc: How many bytes to write. May be zero. }
    errors:
      - { code: INVALID_SIZE, when: The fill runs past the end of the allocation. }
      - { code: INVALID_ARGUMENT, when: The memory is unknown or constant. }

  - name: olMemRegister
    doc: >
      Pins host memory and brings it within a device's reach. Registering all or part of a registered
      range again counts one more reference to that range.
    params:
      - { name: Device, type: ol_device_handle_t, doc: The device. }
      - { name: Ptr, type: pointer, doc: The first byte. }
      - { name: Size, type: size_t, nonzero: true, doc: The size in bytes. }
      - { name: Flags, type: ol_memory_register_flags_t, doc: Ignored. }
      - { name: PinnedPtr, type: pointer, pass: out, doc: Receives the address at which the device sees `Ptr`. }
    errors:
      - { code: INVALID_ARGUMENT, when: The range partly overlaps a registered one or is not host memory. }
      - { code: INVALID_SIZE, when: The range runs past the end of its allocation or of the address space. }

  - name: olMemUnregister
    doc: Undoes one `olMemRegister`. The range stays pinned until pending work has finished.
    params:
      - { name: Device, type: ol_device_handle_t, doc: The device that it was registered with. }
      - { name: Ptr, type: pointer, doc: Any address inside the range as the host or the device sees it. }
    errors:
      - { code: INVALID_ARGUMENT, when: The address is in no registered range. }

  - name: olxMemIsAccessible
    doc: >
      Says whether a device's kernels can use the whole of a range, at that address. The range must
      lie within one allocation, registered range or program's variable; on the host device, other
      memory is taken to be the host's. A GPU may see a registered range only at the address that
      `olMemRegister` gave.
    params:
      - { name: Device, type: ol_device_handle_t, doc: The device. }
      - { name: Ptr, type: const_pointer, doc: The first byte. }
      - { name: Size, type: size_t, nonzero: true, doc: The size in bytes. }
      - { name: Accessible, type: bool, pass: out, doc: Receives the answer. }
