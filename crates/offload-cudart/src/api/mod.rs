//! The exports, which mean what CUDA's manual says. `cargo xtask gen` makes the headers of this folder.
//!
//! The last line of an export's comment may give C++'s default arguments, as `Defaults: a = 0, b = 1`.
//! An enumeration from C is a `MaybeUninit`, since it may hold any number. Those that follow a raw
//! pointer are unsafe, and ask of their caller what CUDA does.

mod copy;
mod device;
mod error;
mod event;
mod launch;
mod memory;
mod occupancy;
mod pool;
mod profiler;
mod stream;
pub mod types;
mod unit;

use crate::status::{Result, call, check_flags, choice, given};
use std::ffi::{CStr, c_char, c_int, c_uint, c_ulonglong, c_void};
use std::mem::MaybeUninit;
use types::*;

/// The body of an export that works out one value and stores it. `name` is that of the pointer.
#[inline]
fn answer<T>(place: Option<&mut T>, name: &str, find: impl FnOnce() -> Result<T>) -> Result {
    let place = given(place, name)?;
    *place = find()?;
    Ok(())
}

/// An argument that is a string.
///
/// # Safety
///
/// It must be null, or end in a zero and outlast the result.
unsafe fn text<'a>(start: *const c_char, name: &str) -> Result<&'a CStr> {
    // SAFETY: the caller gives the same guarantee.
    given((!start.is_null()).then(|| unsafe { CStr::from_ptr(start) }), name)
}
