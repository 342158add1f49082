//! Events.

use crate::sys::*;
use crate::{Device, Queue, Result, ol};
use std::time::Duration;

/// A point in a queue. It completes once the work before it has finished, and outlives its queue.
#[derive(Debug)]
pub struct Event {
    pub(crate) handle: ol::Event,
    _device: Device,
}

impl Event {
    pub(crate) fn new(queue: &Queue, flags: olx_event_flags_t) -> Result<Self> {
        Ok(Self { handle: queue.handle.event(flags)?, _device: queue.device().clone() })
    }

    /// Waits until it has completed, and reports a failure in the work before it.
    pub fn wait(&self) -> Result<()> {
        self.handle.wait()
    }

    /// Whether the work before it has finished.
    pub fn is_complete(&self) -> Result<bool> {
        self.handle.is_complete()
    }

    /// The device's time from `earlier` to this event, or zero if this one came first. Both must
    /// come from [`Queue::timed_event`] on one device, and have completed.
    pub fn duration_since(&self, earlier: &Self) -> Result<Duration> {
        let milliseconds = self.handle.milliseconds_since(earlier.handle)?;
        Ok(Duration::try_from_secs_f64(f64::from(milliseconds) / 1e3).unwrap_or_default())
    }

    /// Its handle in the C API.
    pub fn as_raw(&self) -> ol_event_handle_t {
        self.handle.raw()
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        let _ = self.handle.destroy();
    }
}
