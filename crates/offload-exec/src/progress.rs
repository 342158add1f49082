//! What the threads that share a launch know of each other.

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};

/// The fields of [`Progress::poll`]. The bits above them number the polls.
const VOTES: u64 = 0xffff;
/// The earliest site that a voter has named, inverted so that zero stands for none.
const SITE: u64 = 0xffff_ffff << SITE_SHIFT;
const SITE_SHIFT: u32 = 16;
const CONTENTS: u64 = VOTES | SITE;

/// The state of one launch. None of it orders memory: kernels do that themselves.
#[derive(Debug, Default)]
pub struct Progress {
    /// The most threads that may take part.
    width: usize,
    has_failed: AtomicBool,
    /// The rest is for a kernel that may wait. This is the linear id of the group to start next.
    next_group: AtomicU64,
    /// The groups that have started and not finished.
    resident: AtomicUsize,
    /// The threads that are taking part.
    members: AtomicU64,
    /// Each member votes when all its groups have long been waiting. Any news starts a new poll.
    poll: AtomicU64,
    /// The number of the current lap, above the [`VOTES`] of the members that have completed it.
    lap: AtomicU64,
    has_warned: AtomicBool,
}

/// The number of a poll.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Poll(u64);

/// All of a launch's groups have long been waiting, and no other can start.
pub(crate) struct Stall {
    /// The earliest site at which any lanes are blocked.
    pub blocked_at: Option<u32>,
}

impl Progress {
    /// For launches in which up to `width` threads take part.
    #[inline]
    pub fn new(width: usize) -> Self {
        Self { width, ..Self::default() }
    }

    /// Readies it for another launch, once all threads have left the last one.
    #[inline]
    pub fn reset(&self) {
        // Most launches change nothing here, and a store would take the line from the other cores.
        if self.has_failed() || self.next_group.load(Relaxed) != 0 {
            self.has_failed.store(false, Relaxed);
            self.next_group.store(0, Relaxed);
            self.resident.store(0, Relaxed);
            self.members.store(0, Relaxed);
            self.poll.store(0, Relaxed);
            self.lap.store(0, Relaxed);
            self.has_warned.store(false, Relaxed);
        }
    }

    /// Ends the launch: groups that are waiting may be waiting for one that will never go on.
    pub fn fail(&self) {
        self.has_failed.store(true, Relaxed);
    }

    #[inline]
    pub(crate) fn has_failed(&self) -> bool {
        self.has_failed.load(Relaxed)
    }

    pub(crate) fn width(&self) -> usize {
        self.width
    }

    pub(crate) fn join(&self) {
        self.members.fetch_add(1, Relaxed);
    }

    /// For a member with no group left, and so no vote in the current poll.
    pub(crate) fn leave(&self) {
        self.members.fetch_sub(1, Relaxed);
    }

    /// The next of `groups` in rising order, unless `limit` are resident already.
    pub(crate) fn claim(&self, groups: u64, limit: usize) -> Option<u64> {
        self.resident.fetch_update(Relaxed, Relaxed, |n| (n < limit).then_some(n + 1)).ok()?;
        let group =
            self.next_group.fetch_update(Relaxed, Relaxed, |n| (n < groups).then_some(n + 1));
        group.inspect_err(|_| self.finish_group()).ok()
    }

    pub(crate) fn finish_group(&self) {
        self.resident.fetch_sub(1, Relaxed);
    }

    pub(crate) fn resident(&self) -> usize {
        self.resident.load(Relaxed)
    }

    pub(crate) fn started(&self) -> u64 {
        self.next_group.load(Relaxed)
    }

    pub(crate) fn current_poll(&self) -> Poll {
        Poll(self.poll.load(Relaxed) & !CONTENTS)
    }

    /// Says that a group has done something that another may be waiting for.
    pub(crate) fn report_news(&self) {
        let next = |word: u64| (word & VOTES != 0).then(|| (word | CONTENTS).wrapping_add(1));
        let _ = self.poll.fetch_update(Relaxed, Relaxed, next);
    }

    /// Counts a member's only vote in `poll`, unless that is over. Its lanes may be `blocked_at` a site.
    pub(crate) fn vote(&self, poll: Poll, blocked_at: Option<u32>) {
        let site = blocked_at.map_or(0, |site| u64::from(!site) << SITE_SHIFT);
        let counted = |word: u64| {
            (Poll(word & !CONTENTS) == poll).then(|| (word & !SITE | site.max(word & SITE)) + 1)
        };
        let _ = self.poll.fetch_update(Relaxed, Relaxed, counted);
    }

    /// Present once every member has voted.
    pub(crate) fn stall(&self) -> Option<Stall> {
        let word = self.poll.load(Relaxed);
        let blocked_at = (word & SITE != 0).then_some(!((word >> SITE_SHIFT) as u32));
        (word & VOTES >= self.members.load(Relaxed)).then_some(Stall { blocked_at })
    }

    /// Counts a member that has run for a while, and gives the lap in which it did.
    pub(crate) fn complete_lap(&self) -> u64 {
        self.lap.fetch_add(1, Relaxed) & !VOTES
    }

    /// Whether every member has completed that lap.
    pub(crate) fn is_lap_over(&self, lap: u64) -> bool {
        let word = self.lap.load(Relaxed);
        let is_complete = word & !VOTES == lap && word & VOTES >= self.members.load(Relaxed);
        if is_complete {
            let _ = self.lap.compare_exchange(word, lap + VOTES + 1, Relaxed, Relaxed);
        }
        is_complete || word & !VOTES != lap
    }

    /// True only for the first caller.
    pub(crate) fn should_warn(&self) -> bool {
        !self.has_warned.swap(true, Relaxed)
    }
}
