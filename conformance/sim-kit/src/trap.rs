//! A bad address on the host is still a crash, but one that says so if it was device memory.
//!
//! A kernel's never gets here: `offload-exec` turns it into a fault of the twin's launch.

use libc::{c_int, c_void, siginfo_t};
use std::ops::Range;
use std::sync::OnceLock;
use std::{mem, ptr};

struct Handler {
    previous: libc::sigaction,
    arenas: Vec<Range<usize>>,
    finding: fn(&str),
}

static HANDLER: OnceLock<Handler> = OnceLock::new();

/// Starts catching bad addresses. `finding` hears of a host access to one of the arenas.
pub fn install(arenas: Vec<Range<usize>>, finding: fn(&str)) {
    // SAFETY: the structures are plain data, and the handler has the signature for `SA_SIGINFO`.
    HANDLER.get_or_init(|| unsafe {
        let (mut action, mut previous): (libc::sigaction, _) = (mem::zeroed(), mem::zeroed());
        action.sa_sigaction = on_fault as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        libc::sigaction(libc::SIGSEGV, &action, &mut previous);
        Handler { previous, arenas, finding }
    });
}

extern "C" fn on_fault(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes a valid record.
    let address = unsafe { (*info).si_addr() } as usize;
    let Some(Handler { previous, arenas, finding }) = HANDLER.get() else { return };
    // SAFETY: the previous handler has the type its flags say.
    unsafe {
        if arenas.iter().any(|arena| arena.contains(&address)) {
            finding(&format!("the host touched device memory at {address:#x}"));
        }
        if previous.sa_flags & libc::SA_SIGINFO != 0 {
            type Action = extern "C" fn(c_int, *mut siginfo_t, *mut c_void);
            mem::transmute::<usize, Action>(previous.sa_sigaction)(signal, info, context);
        } else {
            libc::sigaction(signal, previous, ptr::null_mut());
            libc::raise(signal);
        }
    }
}
