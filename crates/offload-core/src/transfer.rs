//! Copies, fills and prefetches: finding a device that can carry them out.

use crate::device::Device;
use crate::operand::{Claim, Operand};
use crate::{Handle, Runtime};
use offload_hal::{self as hal, Command, DeviceKind, Location, Result, error};
use std::sync::Arc;

/// The piece of a copy between unrelated devices that passes through host memory at a time.
const BOUNCE_BYTES: usize = 4 << 20;

/// An address, and the device whose memory the caller says it is.
#[derive(Clone, Copy)]
pub struct Pointer {
    /// The first byte.
    pub address: usize,
    /// The device, unless the address is to tell.
    pub device: Option<Handle>,
}

/// Whether a copy that names the host device twice may have a queue. LLVM allows that from level 24.
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum HostCopies {
    OnlyAtOnce,
    AlsoQueued,
}

impl Runtime {
    /// Copies `size` bytes, in `queue` or, if that is null, before returning.
    ///
    /// # Safety
    ///
    /// An operand that the library did not allocate must stay valid until the copy has finished.
    #[inline]
    pub unsafe fn copy(
        &self,
        queue: Handle,
        [to, from]: [Pointer; 2],
        size: usize,
        rule: HostCopies,
    ) -> Result {
        let queue = self.optional_queue(queue)?;
        let to_device = to.device.map(|it| self.device(it, "DstDevice")).transpose()?;
        let from_device = from.device.map(|it| self.device(it, "SrcDevice")).transpose()?;
        let is_host = |device: &Arc<Device>| device.info().kind == DeviceKind::Host;
        if rule == HostCopies::OnlyAtOnce
            && queue.is_some()
            && [to_device, from_device].into_iter().all(|it| it.is_some_and(is_host))
        {
            let error = error!(
                InvalidArgument,
                "is given, but DstDevice and SrcDevice are both the host; expected no queue, or \
                 olxMemcpy"
            );
            return Err(error.about("Queue"));
        }
        if size == 0 {
            return Ok(());
        }
        let claim = |device| Option::map_or(device, Claim::Any, Claim::Device);
        let [to, from] = &self.resolve_copy(
            (to.address, claim(to_device), size),
            (from.address, claim(from_device), size),
        )?;
        let Some(queue) = queue else {
            // SAFETY: `to` and `from` keep their regions, and the caller vouches for other memory.
            return unsafe { copy_now([to, from], [0, 0], size) };
        };
        let (destination, source) = (to.at(0), from.at(0));
        let command = if queue.device.backend.can_copy(&destination, &source) {
            Command::Copy { destination, source, size }
        } else {
            let (to, from) = (to.for_later(), from.for_later());
            // SAFETY: the operands stay valid until this command has finished.
            Command::Call(Box::new(move || unsafe { copy_now([&to, &from], [0, 0], size) }))
        };
        // SAFETY: the regions are told of it, and the caller vouches for other memory.
        unsafe {
            queue.tracked.submit(command, |it| [to, from].iter().for_each(|end| end.used_by(it)))
        }
    }

    /// Repeats `pattern` over `size` bytes, in `queue` or, if that is null, before returning.
    ///
    /// # Safety
    ///
    /// Memory that the library did not allocate must stay valid until the fill has finished.
    pub unsafe fn fill(
        &self,
        queue: Handle,
        address: usize,
        pattern: &[u8],
        size: usize,
    ) -> Result {
        let queue = self.optional_queue(queue)?;
        // Only whole patterns are written. Validation refuses any other size before this.
        let size = size.checked_div(pattern.len()).unwrap_or(0) * pattern.len();
        if size == 0 {
            return Ok(());
        }
        let claim = queue.as_ref().map_or(Claim::Known, |queue| Claim::Device(&queue.device));
        let to = self.resolve(address, claim, size).map_err(|error| error.about("Ptr"))?;
        to.check_writable().map_err(|error| error.about("Ptr"))?;
        let destination = to.at(0);
        let Some(queue) = &queue else {
            // SAFETY: `to` keeps its region, and the caller vouches for other memory.
            return unsafe { to.device().run_now(Command::Fill { destination, pattern, size }) };
        };
        let command = if queue.device.backend.can_fill(&destination) {
            Command::Fill { destination, pattern, size }
        } else {
            let (to, mut kept) = (to.for_later(), buffer(pattern.len())?);
            kept.extend_from_slice(pattern);
            // SAFETY: the operand stays valid until this command has finished.
            Command::Call(Box::new(move || unsafe {
                to.device().run_now(Command::Fill { destination: to.at(0), pattern: &kept, size })
            }))
        };
        // SAFETY: the region is told of it, and the caller vouches for other memory.
        unsafe { queue.tracked.submit(command, |it| to.used_by(it)) }
    }

    /// Hints that ranges, each an address and a size, will be used on a queue's device or the host.
    pub fn prefetch(
        &self,
        queue: Handle,
        ranges: impl Iterator<Item = (usize, usize)>,
        to_host: bool,
    ) -> Result {
        let queue = self.queues.get(queue, "Queue")?;
        for (address, size) in ranges.filter(|range| range.1 > 0) {
            let Ok(found) = self.resolve(address, Claim::Known, 1) else { continue };
            let (Some(region), memory) = (found.region(), found.at(0)) else { continue };
            if queue.device.backend.can_prefetch(&memory) {
                let size = size.min(region.remaining(memory.address));
                let command = Command::Prefetch { memory, size, to_host };
                // SAFETY: the region is told of it.
                unsafe { queue.tracked.submit(command, |it| found.used_by(it)) }?;
            }
        }
        Ok(())
    }
}

fn buffer(size: usize) -> Result<Vec<u8>> {
    let mut buffer = Vec::new();
    match buffer.try_reserve_exact(size) {
        Ok(()) => Ok(buffer),
        Err(_) => Err(error!(OutOfResources, "no memory for a staging buffer of {size} bytes")),
    }
}

/// The one of the two devices that should make a copy, if either can.
pub(crate) fn copier<'a>([to, from]: [&'a Operand<'_>; 2]) -> Option<&'a Arc<Device>> {
    // A GPU moves its managed memory faster than the host would fault it in.
    let candidates = if to.kind.is_some() { [to, from] } else { [from, to] };
    let mut devices = candidates.into_iter().map(Operand::device);
    devices.find(|device| device.backend.can_copy(&to.at(0), &from.at(0)))
}

/// # Safety
///
/// Both operands must be valid for `size` bytes from their offsets until this returns.
pub(crate) unsafe fn copy_now(
    [to, from]: [&Operand<'_>; 2],
    [to_offset, from_offset]: [usize; 2],
    size: usize,
) -> Result {
    let run = |device: &Device, destination, source, size| {
        // SAFETY: each range is within an operand or within the bounce buffer.
        unsafe { device.run_now(Command::Copy { destination, source, size }) }
    };
    if let Some(device) = copier([to, from]) {
        return run(device, to.at(to_offset), from.at(from_offset), size);
    }
    let mut bounce = buffer(size.min(BOUNCE_BYTES))?;
    let address = bounce.as_mut_ptr() as usize;
    let middle = hal::Operand { address, device_address: address, location: Location::Pageable };
    for offset in (0..size).step_by(BOUNCE_BYTES) {
        let piece = BOUNCE_BYTES.min(size - offset);
        run(from.device(), middle, from.at(from_offset + offset), piece)?;
        run(to.device(), to.at(to_offset + offset), middle, piece)?;
    }
    Ok(())
}
