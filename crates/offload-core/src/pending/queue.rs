//! What is known of the work in one queue: enough to tell which releases must wait for it.

use super::Pending;
use crate::Handle;
use crate::host_function::Dependencies;
use offload_hal::{self as hal, Command, Result};
use offload_sync::Spin;
use offload_sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use offload_sync::atomic::{AtomicBool, AtomicU64};
use std::sync::Arc;

/// Counts the resources made so far, which tells whether work was submitted during the life of one.
static CLOCK: std::sync::atomic::AtomicU64 = std::sync::atomic::AtomicU64::new(0);

/// The time of birth of a new resource. All earlier work has an earlier time.
pub(super) fn tick() -> u64 {
    CLOCK.fetch_add(1, Relaxed) + 1
}

pub(super) fn now() -> u64 {
    CLOCK.load(Relaxed)
}

/// The kinds of work whose pointers the library cannot see.
#[derive(Clone, Copy)]
pub(crate) enum Work {
    Kernel,
    HostFunction,
}

/// The bit of `submissions` that is set while the queue is among its context's busy ones.
const LISTED: u64 = 1;

pub(crate) struct TrackedQueue {
    pub handle: Handle,
    pub backend: Arc<dyn hal::Queue>,
    pub device: Handle,
    /// The platform of its device, if that has memory of its own.
    pub(super) gpu: Option<Handle>,
    pub pending: Arc<Pending>,
    /// Twice their number, and [`LISTED`], which changes only under the lock of `pending`.
    submissions: AtomicU64,
    /// The time under which it is listed, which changes under the same lock.
    listed_time: AtomicU64,
    /// For each kind of [`Work`].
    latest: [Latest; 2],
    /// Others may give it work at any time, without telling us.
    is_exposed: AtomicBool,
    pub dependencies: Dependencies,
}

#[derive(Default)]
struct Latest {
    time: AtomicU64,
    position: AtomicU64,
}

impl TrackedQueue {
    pub fn new(
        handle: Handle,
        backend: Arc<dyn hal::Queue>,
        device: Handle,
        gpu: Option<Handle>,
        pending: &Arc<Pending>,
    ) -> Arc<Self> {
        Arc::new(Self {
            handle,
            backend,
            device,
            gpu,
            pending: Arc::clone(pending),
            submissions: AtomicU64::new(0),
            listed_time: AtomicU64::new(0),
            latest: Default::default(),
            is_exposed: AtomicBool::new(false),
            dependencies: Dependencies::new(),
        })
    }

    /// Adds a command, and gives a position that is not before it.
    ///
    /// # Safety
    ///
    /// The command may use only resources that the caller keeps until it has told them of that
    /// position, and other memory that stays valid until the command has finished.
    #[inline]
    pub unsafe fn submit(self: &Arc<Self>, command: Command<'_>) -> Result<u64> {
        // SAFETY: a resource is not released before the positions that it has been told of.
        unsafe { self.backend.submit(command) }?;
        self.mark_busy();
        Ok(self.backend.submitted())
    }

    /// Has `submit` add work that may use any memory within its reach, and gives its position.
    #[inline]
    pub fn track(
        self: &Arc<Self>,
        work: Work,
        submit: impl FnOnce() -> Result<u64>,
    ) -> Result<u64> {
        let (latest, time) = (&self.latest[work as usize], now());
        let position = submit()?;
        latest.position.fetch_max(position, Relaxed);
        if latest.time.load(Relaxed) < time {
            latest.time.fetch_max(time, Relaxed);
        }
        if self.listed_time.load(Relaxed) < time {
            self.pending.list(self);
        }
        Ok(position)
    }

    /// Call after giving the backend anything that may be pending.
    #[inline]
    pub fn mark_busy(self: &Arc<Self>) {
        if self.submissions.fetch_add(2, AcqRel) & LISTED == 0 {
            self.pending.list(self);
        }
    }

    pub fn is_exposed(&self) -> bool {
        self.is_exposed.load(Relaxed)
    }

    pub fn expose(self: &Arc<Self>) {
        self.is_exposed.store(true, Relaxed);
        self.mark_busy();
        self.pending.list(self);
    }

    /// Call once the backend has been detached. What others added until then counts as a kernel.
    pub fn end_exposure(self: &Arc<Self>) {
        let _ = self.track(Work::Kernel, || Ok(self.backend.checkpoint()));
        self.is_exposed.store(false, Relaxed);
        self.pending.list(self);
    }

    /// The position of the latest work of that kind, if it was submitted at `time` or later.
    pub(super) fn latest_since(&self, work: Work, time: u64) -> Option<u64> {
        let latest = &self.latest[work as usize];
        (latest.time.load(Relaxed) >= time).then(|| latest.position.load(Relaxed))
    }

    pub(super) fn key(&self) -> (u64, Handle) {
        (self.listed_time.load(Relaxed), self.handle)
    }

    pub(super) fn set_listed(&self) {
        let latest = self.latest.iter().map(|it| it.time.load(Relaxed)).fold(0, u64::max);
        self.listed_time.store(if self.is_exposed() { u64::MAX } else { latest }, Relaxed);
        self.submissions.fetch_or(LISTED, AcqRel);
    }

    pub(super) fn submissions_if_idle(&self) -> Option<u64> {
        let seen = self.submissions.load(Acquire);
        (!self.is_exposed() && self.backend.is_idle()).then_some(seen)
    }

    /// A racing submitter either makes this fail, or finds the queue unlisted and lists it again.
    pub(super) fn unlist_if_still(&self, seen: u64) -> bool {
        self.submissions.compare_exchange(seen, seen & !LISTED, AcqRel, Acquire).is_ok()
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
