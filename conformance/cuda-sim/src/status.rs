//! The driver's result codes.

use std::ffi::CStr;

pub type Status = u32;
pub type Result<T = ()> = std::result::Result<T, Status>;

macro_rules! statuses {
    ($($name:ident = $value:literal, $text:literal;)*) => {
        $(pub const $name: Status = $value;)*

        /// The name and the text of a status.
        pub fn describe(status: Status) -> Option<[&'static CStr; 2]> {
            let strings = match status {
                0 => ["CUDA_SUCCESS\0", "no error\0"],
                $($name => [concat!("CUDA_ERROR_", stringify!($name), "\0"), concat!($text, "\0")],)*
                _ => return None,
            };
            Some(strings.map(|text| CStr::from_bytes_with_nul(text.as_bytes()).unwrap()))
        }
    };
}

statuses! {
    INVALID_VALUE = 1, "an argument is wrong";
    OUT_OF_MEMORY = 2, "memory has run out";
    NOT_INITIALIZED = 3, "the driver is not initialised";
    DEINITIALIZED = 4, "the driver has shut down";
    NO_DEVICE = 100, "there is no device";
    INVALID_DEVICE = 101, "there is no such device";
    INVALID_IMAGE = 200, "the image is not valid";
    INVALID_CONTEXT = 201, "the context is not valid";
    NO_BINARY_FOR_GPU = 209, "the image is for another GPU";
    PEER_ACCESS_UNSUPPORTED = 217, "these devices cannot reach each other";
    INVALID_PTX = 218, "the PTX did not compile";
    JIT_COMPILER_NOT_FOUND = 221, "there is no compiler for PTX";
    UNSUPPORTED_PTX_VERSION = 222, "the PTX is newer than the driver";
    INVALID_HANDLE = 400, "a handle is not valid";
    NOT_FOUND = 500, "there is no such symbol";
    NOT_READY = 600, "the work has not finished";
    ILLEGAL_ADDRESS = 700, "a kernel used an address that it cannot reach";
    LAUNCH_OUT_OF_RESOURCES = 701, "the launch needs more than the device has";
    PEER_ACCESS_ALREADY_ENABLED = 704, "peer access is already on";
    HOST_MEMORY_ALREADY_REGISTERED = 712, "part of the range is already registered";
    HOST_MEMORY_NOT_REGISTERED = 713, "no registration starts there";
    ASSERT = 710, "a kernel's assertion failed";
    LAUNCH_FAILED = 719, "a kernel trapped";
    COOPERATIVE_LAUNCH_TOO_LARGE = 720, "the groups cannot all run at once";
    NOT_PERMITTED = 800, "the call is not allowed here";
    NOT_SUPPORTED = 801, "the driver cannot do that";
    STREAM_CAPTURE_UNSUPPORTED = 900, "the call is not allowed during a capture";
    UNKNOWN = 999, "something went wrong";
}

/// Whether the status ends the use of a context.
pub fn is_sticky(status: Status) -> bool {
    matches!(status, 700 | 702 | 710 | 714..=719)
}
