//! Runs an image on each executor that this machine has. It needs no LLVM, so it also runs elsewhere.

#![allow(missing_docs, reason = "only tests use this crate")]

mod census;
mod fenced;
mod recording;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use offload_exec::{
    Executor, Fault, Isa, Kernel, Launch, LoadOptions, Module, Progress, Workspace,
};
use serde::{Deserialize, Serialize};

pub use crate::census::Census;
pub use crate::fenced::Fenced;
pub use crate::recording::{LastArgument, Recording, Trial};

/// One loaded copy of an image.
pub struct Target {
    pub label: String,
    pub module: Module,
}

impl Target {
    pub fn reference(image: &[u8]) -> Self {
        let options = LoadOptions { force_reference: true, ..LoadOptions::default() };
        Self { label: "reference".into(), module: Module::load(image, options).unwrap() }
    }

    pub fn vector(image: &[u8], isa: Isa) -> Self {
        let options = LoadOptions { isa, force_reference: false };
        Self { label: format!("{isa:?}"), module: Module::load(image, options).unwrap() }
    }

    /// The reference executor, then the vector one for each instruction set of this machine.
    pub fn all(image: &[u8]) -> Vec<Self> {
        let isas = [Isa::Baseline, Isa::Avx2, Isa::Avx512].into_iter();
        let vector = isas.filter(|&isa| isa <= Isa::detect()).map(|isa| Self::vector(image, isa));
        [Self::reference(image)].into_iter().chain(vector).collect()
    }

    pub fn kernel(&self, name: &str) -> &Kernel {
        let found = self.module.kernels().iter().find(|kernel| kernel.name() == name);
        found.unwrap_or_else(|| panic!("no kernel {name}"))
    }

    /// What a [`Census`] calls the code that runs this launch.
    pub fn code_for(&self, name: &str, shape: Shape) -> &'static str {
        census::code_name(self.kernel(name).variant_of(&shape.launch(&[])).map(|it| it.isa))
    }

    pub fn run(&self, name: &str, shape: Shape, arguments: &[u64]) -> Executor {
        run(self.kernel(name), shape, arguments)
            .unwrap_or_else(|fault| panic!("{}: {fault}", self.label))
    }

    /// Runs a kernel whose only parameter points to `length` zeroed words, and returns those.
    pub fn output(&self, name: &str, shape: Shape, length: usize) -> Vec<u32> {
        let mut output = vec![0; length];
        self.run(name, shape, &[address(&mut output)]);
        output
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Shape {
    pub grid: [u32; 3],
    pub group: [u32; 3],
    pub dynamic_shared_bytes: u32,
}

impl Shape {
    pub fn new(grid: [u32; 3], group: [u32; 3]) -> Self {
        Self { grid, group, dynamic_shared_bytes: 0 }
    }

    pub fn line(groups: u32, threads: u32) -> Self {
        Self::new([groups, 1, 1], [threads, 1, 1])
    }

    pub fn launch(self, arguments: &[u64]) -> Launch {
        let Self { grid, group, dynamic_shared_bytes } = self;
        Launch { arguments: arguments.as_ptr().cast(), grid, group, dynamic_shared_bytes }
    }

    pub fn threads(self) -> usize {
        self.grid.iter().chain(&self.group).map(|&size| size as usize).product()
    }
}

pub fn address<T>(buffer: &mut [T]) -> u64 {
    buffer.as_mut_ptr() as u64
}

/// Runs the whole grid as two ranges, and says which executor did.
pub fn run(kernel: &Kernel, shape: Shape, arguments: &[u64]) -> Result<Executor, Fault> {
    thread_local!(static WORKSPACE: std::cell::RefCell<Workspace> = Default::default());
    assert!(kernel.argument_bytes() <= size_of_val(arguments));
    let launch = shape.launch(arguments);
    let claims = [0..launch.groups() / 3, launch.groups() / 3..launch.groups()];
    // SAFETY: the module is alive, and each test passes what its kernel expects.
    WORKSPACE.with_borrow_mut(|workspace| unsafe {
        kernel.run_share(&launch, claims.into_iter(), &Progress::new(1), workspace)
    })?;
    Ok(kernel.executor_for(&launch))
}

/// Runs the grid on this many threads, as the CPU device does.
pub fn run_on_threads(
    kernel: &Kernel,
    shape: Shape,
    arguments: &[u64],
    threads: usize,
) -> Result<(), Fault> {
    let (progress, next) = (Progress::new(threads), AtomicU64::new(0));
    let share = || {
        let launch = shape.launch(arguments);
        let groups = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
        let claims = groups.take_while(|&group| group < launch.groups()).map(|it| it..it + 1);
        // SAFETY: as in `run`.
        unsafe { kernel.run_share(&launch, claims, &progress, &mut Workspace::new()) }
    };
    std::thread::scope(|scope| {
        let shares: Vec<_> = (0..threads).map(|_| scope.spawn(share)).collect();
        shares.into_iter().try_for_each(|share| share.join().unwrap())
    })
}
