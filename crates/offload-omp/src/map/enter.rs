//! Entering a data environment.

use super::block::{Block, Origin, POINTER_BYTES, State};
use super::items::{Item, Role};
use super::table::Blocks;
use crate::abi::MapType;
use crate::device::{Device, Direction};
use crate::report::{Result, error, info};
use crate::runtime;
use smallvec::SmallVec;
use std::cmp::Reverse;
use std::sync::Arc;

/// For each pointer to attach, the index of its item and the block that holds the pointer.
type Holders = SmallVec<[(usize, Arc<Block>); 4]>;

impl Device {
    /// Maps the items, and leaves each with its block. A failure must end the program, since it
    /// leaves blocks busy.
    ///
    /// # Safety
    ///
    /// The items must be valid on the host.
    pub unsafe fn enter(&'static self, items: &mut [Item]) -> Result {
        if items.iter().all(|item| matches!(item.role, Role::Literal | Role::Private)) {
            return Ok(());
        }
        let mut blocks = self.table.look_up(items);
        items.iter().filter(|item| !item.fits()).try_for_each(Item::allow_absence)?;
        let construct = blocks.next_construct();
        let has_made = self.make_blocks(&mut blocks, construct, items)?;
        let mut holders = Holders::new();
        for (index, item) in items.iter_mut().enumerate() {
            match item.role {
                Role::Map | Role::Probe => {
                    // What had no storage of its own may point into a new block.
                    if has_made && (item.size == 0 || item.block.is_none()) {
                        item.block = blocks.find(item.begin, item.size).cloned();
                    }
                    if let (Role::Map, Some(block)) = (item.role, &item.block) {
                        block.retain(construct, item.kind);
                    }
                }
                Role::Attach { pointer, .. } if has_made || item.kind.has(MapType::ALWAYS) => {
                    if let Some(holder) = find_lasting(&blocks, pointer, POINTER_BYTES) {
                        holders.push((index, holder));
                        item.block = find_lasting(&blocks, item.begin, item.size);
                    }
                }
                _ => {}
            }
        }
        drop(blocks);

        let is_new = |block: &Block| block.origin == Origin::Construct(construct);
        for item in items.iter().filter(|item| item.role == Role::Map) {
            let Some(block) = &item.block else {
                info!(Missing, self, "{item} has no copy on the device");
                continue;
            };
            if item.changes {
                block.allocate().map_err(|cause| item.failure("cannot be mapped", cause))?;
                info!(Changes, self, "new mapping of {block}");
            } else if !is_new(block) {
                info!(Existing, self, "{} is in the mapping of {block}", item.name);
            }
            if item.kind.has(MapType::TO) && (is_new(block) || item.kind.has(MapType::ALWAYS)) {
                // SAFETY: the caller vouches for the item.
                unsafe { item.copy(Direction::ToDevice) }?;
            }
        }
        for (index, holder) in &holders {
            let item = &items[*index];
            // SAFETY: the caller vouches for the pointer.
            unsafe { self.attach(item, holder, is_new) }
                .map_err(|cause| item.failure("cannot be attached", cause))?;
        }
        if has_made {
            let made = items.iter().filter(|item| item.changes).filter_map(|it| it.block.as_ref());
            made.for_each(|block| block.set(State::Ready));
            self.table.wake();
        }
        Ok(())
    }

    /// Adds blocks for the items that need one, and says whether there was any. Items that
    /// overlap share a block, in whichever order they come.
    fn make_blocks(
        &'static self,
        blocks: &mut Blocks,
        construct: u64,
        items: &mut [Item],
    ) -> Result<bool> {
        let mut absent = SmallVec::<[usize; 10]>::new();
        for (index, item) in items.iter().enumerate() {
            match &item.block {
                _ if item.role != Role::Map || item.size == 0 => {}
                None => absent.push(index),
                Some(block) if !item.fits() => {
                    return Err(error!(
                        "{item} partly overlaps the mapping of {block}; expected a section inside \
                         that one or apart from it"
                    ));
                }
                Some(_) => {}
            }
        }
        absent.sort_unstable_by_key(|&at| (items[at].begin, Reverse(items[at].size), at));
        let (mut rest, mut has_made) = (&absent[..], false);
        while let Some(&lowest) = rest.first() {
            let Item { base, begin, size, name, .. } = items[lowest];
            let (mut end, mut count) = (begin + size, 1);
            while let Some(next) = rest.get(count).map(|&at| &items[at]).filter(|it| it.begin < end)
            {
                (end, count) = (end.max(next.begin + next.size), count + 1);
            }
            let group;
            (group, rest) = rest.split_at(count);
            let is_close = |&at: &usize| items[at].kind.has(MapType::CLOSE);
            if !runtime::memory_is_unified() || group.iter().any(is_close) {
                let origin = Origin::Construct(construct);
                let block = blocks.insert(Block::new(self, origin, base, begin..end, None, name));
                group[1..].iter().for_each(|&at| items[at].block = Some(Arc::clone(&block)));
                items[lowest].block = Some(block);
                // The first in the construct allocates, before any copies.
                items[group.iter().copied().fold(lowest, usize::min)].changes = true;
                has_made = true;
            }
        }
        Ok(has_made)
    }

    /// # Safety
    ///
    /// The item's pointer must be valid on the host.
    unsafe fn attach(
        &self,
        item: &Item,
        holder: &Block,
        is_new: impl Fn(&Block) -> bool,
    ) -> Result {
        let Role::Attach { pointer, pointer_size } = item.role else { return Ok(()) };
        if !holder.contains(pointer, POINTER_BYTES) {
            return Ok(());
        }
        let Some(target) = item.block.as_deref() else {
            // Nothing else would initialize a pointer that is mapped only for its target's sake.
            let is_blank = item.kind.has(MapType::POINTER_AND_OBJECT) && is_new(holder);
            return if is_blank { holder.store(pointer, item.base) } else { Ok(()) };
        };
        if !(is_new(holder) || is_new(target) || item.kind.has(MapType::ALWAYS)) {
            return Ok(());
        }
        for block in [holder, target].into_iter().filter(|it| !is_new(it) && it.is_busy()) {
            self.table.wait_for(block);
        }
        holder.attach(pointer, target.translate(item.base))?;
        if runtime::memory_is_unified() {
            target.note_referrer(pointer, item.base);
        }
        // A Fortran descriptor has the array's bounds after the pointer.
        let rest = pointer + POINTER_BYTES..pointer + pointer_size as usize;
        // SAFETY: the caller vouches for it.
        unsafe { holder.copy(Direction::ToDevice, rest, item.name) }
    }

    /// The device's address for `base`, given that it points to `size` bytes at `begin`.
    pub fn translate_pointer(&self, base: usize, begin: usize, size: usize) -> usize {
        self.table.settled_block(begin, size).map_or(base, |block| block.translate(base))
    }
}

/// The block of a range, unless it is on its way out.
fn find_lasting(blocks: &Blocks, begin: usize, size: usize) -> Option<Arc<Block>> {
    blocks.find(begin, size).filter(|block| !block.is(State::Draining)).cloned()
}
