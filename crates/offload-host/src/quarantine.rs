//! Freed memory that is kept from reuse while a checked image is loaded, so that a kernel which still
//! uses it is caught. Otherwise a free costs one more load.

use crate::memory::Block;
use offload_exec::Heap;
use offload_hal::Allocations;
use offload_sync::{Mutex, Rank};
use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Beyond either limit the oldest blocks go, but never the newest.
const MAX_BYTES: usize = 256 << 20;
const MAX_BLOCKS: usize = 1 << 16;

pub struct Quarantine {
    /// The checked images that are loaded. It changes only under the lock.
    watchers: AtomicUsize,
    blocks: Mutex<Blocks>,
}

#[derive(Default)]
struct Blocks {
    by_address: BTreeMap<usize, Block>,
    by_age: VecDeque<usize>,
    bytes: usize,
}

impl Default for Quarantine {
    fn default() -> Self {
        Self { watchers: AtomicUsize::new(0), blocks: Mutex::new(Rank::Leaf, Blocks::default()) }
    }
}

impl Quarantine {
    /// Frees a block that no work uses any more, now or later.
    pub fn admit(&self, block: Block) {
        if self.watchers.load(Relaxed) == 0 {
            return;
        }
        block.discard_contents();
        let (extent, blocks) = (block.extent(), &mut *self.blocks.lock());
        while blocks.bytes + extent.len() > MAX_BYTES || blocks.by_age.len() >= MAX_BLOCKS {
            let Some(oldest) = blocks.by_age.pop_front() else { break };
            blocks.bytes -= blocks.by_address.remove(&oldest).map_or(0, |it| it.extent().len());
        }
        blocks.bytes += extent.len();
        blocks.by_age.push_back(extent.start);
        blocks.by_address.insert(extent.start, block);
    }

    /// The heap as a checked image sees it. Freed memory is kept until the last of these is dropped.
    pub fn watch(self: &Arc<Self>, allocations: &Arc<dyn Allocations>) -> Arc<dyn Heap> {
        let _blocks = self.blocks.lock();
        self.watchers.fetch_add(1, Relaxed);
        Arc::new(Watcher { quarantine: Arc::clone(self), allocations: Arc::clone(allocations) })
    }
}

struct Watcher {
    quarantine: Arc<Quarantine>,
    allocations: Arc<dyn Allocations>,
}

impl Heap for Watcher {
    fn live(&self, address: usize) -> Option<Range<usize>> {
        self.allocations.containing(address)
    }

    fn freed(&self, address: usize) -> Option<Range<usize>> {
        let blocks = self.quarantine.blocks.lock();
        let (_, block) = blocks.by_address.range(..=address).next_back()?;
        Some(block.extent()).filter(|extent| extent.contains(&address))
    }
}

impl fmt::Debug for Watcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Watcher").finish_non_exhaustive()
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let mut blocks = self.quarantine.blocks.lock();
        if self.quarantine.watchers.fetch_sub(1, Relaxed) == 1 {
            *blocks = Blocks::default();
        }
    }
}
