//! Events.

use crate::host_function::{Predecessors, cyclic_wait, unless_cyclic};
use crate::{Handle, Runtime};
use offload_hal::{self as hal, Command, Result, error};
use std::sync::Arc;

#[derive(Clone)]
pub(crate) struct Event {
    pub queue: Handle,
    pub device: Handle,
    is_timed: bool,
    predecessors: Predecessors,
    backend: Arc<dyn hal::Event>,
}

impl Event {
    /// Runs `wait`, which waits for the event, unless that would never end.
    fn wait<R>(
        &self,
        handle: Handle,
        wait: impl FnOnce(&dyn hal::Event) -> Result<R>,
    ) -> Result<R> {
        unless_cyclic(|| self.predecessors.clone(), || wait(&*self.backend))
            .unwrap_or_else(|| Err(cyclic_wait!(InvalidEvent, "Event", handle)))
    }

    fn check_has_time(&self) -> Result {
        if !self.is_timed {
            return Err(error!(
                InvalidArgument,
                "was made without ENABLE_PROFILING; expected that"
            ));
        }
        match self.backend.poll() {
            Some(_) => Ok(()),
            None => Err(error!(InvalidArgument, "has not completed; wait for it first")),
        }
    }
}

impl Runtime {
    /// Makes an event behind the work that is in a queue now.
    #[inline]
    pub fn create_event(&self, handle: Handle, is_timed: bool) -> Result<Handle> {
        let queue = self.queues.get(handle, "Queue")?;
        let ((backend, predecessors), device) =
            (queue.tracked.record(is_timed)?, queue.device.handle);
        self.events.insert(|_| Event { queue: handle, device, is_timed, predecessors, backend })
    }

    /// The nanoseconds between two timed events.
    pub fn elapsed(&self, start: Handle, end: Handle) -> Result<i64> {
        let (start, end) =
            (self.events.get(start, "StartEvent")?, self.events.get(end, "EndEvent")?);
        if start.device != end.device {
            let (found, expected) = (end.device.0, start.device.0);
            let error = error!(
                InvalidDevice,
                "is of device {found:#x}; expected StartEvent's, {expected:#x}"
            );
            return Err(error.about("EndEvent"));
        }
        start.check_has_time().map_err(|error| error.about("StartEvent"))?;
        end.check_has_time().map_err(|error| error.about("EndEvent"))?;
        end.backend.nanoseconds_since(&*start.backend)
    }

    /// The driver's name for an event.
    pub fn native_event(&self, handle: Handle) -> Result<usize> {
        self.events.get(handle, "Event")?.wait(handle, |event| event.native())
    }

    /// Releases an event.
    pub fn destroy_event(&self, event: Handle) -> Result {
        self.events.remove(event, "Event").map(drop)
    }

    /// Waits for an event.
    pub fn sync_event(&self, handle: Handle) -> Result {
        let event = self.events.get(handle, "Event")?;
        let result = event.wait(handle, |event| event.wait());
        match self.queues.find(event.queue) {
            Some(queue) => queue.tracked.pending.collect(),
            None => self.default_context.pending.collect(),
        }
        result
    }

    /// The queue that an event was made in.
    pub fn event_queue(&self, event: Handle) -> Result<Handle> {
        Ok(self.events.get(event, "Event")?.queue)
    }

    /// Whether the work before an event has finished.
    pub fn event_is_complete(&self, event: Handle) -> Result<bool> {
        Ok(self.events.get(event, "Event")?.backend.poll().is_some())
    }

    /// Makes a queue's later work wait until `events` have completed. If one is not live, adds nothing.
    pub fn wait_events(&self, queue: Handle, events: impl Iterator<Item = Handle>) -> Result {
        let found = self.queues.get(queue, "Queue")?;
        let queue = &found.tracked;
        let events = events.map(|event| self.events.get(event, "an element of Events"));
        let mut events = events.collect::<Result<Vec<_>>>()?;
        // A queue is already in order with its own events.
        events.retain(|event| event.queue != queue.handle);
        let _order = found.dependency_order.lock();
        let own = queue.history().predecessors.clone();
        let all = Predecessors::union(events.iter().map(|it| &it.predecessors).chain([&own]));
        queue.history().predecessors = all;
        for event in events {
            // SAFETY: the command owns all that it uses.
            unsafe { queue.submit(Command::Wait(event.backend), |_| ()) }?;
        }
        Ok(())
    }
}
