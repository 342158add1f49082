handles:
  - name: ol_event_handle_t
    doc: A point in a queue. It completes once the work before it has finished, and stays complete.
    invalid: INVALID_EVENT

enums:
  - name: ol_event_info_t
    prefix: OL_EVENT_INFO
    doc: The properties of an event.
    values:
      - { name: QUEUE, value: 0, type: ol_queue_handle_t, doc: Its queue. That may have been destroyed. }
      - { name: IS_COMPLETE, value: 1, type: bool, doc: Whether the work before it has finished. }

  - name: olx_event_flags_t
    level: 23
    prefix: OLX_EVENT_FLAGS
    doc: The options of an event.
    values:
      - { name: NONE, value: 0, doc: An ordinary event. }
      - { name: ENABLE_PROFILING, value: 1, doc: It notes the time at which it completes. }

functions:
  - name: olCreateEvent
    doc: Makes an event behind the work that is in a queue now.
    params:
      - { name: Queue, type: ol_queue_handle_t, doc: The queue. }
      - { name: Event, type: ol_event_handle_t, pass: out, doc: Receives the event. }

  - name: olxCreateEvent
    level: 23
    doc: Makes an event, with options, behind the work that is in a queue now.
    params:
      - { name: Queue, type: ol_queue_handle_t, doc: The queue. }
      - { name: Flags, type: olx_event_flags_t, doc: The options. }
      - { name: Event, type: ol_event_handle_t, pass: out, doc: Receives the event. }

  - name: olxGetEventElapsedTime
    level: 23
    doc: Gives the time between two profiling events of one device, as the device measured it.
    params:
      - { name: StartEvent, type: ol_event_handle_t, doc: The first event. }
      - { name: EndEvent, type: ol_event_handle_t, doc: The second. }
      - { name: ElapsedTime, type: float, pass: out, doc: "Receives the milliseconds, which are negative if the second completed first." }
    errors:
      - { code: INVALID_ARGUMENT, when: An event is not for profiling or has not completed. }
      - { code: INVALID_DEVICE, when: The events are of different devices. }

  - name: olDestroyEvent
    doc: Releases an event without waiting. Queues that wait for it still do.
    params:
      - { name: Event, type: ol_event_handle_t, doc: The event. }

  - name: olSyncEvent
    doc: >
      Waits for an event, and reports a failure in the work before it that no wait had reported by
      the time the event completed.
    params:
      - { name: Event, type: ol_event_handle_t, doc: The event. }
    errors:
      - { code: BACKEND_FAILURE, when: A kernel failed. }
      - { code: INVALID_EVENT, when: The caller is a host function that the event is behind. }

  - name: olGetEventInfo
    doc: Reads a property of an event.
    params:
      - { name: Event, type: ol_event_handle_t, doc: The event. }
      - { name: PropName, type: ol_event_info_t, doc: The property. }
      - { name: PropSize, type: size_t, nonzero: true, doc: The size of the buffer. }
      - { name: PropValue, type: bytes, pass: out, length: PropSize, property: PropName, doc: Receives the value. }
    errors:
      - { code: INVALID_SIZE, when: The value does not fit. Nothing is written. }

  - name: olGetEventInfoSize
    doc: Gives the size of a property of an event, counting a string's NUL.
    params:
      - { name: Event, type: ol_event_handle_t, doc: The event. }
      - { name: PropName, type: ol_event_info_t, doc: The property. }
      - { name: PropSizeRet, type: size_t, pass: out, doc: Receives the size in bytes. }
