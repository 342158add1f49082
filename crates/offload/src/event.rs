//! Events.

use crate::error::{Result, check};
use crate::runtime::{Handle, output, property};
use crate::sys::*;
use crate::{Device, Queue};
use std::time::Duration;

/// A point in a queue. It completes once the work before it has finished, and outlives its queue.
#[derive(Debug)]
pub struct Event {
    handle: Handle<ol_event_handle_t>,
    _device: Device,
}

impl Event {
    pub(crate) fn new(queue: &Queue, flags: olx_event_flags_t) -> Result<Self> {
        // SAFETY: the call writes the handle.
        let handle = unsafe { output(|event| olxCreateEvent(queue.as_raw(), flags, event)) }?;
        Ok(Self { handle: Handle(handle), _device: queue.device().clone() })
    }

    /// Waits until it has completed, and reports a failure in the work before it.
    pub fn wait(&self) -> Result<()> {
        // SAFETY: the call takes only a handle.
        check(unsafe { olSyncEvent(self.as_raw()) })
    }

    /// Whether the work before it has finished.
    pub fn is_complete(&self) -> Result<bool> {
        // SAFETY: this is the property's type.
        unsafe { property(olGetEventInfo, self.as_raw(), OL_EVENT_INFO_IS_COMPLETE) }
    }

    /// The device's time from `earlier` to this event, or zero if this one came first. Both must
    /// come from [`Queue::timed_event`] on one device, and have completed.
    pub fn duration_since(&self, earlier: &Self) -> Result<Duration> {
        // SAFETY: the call writes the time.
        let milliseconds = unsafe {
            output(|time| olxGetEventElapsedTime(earlier.as_raw(), self.as_raw(), time))
        }?;
        Ok(Duration::try_from_secs_f64(f64::from(milliseconds) / 1e3).unwrap_or_default())
    }

    /// Its handle in the C API.
    pub fn as_raw(&self) -> ol_event_handle_t {
        self.handle.0
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: the handle is ours, and queues that wait for the event do not need it.
        unsafe { olDestroyEvent(self.as_raw()) };
    }
}
