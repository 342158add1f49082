//! Loaded images and their kernels.

use crate::checker;
use crate::float_mode::DefaultFloatMode;
use offload_exec::{self as exec, Fault, Launch, LoadError, LoadOptions, Module, Workspace};
use offload_hal::{
    Allocations, Error, Executor, FailureKind, Global, Kernel, KernelInfo, Parameter, Program,
    Result, SymbolKind, error,
};
use offload_image::source;
use offload_jit::Target;
use std::collections::BTreeMap;
use std::sync::Arc;

pub struct HostProgram {
    module: Module,
    /// Positions in the module's lists, by name.
    kernels: BTreeMap<String, usize>,
    globals: BTreeMap<String, usize>,
    /// How many groups can be given a core each.
    cores: u32,
}

impl HostProgram {
    pub fn load(
        image: &[u8],
        options: LoadOptions,
        cores: u32,
        allocations: &Arc<dyn Allocations>,
    ) -> Result<Self> {
        let source = source::for_cpu(image)
            .map_err(|cause| refusal(LoadError::InvalidImage(cause.to_string())))?;
        let built =
            source.map(|it| offload_jit::compile(&it, Target::Cpu(options.isa))).transpose()?;
        let image = built.as_deref().unwrap_or(image);
        let checking = || checker::checking(allocations);
        let module = Module::load_checked(image, options, checking).map_err(refusal)?;
        run_alone(module.constructor())?;
        let kernels =
            module.kernels().iter().map(|kernel| kernel.name().to_owned()).zip(0..).collect();
        let globals = module.globals().iter().map(|global| global.name.clone()).zip(0..).collect();
        Ok(Self { module, kernels, globals, cores })
    }
}

pub fn refusal(cause: LoadError) -> Error {
    match cause {
        LoadError::InvalidImage(_) => {
            error!(InvalidBinary, "cannot be loaded on the CPU: {cause}").about("ProgData")
        }
        LoadError::OutOfResources(_) => error!(OutOfResources, "cannot load: {cause}"),
        LoadError::Settings(_) => error!(InvalidValue, "cannot start the checker: {cause}"),
    }
}

/// Runs a constructor or destructor kernel on the calling thread.
fn run_alone(kernel: Option<&exec::Kernel>) -> Result {
    let Some(kernel) = kernel else { return Ok(()) };
    let arguments = std::ptr::null();
    let launch = Launch { arguments, grid: [1; 3], group: [1; 3], dynamic_shared_bytes: 0 };
    let _mode = DefaultFloatMode::enter();
    // SAFETY: the kernel takes no arguments, and its module is loaded.
    unsafe { kernel.run(&launch, &mut Workspace::new()) }.map_err(failure)
}

pub fn failure(fault: Fault) -> Error {
    let failed = |kind| error!(BackendFailure, "a kernel failed: {fault}").of_kind(kind);
    match fault {
        Fault::OutOfResources(_) => error!(OutOfResources, "a kernel could not run: {fault}"),
        Fault::Trap(_) => failed(FailureKind::Other),
        Fault::Assertion(_) => failed(FailureKind::Assertion),
        Fault::Address(..) => failed(FailureKind::Address),
    }
}

impl Program for HostProgram {
    fn names(&self, kind: SymbolKind) -> Result<Vec<String>> {
        let names = if kind == SymbolKind::Kernel { &self.kernels } else { &self.globals };
        Ok(names.keys().cloned().collect())
    }

    fn kernel(&self, name: &str) -> Result<Option<Box<dyn Kernel>>> {
        let kernel = self.kernels.get(name).map(|&at| &self.module.kernels()[at]);
        Ok(kernel.map(|kernel| Box::new(HostKernel::new(kernel, self.cores)) as _))
    }

    fn global(&self, name: &str) -> Result<Option<Global>> {
        let global = self.globals.get(name).map(|&at| &self.module.globals()[at]);
        Ok(global.map(|it| Global { address: it.address, size: it.size, writable: it.writable }))
    }

    fn has_destructors(&self) -> bool {
        self.module.destructor().is_some()
    }

    fn finalize(&self) -> Result {
        run_alone(self.module.destructor())
    }
}

/// A kernel inside its module, which the core keeps loaded while launches are pending. Counting
/// references instead would pass a cache line between submitter and worker at every launch.
#[derive(Clone, Copy)]
pub struct KernelRef(*const exec::Kernel);

// SAFETY: it stands for a shared reference to a type that is `Sync`.
unsafe impl Send for KernelRef {}
// SAFETY: as above.
unsafe impl Sync for KernelRef {}

impl KernelRef {
    /// # Safety
    ///
    /// The kernel's program must still be loaded.
    pub unsafe fn get(&self) -> &exec::Kernel {
        // SAFETY: a loaded module never moves its kernels.
        unsafe { &*self.0 }
    }
}

pub struct HostKernel {
    pub code: KernelRef,
    info: KernelInfo,
    parameters: Vec<Parameter>,
    cores: u32,
}

impl HostKernel {
    fn new(kernel: &exec::Kernel, cores: u32) -> Self {
        let info = KernelInfo {
            argument_bytes: kernel.argument_bytes(),
            static_shared_bytes: kernel.static_shared_bytes(),
            max_group_threads: kernel.max_group_threads(),
            executor: match kernel.executor() {
                exec::Executor::Vector => Executor::Vector,
                exec::Executor::Reference => Executor::Reference,
            },
        };
        let place =
            |it: &exec::Parameter| Parameter { offset: it.offset as usize, size: it.size as usize };
        let parameters = kernel.parameters().iter().map(place).collect();
        Self { code: KernelRef(kernel), info, parameters, cores }
    }
}

impl Kernel for HostKernel {
    fn info(&self) -> &KernelInfo {
        &self.info
    }

    fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    fn cooperative_groups(&self, _threads: u32, _dynamic_shared_bytes: usize) -> Result<u32> {
        Ok(self.cores)
    }

    /// A worker runs one group at a time, so shared memory does not limit how many are in flight.
    /// What counts is that a group's state stays in the first-level cache.
    fn best_group_size(&self, _dynamic_shared_bytes: usize) -> Result<usize> {
        let best = if self.info.executor == Executor::Vector { 256 } else { exec::WARP_SIZE };
        Ok(best.min(self.info.max_group_threads) as usize)
    }
}
