//! The exports, which mean what CUDA's manual says. `cargo xtask gen` makes the headers of this folder.
//!
//! The last line of an export's comment may give C++'s default arguments, as `Defaults: a = 0, b = 1`.
//! An enumeration from C is a `MaybeUninit`, since it may hold any number. The header spells a type whose
//! name starts with `Unnamed` out in place, and gives a field called `unnamed` no name. Exports that follow
//! a raw pointer, or keep one for later, are unsafe, and ask of their caller what CUDA does.

mod array;
mod capture;
mod copy;
mod device;
mod error;
mod event;
mod executable;
mod graph;
mod graph_memory;
mod launch;
mod memory;
mod node;
mod node_copy;
mod node_parameters;
mod occupancy;
mod pool;
mod profiler;
mod stream;
mod texture;
pub mod types;
mod unit;
mod user_object;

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

/// Stores a value that the caller need not ask for.
fn offer<T>(place: Option<&mut T>, value: T) {
    if let Some(place) = place {
        *place = value;
    }
}

/// An argument that is a list, which may be null if it is empty.
///
/// # Safety
///
/// It must be null, or have that many items and outlast the result.
unsafe fn list<'a, T>(start: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    // SAFETY: the caller gives the same guarantee.
    given((!start.is_null()).then(|| unsafe { std::slice::from_raw_parts(start, count) }), name)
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
