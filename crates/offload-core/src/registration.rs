//! Registering ranges of host memory with a device.

use crate::operand::check_no_wrap;
use crate::pending::{Release, Resource, Scope};
use crate::region::{Owner, Region, Registration, Registrations, last_at_or_before};
use crate::{Handle, Runtime};
use offload_hal::{Memory, MemoryKind, Result, error};
use std::collections::btree_map::Entry;
use std::ops::Range;
use std::sync::Arc;

/// What keeps a registered range usable.
pub(crate) struct Pin {
    /// Missing if the range is only known, and not within the device's reach.
    memory: Option<Box<dyn Memory>>,
    /// The allocation that the range is in, if any, so that a free cannot leave it dangling.
    _within: Option<Arc<Region>>,
}

impl Pin {
    pub fn device_address(&self) -> Option<usize> {
        self.memory.as_ref().map(|memory| memory.address())
    }
}

impl Release for Pin {
    fn release_late(mut self: Box<Self>) {
        self.memory.take().into_iter().for_each(Memory::drop_without_waiting);
    }
}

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
            if region.device.gpu.is_some() && region.kind() != Some(MemoryKind::Host) {
                let error = error!(InvalidArgument, "{base:#x} is a GPU's; expected host memory");
                return Err(error.about("Ptr"));
            }
        }
        // A pin is slow to make, so that happens outside the lock, and the table may change meanwhile.
        let mut made: Option<Arc<Region>> = None;
        loop {
            let mut registered = self.regions.registered.lock();
            let known = enclosing(&registered, device.handle, base, size)?;
            let range = known.as_ref().map_or(base..base + size, |it| it.region.range());
            let (region, references, unused) = match (known, made.take()) {
                (Some(known), unused) if !pinned || known.region.kind().is_some() => {
                    (Arc::clone(&known.region), known.references, unused)
                }
                (known, Some(region)) if region.range() == range => {
                    (region, known.map_or(0, |it| it.references), None)
                }
                (_, outdated) => {
                    drop(registered);
                    drop(outdated);
                    let (base, size, context) = (range.start, range.len(), &self.default_context);
                    let memory = pinned.then(|| device.backend.pin(base, size)).transpose()?;
                    // Only a GPU's pin outlasts its registration. All other work that can use the range
                    // is waited for by the allocation that it is in, or is the program's to wait for.
                    let gpu = device.gpu.filter(|_| pinned);
                    let scope = Scope { gpu, host: gpu.is_some(), is_pin: gpu.is_some() };
                    let pin = Pin { memory, _within: within.clone() };
                    let pin =
                        Resource::new(pin, scope, &context.pending, &self.pending_host_memory);
                    let (owner, device) = (Owner::Registration(pin), Arc::clone(device));
                    made = Some(Arc::new(Region {
                        base,
                        size,
                        context: context.handle,
                        device,
                        owner,
                    }));
                    continue;
                }
            };
            let seen = region.device_base() + (base - region.base);
            let registration = Registration { region, references: references + 1 };
            let before = registered.insert((device.handle, range.start), registration);
            drop(registered);
            drop((before, unused));
            return Ok(seen);
        }
    }

    /// The range registered with a device that holds `address`, as the host or the device sees it.
    pub(crate) fn registered_range(&self, device: Handle, address: usize) -> Option<Range<usize>> {
        containing(&self.regions.registered.lock(), device, address).map(Region::range)
    }

    /// Undoes one [`Self::register`] of the range that holds `address`.
    pub fn unregister(&self, device: Handle, address: usize) -> Result {
        let device = self.device(device, "Device")?.handle;
        let mut registered = self.regions.registered.lock();
        let key = containing(&registered, device, address).map(|region| (device, region.base));
        let Some(Entry::Occupied(mut entry)) = key.map(|key| registered.entry(key)) else {
            let error =
                error!(InvalidArgument, "{address:#x} is in no range registered with this device");
            return Err(error.about("Ptr"));
        };
        entry.get_mut().references -= 1;
        let unpinned = (entry.get().references == 0).then(|| entry.remove());
        drop(registered);
        drop(unpinned);
        Ok(())
    }
}

fn containing(registered: &Registrations, device: Handle, address: usize) -> Option<&Region> {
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
