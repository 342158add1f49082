//! Queues.

use crate::device::Device;
use crate::host_function::{self, Predecessors, cyclic_wait, unless_cyclic};
use crate::pending::{OpaqueKind, TrackedQueue};
use crate::{Handle, Runtime};
use offload_hal::{self as hal, Result};
use offload_sync::{Mutex, Rank};
use std::sync::Arc;

pub(crate) struct Queue {
    pub context: Handle,
    pub device: Arc<Device>,
    /// The part that stays until its work has finished.
    pub tracked: Arc<TrackedQueue>,
    /// Held while a host function or a wait for an event is submitted.
    pub dependency_order: Mutex<()>,
    /// Its stream is the caller's to destroy.
    is_borrowed: bool,
}

impl Queue {
    /// Runs `wait`, which waits for the queue's host functions, unless that would never end.
    fn wait(&self, wait: impl FnOnce(&dyn hal::Queue) -> Result) -> Result {
        let queue = &self.tracked;
        unless_cyclic(|| queue.history().predecessors.clone(), || wait(&*queue.backend))
            .unwrap_or_else(|| Err(cyclic_wait!(InvalidQueue, "Queue", queue.handle)))
    }
}

/// The end of a queue at one moment.
struct End<'q> {
    queue: &'q TrackedQueue,
    position: u64,
    /// Missing if the driver makes none.
    event: Option<Arc<dyn hal::Event>>,
    predecessors: Predecessors,
}

impl<'q> End<'q> {
    fn of(queue: &'q Arc<TrackedQueue>) -> Self {
        let position = queue.backend.submitted();
        let (event, predecessors) = match queue.record(false) {
            Ok((event, predecessors)) => (Some(event), predecessors),
            Err(_) => (None, queue.history().predecessors.clone()),
        };
        Self { queue, position, event, predecessors }
    }

    /// Waits, and reports as a wait for the queue does.
    fn wait(&self) -> Result {
        let Some(event) = &self.event else { return self.queue.backend.synchronize() };
        drop(event.wait());
        self.queue.backend.report_failure(self.position)
    }
}

/// Waits for the work that is in the queues now and for none that comes later, and gives the first
/// failure of those that `report`. Gives `None` if that work waits for the caller.
pub(crate) fn wait_for_all(
    queues: &[Arc<TrackedQueue>],
    reports: impl Fn(&TrackedQueue) -> bool,
) -> Option<Result> {
    let ends: Vec<_> = queues.iter().map(End::of).collect();
    let wait = || {
        let outcomes = ends.iter().map(|end| (end.wait(), reports(end.queue)));
        outcomes.filter(|it| it.1).map(|it| it.0).fold(Ok(()), Result::and)
    };
    unless_cyclic(|| Predecessors::union(ends.iter().map(|end| &end.predecessors)), wait)
}

impl Runtime {
    /// Makes an empty queue.
    pub fn create_queue(&self, context: Option<Handle>, device: Handle) -> Result<Handle> {
        self.add_queue(context, device, false, |device| device.create_queue())
    }

    /// Makes a queue over the caller's stream, which it destroys in the end if `owned`.
    ///
    /// # Safety
    ///
    /// `native` must be a stream of the device's driver that outlives the queue's work.
    pub unsafe fn wrap_queue(&self, device: Handle, native: usize, owned: bool) -> Result<Handle> {
        // SAFETY: the caller gives the same guarantee.
        let wrap = |device: &dyn hal::Device| unsafe { device.wrap_queue(native, owned) };
        let handle = self.add_queue(None, device, !owned, wrap)?;
        self.native_queue(handle).map(|_| handle)
    }

    fn add_queue(
        &self,
        context: Option<Handle>,
        device: Handle,
        is_borrowed: bool,
        make: impl FnOnce(&dyn hal::Device) -> Result<Box<dyn hal::Queue>>,
    ) -> Result<Handle> {
        let (context, device) = self.context_and_device(context, device)?;
        let backend = make(&*device.backend)?.into();
        self.queues.insert(|handle| {
            let tracked =
                TrackedQueue::new(handle, backend, device.handle, device.gpu, &context.pending);
            let (context, device) = (context.handle, Arc::clone(device));
            let dependency_order = Mutex::new(Rank::Dependencies, ());
            Arc::new(Queue { context, device, tracked, dependency_order, is_borrowed })
        })
    }

    /// The driver's name for a queue.
    pub fn native_queue(&self, handle: Handle) -> Result<usize> {
        let queue = &self.queues.get(handle, "Queue")?.tracked;
        queue.backend.native().inspect(|_| queue.submitted(|it| it.history.is_exposed = true))
    }

    /// Waits until a queue keeps no command back from its driver.
    pub fn flush_queue(&self, handle: Handle) -> Result {
        self.queues.get(handle, "Queue")?.wait(|queue| queue.flush())
    }

    /// Releases a queue. Its pending work still runs.
    pub fn destroy_queue(&self, handle: Handle) -> Result {
        let queue = self.queues.get(handle, "Queue")?;
        let tracked = &queue.tracked;
        let is_exposed = tracked.history().is_exposed;
        if is_exposed {
            match queue.is_borrowed {
                true => queue.wait(|queue| queue.detach(true))?,
                false => tracked.backend.detach(false)?,
            }
            // What others have added until now counts as a kernel.
            let mark_end = || {
                tracked.backend.checkpoint();
                Ok(())
            };
            tracked
                .submit_opaque(OpaqueKind::Kernel, mark_end, |it| it.history.is_exposed = false)?;
        }
        self.queues.remove(handle, "Queue")?;
        tracked.pending.forget_if_idle(tracked);
        tracked.pending.collect();
        Ok(())
    }

    /// Waits for the work that is in a queue now.
    #[inline]
    pub fn sync_queue(&self, handle: Handle) -> Result {
        let queue = self.queues.get(handle, "Queue")?;
        let result = match host_function::is_inside() {
            true => wait_for_all(std::slice::from_ref(&queue.tracked), |_| true)
                .unwrap_or_else(|| Err(cyclic_wait!(InvalidQueue, "Queue", handle))),
            false => queue.tracked.backend.synchronize(),
        };
        queue.tracked.pending.collect();
        result
    }

    /// Waits for the work that is in any queue of a device now, destroyed ones too.
    pub fn sync_device(&self, handle: Handle) -> Result {
        self.device(handle, "Device")?;
        let is_live = |queue: &TrackedQueue| self.queues.find(queue.handle).is_some();
        let mut queues = self.busy_queues();
        queues.retain(|queue| queue.device == handle && !is_live(queue));
        // An idle queue may still have a failure to report.
        let live = self.queues.objects(|queue| queue.device.handle == handle);
        queues.extend(live.iter().map(|queue| Arc::clone(&queue.tracked)));
        let outcome = wait_for_all(&queues, is_live);
        self.collect_all();
        outcome.unwrap_or_else(|| Err(cyclic_wait!(InvalidDevice, "Device", handle)))
    }

    /// A queue's context and device.
    pub fn queue_owners(&self, queue: Handle) -> Result<(Handle, Handle)> {
        self.queues.get(queue, "Queue").map(|queue| (queue.context, queue.device.handle))
    }

    /// Whether all of a queue's work has finished.
    pub fn queue_is_idle(&self, queue: Handle) -> Result<bool> {
        Ok(self.queues.get(queue, "Queue")?.tracked.backend.is_idle())
    }

    /// The queue that a call names, if it names one.
    #[inline]
    pub(crate) fn optional_queue(&self, queue: Handle) -> Result<Option<Arc<Queue>>> {
        (queue.0 != 0).then(|| self.queues.get(queue, "Queue")).transpose()
    }
}
