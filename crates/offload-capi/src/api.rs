//! The hand-written end of each API function: convert, and call the core.

use crate::arg::{Callback, Out, OutBytes};
use crate::convert::{self, c_handle, handle};
use crate::generated::api::Api;
use crate::info::{self, Reply};
use crate::{BACKENDS, Liboffload, entry, reserve};
use offload_core::{Handle, Pointer, Recent, Runtime, with_recent, with_runtime};
use offload_hal::Result;
use offload_sys::*;
use std::ffi::{CStr, c_void};

/// [`with_runtime`], for a call that makes something or adds work, and so needs memory.
#[inline]
fn growing<R>(call: impl FnOnce(&Runtime) -> Result<R>) -> Result<R> {
    with_runtime(|runtime| reserve::require_room().and_then(|()| call(runtime)))
}

/// [`growing`], for a call that is worth remembering unless it has no queue, and so waits.
#[inline]
fn submitting(queue: Handle, call: impl FnOnce(&Runtime, Option<&mut Recent>) -> Result) -> Result {
    with_recent(queue.0 != 0, |runtime, recent| {
        reserve::require_room().and_then(|()| call(runtime, recent))
    })
}

/// Visits what `list` gives for each backend in turn, so that stopping early starts no more of them.
fn iterate(
    list: impl Fn(&Runtime, usize) -> Result<Option<Vec<Handle>>>,
    mut visit: impl FnMut(Handle) -> bool,
) -> Result {
    for backend in 0.. {
        // The callback runs outside the runtime, since it may even shut it down.
        let handles = growing(|runtime| list(runtime, backend))?;
        if !handles.is_some_and(|handles| handles.into_iter().all(&mut visit)) {
            break;
        }
    }
    Ok(())
}

impl Api for Liboffload {
    unsafe fn init() -> Result {
        reserve::require_room()?;
        if !offload_core::is_initialized() {
            entry::read_settings();
        }
        offload_core::init(BACKENDS)
    }

    unsafe fn shut_down() -> Result {
        offload_core::shut_down()
    }

    unsafe fn x_iterate_platforms(
        callback: Callback<olx_platform_iterate_cb_t>,
        data: *mut c_void,
    ) -> Result {
        // SAFETY: the caller vouches for the callback.
        iterate(Runtime::platforms_of, |platform| unsafe { callback(c_handle(platform), data) })
    }

    unsafe fn iterate_devices(
        callback: Callback<ol_device_iterate_cb_t>,
        data: *mut c_void,
    ) -> Result {
        // SAFETY: the caller vouches for the callback.
        iterate(Runtime::devices_of, |device| unsafe { callback(c_handle(device), data) })
    }

    unsafe fn mem_alloc(
        device: ol_device_handle_t,
        kind: ol_alloc_type_t,
        size: usize,
        out: Out<*mut c_void>,
    ) -> Result {
        let kind = convert::memory_kind(kind)?;
        growing(|runtime| runtime.allocate(handle(device), kind, size)).map(|at| out.set(at as _))
    }

    unsafe fn mem_free(address: *mut c_void) -> Result {
        with_runtime(|runtime| runtime.free(address as usize))
    }

    unsafe fn mem_register(
        device: ol_device_handle_t,
        start: *mut c_void,
        size: usize,
        _flags: ol_memory_register_flags_t,
        out: Out<*mut c_void>,
    ) -> Result {
        let seen = growing(|runtime| runtime.register(handle(device), start as usize, size))?;
        out.set(seen as _);
        Ok(())
    }

    unsafe fn mem_unregister(device: ol_device_handle_t, address: *mut c_void) -> Result {
        with_runtime(|runtime| runtime.unregister(handle(device), address as usize))
    }

    unsafe fn x_mem_is_accessible(
        device: ol_device_handle_t,
        address: *const c_void,
        size: usize,
        out: Out<bool>,
    ) -> Result {
        with_runtime(|runtime| runtime.is_accessible(handle(device), address as usize, size))
            .map(|it| out.set(it))
    }

    unsafe fn memcpy(
        queue: ol_queue_handle_t,
        to: *mut c_void,
        to_device: ol_device_handle_t,
        from: *const c_void,
        from_device: ol_device_handle_t,
        size: usize,
    ) -> Result {
        let to = Pointer { address: to as usize, device: handle(to_device) };
        let from = Pointer { address: from as usize, device: handle(from_device) };
        // SAFETY: the caller keeps its own memory valid until the copy has finished.
        submitting(handle(queue), |runtime, recent| unsafe {
            runtime.copy(recent, handle(queue), to, from, size)
        })
    }

    unsafe fn mem_fill(
        queue: ol_queue_handle_t,
        to: *mut c_void,
        pattern: &[u8],
        size: usize,
    ) -> Result {
        // SAFETY: the caller keeps its own memory valid until the fill has finished.
        growing(|runtime| unsafe { runtime.fill(handle(queue), to as usize, pattern, size) })
    }

    unsafe fn create_queue(device: ol_device_handle_t, out: Out<ol_queue_handle_t>) -> Result {
        growing(|runtime| runtime.create_queue(handle(device))).map(|it| out.set(c_handle(it)))
    }

    unsafe fn destroy_queue(queue: ol_queue_handle_t) -> Result {
        with_runtime(|runtime| runtime.destroy_queue(handle(queue)))
    }

    #[inline]
    unsafe fn sync_queue(queue: ol_queue_handle_t) -> Result {
        with_runtime(|runtime| runtime.sync_queue(handle(queue)))
    }

    unsafe fn wait_events(queue: ol_queue_handle_t, events: &[ol_event_handle_t]) -> Result {
        growing(|runtime| runtime.wait_events(handle(queue), events.iter().copied().map(handle)))
    }

    unsafe fn launch_host_function(
        queue: ol_queue_handle_t,
        callback: Callback<ol_host_function_cb_t>,
        data: *mut c_void,
    ) -> Result {
        let data = data as usize;
        // SAFETY: the caller vouches for calling the function with its data on another thread.
        let function = move || unsafe { callback(data as *mut c_void) };
        growing(|runtime| runtime.launch_host_function(handle(queue), function))
    }

    unsafe fn create_event(queue: ol_queue_handle_t, out: Out<ol_event_handle_t>) -> Result {
        growing(|runtime| runtime.create_event(handle(queue))).map(|it| out.set(c_handle(it)))
    }

    unsafe fn destroy_event(event: ol_event_handle_t) -> Result {
        with_runtime(|runtime| runtime.destroy_event(handle(event)))
    }

    unsafe fn sync_event(event: ol_event_handle_t) -> Result {
        with_runtime(|runtime| runtime.sync_event(handle(event)))
    }

    unsafe fn create_program(
        device: ol_device_handle_t,
        image: &[u8],
        out: Out<ol_program_handle_t>,
    ) -> Result {
        let program = growing(|runtime| runtime.create_program(handle(device), image))?;
        out.set(c_handle(program));
        Ok(())
    }

    unsafe fn is_valid_binary(device: ol_device_handle_t, image: &[u8], out: Out<bool>) -> Result {
        growing(|runtime| runtime.is_valid_binary(handle(device), image)).map(|it| out.set(it))
    }

    unsafe fn destroy_program(program: ol_program_handle_t) -> Result {
        with_runtime(|runtime| runtime.destroy_program(handle(program)))
    }

    unsafe fn get_symbol(
        program: ol_program_handle_t,
        name: &CStr,
        kind: ol_symbol_kind_t,
        out: Out<ol_symbol_handle_t>,
    ) -> Result {
        let kind = convert::symbol_kind(kind)?;
        let symbol = growing(|runtime| runtime.symbol(handle(program), name.to_bytes(), kind))?;
        out.set(c_handle(symbol));
        Ok(())
    }

    #[inline]
    unsafe fn launch_kernel(
        queue: ol_queue_handle_t,
        device: ol_device_handle_t,
        kernel: ol_symbol_handle_t,
        arguments: &[u8],
        size: ol_kernel_launch_size_args_t,
    ) -> Result {
        let (queue, device, kernel) = (handle(queue), handle(device), handle(kernel));
        let shape = convert::shape(size);
        // SAFETY: the caller vouches for the kernel and its arguments.
        submitting(queue, |runtime, recent| unsafe {
            runtime.launch(recent, [queue, device, kernel], arguments, shape)
        })
    }

    unsafe fn calculate_optimal_occupancy(
        device: ol_device_handle_t,
        kernel: ol_symbol_handle_t,
        shared: usize,
        out: Out<usize>,
    ) -> Result {
        with_runtime(|runtime| runtime.best_group_size(handle(device), handle(kernel), shared))
            .map(|threads| out.set(threads))
    }

    unsafe fn get_platform_info(
        platform: ol_platform_handle_t,
        property: ol_platform_info_t,
        value: OutBytes,
    ) -> Result {
        Reply::Value(value).with(info::platform, platform, property)
    }

    unsafe fn get_platform_info_size(
        platform: ol_platform_handle_t,
        property: ol_platform_info_t,
        size: Out<usize>,
    ) -> Result {
        Reply::Size(size).with(info::platform, platform, property)
    }

    unsafe fn get_device_info(
        device: ol_device_handle_t,
        property: ol_device_info_t,
        value: OutBytes,
    ) -> Result {
        Reply::Value(value).with(info::device, device, property)
    }

    unsafe fn get_device_info_size(
        device: ol_device_handle_t,
        property: ol_device_info_t,
        size: Out<usize>,
    ) -> Result {
        Reply::Size(size).with(info::device, device, property)
    }

    unsafe fn get_queue_info(
        queue: ol_queue_handle_t,
        property: ol_queue_info_t,
        value: OutBytes,
    ) -> Result {
        Reply::Value(value).with(info::queue, queue, property)
    }

    unsafe fn get_queue_info_size(
        queue: ol_queue_handle_t,
        property: ol_queue_info_t,
        size: Out<usize>,
    ) -> Result {
        Reply::Size(size).with(info::queue, queue, property)
    }

    unsafe fn get_event_info(
        event: ol_event_handle_t,
        property: ol_event_info_t,
        value: OutBytes,
    ) -> Result {
        Reply::Value(value).with(info::event, event, property)
    }

    unsafe fn get_event_info_size(
        event: ol_event_handle_t,
        property: ol_event_info_t,
        size: Out<usize>,
    ) -> Result {
        Reply::Size(size).with(info::event, event, property)
    }

    unsafe fn get_symbol_info(
        symbol: ol_symbol_handle_t,
        property: ol_symbol_info_t,
        value: OutBytes,
    ) -> Result {
        Reply::Value(value).with(info::symbol, symbol, property)
    }

    unsafe fn get_symbol_info_size(
        symbol: ol_symbol_handle_t,
        property: ol_symbol_info_t,
        size: Out<usize>,
    ) -> Result {
        Reply::Size(size).with(info::symbol, symbol, property)
    }

    unsafe fn get_mem_info(
        address: *const c_void,
        property: ol_mem_info_t,
        value: OutBytes,
    ) -> Result {
        Reply::Value(value).with(info::memory, address, property)
    }

    unsafe fn get_mem_info_size(
        address: *const c_void,
        property: ol_mem_info_t,
        size: Out<usize>,
    ) -> Result {
        Reply::Size(size).with(info::memory, address, property)
    }
}
