//! Choosing how a copy is made, and making those that pass through staging blocks.

use crate::copier::{Request, Transfer};
use crate::device::HsaDevice;
use crate::runtime::ffi::hsa_agent_t;
use crate::signal::Engine;
use crate::slab::{self, Block};
use crate::stream::{HsaStream, Work};
use offload_gpu::{Timing, fill_host};
use offload_hal::{Location, Operand, Result};
use std::any::Any;
use std::ptr;

/// The most that the submitting thread stages itself. It takes about as long as waking another.
pub(crate) const BRIEF_BYTES: usize = 64 << 10;
/// How much of a longer copy is staged at a time. One piece moves while the host handles the next.
const PIECE_BYTES: usize = slab::LARGEST;

/// An operand, as one GPU sees it.
#[derive(Clone, Copy)]
pub(crate) enum End<'a> {
    Pageable,
    /// Pinned or managed memory, which the host and this GPU can both reach.
    Shared,
    Own,
    /// Device memory of another AMD GPU.
    Peer(&'a HsaDevice),
    /// Device memory of another backend.
    Unreachable,
}

impl<'a> End<'a> {
    #[inline]
    pub(crate) fn of(operand: &Operand<'a>, viewer: hsa_agent_t) -> Self {
        let hsa = |owner: &'a dyn Any| owner.downcast_ref::<HsaDevice>();
        match operand.location {
            Location::Pageable => Self::Pageable,
            Location::Pinned(owner) | Location::Managed(owner) => match hsa(owner) {
                Some(owner) if owner.facts.pools.host.users.contains(&viewer) => Self::Shared,
                _ => Self::Pageable,
            },
            Location::Device(owner) => match hsa(owner) {
                Some(owner) if owner.facts.agent == viewer => Self::Own,
                Some(owner) => Self::Peer(owner),
                None => Self::Unreachable,
            },
        }
    }

    pub(crate) fn is_host(self) -> bool {
        matches!(self, Self::Pageable | Self::Shared)
    }
}

/// Decides how the GPU `own` makes a copy, if it can. Whether a peer's memory is open to it, and
/// its own to the peer, is for the caller to know.
#[inline]
pub(crate) fn plan(
    own: hsa_agent_t,
    to: &Operand<'_>,
    from: &Operand<'_>,
    size: usize,
) -> Option<(Work, Timing)> {
    let direct = |receiver, sender| {
        let (to, from) = ((to.device_address, receiver), (from.device_address, sender));
        (Work::Copy(Transfer { to, from, size }), Timing::Queued)
    };
    let span = Span { to: to.address, from: from.address, size };
    Some(match (End::of(to, own), End::of(from, own)) {
        (End::Own, End::Own) if span.to.abs_diff(span.from) < size => {
            (Work::Shift(span), Timing::Blocking)
        }
        (End::Own, End::Own | End::Shared) | (End::Shared, End::Own) => direct(own, own),
        (End::Own, End::Peer(peer)) => direct(own, peer.facts.agent),
        (End::Peer(peer), End::Own) => direct(peer.facts.agent, own),
        (End::Own, End::Pageable) if size <= BRIEF_BYTES => {
            (Work::BriefUpload(span), Timing::BriefUpload)
        }
        (End::Own, End::Pageable) => (Work::Upload(span), Timing::Blocking),
        // Even a brief one may wait long for its engine, behind the copies of other streams.
        (End::Pageable, End::Own) => (Work::Download(span), Timing::Blocking),
        (a, b) if a.is_host() && b.is_host() => (Work::HostCopy(span), Timing::Blocking),
        _ => return None,
    })
}

/// The two ranges of a copy.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub(crate) to: usize,
    pub(crate) from: usize,
    pub(crate) size: usize,
}

impl Span {
    fn pieces(self) -> impl DoubleEndedIterator<Item = Self> {
        let Self { to, from, size } = self;
        (0..size).step_by(PIECE_BYTES).map(move |at| Self {
            to: to + at,
            from: from + at,
            size: PIECE_BYTES.min(size - at),
        })
    }

    /// # Safety
    ///
    /// Both ranges must be valid host memory.
    pub(crate) unsafe fn copy_on_host(self) {
        // SAFETY: by the caller's guarantee.
        unsafe { ptr::copy(self.from as *const u8, self.to as *mut u8, self.size) };
    }
}

/// Each method needs its ranges to stay valid until the stream's work has finished.
impl HsaStream {
    fn stage(&self, bytes: usize) -> Result<Block> {
        Block::new(&self.track.gpu, Engine::Copy, bytes)
    }

    fn on_own(&self, Span { to, from, size }: Span) -> Transfer {
        let agent = self.track.gpu.facts.agent;
        Transfer { to: (to, agent), from: (from, agent), size }
    }

    /// Adds a copy, and keeps `block` until that has finished. Returns false if there is no room.
    pub(crate) unsafe fn add_copy(&self, transfer: Transfer, block: Option<Block>) -> Result<bool> {
        // SAFETY: the caller vouches for the ranges.
        unsafe { self.track.copy(&self.copier, Request::Linear(transfer), block) }
    }

    /// Adds a copy, waiting for room if need be.
    unsafe fn enqueue(&self, span: Span) -> Result {
        // SAFETY: the caller vouches for the ranges.
        self.insist(|| unsafe { self.add_copy(self.on_own(span), None) })
    }

    /// Runs `steps` with staging blocks, which are kept until all that they added has finished.
    fn with_blocks<const N: usize>(
        &self,
        span: Span,
        steps: impl FnOnce([usize; N]) -> Result,
    ) -> Result {
        let count = span.size.div_ceil(PIECE_BYTES).min(N);
        let blocks = (0..count).map(|_| self.stage(span.size.min(PIECE_BYTES)));
        let blocks = blocks.collect::<Result<Vec<_>>>()?;
        let outcome = steps(std::array::from_fn(|index| blocks[index % count].address));
        outcome.and(self.track.finish())
    }

    /// Reads the source at once. Returns false if there is no room.
    pub(crate) unsafe fn upload_brief(&self, span: Span) -> Result<bool> {
        let block = self.stage(span.size)?;
        // SAFETY: the block has room, and is kept with the copy.
        unsafe {
            Span { to: block.address, ..span }.copy_on_host();
            self.add_copy(self.on_own(Span { from: block.address, ..span }), Some(block))
        }
    }

    pub(crate) unsafe fn upload(&self, span: Span) -> Result {
        self.with_blocks(span, |blocks: [usize; 2]| {
            // SAFETY: the wait in each round frees the block of the next.
            span.pieces().zip(blocks.into_iter().cycle()).try_for_each(|(piece, block)| unsafe {
                Span { to: block, ..piece }.copy_on_host();
                let before = self.track.end();
                self.enqueue(Span { from: block, ..piece })?;
                self.track.gpu.wait(&before)
            })
        })
    }

    pub(crate) unsafe fn download(&self, span: Span) -> Result {
        // SAFETY: a block is read after the wait for its piece, and before it takes another.
        self.with_blocks(span, |blocks: [usize; 2]| unsafe {
            let mut arriving: Option<Span> = None;
            for next in span.pieces().zip(blocks.into_iter().cycle()).map(Some).chain([None]) {
                let before = self.track.end();
                if let Some((piece, block)) = next {
                    self.enqueue(Span { to: block, ..piece })?;
                }
                if let Some(arrived) = arriving {
                    self.track.gpu.wait(&before)?;
                    arrived.copy_on_host();
                }
                arriving = next.map(|(piece, block)| Span { from: block, ..piece });
            }
            Ok(())
        })
    }

    /// Copies between ranges of the GPU that overlap, which the runtime does not allow.
    pub(crate) unsafe fn shift(&self, span: Span) -> Result {
        self.with_blocks(span, |[block]| {
            // SAFETY: the stream orders the uses of the block.
            let mut bounce = |piece| unsafe {
                self.enqueue(Span { to: block, ..piece })?;
                self.enqueue(Span { from: block, ..piece })?;
                self.track.finish()
            };
            // Each piece is read before another overwrites it.
            match span.to < span.from {
                true => span.pieces().try_for_each(&mut bounce),
                false => span.pieces().rev().try_for_each(&mut bounce),
            }
        })
    }

    /// Fills device memory by seeding its start and doubling that. ROCr's own fill blocks, belongs
    /// to no queue and takes only aligned words. Returns false if there is no room.
    pub(crate) unsafe fn fill_device(
        &self,
        to: usize,
        pattern: &[u8],
        size: usize,
    ) -> Result<bool> {
        let mut filled = size.min(BRIEF_BYTES) / pattern.len() * pattern.len();
        // SAFETY: the seed is whole patterns, and every copy stays within the range.
        unsafe {
            if filled == 0 {
                filled = pattern.len();
                self.upload(Span { to, from: pattern.as_ptr() as usize, size: filled })?;
            } else {
                let block = self.stage(filled)?;
                fill_host(block.address as *mut u8, pattern, filled);
                let seed = self.on_own(Span { to, from: block.address, size: filled });
                if !self.add_copy(seed, Some(block))? {
                    return Ok(false);
                }
            }
            while filled < size {
                let more = filled.min(size - filled);
                // Whoever is told that a command failed may release its memory.
                self.enqueue(Span { to: to + filled, from: to, size: more })
                    .inspect_err(|_| drop(self.track.finish()))?;
                filled += more;
            }
        }
        Ok(true)
    }
}
