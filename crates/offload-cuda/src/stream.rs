//! A CUDA stream, in the shape that `offload_gpu::Queue` drives.

use crate::context::Context;
use crate::copy::{self, End, Route, Transfer, issue_fill_step};
use crate::driver::ffi::*;
use crate::driver::{Driver, Outcome, unless};
use crate::kernel::{CudaKernel, Launch};
use crate::pin::PinTable;
use offload_gpu::{FillPlan, FillStep, Stream, Timing, fill_host};
use offload_hal::{Kernel, Operand, Result, Shape, error};
use std::any::Any;
use std::ptr;
use std::sync::Arc;

/// How much of a [`Work::Shift`] passes through host memory at a time.
const SHIFT_BYTES: usize = 1 << 20;

/// A stream on loan from its context. It must be idle when it is dropped.
pub(crate) struct CudaStream {
    context: Arc<Context>,
    pins: Arc<PinTable>,
    handle: CUstream,
}

pub(crate) enum Work {
    Launch(Launch),
    Copy(Transfer),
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
    pub(crate) fn new(context: &Arc<Context>, pins: &Arc<PinTable>) -> Result<Self> {
        let handle = context.take_stream()?;
        Ok(Self { context: Arc::clone(context), pins: Arc::clone(pins), handle })
    }

    /// # Safety
    ///
    /// As for [`Transfer::issue`].
    #[inline]
    unsafe fn issue_copy(&self, copy: &Transfer) -> Result {
        // SAFETY: the caller's guarantee covers the copy and each part of it.
        let issue = |cu: &Driver, copy: &Transfer| unsafe { copy.issue(cu, self.handle) };
        let Err(failure) = self.context.attempt(|cu| issue(cu, copy)) else { return Ok(()) };
        // The driver refuses a range that runs out of a registration. That is too rare to look for
        // before every copy.
        match (failure.status, copy.split(&self.pins)) {
            (CUDA_ERROR_INVALID_VALUE, parts) if parts.len() > 1 => self
                .settle(self.context.enter(|cu| parts.iter().try_for_each(|part| issue(cu, part)))),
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
                unsafe { self.issue_copy(&Transfer { to, from, size, route }) }?;
                self.wait(None)?;
            }
        }
        Ok(())
    }

    /// # Safety
    ///
    /// As for [`issue_fill_step`].
    unsafe fn issue_fill(&self, address: usize, plan: &FillPlan, pattern: &[u8]) -> Result {
        self.settle(plan.run(pattern, |step| {
            // SAFETY: the caller vouches for the range, and the pattern is waited for below.
            self.context.enter(|cu| unsafe { issue_fill_step(cu, self.handle, address, step) })?;
            if matches!(step, FillStep::Upload(_)) { self.wait(None) } else { Ok(()) }
        }))
    }

    /// Passes on the outcome of several calls. After a failure it waits for the ones that went in,
    /// since whoever is told that a command failed may release its memory.
    fn settle(&self, outcome: Result) -> Result {
        outcome.inspect_err(|_| drop(self.wait(None)))
    }

    /// Asks about progress. A failure that is no fault does not say that the work has stopped, so
    /// the question is put once more. If that fails as well, nothing more can be learnt or done.
    #[inline]
    fn ask<T>(&self, question: impl Fn(&Driver) -> Outcome<T>) -> Result<(T, Result)> {
        self.context.health()?;
        let failure = match self.context.attempt(&question) {
            Ok(answer) => return Ok((answer, Ok(()))),
            Err(failure) => self.context.error(failure),
        };
        self.context.health()?;
        match self.context.attempt(&question) {
            Ok(answer) => Ok((answer, Err(failure))),
            Err(again) => Err(self.context.give_up(again)),
        }
    }
}

impl Stream for CudaStream {
    type Work = Work;
    type Marker = CUevent;

    #[inline]
    fn copy(&self, to: Operand<'_>, from: Operand<'_>, size: usize) -> Result<(Work, Timing)> {
        copy::plan(&self.context, to, from, size)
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
                    self.context.enter(|cu| launch.issue(cu, self.handle, bytes))
                }
                Work::Copy(copy) => self.issue_copy(copy),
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
    fn mark(&self) -> Result<CUevent> {
        self.context.record_event(self.handle)
    }

    #[inline]
    fn recycle(&self, event: CUevent) {
        self.context.return_event(event);
    }

    fn can_follow(&self, other: &Self) -> bool {
        // The driver can wait across contexts, but does not say what happens if the other faults.
        Arc::ptr_eq(&self.context, &other.context)
    }

    fn follow(&self, event: &CUevent) -> Result {
        // SAFETY: both objects are alive, and the event has been recorded.
        self.context.enter(|cu| unsafe { cu.cuStreamWaitEvent(self.handle, *event, 0) })
    }

    #[inline]
    fn poll(&self, event: Option<&CUevent>) -> Option<Result> {
        // SAFETY: both objects are alive.
        let answer = self.ask(|cu| unsafe {
            let outcome =
                event.map_or_else(|| cu.cuStreamQuery(self.handle), |e| cu.cuEventQuery(*e));
            unless(CUDA_ERROR_NOT_READY, outcome)
        });
        answer.map(|(finished, _)| finished).transpose()
    }

    #[inline]
    fn wait(&self, event: Option<&CUevent>) -> Result {
        // SAFETY: both objects are alive.
        let ((), outcome) = self.ask(|cu| unsafe {
            match event {
                Some(event) => cu.cuEventSynchronize(*event),
                None => cu.cuStreamSynchronize(self.handle),
            }
        })?;
        outcome
    }

    #[inline]
    fn health(&self) -> Result {
        self.context.health()
    }
}

impl Drop for CudaStream {
    fn drop(&mut self) {
        self.context.return_stream(self.handle);
    }
}
