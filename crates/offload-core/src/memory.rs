//! Allocating, freeing and registering memory.

use crate::pending::Retiring;
use crate::region::{Owner, Region, Registration, Registrations, last_at_or_before};
use crate::transfer::check_no_wrap;
use crate::{Handle, Runtime};
use offload_hal::{Code, Error, MemoryKind, Result, error};
use std::collections::btree_map::Entry;
use std::sync::Arc;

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
    pub fn allocate(&self, device: Handle, kind: MemoryKind, size: usize) -> Result<usize> {
        let device = self.device(device, "Device")?;
        // Zero arrives only with validation off, and still needs an address of its own.
        let size = size.max(1);
        let limit = match kind {
            MemoryKind::Device => device.info().max_allocation_bytes,
            MemoryKind::Host | MemoryKind::Managed => isize::MAX as u64,
        };
        if size as u64 > limit {
            let error = error!(OutOfResources, "is {size} bytes; the most possible is {limit}");
            return Err(error.about("Size"));
        }
        self.pending.collect();
        let memory =
            device.backend.allocate(kind, size).map_err(|cause| self.blame_pending(cause))?;
        let base = memory.address();
        let owner = Owner::Allocation(kind, Retiring::new(memory, &self.pending));
        self.regions.insert(Region { base, size, device: device.handle, owner });
        Ok(base)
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
    pub fn free(&self, address: usize) -> Result {
        let removed = match self.regions.owned.write().entry(address) {
            Entry::Occupied(entry) if matches!(entry.get().owner, Owner::Allocation(..)) => {
                Some(entry.remove())
            }
            _ => None,
        };
        if let Some(region) = removed {
            self.threads.forget(&region);
            return Ok(());
        }
        Err(match self.regions.owning(address) {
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
        .about("Address"))
    }

    /// The facts about the allocation that holds `address`.
    pub fn allocation_info(&self, address: usize) -> Result<AllocationInfo> {
        match self.regions.owning(address).as_deref() {
            Some(&Region { base, size, device, owner: Owner::Allocation(kind, _) }) => {
                Ok(AllocationInfo { device, base, size, kind })
            }
            _ => Err(error!(NotFound, "{address:#x} is in no live allocation from olMemAlloc")
                .about("Ptr")),
        }
    }

    /// Pins host memory for a device, and gives the address at which the device sees it.
    pub fn register(&self, device: Handle, base: usize, size: usize) -> Result<usize> {
        let device = self.device(device, "Device")?;
        let size = size.max(1);
        check_no_wrap(base, size).map_err(|error| error.about("Ptr"))?;
        let within = self.regions.owning(base);
        if let Some(region) = &within {
            region.check_holds(base, size).map_err(|error| error.about("Ptr"))?;
            let on_host = self.device(region.device, "Device")?.info().shares_host_memory
                || matches!(region.owner, Owner::Allocation(MemoryKind::Host, _));
            if !on_host {
                let error = error!(InvalidArgument, "{base:#x} is a GPU's; expected host memory");
                return Err(error.about("Ptr"));
            }
        }
        if let Some(seen) =
            reference(&mut self.regions.registered.write(), device.handle, base, size)?
        {
            return Ok(seen);
        }
        // Pinning can be slow, so it happens outside the lock, and another thread may get in first.
        let pin = Retiring::new(device.backend.pin(base, size)?, &self.pending);
        let owner = Owner::Registration { pin, _within: within };
        let region = Arc::new(Region { base, size, device: device.handle, owner });
        let mut registered = self.regions.registered.write();
        if let Some(seen) = reference(&mut registered, device.handle, base, size)? {
            return Ok(seen);
        }
        let seen = region.device_base();
        registered.insert((device.handle, base), Registration { region, references: 1 });
        self.regions.count_addition();
        Ok(seen)
    }

    /// Undoes one [`Self::register`] of the range that holds `address`.
    pub fn unregister(&self, device: Handle, address: usize) -> Result {
        let device = self.device(device, "Device")?.handle;
        let mut registered = self.regions.registered.write();
        let as_host_sees = last_at_or_before(&registered, device, address)
            .filter(|found| found.region.contains(address));
        let found = as_host_sees.or_else(|| {
            let mut all = registered.range((device, 0)..=(device, usize::MAX)).map(|entry| entry.1);
            all.find(|it| address.wrapping_sub(it.region.device_base()) < it.region.size)
        });
        let key = found.map(|found| (device, found.region.base));
        let Some(Entry::Occupied(mut entry)) = key.map(|key| registered.entry(key)) else {
            let error =
                error!(InvalidArgument, "{address:#x} is in no range registered with this device");
            return Err(error.about("Ptr"));
        };
        entry.get_mut().references -= 1;
        let unpinned = (entry.get().references == 0).then(|| entry.remove());
        drop(registered);
        if let Some(Registration { region, .. }) = unpinned {
            self.threads.forget(&region);
        }
        Ok(())
    }
}

/// If the range lies within a registered one, counts a reference and gives the device's address.
fn reference(
    registered: &mut Registrations,
    device: Handle,
    base: usize,
    size: usize,
) -> Result<Option<usize>> {
    let candidate = registered.range_mut((device, 0)..(device, base + size)).next_back();
    let Some((_, found)) = candidate else { return Ok(None) };
    let region = &found.region;
    if region.base + region.size <= base {
        return Ok(None);
    }
    if !region.contains(base) || region.remaining(base) < size {
        let error = error!(
            InvalidArgument,
            "{base:#x} with {size} bytes partly overlaps the {} bytes registered at {:#x}; \
             expected a range inside that one or apart from it",
            region.size,
            region.base
        );
        return Err(error.about("Ptr"));
    }
    found.references += 1;
    Ok(Some(region.device_base() + (base - region.base)))
}
