//! What the driver simulators share, with no knowledge of any driver or backend.
//!
//! Each simulator links its own copy, so two in one process share no state.

mod arena;
mod findings;
mod plan;
mod thread;
pub mod trap;
pub mod twin;

pub use arena::{Arena, fill_with_junk};
pub use findings::Findings;
pub use plan::{Injection, Plan};
pub use thread::spawn;
