//! Copies, fills and prefetches: finding a device that can carry them out.

use crate::device::Device;
use crate::operand::{Place, Resolved};
use crate::queue::Queue;
use crate::region::{Region, Regions};
use crate::{Handle, Recent, Runtime};
use offload_hal::{Command, DeviceKind, Location, Operand, Result, Route, error};
use std::ops::Deref;
use std::sync::Arc;

/// The piece of a copy between unrelated devices that passes through host memory at a time.
const BOUNCE_BYTES: usize = 4 << 20;

/// Up to this size, a copy with no queue is over so soon that its lookups are worth remembering.
pub const BRIEF_COPY_BYTES: usize = 64 << 10;

/// An address, and the device whose memory the caller says it is.
#[derive(Clone, Copy)]
pub struct Pointer {
    /// The first byte.
    pub address: usize,
    /// The device, unless the address is to tell.
    pub device: Option<Handle>,
}

/// A queue and two operands that have been found to make a copy which the queue's device can do.
pub(crate) struct KnownCopy {
    queue_handle: Handle,
    /// With none, both operands are in host memory.
    queue: Option<Arc<Queue>>,
    route: Option<Route>,
    to: KnownOperand,
    from: KnownOperand,
    /// If an operand was in no region, the edition of the regions in which that was so.
    edition: Option<u64>,
}

/// The pointers that resolve as one did.
struct KnownOperand {
    claimed: Option<Handle>,
    /// The first byte of the region, or else the one address that this is about.
    base: usize,
    /// The greatest offset from that at which a pointer resolves alike.
    last_start: usize,
    bytes: usize,
    place: Place<Arc<Device>>,
    /// What keeps the memory valid.
    region: Option<Arc<Region>>,
}

impl KnownOperand {
    /// Gives `None` for another library's memory, which may go at any time.
    fn new(pointer: Pointer, size: usize, found: Resolved<'_>) -> Option<Self> {
        let (base, last_start, bytes) = match &found.region {
            Some(region) => (region.base, region.size - 1, region.size),
            None if found.kind.is_none() => (pointer.address, 0, size),
            None => return None,
        };
        Some(Self {
            claimed: pointer.device,
            base,
            last_start,
            bytes,
            place: found.owned_place(),
            region: found.region,
        })
    }

    #[inline(always)]
    fn covers(&self, pointer: Pointer, size: usize) -> bool {
        let offset = pointer.address.wrapping_sub(self.base);
        offset <= self.last_start
            && size.wrapping_sub(1) < self.bytes - offset
            && self.claimed == pointer.device
    }

    #[inline]
    fn at(&self, address: usize) -> Operand<'_> {
        let first = self.place.operand(0);
        let device_address = first.device_address.wrapping_sub(first.address).wrapping_add(address);
        Operand { address, device_address, ..first }
    }
}

impl KnownCopy {
    #[inline(always)]
    fn covers(
        &self,
        queue: Handle,
        [to, from]: [Pointer; 2],
        size: usize,
        regions: &Regions,
    ) -> bool {
        self.queue_handle == queue
            && self.to.covers(to, size)
            && self.from.covers(from, size)
            && self.edition.is_none_or(|seen| seen == regions.edition())
    }

    /// # Safety
    ///
    /// As for [`Runtime::copy`], with addresses that it covers.
    #[cold]
    #[inline(never)]
    unsafe fn run(&self, to: usize, from: usize, size: usize) -> Option<Result> {
        let (destination, source) = (self.to.at(to), self.from.at(from));
        let command = Command::Copy { destination, source, size };
        // SAFETY: this holds the regions, and the caller vouches for other memory.
        unsafe {
            match &self.queue {
                Some(queue) => Some(queue.backend.submit(command)),
                None if size > BRIEF_COPY_BYTES => None,
                None => self.to.place.device.backend.run_here(&command),
            }
        }
    }
}

impl Runtime {
    /// Copies `size` bytes, in `queue` or, if that is null, before returning.
    ///
    /// # Safety
    ///
    /// An operand that the library did not allocate must stay valid until the copy has finished.
    pub unsafe fn copy(
        &self,
        recent: Option<&mut Recent>,
        queue: Handle,
        pointers @ [to, from]: [Pointer; 2],
        size: usize,
    ) -> Result {
        let edition = self.regions.edition();
        let queue = self.optional_queue(queue)?;
        let to_device = to.device.map(|it| self.device(it, "DstDevice")).transpose()?;
        let from_device = from.device.map(|it| self.device(it, "SrcDevice")).transpose()?;
        let is_host = |device: &Arc<Device>| device.info().kind == DeviceKind::Host;
        if queue.is_some() && to_device.is_some_and(is_host) && from_device.is_some_and(is_host) {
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
        let to = (self.locate(to.address, to_device, size).and_then(Resolved::writable))
            .map_err(|error| error.about("DstPtr"))?;
        let from = (self.locate(from.address, from_device, size))
            .map_err(|error| error.about("SrcPtr"))?;
        let (to_place, from_place) = (to.place(), from.place());
        let (destination, source) = (to_place.operand(0), from_place.operand(0));
        let is_direct = match &queue {
            // SAFETY: `to` and `from` hold their regions, and the caller vouches for other memory.
            Some(queue) => unsafe { self.enqueue_copy(queue, [&to, &from], size) }?,
            None => {
                // SAFETY: as above.
                unsafe { copy_now([&to_place, &from_place], [0, 0], size) }?;
                to.kind.is_none() && from.kind.is_none()
            }
        };
        let queue_handle = queue.as_ref().map_or(Handle(0), |queue| queue.handle);
        let is_new = |recent: &&mut Recent| {
            recent.copies.lacks(|it| it.covers(queue_handle, pointers, size, &self.regions))
        };
        // An address that no driver knows now may be a GPU's the next time.
        let is_guess = |found: &Resolved<'_>, named: Option<Handle>| {
            named.is_none()
                && found.region.is_none()
                && self.started_devices().any(|it| !it.info().shares_host_memory)
        };
        let is_lasting = !is_guess(&to, pointers[0].device) && !is_guess(&from, pointers[1].device);
        if let Some(recent) = recent.filter(|_| is_direct && is_lasting).filter(is_new)
            && let Some(to) = KnownOperand::new(pointers[0], size, to)
            && let Some(from) = KnownOperand::new(pointers[1], size, from)
        {
            let route = queue.as_ref().and_then(|it| it.backend.route(&destination, &source));
            let edition = (to.region.is_none() || from.region.is_none()).then_some(edition);
            recent.copies.insert(KnownCopy { queue_handle, queue, route, to, from, edition });
        }
        Ok(())
    }

    /// Says whether the queue's own device makes the copy.
    ///
    /// # Safety
    ///
    /// As for [`Self::copy`].
    unsafe fn enqueue_copy(
        &self,
        queue: &Arc<Queue>,
        [to, from]: [&Resolved<'_>; 2],
        size: usize,
    ) -> Result<bool> {
        let (to_place, from_place) = (to.place(), from.place());
        let (destination, source) = (to_place.operand(0), from_place.operand(0));
        let is_direct = self.device(queue.device, "Queue")?.backend.can_copy(&destination, &source);
        let command = if is_direct {
            Command::Copy { destination, source, size }
        } else {
            let (to, from) = (to.owned_place(), from.owned_place());
            // SAFETY: the operands stay valid until this command has finished.
            Command::Call(Box::new(move || unsafe { copy_now([&to, &from], [0, 0], size) }))
        };
        to.used_by(queue);
        from.used_by(queue);
        // SAFETY: `to` and `from` hold their regions, and the caller vouches for other memory.
        unsafe { self.submit(queue, command) }.map(|()| is_direct)
    }

    /// As [`Self::copy`], if the thread has made such a copy in that queue lately.
    ///
    /// # Safety
    ///
    /// As for [`Self::copy`].
    #[inline(always)]
    pub unsafe fn copy_again(
        &self,
        recent: &mut Recent,
        queue: Handle,
        pointers: [Pointer; 2],
        size: usize,
    ) -> Option<Result> {
        let known = &*recent.copies.find(
            #[inline(always)]
            |it| it.covers(queue, pointers, size, &self.regions),
        )?;
        let [to, from] = pointers.map(|it| it.address);
        // SAFETY: `known` holds the regions, and the caller vouches for other memory.
        let run = || unsafe { known.run(to, from, size) };
        let Some(queue) = &known.queue else { return run() };
        // SAFETY: as above.
        let routed =
            known.route.and_then(|it| unsafe { queue.backend.copy_by(it, to, from, size) });
        Some(routed.or_else(run)?.map(|()| self.pending.submitted_to(queue)))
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
        let device = queue.as_ref().map(|queue| self.device(queue.device, "Queue")).transpose()?;
        // Only whole patterns are written. Validation refuses any other size before this.
        let size = size.checked_div(pattern.len()).unwrap_or(0) * pattern.len();
        if size == 0 {
            return Ok(());
        }
        let to = (self.resolve(address, device, size).and_then(Resolved::writable))
            .map_err(|error| error.about("Ptr"))?;
        let place = to.place();
        let Some((queue, device)) = queue.zip(device) else {
            // SAFETY: `to` holds its region, and the caller vouches for other memory.
            return unsafe { fill_now(&place, pattern, size) };
        };
        let destination = place.operand(0);
        let command = if device.backend.can_fill(&destination) {
            Command::Fill { destination, pattern, size }
        } else {
            let (to, mut kept) = (to.owned_place(), buffer(pattern.len())?);
            kept.extend_from_slice(pattern);
            // SAFETY: the operand stays valid until this command has finished.
            Command::Call(Box::new(move || unsafe { fill_now(&to, &kept, size) }))
        };
        to.used_by(&queue);
        // SAFETY: `to` holds its region, and the caller vouches for other memory.
        unsafe { self.submit(&queue, command) }
    }

    /// Hints that ranges, each an address and a size, will be used on a queue's device or the host.
    pub fn prefetch(
        &self,
        queue: Handle,
        ranges: impl Iterator<Item = (usize, usize)>,
        to_host: bool,
    ) -> Result {
        let queue = self.queues.get(queue, "Queue")?;
        let device = self.device(queue.device, "Queue")?;
        for (address, size) in ranges.filter(|range| range.1 > 0) {
            let Ok(found) = self.resolve(address, None, 1) else { continue };
            let (Some(region), place) = (&found.region, found.place()) else { continue };
            let memory = place.operand(0);
            if device.backend.can_prefetch(&memory) {
                let size = size.min(region.remaining(memory.address));
                // SAFETY: `found` holds the region.
                unsafe { self.submit(&queue, Command::Prefetch { memory, size, to_host }) }?;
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
pub(crate) fn copier<D: Deref<Target = Device>>([to, from]: [&Place<D>; 2]) -> Option<&Device> {
    // A GPU moves its managed memory faster than the host would fault it in.
    let candidates = if to.kind.is_some() { [to, from] } else { [from, to] };
    let mut devices = candidates.into_iter().map(|place| &*place.device);
    devices.find(|device| device.backend.can_copy(&to.operand(0), &from.operand(0)))
}

/// # Safety
///
/// Both places must be valid for `size` bytes from their offsets until this returns.
pub(crate) unsafe fn copy_now<D: Deref<Target = Device>>(
    [to, from]: [&Place<D>; 2],
    [to_offset, from_offset]: [usize; 2],
    size: usize,
) -> Result {
    let run = |device: &Device, destination, source, size| {
        // SAFETY: each operand is within a place or within the bounce buffer.
        unsafe { device.run_now(Command::Copy { destination, source, size }, |_| ()) }
    };
    if let Some(device) = copier([to, from]) {
        return run(device, to.operand(to_offset), from.operand(from_offset), size);
    }
    let mut bounce = buffer(size.min(BOUNCE_BYTES))?;
    let address = bounce.as_mut_ptr() as usize;
    let middle = Operand { address, device_address: address, location: Location::Pageable };
    for offset in (0..size).step_by(BOUNCE_BYTES) {
        let piece = BOUNCE_BYTES.min(size - offset);
        run(&from.device, middle, from.operand(from_offset + offset), piece)?;
        run(&to.device, to.operand(to_offset + offset), middle, piece)?;
    }
    Ok(())
}

/// # Safety
///
/// The place must be valid for `size` bytes until this returns.
unsafe fn fill_now<D: Deref<Target = Device>>(
    to: &Place<D>,
    pattern: &[u8],
    size: usize,
) -> Result {
    // SAFETY: the caller vouches for the place.
    unsafe {
        to.device.run_now(Command::Fill { destination: to.operand(0), pattern, size }, |_| ())
    }
}
