//! Queues and events.

use crate::{Device, Event, Queue, Result, address, check, info, output};
use offload_sys::*;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};

impl Queue {
    /// Work in it finishes before the call returns.
    pub const NONE: Self = Self(0);

    /// Makes an empty queue.
    pub fn new(device: Device) -> Result<Self> {
        // SAFETY: the call writes the handle.
        address(|to| unsafe { olCreateQueue(device.raw(), to) }).map(Self)
    }

    /// The driver's handle for it.
    pub fn native(self) -> Result<usize> {
        // SAFETY: the call writes the handle.
        address(|to| unsafe { olxGetQueueNativeHandle(self.raw(), to) })
    }

    /// Waits for its work, and for what others have added to the native queue.
    pub fn wait(self) -> Result {
        // SAFETY: the handle is looked up.
        check(unsafe { olSyncQueue(self.raw()) })
    }

    /// Whether all its work has finished.
    #[inline]
    pub fn is_idle(self) -> Result<bool> {
        // SAFETY: the call writes the answer.
        output(|to| unsafe { olxQueryQueue(self.raw(), to) })
    }

    /// Makes an event behind its work.
    pub fn event(self, flags: olx_event_flags_t) -> Result<Event> {
        // SAFETY: the call writes the handle.
        address(|to| unsafe { olxCreateEvent(self.raw(), flags, to) }).map(Event)
    }

    /// Makes later work wait for an event.
    pub fn after(self, event: Event) -> Result {
        // SAFETY: the call reads one handle.
        check(unsafe { olWaitEvents(self.raw(), &mut event.raw(), 1) })
    }

    /// Adds a host function. A panic in it is printed, and the queue goes on.
    pub fn call<F: FnOnce() + Send + 'static>(self, function: F) -> Result {
        unsafe extern "C" fn run<F: FnOnce()>(function: *mut c_void) {
            // SAFETY: the runtime calls this once, with the box that was made for it.
            drop(catch_unwind(AssertUnwindSafe(unsafe { Box::from_raw(function.cast::<F>()) })));
        }
        let function = Box::into_raw(Box::new(function));
        // SAFETY: the callback and its data match, and the function may go to another thread.
        check(unsafe { olLaunchHostFunction(self.raw(), Some(run::<F>), function.cast()) })
            // SAFETY: a call that fails adds no work, so the box is still ours.
            .inspect_err(|_| drop(unsafe { Box::from_raw(function) }))
    }

    /// Releases the handle. Pending work still runs.
    pub fn destroy(self) -> Result {
        // SAFETY: the handle is looked up.
        check(unsafe { olDestroyQueue(self.raw()) })
    }
}

impl Event {
    /// Waits until it has completed.
    pub fn wait(self) -> Result {
        // SAFETY: the handle is looked up.
        check(unsafe { olSyncEvent(self.raw()) })
    }

    /// Whether the work before it has finished.
    pub fn is_complete(self) -> Result<bool> {
        info(olGetEventInfo, self.raw(), OL_EVENT_INFO_IS_COMPLETE).map(|byte: u8| byte != 0)
    }

    /// The device's time from `earlier` to this event.
    pub fn milliseconds_since(self, earlier: Self) -> Result<f32> {
        // SAFETY: the call writes the time.
        output(|to| unsafe { olxGetEventElapsedTime(earlier.raw(), self.raw(), to) })
    }

    /// Releases the handle. Queues that wait for the event still do.
    pub fn destroy(self) -> Result {
        // SAFETY: the handle is looked up.
        check(unsafe { olDestroyEvent(self.raw()) })
    }
}
