//! How a call fails.

use parking_lot::Mutex;
use std::collections::BTreeSet;
use std::ffi::c_uint;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;

/// A value of a library's enumeration of results. Zero is success.
pub type Status = c_uint;

/// The outcome of a call, or of a part of one.
pub type Result<T = ()> = std::result::Result<T, Failure>;

/// A status for the program, and the reason for its user.
pub struct Failure {
    status: Status,
    reason: String,
    is_refusal: bool,
}

impl Failure {
    /// A failure that NVIDIA's library has too. Its reason is printed under `OFFLOAD_TRACE`.
    #[cold]
    pub fn new(status: Status, reason: impl ToString) -> Self {
        Self { status, reason: reason.to_string(), is_refusal: false }
    }

    /// Something that we lack. No program expects that, so the reason is always printed, once.
    #[cold]
    pub fn refusal(status: Status, reason: impl ToString) -> Self {
        Self { is_refusal: true, ..Self::new(status, reason) }
    }
}

/// Returns a [`Failure`] unless the condition holds. The text names the argument and what was expected.
#[macro_export]
macro_rules! require {
    ($condition:expr, $status:expr, $($reason:tt)*) => {
        if !$condition {
            return Err($crate::Failure::new($status, format_args!($($reason)*)));
        }
    };
}

/// Defines C functions that return a [`Status`], after the one that stands for a panic. Those in one pair of
/// brackets share their parameters and their body, in which `T` is the type after each name.
#[macro_export]
macro_rules! exports {
    ($internal:expr; $([$($name:ident $(: $type:ty)?),*] $parameters:tt => $body:expr;)*) => {
        $($($crate::exports!(@one $internal, $name [$($type)?] $parameters $body);)*)*
    };
    (@one $internal:expr, $name:ident [$($type:ty)?] ($($parameters:tt)*) $body:expr) => {
        #[unsafe(no_mangle)]
        extern "C" fn $name($($parameters)*) -> $crate::Status {
            $(type T = $type;)?
            $crate::call(stringify!($name), $internal, || $body)
        }
    };
}

/// Runs the body of the export `name`. A panic gives the status `internal`.
pub fn call(name: &str, internal: Status, body: impl FnOnce() -> Result) -> Status {
    let outcome = catch_unwind(AssertUnwindSafe(body));
    match outcome.unwrap_or_else(|_| Err(Failure::new(internal, "internal error"))) {
        Ok(()) => 0,
        Err(failure) => report(name, failure),
    }
}

#[cold]
fn report(name: &str, failure: Failure) -> Status {
    static PRINTED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    static IS_TRACED: LazyLock<bool> = LazyLock::new(|| {
        let is_off = |value: &str| matches!(value, "" | "0" | "false" | "no" | "off");
        std::env::var("OFFLOAD_TRACE").is_ok_and(|value| !is_off(&value.to_ascii_lowercase()))
    });
    let line = format!("offload: {name}: {}\n", failure.reason);
    if *IS_TRACED || failure.is_refusal && PRINTED.lock().insert(line.clone()) {
        let _ = std::io::stderr().write_all(line.as_bytes());
    }
    failure.status
}
