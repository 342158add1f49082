//! Pinning ranges of host memory that may overlap.
//!
//! The driver registers a byte once for the whole process. The core may ask for it again: for
//! another device, or while an earlier pin waits for work to finish. So a pin is a run of counted
//! *pieces*, each of which is one registration, and only the gaps between them are registered anew.

use crate::context::PrimaryContext;
use crate::driver::ffi::*;
use crate::foreign::Pointer;
use offload_gpu::RangeLock;
use offload_hal::{Memory, Result};
use offload_sync::{Mutex, Rank};
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ops::Range;
use std::sync::Arc;

pub(crate) struct PinTable {
    /// Those of all devices, by their first address.
    pieces: Mutex<Pieces>,
    /// The ranges that are being registered or unregistered.
    changing: RangeLock,
}

type Pieces = BTreeMap<usize, Piece>;

struct Piece {
    end: usize,
    pins: usize,
    /// The context that registered it, or `None` if it was pinned by someone else.
    context: Option<Arc<PrimaryContext>>,
}

pub(crate) struct Pin {
    table: Arc<PinTable>,
    /// Every piece that overlaps this counts the pin.
    range: Range<usize>,
}

impl Default for PinTable {
    fn default() -> Self {
        Self { pieces: Mutex::new(Rank::Leaf, Pieces::new()), changing: RangeLock::default() }
    }
}

impl PinTable {
    pub(crate) fn pin(
        self: &Arc<Self>,
        context: &Arc<PrimaryContext>,
        range: Range<usize>,
    ) -> Result<Pin> {
        // On a failure, this is dropped after the lock and undoes what has been pinned so far.
        let mut pin = Pin { table: Arc::clone(self), range: range.start..range.start };
        let _changing = self.changing.lock(range.clone());
        while pin.range.end < range.end {
            let (at, mut pieces) = (pin.range.end, self.pieces.lock());
            let end = match pieces.range_mut(..=at).next_back() {
                Some((_, piece)) if piece.end > at => {
                    piece.pins += 1;
                    piece.end
                }
                _ => {
                    let next = pieces.range(at..range.end).next();
                    let end = next.map_or(range.end, |(&start, _)| start);
                    drop(pieces);
                    let piece = register(context, at..end)?;
                    self.pieces.lock().insert(at, piece);
                    end
                }
            };
            pin.range.end = end.min(range.end);
        }
        Ok(pin)
    }

    /// The range, cut wherever a piece starts or ends.
    pub(crate) fn split(&self, range: Range<usize>) -> Vec<Range<usize>> {
        let pieces = self.pieces.lock();
        let edges = overlapping(&pieces, &range).flat_map(|piece| [piece.start, piece.end]);
        let mut cuts: Vec<_> = edges.filter(|edge| range.contains(edge)).collect();
        cuts.extend([range.start, range.end]);
        cuts.sort_unstable();
        cuts.dedup();
        cuts.windows(2).map(|pair| pair[0]..pair[1]).collect()
    }
}

fn overlapping(pieces: &Pieces, range: &Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let before_end = pieces.range(..range.end).rev().map(|(&start, piece)| start..piece.end);
    before_end.take_while(|piece| piece.end > range.start)
}

fn register(context: &Arc<PrimaryContext>, range: Range<usize>) -> Result<Piece> {
    let flags = CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP;
    let is_ours = context.enter(|cu| {
        // SAFETY: the driver checks that the range is mapped, and changes none of its bytes.
        let outcome = unsafe { cu.cuMemHostRegister_v2(range.start as _, range.len(), flags) };
        let is_pinned_already = |found: Pointer| {
            found.memory_type == CU_MEMORYTYPE_HOST && found.range.end >= range.end
        };
        match outcome {
            Err(_) if Pointer::query(cu, range.start).is_ok_and(is_pinned_already) => Ok(false),
            outcome => outcome.map(|()| true),
        }
    })?;
    Ok(Piece { end: range.end, pins: 1, context: is_ours.then(|| Arc::clone(context)) })
}

impl Memory for Pin {
    fn address(&self) -> usize {
        self.range.start
    }
}

impl Drop for Pin {
    fn drop(&mut self) {
        if self.range.is_empty() {
            return;
        }
        let own: Vec<_> = overlapping(&self.table.pieces.lock(), &self.range).collect();
        let (Some(last), Some(first)) = (own.first(), own.last()) else { return };
        let _changing = self.table.changing.lock(first.start..last.end);
        for start in own.iter().map(|piece| piece.start) {
            let mut pieces = self.table.pieces.lock();
            let Some(mut piece) = pieces.remove(&start) else { continue };
            piece.pins -= 1;
            if piece.pins > 0 {
                pieces.insert(start, piece);
            } else if let Some(context) = piece.context {
                drop(pieces);
                // SAFETY: this is the start of our own registration, which no work uses any more.
                context.release(|cu| unsafe { cu.cuMemHostUnregister(start as *mut c_void) });
            }
        }
    }
}
