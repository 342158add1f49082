//! Allocations, copies and fills.

use crate::{Device, Queue, Result, address, check, info, output};
use offload_sys::*;
use std::ops::Range;

/// An address, and the device whose memory it is.
#[derive(Clone, Copy)]
pub struct Pointer(pub Device, pub usize);

/// An address, and the bytes from one row to the next and from one slice to the next.
#[derive(Clone, Copy)]
pub struct Pitched(pub usize, pub [usize; 2]);

impl Device {
    /// Allocates `size` bytes, at a multiple of 256 or of `alignment`, whichever is larger.
    #[inline]
    pub fn allocate(self, kind: ol_alloc_type_t, size: usize, alignment: usize) -> Result<usize> {
        // SAFETY: the calls write the address.
        address(|to| unsafe {
            match alignment {
                ..=256 => olMemAlloc(self.raw(), kind, size, to),
                _ => olxMemAllocAligned(self.raw(), kind, size, alignment, to),
            }
        })
    }

    /// Whether its kernels can use a range.
    pub fn reaches(self, address: usize, size: usize) -> bool {
        // SAFETY: the address is looked up, and the call writes the answer.
        output(|to| unsafe { olxMemIsAccessible(self.raw(), address as _, size, to) }) == Ok(true)
    }

    /// Pins a range of host memory, and gives the address at which the device sees it.
    ///
    /// # Safety
    ///
    /// The range must stay valid until it is unpinned.
    pub unsafe fn pin(self, start: usize, size: usize) -> Result<usize> {
        // SAFETY: the caller vouches for the range.
        address(|to| unsafe { olMemRegister(self.raw(), start as _, size, 0, to) })
    }

    /// Undoes one [`pin`](Self::pin).
    pub fn unpin(self, address: usize) -> Result {
        // SAFETY: the address is looked up.
        check(unsafe { olMemUnregister(self.raw(), address as _) })
    }
}

/// The allocation that `address` is in, if it is one of liboffload's.
pub fn allocation(address: usize) -> Option<Range<usize>> {
    let get = |name| info::<_, _, usize>(olGetMemInfo, address as _, name).ok();
    let base = get(OL_MEM_INFO_BASE)?;
    Some(base..base + get(OL_MEM_INFO_SIZE)?)
}

/// What any address is in.
#[inline]
pub fn address_info(address: usize) -> Result<olx_address_info_t> {
    let mut info = std::mem::MaybeUninit::uninit();
    // SAFETY: the address is looked up, and a call that succeeds has written the answer.
    unsafe {
        check(olxGetAddressInfo(address as _, info.as_mut_ptr())).map(|()| info.assume_init())
    }
}

/// Frees an allocation once pending work has finished.
#[inline]
pub fn free(address: usize) -> Result {
    // SAFETY: the address is looked up.
    check(unsafe { olMemFree(address as _) })
}

/// Copies between named devices, and returns when it has.
///
/// # Safety
///
/// Both ranges must be valid, and nothing may race with the copy.
#[inline]
pub unsafe fn copy(to: Pointer, from: Pointer, size: usize) -> Result {
    let queue = Queue::NONE.raw();
    // SAFETY: the caller vouches for the ranges.
    check(unsafe { olMemcpy(queue, to.1 as _, to.0.raw(), from.1 as _, from.0.raw(), size) })
}

impl Queue {
    /// Adds a copy. The addresses tell whose memory they are.
    ///
    /// # Safety
    ///
    /// Both ranges must be valid until the copy has run, and nothing may race with it.
    pub unsafe fn copy(self, to: usize, from: usize, size: usize) -> Result {
        // SAFETY: the caller vouches for the ranges.
        check(unsafe { olxMemcpy(self.raw(), to as _, from as _, size) })
    }

    /// Adds a copy of a box, whose `extent` is in bytes, rows and slices.
    ///
    /// # Safety
    ///
    /// As for [`copy`](Self::copy).
    pub unsafe fn copy_box(self, to: Pitched, from: Pitched, extent: [usize; 3]) -> Result {
        let (Pitched(to, [to_row, to_slice]), Pitched(from, [row, slice])) = (to, from);
        let [x, y, z] = extent;
        // SAFETY: the caller vouches for the ranges.
        check(unsafe {
            olxMemcpy3D(self.raw(), to as _, to_row, to_slice, from as _, row, slice, x, y, z)
        })
    }

    /// Starts moving managed memory to this queue's device, or to the host.
    pub fn prefetch(self, address: usize, size: usize, to_host: bool) -> Result {
        let flag = match to_host {
            true => OLX_MEM_MIGRATION_FLAG_DEVICE_TO_HOST,
            false => OLX_MEM_MIGRATION_FLAG_HOST_TO_DEVICE,
        };
        // SAFETY: the call reads one address, which it looks up, and one size.
        check(unsafe { olxMemPrefetch(self.raw(), 1, &mut (address as _), &size, flag.0) })
    }

    /// Adds a fill of `size` bytes with a repeated pattern.
    ///
    /// # Safety
    ///
    /// As for [`copy`](Self::copy).
    pub unsafe fn fill(self, to: usize, pattern: &[u8], size: usize) -> Result {
        // SAFETY: the pattern is copied during the call, and the caller vouches for the range.
        check(unsafe {
            olMemFill(self.raw(), to as _, pattern.len(), pattern.as_ptr().cast(), size)
        })
    }
}
