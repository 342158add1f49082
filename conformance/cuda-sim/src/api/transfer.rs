//! Copies and fills.

use crate::call::{Call, entries};
use crate::engine::Action;
use crate::options::{OPTIONS, Pageable};
use crate::status::*;
use crate::world::{Id, Kind, Region};

impl Call {
    /// The region that holds a range which the device is to touch, and where it starts.
    pub fn device_range(&self, address: usize, size: usize) -> Result<(usize, Region)> {
        let found = self.region_at(address);
        found.filter(|(start, region)| size <= start + region.size - address).ok_or_else(|| {
            self.refuse(
                INVALID_VALUE,
                format_args!("no allocation holds {size} bytes at {address:#x}"),
            )
        })
    }

    /// The same, for memory that must be the given device's if it is any one device's.
    pub fn range_on(&self, device: usize, address: usize, size: usize) -> Result<usize> {
        let (start, region) = self.device_range(address, size)?;
        let is_shared = region.kind == Kind::Managed || region.kind.is_on_host();
        self.require(is_shared || region.device == device, "the memory is another context's")?;
        Ok(start)
    }

    /// The start of the region that holds a range of host memory, or `None` if that is pageable.
    pub fn host_range(&self, address: usize, size: usize) -> Result<Option<usize>> {
        let is_host = address != 0 && !self.is_device_address(address);
        self.require(is_host, format_args!("{address:#x} is not host memory"))?;
        match self.region_at(address) {
            // Not a finding: a library cannot know of every registration in the process.
            Some((start, region)) if size > start + region.size - address => Err(INVALID_VALUE),
            found => Ok(found.map(|(start, _)| start)),
        }
    }

    /// Whether this copy of pageable memory is one that is made during the call.
    pub fn is_eager(&mut self) -> bool {
        self.pageable_copies += 1;
        match OPTIONS.pageable {
            Pageable::Eager => true,
            Pageable::Late => false,
            // An odd period, so that programs that copy in pairs meet every combination.
            Pageable::Mixed => self.pageable_copies % 5 < 3,
        }
    }

    /// `stream` is `None` for the form without `Async`.
    fn upload(&mut self, to: usize, from: usize, size: usize, stream: Option<Id>) -> Result {
        let (device, id) = (self.device()?, self.stream(stream.unwrap_or(0))?);
        if size == 0 {
            return Ok(());
        }
        let mut uses = vec![self.range_on(device, to, size)?];
        let pinned = self.host_range(from, size)?;
        uses.extend(pinned);
        if stream.is_some() && (pinned.is_some() || !self.is_eager()) {
            return self.submit(id, uses, Action::Copy { to, from, size }).map(drop);
        }
        // The call may wait for earlier work, and still return before the bytes have landed.
        // SAFETY: the caller passes that many readable bytes.
        let bytes = unsafe { std::slice::from_raw_parts(from as *const u8, size) }.to_vec();
        let before = self.end_of(id);
        let after = self.submit(id, uses, Action::Write { to, bytes })?;
        self.wait_for(if pinned.is_some() { after } else { before })
    }

    fn download(&mut self, to: usize, from: usize, size: usize, stream: Option<Id>) -> Result {
        let (device, id) = (self.device()?, self.stream(stream.unwrap_or(0))?);
        if size == 0 {
            return Ok(());
        }
        let mut uses = vec![self.range_on(device, from, size)?];
        let pinned = self.host_range(to, size)?;
        uses.extend(pinned);
        let after = self.submit(id, uses, Action::Copy { to, from, size })?;
        let blocks = stream.is_none() || (pinned.is_none() && self.is_eager());
        if blocks { self.wait_for(after) } else { Ok(()) }
    }

    fn copy(
        &mut self,
        [to, from]: [usize; 2],
        uses: [usize; 2],
        size: usize,
        stream: Id,
    ) -> Result {
        let stream = self.stream(stream)?;
        // Not a finding: the ranges are the program's choice. The driver would garble the bytes.
        if to.abs_diff(from) < size {
            return Err(INVALID_VALUE);
        }
        self.submit(stream, uses.into(), Action::Copy { to, from, size }).map(drop)
    }

    fn set(&mut self, to: usize, value: &[u8], shape: [usize; 3], stream: Id) -> Result {
        let (device, stream, [columns, rows, pitch]) =
            (self.device()?, self.stream(stream)?, shape);
        self.require(
            (to | pitch).is_multiple_of(value.len()),
            "the address or pitch is misaligned",
        )?;
        if columns == 0 || rows == 0 {
            return Ok(());
        }
        let row_bytes = columns.saturating_mul(value.len());
        self.require(rows == 1 || pitch >= row_bytes, "the rows overlap")?;
        let size = pitch.saturating_mul(rows - 1).saturating_add(row_bytes);
        let uses = vec![self.range_on(device, to, size)?];
        let action = Action::Set { to, value: value.into(), columns, rows, pitch };
        self.submit(stream, uses, action).map(drop)
    }
}

macro_rules! memsets {
    ($($type:ty: $linear:ident $strided:ident,)*) => {$(entries! {
        fn $linear(call, to: usize, value: $type, count: usize, stream: Id) {
            call.set(to, &value.to_le_bytes(), [count, 1, 0], stream)
        } unchecked {}

        fn $strided(call, to: usize, pitch: usize, value: $type, width: usize, rows: usize, stream: Id) {
            call.set(to, &value.to_le_bytes(), [width, rows, pitch], stream)
        } unchecked {}
    })*};
}

memsets! {
    u8: cuMemsetD8Async cuMemsetD2D8Async,
    u16: cuMemsetD16Async cuMemsetD2D16Async,
    u32: cuMemsetD32Async cuMemsetD2D32Async,
}

entries! {
    fn cuMemcpyHtoD_v2(call, to: usize, from: usize, size: usize) {
        call.upload(to, from, size, None)
    } unchecked {}

    fn cuMemcpyHtoDAsync_v2(call, to: usize, from: usize, size: usize, stream: Id) {
        call.upload(to, from, size, Some(stream))
    } unchecked {}

    fn cuMemcpyDtoH_v2(call, to: usize, from: usize, size: usize) {
        call.download(to, from, size, None)
    } unchecked {}

    fn cuMemcpyDtoHAsync_v2(call, to: usize, from: usize, size: usize, stream: Id) {
        call.download(to, from, size, Some(stream))
    } unchecked {}

    fn cuMemcpyDtoDAsync_v2(call, to: usize, from: usize, size: usize, stream: Id) {
        call.device()?;
        if size == 0 {
            return Ok(());
        }
        let uses = [call.device_range(to, size)?.0, call.device_range(from, size)?.0];
        call.copy([to, from], uses, size, stream)
    } unchecked {}

    fn cuMemcpyPeerAsync(
        call, to: usize, to_context: Id, from: usize, from_context: Id, size: usize, stream: Id,
    ) {
        let to_start = call.range_on(call.device_of(to_context)?, to, size)?;
        let from_start = call.range_on(call.device_of(from_context)?, from, size)?;
        call.copy([to, from], [to_start, from_start], size, stream)
    } unchecked {}
}
