//! Choosing and making the driver calls for a copy or a fill.

use crate::context::PrimaryContext;
use crate::device::CudaDevice;
use crate::driver::ffi::*;
use crate::driver::{Driver, Outcome};
use crate::pin::PinTable;
use crate::stream::Work;
use crate::strided::Rows;
use offload_gpu::{FillStep, Timing};
use offload_hal::{Error, Location, Operand, Result, Strided, error};
use std::any::Any;

/// The largest copy of pageable memory that the submitting thread makes itself. It takes about as
/// long as waking another thread to make it.
const BRIEF_BYTES: usize = 64 << 10;

/// An operand, as one device sees it.
#[derive(Clone, Copy)]
pub(crate) enum End<'a> {
    Pageable,
    /// Pinned by any CUDA device, and so for all of them.
    Pinned,
    /// Device or managed memory of this device.
    Own,
    /// The same of another CUDA device.
    Peer(&'a CudaDevice),
    /// Device memory of another backend.
    Unreachable,
}

impl<'a> End<'a> {
    pub(crate) fn is_host(self) -> bool {
        matches!(self, Self::Pageable | Self::Pinned)
    }

    #[inline]
    pub(crate) fn of(operand: &Operand<'a>, viewer: CUdevice) -> Self {
        let (Location::Pinned(owner) | Location::Managed(owner) | Location::Device(owner)) =
            operand.location
        else {
            return Self::Pageable;
        };
        match (operand.location, (owner as &dyn Any).downcast_ref::<CudaDevice>()) {
            (Location::Device(_), None) => Self::Unreachable,
            (_, None) => Self::Pageable,
            (Location::Pinned(_), Some(_)) => Self::Pinned,
            (_, Some(owner)) if owner.handle == viewer => Self::Own,
            (_, Some(owner)) => Self::Peer(owner),
        }
    }
}

#[inline]
pub(crate) fn is_possible(to: End<'_>, from: End<'_>) -> bool {
    match (to, from) {
        (End::Unreachable, _) | (_, End::Unreachable) => false,
        (End::Own, _) | (_, End::Own) => true,
        _ => to.is_host() && from.is_host(),
    }
}

/// A copy that the driver can make in one call.
#[derive(Clone, Copy)]
pub(crate) struct Transfer {
    pub(crate) to: usize,
    pub(crate) from: usize,
    pub(crate) size: usize,
    pub(crate) route: Route,
}

#[derive(Clone, Copy)]
pub(crate) enum Route {
    Upload,
    Download,
    Within,
    /// Both contexts outlive the copy, because the memory in them does.
    Between {
        to: CUcontext,
        from: CUcontext,
    },
}

/// Decides how a copy that [`is_possible`] is made.
#[inline]
pub(crate) fn plan(
    context: &PrimaryContext,
    to: Operand<'_>,
    from: Operand<'_>,
    size: usize,
) -> Result<(Work, Timing)> {
    let connect = |peer: &CudaDevice| {
        let peer = peer.context()?;
        context.connect(peer).map(|_| peer.handle)
    };
    let ends = (End::of(&to, context.device), End::of(&from, context.device));
    let (to, from) = (to.address, from.address);
    let (route, timing) = match ends {
        (End::Own, End::Own) if to.abs_diff(from) < size => {
            return Ok((Work::Shift { to, from, size }, Timing::Blocking));
        }
        (End::Own, End::Peer(peer)) => {
            (Route::Between { to: context.handle, from: connect(peer)? }, Timing::Queued)
        }
        (End::Peer(peer), End::Own) => {
            (Route::Between { to: connect(peer)?, from: context.handle }, Timing::Queued)
        }
        // The driver would make this copy at once, perhaps ahead of the stream.
        (a, b) if a.is_host() && b.is_host() => {
            return Ok((Work::HostCopy { to, from, size }, Timing::Blocking));
        }
        _ => local_route(ends, size).ok_or_else(impossible)?,
    };
    Ok((Work::Copy(Transfer { to, from, size, route }), timing))
}

/// The same for a copy of rows that has a [`local_route`].
pub(crate) fn plan_strided(
    device: CUdevice,
    to: Operand<'_>,
    from: Operand<'_>,
    geometry: Strided,
) -> Result<(Work, Timing)> {
    let (ends, size) = ((End::of(&to, device), End::of(&from, device)), geometry.extent[0]);
    let (route, timing) = local_route(ends, size * geometry.rows()).ok_or_else(impossible)?;
    let first = Transfer { to: to.address, from: from.address, size, route };
    Ok((Work::Rows(Box::new(Rows { first, geometry })), timing))
}

/// The way to copy `size` bytes within a device, or between it and the host.
#[inline]
pub(crate) fn local_route(ends: (End<'_>, End<'_>), size: usize) -> Option<(Route, Timing)> {
    let pageable = |brief| if size <= BRIEF_BYTES { brief } else { Timing::Blocking };
    Some(match ends {
        (End::Own, End::Own) => (Route::Within, Timing::Queued),
        (End::Own, End::Pinned) => (Route::Upload, Timing::Queued),
        (End::Pinned, End::Own) => (Route::Download, Timing::Queued),
        (End::Own, End::Pageable) => (Route::Upload, pageable(Timing::BriefUpload)),
        (End::Pageable, End::Own) => (Route::Download, pageable(Timing::BriefDownload)),
        _ => return None,
    })
}

fn impossible() -> Error {
    error!(Unsupported, "this GPU cannot copy between these operands")
}

impl Transfer {
    /// # Safety
    ///
    /// Both ranges must stay valid until the copy has finished.
    #[inline]
    pub(crate) unsafe fn issue(&self, cu: &Driver, stream: CUstream) -> Outcome {
        let Self { to, from, size, route } = *self;
        // SAFETY: the route matches the two kinds of memory, and the caller vouches for the ranges.
        unsafe {
            match route {
                Route::Upload => cu.cuMemcpyHtoDAsync_v2(to as _, from as _, size, stream),
                Route::Download => cu.cuMemcpyDtoHAsync_v2(to as _, from as _, size, stream),
                Route::Within => cu.cuMemcpyDtoDAsync_v2(to as _, from as _, size, stream),
                Route::Between { to: to_context, from: from_context } => {
                    cu.cuMemcpyPeerAsync(to as _, to_context, from as _, from_context, size, stream)
                }
            }
        }
    }

    /// The same copy in parts, none of which crosses the edge of a registration on the host.
    #[cold]
    pub(crate) fn split(&self, pins: &PinTable) -> Vec<Self> {
        let host = match self.route {
            Route::Upload => self.from,
            Route::Download => self.to,
            Route::Within | Route::Between { .. } => return vec![*self],
        };
        let parts = pins.split(host..host + self.size).into_iter().map(|part| {
            let offset = part.start - host;
            Self { to: self.to + offset, from: self.from + offset, size: part.len(), ..*self }
        });
        parts.collect()
    }
}

/// Issues one step of the fill that starts at `start`.
///
/// # Safety
///
/// The range that is being filled must stay valid until the step has finished.
pub(crate) unsafe fn issue_fill_step(
    cu: &Driver,
    stream: CUstream,
    start: usize,
    step: FillStep<'_>,
) -> Outcome {
    let at = |offset| (start + offset) as CUdeviceptr;
    // SAFETY: the plan keeps every step aligned and inside the range, and the caller that valid.
    unsafe {
        match step {
            FillStep::Store { offset, value, stride, count } => {
                let (to, word) = (at(offset), value.iter().rfold(0, |w, &b| w << 8 | u32::from(b)));
                match (value.len(), stride == value.len()) {
                    (1, true) => cu.cuMemsetD8Async(to, word as u8, count, stream),
                    (2, true) => cu.cuMemsetD16Async(to, word as u16, count, stream),
                    (_, true) => cu.cuMemsetD32Async(to, word, count, stream),
                    (1, _) => cu.cuMemsetD2D8Async(to, stride, word as u8, 1, count, stream),
                    (2, _) => cu.cuMemsetD2D16Async(to, stride, word as u16, 1, count, stream),
                    (_, _) => cu.cuMemsetD2D32Async(to, stride, word, 1, count, stream),
                }
            }
            FillStep::Upload(bytes) => {
                cu.cuMemcpyHtoDAsync_v2(at(0), bytes.as_ptr().cast(), bytes.len(), stream)
            }
            FillStep::Repeat { offset, size } => {
                cu.cuMemcpyDtoDAsync_v2(at(offset), at(0), size, stream)
            }
        }
    }
}
