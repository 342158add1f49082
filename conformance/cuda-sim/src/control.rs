//! Entry points that only the simulator has: for tests to steer it and to read its findings.

use crate::status::Status;
use crate::world::{self, FINDINGS};
use std::ffi::c_char;

/// Shows a bundle from which a cubin is about to be loaded, so that its twin can be found.
#[unsafe(no_mangle)]
unsafe extern "C" fn cudaSimOfferBundle(bytes: *const u8, size: usize) {
    // SAFETY: the caller passes that many readable bytes.
    sim_kit::twin::offer(unsafe { std::slice::from_raw_parts(bytes, size) });
}

/// See [`sim_kit::Plan::fail`].
#[unsafe(no_mangle)]
unsafe extern "C" fn cudaSimFail(function: *const c_char, nth: u64, status: Status) {
    // SAFETY: the caller passes a C string.
    unsafe { world::lock().plan.fail(function, nth, status) };
}

/// See [`sim_kit::Plan::repeat`].
#[unsafe(no_mangle)]
extern "C" fn cudaSimRepeatFailure(times: u64) {
    world::lock().plan.repeat(times);
}

/// See [`sim_kit::Plan::take_trace`].
#[unsafe(no_mangle)]
unsafe extern "C" fn cudaSimTakeTrace(buffer: *mut u8, capacity: usize) -> usize {
    // SAFETY: the caller passes that many writable bytes.
    unsafe { world::lock().plan.take_trace(buffer, capacity) }
}

/// Puts the GPUs' clock forward, as a long run would.
#[unsafe(no_mangle)]
extern "C" fn cudaSimSkipSeconds(seconds: u64) {
    world::lock().skipped += seconds * 1_000_000_000;
}

/// How many findings there have been.
#[unsafe(no_mangle)]
extern "C" fn cudaSimFindings() -> usize {
    FINDINGS.count()
}

/// How many context references, streams, events, modules, allocations and registrations there are.
#[unsafe(no_mangle)]
extern "C" fn cudaSimLiveObjects() -> usize {
    let world = world::lock();
    let devices = world.devices.iter().enumerate();
    devices.map(|(index, device)| device.retains + world.live_objects(index).len()).sum()
}
