//! The path that every exported function takes.

use crate::{records, trace};
use offload_hal::{Error, Result, env};
use offload_sys::{ol_code_location_t, ol_result_t};
use std::cell::Cell;
use std::ffi::CStr;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

/// The switches from the environment, as the bits below.
static SETTINGS: AtomicU8 = AtomicU8::new(UNREAD);
const UNREAD: u8 = 1;
const TRACE: u8 = 2;
const NO_VALIDATION: u8 = 4;
/// A tool has subscribed, at some time.
const WATCHED: u8 = 8;

thread_local! {
    /// While tools watch: the thread's latest call, and the address of its code location.
    static SITE: Cell<(Option<&'static CStr>, usize)> = const { Cell::new((None, 0)) };
}

/// Makes later calls note their [`site`].
pub fn watch_sites() {
    SETTINGS.fetch_or(WATCHED, Relaxed);
}

/// The function that this thread is in, and the address of its code location. Both are missing for a
/// call that began before the first subscription.
pub fn site() -> (Option<&'static CStr>, usize) {
    SITE.get()
}

/// Reads the environment. This happens at the first call, and whenever the runtime starts.
pub fn read_settings() {
    let bit = |name, bit| if env::flag(name) { bit } else { 0 };
    let settings = bit("OFFLOAD_TRACE", TRACE) | bit("OFFLOAD_DISABLE_VALIDATION", NO_VALIDATION);
    let _ = SETTINGS.fetch_update(Relaxed, Relaxed, |old| Some(old & WATCHED | settings));
}

/// Runs the API function `name`. No panic gets past it.
///
/// # Safety
///
/// `location` must be null or valid.
#[inline(always)]
pub unsafe fn call(
    name: &'static CStr,
    location: *const ol_code_location_t,
    validate: impl FnOnce() -> Result,
    run: impl FnOnce() -> Result,
    show_arguments: impl Fn(&mut trace::Line),
) -> ol_result_t {
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        if SETTINGS.load(Relaxed) & (NO_VALIDATION | WATCHED) == 0 || note_site(name, location) {
            validate()?;
        }
        run()
    }));
    match outcome {
        Ok(Ok(())) if SETTINGS.load(Relaxed) & (TRACE | UNREAD) == 0 => std::ptr::null(),
        // SAFETY: the caller vouches for `location`. Lending a copy of the arguments, which is made
        // only here, lets them stay in registers on the common path.
        _ => unsafe { conclude(name, location, outcome, &{ show_arguments }) },
    }
}

/// Says whether to validate.
#[cold]
fn note_site(name: &'static CStr, location: *const ol_code_location_t) -> bool {
    let settings = SETTINGS.load(Relaxed);
    if settings & WATCHED != 0 {
        SITE.set((Some(name), location as usize));
    }
    settings & NO_VALIDATION == 0
}

/// Everything but an untraced success.
///
/// # Safety
///
/// `location` must be null or valid.
#[cold]
unsafe fn conclude(
    name: &'static CStr,
    location: *const ol_code_location_t,
    outcome: std::thread::Result<Result>,
    show_arguments: &dyn Fn(&mut trace::Line),
) -> ol_result_t {
    let report = catch_unwind(AssertUnwindSafe(|| {
        let name = name.to_str().unwrap_or_default();
        let error = outcome.unwrap_or_else(|panic| Err(Error::from_panic(&*panic))).err();
        let record = error.map(|error| records::intern(name, &uninitialized_first(name, error)));
        if SETTINGS.load(Relaxed) & UNREAD != 0 {
            read_settings();
        }
        if SETTINGS.load(Relaxed) & TRACE != 0 {
            // SAFETY: the caller vouches for `location`.
            unsafe { trace::print(name, location, record, show_arguments) };
        }
        record.map_or(std::ptr::null(), records::Record::as_result)
    }));
    report.unwrap_or(records::LAST_RESORT.as_result())
}

/// A missing `olInit` outranks a bad argument. Asking only now keeps it off the common path.
fn uninitialized_first(name: &str, error: Error) -> Error {
    use offload_hal::Code::{OutOfResources, Unknown};
    if name.ends_with("Init") || matches!(error.code(), OutOfResources | Unknown) {
        return error;
    }
    offload_core::with_runtime(|_| Ok(())).err().unwrap_or(error)
}
