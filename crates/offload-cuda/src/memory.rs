//! Allocations of the three kinds.

use crate::context::Context;
use crate::driver::ffi::*;
use crate::driver::{Driver, Outcome};
use offload_gpu::BlockCache;
use offload_hal::{Memory, MemoryKind, Result};
use offload_sync::{Mutex, Rank};
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ops::Range;
use std::ptr;
use std::sync::Arc;

const ALIGNMENT: usize = 256;

/// The memory that this runtime has taken from one context.
pub(crate) struct Heap {
    pub(crate) context: Arc<Context>,
    /// One for each [`MemoryKind`].
    caches: [BlockCache; 3],
    /// Every block that the driver has given us and not had back, by its aligned address.
    blocks: Mutex<BTreeMap<usize, Block>>,
}

struct Block {
    kind: MemoryKind,
    /// The driver's address for it.
    base: usize,
}

pub(crate) struct Allocation {
    heap: Arc<Heap>,
    kind: MemoryKind,
    address: usize,
    block_size: usize,
    /// Whether dropping it may wait for the driver to free the block.
    may_wait: bool,
}

/// A block of a heap's that dropping gives to the driver.
struct Uncached(Arc<Heap>, usize);

impl Heap {
    pub(crate) fn new(context: Arc<Context>) -> Self {
        let blocks = Mutex::new(Rank::Spares, BTreeMap::new());
        Self { context, caches: Default::default(), blocks }
    }

    #[inline]
    pub(crate) fn allocate(self: &Arc<Self>, kind: MemoryKind, size: usize) -> Result<Allocation> {
        let block_size = BlockCache::block_size(size);
        let address = match self.caches[kind as usize].take(block_size) {
            Some(address) => address,
            None => self.grow(kind, block_size)?,
        };
        Ok(Allocation { heap: Arc::clone(self), kind, address, block_size, may_wait: true })
    }

    /// Makes calls that take memory. If there is too little, makes them again once the driver has
    /// all that is cached or being released.
    pub(crate) fn attempt<T>(&self, mut calls: impl FnMut(&Driver) -> Outcome<T>) -> Outcome<T> {
        match self.context.attempt(&mut calls) {
            Err(failure) if failure.status == CUDA_ERROR_OUT_OF_MEMORY => {
                self.context.releaser.finish();
                self.trim();
                self.context.attempt(calls)
            }
            outcome => outcome,
        }
    }

    /// As [`Self::attempt`], with a failure to get `size` bytes put into words.
    pub(crate) fn obtain<T>(
        &self,
        size: usize,
        calls: impl Fn(&Driver) -> Outcome<T>,
    ) -> Result<T> {
        self.attempt(calls).map_err(|failure| match failure.is_fatal() {
            true => self.context.error(failure),
            false => self.context.driver.error(failure, &format!(", asking for {size} bytes")),
        })
    }

    fn grow(&self, kind: MemoryKind, size: usize) -> Result<usize> {
        let block = self.obtain(size, |cu| allocate_block(cu, kind, size))?;
        let address = block.base.next_multiple_of(ALIGNMENT);
        self.blocks.lock().insert(address, block);
        Ok(address)
    }

    fn free(&self, address: usize) {
        let block = self.blocks.lock().remove(&address);
        if let Some(block) = block {
            // SAFETY: the block was ours, and no work uses it any more.
            self.context.release(|cu| unsafe { block.free(cu) });
        }
    }

    /// Gives the cached blocks back to the driver.
    fn trim(&self) {
        self.caches.iter().flat_map(BlockCache::drain).for_each(|address| self.free(address));
    }

    /// Whether one of our blocks, live or cached, starts in the range.
    pub(crate) fn has_block_in(&self, range: Range<usize>) -> bool {
        self.blocks.lock().range(range).next().is_some()
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        self.trim();
    }
}

/// A block that holds `size` bytes from its first aligned address on.
fn allocate_block(cu: &Driver, kind: MemoryKind, size: usize) -> Outcome<Block> {
    let allocate = |size| {
        let (mut device, mut host) = (0, ptr::null_mut());
        // SAFETY: the driver writes one address.
        let base = unsafe {
            match kind {
                MemoryKind::Host => cu.cuMemAllocHost_v2(&mut host, size).map(|()| host as u64),
                MemoryKind::Device => cu.cuMemAlloc_v2(&mut device, size).map(|()| device),
                MemoryKind::Managed => {
                    cu.cuMemAllocManaged(&mut device, size, CU_MEM_ATTACH_GLOBAL).map(|()| device)
                }
            }
        };
        base.map(|base| Block { kind, base: base as usize })
    };
    let block = allocate(size)?;
    if block.base.is_multiple_of(ALIGNMENT) {
        return Ok(block);
    }
    // The header promises only alignment enough for any variable.
    // SAFETY: nothing has seen the block.
    unsafe { block.free(cu) }?;
    allocate(size + ALIGNMENT - 1)
}

impl Block {
    /// # Safety
    ///
    /// Nothing may use the block afterwards.
    unsafe fn free(&self, cu: &Driver) -> Outcome {
        // SAFETY: this is the base address, and the call that matches its kind.
        unsafe {
            match self.kind {
                MemoryKind::Host => cu.cuMemFreeHost(self.base as *mut c_void),
                MemoryKind::Device | MemoryKind::Managed => cu.cuMemFree_v2(self.base as u64),
            }
        }
    }
}

impl Memory for Allocation {
    fn address(&self) -> usize {
        self.address
    }

    fn reusable_from(&self, base: usize) -> usize {
        if base == self.address && self.heap.context.health().is_ok() { self.block_size } else { 0 }
    }

    fn drop_without_waiting(mut self: Box<Self>) {
        self.may_wait = false;
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if self.heap.caches[self.kind as usize].keep(self.address, self.block_size) {
            return;
        }
        let block = Uncached(Arc::clone(&self.heap), self.address);
        if self.may_wait { drop(block) } else { Arc::clone(&self.heap.context.releaser).add(block) }
    }
}

impl Drop for Uncached {
    fn drop(&mut self) {
        self.0.free(self.1);
    }
}
