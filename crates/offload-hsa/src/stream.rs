//! A track, in the shape that `offload_gpu::Queue` drives.

use crate::copy::{self, BRIEF_BYTES, End, Span};
use crate::gpu::{Gpu, NAP};
use crate::kernel::{HsaKernel, Launch};
use crate::track::{Point, Track, Transfer};
use offload_gpu::{Stream, Timing, fill_host};
use offload_hal::{Kernel, Operand, Result, Shape, error};
use offload_sync::Spin;
use std::any::Any;
use std::sync::Arc;

pub(crate) struct HsaStream {
    pub(crate) track: Track,
}

pub(crate) enum Work {
    Launch(Launch),
    Copy(Transfer),
    /// From pageable memory, in one staging block.
    BriefUpload(Span),
    Upload(Span),
    Download(Span),
    Shift(Span),
    HostCopy(Span),
    Fill {
        address: usize,
        size: usize,
    },
    HostFill {
        address: usize,
        size: usize,
    },
}

impl HsaStream {
    pub(crate) fn new(gpu: &Arc<Gpu>) -> Self {
        Self { track: Track::new(gpu) }
    }

    /// Repeats an attempt until it finds room, or the GPU has faulted and never will have any.
    pub(crate) fn insist(&self, mut attempt: impl FnMut() -> Result<bool>) -> Result {
        let (gpu, mut spin) = (&self.track.gpu, Spin::eager());
        while !gpu.health().and_then(|()| attempt())? {
            if !spin.pause() {
                gpu.patrol();
                std::thread::sleep(NAP);
            }
        }
        Ok(())
    }

    /// Returns false, with no part of the work issued, if there is no room for it.
    ///
    /// # Safety
    ///
    /// As for [`Stream::issue`].
    #[inline]
    unsafe fn attempt(&self, work: &Work, bytes: &[u8]) -> Result<bool> {
        // SAFETY: the caller keeps the memory and the program alive.
        unsafe {
            match *work {
                Work::Launch(ref launch) => return self.track.dispatch(launch, bytes),
                _ if !self.track.has_room() => return Ok(false),
                Work::Copy(transfer) => return self.track.copy(transfer, None),
                Work::BriefUpload(span) => return self.upload_brief(span),
                Work::Fill { address, size } => return self.fill_device(address, bytes, size),
                Work::Upload(span) => self.upload(span)?,
                Work::Download(span) => self.download(span)?,
                Work::Shift(span) => self.shift(span)?,
                Work::HostCopy(span) => span.copy_on_host(),
                Work::HostFill { address, size } => fill_host(address as *mut u8, bytes, size),
            }
        }
        Ok(true)
    }
}

impl Stream for HsaStream {
    type Work = Work;
    type Marker = Point;

    #[inline]
    fn copy(&self, to: Operand<'_>, from: Operand<'_>, size: usize) -> Result<(Work, Timing)> {
        copy::plan(self.track.gpu.facts.agent, &to, &from, size)
            .ok_or_else(|| error!(Unsupported, "this GPU cannot copy between these operands"))
    }

    fn fill(&self, to: Operand<'_>, pattern: &[u8], size: usize) -> (Work, Timing) {
        let address = to.address;
        if End::of(&to, self.track.gpu.facts.agent).is_host() {
            return (Work::HostFill { address, size }, Timing::Blocking);
        }
        let timing = if pattern.len() > BRIEF_BYTES { Timing::Blocking } else { Timing::Queued };
        (Work::Fill { address, size }, timing)
    }

    #[inline]
    fn launch(&self, kernel: &dyn Kernel, shape: Shape) -> Result<Work> {
        match (kernel as &dyn Any).downcast_ref::<HsaKernel>() {
            Some(kernel) => kernel.prepare(shape).map(Work::Launch),
            None => Err(error!(InvalidDevice, "the kernel was not loaded on an AMD GPU")),
        }
    }

    unsafe fn issue(&self, work: &Work, bytes: &[u8]) -> Result {
        // SAFETY: the caller gives the same guarantee.
        self.insist(|| unsafe { self.attempt(work, bytes) })
    }

    #[inline]
    unsafe fn try_issue(&self, work: &Work, bytes: &[u8]) -> Option<Result> {
        // SAFETY: the caller gives the same guarantee.
        unsafe { self.attempt(work, bytes) }.map(|is_issued| is_issued.then_some(())).transpose()
    }

    fn mark(&self) -> Result<Point> {
        Ok(self.track.end())
    }

    fn recycle(&self, _: Point) {}

    fn can_follow(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.track.gpu, &other.track.gpu)
    }

    fn follow(&self, point: &Point) -> Result {
        self.track.follow(point);
        Ok(())
    }

    fn poll(&self, point: Option<&Point>) -> Option<Result> {
        let gpu = &self.track.gpu;
        point.map_or_else(|| gpu.poll(&self.track.end()), |point| gpu.poll(point))
    }

    fn wait(&self, point: Option<&Point>) -> Result {
        point.map_or_else(|| self.track.finish(), |point| self.track.gpu.wait(point))
    }

    #[inline]
    fn health(&self) -> Result {
        self.track.gpu.health()
    }
}
