handles:
  - name: olx_subscription_handle_t
    doc: A tool's callback. Valid until `olxUnsubscribe` or the last `olShutDown`.
    invalid: INVALID_ARGUMENT

enums:
  - name: olx_tool_operation_t
    prefix: OLX_TOOL_OPERATION
    doc: What a record is about. Later releases may add more, which a tool should ignore.
    values:
      - { name: DEVICE_START, value: 0x10000, doc: A device has become available. }
      - { name: DEVICE_END, value: 0x10001, doc: The last `olShutDown` ends a device. Its handle works until the `END`. }
      - { name: PROGRAM_LOAD, value: 0x10002, doc: "An image, at `Source` with `Size` bytes, is loaded." }
      - { name: PROGRAM_UNLOAD, value: 0x10003, doc: A program is destroyed. }
      - { name: ALLOCATE, value: 0x10004, doc: Memory is allocated or imported. }
      - { name: FREE, value: 0x10005, doc: Memory is freed. }
      - { name: ADOPT, value: 0x10006, doc: Memory is adopted. }
      - { name: DISOWN, value: 0x10007, doc: Adopted memory is given up. }
      - { name: REGISTER, value: 0x10008, doc: A range is registered. }
      - { name: UNREGISTER, value: 0x10009, doc: A registration is undone. `Address` and `Size` are the whole range's. }
      - { name: COPY, value: 0x1000a, doc: Bytes are copied from `Source` to `Address`. }
      - { name: FILL, value: 0x1000b, doc: Memory is filled. }
      - { name: LAUNCH, value: 0x1000c, doc: A kernel is launched. }
      - { name: HOST_FUNCTION, value: 0x1000d, doc: A host function is launched. }
      - { name: WAIT, value: 0x1000e, doc: "The caller waits for an event, or else a queue, or else a device." }
      - { name: QUEUE_CREATE, value: 0x1000f, doc: A queue is made. }
      - { name: QUEUE_DESTROY, value: 0x10010, doc: A queue is destroyed. }
      - { name: EVENT_CREATE, value: 0x10011, doc: An event is made. }
      - { name: EVENT_DESTROY, value: 0x10012, doc: An event is destroyed. }
      - { name: RANGE, value: 0x10013, doc: "The program reports a range of time, which began at `StartTime`. Its name is the string at `Source`." }

  - name: olx_tool_phase_t
    prefix: OLX_TOOL_PHASE
    doc: When a record is delivered.
    flags: true
    values:
      - { name: BEGIN, value: 0x10000, doc: "Before the call does anything, on its thread." }
      - { name: END, value: 0x20000, doc: "Before the call returns, on its thread." }
      - { name: EXECUTED, value: 0x40000, doc: "Some time after a copy, fill, launch or host function has run, on any thread. Asking for it puts two profiling events around each." }

aliases:
  - name: olx_tool_phases_t
    type: uint32_t
    doc: A set of `olx_tool_phase_t`.

structs:
  - name: olx_tool_record_t
    doc: One phase of an operation. Fields that do not apply are zero, and pointers are valid during the callback.
    fields:
      - { name: StructSize, type: size_t, doc: "The size of this struct, which later releases may extend." }
      - { name: Operation, type: olx_tool_operation_t, doc: What is done. }
      - { name: Phase, type: olx_tool_phase_t, doc: How far it has got. }
      - { name: CorrelationId, type: uint64_t, doc: "The same in all phases of one operation, and in no other of the process." }
      - { name: StartTime, type: uint64_t, doc: "When the call began, or for `EXECUTED` the device began, in nanoseconds of `CLOCK_MONOTONIC`." }
      - { name: EndTime, type: uint64_t, doc: When that ended. }
      - { name: Function, type: string, doc: The API function that was called. }
      - { name: CodeLocation, type: ol_code_location_t, pass: in, doc: What a `WithCodeLoc` call passed. Null for `EXECUTED`. }
      - { name: Error, type: ol_errc_t, doc: "At the `END`, how the call failed." }
      - { name: Device, type: ol_device_handle_t, doc: "The device that does the work, or holds the memory or the object." }
      - { name: Queue, type: ol_queue_handle_t, doc: The queue. What a call makes is set at its `END`. }
      - { name: Event, type: ol_event_handle_t, doc: The event. }
      - { name: Program, type: ol_program_handle_t, doc: The program. }
      - { name: Kernel, type: ol_symbol_handle_t, doc: The kernel. }
      - { name: KernelName, type: string, doc: Its name as C++ spells it. }
      - { name: LaunchSize, type: ol_kernel_launch_size_args_t, pass: in, doc: Its grid. }
      - { name: Address, type: const_pointer, doc: The memory. }
      - { name: Source, type: const_pointer, doc: What is read. }
      - { name: Size, type: size_t, doc: The number of bytes. }
      - { name: AddressDevice, type: ol_device_handle_t, doc: "In a copy or fill, the device whose own or managed memory `Address` is in. Null for host memory, pinned or not." }
      - { name: SourceDevice, type: ol_device_handle_t, doc: The same for `Source`. }

callbacks:
  - name: olx_tool_cb_t
    doc: Receives a record. It may be called on several threads at once, and its own API calls are not reported.
    params:
      - { name: Record, type: olx_tool_record_t, pass: in, doc: The record. }
      - { name: UserData, type: pointer, doc: What the subscriber passed along. }

functions:
  - name: olxSubscribe
    doc: >
      Starts reporting operations to a callback, first of all the devices that have already started. A
      library that `OFFLOAD_TOOLS` names calls this from its `void olxToolStart(void)`.
    params:
      - { name: Phases, type: olx_tool_phases_t, doc: The phases to report. }
      - { name: Callback, type: olx_tool_cb_t, doc: The callback. }
      - { name: UserData, type: pointer, optional: true, doc: Passed to the callback. }
      - { name: Subscription, type: olx_subscription_handle_t, pass: out, optional: true, doc: Receives the subscription. May be null. }
    errors:
      - { code: INVALID_ENUMERATION, when: "A phase is unknown, or there is none." }

  - name: olxUnsubscribe
    doc: >
      Stops the reports, even between the phases of an operation, and waits for other threads to leave
      the callback. From within a callback it does not wait.
    params:
      - { name: Subscription, type: olx_subscription_handle_t, doc: The subscription. }

  - name: olxReportRange
    doc: Tells tools of a named range of the calling thread's time, which ends now. A timeline shows it on that thread's track.
    params:
      - { name: Name, type: string, doc: What the thread did. }
      - { name: StartTime, type: uint64_t, doc: "When it began, in nanoseconds of `CLOCK_MONOTONIC`. Zero, or a time to come, stands for now." }
