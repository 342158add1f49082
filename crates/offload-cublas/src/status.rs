//! `cublasStatus_t`, and the common checks of arguments.

use offload_cudalib::{Failure, Result, Status, require, runtime};
use std::ffi::{CStr, c_int};

pub const NOT_INITIALIZED: Status = 1;
pub const INVALID_VALUE: Status = 7;
pub const MAPPING_ERROR: Status = 11;
pub const EXECUTION_FAILED: Status = 13;
pub const INTERNAL_ERROR: Status = 14;
pub const NOT_SUPPORTED: Status = 15;

/// The name of a status, and what it means.
pub fn describe(status: Status) -> (&'static CStr, &'static CStr) {
    match status {
        0 => (c"CUBLAS_STATUS_SUCCESS", c"success"),
        NOT_INITIALIZED => (c"CUBLAS_STATUS_NOT_INITIALIZED", c"there is no such handle or device"),
        3 => (c"CUBLAS_STATUS_ALLOC_FAILED", c"there is not enough memory"),
        INVALID_VALUE => (c"CUBLAS_STATUS_INVALID_VALUE", c"an argument is not valid"),
        8 => (c"CUBLAS_STATUS_ARCH_MISMATCH", c"the device lacks a feature"),
        MAPPING_ERROR => (c"CUBLAS_STATUS_MAPPING_ERROR", c"a copy failed"),
        EXECUTION_FAILED => (c"CUBLAS_STATUS_EXECUTION_FAILED", c"work on the device failed"),
        INTERNAL_ERROR => (c"CUBLAS_STATUS_INTERNAL_ERROR", c"the library has a fault"),
        NOT_SUPPORTED => (c"CUBLAS_STATUS_NOT_SUPPORTED", c"the operation is not supported"),
        16 => (c"CUBLAS_STATUS_LICENSE_ERROR", c"a licence is missing"),
        _ => (c"<unknown>", c"the status is unknown"),
    }
}

pub fn failed(cause: runtime::Error) -> Failure {
    Failure::new(EXECUTION_FAILED, cause)
}

pub fn unsupported(reason: impl ToString) -> Failure {
    Failure::refusal(NOT_SUPPORTED, reason)
}

pub fn given<T>(pointer: Option<T>, name: &str) -> Result<T> {
    let null = || Failure::new(INVALID_VALUE, format_args!("{name} is null; expected a pointer"));
    pointer.ok_or_else(null)
}

/// An argument of an enumeration's type, which C lets have any value.
pub fn choice<E>(value: c_int, known: fn(usize) -> Option<E>, name: &str) -> Result<E> {
    known(value as usize).ok_or_else(|| {
        Failure::new(INVALID_VALUE, format_args!("{name} is {value}; expected an enumerator"))
    })
}

pub fn not_negative(sizes: &[(&str, c_int)]) -> Result {
    sizes.iter().try_for_each(|(name, size)| {
        require!(*size >= 0, INVALID_VALUE, "{name} is {size}; expected at least 0");
        Ok(())
    })
}

/// A size of 64 bits, as OpenBLAS takes it.
pub fn narrow(size: impl TryInto<c_int>) -> Result<c_int> {
    size.try_into().map_err(|_| unsupported("a size of 2^31 or more is not supported"))
}
