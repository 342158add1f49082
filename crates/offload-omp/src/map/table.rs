//! The blocks of one device, by host address.

use super::block::{Block, Origin, SavedBlock, State};
use super::items::{Item, Role};
use crate::device::Device;
use crate::report::{self, Name, Result, error, info};
use offload_sync::{Condvar, Mutex, MutexGuard, Padded, Rank, Spin};
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::CStr;
use std::fmt::Write;
use std::ops::Bound::{Excluded, Unbounded};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering, fence};

pub struct Table {
    blocks: Padded<Mutex<Blocks>>,
    /// Where threads wait for a busy block.
    settled: Condvar,
    sleepers: AtomicUsize,
}

#[derive(Default)]
pub struct Blocks {
    /// They do not overlap.
    by_start: BTreeMap<usize, Arc<Block>>,
    constructs: u64,
}

impl Default for Table {
    fn default() -> Self {
        Self {
            blocks: Padded(Mutex::new(Rank::Table, Blocks::default())),
            settled: Condvar::default(),
            sleepers: AtomicUsize::new(0),
        }
    }
}

impl Blocks {
    /// The first block that a range overlaps.
    ///
    /// An empty range is a pointer, which also matches between a block and its base: so `p` finds
    /// the block of `p[4:8]`.
    #[inline]
    pub fn find(&self, begin: usize, size: usize) -> Option<&Arc<Block>> {
        let before = self.by_start.range(..=begin).next_back().map(|entry| entry.1);
        if before.is_some_and(|block| begin < block.host.end) {
            return before;
        }
        let after = self.by_start.range((Excluded(begin), Unbounded)).next().map(|entry| entry.1);
        if size > 0 {
            return after.filter(|block| block.host.start - begin < size);
        }
        let before = before.filter(|block| begin <= block.base);
        before.or(after.filter(|block| block.base <= begin))
    }

    pub fn insert(&mut self, block: Block) -> Arc<Block> {
        let block = Arc::new(block);
        self.by_start.insert(block.host.start, Arc::clone(&block));
        block
    }

    /// The caller's reference keeps the block, so its memory is not freed under the lock.
    pub fn remove(&mut self, block: &Arc<Block>) {
        self.by_start.remove(&block.host.start);
        block.set(State::Gone);
    }

    /// A serial number for a construct.
    pub fn next_construct(&mut self) -> u64 {
        self.constructs += 1;
        self.constructs
    }
}

impl Table {
    #[inline]
    pub(super) fn lock(&self) -> MutexGuard<'_, Blocks> {
        self.blocks.lock()
    }

    /// Locks the table at a moment when none of the items' blocks is busy, and notes those.
    #[inline]
    pub(super) fn look_up(&self, items: &mut [Item]) -> MutexGuard<'_, Blocks> {
        loop {
            let (blocks, mut busy) = (self.lock(), None);
            for item in items.iter_mut().filter(|item| matches!(item.role, Role::Map | Role::Probe))
            {
                item.block = blocks.find(item.begin, item.size).cloned();
                if item.block.as_ref().is_some_and(|block| block.is_busy()) {
                    busy = item.block.take();
                    break;
                }
            }
            let Some(busy) = busy else { return blocks };
            drop(blocks);
            items.iter_mut().for_each(|item| item.block = None);
            self.wait_for(&busy);
        }
    }

    /// A construct only ever waits for one that took the lock before it, so there are no cycles.
    #[cold]
    pub(super) fn wait_for(&self, block: &Block) {
        let mut spin = Spin::eager();
        while block.is_busy() && spin.pause() {}
        let mut blocks = self.lock();
        self.sleepers.fetch_add(1, Ordering::Relaxed);
        // Pairs with the fence in `wake`: we see the block settled, or it sees us.
        fence(Ordering::SeqCst);
        while block.is_busy() {
            blocks = self.settled.wait(blocks);
        }
        self.sleepers.fetch_sub(1, Ordering::Relaxed);
    }

    /// Call this, without the lock, after blocks have stopped being busy.
    pub(super) fn wake(&self) {
        fence(Ordering::SeqCst);
        if self.sleepers.load(Ordering::Relaxed) != 0 {
            drop(self.lock());
            self.settled.notify_all();
        }
    }

    /// The block that [`Blocks::find`] gives, once it is not busy.
    pub(super) fn settled_block(&self, begin: usize, size: usize) -> Option<Arc<Block>> {
        let mut probe = [Item::probe(begin, size)];
        drop(self.look_up(&mut probe));
        probe[0].block.take()
    }

    /// The blocks of the array at `base`, in order. Its rows may have been mapped one by one.
    pub(super) fn blocks_of_object(&self, base: usize) -> Vec<Arc<Block>> {
        let blocks = self.lock();
        let Some(first) = blocks.find(base, 0) else { return Vec::new() };
        let later = blocks.by_start.range(first.host.start..).map(|entry| entry.1);
        later.take_while(|block| block.base == first.base).cloned().collect()
    }

    /// The blocks for the child of a `fork`. A busy one belongs to a thread that the child lacks.
    pub fn save(&self) -> Vec<SavedBlock> {
        let blocks = self.lock();
        let ready = blocks.by_start.values().filter(|block| block.is(State::Ready));
        ready.cloned().map(SavedBlock::new).collect()
    }

    /// Whether it holds anything but the images' own variables.
    pub(super) fn has_copies(&self) -> bool {
        self.lock().by_start.values().any(|block| block.origin != Origin::DeclareTarget)
    }
}

impl Device {
    /// The device's address of the mapped byte at `host`.
    pub fn mapped_address(&self, host: usize) -> Option<usize> {
        self.table.settled_block(host, 1).map(|block| block.translate(host))
    }

    /// Whether `bytes` are in the copy of a section such as `p[100:4]`, and `pointer` is the
    /// device's `p`. That lies before the copy, perhaps in another allocation.
    #[cold]
    pub fn has_section(&self, pointer: usize, bytes: Range<usize>) -> bool {
        self.table.lock().by_start.values().any(|block| {
            let [base, start] = [block.base, block.host.start].map(|it| block.translate(it));
            (base..start).contains(&pointer)
                && start <= bytes.start
                && bytes.end <= block.translate(block.host.end)
        })
    }

    /// Adds a block that no construct removes, unless one is in the way.
    fn add_lasting(
        &'static self,
        origin: Origin,
        host: Range<usize>,
        address: usize,
        name: Name,
    ) -> std::result::Result<(), Arc<Block>> {
        let mut probe = [Item::probe(host.start, host.len())];
        let mut blocks = self.table.look_up(&mut probe);
        if let Some(other) = probe[0].block.take() {
            return Err(other);
        }
        let block = blocks.insert(Block::new(self, origin, host.start, host, Some(address), name));
        drop(blocks);
        info!(Changes, self, "new mapping of {block}");
        Ok(())
    }

    /// Maps a `declare target` variable to the image's. Returns false if it is mapped already, as
    /// when several libraries define it.
    pub fn declare(&'static self, host: usize, size: usize, address: usize, name: &CStr) -> bool {
        // SAFETY: the name is only used during this call.
        let name = unsafe { Name::new(name.as_ptr()) };
        self.add_lasting(Origin::DeclareTarget, host..host + size, address, name).is_ok()
    }

    /// Takes over the parent's blocks. Of the images' variables, only those in `variables` stay.
    pub fn restore_blocks(&'static self, saved: &[SavedBlock], variables: &BTreeSet<usize>) {
        let is_kept =
            |it: &Block| it.origin != Origin::DeclareTarget || variables.contains(&it.host.start);
        for block in saved.iter().filter_map(|it| it.restore(self)).filter(is_kept) {
            self.table.lock().insert(block);
        }
    }

    pub fn undeclare(&self, host: usize) {
        if let Some(block) = self.table.settled_block(host, 1) {
            self.table.lock().remove(&block);
        }
    }

    pub fn associate(&'static self, host: usize, size: usize, address: usize) -> Result {
        let range = host..host.saturating_add(size.max(1));
        // OpenMP gives the same pair of pointers no second effect, whatever the size.
        let is_same = |it: &Block| {
            (it.origin, it.host.start, it.translate(host)) == (Origin::Association, host, address)
        };
        match self.add_lasting(Origin::Association, range, address, Name::UNKNOWN) {
            Err(other) if !is_same(&other) => {
                Err(error!("{host:#x} with {size} bytes overlaps the mapping of {other}"))
            }
            _ => Ok(()),
        }
    }

    pub fn disassociate(&self, host: usize) -> Result {
        let mut probe = [Item::probe(host, 1)];
        let mut blocks = self.table.look_up(&mut probe);
        let is_association =
            |it: &&Arc<Block>| it.origin == Origin::Association && it.host.start == host;
        match probe[0].block.as_ref().filter(is_association) {
            None => Err(error!("{host:#x} was not given to omp_target_associate_ptr")),
            Some(block) if block.has_ompx_hold() => {
                Err(error!("{host:#x} is mapped with ompx_hold"))
            }
            Some(block) => {
                blocks.remove(block);
                Ok(())
            }
        }
    }

    pub fn print_table(&self) {
        let mut lines = String::new();
        let blocks = self.table.lock();
        for block in blocks.by_start.values() {
            // Writing to a string cannot fail.
            let _ = write!(lines, "\n    {block}");
        }
        let count = blocks.by_start.len();
        drop(blocks);
        report::print(format_args!("device {} info: mappings: {count}{lines}", self.number));
    }
}
