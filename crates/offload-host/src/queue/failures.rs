//! Failures that no wait has reported yet.

use offload_hal::Error;
use offload_sync::{Mutex, Rank};

/// The first failure in any of a device's queues, until somebody takes it.
pub struct FirstFailure(Mutex<Option<Error>>);

impl Default for FirstFailure {
    fn default() -> Self {
        Self(Mutex::new(Rank::Leaf, None))
    }
}

impl FirstFailure {
    pub fn offer(&self, error: &Error) {
        self.0.lock().get_or_insert_with(|| error.clone());
    }

    pub fn take(&self) -> Option<Error> {
        self.0.lock().take()
    }
}

/// A queue's wait reports a failure once. Events report it from the moment it happens until any
/// wait has reported it, so a program that only ever waits for events also gets past it.
#[derive(Default)]
pub struct Failures {
    for_queue: Log,
    for_events: Log,
}

/// The first failure, which is what a wait reports, and the last, in case the wait ends before it.
#[derive(Default)]
struct Log {
    first: Option<(u64, Error)>,
    last: Option<(u64, Error)>,
}

impl Log {
    fn add(&mut self, ticket: u64, error: Error) {
        let slot = if self.first.is_none() { &mut self.first } else { &mut self.last };
        *slot = Some((ticket, error));
    }

    fn take(&mut self, through: u64) -> Option<Error> {
        let (_, error) = self.first.take_if(|failure| failure.0 <= through)?;
        self.first = self.last.take().filter(|failure| failure.0 > through);
        Some(error)
    }
}

impl Failures {
    pub fn add(&mut self, ticket: u64, error: Error) {
        self.for_queue.add(ticket, error.clone());
        self.for_events.add(ticket, error);
    }

    pub fn is_empty(&self) -> bool {
        self.for_queue.first.is_none() && self.for_events.first.is_none()
    }

    /// What an event that completes now will report.
    pub fn for_event(&self) -> Option<Error> {
        self.for_events.first.as_ref().map(|failure| failure.1.clone())
    }

    pub fn report_to_event(&mut self, through: u64) -> Option<Error> {
        self.for_events.take(through)
    }

    pub fn report_to_queue(&mut self, through: u64) -> Option<Error> {
        self.for_events.take(through);
        self.for_queue.take(through)
    }
}
