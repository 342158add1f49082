//! Events: a ticket of a queue, and the queues that are waiting for it.

use super::QueueState;
use offload_hal::{Error, Event, Result, clock, error};
use offload_sync::{Mutex, Rank};
use std::sync::{Arc, OnceLock};
use std::task::Waker;

pub struct HostEvent {
    state: Arc<QueueState>,
    ticket: u64,
    /// Set, if ever, before the ticket completes.
    failure: OnceLock<Error>,
    /// For a timed event, set before the ticket completes.
    time: Option<OnceLock<u64>>,
    /// `None` once they have been woken.
    wakers: Mutex<Option<Vec<Waker>>>,
}

impl HostEvent {
    /// An event that is a step of the queue, with that step's ticket.
    pub(super) fn pending(state: &Arc<QueueState>, ticket: u64, is_timed: bool) -> Self {
        let wakers = Mutex::new(Rank::Event, Some(Vec::new()));
        Self {
            state: Arc::clone(state),
            ticket,
            failure: OnceLock::new(),
            time: is_timed.then(OnceLock::new),
            wakers,
        }
    }

    /// An event behind work that has all finished.
    pub(super) fn completed(state: &Arc<QueueState>, ticket: u64, is_timed: bool) -> Self {
        let event = Self {
            wakers: Mutex::new(Rank::Event, None),
            ..Self::pending(state, ticket, is_timed)
        };
        event.capture_outcome();
        event
    }

    pub(super) fn capture_outcome(&self) {
        if let Some(time) = &self.time {
            time.get_or_init(clock::now);
        }
        if let Some(error) = self.state.with_failures(|failures| failures.for_event()) {
            self.failure.get_or_init(|| error);
        }
    }

    /// Call once the ticket has completed.
    pub(super) fn wake_waiting_queues(&self) {
        let wakers = self.wakers.lock().take();
        wakers.into_iter().flatten().for_each(Waker::wake);
    }

    fn outcome(&self) -> Result {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }
}

impl Event for HostEvent {
    fn poll(&self) -> Option<Result> {
        (self.state.completed() >= self.ticket).then(|| self.outcome())
    }

    fn wait(&self) -> Result {
        self.state.wait_for(self.ticket);
        self.state.with_failures(|failures| failures.report_to_event(self.ticket));
        self.outcome()
    }

    fn wake_when_complete(self: Arc<Self>, waker: Waker) {
        if let Some(wakers) = &mut *self.wakers.lock() {
            return wakers.push(waker);
        }
        waker.wake();
    }

    fn time(&self) -> Result<u64> {
        let time = self.time.as_ref().and_then(OnceLock::get);
        time.copied().ok_or_else(|| error!(InvalidArgument, "the event has no time"))
    }
}
