//! Which of a group's earlier accesses are known to be over, from the view of each thread.
//!
//! One clock ticks at every synchronisation and never restarts, so nothing is cleared between groups.
//! Barriers and lane operations are followed exactly. Locks and flags are followed loosely, without
//! regard to their address, which can hide a race but never invents one.

use offload_kernel_abi::{Site, WARP_SIZE};

use crate::warp::members;

const LANES: usize = WARP_SIZE as usize;

pub type Time = u64;

#[derive(Clone, Default)]
struct Warp {
    /// When all its lanes last met.
    met: Time,
    /// For each lane, until when it knows of each other lane from meetings of only some.
    knows: [[Time; LANES]; LANES],
}

#[derive(Clone, Default)]
struct Signals {
    fenced: Time,
    released: Time,
    acquired: Time,
}

#[derive(Default)]
pub struct Order {
    pub now: Time,
    pub group_start: Time,
    /// Whatever came before this is over for everyone.
    pub last_barrier: Time,
    warps: Vec<Warp>,
    threads: Vec<Signals>,
}

impl Order {
    pub fn resize(&mut self, threads: usize) {
        self.warps.resize(threads.div_ceil(LANES), Warp::default());
        self.threads.resize(self.warps.len() * LANES, Signals::default());
    }

    fn tick(&mut self) -> Time {
        self.now += 1;
        self.now
    }

    pub fn begin_group(&mut self) {
        self.barrier();
        self.group_start = self.now;
    }

    pub fn barrier(&mut self) {
        self.last_barrier = self.tick();
    }

    pub fn lanes_met(&mut self, warp: usize, lanes: u32, all: bool) {
        let now = self.tick();
        let threads = &mut self.threads[warp * LANES..][..LANES];
        let acquired = members(lanes).map(|lane| threads[lane].acquired).max().unwrap_or(0);
        members(lanes).for_each(|lane| threads[lane].acquired = acquired);
        let warp = &mut self.warps[warp];
        if all {
            warp.met = now;
            return;
        }
        let pooled: [Time; LANES] = std::array::from_fn(|other| match lanes >> other & 1 {
            1 => now,
            _ => members(lanes).map(|lane| warp.knows[lane][other]).max().unwrap_or(0),
        });
        members(lanes).for_each(|lane| warp.knows[lane] = pooled);
    }

    pub fn fence(&mut self, thread: usize) {
        self.threads[thread].fenced = self.tick();
    }

    /// Notes what an access with this action signals to other threads, or learns from them.
    pub fn synchronise(&mut self, thread: usize, action: u32) {
        if action & (Site::ATOMIC | Site::VOLATILE) == 0 {
            return;
        }
        let now = self.tick();
        let signals = &mut self.threads[thread];
        if action & Site::RELEASE != 0 {
            signals.released = now;
        } else if action & Site::WRITE != 0 {
            signals.released = signals.released.max(signals.fenced);
        }
        if action & Site::ACQUIRE != 0 {
            signals.acquired = now;
        }
    }

    /// Whether `thread` knows that what `other` did at `time` is over.
    pub fn is_over(&self, other: usize, time: Time, thread: usize) -> bool {
        let mut warp = other / LANES * LANES..(other / LANES + 1) * LANES;
        let has_told =
            |lane: usize| self.threads[lane].released > time && self.has_met(other, time, lane);
        time < self.last_barrier
            || self.has_met(other, time, thread)
            || self.threads[thread].acquired > time && warp.any(has_told)
    }

    fn has_met(&self, other: usize, time: Time, thread: usize) -> bool {
        let warp = &self.warps[thread / LANES];
        other == thread
            || in_one_warp(other, thread)
                && time < warp.met.max(warp.knows[thread % LANES][other % LANES])
    }
}

pub fn in_one_warp(thread: usize, other: usize) -> bool {
    thread / LANES == other / LANES
}
