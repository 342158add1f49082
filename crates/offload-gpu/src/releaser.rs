//! Giving resources back to a driver that may first wait for all of the device's work.

use crate::DeviceThreads;
use crate::threads::Workers;
use offload_sync::{Condvar, Mutex, Rank};
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(60);

/// Drops resources in order, on one of a device's threads at a time.
pub struct Releaser {
    workers: Arc<Workers>,
    state: Mutex<State>,
    progress: Condvar,
}

#[derive(Default)]
struct State {
    waiting: VecDeque<Box<dyn Send>>,
    /// A thread is, or will be, at work while this differs from `dropped`.
    added: u64,
    dropped: u64,
}

impl Releaser {
    /// It must not be given anything once `threads` is dropped, which waits for what it has.
    pub fn new(threads: &DeviceThreads) -> Arc<Self> {
        let (workers, state) = (threads.workers(), Mutex::new(Rank::Leaf, State::default()));
        Arc::new(Self { workers, state, progress: Condvar::default() })
    }

    /// Returns at once, unless no thread can be started.
    pub fn add(self: Arc<Self>, resource: impl Send + 'static) {
        if self.workers.start().is_err() {
            return drop(resource);
        }
        let mut state = self.state.lock();
        let was_idle = state.added == state.dropped;
        state.waiting.push_back(Box::new(resource));
        state.added += 1;
        drop(state);
        if was_idle {
            Arc::clone(&self.workers).spawn(move || self.run());
        }
    }

    fn run(&self) {
        let mut state = self.state.lock();
        while let Some(resource) = state.waiting.pop_front() {
            drop(state);
            drop(resource);
            state = self.state.lock();
            state.dropped += 1;
            self.progress.notify_all();
        }
    }

    /// Waits until all that has been added so far is dropped, or the driver has taken too long
    /// over one. It may be waiting for a kernel that waits for the caller.
    pub fn finish(&self) {
        let mut state = self.state.lock();
        let (added, mut is_stuck) = (state.added, false);
        while state.dropped < added && !is_stuck {
            (state, is_stuck) = self.progress.wait_for(state, PATIENCE);
        }
    }
}
