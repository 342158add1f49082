// Generated from api-spec/ by `cargo xtask gen`. Do not edit.

use crate::check;
use offload_hal::Result;
use offload_sys::*;
use std::ffi::{c_char, c_int, c_void};

#[inline]
pub fn x_create_context(
    devices_count: usize,
    devices: *mut ol_device_handle_t,
    context: *mut ol_context_handle_t,
) -> Result {
    check::nonzero(devices_count, "DevicesCount")?;
    check::pointer(devices, "Devices")?;
    check::pointer(context, "Context")?;
    Ok(())
}

#[inline]
pub fn x_destroy_context(context: ol_context_handle_t) -> Result {
    check::handle(context, "Context")?;
    Ok(())
}

#[inline]
pub fn x_get_default_context(context: *mut ol_context_handle_t) -> Result {
    check::pointer(context, "Context")?;
    Ok(())
}

#[inline]
pub fn x_get_context_info(
    context: ol_context_handle_t,
    prop_size: usize,
    prop_value: *mut c_void,
) -> Result {
    check::nonzero(prop_size, "PropSize")?;
    check::handle(context, "Context")?;
    check::pointer(prop_value, "PropValue")?;
    Ok(())
}

#[inline]
pub fn x_get_context_info_size(context: ol_context_handle_t, prop_size_ret: *mut usize) -> Result {
    check::handle(context, "Context")?;
    check::pointer(prop_size_ret, "PropSizeRet")?;
    Ok(())
}

#[inline]
pub fn x_context_create_queue(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    queue: *mut ol_queue_handle_t,
) -> Result {
    check::handle(context, "Context")?;
    check::handle(device, "Device")?;
    check::pointer(queue, "Queue")?;
    Ok(())
}

#[inline]
pub fn x_context_create_program(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    prog_data: *const c_void,
    program: *mut ol_program_handle_t,
) -> Result {
    check::handle(context, "Context")?;
    check::handle(device, "Device")?;
    check::pointer(prog_data, "ProgData")?;
    check::pointer(program, "Program")?;
    Ok(())
}

#[inline]
pub fn x_context_mem_alloc(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    size: usize,
    allocation_out: *mut *mut c_void,
) -> Result {
    check::nonzero(size, "Size")?;
    check::handle(context, "Context")?;
    check::handle(device, "Device")?;
    check::pointer(allocation_out, "AllocationOut")?;
    Ok(())
}

#[inline]
pub fn x_context_mem_alloc_aligned(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    size: usize,
    allocation_out: *mut *mut c_void,
) -> Result {
    check::nonzero(size, "Size")?;
    check::handle(context, "Context")?;
    check::handle(device, "Device")?;
    check::pointer(allocation_out, "AllocationOut")?;
    Ok(())
}

#[inline]
pub fn x_context_mem_alloc_host(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    size: usize,
    allocation_out: *mut *mut c_void,
) -> Result {
    check::nonzero(size, "Size")?;
    check::handle(context, "Context")?;
    check::handle(device, "Device")?;
    check::pointer(allocation_out, "AllocationOut")?;
    Ok(())
}

#[inline]
pub fn x_context_mem_alloc_aligned_host(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    size: usize,
    allocation_out: *mut *mut c_void,
) -> Result {
    check::nonzero(size, "Size")?;
    check::handle(context, "Context")?;
    check::handle(device, "Device")?;
    check::pointer(allocation_out, "AllocationOut")?;
    Ok(())
}

#[inline]
pub fn x_context_mem_free(context: ol_context_handle_t, address: *mut c_void) -> Result {
    check::handle(context, "Context")?;
    check::pointer(address, "Address")?;
    Ok(())
}

#[inline]
pub fn x_context_get_mem_info(
    context: ol_context_handle_t,
    ptr: *const c_void,
    prop_size: usize,
    prop_value: *mut c_void,
) -> Result {
    check::nonzero(prop_size, "PropSize")?;
    check::handle(context, "Context")?;
    check::pointer(ptr, "Ptr")?;
    check::pointer(prop_value, "PropValue")?;
    Ok(())
}

#[inline]
pub fn x_context_get_mem_info_size(
    context: ol_context_handle_t,
    ptr: *const c_void,
    prop_size_ret: *mut usize,
) -> Result {
    check::handle(context, "Context")?;
    check::pointer(ptr, "Ptr")?;
    check::pointer(prop_size_ret, "PropSizeRet")?;
    Ok(())
}

#[inline]
pub fn iterate_devices(callback: ol_device_iterate_cb_t) -> Result {
    check::callback(callback, "Callback")?;
    Ok(())
}

#[inline]
pub fn get_device_info(
    device: ol_device_handle_t,
    prop_size: usize,
    prop_value: *mut c_void,
) -> Result {
    check::nonzero(prop_size, "PropSize")?;
    check::handle(device, "Device")?;
    check::pointer(prop_value, "PropValue")?;
    Ok(())
}

#[inline]
pub fn get_device_info_size(device: ol_device_handle_t, prop_size_ret: *mut usize) -> Result {
    check::handle(device, "Device")?;
    check::pointer(prop_size_ret, "PropSizeRet")?;
    Ok(())
}

#[inline]
pub fn x_get_host_device(device: *mut ol_device_handle_t) -> Result {
    check::pointer(device, "Device")?;
    Ok(())
}

#[inline]
pub fn x_sync_device(device: ol_device_handle_t) -> Result {
    check::handle(device, "Device")?;
    Ok(())
}

#[inline]
pub fn x_take_device_failure(device: ol_device_handle_t, kind: *mut olx_failure_kind_t) -> Result {
    check::handle(device, "Device")?;
    check::pointer(kind, "Kind")?;
    Ok(())
}

#[inline]
pub fn x_raise_device_limit(device: ol_device_handle_t) -> Result {
    check::handle(device, "Device")?;
    Ok(())
}

#[inline]
pub fn x_can_access_peer(
    device: ol_device_handle_t,
    peer: ol_device_handle_t,
    can_access: *mut bool,
) -> Result {
    check::handle(device, "Device")?;
    check::handle(peer, "Peer")?;
    check::pointer(can_access, "CanAccess")?;
    Ok(())
}

#[inline]
pub fn x_enable_peer_access(device: ol_device_handle_t, peer: ol_device_handle_t) -> Result {
    check::handle(device, "Device")?;
    check::handle(peer, "Peer")?;
    Ok(())
}

#[inline]
pub fn create_event(queue: ol_queue_handle_t, event: *mut ol_event_handle_t) -> Result {
    check::handle(queue, "Queue")?;
    check::pointer(event, "Event")?;
    Ok(())
}

#[inline]
pub fn x_create_event(queue: ol_queue_handle_t, event: *mut ol_event_handle_t) -> Result {
    check::handle(queue, "Queue")?;
    check::pointer(event, "Event")?;
    Ok(())
}

#[inline]
pub fn x_get_event_elapsed_time(
    start_event: ol_event_handle_t,
    end_event: ol_event_handle_t,
    elapsed_time: *mut f32,
) -> Result {
    check::handle(start_event, "StartEvent")?;
    check::handle(end_event, "EndEvent")?;
    check::pointer(elapsed_time, "ElapsedTime")?;
    Ok(())
}

#[inline]
pub fn destroy_event(event: ol_event_handle_t) -> Result {
    check::handle(event, "Event")?;
    Ok(())
}

#[inline]
pub fn sync_event(event: ol_event_handle_t) -> Result {
    check::handle(event, "Event")?;
    Ok(())
}

#[inline]
pub fn get_event_info(
    event: ol_event_handle_t,
    prop_size: usize,
    prop_value: *mut c_void,
) -> Result {
    check::nonzero(prop_size, "PropSize")?;
    check::handle(event, "Event")?;
    check::pointer(prop_value, "PropValue")?;
    Ok(())
}

#[inline]
pub fn get_event_info_size(event: ol_event_handle_t, prop_size_ret: *mut usize) -> Result {
    check::handle(event, "Event")?;
    check::pointer(prop_size_ret, "PropSizeRet")?;
    Ok(())
}

#[inline]
pub fn x_get_device_native_handle(device: ol_device_handle_t) -> Result {
    check::handle(device, "Device")?;
    Ok(())
}

#[inline]
pub fn x_get_queue_native_handle(
    queue: ol_queue_handle_t,
    native_queue: *mut *mut c_void,
) -> Result {
    check::handle(queue, "Queue")?;
    check::pointer(native_queue, "NativeQueue")?;
    Ok(())
}

#[inline]
pub fn x_get_event_native_handle(
    event: ol_event_handle_t,
    native_event: *mut *mut c_void,
) -> Result {
    check::handle(event, "Event")?;
    check::pointer(native_event, "NativeEvent")?;
    Ok(())
}

#[inline]
pub fn x_wrap_native_queue(device: ol_device_handle_t, queue: *mut ol_queue_handle_t) -> Result {
    check::handle(device, "Device")?;
    check::pointer(queue, "Queue")?;
    Ok(())
}

#[inline]
pub fn x_flush_queue(queue: ol_queue_handle_t) -> Result {
    check::handle(queue, "Queue")?;
    Ok(())
}

#[inline]
pub fn x_mem_adopt(device: ol_device_handle_t, ptr: *mut c_void, size: usize) -> Result {
    check::nonzero(size, "Size")?;
    check::handle(device, "Device")?;
    check::pointer(ptr, "Ptr")?;
    Ok(())
}

#[inline]
pub fn x_mem_disown(ptr: *mut c_void) -> Result {
    check::pointer(ptr, "Ptr")?;
    Ok(())
}

#[inline]
pub fn x_mem_alloc_exportable(
    device: ol_device_handle_t,
    size: usize,
    allocation_out: *mut *mut c_void,
) -> Result {
    check::nonzero(size, "Size")?;
    check::handle(device, "Device")?;
    check::pointer(allocation_out, "AllocationOut")?;
    Ok(())
}

#[inline]
pub fn x_mem_export(ptr: *const c_void, descriptor: *mut c_int) -> Result {
    check::pointer(ptr, "Ptr")?;
    check::pointer(descriptor, "Descriptor")?;
    Ok(())
}

#[inline]
pub fn x_mem_import(
    device: ol_device_handle_t,
    size: usize,
    allocation_out: *mut *mut c_void,
) -> Result {
    check::nonzero(size, "Size")?;
    check::handle(device, "Device")?;
    check::pointer(allocation_out, "AllocationOut")?;
    Ok(())
}

#[inline]
pub fn launch_kernel(
    device: ol_device_handle_t,
    kernel: ol_symbol_handle_t,
    arguments_data: *const c_void,
    arguments_size: usize,
    launch_size_args: *const ol_kernel_launch_size_args_t,
) -> Result {
    check::empty_if_null(arguments_data, "ArgumentsData", arguments_size, "ArgumentsSize")?;
    check::handle(device, "Device")?;
    check::handle(kernel, "Kernel")?;
    check::pointer(launch_size_args, "LaunchSizeArgs")?;
    Ok(())
}

#[inline]
pub fn x_launch_kernel(
    device: ol_device_handle_t,
    kernel: ol_symbol_handle_t,
    launch_size_args: *const ol_kernel_launch_size_args_t,
    num_args: usize,
    arg_ptrs: *mut *mut c_void,
    arg_sizes: *const usize,
) -> Result {
    check::empty_if_null(arg_ptrs, "ArgPtrs", num_args, "NumArgs")?;
    check::empty_if_null(arg_sizes, "ArgSizes", num_args, "NumArgs")?;
    check::handle(device, "Device")?;
    check::handle(kernel, "Kernel")?;
    check::pointer(launch_size_args, "LaunchSizeArgs")?;
    Ok(())
}

#[inline]
pub fn x_get_kernel_max_cooperative_group_count(
    device: ol_device_handle_t,
    kernel: ol_symbol_handle_t,
    launch_size_args: *const ol_kernel_launch_size_args_t,
    max_group_count: *mut u32,
) -> Result {
    check::handle(device, "Device")?;
    check::handle(kernel, "Kernel")?;
    check::pointer(launch_size_args, "LaunchSizeArgs")?;
    check::pointer(max_group_count, "MaxGroupCount")?;
    Ok(())
}

#[inline]
pub fn calculate_optimal_occupancy(
    device: ol_device_handle_t,
    kernel: ol_symbol_handle_t,
    group_size: *mut usize,
) -> Result {
    check::handle(device, "Device")?;
    check::handle(kernel, "Kernel")?;
    check::pointer(group_size, "GroupSize")?;
    Ok(())
}

#[inline]
pub fn mem_alloc(
    device: ol_device_handle_t,
    size: usize,
    allocation_out: *mut *mut c_void,
) -> Result {
    check::nonzero(size, "Size")?;
    check::handle(device, "Device")?;
    check::pointer(allocation_out, "AllocationOut")?;
    Ok(())
}

#[inline]
pub fn x_mem_alloc_aligned(
    device: ol_device_handle_t,
    size: usize,
    allocation_out: *mut *mut c_void,
) -> Result {
    check::nonzero(size, "Size")?;
    check::handle(device, "Device")?;
    check::pointer(allocation_out, "AllocationOut")?;
    Ok(())
}

#[inline]
pub fn mem_free(address: *mut c_void) -> Result {
    check::pointer(address, "Address")?;
    Ok(())
}

#[inline]
pub fn get_mem_info(ptr: *const c_void, prop_size: usize, prop_value: *mut c_void) -> Result {
    check::nonzero(prop_size, "PropSize")?;
    check::pointer(ptr, "Ptr")?;
    check::pointer(prop_value, "PropValue")?;
    Ok(())
}

#[inline]
pub fn get_mem_info_size(ptr: *const c_void, prop_size_ret: *mut usize) -> Result {
    check::pointer(ptr, "Ptr")?;
    check::pointer(prop_size_ret, "PropSizeRet")?;
    Ok(())
}

#[inline]
pub fn mem_register(
    device: ol_device_handle_t,
    ptr: *mut c_void,
    size: usize,
    pinned_ptr: *mut *mut c_void,
) -> Result {
    check::nonzero(size, "Size")?;
    check::handle(device, "Device")?;
    check::pointer(ptr, "Ptr")?;
    check::pointer(pinned_ptr, "PinnedPtr")?;
    Ok(())
}

#[inline]
pub fn mem_unregister(device: ol_device_handle_t, ptr: *mut c_void) -> Result {
    check::handle(device, "Device")?;
    check::pointer(ptr, "Ptr")?;
    Ok(())
}

#[inline]
pub fn x_mem_register(
    device: ol_device_handle_t,
    ptr: *mut c_void,
    size: usize,
    pinned_ptr: *mut *mut c_void,
) -> Result {
    check::nonzero(size, "Size")?;
    check::handle(device, "Device")?;
    check::pointer(ptr, "Ptr")?;
    check::pointer(pinned_ptr, "PinnedPtr")?;
    Ok(())
}

#[inline]
pub fn x_mem_unregister(device: ol_device_handle_t, ptr: *mut c_void) -> Result {
    check::handle(device, "Device")?;
    check::pointer(ptr, "Ptr")?;
    Ok(())
}

#[inline]
pub fn x_mem_is_accessible(
    device: ol_device_handle_t,
    ptr: *const c_void,
    size: usize,
    accessible: *mut bool,
) -> Result {
    check::nonzero(size, "Size")?;
    check::handle(device, "Device")?;
    check::pointer(ptr, "Ptr")?;
    check::pointer(accessible, "Accessible")?;
    Ok(())
}

#[inline]
pub fn x_get_address_info(info: *mut olx_address_info_t) -> Result {
    check::pointer(info, "Info")?;
    Ok(())
}

#[inline]
pub fn x_iterate_platforms(callback: olx_platform_iterate_cb_t) -> Result {
    check::callback(callback, "Callback")?;
    Ok(())
}

#[inline]
pub fn get_platform_info(
    platform: ol_platform_handle_t,
    prop_size: usize,
    prop_value: *mut c_void,
) -> Result {
    check::nonzero(prop_size, "PropSize")?;
    check::handle(platform, "Platform")?;
    check::pointer(prop_value, "PropValue")?;
    Ok(())
}

#[inline]
pub fn get_platform_info_size(platform: ol_platform_handle_t, prop_size_ret: *mut usize) -> Result {
    check::handle(platform, "Platform")?;
    check::pointer(prop_size_ret, "PropSizeRet")?;
    Ok(())
}

#[inline]
pub fn x_platform_register_rpc_callback(
    platform: ol_platform_handle_t,
    callback: olx_platform_rpc_cb_t,
) -> Result {
    check::handle(platform, "Platform")?;
    check::callback(callback, "Callback")?;
    Ok(())
}

#[inline]
pub fn create_program(
    device: ol_device_handle_t,
    prog_data: *const c_void,
    program: *mut ol_program_handle_t,
) -> Result {
    check::handle(device, "Device")?;
    check::pointer(prog_data, "ProgData")?;
    check::pointer(program, "Program")?;
    Ok(())
}

#[inline]
pub fn is_valid_binary(
    device: ol_device_handle_t,
    prog_data: *const c_void,
    valid: *mut bool,
) -> Result {
    check::handle(device, "Device")?;
    check::pointer(prog_data, "ProgData")?;
    check::pointer(valid, "Valid")?;
    Ok(())
}

#[inline]
pub fn destroy_program(program: ol_program_handle_t) -> Result {
    check::handle(program, "Program")?;
    Ok(())
}

#[inline]
pub fn get_symbol(
    program: ol_program_handle_t,
    name: *const c_char,
    symbol: *mut ol_symbol_handle_t,
) -> Result {
    check::handle(program, "Program")?;
    check::pointer(name, "Name")?;
    check::pointer(symbol, "Symbol")?;
    Ok(())
}

#[inline]
pub fn x_iterate_symbols(
    program: ol_program_handle_t,
    callback: olx_symbol_iterate_cb_t,
) -> Result {
    check::handle(program, "Program")?;
    check::callback(callback, "Callback")?;
    Ok(())
}

#[inline]
pub fn x_iterate_symbols_of_kind(
    program: ol_program_handle_t,
    callback: olx_symbol_iterate_cb_t,
) -> Result {
    check::handle(program, "Program")?;
    check::callback(callback, "Callback")?;
    Ok(())
}

#[inline]
pub fn get_symbol_info(
    symbol: ol_symbol_handle_t,
    prop_size: usize,
    prop_value: *mut c_void,
) -> Result {
    check::nonzero(prop_size, "PropSize")?;
    check::handle(symbol, "Symbol")?;
    check::pointer(prop_value, "PropValue")?;
    Ok(())
}

#[inline]
pub fn get_symbol_info_size(symbol: ol_symbol_handle_t, prop_size_ret: *mut usize) -> Result {
    check::handle(symbol, "Symbol")?;
    check::pointer(prop_size_ret, "PropSizeRet")?;
    Ok(())
}

#[inline]
pub fn create_queue(device: ol_device_handle_t, queue: *mut ol_queue_handle_t) -> Result {
    check::handle(device, "Device")?;
    check::pointer(queue, "Queue")?;
    Ok(())
}

#[inline]
pub fn destroy_queue(queue: ol_queue_handle_t) -> Result {
    check::handle(queue, "Queue")?;
    Ok(())
}

#[inline]
pub fn sync_queue(queue: ol_queue_handle_t) -> Result {
    check::handle(queue, "Queue")?;
    Ok(())
}

#[inline]
pub fn wait_events(queue: ol_queue_handle_t, events: *mut ol_event_handle_t) -> Result {
    check::handle(queue, "Queue")?;
    check::pointer(events, "Events")?;
    Ok(())
}

#[inline]
pub fn launch_host_function(queue: ol_queue_handle_t, callback: ol_host_function_cb_t) -> Result {
    check::handle(queue, "Queue")?;
    check::callback(callback, "Callback")?;
    Ok(())
}

#[inline]
pub fn get_queue_info(
    queue: ol_queue_handle_t,
    prop_size: usize,
    prop_value: *mut c_void,
) -> Result {
    check::nonzero(prop_size, "PropSize")?;
    check::handle(queue, "Queue")?;
    check::pointer(prop_value, "PropValue")?;
    Ok(())
}

#[inline]
pub fn get_queue_info_size(queue: ol_queue_handle_t, prop_size_ret: *mut usize) -> Result {
    check::handle(queue, "Queue")?;
    check::pointer(prop_size_ret, "PropSizeRet")?;
    Ok(())
}

#[inline]
pub fn x_query_queue(queue: ol_queue_handle_t) -> Result {
    check::handle(queue, "Queue")?;
    Ok(())
}

#[inline]
pub fn x_subscribe(callback: olx_tool_cb_t) -> Result {
    check::callback(callback, "Callback")?;
    Ok(())
}

#[inline]
pub fn x_unsubscribe(subscription: olx_subscription_handle_t) -> Result {
    check::handle(subscription, "Subscription")?;
    Ok(())
}

#[inline]
pub fn x_report_range(name: *const c_char) -> Result {
    check::pointer(name, "Name")?;
    Ok(())
}

#[inline]
pub fn memcpy(
    dst_ptr: *mut c_void,
    dst_device: ol_device_handle_t,
    src_ptr: *const c_void,
    src_device: ol_device_handle_t,
) -> Result {
    check::handle(dst_device, "DstDevice")?;
    check::handle(src_device, "SrcDevice")?;
    check::pointer(dst_ptr, "DstPtr")?;
    check::pointer(src_ptr, "SrcPtr")?;
    Ok(())
}

#[inline]
pub fn x_memcpy_between(
    dst_ptr: *mut c_void,
    dst_device: ol_device_handle_t,
    src_ptr: *const c_void,
    src_device: ol_device_handle_t,
) -> Result {
    check::handle(dst_device, "DstDevice")?;
    check::handle(src_device, "SrcDevice")?;
    check::pointer(dst_ptr, "DstPtr")?;
    check::pointer(src_ptr, "SrcPtr")?;
    Ok(())
}

#[inline]
pub fn mem_fill(
    ptr: *mut c_void,
    pattern_size: usize,
    pattern_ptr: *const c_void,
    fill_size: usize,
) -> Result {
    check::nonzero(pattern_size, "PatternSize")?;
    check::multiple_of(fill_size, "FillSize", pattern_size, "PatternSize")?;
    check::pointer(ptr, "Ptr")?;
    check::pointer(pattern_ptr, "PatternPtr")?;
    Ok(())
}

#[inline]
pub fn x_memcpy(dst_ptr: *mut c_void, src_ptr: *const c_void) -> Result {
    check::pointer(dst_ptr, "DstPtr")?;
    check::pointer(src_ptr, "SrcPtr")?;
    Ok(())
}

#[inline]
pub fn x_memcpy_3d(dst_ptr: *mut c_void, src_ptr: *const c_void) -> Result {
    check::pointer(dst_ptr, "DstPtr")?;
    check::pointer(src_ptr, "SrcPtr")?;
    Ok(())
}

#[inline]
pub fn x_mem_prefetch(
    queue: ol_queue_handle_t,
    count: usize,
    mems: *mut *const c_void,
    sizes: *const usize,
) -> Result {
    check::handle(queue, "Queue")?;
    check::pointer_unless_empty(mems, "Mems", count, "Count")?;
    check::pointer_unless_empty(sizes, "Sizes", count, "Count")?;
    Ok(())
}
