//! The submitting side of a queue: each command goes straight to the driver, or is held.

use crate::clock::Stamp;
use crate::event::Event;
use crate::line::{Line, Step};
use crate::{Anchors, Stream, Threads, Timing};
use offload_hal::{Command, Kernel, Operand, Result, Route, Shape, cold_path, error};
use offload_sync::{Guard, PolledMutex, Rank, TryGuard};
use std::sync::{Arc, OnceLock};

/// A queue over a driver's stream.
///
/// Commands go to the driver on the caller's thread until one comes that the driver would get
/// wrong or block on. That one and all after it are *held*, and a pool thread issues them in order
/// until none is left.
pub struct Queue<S: Stream> {
    line: Arc<Line<S>>,
    /// Orders submitters. It is held across their driver calls, so nothing else takes it.
    backlog: PolledMutex<Backlog>,
    /// The end of a detached stream, which answers for it: its owner may have destroyed it. So this is
    /// set, and an exposed stream is asked anything, only by the thread whose turn it is.
    end: OnceLock<Arc<Event<S>>>,
    anchors: Arc<Anchors<S>>,
    _threads: Arc<Threads>,
}

type Turn<'a> = Guard<TryGuard<'a, Backlog>>;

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
    pub fn new(stream: S, threads: &Arc<Threads>, anchors: &Arc<Anchors<S>>) -> Result<Self> {
        let workers = threads.workers();
        workers.start()?;
        Ok(Self {
            line: Arc::new(Line::new(stream, workers)),
            backlog: PolledMutex::new(Rank::Submission),
            end: OnceLock::new(),
            anchors: Arc::clone(anchors),
            _threads: Arc::clone(threads),
        })
    }

    /// The stream that it drives.
    pub fn stream(&self) -> &S {
        &self.line.stream
    }

    /// # Safety
    ///
    /// As for [`offload_hal::Queue::submit`].
    #[inline(never)]
    unsafe fn add(&self, command: Command<'_>, may_block: bool) -> Result {
        let (line, stream) = (&self.line, &self.line.stream);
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
                line.hold(Step::Call(function));
                return Ok(());
            }
            Command::Wait(event) => return self.add_wait(&event),
        };

        let mut backlog = self.take_turn()?;
        let barrier = backlog.admit(timing, line.next_position());
        let direct = !line.is_holding()
            && (timing != Timing::Blocking || may_block)
            && (line.has_finished(barrier) || line.is_idle());
        // SAFETY: the caller keeps what the command uses alive.
        match direct.then(|| unsafe { stream.try_issue(&work, bytes) }).flatten() {
            Some(issued) => issued.map(|()| line.count_issued())?,
            None => line.hold(Step::Work { work, bytes: bytes.into(), barrier }),
        }
        Ok(())
    }

    /// Has `issue` give the driver a command, if nothing speaks for holding it. Gives `None` if that
    /// or `issue` leaves it to [`Self::add`].
    #[inline(always)]
    fn add_directly(
        &self,
        timing: Timing,
        issue: impl FnOnce() -> Option<Result>,
    ) -> Option<Result> {
        let (line, mut backlog) = (&*self.line, self.backlog.lock());
        let barrier = backlog.admit(timing, line.next_position());
        if line.is_holding()
            || line.is_exposed()
            || !line.has_finished(barrier)
            || line.stream.health().is_err()
        {
            cold_path();
            return None;
        }
        Some(issue()?.map(|()| line.count_issued()))
    }

    /// Locks out other submitters, and counts the work that others may have added to the stream.
    #[inline]
    fn take_turn(&self) -> Result<Turn<'_>> {
        let mut backlog = self.backlog.lock();
        if self.line.is_exposed() {
            if self.end.get().is_some() {
                return Err(error!(InvalidQueue, "was destroyed during the call").about("Queue"));
            }
            backlog.admit(Timing::Queued, self.line.next_position());
            self.line.count_issued();
        }
        Ok(backlog)
    }

    /// The same, for a command that may take any time.
    fn take_long_turn(&self) -> Result<Turn<'_>> {
        let mut backlog = self.take_turn()?;
        backlog.admit(Timing::Queued, self.line.next_position());
        Ok(backlog)
    }

    fn add_wait(&self, event: &Arc<dyn offload_hal::Event>) -> Result {
        let _turn = self.take_long_turn()?;
        let passed = if self.line.is_holding() { None } else { self.line.try_pass(&**event) };
        match passed {
            Some(_) => self.line.count_issued(),
            None => self.line.hold(Step::Wait(Arc::clone(event))),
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
        let line = &self.line;
        if let Some(end) = self.end.get() {
            return Ok(Arc::clone(end));
        } else if line.stream.is_capturing() {
            let error = error!(
                InvalidQueue,
                "has its stream being captured; expected one that runs its work"
            );
            return Err(error.about("Queue"));
        }
        let position = line.next_position();
        if !line.is_holding()
            && let Some(placed) = Event::placed(line, position, &mut stamp)
        {
            return placed.inspect(|_| {
                line.count_issued();
                drop(line.failure(reports));
            });
        }
        let event = Event::held(line, position, stamp);
        line.hold(Step::Place { event: Arc::clone(&event), reports });
        Ok(event)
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
        self.line.stream.close();
    }
}

impl<S: Stream> offload_hal::Queue for Queue<S> {
    unsafe fn submit(&self, command: Command<'_>) -> Result {
        // SAFETY: the caller gives the same guarantee.
        unsafe { self.add(command, false) }
    }

    unsafe fn launch(&self, kernel: &dyn Kernel, arguments: &[u8], shape: &Shape) -> Result {
        // SAFETY: the caller gives the same guarantee.
        unsafe {
            self.add_directly(Timing::Queued, || {
                self.line.stream.try_launch(kernel, arguments, shape)
            })
            .unwrap_or_else(|| self.submit(Command::Launch { kernel, arguments, shape: *shape }))
        }
    }

    fn route(&self, to: &Operand<'_>, from: &Operand<'_>) -> Option<Route> {
        self.line.stream.route(to, from)
    }

    unsafe fn copy_by(&self, route: Route, to: usize, from: usize, size: usize) -> Option<Result> {
        // SAFETY: the caller gives the same guarantee.
        let (timing, issue) = unsafe { self.line.stream.copy_by(route, to, from, size) }?;
        self.add_directly(timing, || Some(issue()))
    }

    unsafe fn submit_before_wait(&self, command: Command<'_>) -> Result {
        // SAFETY: the caller gives the same guarantee.
        unsafe { self.add(command, true) }
    }

    fn record(&self) -> Result<Arc<dyn offload_hal::Event>> {
        let (line, position) = (&self.line, self.line.submitted());
        let unnumbered =
            || line.hold_event(false).map(Ok).or_else(|| Event::placed(line, position, &mut None));
        let event = if line.is_exposed() { None } else { unnumbered() };
        Ok(event.unwrap_or_else(|| self.take_turn_for_event(None, false))?)
    }

    unsafe fn record_again(
        &self,
        mut event: Arc<dyn offload_hal::Event>,
    ) -> Result<Arc<dyn offload_hal::Event>> {
        let (line, position) = (&self.line, self.line.submitted());
        let is_plain = !line.is_holding() && !line.is_exposed();
        // SAFETY: the caller gives an event of this line.
        if is_plain && unsafe { Event::move_to(&mut event, line, position) } {
            Ok(event)
        } else {
            cold_path();
            self.record()
        }
    }

    fn record_timed(&self) -> Result<Arc<dyn offload_hal::Event>> {
        let stream = &self.line.stream;
        match self.anchors.stamp(stream) {
            Ok(stamp) => Ok(self.take_turn_for_event(Some(stamp), false)?),
            // A fault is for whoever waits on the event to hear of.
            Err(_) if stream.health().is_err() => self.record(),
            Err(failure) => Err(failure),
        }
    }

    fn native(&self) -> Result<usize> {
        self.line.expose()
    }

    fn flush(&self) -> Result {
        let flushed = if self.line.is_holding() { None } else { self.line.stream.flush() };
        flushed.unwrap_or_else(|| self.take_turn_for_event(None, false)?.wait_until_placed())
    }

    fn detach(&self, waits: bool) -> Result {
        let (line, turn) = (&self.line, self.backlog.lock());
        let end = match self.add_event(&turn, None, false) {
            Ok(end) => end,
            Err(refusal) if line.stream.is_capturing() => return Err(refusal),
            // The driver makes no marker, so the end is reached the slow way.
            Err(_) => {
                line.note(line.stream.finish(None));
                Event::reached(line)
            }
        };
        let end = self.end.get_or_init(|| end);
        drop(turn);
        if waits {
            drop(end.wait_until_placed());
        }
        Ok(())
    }

    fn synchronize(&self) -> Result {
        if self.line.is_exposed() {
            let turn = self.backlog.lock();
            let end = self.add_event(&turn, None, true).inspect_err(|_| {
                // The driver makes no marker, but the caller may release memory once this returns.
                if !self.line.stream.is_capturing() {
                    drop(self.line.stream.finish(None));
                }
            })?;
            drop(turn);
            return offload_hal::Event::wait(&*end);
        }
        let position = self.line.submitted();
        if let Some(event) = self.line.hold_event(true) {
            return offload_hal::Event::wait(&*event);
        }
        let failure = self.line.failure(true);
        failure.and(self.line.wait(position, None))
    }

    fn is_idle(&self) -> bool {
        let _turn = self.line.is_exposed().then(|| self.backlog.lock());
        match self.end.get() {
            Some(end) => offload_hal::Event::poll(&**end).is_some(),
            None => self.line.is_idle(),
        }
    }
}
