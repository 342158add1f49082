//! The backend for AMD GPUs, over ROCr, AMD's HSA runtime.
//!
//! The runtime is opened at run time, so nothing of ROCm is needed to build this or to run it on a
//! machine without a GPU. HSA has no streams: kernels go into rings of packets, copies go to other
//! engines, and only signals order the two. [`track`] makes an in-order stream of them, and
//! `offload-gpu` makes a queue of that. See `docs/maintainers/hsa.md`.

mod agents;
mod clock;
mod copier;
mod copy;
mod device;
mod fault;
mod foreign;
mod gpu;
mod info;
mod kernel;
mod memory;
mod output;
mod pin;
mod program;
mod ring;
mod runtime;
mod shared;
mod signal;
mod slab;
mod stream;
mod strided;
mod track;

use agents::Agents;
use device::HsaDevice;
use offload_hal::{Backend, Device, Family, Platform, PlatformInfo, Result};
use pin::PinTable;
use runtime::Runtime;
use std::sync::Arc;

/// The backend.
pub static BACKEND: Backend = Backend { families: &[FAMILY], start };

const FAMILY: Family = Family {
    id: offload_sys::OL_PLATFORM_BACKEND_AMDGPU.0,
    names: &["hsa", "gpu"],
    runtime_name: "hsa",
};

/// With no runtime or no device, its one platform says why.
fn start() -> Result<Vec<Platform>> {
    let mut info = PlatformInfo {
        family: &FAMILY,
        name: "AMDGPU".into(),
        vendor: info::VENDOR.into(),
        version: "none".into(),
        absence: String::new(),
    };
    let found = Runtime::open().and_then(|runtime| {
        info.version = runtime.version.brief();
        find_devices(Arc::new(runtime))
    });
    let devices = found.unwrap_or_else(|reason| {
        info.absence = reason;
        Vec::new()
    });
    Ok(vec![Platform { info, devices }])
}

/// All of the devices or none: leaving one out would give the others the wrong numbers.
fn find_devices(hsa: Arc<Runtime>) -> std::result::Result<Vec<Arc<dyn Device>>, String> {
    let agents = Agents::find(&hsa).map_err(|failure| hsa.explain(failure))?;
    if agents.gpus.is_empty() {
        return Err("the HSA runtime reports no GPU that runs kernels".into());
    }
    let pins = Arc::new(PinTable::new(&hsa, &agents.gpus));
    let device = |(index, &agent)| match info::read(&hsa, &agents, agent) {
        Ok(facts) => Ok(Arc::new(HsaDevice::new(&hsa, facts, &pins)) as Arc<dyn Device>),
        Err(failure) => Err(format!("GPU {index}: {}", hsa.explain(failure))),
    };
    agents.gpus.iter().enumerate().map(device).collect()
}
