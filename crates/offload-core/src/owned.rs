//! The regions that do not overlap, by base, and the small allocations among them that were freed.
//!
//! Taking a region apart and building another is most of what a free and an allocation cost. So a
//! freed one may stay where it is, as a *spare* that no lookup finds, until a like request comes.

use crate::Handle;
use crate::region::{Owner, Region};
use offload_hal::MemoryKind;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry::Occupied;
use std::sync::Arc;

const MOST_SPARES: usize = 8;
const LARGEST_SPARE: usize = 64 << 10;

#[derive(Default)]
pub(crate) struct Owned {
    by_base: BTreeMap<usize, Entry>,
    /// The base of each entry that `is_spare`, oldest first, with what it can serve.
    spares: Vec<(Request, usize)>,
}

struct Entry {
    region: Arc<Region>,
    is_spare: bool,
}

/// What two allocations have in common if either can serve for the other.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Request {
    device: Handle,
    kind: MemoryKind,
    /// A power of two.
    bytes: usize,
}

impl Request {
    #[inline]
    fn new(device: Handle, kind: MemoryKind, size: usize) -> Option<Self> {
        (size <= LARGEST_SPARE).then(|| Self { device, kind, bytes: size.next_power_of_two() })
    }

    /// What the region can serve, if it is an allocation whose backend lets it be used again.
    #[inline]
    fn served_by(region: &Region) -> Option<Self> {
        let Owner::Allocation(kind, memory) = &region.owner else { return None };
        Self::new(region.device, *kind, region.size).filter(|it| {
            (it.bytes..=LARGEST_SPARE).contains(&memory.get().reusable_from(region.base))
        })
    }
}

/// What became of a region that was released. Dropping one may take locks, so the caller does that.
pub(crate) enum Released {
    Removed(Arc<Region>),
    /// It is a spare now, and may have pushed out the oldest.
    Kept(Option<Spare>),
}

/// A spare that was taken out. No work can be using it, so its memory goes without waiting for any.
pub(crate) struct Spare(Arc<Region>);

impl Drop for Spare {
    fn drop(&mut self) {
        if let Some(Region { owner: Owner::Allocation(_, memory), .. }) = Arc::get_mut(&mut self.0)
        {
            memory.drop_now();
        }
    }
}

impl Owned {
    /// Gives the region that it replaces.
    #[inline]
    pub fn insert(&mut self, region: Arc<Region>) -> Option<Arc<Region>> {
        let replaced = self.by_base.insert(region.base, Entry { region, is_spare: false })?;
        self.spares.retain(|&(_, base)| base != replaced.region.base);
        Some(replaced.region)
    }

    /// The region with the greatest base up to `address`, unless a spare is nearer.
    #[inline]
    pub fn nearest(&self, address: usize) -> Option<&Arc<Region>> {
        let (_, entry) = self.by_base.range(..=address).next_back()?;
        (!entry.is_spare).then_some(&entry.region)
    }

    /// Ends the region that starts at `base`, if its owner `fits`. It can only become a spare if
    /// `no_work_is_pending`, which is asked once nobody else can reach it.
    #[inline]
    pub fn release(
        &mut self,
        base: usize,
        fits: impl FnOnce(&Owner) -> bool,
        no_work_is_pending: impl FnOnce() -> bool,
    ) -> Option<Released> {
        let Occupied(mut place) = self.by_base.entry(base) else { return None };
        let entry = place.get_mut();
        if entry.is_spare || !fits(&entry.region.owner) {
            return None;
        }
        let unshared = Arc::get_mut(&mut entry.region).filter(|_| no_work_is_pending());
        let Some(request) = unshared.and_then(|region| Request::served_by(region)) else {
            return Some(Released::Removed(place.remove().region));
        };
        entry.is_spare = true;
        self.spares.push((request, base));
        Some(Released::Kept(if self.spares.len() > MOST_SPARES { self.take_spare() } else { None }))
    }

    /// Makes a spare into an allocation of `size` bytes, and gives its base.
    #[inline]
    pub fn revive(&mut self, device: Handle, kind: MemoryKind, size: usize) -> Option<usize> {
        let request = Request::new(device, kind, size)?;
        let index = self.spares.iter().rposition(|&(served, _)| served == request)?;
        let entry = self.by_base.get_mut(&self.spares[index].1)?;
        let region = Arc::get_mut(&mut entry.region)?;
        // The device may have faulted since.
        Request::served_by(region)?;
        (region.size, entry.is_spare) = (size, false);
        self.spares.remove(index);
        Some(region.base)
    }

    /// Takes out every spare, for the caller to drop.
    pub fn take_spares(&mut self) -> Vec<Spare> {
        std::iter::from_fn(|| self.take_spare()).collect()
    }

    #[cold]
    fn take_spare(&mut self) -> Option<Spare> {
        let (_, base) = (!self.spares.is_empty()).then(|| self.spares.remove(0))?;
        Some(Spare(self.by_base.remove(&base)?.region))
    }
}
