//! Launches whose groups wait for each other, and so need a thread each at the same time.
//!
//! The workers cannot promise that: two such launches could each hold half of them. So these run as a
//! host function does, on the pool that grows.

use crate::operation::Operation;
use offload_exec::Progress;
use offload_hal::{Error, HostFunction, Result, error};
use offload_sync::{Condvar, Mutex, Pool, Rank};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

/// How long a thread may take to start before the system is taken to have refused it.
const PATIENCE: Duration = Duration::from_secs(10);

struct Team {
    launch: Operation,
    arguments: Vec<u64>,
    progress: Progress,
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    arrived: u64,
    finished: u64,
    /// No group has started, and none will.
    is_called_off: bool,
    outcome: Result,
}

/// # Safety
///
/// The program and the memory of the launch must stay valid until the result has been called.
pub unsafe fn step(launch: Operation, arguments: &[u8], pool: &Arc<Pool>) -> HostFunction {
    let word =
        |bytes: &[u8]| u64::from_ne_bytes(std::array::from_fn(|at| *bytes.get(at).unwrap_or(&0)));
    let state = State { arrived: 0, finished: 0, is_called_off: false, outcome: Ok(()) };
    let team = Arc::new(Team {
        launch,
        arguments: arguments.chunks(size_of::<u64>()).map(word).collect(),
        progress: Progress::new(launch.units() as usize),
        state: Mutex::new(Rank::Event, state),
        changed: Condvar::default(),
    });
    let pool = Arc::clone(pool);
    Box::new(move || {
        for group in 1..launch.units() {
            let team = Arc::clone(&team);
            pool.spawn(move || team.take_part(group));
        }
        team.take_part(0);
        let mut state = team.state.lock();
        while !state.is_called_off && state.finished < launch.units() {
            state = team.changed.wait(state);
        }
        state.outcome.clone()
    })
}

impl Team {
    fn take_part(&self, group: u64) {
        if !self.assemble() {
            return;
        }
        let (arguments, groups) =
            (self.arguments.as_ptr().cast(), std::iter::once(group..group + 1));
        // SAFETY: the step ends only after every group, and each group has one thread.
        let run = || unsafe { self.launch.run(arguments, groups, &self.progress) };
        let outcome = catch_unwind(AssertUnwindSafe(run)).inspect_err(|_| self.progress.fail());
        let mut state = self.state.lock();
        if state.outcome.is_ok() {
            state.outcome = outcome.unwrap_or_else(|panic| Err(Error::from_panic(&*panic)));
        }
        state.finished += 1;
        self.changed.notify_all();
    }

    /// Waits until every group has its thread, and says whether that came about.
    fn assemble(&self) -> bool {
        let (groups, mut state) = (self.launch.units(), self.state.lock());
        state.arrived += 1;
        self.changed.notify_all();
        while state.arrived < groups && !state.is_called_off {
            let timed_out;
            (state, timed_out) = self.changed.wait_for(state, PATIENCE);
            if timed_out && state.arrived < groups {
                state.is_called_off = true;
                state.outcome = Err(error!(
                    OutOfResources,
                    "cannot start a thread for each of {groups} groups"
                ));
            }
        }
        !state.is_called_off
    }
}
