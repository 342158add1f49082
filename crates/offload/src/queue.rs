//! Queues, and waiting for them.

use crate::sys::*;
use crate::{Device, ErrorKind, Event, Result, ol};
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

/// A sequence of work on one device. It runs in order, and adding to it never waits.
///
/// Dropping a queue leaves its work to run.
#[derive(Debug)]
pub struct Queue {
    pub(crate) handle: ol::Queue,
    device: Device,
}

thread_local! {
    /// The queue whose function this thread is running.
    static CALLED_BY: Cell<ol::Queue> = const { Cell::new(ol::Queue::NONE) };
}

impl Queue {
    /// Makes an empty queue.
    pub fn new(device: &Device) -> Result<Self> {
        Ok(Self { handle: ol::Queue::new(device.handle)?, device: device.clone() })
    }

    /// The device that runs its work.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Waits for the work that is in the queue now, and reports the first failure since the last
    /// wait.
    pub fn wait(&self) -> Result<()> {
        self.handle.wait()
    }

    /// Whether all its work has finished.
    pub fn is_idle(&self) -> Result<bool> {
        self.handle.is_idle()
    }

    /// Makes an event behind the work that is in the queue now.
    pub fn event(&self) -> Result<Event> {
        Event::new(self, OLX_EVENT_FLAGS_NONE)
    }

    /// Makes an event that also notes when it completes, for [`Event::duration_since`].
    pub fn timed_event(&self) -> Result<Event> {
        Event::new(self, OLX_EVENT_FLAGS_ENABLE_PROFILING)
    }

    /// Makes later work wait until an event, of any device, has completed. The call does not wait.
    pub fn after(&self, event: &Event) -> Result<()> {
        self.handle.after(event.handle)
    }

    /// Adds a function, which runs on a thread of the runtime. It may block without holding up
    /// other queues. If it panics, the panic is printed and the queue goes on.
    pub fn call<F: FnOnce() + Send + 'static>(&self, function: F) -> Result<()> {
        let queue = self.handle;
        queue.call(move || {
            CALLED_BY.set(queue);
            drop(catch_unwind(AssertUnwindSafe(function)));
            CALLED_BY.set(ol::Queue::NONE);
        })
    }

    /// Its handle in the C API.
    pub fn as_raw(&self) -> ol_queue_handle_t {
        self.handle.raw()
    }

    /// Fails if this thread could not [`finish`](Self::finish) the queue.
    pub(crate) fn require_outside(&self, call: &str) -> Result<()> {
        if CALLED_BY.get() != self.handle {
            return Ok(());
        }
        let message = format!("{call}: the caller runs in this queue, and would wait for itself");
        Err(ol::error(ErrorKind::Deadlock, message))
    }

    /// An event behind its work. If none can be made, the work has finished when this returns.
    pub(crate) fn event_or_finish(&self) -> Result<Arc<Event>> {
        self.event().map(Arc::new).or_else(|error| self.finish().and(Err(error)))
    }

    /// Like `wait`, but never returns while the work is pending, so that memory can be given back.
    pub(crate) fn finish(&self) -> Result<()> {
        self.wait().inspect_err(|error| {
            if error.kind() == ErrorKind::Deadlock {
                eprintln!("offload: a copy would outlive its memory: {error}");
                std::process::abort();
            }
        })
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        let _ = self.handle.destroy();
    }
}
