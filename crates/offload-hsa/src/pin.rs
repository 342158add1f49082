//! Pinning host memory, for all GPUs at once.
//!
//! Locks may overlap, but unlocking names only the first address. So the locks that start at one
//! address are shared where they can be, and are all undone when the last of their pins goes.

use crate::runtime::Runtime;
use crate::runtime::ffi::*;
use offload_hal::{Memory, Result, error};
use offload_sync::{Mutex, Rank};
use std::collections::BTreeMap;
use std::ptr;
use std::sync::Arc;

pub(crate) struct PinTable {
    hsa: Arc<Runtime>,
    gpus: Vec<hsa_agent_t>,
    starts: Mutex<BTreeMap<usize, Start>>,
}

#[derive(Default)]
struct Start {
    pins: usize,
    /// The size of each lock, and where the GPUs see it.
    locks: Vec<(usize, usize)>,
}

pub(crate) struct Pin {
    table: Arc<PinTable>,
    /// The host's address, unless the memory needed no lock.
    locked: Option<usize>,
    device_address: usize,
}

impl PinTable {
    pub(crate) fn new(hsa: &Arc<Runtime>, gpus: &[hsa_agent_t]) -> Self {
        let starts = Mutex::new(Rank::Pins, BTreeMap::new());
        Self { hsa: Arc::clone(hsa), gpus: gpus.into(), starts }
    }

    pub(crate) fn pin(self: &Arc<Self>, address: usize, size: usize) -> Result<Pin> {
        let (hsa, table) = (&self.hsa, Arc::clone(self));
        let failed = |failure| hsa.error(failure, format_args!(", pinning {size} bytes"));
        let found = hsa.pointer_info(address).map_err(failed)?;
        let base = found.hostBaseAddress as usize;
        let left = (base + found.sizeInBytes).saturating_sub(address);
        let (gpus, count) = (self.gpus.as_ptr().cast_mut(), self.gpus.len());
        match found.type_ {
            HSA_EXT_POINTER_TYPE_HSA if self.gpus.contains(&found.agentOwner) => {
                let error =
                    error!(InvalidArgument, "{address:#x} is a GPU's; expected host memory");
                return Err(error.about("Ptr"));
            }
            // Some runtimes also match the address just past the end of a range.
            HSA_EXT_POINTER_TYPE_HSA if size <= left => {
                // SAFETY: the runtime reads the list, and the memory is from one of its pools.
                unsafe {
                    hsa.hsa_amd_agents_allow_access(count as _, gpus, ptr::null(), base as _)
                }
                .map_err(failed)?;
                return Ok(Pin { table, locked: None, device_address: address });
            }
            HSA_EXT_POINTER_TYPE_RESERVED_ADDR if left > 0 => {
                let error = error!(
                    InvalidArgument,
                    "{address:#x} is shared virtual memory, which migrates; expected host memory"
                );
                return Err(error.about("Ptr"));
            }
            _ => {}
        }

        let mut starts = self.starts.lock();
        let mut known = starts.get(&address).into_iter().flat_map(|start| &start.locks);
        let device_address = match known.find(|lock| lock.0 >= size) {
            Some(lock) => lock.1,
            None => {
                let mut seen = ptr::null_mut();
                // SAFETY: the driver checks that the range is mapped, and changes none of its bytes.
                unsafe { hsa.hsa_amd_memory_lock(address as _, size, gpus, count as _, &mut seen) }
                    .map_err(failed)?;
                starts.entry(address).or_default().locks.push((size, seen as usize));
                seen as usize
            }
        };
        starts.entry(address).or_default().pins += 1;
        Ok(Pin { table, locked: Some(address), device_address })
    }
}

impl Memory for Pin {
    fn address(&self) -> usize {
        self.device_address
    }
}

impl Drop for Pin {
    fn drop(&mut self) {
        let Some(address) = self.locked else { return };
        let mut starts = self.table.starts.lock();
        let Some(start) = starts.get_mut(&address) else { return };
        start.pins -= 1;
        if start.pins == 0 {
            for _ in starts.remove(&address).into_iter().flat_map(|start| start.locks) {
                // SAFETY: this is the start of our own lock, which no work uses any more.
                let _ = unsafe { self.table.hsa.hsa_amd_memory_unlock(address as _) };
            }
        }
    }
}
