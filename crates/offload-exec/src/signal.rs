//! Turns a kernel's access to an unmapped address into a failure of its launch.
//!
//! A fault is a kernel's if its thread is on a fiber. Any other goes to the handler that was there
//! before ours, as if ours were not installed. If the program has since put in a handler of its own,
//! ours goes on top again.

use std::ffi::{c_int, c_void};
use std::mem::{transmute, zeroed};
use std::ptr::{self, null_mut};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering};

use libc::{SIG_DFL, SIG_IGN, SIGBUS, SIGSEGV, sigaction, siginfo_t, sigset_t};

use crate::check;
use crate::fiber::{self, Cause, RUNTIME_STACK_BYTES};

const SIGNALS: [c_int; 2] = [SIGSEGV, SIGBUS];

type Handler = unsafe extern "C" fn(c_int, *mut siginfo_t, *mut c_void);

/// A handler that was put on top of ours may pass faults back to it. So each that we displace gets
/// a function of its own, and a fault never goes round in a circle.
const HANDLERS: [Handler; 8] = [
    handle::<0>,
    handle::<1>,
    handle::<2>,
    handle::<3>,
    handle::<4>,
    handle::<5>,
    handle::<6>,
    handle::<7>,
];

/// For each signal, what each of [`HANDLERS`] has displaced.
static DISPLACED: [[OnceLock<sigaction>; HANDLERS.len()]; SIGNALS.len()] =
    [const { [const { OnceLock::new() }; HANDLERS.len()] }; SIGNALS.len()];

/// Set on the threads that have run a kernel. On any other, the first use of a thread-local variable
/// may allocate, which a signal handler must not.
static HAS_RUN_KERNELS: OnceLock<libc::pthread_key_t> = OnceLock::new();

/// When a kernel last made sure of the handlers. That takes system calls, so it does so at its first
/// launch, and then at most once for each tick of the coarse clock: a few milliseconds.
#[derive(Debug, Default)]
pub(crate) struct Handlers(AtomicI64);

/// While it lives, faults reach the handlers on this thread even if the program has blocked them.
pub(crate) struct Catching(Option<Box<sigset_t>>);

impl Handlers {
    #[inline]
    pub fn catch_faults(&self) -> Catching {
        thread_local!(static BLOCKS_FAULTS: bool = prepare_thread());
        let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: it writes only `now`.
        unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC_COARSE, &mut now) };
        let tick = now.tv_sec << 32 | now.tv_nsec;
        if self.0.load(Ordering::Acquire) != tick && install() {
            self.0.store(tick, Ordering::Release);
        }
        Catching(BLOCKS_FAULTS.with(|blocks| blocks.then(unblock_faults)))
    }
}

impl Drop for Catching {
    #[inline]
    fn drop(&mut self) {
        if let Some(mask) = &self.0 {
            // SAFETY: this is the mask that the thread had.
            unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &**mask, null_mut()) };
        }
    }
}

/// Marks this thread, and says whether it blocks faults.
fn prepare_thread() -> bool {
    // SAFETY: the key has no destructor, its value is only a mark, and a signal set is plain data.
    unsafe {
        let key = *HAS_RUN_KERNELS.get_or_init(|| {
            let mut key = libc::pthread_key_t::MAX;
            libc::pthread_key_create(&mut key, None);
            key
        });
        libc::pthread_setspecific(key, ptr::dangling());
        let mut mask = zeroed();
        libc::pthread_sigmask(libc::SIG_BLOCK, ptr::null(), &mut mask);
        SIGNALS.iter().any(|&signal| libc::sigismember(&mask, signal) == 1)
    }
}

/// Returns the mask from before.
#[cold]
fn unblock_faults() -> Box<sigset_t> {
    // SAFETY: a signal set is plain data, and each call gets valid pointers to these two.
    unsafe {
        let (mut faults, mut before) = (zeroed(), Box::new(zeroed()));
        SIGNALS.iter().for_each(|&signal| _ = libc::sigaddset(&mut faults, signal));
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &faults, &mut *before);
        before
    }
}

/// Puts our handlers on top. Returns false if it could not wait for another thread that is doing so.
#[cold]
fn install() -> bool {
    // A lock could be inherited, held, by the child of a fork.
    static IS_INSTALLING: AtomicBool = AtomicBool::new(false);
    const MAX_WAITS: usize = 100;
    let mut attempts = (0..MAX_WAITS).map(|attempt| {
        if attempt > 0 {
            std::thread::sleep(std::time::Duration::from_micros(100));
        }
        IS_INSTALLING.swap(true, Ordering::Acquire)
    });
    if !SIGNALS.iter().all(|&signal| is_ours(&current(signal))) {
        if attempts.all(|was_taken| was_taken) {
            return false;
        }
        SIGNALS.iter().zip(&DISPLACED).for_each(|(&signal, displaced)| displace(signal, displaced));
        IS_INSTALLING.store(false, Ordering::Release);
    }
    true
}

fn current(signal: c_int) -> sigaction {
    // SAFETY: the structure is plain data, and this call only fills it.
    unsafe {
        let mut action = zeroed();
        libc::sigaction(signal, ptr::null(), &mut action);
        action
    }
}

fn is_ours(action: &sigaction) -> bool {
    HANDLERS.iter().any(|&handler| handler as usize == action.sa_sigaction)
}

fn displace(signal: c_int, displaced: &[OnceLock<sigaction>]) {
    let theirs = current(signal);
    if is_ours(&theirs) {
        return;
    }
    // A test framework puts in the same handler for each test, and takes it out again.
    let is_for_theirs = |known: &OnceLock<sigaction>| {
        known.get_or_init(|| theirs).sa_sigaction == theirs.sa_sigaction
    };
    if let Some(level) = displaced.iter().position(is_for_theirs) {
        // SAFETY: the structure is plain data, and the handler has the type for `SA_SIGINFO`.
        unsafe {
            let mut ours: sigaction = zeroed();
            ours.sa_sigaction = HANDLERS[level] as usize;
            // Theirs may be there for stack overflows, and so need the other stack.
            ours.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_NODEFER;
            libc::sigaction(signal, &ours, null_mut());
        }
    }
}

unsafe extern "C" fn handle<const LEVEL: usize>(
    signal: c_int,
    info: *mut siginfo_t,
    context: *mut c_void,
) {
    // SAFETY: the system passes valid records, and so does a handler that passes a fault on to us,
    // if it has them.
    unsafe {
        // A signal that someone has sent has no positive code.
        let is_fault = !info.is_null() && !context.is_null() && (*info).si_code > 0;
        let is_marked = |key: &_| !libc::pthread_getspecific(*key).is_null();
        let is_in_kernel =
            HAS_RUN_KERNELS.get().is_some_and(is_marked) && !fiber::running().is_null();
        if is_fault
            && check::handle_fault(
                (*info).si_addr() as usize,
                instruction(&*context.cast()),
                is_in_kernel,
            )
        {
            return;
        } else if is_fault && is_in_kernel {
            let has_address = (*info).si_code != libc::SI_KERNEL;
            return divert(&mut *context.cast(), (*info).si_addr() as usize, has_address);
        }
        if let Some(theirs) = DISPLACED[usize::from(signal == SIGBUS)][LEVEL].get() {
            pass_on(theirs, signal, info, context, is_fault);
        }
    }
}

fn instruction(context: &libc::ucontext_t) -> usize {
    #[cfg(target_arch = "x86_64")]
    return context.uc_mcontext.gregs[libc::REG_RIP as usize] as usize;
    #[cfg(target_arch = "aarch64")]
    return context.uc_mcontext.pc as usize;
}

/// Does what the system would have done with `theirs` installed.
unsafe fn pass_on(
    theirs: &sigaction,
    signal: c_int,
    info: *mut siginfo_t,
    context: *mut c_void,
    is_fault: bool,
) {
    // SAFETY: their handler has the type that its flags say. The mask is restored when ours returns.
    unsafe {
        match theirs.sa_sigaction {
            SIG_IGN if !is_fault => {}
            SIG_DFL | SIG_IGN => {
                libc::signal(signal, SIG_DFL);
                // A fault comes again by itself, and then a core dump shows where it was.
                if !is_fault {
                    libc::raise(signal);
                }
            }
            function => {
                let mut mask = theirs.sa_mask;
                if theirs.sa_flags & libc::SA_NODEFER == 0 {
                    libc::sigaddset(&mut mask, signal);
                }
                libc::pthread_sigmask(libc::SIG_BLOCK, &mask, null_mut());
                if theirs.sa_flags & libc::SA_RESETHAND != 0 {
                    libc::signal(signal, SIG_DFL);
                }
                if theirs.sa_flags & libc::SA_SIGINFO != 0 {
                    transmute::<usize, Handler>(function)(signal, info, context);
                } else {
                    transmute::<usize, unsafe extern "C" fn(c_int)>(function)(signal);
                }
            }
        }
    }
}

/// Makes the thread go on in [`land`] when the handler returns. That runs at the bottom of the
/// fiber's stack, since the kernel's own stack pointer may be what was wrong.
unsafe fn divert(context: &mut libc::ucontext_t, address: usize, has_address: bool) {
    // SAFETY: the caller has seen that the thread is on a fiber.
    let bottom = unsafe { (*fiber::running()).thread.private } as usize;
    let (code, stack) = (land as *const () as usize, bottom + RUNTIME_STACK_BYTES / 2);
    let machine = &mut context.uc_mcontext;
    #[cfg(target_arch = "x86_64")]
    for (register, value) in [
        (libc::REG_RIP, code),
        // As if a call had pushed its return address.
        (libc::REG_RSP, stack - 8),
        (libc::REG_RDI, address),
        (libc::REG_RSI, has_address.into()),
    ] {
        machine.gregs[register as usize] = value as i64;
    }
    #[cfg(target_arch = "aarch64")]
    {
        (machine.pc, machine.sp) = (code as u64, stack as u64);
        machine.regs[..2].copy_from_slice(&[address as u64, has_address.into()]);
    }
}

unsafe extern "C" fn land(address: usize, has_address: bool) -> ! {
    // SAFETY: only `divert` leads here, on a fiber.
    unsafe { fiber::fail(Cause::Access(has_address.then_some(address))) }
}
