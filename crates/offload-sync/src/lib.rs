//! The locks, atomics and threads that the rest of the runtime is built from.
//!
//! They live behind one crate so that `--cfg loom` can replace them. The locks are the standard
//! library's futexes, which keep no state outside themselves. That lets the child of a `fork` start
//! a fresh runtime: a lock that parks threads in a process-wide table would inherit entries that
//! point into the stacks of threads that no longer exist.

mod cell;
mod cpus;
mod lock;
#[cfg(not(loom))]
mod polled;
mod pool;
mod rank;
mod spin;
mod thread;

pub use cell::{Padded, UnsafeCell};
pub use cpus::CpuSet;
pub use lock::{Condvar, Guard, Mutex, MutexGuard, PolledMutex, PolledMutexGuard, RwLock};
pub use pool::{Claim, Pool, PoolOptions, Task};
pub use rank::Rank;
pub use spin::Spin;
pub use thread::STACK_BYTES;

#[cfg(loom)]
pub use loom::sync::atomic;
#[cfg(not(loom))]
pub use std::sync::atomic;
