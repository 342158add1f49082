//! What our cuBLAS and cuRAND share: how a call fails, tables of handles, and the runtime API.
//!
//! Those libraries use the CUDA runtime layer as any program does, and all their work in a stream is kernel
//! launches. So it is ordered, captured, profiled and reported like a program's own.

mod handles;
pub mod runtime;
mod status;

pub use handles::{Handle, Handles};
pub use status::{Failure, Result, Status, call};
