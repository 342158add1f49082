//! Turning a bad address into what it would be with a GPU.
//!
//! In a kernel it faults the device and the process goes on. On the host it is still a crash, but
//! one that says so if the address was device memory.

use libc::{c_int, c_void, siginfo_t};
use std::cell::Cell;
use std::ops::Range;
use std::sync::OnceLock;
use std::{mem, ptr};

const SIGNAL_STACK_BYTES: usize = 256 << 10;

type OnFault<'a> = &'a dyn Fn(usize);

thread_local!(static RUNNING: Cell<*const ()> = const { Cell::new(ptr::null()) });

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

/// Gives the handler room on this thread, whose kernels run on small stacks.
pub fn with_signal_stack(body: impl FnOnce()) {
    let mut memory = Vec::<u8>::with_capacity(SIGNAL_STACK_BYTES);
    let set = |ss_sp: *mut u8, ss_flags| {
        let stack = libc::stack_t { ss_sp: ss_sp.cast(), ss_flags, ss_size: SIGNAL_STACK_BYTES };
        // SAFETY: the memory outlives its use as a stack.
        unsafe { libc::sigaltstack(&stack, ptr::null_mut()) };
    };
    set(memory.as_mut_ptr(), 0);
    body();
    set(ptr::null_mut(), libc::SS_DISABLE);
}

/// Runs a kernel. If it uses a bad address, `on_fault` gets that and the thread then ends.
pub fn guard<R>(on_fault: OnFault<'_>, kernel: impl FnOnce() -> R) -> R {
    RUNNING.set((&raw const on_fault).cast());
    let outcome = kernel();
    RUNNING.set(ptr::null());
    outcome
}

extern "C" fn on_fault(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes a valid record.
    let address = unsafe { (*info).si_addr() } as usize;
    // SAFETY: the pointer is into a frame of this thread, which is never unwound.
    if let Some(on_fault) = unsafe { RUNNING.replace(ptr::null()).cast::<OnFault>().as_ref() } {
        // Kernel code holds no lock, so this is as safe as a call from it.
        on_fault(address);
        // SAFETY: this ends only the calling thread, and leaks what its frames own.
        unsafe { libc::syscall(libc::SYS_exit, 0) };
    }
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
