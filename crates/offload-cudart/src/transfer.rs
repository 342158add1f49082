//! Copies and fills, and when the call of each may return.
//!
//! | Memory | Plain call | `Async` call |
//! | --- | --- | --- |
//! | device memory alone | at once | at once |
//! | also pinned or managed memory | when it has run | at once |
//! | from pageable memory | when it has run | when the source has been read |
//! | to pageable memory, or host to host | when it has run | when it has run |

use crate::api::types::cudaError::*;
use crate::api::types::cudaMemcpyKind::{self, *};
use crate::api::types::cudaStream_t;
use crate::status::{Result, choice};
use crate::stream::Stream;
use offload_client::{Pitched, Queue, address_info};
use offload_sys::*;
use std::mem::MaybeUninit;
use std::sync::Arc;

/// An `Async` upload of up to this much pageable memory is staged, as NVIDIA's driver does it.
const STAGED_BYTES: usize = 64 << 10;

/// The stream of an `Async` call, or `None` for a plain one.
pub type Mode = Option<cudaStream_t>;

/// The bytes in a row, the rows in a slice, and the slices.
pub type Extent = [usize; 3];

pub fn line(address: usize) -> Pitched {
    Pitched(address, [0; 2])
}

pub fn direction(kind: MaybeUninit<cudaMemcpyKind>) -> Result<cudaMemcpyKind> {
    choice(kind, cudaMemcpyKind::from_repr, "kind")
        .map_err(|failure| failure.if_invalid(cudaErrorInvalidMemcpyDirection))
}

fn stream_of(mode: Mode) -> Result<Arc<Stream>> {
    Stream::get(mode.unwrap_or_default())
}

fn check_pitch(Pitched(_, [pitch, _]): Pitched, [width, rows, _]: Extent, name: &str) -> Result {
    require!(
        rows == 1 || pitch >= width,
        cudaErrorInvalidPitchValue,
        "the pitch of {name} is {pitch}; expected at least the width, {width}"
    );
    Ok(())
}

/// What an operand is in. Pageable memory cannot be what the call says is a device's, as on a GPU.
fn kind_of(address: usize, is_on_device: bool, name: &str) -> Result<olx_address_kind_t> {
    let kind = address_info(address)?.Kind;
    require!(address != 0, cudaErrorInvalidValue, "{name} is null; expected a pointer");
    require!(
        !is_on_device || kind != OLX_ADDRESS_KIND_UNKNOWN,
        cudaErrorInvalidValue,
        "{name} is {address:#x}, which is the host's or was freed; expected a device's memory"
    );
    Ok(kind)
}

/// # Safety
///
/// Operands in pageable memory must be valid, and the others must stay so until the copy has run.
pub unsafe fn copy(
    to: Pitched,
    from: Pitched,
    extent: Extent,
    kind: cudaMemcpyKind,
    mode: Mode,
) -> Result {
    let stream = stream_of(mode)?;
    if extent.contains(&0) {
        return Ok(());
    }
    check_pitch(to, extent, "dst").and(check_pitch(from, extent, "src"))?;
    let ends = [
        kind_of(to.0, matches!(kind, cudaMemcpyHostToDevice | cudaMemcpyDeviceToDevice), "dst")?,
        kind_of(from.0, matches!(kind, cudaMemcpyDeviceToHost | cudaMemcpyDeviceToDevice), "src")?,
    ];
    // SAFETY: liboffload checks the memory that it knows, and the caller vouches for the rest.
    let add = |queue: Queue, to: Pitched, from: Pitched| unsafe {
        match extent {
            [size, 1, 1] => queue.copy(to.0, from.0, size),
            _ => queue.copy_box(to, from, extent),
        }
    };
    let is_host = |kind| kind == OLX_ADDRESS_KIND_UNKNOWN || kind == OLX_ADDRESS_KIND_PINNED;
    let size = extent.into_iter().fold(1, usize::saturating_mul);
    let must_wait = match (mode, ends) {
        (None, _) => ends != [OLX_ADDRESS_KIND_DEVICE; 2],
        (_, [OLX_ADDRESS_KIND_UNKNOWN, _]) => true,
        _ if ends.into_iter().all(is_host) => true,
        (_, [_, OLX_ADDRESS_KIND_UNKNOWN]) if size <= STAGED_BYTES => {
            let address = stream.device.handle.allocate(OL_ALLOC_TYPE_HOST, size, 1)?;
            let staged = Pitched(address, [extent[0], extent[0] * extent[1]]);
            let outcome = (add(Queue::NONE, staged, from).map_err(Into::into))
                .and_then(|()| stream.submit(|queue| add(queue, to, staged)));
            // liboffload keeps it until the copy has run.
            return outcome.and(offload_client::free(address).map_err(Into::into));
        }
        (_, [_, source]) => source == OLX_ADDRESS_KIND_UNKNOWN,
    };
    stream.submit(|queue| add(queue, to, from))?;
    if must_wait { stream.wait() } else { Ok(()) }
}

pub fn fill(to: Pitched, value: u8, extent: Extent, mode: Mode) -> Result {
    let stream = stream_of(mode)?;
    if extent.contains(&0) {
        return Ok(());
    }
    check_pitch(to, extent, "devPtr")
        .map_err(|it| failure!(cudaErrorInvalidValue, "{}", it.reason))?;
    let kind = kind_of(to.0, true, "devPtr")?;
    let (Pitched(start, [row_pitch, slice_pitch]), [mut size, mut rows, mut slices]) = (to, extent);
    // Rows with no gap between them are one fill, and so are such slices.
    if rows == 1 || row_pitch == size {
        (size, rows) = (size.saturating_mul(rows), 1);
        if slices == 1 || slice_pitch == size {
            (size, slices) = (size.saturating_mul(slices), 1);
        }
    }
    let offset = |slice: usize, row: usize| {
        slice.saturating_mul(slice_pitch).saturating_add(row.saturating_mul(row_pitch))
    };
    if rows > 1 || slices > 1 {
        let span = offset(slices - 1, rows - 1).saturating_add(size);
        let room = offload_client::allocation(start).map_or(span, |whole| whole.end - start);
        require!(
            span <= room,
            cudaErrorInvalidValue,
            "the rows span {span} bytes; expected at most {room}"
        );
    }
    stream.submit(|queue| {
        let mut rows = (0..slices).flat_map(|slice| (0..rows).map(move |row| (slice, row)));
        // SAFETY: the memory is known to liboffload, which checks each row.
        rows.try_for_each(|(slice, row)| unsafe {
            queue.fill(start.saturating_add(offset(slice, row)), &[value], size)
        })
    })?;
    if mode.is_none() && kind != OLX_ADDRESS_KIND_DEVICE { stream.wait() } else { Ok(()) }
}
