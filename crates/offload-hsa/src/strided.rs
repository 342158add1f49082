//! Copies of rows.

use crate::copier::Transfer;
use crate::copy::End;
use crate::gpu::Gpu;
use crate::runtime::Outcome;
use crate::runtime::ffi::*;
use offload_hal::{Operand, Pitches, Strided};

/// What the runtime wants each address and pitch to be a multiple of.
const ALIGNMENT: usize = 4;

/// A strided copy within one GPU, or between it and host memory that it can reach.
#[derive(Clone, Copy)]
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

    pub(crate) fn count(&self) -> usize {
        self.geometry.rows()
    }

    pub(crate) fn row(&self, agent: hsa_agent_t, index: usize) -> Transfer {
        let [to, from] = self.geometry.offsets(index);
        let (to, from) = ((self.to + to, agent), (self.from + from, agent));
        Transfer { to, from, size: self.geometry.extent[0] }
    }

    /// Gives the runtime all rows at once. Returns false if it refuses that, as it does on a GPU with
    /// no copy engine, and if a pitch is too long.
    ///
    /// # Safety
    ///
    /// The rows, the `count` signals in `list`, and `signal` must stay valid until the copy has finished.
    pub(crate) unsafe fn start(
        &self,
        gpu: &Gpu,
        count: u32,
        list: *const hsa_signal_t,
        signal: hsa_signal_t,
    ) -> Outcome<bool> {
        let Self { to, from, direction, geometry } = *self;
        let pitched = |base: usize, it: Pitches| hsa_pitched_ptr_t {
            base: base as _,
            pitch: it.row,
            slice: it.slice,
        };
        let (destination, source) = (pitched(to, geometry.to), pitched(from, geometry.from));
        let [x, y, z] = geometry.extent.map(|extent| extent as u32);
        let (origin, range) = (hsa_dim3_t { x: 0, y: 0, z: 0 }, hsa_dim3_t { x, y, z });
        // SAFETY: the runtime reads the descriptions, and the caller vouches for the rest.
        let outcome = unsafe {
            gpu.hsa.hsa_amd_memory_async_copy_rect(
                &destination,
                &origin,
                &source,
                &origin,
                &range,
                gpu.facts.agent,
                direction,
                count,
                list,
                signal,
            )
        };
        let refusals = [HSA_STATUS_ERROR_INVALID_ARGUMENT, HSA_STATUS_ERROR_OUT_OF_RESOURCES];
        match outcome {
            Err(failure) if refusals.contains(&failure.status) => Ok(false),
            outcome => outcome.map(|()| true),
        }
    }
}
