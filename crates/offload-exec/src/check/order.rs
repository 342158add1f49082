//! Which earlier accesses are known to be over, from the view of each thread of a group.
//!
//! A group has one clock, which ticks when its threads synchronise. Barriers and `__syncwarp` are followed
//! exactly. Locks and flags are followed loosely, without regard to their address: an access is over
//! if its thread has *released* since, with a fence and then an atomic write, and this one has *acquired*
//! since, by using what an atomic read. That can hide a race but never invents one.

use std::cell;
use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use super::announcement::LANES;
use super::lock;
use super::shadow::{Cell, Spread};
use crate::warp::members;

/// A group's number above its clock, which starts at one.
pub type Time = u32;

/// In a larger grid some groups share a number, and races between those are missed.
const MAX_GROUP_BITS: u32 = 22;

/// The releases of a launch's groups, which are numbered from one as they happen.
#[derive(Default)]
pub struct Releases {
    count: AtomicU64,
    /// By the start of a group's time: each release, after the time before which it covers all.
    by_group: Mutex<HashMap<Time, Vec<(Time, u64)>>>,
}

#[derive(Clone, Copy, Default)]
struct Signals {
    /// Each of these three covers what came before it.
    fenced: Time,
    released: Time,
    acquired: Time,
    /// How many of the launch's releases the thread knows of.
    heard: u64,
}

#[derive(Clone, Default)]
struct Warp {
    /// When all its lanes last met.
    met: Time,
    /// For each lane, until when it knows of each other from meetings of only some. Empty until one.
    knows: Vec<[Time; LANES]>,
}

#[derive(Default)]
pub struct Order {
    /// The bits of a time that are the group's.
    group_bits: Time,
    owner_bits: u64,
    start: Time,
    now: Time,
    /// Whether the next plain access comes after a tick. Waiting for it keeps polls from using up the clock.
    is_tick_due: bool,
    /// Whatever came before this is over for everyone.
    last_barrier: Time,
    warps: Vec<Warp>,
    /// Empty until the first fence or atomic.
    threads: Vec<Signals>,
    /// Until when some thread has fenced for all groups, and the group has released.
    fenced: Time,
    released: Time,
    /// Times of other groups that were looked up, with the first release that covers each.
    recent: [cell::Cell<(Time, u64)>; 16],
}

/// What decides the commonest cases of an access being over, in a form that stays in registers.
#[derive(Clone, Copy)]
pub struct Horizon {
    /// The group's time before its last barrier.
    start: Time,
    length: Time,
    owner_bits: u64,
}

impl Horizon {
    /// There was no access, or a barrier came after it.
    #[inline]
    pub fn is_over_for_all(self, old: Cell) -> bool {
        old.0 == 0
            || old.time().wrapping_sub(self.start) < self.length && old.spread() != Spread::Grid
    }

    /// That, or it was the same thread's.
    #[inline]
    pub fn is_plainly_over(self, old: Cell, new: Cell) -> bool {
        (old.0 ^ new.0) & self.owner_bits == 0 || self.is_over_for_all(old)
    }
}

impl Order {
    /// For the group with this number, of `groups`.
    pub fn begin_group(&mut self, number: u64, groups: u64, threads: usize) {
        let clock_bits = Time::BITS - groups.next_power_of_two().ilog2().min(MAX_GROUP_BITS);
        let (group_bits, start) =
            ((u64::MAX << clock_bits) as Time, (number << clock_bits) as Time);
        let (mut warps, mut signals) =
            (std::mem::take(&mut self.warps), std::mem::take(&mut self.threads));
        warps.clear();
        warps.resize(threads.div_ceil(LANES), Warp::default());
        signals.clear();
        *self = Self {
            group_bits,
            owner_bits: Cell::owner_bits(group_bits),
            start,
            now: start + 1,
            last_barrier: start,
            warps,
            threads: signals,
            ..Self::default()
        };
    }

    /// Whether the clock has stopped, so that it orders nothing more.
    #[inline]
    pub fn has_run_out(&self) -> bool {
        self.now + 1 == self.start | !self.group_bits
    }

    /// A time after all accesses so far.
    fn stamp(&mut self) -> Time {
        self.is_tick_due = true;
        self.now + 1
    }

    /// The time of the next access. An atomic one counts as before the fence that it follows, so that it
    /// is covered by the release that it makes.
    #[inline]
    pub fn time_of_access(&mut self, is_atomic: bool) -> Time {
        if self.is_tick_due && !is_atomic && !self.has_run_out() {
            (self.now, self.is_tick_due) = (self.now + 1, false);
        }
        self.now
    }

    pub fn barrier(&mut self) {
        self.last_barrier = self.stamp();
        self.time_of_access(false);
        let heard = self.threads.iter().map(|it| it.heard).max().unwrap_or(0);
        self.threads.iter_mut().for_each(|it| it.heard = heard);
    }

    pub fn lanes_met(&mut self, warp: usize, lanes: u32) {
        let now = self.stamp();
        if let Some(threads) = self.threads.get_mut(warp * LANES..(warp + 1) * LANES) {
            let pool = |(acquired, heard): (Time, u64), lane: usize| {
                (acquired.max(threads[lane].acquired), heard.max(threads[lane].heard))
            };
            let pooled = members(lanes).fold((0, 0), pool);
            members(lanes).for_each(|lane| (threads[lane].acquired, threads[lane].heard) = pooled);
        }
        let Warp { met, knows } = &mut self.warps[warp];
        if lanes == u32::MAX {
            *met = now;
            return;
        }
        knows.resize(LANES, [0; LANES]);
        let pooled: [Time; LANES] = std::array::from_fn(|other| match lanes >> other & 1 {
            1 => now,
            _ => members(lanes).map(|lane| knows[lane][other]).max().unwrap_or(0),
        });
        members(lanes).for_each(|lane| knows[lane] = pooled);
    }

    fn update(&mut self, warp: usize, lanes: u32, change: impl Fn(&mut Signals)) {
        self.threads.resize(self.warps.len() * LANES, Signals::default());
        members(lanes).for_each(|lane| change(&mut self.threads[warp * LANES + lane]));
    }

    pub fn fence(&mut self, warp: usize, lanes: u32, is_for_all_groups: bool) {
        let now = self.stamp();
        self.update(warp, lanes, |it| it.fenced = now);
        if is_for_all_groups {
            self.fenced = now;
        }
    }

    /// Comes before an atomic or volatile write.
    pub fn release(&mut self, warp: usize, lanes: u32, releases: &Releases) {
        if !self.threads.is_empty() {
            self.update(warp, lanes, |it| it.released = it.fenced);
        }
        if self.fenced > self.released {
            self.released = self.fenced;
            let mut by_group = lock(&releases.by_group);
            let number = releases.count.fetch_add(1, SeqCst) + 1;
            by_group.entry(self.start).or_default().push((self.released, number));
        }
    }

    /// Comes after an atomic read.
    pub fn acquire(&mut self, warp: usize, lanes: u32, releases: &Releases) {
        let (now, heard) = (self.stamp(), releases.count.load(SeqCst));
        self.update(warp, lanes, |it| (it.acquired, it.heard) = (now, heard));
    }

    pub fn has_acquired(&self, thread: usize) -> bool {
        self.threads.get(thread).is_some_and(|it| it.acquired != 0 || it.heard != 0)
    }

    /// The number of the group that made an access.
    pub fn group_of(&self, cell: Cell) -> u64 {
        u64::from(cell.time()) >> self.group_bits.count_zeros()
    }

    #[inline]
    pub fn is_of_this_group(&self, cell: Cell) -> bool {
        cell.time() & self.group_bits == self.start
    }

    #[inline]
    pub fn horizon(&self) -> Horizon {
        Horizon {
            start: self.start,
            length: self.last_barrier - self.start,
            owner_bits: self.owner_bits,
        }
    }

    /// How far `thread` is from the farthest thread of an earlier access, unless that is over.
    #[inline]
    pub fn distance(&self, old: Cell, thread: usize, releases: &Releases) -> Option<Spread> {
        let (time, other) = (old.time(), old.thread());
        let is_in_warp = other / LANES == thread / LANES && old.spread() <= Spread::Warp;
        let distance = match old.spread() {
            Spread::Grid => Spread::Grid,
            _ if !self.is_of_this_group(old) => Spread::Grid,
            _ if time < self.last_barrier => return None,
            Spread::Thread if self.has_met(other, time, thread) => return None,
            // Which other lanes those were is not known, so any meeting may have been with them.
            Spread::Warp if is_in_warp && time < self.last_met(thread, thread) => return None,
            _ if is_in_warp => Spread::Warp,
            _ => Spread::Group,
        };
        (self.threads.is_empty() || !self.was_told(old, distance, thread, releases))
            .then_some(distance)
    }

    /// Whether a lock or a flag has told `thread` that an access is over.
    fn was_told(&self, old: Cell, distance: Spread, thread: usize, releases: &Releases) -> bool {
        let (time, other, own) = (old.time(), old.thread(), self.threads[thread]);
        if distance == Spread::Grid {
            let is_heard = || self.release_of(time, releases).is_some_and(|it| it <= own.heard);
            return own.heard != 0 && (self.is_of_this_group(old) || is_heard());
        }
        let mut warp = other / LANES * LANES..(other / LANES + 1) * LANES;
        let has_told =
            |it: usize| self.threads[it].released > time && self.has_met(other, time, it);
        own.acquired > time && (other == thread || warp.any(has_told))
    }

    /// The first release that covers a time of another group.
    fn release_of(&self, time: Time, releases: &Releases) -> Option<u64> {
        let recent = &self.recent[(time.wrapping_mul(0x9e37_79b9) >> 28) as usize];
        if recent.get().0 != time {
            let by_group = lock(&releases.by_group);
            let all = by_group.get(&(time & self.group_bits))?;
            recent.set((time, all.get(all.partition_point(|it| it.0 <= time))?.1));
        }
        Some(recent.get().1)
    }

    #[inline]
    fn has_met(&self, other: usize, time: Time, thread: usize) -> bool {
        other == thread || other / LANES == thread / LANES && time < self.last_met(thread, other)
    }

    /// For two threads of one warp.
    #[inline]
    fn last_met(&self, thread: usize, other: usize) -> Time {
        let Warp { met, knows } = &self.warps[thread / LANES];
        knows.get(thread % LANES).map_or(*met, |it| it[other % LANES].max(*met))
    }
}
