//! The backend for NVIDIA GPUs, over the CUDA driver API.
//!
//! The driver is opened at run time, so nothing of NVIDIA's is needed to build this or to run it on
//! a machine without a GPU. Each device works in its primary context, which it shares with the CUDA
//! runtime and every library built on that. What is not particular to CUDA, such as ordering host
//! functions with device work, is in `offload-gpu`. See `docs/maintainers/cuda.md`.

mod clock;
mod context;
mod copy;
mod device;
mod driver;
mod foreign;
mod info;
mod kernel;
mod limits;
mod memory;
mod pin;
mod program;
mod shared;
mod stream;
mod strided;

use device::CudaDevice;
use driver::Driver;
use limits::Setting;
use offload_hal::{Backend, Device, Family, Platform, PlatformInfo, Result};
use pin::PinTable;
use std::sync::Arc;

/// The backend.
pub static BACKEND: Backend = Backend { families: &[FAMILY], start };

const FAMILY: Family = Family {
    id: offload_sys::OL_PLATFORM_BACKEND_CUDA.0,
    names: &["cuda", "gpu"],
    runtime_name: "cuda_driver",
};

/// With no driver or no device, its one platform says why.
fn start() -> Result<Vec<Platform>> {
    let mut info = PlatformInfo {
        family: &FAMILY,
        name: "CUDA".into(),
        vendor: info::VENDOR.into(),
        version: "none".into(),
        absence: String::new(),
    };
    let found = match Driver::open() {
        Ok(driver) => {
            info.version = driver.version.to_string();
            find_devices(Arc::new(driver), &Setting::from_environment()?)
        }
        Err(reason) => Err(reason),
    };
    let devices = found.unwrap_or_else(|reason| {
        info.absence = reason;
        Vec::new()
    });
    Ok(vec![Platform { info, devices }])
}

/// All of the devices or none: leaving one out would give the others the wrong numbers.
fn find_devices(
    driver: Arc<Driver>,
    limits: &[Setting],
) -> std::result::Result<Vec<Arc<dyn Device>>, String> {
    let mut count = 0;
    // SAFETY: the driver writes one integer.
    unsafe { driver.cuDeviceGetCount(&mut count) }.map_err(|failure| driver.explain(failure))?;
    if count == 0 {
        return Err("the NVIDIA driver reports no devices".into());
    }
    let pins = Arc::new(PinTable::default());
    let device = |ordinal| match CudaDevice::new(&driver, ordinal, &pins, limits) {
        Ok(device) => Ok(Arc::new(device) as Arc<dyn Device>),
        Err(failure) => Err(format!("device {ordinal}: {}", driver.explain(failure))),
    };
    (0..count).map(device).collect()
}
