//! Loads CPU images and runs ranges of their groups on the calling thread.
//!
//! Threads, queues and the floating-point mode are left to the caller, and all code generation
//! to `olcc`. Kernel code always runs on a stack in the [`Workspace`], so the caller's own stack
//! may be small, and a trap or a bad address is a switch back to it.
//!
//! Threads that wait for each other make progress at three levels: [`warp`] decides which lanes go
//! on, a round gives each warp of a group a turn, and [`resident`] takes turns among groups.

mod check;
mod fiber;
mod kernel;
mod library;
mod module;
mod print;
mod progress;
mod reference;
mod resident;
mod services;
mod signal;
mod slot;
mod valgrind;
mod warp;
mod workspace;

use std::fmt;

pub use check::{Checker, Checking, DeviceWork, Heap, Suppressions, TrackedMemory};
pub use kernel::{Executor, Kernel, Launch};
pub use library::LoadedLibrary;
pub use module::{Global, LoadOptions, Module, check};
pub use offload_kernel_abi::{
    CALL_STACK_BYTES, Isa, MAX_GROUP_THREADS, MAX_SHARED_BYTES, Parameter, WARP_SIZE,
};
pub use progress::Progress;
pub use workspace::Workspace;

/// Why an image did not load.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LoadError {
    /// The bytes are not an intact CPU image.
    InvalidImage(String),
    /// The system refused memory, a descriptor or a mapping.
    OutOfResources(String),
    /// The image is checked, and the checker's settings cannot be used.
    Settings(String),
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::InvalidImage(message) | Self::OutOfResources(message) | Self::Settings(message)) =
            self;
        f.write_str(message)
    }
}

impl std::error::Error for LoadError {}

/// Why a range of groups did not run to its end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The system refused the memory for the workspace.
    OutOfResources(String),
    /// The kernel trapped, overflowed its stack or failed a check.
    Trap(String),
    /// The kernel's assertion failed.
    Assertion(String),
    /// The kernel used this address, which is not mapped. It is zero if the processor did not say.
    Address(usize, String),
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::OutOfResources(message)
        | Self::Trap(message)
        | Self::Assertion(message)
        | Self::Address(_, message)) = self;
        f.write_str(message)
    }
}

impl std::error::Error for Fault {}
