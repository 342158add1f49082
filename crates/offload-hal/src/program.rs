//! Loaded images and what is in them.

use crate::Result;
use std::any::Any;

/// A loaded image. Dropping it unloads it; by then its kernels are dropped or never used again.
pub trait Program: Send + Sync {
    /// The kernel of that name, if there is one.
    fn kernel(&self, name: &str) -> Result<Option<Box<dyn Kernel>>>;

    /// The global variable of that name, if there is one.
    fn global(&self, name: &str) -> Result<Option<Global>>;

    /// Runs the destructors and waits for them. Called once, after the last launch has finished.
    fn finalize(&self) -> Result;
}

/// A global variable of a program.
#[derive(Clone, Copy, Debug)]
pub struct Global {
    /// Its address on the device.
    pub address: usize,
    /// Its size in bytes.
    pub size: usize,
    /// Whether copies and fills may change it.
    pub writable: bool,
}

/// A kernel of a program. It may be dropped while launches of it are pending, since only the
/// [`Program`] is kept until they finish.
pub trait Kernel: Any + Send + Sync {
    /// The facts about it.
    fn info(&self) -> &KernelInfo;

    /// The group size that keeps the device busiest, given dynamic shared memory that fits.
    fn best_group_size(&self, dynamic_shared_bytes: usize) -> Result<usize>;
}

/// The facts about a kernel.
#[derive(Clone, Copy, Debug)]
pub struct KernelInfo {
    /// Where its last parameter ends, with no tail padding.
    pub argument_bytes: usize,
    /// The shared memory that it declares.
    pub static_shared_bytes: usize,
    /// The most threads in a group, which may be fewer than the device allows.
    pub max_group_threads: u32,
    /// How it runs.
    pub executor: Executor,
}

/// How a kernel's threads are run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Executor {
    /// By a GPU.
    Native,
    /// As the lanes of vector instructions.
    Vector,
    /// One at a time.
    Reference,
}
