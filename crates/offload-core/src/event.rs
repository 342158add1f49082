//! Events.

use crate::queue::inside_host_function_of;
use crate::{Handle, Runtime};
use offload_hal::{self as hal, Command, Result, error};
use std::sync::Arc;

pub(crate) struct Event {
    queue: Handle,
    backend: Arc<dyn hal::Event>,
}

impl Runtime {
    /// Makes an event behind the work that is in a queue now.
    pub fn create_event(&self, handle: Handle) -> Result<Handle> {
        let queue = self.queues.get(handle, "Queue")?;
        let backend = queue.backend.record()?;
        // To a backend, the event itself may be pending work.
        self.pending.submitted_to(&queue);
        self.events.insert(|_| Event { queue: handle, backend })
    }

    /// Releases an event.
    pub fn destroy_event(&self, event: Handle) -> Result {
        self.events.remove(event, "Event").map(drop)
    }

    /// Waits for an event.
    pub fn sync_event(&self, handle: Handle) -> Result {
        let event = self.events.get(handle, "Event")?;
        // While a host function runs, every event before it in its queue is complete.
        if inside_host_function_of(event.queue) && event.backend.poll().is_none() {
            let error = error!(
                InvalidEvent,
                "{:#x} is behind the host function that made this call, which would wait for \
                 itself; expected an earlier event, or one of another queue",
                handle.0
            );
            return Err(error.about("Event"));
        }
        let result = event.backend.wait();
        self.pending.collect();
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

    /// Holds a queue's later work until `events` have completed. If one is not live, adds nothing.
    pub fn wait_events(&self, queue: Handle, events: impl Iterator<Item = Handle>) -> Result {
        let queue = self.queues.get(queue, "Queue")?;
        let events = events.map(|event| self.events.get(event, "an element of Events"));
        for event in events.collect::<Result<Vec<_>>>()? {
            // A queue is already in order with its own events.
            if event.queue != queue.handle {
                // SAFETY: the command owns all that it uses.
                unsafe { self.submit(&queue, Command::Wait(Arc::clone(&event.backend))) }?;
            }
        }
        Ok(())
    }
}
