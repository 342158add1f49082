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
use crate::api::types::{
    cudaArray_t, cudaExtent, cudaMemcpy3DParms, cudaPitchedPtr, cudaPos, cudaStream_t,
};
use crate::array::Array;
use crate::device::Device;
use crate::graph::capture;
use crate::graph::operation::Operation;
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

#[derive(Clone, Copy)]
pub struct Transfer {
    pub to: Pitched,
    pub from: Pitched,
    pub extent: Extent,
    pub kind: cudaMemcpyKind,
}

#[derive(Clone, Copy)]
pub struct Fill {
    pub to: Pitched,
    pub extent: Extent,
    /// Its lowest `value_bytes` are repeated.
    pub value: u32,
    pub value_bytes: usize,
}

pub fn line(address: usize) -> Pitched {
    Pitched(address, [0; 2])
}

pub fn direction(kind: MaybeUninit<cudaMemcpyKind>) -> Result<cudaMemcpyKind> {
    choice(kind, cudaMemcpyKind::from_repr, "kind")
        .map_err(|failure| failure.if_invalid(cudaErrorInvalidMemcpyDirection))
}

/// The direction of a copy with a variable or an array, which is `usual` unless both ends are on a device.
pub fn direction_as(
    kind: MaybeUninit<cudaMemcpyKind>,
    usual: cudaMemcpyKind,
) -> Result<cudaMemcpyKind> {
    let kind = direction(kind)?;
    require!(
        [usual, cudaMemcpyDeviceToDevice, cudaMemcpyDefault].contains(&kind),
        cudaErrorInvalidMemcpyDirection,
        "kind is {kind:?}; expected {usual:?}"
    );
    Ok(kind)
}

pub fn slices(whole: cudaPitchedPtr, cudaPos { x, y, z }: cudaPos) -> Pitched {
    let pitches = [whole.pitch, whole.pitch.saturating_mul(whole.ysize)];
    Pitched(offset(pitches, y, z).saturating_add(x).saturating_add(whole.ptr as usize), pitches)
}

fn offset([row_pitch, slice_pitch]: [usize; 2], row: usize, slice: usize) -> usize {
    slice.saturating_mul(slice_pitch).saturating_add(row.saturating_mul(row_pitch))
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

/// Refuses a box that runs past the end of its allocation. liboffload would, but later or after a part of it.
fn check_span(Pitched(start, pitches): Pitched, [width, rows, slices]: Extent) -> Result {
    let span = offset(pitches, rows - 1, slices - 1).saturating_add(width);
    let room = offload_client::allocation(start).map_or(span, |whole| whole.end - start);
    require!(
        span <= room,
        cudaErrorInvalidValue,
        "the rows span {span} bytes; expected at most {room}"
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
/// As for [`Transfer::run`].
#[inline]
pub unsafe fn copy(
    to: Pitched,
    from: Pitched,
    extent: Extent,
    kind: cudaMemcpyKind,
    mode: Mode,
) -> Result {
    // SAFETY: the caller gives the same guarantee.
    unsafe { Transfer { to, from, extent, kind }.run(mode) }
}

impl Transfer {
    pub fn of(p: &cudaMemcpy3DParms) -> Result<Self> {
        let array = |handle: cudaArray_t, memory: cudaPitchedPtr| {
            require!(
                handle.is_null() || memory.ptr.is_null(),
                cudaErrorInvalidValue,
                "an end has both an array and a pointer; expected one of them"
            );
            (!handle.is_null()).then(|| Array::get(handle)).transpose()
        };
        let (to, from) = (array(p.dstArray, p.dstPtr)?, array(p.srcArray, p.srcPtr)?);
        let [to_unit, from_unit] = [to, from].map(|array| array.map(|it| it.format.bytes()));
        require!(
            to_unit.zip(from_unit).is_none_or(|(to, from)| to == from),
            cudaErrorInvalidValue,
            "the arrays have texels of different sizes; expected the same"
        );
        let (unit, cudaExtent { width, height, depth }) =
            (to_unit.or(from_unit).unwrap_or(1), p.extent);
        let extent = [width.saturating_mul(unit), height, depth];
        let start = |array: Option<Array>, memory, at: cudaPos| match array {
            Some(array) => array.part([at.x.saturating_mul(unit), at.y, at.z], extent),
            None => Ok(slices(memory, at)),
        };
        let (to, from) = (start(to, p.dstPtr, p.dstPos)?, start(from, p.srcPtr, p.srcPos)?);
        Ok(Self { to, from, extent, kind: direction(p.kind)? })
    }

    /// Parameters that mean the same.
    pub fn parameters(&self) -> cudaMemcpy3DParms {
        let ([width, height, depth], none) = (self.extent, std::ptr::null_mut());
        let [dstPtr, srcPtr] = [self.to, self.from].map(|Pitched(start, [row, slice])| {
            let pitch = if height == 1 && depth == 1 { row.max(width) } else { row };
            let ysize = if depth == 1 { height } else { slice / pitch.max(1) };
            cudaPitchedPtr { ptr: start as _, pitch, xsize: width, ysize }
        });
        let (corner, kind) = (cudaPos { x: 0, y: 0, z: 0 }, MaybeUninit::new(self.kind));
        let extent = cudaExtent { width, height, depth };
        cudaMemcpy3DParms {
            srcArray: none,
            srcPos: corner,
            srcPtr,
            dstArray: none,
            dstPos: corner,
            dstPtr,
            extent,
            kind,
        }
    }

    /// Gives what its destination and its source are in.
    #[inline]
    fn check(&self) -> Result<[olx_address_kind_t; 2]> {
        let Self { to, from, extent, kind } = *self;
        check_pitch(to, extent, "dst").and(check_pitch(from, extent, "src"))?;
        Ok([
            kind_of(
                to.0,
                matches!(kind, cudaMemcpyHostToDevice | cudaMemcpyDeviceToDevice),
                "dst",
            )?,
            kind_of(
                from.0,
                matches!(kind, cudaMemcpyDeviceToHost | cudaMemcpyDeviceToDevice),
                "src",
            )?,
        ])
    }

    /// A node's copy reads and writes even pageable memory only when it runs.
    pub fn for_node(
        self,
        device: &'static Device,
        parameters: cudaMemcpy3DParms,
    ) -> Result<Operation> {
        if !self.extent.contains(&0) {
            self.check()?;
            check_span(self.to, self.extent).and(check_span(self.from, self.extent))?;
        }
        Ok(Operation::Copy(device, self, Box::new(parameters)))
    }

    /// # Safety
    ///
    /// The operands must stay valid until the copy has run.
    #[inline]
    pub unsafe fn add_to(&self, queue: Queue) -> offload_client::Result {
        // SAFETY: liboffload checks the memory that it knows, and the caller vouches for the rest.
        unsafe {
            match self.extent {
                extent if extent.contains(&0) => Ok(()),
                [size, 1, 1] => queue.copy(self.to.0, self.from.0, size),
                extent => queue.copy_box(self.to, self.from, extent),
            }
        }
    }

    /// # Safety
    ///
    /// Operands in pageable memory must be valid, and the others must stay so until the copy has run.
    pub unsafe fn run(self, mode: Mode) -> Result {
        let (stream, extent) = (stream_of(mode)?, self.extent);
        if extent.contains(&0) {
            return Ok(());
        }
        if mode.is_some() && capture::is_on(&stream) {
            return capture::add(&stream, self.for_node(stream.device, self.parameters())?);
        }
        let ends = self.check()?;
        // SAFETY: this waits for the copy if an operand may not last.
        let add = |queue, transfer: Self| unsafe { transfer.add_to(queue) };
        let is_host = |kind| kind == OLX_ADDRESS_KIND_UNKNOWN || kind == OLX_ADDRESS_KIND_PINNED;
        let size = extent.into_iter().fold(1, usize::saturating_mul);
        let must_wait = match (mode, ends) {
            (None, _) => ends != [OLX_ADDRESS_KIND_DEVICE; 2],
            (_, [OLX_ADDRESS_KIND_UNKNOWN, _]) => true,
            _ if ends.into_iter().all(is_host) => true,
            (_, [_, OLX_ADDRESS_KIND_UNKNOWN]) if size <= STAGED_BYTES => {
                let address = stream.device.handle.allocate(OL_ALLOC_TYPE_HOST, size, 1)?;
                let staged = Pitched(address, [extent[0], extent[0] * extent[1]]);
                let outcome = (add(Queue::NONE, Self { to: staged, ..self }).map_err(Into::into))
                    .and_then(|()| {
                        stream.submit(|queue| add(queue, Self { from: staged, ..self }))
                    });
                // liboffload keeps it until the copy has run.
                return outcome.and(offload_client::free(address).map_err(Into::into));
            }
            (_, [_, source]) => source == OLX_ADDRESS_KIND_UNKNOWN,
        };
        stream.submit(|queue| add(queue, self))?;
        if must_wait { stream.wait() } else { Ok(()) }
    }
}

pub fn fill(to: Pitched, value: u8, extent: Extent, mode: Mode) -> Result {
    let stream = stream_of(mode)?;
    if extent.contains(&0) {
        return Ok(());
    }
    let fill = Fill { to, extent, value: value.into(), value_bytes: 1 };
    if mode.is_some() && capture::is_on(&stream) {
        fill.check().and(check_span(to, extent))?;
        return fill
            .flat_parts()
            .try_for_each(|part| capture::add(&stream, Operation::Fill(stream.device, part)));
    }
    let kind = fill.check()?;
    if extent[1..] != [1, 1] {
        check_span(to, extent)?;
    }
    stream.submit(|queue| fill.add_to(queue))?;
    if mode.is_none() && kind != OLX_ADDRESS_KIND_DEVICE { stream.wait() } else { Ok(()) }
}

impl Fill {
    /// Gives what its memory is in.
    fn check(&self) -> Result<olx_address_kind_t> {
        check_pitch(self.to, self.extent, "devPtr")
            .map_err(|it| failure!(cudaErrorInvalidValue, "{}", it.reason))?;
        kind_of(self.to.0, true, "devPtr")
    }

    /// It must have one slice.
    pub fn for_node(self, device: &'static Device) -> Result<Operation> {
        require!(
            !self.extent.contains(&0),
            cudaErrorInvalidValue,
            "the width or the height is 0; expected at least 1"
        );
        self.check().and(check_span(self.to, self.extent))?;
        Ok(Operation::Fill(device, self))
    }

    /// Fills of one slice each that do the same. Slices with no gap between them are one.
    fn flat_parts(self) -> impl Iterator<Item = Self> {
        let (Pitched(start, pitches), [width, mut rows, mut slices]) = (self.to, self.extent);
        if pitches[1] == pitches[0].saturating_mul(rows) && pitches[0] >= width {
            (rows, slices) = (rows.saturating_mul(slices), 1);
        }
        let to = move |slice| Pitched(start.saturating_add(offset(pitches, 0, slice)), pitches);
        (0..slices).map(move |slice| Self { to: to(slice), extent: [width, rows, 1], ..self })
    }

    pub fn add_to(&self, queue: Queue) -> offload_client::Result {
        let pattern = &self.value.to_le_bytes()[..self.value_bytes];
        self.flat_parts().try_for_each(
            |Self { to: Pitched(start, [pitch, _]), extent: [width, rows, _], .. }| {
                // Rows with no gap between them are one fill.
                let (size, rows) =
                    if pitch == width { (width.saturating_mul(rows), 1) } else { (width, rows) };
                // SAFETY: the memory is known to liboffload, which checks each row.
                (0..rows).try_for_each(|row| unsafe {
                    queue.fill(start.saturating_add(row.saturating_mul(pitch)), pattern, size)
                })
            },
        )
    }
}
