//! Queues and host functions.

use crate::{Handle, Runtime};
use offload_hal::{self as hal, Command, Result, error};
use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

pub(crate) struct Queue {
    pub handle: Handle,
    pub device: Handle,
    pub backend: Box<dyn hal::Queue>,
    /// Has taken work since [`Pending`](crate::pending::Pending) last looked.
    pub unfenced: AtomicBool,
    /// The program that last noted this queue as one of its users.
    pub last_program: AtomicU64,
    /// Others may give it work at any time, until its handle is destroyed.
    pub is_exposed: AtomicBool,
    /// Its stream is the caller's to destroy.
    is_borrowed: bool,
}

impl Queue {
    pub fn new(handle: Handle, device: Handle, backend: Box<dyn hal::Queue>) -> Self {
        let (unfenced, last_program) = (AtomicBool::new(false), AtomicU64::new(0));
        let (is_exposed, is_borrowed) = (AtomicBool::new(false), false);
        Self { handle, device, backend, unfenced, last_program, is_exposed, is_borrowed }
    }
}

thread_local! {
    /// The queue whose host function this thread is running, and that queue's device.
    static HOST_FUNCTION_OF: Cell<Option<[Handle; 2]>> = const { Cell::new(None) };
}

pub(crate) fn inside_host_function() -> bool {
    HOST_FUNCTION_OF.get().is_some()
}

pub(crate) fn inside_host_function_of(queue_or_device: Handle) -> bool {
    HOST_FUNCTION_OF.get().is_some_and(|owners| owners.contains(&queue_or_device))
}

#[inline]
fn check_not_own_queue(queue: Handle) -> Result {
    if inside_host_function_of(queue) {
        let error = error!(
            InvalidQueue,
            "{:#x} is running the host function that made this call, which would wait for \
             itself; expected another queue",
            queue.0
        );
        return Err(error.about("Queue"));
    }
    Ok(())
}

pub(crate) fn leave_host_function() {
    HOST_FUNCTION_OF.set(None);
}

impl Runtime {
    /// Makes an empty queue.
    pub fn create_queue(&self, device: Handle) -> Result<Handle> {
        let backend = self.device(device, "Device")?.backend.create_queue()?;
        self.queues.insert(|handle| Queue::new(handle, device, backend))
    }

    /// Makes a queue over the caller's stream, which it destroys in the end if `owned`.
    ///
    /// # Safety
    ///
    /// `native` must be a stream of the device's driver that outlives the queue's work.
    pub unsafe fn wrap_queue(&self, device: Handle, native: usize, owned: bool) -> Result<Handle> {
        // SAFETY: the caller gives the same guarantee.
        let backend = unsafe { self.device(device, "Device")?.backend.wrap_queue(native, owned) }?;
        let queue = |handle| Queue { is_borrowed: !owned, ..Queue::new(handle, device, backend) };
        let handle = self.queues.insert(queue)?;
        self.native_queue(handle).map(|_| handle)
    }

    /// The driver's name for a queue.
    pub fn native_queue(&self, queue: Handle) -> Result<usize> {
        let queue = self.queues.get(queue, "Queue")?;
        let native = queue.backend.native()?;
        queue.is_exposed.store(true, Ordering::Relaxed);
        self.pending.submitted_to(&queue);
        Ok(native)
    }

    /// Waits until a queue holds no command back from its driver.
    pub fn flush_queue(&self, handle: Handle) -> Result {
        let queue = self.queues.get(handle, "Queue")?;
        check_not_own_queue(handle)?;
        queue.backend.flush()
    }

    /// Releases a queue. Its pending work still runs.
    pub fn destroy_queue(&self, handle: Handle) -> Result {
        let queue = self.queues.get(handle, "Queue")?;
        if queue.is_exposed.load(Ordering::Relaxed) {
            if queue.is_borrowed {
                check_not_own_queue(handle)?;
            }
            queue.backend.detach(queue.is_borrowed)?;
            queue.is_exposed.store(false, Ordering::Relaxed);
            self.pending.submitted_to(&queue);
        }
        drop(queue);
        self.threads.forget(&self.queues.remove(handle, "Queue")?);
        self.pending.collect();
        Ok(())
    }

    /// Waits for the work that is in a queue now.
    #[inline]
    pub fn sync_queue(&self, handle: Handle) -> Result {
        let queue = self.queues.get(handle, "Queue")?;
        check_not_own_queue(handle)?;
        let result = queue.backend.synchronize();
        self.pending.collect();
        result
    }

    /// Waits for the work that is in any queue of a device now.
    pub fn sync_device(&self, device: Handle) -> Result {
        if inside_host_function_of(self.device(device, "Device")?.handle) {
            let error = error!(
                InvalidDevice,
                "{:#x} is running the host function that made this call, which would wait for \
                 itself; expected another device",
                device.0
            );
            return Err(error.about("Device"));
        }
        let queues = self.queues.objects().into_iter().filter(|queue| queue.device == device);
        let outcomes: Vec<_> = queues.map(|queue| queue.backend.synchronize()).collect();
        // Those that have been destroyed.
        self.pending
            .finish(|queue| queue.device == device && self.queues.find(queue.handle).is_none());
        outcomes.into_iter().collect()
    }

    /// A queue's device.
    pub fn queue_device(&self, queue: Handle) -> Result<Handle> {
        Ok(self.queues.get(queue, "Queue")?.device)
    }

    /// Whether all of a queue's work has finished.
    pub fn queue_is_idle(&self, queue: Handle) -> Result<bool> {
        Ok(self.queues.get(queue, "Queue")?.backend.is_idle())
    }

    /// Adds a call of `function`, which must not panic, to a queue.
    pub fn launch_host_function(
        &self,
        handle: Handle,
        function: impl FnOnce() + Send + 'static,
    ) -> Result {
        let queue = self.queues.get(handle, "Queue")?;
        if inside_host_function() {
            self.chained.store(true, Ordering::Relaxed);
        }
        let owners = [handle, queue.device];
        let call = move || {
            HOST_FUNCTION_OF.set(Some(owners));
            function();
            leave_host_function();
            Ok(())
        };
        // SAFETY: the command owns all that it uses.
        unsafe { self.submit(&queue, Command::Call(Box::new(call))) }
    }

    /// The queue that a call names, if it names one.
    #[inline]
    pub(crate) fn optional_queue(&self, queue: Handle) -> Result<Option<Arc<Queue>>> {
        (queue.0 != 0).then(|| self.queues.get(queue, "Queue")).transpose()
    }

    /// # Safety
    ///
    /// The caller must hold the regions and the program that the command uses until this returns.
    /// Other memory must stay valid until the command has finished.
    #[inline]
    pub(crate) unsafe fn submit(&self, queue: &Arc<Queue>, command: Command<'_>) -> Result {
        // SAFETY: what the caller holds is retired after the next line, so it outlives the command.
        unsafe { queue.backend.submit(command) }?;
        self.pending.submitted_to(queue);
        Ok(())
    }
}
