//! Kernel code on a stack of its own, and the services through which it leaves that stack.

use std::cell::Cell;
use std::ffi::c_char;
use std::ptr;

use corosensei::stack::{Stack, StackPointer};
use corosensei::{Coroutine, CoroutineResult, Yielder};
use offload_kernel_abi::{Exchange, Extent, Manifest, Object, Services, Site, Step, Thread};

use crate::check::Checker;
use crate::print::{self, Request};
use crate::valgrind::KnownStack;

/// A thread gives up its turn at one pause in this many, since most pauses are only atomics.
const PAUSES_PER_TURN: u32 = 16;

/// Why a fiber is not running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wait {
    /// It can go on.
    Ready,
    Barrier,
    /// For these lanes, in a checked image.
    Meet(u32),
    Exchange {
        site: u32,
        value: u32,
    },
    /// It wants this printed, which takes more stack than it may have. Only a fiber sees this.
    Print(Request),
    Finished,
    Trapped(Trap),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Trap {
    /// Null if the checker has the reason.
    pub reason: *const c_char,
    pub group_id: [u32; 3],
    pub thread_id: [u32; 3],
}

/// The stack that an image asks for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StackSize {
    usable: usize,
    reserve: usize,
}

impl StackSize {
    pub fn new(manifest: &Manifest) -> Self {
        // Room for the services, the C library and a signal handler.
        const RUNTIME_BYTES: usize = 32 << 10;
        let pages = |bytes: u32| (bytes as usize).next_multiple_of(4096);
        Self {
            // The odd cache lines keep the tops of neighbouring stacks in different cache sets.
            usable: pages(manifest.stack_bytes) + 5 * 64,
            reserve: pages(manifest.stack_reserve) + RUNTIME_BYTES,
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

/// What the services reach from inside a fiber.
struct Inside {
    thread: Thread,
    yielder: *const Yielder<(), Wait>,
    exchange: *const Exchange,
    pauses: u32,
    printed: Option<i32>,
    /// Null unless the image is checked.
    checker: *mut Checker,
    /// The thread's number in its group.
    index: usize,
}

thread_local! {
    static RUNNING: Cell<*mut Inside> = const { Cell::new(ptr::null_mut()) };
}

pub(crate) struct Fiber {
    inside: Inside,
    coroutine: Option<Coroutine<(), Wait, (), BorrowedStack>>,
}

impl Fiber {
    pub fn new(thread: Thread) -> Self {
        Self::checked(thread, ptr::null_mut(), 0)
    }

    /// A fiber whose steps go to `checker`, unless that is null, as those of thread `index`.
    pub fn checked(thread: Thread, checker: *mut Checker, index: usize) -> Self {
        let (yielder, exchange) = (ptr::null(), ptr::null());
        let inside = Inside { thread, yielder, exchange, pauses: 0, printed: None, checker, index };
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
            let inside = RUNNING.get();
            // SAFETY: `resume` has just pointed `RUNNING` at this fiber.
            body(unsafe {
                (*inside).yielder = yielder;
                &raw mut (*inside).thread
            });
        }));
    }

    /// Sets what the lane operation at which the fiber waits will return.
    pub fn deliver(&mut self, exchange: *const Exchange) {
        self.inside.exchange = exchange;
    }

    /// The start of the memory that was given to [`Self::start`].
    pub fn memory(&self) -> *mut u8 {
        self.inside.thread.private
    }

    /// Runs the fiber until it has to wait.
    ///
    /// # Safety
    ///
    /// It has neither finished nor trapped, and has not moved since it first ran.
    pub unsafe fn resume(&mut self) -> Wait {
        loop {
            RUNNING.set(&raw mut self.inside);
            match self.coroutine.as_mut().map(|coroutine| coroutine.resume(())) {
                Some(CoroutineResult::Yield(Wait::Print(request))) => {
                    // SAFETY: these are the arguments of a `printf`, whose caller is still waiting.
                    self.inside.printed =
                        unsafe { print::print(request, !self.inside.checker.is_null()) };
                }
                Some(CoroutineResult::Yield(wait)) => return wait,
                _ => return Wait::Finished,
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

pub(crate) static SERVICES: Services =
    Services { thread, barrier, exchange, pause, exit, trap, print, check, extent };

/// Switches back to the caller of [`Fiber::resume`].
///
/// # Safety
///
/// This and every service may only be called on a fiber, where `RUNNING` points to that fiber.
unsafe fn wait(reason: Wait) {
    // SAFETY: the yielder was stored when the fiber started, and lives on its stack.
    unsafe { (*(*RUNNING.get()).yielder).suspend(reason) }
}

unsafe extern "C" fn thread() -> *mut Thread {
    // SAFETY: called on a fiber.
    unsafe { &raw mut (*RUNNING.get()).thread }
}

unsafe extern "C" fn barrier() {
    // SAFETY: called on a fiber.
    unsafe { wait(Wait::Barrier) }
}

unsafe extern "C" fn exchange(site: u32, value: u32) -> *const Exchange {
    // SAFETY: called on a fiber.
    unsafe {
        wait(Wait::Exchange { site, value });
        (*RUNNING.get()).exchange
    }
}

unsafe extern "C" fn pause() {
    // SAFETY: called on a fiber.
    unsafe {
        let pauses = &raw mut (*RUNNING.get()).pauses;
        *pauses = (*pauses + 1) % PAUSES_PER_TURN;
        if *pauses == 0 {
            wait(Wait::Ready);
        }
    }
}

unsafe extern "C" fn exit() -> ! {
    loop {
        // SAFETY: called on a fiber.
        unsafe { wait(Wait::Finished) }
    }
}

unsafe extern "C" fn trap(reason: *const c_char) -> ! {
    loop {
        // SAFETY: called on a fiber.
        unsafe {
            let Thread { group_id, thread_id, .. } = *thread();
            wait(Wait::Trapped(Trap { reason, group_id, thread_id }));
        }
    }
}

unsafe extern "C" fn print(format: *const c_char, arguments: *const u8, bytes: usize) -> i32 {
    // SAFETY: called on a fiber.
    unsafe {
        wait(Wait::Print(Request { format, arguments, bytes }));
        let reason = c"invalid address: printf was given no string for a %s";
        (*RUNNING.get()).printed.unwrap_or_else(|| trap(reason.as_ptr()))
    }
}

unsafe extern "C" fn check(
    site: *const Site,
    address: usize,
    bytes: usize,
    base: usize,
    object: *const Object,
    value: u64,
) {
    let step = Step { site, address, bytes, base, object, value };
    // SAFETY: called on a fiber of a checked image, which has a checker that only the running fiber
    // uses. The site and the object are constants of that image.
    unsafe {
        let inside = RUNNING.get();
        if (*(*inside).checker).step((*inside).index, &(*inside).thread, &step).is_err() {
            trap(ptr::null());
        }
        if (*site).action & Site::MEET != 0 && value as u32 != 0 {
            wait(Wait::Meet(value as u32 | 1 << (*inside).thread.lane));
        }
    }
}

unsafe extern "C" fn extent(base: usize) -> Extent {
    // SAFETY: as for `check`.
    let extent =
        unsafe { (*(*RUNNING.get()).checker).allocation_at(&(*RUNNING.get()).thread, base) };
    Extent { start: extent.start, bytes: extent.len() }
}
