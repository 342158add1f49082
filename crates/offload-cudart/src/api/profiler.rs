//! The profiler's calls and NVTX's ranges, which go on liboffload's timeline.
//!
//! `nvToolsExt.h` has NVTX's own functions, over those here.

use super::*;
use crate::stream::new_handle;
use crate::{Table, runtime};
use std::ffi::{CStr, CString};
use std::sync::LazyLock;

/// The name and the start of each range that has not ended.
type Range = (CString, u64);

static STARTED: LazyLock<Table<usize, Range>> = LazyLock::new(Table::default);
/// By thread.
static PUSHED: LazyLock<Table<libc::pthread_t, Vec<Range>>> = LazyLock::new(Table::default);

/// Starts the runtime first, so that the profile has begun before the range.
///
/// # Safety
///
/// The name must be null or a C string.
unsafe fn begin(name: *const c_char) -> Result<Range> {
    runtime::devices()?;
    let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call writes the time, and the caller vouches for the name.
    let name = unsafe {
        libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut now);
        if name.is_null() { c"" } else { CStr::from_ptr(name) }
    };
    Ok((name.into(), now.tv_sec as u64 * 1_000_000_000 + now.tv_nsec as u64))
}

fn end((name, start): Range) -> Result {
    Ok(offload_client::report_range(&name, start)?)
}

/// NVTX is no part of CUDA, so its calls leave the last error alone.
fn quietly<T>(failed: T, body: impl FnOnce() -> Result<T>) -> T {
    let body = std::panic::AssertUnwindSafe(|| runtime::check_process().and_then(|()| body()));
    std::panic::catch_unwind(body).ok().and_then(Result::ok).unwrap_or(failed)
}

/// Marks the timeline, which always has the whole run.
#[unsafe(no_mangle)]
pub extern "C" fn cudaProfilerStart() -> cudaError_t {
    call(|| runtime::devices().and_then(|_| end((c"cudaProfilerStart".into(), 0))))
}

/// The same.
#[unsafe(no_mangle)]
pub extern "C" fn cudaProfilerStop() -> cudaError_t {
    call(|| runtime::devices().and_then(|_| end((c"cudaProfilerStop".into(), 0))))
}

/// Gives the depth of the range, from 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __offloadPushRange(name: *const c_char) -> c_int {
    quietly(-1, || {
        // SAFETY: the caller vouches for the name.
        let range = unsafe { begin(name) }?;
        let mut ranges = PUSHED.entry(runtime::this_thread()).or_default();
        ranges.push(range);
        Ok(ranges.len() as c_int - 1)
    })
}

/// Gives the depth of the range, or -1 if there is none.
#[unsafe(no_mangle)]
pub extern "C" fn __offloadPopRange() -> c_int {
    quietly(-1, || {
        let mut popped = None;
        PUSHED.remove_if_mut(&runtime::this_thread(), |_, ranges| {
            popped = ranges.pop().map(|range| (range, ranges.len() as c_int));
            ranges.is_empty()
        });
        popped.map_or(Ok(-1), |(range, depth)| end(range).map(|()| depth))
    })
}

/// Starts a range that any thread may end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __offloadStartRange(name: *const c_char) -> usize {
    quietly(0, || {
        let id = new_handle();
        // SAFETY: the caller vouches for the name.
        STARTED.insert(id, unsafe { begin(name) }?);
        Ok(id)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn __offloadEndRange(id: usize) {
    quietly((), || STARTED.remove(&id).map_or(Ok(()), |(_, range)| end(range)))
}
