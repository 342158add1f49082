//! Safe forms of the few calls that listing needs.

use offload_sys::*;
use std::ffi::{CStr, c_void};

pub type Result<T> = std::result::Result<T, String>;

pub fn check(result: ol_result_t) -> Result<()> {
    // SAFETY: a result is null or a record that lives for ever, with a string in it.
    match unsafe { result.as_ref().map(|error| CStr::from_ptr(error.Details)) } {
        Some(details) => Err(details.to_string_lossy().into_owned()),
        None => Ok(()),
    }
}

type Visit<H> = Option<unsafe extern "C" fn(H, *mut c_void) -> bool>;

/// The handles that `olIterateDevices` or `olxIteratePlatforms` visits.
pub fn collect<H>(
    iterate: unsafe extern "C" fn(Visit<H>, *mut c_void) -> ol_result_t,
) -> Result<Vec<H>> {
    unsafe extern "C" fn push<H>(handle: H, list: *mut c_void) -> bool {
        // SAFETY: `collect` passes its vector.
        unsafe { &mut *list.cast::<Vec<H>>() }.push(handle);
        true
    }
    let mut handles = Vec::new();
    // SAFETY: the callback and its data match.
    check(unsafe { iterate(Some(push::<H>), (&raw mut handles).cast()) })?;
    Ok(handles)
}

/// An object and the two functions that read its properties, which are of type `P`.
pub struct Object<H, P> {
    handle: H,
    size: unsafe extern "C" fn(H, P, *mut usize) -> ol_result_t,
    value: unsafe extern "C" fn(H, P, usize, *mut c_void) -> ol_result_t,
}

pub fn platform(handle: ol_platform_handle_t) -> Object<ol_platform_handle_t, ol_platform_info_t> {
    Object { handle, size: olGetPlatformInfoSize, value: olGetPlatformInfo }
}

pub fn device(handle: ol_device_handle_t) -> Object<ol_device_handle_t, ol_device_info_t> {
    Object { handle, size: olGetDeviceInfoSize, value: olGetDeviceInfo }
}

impl<H: Copy, P: Copy> Object<H, P> {
    /// `T` must be an integer, an array of them or a handle: something that any bytes make.
    pub fn get<T: Default>(&self, property: P) -> Result<T> {
        let mut value = T::default();
        // SAFETY: the call writes at most the size that it is given.
        check(unsafe {
            (self.value)(self.handle, property, size_of::<T>(), (&raw mut value).cast())
        })?;
        Ok(value)
    }

    pub fn text(&self, property: P) -> Result<String> {
        let mut size = 0;
        // SAFETY: `size` is writable.
        check(unsafe { (self.size)(self.handle, property, &mut size) })?;
        let mut bytes = vec![0u8; size];
        // SAFETY: the buffer has `size` bytes.
        check(unsafe { (self.value)(self.handle, property, size, bytes.as_mut_ptr().cast()) })?;
        bytes.pop();
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}
