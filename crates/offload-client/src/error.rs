//! The error type.

use offload_sys::*;
use std::ffi::CStr;
use std::fmt;

/// What a call gives.
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// Why a call failed. It prints as the call, the argument at fault and what was expected.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: Box<str>,
}

/// The kinds of [`Error`] that a program may want to tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument, a size or an environment variable cannot be used.
    InvalidArgument,
    /// An image is damaged, or was built for another device.
    InvalidImage,
    /// There is no such kernel or variable.
    NotFound,
    /// Memory or threads have run out.
    OutOfResources,
    /// The device cannot do this.
    Unsupported,
    /// A kernel failed, or the driver reported a fault.
    DeviceFailure,
    /// The caller runs in a queue, and would have waited for itself.
    Deadlock,
    /// Anything else.
    Other,
}

/// Makes an error. It is no method, so that `offload` can export the type without it.
pub fn error(kind: ErrorKind, message: impl Into<Box<str>>) -> Error {
    Error { kind, message: message.into() }
}

impl Error {
    /// What kind of error it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// `result` must come straight from a call of the C API.
#[inline]
pub(crate) fn check(result: ol_result_t) -> Result {
    if result.is_null() { Ok(()) } else { Err(convert(result)) }
}

#[cold]
fn convert(result: ol_result_t) -> Error {
    // SAFETY: an error record and its string live for ever.
    let (code, details) = unsafe { ((*result).Code, CStr::from_ptr((*result).Details)) };
    let kind = match code {
        OL_ERRC_INVALID_ARGUMENT
        | OL_ERRC_INVALID_SIZE
        | OL_ERRC_INVALID_VALUE
        | OL_ERRC_INVALID_DEVICE => ErrorKind::InvalidArgument,
        OL_ERRC_INVALID_BINARY | OL_ERRC_COMPILE_FAILURE | OL_ERRC_LINK_FAILURE => {
            ErrorKind::InvalidImage
        }
        OL_ERRC_NOT_FOUND => ErrorKind::NotFound,
        OL_ERRC_OUT_OF_RESOURCES => ErrorKind::OutOfResources,
        OL_ERRC_UNSUPPORTED => ErrorKind::Unsupported,
        OL_ERRC_BACKEND_FAILURE => ErrorKind::DeviceFailure,
        // For a queue or an event that is live, these have one meaning.
        OL_ERRC_INVALID_QUEUE | OL_ERRC_INVALID_EVENT => ErrorKind::Deadlock,
        _ => ErrorKind::Other,
    };
    error(kind, details.to_string_lossy())
}
