handles:
  - name: ol_queue_handle_t
    doc: A sequence of work on one device. It runs in order, and adding to it never waits.
    invalid: INVALID_QUEUE

enums:
  - name: ol_queue_info_t
    prefix: OL_QUEUE_INFO
    doc: The properties of a queue.
    values:
      - { name: DEVICE, value: 0, type: ol_device_handle_t, doc: Its device. }
      - { name: EMPTY, value: 1, type: bool, doc: Whether all its work has finished. }
      - { name: CONTEXT, value: 0x10000, level: 24, type: ol_context_handle_t, doc: Its context. }

callbacks:
  - name: ol_host_function_cb_t
    doc: A step of a queue that runs on the host. It must return, not throw or jump out.
    params:
      - { name: UserData, type: pointer, doc: What the caller passed along. }

functions:
  - name: olCreateQueue
    doc: Makes an empty queue.
    params:
      - { name: Device, type: ol_device_handle_t, doc: The device that runs its work. }
      - { name: Queue, type: ol_queue_handle_t, pass: out, doc: Receives the queue. }

  - name: olDestroyQueue
    doc: >
      Releases a queue. Its pending work still runs, and its events stay usable. It does not wait,
      except that a queue over a borrowed stream is first flushed.
    params:
      - { name: Queue, type: ol_queue_handle_t, doc: The queue. }
    errors:
      - { code: INVALID_QUEUE, when: The stream is borrowed and the caller is a host function that the queue waits for. }

  - name: olSyncQueue
    doc: >
      Waits for the work that is in a queue now, and reports the first failure in it since the last
      such wait. Other threads can go on adding work meanwhile.
    params:
      - { name: Queue, type: ol_queue_handle_t, doc: The queue. }
    errors:
      - { code: BACKEND_FAILURE, when: A kernel failed. }
      - { code: INVALID_QUEUE, when: The caller is a host function that the queue waits for. }

  - name: olWaitEvents
    doc: >
      Makes a queue's later work wait until some events, of any devices, have completed. The call itself
      does not wait. A failure that an event reports becomes a failure of this queue too.
    params:
      - { name: Queue, type: ol_queue_handle_t, doc: The queue. }
      - { name: Events, type: ol_event_handle_t, pass: in, const: false, length: NumEvents, doc: The events. They may be destroyed once the call returns. }
      - { name: NumEvents, type: size_t, doc: How many there are. May be zero. }

  - name: olLaunchHostFunction
    doc: >
      Adds a call to a queue. It runs on a thread of the library, may use the API, and may block for
      as long as it likes without delaying other queues.
    params:
      - { name: Queue, type: ol_queue_handle_t, doc: The queue. }
      - { name: Callback, type: ol_host_function_cb_t, doc: The function. }
      - { name: UserData, type: pointer, optional: true, doc: Passed to the function. }
    errors:
      - { code: OUT_OF_RESOURCES, when: No thread could be started for it. }

  - name: olGetQueueInfo
    doc: Reads a property of a queue.
    params:
      - { name: Queue, type: ol_queue_handle_t, doc: The queue. }
      - { name: PropName, type: ol_queue_info_t, doc: The property. }
      - { name: PropSize, type: size_t, nonzero: true, doc: The size of the buffer. }
      - { name: PropValue, type: bytes, pass: out, length: PropSize, property: PropName, doc: Receives the value. }
    errors:
      - { code: INVALID_SIZE, when: The value does not fit. Nothing is written. }

  - name: olGetQueueInfoSize
    doc: Gives the size of a property of a queue, counting a string's NUL.
    params:
      - { name: Queue, type: ol_queue_handle_t, doc: The queue. }
      - { name: PropName, type: ol_queue_info_t, doc: The property. }
      - { name: PropSizeRet, type: size_t, pass: out, doc: Receives the size in bytes. }

  - name: olxQueryQueue
    level: 23
    doc: Says whether all of a queue's work has finished. Never blocks.
    params:
      - { name: Queue, type: ol_queue_handle_t, doc: The queue. }
      - { name: IsQueueWorkCompleted, type: bool, pass: out, optional: true, doc: Receives the answer. May be null. }
