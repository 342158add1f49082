//! Allocating and freeing memory.

use crate::device::Device;
use crate::owned::Released;
use crate::pending::Retiring;
use crate::region::{Owner, Region};
use crate::{Handle, Runtime};
use offload_hal::{Code, Error, Memory, MemoryKind, Result, error};

/// What backends align to. A larger alignment is met by allocating that much more.
const NATURAL_ALIGNMENT: usize = 256;

/// The facts about an allocation.
pub struct AllocationInfo {
    /// The device that it was made for.
    pub device: Handle,
    /// Its first byte.
    pub base: usize,
    /// The size that was asked for.
    pub size: usize,
    /// Where it lives.
    pub kind: MemoryKind,
}

impl Runtime {
    /// Allocates memory and gives its address.
    #[inline]
    pub fn allocate(
        &self,
        device: Handle,
        kind: MemoryKind,
        size: usize,
        alignment: usize,
    ) -> Result<usize> {
        // A spare vouches for its device.
        if size > 0 && alignment.is_power_of_two() && alignment <= NATURAL_ALIGNMENT {
            let revived = self.regions.owned.write().revive(device, kind, size);
            if let Some(base) = revived {
                self.regions.count_addition();
                return Ok(base);
            }
        }
        self.allocate_anew(device, kind, size, alignment)
    }

    #[inline(never)]
    fn allocate_anew(
        &self,
        device: Handle,
        kind: MemoryKind,
        size: usize,
        alignment: usize,
    ) -> Result<usize> {
        let device = self.device(device, "Device")?;
        if !alignment.is_power_of_two() {
            let error = error!(InvalidArgument, "is {alignment}; expected a power of two");
            return Err(error.about("Alignment"));
        }
        self.allocate_with(device, kind, size, alignment, |size| {
            device.backend.allocate(kind, size)
        })
    }

    /// Has `obtain` get enough memory, and enters it as an allocation.
    #[inline]
    pub(crate) fn allocate_with(
        &self,
        device: &Device,
        kind: MemoryKind,
        size: usize,
        alignment: usize,
        obtain: impl Fn(usize) -> Result<Box<dyn Memory>>,
    ) -> Result<usize> {
        // Zero arrives only with validation off, and still needs an address of its own.
        let size = size.max(1);
        let padded = size.saturating_add(alignment.saturating_sub(NATURAL_ALIGNMENT));
        let limit = match kind {
            MemoryKind::Device => device.info().max_allocation_bytes,
            MemoryKind::Host | MemoryKind::Managed => isize::MAX as u64,
        };
        if padded as u64 > limit {
            let error =
                error!(OutOfResources, "needs {padded} bytes; the most possible is {limit}");
            return Err(error.about("Size"));
        }
        self.pending.collect();
        let memory = match obtain(padded) {
            Err(cause) if cause.code() == Code::OutOfResources && self.drop_spares() => {
                obtain(padded)
            }
            outcome => outcome,
        };
        let memory = memory.map_err(|cause| self.blame_pending(cause))?;
        let base = memory.address().next_multiple_of(alignment);
        let owner = Owner::Allocation(kind, Retiring::new(memory, &self.pending));
        self.regions.insert(Region { base, size, device: device.handle, owner });
        Ok(base)
    }

    /// Says whether there were any.
    fn drop_spares(&self) -> bool {
        let spares = self.regions.owned.write().take_spares();
        !spares.is_empty()
    }

    fn blame_pending(&self, cause: Error) -> Error {
        match self.pending.waiting() {
            waiting @ 1.. if cause.code() == Code::OutOfResources => error!(
                OutOfResources,
                "{cause}; {waiting} earlier releases take effect only once pending work finishes"
            ),
            _ => cause,
        }
    }

    /// Frees the allocation that starts at `address`.
    #[inline]
    pub fn free(&self, address: usize) -> Result {
        if self.remove_region(address, |owner| matches!(owner, Owner::Allocation(..))) {
            return Ok(());
        }
        Err(self.why_not_freed(address).about("Address"))
    }

    #[cold]
    fn why_not_freed(&self, address: usize) -> Error {
        match self.regions.owning(address) {
            Some(region) if matches!(region.owner, Owner::Adoption(..)) => error!(
                InvalidArgument,
                "{address:#x} is adopted memory, which its owner frees; give it up with olxMemDisown"
            ),
            Some(region) => error!(
                InvalidArgument,
                "{address:#x} is {} bytes into the {} at {:#x}; expected what olMemAlloc returned",
                address - region.base,
                region.noun(),
                region.base
            ),
            None => error!(
                InvalidArgument,
                "{address:#x} was freed already or never allocated; expected what olMemAlloc \
                 returned"
            ),
        }
    }

    /// Takes out the region that starts at `base`, if its owner `fits`, and says whether it did.
    #[inline]
    pub(crate) fn remove_region(&self, base: usize, fits: impl FnOnce(&Owner) -> bool) -> bool {
        let released = self.regions.owned.write().release(base, fits, || self.pending.is_quiet());
        match released {
            Some(Released::Removed(region)) => self.threads.forget(&region),
            Some(Released::Kept(oldest)) => drop(oldest),
            None => return false,
        }
        true
    }

    /// The facts about the allocation or adopted range that holds `address`.
    pub fn allocation_info(&self, address: usize) -> Result<AllocationInfo> {
        match self.regions.owning(address).as_deref() {
            Some(&Region {
                base,
                size,
                device,
                owner: Owner::Allocation(kind, _) | Owner::Adoption(kind, _),
            }) => Ok(AllocationInfo { device, base, size, kind }),
            _ => Err(error!(NotFound, "{address:#x} is in no live allocation from olMemAlloc")
                .about("Ptr")),
        }
    }
}
