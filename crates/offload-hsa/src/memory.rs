//! Allocations of the three kinds. Managed memory is shared virtual memory where that can be had.

use crate::agents::POOL_ALIGNMENT;
use crate::gpu::Gpu;
use crate::runtime::Outcome;
use crate::runtime::ffi::*;
use offload_gpu::{Allocator, Block};
use offload_hal::{MemoryKind, Result};

/// A reservation is whole pages. This is a multiple of every page size in use.
const PAGE_BYTES: usize = 64 << 10;

pub(crate) type Heap = offload_gpu::Heap<Gpu>;
pub(crate) type Allocation = offload_gpu::Allocation<Gpu>;

impl Allocator for Gpu {
    const SMALLEST: usize = POOL_ALIGNMENT;

    fn allocate(&self, kind: MemoryKind, size: usize) -> Result<Block> {
        let (hsa, pools) = (&self.hsa, &self.facts.pools);
        let address = match (kind, &hsa.svm) {
            (MemoryKind::Device, _) => pools.device.allocate(hsa, size),
            (MemoryKind::Managed, Some(svm)) => reserve(self, svm, size),
            (MemoryKind::Host | MemoryKind::Managed, _) => pools.host.allocate(hsa, size),
        };
        let address =
            address.map_err(|it| hsa.error(it, format_args!(", asking for {size} bytes")))?;
        Ok(Block { kind, base: address, address, size })
    }

    unsafe fn free(&self, Block { kind, base, size, .. }: Block) {
        // SAFETY: no work uses the block any more, and this is the call that matches `allocate`'s.
        let _ = unsafe {
            match (kind, &self.hsa.svm) {
                (MemoryKind::Managed, Some(svm)) => {
                    svm.hsa_amd_vmem_address_free(base as _, size.next_multiple_of(PAGE_BYTES))
                }
                _ => self.hsa.hsa_amd_memory_pool_free(base as _),
            }
        };
    }
}

/// Ordinary pages, which the driver moves to whichever agent touches them.
fn reserve(gpu: &Gpu, svm: &SvmFunctions, size: usize) -> Outcome<usize> {
    let size = size.next_multiple_of(PAGE_BYTES);
    let (mut memory, flags) = (std::ptr::null_mut(), HSA_AMD_VMEM_ADDRESS_NO_REGISTER.into());
    // SAFETY: the runtime writes one address. Nothing else has the memory.
    unsafe {
        svm.hsa_amd_vmem_address_reserve(&mut memory, size, 0, flags)?;
        open_to_all(gpu, svm, memory as usize, size)
            .inspect_err(|_| _ = svm.hsa_amd_vmem_address_free(memory, size))?;
    }
    Ok(memory as usize)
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
