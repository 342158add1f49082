//! Copies that borrow their host memory.

use crate::{Buffer, Pod, Queue, Result};
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// Starts copies that borrow host memory for `'host`. See [`Queue::scope`].
#[derive(Debug)]
pub struct Scope<'host> {
    queue: &'host Queue,
    /// Invariant, so that it cannot shrink to fit memory that dies inside the scope.
    host: PhantomData<&'host mut &'host ()>,
}

impl Queue {
    /// Runs `body`, whose copies may borrow memory from outside it, and then waits for the queue,
    /// also if `body` fails or panics. There is no guard that could be forgotten.
    ///
    /// ```
    /// # use offload::*;
    /// # let device = &Device::all()?[0];
    /// # let (queue, buffer) = (Queue::new(device)?, Buffer::zeroed(device, 3)?);
    /// let (input, mut output) = ([1, 2, 3], [0; 3]);
    /// queue.scope(|scope| {
    ///     scope.write(&buffer, &input)?;
    ///     scope.read(&mut output, &buffer)
    /// })?;
    /// assert_eq!(output, input);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// The memory cannot be used before the scope ends:
    ///
    /// ```compile_fail,E0503
    /// # fn f(queue: &offload::Queue, buffer: &offload::Buffer<i32>) -> offload::Result<i32> {
    /// let mut output = [0; 3];
    /// queue.scope(|scope| {
    ///     scope.read(&mut output, buffer)?;
    ///     Ok(output[0])
    /// })
    /// # }
    /// ```
    ///
    /// Nor can it end before the scope does:
    ///
    /// ```compile_fail,E0597
    /// # fn f(queue: &offload::Queue, buffer: &offload::Buffer<i32>) -> offload::Result<()> {
    /// queue.scope(|scope| {
    ///     let input = vec![1, 2, 3];
    ///     scope.write(buffer, &input)
    /// })
    /// # }
    /// ```
    ///
    /// If both the queue's work and `body` fail, this gives the queue's error.
    pub fn scope<'host, R>(
        &'host self,
        body: impl FnOnce(&Scope<'host>) -> Result<R>,
    ) -> Result<R> {
        self.require_outside("Queue::scope")?;
        let scope = Scope { queue: self, host: PhantomData };
        let outcome = catch_unwind(AssertUnwindSafe(|| body(&scope)));
        let finished = self.finish();
        let outcome = outcome.unwrap_or_else(|panic| resume_unwind(panic));
        // The queue's failure comes first, since it is reported only once.
        finished.and(outcome)
    }
}

impl<'host> Scope<'host> {
    /// Starts to copy `from` to the device.
    pub fn write<T: Pod>(&self, to: &Buffer<T>, from: &'host [T]) -> Result<()> {
        // SAFETY: `from` stays borrowed until `Queue::scope` has waited.
        unsafe { self.queue.submit_write(to, from) }.map(drop)
    }

    /// Starts to copy `from` to the host.
    pub fn read<T: Pod>(&self, to: &'host mut [T], from: &Buffer<T>) -> Result<()> {
        // SAFETY: `to` stays borrowed until `Queue::scope` has waited.
        unsafe { self.queue.submit_read(to, from) }.map(drop)
    }
}
