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

  - name: olx_memory_register_flag_t
    level: 23
    prefix: OLX_MEMORY_REGISTER_FLAG
    doc: The options of `olxMemRegister` and `olxMemUnregister`.
    flags: true
    values:
      - { name: LOCK_MEMORY, value: 1, doc: Pin the range. }
      - { name: UNLOCK_MEMORY, value: 2, doc: Has no effect. A range is always unpinned with its last reference. }

  - name: olx_mem_migration_flag_t
    level: 23
    prefix: OLX_MEM_MIGRATION_FLAG
    doc: Where a prefetch moves memory.
    flags: true
    values:
      - { name: HOST_TO_DEVICE, value: 1, doc: To the queue's device. }
      - { name: DEVICE_TO_HOST, value: 2, doc: To the host. It outranks the other. }

  - name: olx_address_kind_t
    prefix: OLX_ADDRESS_KIND
    doc: What an address is in.
    values:
      - { name: UNKNOWN, value: 0x10000, doc: "Ordinary host memory, or none at all." }
      - { name: PINNED, value: 0x10001, doc: "A host allocation, or a range that is registered and pinned." }
      - { name: DEVICE, value: 0x10002, doc: "A device allocation, a program's variable, or GPU memory of another library." }
      - { name: MANAGED, value: 0x10003, doc: A managed allocation. }

structs:
  - name: olx_address_info_t
    doc: What the library knows of an address.
    fields:
      - { name: Kind, type: olx_address_kind_t, doc: What it is in. If that is unknown the other fields are null. }
      - { name: Device, type: ol_device_handle_t, doc: The device that the memory was made or pinned for. }
      - { name: DevicePtr, type: pointer, doc: The address at which that device sees the byte. }

aliases:
  - name: olx_mem_migration_flags_t
    level: 23
    type: uint32_t
    doc: A set of `olx_mem_migration_flag_t`.
  - name: ol_memory_register_flags_t
    type: uint32_t
    doc: A set of `olx_memory_register_flag_t`.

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

  - name: olxMemAllocAligned
    level: 23
    doc: Allocates memory, aligned as asked and to at least 256 bytes. `olMemFree` frees it.
    params:
      - { name: Device, type: ol_device_handle_t, doc: The device that will use it. }
      - { name: Type, type: ol_alloc_type_t, doc: Where it lives. }
      - { name: Size, type: size_t, nonzero: true, doc: Its size in bytes. }
      - { name: Alignment, type: size_t, doc: A power of two. Up to that many more bytes are used. }
      - { name: AllocationOut, type: pointer, pass: out, doc: Receives its address. }
    errors:
      - { code: INVALID_ARGUMENT, when: The alignment is zero or no power of two. }
      - { code: OUT_OF_RESOURCES, when: There is not that much memory. }

  - name: olMemFree
    doc: >
      Frees an allocation without waiting. The memory is not reused until the pending work that was
      submitted during its life, and can reach it, has finished.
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

  - name: olxMemRegister
    level: 23
    doc: >
      Makes a range of host memory known, so that copies and fills accept and check it. With
      `OLX_MEMORY_REGISTER_FLAG_LOCK_MEMORY` it is also pinned and within the device's reach.
      Registering all or part of a registered range again counts one more reference to that range.
    params:
      - { name: Device, type: ol_device_handle_t, doc: The device. }
      - { name: Ptr, type: pointer, doc: The first byte. }
      - { name: Size, type: size_t, nonzero: true, doc: The size in bytes. }
      - { name: Flags, type: ol_memory_register_flags_t, doc: The options. }
      - { name: PinnedPtr, type: pointer, pass: out, doc: "Receives the address at which the device sees `Ptr`, or `Ptr` if it is not pinned." }
    errors:
      - { code: INVALID_ENUMERATION, when: A flag is unknown. }
      - { code: INVALID_ARGUMENT, when: The range partly overlaps a registered one or is not host memory. }
      - { code: INVALID_SIZE, when: The range runs past the end of its allocation or of the address space. }

  - name: olxMemUnregister
    level: 23
    doc: Undoes one registration. The range stays pinned until pending work has finished.
    params:
      - { name: Device, type: ol_device_handle_t, doc: The device that it was registered with. }
      - { name: Ptr, type: pointer, doc: Any address inside the range as the host or the device sees it. }
      - { name: Flags, type: ol_memory_register_flags_t, doc: The options. }
    errors:
      - { code: INVALID_ENUMERATION, when: A flag is unknown. }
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

  - name: olxGetAddressInfo
    doc: Says what any address is in. Unlike `olGetMemInfo` it takes an unknown one for no error.
    params:
      - { name: Ptr, type: const_pointer, optional: true, doc: The address. May be null. }
      - { name: Info, type: olx_address_info_t, pass: out, doc: Receives the answer. }
