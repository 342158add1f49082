//! Pinning host memory, for all GPUs at once.
//!
//! Locks may overlap, but unlocking names only the first address. Without SVM, ROCr undoes nothing if
//! locks of two sizes start there. So no two of ours start at one address, nor where we can see another
//! library's. The driver maps whole pages, so a lock may start anywhere in the first page of its range.

use crate::runtime::ffi::*;
use crate::runtime::{Outcome, Runtime};
use offload_gpu::RangeLock;
use offload_hal::{Memory, Result, error};
use offload_sync::{Mutex, Rank};
use std::collections::BTreeMap;
use std::ops::Range;
use std::ptr;
use std::sync::Arc;

/// Every page size in use is a multiple of this.
const PAGE_BYTES: usize = 4096;

pub(crate) struct PinTable {
    hsa: Arc<Runtime>,
    gpus: Vec<hsa_agent_t>,
    /// By the address that unlocks them.
    locks: Mutex<BTreeMap<usize, Lock>>,
    /// The pages in which a lock is being made or undone.
    changing: RangeLock,
}

/// The pins of one address share a lock that is large enough.
struct Lock {
    address: usize,
    size: usize,
    device_address: usize,
    pins: usize,
}

pub(crate) struct Pin {
    table: Arc<PinTable>,
    /// Where its lock starts, unless the memory needed none.
    locked: Option<usize>,
    device_address: usize,
}

impl PinTable {
    pub(crate) fn new(hsa: &Arc<Runtime>, gpus: &[hsa_agent_t]) -> Self {
        let locks = Mutex::new(Rank::Leaf, BTreeMap::new());
        Self { hsa: Arc::clone(hsa), gpus: gpus.into(), locks, changing: RangeLock::default() }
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

        let page = page_of(address);
        let _changing = self.changing.lock(page.clone());
        let mut locks = self.locks.lock();
        let mut nearby = locks.range_mut(page.clone());
        if let Some((&start, lock)) = nearby.find(|it| it.1.address == address && it.1.size >= size)
        {
            lock.pins += 1;
            return Ok(Pin { table, locked: Some(start), device_address: lock.device_address });
        }
        drop(locks);
        // Those that put the whole range inside the lock come first.
        for start in (page.start..=address).rev().chain(address + 1..page.end) {
            let is_ours = self.locks.lock().contains_key(&start);
            if is_ours || self.is_locked_at(start).map_err(failed)? {
                continue;
            }
            let (length, mut seen) =
                ((address + size).saturating_sub(start).max(1), ptr::null_mut());
            // SAFETY: the driver checks that the range is mapped, and changes none of its bytes.
            unsafe { hsa.hsa_amd_memory_lock(start as _, length, gpus, count as _, &mut seen) }
                .map_err(failed)?;
            let device_address = (seen as usize).wrapping_add(address.wrapping_sub(start));
            self.locks.lock().insert(start, Lock { address, size, device_address, pins: 1 });
            return Ok(Pin { table, locked: Some(start), device_address });
        }
        Err(error!(OutOfResources, "{PAGE_BYTES} pinned ranges start in the page of {address:#x}"))
    }

    fn is_locked_at(&self, start: usize) -> Outcome<bool> {
        let found = self.hsa.pointer_info(start)?;
        Ok(found.type_ == HSA_EXT_POINTER_TYPE_LOCKED && found.hostBaseAddress as usize == start)
    }
}

fn page_of(address: usize) -> Range<usize> {
    let start = address - address % PAGE_BYTES;
    start..start.saturating_add(PAGE_BYTES)
}

impl Memory for Pin {
    fn address(&self) -> usize {
        self.device_address
    }
}

impl Drop for Pin {
    fn drop(&mut self) {
        let Some(start) = self.locked else { return };
        let _changing = self.table.changing.lock(page_of(start));
        let mut locks = self.table.locks.lock();
        let Some(lock) = locks.get_mut(&start) else { return };
        lock.pins -= 1;
        if lock.pins == 0 {
            locks.remove(&start);
            drop(locks);
            // SAFETY: this is the start of our own lock, which no work uses any more.
            let _ = unsafe { self.table.hsa.hsa_amd_memory_unlock(start as _) };
        }
    }
}
