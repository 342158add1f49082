//! Allocations, which on these devices are all ordinary heap memory.

use crate::quarantine::Quarantine;
use offload_hal::{Memory, Result, error};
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
pub struct Block(Range<usize>);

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
        Ok(Self(address as usize..address as usize + size))
    }

    pub fn extent(&self) -> Range<usize> {
        self.0.clone()
    }

    /// Gives its whole pages back to the system, and keeps their addresses.
    pub fn discard_contents(&self) {
        let page = page_bytes();
        let pages = self.0.start.next_multiple_of(page)..self.0.end / page * page;
        if !pages.is_empty() {
            // SAFETY: the range is whole pages of this block, whose contents nobody needs.
            unsafe { libc::madvise(pages.start as _, pages.len(), libc::MADV_DONTNEED) };
        }
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        BLOCKS.fetch_sub(1, Relaxed);
        // SAFETY: the address came from `posix_memalign`, and no work uses it any more.
        unsafe { libc::free(self.0.start as *mut libc::c_void) };
    }
}

pub struct Allocation {
    /// Absent only while this is dropped.
    block: Option<Block>,
    quarantine: Arc<Quarantine>,
}

impl Allocation {
    pub fn new(size: usize, quarantine: &Arc<Quarantine>) -> Result<Self> {
        Ok(Self { block: Some(Block::new(size)?), quarantine: Arc::clone(quarantine) })
    }
}

impl Memory for Allocation {
    fn address(&self) -> usize {
        self.block.as_ref().map_or(0, |block| block.0.start)
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        self.block.take().into_iter().for_each(|block| self.quarantine.admit(block));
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
