//! Starting a thread that does not disturb the program it lives in.

#[cfg(loom)]
pub(crate) use loom::thread::{JoinHandle, current};
#[cfg(not(loom))]
pub(crate) use std::thread::{JoinHandle, current};
use std::{io, mem};

/// The cores that a thread may run on.
#[derive(Clone)]
pub struct CpuSet(Vec<libc::c_ulong>);

impl CpuSet {
    /// Enough for the largest machine that Linux can be configured for.
    const MAX_CPUS: usize = 8192;

    /// The cores of the process's first thread. The caller's own mask would mislead: runtimes such
    /// as OpenMP pin each of their threads to one core.
    pub fn of_process() -> Option<Self> {
        let mut words = vec![0; Self::MAX_CPUS / libc::c_ulong::BITS as usize];
        let bytes = size_of_val(words.as_slice());
        // SAFETY: the kernel writes at most `bytes` bytes, which `words` holds.
        let status =
            unsafe { libc::sched_getaffinity(libc::getpid(), bytes, words.as_mut_ptr().cast()) };
        (status == 0).then_some(Self(words))
    }

    /// How many cores there are.
    pub fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Lets the calling thread run on these cores. If they have gone, it stays where it is.
    pub(crate) fn enter(&self) {
        // SAFETY: the kernel reads exactly the bytes of the vector.
        unsafe {
            libc::sched_setaffinity(0, size_of_val(self.0.as_slice()), self.0.as_ptr().cast())
        };
    }
}

/// As much as the main thread usually has, since user code runs here. Untouched pages cost nothing.
#[cfg(not(loom))]
const STACK_BYTES: usize = 8 << 20;

pub(crate) fn spawn(
    name: &str,
    body: impl FnOnce() + Send + 'static,
) -> io::Result<JoinHandle<()>> {
    #[cfg(loom)]
    let builder = loom::thread::Builder::new();
    #[cfg(not(loom))]
    let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
    with_signals_blocked(|| builder.name(name.to_owned()).spawn(body))
}

/// A new thread inherits this mask, so the program's signals keep going to its own threads.
/// Faults and the profiling timer stay deliverable.
fn with_signals_blocked<R>(action: impl FnOnce() -> R) -> R {
    use libc::{SIGBUS, SIGFPE, SIGILL, SIGPROF, SIGSEGV, SIGSYS, SIGTRAP};
    // SAFETY: a signal set is plain data, and each call gets valid pointers to these two.
    unsafe {
        let (mut blocked, mut before) = (mem::zeroed(), mem::zeroed());
        libc::sigfillset(&mut blocked);
        for signal in [SIGBUS, SIGFPE, SIGILL, SIGPROF, SIGSEGV, SIGSYS, SIGTRAP] {
            libc::sigdelset(&mut blocked, signal);
        }
        libc::pthread_sigmask(libc::SIG_SETMASK, &blocked, &mut before);
        let result = action();
        libc::pthread_sigmask(libc::SIG_SETMASK, &before, std::ptr::null_mut());
        result
    }
}
