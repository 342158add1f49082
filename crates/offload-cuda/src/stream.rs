//! A CUDA stream, in the shape that `offload_gpu::Queue` drives.

use crate::context::Context;
use crate::copy::{Transfer, issue_fill_step};
use crate::driver::ffi::*;
use crate::driver::{Driver, Outcome, unless};
use crate::kernel::{CudaKernel, Launch};
use crate::pin::PinTable;
use offload_gpu::{FillPlan, FillStep, Stream, Timing};
use offload_hal::{Kernel, Operand, Result, Shape, error};
use std::any::Any;
use std::sync::Arc;

/// A stream on loan from its context. It must be idle when it is dropped.
pub(crate) struct CudaStream {
    context: Arc<Context>,
    pins: Arc<PinTable>,
    handle: CUstream,
}

pub(crate) enum Work {
    Launch(Launch),
    Copy(Transfer),
    Fill { address: usize, plan: FillPlan },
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
    unsafe fn issue_copy(&self, cu: &Driver, copy: &Transfer) -> Outcome {
        // SAFETY: the caller's guarantee covers the copy and each part of it.
        let issue = |copy: &Transfer| unsafe { copy.issue(cu, self.handle) };
        issue(copy).or_else(|failure| {
            // The driver refuses a range that runs out of a registration. That is too rare to
            // look for before every copy.
            match (failure.status, copy.split(&self.pins)) {
                (CUDA_ERROR_INVALID_VALUE, parts) if parts.len() > 1 => {
                    parts.iter().try_for_each(issue)
                }
                _ => Err(failure),
            }
        })
    }

    /// # Safety
    ///
    /// As for [`issue_fill_step`].
    unsafe fn issue_fill(&self, address: usize, plan: &FillPlan, pattern: &[u8]) -> Result {
        plan.run(pattern, |step| {
            // SAFETY: the caller vouches for the range, and the pattern is waited for below.
            self.context.enter(|cu| unsafe { issue_fill_step(cu, self.handle, address, step) })?;
            if matches!(step, FillStep::Upload(_)) { self.wait(None) } else { Ok(()) }
        })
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
        let (copy, timing) = Transfer::plan(&self.context, to, from, size)?;
        Ok((Work::Copy(copy), timing))
    }

    fn fill(&self, to: Operand<'_>, pattern: &[u8], size: usize) -> (Work, Timing) {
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
                Work::Copy(copy) => self.context.enter(|cu| self.issue_copy(cu, copy)),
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
