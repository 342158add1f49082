handles:
  - name: ol_program_handle_t
    doc: An image loaded on a device, with global variables of its own.
    invalid: INVALID_ARGUMENT
  - name: ol_symbol_handle_t
    doc: A kernel or global variable. Valid until its program is destroyed.
    invalid: INVALID_ARGUMENT

enums:
  - name: ol_symbol_kind_t
    prefix: OL_SYMBOL_KIND
    doc: What a symbol is.
    values:
      - { name: KERNEL, value: 0, doc: A kernel. }
      - { name: GLOBAL_VARIABLE, value: 1, doc: A global variable. }

  - name: ol_symbol_info_t
    prefix: OL_SYMBOL_INFO
    doc: The properties of a symbol.
    values:
      - { name: KIND, value: 0, type: ol_symbol_kind_t, doc: What it is. }
      - { name: GLOBAL_VARIABLE_ADDRESS, value: 1, type: pointer, doc: A variable's address on the device. }
      - { name: GLOBAL_VARIABLE_SIZE, value: 2, type: size_t, doc: A variable's size in bytes. }
      - { name: KERNEL_EXECUTOR, value: 0x10000, type: string, doc: "How a kernel runs: `native` on a GPU, `vector` or `reference` on a CPU, or `function` for a plain function." }
      - { name: NAME, value: 0x10001, level: 24, type: string, doc: Its name as the linker sees it. }
      - { name: SOURCE_NAME, value: 0x10002, type: string, doc: "Its name as C++ spells it, with a kernel's parameter types. For C the same as the name." }
      - { name: KERNEL_PARAMETER_OFFSETS, value: 0x10003, type: size_t, array: true, doc: Where each parameter starts among the arguments. The size of the array gives their number. }
      - { name: KERNEL_PARAMETER_SIZES, value: 0x10004, type: size_t, array: true, doc: The size of each parameter in bytes. }
      - { name: KERNEL_STATIC_SHARED_SIZE, value: 0x10005, type: size_t, doc: The bytes of shared memory that a kernel declares. }
      - { name: KERNEL_MAX_GROUP_SIZE, value: 0x10006, type: uint32_t, doc: The most threads in a group of a kernel. }

callbacks:
  - name: olx_symbol_iterate_cb_t
    level: 24
    doc: Visits a symbol. Returns false to stop.
    returns: bool
    params:
      - { name: Symbol, type: ol_symbol_handle_t, doc: The symbol. }
      - { name: UserData, type: pointer, doc: What the caller passed along. }

functions:
  - name: olCreateProgram
    doc: >
      Loads an image and runs its constructors, by ascending priority. PTX for the CPU device, and LLVM
      IR, are first compiled by `olcc`, or found in the user's cache.
    params:
      - { name: Device, type: ol_device_handle_t, doc: The device. }
      - { name: ProgData, type: bytes, pass: in, length: ProgDataSize, doc: The image. It is not needed after the call. }
      - { name: ProgDataSize, type: size_t, doc: Its size in bytes. }
      - { name: Program, type: ol_program_handle_t, pass: out, doc: Receives the program. }
    errors:
      - { code: INVALID_BINARY, when: "The image is truncated, damaged, for another device, or does not compile." }
      - { code: COMPILE_FAILURE, when: "The image must be compiled, and `olcc` is missing or broken." }
      - { code: INVALID_VALUE, when: "The image must be compiled, and `OFFLOAD_OLCC` or `OFFLOAD_CACHE_SIZE` has a bad value." }
      - { code: BACKEND_FAILURE, when: A constructor failed. }

  - name: olIsValidBinary
    doc: Says whether an image suits a device, without loading or compiling it. A bad image is no error.
    params:
      - { name: Device, type: ol_device_handle_t, doc: The device. }
      - { name: ProgData, type: bytes, pass: in, length: ProgDataSize, doc: The image. }
      - { name: ProgDataSize, type: size_t, doc: Its size in bytes. }
      - { name: Valid, type: bool, pass: out, doc: Receives the answer. }

  - name: olDestroyProgram
    doc: >
      Runs a program's destructors and releases it and its symbols. While a queue that has used the
      program is busy, the call returns at once and the destructors run after that work.
    params:
      - { name: Program, type: ol_program_handle_t, doc: The program. }
    errors:
      - { code: BACKEND_FAILURE, when: A destructor failed. The program is released all the same. }

  - name: olGetSymbol
    doc: Finds a kernel or variable. Asking again gives the same handle.
    params:
      - { name: Program, type: ol_program_handle_t, doc: The program. }
      - { name: Name, type: string, doc: "The name as the linker sees it, or a C++ name such as `fill`, `fill<float>` or `ns::fill` that fits only one symbol." }
      - { name: Kind, type: ol_symbol_kind_t, doc: What to look for. }
      - { name: Symbol, type: ol_symbol_handle_t, pass: out, doc: Receives the symbol. }
    errors:
      - { code: NOT_FOUND, when: The program has no symbol of that name and kind. }
      - { code: INVALID_ARGUMENT, when: A C++ name fits several symbols. }

  - name: olxIterateSymbols
    doc: Visits a program's kernels and then its variables, each by name. The callback may call the API.
    params:
      - { name: Program, type: ol_program_handle_t, doc: The program. }
      - { name: Callback, type: olx_symbol_iterate_cb_t, doc: Called for each symbol. }
      - { name: UserData, type: pointer, optional: true, doc: Passed to the callback. }

  - name: olxIterateSymbolsOfKind
    level: 24
    as: olIterateSymbols
    doc: Visits a program's kernels or its variables, by name. The callback may call the API.
    params:
      - { name: Program, type: ol_program_handle_t, doc: The program. }
      - { name: Kind, type: ol_symbol_kind_t, doc: Which of the two. }
      - { name: Callback, type: olx_symbol_iterate_cb_t, doc: Called for each symbol. }
      - { name: UserData, type: pointer, optional: true, doc: Passed to the callback. }

  - name: olGetSymbolInfo
    doc: Reads a property of a symbol.
    params:
      - { name: Symbol, type: ol_symbol_handle_t, doc: The symbol. }
      - { name: PropName, type: ol_symbol_info_t, doc: The property. }
      - { name: PropSize, type: size_t, nonzero: true, doc: The size of the buffer. }
      - { name: PropValue, type: bytes, pass: out, length: PropSize, property: PropName, doc: Receives the value. }
    errors:
      - { code: INVALID_SIZE, when: The value does not fit. Nothing is written. }
      - { code: SYMBOL_KIND, when: The property is for the other kind of symbol. }

  - name: olGetSymbolInfoSize
    doc: Gives the size of a property of a symbol, counting a string's NUL.
    params:
      - { name: Symbol, type: ol_symbol_handle_t, doc: The symbol. }
      - { name: PropName, type: ol_symbol_info_t, doc: The property. }
      - { name: PropSizeRet, type: size_t, pass: out, doc: Receives the size in bytes. }
    errors:
      - { code: SYMBOL_KIND, when: The property is for the other kind of symbol. }
