//! The pipeline for the CPU device.
//!
//! [`scalar`] turns clang's output into optimised code for one thread. From that one module
//! [`reference`] and [`vector`] build the two executors' code, side by side on several threads,
//! and [`image`] links the results.

mod check;
mod frontend;
mod helpers;
mod image;
mod jobs;
mod maths;
mod primitive;
mod reference;
mod scalar;
mod vector;

use std::thread;

use offload_kernel_abi::Isa;

pub use self::frontend::device;
use self::scalar::Kernel;
use self::vector::budget::{self, Budget};
use self::vector::legality::Legality;
use crate::clang::Clang;
use crate::front::Input;
use crate::ir::{Context, Function, Machine, Module, SHARED_SPACE};
use crate::progress::Progress;
use crate::source::{source_error, source_line};
use crate::{Error, KernelReport, Options, Output, front};

/// One thread's module and code generator.
struct Unit<'a> {
    module: Module,
    machine: Machine,
    options: &'a Options,
    _context: Context,
}

impl<'a> Unit<'a> {
    fn new(bitcode: &[u8], isa: Isa, options: &'a Options) -> Result<Self, Error> {
        let optimise = options.optimise;
        #[cfg(feature = "testing")]
        let optimise = optimise && !options.shortcuts.quick_machine_code;
        let machine = Machine::new(isa, optimise);
        let context = Context::enter(&machine);
        // The checker calls a private variable by its name.
        if !options.check {
            context.discard_local_names();
        }
        let module = Module::parse(bitcode).map_err(|cause| {
            Error::Environment(format!("cannot read clang's output; is it clang 22? {cause}"))
        })?;
        Ok(Self { module, machine, options, _context: context })
    }

    fn run(&self, pipeline: &str) {
        self.module.run_passes(&self.machine, None, pipeline);
    }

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

/// The passes recurse as deep as a kernel's branches and calls follow each other.
const STACK_BYTES: usize = 256 << 20;

pub fn compile(inputs: &[Input], options: &Options, progress: &Progress) -> Result<Output, Error> {
    let clang = &Clang::new(options)?;
    let translation = front::translate(clang, inputs, options, &device())?;
    let (image, kernels) = thread::scope(|scope| {
        let work = || build(clang, &translation.bitcode, options, progress);
        let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let thread = thread
            .map_err(|cause| Error::Environment(format!("cannot start a thread: {cause}")))?;
        thread.join().unwrap_or_else(|_| Err(Error::Internal("a pass panicked".into())))
    })?;
    Ok(Output { kernels, ..translation.finish(image, "") })
}

fn build(
    clang: &Clang,
    bitcode: &[u8],
    options: &Options,
    progress: &Progress,
) -> Result<(Vec<u8>, Vec<KernelReport>), Error> {
    progress.start("optimising", 0);
    let unit = Unit::new(bitcode, Isa::Baseline, options)?;
    let program = scalar::prepare(&unit, clang)?;
    let legality = Legality::new(unit.module);
    let size = |kernel: &Kernel| unit.function(&kernel.symbol).instructions().len();
    let module_size = program.user_kernels().map(size).sum();
    let (mut reports, mut accepted) = (Vec::new(), Vec::new());
    for kernel in program.user_kernels() {
        let function = unit.function(&kernel.symbol);
        let fallback = match options.optimise {
            true if size(kernel) > budget::MAX_SIZE => {
                Some(format!("it has more than {} instructions", budget::MAX_SIZE))
            }
            true => legality.obstacle(function),
            false => Some("compiled with -O0".into()),
        };
        accepted.extend(
            fallback.is_none().then(|| (kernel, Budget::new(function, module_size, options))),
        );
        let (name, omissions, remarks) = (kernel.name.clone(), Vec::new(), Vec::new());
        reports.push(KernelReport { name, fallback, omissions, remarks });
    }

    let jobs = jobs::deal(accepted, options);
    let bitcode = &unit.module.bitcode();
    let reference =
        || reference::lower(&unit, &program).and_then(|stack| Ok((stack, unit.emit()?)));
    let ((stack, object), codes) = jobs::run(&jobs, bitcode, options, progress, reference)?;
    reports.iter_mut().for_each(|report| complete(report, &codes, options));
    progress.start("linking", 0);
    Ok((image::link(clang, &unit, &program, stack, object, codes)?, reports))
}

/// Adds what has become of a kernel's vector code.
fn complete(report: &mut KernelReport, codes: &[vector::Code], options: &Options) {
    let built = codes.iter().filter_map(|code| Some((code.isa, code.kernels.get(&report.name)?)));
    let built: Vec<_> = built.filter(|(_, code)| !code.variants.is_empty()).collect();
    // AVX2 where there is a choice, so that the report does not depend on this machine.
    let Some((_, code)) = built.iter().min_by_key(|(isa, _)| *isa != Isa::Avx2) else {
        report
            .fallback
            .get_or_insert("its lanes may wait for each other in too many places".into());
        return;
    };
    let variants: Vec<_> =
        built.iter().flat_map(|(_, code)| &code.variants).map(|it| it.1).collect();
    report.omissions = budget::omissions(&variants, code.budget, options);
    // A remark with no line says nothing new beside one of its kind that has a line.
    let has_line = |kind| code.remarks.iter().any(|it| it.place.is_some() && it.operation == kind);
    let remarks =
        code.remarks.iter().filter(|it| it.place.is_some() || !has_line(it.operation.clone()));
    report.remarks.extend(remarks.cloned());
}
