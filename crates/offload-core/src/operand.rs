//! Finding out what memory an address is in, for a copy or a fill.

use crate::device::Device;
use crate::queue::Queue;
use crate::region::{Owner, Region};
use crate::{Handle, Runtime};
use offload_hal::{DeviceKind, Location, MemoryKind, Operand, Result, error};
use std::ops::Deref;
use std::os::fd::AsRawFd;
use std::sync::Arc;

/// A checked operand. `D` borrows its device during a call, and owns it in a staged command.
#[derive(Clone, Copy)]
pub(crate) struct Place<D> {
    address: usize,
    device_address: usize,
    pub device: D,
    /// `None` is pageable host memory.
    pub kind: Option<MemoryKind>,
}

impl<D: Deref<Target = Device>> Place<D> {
    pub fn operand(&self, offset: usize) -> Operand<'_> {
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
pub(crate) struct Resolved<'r> {
    address: usize,
    device: &'r Arc<Device>,
    pub kind: Option<MemoryKind>,
    pub region: Option<Arc<Region>>,
}

impl<'r> Resolved<'r> {
    pub fn place(&self) -> Place<&'r Device> {
        self.place_on(self.device)
    }

    pub fn owned_place(&self) -> Place<Arc<Device>> {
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

    pub fn writable(self) -> Result<Self> {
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
    pub fn used_by(&self, queue: &Arc<Queue>) {
        if let Some(Region { owner: Owner::Variable { program, .. }, .. }) = self.region.as_deref()
        {
            program.used_by(queue);
        }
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

/// Whether the first and last bytes of a range can be read, or the system will not say.
pub(crate) fn is_readable(address: usize, size: usize) -> bool {
    let mut bytes = [0u8; 2];
    let local = libc::iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: 2 };
    let ends =
        [address, address + size - 1].map(|at| libc::iovec { iov_base: at as _, iov_len: 1 });
    // SAFETY: the system checks the addresses that it reads, and writes only `bytes`.
    if unsafe { libc::process_vm_readv(libc::getpid(), &local, 1, ends.as_ptr(), 2, 0) } == 2 {
        return true;
    }
    // That also refuses pages that cannot be pinned, such as a mapping of a device. This is slower.
    let Ok((_reader, writer)) = std::io::pipe() else { return true };
    // SAFETY: the system checks the address that it reads.
    ends.iter().all(|end| unsafe { libc::write(writer.as_raw_fd(), end.iov_base, 1) } == 1)
}

impl Runtime {
    /// Whether a device's kernels can use the whole of a range, at that address.
    pub fn is_accessible(&self, device: Handle, address: usize, size: usize) -> Result<bool> {
        let device = self.device(device, "Device")?;
        let Ok(found) = self.resolve(address, Some(device), size.max(1)) else { return Ok(false) };
        let place = found.place();
        Ok(if device.info().shares_host_memory {
            place.address == address && place.kind != Some(MemoryKind::Device)
        } else {
            let is_own = place.device.handle == device.handle && place.kind.is_some();
            place.device_address == address && (is_own || device.backend.reaches(&place.operand(0)))
        })
    }

    /// As [`Self::resolve`], for a caller who names a device or else leaves it to the address.
    pub(crate) fn locate<'r>(
        &'r self,
        address: usize,
        claimed: Option<&'r Arc<Device>>,
        size: usize,
    ) -> Result<Resolved<'r>> {
        let claimed = claimed.map_or_else(|| self.likely_holder(address, size), Ok)?;
        self.resolve(address, Some(claimed), size)
    }

    /// The device in whose own memory an address is. Pinned memory is the host's.
    pub(crate) fn home_of(&self, address: usize) -> Option<Handle> {
        let found = self.locate(address, None, 1).ok()?;
        let kind = found.region.as_ref().map_or(found.kind, |region| region.kind())?;
        let is_host = kind == MemoryKind::Host || found.device.info().kind == DeviceKind::Host;
        (!is_host).then_some(found.device.handle)
    }

    /// The device that the caller should have named. For known memory any will do.
    fn likely_holder(&self, address: usize, size: usize) -> Result<&Arc<Device>> {
        let mut gpus = self.started_devices().filter(|it| !it.info().shares_host_memory).peekable();
        let is_settled = |address| address == 0 || self.regions.holding(address).is_some();
        if gpus.peek().is_none() || is_settled(address) {
            return self.host();
        }
        check_no_wrap(address, size)?;
        if let Some((device, _)) = self.regions.behind_alias(address) {
            return self.device(device, "Device");
        }
        match gpus.find(|gpu| gpu.backend.holds_foreign(address, size)) {
            Some(gpu) => Ok(gpu),
            // Taking a GPU's freed memory for the host's would be a crash.
            None if is_readable(address, size) => self.host(),
            None => Err(error!(
                InvalidArgument,
                "{address:#x} with {size} bytes was freed or never allocated; expected memory of \
                 a device or of the host"
            )),
        }
    }

    /// Finds out what `size` bytes at `address` are. What the tables say outranks `claimed`, the
    /// device that the caller named, which only decides whether unknown memory is acceptable.
    pub(crate) fn resolve<'r>(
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
        let kind = region.kind().filter(|_| !device.info().shares_host_memory);
        Ok(Resolved { address, device, kind, region: Some(region) })
    }
}
