//! The record from which LLVM's device runtime learns about its device.

use super::Loaded;
use crate::device::Device;
use crate::report::{Result, error, setting};
use crate::{loader, runtime};
use offload_sys::*;
use std::ffi::{CStr, c_int, c_void};
use std::mem::transmute;

#[repr(C)]
struct Environment {
    debug: u32,
    device_count: u32,
    device_number: u32,
    dynamic_shared_bytes: u32,
    clock_hz: u64,
    indirect_table: usize,
    indirect_count: usize,
    /// How many warps can be resident at once. The device runtime sizes its tables by this.
    hardware_parallelism: u64,
}

/// The rate of NVIDIA's timer, and of the CPU's.
const NANOSECONDS: u64 = 1_000_000_000;

const HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU: c_int = 0xa00a;
const HSA_AMD_AGENT_INFO_TIMESTAMP_FREQUENCY: c_int = 0xa016;
const CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR: c_int = 39;

/// A function of the driver that liboffload has opened.
fn driver_function(library: &CStr, name: &CStr) -> Result<usize> {
    loader::symbol(Some(library), name).ok_or_else(|| error!("{library:?} has no {name:?}"))
}

impl Device {
    /// Fills in the record, if the image has one.
    pub(super) fn configure(&self, loaded: &mut Loaded) -> Result {
        let Ok((address, _)) = loaded.program.variable(c"__omp_rtl_device_environment") else {
            return Ok(());
        };
        if !loaded.indirect.is_empty() {
            let table = self.pool.allocate(size_of_val(&*loaded.indirect))?;
            loaded.indirect_table = Some(table);
            self.write(table, &loaded.indirect)?;
        }
        let (clock_hz, warps_per_unit) = match self.backend {
            // A driver from before this query leaves the rate 0, as with LLVM's library.
            OL_PLATFORM_BACKEND_AMDGPU => (
                self.agent_info(HSA_AMD_AGENT_INFO_TIMESTAMP_FREQUENCY).unwrap_or(0),
                self.agent_info(HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU)?,
            ),
            OL_PLATFORM_BACKEND_CUDA => {
                let threads =
                    self.cuda_attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)?;
                let warp: u32 = self.handle.property(OLX_DEVICE_INFO_WARP_SIZE)?;
                (NANOSECONDS, (threads / warp.max(1)).into())
            }
            _ => (NANOSECONDS, 1),
        };
        let units: u32 = self.handle.property(OL_DEVICE_INFO_NUM_COMPUTE_UNITS)?;
        let environment = Environment {
            debug: setting("LIBOMPTARGET_DEVICE_RTL_DEBUG").unwrap_or(0) as u32,
            device_count: runtime::runtime().device_count() as u32,
            device_number: self.number as u32,
            dynamic_shared_bytes: self.limits.dynamic_shared_bytes,
            clock_hz,
            indirect_table: loaded.indirect_table.unwrap_or(0),
            indirect_count: loaded.indirect.len(),
            hardware_parallelism: u64::from(units) * warps_per_unit,
        };
        self.write(address, &[environment])
    }

    /// An attribute of this HSA agent that has 32 or 64 bits.
    fn agent_info(&self, attribute: c_int) -> Result<u64> {
        type Query = unsafe extern "C" fn(usize, c_int, *mut c_void) -> c_int;
        let query = driver_function(c"libhsa-runtime64.so.1", c"hsa_agent_get_info")?;
        let ((agent, _), mut value) = (self.handle.native()?, 0u64);
        // SAFETY: that is the function's type, and the output has room for the attribute.
        match unsafe { transmute::<usize, Query>(query)(agent, attribute, (&raw mut value).cast()) }
        {
            0 => Ok(value),
            status => Err(error!("hsa_agent_get_info of {attribute:#x} gave status {status:#x}")),
        }
    }

    fn cuda_attribute(&self, attribute: c_int) -> Result<u32> {
        type Query = unsafe extern "C" fn(&mut u32, c_int, c_int) -> c_int;
        let query = driver_function(c"libcuda.so.1", c"cuDeviceGetAttribute")?;
        let ((device, _), mut value) = (self.handle.native()?, 0);
        // SAFETY: that is the function's type.
        match unsafe { transmute::<usize, Query>(query)(&mut value, attribute, device as c_int) } {
            0 => Ok(value),
            status => Err(error!("cuDeviceGetAttribute of {attribute} gave status {status}")),
        }
    }
}
