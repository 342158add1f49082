//! Allocations of the three kinds.

use crate::context::PrimaryContext;
use crate::driver::ffi::*;
use crate::driver::{Driver, Outcome, is_fatal};
use offload_gpu::{Allocator, Block, Releaser};
use offload_hal::{MemoryKind, Result};
use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;

const ALIGNMENT: usize = 256;

pub(crate) type Heap = offload_gpu::Heap<PrimaryContext>;

impl PrimaryContext {
    /// As [`Self::enter`], for calls that take `size` bytes.
    pub(crate) fn obtain<T>(
        &self,
        size: usize,
        calls: impl Fn(&Driver) -> Outcome<T>,
    ) -> Result<T> {
        self.attempt(calls).map_err(|failure| match is_fatal(failure) {
            true => self.error(failure),
            false => self.driver.error(failure, &format!(", asking for {size} bytes")),
        })
    }
}

impl Allocator for PrimaryContext {
    const SMALLEST: usize = ALIGNMENT;

    fn allocate(&self, kind: MemoryKind, size: usize) -> Result<Block> {
        let base = self.obtain(size, |cu| {
            let base = allocate(cu, kind, size)?;
            if base.is_multiple_of(ALIGNMENT) {
                return Ok(base);
            }
            // The header promises only alignment enough for any variable.
            // SAFETY: nothing has seen the block.
            unsafe { free(cu, kind, base) }?;
            allocate(cu, kind, size + ALIGNMENT - 1)
        })?;
        Ok(Block { kind, base, address: base.next_multiple_of(ALIGNMENT), size })
    }

    unsafe fn free(&self, block: Block) {
        // SAFETY: the caller gives the same guarantee.
        self.release(|cu| unsafe { free(cu, block.kind, block.base) });
    }

    fn releaser(&self) -> Option<&Arc<Releaser>> {
        Some(&self.releaser)
    }
}

fn allocate(cu: &Driver, kind: MemoryKind, size: usize) -> Outcome<usize> {
    let (mut device, mut host) = (0, ptr::null_mut());
    // SAFETY: the driver writes one address.
    unsafe {
        match kind {
            MemoryKind::Host => {
                return cu.cuMemAllocHost_v2(&mut host, size).map(|()| host as usize);
            }
            MemoryKind::Device => cu.cuMemAlloc_v2(&mut device, size),
            MemoryKind::Managed => cu.cuMemAllocManaged(&mut device, size, CU_MEM_ATTACH_GLOBAL),
        }
    }
    .map(|()| device as usize)
}

/// # Safety
///
/// `base` must be what [`allocate`] gave for that kind, and nothing may use it afterwards.
unsafe fn free(cu: &Driver, kind: MemoryKind, base: usize) -> Outcome {
    // SAFETY: this is the call that matches the kind.
    unsafe {
        match kind {
            MemoryKind::Host => cu.cuMemFreeHost(base as *mut c_void),
            MemoryKind::Device | MemoryKind::Managed => cu.cuMemFree_v2(base as u64),
        }
    }
}
