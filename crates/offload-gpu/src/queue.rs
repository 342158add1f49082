//! The submitting side of a queue: each command goes straight to the driver, or is held.

use crate::event::Event;
use crate::line::{Line, Step};
use crate::{Stream, Threads, Timing};
use offload_hal::{Command, Result, error};
use offload_sync::{Mutex, MutexGuard, Rank};
use std::sync::Arc;

/// A queue over a driver's stream.
///
/// Commands go to the driver on the caller's thread until one comes that the driver would get
/// wrong or block on. That one and all after it are *held*, and a pool thread issues them in order
/// until none is left.
pub struct Queue<S: Stream> {
    line: Arc<Line<S>>,
    /// Orders submitters. It is held across their driver calls, so nothing else takes it.
    backlog: Mutex<Backlog>,
    _threads: Arc<Threads>,
}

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
    pub fn new(stream: S, threads: &Arc<Threads>) -> Result<Self> {
        Ok(Self {
            line: Arc::new(Line::new(stream, threads.start()?)),
            backlog: Mutex::new(Rank::Submission, Backlog::default()),
            _threads: Arc::clone(threads),
        })
    }

    /// # Safety
    ///
    /// As for [`offload_hal::Queue::submit`].
    #[inline]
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
            Command::CopyStrided { .. } | Command::Prefetch { .. } => {
                return Err(error!(Unsupported, "the device did not accept this command"));
            }
            Command::Call(function) => {
                let _turn = self.take_turn();
                line.hold(Step::Call(function));
                return Ok(());
            }
            Command::Wait(event) => return self.add_wait(&event),
        };

        let mut backlog = self.backlog.lock();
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

    /// Locks out other submitters, for a command that may take any time.
    fn take_turn(&self) -> MutexGuard<'_, Backlog> {
        let mut backlog = self.backlog.lock();
        backlog.admit(Timing::Queued, self.line.next_position());
        backlog
    }

    fn add_wait(&self, event: &Arc<dyn offload_hal::Event>) -> Result {
        let _turn = self.take_turn();
        let passed = if self.line.is_holding() { None } else { self.line.try_pass(&**event) };
        match passed {
            Some(_) => self.line.count_issued(),
            None => self.line.hold(Step::Wait(Arc::clone(event))),
        }
        passed.unwrap_or(Ok(()))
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

    fn record(&self) -> Result<Arc<dyn offload_hal::Event>> {
        let position = self.line.submitted();
        match self.line.hold_event(false) {
            Some(event) => Ok(event),
            None => Ok(Event::placed(&self.line, position)?),
        }
    }

    fn synchronize(&self) -> Result {
        let position = self.line.submitted();
        if let Some(event) = self.line.hold_event(true) {
            return offload_hal::Event::wait(&*event);
        }
        let failure = self.line.failure(true);
        failure.and(self.line.wait(position, None))
    }

    fn is_idle(&self) -> bool {
        self.line.is_idle()
    }
}
