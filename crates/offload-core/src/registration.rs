//! Registering ranges of host memory with a device.

use crate::operand::check_no_wrap;
use crate::pending::Retiring;
use crate::region::{Owner, Region, Registration, Registrations, last_at_or_before};
use crate::{Handle, Runtime};
use offload_hal::{MemoryKind, Result, error};
use std::collections::btree_map::Entry;
use std::ops::Range;
use std::sync::Arc;

impl Runtime {
    /// Makes host memory known, and `pinned` if asked. Gives the address at which the device sees it.
    pub fn register(
        &self,
        device: Handle,
        base: usize,
        size: usize,
        pinned: bool,
    ) -> Result<usize> {
        let device = self.device(device, "Device")?;
        let size = size.max(1);
        check_no_wrap(base, size).map_err(|error| error.about("Ptr"))?;
        let within = self.regions.owning(base);
        if let Some(region) = &within {
            region.check_holds(base, size).map_err(|error| error.about("Ptr"))?;
            let on_host = self.device(region.device, "Device")?.info().shares_host_memory
                || region.kind() == Some(MemoryKind::Host);
            if !on_host {
                let error = error!(InvalidArgument, "{base:#x} is a GPU's; expected host memory");
                return Err(error.about("Ptr"));
            }
        }
        // A pin is slow to make, so that happens outside the lock, and the table may change meanwhile.
        let mut made: Option<Arc<Region>> = None;
        loop {
            let mut registered = self.regions.registered.write();
            let known = enclosing(&registered, device.handle, base, size)?;
            let range = known.as_ref().map_or(base..base + size, |it| it.region.range());
            let (region, references, replaced) = match (known, made.take()) {
                (Some(known), unused) if !pinned || known.region.kind().is_some() => {
                    (Arc::clone(&known.region), known.references, unused)
                }
                (known, Some(region)) if region.range() == range => {
                    let references = known.as_ref().map_or(0, |it| it.references);
                    (region, references, known.map(|it| Arc::clone(&it.region)))
                }
                (_, outdated) => {
                    drop(registered);
                    drop(outdated);
                    let pin = pinned.then(|| device.backend.pin(range.start, range.len()));
                    let pin = pin.transpose()?.map(|pin| Retiring::new(pin, &self.pending));
                    let owner = Owner::Registration { pin, _within: within.clone() };
                    let (base, size) = (range.start, range.len());
                    made = Some(Arc::new(Region { base, size, device: device.handle, owner }));
                    continue;
                }
            };
            let seen = region.device_base() + (base - region.base);
            let registration = Registration { region, references: references + 1 };
            let before = registered.insert((device.handle, range.start), registration);
            self.regions.count_addition();
            drop(registered);
            drop(before);
            replaced.inspect(|region| self.threads.forget(region));
            return Ok(seen);
        }
    }

    /// The range registered with a device that holds `address`, as the host or the device sees it.
    pub(crate) fn registered_range(&self, device: Handle, address: usize) -> Option<Range<usize>> {
        holding(&self.regions.registered.read(), device, address).map(Region::range)
    }

    /// Undoes one [`Self::register`] of the range that holds `address`.
    pub fn unregister(&self, device: Handle, address: usize) -> Result {
        let device = self.device(device, "Device")?.handle;
        let mut registered = self.regions.registered.write();
        let key = holding(&registered, device, address).map(|region| (device, region.base));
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

fn holding(registered: &Registrations, device: Handle, address: usize) -> Option<&Region> {
    let as_host_sees =
        last_at_or_before(registered, device, address).filter(|it| it.region.contains(address));
    let found = as_host_sees.or_else(|| {
        let mut all = registered.range((device, 0)..=(device, usize::MAX)).map(|entry| entry.1);
        all.find(|it| address.wrapping_sub(it.region.device_base()) < it.region.size)
    });
    found.map(|found| &*found.region)
}

/// The registration that the whole range lies within, if it touches any.
fn enclosing(
    registered: &Registrations,
    device: Handle,
    base: usize,
    size: usize,
) -> Result<Option<&Registration>> {
    let candidate = registered.range((device, 0)..(device, base + size)).next_back();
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
    Ok(Some(found))
}
