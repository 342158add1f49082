//! Memory that someone else has allocated, or will use.

use offload_hal::{Error, MemoryKind, Result, error};
use std::os::fd::{AsFd, OwnedFd};

/// The error for a range that the driver says is not memory of that kind.
pub fn adoption_refusal(kind: MemoryKind, address: usize, size: usize) -> Error {
    let expected = match kind {
        MemoryKind::Host => "pinned host memory",
        MemoryKind::Device => "this device's memory",
        MemoryKind::Managed => "managed memory",
    };
    let error = error!(
        InvalidArgument,
        "{address:#x} does not start {size} bytes of {expected} in one allocation that another \
         library made through the driver; expected that"
    );
    error.about("Ptr")
}

/// Another descriptor for the same memory, which is closed on `exec`.
pub fn duplicate(descriptor: impl AsFd) -> Result<OwnedFd> {
    let copy = descriptor.as_fd().try_clone_to_owned();
    copy.map_err(|cause| error!(OutOfResources, "cannot make a file descriptor: {cause}"))
}
