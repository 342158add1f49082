//! A track, in the shape that `offload_gpu::Queue` drives.

use crate::copier::{Copier, Request, Transfer};
use crate::copy::{self, BRIEF_BYTES, End, Span};
use crate::gpu::{Gpu, NAP};
use crate::kernel::{HsaKernel, Launch};
use crate::memory::migrate;
use crate::runtime::ffi::*;
use crate::signal::{Engine, Ticket};
use crate::strided::Rows;
use crate::track::{Point, Track};
use offload_gpu::{Stream, Timing, fill_host};
use offload_hal::{Kernel, Operand, Result, Shape, Strided, error};
use offload_sync::{Mutex, Rank, Spin};
use std::any::Any;
use std::sync::Arc;

pub(crate) struct HsaStream {
    pub(crate) track: Track,
    pub(crate) copier: Arc<Copier>,
    joins: Arc<Joins>,
}

/// The tracks that each hold one barrier, which stands for a point of several signals. They are kept
/// for the whole device, because dropping one waits for it.
pub(crate) struct Joins(Mutex<Vec<Track>>);

impl Default for Joins {
    fn default() -> Self {
        Self(Mutex::new(Rank::Event, Vec::new()))
    }
}

impl Joins {
    fn keep(&self, track: Track) {
        let mut tracks = self.0.lock();
        tracks.retain(|track| !track.end().iter().all(|ticket| ticket.has_finished()));
        tracks.push(track);
    }
}

pub(crate) enum Work {
    Launch(Launch),
    Copy(Transfer),
    Rows(Box<Rows>),
    Prefetch {
        address: usize,
        size: usize,
        to_host: bool,
    },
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
    pub(crate) fn new(gpu: &Arc<Gpu>, copier: Arc<Copier>, joins: Arc<Joins>) -> Self {
        Self { track: Track::new(gpu), copier, joins }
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

    /// For a ring that is full, which it stays if a copy has failed.
    fn look_for_fault<T>(&self) -> Option<Result<T>> {
        self.track.gpu.patrol();
        self.health().err().map(Err)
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
                Work::Copy(transfer) => return self.add_copy(transfer, None),
                Work::Rows(ref rows) => {
                    return self.track.copy(&self.copier, Request::Rectangle(**rows), None);
                }
                Work::BriefUpload(span) => return self.upload_brief(span),
                Work::Fill { address, size } => return self.fill_device(address, bytes, size),
                Work::Upload(span) => self.upload(span)?,
                Work::Download(span) => self.download(span)?,
                Work::Shift(span) => self.shift(span)?,
                Work::Prefetch { address, size, to_host } => {
                    migrate(&self.track.gpu, address, size, to_host)
                }
                Work::HostCopy(span) => span.copy_on_host(),
                Work::HostFill { address, size } => fill_host(address as *mut u8, bytes, size),
            }
        }
        Ok(true)
    }
}

/// Turns "there was no room" into `None`.
#[inline]
fn if_done(attempt: Result<bool>) -> Option<Result> {
    attempt.map(|is_done| is_done.then_some(())).transpose()
}

impl Stream for HsaStream {
    type Work = Work;
    type Marker = Point;

    #[inline]
    fn copy(&self, to: Operand<'_>, from: Operand<'_>, size: usize) -> Result<(Work, Timing)> {
        copy::plan(self.track.gpu.facts.agent, &to, &from, size)
            .ok_or_else(|| error!(Unsupported, "this GPU cannot copy between these operands"))
    }

    fn copy_strided(
        &self,
        to: Operand<'_>,
        from: Operand<'_>,
        geometry: &Strided,
    ) -> Result<(Work, Timing)> {
        let rows = Rows::plan(self.track.gpu.facts.agent, &to, &from, geometry)
            .ok_or_else(|| error!(Unsupported, "this GPU cannot copy these rows at once"))?;
        Ok((Work::Rows(Box::new(rows)), Timing::Queued))
    }

    fn prefetch(&self, address: usize, size: usize, to_host: bool) -> (Work, Timing) {
        (Work::Prefetch { address, size, to_host }, Timing::Blocking)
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
        if_done(unsafe { self.attempt(work, bytes) })
    }

    fn mark(&self, is_timed: bool) -> Option<Result<Point>> {
        if !is_timed {
            return Some(self.flush()?.map(|()| self.track.end()));
        }
        let stamp = self.health().and_then(|()| self.track.stamp()).transpose();
        stamp.or_else(|| self.look_for_fault())
    }

    /// A point has several signals right after a wait for an event, and none before any work.
    fn native_marker(&self, point: &Point) -> Option<usize> {
        if let [ticket] = &point[..] { Some(ticket.signal.handle as usize) } else { None }
    }

    fn stand_in(&self, point: Option<&Point>) -> Result<Point> {
        let gpu = &self.track.gpu;
        let Some(point) = point.filter(|point| gpu.poll(point).is_none()) else {
            return Ok(vec![Ticket::new(gpu, Engine::Ring)?]);
        };
        let (track, mut joined) = (Track::new(gpu), None);
        track.follow(point);
        let outcome =
            self.insist(|| track.stamp().map(|end| joined = end).map(|()| joined.is_some()));
        self.joins.keep(track);
        outcome.map(|()| joined.unwrap_or_default())
    }

    fn reading(&self, point: &Point) -> Result<u64> {
        let gpu = &self.track.gpu;
        let [ticket] = &point[..] else {
            return Err(error!(InvalidArgument, "the event is not for profiling"));
        };
        let mut times = hsa_amd_profiling_dispatch_time_t { start: 0, end: 0 };
        // SAFETY: the runtime writes the two times, and the point keeps the signal from being reused.
        unsafe {
            gpu.hsa.hsa_amd_profiling_get_dispatch_time(gpu.facts.agent, ticket.signal, &mut times)
        }
        .map_err(|failure| gpu.error(failure))?;
        Ok(times.end)
    }

    fn expose(&self) -> Result<usize> {
        self.track.expose()
    }

    fn flush(&self) -> Option<Result> {
        if_done(self.health().and_then(|()| self.track.seal())).or_else(|| self.look_for_fault())
    }

    fn close(&self) {
        self.track.close();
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
        match point {
            Some(point) => gpu.poll(point),
            None if gpu.health().is_err() || self.track.catch_up() == Ok(true) => {
                gpu.poll(&self.track.end())
            }
            None => {
                gpu.patrol();
                None
            }
        }
    }

    fn wait(&self, point: Option<&Point>) -> Result {
        match point {
            Some(point) => self.track.gpu.wait(point),
            None => self.insist(|| self.track.catch_up()).and(self.track.finish()),
        }
    }

    #[inline]
    fn health(&self) -> Result {
        self.track.gpu.health()
    }
}
