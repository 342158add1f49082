//! Running a queue's steps. Every function here is for a thread that owns the queue, or shares its
//! first step; that is what makes its accesses to `QueueState::current` sound.

use super::QueueState;
use super::batch::{Batch, Step};
use super::turn::Takers;
use crate::operation::Operation;
use offload_hal::{Error, Result};
use offload_sync::{Claim, Task};
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::task::{Wake, Waker};

/// After this many steps in a row, a worker lets other queues have a turn.
const STEPS_PER_TURN: u32 = 1024;

/// An event that a woken queue passes may wake another queue, on the same stack.
const DEEPEST_WAKE: u32 = 16;

/// What kind of thread is driving, which decides the steps that it may run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// Runs everything but host functions.
    Worker,
    /// A thread of the program, which waits for this ticket and runs nothing beyond it.
    Waiter(u64),
    /// Runs host functions, but no operations: there can be more such threads than cores.
    HostThread,
}

/// What the owner does about the first step.
enum Next {
    Operation(Operation, *const u8),
    Other,
    PassToHostThread,
    Release(Takers),
}

impl QueueState {
    #[inline]
    pub(super) fn take_turn(self: &Arc<Self>, claim: Claim, role: Role) {
        if claim == Claim::Share {
            // SAFETY: while a step is open, nobody changes the batch.
            let open = self.current.with(|batch| match unsafe { &*batch }.front() {
                Some((Step::Run(operation), payload)) => Some((*operation, payload)),
                _ => None,
            });
            let (operation, payload) = open.expect("only an operation is ever opened");
            if !self.share(&operation, payload) {
                return;
            }
            self.finish_operation();
        }
        self.drive(role);
    }

    /// Takes the queue past events and waits, and hands on whatever follows. That needs no worker,
    /// so a host function behind them is not delayed by a kernel that has all the workers.
    pub(super) fn pass_events(self: &Arc<Self>) {
        self.drive(Role::Waiter(0));
    }

    /// Runs steps until there are none, or until the queue has passed to someone else.
    #[inline]
    fn drive(self: &Arc<Self>, role: Role) {
        let mut steps = 0u32;
        while let Some(next) = self.next(role) {
            steps = steps.wrapping_add(1);
            let others_wait = || role == Role::Worker && self.pools.compute.has_tasks();
            let still_owner = match next {
                Next::PassToHostThread => return self.pass_to_host_thread(),
                Next::Release(takers) => return self.hand_over(takers),
                _ if steps.is_multiple_of(STEPS_PER_TURN) && others_wait() => {
                    return self.hand_over(Takers::Anyone);
                }
                Next::Operation(operation, payload) => self.run_operation(&operation, payload),
                Next::Other => self.run_other(),
            };
            if !still_owner {
                return;
            }
        }
    }

    #[inline]
    fn owned<R>(&self, action: impl FnOnce(&mut Batch) -> R) -> R {
        // SAFETY: the caller owns the queue, and no action gives it up.
        self.current.with_mut(|batch| action(unsafe { &mut *batch }))
    }

    /// Looks at the first step, taking the inbox if need be. `None` leaves the queue idle.
    #[inline]
    fn next(&self, role: Role) -> Option<Next> {
        if self.owned(|batch| batch.is_empty()) {
            self.owned(Batch::reset);
            let mut inbox = self.input.inbox.lock();
            if inbox.batch.is_empty() {
                inbox.active = false;
                return None;
            }
            self.owned(|batch| std::mem::swap(batch, &mut inbox.batch));
        }
        self.owned(|batch| {
            let (step, payload) = batch.front()?;
            Some(match (step, role) {
                (Step::Call(_), Role::HostThread) => Next::Other,
                (Step::Call(_), _) => Next::PassToHostThread,
                // These take no time, and a queue of host functions may have no worker started.
                (Step::Record(_) | Step::Wait(_), _) => Next::Other,
                (Step::Run(_), Role::HostThread) => Next::Release(Takers::Anyone),
                (Step::Run(operation), Role::Waiter(last))
                    if operation.needs_worker() || self.current_ticket() > last =>
                {
                    Next::Release(takers(operation))
                }
                (Step::Run(operation), _) => Next::Operation(*operation, payload),
            })
        })
    }

    /// Returns whether the caller still owns the queue.
    #[inline]
    fn run_operation(self: &Arc<Self>, operation: &Operation, payload: *const u8) -> bool {
        let threads = operation.units().min(self.pools.width as u64) as usize;
        if threads == 1 {
            // SAFETY: the submitter keeps the operands valid, and the batch holds the payload.
            self.attempt(|| unsafe { operation.run_alone(payload) });
        } else {
            self.partition.reset();
            self.progress.reset();
            if self.turn.open(threads - 1, takers(operation)) {
                self.pools.compute.list(Arc::clone(self) as _);
            }
            if !self.share(operation, payload) {
                return false;
            }
        }
        self.finish_operation();
        true
    }

    /// Runs units of the open step until none are left. Returns whether the caller was the last to
    /// finish, and so owns the queue.
    fn share(&self, operation: &Operation, payload: *const u8) -> bool {
        let claims = self.partition.claims(operation.units());
        // SAFETY: as in `run_operation`, and the partition give each unit to one thread.
        if !self.attempt(|| unsafe { operation.run(payload, claims, &self.progress) }) {
            self.progress.fail();
            self.partition.abandon();
        }
        self.turn.leave()
    }

    #[inline]
    fn finish_operation(&self) {
        self.owned(Batch::pop);
        self.complete_step();
    }

    /// Runs a step that is no operation. Returns whether the caller still owns the queue.
    fn run_other(self: &Arc<Self>) -> bool {
        let awaited = self.owned(|batch| match batch.front() {
            Some((Step::Wait(event), _)) if event.poll().is_none() => Some(Arc::clone(event)),
            _ => None,
        });
        if let Some(event) = awaited {
            // The waker owns the queue now, so a waiting queue costs no thread.
            event.wake_when_complete(Waker::from(Arc::clone(self)));
            return false;
        }
        match self.owned(Batch::pop) {
            Some(Step::Record(event)) => {
                event.capture_outcome();
                self.complete_step();
                event.wake_waiting_queues();
                return true;
            }
            Some(Step::Call(function)) => self.attempt(function),
            Some(Step::Wait(event)) => self.attempt(move || event.poll().unwrap_or(Ok(()))),
            Some(Step::Run(_)) | None => unreachable!("`next` saw another step"),
        };
        self.complete_step();
        true
    }

    /// Runs part of the current step. A failure or panic fails the step, so that no waiter hangs.
    #[inline]
    fn attempt(&self, part: impl FnOnce() -> Result) -> bool {
        let outcome = catch_unwind(AssertUnwindSafe(part));
        let outcome = outcome.unwrap_or_else(|panic| Err(Error::from_panic(&*panic)));
        outcome.map_err(|error| self.fail_step(error)).is_ok()
    }

    /// Gives the queue to whichever of `takers` comes first.
    #[inline]
    pub(super) fn release(self: &Arc<Self>, takers: Takers) {
        if self.turn.release(takers) {
            self.pools.compute.list(Arc::clone(self) as _);
        }
    }

    /// The same, midway. Every worker may be in a long kernel, so a thread that has gone to sleep
    /// waiting for this queue gets its chance too.
    fn hand_over(self: &Arc<Self>, takers: Takers) {
        self.release(takers);
        if takers == Takers::Anyone {
            self.wake_sleepers(u64::MAX - 1);
        }
    }

    pub(super) fn pass_to_host_thread(self: &Arc<Self>) {
        let state = Arc::clone(self);
        self.pools.blocking.spawn(move || state.drive(Role::HostThread));
    }
}

fn takers(operation: &Operation) -> Takers {
    if operation.needs_worker() { Takers::WorkersOnly } else { Takers::Anyone }
}

impl Task for QueueState {
    fn demand(&self) -> usize {
        self.turn.demand()
    }

    fn is_unattended(&self) -> bool {
        self.turn.is_ready()
    }

    fn claim(&self) -> Option<Claim> {
        self.turn.claim()
    }

    fn run(self: Arc<Self>, claim: Claim) {
        self.take_turn(claim, Role::Worker);
    }
}

/// Wakes a queue whose first step waits for an event.
impl Wake for QueueState {
    fn wake(self: Arc<Self>) {
        thread_local!(static DEPTH: Cell<u32> = const { Cell::new(0) });
        let depth = DEPTH.get();
        if depth == DEEPEST_WAKE {
            return self.hand_over(Takers::Anyone);
        }
        DEPTH.set(depth + 1);
        self.pass_events();
        DEPTH.set(depth);
    }
}
