//! What is known of the work in one queue: enough to tell which releases must wait for it.

use super::PendingWork;
use super::resource::PendingRelease;
use crate::Handle;
use crate::host_function::Predecessors;
use offload_hal::{self as hal, Command, Result};
use offload_sync::{PolledMutex, PolledMutexGuard, Rank, Spin};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Counts the resources made so far, which tells whether work was submitted during the life of one.
static CLOCK: AtomicU64 = AtomicU64::new(0);

/// The time of birth of a new resource. All earlier work has an earlier time.
pub(super) fn tick() -> u64 {
    CLOCK.fetch_add(1, Relaxed) + 1
}

pub(super) fn now() -> u64 {
    CLOCK.load(Relaxed)
}

/// The kinds of work whose pointers the library cannot see.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum OpaqueKind {
    Kernel,
    HostFunction,
}

pub(crate) struct TrackedQueue {
    pub handle: Handle,
    pub backend: Arc<dyn hal::Queue>,
    pub device: Handle,
    /// The platform of its device, if that has memory of its own.
    pub(super) gpu: Option<Handle>,
    pub pending: Arc<PendingWork>,
    history: PolledMutex<History>,
}

#[derive(Default)]
pub(crate) struct History {
    /// How often the backend has been given something.
    submissions: u64,
    /// The time and position of the latest of each kind of [`OpaqueKind`].
    latest: [(u64, u64); 2],
    /// The work that a thread is submitting now. It may be running before it has a position.
    arriving: Option<OpaqueKind>,
    /// The releases that will wait for that position.
    pub(super) behind_arriving: Vec<Arc<PendingRelease>>,
    /// The time under which it is among its context's busy queues, if it is. This changes only under
    /// the lock of those too.
    pub(super) listed_at: Option<u64>,
    /// Others may give it work at any time, without telling us.
    pub is_exposed: bool,
    /// Those of its end.
    pub predecessors: Predecessors,
}

/// What a caller needs to note the command that it has just submitted. It exists under the lock of
/// the queue's history, so each has a position that is at least the one before's.
pub(crate) struct Submission<'q> {
    pub(super) queue: &'q Arc<TrackedQueue>,
    /// It is not before the command.
    pub(super) position: u64,
    pub history: &'q mut History,
}

impl History {
    /// When it last took opaque work.
    pub(super) fn time(&self) -> u64 {
        if self.is_exposed { u64::MAX } else { self.latest[0].0.max(self.latest[1].0) }
    }

    /// The position of the latest work of that kind, if it was submitted at `time` or later.
    pub(super) fn latest_since(&self, kind: OpaqueKind, time: u64) -> Option<u64> {
        let (submitted, position) = self.latest[kind as usize];
        (submitted >= time).then_some(position)
    }

    pub(super) fn is_arriving(&self, kind: OpaqueKind) -> bool {
        self.arriving == Some(kind)
    }

    /// A count that changes with each submission. There is none while more work may arrive unseen.
    pub(super) fn submissions(&self) -> Option<u64> {
        (!self.is_exposed && self.arriving.is_none()).then_some(self.submissions)
    }
}

impl TrackedQueue {
    pub fn new(
        handle: Handle,
        backend: Arc<dyn hal::Queue>,
        device: Handle,
        gpu: Option<Handle>,
        pending: &Arc<PendingWork>,
    ) -> Arc<Self> {
        let (pending, history) = (Arc::clone(pending), PolledMutex::new(Rank::History));
        Arc::new(Self { handle, backend, device, gpu, pending, history })
    }

    #[inline]
    pub fn history(&self) -> PolledMutexGuard<'_, History> {
        self.history.lock()
    }

    /// Adds a command, and has `note` tell the resources that it uses.
    ///
    /// # Safety
    ///
    /// The command may use only those, and other memory that stays valid until it has finished.
    #[inline]
    pub unsafe fn submit(
        self: &Arc<Self>,
        command: Command<'_>,
        note: impl FnOnce(&mut Submission<'_>),
    ) -> Result {
        // SAFETY: a resource is not released before the positions that it has been told of.
        unsafe { self.backend.submit(command) }.map(|()| self.submitted(note))
    }

    /// Has `submit` give the backend opaque work. Then, if it did, `note` is called as above.
    #[inline]
    pub fn submit_opaque(
        self: &Arc<Self>,
        kind: OpaqueKind,
        submit: impl FnOnce() -> Result,
        note: impl FnOnce(&mut Submission<'_>),
    ) -> Result {
        let mut history = self.history();
        while history.arriving.is_some() {
            drop(history);
            Spin::until(|| self.history().arriving.is_none());
            history = self.history();
        }
        (history.arriving, history.latest[kind as usize].0) = (Some(kind), now());
        self.keep_listed(history);
        // Other submitters wait for `arriving` to be cleared, so that happens after a panic too.
        let outcome = catch_unwind(AssertUnwindSafe(submit));
        let (position, releases) = self.submitted(|submission| {
            if matches!(outcome, Ok(Ok(()))) {
                note(submission);
            }
            let Submission { position, history, .. } = submission;
            (history.arriving, history.latest[kind as usize].1) = (None, *position);
            (*position, std::mem::take(&mut history.behind_arriving))
        });
        releases.iter().for_each(|release| self.pending.add_release(self, position, release));
        outcome.unwrap_or_else(|panic| resume_unwind(panic))
    }

    /// Call after giving the backend anything that may be pending.
    #[inline]
    pub fn submitted<R>(self: &Arc<Self>, note: impl FnOnce(&mut Submission<'_>) -> R) -> R {
        let mut history = self.history();
        history.submissions += 1;
        let position = self.backend.submitted();
        let result = note(&mut Submission { queue: self, position, history: &mut history });
        self.keep_listed(history);
        result
    }

    #[inline]
    fn keep_listed(self: &Arc<Self>, history: PolledMutexGuard<'_, History>) {
        if history.listed_at != Some(history.time()) {
            drop(history);
            self.pending.list(self);
        }
    }

    /// An event behind the work so far, and the host functions that it may have to wait for. Those are
    /// entered before they are submitted, and read here afterwards, so no race can leave one out.
    #[inline]
    pub fn record(self: &Arc<Self>, is_timed: bool) -> Result<(Arc<dyn hal::Event>, Predecessors)> {
        let event = self.backend.record(is_timed)?;
        // To a backend, the event itself may be pending work.
        Ok((event, self.submitted(|it| it.history.predecessors.clone())))
    }

    /// Waits for the work that is in the queues now. Unlike a wait of the backend's, this leaves
    /// their failures for another call to report.
    pub fn finish_all(queues: &[Arc<Self>]) {
        let busy = queues.iter().filter(|queue| !queue.backend.is_idle());
        let ends: Vec<_> = busy.map(|queue| (queue, queue.backend.checkpoint())).collect();
        for (queue, end) in ends {
            Spin::until(|| queue.backend.has_finished(end));
        }
    }
}
