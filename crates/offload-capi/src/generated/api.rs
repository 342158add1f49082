// Generated from api-spec/ by `cargo xtask gen`. Do not edit.

use crate::arg::{Callback, Out, OutBytes};
use offload_hal::Result;
use offload_sys::*;
use std::ffi::{CStr, c_int, c_void};

/// One method for each function of the C API.
///
/// # Safety
///
/// Raw pointers, callbacks and kernel arguments must meet the C function's documented contract.
pub trait Api {
    /// Starts the library, or counts one more user of it. Match each call with one
    /// `olShutDown`. Backends start later, when their devices are first listed.
    unsafe fn init() -> Result;

    /// Starts the library with some backends, or counts one more user of it. No other driver is
    /// opened until a later call chooses it too. The CPU device and the host device are always
    /// there.
    unsafe fn x_init(init_args: *const olx_init_args_t) -> Result;

    /// Undoes one `olInit`. The last one waits for all pending work, runs programs' destructors
    /// and releases everything; every handle and allocation is then invalid.
    unsafe fn shut_down() -> Result;

    /// Makes an empty context.
    unsafe fn x_create_context(
        devices: &[ol_device_handle_t],
        context: Out<ol_context_handle_t>,
    ) -> Result;

    /// Waits for the work in a context's queues, destroyed ones too. Then releases it, with the
    /// queues, programs and allocations that it still owns.
    unsafe fn x_destroy_context(context: ol_context_handle_t) -> Result;

    /// Gives the context of the calls that take none. It has every device, and work in any
    /// context may use its memory and programs.
    unsafe fn x_get_default_context(context: Out<ol_context_handle_t>) -> Result;

    /// Reads a property of a context.
    unsafe fn x_get_context_info(
        context: ol_context_handle_t,
        prop_name: olx_context_info_t,
        prop_value: OutBytes,
    ) -> Result;

    /// Gives the size of a property of a context.
    unsafe fn x_get_context_info_size(
        context: ol_context_handle_t,
        prop_name: olx_context_info_t,
        prop_size_ret: Out<usize>,
    ) -> Result;

    /// Makes an empty queue in a context.
    unsafe fn x_context_create_queue(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        queue: Out<ol_queue_handle_t>,
    ) -> Result;

    /// Loads an image in a context and runs its constructors, by ascending priority.
    unsafe fn x_context_create_program(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        prog_data: &[u8],
        program: Out<ol_program_handle_t>,
    ) -> Result;

    /// Allocates device or managed memory in a context, aligned to 256 bytes and not cleared.
    unsafe fn x_context_mem_alloc(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        r#type: ol_alloc_type_t,
        size: usize,
        allocation_out: Out<*mut c_void>,
    ) -> Result;

    /// Allocates device or managed memory in a context, aligned as asked and to at least 256
    /// bytes and not cleared.
    unsafe fn x_context_mem_alloc_aligned(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        r#type: ol_alloc_type_t,
        size: usize,
        alignment: usize,
        allocation_out: Out<*mut c_void>,
    ) -> Result;

    /// Allocates host memory in a context, aligned to 256 bytes and not cleared.
    unsafe fn x_context_mem_alloc_host(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        size: usize,
        allocation_out: Out<*mut c_void>,
    ) -> Result;

    /// Allocates host memory in a context, aligned as asked and to at least 256 bytes and not
    /// cleared.
    unsafe fn x_context_mem_alloc_aligned_host(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        size: usize,
        alignment: usize,
        allocation_out: Out<*mut c_void>,
    ) -> Result;

    /// Frees an allocation of a context without waiting. The memory is not reused until the
    /// pending work that may use it has finished.
    unsafe fn x_context_mem_free(context: ol_context_handle_t, address: *mut c_void) -> Result;

    /// Reads a property of an allocation of a context.
    unsafe fn x_context_get_mem_info(
        context: ol_context_handle_t,
        ptr: *const c_void,
        prop_name: ol_mem_info_t,
        prop_value: OutBytes,
    ) -> Result;

    /// Gives the size of a property of an allocation of a context.
    unsafe fn x_context_get_mem_info_size(
        context: ol_context_handle_t,
        ptr: *const c_void,
        prop_name: ol_mem_info_t,
        prop_size_ret: Out<usize>,
    ) -> Result;

    /// Visits every device: GPUs first, then the CPU device, then the host device, unless
    /// `OFFLOAD_DEVICES` chooses otherwise. The callback may call the API.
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

    /// Gives the host device, without starting any GPU's driver.
    unsafe fn x_get_host_device(device: Out<ol_device_handle_t>) -> Result;

    /// Waits for the work that is in a device's queues now, also in those that have been
    /// destroyed. Reports a failure as `olSyncQueue` on each live queue would.
    unsafe fn x_sync_device(device: ol_device_handle_t) -> Result;

    /// Gives the first failure in any of a device's queues, destroyed ones too, since the last
    /// such call. It does not wait, and what waits report is unchanged. A GPU's fault is
    /// sticky, so once a wait has reported it, every call gives it.
    unsafe fn x_take_device_failure(
        device: ol_device_handle_t,
        kind: Out<olx_failure_kind_t>,
        failure: Option<Out<ol_result_t>>,
    ) -> Result;

    /// Makes a limit of a device at least so large. It is never lowered, since other code may
    /// rely on it.
    unsafe fn x_raise_device_limit(
        device: ol_device_handle_t,
        limit: olx_device_limit_t,
        size: usize,
        current: Option<Out<usize>>,
    ) -> Result;

    /// Says whether a device's kernels can be given access to the device memory of another.
    unsafe fn x_can_access_peer(
        device: ol_device_handle_t,
        peer: ol_device_handle_t,
        can_access: Out<bool>,
    ) -> Result;

    /// Lets a device's kernels use the device allocations of another, from now on. It may be
    /// repeated.
    unsafe fn x_enable_peer_access(device: ol_device_handle_t, peer: ol_device_handle_t) -> Result;

    /// Makes an event behind the work that is in a queue now.
    unsafe fn create_event(queue: ol_queue_handle_t, event: Out<ol_event_handle_t>) -> Result;

    /// Makes an event, with options, behind the work that is in a queue now.
    unsafe fn x_create_event(
        queue: ol_queue_handle_t,
        flags: olx_event_flags_t,
        event: Out<ol_event_handle_t>,
    ) -> Result;

    /// Gives the time between two profiling events of one device, as the device measured it.
    unsafe fn x_get_event_elapsed_time(
        start_event: ol_event_handle_t,
        end_event: ol_event_handle_t,
        elapsed_time: Out<f32>,
    ) -> Result;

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

    /// Gives the driver's names for a device. They stay the library's, and are valid until the
    /// last `olShutDown`.
    unsafe fn x_get_device_native_handle(
        device: ol_device_handle_t,
        native_device: Option<Out<u64>>,
        native_context: Option<Out<*mut c_void>>,
    ) -> Result;

    /// Gives the driver's queue, which stays the library's and is valid until `olDestroyQueue`.
    /// Later commands, events and waits come after work that the caller adds to it. Call
    /// `olxFlushQueue` before adding any.
    unsafe fn x_get_queue_native_handle(
        queue: ol_queue_handle_t,
        native_queue: Out<*mut c_void>,
    ) -> Result;

    /// Gives the driver's event, to wait for or query. It stays the library's and is valid
    /// until `olDestroyEvent`. Waits, as `olxFlushQueue` does, until the driver has it.
    unsafe fn x_get_event_native_handle(
        event: ol_event_handle_t,
        native_event: Out<*mut c_void>,
    ) -> Result;

    /// Makes a queue over the caller's CUDA stream. It behaves like one whose native handle has
    /// been taken.
    unsafe fn x_wrap_native_queue(
        device: ol_device_handle_t,
        native_queue: *mut c_void,
        ownership: olx_ownership_t,
        queue: Out<ol_queue_handle_t>,
    ) -> Result;

    /// Waits until work that the caller adds to the native queue would come after all that is
    /// in the queue now. That is at once, unless the library has deferred commands: behind a
    /// host function, a copy of pageable memory or another backend's event.
    unsafe fn x_flush_queue(queue: ol_queue_handle_t) -> Result;

    /// Makes memory that someone else allocated known to copies, fills, queries and bounds
    /// checks, like an allocation. It stays its owner's, who must keep it until `olxMemDisown`.
    unsafe fn x_mem_adopt(
        device: ol_device_handle_t,
        r#type: ol_alloc_type_t,
        ptr: *mut c_void,
        size: usize,
    ) -> Result;

    /// Undoes `olxMemAdopt` and frees nothing. It does not wait, so pending work may still use
    /// the memory.
    unsafe fn x_mem_disown(ptr: *mut c_void) -> Result;

    /// Allocates device memory, aligned to a page, that `olxMemExport` accepts. `olMemFree`
    /// frees it.
    unsafe fn x_mem_alloc_exportable(
        device: ol_device_handle_t,
        size: usize,
        allocation_out: Out<*mut c_void>,
    ) -> Result;

    /// Gives a new file descriptor for an allocation. The memory lives until the allocation and
    /// every import of it are freed and every descriptor is closed.
    unsafe fn x_mem_export(
        ptr: *const c_void,
        descriptor: Out<c_int>,
        exported_size: Option<Out<usize>>,
    ) -> Result;

    /// Maps the memory behind a file descriptor as device memory. `olMemFree` unmaps it.
    unsafe fn x_mem_import(
        device: ol_device_handle_t,
        r#type: olx_external_memory_t,
        descriptor: c_int,
        size: usize,
        allocation_out: Out<*mut c_void>,
    ) -> Result;

    /// Runs a kernel over a grid of groups.
    unsafe fn launch_kernel(
        queue: ol_queue_handle_t,
        device: ol_device_handle_t,
        kernel: ol_symbol_handle_t,
        arguments_data: &[u8],
        launch_size_args: ol_kernel_launch_size_args_t,
    ) -> Result;

    /// Runs a kernel over a grid of groups, with arguments that are checked against its
    /// parameters.
    unsafe fn x_launch_kernel(
        queue: ol_queue_handle_t,
        device: ol_device_handle_t,
        kernel: ol_symbol_handle_t,
        launch_size_args: ol_kernel_launch_size_args_t,
        properties: *const olx_kernel_launch_prop_t,
        num_args: usize,
        arg_ptrs: *mut *mut c_void,
        arg_sizes: *const usize,
    ) -> Result;

    /// Gives the most groups that a cooperative launch of a kernel can have.
    unsafe fn x_get_kernel_max_cooperative_group_count(
        device: ol_device_handle_t,
        kernel: ol_symbol_handle_t,
        launch_size_args: ol_kernel_launch_size_args_t,
        max_group_count: Out<u32>,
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

    /// Allocates memory, aligned as asked and to at least 256 bytes. `olMemFree` frees it.
    unsafe fn x_mem_alloc_aligned(
        device: ol_device_handle_t,
        r#type: ol_alloc_type_t,
        size: usize,
        alignment: usize,
        allocation_out: Out<*mut c_void>,
    ) -> Result;

    /// Frees an allocation without waiting. The memory is not reused until the pending work
    /// that was submitted during its life, and can reach it, has finished.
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

    /// Makes a range of host memory known, so that copies and fills accept and check it. With
    /// `OLX_MEMORY_REGISTER_FLAG_LOCK_MEMORY` it is also pinned and within the device's reach.
    /// Registering all or part of a registered range again counts one more reference to that
    /// range.
    unsafe fn x_mem_register(
        device: ol_device_handle_t,
        ptr: *mut c_void,
        size: usize,
        flags: ol_memory_register_flags_t,
        pinned_ptr: Out<*mut c_void>,
    ) -> Result;

    /// Undoes one registration. The range stays pinned until pending work has finished.
    unsafe fn x_mem_unregister(
        device: ol_device_handle_t,
        ptr: *mut c_void,
        flags: ol_memory_register_flags_t,
    ) -> Result;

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

    /// Says what any address is in. Unlike `olGetMemInfo` it takes an unknown one for no error.
    unsafe fn x_get_address_info(ptr: *const c_void, info: Out<olx_address_info_t>) -> Result;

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

    /// Never succeeds, because the library runs no RPC server. It exists so that programs link.
    unsafe fn x_platform_register_rpc_callback(
        platform: ol_platform_handle_t,
        callback: Callback<olx_platform_rpc_cb_t>,
    ) -> Result;

    /// Loads an image and runs its constructors, by ascending priority. PTX for the CPU device,
    /// and LLVM IR, are first compiled by `olcc`, or found in the user's cache.
    unsafe fn create_program(
        device: ol_device_handle_t,
        prog_data: &[u8],
        program: Out<ol_program_handle_t>,
    ) -> Result;

    /// Says whether an image suits a device, without loading or compiling it. A bad image is no
    /// error.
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

    /// Visits a program's kernels and then its variables, each by name. The callback may call
    /// the API.
    unsafe fn x_iterate_symbols(
        program: ol_program_handle_t,
        callback: Callback<olx_symbol_iterate_cb_t>,
        user_data: *mut c_void,
    ) -> Result;

    /// Visits a program's kernels or its variables, by name. The callback may call the API.
    unsafe fn x_iterate_symbols_of_kind(
        program: ol_program_handle_t,
        kind: ol_symbol_kind_t,
        callback: Callback<olx_symbol_iterate_cb_t>,
        user_data: *mut c_void,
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

    /// Releases a queue. Its pending work still runs, and its events stay usable. It does not
    /// wait, except that a queue over a borrowed stream is first flushed.
    unsafe fn destroy_queue(queue: ol_queue_handle_t) -> Result;

    /// Waits for the work that is in a queue now, and reports the first failure in it since the
    /// last such wait. Other threads can go on adding work meanwhile.
    unsafe fn sync_queue(queue: ol_queue_handle_t) -> Result;

    /// Makes a queue's later work wait until some events, of any devices, have completed. The
    /// call itself does not wait. A failure that an event reports becomes a failure of this
    /// queue too.
    unsafe fn wait_events(queue: ol_queue_handle_t, events: &[ol_event_handle_t]) -> Result;

    /// Adds a call to a queue. It runs on a thread of the library, may use the API, and may
    /// block for as long as it likes without delaying other queues.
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

    /// Says whether all of a queue's work has finished. Never blocks.
    unsafe fn x_query_queue(
        queue: ol_queue_handle_t,
        is_queue_work_completed: Option<Out<bool>>,
    ) -> Result;

    /// Starts reporting operations to a callback, first of all the devices that have already
    /// started. A library that `OFFLOAD_TOOLS` names calls this from its `void
    /// olxToolStart(void)`.
    unsafe fn x_subscribe(
        phases: olx_tool_phases_t,
        callback: Callback<olx_tool_cb_t>,
        user_data: *mut c_void,
        subscription: Option<Out<olx_subscription_handle_t>>,
    ) -> Result;

    /// Stops the reports, even between the phases of an operation, and waits for other threads
    /// to leave the callback. From within a callback it does not wait.
    unsafe fn x_unsubscribe(subscription: olx_subscription_handle_t) -> Result;

    /// Tells tools of a named range of the calling thread's time, which ends now. A timeline
    /// shows it on that thread's track.
    unsafe fn x_report_range(name: &CStr, start_time: u64) -> Result;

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

    /// Copies bytes. An operand on the host device is any host memory; on another device it is
    /// an allocation, a registered range or a program's variable. Both must stay valid, and the
    /// source is read, when the queue reaches the copy. Both may be on the host device, also
    /// with a queue.
    unsafe fn x_memcpy_between(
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

    /// Copies bytes between any two kinds of memory, which it tells from the addresses. What
    /// neither the library nor a driver knows is taken to be host memory. Host to host is in
    /// queue order too.
    unsafe fn x_memcpy(
        queue: ol_queue_handle_t,
        dst_ptr: *mut c_void,
        src_ptr: *const c_void,
        size: usize,
    ) -> Result;

    /// Copies slices of rows, between memory as for `olxMemcpy`, and touches no byte between
    /// them. For two dimensions give one slice. Source and destination rows must not overlap.
    unsafe fn x_memcpy_3d(
        queue: ol_queue_handle_t,
        dst_ptr: *mut c_void,
        dst_row_pitch: usize,
        dst_slice_pitch: usize,
        src_ptr: *const c_void,
        src_row_pitch: usize,
        src_slice_pitch: usize,
        row_size: usize,
        num_rows: usize,
        num_slices: usize,
    ) -> Result;

    /// Starts moving managed memory to where it will be used. It is a hint, and ignores other
    /// memory.
    unsafe fn x_mem_prefetch(
        queue: ol_queue_handle_t,
        mems: &[*const c_void],
        sizes: &[usize],
        flags: olx_mem_migration_flags_t,
    ) -> Result;
}
