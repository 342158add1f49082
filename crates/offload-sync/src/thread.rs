//! Starting a thread that does not disturb the program it lives in.
//!
//! These are plain POSIX threads, because `std::thread` aborts the process if it runs out of memory.

pub(crate) use imp::Thread;

/// As much as the main thread usually has, since user code runs here. Untouched pages are free.
pub const STACK_BYTES: usize = 8 << 20;

#[cfg(not(loom))]
mod imp {
    use std::ffi::{CStr, c_void};
    use std::mem::{self, ManuallyDrop};
    use std::{io, ptr};

    /// Dropping it lets the thread end on its own.
    pub struct Thread(libc::pthread_t);

    impl Thread {
        /// `body` must not panic.
        pub fn spawn<F: FnOnce() + Send + 'static>(
            name: &CStr,
            stack_bytes: usize,
            body: F,
        ) -> io::Result<Self> {
            extern "C" fn enter<F: FnOnce()>(body: *mut c_void) -> *mut c_void {
                // SAFETY: `spawn` passed a box of this type, and has given it up.
                (unsafe { Box::from_raw(body.cast::<F>()) })();
                ptr::null_mut()
            }
            let body = Box::into_raw(Box::new(body));
            // SAFETY: the attributes are initialized before use and destroyed after. The box goes to
            // the new thread, or comes back to us if there is none.
            with_signals_blocked(|| unsafe {
                let (mut thread, mut attributes) = (mem::zeroed(), mem::zeroed());
                libc::pthread_attr_init(&mut attributes);
                libc::pthread_attr_setstacksize(&mut attributes, stack_bytes);
                let status =
                    libc::pthread_create(&mut thread, &attributes, enter::<F>, body.cast());
                libc::pthread_attr_destroy(&mut attributes);
                if status != 0 {
                    drop(Box::from_raw(body));
                    return Err(io::Error::from_raw_os_error(status));
                }
                libc::pthread_setname_np(thread, name.as_ptr());
                Ok(Self(thread))
            })
        }

        pub fn is_current(&self) -> bool {
            // SAFETY: it has no preconditions.
            self.0 == unsafe { libc::pthread_self() }
        }

        pub fn join(self) {
            // SAFETY: the thread is neither joined nor detached yet, and now never will be again.
            unsafe { libc::pthread_join(ManuallyDrop::new(self).0, ptr::null_mut()) };
        }
    }

    impl Drop for Thread {
        fn drop(&mut self) {
            // SAFETY: the thread is neither joined nor detached yet.
            unsafe { libc::pthread_detach(self.0) };
        }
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
            libc::pthread_sigmask(libc::SIG_SETMASK, &before, ptr::null_mut());
            result
        }
    }
}

#[cfg(loom)]
mod imp {
    use loom::thread;

    pub struct Thread(thread::JoinHandle<()>);

    impl Thread {
        pub fn spawn(
            _: &std::ffi::CStr,
            _: usize,
            body: impl FnOnce() + Send + 'static,
        ) -> std::io::Result<Self> {
            thread::Builder::new().stack_size(1 << 16).spawn(body).map(Self)
        }

        pub fn is_current(&self) -> bool {
            self.0.thread().id() == thread::current().id()
        }

        pub fn join(self) {
            self.0.join().expect("a pool thread panicked");
        }
    }
}
