//! The memory that has been taken from a driver for one GPU, and a cache of its small free blocks.
//!
//! A driver takes tens of microseconds to allocate, and may wait for the whole device to free.
//! Each block stays an allocation of its own, so the vendor's tools and other libraries that ask
//! the driver about a pointer see its real start.

use crate::Releaser;
use offload_hal::{Code, Memory, MemoryKind, Result};
use offload_sync::{Mutex, PolledMutex, Rank};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

/// Requests up to this size are rounded up to a power of two, and their blocks are cached.
const LARGEST_CACHED: usize = 1 << 20;
const SIZES: usize = LARGEST_CACHED.ilog2() as usize + 1;
/// How much of each size is cached. With the next limit, that is under 40 MiB for each kind.
const CACHED_BYTES: usize = 4 << 20;
const CACHED_BLOCKS: usize = 1024;

/// A driver's own calls for one GPU's memory.
pub trait Allocator: Send + Sync + 'static {
    /// The least that the driver gives: a power of two, from 256 up.
    const SMALLEST: usize;

    /// Takes a block that has `size` bytes from an address that is aligned to 256.
    fn allocate(&self, kind: MemoryKind, size: usize) -> Result<Block>;

    /// # Safety
    ///
    /// The block must be from this allocator, and nothing may use it afterwards.
    unsafe fn free(&self, block: Block);

    /// Present if [`Self::free`] may wait for the device.
    fn releaser(&self) -> Option<&Arc<Releaser>> {
        None
    }
}

/// One allocation of the driver's.
#[derive(Clone, Copy)]
pub struct Block {
    /// Where it lives.
    pub kind: MemoryKind,
    /// The driver's address for it.
    pub base: usize,
    /// The first aligned address in it.
    pub address: usize,
    /// The bytes from that on.
    pub size: usize,
}

/// Allocates through a cache.
pub struct Heap<A: Allocator> {
    /// What it takes blocks from.
    pub driver: Arc<A>,
    /// The addresses of free blocks, by kind and by the logarithm of their size.
    cache: PolledMutex<[[Vec<usize>; SIZES]; 3]>,
    /// Every block that the driver has given us and not had back, by address.
    blocks: Mutex<BTreeMap<usize, Block>>,
}

/// A block that is in use. Dropping it gives it to the cache, or else to the driver.
pub struct Allocation<A: Allocator> {
    heap: Arc<Heap<A>>,
    kind: MemoryKind,
    address: usize,
    size: usize,
    /// Never for a small block, since nobody can foresee whether the cache will have room for it.
    may_wait: bool,
}

/// A block that dropping gives to the driver.
struct Uncached<A: Allocator>(Arc<Heap<A>>, usize);

impl<A: Allocator> Heap<A> {
    /// An empty heap.
    pub fn new(driver: A) -> Arc<Self> {
        let (cache, blocks) =
            (PolledMutex::new(Rank::Leaf), Mutex::new(Rank::Leaf, BTreeMap::new()));
        Arc::new(Self { driver: Arc::new(driver), cache, blocks })
    }

    /// Allocates `size` bytes, aligned to 256. A large block has never been another allocation.
    #[inline]
    pub fn allocate(self: &Arc<Self>, kind: MemoryKind, size: usize) -> Result<Allocation<A>> {
        let is_small = size <= LARGEST_CACHED;
        let size = if is_small { size.max(A::SMALLEST).next_power_of_two() } else { size };
        let cached =
            is_small.then(|| self.cache.lock()[kind as usize][size.ilog2() as usize].pop());
        let address = cached.flatten().map_or_else(|| self.grow(kind, size), Ok)?;
        Ok(Allocation { heap: Arc::clone(self), kind, address, size, may_wait: !is_small })
    }

    /// Makes a driver call that takes memory. If there is too little, makes it again once the driver
    /// has all that is cached or being released.
    pub fn with_room<T>(self: &Arc<Self>, mut call: impl FnMut() -> Result<T>) -> Result<T> {
        match call() {
            Err(cause) if cause.code() == Code::OutOfResources => {
                self.take_cached().for_each(|address| self.free_without_waiting(address));
                self.driver.releaser().inspect(|releaser| releaser.finish());
                call()
            }
            outcome => outcome,
        }
    }

    /// Whether any of the range is in one of our blocks, live or cached.
    pub fn overlaps(&self, range: Range<usize>) -> bool {
        let blocks = self.blocks.lock();
        let last = blocks.range(..range.end).next_back();
        last.is_some_and(|(address, block)| address + block.size > range.start)
    }

    fn grow(self: &Arc<Self>, kind: MemoryKind, size: usize) -> Result<usize> {
        let block = self.with_room(|| self.driver.allocate(kind, size))?;
        self.blocks.lock().insert(block.address, block);
        Ok(block.address)
    }

    /// Returns false if the cache has no room.
    #[inline]
    fn keep(&self, kind: MemoryKind, address: usize, size: usize) -> bool {
        size <= LARGEST_CACHED && {
            let blocks = &mut self.cache.lock()[kind as usize][size.ilog2() as usize];
            let has_room = blocks.len() < CACHED_BLOCKS && blocks.len() * size < CACHED_BYTES;
            blocks.extend(has_room.then_some(address));
            has_room
        }
    }

    fn free(&self, address: usize) {
        let Some(block) = self.blocks.lock().remove(&address) else { return };
        // SAFETY: the block was ours, and no work uses it any more.
        unsafe { self.driver.free(block) };
    }

    fn free_without_waiting(self: &Arc<Self>, address: usize) {
        match self.driver.releaser() {
            Some(releaser) => Arc::clone(releaser).add(Uncached(Arc::clone(self), address)),
            None => self.free(address),
        }
    }

    fn take_cached(&self) -> impl Iterator<Item = usize> {
        std::mem::take(&mut *self.cache.lock()).into_iter().flatten().flatten()
    }
}

impl<A: Allocator> Drop for Heap<A> {
    fn drop(&mut self) {
        self.take_cached().for_each(|address| self.free(address));
    }
}

impl<A: Allocator> Memory for Allocation<A> {
    fn address(&self) -> usize {
        self.address
    }

    fn may_wait_for_device(&self) -> bool {
        self.size > LARGEST_CACHED && self.heap.driver.releaser().is_some()
    }

    fn drop_without_waiting(mut self: Box<Self>) {
        self.may_wait = false;
    }
}

impl<A: Allocator> Drop for Allocation<A> {
    fn drop(&mut self) {
        if !self.heap.keep(self.kind, self.address, self.size) {
            match self.may_wait {
                true => self.heap.free(self.address),
                false => self.heap.free_without_waiting(self.address),
            }
        }
    }
}

impl<A: Allocator> Drop for Uncached<A> {
    fn drop(&mut self) {
        self.0.free(self.1);
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    #[derive(Default)]
    struct Counter {
        given: AtomicUsize,
        live: AtomicUsize,
    }

    impl Allocator for Counter {
        const SMALLEST: usize = 256;

        fn allocate(&self, kind: MemoryKind, size: usize) -> Result<Block> {
            self.live.fetch_add(size, Relaxed);
            let address = self.given.fetch_add(size, Relaxed);
            Ok(Block { kind, base: address, address, size })
        }

        unsafe fn free(&self, block: Block) {
            self.live.fetch_sub(block.size, Relaxed);
        }
    }

    #[test]
    fn the_cache_is_bounded_and_keeps_sizes_and_kinds_apart() {
        let heap = Heap::new(Counter::default());
        let allocate = |kind, size| heap.allocate(kind, size).unwrap();
        for size in (0..=SIZES).map(|log| 1 << log) {
            drop(Vec::from_iter((0..2000).map(|_| allocate(MemoryKind::Device, size))));
        }
        assert!((1..40 << 20).contains(&heap.driver.live.load(Relaxed)));
        let end = heap.driver.given.load(Relaxed);
        let reused = allocate(MemoryKind::Device, 5000);
        assert!(reused.address < end && heap.blocks.lock()[&reused.address].size == 8192);
        assert_eq!(allocate(MemoryKind::Host, 5000).address, end);
        let driver = Arc::clone(&heap.driver);
        drop((reused, heap));
        assert_eq!(driver.live.load(Relaxed), 0);
    }
}
