//! Allocating and freeing memory.

use crate::context::Context;
use crate::device::Device;
use crate::pending::{Release, Resource};
use crate::region::{Owner, Region};
use crate::{Handle, Runtime};
use offload_hal::{Error, Memory, MemoryKind, Result, error};
use std::sync::Arc;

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

pub(crate) struct Allocation {
    pub backend: Box<dyn Memory>,
    bytes: usize,
}

impl Release for Allocation {
    fn bytes(&self) -> usize {
        self.bytes
    }

    fn may_wait_for_device(&self) -> bool {
        self.backend.may_wait_for_device()
    }

    fn release_late(self: Box<Self>) {
        self.backend.drop_without_waiting();
    }
}

impl Runtime {
    /// Allocates memory and gives its address.
    #[inline]
    pub fn allocate(
        &self,
        context: Option<Handle>,
        device: Handle,
        kind: MemoryKind,
        size: usize,
        alignment: usize,
    ) -> Result<usize> {
        let (context, device) = self.context_and_device(context, device)?;
        if !alignment.is_power_of_two() {
            let error = error!(InvalidArgument, "is {alignment}; expected a power of two");
            return Err(error.about("Alignment"));
        }
        self.allocate_with(&context, device, kind, size, alignment, |size| {
            device.backend.allocate(kind, size)
        })
    }

    /// Has `obtain` get enough memory, and enters it as an allocation.
    #[inline]
    pub(crate) fn allocate_with(
        &self,
        context: &Context,
        device: &Arc<Device>,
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
        context.pending.collect();
        let backend = self.obtain_when_possible(device, kind, || obtain(padded))?;
        let base = backend.address().next_multiple_of(alignment);
        let allocation = Allocation { backend, bytes: padded };
        let (scope, memory) =
            (device.scope(kind != MemoryKind::Device), self.pending_memory(device, kind));
        let owner =
            Owner::Allocation(kind, Resource::new(allocation, scope, &context.pending, memory));
        let (context, device) = (context.handle, Arc::clone(device));
        self.regions.insert(Region { base, size, context, device, owner });
        Ok(base)
    }

    /// Frees the allocation that starts at `address`. If a context is named, it must be the owner.
    #[inline]
    pub fn free(&self, context: Option<Handle>, address: usize) -> Result {
        self.context(context)?;
        let fits = |it: &Region| {
            matches!(it.owner, Owner::Allocation(..)) && context.is_none_or(|own| own == it.context)
        };
        let region = self.regions.remove(address, fits);
        region.map(drop).ok_or_else(|| self.why_not_freed(context, address).about("Address"))
    }

    #[cold]
    fn why_not_freed(&self, context: Option<Handle>, address: usize) -> Error {
        match self.regions.owning(address) {
            Some(region)
                if matches!(region.owner, Owner::Allocation(..))
                    && context.is_some_and(|named| named != region.context) =>
            {
                error!(
                    InvalidContext,
                    "{address:#x} belongs to context {:#x}; expected memory of Context",
                    region.context.0
                )
            }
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

    /// The facts about the allocation or adopted range that holds `address`, in that context or any.
    pub fn allocation_info(
        &self,
        context: Option<Handle>,
        address: usize,
    ) -> Result<AllocationInfo> {
        self.context(context)?;
        match self.regions.owning(address).as_deref() {
            Some(region) if context.is_some_and(|named| named != region.context) => Err(error!(
                NotFound,
                "{address:#x} belongs to context {:#x}; expected memory of Context",
                region.context.0
            )),
            Some(
                region @ &Region {
                    owner: Owner::Allocation(kind, _) | Owner::Adoption(kind), ..
                },
            ) => {
                let (device, base, size) = (region.device.handle, region.base, region.size);
                Ok(AllocationInfo { device, base, size, kind })
            }
            _ => Err(error!(NotFound, "{address:#x} is in no live allocation from olMemAlloc")),
        }
        .map_err(|error| error.about("Ptr"))
    }
}
