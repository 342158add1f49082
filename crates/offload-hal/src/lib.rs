//! The contract between the core and a backend.
//!
//! The core checks every argument and keeps memory and programs alive until the work that may use
//! them has finished. A backend orders and executes that work, and reports only what the core could
//! not foresee. Every method may be called from any thread, and none may panic.

pub mod clock;
mod device;
pub mod env;
mod error;
mod memory;
mod program;
mod queue;

pub use device::{
    Backend, Device, DeviceInfo, DeviceKind, Family, Limit, NativeDevice, Platform, PlatformInfo,
    VectorWidths,
};
pub use error::{Code, Error, FailureKind, Result};
pub use memory::{Allocations, Exported, ExternalMemory, Memory, MemoryKind};
pub use program::{Executor, Global, Kernel, KernelInfo, Parameter, Program, SymbolKind};
pub use queue::{Command, Event, HostFunction, Location, Operand, Pitches, Queue, Shape, Strided};

/// The version of this library, which backends report when they have no driver of their own.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
