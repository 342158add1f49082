functions:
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

  - name: olxMemcpyBetween
    level: 24
    as: olMemcpy
    doc: >
      Copies bytes. An operand on the host device is any host memory; on another device it is an
      allocation, a registered range or a program's variable. Both must stay valid, and the source is
      read, when the queue reaches the copy. Both may be on the host device, also with a queue.
    params:
      - { name: Queue, type: ol_queue_handle_t, optional: true, doc: The queue. If null the copy finishes before the call returns. }
      - { name: DstPtr, type: pointer, doc: Where the bytes go. }
      - { name: DstDevice, type: ol_device_handle_t, doc: The device that holds that memory. }
      - { name: SrcPtr, type: const_pointer, doc: Where they come from. }
      - { name: SrcDevice, type: ol_device_handle_t, doc: The device that holds that memory. }
      - { name: Size, type: size_t, doc: How many there are. May be zero. }
    errors:
      - { code: INVALID_SIZE, when: An operand runs past the end of its allocation or of the address space. }
      - { code: INVALID_ARGUMENT, when: "An operand is not memory of its device, or the destination is constant." }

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

  - name: olxMemcpy
    doc: >
      Copies bytes between any two kinds of memory, which it tells from the addresses. What neither
      the library nor a driver knows is taken to be host memory. Host to host is in queue order too.
    params:
      - { name: Queue, type: ol_queue_handle_t, optional: true, doc: The queue. If null the copy finishes before the call returns. }
      - { name: DstPtr, type: pointer, doc: Where the bytes go. }
      - { name: SrcPtr, type: const_pointer, doc: Where they come from. }
      - { name: Size, type: size_t, doc: How many there are. May be zero. }
    errors:
      - { code: INVALID_SIZE, when: An operand runs past the end of its allocation or of the address space. }
      - { code: INVALID_ARGUMENT, when: The destination is constant. }

  - name: olxMemcpy3D
    doc: >
      Copies slices of rows, between memory as for `olxMemcpy`, and touches no byte between them. For
      two dimensions give one slice. Source and destination rows must not overlap.
    params:
      - { name: Queue, type: ol_queue_handle_t, optional: true, doc: The queue. If null the copy finishes before the call returns. }
      - { name: DstPtr, type: pointer, doc: Where the first row goes. }
      - { name: DstRowPitch, type: size_t, doc: The bytes from one row to the next there. Ignored with one row. }
      - { name: DstSlicePitch, type: size_t, doc: The bytes from one slice to the next there. Ignored with one slice. }
      - { name: SrcPtr, type: const_pointer, doc: The first row. }
      - { name: SrcRowPitch, type: size_t, doc: The same for the source's rows. }
      - { name: SrcSlicePitch, type: size_t, doc: The same for its slices. }
      - { name: RowSize, type: size_t, doc: The bytes in a row. May be zero. }
      - { name: NumRows, type: size_t, doc: The rows in a slice. May be zero. }
      - { name: NumSlices, type: size_t, doc: The slices. May be zero. }
    errors:
      - { code: INVALID_SIZE, when: "A pitch is less than what it steps over, or an operand runs past the end of its allocation or of the address space." }
      - { code: INVALID_ARGUMENT, when: The destination is constant. }

  - name: olxMemPrefetch
    level: 23
    doc: Starts moving managed memory to where it will be used. It is a hint, and ignores other memory.
    params:
      - { name: Queue, type: ol_queue_handle_t, doc: The queue. }
      - { name: Count, type: size_t, doc: The number of ranges. May be zero. }
      - { name: Mems, type: const_pointer, pass: in, const: false, length: Count, null_if_empty: true, doc: The first byte of each. }
      - { name: Sizes, type: size_t, pass: in, length: Count, null_if_empty: true, doc: The size of each in bytes. }
      - { name: Flags, type: olx_mem_migration_flags_t, doc: Where they go. }
    errors:
      - { code: INVALID_ENUMERATION, when: A flag is unknown. }
