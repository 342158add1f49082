//! Finding devices.

use crate::sys::*;
use crate::{ErrorKind, Result, ol};
use std::sync::Arc;

/// Something that holds memory and runs kernels. A clone names the same device.
#[derive(Clone, Debug)]
pub struct Device {
    pub(crate) handle: ol::Device,
    _runtime: Arc<Runtime>,
}

/// One count of `olInit`.
#[derive(Debug)]
struct Runtime;

impl Drop for Runtime {
    fn drop(&mut self) {
        // In a host function the last one is refused, which only leaves the runtime started.
        let _ = ol::shut_down();
    }
}

/// What a device is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DeviceKind {
    /// A GPU.
    Gpu,
    /// CPU cores that run GPU kernels.
    Cpu,
}

impl Device {
    /// The GPUs and then the CPU device, unless `OFFLOAD_DEVICES` chooses otherwise. The C API's
    /// host device is left out, since slices stand for host memory.
    pub fn all() -> Result<Vec<Self>> {
        let runtime = ol::init().map(|()| Arc::new(Runtime))?;
        let device = |handle| Self { handle, _runtime: runtime.clone() };
        Ok(ol::Device::all()?.into_iter().map(device).collect())
    }

    /// The first of [`all`](Self::all) that an image suits.
    pub fn for_image(image: &[u8]) -> Result<Self> {
        let mut others = Vec::new();
        for device in Self::all()? {
            if device.accepts(image)? {
                return Ok(device);
            }
            others.push(device.handle.describe());
        }
        let message = format!("Device::for_image: the image suits none of the devices {others:?}");
        Err(ol::error(ErrorKind::InvalidImage, message))
    }

    /// Whether an image was built for this device, or can be compiled for it. It is not loaded.
    pub fn accepts(&self, image: &[u8]) -> Result<bool> {
        self.handle.accepts(image)
    }

    /// What it is.
    pub fn kind(&self) -> Result<DeviceKind> {
        let kind = ol_device_type_t(self.handle.property(OL_DEVICE_INFO_TYPE)?);
        Ok(if kind == OL_DEVICE_TYPE_GPU { DeviceKind::Gpu } else { DeviceKind::Cpu })
    }

    /// A short name.
    pub fn name(&self) -> Result<String> {
        self.handle.text(OL_DEVICE_INFO_NAME)
    }

    /// The instruction set of its kernels, such as `avx2` or `sm_90`.
    pub fn architecture(&self) -> Result<String> {
        self.handle.text(OLX_DEVICE_INFO_ARCHITECTURE)
    }

    /// A GPU's multiprocessors, or a CPU's worker threads.
    pub fn compute_units(&self) -> Result<u32> {
        self.handle.property(OL_DEVICE_INFO_NUM_COMPUTE_UNITS)
    }

    /// Its memory in bytes.
    pub fn memory_size(&self) -> Result<u64> {
        self.handle.property(OL_DEVICE_INFO_GLOBAL_MEM_SIZE)
    }

    /// Its handle in the C API.
    pub fn as_raw(&self) -> ol_device_handle_t {
        self.handle.raw()
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        self.handle == other.handle
    }
}

impl Eq for Device {}
