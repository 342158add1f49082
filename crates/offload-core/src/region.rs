//! The address ranges that the library knows, in ordered maps so that any inner address finds one.

use crate::Handle;
use crate::device::Device;
use crate::memory::Allocation;
use crate::pending::{Resource, Users};
use crate::program::Program;
use crate::registration::Pin;
use offload_hal::{Allocations, MemoryKind, Result, error};
use offload_sync::{PolledMutex, Rank};
use std::collections::BTreeMap;
use std::collections::btree_map::Entry::Occupied;
use std::ops::Range;
use std::sync::{Arc, Weak};

/// A reference to one keeps its memory valid.
pub(crate) struct Region {
    pub base: usize,
    pub size: usize,
    pub context: Handle,
    pub device: Arc<Device>,
    pub owner: Owner,
}

pub(crate) enum Owner {
    Allocation(MemoryKind, Resource<Allocation>),
    Adoption(MemoryKind),
    Registration(Resource<Pin>),
    Variable { writable: bool, program: Arc<Program> },
}

impl Region {
    pub fn range(&self) -> Range<usize> {
        self.base..self.base + self.size
    }

    #[inline]
    pub fn contains(&self, address: usize) -> bool {
        address.wrapping_sub(self.base) < self.size
    }

    /// The bytes from `address`, which is inside, to the end.
    #[inline]
    pub fn remaining(&self, address: usize) -> usize {
        self.size - (address - self.base)
    }

    /// Refuses `size` bytes from `address`, which is inside, unless they all are.
    #[inline]
    pub fn check_holds(&self, address: usize, size: usize) -> Result {
        if size > self.remaining(address) {
            return Err(error!(
                InvalidSize,
                "{address:#x} with {size} bytes runs past the end of the {} of {} bytes at {:#x}",
                self.noun(),
                self.size,
                self.base
            ));
        }
        Ok(())
    }

    /// Where the device sees the first byte.
    #[inline]
    pub fn device_base(&self) -> usize {
        match &self.owner {
            Owner::Registration(pin) => pin.get().device_address().unwrap_or(self.base),
            _ => self.base,
        }
    }

    /// Where it lives, on a device that does not share the host's memory. `None` is pageable.
    #[inline]
    pub fn kind(&self) -> Option<MemoryKind> {
        match &self.owner {
            Owner::Allocation(kind, _) | Owner::Adoption(kind) => Some(*kind),
            Owner::Registration(pin) => pin.get().device_address().map(|_| MemoryKind::Host),
            Owner::Variable { .. } => Some(MemoryKind::Device),
        }
    }

    /// Where to note the commands that its release must wait for.
    #[inline]
    pub fn users(&self) -> Option<&Users> {
        match &self.owner {
            Owner::Allocation(_, memory) => Some(&memory.users),
            Owner::Adoption(_) => None,
            Owner::Registration(pin) => Some(&pin.users),
            Owner::Variable { program, .. } => Some(&program.image.users),
        }
    }

    pub fn noun(&self) -> &'static str {
        match self.owner {
            Owner::Allocation(..) => "allocation",
            Owner::Adoption(..) => "adopted range",
            Owner::Registration(_) => "registered range",
            Owner::Variable { .. } => "variable",
        }
    }
}

pub(crate) struct Registration {
    pub region: Arc<Region>,
    pub references: usize,
}

pub(crate) type Registrations = BTreeMap<(Handle, usize), Registration>;

type Owned = BTreeMap<usize, Arc<Region>>;

/// Dropping a region may call its backend, so that is never done under these locks.
pub(crate) struct Regions {
    /// Allocations, adopted ranges and variables, by base. All devices share one address space.
    owned: PolledMutex<Owned>,
    /// By device and base, since a range may be registered with several devices.
    pub registered: PolledMutex<Registrations>,
}

impl Regions {
    pub fn new() -> Self {
        Self {
            owned: PolledMutex::new(Rank::Table),
            registered: PolledMutex::new(Rank::Registrations),
        }
    }

    /// Replaces a region with the same base, which is another name for one variable.
    #[inline]
    pub fn insert(&self, region: Region) {
        let region = Arc::new(region);
        let replaced = self.owned.lock().insert(region.base, region);
        drop(replaced);
    }

    /// Inserts a region unless it overlaps another, which this then gives.
    pub fn insert_apart(&self, region: Region) -> Option<Arc<Region>> {
        let mut owned = self.owned.lock();
        let before_end = owned.range(..region.range().end).next_back().map(|it| it.1);
        let overlapped = before_end.filter(|other| other.range().end > region.base).cloned();
        if overlapped.is_none() {
            owned.insert(region.base, Arc::new(region));
        }
        overlapped
    }

    /// Takes out the region that starts at `base`, if it `fits`.
    #[inline]
    pub fn remove(&self, base: usize, fits: impl FnOnce(&Region) -> bool) -> Option<Arc<Region>> {
        let mut owned = self.owned.lock();
        let Occupied(entry) = owned.entry(base) else { return None };
        fits(entry.get()).then(|| entry.remove())
    }

    pub fn bases_of(&self, context: Handle) -> Vec<usize> {
        self.owned.lock().values().filter(|it| it.context == context).map(|it| it.base).collect()
    }

    /// The allocation, adopted range or variable that holds `address`.
    #[inline]
    pub fn owning(&self, address: usize) -> Option<Arc<Region>> {
        containing(&self.owned.lock(), address).cloned()
    }

    /// The same for both ends of a copy.
    #[inline]
    pub fn owning_both(
        &self,
        to: usize,
        from: usize,
    ) -> (Option<Arc<Region>>, Option<Arc<Region>>) {
        let owned = self.owned.lock();
        (containing(&owned, to).cloned(), containing(&owned, from).cloned())
    }

    /// The device that sees a registered byte at `address`, and the host's address for that byte.
    /// This looks at every registration, so it is for addresses that nothing else explains.
    pub fn behind_alias(&self, address: usize) -> Option<(Handle, usize)> {
        self.registered.lock().values().find_map(|Registration { region, .. }| {
            let offset = address.wrapping_sub(region.device_base());
            (offset < region.size && region.device_base() != region.base)
                .then(|| (region.device.handle, region.base + offset))
        })
    }

    /// A registered range that holds `address`: that of the `preferred` device, if it has one.
    #[inline]
    pub fn registering(&self, preferred: Option<Handle>, address: usize) -> Option<Arc<Region>> {
        registered_with_any(&self.registered.lock(), preferred, address).cloned()
    }
}

/// The regions as a program sees them. They hold programs, so it must not hold them.
pub(crate) struct Lookup(pub Weak<Regions>);

impl Allocations for Lookup {
    fn containing(&self, address: usize) -> Option<Range<usize>> {
        // This runs inside a kernel, which must never be what drops the last reference to a region.
        let regions = self.0.upgrade()?;
        let owned = containing(&regions.owned.lock(), address).map(|it| it.range());
        owned.or_else(|| {
            Some(registered_with_any(&regions.registered.lock(), None, address)?.range())
        })
    }
}

#[inline]
fn containing(owned: &Owned, address: usize) -> Option<&Arc<Region>> {
    owned.range(..=address).next_back().map(|it| it.1).filter(|region| region.contains(address))
}

fn registered_with_any(
    registered: &Registrations,
    preferred: Option<Handle>,
    address: usize,
) -> Option<&Arc<Region>> {
    let next = |after: Handle| registered.range((Handle(after.0 + 1), 0)..).next().map(|it| it.0.0);
    let devices = std::iter::successors(Some(next(Handle(0))?), |&device| next(device));
    let last = |device| Some(&last_at_or_before(registered, device, address)?.region);
    preferred.into_iter().chain(devices).filter_map(last).find(|region| region.contains(address))
}

pub(crate) fn last_at_or_before(
    registered: &Registrations,
    device: Handle,
    address: usize,
) -> Option<&Registration> {
    registered.range((device, 0)..=(device, address)).next_back().map(|(_, found)| found)
}
