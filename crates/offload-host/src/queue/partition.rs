//! Shares out the units of an open step.
//!
//! The units are cut into a few contiguous parts, each with a cursor on a cache line of its own. A
//! thread starts in the part of the core it is on, so a core sees the same data launch after launch
//! and threads do not meet at one counter. When its part is done it helps with the others.

use offload_sync::Padded;
use offload_sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::ops::Range;
use std::time::Instant;

/// The owner resets every part for each step, so more would cost more than they save.
const MAX_PARTS: usize = 16;

/// A claim takes this fraction of what its part has left for each thread, so that claims are few
/// while the last ones are small enough for threads to finish together.
const CLAIM_DIVISOR: u64 = 4;

/// No claim is less than this fraction of a thread's fair share.
const SMALLEST_CLAIM_DIVISOR: u64 = 64;

/// Nor, within that share, less than a thread has just got through in this many nanoseconds. Making
/// and starting a claim costs some tens, which is all that a light launch would otherwise consist of.
const WORTHWHILE_NANOS: u64 = 2000;

pub struct Partition {
    /// How far into each part units have been claimed.
    cursors: Box<[Padded<AtomicU64>]>,
    threads: u64,
}

impl Partition {
    pub fn new(threads: usize) -> Self {
        let cursors = (0..threads.min(MAX_PARTS)).map(|_| Padded::default()).collect();
        Self { cursors, threads: threads as u64 }
    }

    /// Makes every unit unclaimed. Opening the step publishes this.
    pub fn reset(&self) {
        self.cursors.iter().for_each(|cursor| cursor.store(0, Relaxed));
    }

    /// Drops the units that nobody has claimed yet.
    pub fn abandon(&self) {
        self.cursors.iter().for_each(|cursor| cursor.store(u64::MAX, Relaxed));
    }

    /// The calling thread's claims on a step of `units`, made as they are asked for.
    pub fn claims(&self, units: u64) -> impl Iterator<Item = Range<u64>> {
        let parts = self.cursors.len() as u64;
        let part_units = units.div_ceil(parts);
        let divisor = CLAIM_DIVISOR * self.threads.div_ceil(parts);
        let share = (units / self.threads).max(1);
        let floor = (share / SMALLEST_CLAIM_DIVISOR).max(1);
        let (home, mut finished_parts, mut pace) = (current_core(), 0, Pace::default());
        std::iter::from_fn(move || {
            let smallest = pace.worthwhile_units().clamp(floor, share);
            while finished_parts < parts {
                let part = (home + finished_parts) % parts;
                let first = part * part_units;
                let length = part_units.min(units.saturating_sub(first));
                let advance = |done: u64| {
                    let left = length.checked_sub(done).filter(|&left| left > 0)?;
                    Some(done + (left / divisor).max(smallest).min(left))
                };
                if let Ok(done) =
                    self.cursors[part as usize].fetch_update(Relaxed, Relaxed, advance)
                {
                    let end = advance(done)?;
                    pace.units = end - done;
                    return Some(first + done..first + end);
                }
                finished_parts += 1;
            }
            None
        })
    }
}

/// When a thread made its last claim, and how many units that had.
#[derive(Default)]
struct Pace {
    since: Option<Instant>,
    units: u64,
}

impl Pace {
    /// Call once between claims.
    fn worthwhile_units(&mut self) -> u64 {
        // A model must take the same path every time.
        if cfg!(loom) {
            return 0;
        }
        let now = Instant::now();
        let nanos = self.since.replace(now).map_or(1, |since| (now - since).as_nanos() as u64);
        self.units.saturating_mul(WORTHWHILE_NANOS) / nanos.max(1)
    }
}

fn current_core() -> u64 {
    if cfg!(loom) {
        return 0;
    }
    // SAFETY: `sched_getcpu` has no preconditions.
    unsafe { libc::sched_getcpu() }.max(0) as u64
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;

    #[test]
    fn every_unit_is_claimed_once_in_a_bounded_number_of_claims() {
        for threads in [1, 2, 3, 16, 17, 128] {
            for units in [1, 2, 3, 15, 16, 17, 1000, 65_537, 1 << 62] {
                let partition = Partition::new(threads);
                let mut claims: Vec<_> = partition.claims(units).collect();
                assert!(claims.len() <= 32 * threads, "{} claims for {threads}", claims.len());
                claims.sort_by_key(|claim| claim.start);
                let end = claims.iter().try_fold(0, |at, it| (it.start == at).then_some(it.end));
                assert_eq!(end, Some(units), "{threads} threads, {units} units");
            }
        }
    }
}
