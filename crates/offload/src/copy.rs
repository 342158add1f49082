//! Copies and fills.
//!
//! On the CPU a copy is a plain `memcpy`, so two that touched the same memory at once would be a
//! data race. Each therefore leaves an event with its buffers, which the next one waits for if it is
//! in another queue.

use crate::buffer::LatestCopy;
use crate::{Buffer, ErrorKind, Event, Pod, Queue, Result, invalid, ol};
use std::sync::{Arc, PoisonError};
use std::{mem, ptr};

/// Each of these runs in the queue's order, and after all earlier copies and fills of the same
/// allocation in any queue. Both sides of a copy must have one length; see [`Buffer::slice`].
impl Queue {
    /// Copies `from` to the device, and waits for the queue.
    pub fn write<T: Pod>(&self, to: &Buffer<T>, from: &[T]) -> Result<()> {
        self.scope(|scope| scope.write(to, from))
    }

    /// Copies `from` to the host, and waits for the queue.
    pub fn read<T: Pod>(&self, to: &mut [T], from: &Buffer<T>) -> Result<()> {
        self.scope(move |scope| scope.read(to, from))
    }

    /// Copies `from` to a new vector, and waits for the queue.
    pub fn to_vec<T: Pod>(&self, from: &Buffer<T>) -> Result<Vec<T>> {
        let mut values = Vec::new();
        values.try_reserve_exact(from.len()).map_err(|cause| {
            ol::error(ErrorKind::OutOfResources, format!("Queue::to_vec: {cause}"))
        })?;
        values.resize(from.len(), T::zeroed());
        self.read(&mut values, from)?;
        Ok(values)
    }

    /// Starts to copy `from` to the device. The transfer gives the vector back.
    pub fn start_write<T: Pod>(&self, to: &Buffer<T>, from: Vec<T>) -> Result<Transfer<T>> {
        // SAFETY: the transfer keeps the elements, untouched, until the event.
        let event = unsafe { self.submit_write(to, &from) }?;
        Ok(Transfer { values: from, event })
    }

    /// Starts to copy `from` to the host. The transfer gives the vector back.
    pub fn start_read<T: Pod>(&self, mut to: Vec<T>, from: &Buffer<T>) -> Result<Transfer<T>> {
        // SAFETY: the transfer keeps the elements, untouched, until the event.
        let event = unsafe { self.submit_read(&mut to, from) }?;
        Ok(Transfer { values: to, event })
    }

    /// Starts a copy between buffers, of any devices, that do not overlap.
    pub fn copy<T: Pod>(&self, to: &Buffer<T>, from: &Buffer<T>) -> Result<()> {
        same_length(to.len(), from.len())?;
        if to.address.abs_diff(from.address) < to.size() {
            return Err(invalid("Queue::copy: the buffers overlap"));
        }
        // SAFETY: both have this size, and the runtime keeps them for pending work.
        let copy = || unsafe { self.handle.copy(to.address, from.address, to.size()) };
        self.in_turn([to.latest_copy(), from.latest_copy()], to.size(), copy).map(drop)
    }

    /// Starts to set every element to `value`.
    pub fn fill<T: Pod>(&self, buffer: &Buffer<T>, value: T) -> Result<()> {
        // SAFETY: the range is the buffer's, which the runtime keeps for pending work.
        let fill = || unsafe {
            self.handle.fill(buffer.address, bytemuck::bytes_of(&value), buffer.size())
        };
        self.in_turn([buffer.latest_copy()], buffer.size(), fill).map(drop)
    }

    /// # Safety
    ///
    /// If this succeeds, `from` must live unchanged until the event has completed.
    pub(crate) unsafe fn submit_write<T: Pod>(
        &self,
        to: &Buffer<T>,
        from: &[T],
    ) -> Result<Arc<Event>> {
        same_length(to.len(), from.len())?;
        // SAFETY: both have this size, and the caller keeps the source.
        let copy = || unsafe { self.handle.copy(to.address, from.as_ptr() as usize, to.size()) };
        self.in_turn([to.latest_copy()], to.size(), copy)
    }

    /// # Safety
    ///
    /// If this succeeds, `to` must live unused until the event has completed.
    pub(crate) unsafe fn submit_read<T: Pod>(
        &self,
        to: &mut [T],
        from: &Buffer<T>,
    ) -> Result<Arc<Event>> {
        same_length(to.len(), from.len())?;
        // SAFETY: both have this size, any bytes make a `T`, and the caller keeps the destination.
        let copy =
            || unsafe { self.handle.copy(to.as_mut_ptr() as usize, from.address, from.size()) };
        self.in_turn([from.latest_copy()], from.size(), copy)
    }

    /// Submits a command of `size` bytes behind the latest copies of its memory, and gives an event
    /// behind it. After an error the command is not pending.
    fn in_turn<const N: usize>(
        &self,
        mut memory: [&LatestCopy; N],
        size: usize,
        submit: impl FnOnce() -> Result,
    ) -> Result<Arc<Event>> {
        if size == 0 {
            return self.event().map(Arc::new);
        }
        // Locking in order of address, and each once, cannot deadlock.
        memory.sort_unstable_by_key(|&latest| ptr::from_ref(latest));
        let mut guards: [_; N] = std::array::from_fn(|at| {
            let is_repeat = at > 0 && ptr::eq(memory[at], memory[at - 1]);
            (!is_repeat).then(|| memory[at].lock().unwrap_or_else(PoisonError::into_inner))
        });
        for (queue, event) in guards.iter().flatten().filter_map(|latest| latest.as_ref()) {
            // Waiting for an event that has completed would only repeat an old failure.
            if *queue != self.handle && event.is_complete() != Ok(true) {
                self.after(event)?;
            }
        }
        submit()?;
        let event = self.event_or_finish()?;
        for latest in guards.iter_mut().flatten() {
            **latest = Some((self.handle, event.clone()));
        }
        Ok(event)
    }
}

fn same_length(to: usize, from: usize) -> Result<()> {
    if to == from {
        return Ok(());
    }
    Err(invalid(format!("a copy's source has {from} elements, but its destination has {to}")))
}

/// A copy in progress, which owns its host memory.
///
/// Dropping it waits for the copy. Forgetting it leaks the memory, which is safe.
#[must_use = "dropping a transfer waits for it"]
pub struct Transfer<T> {
    values: Vec<T>,
    event: Arc<Event>,
}

impl<T> Transfer<T> {
    /// An event behind the copy.
    pub fn event(&self) -> &Event {
        &self.event
    }

    /// Waits for the copy, and gives the vector back unless it or earlier work failed.
    pub fn wait(mut self) -> Result<Vec<T>> {
        self.event.wait()?;
        Ok(mem::take(&mut self.values))
    }
}

impl<T> Drop for Transfer<T> {
    fn drop(&mut self) {
        // A wait would take a failure away from `Queue::wait`, so there is none without need.
        if self.values.is_empty() || self.event.is_complete() == Ok(true) {
            return;
        }
        if self.event.wait().is_err_and(|error| error.kind() == ErrorKind::Deadlock) {
            mem::forget(mem::take(&mut self.values));
        }
    }
}

/// The elements may be changing, so they are not shown.
impl<T> std::fmt::Debug for Transfer<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Transfer").field("event", &self.event).finish_non_exhaustive()
    }
}
