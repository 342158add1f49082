// Generated from api-spec/ by `cargo xtask gen`. Do not edit.

use crate::arg::{Callback, Out, OutBytes};
use offload_hal::Result;
use offload_sys::*;
use std::ffi::{CStr, c_void};

/// One method for each function of the C API.
///
/// # Safety
///
/// Raw pointers, callbacks and kernel arguments must meet the C function's documented contract.
pub trait Api {
    /// Starts the library, or counts one more user of it. Match each call with one
    /// `olShutDown`. Backends start later, when their devices are first listed.
    unsafe fn init() -> Result;

    /// Undoes one `olInit`. The last one waits for all pending work, runs programs' destructors
    /// and releases everything; every handle and allocation is then invalid.
    unsafe fn shut_down() -> Result;

    /// Visits every device: GPUs first, then the CPU device, then the host device. The callback
    /// may call the API.
    unsafe fn iterate_devices(
        callback: Callback<ol_device_iterate_cb_t>,
        user_data: *mut c_void,
    ) -> Result;

    /// Reads a property of a device.
    unsafe fn get_device_info(
        device: ol_device_handle_t,
        prop_name: ol_device_info_t,
        prop_value: OutBytes,
    ) -> Result;

    /// Gives the size of a property of a device, counting a string's NUL.
    unsafe fn get_device_info_size(
        device: ol_device_handle_t,
        prop_name: ol_device_info_t,
        prop_size_ret: Out<usize>,
    ) -> Result;

    /// Makes an event behind the work that is in a queue now.
    unsafe fn create_event(queue: ol_queue_handle_t, event: Out<ol_event_handle_t>) -> Result;

    /// Releases an event without waiting. Queues that wait for it still do.
    unsafe fn destroy_event(event: ol_event_handle_t) -> Result;

    /// Waits for an event, and reports a failure in the work before it that no wait had
    /// reported by the time the event completed.
    unsafe fn sync_event(event: ol_event_handle_t) -> Result;

    /// Reads a property of an event.
    unsafe fn get_event_info(
        event: ol_event_handle_t,
        prop_name: ol_event_info_t,
        prop_value: OutBytes,
    ) -> Result;

    /// Gives the size of a property of an event, counting a string's NUL.
    unsafe fn get_event_info_size(
        event: ol_event_handle_t,
        prop_name: ol_event_info_t,
        prop_size_ret: Out<usize>,
    ) -> Result;

    /// Runs a kernel over a grid of groups.
    unsafe fn launch_kernel(
        queue: ol_queue_handle_t,
        device: ol_device_handle_t,
        kernel: ol_symbol_handle_t,
        arguments_data: &[u8],
        launch_size_args: ol_kernel_launch_size_args_t,
    ) -> Result;

    /// Suggests the group size that keeps a device busiest.
    unsafe fn calculate_optimal_occupancy(
        device: ol_device_handle_t,
        kernel: ol_symbol_handle_t,
        shared_memory: usize,
        group_size: Out<usize>,
    ) -> Result;

    /// Allocates memory, aligned to 256 bytes and not cleared.
    unsafe fn mem_alloc(
        device: ol_device_handle_t,
        r#type: ol_alloc_type_t,
        size: usize,
        allocation_out: Out<*mut c_void>,
    ) -> Result;

    /// Frees an allocation without waiting. Work that is already pending may still use it: the
    /// memory is not reused until that work has finished.
    unsafe fn mem_free(address: *mut c_void) -> Result;

    /// Reads a property of an allocation.
    unsafe fn get_mem_info(
        ptr: *const c_void,
        prop_name: ol_mem_info_t,
        prop_value: OutBytes,
    ) -> Result;

    /// Gives the size of a property of an allocation, counting a string's NUL.
    unsafe fn get_mem_info_size(
        ptr: *const c_void,
        prop_name: ol_mem_info_t,
        prop_size_ret: Out<usize>,
    ) -> Result;

    /// Copies bytes. An operand on the host device is any host memory; on another device it is
    /// an allocation, a registered range or a program's variable. Both must stay valid, and the
    /// source is read, when the queue reaches the copy.
    unsafe fn memcpy(
        queue: ol_queue_handle_t,
        dst_ptr: *mut c_void,
        dst_device: ol_device_handle_t,
        src_ptr: *const c_void,
        src_device: ol_device_handle_t,
        size: usize,
    ) -> Result;

    /// Repeats a pattern over memory.
    unsafe fn mem_fill(
        queue: ol_queue_handle_t,
        ptr: *mut c_void,
        pattern_ptr: &[u8],
        fill_size: usize,
    ) -> Result;

    /// Pins host memory and brings it within a device's reach. Registering all or part of a
    /// registered range again counts one more reference to that range.
    unsafe fn mem_register(
        device: ol_device_handle_t,
        ptr: *mut c_void,
        size: usize,
        flags: ol_memory_register_flags_t,
        pinned_ptr: Out<*mut c_void>,
    ) -> Result;

    /// Undoes one `olMemRegister`. The range stays pinned until pending work has finished.
    unsafe fn mem_unregister(device: ol_device_handle_t, ptr: *mut c_void) -> Result;

    /// Says whether a device's kernels can use the whole of a range, at that address. The range
    /// must lie within one allocation, registered range or program's variable; on the host
    /// device, other memory is taken to be the host's. A GPU may see a registered range only at
    /// the address that `olMemRegister` gave.
    unsafe fn x_mem_is_accessible(
        device: ol_device_handle_t,
        ptr: *const c_void,
        size: usize,
        accessible: Out<bool>,
    ) -> Result;

    /// Visits every platform, also those with no devices. The callback may call the API.
    unsafe fn x_iterate_platforms(
        callback: Callback<olx_platform_iterate_cb_t>,
        user_data: *mut c_void,
    ) -> Result;

    /// Reads a property of a platform.
    unsafe fn get_platform_info(
        platform: ol_platform_handle_t,
        prop_name: ol_platform_info_t,
        prop_value: OutBytes,
    ) -> Result;

    /// Gives the size of a property of a platform, counting a string's NUL.
    unsafe fn get_platform_info_size(
        platform: ol_platform_handle_t,
        prop_name: ol_platform_info_t,
        prop_size_ret: Out<usize>,
    ) -> Result;

    /// Loads an image and runs its constructors, by ascending priority.
    unsafe fn create_program(
        device: ol_device_handle_t,
        prog_data: &[u8],
        program: Out<ol_program_handle_t>,
    ) -> Result;

    /// Says whether an image suits a device, without loading it. A bad image is no error.
    unsafe fn is_valid_binary(
        device: ol_device_handle_t,
        prog_data: &[u8],
        valid: Out<bool>,
    ) -> Result;

    /// Runs a program's destructors and releases it and its symbols. While a queue that has
    /// used the program is busy, the call returns at once and the destructors run after that
    /// work.
    unsafe fn destroy_program(program: ol_program_handle_t) -> Result;

    /// Finds a kernel or variable. Asking again gives the same handle.
    unsafe fn get_symbol(
        program: ol_program_handle_t,
        name: &CStr,
        kind: ol_symbol_kind_t,
        symbol: Out<ol_symbol_handle_t>,
    ) -> Result;

    /// Reads a property of a symbol.
    unsafe fn get_symbol_info(
        symbol: ol_symbol_handle_t,
        prop_name: ol_symbol_info_t,
        prop_value: OutBytes,
    ) -> Result;

    /// Gives the size of a property of a symbol, counting a string's NUL.
    unsafe fn get_symbol_info_size(
        symbol: ol_symbol_handle_t,
        prop_name: ol_symbol_info_t,
        prop_size_ret: Out<usize>,
    ) -> Result;

    /// Makes an empty queue.
    unsafe fn create_queue(device: ol_device_handle_t, queue: Out<ol_queue_handle_t>) -> Result;

    /// Releases a queue without waiting. Its pending work still runs, and its events stay
    /// usable.
    unsafe fn destroy_queue(queue: ol_queue_handle_t) -> Result;

    /// Waits for the work that is in a queue now, and reports the first failure in it since the
    /// last such wait. Other threads can go on adding work meanwhile.
    unsafe fn sync_queue(queue: ol_queue_handle_t) -> Result;

    /// Holds a queue's later work until some events, of any devices, have completed. The call
    /// itself does not wait. A failure that an event reports becomes a failure of this queue
    /// too.
    unsafe fn wait_events(queue: ol_queue_handle_t, events: &[ol_event_handle_t]) -> Result;

    /// Adds a call to a queue. It runs on a thread of the library, may use the API, and may
    /// block for as long as it likes without holding up other queues.
    unsafe fn launch_host_function(
        queue: ol_queue_handle_t,
        callback: Callback<ol_host_function_cb_t>,
        user_data: *mut c_void,
    ) -> Result;

    /// Reads a property of a queue.
    unsafe fn get_queue_info(
        queue: ol_queue_handle_t,
        prop_name: ol_queue_info_t,
        prop_value: OutBytes,
    ) -> Result;

    /// Gives the size of a property of a queue, counting a string's NUL.
    unsafe fn get_queue_info_size(
        queue: ol_queue_handle_t,
        prop_name: ol_queue_info_t,
        prop_size_ret: Out<usize>,
    ) -> Result;
}
