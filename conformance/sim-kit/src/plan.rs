//! Making a chosen call fail, and recording which calls were made.

use std::ffi::{CStr, c_char};
use std::fmt::Write;

/// A failure to come.
#[derive(Clone)]
pub struct Injection {
    /// The function whose calls count, or `*` for all.
    function: String,
    /// How many more calls until the one that fails, which is included.
    countdown: u64,
    status: u32,
}

impl Injection {
    /// Reads `FUNCTION:NTH:STATUS`.
    pub fn parse(text: &str) -> Option<Self> {
        let (function, numbers) = text.split_once(':')?;
        let (nth, status) = numbers.split_once(':')?;
        let countdown = nth.parse().ok().filter(|&nth| nth > 0)?;
        Some(Self { function: function.into(), countdown, status: status.parse().ok()? })
    }
}

/// What a test has asked for.
#[derive(Default)]
pub struct Plan {
    injection: Option<Injection>,
    /// The calls since a test last took this list, if it ever has.
    trace: Option<String>,
    /// The thread whose call in that list was made to fail.
    victim: Option<libc::pthread_t>,
}

impl Plan {
    /// Starts with the failure that the settings name.
    pub fn new(injection: Option<Injection>) -> Self {
        Self { injection, ..Self::default() }
    }

    /// Makes the `nth` call from now of a function, or of any if that is `*`, fail. 0 cancels that.
    ///
    /// # Safety
    ///
    /// `function` must be a C string.
    pub unsafe fn fail(&mut self, function: *const c_char, nth: u64, status: u32) {
        // SAFETY: by the caller's guarantee.
        let function = unsafe { CStr::from_ptr(function) }.to_string_lossy().into_owned();
        self.injection = (nth > 0).then_some(Injection { function, countdown: nth, status });
    }

    /// Counts a call, and gives its status if it is the one to fail.
    pub fn count(&mut self, name: &str) -> Option<u32> {
        let due = self.injection.take_if(|injection| {
            injection.countdown -= u64::from(["*", name].contains(&&*injection.function));
            injection.countdown == 0
        });
        if let Some(trace) = &mut self.trace {
            // SAFETY: the call has no preconditions.
            let thread = Some(unsafe { libc::pthread_self() });
            let mark = if self.victim == thread { "+" } else { "" };
            let _ = write!(trace, "{name}{} ", if due.is_some() { "!" } else { mark });
            self.victim = due.as_ref().and(thread).or(self.victim);
        }
        due.map(|due| due.status)
    }

    /// Copies out the names of the calls since the last use of this, which starts the tracing. Each
    /// is followed by a space, and before that by `!` if it was made to fail, or by `+` if it is a later
    /// call of the same thread. Returns their size.
    ///
    /// # Safety
    ///
    /// `capacity` bytes at `buffer` must be writable.
    pub unsafe fn take_trace(&mut self, buffer: *mut u8, capacity: usize) -> usize {
        self.victim = None;
        let trace = self.trace.replace(String::new()).unwrap_or_default();
        // SAFETY: no more than the caller's bytes are written.
        unsafe { buffer.copy_from(trace.as_ptr(), trace.len().min(capacity)) };
        trace.len()
    }
}
