constants:
  - { name: OL_VERSION_MAJOR, value: 0, doc: The major version of the LLVM API that this header matches. }
  - { name: OL_VERSION_MINOR, value: 0, doc: Its minor version. }
  - { name: OL_VERSION_PATCH, value: 1, doc: Its patch version. }

initializers:
  - name: OLX_INIT_ARGS_INIT
    level: 23
    value: "sizeof(olx_init_args_t), 0, NULL"
    doc: An `olx_init_args_t` that selects every backend.

enums:
  - name: ol_errc_t
    prefix: OL_ERRC
    doc: The kind of an error.
    values:
      - { name: SUCCESS, value: 0, doc: "No error. A successful call returns null, so no record holds this." }
      - { name: UNKNOWN, value: 1, doc: A defect in the library itself. }
      - { name: HOST_IO, value: 2, doc: A file operation on the host failed. }
      - { name: INVALID_BINARY, value: 3, doc: An image is damaged or was built for another device. }
      - { name: INVALID_NULL_POINTER, value: 4, doc: A required pointer is null. }
      - { name: INVALID_ARGUMENT, value: 5, doc: An argument is wrong in a way that no other code names. }
      - { name: NOT_FOUND, value: 6, doc: There is no such symbol or allocation. }
      - { name: OUT_OF_RESOURCES, value: 7, doc: Memory or threads have run out. }
      - { name: INVALID_SIZE, value: 8, doc: A size is zero or too small or too large. }
      - { name: INVALID_ENUMERATION, value: 9, doc: A value is none of its type's enumerators. }
      - { name: HOST_TOOL_NOT_FOUND, value: 10, doc: A program that the call needs is not installed. }
      - { name: INVALID_VALUE, value: 11, doc: A setting has a value that cannot be used. }
      - { name: UNIMPLEMENTED, value: 12, doc: The implementation lacks the feature. }
      - { name: UNSUPPORTED, value: 13, doc: The device cannot do this. }
      - { name: ASSEMBLE_FAILURE, value: 14, doc: An image could not be assembled. }
      - { name: COMPILE_FAILURE, value: 15, doc: An image could not be compiled for the device. }
      - { name: LINK_FAILURE, value: 16, doc: An image could not be linked. }
      - { name: BACKEND_FAILURE, value: 17, doc: A kernel failed or the driver reported a fault. }
      - { name: UNINITIALIZED, value: 18, doc: No `olInit` is in effect. }
      - { name: INVALID_NULL_HANDLE, value: 19, doc: A required handle is null. }
      - { name: INVALID_PLATFORM, value: 20, doc: A handle is not a live platform. }
      - { name: INVALID_DEVICE, value: 21, doc: A handle is not a live device or is the wrong one. }
      - { name: INVALID_QUEUE, value: 22, doc: A handle is not a live queue. }
      - { name: INVALID_EVENT, value: 23, doc: A handle is not a live event. }
      - { name: SYMBOL_KIND, value: 24, doc: A kernel was given for a variable or the reverse. }
      - { name: INVALID_CONTEXT, value: 0x10000, level: 24, doc: A handle is not a live context or is the wrong one. }

aliases:
  - name: ol_result_t
    type: ol_error_struct_t
    pass: in
    doc: What every call returns. Null (`OL_SUCCESS`) or an error record, which is never freed.

structs:
  - name: ol_error_struct_t
    doc: An error.
    fields:
      - { name: Code, type: ol_errc_t, doc: Its kind. }
      - { name: Details, type: string, doc: "The call, the argument at fault and what was expected." }
  - name: ol_code_location_t
    doc: A place in the caller's source, which the `WithCodeLoc` form of a call passes to traces and tools.
    fields:
      - { name: FunctionName, type: string, doc: The calling function. May be null. }
      - { name: SourceFile, type: string, doc: Its file. May be null. }
      - { name: LineNumber, type: uint32_t, doc: The line of the call. }
      - { name: ColumnNumber, type: uint32_t, doc: The column of the call. }
  - name: ol_dimensions_t
    doc: An extent in three dimensions.
    fields:
      - { name: x, type: uint32_t, doc: The dimension that varies fastest. }
      - { name: y, type: uint32_t, doc: The middle dimension. }
      - { name: z, type: uint32_t, doc: The dimension that varies slowest. }
  - name: olx_init_args_t
    level: 23
    doc: The options of `olxInit`.
    fields:
      - { name: Size, type: size_t, doc: The size of this struct. }
      - { name: NumPlatforms, type: uint32_t, doc: How many backends are chosen. Zero chooses all. }
      - { name: Platforms, type: ol_platform_backend_t, pass: in, doc: The backends. The array is not kept. }

functions:
  - name: olInit
    doc: >
      Starts the library, or counts one more user of it. Match each call with one `olShutDown`.
      Backends start later, when their devices are first listed.
    before_init: true
    errors:
      - { code: INVALID_VALUE, when: "`OFFLOAD_TOOLS` or `OFFLOAD_PROFILE` names a file that cannot be used." }

  - name: olxInit
    level: 23
    doc: >
      Starts the library with some backends, or counts one more user of it. No other driver is opened
      until a later call chooses it too. The CPU device and the host device are always there.
    before_init: true
    params:
      - { name: InitArgs, type: olx_init_args_t, pass: in, optional: true, raw: true, doc: The options. Null chooses every backend. }
    errors:
      - { code: INVALID_SIZE, when: Its `Size` is too small. }
      - { code: INVALID_NULL_POINTER, when: Its `Platforms` is null but `NumPlatforms` is not zero. }
      - { code: INVALID_ENUMERATION, when: A backend is unknown. }
      - { code: INVALID_VALUE, when: "`OFFLOAD_TOOLS` or `OFFLOAD_PROFILE` names a file that cannot be used." }

  - name: olShutDown
    doc: >
      Undoes one `olInit`. The last one waits for all pending work, runs programs' destructors and
      releases everything; every handle and allocation is then invalid.
    errors:
      - { code: INVALID_ARGUMENT, when: "It is the last one, and comes from a host function or a tool's callback, which it would wait for." }
