initializers:
  - name: OLX_KERNEL_LAUNCH_PROP_END
    level: 23
    value: "OLX_KERNEL_LAUNCH_PROP_TYPE_NONE, NULL"
    doc: The `olx_kernel_launch_prop_t` that ends a list.

enums:
  - name: olx_kernel_launch_prop_type_t
    level: 23
    prefix: OLX_KERNEL_LAUNCH_PROP_TYPE
    doc: The options of a launch.
    values:
      - { name: NONE, value: 0, doc: Ends a list. }
      - { name: IS_COOPERATIVE, value: 1, doc: "`data` points to a `bool`. If true, all groups run at once and may wait for each other." }

structs:
  - name: ol_kernel_launch_size_args_t
    doc: The size of a launch. Set unused dimensions to 1.
    fields:
      - { name: Dimensions, type: size_t, doc: Ignored. }
      - { name: NumGroups, type: ol_dimensions_t, doc: The groups in each dimension. }
      - { name: GroupSize, type: ol_dimensions_t, doc: The threads of a group in each dimension. }
      - { name: DynSharedMemory, type: size_t, doc: Bytes of shared memory for each group beyond what the kernel declares. }
  - name: olx_kernel_launch_prop_t
    level: 23
    doc: One option of a launch.
    fields:
      - { name: type, type: olx_kernel_launch_prop_type_t, doc: Which. }
      - { name: data, type: pointer, doc: Its value. }

functions:
  - name: olLaunchKernel
    doc: Runs a kernel over a grid of groups.
    params:
      - { name: Queue, type: ol_queue_handle_t, optional: true, doc: The queue. If null the kernel finishes before the call returns. }
      - { name: Device, type: ol_device_handle_t, doc: The device of the kernel and of the queue. }
      - { name: Kernel, type: ol_symbol_handle_t, doc: The kernel. }
      - { name: ArgumentsData, type: bytes, pass: in, length: ArgumentsSize, optional: true, doc: The arguments as a C struct of the parameters. They are copied during the call. }
      - { name: ArgumentsSize, type: size_t, doc: Their size in bytes. Any beyond the last parameter are ignored. }
      - { name: LaunchSizeArgs, type: ol_kernel_launch_size_args_t, pass: in, doc: The grid. }
    errors:
      - { code: INVALID_CONTEXT, when: The kernel is neither of the queue's context nor of the default one. }
      - { code: SYMBOL_KIND, when: The symbol is a variable. }
      - { code: INVALID_DEVICE, when: The queue or the kernel belongs to another device. }
      - { code: INVALID_ARGUMENT, when: The arguments end before the last parameter does. }
      - { code: INVALID_SIZE, when: "An extent is zero, or the group, the grid or the shared memory is too large." }
      - { code: BACKEND_FAILURE, when: There is no queue and the kernel failed. }

  - name: olxLaunchKernel
    level: 23
    doc: Runs a kernel over a grid of groups, with arguments that are checked against its parameters.
    params:
      - { name: Queue, type: ol_queue_handle_t, optional: true, doc: The queue. If null the kernel finishes before the call returns. }
      - { name: Device, type: ol_device_handle_t, doc: The device of the kernel and of the queue. }
      - { name: Kernel, type: ol_symbol_handle_t, doc: The kernel. }
      - { name: LaunchSizeArgs, type: ol_kernel_launch_size_args_t, pass: in, doc: The grid. }
      - { name: Properties, type: olx_kernel_launch_prop_t, pass: in, optional: true, raw: true, doc: "A list of options that ends with `OLX_KERNEL_LAUNCH_PROP_END`, or null." }
      - { name: NumArgs, type: size_t, doc: The number of arguments. }
      - { name: ArgPtrs, type: pointer, pass: in, const: false, length: NumArgs, optional: true, raw: true, doc: The address of each argument. They are copied during the call. }
      - { name: ArgSizes, type: size_t, pass: in, length: NumArgs, optional: true, raw: true, doc: The size of each in bytes. }
    errors:
      - { code: INVALID_CONTEXT, when: The kernel is neither of the queue's context nor of the default one. }
      - { code: SYMBOL_KIND, when: The symbol is a variable. }
      - { code: INVALID_DEVICE, when: The queue or the kernel belongs to another device. }
      - { code: INVALID_ARGUMENT, when: "Only one array is null, or the number or a size of the arguments is not the kernel's." }
      - { code: INVALID_NULL_POINTER, when: An argument's address or an option's `data` is null. }
      - { code: INVALID_ENUMERATION, when: An option is unknown. }
      - { code: INVALID_SIZE, when: "An extent is zero, or the group, the grid or the shared memory is too large, also for a cooperative launch." }
      - { code: UNSUPPORTED, when: The launch is cooperative and the device or the kernel cannot be. }
      - { code: BACKEND_FAILURE, when: There is no queue and the kernel failed. }

  - name: olxGetKernelMaxCooperativeGroupCount
    level: 23
    doc: Gives the most groups that a cooperative launch of a kernel can have.
    params:
      - { name: Device, type: ol_device_handle_t, doc: The device of the kernel. }
      - { name: Kernel, type: ol_symbol_handle_t, doc: The kernel. }
      - { name: LaunchSizeArgs, type: ol_kernel_launch_size_args_t, pass: in, doc: The group size and shared memory. `NumGroups` is ignored. }
      - { name: MaxGroupCount, type: uint32_t, pass: out, doc: Receives the number of groups. }
    errors:
      - { code: SYMBOL_KIND, when: The symbol is a variable. }
      - { code: INVALID_DEVICE, when: The kernel belongs to another device. }
      - { code: INVALID_SIZE, when: "An extent is zero, or the group or the shared memory is too large." }
      - { code: UNSUPPORTED, when: The device or the kernel has no cooperative launch. }

  - name: olCalculateOptimalOccupancy
    doc: Suggests the group size that keeps a device busiest.
    params:
      - { name: Device, type: ol_device_handle_t, doc: The device of the kernel. }
      - { name: Kernel, type: ol_symbol_handle_t, doc: The kernel. }
      - { name: SharedMemory, type: size_t, doc: Bytes of dynamic shared memory for each group. }
      - { name: GroupSize, type: size_t, pass: out, doc: Receives the number of threads. }
    errors:
      - { code: SYMBOL_KIND, when: The symbol is a variable. }
      - { code: INVALID_DEVICE, when: The kernel belongs to another device. }
      - { code: INVALID_SIZE, when: A group cannot have that much shared memory. }
