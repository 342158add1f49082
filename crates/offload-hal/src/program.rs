//! Loaded images and what is in them.

use crate::{Result, error};
use std::any::Any;
use std::sync::Arc;

/// A loaded image. Dropping it unloads it; by then its kernels are dropped or never used again.
pub trait Program: Send + Sync {
    /// The names of its kernels or variables as the linker sees them, without the toolchain's own.
    fn names(&self, kind: SymbolKind) -> Result<Vec<String>>;

    /// The kernel of that name, if there is one.
    fn kernel(&self, name: &str) -> Result<Option<Box<dyn Kernel>>>;

    /// The global variable of that name, if there is one.
    fn global(&self, name: &str) -> Result<Option<Global>>;

    /// Whether [`Self::finalize`], or dropping it, may run code of the image.
    fn has_destructors(&self) -> bool;

    /// Runs the destructors and waits for them. Called once, after the last launch has finished.
    fn finalize(&self) -> Result;

    /// As [`Memory::may_wait_for_device`](crate::Memory::may_wait_for_device).
    fn may_wait_for_device(&self) -> bool {
        false
    }

    /// As [`Memory::drop_without_waiting`](crate::Memory::drop_without_waiting).
    fn drop_without_waiting(self: Arc<Self>) {}
}

/// What to look for in a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SymbolKind {
    /// A kernel.
    Kernel,
    /// A global variable.
    Variable,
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

    /// Its parameters, in order. A plain [function](Executor::Function) lists none.
    fn parameters(&self) -> &[Parameter];

    /// How many groups of that size, which fits, can all run at once.
    fn cooperative_groups(&self, _threads: u32, _dynamic_shared_bytes: usize) -> Result<u32> {
        Err(error!(Unsupported, "this kernel cannot have a cooperative launch"))
    }

    /// The group size that keeps the device busiest, given dynamic shared memory that fits.
    fn best_group_size(&self, dynamic_shared_bytes: usize) -> Result<usize>;
}

/// The place of a parameter among a kernel's arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// Where it starts.
    pub offset: usize,
    /// Its size in bytes.
    pub size: usize,
}

/// The facts about a kernel.
#[derive(Clone, Copy, Debug)]
pub struct KernelInfo {
    /// Where its last parameter ends, with no tail padding. For a plain
    /// [function](Executor::Function), the most that it can be given.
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
    /// There are none: it is a plain function of 64-bit words, which is called once.
    Function,
}
