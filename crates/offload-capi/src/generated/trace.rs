// Generated from api-spec/ by `cargo xtask gen`. Do not edit.

use crate::trace::{Line, Property, Show};
use offload_sys::*;
use std::ffi::{c_char, c_int, c_void};

impl Show for ol_errc_t {
    unsafe fn show(&self, line: &mut Line) {
        line.enumerator(self.name(), self.0);
    }
}

impl Show for olx_context_info_t {
    unsafe fn show(&self, line: &mut Line) {
        line.enumerator(self.name(), self.0);
    }
}

impl Property for olx_context_info_t {
    unsafe fn show_value(self, line: &mut Line, value: *const c_void) {
        // SAFETY: the query has just written a value of the property's type.
        unsafe {
            match self {
                OLX_CONTEXT_INFO_NUM_DEVICES => line.pointee::<usize>(value.cast()),
                OLX_CONTEXT_INFO_PLATFORM => line.pointee::<ol_platform_handle_t>(value.cast()),
                _ => {}
            }
        }
    }
}

impl Show for ol_device_type_t {
    unsafe fn show(&self, line: &mut Line) {
        line.enumerator(self.name(), self.0);
    }
}

impl Show for ol_device_fp_capability_flag_t {
    unsafe fn show(&self, line: &mut Line) {
        line.enumerator(self.name(), self.0);
    }
}

impl Show for ol_device_info_t {
    unsafe fn show(&self, line: &mut Line) {
        line.enumerator(self.name(), self.0);
    }
}

impl Property for ol_device_info_t {
    unsafe fn show_value(self, line: &mut Line, value: *const c_void) {
        // SAFETY: the query has just written a value of the property's type.
        unsafe {
            match self {
                OL_DEVICE_INFO_TYPE => line.pointee::<ol_device_type_t>(value.cast()),
                OL_DEVICE_INFO_PLATFORM => line.pointee::<ol_platform_handle_t>(value.cast()),
                OL_DEVICE_INFO_NAME => line.string(value.cast()),
                OL_DEVICE_INFO_PRODUCT_NAME => line.string(value.cast()),
                OL_DEVICE_INFO_UID => line.string(value.cast()),
                OL_DEVICE_INFO_VENDOR => line.string(value.cast()),
                OL_DEVICE_INFO_DRIVER_VERSION => line.string(value.cast()),
                OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE => line.pointee::<u32>(value.cast()),
                OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION => {
                    line.pointee::<ol_dimensions_t>(value.cast())
                }
                OL_DEVICE_INFO_MAX_WORK_SIZE => line.pointee::<u32>(value.cast()),
                OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION => {
                    line.pointee::<ol_dimensions_t>(value.cast())
                }
                OL_DEVICE_INFO_VENDOR_ID => line.pointee::<u32>(value.cast()),
                OL_DEVICE_INFO_NUM_COMPUTE_UNITS => line.pointee::<u32>(value.cast()),
                OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY => line.pointee::<u32>(value.cast()),
                OL_DEVICE_INFO_MEMORY_CLOCK_RATE => line.pointee::<u32>(value.cast()),
                OL_DEVICE_INFO_ADDRESS_BITS => line.pointee::<u32>(value.cast()),
                OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE => line.pointee::<u64>(value.cast()),
                OL_DEVICE_INFO_GLOBAL_MEM_SIZE => line.pointee::<u64>(value.cast()),
                OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE => line.pointee::<u64>(value.cast()),
                OL_DEVICE_INFO_SINGLE_FP_CONFIG => {
                    line.pointee::<ol_device_fp_capability_flags_t>(value.cast())
                }
                OL_DEVICE_INFO_DOUBLE_FP_CONFIG => {
                    line.pointee::<ol_device_fp_capability_flags_t>(value.cast())
                }
                OL_DEVICE_INFO_HALF_FP_CONFIG => {
                    line.pointee::<ol_device_fp_capability_flags_t>(value.cast())
                }
                OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR => line.pointee::<u32>(value.cast()),
                OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_SHORT => line.pointee::<u32>(value.cast()),
                OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_INT => line.pointee::<u32>(value.cast()),
                OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG => line.pointee::<u32>(value.cast()),
                OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_FLOAT => line.pointee::<u32>(value.cast()),
                OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE => line.pointee::<u32>(value.cast()),
                OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF => line.pointee::<u32>(value.cast()),
                OLX_DEVICE_INFO_SINGLE_FP_SUPPORT => line.pointee::<bool>(value.cast()),
                OLX_DEVICE_INFO_DOUBLE_FP_SUPPORT => line.pointee::<bool>(value.cast()),
                OLX_DEVICE_INFO_HALF_FP_SUPPORT => line.pointee::<bool>(value.cast()),
                OLX_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT => line.pointee::<bool>(value.cast()),
                OLX_DEVICE_INFO_WARP_SIZE => line.pointee::<u32>(value.cast()),
                OLX_DEVICE_INFO_ARCHITECTURE => line.string(value.cast()),
                OLX_DEVICE_INFO_MAX_GROUPS_PER_DIMENSION => {
                    line.pointee::<ol_dimensions_t>(value.cast())
                }
                OLX_DEVICE_INFO_DRIVER_ID => line.pointee::<u32>(value.cast()),
                OLX_DEVICE_INFO_FREE_MEM_SIZE => line.pointee::<u64>(value.cast()),
                OLX_DEVICE_INFO_CACHE_SIZE => line.pointee::<u64>(value.cast()),
                OLX_DEVICE_INFO_MEMORY_BUS_WIDTH => line.pointee::<u32>(value.cast()),
                OLX_DEVICE_INFO_MAX_THREADS_PER_COMPUTE_UNIT => line.pointee::<u32>(value.cast()),
                OLX_DEVICE_INFO_PCI_ADDRESS => line.pointee::<u32>(value.cast()),
                _ => {}
            }
        }
    }
}

impl Show for olx_device_limit_t {
    unsafe fn show(&self, line: &mut Line) {
        line.enumerator(self.name(), self.0);
    }
}

impl Show for olx_failure_kind_t {
    unsafe fn show(&self, line: &mut Line) {
        line.enumerator(self.name(), self.0);
    }
}

impl Show for ol_event_info_t {
    unsafe fn show(&self, line: &mut Line) {
        line.enumerator(self.name(), self.0);
    }
}

impl Property for ol_event_info_t {
    unsafe fn show_value(self, line: &mut Line, value: *const c_void) {
        // SAFETY: the query has just written a value of the property's type.
        unsafe {
            match self {
                OL_EVENT_INFO_QUEUE => line.pointee::<ol_queue_handle_t>(value.cast()),
                OL_EVENT_INFO_IS_COMPLETE => line.pointee::<bool>(value.cast()),
                _ => {}
            }
        }
    }
}

impl Show for olx_event_flags_t {
    unsafe fn show(&self, line: &mut Line) {
        line.enumerator(self.name(), self.0);
    }
}

impl Show for olx_ownership_t {
    unsafe fn show(&self, line: &mut Line) {
        line.enumerator(self.name(), self.0);
    }
}

impl Show for olx_external_memory_t {
    unsafe fn show(&self, line: &mut Line) {
        line.enumerator(self.name(), self.0);
    }
}

impl Show for olx_kernel_launch_prop_type_t {
    unsafe fn show(&self, line: &mut Line) {
        line.enumerator(self.name(), self.0);
    }
}

impl Show for ol_alloc_type_t {
    unsafe fn show(&self, line: &mut Line) {
        line.enumerator(self.name(), self.0);
    }
}

impl Show for ol_mem_info_t {
    unsafe fn show(&self, line: &mut Line) {
        line.enumerator(self.name(), self.0);
    }
}

impl Property for ol_mem_info_t {
    unsafe fn show_value(self, line: &mut Line, value: *const c_void) {
        // SAFETY: the query has just written a value of the property's type.
        unsafe {
            match self {
                OL_MEM_INFO_DEVICE => line.pointee::<ol_device_handle_t>(value.cast()),
                OL_MEM_INFO_BASE => line.pointee::<*mut c_void>(value.cast()),
                OL_MEM_INFO_SIZE => line.pointee::<usize>(value.cast()),
                OL_MEM_INFO_TYPE => line.pointee::<ol_alloc_type_t>(value.cast()),
                _ => {}
            }
        }
    }
}

impl Show for olx_memory_register_flag_t {
    unsafe fn show(&self, line: &mut Line) {
        line.enumerator(self.name(), self.0);
    }
}

impl Show for olx_mem_migration_flag_t {
    unsafe fn show(&self, line: &mut Line) {
        line.enumerator(self.name(), self.0);
    }
}

impl Show for olx_address_kind_t {
    unsafe fn show(&self, line: &mut Line) {
        line.enumerator(self.name(), self.0);
    }
}

impl Show for ol_platform_backend_t {
    unsafe fn show(&self, line: &mut Line) {
        line.enumerator(self.name(), self.0);
    }
}

impl Show for ol_platform_info_t {
    unsafe fn show(&self, line: &mut Line) {
        line.enumerator(self.name(), self.0);
    }
}

impl Property for ol_platform_info_t {
    unsafe fn show_value(self, line: &mut Line, value: *const c_void) {
        // SAFETY: the query has just written a value of the property's type.
        unsafe {
            match self {
                OL_PLATFORM_INFO_NAME => line.string(value.cast()),
                OL_PLATFORM_INFO_VENDOR_NAME => line.string(value.cast()),
                OL_PLATFORM_INFO_VERSION => line.string(value.cast()),
                OL_PLATFORM_INFO_BACKEND => line.pointee::<ol_platform_backend_t>(value.cast()),
                OLX_PLATFORM_INFO_ABSENCE_REASON => line.string(value.cast()),
                OLX_PLATFORM_INFO_RUNTIME_NAME => line.string(value.cast()),
                _ => {}
            }
        }
    }
}

impl Show for ol_symbol_kind_t {
    unsafe fn show(&self, line: &mut Line) {
        line.enumerator(self.name(), self.0);
    }
}

impl Show for ol_symbol_info_t {
    unsafe fn show(&self, line: &mut Line) {
        line.enumerator(self.name(), self.0);
    }
}

impl Property for ol_symbol_info_t {
    unsafe fn show_value(self, line: &mut Line, value: *const c_void) {
        // SAFETY: the query has just written a value of the property's type.
        unsafe {
            match self {
                OL_SYMBOL_INFO_KIND => line.pointee::<ol_symbol_kind_t>(value.cast()),
                OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS => line.pointee::<*mut c_void>(value.cast()),
                OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE => line.pointee::<usize>(value.cast()),
                OLX_SYMBOL_INFO_KERNEL_EXECUTOR => line.string(value.cast()),
                OLX_SYMBOL_INFO_NAME => line.string(value.cast()),
                OLX_SYMBOL_INFO_SOURCE_NAME => line.string(value.cast()),
                OLX_SYMBOL_INFO_KERNEL_STATIC_SHARED_SIZE => line.pointee::<usize>(value.cast()),
                OLX_SYMBOL_INFO_KERNEL_MAX_GROUP_SIZE => line.pointee::<u32>(value.cast()),
                _ => {}
            }
        }
    }
}

impl Show for ol_queue_info_t {
    unsafe fn show(&self, line: &mut Line) {
        line.enumerator(self.name(), self.0);
    }
}

impl Property for ol_queue_info_t {
    unsafe fn show_value(self, line: &mut Line, value: *const c_void) {
        // SAFETY: the query has just written a value of the property's type.
        unsafe {
            match self {
                OL_QUEUE_INFO_DEVICE => line.pointee::<ol_device_handle_t>(value.cast()),
                OL_QUEUE_INFO_EMPTY => line.pointee::<bool>(value.cast()),
                OLX_QUEUE_INFO_CONTEXT => line.pointee::<ol_context_handle_t>(value.cast()),
                _ => {}
            }
        }
    }
}

impl Show for olx_tool_operation_t {
    unsafe fn show(&self, line: &mut Line) {
        line.enumerator(self.name(), self.0);
    }
}

impl Show for olx_tool_phase_t {
    unsafe fn show(&self, line: &mut Line) {
        line.enumerator(self.name(), self.0);
    }
}

impl Show for ol_error_struct_t {
    unsafe fn show(&self, line: &mut Line) {
        // SAFETY: the caller vouches for the struct's strings.
        unsafe {
            line.fields(&[("Code", &self.Code), ("Details", &crate::trace::Text(self.Details))])
        }
    }
}

impl Show for ol_code_location_t {
    unsafe fn show(&self, line: &mut Line) {
        // SAFETY: the caller vouches for the struct's strings.
        unsafe {
            line.fields(&[
                ("FunctionName", &crate::trace::Text(self.FunctionName)),
                ("SourceFile", &crate::trace::Text(self.SourceFile)),
                ("LineNumber", &self.LineNumber),
                ("ColumnNumber", &self.ColumnNumber),
            ])
        }
    }
}

impl Show for ol_dimensions_t {
    unsafe fn show(&self, line: &mut Line) {
        // SAFETY: the caller vouches for the struct's strings.
        unsafe { line.fields(&[("x", &self.x), ("y", &self.y), ("z", &self.z)]) }
    }
}

impl Show for olx_init_args_t {
    unsafe fn show(&self, line: &mut Line) {
        // SAFETY: the caller vouches for the struct's strings.
        unsafe {
            line.fields(&[
                ("Size", &self.Size),
                ("NumPlatforms", &self.NumPlatforms),
                ("Platforms", &self.Platforms),
            ])
        }
    }
}

impl Show for ol_kernel_launch_size_args_t {
    unsafe fn show(&self, line: &mut Line) {
        // SAFETY: the caller vouches for the struct's strings.
        unsafe {
            line.fields(&[
                ("Dimensions", &self.Dimensions),
                ("NumGroups", &self.NumGroups),
                ("GroupSize", &self.GroupSize),
                ("DynSharedMemory", &self.DynSharedMemory),
            ])
        }
    }
}

impl Show for olx_kernel_launch_prop_t {
    unsafe fn show(&self, line: &mut Line) {
        // SAFETY: the caller vouches for the struct's strings.
        unsafe { line.fields(&[("type", &self.r#type), ("data", &self.data)]) }
    }
}

impl Show for olx_address_info_t {
    unsafe fn show(&self, line: &mut Line) {
        // SAFETY: the caller vouches for the struct's strings.
        unsafe {
            line.fields(&[
                ("Kind", &self.Kind),
                ("Device", &self.Device),
                ("DevicePtr", &self.DevicePtr),
            ])
        }
    }
}

impl Show for olx_tool_record_t {
    unsafe fn show(&self, line: &mut Line) {
        // SAFETY: the caller vouches for the struct's strings.
        unsafe {
            line.fields(&[
                ("StructSize", &self.StructSize),
                ("Operation", &self.Operation),
                ("Phase", &self.Phase),
                ("CorrelationId", &self.CorrelationId),
                ("StartTime", &self.StartTime),
                ("EndTime", &self.EndTime),
                ("Function", &crate::trace::Text(self.Function)),
                ("CodeLocation", &self.CodeLocation),
                ("Error", &self.Error),
                ("Device", &self.Device),
                ("Queue", &self.Queue),
                ("Event", &self.Event),
                ("Program", &self.Program),
                ("Kernel", &self.Kernel),
                ("KernelName", &crate::trace::Text(self.KernelName)),
                ("LaunchSize", &self.LaunchSize),
                ("Address", &self.Address),
                ("Source", &self.Source),
                ("Size", &self.Size),
                ("AddressDevice", &self.AddressDevice),
                ("SourceDevice", &self.SourceDevice),
            ])
        }
    }
}

pub unsafe fn x_init(line: &mut Line, init_args: *const olx_init_args_t) {
    // SAFETY: the arguments meet the contract of `olxInit`.
    unsafe {
        line.value("InitArgs", &init_args);
    }
}

pub unsafe fn x_create_context(
    line: &mut Line,
    devices_count: usize,
    devices: *mut ol_device_handle_t,
    context: *mut ol_context_handle_t,
) {
    // SAFETY: the arguments meet the contract of `olxCreateContext`.
    unsafe {
        line.value("DevicesCount", &devices_count);
        line.value("Devices", &devices);
        line.output("Context", context);
    }
}

pub unsafe fn x_destroy_context(line: &mut Line, context: ol_context_handle_t) {
    // SAFETY: the arguments meet the contract of `olxDestroyContext`.
    unsafe {
        line.value("Context", &context);
    }
}

pub unsafe fn x_get_default_context(line: &mut Line, context: *mut ol_context_handle_t) {
    // SAFETY: the arguments meet the contract of `olxGetDefaultContext`.
    unsafe {
        line.output("Context", context);
    }
}

pub unsafe fn x_get_context_info(
    line: &mut Line,
    context: ol_context_handle_t,
    prop_name: olx_context_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
) {
    // SAFETY: the arguments meet the contract of `olxGetContextInfo`.
    unsafe {
        line.value("Context", &context);
        line.value("PropName", &prop_name);
        line.value("PropSize", &prop_size);
        line.property("PropValue", prop_value, prop_name);
    }
}

pub unsafe fn x_get_context_info_size(
    line: &mut Line,
    context: ol_context_handle_t,
    prop_name: olx_context_info_t,
    prop_size_ret: *mut usize,
) {
    // SAFETY: the arguments meet the contract of `olxGetContextInfoSize`.
    unsafe {
        line.value("Context", &context);
        line.value("PropName", &prop_name);
        line.output("PropSizeRet", prop_size_ret);
    }
}

pub unsafe fn x_context_create_queue(
    line: &mut Line,
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    queue: *mut ol_queue_handle_t,
) {
    // SAFETY: the arguments meet the contract of `olxContextCreateQueue`.
    unsafe {
        line.value("Context", &context);
        line.value("Device", &device);
        line.output("Queue", queue);
    }
}

pub unsafe fn x_context_create_program(
    line: &mut Line,
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    prog_data: *const c_void,
    prog_data_size: usize,
    program: *mut ol_program_handle_t,
) {
    // SAFETY: the arguments meet the contract of `olxContextCreateProgram`.
    unsafe {
        line.value("Context", &context);
        line.value("Device", &device);
        line.value("ProgData", &prog_data);
        line.value("ProgDataSize", &prog_data_size);
        line.output("Program", program);
    }
}

pub unsafe fn x_context_mem_alloc(
    line: &mut Line,
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    r#type: ol_alloc_type_t,
    size: usize,
    allocation_out: *mut *mut c_void,
) {
    // SAFETY: the arguments meet the contract of `olxContextMemAlloc`.
    unsafe {
        line.value("Context", &context);
        line.value("Device", &device);
        line.value("Type", &r#type);
        line.value("Size", &size);
        line.output("AllocationOut", allocation_out);
    }
}

pub unsafe fn x_context_mem_alloc_aligned(
    line: &mut Line,
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    r#type: ol_alloc_type_t,
    size: usize,
    alignment: usize,
    allocation_out: *mut *mut c_void,
) {
    // SAFETY: the arguments meet the contract of `olxContextMemAllocAligned`.
    unsafe {
        line.value("Context", &context);
        line.value("Device", &device);
        line.value("Type", &r#type);
        line.value("Size", &size);
        line.value("Alignment", &alignment);
        line.output("AllocationOut", allocation_out);
    }
}

pub unsafe fn x_context_mem_alloc_host(
    line: &mut Line,
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    size: usize,
    allocation_out: *mut *mut c_void,
) {
    // SAFETY: the arguments meet the contract of `olxContextMemAllocHost`.
    unsafe {
        line.value("Context", &context);
        line.value("Device", &device);
        line.value("Size", &size);
        line.output("AllocationOut", allocation_out);
    }
}

pub unsafe fn x_context_mem_alloc_aligned_host(
    line: &mut Line,
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    size: usize,
    alignment: usize,
    allocation_out: *mut *mut c_void,
) {
    // SAFETY: the arguments meet the contract of `olxContextMemAllocAlignedHost`.
    unsafe {
        line.value("Context", &context);
        line.value("Device", &device);
        line.value("Size", &size);
        line.value("Alignment", &alignment);
        line.output("AllocationOut", allocation_out);
    }
}

pub unsafe fn x_context_mem_free(
    line: &mut Line,
    context: ol_context_handle_t,
    address: *mut c_void,
) {
    // SAFETY: the arguments meet the contract of `olxContextMemFree`.
    unsafe {
        line.value("Context", &context);
        line.value("Address", &address);
    }
}

pub unsafe fn x_context_get_mem_info(
    line: &mut Line,
    context: ol_context_handle_t,
    ptr: *const c_void,
    prop_name: ol_mem_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
) {
    // SAFETY: the arguments meet the contract of `olxContextGetMemInfo`.
    unsafe {
        line.value("Context", &context);
        line.value("Ptr", &ptr);
        line.value("PropName", &prop_name);
        line.value("PropSize", &prop_size);
        line.property("PropValue", prop_value, prop_name);
    }
}

pub unsafe fn x_context_get_mem_info_size(
    line: &mut Line,
    context: ol_context_handle_t,
    ptr: *const c_void,
    prop_name: ol_mem_info_t,
    prop_size_ret: *mut usize,
) {
    // SAFETY: the arguments meet the contract of `olxContextGetMemInfoSize`.
    unsafe {
        line.value("Context", &context);
        line.value("Ptr", &ptr);
        line.value("PropName", &prop_name);
        line.output("PropSizeRet", prop_size_ret);
    }
}

pub unsafe fn iterate_devices(
    line: &mut Line,
    callback: ol_device_iterate_cb_t,
    user_data: *mut c_void,
) {
    // SAFETY: the arguments meet the contract of `olIterateDevices`.
    unsafe {
        line.value("Callback", &callback.map_or(std::ptr::null(), |f| f as *const c_void));
        line.value("UserData", &user_data);
    }
}

pub unsafe fn get_device_info(
    line: &mut Line,
    device: ol_device_handle_t,
    prop_name: ol_device_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
) {
    // SAFETY: the arguments meet the contract of `olGetDeviceInfo`.
    unsafe {
        line.value("Device", &device);
        line.value("PropName", &prop_name);
        line.value("PropSize", &prop_size);
        line.property("PropValue", prop_value, prop_name);
    }
}

pub unsafe fn get_device_info_size(
    line: &mut Line,
    device: ol_device_handle_t,
    prop_name: ol_device_info_t,
    prop_size_ret: *mut usize,
) {
    // SAFETY: the arguments meet the contract of `olGetDeviceInfoSize`.
    unsafe {
        line.value("Device", &device);
        line.value("PropName", &prop_name);
        line.output("PropSizeRet", prop_size_ret);
    }
}

pub unsafe fn x_get_host_device(line: &mut Line, device: *mut ol_device_handle_t) {
    // SAFETY: the arguments meet the contract of `olxGetHostDevice`.
    unsafe {
        line.output("Device", device);
    }
}

pub unsafe fn x_sync_device(line: &mut Line, device: ol_device_handle_t) {
    // SAFETY: the arguments meet the contract of `olxSyncDevice`.
    unsafe {
        line.value("Device", &device);
    }
}

pub unsafe fn x_take_device_failure(
    line: &mut Line,
    device: ol_device_handle_t,
    kind: *mut olx_failure_kind_t,
    failure: *mut ol_result_t,
) {
    // SAFETY: the arguments meet the contract of `olxTakeDeviceFailure`.
    unsafe {
        line.value("Device", &device);
        line.output("Kind", kind);
        line.output("Failure", failure);
    }
}

pub unsafe fn x_raise_device_limit(
    line: &mut Line,
    device: ol_device_handle_t,
    limit: olx_device_limit_t,
    size: usize,
    current: *mut usize,
) {
    // SAFETY: the arguments meet the contract of `olxRaiseDeviceLimit`.
    unsafe {
        line.value("Device", &device);
        line.value("Limit", &limit);
        line.value("Size", &size);
        line.output("Current", current);
    }
}

pub unsafe fn x_can_access_peer(
    line: &mut Line,
    device: ol_device_handle_t,
    peer: ol_device_handle_t,
    can_access: *mut bool,
) {
    // SAFETY: the arguments meet the contract of `olxCanAccessPeer`.
    unsafe {
        line.value("Device", &device);
        line.value("Peer", &peer);
        line.output("CanAccess", can_access);
    }
}

pub unsafe fn x_enable_peer_access(
    line: &mut Line,
    device: ol_device_handle_t,
    peer: ol_device_handle_t,
) {
    // SAFETY: the arguments meet the contract of `olxEnablePeerAccess`.
    unsafe {
        line.value("Device", &device);
        line.value("Peer", &peer);
    }
}

pub unsafe fn create_event(
    line: &mut Line,
    queue: ol_queue_handle_t,
    event: *mut ol_event_handle_t,
) {
    // SAFETY: the arguments meet the contract of `olCreateEvent`.
    unsafe {
        line.value("Queue", &queue);
        line.output("Event", event);
    }
}

pub unsafe fn x_create_event(
    line: &mut Line,
    queue: ol_queue_handle_t,
    flags: olx_event_flags_t,
    event: *mut ol_event_handle_t,
) {
    // SAFETY: the arguments meet the contract of `olxCreateEvent`.
    unsafe {
        line.value("Queue", &queue);
        line.value("Flags", &flags);
        line.output("Event", event);
    }
}

pub unsafe fn x_get_event_elapsed_time(
    line: &mut Line,
    start_event: ol_event_handle_t,
    end_event: ol_event_handle_t,
    elapsed_time: *mut f32,
) {
    // SAFETY: the arguments meet the contract of `olxGetEventElapsedTime`.
    unsafe {
        line.value("StartEvent", &start_event);
        line.value("EndEvent", &end_event);
        line.output("ElapsedTime", elapsed_time);
    }
}

pub unsafe fn destroy_event(line: &mut Line, event: ol_event_handle_t) {
    // SAFETY: the arguments meet the contract of `olDestroyEvent`.
    unsafe {
        line.value("Event", &event);
    }
}

pub unsafe fn sync_event(line: &mut Line, event: ol_event_handle_t) {
    // SAFETY: the arguments meet the contract of `olSyncEvent`.
    unsafe {
        line.value("Event", &event);
    }
}

pub unsafe fn get_event_info(
    line: &mut Line,
    event: ol_event_handle_t,
    prop_name: ol_event_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
) {
    // SAFETY: the arguments meet the contract of `olGetEventInfo`.
    unsafe {
        line.value("Event", &event);
        line.value("PropName", &prop_name);
        line.value("PropSize", &prop_size);
        line.property("PropValue", prop_value, prop_name);
    }
}

pub unsafe fn get_event_info_size(
    line: &mut Line,
    event: ol_event_handle_t,
    prop_name: ol_event_info_t,
    prop_size_ret: *mut usize,
) {
    // SAFETY: the arguments meet the contract of `olGetEventInfoSize`.
    unsafe {
        line.value("Event", &event);
        line.value("PropName", &prop_name);
        line.output("PropSizeRet", prop_size_ret);
    }
}

pub unsafe fn x_get_device_native_handle(
    line: &mut Line,
    device: ol_device_handle_t,
    native_device: *mut u64,
    native_context: *mut *mut c_void,
) {
    // SAFETY: the arguments meet the contract of `olxGetDeviceNativeHandle`.
    unsafe {
        line.value("Device", &device);
        line.output("NativeDevice", native_device);
        line.output("NativeContext", native_context);
    }
}

pub unsafe fn x_get_queue_native_handle(
    line: &mut Line,
    queue: ol_queue_handle_t,
    native_queue: *mut *mut c_void,
) {
    // SAFETY: the arguments meet the contract of `olxGetQueueNativeHandle`.
    unsafe {
        line.value("Queue", &queue);
        line.output("NativeQueue", native_queue);
    }
}

pub unsafe fn x_get_event_native_handle(
    line: &mut Line,
    event: ol_event_handle_t,
    native_event: *mut *mut c_void,
) {
    // SAFETY: the arguments meet the contract of `olxGetEventNativeHandle`.
    unsafe {
        line.value("Event", &event);
        line.output("NativeEvent", native_event);
    }
}

pub unsafe fn x_wrap_native_queue(
    line: &mut Line,
    device: ol_device_handle_t,
    native_queue: *mut c_void,
    ownership: olx_ownership_t,
    queue: *mut ol_queue_handle_t,
) {
    // SAFETY: the arguments meet the contract of `olxWrapNativeQueue`.
    unsafe {
        line.value("Device", &device);
        line.value("NativeQueue", &native_queue);
        line.value("Ownership", &ownership);
        line.output("Queue", queue);
    }
}

pub unsafe fn x_flush_queue(line: &mut Line, queue: ol_queue_handle_t) {
    // SAFETY: the arguments meet the contract of `olxFlushQueue`.
    unsafe {
        line.value("Queue", &queue);
    }
}

pub unsafe fn x_mem_adopt(
    line: &mut Line,
    device: ol_device_handle_t,
    r#type: ol_alloc_type_t,
    ptr: *mut c_void,
    size: usize,
) {
    // SAFETY: the arguments meet the contract of `olxMemAdopt`.
    unsafe {
        line.value("Device", &device);
        line.value("Type", &r#type);
        line.value("Ptr", &ptr);
        line.value("Size", &size);
    }
}

pub unsafe fn x_mem_disown(line: &mut Line, ptr: *mut c_void) {
    // SAFETY: the arguments meet the contract of `olxMemDisown`.
    unsafe {
        line.value("Ptr", &ptr);
    }
}

pub unsafe fn x_mem_alloc_exportable(
    line: &mut Line,
    device: ol_device_handle_t,
    size: usize,
    allocation_out: *mut *mut c_void,
) {
    // SAFETY: the arguments meet the contract of `olxMemAllocExportable`.
    unsafe {
        line.value("Device", &device);
        line.value("Size", &size);
        line.output("AllocationOut", allocation_out);
    }
}

pub unsafe fn x_mem_export(
    line: &mut Line,
    ptr: *const c_void,
    descriptor: *mut c_int,
    exported_size: *mut usize,
) {
    // SAFETY: the arguments meet the contract of `olxMemExport`.
    unsafe {
        line.value("Ptr", &ptr);
        line.output("Descriptor", descriptor);
        line.output("ExportedSize", exported_size);
    }
}

pub unsafe fn x_mem_import(
    line: &mut Line,
    device: ol_device_handle_t,
    r#type: olx_external_memory_t,
    descriptor: c_int,
    size: usize,
    allocation_out: *mut *mut c_void,
) {
    // SAFETY: the arguments meet the contract of `olxMemImport`.
    unsafe {
        line.value("Device", &device);
        line.value("Type", &r#type);
        line.value("Descriptor", &descriptor);
        line.value("Size", &size);
        line.output("AllocationOut", allocation_out);
    }
}

pub unsafe fn launch_kernel(
    line: &mut Line,
    queue: ol_queue_handle_t,
    device: ol_device_handle_t,
    kernel: ol_symbol_handle_t,
    arguments_data: *const c_void,
    arguments_size: usize,
    launch_size_args: *const ol_kernel_launch_size_args_t,
) {
    // SAFETY: the arguments meet the contract of `olLaunchKernel`.
    unsafe {
        line.value("Queue", &queue);
        line.value("Device", &device);
        line.value("Kernel", &kernel);
        line.value("ArgumentsData", &arguments_data);
        line.value("ArgumentsSize", &arguments_size);
        line.input("LaunchSizeArgs", launch_size_args);
    }
}

pub unsafe fn x_launch_kernel(
    line: &mut Line,
    queue: ol_queue_handle_t,
    device: ol_device_handle_t,
    kernel: ol_symbol_handle_t,
    launch_size_args: *const ol_kernel_launch_size_args_t,
    properties: *const olx_kernel_launch_prop_t,
    num_args: usize,
    arg_ptrs: *mut *mut c_void,
    arg_sizes: *const usize,
) {
    // SAFETY: the arguments meet the contract of `olxLaunchKernel`.
    unsafe {
        line.value("Queue", &queue);
        line.value("Device", &device);
        line.value("Kernel", &kernel);
        line.input("LaunchSizeArgs", launch_size_args);
        line.value("Properties", &properties);
        line.value("NumArgs", &num_args);
        line.value("ArgPtrs", &arg_ptrs);
        line.value("ArgSizes", &arg_sizes);
    }
}

pub unsafe fn x_get_kernel_max_cooperative_group_count(
    line: &mut Line,
    device: ol_device_handle_t,
    kernel: ol_symbol_handle_t,
    launch_size_args: *const ol_kernel_launch_size_args_t,
    max_group_count: *mut u32,
) {
    // SAFETY: the arguments meet the contract of `olxGetKernelMaxCooperativeGroupCount`.
    unsafe {
        line.value("Device", &device);
        line.value("Kernel", &kernel);
        line.input("LaunchSizeArgs", launch_size_args);
        line.output("MaxGroupCount", max_group_count);
    }
}

pub unsafe fn calculate_optimal_occupancy(
    line: &mut Line,
    device: ol_device_handle_t,
    kernel: ol_symbol_handle_t,
    shared_memory: usize,
    group_size: *mut usize,
) {
    // SAFETY: the arguments meet the contract of `olCalculateOptimalOccupancy`.
    unsafe {
        line.value("Device", &device);
        line.value("Kernel", &kernel);
        line.value("SharedMemory", &shared_memory);
        line.output("GroupSize", group_size);
    }
}

pub unsafe fn mem_alloc(
    line: &mut Line,
    device: ol_device_handle_t,
    r#type: ol_alloc_type_t,
    size: usize,
    allocation_out: *mut *mut c_void,
) {
    // SAFETY: the arguments meet the contract of `olMemAlloc`.
    unsafe {
        line.value("Device", &device);
        line.value("Type", &r#type);
        line.value("Size", &size);
        line.output("AllocationOut", allocation_out);
    }
}

pub unsafe fn x_mem_alloc_aligned(
    line: &mut Line,
    device: ol_device_handle_t,
    r#type: ol_alloc_type_t,
    size: usize,
    alignment: usize,
    allocation_out: *mut *mut c_void,
) {
    // SAFETY: the arguments meet the contract of `olxMemAllocAligned`.
    unsafe {
        line.value("Device", &device);
        line.value("Type", &r#type);
        line.value("Size", &size);
        line.value("Alignment", &alignment);
        line.output("AllocationOut", allocation_out);
    }
}

pub unsafe fn mem_free(line: &mut Line, address: *mut c_void) {
    // SAFETY: the arguments meet the contract of `olMemFree`.
    unsafe {
        line.value("Address", &address);
    }
}

pub unsafe fn get_mem_info(
    line: &mut Line,
    ptr: *const c_void,
    prop_name: ol_mem_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
) {
    // SAFETY: the arguments meet the contract of `olGetMemInfo`.
    unsafe {
        line.value("Ptr", &ptr);
        line.value("PropName", &prop_name);
        line.value("PropSize", &prop_size);
        line.property("PropValue", prop_value, prop_name);
    }
}

pub unsafe fn get_mem_info_size(
    line: &mut Line,
    ptr: *const c_void,
    prop_name: ol_mem_info_t,
    prop_size_ret: *mut usize,
) {
    // SAFETY: the arguments meet the contract of `olGetMemInfoSize`.
    unsafe {
        line.value("Ptr", &ptr);
        line.value("PropName", &prop_name);
        line.output("PropSizeRet", prop_size_ret);
    }
}

pub unsafe fn mem_register(
    line: &mut Line,
    device: ol_device_handle_t,
    ptr: *mut c_void,
    size: usize,
    flags: ol_memory_register_flags_t,
    pinned_ptr: *mut *mut c_void,
) {
    // SAFETY: the arguments meet the contract of `olMemRegister`.
    unsafe {
        line.value("Device", &device);
        line.value("Ptr", &ptr);
        line.value("Size", &size);
        line.value("Flags", &flags);
        line.output("PinnedPtr", pinned_ptr);
    }
}

pub unsafe fn mem_unregister(line: &mut Line, device: ol_device_handle_t, ptr: *mut c_void) {
    // SAFETY: the arguments meet the contract of `olMemUnregister`.
    unsafe {
        line.value("Device", &device);
        line.value("Ptr", &ptr);
    }
}

pub unsafe fn x_mem_register(
    line: &mut Line,
    device: ol_device_handle_t,
    ptr: *mut c_void,
    size: usize,
    flags: ol_memory_register_flags_t,
    pinned_ptr: *mut *mut c_void,
) {
    // SAFETY: the arguments meet the contract of `olxMemRegister`.
    unsafe {
        line.value("Device", &device);
        line.value("Ptr", &ptr);
        line.value("Size", &size);
        line.value("Flags", &flags);
        line.output("PinnedPtr", pinned_ptr);
    }
}

pub unsafe fn x_mem_unregister(
    line: &mut Line,
    device: ol_device_handle_t,
    ptr: *mut c_void,
    flags: ol_memory_register_flags_t,
) {
    // SAFETY: the arguments meet the contract of `olxMemUnregister`.
    unsafe {
        line.value("Device", &device);
        line.value("Ptr", &ptr);
        line.value("Flags", &flags);
    }
}

pub unsafe fn x_mem_is_accessible(
    line: &mut Line,
    device: ol_device_handle_t,
    ptr: *const c_void,
    size: usize,
    accessible: *mut bool,
) {
    // SAFETY: the arguments meet the contract of `olxMemIsAccessible`.
    unsafe {
        line.value("Device", &device);
        line.value("Ptr", &ptr);
        line.value("Size", &size);
        line.output("Accessible", accessible);
    }
}

pub unsafe fn x_get_address_info(
    line: &mut Line,
    ptr: *const c_void,
    info: *mut olx_address_info_t,
) {
    // SAFETY: the arguments meet the contract of `olxGetAddressInfo`.
    unsafe {
        line.value("Ptr", &ptr);
        line.output("Info", info);
    }
}

pub unsafe fn x_iterate_platforms(
    line: &mut Line,
    callback: olx_platform_iterate_cb_t,
    user_data: *mut c_void,
) {
    // SAFETY: the arguments meet the contract of `olxIteratePlatforms`.
    unsafe {
        line.value("Callback", &callback.map_or(std::ptr::null(), |f| f as *const c_void));
        line.value("UserData", &user_data);
    }
}

pub unsafe fn get_platform_info(
    line: &mut Line,
    platform: ol_platform_handle_t,
    prop_name: ol_platform_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
) {
    // SAFETY: the arguments meet the contract of `olGetPlatformInfo`.
    unsafe {
        line.value("Platform", &platform);
        line.value("PropName", &prop_name);
        line.value("PropSize", &prop_size);
        line.property("PropValue", prop_value, prop_name);
    }
}

pub unsafe fn get_platform_info_size(
    line: &mut Line,
    platform: ol_platform_handle_t,
    prop_name: ol_platform_info_t,
    prop_size_ret: *mut usize,
) {
    // SAFETY: the arguments meet the contract of `olGetPlatformInfoSize`.
    unsafe {
        line.value("Platform", &platform);
        line.value("PropName", &prop_name);
        line.output("PropSizeRet", prop_size_ret);
    }
}

pub unsafe fn x_platform_register_rpc_callback(
    line: &mut Line,
    platform: ol_platform_handle_t,
    callback: olx_platform_rpc_cb_t,
) {
    // SAFETY: the arguments meet the contract of `olxPlatformRegisterRPCCallback`.
    unsafe {
        line.value("Platform", &platform);
        line.value("Callback", &callback.map_or(std::ptr::null(), |f| f as *const c_void));
    }
}

pub unsafe fn create_program(
    line: &mut Line,
    device: ol_device_handle_t,
    prog_data: *const c_void,
    prog_data_size: usize,
    program: *mut ol_program_handle_t,
) {
    // SAFETY: the arguments meet the contract of `olCreateProgram`.
    unsafe {
        line.value("Device", &device);
        line.value("ProgData", &prog_data);
        line.value("ProgDataSize", &prog_data_size);
        line.output("Program", program);
    }
}

pub unsafe fn is_valid_binary(
    line: &mut Line,
    device: ol_device_handle_t,
    prog_data: *const c_void,
    prog_data_size: usize,
    valid: *mut bool,
) {
    // SAFETY: the arguments meet the contract of `olIsValidBinary`.
    unsafe {
        line.value("Device", &device);
        line.value("ProgData", &prog_data);
        line.value("ProgDataSize", &prog_data_size);
        line.output("Valid", valid);
    }
}

pub unsafe fn destroy_program(line: &mut Line, program: ol_program_handle_t) {
    // SAFETY: the arguments meet the contract of `olDestroyProgram`.
    unsafe {
        line.value("Program", &program);
    }
}

pub unsafe fn get_symbol(
    line: &mut Line,
    program: ol_program_handle_t,
    name: *const c_char,
    kind: ol_symbol_kind_t,
    symbol: *mut ol_symbol_handle_t,
) {
    // SAFETY: the arguments meet the contract of `olGetSymbol`.
    unsafe {
        line.value("Program", &program);
        line.value("Name", &crate::trace::Text(name));
        line.value("Kind", &kind);
        line.output("Symbol", symbol);
    }
}

pub unsafe fn x_iterate_symbols(
    line: &mut Line,
    program: ol_program_handle_t,
    callback: olx_symbol_iterate_cb_t,
    user_data: *mut c_void,
) {
    // SAFETY: the arguments meet the contract of `olxIterateSymbols`.
    unsafe {
        line.value("Program", &program);
        line.value("Callback", &callback.map_or(std::ptr::null(), |f| f as *const c_void));
        line.value("UserData", &user_data);
    }
}

pub unsafe fn x_iterate_symbols_of_kind(
    line: &mut Line,
    program: ol_program_handle_t,
    kind: ol_symbol_kind_t,
    callback: olx_symbol_iterate_cb_t,
    user_data: *mut c_void,
) {
    // SAFETY: the arguments meet the contract of `olxIterateSymbolsOfKind`.
    unsafe {
        line.value("Program", &program);
        line.value("Kind", &kind);
        line.value("Callback", &callback.map_or(std::ptr::null(), |f| f as *const c_void));
        line.value("UserData", &user_data);
    }
}

pub unsafe fn get_symbol_info(
    line: &mut Line,
    symbol: ol_symbol_handle_t,
    prop_name: ol_symbol_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
) {
    // SAFETY: the arguments meet the contract of `olGetSymbolInfo`.
    unsafe {
        line.value("Symbol", &symbol);
        line.value("PropName", &prop_name);
        line.value("PropSize", &prop_size);
        line.property("PropValue", prop_value, prop_name);
    }
}

pub unsafe fn get_symbol_info_size(
    line: &mut Line,
    symbol: ol_symbol_handle_t,
    prop_name: ol_symbol_info_t,
    prop_size_ret: *mut usize,
) {
    // SAFETY: the arguments meet the contract of `olGetSymbolInfoSize`.
    unsafe {
        line.value("Symbol", &symbol);
        line.value("PropName", &prop_name);
        line.output("PropSizeRet", prop_size_ret);
    }
}

pub unsafe fn create_queue(
    line: &mut Line,
    device: ol_device_handle_t,
    queue: *mut ol_queue_handle_t,
) {
    // SAFETY: the arguments meet the contract of `olCreateQueue`.
    unsafe {
        line.value("Device", &device);
        line.output("Queue", queue);
    }
}

pub unsafe fn destroy_queue(line: &mut Line, queue: ol_queue_handle_t) {
    // SAFETY: the arguments meet the contract of `olDestroyQueue`.
    unsafe {
        line.value("Queue", &queue);
    }
}

pub unsafe fn sync_queue(line: &mut Line, queue: ol_queue_handle_t) {
    // SAFETY: the arguments meet the contract of `olSyncQueue`.
    unsafe {
        line.value("Queue", &queue);
    }
}

pub unsafe fn wait_events(
    line: &mut Line,
    queue: ol_queue_handle_t,
    events: *mut ol_event_handle_t,
    num_events: usize,
) {
    // SAFETY: the arguments meet the contract of `olWaitEvents`.
    unsafe {
        line.value("Queue", &queue);
        line.value("Events", &events);
        line.value("NumEvents", &num_events);
    }
}

pub unsafe fn launch_host_function(
    line: &mut Line,
    queue: ol_queue_handle_t,
    callback: ol_host_function_cb_t,
    user_data: *mut c_void,
) {
    // SAFETY: the arguments meet the contract of `olLaunchHostFunction`.
    unsafe {
        line.value("Queue", &queue);
        line.value("Callback", &callback.map_or(std::ptr::null(), |f| f as *const c_void));
        line.value("UserData", &user_data);
    }
}

pub unsafe fn get_queue_info(
    line: &mut Line,
    queue: ol_queue_handle_t,
    prop_name: ol_queue_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
) {
    // SAFETY: the arguments meet the contract of `olGetQueueInfo`.
    unsafe {
        line.value("Queue", &queue);
        line.value("PropName", &prop_name);
        line.value("PropSize", &prop_size);
        line.property("PropValue", prop_value, prop_name);
    }
}

pub unsafe fn get_queue_info_size(
    line: &mut Line,
    queue: ol_queue_handle_t,
    prop_name: ol_queue_info_t,
    prop_size_ret: *mut usize,
) {
    // SAFETY: the arguments meet the contract of `olGetQueueInfoSize`.
    unsafe {
        line.value("Queue", &queue);
        line.value("PropName", &prop_name);
        line.output("PropSizeRet", prop_size_ret);
    }
}

pub unsafe fn x_query_queue(
    line: &mut Line,
    queue: ol_queue_handle_t,
    is_queue_work_completed: *mut bool,
) {
    // SAFETY: the arguments meet the contract of `olxQueryQueue`.
    unsafe {
        line.value("Queue", &queue);
        line.output("IsQueueWorkCompleted", is_queue_work_completed);
    }
}

pub unsafe fn x_subscribe(
    line: &mut Line,
    phases: olx_tool_phases_t,
    callback: olx_tool_cb_t,
    user_data: *mut c_void,
    subscription: *mut olx_subscription_handle_t,
) {
    // SAFETY: the arguments meet the contract of `olxSubscribe`.
    unsafe {
        line.value("Phases", &phases);
        line.value("Callback", &callback.map_or(std::ptr::null(), |f| f as *const c_void));
        line.value("UserData", &user_data);
        line.output("Subscription", subscription);
    }
}

pub unsafe fn x_unsubscribe(line: &mut Line, subscription: olx_subscription_handle_t) {
    // SAFETY: the arguments meet the contract of `olxUnsubscribe`.
    unsafe {
        line.value("Subscription", &subscription);
    }
}

pub unsafe fn x_report_range(line: &mut Line, name: *const c_char, start_time: u64) {
    // SAFETY: the arguments meet the contract of `olxReportRange`.
    unsafe {
        line.value("Name", &crate::trace::Text(name));
        line.value("StartTime", &start_time);
    }
}

pub unsafe fn memcpy(
    line: &mut Line,
    queue: ol_queue_handle_t,
    dst_ptr: *mut c_void,
    dst_device: ol_device_handle_t,
    src_ptr: *const c_void,
    src_device: ol_device_handle_t,
    size: usize,
) {
    // SAFETY: the arguments meet the contract of `olMemcpy`.
    unsafe {
        line.value("Queue", &queue);
        line.value("DstPtr", &dst_ptr);
        line.value("DstDevice", &dst_device);
        line.value("SrcPtr", &src_ptr);
        line.value("SrcDevice", &src_device);
        line.value("Size", &size);
    }
}

pub unsafe fn x_memcpy_between(
    line: &mut Line,
    queue: ol_queue_handle_t,
    dst_ptr: *mut c_void,
    dst_device: ol_device_handle_t,
    src_ptr: *const c_void,
    src_device: ol_device_handle_t,
    size: usize,
) {
    // SAFETY: the arguments meet the contract of `olxMemcpyBetween`.
    unsafe {
        line.value("Queue", &queue);
        line.value("DstPtr", &dst_ptr);
        line.value("DstDevice", &dst_device);
        line.value("SrcPtr", &src_ptr);
        line.value("SrcDevice", &src_device);
        line.value("Size", &size);
    }
}

pub unsafe fn mem_fill(
    line: &mut Line,
    queue: ol_queue_handle_t,
    ptr: *mut c_void,
    pattern_size: usize,
    pattern_ptr: *const c_void,
    fill_size: usize,
) {
    // SAFETY: the arguments meet the contract of `olMemFill`.
    unsafe {
        line.value("Queue", &queue);
        line.value("Ptr", &ptr);
        line.value("PatternSize", &pattern_size);
        line.value("PatternPtr", &pattern_ptr);
        line.value("FillSize", &fill_size);
    }
}

pub unsafe fn x_memcpy(
    line: &mut Line,
    queue: ol_queue_handle_t,
    dst_ptr: *mut c_void,
    src_ptr: *const c_void,
    size: usize,
) {
    // SAFETY: the arguments meet the contract of `olxMemcpy`.
    unsafe {
        line.value("Queue", &queue);
        line.value("DstPtr", &dst_ptr);
        line.value("SrcPtr", &src_ptr);
        line.value("Size", &size);
    }
}

pub unsafe fn x_memcpy_3d(
    line: &mut Line,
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
) {
    // SAFETY: the arguments meet the contract of `olxMemcpy3D`.
    unsafe {
        line.value("Queue", &queue);
        line.value("DstPtr", &dst_ptr);
        line.value("DstRowPitch", &dst_row_pitch);
        line.value("DstSlicePitch", &dst_slice_pitch);
        line.value("SrcPtr", &src_ptr);
        line.value("SrcRowPitch", &src_row_pitch);
        line.value("SrcSlicePitch", &src_slice_pitch);
        line.value("RowSize", &row_size);
        line.value("NumRows", &num_rows);
        line.value("NumSlices", &num_slices);
    }
}

pub unsafe fn x_mem_prefetch(
    line: &mut Line,
    queue: ol_queue_handle_t,
    count: usize,
    mems: *mut *const c_void,
    sizes: *const usize,
    flags: olx_mem_migration_flags_t,
) {
    // SAFETY: the arguments meet the contract of `olxMemPrefetch`.
    unsafe {
        line.value("Queue", &queue);
        line.value("Count", &count);
        line.value("Mems", &mems);
        line.value("Sizes", &sizes);
        line.value("Flags", &flags);
    }
}
