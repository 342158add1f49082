//! Blocks of pinned host memory that work uses while it is in flight, pooled by size.

use crate::gpu::Gpu;
use crate::runtime::Runtime;
use crate::signal::Engine;
use offload_hal::Result;
use offload_sync::{Mutex, Rank};
use std::sync::Arc;

/// Room for the hidden arguments, and as many bytes of explicit ones.
const SMALLEST: usize = 512;
pub(crate) const LARGEST: usize = 1 << 20;
const CLASSES: usize = (LARGEST / SMALLEST).ilog2() as usize + 1;
/// The least that is taken from the runtime at a time, since each call maps pages on every GPU.
const SLAB_BYTES: usize = 64 << 10;

/// The blocks of one engine. None is freed before the GPU is let go.
pub(crate) struct Slabs(Mutex<Lists>);

#[derive(Default)]
struct Lists {
    slabs: Vec<usize>,
    free: [Vec<usize>; CLASSES],
}

/// A block on loan. Its size is a power of two, and it is aligned to that or else to a page.
pub(crate) struct Block {
    gpu: Arc<Gpu>,
    engine: Engine,
    pub(crate) address: usize,
    size: usize,
}

impl Default for Slabs {
    fn default() -> Self {
        Self(Mutex::new(Rank::Leaf, Lists::default()))
    }
}

impl Slabs {
    /// # Safety
    ///
    /// Nothing may use the blocks any more.
    pub(crate) unsafe fn destroy(&self, hsa: &Runtime) {
        for slab in std::mem::take(&mut *self.0.lock()).slabs {
            // SAFETY: by the caller's guarantee.
            let _ = unsafe { hsa.hsa_amd_memory_pool_free(slab as _) };
        }
    }
}

impl Block {
    /// A block for `bytes`, which is at most [`LARGEST`].
    pub(crate) fn new(gpu: &Arc<Gpu>, engine: Engine, bytes: usize) -> Result<Self> {
        let (lists, size) = (&gpu.slabs[engine as usize].0, size_for(bytes));
        let free = lists.lock().free[class(size)].pop();
        let address = match free {
            Some(address) => address,
            None => {
                let pool = match engine {
                    Engine::Ring => &gpu.facts.pools.arguments,
                    Engine::Copy => &gpu.facts.pools.host,
                };
                let bytes = size.max(SLAB_BYTES);
                let slab = pool.allocate(&gpu.hsa, bytes).map_err(|failure| gpu.error(failure))?;
                let mut lists = lists.lock();
                lists.slabs.push(slab);
                lists.free[class(size)].extend((slab + size..slab + bytes).step_by(size));
                slab
            }
        };
        Ok(Self { gpu: Arc::clone(gpu), engine, address, size })
    }

    /// Whether [`Self::new`] would give a block like this one.
    #[inline]
    pub(crate) fn suits(&self, engine: Engine, bytes: usize) -> bool {
        self.engine == engine && self.size == size_for(bytes)
    }
}

#[inline]
fn size_for(bytes: usize) -> usize {
    bytes.max(SMALLEST).next_power_of_two()
}

fn class(size: usize) -> usize {
    (size / SMALLEST).ilog2() as usize
}

impl Drop for Block {
    fn drop(&mut self) {
        self.gpu.slabs[self.engine as usize].0.lock().free[class(self.size)].push(self.address);
    }
}
