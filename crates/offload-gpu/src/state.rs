//! The part of a queue that its events and its pool thread share: progress, and the deferred commands.
//!
//! Commands are numbered from 1, and a *position* is the point just after the command of that
//! number. While nothing is deferred, every submitted command is in the driver's stream. While
//! something is, only the one thread that runs [`StreamState::drain`] gives the driver work.
//!
//! Others may add work to an *exposed* stream at any time. There, whatever must come after such work
//! first takes a number for it, so that no position behind it is ever taken to have finished.

use crate::Stream;
use crate::event::Event;
use crate::threads::Workers;
use offload_hal::{Error, HostFunction, Result};
use offload_sync::atomic::{AtomicBool, AtomicU64, Ordering};
use offload_sync::{Mutex, Rank};
use std::any::Any;
use std::collections::VecDeque;
use std::sync::Arc;
use std::task::Wake;

/// A command that is being deferred.
pub(crate) enum Deferred<S: Stream> {
    /// Work for the driver, once the position `barrier` has finished.
    Work {
        work: S::Work,
        bytes: Box<[u8]>,
        barrier: u64,
    },
    Call(HostFunction),
    Wait(Arc<dyn offload_hal::Event>),
    /// An event. One that `reports` uses up the queue's failure.
    Event {
        event: Arc<Event<S>>,
        reports: bool,
    },
}

pub(crate) struct StreamState<S: Stream> {
    pub(crate) stream: S,
    pub(crate) workers: Arc<Workers>,
    /// Advances only once the command is in the driver, or `deferring` is set.
    submitted: AtomicU64,
    /// A position that is known to have finished.
    finished: AtomicU64,
    /// Whether a thread is, or will be, draining `inner.deferred`. Changes under that lock.
    deferring: AtomicBool,
    /// Whether `inner.failure` is set. Changes under that lock.
    failed: AtomicBool,
    /// Whether others may add work to the stream.
    exposed: AtomicBool,
    inner: Mutex<Inner<S>>,
}

struct Inner<S: Stream> {
    /// Each command, with the position after it.
    deferred: VecDeque<(u64, Deferred<S>)>,
    /// The first failure that no wait on the queue has reported.
    failure: Option<Error>,
}

impl<S: Stream> StreamState<S> {
    pub(crate) fn new(stream: S, workers: Arc<Workers>) -> Self {
        Self {
            stream,
            workers,
            submitted: AtomicU64::new(0),
            finished: AtomicU64::new(0),
            deferring: AtomicBool::new(false),
            failed: AtomicBool::new(false),
            exposed: AtomicBool::new(false),
            inner: Mutex::new(Rank::Queue, Inner { deferred: VecDeque::new(), failure: None }),
        }
    }

    pub(crate) fn submitted(&self) -> u64 {
        self.submitted.load(Ordering::Acquire)
    }

    /// For the submitter whose turn it is.
    pub(crate) fn next_position(&self) -> u64 {
        self.submitted() + 1
    }

    /// Counts a command that went straight to the driver, or the work that others have added. For
    /// the submitter whose turn it is.
    pub(crate) fn count_issued(&self) {
        self.submitted.store(self.next_position(), Ordering::Release);
    }

    pub(crate) fn is_deferring(&self) -> bool {
        self.deferring.load(Ordering::Acquire)
    }

    pub(crate) fn is_exposed(&self) -> bool {
        self.exposed.load(Ordering::Acquire)
    }

    pub(crate) fn expose(&self) -> Result<usize> {
        self.stream.expose().inspect(|_| self.exposed.store(true, Ordering::Release))
    }

    pub(crate) fn has_finished(&self, position: u64) -> bool {
        self.finished.load(Ordering::Acquire) >= position
    }

    pub(crate) fn is_idle(&self) -> bool {
        let position = self.submitted();
        match self.has_finished(position) {
            true => !self.is_exposed() || self.stream.poll(None).is_some(),
            false => !self.is_deferring() && self.poll(position, None).is_some(),
        }
    }

    /// The outcome of an issued position, for which `marker` or else the whole stream stands.
    pub(crate) fn poll(&self, position: u64, marker: Option<&S::Marker>) -> Option<Result> {
        if self.has_finished(position) {
            return Some(self.stream.health());
        }
        let outcome = self.stream.poll(marker)?;
        self.finished.fetch_max(position, Ordering::AcqRel);
        Some(outcome)
    }

    /// Waits for that outcome.
    pub(crate) fn wait(&self, position: u64, marker: Option<&S::Marker>) -> Result {
        if self.has_finished(position) {
            return self.stream.health();
        }
        let outcome = self.stream.finish(marker);
        self.finished.fetch_max(position, Ordering::AcqRel);
        outcome
    }

    /// The failure that the driver does not know of. It is kept unless the caller `reports` it.
    #[inline]
    pub(crate) fn failure(&self, reports: bool) -> Result {
        if self.failed.load(Ordering::Acquire) { self.noted_failure(reports) } else { Ok(()) }
    }

    #[cold]
    fn noted_failure(&self, reports: bool) -> Result {
        let mut inner = self.inner.lock();
        let failure = if reports { inner.failure.take() } else { inner.failure.clone() };
        self.failed.store(inner.failure.is_some(), Ordering::Release);
        failure.map_or(Ok(()), Err)
    }

    pub(crate) fn note(&self, outcome: Result) {
        if let Err(failure) = outcome {
            let mut inner = self.inner.lock();
            inner.failure.get_or_insert(failure);
            self.failed.store(true, Ordering::Release);
        }
    }

    /// Puts later work behind an event if that takes no thread, and says how the driver took it.
    pub(crate) fn try_pass(&self, event: &dyn offload_hal::Event) -> Option<Result> {
        let sibling = (event as &dyn Any).downcast_ref::<Event<S>>();
        if let Some((marker, failure)) = sibling.and_then(|event| event.marker_for(&self.stream)) {
            return Some(self.stream.follow(marker).map(|()| self.note(failure.clone())));
        }
        self.note(event.poll()?);
        Some(Ok(()))
    }

    /// Defers a command. For the submitter whose turn it is.
    pub(crate) fn defer(self: &Arc<Self>, command: Deferred<S>) {
        let mut inner = self.inner.lock();
        let was_deferring = self.deferring.swap(true, Ordering::AcqRel);
        let position = self.submitted.fetch_add(1, Ordering::AcqRel) + 1;
        inner.deferred.push_back((position, command));
        drop(inner);
        if !was_deferring {
            Arc::clone(self).wake();
        }
    }

    /// Puts an event, with no number of its own, behind the deferred commands if there are any.
    pub(crate) fn defer_event(self: &Arc<Self>, reports: bool) -> Option<Arc<Event<S>>> {
        let mut inner = self.is_deferring().then(|| self.inner.lock())?;
        self.is_deferring().then(|| {
            let position = self.submitted();
            let event = Event::deferred(self, position, None);
            inner
                .deferred
                .push_back((position, Deferred::Event { event: Arc::clone(&event), reports }));
            event
        })
    }

    /// Runs the deferred commands until none is left, or one must wait for an event.
    fn drain(self: Arc<Self>) {
        while let Some((position, command)) = self.next_deferred() {
            match command {
                Deferred::Work { work, bytes, barrier } => {
                    if !self.has_finished(barrier) {
                        self.note(self.wait(position - 1, None));
                    }
                    // SAFETY: the submitter keeps what the work uses alive until it has finished.
                    self.note(unsafe { self.stream.issue(&work, &bytes) });
                }
                Deferred::Call(function) => {
                    self.note(self.wait(position - 1, None));
                    // It runs even after a fault: the program may be waiting for its signal.
                    self.note(function());
                    self.finished.fetch_max(position, Ordering::AcqRel);
                }
                Deferred::Wait(event) => match self.try_pass(&*event) {
                    Some(Ok(())) => {}
                    // Too late to refuse the command, so the order is kept the slow way.
                    Some(refusal) => self.note(event.wait().and(refusal)),
                    None => {
                        let again = Deferred::Wait(Arc::clone(&event));
                        self.inner.lock().deferred.push_front((position, again));
                        return event.wake_when_complete(self.into());
                    }
                },
                Deferred::Event { event, reports } => event.mark(reports),
            }
        }
    }

    fn next_deferred(&self) -> Option<(u64, Deferred<S>)> {
        let mut inner = self.inner.lock();
        let next = inner.deferred.pop_front();
        if next.is_none() {
            self.deferring.store(false, Ordering::Release);
            inner.deferred.shrink_to(KEPT_COMMANDS);
        }
        next
    }
}

/// How many commands an idle queue keeps room for.
const KEPT_COMMANDS: usize = 64;

impl<S: Stream> Wake for StreamState<S> {
    fn wake(self: Arc<Self>) {
        let workers = Arc::clone(&self.workers);
        workers.spawn(|| self.drain());
    }
}
