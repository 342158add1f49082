//! Mutual exclusion by address, so that a slow driver call on one range delays no other.

use offload_sync::{Condvar, Mutex, Rank};
use std::ops::Range;

/// Lets one thread at a time work on any address. A thread may lock only one range at a time.
pub struct RangeLock {
    locked: Mutex<Vec<Range<usize>>>,
    unlocked: Condvar,
}

struct RangeGuard<'a>(&'a RangeLock, Range<usize>);

impl Default for RangeLock {
    fn default() -> Self {
        Self { locked: Mutex::new(Rank::Leaf, Vec::new()), unlocked: Condvar::default() }
    }
}

impl RangeLock {
    /// Waits until no other thread has a part of the range, and keeps it until the result is dropped.
    pub fn lock(&self, range: Range<usize>) -> impl Sized {
        let mut locked = self.locked.lock();
        while locked.iter().any(|other| other.start < range.end && range.start < other.end) {
            locked = self.unlocked.wait(locked);
        }
        locked.push(range.clone());
        RangeGuard(self, range)
    }
}

impl Drop for RangeGuard<'_> {
    fn drop(&mut self) {
        self.0.locked.lock().retain(|range| *range != self.1);
        self.0.unlocked.notify_all();
    }
}
