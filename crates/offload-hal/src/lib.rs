//! The contract between the core and a backend.
//!
//! The core checks every argument and keeps memory and programs alive until the work that may use
//! them has finished. A backend orders and executes that work, and reports only what the core could
//! not foresee. Every method may be called from any thread, and none may panic.

mod device;
pub mod env;
mod error;
mod program;
mod queue;

pub use device::{
    Backend, Device, DeviceInfo, DeviceKind, Memory, MemoryKind, Platform, PlatformInfo,
    PlatformKind, VectorWidths,
};
pub use error::{Code, Error, Result};
pub use program::{Executor, Global, Kernel, KernelInfo, Program};
pub use queue::{Command, Event, HostFunction, Location, Operand, Queue, Shape};

/// The version of this library, which backends report when they have no driver of their own.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
