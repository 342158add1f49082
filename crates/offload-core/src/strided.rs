//! Copies of rows that lie apart.

use crate::device::Device;
use crate::operand::{Claim, Operand};
use crate::transfer::{copier, copy_now};
use crate::{Handle, Runtime};
use offload_hal::{Command, Pitches, Result, Strided, error};

/// The most rows that become a command each. A queue that defers commands needs memory for each.
const MAX_SEPARATE_ROWS: usize = 1024;

impl Runtime {
    /// Copies rows between two addresses, in `queue` or, if that is null, before returning. The
    /// geometry is as the caller gave it.
    ///
    /// # Safety
    ///
    /// An operand that the library did not allocate must stay valid until the copy has finished.
    pub unsafe fn copy_strided(
        &self,
        queue: Handle,
        [to, from]: [usize; 2],
        mut geometry: Strided,
    ) -> Result {
        let queue = self.optional_queue(queue)?;
        let extent = geometry.extent;
        if extent.contains(&0) {
            return Ok(());
        }
        let to_span = settle(&mut geometry.to, extent, ["DstRowPitch", "DstSlicePitch"])?;
        let from_span = settle(&mut geometry.from, extent, ["SrcRowPitch", "SrcSlicePitch"])?;
        let [to, from] =
            self.resolve_copy((to, Claim::Any, to_span), (from, Claim::Any, from_span))?;
        let (geometry, operands) = (merged(geometry), [&to, &from]);
        let Some(queue) = queue else {
            // SAFETY: `to` and `from` keep their regions, and the caller vouches for other memory.
            return unsafe { copy_rows_now(operands, &geometry) };
        };
        // SAFETY: the regions are told of it, and the caller vouches for other memory.
        let submit = |command: Command<'_>| unsafe {
            queue.tracked.submit(command, |it| operands.iter().for_each(|end| end.used_by(it)))
        };
        let (device, destination, source) = (&queue.device, to.at(0), from.at(0));
        if device.backend.can_copy(&destination, &source)
            && (geometry.rows() <= MAX_SEPARATE_ROWS
                || device.backend.can_copy_strided(&destination, &source, &geometry))
        {
            return commands(device, operands, &geometry, submit);
        }
        let operands = operands.map(Operand::for_later);
        // SAFETY: the operands stay valid until this command has finished.
        submit(Command::Call(Box::new(move || unsafe {
            copy_rows_now(operands.each_ref(), &geometry)
        })))
    }
}

/// Checks one operand's pitches and reoperands those that are ignored. Gives the bytes that it spans.
fn settle(pitches: &mut Pitches, extent: [usize; 3], names: [&'static str; 2]) -> Result<usize> {
    let (mut span, mut least) = (extent[0], extent[0]);
    let steps =
        [(&mut pitches.row, extent[1], names[0]), (&mut pitches.slice, extent[2], names[1])];
    for (pitch, count, name) in steps {
        if count == 1 {
            *pitch = least;
        } else if *pitch < span {
            let error =
                error!(InvalidSize, "is {pitch}; expected at least {span}, which it steps over");
            return Err(error.about(name));
        }
        // A span that saturates is refused with its address.
        span = pitch.saturating_mul(count - 1).saturating_add(span);
        least = pitch.saturating_mul(count);
    }
    Ok(span)
}

/// The same bytes in fewer, longer rows, where rows or slices touch in both operands.
fn merged(geometry: Strided) -> Strided {
    let Strided { extent: [mut bytes, mut rows, mut slices], mut to, mut from } = geometry;
    if to.row == bytes && from.row == bytes {
        (bytes, rows) = (bytes * rows, 1);
    }
    let is_even = |pitches: Pitches| pitches.row.checked_mul(rows) == Some(pitches.slice);
    if rows == 1 {
        (rows, slices, to.row, from.row) = (slices, 1, to.slice, from.slice);
    } else if is_even(to) && is_even(from) {
        (rows, slices) = (rows * slices, 1);
    }
    if to.row == bytes && from.row == bytes {
        (bytes, rows) = (bytes * rows, 1);
    }
    for pitches in [&mut to, &mut from] {
        pitches.row = if rows == 1 { bytes } else { pitches.row };
        pitches.slice = if slices == 1 { pitches.row.saturating_mul(rows) } else { pitches.slice };
    }
    Strided { extent: [bytes, rows, slices], to, from }
}

/// Has `run` take the commands with which a device that can copy between the operands does so.
fn commands(
    device: &Device,
    [to, from]: [&Operand<'_>; 2],
    geometry: &Strided,
    run: impl Fn(Command<'_>) -> Result,
) -> Result {
    let (destination, source, size) = (to.at(0), from.at(0), geometry.extent[0]);
    if geometry.rows() > 1 && device.backend.can_copy_strided(&destination, &source, geometry) {
        return run(Command::CopyStrided { destination, source, geometry });
    }
    (0..geometry.rows()).map(|row| geometry.offsets(row)).try_for_each(|offsets| {
        let (destination, source) = (to.at(offsets[0]), from.at(offsets[1]));
        run(Command::Copy { destination, source, size })
    })
}

/// # Safety
///
/// Both operands must be valid for all their rows until this returns.
unsafe fn copy_rows_now(operands: [&Operand<'_>; 2], geometry: &Strided) -> Result {
    if let Some(device) = copier(operands) {
        // SAFETY: the caller vouches for the operands.
        return commands(device, operands, geometry, |it| unsafe { device.run_now(it) });
    }
    // SAFETY: as above.
    (0..geometry.rows()).try_for_each(|row| unsafe {
        copy_now(operands, geometry.offsets(row), geometry.extent[0])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn byte_pairs(geometry: &Strided) -> Vec<[usize; 2]> {
        let rows = (0..geometry.rows()).map(|row| geometry.offsets(row));
        rows.flat_map(|[to, from]| (0..geometry.extent[0]).map(move |x| [to + x, from + x]))
            .collect()
    }

    #[test]
    fn merging_moves_the_same_bytes() {
        let layouts = || (0..15).flat_map(|slice| (0..5).map(move |row| Pitches { row, slice }));
        for extent in (0..27).map(|n| [1 + n % 3, 1 + n / 3 % 3, 1 + n / 9]) {
            let settled = |mut it| settle(&mut it, extent, [""; 2]).ok().map(|_| it);
            for to in layouts().filter_map(settled) {
                for from in layouts().filter_map(settled) {
                    let given = Strided { extent, to, from };
                    assert_eq!(byte_pairs(&merged(given)), byte_pairs(&given), "{given:?}");
                }
            }
        }
    }

    #[test]
    fn a_dense_box_is_one_row() {
        let dense = Pitches { row: 4, slice: 12 };
        assert_eq!(
            merged(Strided { extent: [4, 3, 2], to: dense, from: dense }).extent,
            [24, 1, 1]
        );
    }
}
