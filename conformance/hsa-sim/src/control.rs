//! Entry points that only the simulator has: for tests to steer it and to read its findings.

use crate::world::{self, FINDINGS};
use std::ffi::c_char;

/// Shows a bundle from which a code object is about to be loaded, so that its twin can be found.
#[unsafe(no_mangle)]
unsafe extern "C" fn hsaSimOfferBundle(bytes: *const u8, size: usize) {
    // SAFETY: the caller passes that many readable bytes.
    sim_kit::twin::offer(unsafe { std::slice::from_raw_parts(bytes, size) });
}

/// See [`sim_kit::Plan::fail`].
#[unsafe(no_mangle)]
unsafe extern "C" fn hsaSimFail(function: *const c_char, nth: u64, status: u32) {
    // SAFETY: the caller passes a C string.
    unsafe { world::lock().plan.fail(function, nth, status) };
}

/// See [`sim_kit::Plan::take_trace`].
#[unsafe(no_mangle)]
unsafe extern "C" fn hsaSimTakeTrace(buffer: *mut u8, capacity: usize) -> usize {
    // SAFETY: the caller passes that many writable bytes.
    unsafe { world::lock().plan.take_trace(buffer, capacity) }
}

/// Makes the next copy that runs fail, which only its signal shows.
#[unsafe(no_mangle)]
extern "C" fn hsaSimFailNextCopy() {
    world::lock().fails_next_copy = true;
}

/// How many findings there have been.
#[unsafe(no_mangle)]
extern "C" fn hsaSimFindings() -> usize {
    FINDINGS.count()
}

/// How many counts of `hsa_init` and objects there are, less what cannot be released safely.
#[unsafe(no_mangle)]
extern "C" fn hsaSimLiveObjects() -> usize {
    let world = world::lock();
    let all = world.users + world.live_objects().iter().map(|(count, _)| count).sum::<usize>();
    all - if world.evicted.is_empty() { 0 } else { world.users + world.queues.len() }
}
