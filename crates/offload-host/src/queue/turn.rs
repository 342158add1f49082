//! Who may work on a queue, in one atomic word.
//!
//! The queue is *taken* (by its owner, or by nobody while it is idle or waits for an event), *ready*
//! for the first thread that claims it, or *open*: its first step has seats for more threads.
//! Every hand-over is a release that the next claim acquires.

use offload_sync::Claim;
use offload_sync::atomic::{AtomicU64, Ordering};

/// The threads that are working on the open step.
const ONE_INSIDE: u64 = 1;
const INSIDE: u64 = 0xffff * ONE_INSIDE;
/// How many more may join.
const ONE_SEAT: u64 = 1 << 16;
const SEATS: u64 = 0xffff * ONE_SEAT;
const READY: u64 = 1 << 32;
const WORKERS_ONLY: u64 = 1 << 33;
/// The queue is on the pool's list.
const LISTED: u64 = 1 << 34;
/// Counts openings, so that a waiter joins the very step that it has decided it may join.
const ONE_OPENING: u64 = 1 << 35;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Takers {
    Anyone,
    WorkersOnly,
}

#[derive(Default)]
pub struct Turn(AtomicU64);

impl Turn {
    /// Applies `change` until it takes, and gives the word from before.
    #[inline]
    fn update(&self, change: impl FnMut(u64) -> Option<u64>) -> Result<u64, u64> {
        self.0.fetch_update(Ordering::AcqRel, Ordering::Acquire, change)
    }

    /// Adds `bits` to a taken queue. True if the caller must now put it on the pool's list.
    #[inline]
    fn offer(&self, bits: u64, takers: Takers) -> bool {
        let only = if takers == Takers::WorkersOnly { WORKERS_ONLY } else { 0 };
        let before =
            self.update(|word| Some((word & !WORKERS_ONLY).wrapping_add(bits) | only | LISTED));
        before.is_ok_and(|word| word & LISTED == 0)
    }

    /// Makes a taken queue ready. True if the caller must list it.
    #[inline]
    #[must_use]
    pub fn release(&self, takers: Takers) -> bool {
        self.offer(READY, takers)
    }

    /// Makes a taken queue ready for a caller who is about to wait for it, so no worker is needed.
    #[inline]
    pub fn release_unlisted(&self) {
        let _ = self.update(|word| Some(word & !WORKERS_ONLY | READY));
    }

    /// Opens the first step, with the caller inside. True if the caller must list the queue.
    #[must_use]
    pub fn open(&self, seats: usize, takers: Takers) -> bool {
        self.offer(ONE_OPENING + seats as u64 * ONE_SEAT + ONE_INSIDE, takers)
    }

    /// Leaves the open step, which has no units left. True if the caller now owns the queue.
    #[must_use]
    pub fn leave(&self) -> bool {
        let before = self.update(|word| Some((word & !SEATS) - ONE_INSIDE));
        before.is_ok_and(|word| word & INSIDE == ONE_INSIDE)
    }

    pub fn is_ready(&self) -> bool {
        self.0.load(Ordering::Relaxed) & READY != 0
    }

    pub fn is_ready_for_waiters(&self) -> bool {
        self.0.load(Ordering::Relaxed) & (READY | WORKERS_ONLY) == READY
    }

    /// Takes the queue or a seat, for a worker.
    #[inline]
    pub fn claim(&self) -> Option<Claim> {
        self.claim_if(|_| true)
    }

    /// The same for a waiter, as long as its wait is `unfinished`. It must not join a later step,
    /// which may depend on what the waiter does next.
    #[inline]
    pub fn claim_as_waiter(&self, unfinished: impl Fn() -> bool) -> Option<Claim> {
        self.claim_if(|word| word & WORKERS_ONLY == 0 && unfinished())
    }

    #[inline]
    fn claim_if(&self, allowed: impl Fn(u64) -> bool) -> Option<Claim> {
        let before = self.update(|word| match word & (READY | SEATS) {
            0 => None,
            READY => allowed(word).then(|| word - READY),
            _ => allowed(word).then(|| word - ONE_SEAT + ONE_INSIDE),
        });
        before.ok().map(|word| if word & READY != 0 { Claim::Whole } else { Claim::Share })
    }

    /// How many threads could claim now. If none, the queue counts as off the list.
    pub fn demand(&self) -> usize {
        match self.update(|word| (word & (READY | SEATS) == 0).then_some(word & !LISTED)) {
            Ok(_) => 0,
            Err(word) => ((word & SEATS) / ONE_SEAT).max(1) as usize,
        }
    }
}
