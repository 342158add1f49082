//! Finding out what memory an address is in, for a copy or a fill.

use crate::device::Device;
use crate::pending::Submission;
use crate::region::{Owner, Region};
use crate::{Handle, Runtime};
use offload_hal::{self as hal, DeviceKind, Location, MemoryKind, Result, error};
use std::borrow::Cow;
use std::os::fd::AsRawFd;
use std::sync::Arc;

/// An address that has been checked.
pub(crate) struct Operand<'r> {
    address: usize,
    device_address: usize,
    /// `None` is pageable host memory.
    pub kind: Option<MemoryKind>,
    holder: Holder<'r>,
}

/// What the caller says of an address. It only decides whether unknown memory is acceptable.
#[derive(Clone, Copy)]
pub(crate) enum Claim<'r> {
    /// It is this device's.
    Device(&'r Arc<Device>),
    /// It may be anyone's.
    Any,
    /// The library knows it.
    Known,
}

enum Holder<'r> {
    /// It keeps the memory valid.
    Region(Arc<Region>),
    Device(Cow<'r, Arc<Device>>),
}

impl Operand<'_> {
    #[inline]
    pub fn region(&self) -> Option<&Region> {
        if let Holder::Region(region) = &self.holder { Some(region) } else { None }
    }

    #[inline]
    pub fn device(&self) -> &Arc<Device> {
        match &self.holder {
            Holder::Region(region) => &region.device,
            Holder::Device(device) => device,
        }
    }

    /// The byte at `offset`, as a backend takes it.
    #[inline]
    pub fn at(&self, offset: usize) -> hal::Operand<'_> {
        let device = &*self.device().backend;
        let location = match self.kind {
            None => Location::Pageable,
            Some(MemoryKind::Host) => Location::Pinned(device),
            Some(MemoryKind::Managed) => Location::Managed(device),
            Some(MemoryKind::Device) => Location::Device(device),
        };
        let device_address = self.device_address + offset;
        hal::Operand { address: self.address + offset, device_address, location }
    }

    /// A copy for a command to own. It has no region, which a queue's thread must not release.
    pub fn for_later(&self) -> Operand<'static> {
        let holder = Holder::Device(Cow::Owned(Arc::clone(self.device())));
        Operand {
            address: self.address,
            device_address: self.device_address,
            kind: self.kind,
            holder,
        }
    }

    #[inline]
    pub fn check_writable(&self) -> Result {
        match self.region() {
            Some(Region { owner: Owner::Variable { writable: false, .. }, .. }) => Err(error!(
                InvalidArgument,
                "{:#x} is in a constant variable; expected memory that can be written",
                self.address
            )),
            _ => Ok(()),
        }
    }

    /// Keeps the memory from being released before a command has finished.
    #[inline]
    pub fn used_by(&self, submission: &Submission<'_>) {
        self.region().and_then(Region::users).inspect(|users| users.add(submission));
    }
}

#[inline]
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
        let Ok(found) = self.resolve(address, Claim::Device(device), size.max(1)) else {
            return Ok(false);
        };
        Ok(if device.gpu.is_none() {
            found.address == address && found.kind != Some(MemoryKind::Device)
        } else {
            let is_own = found.device().handle == device.handle && found.kind.is_some();
            found.device_address == address && (is_own || device.backend.reaches(&found.at(0)))
        })
    }

    /// What kind of memory an address is in, whose it is, and the address at which that device sees it.
    /// Pageable memory gives `None`.
    pub fn address_info(&self, address: usize) -> Option<(MemoryKind, Handle, usize)> {
        let found = self.resolve(address, Claim::Any, 1).ok()?;
        let kind = found.region().map_or(found.kind, Region::kind)?;
        Some((kind, found.device().handle, found.device_address))
    }

    /// The device in whose own memory an address is. Pinned memory is the host's.
    pub(crate) fn home_of(&self, address: usize) -> Option<Handle> {
        let (kind, device, _) = self.address_info(address)?;
        let is_host = self.host().is_ok_and(|host| host.handle == device);
        (kind != MemoryKind::Host && !is_host).then_some(device)
    }

    /// Finds out what `size` bytes at `address` are. What the tables say outranks the claim.
    #[inline]
    pub(crate) fn resolve<'r>(
        &'r self,
        address: usize,
        claim: Claim<'r>,
        size: usize,
    ) -> Result<Operand<'r>> {
        self.resolve_in(self.regions.owning(address), address, claim, size)
    }

    /// The same for the destination, which must be writable, and the source of a copy.
    #[inline(always)]
    pub(crate) fn resolve_copy<'r>(
        &'r self,
        (to, to_claim, to_size): (usize, Claim<'r>, usize),
        (from, from_claim, from_size): (usize, Claim<'r>, usize),
    ) -> Result<[Operand<'r>; 2]> {
        let (to_region, from_region) = self.regions.owning_both(to, from);
        let to =
            self.resolve_in(to_region, to, to_claim, to_size).map_err(|it| it.about("DstPtr"))?;
        to.check_writable().map_err(|it| it.about("DstPtr"))?;
        let from = self.resolve_in(from_region, from, from_claim, from_size);
        Ok([to, from.map_err(|it| it.about("SrcPtr"))?])
    }

    #[inline(always)]
    fn resolve_in<'r>(
        &'r self,
        owning: Option<Arc<Region>>,
        address: usize,
        claim: Claim<'r>,
        size: usize,
    ) -> Result<Operand<'r>> {
        if address == 0 {
            return Err(error!(InvalidNullPointer, "is null; expected a pointer"));
        }
        check_no_wrap(address, size)?;
        let region = owning.or_else(|| {
            let (preferred, may_be_host) = match claim {
                Claim::Device(it) => (Some(it.handle), it.info().kind == DeviceKind::Host),
                Claim::Any => (None, true),
                Claim::Known => (None, false),
            };
            let region = self.regions.registering(preferred, address)?;
            // Host memory does not end where its registered part does.
            (!may_be_host || size <= region.remaining(address)).then_some(region)
        });
        let Some(region) = region else { return self.resolve_unknown(address, claim, size) };
        region.check_holds(address, size)?;
        let kind = region.kind().filter(|_| region.device.gpu.is_some());
        let device_address = region.device_base() + (address - region.base);
        Ok(Operand { address, device_address, kind, holder: Holder::Region(region) })
    }

    /// The same for an address in no region: the host's, another library's, or a mistake.
    fn resolve_unknown<'r>(
        &'r self,
        address: usize,
        claim: Claim<'r>,
        size: usize,
    ) -> Result<Operand<'r>> {
        let on = |device, kind| {
            let holder = Holder::Device(Cow::Borrowed(device));
            Ok(Operand { address, device_address: address, kind, holder })
        };
        let gpus = || self.started_devices().filter(|it| it.gpu.is_some());
        match claim {
            Claim::Device(host) if host.info().kind == DeviceKind::Host => return on(host, None),
            Claim::Any if gpus().next().is_none() => return on(self.host()?, None),
            _ => {}
        }
        if let Some((device, address)) = self.regions.behind_alias(address) {
            return self.resolve(address, Claim::Device(self.device(device, "Device")?), size);
        }
        let holds = |device: &&Arc<Device>| device.backend.holds_foreign(address, size);
        let starts_pinned = || self.regions.registering(None, address).is_some();
        match claim {
            Claim::Device(device) if holds(&device) => on(device, Some(MemoryKind::Device)),
            Claim::Device(_) | Claim::Known => Err(error!(
                InvalidArgument,
                "{address:#x} was freed or never allocated; expected an allocation, a \
                 registered range or a program's variable, or the host device with host memory"
            )),
            Claim::Any if starts_pinned() => on(self.host()?, None),
            Claim::Any => match gpus().find(holds) {
                Some(gpu) => on(gpu, Some(MemoryKind::Device)),
                // Taking a GPU's freed memory for the host's would be a crash.
                None if is_readable(address, size) => on(self.host()?, None),
                None => Err(error!(
                    InvalidArgument,
                    "{address:#x} with {size} bytes was freed or never allocated; expected memory \
                     of a device or of the host"
                )),
            },
        }
    }
}
