//! Identity and lifetime: which handles and addresses are live, and when what they name may go.
//!
//! The C layer converts arguments, this crate decides whether a call makes sense, and a backend
//! executes it. No backend is named here, and no thread of this crate stands between a caller and a
//! backend's queue.
//!
//! Objects are `Arc`s in tables. A call clones what it needs and lets go of the table, so an object
//! that another thread destroys meanwhile lives until the call returns. After that, [`pending`]
//! keeps memory and programs until the work that may use them has finished.
//! [`recent`] saves a thread the lookups when it repeats a launch or a copy.

mod arguments;
mod device;
mod event;
mod event_table;
mod foreign;
mod handle;
mod launch;
mod lifecycle;
mod memory;
mod names;
mod operand;
mod owned;
mod pending;
mod program;
mod queue;
mod recent;
mod region;
mod registration;
mod runtime;
mod selection;
mod strided;
mod thread_word;
pub mod tools;
mod transfer;

pub use arguments::{ArgumentList, Arguments};
pub use handle::Handle;
pub use lifecycle::{again, init, is_initialized, shut_down, with_recent, with_runtime};
pub use memory::AllocationInfo;
pub use program::{SymbolInfo, SymbolItem};
pub use recent::Recent;
pub use runtime::Runtime;
pub use transfer::{BRIEF_COPY_BYTES, Pointer};
