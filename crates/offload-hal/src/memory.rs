//! Allocations, and the ways in which they pass between libraries and processes.

use crate::{Result, error};
use std::ops::Range;
use std::os::fd::OwnedFd;

/// Where an allocation lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryKind {
    /// On the host, within the device's reach.
    Host,
    /// On the device.
    Device,
    /// Wherever it is being used.
    Managed,
}

/// An allocation, or a pinned range. Dropping it releases it; by then no work uses it.
pub trait Memory: Send + Sync {
    /// Its first byte, as kernels and copies name it.
    fn address(&self) -> usize;

    /// Whether dropping it may wait for all of the device's work.
    fn may_wait_for_device(&self) -> bool {
        false
    }

    /// Drops it for a call that is about something else, and so must not wait for the device's work.
    /// The release may take effect later, but before an allocation fails for want of this memory.
    fn drop_without_waiting(self: Box<Self>) {}

    /// A new descriptor for memory from [`Device::allocate_exportable`](crate::Device).
    fn export(&self) -> Result<Exported> {
        let error = error!(InvalidArgument, "is not from olxMemAllocExportable; expected that");
        Err(error.about("Ptr"))
    }
}

/// Memory on its way to another library or process.
pub struct Exported {
    /// Keeps the memory alive, whose first byte is at offset 0. It is closed on `exec`.
    pub descriptor: OwnedFd,
    /// The size of the memory as the driver rounded it.
    pub size: usize,
}

/// What a descriptor stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExternalMemory {
    /// What [`Memory::export`] gives on the same backend.
    Exported,
    /// A graphics API's opaque descriptor.
    Opaque {
        /// Whether the memory was allocated for one buffer or image alone.
        is_dedicated: bool,
    },
}

/// The core's table of live allocations, variables, and registered and adopted ranges.
pub trait Allocations: Send + Sync {
    /// The one that holds `address`. Takes a lock.
    fn containing(&self, address: usize) -> Option<Range<usize>>;
}
