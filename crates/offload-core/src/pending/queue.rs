//! What is known of the work in one queue: enough to tell which releases must wait for it.

use super::Pending;
use crate::Handle;
use crate::host_function::Predecessors;
use offload_hal::{self as hal, Command, Result};
use offload_sync::{PolledMutex, PolledMutexGuard, Rank, Spin};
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
#[derive(Clone, Copy)]
pub(super) enum OpaqueKind {
    Kernel,
    HostFunction,
}

pub(crate) struct TrackedQueue {
    pub handle: Handle,
    pub backend: Arc<dyn hal::Queue>,
    pub device: Handle,
    /// The platform of its device, if that has memory of its own.
    pub(super) gpu: Option<Handle>,
    pub pending: Arc<Pending>,
    history: PolledMutex<History>,
}

#[derive(Default)]
pub(crate) struct History {
    /// How often the backend has been given something.
    submissions: u64,
    /// The time and position of the latest of each kind of [`OpaqueKind`].
    latest: [(u64, u64); 2],
    /// The time under which it is among its context's busy queues, if it is. This changes only under
    /// the lock of those too.
    pub(super) listed_at: Option<u64>,
    /// Others may give it work at any time, without telling us.
    pub is_exposed: bool,
    /// Those of its end.
    pub predecessors: Predecessors,
}

/// What a caller needs to note the command that it has just submitted. Only one at a time exists for
/// a queue, and their positions never go down.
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
    pub(super) fn latest_since(&self, work: OpaqueKind, time: u64) -> Option<u64> {
        let (submitted, position) = self.latest[work as usize];
        (submitted >= time).then_some(position)
    }

    pub(super) fn submissions(&self) -> u64 {
        self.submissions
    }
}

/// Opaque work that is about to be submitted. It cannot know of resources that are made from now on.
pub(crate) struct OpaqueWork(OpaqueKind, u64);

impl OpaqueWork {
    #[inline]
    pub fn kernel() -> Self {
        Self(OpaqueKind::Kernel, now())
    }

    pub fn host_function() -> Self {
        Self(OpaqueKind::HostFunction, now())
    }

    #[inline]
    pub fn note(self, submission: &mut Submission<'_>) {
        let latest = &mut submission.history.latest[self.0 as usize];
        *latest = (latest.0.max(self.1), submission.position);
    }
}

impl TrackedQueue {
    pub fn new(
        handle: Handle,
        backend: Arc<dyn hal::Queue>,
        device: Handle,
        gpu: Option<Handle>,
        pending: &Arc<Pending>,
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

    /// Call after giving the backend anything that may be pending.
    #[inline]
    pub fn submitted<R>(self: &Arc<Self>, note: impl FnOnce(&mut Submission<'_>) -> R) -> R {
        let mut history = self.history();
        history.submissions += 1;
        let position = self.backend.submitted();
        let result = note(&mut Submission { queue: self, position, history: &mut history });
        let is_listed = history.listed_at == Some(history.time());
        drop(history);
        if !is_listed {
            self.pending.list(self);
        }
        result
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
