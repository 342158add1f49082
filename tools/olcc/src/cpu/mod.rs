//! The pipeline for the CPU device.
//!
//! [`scalar`] turns clang's output into optimised code for one thread. From that one module
//! [`reference`] and [`vector`] build the two executors' code, side by side on several threads,
//! and [`image`] links the results.

mod frontend;
mod image;
mod primitive;
mod reference;
mod scalar;

use std::path::Path;

use offload_kernel_abi::Isa;

use crate::clang::Clang;
use crate::ir::{Context, Function, Machine, Module, Value};
use crate::{Error, KernelReport, Options, Output, SourceLine};

/// The address space of shared memory, as in `gpuintrin.h`.
const SHARED_SPACE: u32 = 3;

/// One thread's module and code generator.
struct Unit<'a> {
    module: Module,
    machine: Machine,
    options: &'a Options,
    _context: Context,
}

impl<'a> Unit<'a> {
    fn new(bitcode: &[u8], isa: Isa, options: &'a Options) -> Result<Self, Error> {
        let machine = Machine::new(isa, options.optimise);
        let context = Context::enter(&machine);
        let module = Module::parse(bitcode).map_err(|cause| {
            Error::Environment(format!("cannot read clang's output; is it clang 22? {cause}"))
        })?;
        Ok(Self { module, machine, options, _context: context })
    }

    fn run(&self, pipeline: &str) {
        self.module.run_passes(&self.machine, None, pipeline);
    }

    #[allow(dead_code)]
    fn run_on(&self, function: Function, pipeline: &str) {
        self.module.run_passes(&self.machine, Some(function), pipeline);
    }

    fn function(&self, symbol: &str) -> Function {
        self.module.function(symbol).expect("external functions survive every pass")
    }

    /// Ends a stage: dumps the module if asked to, and checks that it is well formed.
    fn checkpoint(&self, stage: &str) -> Result<(), Error> {
        if let Some(folder) = &self.options.dump_folder {
            let path = folder.join(format!("{stage}.ll"));
            (std::fs::create_dir_all(folder))
                .and_then(|()| std::fs::write(&path, self.module.to_string()))
                .map_err(|cause| Error::io("write", &path, &cause))?;
        }
        self.module.verify().map_err(|flaw| Error::Internal(format!("bad IR at {stage}: {flaw}")))
    }

    fn emit(&self) -> Result<Vec<u8>, Error> {
        if !self.options.debug_info {
            self.module.strip_debug_info();
        }
        self.machine.emit(self.module).map_err(Error::Internal)
    }
}

fn source_line(value: Value) -> Option<SourceLine> {
    value.source_line().map(|(file, line)| SourceLine { file, line })
}

/// An error in the source, at the line of an instruction or function if it has one.
fn source_error(at: Value, message: &str) -> Error {
    let place = source_line(at).map_or("olcc".into(), |place| place.to_string());
    Error::Source(format!("{place}: error: {message}"))
}

pub fn compile(clang: &Clang, source: &Path, options: &Options) -> Result<Output, Error> {
    let translation = frontend::translate(clang, source, options)?;
    let unit = Unit::new(&translation.bitcode, Isa::Baseline, options)?;
    let program = scalar::prepare(&unit)?;
    let stack = reference::lower(&unit, &program)?;
    let objects = vec![unit.emit()?];
    let image = image::link(clang, &unit, &program, stack, objects)?;
    let kernels = program.user_kernels();
    let kernels = kernels.map(|kernel| KernelReport {
        name: kernel.name.clone(),
        fallback: Some("there is no vector code generator".into()),
        remarks: Vec::new(),
    });
    Ok(Output { image, kernels: kernels.collect(), warnings: translation.warnings })
}
