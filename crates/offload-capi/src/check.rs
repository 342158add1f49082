//! The checks that the generated validation layer calls.

use offload_hal::{Result, error};

/// A raw pointer of either constness.
pub trait Nullable {
    fn is_null(&self) -> bool;
}

impl<T> Nullable for *const T {
    fn is_null(&self) -> bool {
        <*const T>::is_null(*self)
    }
}

impl<T> Nullable for *mut T {
    fn is_null(&self) -> bool {
        <*mut T>::is_null(*self)
    }
}

#[inline]
pub fn nonzero(size: usize, name: &'static str) -> Result {
    if size == 0 {
        return Err(error!(InvalidSize, "is 0; expected at least 1").about(name));
    }
    Ok(())
}

#[inline]
pub fn multiple_of(size: usize, name: &'static str, unit: usize, unit_name: &str) -> Result {
    if !size.is_multiple_of(unit) {
        let error = error!(InvalidSize, "is {size}; expected a multiple of {unit_name}, {unit}");
        return Err(error.about(name));
    }
    Ok(())
}

#[inline]
pub fn empty_if_null(data: impl Nullable, name: &'static str, size: usize, of: &str) -> Result {
    if data.is_null() && size > 0 {
        let error = error!(InvalidArgument, "is null but {of} is {size}; expected both or neither");
        return Err(error.about(name));
    }
    Ok(())
}

#[inline]
pub fn handle(handle: impl Nullable, name: &'static str) -> Result {
    if handle.is_null() {
        return Err(error!(InvalidNullHandle, "is null; expected a handle").about(name));
    }
    Ok(())
}

#[inline]
pub fn pointer(pointer: impl Nullable, name: &'static str) -> Result {
    if pointer.is_null() {
        return Err(error!(InvalidNullPointer, "is null; expected a pointer").about(name));
    }
    Ok(())
}

#[inline]
pub fn pointer_unless_empty(
    data: impl Nullable,
    name: &'static str,
    size: usize,
    of: &str,
) -> Result {
    if data.is_null() && size > 0 {
        let error = error!(InvalidNullPointer, "is null but {of} is {size}; expected an array");
        return Err(error.about(name));
    }
    Ok(())
}

#[inline]
pub fn callback<F>(function: Option<F>, name: &'static str) -> Result<F> {
    function.ok_or_else(|| error!(InvalidNullPointer, "is null; expected a function").about(name))
}
