//! The memory that one running thread reuses from launch to launch.

use std::{fmt, io, ptr};

use offload_kernel_abi::{SHARED_ALIGNMENT, SHARED_MARGIN};

use crate::Fault;
use crate::slot::Slot;

/// Shared memory, scratch memory and stacks for the groups that one thread runs.
#[derive(Default)]
pub struct Workspace {
    /// One for each group that has started and not finished, and then unused ones.
    #[expect(clippy::vec_box, reason = "a fiber must not move, and slots are reordered")]
    pub(crate) slots: Vec<Box<Slot>>,
}

// SAFETY: it owns its mappings, and no fiber is left suspended between two runs.
unsafe impl Send for Workspace {}

impl Workspace {
    /// An empty workspace, which allocates nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// The slot with this index, which is at most the number that there are.
    #[inline]
    pub(crate) fn slot(&mut self, index: usize) -> &mut Slot {
        if index == self.slots.len() {
            self.slots.push(Box::default());
        }
        &mut self.slots[index]
    }
}

impl fmt::Debug for Workspace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Workspace").finish_non_exhaustive()
    }
}

/// A multiple of every page size in use.
const GUARD_BYTES: usize = 64 << 10;
/// What a mapping takes beyond its own bytes: its guards, and room to align it.
const SPARE_BYTES: usize = 2 * GUARD_BYTES + SHARED_ALIGNMENT;

/// Anonymous memory between two inaccessible guards. Only the pages that are touched cost memory.
pub(crate) struct Mapping {
    /// Of the lower guard.
    base: *mut u8,
    start: *mut u8,
    bytes: usize,
}

impl Default for Mapping {
    fn default() -> Self {
        Self { base: ptr::null_mut(), start: ptr::null_mut(), bytes: 0 }
    }
}

impl Mapping {
    /// It lies [`SHARED_MARGIN`] before a multiple of [`SHARED_ALIGNMENT`].
    pub fn start(&self) -> *mut u8 {
        self.start
    }

    /// Makes it at least `bytes` long. Growing discards the contents.
    #[inline]
    pub fn reserve(&mut self, bytes: usize, purpose: &str) -> Result<(), Fault> {
        if bytes > self.bytes {
            *self = Self::default();
            *self = Self::new(bytes.next_multiple_of(GUARD_BYTES)).map_err(|cause| {
                Fault::OutOfResources(format!("cannot map {bytes} bytes of {purpose}: {cause}"))
            })?;
        }
        Ok(())
    }

    #[cold]
    fn new(bytes: usize) -> io::Result<Self> {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | libc::MAP_STACK;
        let total = bytes + SPARE_BYTES;
        // SAFETY: a new anonymous mapping disturbs no other.
        let base = unsafe { libc::mmap(ptr::null_mut(), total, libc::PROT_NONE, flags, -1, 0) };
        if base == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        let align =
            |at: usize| (at + SHARED_MARGIN).next_multiple_of(SHARED_ALIGNMENT) - SHARED_MARGIN;
        let start = base.cast::<u8>().map_addr(|base| align(base + GUARD_BYTES));
        let mapping = Self { base: base.cast(), start, bytes };
        // SAFETY: `sysconf` has no preconditions.
        let before = start.addr() % unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
        let access = libc::PROT_READ | libc::PROT_WRITE;
        // A stack touches a page or two, and would otherwise get a huge one.
        // SAFETY: this is only advice, about the new mapping.
        unsafe { libc::madvise(base, total, libc::MADV_NOHUGEPAGE) };
        // SAFETY: the range lies inside the new mapping.
        match unsafe { libc::mprotect(start.sub(before).cast(), before + bytes, access) } {
            0 => Ok(mapping),
            _ => Err(io::Error::last_os_error()),
        }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        if !self.start.is_null() {
            // SAFETY: this is the range that `new` mapped, and nothing runs on it any more.
            unsafe { libc::munmap(self.base.cast(), self.bytes + SPARE_BYTES) };
        }
    }
}
