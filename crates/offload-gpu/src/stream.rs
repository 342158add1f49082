//! What a backend provides to get a [`Queue`](crate::Queue).

use crate::Clock;
use offload_hal::{Kernel, Operand, Result, Shape, Strided};
use offload_sync::Spin;

/// How the driver may treat the thread that gives it a piece of work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    /// It queues the work and returns.
    Queued,
    /// A brief copy from pageable memory. The driver may read that at once, or wait for the stream.
    BriefUpload,
    /// A brief copy to pageable memory. The driver may wait for the stream.
    BriefDownload,
    /// It is done during the call, or may be, and takes too long to make the caller wait.
    Blocking,
}

/// An in-order stream of a driver.
///
/// The methods that ask about progress give an outcome only when the work has finished or will
/// never run, because the memory that it uses is released on their word.
///
/// Once it is [exposed](Self::expose), "the work" in all of these includes what others have added.
pub trait Stream: Clock + Send + Sync + 'static {
    /// A command, reduced to plain values so that it can be issued later.
    type Work: Send;
    /// The driver's record of a point in the stream.
    type Marker: Send + Sync;

    /// Prepares a [`Command::Copy`](offload_hal::Command::Copy).
    fn copy(&self, to: Operand<'_>, from: Operand<'_>, size: usize)
    -> Result<(Self::Work, Timing)>;

    /// Prepares a [`Command::CopyStrided`](offload_hal::Command::CopyStrided).
    fn copy_strided(
        &self,
        to: Operand<'_>,
        from: Operand<'_>,
        geometry: &Strided,
    ) -> Result<(Self::Work, Timing)>;

    /// Prepares a [`Command::Prefetch`](offload_hal::Command::Prefetch).
    fn prefetch(&self, address: usize, size: usize, to_host: bool) -> (Self::Work, Timing);

    /// Prepares a [`Command::Fill`](offload_hal::Command::Fill).
    fn fill(&self, to: Operand<'_>, pattern: &[u8], size: usize) -> (Self::Work, Timing);

    /// Prepares a [`Command::Launch`](offload_hal::Command::Launch), which is always queued.
    fn launch(&self, kernel: &dyn Kernel, shape: Shape) -> Result<Self::Work>;

    /// Gives work to the driver. `bytes` is the pattern of a fill or the arguments of a launch.
    /// After an error, no part of the work is pending.
    ///
    /// # Safety
    ///
    /// The memory and the program that the work uses must stay valid until it has finished.
    unsafe fn issue(&self, work: &Self::Work, bytes: &[u8]) -> Result;

    /// As [`Self::issue`], unless that would have to wait for room in the driver's queue.
    ///
    /// # Safety
    ///
    /// As for [`Self::issue`].
    #[inline]
    unsafe fn try_issue(&self, work: &Self::Work, bytes: &[u8]) -> Option<Result> {
        // SAFETY: the caller gives the same guarantee.
        Some(unsafe { self.issue(work, bytes) })
    }

    /// Marks the end of the work issued so far, and does what [`Self::flush`] does. Gives `None` if
    /// the driver's queue has no room, which only a timed marker or an exposed stream may need.
    fn mark(&self, is_timed: bool) -> Option<Result<Self::Marker>>;

    /// The driver's name for a marker, if it has one. This and the next two work after [`Self::close`].
    fn native_marker(&self, marker: &Self::Marker) -> Option<usize>;

    /// A marker that has such a name, in place of one that has not, or else that has been reached.
    fn stand_in(&self, marker: Option<&Self::Marker>) -> Result<Self::Marker>;

    /// When a timed marker was reached.
    fn reading(&self, marker: &Self::Marker) -> Result<Self::Reading>;

    /// The driver's name for the stream, to which others may add work from now on.
    fn expose(&self) -> Result<usize>;

    /// Puts what others add from now on behind the work issued so far, unless there is no room to.
    fn flush(&self) -> Option<Result> {
        Some(Ok(()))
    }

    /// Whether it is exposed, and its work is being recorded instead of run. Until that ends it is not
    /// idle, it has no room for a marker, and a wait for all its work goes on.
    fn is_capturing(&self) -> bool {
        false
    }

    /// Lets go of the driver's stream, which is idle. Only markers are used afterwards.
    fn close(&self);

    /// Takes back a marker, which may not have been reached yet.
    fn recycle(&self, marker: Self::Marker);

    /// Whether [`Self::follow`] works on the other stream's markers, and a fault that stops that
    /// stream also stops this one.
    fn can_follow(&self, other: &Self) -> bool;

    /// Makes later work wait for a marker, inside the driver.
    fn follow(&self, marker: &Self::Marker) -> Result;

    /// The outcome of the work before the marker, or of all work, unless it is still pending.
    fn poll(&self, marker: Option<&Self::Marker>) -> Option<Result>;

    /// Has the driver wait for that outcome. An error that is no [fault](Self::health) may come
    /// sooner, so callers use [`Self::finish`].
    fn wait(&self, marker: Option<&Self::Marker>) -> Result;

    /// Waits until the work has finished or will never run, even if the driver's wait fails.
    #[inline]
    fn finish(&self, marker: Option<&Self::Marker>) -> Result {
        self.wait(marker).or_else(|failure| {
            let mut outcome = Ok(());
            Spin::until(|| self.poll(marker).map(|known| outcome = known).is_some());
            outcome.and(Err(failure))
        })
    }

    /// The fault that has stopped the device for good, if one is known. Makes no driver call.
    fn health(&self) -> Result;
}
