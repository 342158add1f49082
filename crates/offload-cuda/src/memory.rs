//! Allocations of the three kinds, and what the driver knows about a pointer.

use crate::context::Context;
use crate::driver::ffi::*;
use crate::driver::{Driver, Outcome};
use offload_gpu::BlockCache;
use offload_hal::{Memory, MemoryKind, Result};
use offload_sync::{Mutex, Rank};
use std::collections::BTreeMap;
use std::ffi::{c_int, c_uint, c_void};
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
}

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
        Ok(Allocation { heap: Arc::clone(self), kind, address, block_size })
    }

    fn grow(&self, kind: MemoryKind, size: usize) -> Result<usize> {
        let attempt = || self.context.attempt(|cu| allocate_block(cu, kind, size));
        let block = match attempt() {
            Err(failure) if failure.status == CUDA_ERROR_OUT_OF_MEMORY && self.trim() => attempt(),
            outcome => outcome,
        };
        let block = block.map_err(|failure| match failure.is_fatal() {
            true => self.context.error(failure),
            false => self.context.driver.error(failure, &format!(", asking for {size} bytes")),
        })?;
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

    /// Gives the cached blocks back to the driver. Says whether there were any.
    fn trim(&self) -> bool {
        let cached: Vec<_> = self.caches.iter().flat_map(BlockCache::drain).collect();
        cached.iter().for_each(|&address| self.free(address));
        !cached.is_empty()
    }

    /// Whether the range lies in one allocation that someone else made on this device. A block of
    /// ours does not count: the core asks about it only after it was freed.
    pub(crate) fn is_foreign(&self, ordinal: c_int, address: usize, size: usize) -> bool {
        let Ok(found) = self.context.enter(|cu| Pointer::query(cu, address)) else { return false };
        found.memory_type == CU_MEMORYTYPE_DEVICE
            && found.ordinal == ordinal
            && size <= found.range.end.saturating_sub(address)
            && self.blocks.lock().range(found.range).next().is_none()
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
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if !self.heap.caches[self.kind as usize].keep(self.address, self.block_size) {
            self.heap.free(self.address);
        }
    }
}

/// What the driver knows about an address. It is all zeros for one that it does not know.
pub(crate) struct Pointer {
    pub(crate) memory_type: c_uint,
    ordinal: c_int,
    pub(crate) range: Range<usize>,
}

impl Pointer {
    pub(crate) fn query(cu: &Driver, address: usize) -> Outcome<Self> {
        let (mut memory_type, mut ordinal, mut start, mut size) = (0, 0, 0usize, 0usize);
        let mut attributes = [
            CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
            CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
            CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
            CU_POINTER_ATTRIBUTE_RANGE_SIZE,
        ];
        let mut values: [*mut c_void; 4] = [
            (&raw mut memory_type).cast(),
            (&raw mut ordinal).cast(),
            (&raw mut start).cast(),
            (&raw mut size).cast(),
        ];
        // SAFETY: each of the four values has the type of its attribute.
        unsafe {
            cu.cuPointerGetAttributes(4, attributes.as_mut_ptr(), values.as_mut_ptr(), address as _)
        }?;
        Ok(Self { memory_type, ordinal, range: start..start.saturating_add(size) })
    }
}
