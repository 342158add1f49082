//! Queues, and waiting for them.

use crate::error::{Error, ErrorKind, Result, check};
use crate::runtime::{Handle, output};
use crate::sys::*;
use crate::{Device, Event};
use std::cell::Cell;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;

/// A sequence of work on one device. It runs in order, and adding to it never waits.
///
/// Dropping a queue leaves its work to run.
#[derive(Debug)]
pub struct Queue {
    handle: Handle<ol_queue_handle_t>,
    device: Device,
}

thread_local! {
    /// The queue whose function this thread is running.
    static CALLED_BY: Cell<ol_queue_handle_t> = const { Cell::new(ptr::null_mut()) };
}

impl Queue {
    /// Makes an empty queue.
    pub fn new(device: &Device) -> Result<Self> {
        // SAFETY: the call writes the handle.
        let handle = unsafe { output(|queue| olCreateQueue(device.as_raw(), queue)) }?;
        Ok(Self { handle: Handle(handle), device: device.clone() })
    }

    /// The device that runs its work.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Waits for the work that is in the queue now, and reports the first failure since the last
    /// wait.
    pub fn wait(&self) -> Result<()> {
        // SAFETY: the call takes only a handle.
        check(unsafe { olSyncQueue(self.as_raw()) })
    }

    /// Whether all its work has finished.
    pub fn is_idle(&self) -> Result<bool> {
        // SAFETY: the call writes the answer.
        unsafe { output(|idle| olxQueryQueue(self.as_raw(), idle)) }
    }

    /// Makes an event behind the work that is in the queue now.
    pub fn event(&self) -> Result<Event> {
        Event::new(self, OLX_EVENT_FLAGS_NONE)
    }

    /// Makes an event that also notes when it completes, for [`Event::duration_since`].
    pub fn timed_event(&self) -> Result<Event> {
        Event::new(self, OLX_EVENT_FLAGS_ENABLE_PROFILING)
    }

    /// Holds later work until an event, of any device, has completed. The call does not wait.
    pub fn after(&self, event: &Event) -> Result<()> {
        // SAFETY: the call reads one handle.
        check(unsafe { olWaitEvents(self.as_raw(), &mut event.as_raw(), 1) })
    }

    /// Adds a function, which runs on a thread of the runtime. It may block without holding up
    /// other queues. If it panics, the panic is printed and the queue goes on.
    pub fn call<F: FnOnce() + Send + 'static>(&self, function: F) -> Result<()> {
        unsafe extern "C" fn run<F: FnOnce()>(call: *mut c_void) {
            // SAFETY: the runtime calls this once, with the box that was made for it.
            let (queue, function) = *unsafe { Box::from_raw(call.cast::<(_, F)>()) };
            CALLED_BY.set(queue);
            drop(catch_unwind(AssertUnwindSafe(function)));
            CALLED_BY.set(ptr::null_mut());
        }
        let call = Box::into_raw(Box::new((self.as_raw(), function)));
        // SAFETY: the callback and its data match, and the function may go to another thread.
        check(unsafe { olLaunchHostFunction(self.as_raw(), Some(run::<F>), call.cast()) })
            // SAFETY: a call that fails adds no work, so the box is still ours.
            .inspect_err(|_| drop(unsafe { Box::from_raw(call) }))
    }

    /// Its handle in the C API.
    pub fn as_raw(&self) -> ol_queue_handle_t {
        self.handle.0
    }

    /// Fails if this thread could not [`finish`](Self::finish) the queue.
    pub(crate) fn require_outside(&self, call: &str) -> Result<()> {
        if CALLED_BY.get() != self.as_raw() {
            return Ok(());
        }
        let message = format!("{call}: the caller runs in this queue, and would wait for itself");
        Err(Error::new(ErrorKind::Deadlock, message))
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
        // SAFETY: the handle is ours, and pending work does not need it.
        unsafe { olDestroyQueue(self.as_raw()) };
    }
}
