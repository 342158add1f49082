//! Memory that belongs to, or is shared with, another library or process.

use crate::operand::{check_no_wrap, is_readable};
use crate::region::{Owner, Region};
use crate::{Handle, Runtime};
use offload_hal::{Exported, ExternalMemory, MemoryKind, Result, error};
use std::os::fd::{BorrowedFd, RawFd};
use std::sync::Arc;

impl Runtime {
    /// Makes someone else's allocation known.
    pub fn adopt(&self, device: Handle, kind: MemoryKind, base: usize, size: usize) -> Result {
        let (device, size) = (self.device(device, "Device")?, size.max(1));
        check_no_wrap(base, size).map_err(|error| error.about("Ptr"))?;
        if device.info().shares_host_memory && !is_readable(base, size) {
            let error =
                error!(InvalidArgument, "{base:#x} with {size} bytes is not readable host memory");
            return Err(error.about("Ptr"));
        }
        device.backend.check_adoption(kind, base, size)?;
        let (context, device, owner) =
            (self.default_context(), Arc::clone(device), Owner::Adoption(kind));
        if let Some(other) =
            self.regions.insert_apart(Region { base, size, context, device, owner })
        {
            let error = error!(
                InvalidArgument,
                "{base:#x} with {size} bytes overlaps the {} of {} bytes at {:#x}; expected \
                 memory that the library does not know",
                other.noun(),
                other.size,
                other.base
            );
            return Err(error.about("Ptr"));
        }
        Ok(())
    }

    /// Forgets the adopted range that starts at `base`.
    pub fn disown(&self, base: usize) -> Result {
        if self.regions.remove(base, |it| matches!(it.owner, Owner::Adoption(_))).is_some() {
            return Ok(());
        }
        let error = error!(InvalidArgument, "{base:#x} is not the start of an adopted range");
        Err(error.about("Ptr"))
    }

    /// Allocates device memory that can be exported.
    pub fn allocate_exportable(&self, device: Handle, size: usize) -> Result<usize> {
        let device = self.device(device, "Device")?;
        let obtain = |size| device.backend.allocate_exportable(size);
        self.allocate_with(&self.default_context, device, MemoryKind::Device, size, 1, obtain)
    }

    /// A new descriptor for the allocation that starts at `base`.
    pub fn export(&self, base: usize) -> Result<Exported> {
        match self.regions.owning(base).filter(|region| region.base == base).as_deref() {
            Some(Region { owner: Owner::Allocation(_, memory), .. }) => {
                memory.get().backend.export()
            }
            _ => Err(error!(
                InvalidArgument,
                "{base:#x} is not the start of an allocation; expected what \
                 olxMemAllocExportable returned"
            )
            .about("Ptr")),
        }
    }

    /// Maps the memory behind a descriptor, as an allocation.
    pub fn import(
        &self,
        device: Handle,
        kind: ExternalMemory,
        descriptor: RawFd,
        size: usize,
    ) -> Result<usize> {
        let device = self.device(device, "Device")?;
        // SAFETY: asking for a descriptor's flags is harmless whatever the number.
        if unsafe { libc::fcntl(descriptor, libc::F_GETFD) } < 0 {
            let error = error!(InvalidArgument, "is {descriptor}; expected an open descriptor");
            return Err(error.about("Descriptor"));
        }
        let limit = device.info().max_allocation_bytes;
        if size as u64 > limit {
            let error = error!(InvalidSize, "is {size} bytes; the device has at most {limit}");
            return Err(error.about("Size"));
        }
        // SAFETY: it is open, and the caller keeps it so during the call.
        let descriptor = unsafe { BorrowedFd::borrow_raw(descriptor) };
        let obtain = |size| device.backend.import(kind, descriptor, size);
        self.allocate_with(&self.default_context, device, MemoryKind::Device, size, 1, obtain)
    }
}
