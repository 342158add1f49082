//! Turns C's pointers into Rust's types, for the generated exports.
//!
//! Null is refused here too, so turning validation off never makes it a crash. Nothing here relies
//! on alignment, except for arrays.

use crate::check;
use offload_hal::{Result, error};
use std::ffi::{CStr, c_char, c_void};

pub use check::callback;

/// Where a call leaves a value.
pub struct Out<T>(*mut T);

impl<T> Out<T> {
    pub fn set(self, value: T) {
        // SAFETY: whoever made this vouched for the pointer.
        unsafe { self.0.write_unaligned(value) };
    }
}

/// A buffer in which a call leaves a value of any size.
pub struct OutBytes {
    start: *mut u8,
    pub capacity: usize,
}

impl OutBytes {
    /// Writes `parts` one after another, or nothing if they do not fit. Says whether they did.
    #[must_use]
    pub fn set(&self, parts: [&[u8]; 2]) -> bool {
        let [first, second] = parts;
        let fits = first.len() + second.len() <= self.capacity;
        if fits {
            // SAFETY: whoever made this vouched for `capacity` bytes, and the parts are ours.
            unsafe {
                self.start.copy_from_nonoverlapping(first.as_ptr(), first.len());
                self.start.add(first.len()).copy_from_nonoverlapping(second.as_ptr(), second.len());
            }
        }
        fits
    }
}

/// The function in one of the API's nullable callback types.
pub type Callback<T> = <T as Optional>::Present;

pub trait Optional {
    type Present;
}

impl<F> Optional for Option<F> {
    type Present = F;
}

/// # Safety
///
/// `pointer` must be null, or writable until the result is dropped.
#[inline]
pub unsafe fn out<T>(pointer: *mut T, name: &'static str) -> Result<Out<T>> {
    check::pointer(pointer, name).map(|()| Out(pointer))
}

/// # Safety
///
/// As for [`out`].
#[inline]
pub unsafe fn optional_out<T>(pointer: *mut T) -> Option<Out<T>> {
    (!pointer.is_null()).then_some(Out(pointer))
}

/// Stores a value that the caller may not have asked for.
pub fn set_optional<T>(out: Option<Out<T>>, value: T) {
    if let Some(out) = out {
        out.set(value);
    }
}

/// # Safety
///
/// `pointer` must be null, or writable for `capacity` bytes until the result is dropped.
pub unsafe fn out_bytes(
    pointer: *mut c_void,
    capacity: usize,
    name: &'static str,
) -> Result<OutBytes> {
    check::pointer(pointer, name).map(|()| OutBytes { start: pointer.cast(), capacity })
}

/// # Safety
///
/// `pointer` must be null or readable.
#[inline]
pub unsafe fn read<T>(pointer: *const T, name: &'static str) -> Result<T> {
    // SAFETY: it is not null, and the caller vouches for the rest.
    check::pointer(pointer, name).map(|()| unsafe { pointer.read_unaligned() })
}

/// # Safety
///
/// `pointer` must be null, or a string that outlives `'a`.
pub unsafe fn string<'a>(pointer: *const c_char, name: &'static str) -> Result<&'a CStr> {
    // SAFETY: it is not null, and the caller vouches for the rest.
    check::pointer(pointer, name).map(|()| unsafe { CStr::from_ptr(pointer) })
}

/// # Safety
///
/// `pointer` must be null, or point to `length` elements that outlive `'a`.
#[inline]
pub unsafe fn slice<'a, T>(
    pointer: *const T,
    length: usize,
    name: &'static str,
) -> Result<&'a [T]> {
    if length == 0 {
        return Ok(&[]);
    }
    check::pointer(pointer, name)?;
    if length > (isize::MAX as usize).saturating_sub(pointer as usize) / size_of::<T>() {
        let error =
            error!(InvalidSize, "with length {length} runs past the end of the address space");
        return Err(error.about(name));
    }
    if !pointer.is_aligned() {
        let error = error!(InvalidArgument, "is {pointer:p}; expected an aligned array");
        return Err(error.about(name));
    }
    // SAFETY: it is aligned, not null and of a possible size, and the caller vouches for the rest.
    Ok(unsafe { std::slice::from_raw_parts(pointer, length) })
}
