//! Keeps a task from starving while all of a pool's threads are busy.
//!
//! They may be busy for good, as with a kernel that runs until a copy tells it to stop. So while they
//! are, a *watcher* looks for tasks that no thread is working on, and starts one beyond the limit.

use super::{Pool, State};
use crate::atomic::Ordering;
use crate::thread::Thread;
use std::sync::Arc;
use std::time::Duration;

/// How long no thread may come for a task before the watcher starts another.
const STARVING_AFTER: Duration = Duration::from_millis(2);

impl Pool {
    #[cold]
    pub(super) fn alert_watcher(self: &Arc<Self>, state: &mut State) {
        if state.watcher.is_none() && !self.stopping.load(Ordering::Relaxed) {
            let (pool, bytes) = (Arc::clone(self), self.options.stack_bytes);
            state.watcher = Thread::spawn(c"offload-watcher", bytes, move || pool.watch()).ok();
        }
        state.is_watched = state.watcher.is_some();
        self.wake_watcher.notify_one();
    }

    fn watch(self: Arc<Self>) {
        let mut state = self.state.lock();
        while !self.stopping.load(Ordering::Relaxed) {
            if !state.is_watched {
                state = self.wake_watcher.wait(state);
                continue;
            }
            let turns = state.turns;
            let timed_out;
            (state, timed_out) = self.wake_watcher.wait_for(state, STARVING_AFTER);
            let is_stuck = timed_out
                && state.turns == turns
                && self.searching.load(Ordering::Relaxed) == 0
                && !self.stopping.load(Ordering::Relaxed);
            // A task that stays listed can come to want a thread without telling the pool.
            state.is_watched = self.demand(&mut state).is_some();
            if is_stuck && state.tasks.iter().any(|task| task.is_unattended()) {
                // If the system refuses, the next look tries again.
                let _ = self.start_thread(&mut state);
            }
        }
    }
}
