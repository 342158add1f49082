//! In-order queues with no thread of their own.
//!
//! Submitters append [steps](batch) to an inbox. At most one thread at a time *owns* the queue: it
//! takes the whole inbox and [drives](drive) through it. A step with many units is opened to other
//! threads, and whichever of them finishes last owns the queue next, so nobody waits at a barrier.
//! [`turn`] is the one word through which threads get the queue or a share of a step.
//!
//! A thread that waits for a queue drives it too, if it gets there first. A short launch and its
//! wait then never leave the caller's core, which is most of what makes them quick.
//!
//! Each step has a *ticket*, counting from 1. Steps finish in order, so progress is one number.

mod batch;
mod drive;
mod event;
mod failures;
#[cfg(all(test, loom))]
mod models;
mod partition;
mod turn;
mod wait;

use crate::operation::Operation;
use crate::workers::{Pools, ensure_started};
use crate::{checker, cooperative};
use batch::{Batch, Step};
use event::HostEvent;
use failures::Failures;
pub use failures::FirstFailure;
use offload_exec::Progress;
use offload_hal::{Command, Event, Queue, Result, Shape, error};
use offload_sync::atomic::{AtomicBool, AtomicU64, Ordering};
use offload_sync::{Condvar, Mutex, Padded, Rank, UnsafeCell};
use partition::Partition;
use std::sync::Arc;
use turn::{Takers, Turn};

pub struct HostQueue(Arc<QueueState>);

/// What a queue shares with its events and with the threads that drive it.
struct QueueState {
    pools: Pools,
    /// Its device's.
    first_failure: Arc<FirstFailure>,
    input: Padded<Input>,
    output: Padded<Output>,
    turn: Padded<Turn>,
    /// The steps taken from the inbox. The owner may change them; sharers may read the first.
    current: Padded<UnsafeCell<Batch>>,
    partition: Partition,
    /// Of the open step, if that is a launch.
    progress: Padded<Progress>,
}

// SAFETY: `turn` gives `current` to one owner, or to any number of readers, at a time, and orders
// each hand-over. The other fields are `Sync`.
unsafe impl Sync for QueueState {}

/// What submitters write.
struct Input {
    inbox: Mutex<Inbox>,
    /// The last ticket given out. Written under the inbox's lock.
    submitted: AtomicU64,
}

/// What the owner writes.
struct Output {
    /// The last ticket that has finished.
    completed: AtomicU64,
    /// The lowest ticket that a sleeper waits for.
    wake_at: AtomicU64,
    /// Signalled under the inbox's lock.
    progressed: Condvar,
    /// Whether `failures` may hold any.
    has_failures: AtomicBool,
    failures: Mutex<Failures>,
}

#[derive(Default)]
struct Inbox {
    batch: Batch,
    /// Some thread owns the queue or has been offered it, and will look here before it stops.
    active: bool,
}

impl HostQueue {
    pub fn new(pools: Pools, first_failure: Arc<FirstFailure>) -> Self {
        Self(Arc::new(QueueState {
            input: Padded(Input {
                inbox: Mutex::new(Rank::Queue, Inbox::default()),
                submitted: AtomicU64::new(0),
            }),
            output: Padded(Output {
                completed: AtomicU64::new(0),
                wake_at: AtomicU64::new(u64::MAX),
                progressed: Condvar::default(),
                has_failures: AtomicBool::new(false),
                failures: Mutex::new(Rank::Event, Failures::default()),
            }),
            turn: Padded::default(),
            current: Padded(UnsafeCell::new(Batch::default())),
            partition: Partition::new(pools.width),
            progress: Padded(Progress::new(pools.width)),
            pools,
            first_failure,
        }))
    }

    #[inline]
    fn add(&self, command: Command<'_>, caller_waits: bool) -> Result {
        let state = &self.0;
        let (step, payload) = translate(command, &state.pools)?;
        let (is_call, is_wait) = (matches!(step, Step::Call(_)), matches!(step, Step::Wait(_)));
        ensure_started(if is_call { &state.pools.blocking } else { &state.pools.compute })?;
        let mut inbox = state.input.inbox.lock();
        state.append(&mut inbox, step, payload)?;
        let was_active = std::mem::replace(&mut inbox.active, true);
        drop(inbox);
        match was_active {
            true => {}
            false if is_call => state.pass_to_host_thread(),
            false if is_wait => state.pass_events(),
            false if caller_waits => state.turn.release_unlisted(),
            false => state.release(Takers::Anyone),
        }
        Ok(())
    }
}

impl QueueState {
    #[inline]
    fn append(&self, inbox: &mut Inbox, step: Step, payload: &[u8]) -> Result {
        inbox.batch.push(step, payload)?;
        self.input.submitted.store(self.submitted() + 1, Ordering::Relaxed);
        Ok(())
    }

    #[inline]
    fn submitted(&self) -> u64 {
        self.input.submitted.load(Ordering::Relaxed)
    }

    /// Once a ticket is seen here, so is all that its step wrote.
    #[inline]
    fn completed(&self) -> u64 {
        self.output.completed.load(Ordering::Acquire)
    }
}

#[inline]
fn translate<'c>(command: Command<'c>, pools: &Pools) -> Result<(Step, &'c [u8])> {
    Ok(match (Operation::of(&command), command) {
        (
            Some((launch, arguments)),
            Command::Launch { shape: Shape { cooperative: true, .. }, .. },
        ) => {
            // SAFETY: the submitter keeps what a command uses until its step has finished.
            (Step::Call(unsafe { cooperative::step(launch, arguments, &pools.blocking) }), &[])
        }
        (Some((operation, payload)), _) => (Step::Run(operation), payload),
        (None, Command::Call(function)) => (Step::Call(checker::as_unchecked(function)), &[]),
        (None, Command::Wait(event)) => (Step::Wait(event), &[]),
        (None, _) => return Err(error!(InvalidDevice, "the command is not for a CPU")),
    })
}

impl Queue for HostQueue {
    unsafe fn submit(&self, command: Command<'_>) -> Result {
        self.add(command, false)
    }

    unsafe fn submit_before_wait(&self, command: Command<'_>) -> Result {
        self.add(command, true)
    }

    fn record(&self, is_timed: bool) -> Result<Arc<dyn Event>> {
        let state = &self.0;
        let mut inbox = state.input.inbox.lock();
        let last = state.submitted();
        if state.completed() == last {
            return Ok(Arc::new(HostEvent::completed(state, last, is_timed)));
        }
        // Unfinished work means that the queue is active, so nobody needs waking.
        let event = Arc::new(HostEvent::pending(state, last + 1, is_timed));
        state.append(&mut inbox, Step::Record(Arc::clone(&event)), &[])?;
        Ok(event)
    }

    fn submitted(&self) -> u64 {
        self.0.submitted()
    }

    fn has_finished(&self, position: u64) -> bool {
        self.0.completed() >= position
    }

    fn synchronize(&self) -> Result {
        let ticket = self.0.submitted();
        self.0.wait_for(ticket);
        self.report_failure(ticket)
    }

    fn report_failure(&self, ticket: u64) -> Result {
        self.0.with_failures(|failures| failures.report_to_queue(ticket)).map_or(Ok(()), Err)
    }

    fn is_idle(&self) -> bool {
        self.has_finished(self.submitted())
    }
}
