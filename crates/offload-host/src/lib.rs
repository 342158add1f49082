//! The backend that needs no driver. It provides the CPU devices, which run GPU kernels on CPU
//! cores, and the host device, which names the program's own memory.
//!
//! All of them share one set of workers. Loading an image and running its groups is left to
//! `offload-exec`; this crate decides which thread runs what, and when.

mod bytes;
mod cgroup;
mod checker;
mod cooperative;
mod device;
mod float_mode;
mod machine;
mod memory;
mod operation;
mod plain;
mod program;
mod queue;
mod shared_file;
mod workers;

use device::HostDevice;
use machine::Machine;
use offload_exec::{Executor, Isa, LoadOptions};
use offload_hal::{
    Backend, Device, DeviceKind, Family, Platform, PlatformInfo, Result, VERSION, env,
};
use offload_sys::{OL_PLATFORM_BACKEND_HOST, OLX_PLATFORM_BACKEND_CPU};
use std::sync::Arc;
use workers::Workers;

/// The most worker threads. A queue counts the threads in a launch in 16 bits.
const MAX_THREADS: usize = 4096;
const MAX_DEVICES: usize = 64;

/// The backend. Its last device is the host device.
pub static BACKEND: Backend = Backend { families: &[CPU, HOST], start };

const CPU: Family =
    Family { id: OLX_PLATFORM_BACKEND_CPU.0, names: &["cpu"], runtime_name: "host" };
const HOST: Family =
    Family { id: OL_PLATFORM_BACKEND_HOST.0, names: &["host"], runtime_name: "host" };

/// Threads start later, with the first work.
fn start() -> Result<Vec<Platform>> {
    let machine = Machine::probe();
    let threads = env::number("OFFLOAD_CPU_THREADS", 1..=MAX_THREADS)?;
    let threads = threads.unwrap_or(machine.usable_cores.min(MAX_THREADS));
    let cpu_devices = env::number("OFFLOAD_CPU_DEVICES", 0..=MAX_DEVICES)?.unwrap_or(1);
    let options = load_options()?;
    let workers = Arc::new(Workers::new(threads, machine.cpus.clone()));

    let platform = |family, name: &str, device_kind, count| {
        let device = |index| -> Arc<dyn Device> {
            let info = device::describe(&machine, device_kind, index, threads, options.isa);
            Arc::new(HostDevice::new(info, options, Arc::clone(&workers)))
        };
        let info = PlatformInfo {
            family,
            name: name.to_owned(),
            vendor: "liboffload".to_owned(),
            version: VERSION.to_owned(),
            absence: if count == 0 { "OFFLOAD_CPU_DEVICES is 0" } else { "" }.to_owned(),
        };
        Platform { info, devices: (0..count).map(device).collect() }
    };
    Ok(vec![
        platform(&CPU, "CPU", DeviceKind::Cpu, cpu_devices),
        platform(&HOST, "Host", DeviceKind::Host, 1),
    ])
}

fn load_options() -> Result<LoadOptions> {
    let ceiling = env::choice("OFFLOAD_CPU_ISA", &device::ISA_NAMES)?;
    let executors = [("vector", Executor::Vector), ("reference", Executor::Reference)];
    let executor = env::choice("OFFLOAD_CPU_EXECUTOR", &executors)?;
    Ok(LoadOptions {
        isa: ceiling.map_or(Isa::detect(), |ceiling| ceiling.min(Isa::detect())),
        force_reference: executor == Some(Executor::Reference),
    })
}
