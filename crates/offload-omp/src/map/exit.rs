//! Leaving a data environment.

use super::block::{Block, POINTER_BYTES, State};
use super::items::{Item, Role};
use super::table::Blocks;
use crate::abi::MapType;
use crate::device::{Device, Direction};
use crate::report::{Result, info};
use crate::runtime;
use offload_sync::MutexGuard;

impl Device {
    /// Unmaps the items of an `exit data`, or at the end of a `target data`. A failure must end
    /// the program.
    ///
    /// # Safety
    ///
    /// The items must be valid on the host.
    pub unsafe fn exit(&self, items: &mut [Item]) -> Result {
        let blocks = self.table.look_up(items);
        for item in items.iter_mut().filter(|item| !item.fits()) {
            item.allow_absence()?;
            item.block = None;
        }
        // SAFETY: the caller gives the same guarantee.
        unsafe { self.release(blocks, items) }
    }

    /// Undoes [`Self::enter`] on the same items, with no second lookup.
    ///
    /// # Safety
    ///
    /// As for [`Self::exit`].
    #[inline]
    pub unsafe fn leave(&self, items: &mut [Item]) -> Result {
        if items.iter().all(|item| item.block.is_none()) {
            return Ok(());
        }
        // SAFETY: the caller gives the same guarantee.
        unsafe { self.release(self.table.lock(), items) }
    }

    /// # Safety
    ///
    /// As for [`Self::exit`].
    unsafe fn release(&self, mut blocks: MutexGuard<'_, Blocks>, items: &mut [Item]) -> Result {
        let construct = blocks.next_construct();
        for item in items.iter_mut() {
            match &item.block {
                // Another thread may have deleted it during a region.
                Some(block) if item.role == Role::Map && block.is(State::Ready) => {
                    block.release(construct, item.kind);
                }
                _ => item.role = Role::Probe,
            }
        }
        let (mut drains, is_unified) = (false, runtime::memory_is_unified());
        for item in items.iter_mut() {
            item.changes =
                item.role == Role::Map && item.block.as_ref().is_some_and(|it| it.is_unused());
            drains |= item.changes && (is_unified || item.kind.has(MapType::FROM));
        }
        // Until its data is back, a block must keep others from mapping the stale original.
        for block in items.iter().filter(|item| item.changes).filter_map(|it| it.block.as_ref()) {
            if drains { block.set(State::Draining) } else { blocks.remove(block) }
        }
        drop(blocks);

        for item in items.iter().rev().filter(|item| item.role == Role::Map) {
            if item.kind.has(MapType::FROM) && (item.changes || item.kind.has(MapType::ALWAYS)) {
                // SAFETY: the caller vouches for the item.
                unsafe { item.copy(Direction::FromDevice) }?;
            }
            if let Some(block) = item.block.as_ref().filter(|_| is_unified && item.changes) {
                self.detach_from(block)
                    .map_err(|cause| item.failure("cannot be detached", cause))?;
            }
        }
        if drains {
            let mut blocks = self.table.lock();
            let drained =
                items.iter().filter(|item| item.changes).filter_map(|it| it.block.as_ref());
            drained.for_each(|block| blocks.remove(block));
            drop(blocks);
            self.table.wake();
        }
        for item in items.iter_mut().rev() {
            if let Some(block) =
                item.block.take().filter(|_| item.role == Role::Map && !item.changes)
            {
                info!(Existing, self, "{} stays in the mapping of {block}", item.name);
            }
        }
        Ok(())
    }

    /// Under unified memory the original outlives its copy, so pointers to the copy go back to it.
    #[cold]
    fn detach_from(&self, target: &Block) -> Result {
        for (pointer, host_value) in target.take_referrers() {
            let holder = self.table.lock().find(pointer, POINTER_BYTES).cloned();
            if let Some(holder) = holder.filter(|it| it.is(State::Ready))
                && holder.is_attached(pointer, target.translate(host_value))
            {
                holder.attach(pointer, host_value)?;
            }
        }
        Ok(())
    }
}
