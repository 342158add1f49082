//! The calls of liboffload's C API, with Rust's types and `Result`s, for the `offload` crate and the
//! language layers. Like `offload-sys` it links nothing.
//!
//! Ownership is left to its users. A handle is a number that liboffload looks up, so any value is safe
//! to pass from any thread. An address is a `usize`, so only the calls that follow one are unsafe.

mod device;
mod error;
mod memory;
mod program;
mod queue;

pub use error::{Error, ErrorKind, Result, error};
pub use memory::{Pitched, Pointer, address_info, allocation, copy, free};

use bytemuck::Pod;
use error::check;
use offload_sys::*;
use std::ffi::{CStr, c_void};

macro_rules! handles {
    ($($name:ident($raw:ident);)*) => {$(
        #[doc = concat!("An [`", stringify!($raw), "`].")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $name(pub usize);

        impl $name {
            /// The handle as the C API has it.
            pub fn raw(self) -> $raw {
                self.0 as $raw
            }
        }
    )*};
}

handles! {
    Platform(ol_platform_handle_t);
    Device(ol_device_handle_t);
    Program(ol_program_handle_t);
    Symbol(ol_symbol_handle_t);
    Queue(ol_queue_handle_t);
    Event(ol_event_handle_t);
}

/// Starts the runtime, or counts one more user of it.
pub fn init() -> Result {
    // SAFETY: the call has no conditions.
    check(unsafe { olInit() })
}

/// Undoes one [`init`].
pub fn shut_down() -> Result {
    // SAFETY: the call has no conditions.
    check(unsafe { olShutDown() })
}

/// Tells tools of a range of this thread's time, from `start` on `CLOCK_MONOTONIC` until now.
pub fn report_range(name: &CStr, start: u64) -> Result {
    // SAFETY: the call reads the string.
    check(unsafe { olxReportRange(name.as_ptr(), start) })
}

/// What `call` writes through a pointer.
#[inline]
fn output<T: Default>(call: impl FnOnce(&mut T) -> ol_result_t) -> Result<T> {
    let mut value = T::default();
    check(call(&mut value)).map(|()| value)
}

/// The same for a handle or an address, as a number.
#[inline]
fn address<T>(call: impl FnOnce(&mut *mut T) -> ol_result_t) -> Result<usize> {
    output(call).map(|pointer| pointer as usize)
}

/// Reads a property. `get` must be one of the `olGet...Info` functions.
fn info<H, P, T: Pod>(
    get: unsafe extern "C" fn(H, P, usize, *mut c_void) -> ol_result_t,
    handle: H,
    name: P,
) -> Result<T> {
    let mut value = T::zeroed();
    // SAFETY: the call writes no more than the size given, and any bytes make a `T`.
    check(unsafe { get(handle, name, size_of::<T>(), (&raw mut value).cast()) }).map(|()| value)
}
