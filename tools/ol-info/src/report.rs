//! What there is to say about the machine. Scripts rely on these keys, so only add to them.

use crate::query::{self, Result, check, collect};
use offload_sys::*;
use serde_json::{Value, json};

pub fn gather() -> Result<Value> {
    // SAFETY: it has no preconditions.
    check(unsafe { olInit() })?;
    let devices = collect(olIterateDevices)?;
    let platforms = collect(olxIteratePlatforms)?.into_iter().map(|it| platform(it, &devices));
    let report = json!({ "platforms": platforms.collect::<Result<Vec<_>>>()? });
    // SAFETY: it has no preconditions.
    check(unsafe { olShutDown() })?;
    Ok(report)
}

fn platform(handle: ol_platform_handle_t, all_devices: &[ol_device_handle_t]) -> Result<Value> {
    let mut devices = Vec::new();
    for (index, &candidate) in all_devices.iter().enumerate() {
        if query::device(candidate).get::<usize>(OL_DEVICE_INFO_PLATFORM)? == handle.addr() {
            devices.push(device(index, candidate)?);
        }
    }
    let platform = query::platform(handle);
    let backend = ol_platform_backend_t(platform.get(OL_PLATFORM_INFO_BACKEND)?);
    let reason = platform.text(OLX_PLATFORM_INFO_ABSENCE_REASON)?;
    Ok(json!({
        "name": platform.text(OL_PLATFORM_INFO_NAME)?,
        "vendor": platform.text(OL_PLATFORM_INFO_VENDOR_NAME)?,
        "version": platform.text(OL_PLATFORM_INFO_VERSION)?,
        "backend": short_name(backend.name(), "_BACKEND_"),
        "absence_reason": (!reason.is_empty()).then_some(reason),
        "devices": devices,
    }))
}

fn device(index: usize, handle: ol_device_handle_t) -> Result<Value> {
    let device = query::device(handle);
    let kind = ol_device_type_t(device.get(OL_DEVICE_INFO_TYPE)?);
    Ok(json!({
        "index": index,
        "name": device.text(OL_DEVICE_INFO_NAME)?,
        "type": short_name(kind.name(), "_TYPE_"),
        "uid": device.text(OL_DEVICE_INFO_UID)?,
        "vendor": device.text(OL_DEVICE_INFO_VENDOR)?,
        "vendor_id": device.get::<u32>(OL_DEVICE_INFO_VENDOR_ID)?,
        "driver_version": device.text(OL_DEVICE_INFO_DRIVER_VERSION)?,
        "architecture": device.text(OLX_DEVICE_INFO_ARCHITECTURE)?,
        "compute_units": device.get::<u32>(OL_DEVICE_INFO_NUM_COMPUTE_UNITS)?,
        "clock_mhz": device.get::<u32>(OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY)?,
        "memory_bytes": device.get::<u64>(OL_DEVICE_INFO_GLOBAL_MEM_SIZE)?,
        "max_allocation_bytes": device.get::<u64>(OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE)?,
        "shared_memory_bytes": device.get::<u64>(OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE)?,
        "warp_size": device.get::<u32>(OLX_DEVICE_INFO_WARP_SIZE)?,
        "max_group_threads": device.get::<u32>(OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE)?,
        "max_group": device.get::<[u32; 3]>(OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION)?,
        "max_grid": device.get::<[u32; 3]>(OLX_DEVICE_INFO_MAX_GROUPS_PER_DIMENSION)?,
        "float_vector_width": device.get::<u32>(OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_FLOAT)?,
    }))
}

/// `OL_DEVICE_TYPE_CPU` gives `cpu`.
fn short_name(name: Option<&str>, after: &str) -> String {
    name.and_then(|name| name.split_once(after)).map_or("unknown", |parts| parts.1).to_lowercase()
}
