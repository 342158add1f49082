//! The submitting side of a queue: each command goes straight to the driver, or is deferred.

use crate::clock::Stamp;
use crate::event::Event;
use crate::state::{Deferred, StreamState};
use crate::{Anchors, DeviceThreads, Stream, Timing};
use offload_hal::{Command, Event as _, Result, error};
use offload_sync::{Mutex, PolledMutex, PolledMutexGuard, Rank};
use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

/// A queue over a driver's stream.
///
/// Commands go to the driver on the caller's thread until one comes that the driver would get
/// wrong or block on. That one and all after it are *deferred*, and a pool thread issues them in order
/// until none is left.
pub struct Queue<S: Stream> {
    state: Arc<StreamState<S>>,
    /// Orders submitters. It is held across their driver calls, so nothing else takes it.
    backlog: PolledMutex<Backlog>,
    /// The end of a detached stream, which answers for it: its owner may have destroyed it. So this is
    /// set, and an exposed stream is asked anything, only by the thread whose turn it is.
    end: OnceLock<Arc<Event<S>>>,
    /// Events that only serve to learn of progress, oldest first.
    checkpoints: Mutex<VecDeque<Arc<Event<S>>>>,
    anchors: Arc<Anchors<S>>,
    _threads: Arc<DeviceThreads>,
}

type Turn<'a> = PolledMutexGuard<'a, Backlog>;

/// The positions of the latest commands that a copy of pageable memory must not be issued behind.
#[derive(Default)]
struct Backlog {
    /// Work that may take any time.
    long: u64,
    /// Work that may also, or only, write host memory.
    writing: u64,
}

impl Backlog {
    /// Adds a command, and gives the position that must have finished before it is issued.
    #[inline]
    fn admit(&mut self, timing: Timing, position: u64) -> u64 {
        let barrier = match timing {
            Timing::BriefUpload => return self.writing,
            Timing::BriefDownload => {
                self.writing = position;
                return self.long;
            }
            Timing::Queued => 0,
            Timing::Blocking => position - 1,
        };
        *self = Self { long: position, writing: position };
        barrier
    }
}

impl<S: Stream> Queue<S> {
    /// A queue over an idle stream.
    pub fn new(stream: S, threads: &Arc<DeviceThreads>, anchors: &Arc<Anchors<S>>) -> Result<Self> {
        let workers = threads.workers();
        workers.start()?;
        Ok(Self {
            state: Arc::new(StreamState::new(stream, workers)),
            backlog: PolledMutex::new(Rank::Submission),
            end: OnceLock::new(),
            checkpoints: Mutex::new(Rank::Event, VecDeque::new()),
            anchors: Arc::clone(anchors),
            _threads: Arc::clone(threads),
        })
    }

    /// The stream that it drives.
    pub fn stream(&self) -> &S {
        &self.state.stream
    }

    /// # Safety
    ///
    /// As for [`offload_hal::Queue::submit`].
    unsafe fn add(&self, command: Command<'_>, may_block: bool) -> Result {
        let (state, stream) = (&self.state, &self.state.stream);
        stream.health()?;
        let ((work, timing), bytes) = match command {
            Command::Launch { kernel, arguments, shape } => {
                ((stream.launch(kernel, shape)?, Timing::Queued), arguments)
            }
            Command::Copy { destination, source, size } => {
                (stream.copy(destination, source, size)?, &[][..])
            }
            Command::Fill { destination, pattern, size } => {
                (stream.fill(destination, pattern, size), pattern)
            }
            Command::CopyStrided { destination, source, geometry } => {
                (stream.copy_strided(destination, source, geometry)?, &[][..])
            }
            Command::Prefetch { memory, size, to_host } => {
                (stream.prefetch(memory.address, size, to_host), &[][..])
            }
            Command::Call(function) => {
                let _turn = self.take_long_turn()?;
                state.defer(Deferred::Call(function));
                return Ok(());
            }
            Command::Wait(event) => return self.add_wait(&event),
        };

        let mut backlog = self.take_turn()?;
        let barrier = backlog.admit(timing, state.next_position());
        let direct = !state.is_deferring()
            && (timing != Timing::Blocking || may_block)
            && (state.has_finished(barrier) || state.is_idle());
        // SAFETY: the caller keeps what the command uses alive.
        match direct.then(|| unsafe { stream.try_issue(&work, bytes) }).flatten() {
            Some(issued) => issued.map(|()| state.count_issued())?,
            None => state.defer(Deferred::Work { work, bytes: bytes.into(), barrier }),
        }
        Ok(())
    }

    /// Locks out other submitters, and counts the work that others may have added to the stream.
    #[inline]
    fn take_turn(&self) -> Result<Turn<'_>> {
        let mut backlog = self.backlog.lock();
        if self.state.is_exposed() {
            if self.end.get().is_some() {
                return Err(error!(InvalidQueue, "was destroyed during the call").about("Queue"));
            }
            backlog.admit(Timing::Queued, self.state.next_position());
            self.state.count_issued();
        }
        Ok(backlog)
    }

    /// The same, for a command that may take any time.
    fn take_long_turn(&self) -> Result<Turn<'_>> {
        let mut backlog = self.take_turn()?;
        backlog.admit(Timing::Queued, self.state.next_position());
        Ok(backlog)
    }

    fn add_wait(&self, event: &Arc<dyn offload_hal::Event>) -> Result {
        let _turn = self.take_long_turn()?;
        let passed = if self.state.is_deferring() { None } else { self.state.try_pass(&**event) };
        match passed {
            Some(_) => self.state.count_issued(),
            None => self.state.defer(Deferred::Wait(Arc::clone(event))),
        }
        passed.unwrap_or(Ok(()))
    }

    /// Adds an event as a command of its own, so that the driver makes a marker for it. One that
    /// `reports` uses up the queue's failure.
    fn add_event(
        &self,
        _: &Turn<'_>,
        mut stamp: Option<Box<Stamp<S>>>,
        reports: bool,
    ) -> Result<Arc<Event<S>>> {
        let state = &self.state;
        if let Some(end) = self.end.get() {
            return Ok(Arc::clone(end));
        } else if state.stream.is_capturing() {
            let error = error!(
                InvalidQueue,
                "has its stream being captured; expected one that runs its work"
            );
            return Err(error.about("Queue"));
        }
        let position = state.next_position();
        if !state.is_deferring()
            && let Some(marked) = Event::marked(state, position, &mut stamp)
        {
            return marked.inspect(|_| {
                state.count_issued();
                drop(state.failure(reports));
            });
        }
        let event = Event::deferred(state, position, stamp);
        state.defer(Deferred::Event { event: Arc::clone(&event), reports });
        Ok(event)
    }

    /// This needs no number, and so no turn, unless the stream is exposed or has no room.
    fn untimed_event(&self) -> Result<Arc<Event<S>>> {
        let (state, position) = (&self.state, self.state.submitted());
        let unnumbered = || {
            state.defer_event(false).map(Ok).or_else(|| Event::marked(state, position, &mut None))
        };
        let event = if state.is_exposed() { None } else { unnumbered() };
        event.unwrap_or_else(|| self.take_turn_for_event(None, false))
    }

    /// Drops the oldest for as long as they are known to have been passed, as `passed` has.
    fn forget_checkpoints(&self, passed: Option<&Arc<Event<S>>>) {
        let is_passed = |it: &mut Arc<Event<S>>| {
            self.state.has_finished(it.position) || passed.is_some_and(|own| Arc::ptr_eq(it, own))
        };
        // Dropping one may call the driver, so that happens after the lock has been released.
        let pop = || {
            let mut all = self.checkpoints.lock();
            if all.front_mut().is_some_and(is_passed) { all.pop_front() } else { None }
        };
        while pop().is_some() {}
    }

    fn take_turn_for_event(
        &self,
        stamp: Option<Box<Stamp<S>>>,
        reports: bool,
    ) -> Result<Arc<Event<S>>> {
        self.add_event(&self.backlog.lock(), stamp, reports)
    }
}

impl<S: Stream> Drop for Queue<S> {
    fn drop(&mut self) {
        self.state.stream.close();
    }
}

impl<S: Stream> offload_hal::Queue for Queue<S> {
    unsafe fn submit(&self, command: Command<'_>) -> Result {
        // SAFETY: the caller gives the same guarantee.
        unsafe { self.add(command, false) }
    }

    unsafe fn submit_before_wait(&self, command: Command<'_>) -> Result {
        // SAFETY: the caller gives the same guarantee.
        unsafe { self.add(command, true) }
    }

    fn record(&self, is_timed: bool) -> Result<Arc<dyn offload_hal::Event>> {
        let stream = &self.state.stream;
        Ok(match is_timed.then(|| self.anchors.stamp(stream)) {
            Some(Ok(stamp)) => self.take_turn_for_event(Some(stamp), false)?,
            Some(Err(failure)) if stream.health().is_ok() => return Err(failure),
            // A fault is for whoever waits on the event to hear of.
            _ => self.untimed_event()?,
        })
    }

    fn submitted(&self) -> u64 {
        self.state.submitted()
    }

    fn has_finished(&self, position: u64) -> bool {
        while !self.state.has_finished(position) {
            let Some(oldest) = self.checkpoints.lock().front().cloned() else {
                return self.is_idle();
            };
            if oldest.poll().is_none() {
                return false;
            }
            self.forget_checkpoints(Some(&oldest));
        }
        true
    }

    fn checkpoint(&self) -> u64 {
        self.forget_checkpoints(None);
        // What others have added gets a number, also if the driver then makes no marker.
        drop(self.state.is_exposed().then(|| self.take_turn()));
        // Without an event, the position is known to have finished once the queue is idle.
        let Ok(event) = self.untimed_event() else { return self.state.submitted() };
        let position = event.position;
        self.checkpoints.lock().push_back(event);
        position
    }

    fn native(&self) -> Result<usize> {
        self.state.expose()
    }

    fn flush(&self) -> Result {
        let flushed = if self.state.is_deferring() { None } else { self.state.stream.flush() };
        flushed.unwrap_or_else(|| self.take_turn_for_event(None, false)?.wait_until_issued())
    }

    fn detach(&self, waits: bool) -> Result {
        let (state, turn) = (&self.state, self.backlog.lock());
        let end = match self.add_event(&turn, None, false) {
            Ok(end) => end,
            Err(refusal) if state.stream.is_capturing() => return Err(refusal),
            // The driver makes no marker, so the end is reached the slow way.
            Err(_) => {
                state.note(state.stream.finish(None));
                Event::reached(state)
            }
        };
        let end = self.end.get_or_init(|| end);
        drop(turn);
        if waits {
            drop(end.wait_until_issued());
        }
        Ok(())
    }

    fn synchronize(&self) -> Result {
        if self.state.is_exposed() {
            let turn = self.backlog.lock();
            let end = self.add_event(&turn, None, true).inspect_err(|_| {
                // The driver makes no marker, but the caller may release memory once this returns.
                if !self.state.stream.is_capturing() {
                    drop(self.state.stream.finish(None));
                }
            })?;
            drop(turn);
            return end.wait();
        }
        let position = self.state.submitted();
        if let Some(event) = self.state.defer_event(true) {
            return event.wait();
        }
        let failure = self.state.failure(true);
        failure.and(self.state.wait(position, None))
    }

    fn report_failure(&self, _: u64) -> Result {
        self.state.failure(true).and(self.state.stream.health())
    }

    fn is_idle(&self) -> bool {
        let _turn = self.state.is_exposed().then(|| self.backlog.lock());
        match self.end.get() {
            Some(end) => end.poll().is_some(),
            None => self.state.is_idle(),
        }
    }
}
