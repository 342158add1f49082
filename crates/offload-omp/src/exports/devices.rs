//! Registration, and questions about devices.

use crate::abi::{Descriptor, FAILURE, INVALID_DEVICE};
use crate::device::Device;
use crate::libomp::{self, Policy};
use crate::library::Library;
use crate::report::{self, error};
use crate::routine::attempt;
use crate::runtime::{self, runtime};
use offload_sys::*;
use std::arch::naked_asm;
use std::ffi::{CStr, c_char, c_int};

const HOST_UID: &CStr = c"HOST";
/// What libomp passes for `omp_pause_resource_all`.
const ALL_DEVICES: c_int = -11;
const HARD_PAUSE: c_int = 2;

pub unsafe extern "C" fn register(descriptor: Option<&Descriptor>) {
    if let Some(descriptor) = descriptor {
        // SAFETY: a library unregisters before it is unloaded.
        match unsafe { Library::read(descriptor) } {
            Ok(library) => runtime().register(library),
            Err(_) if libomp::policy() == Policy::Disabled => {}
            Err(error) => report::fatal(format_args!("offload code cannot be registered: {error}")),
        }
    }
}

pub extern "C" fn unregister(descriptor: usize) {
    if let Some(runtime) = runtime::current() {
        runtime.unregister(descriptor);
    }
}

pub extern "C" fn require(requirements: u64) {
    runtime::require(requirements);
}

pub extern "C" fn start() {
    runtime().start();
}

/// The runtime itself stays, since mappings and allocations may outlive the caller.
pub extern "C" fn stop() {
    runtime().devices().for_each(|device| device.pool.trim());
}

/// Numbers every device, whether or not an image fits it.
pub extern "C" fn admit_all() {
    runtime().admit(|_| true);
    runtime().start();
}

pub extern "C" fn set_info(topics: u32) {
    // The first use reads the environment, which must not undo this.
    runtime();
    report::set_topics(topics);
}

/// Returns 1 if there is such a device.
pub extern "C" fn print_info(number: i64) -> c_int {
    attempt("__tgt_print_device_info", 0, || {
        let device = runtime().device(number)?.ok_or_else(|| error!("{number} is the host"))?;
        let handle = device.handle;
        let text = format!(
            "Device {number}: {}\n    UID: {}\n    Compute units: {}\n    Memory: {} bytes\n\0",
            handle.describe(),
            device.uid.to_string_lossy(),
            handle.property::<u32>(OL_DEVICE_INFO_NUM_COMPUTE_UNITS)?,
            handle.property::<u64>(OL_DEVICE_INFO_GLOBAL_MEM_SIZE)?,
        );
        // SAFETY: both are C strings. C's stream keeps the order of the program's own output.
        unsafe { libc::printf(c"%s".as_ptr(), text.as_ptr()) };
        Ok(1)
    })
}

/// The number of devices, which is also the host's own number.
pub extern "C" fn count() -> c_int {
    runtime().device_count() as c_int
}

/// As [`count`], when libomp asks.
///
/// This is all that we see of a pause of the host: `omp_pause_resource` first asks for the host's
/// number. libomp would not survive a hard one while our threads live, so they end here.
#[unsafe(naked)]
pub extern "C" fn count_for_libomp() -> c_int {
    extern "C" fn for_caller(return_address: usize) -> c_int {
        let threads = &runtime().initial_threads;
        if threads.exist() && libomp::is_in_pause_routine(return_address) {
            threads.end();
        }
        count()
    }
    naked_asm!("mov rdi, [rsp]", "jmp {}", sym for_caller)
}

pub extern "C" fn uid(number: c_int) -> *const c_char {
    let found = runtime().device(number.into());
    found.map_or(std::ptr::null(), |device| device.map_or(HOST_UID, |it| &it.uid).as_ptr())
}

pub unsafe extern "C" fn with_uid(uid: *const c_char) -> c_int {
    // SAFETY: it is a C string.
    let uid = (!uid.is_null()).then(|| unsafe { CStr::from_ptr(uid) });
    match runtime().devices().find(|device| uid == Some(&device.uid)) {
        Some(device) => device.number,
        None if uid == Some(HOST_UID) => count(),
        None => INVALID_DEVICE as c_int,
    }
}

pub extern "C" fn print_tables() {
    for device in runtime().devices() {
        attempt("ompx_dump_mapping_tables", (), || device.load(runtime()));
        Device::print_table(device);
    }
}

/// Either kind of pause gives up the memory that is kept for reuse, and keeps all data.
pub extern "C" fn pause(kind: c_int, number: c_int) -> c_int {
    if number != ALL_DEVICES && runtime().device(number.into()).is_err() {
        return FAILURE;
    }
    let chosen =
        runtime().devices().filter(|device| [ALL_DEVICES, device.number].contains(&number));
    chosen.for_each(|device| device.pool.trim());
    if kind == HARD_PAUSE {
        runtime().initial_threads.end();
    }
    0
}
