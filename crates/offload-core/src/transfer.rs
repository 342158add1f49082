//! Copies and fills: checking their operands, and finding a device that can carry them out.

use crate::device::Device;
use crate::queue::Queue;
use crate::region::{Owner, Region};
use crate::{Handle, Recent, Runtime};
use offload_hal::{Command, DeviceKind, Location, MemoryKind, Operand, Result, error};
use std::ops::{Deref, Range};
use std::sync::Arc;

/// The piece of a copy between unrelated devices that passes through host memory at a time.
const BOUNCE_BYTES: usize = 4 << 20;

/// An address, and the device whose memory the caller says it is.
#[derive(Clone, Copy)]
pub struct Pointer {
    /// The first byte.
    pub address: usize,
    /// The device.
    pub device: Handle,
}

/// A checked operand. `D` borrows its device during a call, and owns it in a staged command.
#[derive(Clone, Copy)]
struct Place<D> {
    address: usize,
    device_address: usize,
    device: D,
    /// `None` is pageable host memory.
    kind: Option<MemoryKind>,
}

impl<D: Deref<Target = Device>> Place<D> {
    fn operand(&self, offset: usize) -> Operand<'_> {
        let device = &*self.device.backend;
        let location = match self.kind {
            None => Location::Pageable,
            Some(MemoryKind::Host) => Location::Pinned(device),
            Some(MemoryKind::Managed) => Location::Managed(device),
            Some(MemoryKind::Device) => Location::Device(device),
        };
        let device_address = self.device_address + offset;
        Operand { address: self.address + offset, device_address, location }
    }
}

/// An operand, and what keeps its memory valid while the call lasts.
struct Resolved<'r> {
    address: usize,
    device: &'r Arc<Device>,
    kind: Option<MemoryKind>,
    region: Option<Arc<Region>>,
}

impl<'r> Resolved<'r> {
    fn place(&self) -> Place<&'r Device> {
        self.place_on(self.device)
    }

    fn owned_place(&self) -> Place<Arc<Device>> {
        self.place_on(Arc::clone(self.device))
    }

    fn place_on<D>(&self, device: D) -> Place<D> {
        let device_address = match self.region.as_deref() {
            Some(region @ Region { owner: Owner::Registration { .. }, .. }) => {
                region.device_base() + (self.address - region.base)
            }
            _ => self.address,
        };
        Place { address: self.address, device_address, device, kind: self.kind }
    }

    fn writable(self) -> Result<Self> {
        match self.region.as_deref() {
            Some(Region { owner: Owner::Variable { writable: false, .. }, .. }) => Err(error!(
                InvalidArgument,
                "{:#x} is in a constant variable; expected memory that can be written",
                self.address
            )),
            _ => Ok(self),
        }
    }

    /// A program's destructors must wait for a copy or fill of one of its variables.
    fn used_by(&self, queue: &Arc<Queue>) {
        if let Some(Region { owner: Owner::Variable { program, .. }, .. }) = self.region.as_deref()
        {
            program.used_by(queue);
        }
    }
}

/// A queue and two operands that have been found to make a copy which the queue's device can do.
pub(crate) struct KnownCopy {
    queue_handle: Handle,
    queue: Arc<Queue>,
    to: KnownOperand,
    from: KnownOperand,
}

/// The pointers that resolve as one did.
struct KnownOperand {
    claimed: Handle,
    starts: Range<usize>,
    end: usize,
    place: Place<Arc<Device>>,
    /// What keeps the memory valid, or else the edition of the regions in which it was in none.
    source: std::result::Result<Arc<Region>, u64>,
}

impl KnownOperand {
    /// Gives `None` for another library's memory, which may go at any time.
    fn new(pointer: Pointer, size: usize, found: Resolved<'_>, edition: u64) -> Option<Self> {
        let (starts, end) = match &found.region {
            Some(region) => (region.base..region.base + region.size, region.base + region.size),
            None if found.kind.is_none() => {
                (pointer.address..pointer.address + 1, pointer.address + size)
            }
            None => return None,
        };
        Some(Self {
            claimed: pointer.device,
            starts,
            end,
            place: found.owned_place(),
            source: found.region.ok_or(edition),
        })
    }

    #[inline]
    fn covers(&self, pointer: Pointer, size: usize, edition: u64) -> bool {
        self.starts.contains(&pointer.address)
            && (1..=self.end - pointer.address).contains(&size)
            && self.claimed == pointer.device
            && self.source.as_ref().err().is_none_or(|&seen| seen == edition)
    }

    #[inline]
    fn at(&self, pointer: Pointer) -> Operand<'_> {
        let first = self.place.operand(0);
        let device_address =
            first.device_address.wrapping_sub(first.address).wrapping_add(pointer.address);
        Operand { address: pointer.address, device_address, ..first }
    }
}

pub(crate) fn check_no_wrap(address: usize, size: usize) -> Result {
    match address.checked_add(size) {
        Some(_) if isize::try_from(size).is_ok() => Ok(()),
        _ => Err(error!(
            InvalidSize,
            "{address:#x} with {size} bytes runs past the end of the address space"
        )),
    }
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
        recent: Option<&mut Recent>,
        queue: Handle,
        to: Pointer,
        from: Pointer,
        size: usize,
    ) -> Result {
        let edition = self.regions.edition();
        let matches = |it: &KnownCopy| {
            it.queue_handle == queue
                && it.to.covers(to, size, edition)
                && it.from.covers(from, size, edition)
        };
        if let Some(known) = recent.as_ref().and_then(|recent| recent.copies.find(matches)) {
            let (destination, source) = (known.to.at(to), known.from.at(from));
            // SAFETY: `known` holds the regions, and the caller vouches for other memory.
            return unsafe {
                self.submit(&known.queue, Command::Copy { destination, source, size })
            };
        }
        // SAFETY: the caller gives the same guarantee.
        unsafe { self.look_up_and_copy(recent, queue, [to, from], size) }
    }

    /// # Safety
    ///
    /// As for [`Self::copy`].
    unsafe fn look_up_and_copy(
        &self,
        recent: Option<&mut Recent>,
        queue: Handle,
        pointers @ [to, from]: [Pointer; 2],
        size: usize,
    ) -> Result {
        let edition = self.regions.edition();
        let queue = self.optional_queue(queue)?;
        let to_device = self.device(to.device, "DstDevice")?;
        let from_device = self.device(from.device, "SrcDevice")?;
        let is_host = |device: &Device| device.info().kind == DeviceKind::Host;
        if queue.is_some() && is_host(to_device) && is_host(from_device) {
            let error = error!(
                InvalidArgument,
                "is given, but DstDevice and SrcDevice are both the host; expected no queue"
            );
            return Err(error.about("Queue"));
        }
        if size == 0 {
            return Ok(());
        }
        let to = (self.resolve(to.address, Some(to_device), size).and_then(Resolved::writable))
            .map_err(|error| error.about("DstPtr"))?;
        let from = (self.resolve(from.address, Some(from_device), size))
            .map_err(|error| error.about("SrcPtr"))?;
        let (to_place, from_place) = (to.place(), from.place());
        let Some(queue) = queue else {
            // SAFETY: `to` and `from` hold their regions, and the caller vouches for other memory.
            return unsafe { copy_now(&to_place, &from_place, size) };
        };
        let (destination, source) = (to_place.operand(0), from_place.operand(0));
        let is_direct = self.device(queue.device, "Queue")?.backend.can_copy(&destination, &source);
        let command = if is_direct {
            Command::Copy { destination, source, size }
        } else {
            let (to, from) = (to.owned_place(), from.owned_place());
            // SAFETY: the operands stay valid until this command has finished.
            Command::Call(Box::new(move || unsafe { copy_now(&to, &from, size) }))
        };
        to.used_by(&queue);
        from.used_by(&queue);
        // SAFETY: `to` and `from` hold their regions, and the caller vouches for other memory.
        unsafe { self.submit(&queue, command) }?;
        if let Some(recent) = recent.filter(|_| is_direct)
            && let Some(to) = KnownOperand::new(pointers[0], size, to, edition)
            && let Some(from) = KnownOperand::new(pointers[1], size, from, edition)
        {
            recent.copies.insert(KnownCopy { queue_handle: queue.handle, queue, to, from });
        }
        Ok(())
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

    /// Whether a device's kernels can use the whole of a range, at that address.
    pub fn is_accessible(&self, device: Handle, address: usize, size: usize) -> Result<bool> {
        let device = self.device(device, "Device")?;
        let Ok(found) = self.resolve(address, Some(device), size.max(1)) else { return Ok(false) };
        let place = found.place();
        Ok(if device.info().shares_host_memory {
            place.address == address && place.kind != Some(MemoryKind::Device)
        } else {
            place.device_address == address
                && (place.device.handle == device.handle
                    || device.backend.reaches(&place.operand(0)))
        })
    }

    /// Finds out what `size` bytes at `address` are. What the tables say outranks `claimed`, the
    /// device that the caller named, which only decides whether unknown memory is acceptable.
    fn resolve<'r>(
        &'r self,
        address: usize,
        claimed: Option<&'r Arc<Device>>,
        size: usize,
    ) -> Result<Resolved<'r>> {
        if address == 0 {
            return Err(error!(InvalidNullPointer, "is null; expected a pointer"));
        }
        check_no_wrap(address, size)?;
        let host = claimed.filter(|device| device.info().kind == DeviceKind::Host);
        let region = self.regions.owning(address).or_else(|| {
            let own = claimed.and_then(|device| self.regions.registering(device.handle, address));
            let region = own.or_else(|| self.regions.registering_anywhere(address))?;
            // Host memory does not end where its registered part does.
            (host.is_none() || size <= region.remaining(address)).then_some(region)
        });
        let Some(region) = region else {
            if host.is_none()
                && let Some((device, address)) = self.regions.behind_alias(address)
            {
                return self.resolve(address, Some(self.device(device, "Device")?), size);
            }
            let foreign = || claimed.filter(|device| device.backend.holds_foreign(address, size));
            let kind = host.is_none().then_some(MemoryKind::Device);
            let Some(device) = host.or_else(foreign) else {
                return Err(error!(
                    InvalidArgument,
                    "{address:#x} was freed or never allocated; expected an allocation, a \
                     registered range or a program's variable, or the host device with host memory"
                ));
            };
            return Ok(Resolved { address, device, kind, region: None });
        };
        region.check_holds(address, size)?;
        let device = self.device(region.device, "Device")?;
        let kind = (!device.info().shares_host_memory).then_some(match region.owner {
            Owner::Allocation(kind, _) => kind,
            Owner::Registration { .. } => MemoryKind::Host,
            Owner::Variable { .. } => MemoryKind::Device,
        });
        Ok(Resolved { address, device, kind, region: Some(region) })
    }
}

fn buffer(size: usize) -> Result<Vec<u8>> {
    let mut buffer = Vec::new();
    match buffer.try_reserve_exact(size) {
        Ok(()) => Ok(buffer),
        Err(_) => Err(error!(OutOfResources, "no memory for a staging buffer of {size} bytes")),
    }
}

/// # Safety
///
/// Both places must be valid for `size` bytes until this returns.
unsafe fn copy_now<D: Deref<Target = Device>>(
    to: &Place<D>,
    from: &Place<D>,
    size: usize,
) -> Result {
    let run = |device: &Device, destination, source, size| {
        // SAFETY: each operand is within a place or within the bounce buffer.
        unsafe { device.run_now(Command::Copy { destination, source, size }, |_| ()) }
    };
    let (destination, source) = (to.operand(0), from.operand(0));
    // A GPU moves its managed memory faster than the host would fault it in.
    let candidates = if to.kind.is_some() { [to, from] } else { [from, to] };
    if let Some(place) =
        candidates.iter().find(|it| it.device.backend.can_copy(&destination, &source))
    {
        return run(&place.device, destination, source, size);
    }
    let mut bounce = buffer(size.min(BOUNCE_BYTES))?;
    let address = bounce.as_mut_ptr() as usize;
    let middle = Operand { address, device_address: address, location: Location::Pageable };
    for offset in (0..size).step_by(BOUNCE_BYTES) {
        let piece = BOUNCE_BYTES.min(size - offset);
        run(&from.device, middle, from.operand(offset), piece)?;
        run(&to.device, to.operand(offset), middle, piece)?;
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
