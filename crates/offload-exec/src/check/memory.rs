//! The allocations that the checker tracks, live and freed.
//!
//! A freed block stays in *quarantine* for a while, so that nothing else gets its address and a kernel
//! that still uses it is caught.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::guard::{Pages, page_bytes};
use super::written::Written;
use super::{Checker, lock};

/// Beyond either limit the oldest freed blocks go, but never the newest.
const MAX_FREED_BYTES: usize = 256 << 20;
const MAX_FREED_BLOCKS: usize = 1 << 16;

/// Where a block's memory is from. Dropping this releases it.
pub enum Storage {
    /// The runtime's heap.
    Runtime(#[expect(dead_code, reason = "it is kept to be dropped")] Box<dyn Send + Sync>),
    /// Pages that the host may not touch.
    Guarded(Pages),
    /// A kernel's `malloc`, at this line.
    Kernel(String),
}

pub struct Block {
    pub extent: Range<usize>,
    /// How far beyond its end a stray write harms nothing.
    pub slack: usize,
    pub storage: Storage,
    is_freed: AtomicBool,
    /// Absent for memory that the host may write directly.
    written: Option<Written>,
    /// Where the search for the first unwritten byte goes on.
    written_prefix: AtomicUsize,
    /// Whether all of it counts as written.
    is_trusted: AtomicBool,
    /// [`Memory::unchecked_runs`] when it was allocated.
    birth: u64,
}

impl Block {
    #[inline]
    pub fn is_freed(&self) -> bool {
        self.is_freed.load(Relaxed)
    }

    /// Absent if all of it counts as written.
    #[inline]
    pub fn written(&self) -> Option<&Written> {
        self.written.as_ref().filter(|_| !self.is_trusted.load(Relaxed))
    }

    /// How many bytes at its start are written.
    pub fn written_prefix(&self) -> usize {
        let (known, size) = (self.written_prefix.load(Relaxed), self.extent.len());
        let prefix = self.written().map_or(size, |it| it.end_of_written(known..size));
        if prefix != known {
            self.written_prefix.store(prefix, Relaxed);
        }
        prefix
    }

    pub fn trust(&self) {
        self.is_trusted.store(true, Relaxed);
    }

    /// The offsets of the part of it that `bytes` at `address` are.
    fn part(&self, address: usize, bytes: usize) -> Range<usize> {
        let start = address - self.extent.start;
        start..self.extent.len().min(start + bytes)
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        if matches!(self.storage, Storage::Kernel(_)) && self.is_freed() {
            // SAFETY: the address is from `malloc`, and the kernel has left its `free` to us.
            unsafe { libc::free(self.extent.start as _) };
        }
    }
}

#[derive(Default)]
pub struct Memory {
    blocks: Mutex<Blocks>,
    /// Grows when code starts or ends whose writes the checker does not hear of.
    pub unchecked_runs: AtomicU64,
}

#[derive(Default)]
struct Blocks {
    by_address: BTreeMap<usize, Arc<Block>>,
    /// The oldest first.
    freed: VecDeque<Range<usize>>,
    freed_bytes: usize,
}

impl Memory {
    pub fn add(
        &self,
        extent: Range<usize>,
        slack: usize,
        storage: Storage,
        is_for_device: bool,
    ) -> Arc<Block> {
        let block = Arc::new(Block {
            written: is_for_device.then(|| Written::new(extent.len())),
            extent,
            slack,
            storage,
            is_freed: AtomicBool::new(false),
            is_trusted: AtomicBool::new(false),
            written_prefix: AtomicUsize::new(0),
            birth: self.unchecked_runs.load(Relaxed),
        });
        lock(&self.blocks).by_address.insert(block.extent.start, Arc::clone(&block));
        block
    }

    /// The block that has `address` within it, at its end or in its slack.
    pub fn find(&self, address: usize) -> Option<Arc<Block>> {
        let blocks = lock(&self.blocks);
        let (_, block) = blocks.by_address.range(..=address).next_back()?;
        // Only the guard tells which blocks such code has touched.
        let is_guarded = matches!(block.storage, Storage::Guarded(_));
        if !is_guarded && block.birth != self.unchecked_runs.load(Relaxed) {
            block.trust();
        }
        (address <= block.extent.end + block.slack).then(|| Arc::clone(block))
    }

    /// Returns false if it was freed already.
    pub fn free(&self, block: &Block) -> bool {
        if block.is_freed.swap(true, Relaxed) {
            return false;
        }
        let (extent, page) = (&block.extent, page_bytes());
        let pages = extent.start.next_multiple_of(page)..extent.end / page * page;
        if !pages.is_empty() {
            // SAFETY: the range is whole pages of this block, whose contents nobody needs.
            unsafe { libc::madvise(pages.start as _, pages.len(), libc::MADV_DONTNEED) };
        }
        let blocks = &mut *lock(&self.blocks);
        while blocks.freed_bytes + extent.len() > MAX_FREED_BYTES
            || blocks.freed.len() >= MAX_FREED_BLOCKS
        {
            let Some(oldest) = blocks.freed.pop_front() else { break };
            blocks.freed_bytes -= oldest.len();
            blocks.by_address.remove(&oldest.start);
        }
        blocks.freed_bytes += extent.len();
        blocks.freed.push_back(extent.clone());
        true
    }

    /// For each line with a kernel's `malloc`, its live blocks and their bytes.
    pub fn kernel_blocks(&self) -> Vec<(String, usize, usize)> {
        let mut totals = Vec::<(String, usize, usize)>::new();
        for block in lock(&self.blocks).by_address.values().filter(|it| !it.is_freed()) {
            let Storage::Kernel(place) = &block.storage else { continue };
            match totals.iter_mut().find(|it| it.0 == *place) {
                Some(total) => (total.1, total.2) = (total.1 + 1, total.2 + block.extent.len()),
                None => totals.push((place.clone(), 1, block.extent.len())),
            }
        }
        totals
    }
}

/// An allocation that the checker tracks. Dropping this frees it, once no work uses it any more.
pub struct TrackedMemory(pub(super) Arc<Checker>, pub(super) Arc<Block>);

impl TrackedMemory {
    /// Its first byte.
    pub fn address(&self) -> usize {
        self.1.extent.start
    }
}

impl Drop for TrackedMemory {
    fn drop(&mut self) {
        self.0.memory.free(&self.1);
    }
}

impl Checker {
    /// Takes over an allocation, which dropping its `owner` releases and which has `slack` bytes after it.
    /// One that `is_for_device` is unwritten, and is only ever written by [`super::DeviceWork`].
    pub fn track(
        self: &Arc<Self>,
        extent: Range<usize>,
        slack: usize,
        owner: Box<dyn Send + Sync>,
        is_for_device: bool,
    ) -> TrackedMemory {
        let block = self.memory.add(extent, slack, Storage::Runtime(owner), is_for_device);
        TrackedMemory(Arc::clone(self), block)
    }

    /// Readies memory for a fill, or for a copy `from` an address, and notes what that writes.
    pub(super) fn transfer(&self, to: usize, from: Option<usize>, bytes: usize) {
        let [target, source] = [Some(to), from].map(|address| {
            let block = self.memory.find(address?).filter(|it| Some(it.extent.end) > address)?;
            self.guard.open(&block);
            Some(block)
        });
        let Some((target, written)) = target.as_ref().and_then(|it| Some((it, it.written()?)))
        else {
            return;
        };
        let part = target.part(to, bytes);
        match source
            .as_ref()
            .zip(from)
            .and_then(|(it, from)| Some((it.written()?, it.part(from, part.len()))))
        {
            Some((source, from)) => {
                target.written_prefix.fetch_min(part.start, Relaxed);
                written.copy(part.start, source, from);
            }
            None => written.mark(part),
        }
    }
}
