//! The facts about a device, none of which needs a context.

use crate::driver::ffi::*;
use crate::driver::{Driver, Outcome};
use offload_hal::{DeviceInfo, DeviceKind, VectorWidths};
use std::ffi::{CStr, c_int};

pub(crate) const VENDOR: &str = "NVIDIA";
const PCI_VENDOR_ID: u32 = 0x10de;
/// The first architecture with half-precision arithmetic.
const FIRST_WITH_HALF: u32 = 53;

pub(crate) struct Facts {
    pub(crate) info: DeviceInfo,
    /// The compute capability, such as 90.
    pub(crate) sm: u32,
    /// The shared memory that a group gets without its kernel opting in to more.
    pub(crate) default_shared_bytes: usize,
    pub(crate) has_managed_memory: bool,
    pub(crate) can_prefetch: bool,
    /// Whether it has virtual memory that file descriptors can stand for.
    pub(crate) can_share: bool,
    /// The longest step between the rows of a strided copy.
    pub(crate) max_pitch: usize,
    /// Whether kernels find registered memory at the host's address for it.
    pub(crate) pins_in_place: bool,
}

pub(crate) fn read(cu: &Driver, device: CUdevice) -> Outcome<Facts> {
    let get = |attribute| {
        let mut value = 0;
        // SAFETY: the driver writes one integer.
        unsafe { cu.cuDeviceGetAttribute(&mut value, attribute, device) }.map(|()| value as u32)
    };
    let (mut name, mut uuid, mut memory) = ([0u8; 256], [0u8; 16], 0);
    // SAFETY: each call gets room for what it writes. The name's last byte stays a NUL.
    unsafe {
        cu.cuDeviceGetName(name.as_mut_ptr().cast(), name.len() as c_int - 1, device)?;
        cu.cuDeviceGetUuid_v2((&raw mut uuid).cast(), device)?;
        cu.cuDeviceTotalMem_v2(&mut memory, device)?;
    }
    let name = CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into_owned();
    let sm = get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)? * 10
        + get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
    let has_half = sm >= FIRST_WITH_HALF;
    let default_shared_bytes = get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)? as usize;
    let opt_in_shared_bytes = get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)? as usize;

    let info = DeviceInfo {
        kind: DeviceKind::Gpu,
        product_name: name.clone(),
        name,
        uid: uid(uuid),
        uuid,
        vendor: VENDOR.into(),
        vendor_id: PCI_VENDOR_ID,
        driver_version: cu.version.to_string(),
        architecture: format!("sm_{sm}"),
        compute_units: get(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
        clock_mhz: get(CU_DEVICE_ATTRIBUTE_CLOCK_RATE)? / 1000,
        memory_clock_mhz: get(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE)? / 1000,
        memory_bus_bits: get(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH)?,
        cache_bytes: get(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)?.into(),
        pci_address: get(CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID)? << 16
            | get(CU_DEVICE_ATTRIBUTE_PCI_BUS_ID)? << 8
            | get(CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID)? << 3,
        max_unit_threads: get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)?,
        warp_size: get(CU_DEVICE_ATTRIBUTE_WARP_SIZE)?,
        max_group_threads: get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
        max_group: [
            get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X)?,
            get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y)?,
            get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)?,
        ],
        max_grid: [
            get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X)?,
            get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y)?,
            get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)?,
        ],
        max_shared_bytes: opt_in_shared_bytes.max(default_shared_bytes),
        memory_bytes: memory as u64,
        max_allocation_bytes: memory as u64,
        shares_host_memory: false,
        has_half,
        has_cooperative_launch: get(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH)? != 0,
        vector_widths: VectorWidths {
            char: 1,
            short: 1,
            int: 1,
            long: 1,
            float: 1,
            double: 1,
            half: if has_half { 2 } else { 0 },
        },
    };
    Ok(Facts {
        info,
        sm,
        default_shared_bytes,
        has_managed_memory: get(CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY)? != 0,
        can_prefetch: get(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS)? != 0,
        can_share: get(CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED)? != 0
            && get(CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED)? != 0,
        max_pitch: get(CU_DEVICE_ATTRIBUTE_MAX_PITCH)? as usize,
        pins_in_place: get(CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM)? != 0,
    })
}

/// The UUID as `nvidia-smi` prints it and `CUDA_VISIBLE_DEVICES` takes it.
fn uid(uuid: [u8; 16]) -> String {
    let hex = format!("{:032x}", u128::from_be_bytes(uuid));
    format!("GPU-{}-{}-{}-{}-{}", &hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..])
}
