//! Running kernels and copies one after another.
//!
//! Packets of one ring are ordered by their barrier bit. A copy goes to the [`Copier`] with the signals
//! that it must wait for, and a kernel gets a barrier packet in front for those. Everything has a
//! signal of its own, so marking a point and following one need no packet, and never find a ring full.
//!
//! The packets that others write to an exposed ring have no signal of ours. A barrier packet behind
//! them gives them one, and one at the end puts what others write next behind our copies.

use crate::copier::{Copier, Request};
use crate::gpu::Gpu;
use crate::kernel::Launch;
use crate::ring::{BARRIER_SIGNALS, Packet, Ring};
use crate::signal::{Engine, Ticket};
use crate::slab::Block;
use offload_hal::Result;
use offload_sync::{Mutex, Rank};
use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;
use std::sync::atomic::{self, Ordering};

/// How much may be in flight before copies are declined. This bounds their signals and staging blocks.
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
    /// Whether `ring` is the track's own, which others may write to.
    is_exposed: bool,
    /// If so, how many of its packets the last entry is known to come after.
    passed: u64,
    /// The ring that the last entry is in, or 0 for a copy.
    last_ring: usize,
    /// Whether that is a barrier packet, which also holds up packets that lack the barrier bit.
    last_is_barrier: bool,
}

/// A packet or a copy, with all that must stay as it is until that has finished.
struct Entry {
    ticket: Arc<Ticket>,
    block: Option<Block>,
    awaited: Point,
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
        if launch.shape.cooperative {
            // SAFETY: the caller gives the same guarantee.
            return unsafe { state.dispatch_cooperative(gpu, launch, arguments) };
        }
        // SAFETY: as above.
        unsafe { state.dispatch(gpu, launch, arguments) }
    }

    /// Whether more copies may be added.
    pub(crate) fn has_room(&self) -> bool {
        let entries = &self.state.lock().entries;
        entries.len().checked_sub(MAX_IN_FLIGHT).is_none_or(|at| entries[at].ticket.has_finished())
    }

    /// Adds a copy, and keeps `block` until that has finished. Returns false if it needs a barrier
    /// and the ring is full.
    ///
    /// # Safety
    ///
    /// Both ranges must stay valid until the copy has finished.
    pub(crate) unsafe fn copy(
        &self,
        copier: &Copier,
        request: Request,
        block: Option<Block>,
    ) -> Result<bool> {
        let (gpu, state) = (&self.gpu, &mut *self.state.lock());
        if !state.catch_up(gpu)? {
            return Ok(false);
        }
        state.await_last();
        let ticket = state.vacant_entry(gpu, Engine::Copy)?.ticket;
        // SAFETY: the ticket is ours alone, and a refused copy does not refer to it. The caller vouches
        // for the ranges.
        unsafe {
            ticket.set_pending(true);
            (copier.submit(gpu, request, state.awaited.clone(), Arc::clone(&ticket)))
                .inspect_err(|_| ticket.set_pending(false))?;
        }
        state.awaited.clear();
        state.entries.push_back(Entry { ticket, block, awaited: Vec::new() });
        (state.last_ring, state.last_is_barrier) = (0, false);
        Ok(true)
    }

    /// Gives the track a ring of its own, and the address of that.
    pub(crate) fn expose(&self) -> Result<usize> {
        let (gpu, state) = (&self.gpu, &mut *self.state.lock());
        if !state.is_exposed {
            state.ring = Some(gpu.rings.make_exposed(gpu)?);
            (state.is_exposed, state.last_is_barrier, state.passed) = (true, false, 0);
        }
        state.seal(gpu)?;
        Ok(state.ring(gpu)?.queue)
    }

    /// Makes [`Self::end`] come after what others have written. Returns false if the ring is full.
    pub(crate) fn catch_up(&self) -> Result<bool> {
        self.state.lock().catch_up(&self.gpu)
    }

    /// Also makes what they write next come after it.
    pub(crate) fn seal(&self) -> Result<bool> {
        self.state.lock().seal(&self.gpu)
    }

    /// As [`Self::end`] after [`Self::seal`], but one barrier packet, whose signal will tell its time.
    pub(crate) fn stamp(&self) -> Result<Option<Point>> {
        let state = &mut *self.state.lock();
        Ok(state.publish_barriers(&self.gpu, true)?.then(|| state.end()))
    }

    /// Waits for all that has been added, and destroys a ring of its own.
    pub(crate) fn close(&self) {
        let _ = self.finish();
        let mut state = self.state.lock();
        if let (true, Some(ring)) = (mem::take(&mut state.is_exposed), state.ring.take()) {
            // SAFETY: its packets have finished, and others' use of it ended with the queue.
            unsafe { self.gpu.rings.give_up(&self.gpu.hsa, &ring) };
        }
    }

    /// The point after all that has been added.
    pub(crate) fn end(&self) -> Point {
        self.state.lock().end()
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
        if !state.is_exposed && state.entries.back().is_none_or(|last| last.ticket.has_finished()) {
            state.ring = None;
        }
        Ok(())
    }
}

impl Drop for Track {
    fn drop(&mut self) {
        // A command that failed may have left barriers, of which nobody else knows.
        self.close();
    }
}

/// Makes a ticket part of a point, unless that would change nothing.
fn add(point: &mut Point, ticket: &Arc<Ticket>) {
    if !ticket.has_finished() && !point.iter().any(|known| Arc::ptr_eq(known, ticket)) {
        point.push(Arc::clone(ticket));
    }
}

impl State {
    fn end(&self) -> Point {
        let last = self.entries.back().map(|last| &last.ticket);
        self.awaited.iter().chain(last).cloned().collect()
    }

    /// # Safety
    ///
    /// As for [`Track::dispatch`].
    #[inline]
    unsafe fn dispatch(
        &mut self,
        gpu: &Arc<Gpu>,
        launch: &Launch,
        arguments: &[u8],
    ) -> Result<bool> {
        let queue = self.ring(gpu)?.queue;
        if (self.last_ring != queue || !self.awaited.is_empty())
            && !self.publish_barriers(gpu, false)?
        {
            return Ok(false);
        }
        let mut entry = self.vacant_entry(gpu, Engine::Ring)?;
        // SAFETY: the caller keeps the program loaded.
        let block = match unsafe { launch.block_bytes() } {
            0 => 0,
            bytes => entry.block(gpu, bytes)?,
        };
        // SAFETY: the entry's signal and block are ours alone, and are kept until it has finished.
        let index = unsafe {
            launch.write_arguments(block as *mut u8, arguments, queue);
            self.ring(gpu)?.try_publish(&gpu.hsa, || {
                entry.ticket.set_pending(true);
                launch.packet(block, entry.ticket.signal)
            })
        };
        let Some(index) = index else { return Ok(false) };
        self.entries.push_back(entry);
        (self.last_ring, self.last_is_barrier, self.passed) = (queue, false, index + 1);
        Ok(true)
    }

    /// # Safety
    ///
    /// As for [`Track::dispatch`].
    #[cold]
    unsafe fn dispatch_cooperative(
        &mut self,
        gpu: &Arc<Gpu>,
        launch: &Launch,
        arguments: &[u8],
    ) -> Result<bool> {
        if !self.catch_up(gpu)? {
            return Ok(false);
        }
        let own = (self.ring.replace(gpu.rings.cooperative(gpu)?), self.passed);
        // SAFETY: the caller gives the same guarantee.
        let outcome = unsafe { self.dispatch(gpu, launch, arguments) };
        (self.ring, self.passed) = own;
        self.last_is_barrier = false;
        outcome
    }

    fn catch_up(&mut self, gpu: &Arc<Gpu>) -> Result<bool> {
        let is_behind = self.is_exposed && self.ring(gpu)?.written(&gpu.hsa) != self.passed;
        if is_behind { self.publish_barriers(gpu, true) } else { Ok(true) }
    }

    fn seal(&mut self, gpu: &Arc<Gpu>) -> Result<bool> {
        let is_open_ended = || {
            let last = self.entries.back().filter(|_| !self.last_is_barrier);
            self.awaited.iter().chain(last.map(|it| &it.ticket)).any(|it| !it.has_finished())
        };
        if self.is_exposed && is_open_ended() {
            self.publish_barriers(gpu, true)
        } else {
            self.catch_up(gpu)
        }
    }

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

    /// Makes the ring wait for what is awaited, and for the last entry if that is elsewhere, with
    /// barrier packets: at least one if `always`. Returns false if the ring fills up on the way.
    fn publish_barriers(&mut self, gpu: &Arc<Gpu>, mut always: bool) -> Result<bool> {
        let queue = self.ring(gpu)?.queue;
        if self.last_ring != queue {
            self.await_last();
        }
        self.awaited.retain(|ticket| !ticket.has_finished());
        while mem::take(&mut always) || !self.awaited.is_empty() {
            let mut entry = self.vacant_entry(gpu, Engine::Ring)?;
            let rest = self.awaited.len().saturating_sub(BARRIER_SIGNALS);
            let signals = self.awaited[rest..].iter().map(|ticket| ticket.signal);
            let packet = Packet::barrier(signals, entry.ticket.signal);
            // SAFETY: the entry's signal is ours alone, and it keeps the others.
            let index = unsafe {
                self.ring(gpu)?.try_publish(&gpu.hsa, || {
                    entry.ticket.set_pending(true);
                    packet
                })
            };
            let Some(index) = index else { return Ok(false) };
            entry.awaited.extend(self.awaited.drain(rest..));
            self.entries.push_back(entry);
            (self.last_ring, self.last_is_barrier, self.passed) = (queue, true, index + 1);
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
