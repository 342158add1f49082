//! How a call fails, and each thread's last error.

use crate::api::types::cudaError::{self, *};
use crate::runtime;
use offload_client::ErrorKind;
use std::cell::Cell;
use std::io::Write;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub type Result<T = ()> = std::result::Result<T, Failure>;

/// A code for the program, and the reason for whoever reads a trace.
#[derive(Clone)]
pub struct Failure {
    pub code: cudaError,
    pub reason: Box<str>,
}

/// Builds a [`Failure`] from a code and a format string, which names the argument and what was expected.
macro_rules! failure {
    ($code:ident, $($reason:tt)*) => {
        $crate::status::Failure::new($crate::api::types::cudaError::$code, format_args!($($reason)*))
    };
}

/// Returns a [`failure!`] unless the condition holds.
macro_rules! require {
    ($condition:expr, $($failure:tt)*) => {
        if !$condition {
            return Err(failure!($($failure)*));
        }
    };
}

impl Failure {
    #[cold]
    pub fn new(code: cudaError, reason: std::fmt::Arguments) -> Self {
        Self { code, reason: reason.to_string().into() }
    }

    /// Gives an argument's mistake the code that CUDA has for it in this call.
    pub fn if_invalid(self, code: cudaError) -> Self {
        if self.code == cudaErrorInvalidValue { Self { code, ..self } } else { self }
    }
}

impl From<offload_client::Error> for Failure {
    #[cold]
    fn from(error: offload_client::Error) -> Self {
        let code = match error.kind() {
            ErrorKind::InvalidArgument => cudaErrorInvalidValue,
            ErrorKind::InvalidImage => cudaErrorNoKernelImageForDevice,
            ErrorKind::NotFound => cudaErrorSymbolNotFound,
            ErrorKind::OutOfResources => cudaErrorMemoryAllocation,
            ErrorKind::Unsupported => cudaErrorNotSupported,
            ErrorKind::DeviceFailure => return runtime::explain_failure(&error),
            ErrorKind::Deadlock => cudaErrorNotPermitted,
            _ => cudaErrorUnknown,
        };
        Self::new(code, format_args!("{error}"))
    }
}

thread_local! {
    pub static LAST_ERROR: Cell<cudaError> = const { Cell::new(cudaSuccess) };
}

/// Runs the body of an export.
#[inline]
pub fn call<F: FnOnce() -> Result>(body: F) -> cudaError {
    let outcome = catch_unwind(AssertUnwindSafe(|| runtime::check_process().and_then(|()| body())));
    crate::stream::NULL_IS_PER_THREAD.set(false);
    match outcome {
        Ok(Ok(())) => cudaSuccess,
        Ok(Err(failure)) => fail(std::any::type_name::<F>(), &failure),
        Err(_) => fail(std::any::type_name::<F>(), &failure!(cudaErrorUnknown, "internal error")),
    }
}

/// `closure` is the path of a closure within the export.
#[cold]
fn fail(closure: &str, Failure { code, reason }: &Failure) -> cudaError {
    // Work that has not finished is an answer, and no error.
    if *code != cudaErrorNotReady {
        LAST_ERROR.set(*code);
        if runtime::is_traced() {
            let export = closure.rsplit("::").nth(1).unwrap_or(closure);
            print(format_args!("{export}: {code:?}: {reason}"));
        }
    }
    *code
}

/// Writes a line to standard error in one piece, or not at all if that is closed.
pub fn print(message: std::fmt::Arguments) {
    let _ = std::io::stderr().write_all(format!("offload: {message}\n").as_bytes());
}

/// A pointer argument that must not be null.
#[inline]
pub fn given<T>(pointer: Option<T>, name: &str) -> Result<T> {
    pointer.ok_or_else(|| failure!(cudaErrorInvalidValue, "{name} is null; expected a pointer"))
}

/// An argument of an enumeration's type, which C lets have any value.
#[inline]
pub fn choice<E>(raw: MaybeUninit<E>, known: fn(usize) -> Option<E>, name: &str) -> Result<E> {
    const { assert!(size_of::<E>() == size_of::<u32>()) };
    // SAFETY: C has passed an integer of this size.
    let value = unsafe { raw.as_ptr().cast::<u32>().read() };
    known(value as usize)
        .ok_or_else(|| failure!(cudaErrorInvalidValue, "{name} is {value}; expected an enumerator"))
}

/// Refuses any bit but the `known` ones.
pub fn check_flags(flags: u32, known: u32) -> Result {
    require!(
        flags & !known == 0,
        cudaErrorInvalidValue,
        "flags is {flags:#x}; expected bits of {known:#x}"
    );
    Ok(())
}
