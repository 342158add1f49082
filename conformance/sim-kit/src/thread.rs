//! Starting a thread of a simulated device.

use std::ffi::c_void;
use std::{io, ptr};

unsafe extern "C" {
    fn fesetenv(environment: *const c_void) -> libc::c_int;
}

/// Runs `body` on a detached thread, with the default floating-point mode whatever the caller's is.
///
/// A thread of the standard library would need the dynamic loader's lock to start, and a client
/// holds that while it waits for work in a library's constructor.
pub fn spawn<F: FnOnce() + Send + 'static>(body: F) -> io::Result<()> {
    extern "C" fn start<F: FnOnce()>(body: *mut c_void) -> *mut c_void {
        // SAFETY: -1 is `FE_DFL_ENV`, and `spawn` has given up the box.
        unsafe {
            fesetenv(ptr::without_provenance(usize::MAX));
            Box::from_raw(body.cast::<F>())();
        }
        ptr::null_mut()
    }
    let (mut thread, body) = (0, Box::into_raw(Box::new(body)));
    // SAFETY: the box goes to the new thread, or comes back if there is none.
    unsafe {
        match libc::pthread_create(&mut thread, ptr::null(), start::<F>, body.cast()) {
            0 => libc::pthread_detach(thread),
            code => {
                drop(Box::from_raw(body));
                return Err(io::Error::from_raw_os_error(code));
            }
        }
    };
    Ok(())
}
