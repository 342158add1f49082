//! Copies of rows.

use super::device::MAX_PITCH;
use crate::call::{Call, entries};
use crate::engine::Action;
use crate::status::*;
use crate::world::Id;

const HOST: u32 = 1;
const DEVICE: u32 = 2;

/// One half of `CUDA_MEMCPY3D`.
#[repr(C)]
struct Side {
    origin: [usize; 3],
    level: usize,
    kind: u32,
    host: usize,
    device: usize,
    array: usize,
    reserved: usize,
    pitch: usize,
    height: usize,
}

#[repr(C)]
struct Description {
    from: Side,
    to: Side,
    extent: [usize; 3],
}

impl Side {
    fn row(&self, row: usize, slice: usize) -> usize {
        let start = if self.kind == HOST { self.host } else { self.device };
        let [x, y, z] = self.origin;
        start + ((z + slice) * self.height + y + row) * self.pitch + x
    }
}

impl Call {
    /// The start of the region that holds all of a side's rows, or `None` if they are pageable.
    fn check_side(
        &mut self,
        side: &Side,
        [width, rows, slices]: [usize; 3],
    ) -> Result<Option<usize>> {
        let (device, [x, y, _]) = (self.device()?, side.origin);
        self.require([HOST, DEVICE].contains(&side.kind), "the memory's type is not simulated")?;
        self.require(side.level == 0 && side.reserved == 0, "a reserved field is set")?;
        self.require((x + width..=MAX_PITCH).contains(&side.pitch), "a pitch is out of range")?;
        self.require(side.height >= y + rows, "the slices overlap")?;
        let start = side.row(0, 0);
        let size = side.row(rows - 1, slices - 1) + width - start;
        match side.kind {
            HOST => self.host_range(start, size),
            _ => self.range_on(device, start, size).map(Some),
        }
    }
}

entries! {
    fn cuMemcpy3DAsync_v2(call, description: Option<&Description>, stream: Id) {
        let stream = call.stream(stream)?;
        call.require(description.is_some(), "the description is null")?;
        let Some(Description { from, to, extent }) = description.filter(|it| !it.extent.contains(&0))
        else {
            return Ok(());
        };
        call.require(from.kind == DEVICE || to.kind == DEVICE, "both sides are the host's")?;
        let (regions, [size, height, depth]) =
            ([call.check_side(to, *extent)?, call.check_side(from, *extent)?], *extent);
        let places = (0..depth).flat_map(|slice| (0..height).map(move |row| (row, slice)));
        let mut rows: Vec<_> = places.map(|(y, z)| [to.row(y, z), from.row(y, z)]).collect();
        // Not a finding: the ranges are the program's choice. The driver would garble the bytes.
        if sim_kit::rows_overlap(&rows, size) {
            return Err(INVALID_VALUE);
        }

        // Pageable memory is treated as it is by a plain copy.
        let (is_eager, mut staged) = (regions.contains(&None) && call.is_eager(), Vec::new());
        if is_eager && from.kind == HOST {
            staged.reserve_exact(rows.len() * size);
            for [_, from] in &mut rows {
                // SAFETY: the caller passes readable rows.
                let bytes = unsafe { std::slice::from_raw_parts(*from as *const u8, size) };
                *from = staged.as_ptr() as usize + staged.len();
                staged.extend_from_slice(bytes);
            }
        }
        let (before, uses) = (call.end_of(stream), regions.into_iter().flatten().collect());
        let after = call.submit(stream, uses, Action::Rows { rows, size, _staged: staged })?;
        if is_eager { call.wait_for(if from.kind == HOST { before } else { after }) } else { Ok(()) }
    } unchecked {}
}
