//! Allocations, which on these devices are all ordinary heap memory.

use crate::checker;
use offload_exec::{Checker, TrackedMemory};
use offload_hal::{Memory, MemoryKind, Result, error};
use std::ops::Range;
use std::ptr::null_mut;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const ALIGNMENT: usize = 256;
const HUGE_PAGE_BYTES: usize = 2 << 20;

/// From this size on, rounding the address to a huge page wastes little.
const HUGE_FROM_BYTES: usize = 2 * HUGE_PAGE_BYTES;

/// A kernel that lacks its `if (i < n)` overruns by up to a group's elements. A GPU has room there, but
/// the heap has the host's own data. So a block ends in this much slack, which is never touched otherwise.
const SLACK_BYTES: usize = 8 << 10;
/// Beyond so many blocks at once, the slack would cost more than small ones themselves.
const MAX_BLOCKS_WITH_SLACK: usize = 4096;
static BLOCKS: AtomicUsize = AtomicUsize::new(0);

pub fn page_bytes() -> usize {
    // SAFETY: `sysconf` has no preconditions.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// A piece of the heap, which is freed when this is dropped.
struct Block {
    extent: Range<usize>,
    slack: usize,
}

impl Block {
    fn new(size: usize) -> Result<Self> {
        let huge = size >= HUGE_FROM_BYTES;
        let alignment = if huge { HUGE_PAGE_BYTES } else { ALIGNMENT };
        let has_slack = huge || BLOCKS.load(Relaxed) < MAX_BLOCKS_WITH_SLACK;
        let (mut address, room) =
            (null_mut(), size.saturating_add(if has_slack { SLACK_BYTES } else { 0 }));
        // SAFETY: the alignment is a power of two above a pointer's, and `address` is writable.
        if unsafe { libc::posix_memalign(&mut address, alignment, room) } != 0 {
            return Err(error!(OutOfResources, "the system has no room for {size} more bytes"));
        }
        BLOCKS.fetch_add(1, Relaxed);
        if huge {
            // Kernels stride through large arrays, where small pages miss in the TLB at every row.
            // SAFETY: the range is whole pages of this allocation, and the advice changes no byte.
            unsafe { libc::madvise(address, size - size % HUGE_PAGE_BYTES, libc::MADV_HUGEPAGE) };
        }
        Ok(Self { extent: address as usize..address as usize + size, slack: room - size })
    }

    fn track(self, checker: &Arc<Checker>, is_for_device: bool) -> TrackedMemory {
        checker.track(self.extent.clone(), self.slack, Box::new(self), is_for_device)
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        BLOCKS.fetch_sub(1, Relaxed);
        // SAFETY: the address came from `posix_memalign`, and no work uses it any more.
        unsafe { libc::free(self.extent.start as *mut libc::c_void) };
    }
}

pub fn allocate(kind: MemoryKind, size: usize) -> Result<Box<dyn Memory>> {
    let Some(checker) = checker::active() else {
        return Ok(Box::new(Allocation(Some(Block::new(size)?))));
    };
    let is_for_device = kind == MemoryKind::Device;
    let guarded = is_for_device.then(|| checker.allocate_guarded(size, SLACK_BYTES)).flatten();
    let tracked = guarded.map_or_else(|| Ok(Block::new(size)?.track(checker, is_for_device)), Ok);
    tracked.map(|memory| Box::new(Tracked(memory)) as _)
}

/// One from before the checker started. Its block is absent only while this is dropped.
struct Allocation(Option<Block>);

impl Memory for Allocation {
    fn address(&self) -> usize {
        self.0.as_ref().map_or(0, |block| block.extent.start)
    }
}

impl Drop for Allocation {
    /// The checker keeps freed memory from reuse for a while.
    fn drop(&mut self) {
        if let Some((checker, block)) = checker::active().zip(self.0.take()) {
            drop(block.track(checker, false));
        }
    }
}

struct Tracked(TrackedMemory);

impl Memory for Tracked {
    fn address(&self) -> usize {
        self.0.address()
    }
}

/// A registered range. The cores reach all host memory anyway, so it only has to exist.
pub struct Mapped(usize);

impl Mapped {
    pub fn new(address: usize, size: usize) -> Result<Self> {
        let (page, end, mut resident) = (page_bytes(), address + size, [0; 4096]);
        let stride = page * resident.len();
        let is_mapped = |start: usize| {
            // SAFETY: `mincore` writes a byte for each page, and a stride has as many as fit.
            unsafe {
                libc::mincore(start as _, stride.min(end - start), resident.as_mut_ptr()) == 0
            }
        };
        if (address - address % page..end).step_by(stride).all(is_mapped) {
            return Ok(Self(address));
        }
        let error = error!(
            InvalidArgument,
            "{address:#x} with {size} bytes is not all mapped; expected memory of this process"
        );
        Err(error.about("Ptr"))
    }
}

impl Memory for Mapped {
    fn address(&self) -> usize {
        self.0
    }
}
