handles:
  - name: ol_device_handle_t
    doc: Something that holds memory and runs kernels. Valid until the last `olShutDown`.
    invalid: INVALID_DEVICE

enums:
  - name: ol_device_type_t
    prefix: OL_DEVICE_TYPE
    doc: What a device is.
    values:
      - { name: DEFAULT, value: 0, doc: For selecting devices. No device has this type. }
      - { name: ALL, value: 1, doc: For selecting devices. No device has this type. }
      - { name: GPU, value: 2, doc: A GPU. }
      - { name: CPU, value: 3, doc: CPU cores that run GPU kernels. }
      - { name: HOST, value: 4, doc: The device that names host memory in copies. }

  - name: ol_device_fp_capability_flag_t
    prefix: OL_DEVICE_FP_CAPABILITY_FLAG
    doc: What a device's arithmetic offers at one precision.
    flags: true
    values:
      - { name: CORRECTLY_ROUNDED_DIVIDE_SQRT, value: 1, doc: Division and square root round as IEEE 754 says. }
      - { name: ROUND_TO_NEAREST, value: 2, doc: Rounding to the nearest value. }
      - { name: ROUND_TO_ZERO, value: 4, doc: Rounding towards zero. }
      - { name: ROUND_TO_INF, value: 8, doc: Rounding towards either infinity. }
      - { name: INF_NAN, value: 16, doc: Infinities and NaNs. }
      - { name: DENORM, value: 32, doc: Subnormal numbers. }
      - { name: FMA, value: 64, doc: Fused multiply-add. }
      - { name: SOFT_FLOAT, value: 128, doc: The arithmetic is done in software. }

  - name: ol_device_info_t
    prefix: OL_DEVICE_INFO
    doc: The properties of a device.
    values:
      - { name: TYPE, value: 0, type: ol_device_type_t, doc: What it is. }
      - { name: PLATFORM, value: 1, type: ol_platform_handle_t, doc: Its platform. }
      - { name: NAME, value: 2, type: string, doc: A short name. }
      - { name: PRODUCT_NAME, value: 3, type: string, doc: The name that it is sold under. }
      - { name: UID, value: 4, type: string, doc: Tells it from the machine's other devices in every run. }
      - { name: VENDOR, value: 5, type: string, doc: Who makes it. }
      - { name: DRIVER_VERSION, value: 6, type: string, doc: The version of its driver. }
      - { name: MAX_WORK_GROUP_SIZE, value: 7, type: uint32_t, doc: The most threads in a group. }
      - { name: MAX_WORK_GROUP_SIZE_PER_DIMENSION, value: 8, type: ol_dimensions_t, doc: The largest group in each dimension. }
      - { name: MAX_WORK_SIZE, value: 9, type: uint32_t, doc: "The most threads in a launch, or `UINT32_MAX` if there can be more." }
      - { name: MAX_WORK_SIZE_PER_DIMENSION, value: 10, type: ol_dimensions_t, doc: The same for each dimension. }
      - { name: VENDOR_ID, value: 11, type: uint32_t, doc: The PCI id of its maker. }
      - { name: NUM_COMPUTE_UNITS, value: 12, type: uint32_t, doc: A GPU's multiprocessors or a CPU's worker threads. }
      - { name: MAX_CLOCK_FREQUENCY, value: 13, type: uint32_t, doc: Its core clock in MHz. }
      - { name: MEMORY_CLOCK_RATE, value: 14, type: uint32_t, doc: "Its memory clock in MHz. A CPU gives its core clock, at which its caches run." }
      - { name: ADDRESS_BITS, value: 15, type: uint32_t, doc: The width of its pointers. }
      - { name: MAX_MEM_ALLOC_SIZE, value: 16, type: uint64_t, doc: The largest device allocation in bytes. }
      - { name: GLOBAL_MEM_SIZE, value: 17, type: uint64_t, doc: Its memory in bytes. }
      - { name: WORK_GROUP_LOCAL_MEM_SIZE, value: 18, type: uint64_t, doc: The most static and dynamic shared memory in a group in bytes. }
      - { name: SINGLE_FP_CONFIG, value: 19, type: ol_device_fp_capability_flags_t, doc: Its arithmetic on `float`. }
      - { name: DOUBLE_FP_CONFIG, value: 20, type: ol_device_fp_capability_flags_t, doc: Its arithmetic on `double`. }
      - { name: HALF_FP_CONFIG, value: 21, type: ol_device_fp_capability_flags_t, doc: Its arithmetic on 16-bit floats. Zero if it has none. }
      - { name: NATIVE_VECTOR_WIDTH_CHAR, value: 22, type: uint32_t, doc: The 8-bit integers that one instruction works on. }
      - { name: NATIVE_VECTOR_WIDTH_SHORT, value: 23, type: uint32_t, doc: The same for 16-bit integers. }
      - { name: NATIVE_VECTOR_WIDTH_INT, value: 24, type: uint32_t, doc: The same for 32-bit integers. }
      - { name: NATIVE_VECTOR_WIDTH_LONG, value: 25, type: uint32_t, doc: The same for 64-bit integers. }
      - { name: NATIVE_VECTOR_WIDTH_FLOAT, value: 26, type: uint32_t, doc: The same for `float`. }
      - { name: NATIVE_VECTOR_WIDTH_DOUBLE, value: 27, type: uint32_t, doc: The same for `double`. }
      - { name: NATIVE_VECTOR_WIDTH_HALF, value: 28, type: uint32_t, doc: The same for 16-bit floats. Zero if it has none. }
      - { name: SINGLE_FP_SUPPORT, value: 29, level: 23, type: bool, doc: Whether kernels can use `float`. }
      - { name: DOUBLE_FP_SUPPORT, value: 30, level: 23, type: bool, doc: Whether kernels can use `double`. }
      - { name: HALF_FP_SUPPORT, value: 31, level: 23, type: bool, doc: Whether it has arithmetic on 16-bit floats. }
      - { name: COOPERATIVE_LAUNCH_SUPPORT, value: 32, level: 23, type: bool, doc: Whether it runs cooperative launches. }
      - { name: WARP_SIZE, value: 0x10000, level: 24, as: NUM_LANES, type: uint32_t, doc: The lanes in a warp. }
      - { name: ARCHITECTURE, value: 0x10001, type: string, doc: The instruction set of its kernels such as `avx2` or `sm_90`. }
      - { name: UUID, value: 0x10002, type: uint8_t, array: true, doc: The 16 bytes by which Vulkan and OpenGL know it. Zero if they do not. }
      - { name: MAX_GROUPS_PER_DIMENSION, value: 0x10003, type: ol_dimensions_t, doc: "The most groups in each dimension of a launch. An AMD GPU also has a limit on threads, which is `MAX_WORK_SIZE_PER_DIMENSION`." }
      - { name: DRIVER_ID, value: 0x10004, level: 24, type: uint32_t, doc: Devices of one platform may share a context if this is equal. It always is. }
      - { name: FREE_MEM_SIZE, value: 0x10005, type: uint64_t, doc: "The bytes of its memory that nobody uses now. Asking starts a GPU, and is `UNSUPPORTED` with a ROCr that cannot say." }
      - { name: CACHE_SIZE, value: 0x10006, type: uint64_t, doc: Its second-level cache in bytes. Zero if that is unknown. }
      - { name: MEMORY_BUS_WIDTH, value: 0x10007, type: uint32_t, doc: The width of its memory bus in bits. Zero if that is unknown. }
      - { name: MAX_THREADS_PER_COMPUTE_UNIT, value: 0x10008, type: uint32_t, doc: The most threads that one compute unit runs at once. }
      - { name: PCI_ADDRESS, value: 0x10009, type: uint32_t, doc: "Its PCI domain, bus, device and function, in 16, 8, 5 and 3 bits from the top. Zero for a CPU." }

  - name: olx_device_limit_t
    prefix: OLX_DEVICE_LIMIT
    doc: A size that a device sets aside for its kernels.
    values:
      - { name: STACK_SIZE, value: 0x10000, doc: The bytes of each thread's stack. }
      - { name: HEAP_SIZE, value: 0x10001, doc: The bytes that their `malloc` can give out. }

  - name: olx_failure_kind_t
    prefix: OLX_FAILURE_KIND
    doc: How work on a device has failed.
    values:
      - { name: NONE, value: 0x10000, doc: It has not. }
      - { name: ADDRESS, value: 0x10001, doc: A kernel used an address that it cannot reach. }
      - { name: ASSERTION, value: 0x10002, doc: A kernel's assertion failed. An AMD GPU reports that as `OTHER`. }
      - { name: OTHER, value: 0x10003, doc: "A trap, a finding of the checker, or any other fault." }

aliases:
  - name: ol_device_fp_capability_flags_t
    type: uint32_t
    doc: A set of `ol_device_fp_capability_flag_t`.

callbacks:
  - name: ol_device_iterate_cb_t
    doc: Visits a device. Returns false to stop.
    returns: bool
    params:
      - { name: Device, type: ol_device_handle_t, doc: The device. }
      - { name: UserData, type: pointer, doc: What the caller passed along. }

functions:
  - name: olIterateDevices
    doc: >
      Visits every device: GPUs first, then the CPU device, then the host device, unless
      `OFFLOAD_DEVICES` chooses otherwise. The callback may call the API.
    params:
      - { name: Callback, type: ol_device_iterate_cb_t, doc: Called for each device. }
      - { name: UserData, type: pointer, optional: true, doc: Passed to the callback. }
    errors:
      - { code: INVALID_VALUE, when: An `OFFLOAD_` environment variable has a value that cannot be used. }

  - name: olGetDeviceInfo
    doc: Reads a property of a device.
    params:
      - { name: Device, type: ol_device_handle_t, doc: The device. }
      - { name: PropName, type: ol_device_info_t, doc: The property. }
      - { name: PropSize, type: size_t, nonzero: true, doc: The size of the buffer. }
      - { name: PropValue, type: bytes, pass: out, length: PropSize, property: PropName, doc: Receives the value. }
    errors:
      - { code: INVALID_SIZE, when: The value does not fit. Nothing is written. }

  - name: olGetDeviceInfoSize
    doc: Gives the size of a property of a device, counting a string's NUL.
    params:
      - { name: Device, type: ol_device_handle_t, doc: The device. }
      - { name: PropName, type: ol_device_info_t, doc: The property. }
      - { name: PropSizeRet, type: size_t, pass: out, doc: Receives the size in bytes. }

  - name: olxGetHostDevice
    doc: Gives the host device, without starting any GPU's driver.
    params:
      - { name: Device, type: ol_device_handle_t, pass: out, doc: Receives the device. }
    errors:
      - { code: INVALID_VALUE, when: An `OFFLOAD_` environment variable has a value that cannot be used. }

  - name: olxSyncDevice
    doc: >
      Waits for the work that is in a device's queues now, also in those that have been destroyed.
      Reports a failure as `olSyncQueue` on each live queue would.
    params:
      - { name: Device, type: ol_device_handle_t, doc: The device. }
    errors:
      - { code: BACKEND_FAILURE, when: A kernel failed. }
      - { code: INVALID_DEVICE, when: The caller is a host function that work on this device waits for. }

  - name: olxTakeDeviceFailure
    doc: >
      Gives the first failure in any of a device's queues, destroyed ones too, since the last such call.
      It does not wait, and what waits report is unchanged. A GPU's fault is sticky, so once a wait has
      reported it, every call gives it.
    params:
      - { name: Device, type: ol_device_handle_t, doc: The device. }
      - { name: Kind, type: olx_failure_kind_t, pass: out, doc: Receives what has happened. }
      - { name: Failure, type: ol_result_t, pass: out, optional: true, doc: "Receives its error record, or null if there is none. May be null." }

  - name: olxRaiseDeviceLimit
    doc: Makes a limit of a device at least so large. It is never lowered, since other code may rely on it.
    params:
      - { name: Device, type: ol_device_handle_t, doc: The device. }
      - { name: Limit, type: olx_device_limit_t, doc: Which. }
      - { name: Size, type: size_t, doc: The least number of bytes. Zero only asks. }
      - { name: Current, type: size_t, pass: out, optional: true, doc: Receives the limit as it is then. May be null. }
    errors:
      - { code: UNSUPPORTED, when: The device cannot have that much. Only an NVIDIA GPU's limits can change. }

  - name: olxCanAccessPeer
    doc: Says whether a device's kernels can be given access to the device memory of another.
    params:
      - { name: Device, type: ol_device_handle_t, doc: The device of the kernels. }
      - { name: Peer, type: ol_device_handle_t, doc: The device of the memory. }
      - { name: CanAccess, type: bool, pass: out, doc: Receives the answer. It is false for a device and itself. }

  - name: olxEnablePeerAccess
    doc: Lets a device's kernels use the device allocations of another, from now on. It may be repeated.
    params:
      - { name: Device, type: ol_device_handle_t, doc: The device of the kernels. }
      - { name: Peer, type: ol_device_handle_t, doc: The device of the memory. }
    errors:
      - { code: UNSUPPORTED, when: "`olxCanAccessPeer` says no." }
