//! Running kernels and copies one after another.
//!
//! Packets of one ring are ordered by their barrier bit. A copy is given the signals that it must
//! wait for, and a kernel gets a barrier packet in front for those. Everything has a signal of its
//! own, so marking a point and following one need no packet, and can never find a ring full.

use crate::gpu::Gpu;
use crate::kernel::Launch;
use crate::ring::{BARRIER_SIGNALS, Packet, Ring};
use crate::runtime::ffi::*;
use crate::signal::{Engine, Ticket};
use crate::slab::Block;
use offload_hal::Result;
use offload_sync::{Mutex, Rank};
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{self, Ordering};
use std::{mem, ptr};

/// How much may be in flight before copies are declined. The runtime would block on a full engine.
const MAX_IN_FLIGHT: usize = 512;
/// How many finished entries an idle track keeps, to reuse without a visit to the GPU's pools.
const KEPT_ENTRIES: usize = 256;

/// A point in a track: it is reached when all of these have finished.
pub(crate) type Point = Vec<Arc<Ticket>>;

/// One thread at a time adds work to a track, while any may ask about it.
pub(crate) struct Track {
    pub(crate) gpu: Arc<Gpu>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Oldest first. A finished entry stays until its place is needed.
    entries: VecDeque<Entry>,
    /// What the next work must wait for, besides the last entry.
    awaited: Point,
    /// Leased at a packet and given up after a wait, so that rings are shared only by busy tracks.
    ring: Option<Arc<Ring>>,
}

/// A packet or a copy, with all that must stay as it is until that has finished.
struct Entry {
    ticket: Arc<Ticket>,
    block: Option<Block>,
    awaited: Point,
}

/// A copy between memory that both agents can reach. The ranges do not overlap.
#[derive(Clone, Copy)]
pub(crate) struct Transfer {
    pub(crate) to: (usize, hsa_agent_t),
    pub(crate) from: (usize, hsa_agent_t),
    pub(crate) size: usize,
}

impl Track {
    pub(crate) fn new(gpu: &Arc<Gpu>) -> Self {
        Self { gpu: Arc::clone(gpu), state: Mutex::new(Rank::Stream, State::default()) }
    }

    /// Adds a kernel, or returns false if the ring is full.
    ///
    /// # Safety
    ///
    /// As for [`Launch::write_arguments`], until the kernel has finished.
    #[inline]
    pub(crate) unsafe fn dispatch(&self, launch: &Launch, arguments: &[u8]) -> Result<bool> {
        let (gpu, state) = (&self.gpu, &mut *self.state.lock());
        if state.entries.back().is_some_and(|last| last.ticket.engine == Engine::Copy) {
            state.await_last();
        }
        if !state.awaited.is_empty() && !state.publish_barriers(gpu)? {
            return Ok(false);
        }
        let mut entry = state.vacant_entry(gpu, Engine::Ring)?;
        // SAFETY: the caller keeps the program loaded.
        let block = match unsafe { launch.block_bytes() } {
            0 => 0,
            bytes => entry.block(gpu, bytes)?,
        };
        let ring = state.ring(gpu)?;
        // SAFETY: the entry's signal and block are ours alone, and are kept until it has finished.
        let is_published = unsafe {
            launch.write_arguments(block as *mut u8, arguments, ring.queue);
            ring.try_publish(&gpu.hsa, || {
                entry.ticket.set_pending(true);
                launch.packet(block, entry.ticket.signal)
            })
        };
        if is_published {
            state.entries.push_back(entry);
        }
        Ok(is_published)
    }

    /// Whether more copies can be added without the risk that the runtime blocks.
    pub(crate) fn has_room(&self) -> bool {
        let entries = &self.state.lock().entries;
        entries.len().checked_sub(MAX_IN_FLIGHT).is_none_or(|at| entries[at].ticket.has_finished())
    }

    /// Adds a copy, and keeps `block` until that has finished. Returns false if it needs a barrier
    /// and the ring is full, which cannot be so right after other work was added.
    ///
    /// # Safety
    ///
    /// Both ranges must stay valid until the copy has finished.
    pub(crate) unsafe fn copy(&self, transfer: Transfer, block: Option<Block>) -> Result<bool> {
        let (gpu, state) = (&self.gpu, &mut *self.state.lock());
        state.await_last();
        // The header sets no limit, but a barrier's is one that every engine is known to manage.
        if state.awaited.len() > BARRIER_SIGNALS {
            if !state.publish_barriers(gpu)? {
                return Ok(false);
            }
            state.await_last();
        }
        let ticket = state.vacant_entry(gpu, Engine::Copy)?.ticket;
        let signals: Vec<_> = state.awaited.iter().map(|ticket| ticket.signal).collect();
        // ROCr refuses an empty list unless it is null.
        let list = if signals.is_empty() { ptr::null() } else { signals.as_ptr() };
        let Transfer { to: (to, receiver), from: (from, sender), size } = transfer;
        let (count, signal) = (signals.len() as u32, ticket.signal);
        // SAFETY: the signals are kept with the entry, and the caller vouches for the ranges.
        unsafe {
            ticket.set_pending(true);
            let (to, from) = (to as _, from as _);
            (gpu.hsa)
                .hsa_amd_memory_async_copy(to, receiver, from, sender, size, count, list, signal)
                .inspect_err(|_| ticket.set_pending(false))
                .map_err(|failure| gpu.error(failure))?;
        }
        let awaited = mem::take(&mut state.awaited);
        state.entries.push_back(Entry { ticket, block, awaited });
        Ok(true)
    }

    /// The point after all that has been added.
    pub(crate) fn end(&self) -> Point {
        let state = self.state.lock();
        let last = state.entries.back().map(|last| &last.ticket);
        state.awaited.iter().chain(last).cloned().collect()
    }

    /// Makes later work wait for a point in a track of the same GPU.
    pub(crate) fn follow(&self, point: &Point) {
        let mut state = self.state.lock();
        state.awaited.retain(|ticket| !ticket.has_finished());
        point.iter().for_each(|ticket| add(&mut state.awaited, ticket));
    }

    /// Waits for all that has been added.
    pub(crate) fn finish(&self) -> Result {
        self.gpu.wait(&self.end())?;
        let mut state = self.state.lock();
        state.awaited.retain(|ticket| !ticket.has_finished());
        while state.entries.len() > KEPT_ENTRIES && state.take_finished().is_some() {}
        if state.entries.back().is_none_or(|last| last.ticket.has_finished()) {
            state.ring = None;
        }
        Ok(())
    }
}

impl Drop for Track {
    fn drop(&mut self) {
        // A command that failed may have left barriers, of which nobody else knows.
        let _ = self.finish();
    }
}

/// Makes a ticket part of a point, unless that would change nothing.
fn add(point: &mut Point, ticket: &Arc<Ticket>) {
    if !ticket.has_finished() && !point.iter().any(|known| Arc::ptr_eq(known, ticket)) {
        point.push(Arc::clone(ticket));
    }
}

impl State {
    fn await_last(&mut self) {
        if let Some(last) = self.entries.back() {
            add(&mut self.awaited, &last.ticket);
        }
    }

    #[inline]
    fn ring(&mut self, gpu: &Gpu) -> Result<&Ring> {
        match &mut self.ring {
            Some(ring) => Ok(ring),
            none => Ok(none.insert(gpu.rings.lease(gpu)?)),
        }
    }

    #[inline]
    fn take_finished(&mut self) -> Option<Entry> {
        self.entries.front()?.ticket.has_finished().then(|| self.entries.pop_front())?
    }

    /// An entry whose ticket nothing else holds: the oldest one again, if it can be.
    #[inline]
    fn vacant_entry(&mut self, gpu: &Arc<Gpu>, engine: Engine) -> Result<Entry> {
        if let Some(mut entry) = self.take_finished()
            && entry.ticket.engine == engine
            && Arc::strong_count(&entry.ticket) == 1
        {
            // As `Arc::get_mut`, less the locked instruction that it spends on weak references.
            atomic::fence(Ordering::Acquire);
            entry.awaited.clear();
            return Ok(entry);
        }
        Ok(Entry { ticket: Ticket::new(gpu, engine)?, block: None, awaited: Vec::new() })
    }

    /// Moves what is awaited into barrier packets. Returns false if the ring fills up on the way.
    fn publish_barriers(&mut self, gpu: &Arc<Gpu>) -> Result<bool> {
        self.awaited.retain(|ticket| !ticket.has_finished());
        while !self.awaited.is_empty() {
            let mut entry = self.vacant_entry(gpu, Engine::Ring)?;
            let rest = self.awaited.len().saturating_sub(BARRIER_SIGNALS);
            let signals = self.awaited[rest..].iter().map(|ticket| ticket.signal);
            let packet = Packet::barrier(signals, entry.ticket.signal);
            // SAFETY: the entry's signal is ours alone, and it keeps the others.
            let is_published = unsafe {
                self.ring(gpu)?.try_publish(&gpu.hsa, || {
                    entry.ticket.set_pending(true);
                    packet
                })
            };
            if !is_published {
                return Ok(false);
            }
            entry.awaited.extend(self.awaited.drain(rest..));
            self.entries.push_back(entry);
        }
        Ok(true)
    }
}

impl Entry {
    /// The address of a block for the arguments of a kernel.
    #[inline]
    fn block(&mut self, gpu: &Arc<Gpu>, bytes: usize) -> Result<usize> {
        match &mut self.block {
            Some(block) if block.suits(Engine::Ring, bytes) => Ok(block.address),
            other => Ok(other.insert(Block::new(gpu, Engine::Ring, bytes)?).address),
        }
    }
}
