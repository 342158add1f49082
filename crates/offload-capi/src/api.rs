//! The hand-written end of each API function: convert, and call the core.

use crate::arg::{self, Callback, Out, OutBytes, set_optional};
use crate::convert::{self, c_handle, handle};
use crate::generated::api::Api;
use crate::info::{self, Reply};
use crate::operations::{self, allocating, iterate, observed, observed_allocating};
use crate::{Liboffload, records, tools};
use offload_core::tools::{Call, Operation};
use offload_core::{ArgumentList, HostCopies, Pointer, Runtime, with_runtime};
use offload_hal::{Error, MemoryKind, Pitches, Result, Shape, Strided, SymbolKind, error};
use offload_sys::*;
use std::ffi::{CStr, c_int, c_void};
use std::os::fd::IntoRawFd;

impl Api for Liboffload {
    unsafe fn init() -> Result {
        operations::init(&[])
    }

    unsafe fn x_init(args: *const olx_init_args_t) -> Result {
        // SAFETY: the caller vouches for the struct.
        operations::init(unsafe { convert::chosen_backends(args) }?)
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

    unsafe fn x_platform_register_rpc_callback(
        platform: ol_platform_handle_t,
        _: Callback<olx_platform_rpc_cb_t>,
    ) -> Result {
        with_runtime(|runtime| runtime.platform_info(handle(platform)).map(drop))?;
        Err(error!(Unsupported, "this library runs no RPC server for kernels"))
    }

    unsafe fn iterate_devices(
        callback: Callback<ol_device_iterate_cb_t>,
        data: *mut c_void,
    ) -> Result {
        // SAFETY: the caller vouches for the callback.
        iterate(Runtime::devices_of, |device| unsafe { callback(c_handle(device), data) })
    }

    unsafe fn x_get_host_device(out: Out<ol_device_handle_t>) -> Result {
        allocating(Runtime::host_device).map(|it| out.set(c_handle(it)))
    }

    unsafe fn x_sync_device(device: ol_device_handle_t) -> Result {
        let device = handle(device);
        observed(Operation::Wait, |it| Call { device, ..it }, |it| it.sync_device(device))
    }

    unsafe fn x_take_device_failure(
        device: ol_device_handle_t,
        kind: Out<olx_failure_kind_t>,
        record: Option<Out<ol_result_t>>,
    ) -> Result {
        let failure = with_runtime(|runtime| runtime.take_failure(handle(device)))?;
        kind.set(convert::failure_kind(failure.as_ref().map(Error::kind)));
        let intern = |it| records::intern("olxTakeDeviceFailure", &it).as_result();
        set_optional(record, failure.map_or(std::ptr::null(), intern));
        Ok(())
    }

    unsafe fn x_raise_device_limit(
        device: ol_device_handle_t,
        limit: olx_device_limit_t,
        size: usize,
        out: Option<Out<usize>>,
    ) -> Result {
        let limit = convert::limit(limit)?;
        allocating(|runtime| runtime.raise_limit(handle(device), limit, size))
            .map(|it| set_optional(out, it))
    }

    unsafe fn x_can_access_peer(
        device: ol_device_handle_t,
        peer: ol_device_handle_t,
        out: Out<bool>,
    ) -> Result {
        with_runtime(|runtime| runtime.can_access_peer(handle(device), handle(peer)))
            .map(|it| out.set(it))
    }

    unsafe fn x_enable_peer_access(device: ol_device_handle_t, peer: ol_device_handle_t) -> Result {
        allocating(|runtime| runtime.enable_peer_access(handle(device), handle(peer)))
    }

    unsafe fn x_get_address_info(address: *const c_void, out: Out<olx_address_info_t>) -> Result {
        with_runtime(|runtime| Ok(runtime.address_info(address as usize)))
            .map(|it| out.set(convert::address_info(it)))
    }

    unsafe fn x_report_range(name: &CStr, start: u64) -> Result {
        let (source, start) = (name.as_ptr() as usize, Some(start).filter(|&time| time != 0));
        observed(Operation::Range, |it| Call { source, start, ..it }, |_| Ok(()))
    }

    unsafe fn x_get_device_native_handle(
        device: ol_device_handle_t,
        native: Option<Out<u64>>,
        context: Option<Out<*mut c_void>>,
    ) -> Result {
        let names = with_runtime(|runtime| runtime.native_device(handle(device)))?;
        set_optional(native, names.device as u64);
        set_optional(context, names.context as _);
        Ok(())
    }

    unsafe fn x_create_context(
        devices: &[ol_device_handle_t],
        out: Out<ol_context_handle_t>,
    ) -> Result {
        let devices = devices.iter().copied().map(handle);
        allocating(|runtime| runtime.create_context(devices.collect()))
            .map(|it| out.set(c_handle(it)))
    }

    unsafe fn x_destroy_context(context: ol_context_handle_t) -> Result {
        with_runtime(|runtime| runtime.destroy_context(handle(context)))
    }

    unsafe fn x_get_default_context(out: Out<ol_context_handle_t>) -> Result {
        with_runtime(|runtime| Ok(runtime.default_context())).map(|it| out.set(c_handle(it)))
    }

    unsafe fn x_context_create_queue(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        out: Out<ol_queue_handle_t>,
    ) -> Result {
        operations::create_queue(Some(handle(context)), handle(device), out)
    }

    unsafe fn x_context_create_program(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        image: &[u8],
        out: Out<ol_program_handle_t>,
    ) -> Result {
        operations::create_program(Some(handle(context)), handle(device), image, out)
    }

    unsafe fn x_context_mem_alloc(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        kind: ol_alloc_type_t,
        size: usize,
        out: Out<*mut c_void>,
    ) -> Result {
        let kind = convert::device_memory_kind(kind)?;
        operations::allocate(Some(handle(context)), device, kind, [size, 1], out)
    }

    unsafe fn x_context_mem_alloc_aligned(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        kind: ol_alloc_type_t,
        size: usize,
        alignment: usize,
        out: Out<*mut c_void>,
    ) -> Result {
        let kind = convert::device_memory_kind(kind)?;
        operations::allocate(Some(handle(context)), device, kind, [size, alignment], out)
    }

    unsafe fn x_context_mem_alloc_host(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        size: usize,
        out: Out<*mut c_void>,
    ) -> Result {
        operations::allocate(Some(handle(context)), device, MemoryKind::Host, [size, 1], out)
    }

    unsafe fn x_context_mem_alloc_aligned_host(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        size: usize,
        alignment: usize,
        out: Out<*mut c_void>,
    ) -> Result {
        operations::allocate(
            Some(handle(context)),
            device,
            MemoryKind::Host,
            [size, alignment],
            out,
        )
    }

    unsafe fn x_context_mem_free(context: ol_context_handle_t, address: *mut c_void) -> Result {
        operations::free(Some(handle(context)), address as usize)
    }

    unsafe fn mem_alloc(
        device: ol_device_handle_t,
        kind: ol_alloc_type_t,
        size: usize,
        out: Out<*mut c_void>,
    ) -> Result {
        operations::allocate(None, device, convert::memory_kind(kind)?, [size, 1], out)
    }

    unsafe fn x_mem_alloc_aligned(
        device: ol_device_handle_t,
        kind: ol_alloc_type_t,
        size: usize,
        alignment: usize,
        out: Out<*mut c_void>,
    ) -> Result {
        operations::allocate(None, device, convert::memory_kind(kind)?, [size, alignment], out)
    }

    unsafe fn x_mem_alloc_exportable(
        device: ol_device_handle_t,
        size: usize,
        out: Out<*mut c_void>,
    ) -> Result {
        let device = handle(device);
        operations::allocate_with(device, size, out, |it| it.allocate_exportable(device, size))
    }

    unsafe fn x_mem_import(
        device: ol_device_handle_t,
        kind: olx_external_memory_t,
        descriptor: c_int,
        size: usize,
        out: Out<*mut c_void>,
    ) -> Result {
        let (device, kind) = (handle(device), convert::external_memory(kind)?);
        operations::allocate_with(device, size, out, |it| it.import(device, kind, descriptor, size))
    }

    unsafe fn x_mem_export(
        address: *const c_void,
        descriptor: Out<c_int>,
        size: Option<Out<usize>>,
    ) -> Result {
        let exported = allocating(|runtime| runtime.export(address as usize))?;
        descriptor.set(exported.descriptor.into_raw_fd());
        set_optional(size, exported.size);
        Ok(())
    }

    unsafe fn mem_free(address: *mut c_void) -> Result {
        operations::free(None, address as usize)
    }

    unsafe fn x_mem_adopt(
        device: ol_device_handle_t,
        kind: ol_alloc_type_t,
        address: *mut c_void,
        size: usize,
    ) -> Result {
        let (device, kind, address) =
            (handle(device), convert::memory_kind(kind)?, address as usize);
        let describe = |it| Call { device, address, size, ..it };
        observed_allocating(Operation::Adopt, describe, |it| it.adopt(device, kind, address, size))
    }

    unsafe fn x_mem_disown(address: *mut c_void) -> Result {
        let address = address as usize;
        observed(Operation::Disown, |it| Call { address, ..it }, |it| it.disown(address))
    }

    unsafe fn mem_register(
        device: ol_device_handle_t,
        start: *mut c_void,
        size: usize,
        _flags: ol_memory_register_flags_t,
        out: Out<*mut c_void>,
    ) -> Result {
        operations::register(handle(device), start as usize, size, true).map(|at| out.set(at as _))
    }

    unsafe fn x_mem_register(
        device: ol_device_handle_t,
        start: *mut c_void,
        size: usize,
        flags: ol_memory_register_flags_t,
        out: Out<*mut c_void>,
    ) -> Result {
        let pinned = convert::is_locking(flags)?;
        operations::register(handle(device), start as usize, size, pinned)
            .map(|at| out.set(at as _))
    }

    unsafe fn mem_unregister(device: ol_device_handle_t, address: *mut c_void) -> Result {
        operations::unregister(handle(device), address as usize)
    }

    unsafe fn x_mem_unregister(
        device: ol_device_handle_t,
        address: *mut c_void,
        flags: ol_memory_register_flags_t,
    ) -> Result {
        convert::is_locking(flags)?;
        operations::unregister(handle(device), address as usize)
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
        let to = Pointer { address: to as usize, device: Some(handle(to_device)) };
        let from = Pointer { address: from as usize, device: Some(handle(from_device)) };
        // SAFETY: the caller keeps its own memory valid until the copy has finished.
        unsafe { operations::copy(handle(queue), [to, from], size, HostCopies::OnlyAtOnce) }
    }

    unsafe fn x_memcpy_between(
        queue: ol_queue_handle_t,
        to: *mut c_void,
        to_device: ol_device_handle_t,
        from: *const c_void,
        from_device: ol_device_handle_t,
        size: usize,
    ) -> Result {
        let to = Pointer { address: to as usize, device: Some(handle(to_device)) };
        let from = Pointer { address: from as usize, device: Some(handle(from_device)) };
        // SAFETY: the caller keeps its own memory valid until the copy has finished.
        unsafe { operations::copy(handle(queue), [to, from], size, HostCopies::AlsoQueued) }
    }

    unsafe fn x_memcpy(
        queue: ol_queue_handle_t,
        to: *mut c_void,
        from: *const c_void,
        size: usize,
    ) -> Result {
        let [to, from] =
            [to as usize, from as usize].map(|address| Pointer { address, device: None });
        // SAFETY: as above.
        unsafe { operations::copy(handle(queue), [to, from], size, HostCopies::AlsoQueued) }
    }

    unsafe fn x_memcpy_3d(
        queue: ol_queue_handle_t,
        to: *mut c_void,
        to_row: usize,
        to_slice: usize,
        from: *const c_void,
        from_row: usize,
        from_slice: usize,
        row_size: usize,
        rows: usize,
        slices: usize,
    ) -> Result {
        let (queue, address, source) = (handle(queue), to as usize, from as usize);
        let geometry = Strided {
            extent: [row_size, rows, slices],
            to: Pitches { row: to_row, slice: to_slice },
            from: Pitches { row: from_row, slice: from_slice },
        };
        let size = row_size.saturating_mul(rows).saturating_mul(slices);
        // SAFETY: as above.
        observed_allocating(
            Operation::Copy,
            |it| Call { queue, address, source, size, ..it },
            |it| unsafe { it.copy_strided(queue, [address, source], geometry) },
        )
    }

    unsafe fn mem_fill(
        queue: ol_queue_handle_t,
        to: *mut c_void,
        pattern: &[u8],
        size: usize,
    ) -> Result {
        let (queue, address) = (handle(queue), to as usize);
        let describe = |it| Call { queue, address, size, ..it };
        // SAFETY: the caller keeps its own memory valid until the fill has finished.
        observed_allocating(Operation::Fill, describe, |it| unsafe {
            it.fill(queue, address, pattern, size)
        })
    }

    unsafe fn x_mem_prefetch(
        queue: ol_queue_handle_t,
        starts: &[*const c_void],
        sizes: &[usize],
        flags: olx_mem_migration_flags_t,
    ) -> Result {
        let to_host = convert::is_to_host(flags)?;
        let ranges = starts.iter().zip(sizes).map(|(&start, &size)| (start as usize, size));
        allocating(|runtime| runtime.prefetch(handle(queue), ranges, to_host))
    }

    unsafe fn create_queue(device: ol_device_handle_t, out: Out<ol_queue_handle_t>) -> Result {
        operations::create_queue(None, handle(device), out)
    }

    unsafe fn x_wrap_native_queue(
        device: ol_device_handle_t,
        native: *mut c_void,
        ownership: olx_ownership_t,
        out: Out<ol_queue_handle_t>,
    ) -> Result {
        let (device, owned) = (handle(device), convert::is_transferred(ownership)?);
        // SAFETY: the caller vouches for the stream.
        let wrap =
            |runtime: &Runtime| unsafe { runtime.wrap_queue(device, native as usize, owned) };
        observed_allocating(Operation::QueueCreate, |it| Call { device, ..it }, wrap)
            .map(|it| out.set(c_handle(it)))
    }

    unsafe fn destroy_queue(queue: ol_queue_handle_t) -> Result {
        let queue = handle(queue);
        observed(Operation::QueueDestroy, |it| Call { queue, ..it }, |it| it.destroy_queue(queue))
    }

    unsafe fn sync_queue(queue: ol_queue_handle_t) -> Result {
        let queue = handle(queue);
        observed(Operation::Wait, |it| Call { queue, ..it }, |it| it.sync_queue(queue))
    }

    unsafe fn x_query_queue(queue: ol_queue_handle_t, out: Option<Out<bool>>) -> Result {
        with_runtime(|runtime| runtime.queue_is_idle(handle(queue))).map(|it| set_optional(out, it))
    }

    unsafe fn x_flush_queue(queue: ol_queue_handle_t) -> Result {
        with_runtime(|runtime| runtime.flush_queue(handle(queue)))
    }

    unsafe fn x_get_queue_native_handle(queue: ol_queue_handle_t, out: Out<*mut c_void>) -> Result {
        allocating(|runtime| runtime.native_queue(handle(queue))).map(|it| out.set(it as _))
    }

    unsafe fn wait_events(queue: ol_queue_handle_t, events: &[ol_event_handle_t]) -> Result {
        allocating(|runtime| runtime.wait_events(handle(queue), events.iter().copied().map(handle)))
    }

    unsafe fn launch_host_function(
        queue: ol_queue_handle_t,
        callback: Callback<ol_host_function_cb_t>,
        data: *mut c_void,
    ) -> Result {
        let (queue, data) = (handle(queue), data as usize);
        // SAFETY: the caller vouches for calling the function with its data on another thread.
        let function = move || unsafe { callback(data as *mut c_void) };
        let describe = |it| Call { queue, ..it };
        observed_allocating(Operation::HostFunction, describe, |it| {
            it.launch_host_function(queue, function)
        })
    }

    unsafe fn create_event(queue: ol_queue_handle_t, out: Out<ol_event_handle_t>) -> Result {
        operations::create_event(handle(queue), false, out)
    }

    unsafe fn x_create_event(
        queue: ol_queue_handle_t,
        flags: olx_event_flags_t,
        out: Out<ol_event_handle_t>,
    ) -> Result {
        operations::create_event(handle(queue), convert::is_timed(flags)?, out)
    }

    unsafe fn destroy_event(event: ol_event_handle_t) -> Result {
        let event = handle(event);
        observed(Operation::EventDestroy, |it| Call { event, ..it }, |it| it.destroy_event(event))
    }

    unsafe fn sync_event(event: ol_event_handle_t) -> Result {
        let event = handle(event);
        observed(Operation::Wait, |it| Call { event, ..it }, |it| it.sync_event(event))
    }

    unsafe fn x_get_event_elapsed_time(
        start: ol_event_handle_t,
        end: ol_event_handle_t,
        out: Out<f32>,
    ) -> Result {
        with_runtime(|runtime| runtime.elapsed(handle(start), handle(end)))
            .map(|nanoseconds| out.set((nanoseconds as f64 / 1e6) as f32))
    }

    unsafe fn x_get_event_native_handle(event: ol_event_handle_t, out: Out<*mut c_void>) -> Result {
        allocating(|runtime| runtime.native_event(handle(event))).map(|it| out.set(it as _))
    }

    unsafe fn create_program(
        device: ol_device_handle_t,
        image: &[u8],
        out: Out<ol_program_handle_t>,
    ) -> Result {
        operations::create_program(None, handle(device), image, out)
    }

    unsafe fn is_valid_binary(device: ol_device_handle_t, image: &[u8], out: Out<bool>) -> Result {
        allocating(|runtime| runtime.is_valid_binary(handle(device), image)).map(|it| out.set(it))
    }

    unsafe fn destroy_program(program: ol_program_handle_t) -> Result {
        let program = handle(program);
        let describe = |it| Call { program, ..it };
        observed(Operation::ProgramUnload, describe, |it| it.destroy_program(program))
    }

    unsafe fn get_symbol(
        program: ol_program_handle_t,
        name: &CStr,
        kind: ol_symbol_kind_t,
        out: Out<ol_symbol_handle_t>,
    ) -> Result {
        let kind = convert::symbol_kind(kind)?;
        let symbol = allocating(|runtime| runtime.symbol(handle(program), name.to_bytes(), kind))?;
        out.set(c_handle(symbol));
        Ok(())
    }

    unsafe fn x_iterate_symbols(
        program: ol_program_handle_t,
        callback: Callback<olx_symbol_iterate_cb_t>,
        data: *mut c_void,
    ) -> Result {
        let kinds = [SymbolKind::Kernel, SymbolKind::Variable];
        // SAFETY: the caller vouches for the callback.
        operations::iterate_symbols(handle(program), &kinds, |it| unsafe {
            callback(c_handle(it), data)
        })
    }

    unsafe fn x_iterate_symbols_of_kind(
        program: ol_program_handle_t,
        kind: ol_symbol_kind_t,
        callback: Callback<olx_symbol_iterate_cb_t>,
        data: *mut c_void,
    ) -> Result {
        let kinds = [convert::symbol_kind(kind)?];
        // SAFETY: the caller vouches for the callback.
        operations::iterate_symbols(handle(program), &kinds, |it| unsafe {
            callback(c_handle(it), data)
        })
    }

    unsafe fn launch_kernel(
        queue: ol_queue_handle_t,
        device: ol_device_handle_t,
        kernel: ol_symbol_handle_t,
        mut arguments: &[u8],
        size: ol_kernel_launch_size_args_t,
    ) -> Result {
        let handles = [handle(queue), handle(device), handle(kernel)];
        // SAFETY: the caller vouches for the kernel and its arguments.
        unsafe { operations::launch(handles, &mut arguments, convert::shape(size)) }
    }

    unsafe fn x_launch_kernel(
        queue: ol_queue_handle_t,
        device: ol_device_handle_t,
        kernel: ol_symbol_handle_t,
        size: ol_kernel_launch_size_args_t,
        options: *const olx_kernel_launch_prop_t,
        count: usize,
        addresses: *mut *mut c_void,
        sizes: *const usize,
    ) -> Result {
        if addresses.is_null() != sizes.is_null() {
            return Err(error!(
                InvalidArgument,
                "one of ArgPtrs and ArgSizes is null; expected both or neither"
            ));
        }
        let handles = [handle(queue), handle(device), handle(kernel)];
        // SAFETY: the caller vouches for the options, the arrays, the kernel and its arguments.
        unsafe {
            let shape =
                Shape { cooperative: convert::is_cooperative(options)?, ..convert::shape(size) };
            let addresses = arg::slice(addresses.cast_const().cast(), count, "ArgPtrs")?;
            let mut list = ArgumentList::new(addresses, arg::slice(sizes, count, "ArgSizes")?);
            operations::launch(handles, &mut list, shape)
        }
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

    unsafe fn x_get_kernel_max_cooperative_group_count(
        device: ol_device_handle_t,
        kernel: ol_symbol_handle_t,
        size: ol_kernel_launch_size_args_t,
        out: Out<u32>,
    ) -> Result {
        let shape = convert::shape(size);
        with_runtime(|runtime| runtime.cooperative_groups(handle(device), handle(kernel), shape))
            .map(|groups| out.set(groups))
    }

    unsafe fn x_subscribe(
        phases: olx_tool_phases_t,
        callback: Callback<olx_tool_cb_t>,
        data: *mut c_void,
        out: Option<Out<olx_subscription_handle_t>>,
    ) -> Result {
        // SAFETY: the caller vouches for the callback.
        unsafe { tools::subscribe(phases, callback, data) }.map(|it| set_optional(out, it))
    }

    unsafe fn x_unsubscribe(subscription: olx_subscription_handle_t) -> Result {
        with_runtime(|runtime| runtime.unsubscribe(handle(subscription)))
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

    unsafe fn x_get_context_info(
        context: ol_context_handle_t,
        property: olx_context_info_t,
        value: OutBytes,
    ) -> Result {
        Reply::Value(value).with(info::context, context, property)
    }

    unsafe fn x_get_context_info_size(
        context: ol_context_handle_t,
        property: olx_context_info_t,
        size: Out<usize>,
    ) -> Result {
        Reply::Size(size).with(info::context, context, property)
    }

    unsafe fn x_context_get_mem_info(
        context: ol_context_handle_t,
        address: *const c_void,
        property: ol_mem_info_t,
        value: OutBytes,
    ) -> Result {
        Reply::Value(value).with(info::context_memory, (handle(context), address), property)
    }

    unsafe fn x_context_get_mem_info_size(
        context: ol_context_handle_t,
        address: *const c_void,
        property: ol_mem_info_t,
        size: Out<usize>,
    ) -> Result {
        Reply::Size(size).with(info::memory, (Some(handle(context)), address), property)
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
        Reply::Value(value).with(info::memory, (None, address), property)
    }

    unsafe fn get_mem_info_size(
        address: *const c_void,
        property: ol_mem_info_t,
        size: Out<usize>,
    ) -> Result {
        Reply::Size(size).with(info::memory, (None, address), property)
    }
}
