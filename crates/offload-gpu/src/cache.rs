//! Small blocks of driver memory, kept for reuse.
//!
//! A driver takes tens of microseconds to allocate, and may wait for the whole device to free.
//! Each block stays an allocation of its own, so the vendor's tools and other libraries that ask
//! the driver about a pointer see its real start.

use offload_sync::{PolledMutex, Rank};

const SMALLEST: usize = 256;
const LARGEST: usize = 1 << 20;
const CLASSES: usize = (LARGEST / SMALLEST).ilog2() as usize + 1;
/// How much of each size is kept. With the next limit, that is under 40 MiB in all.
const KEPT_BYTES: usize = 4 << 20;
const KEPT_BLOCKS: usize = 1024;

/// The addresses of free blocks, by size.
pub struct BlockCache(PolledMutex<[Vec<usize>; CLASSES]>);

impl Default for BlockCache {
    fn default() -> Self {
        Self(PolledMutex::new(Rank::Spares))
    }
}

impl BlockCache {
    /// The size of the block that serves a request.
    #[inline]
    pub fn block_size(request: usize) -> usize {
        if request > LARGEST { request } else { request.max(SMALLEST).next_power_of_two() }
    }

    /// A free block of a size that [`Self::block_size`] gave.
    #[inline]
    pub fn take(&self, size: usize) -> Option<usize> {
        let class = class(size)?;
        self.0.lock()[class].pop()
    }

    /// Keeps a block, or returns false if the caller must free it.
    #[inline]
    pub fn keep(&self, address: usize, size: usize) -> bool {
        let Some(class) = class(size) else { return false };
        let blocks = &mut self.0.lock()[class];
        let has_room = blocks.len() < KEPT_BLOCKS && blocks.len() * size < KEPT_BYTES;
        if has_room {
            blocks.push(address);
        }
        has_room
    }

    /// Gives up every block.
    pub fn drain(&self) -> Vec<usize> {
        std::mem::take(&mut *self.0.lock()).concat()
    }
}

#[inline]
fn class(size: usize) -> Option<usize> {
    (size <= LARGEST).then(|| (size / SMALLEST).trailing_zeros() as usize)
}

#[test]
fn the_cache_is_bounded_and_keeps_sizes_apart() {
    let cache = BlockCache::default();
    let sizes = (0..=CLASSES).map(|class| BlockCache::block_size((SMALLEST << class) - 1));
    let kept = |size| (0..).take_while(|_| cache.keep(size, size)).count() * size;
    assert!(sizes.clone().map(kept).sum::<usize>() < 40 << 20);
    for size in sizes {
        assert_eq!(cache.take(size), (size <= LARGEST).then_some(size));
    }
    assert!(!cache.drain().is_empty());
    assert_eq!(cache.take(SMALLEST), None);
}
