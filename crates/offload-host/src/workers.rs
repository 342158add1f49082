//! The threads that all of this backend's devices share.

use offload_hal::{Result, error};
use offload_sync::{CpuSet, Pool, PoolOptions};
use std::sync::Arc;

/// Owns the threads: dropping it ends them. Queues hold [`Pools`], so that the last reference to
/// this is never on one of those threads.
pub struct Workers(pub Pools);

#[derive(Clone)]
pub struct Pools {
    /// For kernels, copies and fills.
    pub compute: Arc<Pool>,
    /// For host functions, which may block.
    pub blocking: Arc<Pool>,
    /// The most threads that work on one command, a waiter that helps included.
    pub width: usize,
}

impl Workers {
    pub fn new(width: usize, cpus: Option<CpuSet>) -> Self {
        let cores = cpus.as_ref().map_or(width, CpuSet::count);
        let compute = Pool::new(PoolOptions {
            stack_bytes: offload_sync::STACK_BYTES,
            name: "offload-worker",
            limit: width,
            keep: width,
            // One core is left to the thread that submits.
            spinners: (width.min(cores) - 1).max(1),
            cpus: cpus.clone(),
        });
        Self(Pools { compute, blocking: Pool::for_blocking("offload-host-fn", cpus), width })
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.0.compute.stop();
        self.0.blocking.stop();
    }
}

#[inline]
pub fn ensure_started(pool: &Arc<Pool>) -> Result {
    pool.ensure_started().map_err(|cause| error!(OutOfResources, "cannot start a thread: {cause}"))
}
