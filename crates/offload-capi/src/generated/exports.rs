// Generated from api-spec/ by `cargo xtask gen`. Do not edit.

use super::api::Api;
use super::{trace, validate};
use crate::{Liboffload, arg, entry};
use offload_sys::*;
use std::ffi::{c_char, c_int, c_void};
use std::ptr::null_mut;

#[unsafe(no_mangle)]
unsafe extern "C" fn olInit() -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olInitWithCodeLoc(null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olInitWithCodeLoc(code_location: *mut ol_code_location_t) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olInit`.
    unsafe { entry::call(c"olInit", code_location, || Ok(()), || Liboffload::init(), |_| ()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxInit(init_args: *const olx_init_args_t) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olxInitWithCodeLoc(init_args, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxInitWithCodeLoc(
    init_args: *const olx_init_args_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxInit`.
    unsafe {
        entry::call(
            c"olxInit",
            code_location,
            || Ok(()),
            || Liboffload::x_init(init_args),
            move |line| trace::x_init(line, init_args),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olShutDown() -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olShutDownWithCodeLoc(null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olShutDownWithCodeLoc(code_location: *mut ol_code_location_t) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olShutDown`.
    unsafe {
        entry::call(c"olShutDown", code_location, || Ok(()), || Liboffload::shut_down(), |_| ())
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxCreateContext(
    devices_count: usize,
    devices: *mut ol_device_handle_t,
    context: *mut ol_context_handle_t,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olxCreateContextWithCodeLoc(devices_count, devices, context, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxCreateContextWithCodeLoc(
    devices_count: usize,
    devices: *mut ol_device_handle_t,
    context: *mut ol_context_handle_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxCreateContext`.
    unsafe {
        entry::call(
            c"olxCreateContext",
            code_location,
            || validate::x_create_context(devices_count, devices, context),
            || {
                Liboffload::x_create_context(
                    arg::slice(devices.cast(), devices_count, "Devices")?,
                    arg::out(context, "Context")?,
                )
            },
            move |line| trace::x_create_context(line, devices_count, devices, context),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxDestroyContext(context: ol_context_handle_t) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olxDestroyContextWithCodeLoc(context, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxDestroyContextWithCodeLoc(
    context: ol_context_handle_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxDestroyContext`.
    unsafe {
        entry::call(
            c"olxDestroyContext",
            code_location,
            || validate::x_destroy_context(context),
            || Liboffload::x_destroy_context(context),
            move |line| trace::x_destroy_context(line, context),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxGetDefaultContext(context: *mut ol_context_handle_t) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olxGetDefaultContextWithCodeLoc(context, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxGetDefaultContextWithCodeLoc(
    context: *mut ol_context_handle_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxGetDefaultContext`.
    unsafe {
        entry::call(
            c"olxGetDefaultContext",
            code_location,
            || validate::x_get_default_context(context),
            || Liboffload::x_get_default_context(arg::out(context, "Context")?),
            move |line| trace::x_get_default_context(line, context),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxGetContextInfo(
    context: ol_context_handle_t,
    prop_name: olx_context_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olxGetContextInfoWithCodeLoc(context, prop_name, prop_size, prop_value, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxGetContextInfoWithCodeLoc(
    context: ol_context_handle_t,
    prop_name: olx_context_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxGetContextInfo`.
    unsafe {
        entry::call(
            c"olxGetContextInfo",
            code_location,
            || validate::x_get_context_info(context, prop_size, prop_value),
            || {
                Liboffload::x_get_context_info(
                    context,
                    prop_name,
                    arg::out_bytes(prop_value, prop_size, "PropValue")?,
                )
            },
            move |line| trace::x_get_context_info(line, context, prop_name, prop_size, prop_value),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxGetContextInfoSize(
    context: ol_context_handle_t,
    prop_name: olx_context_info_t,
    prop_size_ret: *mut usize,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olxGetContextInfoSizeWithCodeLoc(context, prop_name, prop_size_ret, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxGetContextInfoSizeWithCodeLoc(
    context: ol_context_handle_t,
    prop_name: olx_context_info_t,
    prop_size_ret: *mut usize,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxGetContextInfoSize`.
    unsafe {
        entry::call(
            c"olxGetContextInfoSize",
            code_location,
            || validate::x_get_context_info_size(context, prop_size_ret),
            || {
                Liboffload::x_get_context_info_size(
                    context,
                    prop_name,
                    arg::out(prop_size_ret, "PropSizeRet")?,
                )
            },
            move |line| trace::x_get_context_info_size(line, context, prop_name, prop_size_ret),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxContextCreateQueue(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    queue: *mut ol_queue_handle_t,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olxContextCreateQueueWithCodeLoc(context, device, queue, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxContextCreateQueueWithCodeLoc(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    queue: *mut ol_queue_handle_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxContextCreateQueue`.
    unsafe {
        entry::call(
            c"olxContextCreateQueue",
            code_location,
            || validate::x_context_create_queue(context, device, queue),
            || Liboffload::x_context_create_queue(context, device, arg::out(queue, "Queue")?),
            move |line| trace::x_context_create_queue(line, context, device, queue),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxContextCreateProgram(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    prog_data: *const c_void,
    prog_data_size: usize,
    program: *mut ol_program_handle_t,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe {
        olxContextCreateProgramWithCodeLoc(
            context,
            device,
            prog_data,
            prog_data_size,
            program,
            null_mut(),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxContextCreateProgramWithCodeLoc(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    prog_data: *const c_void,
    prog_data_size: usize,
    program: *mut ol_program_handle_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxContextCreateProgram`.
    unsafe {
        entry::call(
            c"olxContextCreateProgram",
            code_location,
            || validate::x_context_create_program(context, device, prog_data, program),
            || {
                Liboffload::x_context_create_program(
                    context,
                    device,
                    arg::slice(prog_data.cast(), prog_data_size, "ProgData")?,
                    arg::out(program, "Program")?,
                )
            },
            move |line| {
                trace::x_context_create_program(
                    line,
                    context,
                    device,
                    prog_data,
                    prog_data_size,
                    program,
                )
            },
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxContextMemAlloc(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    r#type: ol_alloc_type_t,
    size: usize,
    allocation_out: *mut *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe {
        olxContextMemAllocWithCodeLoc(context, device, r#type, size, allocation_out, null_mut())
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxContextMemAllocWithCodeLoc(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    r#type: ol_alloc_type_t,
    size: usize,
    allocation_out: *mut *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxContextMemAlloc`.
    unsafe {
        entry::call(
            c"olxContextMemAlloc",
            code_location,
            || validate::x_context_mem_alloc(context, device, size, allocation_out),
            || {
                Liboffload::x_context_mem_alloc(
                    context,
                    device,
                    r#type,
                    size,
                    arg::out(allocation_out, "AllocationOut")?,
                )
            },
            move |line| {
                trace::x_context_mem_alloc(line, context, device, r#type, size, allocation_out)
            },
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxContextMemAllocAligned(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    r#type: ol_alloc_type_t,
    size: usize,
    alignment: usize,
    allocation_out: *mut *mut c_void,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxContextMemAllocAligned`.
    unsafe {
        entry::call(
            c"olxContextMemAllocAligned",
            null_mut(),
            || validate::x_context_mem_alloc_aligned(context, device, size, allocation_out),
            || {
                Liboffload::x_context_mem_alloc_aligned(
                    context,
                    device,
                    r#type,
                    size,
                    alignment,
                    arg::out(allocation_out, "AllocationOut")?,
                )
            },
            move |line| {
                trace::x_context_mem_alloc_aligned(
                    line,
                    context,
                    device,
                    r#type,
                    size,
                    alignment,
                    allocation_out,
                )
            },
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxContextMemAllocAlignedWithCodeLoc(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    r#type: ol_alloc_type_t,
    size: usize,
    alignment: usize,
    allocation_out: *mut *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxContextMemAllocAligned`.
    unsafe {
        entry::call(
            c"olxContextMemAllocAligned",
            code_location,
            || validate::x_context_mem_alloc_aligned(context, device, size, allocation_out),
            || {
                Liboffload::x_context_mem_alloc_aligned(
                    context,
                    device,
                    r#type,
                    size,
                    alignment,
                    arg::out(allocation_out, "AllocationOut")?,
                )
            },
            move |line| {
                trace::x_context_mem_alloc_aligned(
                    line,
                    context,
                    device,
                    r#type,
                    size,
                    alignment,
                    allocation_out,
                )
            },
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxContextMemAllocHost(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    size: usize,
    allocation_out: *mut *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olxContextMemAllocHostWithCodeLoc(context, device, size, allocation_out, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxContextMemAllocHostWithCodeLoc(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    size: usize,
    allocation_out: *mut *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxContextMemAllocHost`.
    unsafe {
        entry::call(
            c"olxContextMemAllocHost",
            code_location,
            || validate::x_context_mem_alloc_host(context, device, size, allocation_out),
            || {
                Liboffload::x_context_mem_alloc_host(
                    context,
                    device,
                    size,
                    arg::out(allocation_out, "AllocationOut")?,
                )
            },
            move |line| {
                trace::x_context_mem_alloc_host(line, context, device, size, allocation_out)
            },
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxContextMemAllocAlignedHost(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    size: usize,
    alignment: usize,
    allocation_out: *mut *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe {
        olxContextMemAllocAlignedHostWithCodeLoc(
            context,
            device,
            size,
            alignment,
            allocation_out,
            null_mut(),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxContextMemAllocAlignedHostWithCodeLoc(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    size: usize,
    alignment: usize,
    allocation_out: *mut *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxContextMemAllocAlignedHost`.
    unsafe {
        entry::call(
            c"olxContextMemAllocAlignedHost",
            code_location,
            || validate::x_context_mem_alloc_aligned_host(context, device, size, allocation_out),
            || {
                Liboffload::x_context_mem_alloc_aligned_host(
                    context,
                    device,
                    size,
                    alignment,
                    arg::out(allocation_out, "AllocationOut")?,
                )
            },
            move |line| {
                trace::x_context_mem_alloc_aligned_host(
                    line,
                    context,
                    device,
                    size,
                    alignment,
                    allocation_out,
                )
            },
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxContextMemFree(
    context: ol_context_handle_t,
    address: *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olxContextMemFreeWithCodeLoc(context, address, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxContextMemFreeWithCodeLoc(
    context: ol_context_handle_t,
    address: *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxContextMemFree`.
    unsafe {
        entry::call(
            c"olxContextMemFree",
            code_location,
            || validate::x_context_mem_free(context, address),
            || Liboffload::x_context_mem_free(context, address),
            move |line| trace::x_context_mem_free(line, context, address),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxContextGetMemInfo(
    context: ol_context_handle_t,
    ptr: *const c_void,
    prop_name: ol_mem_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe {
        olxContextGetMemInfoWithCodeLoc(context, ptr, prop_name, prop_size, prop_value, null_mut())
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxContextGetMemInfoWithCodeLoc(
    context: ol_context_handle_t,
    ptr: *const c_void,
    prop_name: ol_mem_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxContextGetMemInfo`.
    unsafe {
        entry::call(
            c"olxContextGetMemInfo",
            code_location,
            || validate::x_context_get_mem_info(context, ptr, prop_size, prop_value),
            || {
                Liboffload::x_context_get_mem_info(
                    context,
                    ptr,
                    prop_name,
                    arg::out_bytes(prop_value, prop_size, "PropValue")?,
                )
            },
            move |line| {
                trace::x_context_get_mem_info(line, context, ptr, prop_name, prop_size, prop_value)
            },
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxContextGetMemInfoSize(
    context: ol_context_handle_t,
    ptr: *const c_void,
    prop_name: ol_mem_info_t,
    prop_size_ret: *mut usize,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe {
        olxContextGetMemInfoSizeWithCodeLoc(context, ptr, prop_name, prop_size_ret, null_mut())
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxContextGetMemInfoSizeWithCodeLoc(
    context: ol_context_handle_t,
    ptr: *const c_void,
    prop_name: ol_mem_info_t,
    prop_size_ret: *mut usize,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxContextGetMemInfoSize`.
    unsafe {
        entry::call(
            c"olxContextGetMemInfoSize",
            code_location,
            || validate::x_context_get_mem_info_size(context, ptr, prop_size_ret),
            || {
                Liboffload::x_context_get_mem_info_size(
                    context,
                    ptr,
                    prop_name,
                    arg::out(prop_size_ret, "PropSizeRet")?,
                )
            },
            move |line| {
                trace::x_context_get_mem_info_size(line, context, ptr, prop_name, prop_size_ret)
            },
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olIterateDevices(
    callback: ol_device_iterate_cb_t,
    user_data: *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olIterateDevicesWithCodeLoc(callback, user_data, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olIterateDevicesWithCodeLoc(
    callback: ol_device_iterate_cb_t,
    user_data: *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olIterateDevices`.
    unsafe {
        entry::call(
            c"olIterateDevices",
            code_location,
            || validate::iterate_devices(callback),
            || Liboffload::iterate_devices(arg::callback(callback, "Callback")?, user_data),
            move |line| trace::iterate_devices(line, callback, user_data),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olGetDeviceInfo(
    device: ol_device_handle_t,
    prop_name: ol_device_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olGetDeviceInfoWithCodeLoc(device, prop_name, prop_size, prop_value, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olGetDeviceInfoWithCodeLoc(
    device: ol_device_handle_t,
    prop_name: ol_device_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olGetDeviceInfo`.
    unsafe {
        entry::call(
            c"olGetDeviceInfo",
            code_location,
            || validate::get_device_info(device, prop_size, prop_value),
            || {
                Liboffload::get_device_info(
                    device,
                    prop_name,
                    arg::out_bytes(prop_value, prop_size, "PropValue")?,
                )
            },
            move |line| trace::get_device_info(line, device, prop_name, prop_size, prop_value),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olGetDeviceInfoSize(
    device: ol_device_handle_t,
    prop_name: ol_device_info_t,
    prop_size_ret: *mut usize,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olGetDeviceInfoSizeWithCodeLoc(device, prop_name, prop_size_ret, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olGetDeviceInfoSizeWithCodeLoc(
    device: ol_device_handle_t,
    prop_name: ol_device_info_t,
    prop_size_ret: *mut usize,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olGetDeviceInfoSize`.
    unsafe {
        entry::call(
            c"olGetDeviceInfoSize",
            code_location,
            || validate::get_device_info_size(device, prop_size_ret),
            || {
                Liboffload::get_device_info_size(
                    device,
                    prop_name,
                    arg::out(prop_size_ret, "PropSizeRet")?,
                )
            },
            move |line| trace::get_device_info_size(line, device, prop_name, prop_size_ret),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxGetHostDevice(device: *mut ol_device_handle_t) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olxGetHostDeviceWithCodeLoc(device, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxGetHostDeviceWithCodeLoc(
    device: *mut ol_device_handle_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxGetHostDevice`.
    unsafe {
        entry::call(
            c"olxGetHostDevice",
            code_location,
            || validate::x_get_host_device(device),
            || Liboffload::x_get_host_device(arg::out(device, "Device")?),
            move |line| trace::x_get_host_device(line, device),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxSyncDevice(device: ol_device_handle_t) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olxSyncDeviceWithCodeLoc(device, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxSyncDeviceWithCodeLoc(
    device: ol_device_handle_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxSyncDevice`.
    unsafe {
        entry::call(
            c"olxSyncDevice",
            code_location,
            || validate::x_sync_device(device),
            || Liboffload::x_sync_device(device),
            move |line| trace::x_sync_device(line, device),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxTakeDeviceFailure(
    device: ol_device_handle_t,
    kind: *mut olx_failure_kind_t,
    failure: *mut ol_result_t,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olxTakeDeviceFailureWithCodeLoc(device, kind, failure, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxTakeDeviceFailureWithCodeLoc(
    device: ol_device_handle_t,
    kind: *mut olx_failure_kind_t,
    failure: *mut ol_result_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxTakeDeviceFailure`.
    unsafe {
        entry::call(
            c"olxTakeDeviceFailure",
            code_location,
            || validate::x_take_device_failure(device, kind),
            || {
                Liboffload::x_take_device_failure(
                    device,
                    arg::out(kind, "Kind")?,
                    arg::optional_out(failure),
                )
            },
            move |line| trace::x_take_device_failure(line, device, kind, failure),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxRaiseDeviceLimit(
    device: ol_device_handle_t,
    limit: olx_device_limit_t,
    size: usize,
    current: *mut usize,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olxRaiseDeviceLimitWithCodeLoc(device, limit, size, current, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxRaiseDeviceLimitWithCodeLoc(
    device: ol_device_handle_t,
    limit: olx_device_limit_t,
    size: usize,
    current: *mut usize,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxRaiseDeviceLimit`.
    unsafe {
        entry::call(
            c"olxRaiseDeviceLimit",
            code_location,
            || validate::x_raise_device_limit(device),
            || Liboffload::x_raise_device_limit(device, limit, size, arg::optional_out(current)),
            move |line| trace::x_raise_device_limit(line, device, limit, size, current),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxCanAccessPeer(
    device: ol_device_handle_t,
    peer: ol_device_handle_t,
    can_access: *mut bool,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olxCanAccessPeerWithCodeLoc(device, peer, can_access, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxCanAccessPeerWithCodeLoc(
    device: ol_device_handle_t,
    peer: ol_device_handle_t,
    can_access: *mut bool,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxCanAccessPeer`.
    unsafe {
        entry::call(
            c"olxCanAccessPeer",
            code_location,
            || validate::x_can_access_peer(device, peer, can_access),
            || Liboffload::x_can_access_peer(device, peer, arg::out(can_access, "CanAccess")?),
            move |line| trace::x_can_access_peer(line, device, peer, can_access),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxEnablePeerAccess(
    device: ol_device_handle_t,
    peer: ol_device_handle_t,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olxEnablePeerAccessWithCodeLoc(device, peer, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxEnablePeerAccessWithCodeLoc(
    device: ol_device_handle_t,
    peer: ol_device_handle_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxEnablePeerAccess`.
    unsafe {
        entry::call(
            c"olxEnablePeerAccess",
            code_location,
            || validate::x_enable_peer_access(device, peer),
            || Liboffload::x_enable_peer_access(device, peer),
            move |line| trace::x_enable_peer_access(line, device, peer),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olCreateEvent(
    queue: ol_queue_handle_t,
    event: *mut ol_event_handle_t,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olCreateEventWithCodeLoc(queue, event, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olCreateEventWithCodeLoc(
    queue: ol_queue_handle_t,
    event: *mut ol_event_handle_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olCreateEvent`.
    unsafe {
        entry::call(
            c"olCreateEvent",
            code_location,
            || validate::create_event(queue, event),
            || Liboffload::create_event(queue, arg::out(event, "Event")?),
            move |line| trace::create_event(line, queue, event),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxCreateEvent(
    queue: ol_queue_handle_t,
    flags: olx_event_flags_t,
    event: *mut ol_event_handle_t,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olxCreateEventWithCodeLoc(queue, flags, event, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxCreateEventWithCodeLoc(
    queue: ol_queue_handle_t,
    flags: olx_event_flags_t,
    event: *mut ol_event_handle_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxCreateEvent`.
    unsafe {
        entry::call(
            c"olxCreateEvent",
            code_location,
            || validate::x_create_event(queue, event),
            || Liboffload::x_create_event(queue, flags, arg::out(event, "Event")?),
            move |line| trace::x_create_event(line, queue, flags, event),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxGetEventElapsedTime(
    start_event: ol_event_handle_t,
    end_event: ol_event_handle_t,
    elapsed_time: *mut f32,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olxGetEventElapsedTimeWithCodeLoc(start_event, end_event, elapsed_time, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxGetEventElapsedTimeWithCodeLoc(
    start_event: ol_event_handle_t,
    end_event: ol_event_handle_t,
    elapsed_time: *mut f32,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxGetEventElapsedTime`.
    unsafe {
        entry::call(
            c"olxGetEventElapsedTime",
            code_location,
            || validate::x_get_event_elapsed_time(start_event, end_event, elapsed_time),
            || {
                Liboffload::x_get_event_elapsed_time(
                    start_event,
                    end_event,
                    arg::out(elapsed_time, "ElapsedTime")?,
                )
            },
            move |line| trace::x_get_event_elapsed_time(line, start_event, end_event, elapsed_time),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olDestroyEvent(event: ol_event_handle_t) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olDestroyEventWithCodeLoc(event, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olDestroyEventWithCodeLoc(
    event: ol_event_handle_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olDestroyEvent`.
    unsafe {
        entry::call(
            c"olDestroyEvent",
            code_location,
            || validate::destroy_event(event),
            || Liboffload::destroy_event(event),
            move |line| trace::destroy_event(line, event),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olSyncEvent(event: ol_event_handle_t) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olSyncEventWithCodeLoc(event, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olSyncEventWithCodeLoc(
    event: ol_event_handle_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olSyncEvent`.
    unsafe {
        entry::call(
            c"olSyncEvent",
            code_location,
            || validate::sync_event(event),
            || Liboffload::sync_event(event),
            move |line| trace::sync_event(line, event),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olGetEventInfo(
    event: ol_event_handle_t,
    prop_name: ol_event_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olGetEventInfoWithCodeLoc(event, prop_name, prop_size, prop_value, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olGetEventInfoWithCodeLoc(
    event: ol_event_handle_t,
    prop_name: ol_event_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olGetEventInfo`.
    unsafe {
        entry::call(
            c"olGetEventInfo",
            code_location,
            || validate::get_event_info(event, prop_size, prop_value),
            || {
                Liboffload::get_event_info(
                    event,
                    prop_name,
                    arg::out_bytes(prop_value, prop_size, "PropValue")?,
                )
            },
            move |line| trace::get_event_info(line, event, prop_name, prop_size, prop_value),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olGetEventInfoSize(
    event: ol_event_handle_t,
    prop_name: ol_event_info_t,
    prop_size_ret: *mut usize,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olGetEventInfoSizeWithCodeLoc(event, prop_name, prop_size_ret, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olGetEventInfoSizeWithCodeLoc(
    event: ol_event_handle_t,
    prop_name: ol_event_info_t,
    prop_size_ret: *mut usize,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olGetEventInfoSize`.
    unsafe {
        entry::call(
            c"olGetEventInfoSize",
            code_location,
            || validate::get_event_info_size(event, prop_size_ret),
            || {
                Liboffload::get_event_info_size(
                    event,
                    prop_name,
                    arg::out(prop_size_ret, "PropSizeRet")?,
                )
            },
            move |line| trace::get_event_info_size(line, event, prop_name, prop_size_ret),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxGetDeviceNativeHandle(
    device: ol_device_handle_t,
    native_device: *mut u64,
    native_context: *mut *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe {
        olxGetDeviceNativeHandleWithCodeLoc(device, native_device, native_context, null_mut())
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxGetDeviceNativeHandleWithCodeLoc(
    device: ol_device_handle_t,
    native_device: *mut u64,
    native_context: *mut *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxGetDeviceNativeHandle`.
    unsafe {
        entry::call(
            c"olxGetDeviceNativeHandle",
            code_location,
            || validate::x_get_device_native_handle(device),
            || {
                Liboffload::x_get_device_native_handle(
                    device,
                    arg::optional_out(native_device),
                    arg::optional_out(native_context),
                )
            },
            move |line| {
                trace::x_get_device_native_handle(line, device, native_device, native_context)
            },
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxGetQueueNativeHandle(
    queue: ol_queue_handle_t,
    native_queue: *mut *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olxGetQueueNativeHandleWithCodeLoc(queue, native_queue, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxGetQueueNativeHandleWithCodeLoc(
    queue: ol_queue_handle_t,
    native_queue: *mut *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxGetQueueNativeHandle`.
    unsafe {
        entry::call(
            c"olxGetQueueNativeHandle",
            code_location,
            || validate::x_get_queue_native_handle(queue, native_queue),
            || Liboffload::x_get_queue_native_handle(queue, arg::out(native_queue, "NativeQueue")?),
            move |line| trace::x_get_queue_native_handle(line, queue, native_queue),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxGetEventNativeHandle(
    event: ol_event_handle_t,
    native_event: *mut *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olxGetEventNativeHandleWithCodeLoc(event, native_event, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxGetEventNativeHandleWithCodeLoc(
    event: ol_event_handle_t,
    native_event: *mut *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxGetEventNativeHandle`.
    unsafe {
        entry::call(
            c"olxGetEventNativeHandle",
            code_location,
            || validate::x_get_event_native_handle(event, native_event),
            || Liboffload::x_get_event_native_handle(event, arg::out(native_event, "NativeEvent")?),
            move |line| trace::x_get_event_native_handle(line, event, native_event),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxWrapNativeQueue(
    device: ol_device_handle_t,
    native_queue: *mut c_void,
    ownership: olx_ownership_t,
    queue: *mut ol_queue_handle_t,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olxWrapNativeQueueWithCodeLoc(device, native_queue, ownership, queue, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxWrapNativeQueueWithCodeLoc(
    device: ol_device_handle_t,
    native_queue: *mut c_void,
    ownership: olx_ownership_t,
    queue: *mut ol_queue_handle_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxWrapNativeQueue`.
    unsafe {
        entry::call(
            c"olxWrapNativeQueue",
            code_location,
            || validate::x_wrap_native_queue(device, queue),
            || {
                Liboffload::x_wrap_native_queue(
                    device,
                    native_queue,
                    ownership,
                    arg::out(queue, "Queue")?,
                )
            },
            move |line| trace::x_wrap_native_queue(line, device, native_queue, ownership, queue),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxFlushQueue(queue: ol_queue_handle_t) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olxFlushQueueWithCodeLoc(queue, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxFlushQueueWithCodeLoc(
    queue: ol_queue_handle_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxFlushQueue`.
    unsafe {
        entry::call(
            c"olxFlushQueue",
            code_location,
            || validate::x_flush_queue(queue),
            || Liboffload::x_flush_queue(queue),
            move |line| trace::x_flush_queue(line, queue),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxMemAdopt(
    device: ol_device_handle_t,
    r#type: ol_alloc_type_t,
    ptr: *mut c_void,
    size: usize,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olxMemAdoptWithCodeLoc(device, r#type, ptr, size, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxMemAdoptWithCodeLoc(
    device: ol_device_handle_t,
    r#type: ol_alloc_type_t,
    ptr: *mut c_void,
    size: usize,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxMemAdopt`.
    unsafe {
        entry::call(
            c"olxMemAdopt",
            code_location,
            || validate::x_mem_adopt(device, ptr, size),
            || Liboffload::x_mem_adopt(device, r#type, ptr, size),
            move |line| trace::x_mem_adopt(line, device, r#type, ptr, size),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxMemDisown(ptr: *mut c_void) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olxMemDisownWithCodeLoc(ptr, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxMemDisownWithCodeLoc(
    ptr: *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxMemDisown`.
    unsafe {
        entry::call(
            c"olxMemDisown",
            code_location,
            || validate::x_mem_disown(ptr),
            || Liboffload::x_mem_disown(ptr),
            move |line| trace::x_mem_disown(line, ptr),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxMemAllocExportable(
    device: ol_device_handle_t,
    size: usize,
    allocation_out: *mut *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olxMemAllocExportableWithCodeLoc(device, size, allocation_out, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxMemAllocExportableWithCodeLoc(
    device: ol_device_handle_t,
    size: usize,
    allocation_out: *mut *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxMemAllocExportable`.
    unsafe {
        entry::call(
            c"olxMemAllocExportable",
            code_location,
            || validate::x_mem_alloc_exportable(device, size, allocation_out),
            || {
                Liboffload::x_mem_alloc_exportable(
                    device,
                    size,
                    arg::out(allocation_out, "AllocationOut")?,
                )
            },
            move |line| trace::x_mem_alloc_exportable(line, device, size, allocation_out),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxMemExport(
    ptr: *const c_void,
    descriptor: *mut c_int,
    exported_size: *mut usize,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olxMemExportWithCodeLoc(ptr, descriptor, exported_size, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxMemExportWithCodeLoc(
    ptr: *const c_void,
    descriptor: *mut c_int,
    exported_size: *mut usize,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxMemExport`.
    unsafe {
        entry::call(
            c"olxMemExport",
            code_location,
            || validate::x_mem_export(ptr, descriptor),
            || {
                Liboffload::x_mem_export(
                    ptr,
                    arg::out(descriptor, "Descriptor")?,
                    arg::optional_out(exported_size),
                )
            },
            move |line| trace::x_mem_export(line, ptr, descriptor, exported_size),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxMemImport(
    device: ol_device_handle_t,
    r#type: olx_external_memory_t,
    descriptor: c_int,
    size: usize,
    allocation_out: *mut *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olxMemImportWithCodeLoc(device, r#type, descriptor, size, allocation_out, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxMemImportWithCodeLoc(
    device: ol_device_handle_t,
    r#type: olx_external_memory_t,
    descriptor: c_int,
    size: usize,
    allocation_out: *mut *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxMemImport`.
    unsafe {
        entry::call(
            c"olxMemImport",
            code_location,
            || validate::x_mem_import(device, size, allocation_out),
            || {
                Liboffload::x_mem_import(
                    device,
                    r#type,
                    descriptor,
                    size,
                    arg::out(allocation_out, "AllocationOut")?,
                )
            },
            move |line| trace::x_mem_import(line, device, r#type, descriptor, size, allocation_out),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olLaunchKernel(
    queue: ol_queue_handle_t,
    device: ol_device_handle_t,
    kernel: ol_symbol_handle_t,
    arguments_data: *const c_void,
    arguments_size: usize,
    launch_size_args: *const ol_kernel_launch_size_args_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olLaunchKernel`.
    unsafe {
        entry::call(
            c"olLaunchKernel",
            null_mut(),
            || {
                validate::launch_kernel(
                    device,
                    kernel,
                    arguments_data,
                    arguments_size,
                    launch_size_args,
                )
            },
            || {
                Liboffload::launch_kernel(
                    queue,
                    device,
                    kernel,
                    arg::slice(arguments_data.cast(), arguments_size, "ArgumentsData")?,
                    arg::read(launch_size_args, "LaunchSizeArgs")?,
                )
            },
            move |line| {
                trace::launch_kernel(
                    line,
                    queue,
                    device,
                    kernel,
                    arguments_data,
                    arguments_size,
                    launch_size_args,
                )
            },
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olLaunchKernelWithCodeLoc(
    queue: ol_queue_handle_t,
    device: ol_device_handle_t,
    kernel: ol_symbol_handle_t,
    arguments_data: *const c_void,
    arguments_size: usize,
    launch_size_args: *const ol_kernel_launch_size_args_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olLaunchKernel`.
    unsafe {
        entry::call(
            c"olLaunchKernel",
            code_location,
            || {
                validate::launch_kernel(
                    device,
                    kernel,
                    arguments_data,
                    arguments_size,
                    launch_size_args,
                )
            },
            || {
                Liboffload::launch_kernel(
                    queue,
                    device,
                    kernel,
                    arg::slice(arguments_data.cast(), arguments_size, "ArgumentsData")?,
                    arg::read(launch_size_args, "LaunchSizeArgs")?,
                )
            },
            move |line| {
                trace::launch_kernel(
                    line,
                    queue,
                    device,
                    kernel,
                    arguments_data,
                    arguments_size,
                    launch_size_args,
                )
            },
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxLaunchKernel(
    queue: ol_queue_handle_t,
    device: ol_device_handle_t,
    kernel: ol_symbol_handle_t,
    launch_size_args: *const ol_kernel_launch_size_args_t,
    properties: *const olx_kernel_launch_prop_t,
    num_args: usize,
    arg_ptrs: *mut *mut c_void,
    arg_sizes: *const usize,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxLaunchKernel`.
    unsafe {
        entry::call(
            c"olxLaunchKernel",
            null_mut(),
            || {
                validate::x_launch_kernel(
                    device,
                    kernel,
                    launch_size_args,
                    num_args,
                    arg_ptrs,
                    arg_sizes,
                )
            },
            || {
                Liboffload::x_launch_kernel(
                    queue,
                    device,
                    kernel,
                    arg::read(launch_size_args, "LaunchSizeArgs")?,
                    properties,
                    num_args,
                    arg_ptrs,
                    arg_sizes,
                )
            },
            move |line| {
                trace::x_launch_kernel(
                    line,
                    queue,
                    device,
                    kernel,
                    launch_size_args,
                    properties,
                    num_args,
                    arg_ptrs,
                    arg_sizes,
                )
            },
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxLaunchKernelWithCodeLoc(
    queue: ol_queue_handle_t,
    device: ol_device_handle_t,
    kernel: ol_symbol_handle_t,
    launch_size_args: *const ol_kernel_launch_size_args_t,
    properties: *const olx_kernel_launch_prop_t,
    num_args: usize,
    arg_ptrs: *mut *mut c_void,
    arg_sizes: *const usize,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxLaunchKernel`.
    unsafe {
        entry::call(
            c"olxLaunchKernel",
            code_location,
            || {
                validate::x_launch_kernel(
                    device,
                    kernel,
                    launch_size_args,
                    num_args,
                    arg_ptrs,
                    arg_sizes,
                )
            },
            || {
                Liboffload::x_launch_kernel(
                    queue,
                    device,
                    kernel,
                    arg::read(launch_size_args, "LaunchSizeArgs")?,
                    properties,
                    num_args,
                    arg_ptrs,
                    arg_sizes,
                )
            },
            move |line| {
                trace::x_launch_kernel(
                    line,
                    queue,
                    device,
                    kernel,
                    launch_size_args,
                    properties,
                    num_args,
                    arg_ptrs,
                    arg_sizes,
                )
            },
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxGetKernelMaxCooperativeGroupCount(
    device: ol_device_handle_t,
    kernel: ol_symbol_handle_t,
    launch_size_args: *const ol_kernel_launch_size_args_t,
    max_group_count: *mut u32,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe {
        olxGetKernelMaxCooperativeGroupCountWithCodeLoc(
            device,
            kernel,
            launch_size_args,
            max_group_count,
            null_mut(),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxGetKernelMaxCooperativeGroupCountWithCodeLoc(
    device: ol_device_handle_t,
    kernel: ol_symbol_handle_t,
    launch_size_args: *const ol_kernel_launch_size_args_t,
    max_group_count: *mut u32,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxGetKernelMaxCooperativeGroupCount`.
    unsafe {
        entry::call(
            c"olxGetKernelMaxCooperativeGroupCount",
            code_location,
            || {
                validate::x_get_kernel_max_cooperative_group_count(
                    device,
                    kernel,
                    launch_size_args,
                    max_group_count,
                )
            },
            || {
                Liboffload::x_get_kernel_max_cooperative_group_count(
                    device,
                    kernel,
                    arg::read(launch_size_args, "LaunchSizeArgs")?,
                    arg::out(max_group_count, "MaxGroupCount")?,
                )
            },
            move |line| {
                trace::x_get_kernel_max_cooperative_group_count(
                    line,
                    device,
                    kernel,
                    launch_size_args,
                    max_group_count,
                )
            },
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olCalculateOptimalOccupancy(
    device: ol_device_handle_t,
    kernel: ol_symbol_handle_t,
    shared_memory: usize,
    group_size: *mut usize,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe {
        olCalculateOptimalOccupancyWithCodeLoc(
            device,
            kernel,
            shared_memory,
            group_size,
            null_mut(),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olCalculateOptimalOccupancyWithCodeLoc(
    device: ol_device_handle_t,
    kernel: ol_symbol_handle_t,
    shared_memory: usize,
    group_size: *mut usize,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olCalculateOptimalOccupancy`.
    unsafe {
        entry::call(
            c"olCalculateOptimalOccupancy",
            code_location,
            || validate::calculate_optimal_occupancy(device, kernel, group_size),
            || {
                Liboffload::calculate_optimal_occupancy(
                    device,
                    kernel,
                    shared_memory,
                    arg::out(group_size, "GroupSize")?,
                )
            },
            move |line| {
                trace::calculate_optimal_occupancy(line, device, kernel, shared_memory, group_size)
            },
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olMemAlloc(
    device: ol_device_handle_t,
    r#type: ol_alloc_type_t,
    size: usize,
    allocation_out: *mut *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olMemAllocWithCodeLoc(device, r#type, size, allocation_out, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olMemAllocWithCodeLoc(
    device: ol_device_handle_t,
    r#type: ol_alloc_type_t,
    size: usize,
    allocation_out: *mut *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olMemAlloc`.
    unsafe {
        entry::call(
            c"olMemAlloc",
            code_location,
            || validate::mem_alloc(device, size, allocation_out),
            || {
                Liboffload::mem_alloc(
                    device,
                    r#type,
                    size,
                    arg::out(allocation_out, "AllocationOut")?,
                )
            },
            move |line| trace::mem_alloc(line, device, r#type, size, allocation_out),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxMemAllocAligned(
    device: ol_device_handle_t,
    r#type: ol_alloc_type_t,
    size: usize,
    alignment: usize,
    allocation_out: *mut *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe {
        olxMemAllocAlignedWithCodeLoc(device, r#type, size, alignment, allocation_out, null_mut())
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxMemAllocAlignedWithCodeLoc(
    device: ol_device_handle_t,
    r#type: ol_alloc_type_t,
    size: usize,
    alignment: usize,
    allocation_out: *mut *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxMemAllocAligned`.
    unsafe {
        entry::call(
            c"olxMemAllocAligned",
            code_location,
            || validate::x_mem_alloc_aligned(device, size, allocation_out),
            || {
                Liboffload::x_mem_alloc_aligned(
                    device,
                    r#type,
                    size,
                    alignment,
                    arg::out(allocation_out, "AllocationOut")?,
                )
            },
            move |line| {
                trace::x_mem_alloc_aligned(line, device, r#type, size, alignment, allocation_out)
            },
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olMemFree(address: *mut c_void) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olMemFreeWithCodeLoc(address, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olMemFreeWithCodeLoc(
    address: *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olMemFree`.
    unsafe {
        entry::call(
            c"olMemFree",
            code_location,
            || validate::mem_free(address),
            || Liboffload::mem_free(address),
            move |line| trace::mem_free(line, address),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olGetMemInfo(
    ptr: *const c_void,
    prop_name: ol_mem_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olGetMemInfoWithCodeLoc(ptr, prop_name, prop_size, prop_value, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olGetMemInfoWithCodeLoc(
    ptr: *const c_void,
    prop_name: ol_mem_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olGetMemInfo`.
    unsafe {
        entry::call(
            c"olGetMemInfo",
            code_location,
            || validate::get_mem_info(ptr, prop_size, prop_value),
            || {
                Liboffload::get_mem_info(
                    ptr,
                    prop_name,
                    arg::out_bytes(prop_value, prop_size, "PropValue")?,
                )
            },
            move |line| trace::get_mem_info(line, ptr, prop_name, prop_size, prop_value),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olGetMemInfoSize(
    ptr: *const c_void,
    prop_name: ol_mem_info_t,
    prop_size_ret: *mut usize,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olGetMemInfoSizeWithCodeLoc(ptr, prop_name, prop_size_ret, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olGetMemInfoSizeWithCodeLoc(
    ptr: *const c_void,
    prop_name: ol_mem_info_t,
    prop_size_ret: *mut usize,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olGetMemInfoSize`.
    unsafe {
        entry::call(
            c"olGetMemInfoSize",
            code_location,
            || validate::get_mem_info_size(ptr, prop_size_ret),
            || {
                Liboffload::get_mem_info_size(
                    ptr,
                    prop_name,
                    arg::out(prop_size_ret, "PropSizeRet")?,
                )
            },
            move |line| trace::get_mem_info_size(line, ptr, prop_name, prop_size_ret),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olMemRegister(
    device: ol_device_handle_t,
    ptr: *mut c_void,
    size: usize,
    flags: ol_memory_register_flags_t,
    pinned_ptr: *mut *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olMemRegisterWithCodeLoc(device, ptr, size, flags, pinned_ptr, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olMemRegisterWithCodeLoc(
    device: ol_device_handle_t,
    ptr: *mut c_void,
    size: usize,
    flags: ol_memory_register_flags_t,
    pinned_ptr: *mut *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olMemRegister`.
    unsafe {
        entry::call(
            c"olMemRegister",
            code_location,
            || validate::mem_register(device, ptr, size, pinned_ptr),
            || {
                Liboffload::mem_register(
                    device,
                    ptr,
                    size,
                    flags,
                    arg::out(pinned_ptr, "PinnedPtr")?,
                )
            },
            move |line| trace::mem_register(line, device, ptr, size, flags, pinned_ptr),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olMemUnregister(device: ol_device_handle_t, ptr: *mut c_void) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olMemUnregisterWithCodeLoc(device, ptr, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olMemUnregisterWithCodeLoc(
    device: ol_device_handle_t,
    ptr: *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olMemUnregister`.
    unsafe {
        entry::call(
            c"olMemUnregister",
            code_location,
            || validate::mem_unregister(device, ptr),
            || Liboffload::mem_unregister(device, ptr),
            move |line| trace::mem_unregister(line, device, ptr),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxMemRegister(
    device: ol_device_handle_t,
    ptr: *mut c_void,
    size: usize,
    flags: ol_memory_register_flags_t,
    pinned_ptr: *mut *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olxMemRegisterWithCodeLoc(device, ptr, size, flags, pinned_ptr, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxMemRegisterWithCodeLoc(
    device: ol_device_handle_t,
    ptr: *mut c_void,
    size: usize,
    flags: ol_memory_register_flags_t,
    pinned_ptr: *mut *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxMemRegister`.
    unsafe {
        entry::call(
            c"olxMemRegister",
            code_location,
            || validate::x_mem_register(device, ptr, size, pinned_ptr),
            || {
                Liboffload::x_mem_register(
                    device,
                    ptr,
                    size,
                    flags,
                    arg::out(pinned_ptr, "PinnedPtr")?,
                )
            },
            move |line| trace::x_mem_register(line, device, ptr, size, flags, pinned_ptr),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxMemUnregister(
    device: ol_device_handle_t,
    ptr: *mut c_void,
    flags: ol_memory_register_flags_t,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olxMemUnregisterWithCodeLoc(device, ptr, flags, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxMemUnregisterWithCodeLoc(
    device: ol_device_handle_t,
    ptr: *mut c_void,
    flags: ol_memory_register_flags_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxMemUnregister`.
    unsafe {
        entry::call(
            c"olxMemUnregister",
            code_location,
            || validate::x_mem_unregister(device, ptr),
            || Liboffload::x_mem_unregister(device, ptr, flags),
            move |line| trace::x_mem_unregister(line, device, ptr, flags),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxMemIsAccessible(
    device: ol_device_handle_t,
    ptr: *const c_void,
    size: usize,
    accessible: *mut bool,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olxMemIsAccessibleWithCodeLoc(device, ptr, size, accessible, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxMemIsAccessibleWithCodeLoc(
    device: ol_device_handle_t,
    ptr: *const c_void,
    size: usize,
    accessible: *mut bool,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxMemIsAccessible`.
    unsafe {
        entry::call(
            c"olxMemIsAccessible",
            code_location,
            || validate::x_mem_is_accessible(device, ptr, size, accessible),
            || {
                Liboffload::x_mem_is_accessible(
                    device,
                    ptr,
                    size,
                    arg::out(accessible, "Accessible")?,
                )
            },
            move |line| trace::x_mem_is_accessible(line, device, ptr, size, accessible),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxGetAddressInfo(
    ptr: *const c_void,
    info: *mut olx_address_info_t,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olxGetAddressInfoWithCodeLoc(ptr, info, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxGetAddressInfoWithCodeLoc(
    ptr: *const c_void,
    info: *mut olx_address_info_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxGetAddressInfo`.
    unsafe {
        entry::call(
            c"olxGetAddressInfo",
            code_location,
            || validate::x_get_address_info(info),
            || Liboffload::x_get_address_info(ptr, arg::out(info, "Info")?),
            move |line| trace::x_get_address_info(line, ptr, info),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxIteratePlatforms(
    callback: olx_platform_iterate_cb_t,
    user_data: *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olxIteratePlatformsWithCodeLoc(callback, user_data, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxIteratePlatformsWithCodeLoc(
    callback: olx_platform_iterate_cb_t,
    user_data: *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxIteratePlatforms`.
    unsafe {
        entry::call(
            c"olxIteratePlatforms",
            code_location,
            || validate::x_iterate_platforms(callback),
            || Liboffload::x_iterate_platforms(arg::callback(callback, "Callback")?, user_data),
            move |line| trace::x_iterate_platforms(line, callback, user_data),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olGetPlatformInfo(
    platform: ol_platform_handle_t,
    prop_name: ol_platform_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olGetPlatformInfoWithCodeLoc(platform, prop_name, prop_size, prop_value, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olGetPlatformInfoWithCodeLoc(
    platform: ol_platform_handle_t,
    prop_name: ol_platform_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olGetPlatformInfo`.
    unsafe {
        entry::call(
            c"olGetPlatformInfo",
            code_location,
            || validate::get_platform_info(platform, prop_size, prop_value),
            || {
                Liboffload::get_platform_info(
                    platform,
                    prop_name,
                    arg::out_bytes(prop_value, prop_size, "PropValue")?,
                )
            },
            move |line| trace::get_platform_info(line, platform, prop_name, prop_size, prop_value),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olGetPlatformInfoSize(
    platform: ol_platform_handle_t,
    prop_name: ol_platform_info_t,
    prop_size_ret: *mut usize,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olGetPlatformInfoSizeWithCodeLoc(platform, prop_name, prop_size_ret, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olGetPlatformInfoSizeWithCodeLoc(
    platform: ol_platform_handle_t,
    prop_name: ol_platform_info_t,
    prop_size_ret: *mut usize,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olGetPlatformInfoSize`.
    unsafe {
        entry::call(
            c"olGetPlatformInfoSize",
            code_location,
            || validate::get_platform_info_size(platform, prop_size_ret),
            || {
                Liboffload::get_platform_info_size(
                    platform,
                    prop_name,
                    arg::out(prop_size_ret, "PropSizeRet")?,
                )
            },
            move |line| trace::get_platform_info_size(line, platform, prop_name, prop_size_ret),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxPlatformRegisterRPCCallback(
    platform: ol_platform_handle_t,
    callback: olx_platform_rpc_cb_t,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olxPlatformRegisterRPCCallbackWithCodeLoc(platform, callback, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxPlatformRegisterRPCCallbackWithCodeLoc(
    platform: ol_platform_handle_t,
    callback: olx_platform_rpc_cb_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxPlatformRegisterRPCCallback`.
    unsafe {
        entry::call(
            c"olxPlatformRegisterRPCCallback",
            code_location,
            || validate::x_platform_register_rpc_callback(platform, callback),
            || {
                Liboffload::x_platform_register_rpc_callback(
                    platform,
                    arg::callback(callback, "Callback")?,
                )
            },
            move |line| trace::x_platform_register_rpc_callback(line, platform, callback),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olCreateProgram(
    device: ol_device_handle_t,
    prog_data: *const c_void,
    prog_data_size: usize,
    program: *mut ol_program_handle_t,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olCreateProgramWithCodeLoc(device, prog_data, prog_data_size, program, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olCreateProgramWithCodeLoc(
    device: ol_device_handle_t,
    prog_data: *const c_void,
    prog_data_size: usize,
    program: *mut ol_program_handle_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olCreateProgram`.
    unsafe {
        entry::call(
            c"olCreateProgram",
            code_location,
            || validate::create_program(device, prog_data, program),
            || {
                Liboffload::create_program(
                    device,
                    arg::slice(prog_data.cast(), prog_data_size, "ProgData")?,
                    arg::out(program, "Program")?,
                )
            },
            move |line| trace::create_program(line, device, prog_data, prog_data_size, program),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olIsValidBinary(
    device: ol_device_handle_t,
    prog_data: *const c_void,
    prog_data_size: usize,
    valid: *mut bool,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olIsValidBinaryWithCodeLoc(device, prog_data, prog_data_size, valid, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olIsValidBinaryWithCodeLoc(
    device: ol_device_handle_t,
    prog_data: *const c_void,
    prog_data_size: usize,
    valid: *mut bool,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olIsValidBinary`.
    unsafe {
        entry::call(
            c"olIsValidBinary",
            code_location,
            || validate::is_valid_binary(device, prog_data, valid),
            || {
                Liboffload::is_valid_binary(
                    device,
                    arg::slice(prog_data.cast(), prog_data_size, "ProgData")?,
                    arg::out(valid, "Valid")?,
                )
            },
            move |line| trace::is_valid_binary(line, device, prog_data, prog_data_size, valid),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olDestroyProgram(program: ol_program_handle_t) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olDestroyProgramWithCodeLoc(program, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olDestroyProgramWithCodeLoc(
    program: ol_program_handle_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olDestroyProgram`.
    unsafe {
        entry::call(
            c"olDestroyProgram",
            code_location,
            || validate::destroy_program(program),
            || Liboffload::destroy_program(program),
            move |line| trace::destroy_program(line, program),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olGetSymbol(
    program: ol_program_handle_t,
    name: *const c_char,
    kind: ol_symbol_kind_t,
    symbol: *mut ol_symbol_handle_t,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olGetSymbolWithCodeLoc(program, name, kind, symbol, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olGetSymbolWithCodeLoc(
    program: ol_program_handle_t,
    name: *const c_char,
    kind: ol_symbol_kind_t,
    symbol: *mut ol_symbol_handle_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olGetSymbol`.
    unsafe {
        entry::call(
            c"olGetSymbol",
            code_location,
            || validate::get_symbol(program, name, symbol),
            || {
                Liboffload::get_symbol(
                    program,
                    arg::string(name, "Name")?,
                    kind,
                    arg::out(symbol, "Symbol")?,
                )
            },
            move |line| trace::get_symbol(line, program, name, kind, symbol),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxIterateSymbols(
    program: ol_program_handle_t,
    callback: olx_symbol_iterate_cb_t,
    user_data: *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olxIterateSymbolsWithCodeLoc(program, callback, user_data, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxIterateSymbolsWithCodeLoc(
    program: ol_program_handle_t,
    callback: olx_symbol_iterate_cb_t,
    user_data: *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxIterateSymbols`.
    unsafe {
        entry::call(
            c"olxIterateSymbols",
            code_location,
            || validate::x_iterate_symbols(program, callback),
            || {
                Liboffload::x_iterate_symbols(
                    program,
                    arg::callback(callback, "Callback")?,
                    user_data,
                )
            },
            move |line| trace::x_iterate_symbols(line, program, callback, user_data),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxIterateSymbolsOfKind(
    program: ol_program_handle_t,
    kind: ol_symbol_kind_t,
    callback: olx_symbol_iterate_cb_t,
    user_data: *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olxIterateSymbolsOfKindWithCodeLoc(program, kind, callback, user_data, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxIterateSymbolsOfKindWithCodeLoc(
    program: ol_program_handle_t,
    kind: ol_symbol_kind_t,
    callback: olx_symbol_iterate_cb_t,
    user_data: *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxIterateSymbolsOfKind`.
    unsafe {
        entry::call(
            c"olxIterateSymbolsOfKind",
            code_location,
            || validate::x_iterate_symbols_of_kind(program, callback),
            || {
                Liboffload::x_iterate_symbols_of_kind(
                    program,
                    kind,
                    arg::callback(callback, "Callback")?,
                    user_data,
                )
            },
            move |line| trace::x_iterate_symbols_of_kind(line, program, kind, callback, user_data),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olGetSymbolInfo(
    symbol: ol_symbol_handle_t,
    prop_name: ol_symbol_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olGetSymbolInfoWithCodeLoc(symbol, prop_name, prop_size, prop_value, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olGetSymbolInfoWithCodeLoc(
    symbol: ol_symbol_handle_t,
    prop_name: ol_symbol_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olGetSymbolInfo`.
    unsafe {
        entry::call(
            c"olGetSymbolInfo",
            code_location,
            || validate::get_symbol_info(symbol, prop_size, prop_value),
            || {
                Liboffload::get_symbol_info(
                    symbol,
                    prop_name,
                    arg::out_bytes(prop_value, prop_size, "PropValue")?,
                )
            },
            move |line| trace::get_symbol_info(line, symbol, prop_name, prop_size, prop_value),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olGetSymbolInfoSize(
    symbol: ol_symbol_handle_t,
    prop_name: ol_symbol_info_t,
    prop_size_ret: *mut usize,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olGetSymbolInfoSizeWithCodeLoc(symbol, prop_name, prop_size_ret, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olGetSymbolInfoSizeWithCodeLoc(
    symbol: ol_symbol_handle_t,
    prop_name: ol_symbol_info_t,
    prop_size_ret: *mut usize,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olGetSymbolInfoSize`.
    unsafe {
        entry::call(
            c"olGetSymbolInfoSize",
            code_location,
            || validate::get_symbol_info_size(symbol, prop_size_ret),
            || {
                Liboffload::get_symbol_info_size(
                    symbol,
                    prop_name,
                    arg::out(prop_size_ret, "PropSizeRet")?,
                )
            },
            move |line| trace::get_symbol_info_size(line, symbol, prop_name, prop_size_ret),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olCreateQueue(
    device: ol_device_handle_t,
    queue: *mut ol_queue_handle_t,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olCreateQueueWithCodeLoc(device, queue, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olCreateQueueWithCodeLoc(
    device: ol_device_handle_t,
    queue: *mut ol_queue_handle_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olCreateQueue`.
    unsafe {
        entry::call(
            c"olCreateQueue",
            code_location,
            || validate::create_queue(device, queue),
            || Liboffload::create_queue(device, arg::out(queue, "Queue")?),
            move |line| trace::create_queue(line, device, queue),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olDestroyQueue(queue: ol_queue_handle_t) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olDestroyQueueWithCodeLoc(queue, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olDestroyQueueWithCodeLoc(
    queue: ol_queue_handle_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olDestroyQueue`.
    unsafe {
        entry::call(
            c"olDestroyQueue",
            code_location,
            || validate::destroy_queue(queue),
            || Liboffload::destroy_queue(queue),
            move |line| trace::destroy_queue(line, queue),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olSyncQueue(queue: ol_queue_handle_t) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olSyncQueueWithCodeLoc(queue, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olSyncQueueWithCodeLoc(
    queue: ol_queue_handle_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olSyncQueue`.
    unsafe {
        entry::call(
            c"olSyncQueue",
            code_location,
            || validate::sync_queue(queue),
            || Liboffload::sync_queue(queue),
            move |line| trace::sync_queue(line, queue),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olWaitEvents(
    queue: ol_queue_handle_t,
    events: *mut ol_event_handle_t,
    num_events: usize,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olWaitEventsWithCodeLoc(queue, events, num_events, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olWaitEventsWithCodeLoc(
    queue: ol_queue_handle_t,
    events: *mut ol_event_handle_t,
    num_events: usize,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olWaitEvents`.
    unsafe {
        entry::call(
            c"olWaitEvents",
            code_location,
            || validate::wait_events(queue, events),
            || Liboffload::wait_events(queue, arg::slice(events.cast(), num_events, "Events")?),
            move |line| trace::wait_events(line, queue, events, num_events),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olLaunchHostFunction(
    queue: ol_queue_handle_t,
    callback: ol_host_function_cb_t,
    user_data: *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olLaunchHostFunctionWithCodeLoc(queue, callback, user_data, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olLaunchHostFunctionWithCodeLoc(
    queue: ol_queue_handle_t,
    callback: ol_host_function_cb_t,
    user_data: *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olLaunchHostFunction`.
    unsafe {
        entry::call(
            c"olLaunchHostFunction",
            code_location,
            || validate::launch_host_function(queue, callback),
            || {
                Liboffload::launch_host_function(
                    queue,
                    arg::callback(callback, "Callback")?,
                    user_data,
                )
            },
            move |line| trace::launch_host_function(line, queue, callback, user_data),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olGetQueueInfo(
    queue: ol_queue_handle_t,
    prop_name: ol_queue_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olGetQueueInfoWithCodeLoc(queue, prop_name, prop_size, prop_value, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olGetQueueInfoWithCodeLoc(
    queue: ol_queue_handle_t,
    prop_name: ol_queue_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olGetQueueInfo`.
    unsafe {
        entry::call(
            c"olGetQueueInfo",
            code_location,
            || validate::get_queue_info(queue, prop_size, prop_value),
            || {
                Liboffload::get_queue_info(
                    queue,
                    prop_name,
                    arg::out_bytes(prop_value, prop_size, "PropValue")?,
                )
            },
            move |line| trace::get_queue_info(line, queue, prop_name, prop_size, prop_value),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olGetQueueInfoSize(
    queue: ol_queue_handle_t,
    prop_name: ol_queue_info_t,
    prop_size_ret: *mut usize,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olGetQueueInfoSizeWithCodeLoc(queue, prop_name, prop_size_ret, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olGetQueueInfoSizeWithCodeLoc(
    queue: ol_queue_handle_t,
    prop_name: ol_queue_info_t,
    prop_size_ret: *mut usize,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olGetQueueInfoSize`.
    unsafe {
        entry::call(
            c"olGetQueueInfoSize",
            code_location,
            || validate::get_queue_info_size(queue, prop_size_ret),
            || {
                Liboffload::get_queue_info_size(
                    queue,
                    prop_name,
                    arg::out(prop_size_ret, "PropSizeRet")?,
                )
            },
            move |line| trace::get_queue_info_size(line, queue, prop_name, prop_size_ret),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxQueryQueue(
    queue: ol_queue_handle_t,
    is_queue_work_completed: *mut bool,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olxQueryQueueWithCodeLoc(queue, is_queue_work_completed, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxQueryQueueWithCodeLoc(
    queue: ol_queue_handle_t,
    is_queue_work_completed: *mut bool,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxQueryQueue`.
    unsafe {
        entry::call(
            c"olxQueryQueue",
            code_location,
            || validate::x_query_queue(queue),
            || Liboffload::x_query_queue(queue, arg::optional_out(is_queue_work_completed)),
            move |line| trace::x_query_queue(line, queue, is_queue_work_completed),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxSubscribe(
    phases: olx_tool_phases_t,
    callback: olx_tool_cb_t,
    user_data: *mut c_void,
    subscription: *mut olx_subscription_handle_t,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olxSubscribeWithCodeLoc(phases, callback, user_data, subscription, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxSubscribeWithCodeLoc(
    phases: olx_tool_phases_t,
    callback: olx_tool_cb_t,
    user_data: *mut c_void,
    subscription: *mut olx_subscription_handle_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxSubscribe`.
    unsafe {
        entry::call(
            c"olxSubscribe",
            code_location,
            || validate::x_subscribe(callback),
            || {
                Liboffload::x_subscribe(
                    phases,
                    arg::callback(callback, "Callback")?,
                    user_data,
                    arg::optional_out(subscription),
                )
            },
            move |line| trace::x_subscribe(line, phases, callback, user_data, subscription),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxUnsubscribe(subscription: olx_subscription_handle_t) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olxUnsubscribeWithCodeLoc(subscription, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxUnsubscribeWithCodeLoc(
    subscription: olx_subscription_handle_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxUnsubscribe`.
    unsafe {
        entry::call(
            c"olxUnsubscribe",
            code_location,
            || validate::x_unsubscribe(subscription),
            || Liboffload::x_unsubscribe(subscription),
            move |line| trace::x_unsubscribe(line, subscription),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxReportRange(name: *const c_char, start_time: u64) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olxReportRangeWithCodeLoc(name, start_time, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxReportRangeWithCodeLoc(
    name: *const c_char,
    start_time: u64,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxReportRange`.
    unsafe {
        entry::call(
            c"olxReportRange",
            code_location,
            || validate::x_report_range(name),
            || Liboffload::x_report_range(arg::string(name, "Name")?, start_time),
            move |line| trace::x_report_range(line, name, start_time),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olMemcpy(
    queue: ol_queue_handle_t,
    dst_ptr: *mut c_void,
    dst_device: ol_device_handle_t,
    src_ptr: *const c_void,
    src_device: ol_device_handle_t,
    size: usize,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olMemcpy`.
    unsafe {
        entry::call(
            c"olMemcpy",
            null_mut(),
            || validate::memcpy(dst_ptr, dst_device, src_ptr, src_device),
            || Liboffload::memcpy(queue, dst_ptr, dst_device, src_ptr, src_device, size),
            move |line| trace::memcpy(line, queue, dst_ptr, dst_device, src_ptr, src_device, size),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olMemcpyWithCodeLoc(
    queue: ol_queue_handle_t,
    dst_ptr: *mut c_void,
    dst_device: ol_device_handle_t,
    src_ptr: *const c_void,
    src_device: ol_device_handle_t,
    size: usize,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olMemcpy`.
    unsafe {
        entry::call(
            c"olMemcpy",
            code_location,
            || validate::memcpy(dst_ptr, dst_device, src_ptr, src_device),
            || Liboffload::memcpy(queue, dst_ptr, dst_device, src_ptr, src_device, size),
            move |line| trace::memcpy(line, queue, dst_ptr, dst_device, src_ptr, src_device, size),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxMemcpyBetween(
    queue: ol_queue_handle_t,
    dst_ptr: *mut c_void,
    dst_device: ol_device_handle_t,
    src_ptr: *const c_void,
    src_device: ol_device_handle_t,
    size: usize,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxMemcpyBetween`.
    unsafe {
        entry::call(
            c"olxMemcpyBetween",
            null_mut(),
            || validate::x_memcpy_between(dst_ptr, dst_device, src_ptr, src_device),
            || Liboffload::x_memcpy_between(queue, dst_ptr, dst_device, src_ptr, src_device, size),
            move |line| {
                trace::x_memcpy_between(line, queue, dst_ptr, dst_device, src_ptr, src_device, size)
            },
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxMemcpyBetweenWithCodeLoc(
    queue: ol_queue_handle_t,
    dst_ptr: *mut c_void,
    dst_device: ol_device_handle_t,
    src_ptr: *const c_void,
    src_device: ol_device_handle_t,
    size: usize,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxMemcpyBetween`.
    unsafe {
        entry::call(
            c"olxMemcpyBetween",
            code_location,
            || validate::x_memcpy_between(dst_ptr, dst_device, src_ptr, src_device),
            || Liboffload::x_memcpy_between(queue, dst_ptr, dst_device, src_ptr, src_device, size),
            move |line| {
                trace::x_memcpy_between(line, queue, dst_ptr, dst_device, src_ptr, src_device, size)
            },
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olMemFill(
    queue: ol_queue_handle_t,
    ptr: *mut c_void,
    pattern_size: usize,
    pattern_ptr: *const c_void,
    fill_size: usize,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olMemFillWithCodeLoc(queue, ptr, pattern_size, pattern_ptr, fill_size, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olMemFillWithCodeLoc(
    queue: ol_queue_handle_t,
    ptr: *mut c_void,
    pattern_size: usize,
    pattern_ptr: *const c_void,
    fill_size: usize,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olMemFill`.
    unsafe {
        entry::call(
            c"olMemFill",
            code_location,
            || validate::mem_fill(ptr, pattern_size, pattern_ptr, fill_size),
            || {
                Liboffload::mem_fill(
                    queue,
                    ptr,
                    arg::slice(pattern_ptr.cast(), pattern_size, "PatternPtr")?,
                    fill_size,
                )
            },
            move |line| trace::mem_fill(line, queue, ptr, pattern_size, pattern_ptr, fill_size),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxMemcpy(
    queue: ol_queue_handle_t,
    dst_ptr: *mut c_void,
    src_ptr: *const c_void,
    size: usize,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olxMemcpyWithCodeLoc(queue, dst_ptr, src_ptr, size, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxMemcpyWithCodeLoc(
    queue: ol_queue_handle_t,
    dst_ptr: *mut c_void,
    src_ptr: *const c_void,
    size: usize,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxMemcpy`.
    unsafe {
        entry::call(
            c"olxMemcpy",
            code_location,
            || validate::x_memcpy(dst_ptr, src_ptr),
            || Liboffload::x_memcpy(queue, dst_ptr, src_ptr, size),
            move |line| trace::x_memcpy(line, queue, dst_ptr, src_ptr, size),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxMemcpy3D(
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
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxMemcpy3D`.
    unsafe {
        entry::call(
            c"olxMemcpy3D",
            null_mut(),
            || validate::x_memcpy_3d(dst_ptr, src_ptr),
            || {
                Liboffload::x_memcpy_3d(
                    queue,
                    dst_ptr,
                    dst_row_pitch,
                    dst_slice_pitch,
                    src_ptr,
                    src_row_pitch,
                    src_slice_pitch,
                    row_size,
                    num_rows,
                    num_slices,
                )
            },
            move |line| {
                trace::x_memcpy_3d(
                    line,
                    queue,
                    dst_ptr,
                    dst_row_pitch,
                    dst_slice_pitch,
                    src_ptr,
                    src_row_pitch,
                    src_slice_pitch,
                    row_size,
                    num_rows,
                    num_slices,
                )
            },
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxMemcpy3DWithCodeLoc(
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
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxMemcpy3D`.
    unsafe {
        entry::call(
            c"olxMemcpy3D",
            code_location,
            || validate::x_memcpy_3d(dst_ptr, src_ptr),
            || {
                Liboffload::x_memcpy_3d(
                    queue,
                    dst_ptr,
                    dst_row_pitch,
                    dst_slice_pitch,
                    src_ptr,
                    src_row_pitch,
                    src_slice_pitch,
                    row_size,
                    num_rows,
                    num_slices,
                )
            },
            move |line| {
                trace::x_memcpy_3d(
                    line,
                    queue,
                    dst_ptr,
                    dst_row_pitch,
                    dst_slice_pitch,
                    src_ptr,
                    src_row_pitch,
                    src_slice_pitch,
                    row_size,
                    num_rows,
                    num_slices,
                )
            },
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxMemPrefetch(
    queue: ol_queue_handle_t,
    count: usize,
    mems: *mut *const c_void,
    sizes: *const usize,
    flags: olx_mem_migration_flags_t,
) -> ol_result_t {
    // SAFETY: the twin has the same contract, and takes a null location.
    unsafe { olxMemPrefetchWithCodeLoc(queue, count, mems, sizes, flags, null_mut()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olxMemPrefetchWithCodeLoc(
    queue: ol_queue_handle_t,
    count: usize,
    mems: *mut *const c_void,
    sizes: *const usize,
    flags: olx_mem_migration_flags_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller meets the documented contract of `olxMemPrefetch`.
    unsafe {
        entry::call(
            c"olxMemPrefetch",
            code_location,
            || validate::x_mem_prefetch(queue, count, mems, sizes),
            || {
                Liboffload::x_mem_prefetch(
                    queue,
                    arg::slice(mems.cast(), count, "Mems")?,
                    arg::slice(sizes.cast(), count, "Sizes")?,
                    flags,
                )
            },
            move |line| trace::x_mem_prefetch(line, queue, count, mems, sizes, flags),
        )
    }
}
