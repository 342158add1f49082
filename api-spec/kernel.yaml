structs:
  - name: ol_kernel_launch_size_args_t
    doc: The size of a launch. Set unused dimensions to 1.
    fields:
      - { name: Dimensions, type: size_t, doc: Ignored. }
      - { name: NumGroups, type: ol_dimensions_t, doc: The groups in each dimension. }
      - { name: GroupSize, type: ol_dimensions_t, doc: The threads of a group in each dimension. }
      - { name: DynSharedMemory, type: size_t, doc: Bytes of shared memory for each group beyond what the kernel declares. }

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
      - { code: SYMBOL_KIND, when: The symbol is a variable. }
      - { code: INVALID_DEVICE, when: The queue or the kernel belongs to another device. }
      - { code: INVALID_ARGUMENT, when: The arguments end before the last parameter does. }
      - { code: INVALID_SIZE, when: "An extent is zero, or the group, the grid or the shared memory is too large." }
      - { code: BACKEND_FAILURE, when: There is no queue and the kernel failed. }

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
