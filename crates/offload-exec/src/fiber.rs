//! Kernel code on a stack of its own.

use std::cell::Cell;
use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::ptr;

use corosensei::stack::{Stack, StackPointer};
use corosensei::{Coroutine, CoroutineResult, Yielder};
use offload_kernel_abi::{Checks, Exchange, Manifest, Stop, Thread};

use crate::check::{GroupChecker, Mappings};
use crate::print::{self, Request};
use crate::valgrind::KnownStack;
use crate::warp::{OpenSites, Yielded};

/// Room at the bottom of each stack for the services, the C library and a signal handler.
pub(crate) const RUNTIME_STACK_BYTES: usize = 32 << 10;

/// More of that for the checker, which words and prints its findings there.
const CHECKER_STACK_BYTES: usize = 96 << 10;

/// Why a fiber is not running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wait {
    /// One thread is at a stop.
    Stop {
        stop: Stop,
        value: u32,
        mask: u32,
    },
    /// Vector code lets other groups run.
    Yielded(Yielded),
    Finished,
    Failed(Failure),
}

/// What a fiber leaves its stack with.
pub(crate) enum Switch {
    Wait(Wait),
    /// It wants this printed, which takes more stack than it may have.
    Print(Request),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Failure {
    pub cause: Cause,
    pub group_id: [u32; 3],
    pub thread_id: [u32; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    /// The kernel gave this reason, a C string in its image.
    Trap(*const c_char),
    /// The checker has the reason.
    Finding,
    /// The processor refused an access, and may have said at which address.
    Access(Option<usize>),
    /// `printf` was given this for a string.
    Print(usize),
}

/// The stack that an image asks for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StackSize {
    usable: usize,
    reserve: usize,
}

impl StackSize {
    pub fn new(manifest: &Manifest) -> Self {
        let pages = |bytes: u32| (bytes as usize).next_multiple_of(4096);
        let for_checker = if manifest.checks == Checks::Nothing { 0 } else { CHECKER_STACK_BYTES };
        Self {
            // The odd cache lines keep the tops of neighbouring stacks in different cache sets.
            usable: pages(manifest.stack_bytes) + 5 * 64,
            reserve: pages(manifest.stack_reserve) + RUNTIME_STACK_BYTES + for_checker,
        }
    }

    /// Vector code adds a frame with many wide values, and needs only one stack.
    pub fn for_vector_code(self) -> Self {
        Self { usable: self.usable + (16 << 20), ..self }
    }

    pub fn total(self) -> usize {
        self.usable + self.reserve
    }
}

struct BorrowedStack {
    bottom: StackPointer,
    top: StackPointer,
    _known: KnownStack,
}

// SAFETY: the range is writable and aligned. In place of a guard page, which would cost a kernel
// mapping for each fiber, compiled code checks `Thread::stack_limit`.
unsafe impl Stack for BorrowedStack {
    fn base(&self) -> StackPointer {
        self.top
    }

    fn limit(&self) -> StackPointer {
        self.bottom
    }
}

/// What the services reach from inside a fiber. Its owner sets the fields that its code needs.
pub(crate) struct Inside {
    pub thread: Thread,
    yielder: *const Yielder<(), Switch>,
    /// A copy of the yielder, which is the way back. It lies at the top of the stack, where a kernel
    /// that overruns a private array would destroy it.
    way_back: MaybeUninit<Yielder<(), Switch>>,
    /// What `printf` returns.
    pub printed: i32,
    /// Counts the calls of a service that yields only now and then.
    pub calls: u32,
    /// For a checked image.
    pub checker: *mut GroupChecker,

    /// For one thread: where the outcome of its lane operations is.
    pub exchange: *const Exchange,

    /// For vector code: the tiles of a group.
    pub tiles: u32,
    /// For vector code: whether a tile has read anything new since the group last yielded.
    pub has_news: bool,
    /// For vector code: its kernel's.
    pub open_sites: *const OpenSites,
}

thread_local! {
    static RUNNING: Cell<*mut Inside> = const { Cell::new(ptr::null_mut()) };
}

/// The fiber that this thread is on, or null.
#[inline]
pub(crate) fn running() -> *mut Inside {
    RUNNING.get()
}

/// Switches back to the caller of [`Fiber::resume`].
///
/// # Safety
///
/// The thread is on a fiber.
#[inline]
pub(crate) unsafe fn leave(switch: Switch) {
    // SAFETY: the yielder was stored when the fiber started, and lives on its stack. It is a cell
    // that changes only when the fiber is entered, so the copy made then is what it should hold.
    unsafe {
        let inside = running();
        let (yielder, copy) = ((*inside).yielder, (&raw mut (*inside).way_back).cast());
        yielder.cast_mut().copy_from_nonoverlapping(copy, 1);
        (*yielder).suspend(switch);
        yielder.copy_to_nonoverlapping(copy, 1);
    }
}

/// Leaves the fiber for good.
///
/// # Safety
///
/// As for [`leave`].
pub(crate) unsafe fn fail(cause: Cause) -> ! {
    loop {
        // SAFETY: the thread is on a fiber.
        unsafe { leave(Switch::Wait((*running()).failure(cause))) }
    }
}

impl Inside {
    fn failure(&self, cause: Cause) -> Wait {
        let Thread { group_id, thread_id, .. } = self.thread;
        Wait::Failed(Failure { cause, group_id, thread_id })
    }
}

pub(crate) struct Fiber {
    pub inside: Inside,
    coroutine: Option<Coroutine<(), Switch, (), BorrowedStack>>,
}

impl Fiber {
    #[inline]
    pub fn new(thread: Thread) -> Self {
        let inside = Inside {
            thread,
            yielder: ptr::null(),
            way_back: MaybeUninit::uninit(),
            printed: 0,
            calls: 0,
            exchange: ptr::null(),
            checker: ptr::null_mut(),
            tiles: 1,
            has_news: false,
            open_sites: ptr::null(),
        };
        Self { inside, coroutine: None }
    }

    /// Prepares to run `body` on the stack at the start of `private_bytes` bytes at `memory`.
    ///
    /// # Safety
    ///
    /// The memory is writable, aligned to 64 bytes and the fiber's alone until it is dropped.
    pub unsafe fn start(
        &mut self,
        memory: *mut u8,
        size: StackSize,
        private_bytes: usize,
        body: impl FnOnce(*mut Thread) + Copy + 'static,
    ) {
        let thread = &mut self.inside.thread;
        thread.private = memory;
        thread.private_end = memory.wrapping_add(private_bytes);
        thread.stack_limit = memory.wrapping_add(size.reserve);
        // SAFETY: mapped memory is not at address zero.
        let bottom = unsafe { StackPointer::new_unchecked(memory as usize) };
        let _known = KnownStack::new(memory, size.total(), private_bytes);
        let stack = BorrowedStack { bottom, top: bottom.saturating_add(size.total()), _known };
        self.coroutine = Some(Coroutine::with_stack(stack, move |yielder, ()| {
            let inside = running();
            // SAFETY: `resume` has just pointed `RUNNING` at this fiber.
            body(unsafe {
                (*inside).yielder = yielder;
                (*inside).way_back.write(ptr::read(yielder));
                &raw mut (*inside).thread
            });
        }));
    }

    pub fn has_started(&self) -> bool {
        self.coroutine.is_some()
    }

    /// Runs the fiber until it has to wait. `mappings` are for judging the strings that it prints.
    ///
    /// # Safety
    ///
    /// It has neither finished nor failed, and has not moved since it first ran.
    #[inline]
    pub unsafe fn resume(&mut self, mappings: &mut Mappings) -> Wait {
        let coroutine = self.coroutine.as_mut().expect("only a started fiber is resumed");
        loop {
            let outcome = RUNNING.with(|running| {
                running.set(&raw mut self.inside);
                let outcome = coroutine.resume(());
                running.set(ptr::null_mut());
                outcome
            });
            match outcome {
                CoroutineResult::Return(()) => return Wait::Finished,
                CoroutineResult::Yield(Switch::Wait(wait)) => return wait,
                CoroutineResult::Yield(Switch::Print(request)) => {
                    // SAFETY: these are the arguments of a `printf`, whose caller is still waiting and so
                    // is not using its checker.
                    match unsafe { print::print(request, mappings, self.inside.checker.as_ref()) } {
                        Ok(printed) => self.inside.printed = printed,
                        Err(address) => return self.inside.failure(Cause::Print(address)),
                    }
                }
            }
        }
    }
}

impl Drop for Fiber {
    fn drop(&mut self) {
        if let Some(coroutine) = &mut self.coroutine {
            // SAFETY: the stack holds only kernel code and the services, with nothing to drop.
            unsafe { coroutine.force_reset() };
        }
    }
}
