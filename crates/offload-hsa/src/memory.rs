//! Allocations of the three kinds. Managed memory is shared virtual memory where that can be had.

use crate::agents::POOL_ALIGNMENT;
use crate::gpu::Gpu;
use crate::runtime::Outcome;
use crate::runtime::ffi::*;
use offload_gpu::BlockCache;
use offload_hal::{Memory, MemoryKind, Result};
use offload_sync::{Mutex, Rank};
use std::collections::BTreeMap;
use std::sync::Arc;

/// A reservation is whole pages. This is a multiple of every page size in use.
const PAGE_BYTES: usize = 64 << 10;

/// The memory that this runtime has taken for one GPU.
pub(crate) struct Heap {
    pub(crate) gpu: Arc<Gpu>,
    /// One for each [`MemoryKind`].
    caches: [BlockCache; 3],
    /// The kind and size of every block that the runtime has given us and not had back.
    blocks: Mutex<BTreeMap<usize, (MemoryKind, usize)>>,
}

pub(crate) struct Allocation {
    heap: Arc<Heap>,
    kind: MemoryKind,
    address: usize,
    size: usize,
}

impl Heap {
    pub(crate) fn new(gpu: Arc<Gpu>) -> Self {
        Self { gpu, caches: Default::default(), blocks: Mutex::new(Rank::Spares, BTreeMap::new()) }
    }

    #[inline]
    pub(crate) fn allocate(self: &Arc<Self>, kind: MemoryKind, size: usize) -> Result<Allocation> {
        // The runtime gives no less, so the cache must count no less.
        let size = BlockCache::block_size(size.max(POOL_ALIGNMENT));
        let address = match self.caches[kind as usize].take(size) {
            Some(address) => address,
            None => self.grow(kind, size)?,
        };
        Ok(Allocation { heap: Arc::clone(self), kind, address, size })
    }

    /// Device memory that has never been another allocation. `size` is too large for the cache.
    pub(crate) fn allocate_fresh(self: &Arc<Self>, size: usize) -> Result<Allocation> {
        let kind = MemoryKind::Device;
        Ok(Allocation { heap: Arc::clone(self), kind, address: self.grow(kind, size)?, size })
    }

    fn grow(&self, kind: MemoryKind, size: usize) -> Result<usize> {
        let (hsa, pools) = (&self.gpu.hsa, &self.gpu.facts.pools);
        let attempt = || match (kind, &hsa.svm) {
            (MemoryKind::Device, _) => pools.device.allocate(hsa, size),
            (MemoryKind::Managed, Some(svm)) => self.reserve(svm, size),
            (MemoryKind::Host | MemoryKind::Managed, _) => pools.host.allocate(hsa, size),
        };
        let address = match attempt() {
            Err(failure) if failure.status == HSA_STATUS_ERROR_OUT_OF_RESOURCES && self.trim() => {
                attempt()
            }
            outcome => outcome,
        };
        let address =
            address.map_err(|it| hsa.error(it, format_args!(", asking for {size} bytes")))?;
        self.blocks.lock().insert(address, (kind, size));
        Ok(address)
    }

    /// Ordinary pages, which the driver moves to whichever agent touches them.
    fn reserve(&self, svm: &SvmFunctions, size: usize) -> Outcome<usize> {
        let size = size.next_multiple_of(PAGE_BYTES);
        let (mut memory, flags) = (std::ptr::null_mut(), HSA_AMD_VMEM_ADDRESS_NO_REGISTER.into());
        // SAFETY: the runtime writes one address. Nothing else has the memory.
        unsafe {
            svm.hsa_amd_vmem_address_reserve(&mut memory, size, 0, flags)?;
            open_to_all(&self.gpu, svm, memory as usize, size)
                .inspect_err(|_| _ = svm.hsa_amd_vmem_address_free(memory, size))?;
        }
        Ok(memory as usize)
    }

    fn free(&self, address: usize) {
        let Some((kind, size)) = self.blocks.lock().remove(&address) else { return };
        // SAFETY: no work uses the block any more, and this is the call that matches `grow`'s.
        let _ = unsafe {
            match (kind, &self.gpu.hsa.svm) {
                (MemoryKind::Managed, Some(svm)) => {
                    svm.hsa_amd_vmem_address_free(address as _, size.next_multiple_of(PAGE_BYTES))
                }
                _ => self.gpu.hsa.hsa_amd_memory_pool_free(address as _),
            }
        };
    }

    /// Gives the cached blocks back to the runtime. Says whether there were any.
    fn trim(&self) -> bool {
        let cached: Vec<_> = self.caches.iter().flat_map(BlockCache::drain).collect();
        cached.iter().for_each(|&address| self.free(address));
        !cached.is_empty()
    }

    /// Whether the address is in one of our blocks, live or cached.
    pub(crate) fn holds(&self, address: usize) -> bool {
        let blocks = self.blocks.lock();
        blocks.range(..=address).next_back().is_some_and(|(start, block)| address - start < block.1)
    }
}

/// Lets every agent reach a range of shared virtual memory.
pub(crate) fn open_to_all(gpu: &Gpu, svm: &SvmFunctions, start: usize, size: usize) -> Outcome {
    let agents = &gpu.facts.all_agents;
    let open_to = |agent: &hsa_agent_t| hsa_amd_svm_attribute_pair_t {
        attribute: HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE.into(),
        value: agent.handle,
    };
    let mut pairs: Vec<_> = agents.cpus.iter().chain(&agents.gpus).map(open_to).collect();
    // SAFETY: the runtime reads the list, and changes none of the range's bytes.
    unsafe { svm.hsa_amd_svm_attributes_set(start as _, size, pairs.as_mut_ptr(), pairs.len()) }
}

/// Moves a range, if it is shared virtual memory, and waits. It has a signal of its own, since one of
/// the track's would make a failure, which is harmless, look like a failed copy.
pub(crate) fn migrate(gpu: &Gpu, address: usize, size: usize, to_host: bool) {
    let (hsa, facts) = (&gpu.hsa, &gpu.facts);
    let agent = if to_host { facts.pools.host_owner } else { facts.agent };
    let is_svm = |found: hsa_amd_pointer_info_t| found.type_ == HSA_EXT_POINTER_TYPE_RESERVED_ADDR;
    let Some(svm) = hsa.svm.as_ref().filter(|_| hsa.pointer_info(address).is_ok_and(is_svm)) else {
        return;
    };
    let mut signal = hsa_signal_t { handle: 0 };
    // SAFETY: the signal is destroyed only once the runtime is done with it, and no byte changes.
    unsafe {
        if hsa.hsa_signal_create(1, 0, std::ptr::null(), &mut signal).is_err() {
            return;
        }
        if svm
            .hsa_amd_svm_prefetch_async(address as _, size, agent, 0, std::ptr::null(), signal)
            .is_ok()
        {
            let (below, state) = (HSA_SIGNAL_CONDITION_LT, HSA_WAIT_STATE_BLOCKED);
            while hsa.hsa_signal_wait_scacquire(signal, below, 1, u64::MAX, state) > 0 {}
        }
        let _ = hsa.hsa_signal_destroy(signal);
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        self.trim();
    }
}

impl Memory for Allocation {
    fn address(&self) -> usize {
        self.address
    }

    fn reusable_from(&self, base: usize) -> usize {
        if base == self.address && self.heap.gpu.health().is_ok() { self.size } else { 0 }
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if !self.heap.caches[self.kind as usize].keep(self.address, self.size) {
            self.heap.free(self.address);
        }
    }
}
