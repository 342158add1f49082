//! Finding devices.

use crate::error::{Error, ErrorKind, Result, check};
use crate::runtime::{Handle, Runtime, output, property};
use crate::sys::*;
use std::ffi::c_void;
use std::sync::Arc;

/// Something that holds memory and runs kernels. A clone names the same device.
#[derive(Clone, Debug)]
pub struct Device {
    handle: Handle<ol_device_handle_t>,
    _runtime: Arc<Runtime>,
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
        unsafe extern "C" fn push(device: ol_device_handle_t, list: *mut c_void) -> bool {
            // SAFETY: `all` passes its vector.
            unsafe { &mut *list.cast::<Vec<ol_device_handle_t>>() }.push(device);
            true
        }
        let runtime = Arc::new(Runtime::start()?);
        let mut handles = Vec::<ol_device_handle_t>::new();
        // SAFETY: the callback and its data match.
        check(unsafe { olIterateDevices(Some(push), (&raw mut handles).cast()) })?;
        // SAFETY: the call writes the handle.
        let host = unsafe { output(|host| olxGetHostDevice(host)) }?;
        let devices = handles.into_iter().filter(|&handle| handle != host);
        Ok(devices.map(|it| Self { handle: Handle(it), _runtime: runtime.clone() }).collect())
    }

    /// The first of [`all`](Self::all) that an image suits.
    pub fn for_image(image: &[u8]) -> Result<Self> {
        let mut others = Vec::new();
        for device in Self::all()? {
            if device.accepts(image)? {
                return Ok(device);
            }
            others.push(format!("{} ({})", device.name()?, device.architecture()?));
        }
        let message = format!("Device::for_image: the image suits none of the devices {others:?}");
        Err(Error::new(ErrorKind::InvalidImage, message))
    }

    /// Whether an image was built for this device. It is not loaded.
    pub fn accepts(&self, image: &[u8]) -> Result<bool> {
        let (device, bytes) = (self.as_raw(), image.as_ptr().cast());
        // SAFETY: the call reads the slice and writes the answer.
        unsafe { output(|valid| olIsValidBinary(device, bytes, image.len(), valid)) }
    }

    /// What it is.
    pub fn kind(&self) -> Result<DeviceKind> {
        // SAFETY: this is the property's type.
        let kind: ol_device_type_t =
            unsafe { property(olGetDeviceInfo, self.as_raw(), OL_DEVICE_INFO_TYPE) }?;
        Ok(if kind == OL_DEVICE_TYPE_GPU { DeviceKind::Gpu } else { DeviceKind::Cpu })
    }

    /// A short name.
    pub fn name(&self) -> Result<String> {
        self.text(OL_DEVICE_INFO_NAME)
    }

    /// The instruction set of its kernels, such as `avx2` or `sm_90`.
    pub fn architecture(&self) -> Result<String> {
        self.text(OLX_DEVICE_INFO_ARCHITECTURE)
    }

    /// A GPU's multiprocessors, or a CPU's worker threads.
    pub fn compute_units(&self) -> Result<u32> {
        // SAFETY: this is the property's type.
        unsafe { property(olGetDeviceInfo, self.as_raw(), OL_DEVICE_INFO_NUM_COMPUTE_UNITS) }
    }

    /// Its memory in bytes.
    pub fn memory_size(&self) -> Result<u64> {
        // SAFETY: this is the property's type.
        unsafe { property(olGetDeviceInfo, self.as_raw(), OL_DEVICE_INFO_GLOBAL_MEM_SIZE) }
    }

    /// Its handle in the C API.
    pub fn as_raw(&self) -> ol_device_handle_t {
        self.handle.0
    }

    fn text(&self, name: ol_device_info_t) -> Result<String> {
        // SAFETY: the call writes the size.
        let size = unsafe { output(|size| olGetDeviceInfoSize(self.as_raw(), name, size)) }?;
        let mut bytes = vec![0u8; size];
        // SAFETY: the vector has `size` bytes.
        check(unsafe { olGetDeviceInfo(self.as_raw(), name, size, bytes.as_mut_ptr().cast()) })?;
        bytes.pop();
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        self.handle == other.handle
    }
}

impl Eq for Device {}
