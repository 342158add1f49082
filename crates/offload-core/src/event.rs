//! Events.

use crate::handle::Kind;
use crate::queue::{Queue, inside_host_function_of};
use crate::{Handle, Recent, Runtime};
use offload_hal::{self as hal, Command, Result, error};
use std::mem::ManuallyDrop;
use std::sync::Arc;

#[derive(Clone)]
pub(crate) struct Event {
    pub queue: Handle,
    pub device: Handle,
    is_timed: bool,
    backend: Arc<dyn hal::Event>,
}

/// A queue that a thread has made an event in.
pub(crate) struct KnownQueue {
    handle: Handle,
    queue: Arc<Queue>,
    /// An event of it that the thread has destroyed, for the backend to make the next one from.
    spare: Option<Arc<dyn hal::Event>>,
}

impl Event {
    /// While a host function runs, every event before it in its queue is complete.
    fn check_not_behind_caller(&self, handle: Handle) -> Result {
        if inside_host_function_of(self.queue) && self.backend.poll().is_none() {
            let error = error!(
                InvalidEvent,
                "{:#x} is behind the host function that made this call, which would wait for \
                 itself; expected an earlier event, or one of another queue",
                handle.0
            );
            return Err(error.about("Event"));
        }
        Ok(())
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
    pub fn create_event(
        &self,
        recent: Option<&mut Recent>,
        handle: Handle,
        is_timed: bool,
    ) -> Result<Handle> {
        let queue = self.queues.get(handle, "Queue")?;
        let (backend, device) = (self.record(&queue, is_timed)?, queue.device);
        if let Some(recent) = recent.filter(|it| it.queues.lacks(|it| it.handle == handle)) {
            recent.queues.insert(KnownQueue { handle, queue, spare: None });
        }
        self.events.insert(Kind::Event.new_handle(), || Event {
            queue: handle,
            device,
            is_timed,
            backend,
        })
    }

    /// The same for an untimed event, if the thread has made one in that queue lately.
    #[inline(always)]
    pub fn create_event_again(
        &self,
        recent: &mut Recent,
        handle: Handle,
    ) -> Option<Result<Handle>> {
        let KnownQueue { queue, spare, .. } = recent.queues.find(|it| it.handle == handle)?;
        let made = match spare.take() {
            // SAFETY: the spare is an event of this queue.
            Some(spare) => unsafe { queue.backend.record_again(spare) },
            None => queue.backend.record(),
        };
        // With nothing to drop on a panic it stays in registers, and reloading it would stall.
        let backend = match made {
            Ok(backend) => ManuallyDrop::new(backend),
            Err(error) => return Some(Err(error)),
        };
        self.pending.submitted_to(queue);
        let device = queue.device;
        Some(self.events.insert(recent.event_handles.take(), move || Event {
            queue: handle,
            device,
            is_timed: false,
            backend: ManuallyDrop::into_inner(backend),
        }))
    }

    #[inline]
    pub(crate) fn record(&self, queue: &Arc<Queue>, is_timed: bool) -> Result<Arc<dyn hal::Event>> {
        let event = if is_timed { queue.backend.record_timed() } else { queue.backend.record() }?;
        // To a backend, the event itself may be pending work.
        self.pending.submitted_to(queue);
        Ok(event)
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
        let event = self.events.get(handle, "Event")?;
        event.check_not_behind_caller(handle)?;
        event.backend.native()
    }

    /// Releases an event.
    pub fn destroy_event(&self, event: Handle) -> Result {
        self.events.remove(event, "Event").map(drop)
    }

    /// The same, keeping it for the thread's next event in that queue.
    #[inline(always)]
    pub fn destroy_event_for_reuse(&self, recent: &mut Recent, event: Handle) -> Result {
        let Event { queue, backend, .. } = self.events.remove(event, "Event")?;
        if let Some(known) = recent.queues.find(|it| it.handle == queue) {
            known.spare = Some(backend);
        }
        Ok(())
    }

    /// Waits for an event.
    pub fn sync_event(&self, handle: Handle) -> Result {
        let event = self.events.get(handle, "Event")?;
        event.check_not_behind_caller(handle)?;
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
