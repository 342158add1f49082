handles:
  - name: ol_platform_handle_t
    doc: A family of devices behind one driver. Valid until the last `olShutDown`.
    invalid: INVALID_PLATFORM

enums:
  - name: ol_platform_backend_t
    prefix: OL_PLATFORM_BACKEND
    doc: The driver behind a platform.
    values:
      - { name: UNKNOWN, value: 0, doc: None of the others. }
      - { name: CUDA, value: 1, doc: NVIDIA's CUDA driver. }
      - { name: AMDGPU, value: 2, doc: AMD's HSA runtime. }
      - { name: LEVEL_ZERO, value: 3, doc: Intel's Level Zero. }
      - { name: HOST, value: 4, doc: The platform of the host device. }
      - { name: CPU, value: 0x10000, doc: The platform of the CPU device. }

  - name: ol_platform_info_t
    prefix: OL_PLATFORM_INFO
    doc: The properties of a platform.
    values:
      - { name: NAME, value: 0, type: string, doc: Its name. }
      - { name: VENDOR_NAME, value: 1, type: string, doc: Who makes its driver. }
      - { name: VERSION, value: 2, type: string, doc: The version of its driver. }
      - { name: BACKEND, value: 3, type: ol_platform_backend_t, doc: Its driver. }
      - { name: ABSENCE_REASON, value: 0x10000, type: string, doc: Why it has no devices. Empty if it has some. }
      - { name: RUNTIME_NAME, value: 0x10001, type: string, doc: "The API that its native handles belong to: `cuda_driver` or `hsa`, or `host` where there are none." }

callbacks:
  - name: olx_platform_rpc_cb_t
    level: 23
    doc: Serves a call from a kernel through LLVM's RPC protocol.
    returns: uint32_t
    params:
      - { name: Port, type: pointer, doc: The open port. }
      - { name: NumLanes, type: uint32_t, doc: The lanes in a warp. }
  - name: olx_platform_iterate_cb_t
    doc: Visits a platform. Returns false to stop.
    returns: bool
    params:
      - { name: Platform, type: ol_platform_handle_t, doc: The platform. }
      - { name: UserData, type: pointer, doc: What the caller passed along. }

functions:
  - name: olxIteratePlatforms
    doc: Visits every platform, also those with no devices. The callback may call the API.
    params:
      - { name: Callback, type: olx_platform_iterate_cb_t, doc: Called for each platform. }
      - { name: UserData, type: pointer, optional: true, doc: Passed to the callback. }
    errors:
      - { code: INVALID_VALUE, when: An `OFFLOAD_` environment variable has a value that cannot be used. }

  - name: olGetPlatformInfo
    doc: Reads a property of a platform.
    params:
      - { name: Platform, type: ol_platform_handle_t, doc: The platform. }
      - { name: PropName, type: ol_platform_info_t, doc: The property. }
      - { name: PropSize, type: size_t, nonzero: true, doc: The size of the buffer. }
      - { name: PropValue, type: bytes, pass: out, length: PropSize, property: PropName, doc: Receives the value. }
    errors:
      - { code: INVALID_SIZE, when: The value does not fit. Nothing is written. }

  - name: olGetPlatformInfoSize
    doc: Gives the size of a property of a platform, counting a string's NUL.
    params:
      - { name: Platform, type: ol_platform_handle_t, doc: The platform. }
      - { name: PropName, type: ol_platform_info_t, doc: The property. }
      - { name: PropSizeRet, type: size_t, pass: out, doc: Receives the size in bytes. }

  - name: olxPlatformRegisterRPCCallback
    level: 23
    doc: Never succeeds, because the library runs no RPC server. It exists so that programs link.
    params:
      - { name: Platform, type: ol_platform_handle_t, doc: The platform. }
      - { name: Callback, type: olx_platform_rpc_cb_t, doc: Never called. }
    errors:
      - { code: UNSUPPORTED, when: Always. }
