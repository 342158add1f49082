//! In-order queues, the commands they take, and events.

use crate::{Device, Kernel, Result, error};
use std::any::Any;
use std::sync::Arc;
use std::task::Waker;

/// The size of a launch, within the limits of its device and kernel and with no zero extent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// Groups in each dimension.
    pub grid: [u32; 3],
    /// Threads of a group in each dimension.
    pub group: [u32; 3],
    /// Shared memory for each group, beyond what the kernel declares.
    pub dynamic_shared_bytes: usize,
    /// All groups run at once, so they may wait for each other. There are no more of them than
    /// [`Kernel::cooperative_groups`] allows.
    pub cooperative: bool,
}

/// The geometry of a copy of rows, with no zero extent. No rows of one operand overlap, and where
/// there is one row or slice its pitch is as if more followed without a gap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Strided {
    /// Bytes in a row, rows in a slice, and slices.
    pub extent: [usize; 3],
    /// The layout of the destination.
    pub to: Pitches,
    /// The layout of the source.
    pub from: Pitches,
}

/// The bytes from the start of one row, and of one slice, to the start of the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Pitches {
    pub row: usize,
    pub slice: usize,
}

impl Strided {
    /// The rows in all slices.
    pub fn rows(&self) -> usize {
        self.extent[1] * self.extent[2]
    }

    /// Where the row with that index starts in the destination and in the source.
    pub fn offsets(&self, index: usize) -> [usize; 2] {
        let (slice, row) = (index / self.extent[1], index % self.extent[1]);
        [self.to, self.from].map(|pitches| slice * pitches.slice + row * pitches.row)
    }
}

/// One end of a copy, or the target of a fill.
#[derive(Clone, Copy)]
pub struct Operand<'a> {
    /// Its first byte.
    pub address: usize,
    /// The same byte as its device sees it, which differs only in a range that was registered.
    pub device_address: usize,
    /// What kind of memory that is.
    pub location: Location<'a>,
}

/// What kind of memory an [`Operand`] is in.
#[derive(Clone, Copy)]
pub enum Location<'a> {
    /// Ordinary host memory, which includes all memory of a CPU device.
    Pageable,
    /// Host memory that this device allocated or pinned.
    Pinned(&'a dyn Device),
    /// Managed memory of this device, which the host can also touch.
    Managed(&'a dyn Device),
    /// Memory of this device that the host cannot touch.
    Device(&'a dyn Device),
}

/// Work for a thread of the backend. It may block for ever, and may call the API. It does not panic.
pub type HostFunction = Box<dyn FnOnce() -> Result + Send>;

/// One step of a queue. What it borrows is only valid during [`Queue::submit`].
pub enum Command<'a> {
    /// Copies bytes between operands that [`Device::can_copy`] accepted.
    Copy {
        /// Where they go.
        destination: Operand<'a>,
        /// Where they come from. It is read in queue order.
        source: Operand<'a>,
        /// How many, at least one.
        size: usize,
    },
    /// Copies rows between operands that [`Device::can_copy_strided`] accepted.
    CopyStrided {
        /// The first row's place.
        destination: Operand<'a>,
        /// The first row. It is read in queue order.
        source: Operand<'a>,
        /// The rest.
        geometry: &'a Strided,
    },
    /// Moves memory that [`Device::can_prefetch`] accepted. It is a hint, so it cannot fail.
    Prefetch {
        /// The memory.
        memory: Operand<'a>,
        /// How many bytes, at least one.
        size: usize,
        /// To the host, or else to the queue's device.
        to_host: bool,
    },
    /// Repeats a pattern over an operand that [`Device::can_fill`] accepted.
    Fill {
        /// The memory to fill.
        destination: Operand<'a>,
        /// At least one byte.
        pattern: &'a [u8],
        /// A positive multiple of the pattern's size.
        size: usize,
    },
    /// Runs a kernel of the queue's device.
    Launch {
        /// The kernel.
        kernel: &'a dyn Kernel,
        /// Exactly [`KernelInfo::argument_bytes`](crate::KernelInfo::argument_bytes) bytes, or for
        /// a plain function whole words up to that.
        arguments: &'a [u8],
        /// Its grid.
        shape: Shape,
    },
    /// Calls a function, never on a thread of the program, and delaying this queue alone.
    Call(HostFunction),
    /// Makes later commands wait until an event of any backend completes, and takes on its failure.
    Wait(Arc<dyn Event>),
}

/// Runs commands one after another. It is dropped only once it is idle.
///
/// A *position* is a point between two commands. Positions start at 0, and never go down.
pub trait Queue: Send + Sync {
    /// Adds a command without waiting for earlier ones. On an error, nothing was added.
    ///
    /// # Safety
    ///
    /// The memory and the program that the command uses must stay valid until it has finished.
    unsafe fn submit(&self, command: Command<'_>) -> Result;

    /// As [`Self::submit`], when the caller's next step is [`Self::synchronize`].
    ///
    /// # Safety
    ///
    /// As for [`Self::submit`].
    unsafe fn submit_before_wait(&self, command: Command<'_>) -> Result {
        // SAFETY: the caller gives the same guarantee.
        unsafe { self.submit(command) }
    }

    /// Makes an event that completes once everything submitted so far has finished. One that
    /// `is_timed` has a [time](Event::time).
    fn record(&self, is_timed: bool) -> Result<Arc<dyn Event>>;

    /// The position after all that has been submitted. Makes no driver call.
    fn submitted(&self) -> u64;

    /// Whether the work before a position has finished or will never run. Never blocks. While later
    /// work is pending, this may be false until a [checkpoint](Self::checkpoint) has been passed.
    fn has_finished(&self, position: u64) -> bool;

    /// Lets [`Self::has_finished`] tell when all the work so far has, and gives the position after it.
    fn checkpoint(&self) -> u64 {
        self.submitted()
    }

    /// The driver's stream, valid for as long as the queue lives. From now on it is *exposed*: others
    /// may add work to it, which later commands, events and waits must come after.
    fn native(&self) -> Result<usize> {
        Err(error!(Unsupported, "the device has no native queues"))
    }

    /// Waits until work that others add to the stream would come after all that was submitted so far.
    fn flush(&self) -> Result {
        Ok(())
    }

    /// Closes an exposed queue: it refuses commands, and what others add from now on does not count.
    /// Once it is [flushed](Self::flush), which this waits for if `waits`, it never touches the stream
    /// again. After an error nothing has changed.
    fn detach(&self, _waits: bool) -> Result {
        Ok(())
    }

    /// Waits for everything submitted so far, without delaying other threads' submissions, and
    /// reports the first failure in it that this method has not reported before.
    fn synchronize(&self) -> Result;

    /// Reports as [`Self::synchronize`] does, for the work before a position that has finished.
    fn report_failure(&self, position: u64) -> Result;

    /// Whether everything submitted so far has finished or will never run. Never blocks.
    fn is_idle(&self) -> bool;
}

/// A point in a queue. It stays usable after the queue is dropped.
pub trait Event: Any + Send + Sync {
    /// The outcome of the work before it, or `None` while that is pending. Never blocks.
    fn poll(&self) -> Option<Result>;

    /// Waits for that outcome.
    fn wait(&self) -> Result;

    /// Wakes `waker`, perhaps at once, when [`Self::poll`] has an outcome.
    fn wake_when_complete(self: Arc<Self>, waker: Waker);

    /// When a [timed](Queue::record) event completed, on the [clock](crate::clock). It has.
    fn time(&self) -> Result<u64> {
        Err(error!(Unsupported, "the device cannot time events"))
    }

    /// The nanoseconds since another timed event of the same device. Both have completed.
    fn nanoseconds_since(&self, earlier: &dyn Event) -> Result<i64> {
        Ok(self.time()?.wrapping_sub(earlier.time()?) as i64)
    }

    /// The driver's event or signal, valid for as long as this lives. Waits, like [`Queue::flush`],
    /// until the driver has it.
    fn native(&self) -> Result<usize> {
        Err(error!(Unsupported, "the device has no native events"))
    }
}
