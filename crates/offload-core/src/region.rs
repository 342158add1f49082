//! The address ranges that the library knows, in ordered maps so that any inner address finds one.

use crate::Handle;
use crate::owned::Owned;
use crate::pending::Retiring;
use crate::program::Program;
use offload_hal::{Allocations, Memory, MemoryKind, Result, error};
use offload_sync::{Rank, RwLock};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};

/// Holding one keeps its memory valid.
pub(crate) struct Region {
    pub base: usize,
    pub size: usize,
    pub device: Handle,
    pub owner: Owner,
}

pub(crate) enum Owner {
    Allocation(MemoryKind, Retiring<Box<dyn Memory>>),
    Adoption(
        MemoryKind,
        #[expect(dead_code, reason = "it is only dropped")] Retiring<Box<dyn Memory>>,
    ),
    Registration {
        /// Missing if the range is only known, and not within the device's reach.
        pin: Option<Retiring<Box<dyn Memory>>>,
        /// The allocation that the range is in, if any, so that a free cannot leave it dangling.
        _within: Option<Arc<Region>>,
    },
    Variable {
        writable: bool,
        program: Arc<Program>,
    },
}

impl Region {
    pub fn range(&self) -> Range<usize> {
        self.base..self.base + self.size
    }

    pub fn contains(&self, address: usize) -> bool {
        address.wrapping_sub(self.base) < self.size
    }

    /// The bytes from `address`, which is inside, to the end.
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
    pub fn device_base(&self) -> usize {
        match &self.owner {
            Owner::Registration { pin: Some(pin), .. } => pin.get().address(),
            _ => self.base,
        }
    }

    /// Where it lives, on a device that does not share the host's memory. `None` is pageable.
    pub fn kind(&self) -> Option<MemoryKind> {
        match &self.owner {
            Owner::Allocation(kind, _) | Owner::Adoption(kind, _) => Some(*kind),
            Owner::Registration { pin, .. } => pin.as_ref().map(|_| MemoryKind::Host),
            Owner::Variable { .. } => Some(MemoryKind::Device),
        }
    }

    pub fn noun(&self) -> &'static str {
        match self.owner {
            Owner::Allocation(..) => "allocation",
            Owner::Adoption(..) => "adopted range",
            Owner::Registration { .. } => "registered range",
            Owner::Variable { .. } => "variable",
        }
    }
}

pub(crate) struct Registration {
    pub region: Arc<Region>,
    pub references: usize,
}

pub(crate) type Registrations = BTreeMap<(Handle, usize), Registration>;

pub(crate) struct Regions {
    /// Allocations, adopted ranges and variables. All devices share one address space.
    pub owned: RwLock<Owned>,
    /// By device and base, since a range may be registered with several devices.
    pub registered: RwLock<Registrations>,
    /// Changes whenever an address that was in no region may have come to be in one.
    edition: AtomicU64,
}

impl Regions {
    pub fn new() -> Self {
        Self {
            owned: RwLock::new(Rank::Table, Owned::default()),
            registered: RwLock::new(Rank::Registrations, BTreeMap::new()),
            edition: AtomicU64::new(0),
        }
    }

    #[inline]
    pub fn insert(&self, region: Region) {
        let replaced = self.owned.write().insert(Arc::new(region));
        self.count_addition();
        // Two names for one variable. Dropping a region may take locks, so not under ours.
        drop(replaced);
    }

    /// Call after adding a region.
    #[inline]
    pub fn count_addition(&self) {
        self.edition.fetch_add(1, Ordering::Release);
    }

    #[inline]
    pub fn edition(&self) -> u64 {
        self.edition.load(Ordering::Acquire)
    }

    /// The allocation, adopted range or variable that holds `address`.
    pub fn owning(&self, address: usize) -> Option<Arc<Region>> {
        self.owned.read().nearest(address).filter(|region| region.contains(address)).cloned()
    }

    /// The range registered with `device` that holds `address`.
    pub fn registering(&self, device: Handle, address: usize) -> Option<Arc<Region>> {
        let registered = self.registered.read();
        let region = &last_at_or_before(&registered, device, address)?.region;
        region.contains(address).then(|| Arc::clone(region))
    }

    /// The device that sees a registered byte at `address`, and the host's address for that byte.
    /// This looks at every registration, so it is for addresses that nothing else explains.
    pub fn behind_alias(&self, address: usize) -> Option<(Handle, usize)> {
        self.registered.read().values().find_map(|Registration { region, .. }| {
            let offset = address.wrapping_sub(region.device_base());
            (offset < region.size && region.device_base() != region.base)
                .then(|| (region.device, region.base + offset))
        })
    }

    /// The region of any kind that holds `address`.
    pub fn holding(&self, address: usize) -> Option<Arc<Region>> {
        self.owning(address).or_else(|| self.registering_anywhere(address))
    }

    /// A range registered with any device that holds `address`.
    pub fn registering_anywhere(&self, address: usize) -> Option<Arc<Region>> {
        let registered = self.registered.read();
        let last = |device| Some(&last_at_or_before(&registered, device, address)?.region);
        devices_in(&registered).filter_map(last).find(|region| region.contains(address)).cloned()
    }
}

/// The regions as a program sees them. They hold programs, so it must not hold them.
pub(crate) struct Lookup(pub Weak<Regions>);

impl Allocations for Lookup {
    fn containing(&self, address: usize) -> Option<Range<usize>> {
        // This runs inside a kernel, which must never be what drops the last reference to a region.
        let regions = self.0.upgrade()?;
        let range = |region: &Arc<Region>| region.contains(address).then(|| region.range());
        let owned = regions.owned.read().nearest(address).and_then(range);
        owned.or_else(|| {
            let registered = regions.registered.read();
            devices_in(&registered)
                .find_map(|device| range(&last_at_or_before(&registered, device, address)?.region))
        })
    }
}

fn devices_in(registered: &Registrations) -> impl Iterator<Item = Handle> {
    let next = |after: Handle| registered.range((Handle(after.0 + 1), 0)..).next().map(|it| it.0.0);
    std::iter::successors(next(Handle(0)), move |&device| next(device))
}

pub(crate) fn last_at_or_before(
    registered: &Registrations,
    device: Handle,
    address: usize,
) -> Option<&Registration> {
    registered.range((device, 0)..=(device, address)).next_back().map(|(_, found)| found)
}
