//! Memory that someone else has allocated.

use crate::info::Facts;
use crate::memory::{Heap, open_to_all};
use crate::runtime::ffi::*;
use crate::runtime::{Outcome, Runtime};
use offload_gpu::adoption_refusal;
use offload_hal::{MemoryKind, Result};
use std::ptr;

/// One allocation, as the runtime describes it.
pub(crate) struct Foreign {
    pub(crate) start: usize,
    info: hsa_amd_pointer_info_t,
}

impl Foreign {
    /// The one that holds a whole range.
    pub(crate) fn containing(hsa: &Runtime, address: usize, size: usize) -> Outcome<Option<Self>> {
        let info = hsa.pointer_info(address)?;
        let is_svm = info.type_ == HSA_EXT_POINTER_TYPE_RESERVED_ADDR;
        let start = if is_svm { info.hostBaseAddress } else { info.agentBaseAddress } as usize;
        let holds = info.type_ != HSA_EXT_POINTER_TYPE_UNKNOWN
            && address >= start
            && size <= (start + info.sizeInBytes).saturating_sub(address);
        Ok(holds.then_some(Self { start, info }))
    }

    /// Whether it is that GPU's own memory.
    pub(crate) fn is_on(&self, gpu: &Facts) -> bool {
        let kinds = [
            HSA_EXT_POINTER_TYPE_HSA,
            HSA_EXT_POINTER_TYPE_GRAPHICS,
            HSA_EXT_POINTER_TYPE_IPC,
            HSA_EXT_POINTER_TYPE_HSA_VMEM,
        ];
        kinds.contains(&self.info.type_) && self.info.agentOwner == gpu.agent
    }
}

/// Checks a range, and opens host and managed memory to every GPU, as ours is.
pub(crate) fn adopt(heap: &Heap, kind: MemoryKind, address: usize, size: usize) -> Result {
    let (gpu, refusal) = (&heap.driver, || adoption_refusal(kind, address, size));
    let (hsa, facts) = (&gpu.hsa, &gpu.facts);
    let found = Foreign::containing(hsa, address, size).map_err(|failure| gpu.error(failure))?;
    let found =
        found.filter(|found| !heap.overlaps(found.start..found.start + 1)).ok_or_else(refusal)?;
    let Foreign { start, info } = found;
    let is_in_host_pool =
        info.type_ == HSA_EXT_POINTER_TYPE_HSA && facts.all_agents.cpus.contains(&info.agentOwner);
    let is_svm = info.type_ == HSA_EXT_POINTER_TYPE_RESERVED_ADDR && !info.registered;
    let opened = match (kind, &hsa.svm) {
        (MemoryKind::Device, _) if found.is_on(facts) => Ok(()),
        (MemoryKind::Managed, Some(svm)) if is_svm => {
            open_to_all(gpu, svm, start, info.sizeInBytes)
        }
        (MemoryKind::Host | MemoryKind::Managed, _) if is_in_host_pool => {
            let users = &facts.pools.host.users;
            // SAFETY: the runtime reads the list, and the memory is from one of its pools.
            unsafe {
                hsa.hsa_amd_agents_allow_access(
                    users.len() as _,
                    users.as_ptr(),
                    ptr::null(),
                    start as _,
                )
            }
        }
        _ => return Err(refusal()),
    };
    opened.map_err(|failure| gpu.error(failure))
}
