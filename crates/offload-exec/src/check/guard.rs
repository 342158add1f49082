//! Keeps the host of a CUDA program out of device memory, as a GPU's separate memory does.
//!
//! Such a block has pages of its own, which are inaccessible. Work on the device *opens* the blocks that
//! it uses, and all are closed when the device is idle. A fault in a closed block is the host's, unless
//! code that announces nothing is running, such as cuBLAS. Then the fault opens the block.

use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use super::findings::{Finding, Kind};
use super::memory::{Block, Storage, TrackedMemory};
use super::{Checker, bounds, host_code, lock};
use crate::signal::Handlers;

/// Each may take one of the process's limited memory mappings, and takes a page. Further blocks go unguarded.
const MAX_GUARDED_BLOCKS: usize = 1 << 14;
static GUARDED_BLOCKS: AtomicUsize = AtomicUsize::new(0);

/// The checker that the signal handler asks. It is never dropped.
static GUARDING: AtomicPtr<Checker> = AtomicPtr::new(null_mut());

pub fn page_bytes() -> usize {
    // SAFETY: `sysconf` has no preconditions.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

pub struct Pages {
    start: usize,
    bytes: usize,
    is_open: AtomicBool,
}

impl Pages {
    fn new(bytes: usize) -> Option<Self> {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        // SAFETY: a new anonymous mapping disturbs no other.
        let start = unsafe { libc::mmap(null_mut(), bytes, libc::PROT_NONE, flags, -1, 0) };
        (start != libc::MAP_FAILED).then(|| {
            // Huge pages make opening and closing cheap.
            // SAFETY: this is only advice, about the new mapping.
            unsafe { libc::madvise(start, bytes, libc::MADV_HUGEPAGE) };
            GUARDED_BLOCKS.fetch_add(1, Ordering::Relaxed);
            Self { start: start as usize, bytes, is_open: AtomicBool::new(false) }
        })
    }

    fn set_open(&self, is_open: bool) {
        let access = if is_open { libc::PROT_READ | libc::PROT_WRITE } else { libc::PROT_NONE };
        // SAFETY: the range is this mapping, which Rust code reaches only while it is open.
        let is_done = unsafe { libc::mprotect(self.start as _, self.bytes, access) } == 0;
        self.is_open.store(is_open == is_done, Ordering::Release);
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        GUARDED_BLOCKS.fetch_sub(1, Ordering::Relaxed);
        // SAFETY: the range is this mapping, and no work uses it any more.
        unsafe { libc::munmap(self.start as _, self.bytes) };
    }
}

fn pages(block: &Block) -> Option<&Pages> {
    match &block.storage {
        Storage::Guarded(pages) => Some(pages),
        _ => None,
    }
}

#[derive(Default)]
pub struct Guard {
    state: Mutex<State>,
    handlers: Handlers,
}

#[derive(Default)]
struct State {
    /// The [`DeviceWork`] that there is, and how much of it is unchecked.
    running: usize,
    unchecked: usize,
    opened: Vec<Arc<Block>>,
}

impl Guard {
    /// The caller has [`DeviceWork`], for as long as which the block stays open.
    pub fn open(&self, block: &Arc<Block>) {
        let is_closed = |it: &&Pages| !it.is_open.load(Ordering::Acquire);
        if pages(block).filter(is_closed).is_some() {
            lock(&self.state).open(block);
        }
    }
}

impl State {
    fn open(&mut self, block: &Arc<Block>) {
        if let Some(pages) = pages(block).filter(|it| !it.is_open.load(Ordering::Acquire)) {
            pages.set_open(true);
            self.opened.push(Arc::clone(block));
        }
        if self.unchecked > 0 {
            block.trust();
        }
    }
}

/// While this lives, something that stands for the device is running.
pub struct DeviceWork {
    checker: Arc<Checker>,
    is_unchecked: bool,
}

impl DeviceWork {
    /// For a checked launch, a copy or a fill.
    pub fn begin(checker: &Arc<Checker>) -> Self {
        lock(&checker.guard.state).running += 1;
        Self { checker: Arc::clone(checker), is_unchecked: false }
    }

    /// For code that may use any device memory and announces nothing. All that it may have touched
    /// counts as written afterwards.
    pub fn begin_unchecked(checker: &Arc<Checker>) -> Self {
        checker.memory.unchecked_runs.fetch_add(1, Ordering::Relaxed);
        checker.reinstall_handlers();
        let state = &mut *lock(&checker.guard.state);
        (state.running, state.unchecked) = (state.running + 1, state.unchecked + 1);
        state.opened.iter().for_each(|block| block.trust());
        Self { checker: Arc::clone(checker), is_unchecked: true }
    }

    /// Comes before a fill of these bytes, or a copy of them `from` an address.
    pub fn transfer(&self, to: usize, from: Option<usize>, bytes: usize) {
        self.checker.transfer(to, from, bytes);
    }
}

impl Drop for DeviceWork {
    fn drop(&mut self) {
        self.checker.memory.unchecked_runs.fetch_add(self.is_unchecked.into(), Ordering::Relaxed);
        let state = &mut *lock(&self.checker.guard.state);
        state.running -= 1;
        state.unchecked -= usize::from(self.is_unchecked);
        if state.running == 0 {
            state
                .opened
                .drain(..)
                .for_each(|it| pages(&it).into_iter().for_each(|it| it.set_open(false)));
        }
    }
}

impl Checker {
    /// From now on [`Self::allocate_guarded`] gives memory.
    pub(crate) fn guard_device_memory(self: &Arc<Self>) {
        if !self.is_guarding() {
            GUARDING.store(Arc::into_raw(Arc::clone(self)).cast_mut(), Ordering::Release);
        }
    }

    fn is_guarding(&self) -> bool {
        std::ptr::eq(GUARDING.load(Ordering::Acquire), self)
    }

    fn reinstall_handlers(&self) {
        if self.is_guarding() {
            drop(self.guard.handlers.catch_faults());
        }
    }

    /// Device memory that the host cannot touch, with `slack` bytes after it. There is none unless a
    /// checked CUDA or HIP program has been loaded.
    pub fn allocate_guarded(self: &Arc<Self>, bytes: usize, slack: usize) -> Option<TrackedMemory> {
        if !self.is_guarding() || GUARDED_BLOCKS.load(Ordering::Relaxed) >= MAX_GUARDED_BLOCKS {
            return None;
        }
        self.reinstall_handlers();
        let pages = Pages::new(bytes.checked_add(slack)?.checked_next_multiple_of(page_bytes())?)?;
        // The byte after the mapping is another's.
        let (extent, slack) = (pages.start..pages.start + bytes, pages.bytes - bytes - 1);
        let block = self.memory.add(extent, slack, Storage::Guarded(pages), true);
        Some(TrackedMemory(Arc::clone(self), block))
    }
}

/// Judges the fault of an `instruction` at `address`, and says whether the access may be tried again.
///
/// This locks and allocates in a signal handler. That holds because the fault is the thread's own,
/// and neither the allocator nor the checker's locks are held by code that touches device memory.
pub fn handle_fault(address: usize, instruction: usize, is_in_kernel: bool) -> bool {
    // SAFETY: a checker that is stored there has been leaked.
    let Some(checker) = (unsafe { GUARDING.load(Ordering::Acquire).as_ref() }) else {
        return false;
    };
    // Opening a block does not make it code.
    let block = checker.memory.find(address).filter(|_| address != instruction);
    let Some(block) = block else { return false };
    let Some(pages) = pages(&block) else { return false };
    let mut state = lock(&checker.guard.state);
    if is_in_kernel || state.unchecked > 0 {
        state.open(&block);
        return pages.is_open.load(Ordering::Acquire);
    }
    // It stays open, so the program carries on, and what the host writes there is not followed.
    if !pages.is_open.load(Ordering::Acquire) {
        pages.set_open(true);
    }
    block.trust();
    drop(state);
    host_code::with_faulting_line(instruction, |place| {
        let detail = format!("the access at {place} {}", bounds::place_in_block(address, &block));
        checker.findings.add(Finding::new(Kind::DeviceMemory, detail, &[place]));
    });
    pages.is_open.load(Ordering::Acquire)
}
