//! Copies of rows.

use crate::copy::End;
use crate::runtime::Runtime;
use crate::runtime::ffi::*;
use crate::stream::HsaStream;
use crate::track::Transfer;
use offload_hal::{Operand, Pitches, Result, Strided};

/// What the runtime wants each address and pitch to be a multiple of.
const ALIGNMENT: usize = 4;

/// A strided copy within one GPU, or between it and host memory that it can reach.
pub(crate) struct Rows {
    to: usize,
    from: usize,
    direction: hsa_amd_copy_direction_t,
    geometry: Strided,
}

impl Rows {
    /// Gives `None` for a copy that the runtime's rules do not allow.
    pub(crate) fn plan(
        own: hsa_agent_t,
        to: &Operand<'_>,
        from: &Operand<'_>,
        &geometry: &Strided,
    ) -> Option<Self> {
        let direction = match (End::of(to, own), End::of(from, own)) {
            (End::Own, End::Own) => hsaDeviceToDevice,
            (End::Own, End::Shared) => hsaHostToDevice,
            (End::Shared, End::Own) => hsaDeviceToHost,
            _ => return None,
        };
        let (to, from) = (to.device_address, from.device_address);
        let is_aligned =
            |address: usize, it: Pitches| (address | it.row | it.slice).is_multiple_of(ALIGNMENT);
        let is_allowed = is_aligned(to, geometry.to)
            && is_aligned(from, geometry.from)
            && geometry.extent.iter().all(|&extent| u32::try_from(extent).is_ok());
        is_allowed.then_some(Self { to, from, direction, geometry })
    }
}

impl HsaStream {
    /// Returns false if there is no room, or if that would be needed for each row and `may_wait` is not
    /// set. The runtime refuses such copies on a GPU with no copy engine, and if a pitch is too long.
    ///
    /// # Safety
    ///
    /// The rows must stay valid until the copy has finished.
    pub(crate) unsafe fn copy_rows(&self, rows: &Rows, may_wait: bool) -> Result<bool> {
        let (gpu, &Rows { to, from, direction, geometry }) = (&self.track.gpu, rows);
        let pitched = |base: usize, it: Pitches| hsa_pitched_ptr_t {
            base: base as _,
            pitch: it.row,
            slice: it.slice,
        };
        let (destination, source) = (pitched(to, geometry.to), pitched(from, geometry.from));
        let [x, y, z] = geometry.extent.map(|extent| extent as u32);
        let (origin, range) = (hsa_dim3_t { x: 0, y: 0, z: 0 }, hsa_dim3_t { x, y, z });
        let agent = gpu.facts.agent;
        // SAFETY: the runtime reads the descriptions, and the caller vouches for the rows.
        let start = |hsa: &Runtime, count, list, signal| unsafe {
            hsa.hsa_amd_memory_async_copy_rect(
                &destination,
                &origin,
                &source,
                &origin,
                &range,
                agent,
                direction,
                count,
                list,
                signal,
            )
        };
        let refusals = [HSA_STATUS_ERROR_INVALID_ARGUMENT, HSA_STATUS_ERROR_OUT_OF_RESOURCES];
        match self.track.add_copy(None, start)? {
            Err(failure) if refusals.contains(&failure.status) => {}
            outcome => return outcome.map_err(|failure| gpu.error(failure)),
        }
        if !may_wait {
            return Ok(false);
        }
        for offsets in (0..geometry.rows()).map(|index| geometry.offsets(index)) {
            let (to, from) = ((to + offsets[0], agent), (from + offsets[1], agent));
            let row = Transfer { to, from, size: geometry.extent[0] };
            // SAFETY: the caller vouches for the row.
            self.insist(|| Ok(self.track.has_room() && unsafe { self.track.copy(row, None) }?))
                // Whoever is told that a command failed may release its memory.
                .inspect_err(|_| drop(self.track.finish()))?;
        }
        Ok(true)
    }
}
