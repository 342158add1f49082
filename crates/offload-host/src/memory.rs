//! Allocations, which on these devices are all ordinary heap memory.

use offload_hal::{Memory, Result, error};
use std::ptr::null_mut;

const ALIGNMENT: usize = 256;
const HUGE_PAGE_BYTES: usize = 2 << 20;

/// From this size on, rounding the address to a huge page wastes little.
const HUGE_FROM_BYTES: usize = 2 * HUGE_PAGE_BYTES;

pub fn page_bytes() -> usize {
    // SAFETY: `sysconf` has no preconditions.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

pub struct Allocation(usize);

impl Allocation {
    pub fn new(size: usize) -> Result<Self> {
        let huge = size >= HUGE_FROM_BYTES;
        let alignment = if huge { HUGE_PAGE_BYTES } else { ALIGNMENT };
        let mut address = null_mut();
        // SAFETY: the alignment is a power of two above a pointer's, and `address` is writable.
        if unsafe { libc::posix_memalign(&mut address, alignment, size) } != 0 {
            return Err(error!(OutOfResources, "the system has no room for {size} more bytes"));
        }
        if huge {
            // Kernels stride through large arrays, where small pages miss in the TLB at every row.
            // SAFETY: the range is whole pages of this allocation, and the advice changes no byte.
            unsafe { libc::madvise(address, size - size % HUGE_PAGE_BYTES, libc::MADV_HUGEPAGE) };
        }
        Ok(Self(address as usize))
    }
}

impl Memory for Allocation {
    fn address(&self) -> usize {
        self.0
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: the address came from `posix_memalign`, and no work uses it any more.
        unsafe { libc::free(self.0 as *mut libc::c_void) };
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
