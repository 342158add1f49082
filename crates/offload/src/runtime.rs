//! Keeping the runtime started, and the patterns that the C API's calls share.

use crate::error::{Result, check};
use crate::sys::*;
use std::ffi::c_void;
use std::mem::MaybeUninit;

/// One count of `olInit`.
#[derive(Debug)]
pub struct Runtime(());

impl Runtime {
    pub fn start() -> Result<Self> {
        // SAFETY: the call has no conditions.
        check(unsafe { olInit() }).map(Self)
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        // SAFETY: it undoes our own `olInit`. In a host function the last one is refused, which
        // only leaves the runtime started.
        unsafe { olShutDown() };
    }
}

/// A handle of the C API.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handle<H>(pub H);

// SAFETY: a handle is a number, and every call may come from any thread.
unsafe impl<T> Send for Handle<*mut T> {}
// SAFETY: as above.
unsafe impl<T> Sync for Handle<*mut T> {}

/// What `call` gives through a pointer.
///
/// # Safety
///
/// If `call` succeeds, it must have written a whole `T`.
pub unsafe fn output<T>(call: impl FnOnce(*mut T) -> ol_result_t) -> Result<T> {
    let mut value = MaybeUninit::uninit();
    check(call(value.as_mut_ptr()))?;
    // SAFETY: the caller promises it.
    Ok(unsafe { value.assume_init() })
}

/// Reads a property with one of the `olGet...Info` functions.
///
/// # Safety
///
/// `T` must be the property's type.
pub unsafe fn property<H, P, T>(
    get: unsafe extern "C" fn(H, P, usize, *mut c_void) -> ol_result_t,
    handle: H,
    name: P,
) -> Result<T> {
    // SAFETY: the call writes one value of the property's type.
    unsafe { output(|value: *mut T| get(handle, name, size_of::<T>(), value.cast())) }
}
