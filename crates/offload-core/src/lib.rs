//! Identity and lifetime: which handles and addresses are live, and when what they name may go.
//!
//! The C layer converts arguments, this crate decides whether a call makes sense, and a backend
//! executes it. No backend is named here, and no thread of this crate stands between a caller and a
//! backend's queue.
//!
//! Objects are `Arc`s in tables. A call clones what it needs and lets go of the table, so an object
//! that another thread destroys meanwhile lives until the call returns. After that, [`pending`]
//! keeps memory and programs until the work that may use them has finished.

mod arguments;
mod context;
mod device;
mod event;
mod foreign;
mod handle;
mod host_function;
mod launch;
mod lifecycle;
mod memory;
mod names;
mod operand;
mod pending;
mod pressure;
mod program;
mod queue;
mod region;
mod registration;
mod runtime;
mod selection;
mod strided;
pub mod tools;
mod transfer;

pub use arguments::{ArgumentList, Arguments};
pub use handle::Handle;
pub use lifecycle::{init, is_initialized, shut_down, with_runtime};
pub use memory::AllocationInfo;
pub use program::{SymbolInfo, SymbolItem};
pub use runtime::Runtime;
pub use transfer::{HostCopies, Pointer};
