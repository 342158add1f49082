//! Entry points that only the simulator has: for tests to steer it and to read its findings.

use crate::image;
use crate::options::Injection;
use crate::status::Status;
use crate::world::{self, FINDINGS};
use std::ffi::{CStr, c_char};
use std::sync::atomic::Ordering;

/// Shows the bundle that this thread's next image comes from, so that its twin can be found.
#[unsafe(no_mangle)]
unsafe extern "C" fn cudaSimOfferBundle(bytes: *const u8, size: usize) {
    // SAFETY: the caller passes that many readable bytes.
    image::offer_bundle(unsafe { std::slice::from_raw_parts(bytes, size) });
}

/// Makes the `nth` call from now of a function, or of any if that is `*`, fail. 0 cancels that.
#[unsafe(no_mangle)]
unsafe extern "C" fn cudaSimFail(function: *const c_char, nth: u64, status: Status) {
    // SAFETY: the caller passes a C string.
    let function = unsafe { CStr::from_ptr(function) }.to_string_lossy().into_owned();
    world::lock().injection = (nth > 0).then_some(Injection { function, countdown: nth, status });
}

/// Copies out the names of the calls since the last use of this function, which starts the tracing.
/// Each is followed by a space, and by `!` before that if it was made to fail. Returns their size.
#[unsafe(no_mangle)]
unsafe extern "C" fn cudaSimTakeTrace(buffer: *mut u8, capacity: usize) -> usize {
    let trace = world::lock().trace.replace(String::new()).unwrap_or_default();
    // SAFETY: the caller passes that many writable bytes.
    unsafe { buffer.copy_from(trace.as_ptr(), trace.len().min(capacity)) };
    trace.len()
}

/// How many findings there have been.
#[unsafe(no_mangle)]
extern "C" fn cudaSimFindings() -> usize {
    FINDINGS.load(Ordering::Relaxed)
}

/// How many context references, streams, events, modules, allocations and registrations there are.
#[unsafe(no_mangle)]
extern "C" fn cudaSimLiveObjects() -> usize {
    let world = world::lock();
    let devices = world.devices.iter().enumerate();
    devices.map(|(index, device)| device.retains + world.live_objects(index).len()).sum()
}
