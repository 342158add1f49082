//! Device memory that a dma-buf stands for.

use crate::gpu::Gpu;
use crate::memory::{Allocation, Heap};
use crate::runtime::ffi::*;
use offload_gpu::duplicate;
use offload_hal::{Exported, Memory, MemoryKind, Result, error};
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::ptr;
use std::sync::Arc;

/// The runtime cuts smaller allocations out of blocks of this size, and exports the whole block.
const BLOCK_BYTES: usize = 2 << 20;

/// An allocation that has a dma-buf to itself.
pub(crate) struct Exportable {
    descriptor: OwnedFd,
    size: usize,
    allocation: Allocation,
}

/// The mapping of a dma-buf.
pub(crate) struct Import {
    gpu: Arc<Gpu>,
    address: usize,
}

impl Exportable {
    pub(crate) fn allocate(heap: &Arc<Heap>, size: usize) -> Result<Self> {
        let Some(dma_buf) = &heap.driver.hsa.dma_buf else {
            return Err(error!(Unsupported, "this HSA runtime or its driver cannot export memory"));
        };
        let size = (size.checked_next_multiple_of(BLOCK_BYTES))
            .ok_or_else(|| error!(OutOfResources, "no GPU has {size} bytes of memory"))?;
        let allocation = heap.allocate(MemoryKind::Device, size)?;
        let (start, mut number, mut offset) = (allocation.address() as _, -1, 0);
        // SAFETY: the runtime writes an offset and a new descriptor, which `close` releases.
        let made = unsafe {
            (dma_buf.hsa_amd_portable_export_dmabuf(start, size, &mut number, &mut offset))
                .map_err(|failure| heap.driver.error(failure))?;
            OwnedFd::from_raw_fd(number)
        };
        if offset != 0 {
            return Err(error!(
                BackendFailure,
                "the HSA runtime put the memory inside another's dma-buf"
            ));
        }
        // The runtime does not say that its own is closed on `exec`.
        Ok(Self { descriptor: duplicate(&made)?, size, allocation })
    }
}

impl Memory for Exportable {
    fn address(&self) -> usize {
        self.allocation.address()
    }

    fn export(&self) -> Result<Exported> {
        Ok(Exported { descriptor: duplicate(&self.descriptor)?, size: self.size })
    }
}

impl Import {
    pub(crate) fn map(gpu: &Arc<Gpu>, descriptor: BorrowedFd<'_>, size: usize) -> Result<Self> {
        let (mut agent, number) = (gpu.facts.agent, descriptor.as_raw_fd());
        let (mut length, mut address) = (0, ptr::null_mut());
        let (no_size, no_data) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: the runtime reads one agent, and writes a size and an address.
        let mapped = unsafe {
            gpu.hsa.hsa_amd_interop_map_buffer(
                1,
                &mut agent,
                number,
                0,
                &mut length,
                &mut address,
                no_size,
                no_data,
            )
        };
        mapped.map_err(|failure| match failure.status {
            HSA_STATUS_ERROR_OUT_OF_RESOURCES => gpu.error(failure),
            _ => {
                let cause = gpu.hsa.explain(failure);
                error!(
                    InvalidArgument,
                    "{number} is no dma-buf that this GPU can map; expected that ({cause})"
                )
                .about("Descriptor")
            }
        })?;
        let import = Self { gpu: Arc::clone(gpu), address: address as usize };
        if size > length {
            return Err(error!(InvalidSize, "is {size}; expected at most the memory's {length}")
                .about("Size"));
        }
        Ok(import)
    }
}

impl Memory for Import {
    fn address(&self) -> usize {
        self.address
    }
}

impl Drop for Import {
    fn drop(&mut self) {
        // SAFETY: this is the address that mapping gave, and no work uses it any more.
        let _ = unsafe { self.gpu.hsa.hsa_amd_interop_unmap_buffer(self.address as _) };
    }
}
