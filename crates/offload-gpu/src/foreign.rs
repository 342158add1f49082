//! Memory that someone else has allocated.

use offload_hal::{Error, Memory, MemoryKind, error};

/// The address of a range that stays its owner's.
pub struct Adopted(pub usize);

impl Memory for Adopted {
    fn address(&self) -> usize {
        self.0
    }
}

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
