//! The pipeline for the CPU device.
//!
//! [`scalar`] turns clang's output into optimised code for one thread. From that one module
//! [`reference`] and [`vector`] build the two executors' code, side by side on several threads,
//! and [`image`] links the results.

mod check;
mod frontend;
mod helpers;
mod image;
mod maths;
mod primitive;
mod reference;
mod scalar;
mod vector;

use std::cmp::Reverse;
use std::thread::{self, Scope};

use offload_kernel_abi::Isa;

pub use self::frontend::device;
use self::vector::budget::Budget;
use self::vector::legality::Legality;
use crate::clang::Clang;
use crate::front::Input;
use crate::ir::{Context, Function, Machine, Module, SHARED_SPACE};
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

fn spawn<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> Result<T, Error> + Send + 'scope,
) -> impl FnOnce() -> Result<T, Error> {
    let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
    move || match thread {
        Ok(thread) => {
            thread.join().unwrap_or_else(|_| Err(Error::Internal("a pass panicked".into())))
        }
        Err(cause) => Err(Error::Environment(format!("cannot start a thread: {cause}"))),
    }
}

pub fn compile(inputs: &[Input], options: &Options) -> Result<Output, Error> {
    let clang = &Clang::new(options)?;
    let translation = front::translate(clang, inputs, options, &device())?;
    let (image, kernels) =
        thread::scope(|scope| spawn(scope, || build(clang, &translation.bitcode, options))())?;
    Ok(Output { kernels, ..translation.finish(image, "") })
}

fn build(
    clang: &Clang,
    bitcode: &[u8],
    options: &Options,
) -> Result<(Vec<u8>, Vec<KernelReport>), Error> {
    let unit = Unit::new(bitcode, Isa::Baseline, options)?;
    let program = scalar::prepare(&unit, clang)?;
    let legality = Legality::new(unit.module);
    let (mut reports, mut accepted) = (Vec::new(), Vec::new());
    for kernel in program.user_kernels() {
        let fallback = match options.optimise {
            true => legality.obstacle(unit.function(&kernel.symbol)),
            false => Some("compiled with -O0".into()),
        };
        let budget =
            fallback.is_none().then(|| Budget::new(kernel, unit.function(&kernel.symbol), options));
        accepted.extend(budget.map(|budget| (kernel, budget)));
        let omissions = budget.map_or(Vec::new(), Budget::omissions);
        reports.push(KernelReport {
            name: kernel.name.clone(),
            fallback,
            omissions,
            remarks: Vec::new(),
        });
    }

    // Each job compiles a share of the kernels for one instruction set.
    let bitcode = &unit.module.bitcode();
    let isas = Machine::ISAS.iter().copied().filter(|&isa| options.isa.is_none_or(|it| it == isa));
    #[cfg(feature = "testing")]
    let isas = isas.filter(|&isa| options.shortcuts.best_isa.is_none_or(|best| isa <= best));
    let cores = match options.dump_folder {
        Some(_) => 1,
        None => thread::available_parallelism().map_or(1, usize::from),
    };
    // The largest are dealt first, so that the shares come out about even.
    accepted.sort_by_key(|(_, budget)| Reverse(budget.size));
    let shares = cores.div_ceil(isas.clone().count().clamp(1, 2));
    let share = |isa, first| {
        let wanted = accepted.iter().filter(|(_, it)| isa != Isa::Baseline || it.has_baseline);
        (isa, wanted.skip(first).step_by(shares).copied().collect::<Vec<_>>())
    };
    let work = isas.flat_map(|isa| (0..shares).map(move |first| share(isa, first)));
    let work = work.filter(|(_, share)| !share.is_empty());
    let (stack, object, codes) = thread::scope(|scope| {
        let start = |(isa, share): (_, Vec<_>)| {
            spawn(scope, move || vector::compile(bitcode, &share, isa, options))
        };
        let jobs: Vec<_> = work.map(start).collect();
        let reference =
            reference::lower(&unit, &program).and_then(|stack| Ok((stack, unit.emit()?)));
        let codes: Vec<_> = jobs.into_iter().map(|wait| wait()).collect();
        let (stack, object) = reference?;
        Ok::<_, Error>((stack, object, codes.into_iter().collect::<Result<Vec<_>, _>>()?))
    })?;

    // AVX2 where there is a choice, so that the report does not depend on this machine.
    for report in &mut reports {
        let kernels =
            codes.iter().filter_map(|code| Some((code.isa, code.kernels.get(&report.name)?)));
        let Some((_, code)) = kernels.min_by_key(|(isa, _)| *isa != Isa::Avx2) else { continue };
        report.remarks.extend(code.remarks.iter().cloned());
        if code.variants.is_empty() {
            report.fallback = Some("its lanes may wait for each other in too many places".into());
        }
    }
    Ok((image::link(clang, &unit, &program, stack, object, codes)?, reports))
}
