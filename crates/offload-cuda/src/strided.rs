//! Copies of rows.

use crate::copy::{Route, Transfer};
use crate::driver::ffi::*;
use crate::driver::{Driver, Outcome, zeroed};
use offload_hal::{Pitches, Strided};

/// A strided copy within one device, or between it and the host.
pub(crate) struct Rows {
    pub(crate) first: Transfer,
    pub(crate) geometry: Strided,
}

impl Rows {
    /// Makes one call, or one for each slice if those are not a whole number of rows apart.
    ///
    /// # Safety
    ///
    /// The rows must stay valid until the copy has finished.
    pub(crate) unsafe fn issue(&self, cu: &Driver, stream: CUstream) -> Outcome {
        let Strided { extent: [width, rows, slices], to, from } = self.geometry;
        let is_whole = |pitches: Pitches| pitches.slice.is_multiple_of(pitches.row);
        let depth = if is_whole(to) && is_whole(from) { slices } else { 1 };
        let height = |pitches: Pitches| if depth > 1 { pitches.slice / pitches.row } else { rows };
        let kind = |is_host| if is_host { CU_MEMORYTYPE_HOST } else { CU_MEMORYTYPE_DEVICE };
        (0..slices).step_by(depth).try_for_each(|slice| {
            let start = self.row(slice * rows);
            // The driver reads whichever of the two addresses the memory's type calls for.
            let copy = CUDA_MEMCPY3D {
                srcMemoryType: kind(matches!(start.route, Route::Upload)),
                srcHost: start.from as _,
                srcDevice: start.from as _,
                srcPitch: from.row,
                srcHeight: height(from),
                dstMemoryType: kind(matches!(start.route, Route::Download)),
                dstHost: start.to as _,
                dstDevice: start.to as _,
                dstPitch: to.row,
                dstHeight: height(to),
                WidthInBytes: width,
                Height: rows,
                Depth: depth,
                ..zeroed()
            };
            // SAFETY: the driver reads the description, and the caller vouches for the rows.
            unsafe { cu.cuMemcpy3DAsync_v2(&copy, stream) }
        })
    }

    pub(crate) fn row(&self, index: usize) -> Transfer {
        let [to, from] = self.geometry.offsets(index);
        Transfer { to: self.first.to + to, from: self.first.from + from, ..self.first }
    }
}
