//! A CUDA stream, in the shape that `offload_gpu::Queue` drives.

use crate::clock::TimedEvent;
use crate::context::PrimaryContext;
use crate::copy::{self, End, Route, Transfer, issue_fill_step};
use crate::driver::ffi::*;
use crate::driver::{Driver, Failure, Outcome, is_of_capture, unless};
use crate::kernel::{CudaKernel, Launch};
use crate::pin::PinTable;
use crate::strided::Rows;
use offload_gpu::{FillPlan, FillStep, Stream, Timing, fill_host};
use offload_hal::{Kernel, Operand, Result, Shape, Strided, error};
use offload_sync::{Mutex, Rank};
use std::any::Any;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::time::Duration;

/// How much of a [`Work::Shift`] passes through host memory at a time.
const SHIFT_BYTES: usize = 1 << 20;
/// The pause between two looks at a stream that is being captured.
const CAPTURE_NAP: Duration = Duration::from_micros(200);
/// After this many failed questions in a row, which take a waiting thread over a second, the driver
/// is taken to have lost the device. It does that without a telling status, so waits would never end.
const MOST_UNANSWERED: u32 = 10_000;

/// A stream, which must be idle when it is closed or dropped.
pub(crate) struct CudaStream {
    pub(crate) context: Arc<PrimaryContext>,
    pins: Arc<PinTable>,
    handle: CUstream,
    ending: Mutex<Ending>,
    is_exposed: AtomicBool,
    /// How many questions about its progress have failed since one was last answered.
    unanswered: AtomicU32,
}

/// What becomes of a stream when it is closed.
#[derive(Clone, Copy, PartialEq)]
enum Ending {
    /// It goes back to its context, for the next queue.
    Reuse,
    /// It is ours, but others have known it and may have left work or settings in it.
    Destroy,
    Nothing,
}

pub(crate) enum Marker {
    Plain(CUevent),
    Timed(Arc<TimedEvent>),
}

impl Marker {
    #[inline]
    fn event(&self) -> CUevent {
        match self {
            Self::Plain(event) => *event,
            Self::Timed(event) => event.handle,
        }
    }
}

pub(crate) enum Work {
    Launch(Launch),
    Copy(Transfer),
    Rows(Box<Rows>),
    Prefetch {
        address: usize,
        size: usize,
        to: CUdevice,
    },
    /// A copy between ranges of this device that overlap, which the driver would garble.
    Shift {
        to: usize,
        from: usize,
        size: usize,
    },
    HostCopy {
        to: usize,
        from: usize,
        size: usize,
    },
    Fill {
        address: usize,
        plan: FillPlan,
    },
    HostFill {
        address: usize,
        size: usize,
    },
}

impl CudaStream {
    pub(crate) fn new(context: &Arc<PrimaryContext>, pins: &Arc<PinTable>) -> Result<Self> {
        Ok(Self::with(context, pins, context.take_stream()?, Ending::Reuse))
    }

    fn with(
        context: &Arc<PrimaryContext>,
        pins: &Arc<PinTable>,
        handle: CUstream,
        ending: Ending,
    ) -> Self {
        let ending = Mutex::new(Rank::Stream, ending);
        Self {
            context: Arc::clone(context),
            pins: Arc::clone(pins),
            handle,
            ending,
            is_exposed: false.into(),
            unanswered: 0.into(),
        }
    }

    /// The caller's stream, which stays the caller's.
    ///
    /// # Safety
    ///
    /// `native` must be a stream of the driver's.
    pub(crate) unsafe fn borrow(
        context: &Arc<PrimaryContext>,
        pins: &Arc<PinTable>,
        native: usize,
    ) -> Result<Self> {
        if native == CU_STREAM_PER_THREAD_AS_INT {
            return Err(refusal("CU_STREAM_PER_THREAD, which is another stream on each thread"));
        }
        let mut owner = CUcontext::default();
        // SAFETY: the driver writes one handle, and the caller vouches for the stream.
        context.enter(|cu| unsafe {
            unless(CUDA_ERROR_INVALID_HANDLE, cu.cuStreamGetCtx(Handle(native), &mut owner))
        })?;
        if owner != context.handle {
            return Err(refusal("not in the primary context of this device"));
        }
        Ok(Self::with(context, pins, Handle(native), Ending::Nothing))
    }

    /// Makes a borrowed stream ours to destroy.
    pub(crate) fn take_ownership(&self) -> Result {
        if self.handle.0 <= CU_STREAM_LEGACY_AS_INT {
            return Err(refusal("the default stream, which can only be borrowed"));
        } else if !self.context.exposed.lock().insert(self.handle.0) {
            return Err(refusal("owned by a queue already, and can only be borrowed"));
        }
        *self.ending.lock() = Ending::Destroy;
        Ok(())
    }

    /// # Safety
    ///
    /// As for [`Rows::issue`].
    unsafe fn issue_rows(&self, rows: &Rows) -> Result {
        // SAFETY: the caller's guarantee covers the copy and each row of it.
        self.settle(unsafe {
            match self.context.try_enqueue(|cu| rows.issue(cu, self.handle)) {
                // The rows may run out of a registration. Copying one twice does no harm.
                Err(failure) if failure.status == CUDA_ERROR_INVALID_VALUE => {
                    (0..rows.geometry.rows()).try_for_each(|at| self.issue_copy(rows.row(at)))
                }
                outcome => outcome.map_err(|failure| self.context.error(failure)),
            }
        })
    }

    /// # Safety
    ///
    /// As for [`Transfer::issue`].
    #[inline]
    unsafe fn issue_copy(&self, copy: Transfer) -> Result {
        // SAFETY: the caller gives the same guarantee.
        unsafe {
            (self.context.try_enqueue(|cu| copy.issue(cu, self.handle)))
                .or_else(|failure| self.issue_in_parts(copy, failure))
        }
    }

    /// # Safety
    ///
    /// As for [`Transfer::issue`].
    #[cold]
    unsafe fn issue_in_parts(&self, copy: Transfer, failure: Failure) -> Result {
        // SAFETY: the caller's guarantee covers each part of the copy.
        let issue = |cu: &Driver, part: &Transfer| unsafe { part.issue(cu, self.handle) };
        // The driver refuses a range that runs out of a registration. That is too rare to look for
        // before every copy.
        match (failure.status, copy.split(&self.pins)) {
            (CUDA_ERROR_INVALID_VALUE, parts) if parts.len() > 1 => self.settle(
                self.context.enqueue(|cu| parts.iter().try_for_each(|part| issue(cu, part))),
            ),
            _ => Err(self.context.error(failure)),
        }
    }

    /// # Safety
    ///
    /// Both ranges must be valid until this returns.
    unsafe fn shift(&self, to: usize, from: usize, size: usize) -> Result {
        let mut bounce = vec![0u8; size.min(SHIFT_BYTES)];
        let (host, pieces) = (bounce.as_mut_ptr() as usize, size.div_ceil(SHIFT_BYTES));
        for index in 0..pieces {
            // Each piece is read before another overwrites it.
            let offset = SHIFT_BYTES * if to < from { index } else { pieces - 1 - index };
            let size = SHIFT_BYTES.min(size - offset);
            for (route, to, from) in
                [(Route::Download, host, from + offset), (Route::Upload, to + offset, host)]
            {
                // SAFETY: the piece is within the caller's ranges and the buffer, and is waited for.
                unsafe { self.issue_copy(Transfer { to, from, size, route }) }?;
                self.finish(None)?;
            }
        }
        Ok(())
    }

    /// # Safety
    ///
    /// As for [`issue_fill_step`].
    unsafe fn issue_fill(&self, address: usize, plan: &FillPlan, pattern: &[u8]) -> Result {
        self.settle(plan.run(pattern, |step| {
            self.context.enqueue(|cu| {
                // SAFETY: the caller vouches for the range, and the pattern is waited for below.
                unsafe { issue_fill_step(cu, self.handle, address, step) }
            })?;
            if matches!(step, FillStep::Upload(_)) { self.finish(None) } else { Ok(()) }
        }))
    }

    /// Passes on the outcome of several calls. After a failure it waits for the ones that went in,
    /// since whoever is told that a command failed may release its memory.
    fn settle(&self, outcome: Result) -> Result {
        outcome.inspect_err(|_| drop(self.finish(None)))
    }

    /// Asks about progress. A failure that is no fault does not say that the work has stopped.
    #[inline]
    fn ask<T>(&self, question: impl FnOnce(&Driver) -> Outcome<T>) -> Result<T> {
        self.context.health()?;
        let answer = self.context.attempt(question).inspect(|_| self.unanswered.store(0, Relaxed));
        answer.map_err(|failure| {
            // A capture ends, however long it takes.
            let counts = !is_of_capture(failure);
            match counts && self.unanswered.fetch_add(1, Relaxed) >= MOST_UNANSWERED {
                true => self.context.give_up(failure),
                false => self.context.error(failure),
            }
        })
    }
}

fn refusal(what: &str) -> offload_hal::Error {
    error!(InvalidArgument, "is {what}; expected a stream of this device").about("NativeQueue")
}

impl Stream for CudaStream {
    type Work = Work;
    type Marker = Marker;

    #[inline]
    fn copy(&self, to: Operand<'_>, from: Operand<'_>, size: usize) -> Result<(Work, Timing)> {
        copy::plan(&self.context, to, from, size)
    }

    fn copy_strided(
        &self,
        to: Operand<'_>,
        from: Operand<'_>,
        geometry: &Strided,
    ) -> Result<(Work, Timing)> {
        copy::plan_strided(self.context.device, to, from, *geometry)
    }

    fn prefetch(&self, address: usize, size: usize, to_host: bool) -> (Work, Timing) {
        let to = if to_host { CU_DEVICE_CPU_AS_INT } else { self.context.device };
        (Work::Prefetch { address, size, to }, Timing::Queued)
    }

    fn fill(&self, to: Operand<'_>, pattern: &[u8], size: usize) -> (Work, Timing) {
        if End::of(&to, self.context.device).is_host() {
            return (Work::HostFill { address: to.address, size }, Timing::Blocking);
        }
        let plan = FillPlan::new(to.address, pattern, size);
        let timing = if plan.uploads() { Timing::Blocking } else { Timing::Queued };
        (Work::Fill { address: to.address, plan }, timing)
    }

    #[inline]
    fn launch(&self, kernel: &dyn Kernel, shape: Shape) -> Result<Work> {
        match (kernel as &dyn Any).downcast_ref::<CudaKernel>() {
            Some(kernel) => kernel.prepare(shape).map(Work::Launch),
            None => Err(error!(InvalidDevice, "the kernel was not loaded on a CUDA device")),
        }
    }

    #[inline]
    unsafe fn issue(&self, work: &Work, bytes: &[u8]) -> Result {
        // SAFETY: the caller keeps the memory and the program alive.
        unsafe {
            match work {
                Work::Launch(launch) => {
                    self.context.enqueue(|cu| launch.issue(cu, self.handle, bytes))
                }
                Work::Copy(copy) => self.issue_copy(*copy),
                Work::Rows(rows) => self.issue_rows(rows),
                // It is a hint, so only a fault counts.
                &Work::Prefetch { address, size, to } => (self.context)
                    .enqueue(|cu| cu.cuMemPrefetchAsync(address as _, size, to, self.handle))
                    .or_else(|_| self.health()),
                &Work::Shift { to, from, size } => self.shift(to, from, size),
                &Work::HostCopy { to, from, size } => {
                    ptr::copy(from as *const u8, to as *mut u8, size);
                    Ok(())
                }
                &Work::HostFill { address, size } => {
                    fill_host(address as *mut u8, bytes, size);
                    Ok(())
                }
                Work::Fill { address, plan } => self.issue_fill(*address, plan, bytes),
            }
        }
    }

    #[inline]
    fn mark(&self, is_timed: bool) -> Option<Result<Marker>> {
        if self.is_capturing() {
            return None;
        }
        Some(match is_timed {
            true => TimedEvent::record(&self.context, self.handle).map(Marker::Timed),
            false => self.context.record_event(self.handle, false).map(Marker::Plain),
        })
    }

    fn stand_in(&self, _: Option<&Marker>) -> Result<Marker> {
        let marker = Marker::Timed(TimedEvent::now(&self.context)?);
        self.finish(Some(&marker)).map(|()| marker)
    }

    fn native_marker(&self, marker: &Marker) -> Option<usize> {
        Some(marker.event().0)
    }

    fn reading(&self, marker: &Marker) -> Result<Arc<TimedEvent>> {
        match marker {
            Marker::Timed(event) => Ok(Arc::clone(event)),
            Marker::Plain(_) => Err(error!(InvalidArgument, "the event is not for profiling")),
        }
    }

    #[inline]
    fn recycle(&self, marker: Marker) {
        if let Marker::Plain(event) = marker {
            self.context.return_event(event, false);
        }
    }

    fn expose(&self) -> Result<usize> {
        let mut ending = self.ending.lock();
        self.is_exposed.store(true, Relaxed);
        if *ending == Ending::Reuse {
            *ending = Ending::Destroy;
            self.context.exposed.lock().insert(self.handle.0);
        }
        Ok(self.handle.0)
    }

    /// Asking about the progress of such a stream would ruin the capture.
    #[inline]
    fn is_capturing(&self) -> bool {
        self.is_exposed.load(Relaxed) && {
            let mut status = CU_STREAM_CAPTURE_STATUS_NONE;
            // SAFETY: the driver writes one status.
            let asked = self
                .context
                .try_enqueue(|cu| unsafe { cu.cuStreamIsCapturing(self.handle, &mut status) });
            asked.map_or_else(is_of_capture, |()| status != CU_STREAM_CAPTURE_STATUS_NONE)
        }
    }

    fn close(&self) {
        let ending = std::mem::replace(&mut *self.ending.lock(), Ending::Nothing);
        match ending {
            Ending::Reuse => self.context.return_stream(self.handle),
            Ending::Destroy => {
                self.context.exposed.lock().remove(&self.handle.0);
                // SAFETY: the stream is ours, and this is its last use.
                self.context.release(|cu| unsafe { cu.cuStreamDestroy_v2(self.handle) });
            }
            Ending::Nothing => {}
        }
    }

    fn can_follow(&self, other: &Self) -> bool {
        // The driver can wait across contexts, but does not say what happens if the other faults.
        Arc::ptr_eq(&self.context, &other.context)
    }

    fn follow(&self, marker: &Marker) -> Result {
        // SAFETY: both objects are alive, and the event has been recorded.
        self.context.enqueue(|cu| unsafe { cu.cuStreamWaitEvent(self.handle, marker.event(), 0) })
    }

    #[inline]
    fn poll(&self, marker: Option<&Marker>) -> Option<Result> {
        if marker.is_none() && self.is_capturing() {
            return None;
        }
        // SAFETY: both objects are alive.
        let answer = self.ask(|cu| unsafe {
            let outcome = marker
                .map_or_else(|| cu.cuStreamQuery(self.handle), |it| cu.cuEventQuery(it.event()));
            unless(CUDA_ERROR_NOT_READY, outcome)
        });
        match answer {
            Ok(finished) => finished.map(Ok),
            Err(_) => self.health().err().map(Err),
        }
    }

    #[inline]
    fn wait(&self, marker: Option<&Marker>) -> Result {
        while marker.is_none() && self.is_capturing() {
            std::thread::sleep(CAPTURE_NAP);
        }
        // SAFETY: both objects are alive.
        self.ask(|cu| unsafe {
            match marker {
                Some(marker) => cu.cuEventSynchronize(marker.event()),
                None => cu.cuStreamSynchronize(self.handle),
            }
        })
    }

    #[inline]
    fn health(&self) -> Result {
        self.context.health()
    }
}

impl Drop for CudaStream {
    fn drop(&mut self) {
        self.close();
    }
}
