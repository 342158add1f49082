//! Making a chosen call fail, and recording which calls were made.

use std::ffi::{CStr, c_char};
use std::fmt::Write;

/// A failure to come.
#[derive(Clone)]
pub struct Injection {
    /// The functions whose calls count, separated by `|`, or `*` for all.
    function: String,
    /// How many more calls until the one that fails, which is included.
    countdown: u64,
    status: u32,
    /// How many more calls in a row fail, from that one on.
    times: u64,
}

impl Injection {
    /// Reads `FUNCTION:NTH:STATUS`, which `:TIMES` may follow.
    pub fn parse(text: &str) -> Option<Self> {
        let (function, numbers) = text.split_once(':')?;
        let (nth, status) = numbers.split_once(':')?;
        let (status, times) = status.split_once(':').unwrap_or((status, "1"));
        let [countdown, times] = [nth, times].map(|it| it.parse().ok().filter(|&it| it > 0));
        let (function, status) = (function.into(), status.parse().ok()?);
        Some(Self { function, countdown: countdown?, status, times: times? })
    }

    /// Counts a call, and gives its status if it is to fail.
    fn count(&mut self, name: &str) -> Option<u32> {
        if !self.function.split('|').any(|function| ["*", name].contains(&function)) {
            return None;
        } else if self.countdown > 1 {
            self.countdown -= 1;
            return None;
        }
        self.times = self.times.checked_sub(1)?;
        Some(self.status)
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
        self.injection =
            (nth > 0).then_some(Injection { function, countdown: nth, status, times: 1 });
    }

    /// Makes the failure to come happen that many times in a row.
    pub fn repeat(&mut self, times: u64) {
        if let Some(injection) = &mut self.injection {
            injection.times = times;
        }
    }

    /// Counts a call, and gives its status if it is to fail.
    pub fn count(&mut self, name: &str) -> Option<u32> {
        let due = self.injection.as_mut().and_then(|injection| injection.count(name));
        if let Some(trace) = &mut self.trace {
            // SAFETY: the call has no preconditions.
            let thread = Some(unsafe { libc::pthread_self() });
            let mark = if self.victim == thread { "+" } else { "" };
            let _ = write!(trace, "{name}{} ", if due.is_some() { "!" } else { mark });
            self.victim = due.and(thread).or(self.victim);
        }
        due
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

#[test]
fn a_setting_can_fail_several_calls_of_several_functions() {
    let mut plan = Plan::new(Injection::parse("a|b:2:9:3"));
    let statuses = ["a", "c", "b", "a", "c", "a", "b"].map(|name| plan.count(name).unwrap_or(0));
    assert_eq!(statuses, [0, 0, 9, 9, 0, 9, 0]);
}
