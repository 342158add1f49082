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

/// Has loom explore the interleavings of a scenario, with more of them under `OFFLOAD_STRESS=1`.
#[cfg(loom)]
pub fn model(scenario: impl Fn() + Send + Sync + 'static) {
    let mut model = loom::model::Builder::new();
    let is_long = std::env::var("OFFLOAD_STRESS").is_ok_and(|value| value == "1");
    model.preemption_bound = Some(if is_long { 3 } else { 2 });
    // With three, some scenarios have more interleavings than anyone can wait for.
    model.max_duration = Some(std::time::Duration::from_secs(300));
    model.check(scenario);
}
