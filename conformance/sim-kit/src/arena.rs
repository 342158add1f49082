//! One device's memory: a range of addresses that faults unless the device itself is at work.
//!
//! Protection is for the whole process, so a host access is missed if it falls while a copy or a
//! kernel is running on that device.

use std::collections::BTreeMap;
use std::fs::File;
use std::ops::Range;
use std::os::fd::AsRawFd;

const GRANULE: usize = 512;
/// A multiple of every page size in use.
const PAGE: usize = 64 << 10;
/// How much of a new allocation is filled with junk, so that nobody can count on zeros.
const JUNK_BYTES: usize = 16 << 10;
/// Shared, because private memory counts against `ulimit -d` as soon as it is writable, used or not.
const ANONYMOUS: i32 = libc::MAP_SHARED | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;

/// The addresses of one device, and the blocks among them.
pub struct Arena {
    /// All of them.
    pub range: Range<usize>,
    /// The end of each block, by its start.
    blocks: BTreeMap<usize, usize>,
    /// The size of each range that shows a file, by its start.
    shared: BTreeMap<usize, usize>,
    /// Where the next search starts, so that a freed address stays invalid for a long time.
    cursor: usize,
    openers: usize,
}

impl Arena {
    /// The range is empty if the system refuses it. Without a guard it is always open.
    pub fn reserve(size: usize, is_guarded: bool) -> Self {
        let access = if is_guarded { libc::PROT_NONE } else { libc::PROT_READ | libc::PROT_WRITE };
        // SAFETY: a new mapping, wherever the kernel likes.
        let start = unsafe { libc::mmap(std::ptr::null_mut(), size, access, ANONYMOUS, -1, 0) };
        let size = if start == libc::MAP_FAILED { 0 } else { size };
        // SAFETY: the range is the new mapping. A core dump would fill all of it with real pages.
        unsafe { libc::madvise(start, size, libc::MADV_DONTDUMP) };
        let start = start as usize;
        Self {
            range: start..start + size,
            blocks: BTreeMap::new(),
            shared: BTreeMap::new(),
            cursor: start,
            openers: usize::from(!is_guarded),
        }
    }

    /// The bytes that are in no block.
    pub fn free_bytes(&self) -> usize {
        self.range.len() - self.blocks.iter().map(|(start, end)| end - start).sum::<usize>()
    }

    /// Gives the start of a new block.
    pub fn allocate(&mut self, size: usize) -> Option<usize> {
        self.allocate_aligned(size, GRANULE)
    }

    /// The same, for a block that starts and ends at multiples of `alignment`.
    pub fn allocate_aligned(&mut self, size: usize, alignment: usize) -> Option<usize> {
        let padded = size.checked_next_multiple_of(alignment)?;
        let gap = |from| self.gap(from, padded, alignment);
        let start = gap(self.cursor).or_else(|| gap(self.range.start))?;
        self.cursor = start + padded;
        self.blocks.insert(start, self.cursor);
        self.open();
        // SAFETY: the block is new, and the arena is open.
        unsafe { fill_with_junk(start, size) };
        self.close();
        Some(start)
    }

    fn gap(&self, from: usize, size: usize, alignment: usize) -> Option<usize> {
        let mut free = from.next_multiple_of(alignment);
        for (&start, &end) in self.blocks.range(from..) {
            if start.saturating_sub(free) >= size {
                break;
            }
            free = free.max(end.next_multiple_of(alignment));
        }
        (self.range.end.saturating_sub(free) >= size).then_some(free)
    }

    /// Makes whole pages at the start of a block show a file from `offset` on, until [`Self::unshare`].
    pub fn share(&mut self, start: usize, size: usize, file: &File, offset: usize) -> Option<()> {
        self.replace(start, size, libc::MAP_SHARED, (file.as_raw_fd(), offset))?;
        self.shared.insert(start, size);
        Some(())
    }

    /// Does nothing for a block that shows no file.
    pub fn unshare(&mut self, start: usize) {
        if let Some(size) = self.shared.remove(&start) {
            self.replace(start, size, ANONYMOUS, (-1, 0)).unwrap_or_else(|| give_up());
        }
    }

    fn replace(
        &self,
        start: usize,
        size: usize,
        flags: i32,
        (file, offset): (i32, usize),
    ) -> Option<()> {
        let access =
            if self.openers > 0 { libc::PROT_READ | libc::PROT_WRITE } else { libc::PROT_NONE };
        // SAFETY: the pages lie inside a block of this arena's own mapping.
        let mapped = unsafe {
            libc::mmap(start as _, size, access, flags | libc::MAP_FIXED, file, offset as _)
        };
        (mapped != libc::MAP_FAILED).then_some(())
    }

    /// Does nothing for an address that is not the start of a block.
    pub fn free(&mut self, start: usize) {
        let Some(end) = self.blocks.remove(&start) else { return };
        self.unshare(start);
        let pages = start.next_multiple_of(PAGE)..end - end % PAGE;
        if !pages.is_empty() {
            // SAFETY: the pages lie inside a block that is no longer anyone's.
            unsafe { libc::madvise(pages.start as _, pages.len(), libc::MADV_REMOVE) };
        }
    }

    /// Makes the memory usable until the matching [`Self::close`].
    pub fn open(&mut self) {
        self.openers += 1;
        if self.openers == 1 {
            self.protect(libc::PROT_READ | libc::PROT_WRITE);
        }
    }

    /// Undoes one [`Self::open`].
    pub fn close(&mut self) {
        self.openers -= 1;
        if self.openers == 0 {
            self.protect(libc::PROT_NONE);
        }
    }

    fn protect(&self, access: i32) {
        let (start, size) = (self.range.start, self.range.len());
        // SAFETY: the range is this arena's own mapping.
        if size > 0 && unsafe { libc::mprotect(start as _, size, access) } != 0 {
            give_up();
        }
    }
}

/// To go on would end in a crash that looked like the program's own fault.
fn give_up() -> ! {
    let cause = std::io::Error::last_os_error();
    eprintln!("simulator: the system refuses to map the simulated device's memory: {cause}");
    std::process::abort()
}

/// Spoils the start of new memory.
///
/// # Safety
///
/// The range must be writable.
pub unsafe fn fill_with_junk(start: usize, size: usize) {
    // SAFETY: no more than the caller's range is written.
    unsafe { (start as *mut u8).write_bytes(0xcd, size.min(JUNK_BYTES)) };
}
