//! The status codes that the simulator gives.

use std::ffi::CStr;

pub type Status = u32;
pub type Result<T = ()> = std::result::Result<T, Status>;

macro_rules! statuses {
    ($($name:ident = $value:literal,)*) => {
        $(pub const $name: Status = $value;)*

        pub fn name(status: Status) -> Option<&'static CStr> {
            let name = match status {
                0 => "HSA_STATUS_SUCCESS\0",
                0x1000 => "HSA_STATUS_ERROR\0",
                $($name => concat!("HSA_STATUS_ERROR_", stringify!($name), "\0"),)*
                _ => return None,
            };
            CStr::from_bytes_with_nul(name.as_bytes()).ok()
        }
    };
}

statuses! {
    INVALID_MEMORY_POOL = 40,
    INVALID_ARGUMENT = 0x1001,
    INVALID_QUEUE_CREATION = 0x1002,
    INVALID_ALLOCATION = 0x1003,
    INVALID_AGENT = 0x1004,
    INVALID_SIGNAL = 0x1006,
    INVALID_QUEUE = 0x1007,
    OUT_OF_RESOURCES = 0x1008,
    INVALID_PACKET_FORMAT = 0x1009,
    NOT_INITIALIZED = 0x100b,
    INCOMPATIBLE_ARGUMENTS = 0x100d,
    INVALID_ISA = 0x100f,
    INVALID_CODE_OBJECT = 0x1010,
    INVALID_EXECUTABLE = 0x1011,
    FROZEN_EXECUTABLE = 0x1012,
    INVALID_SYMBOL_NAME = 0x1013,
    EXCEPTION = 0x1016,
    INVALID_EXECUTABLE_SYMBOL = 0x1019,
    INVALID_CODE_OBJECT_READER = 0x1021,
}
