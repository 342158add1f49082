//! Joins the modules of all the source files.
//!
//! Guarantees that [`define`] has run, that kernels and variables have the names that a host program
//! expects, that no call of `printf` is left, nor any PTX but for NVIDIA, and on a GPU that no function is left that no kernel
//! reaches.

use std::path::Path;

use offload_kernel_abi::Isa;

use super::{Device, Language, Vendor, constants, grid, is_constant, managed, marks, printf};
use crate::clang::Clang;
use crate::define::arithmetic::{self, Dialect};
use crate::ir::{CONSTANT_SPACE, Context, Linkage, Machine, Module, SHARED_SPACE, Value};
use crate::source::{readable, source_error};
use crate::{Error, Options, amd, define, nvidia, ptx};

pub struct Linked {
    pub bitcode: Vec<u8>,
    pub has_kernels: bool,
    pub warnings: String,
}

/// A module that was lifted from PTX has no dialect, since its arithmetic is defined already.
pub fn run(
    clang: &Clang,
    modules: &[(&Path, Option<Dialect>, Vec<u8>)],
    options: &Options,
    device: &Device,
    has_cuda: bool,
) -> Result<Linked, Error> {
    let machine = Machine::new(Isa::Baseline, false);
    let _context = Context::enter(&machine);
    let mut whole: Option<Module> = None;
    for (source, dialect, bitcode) in modules {
        let module = Module::parse_for_any_target(bitcode).map_err(|cause| {
            Error::Environment(format!("cannot read clang's output; is it clang 22? {cause}"))
        })?;
        // HIP marks each file with this variable, for a runtime that is not ours.
        module.global("__hip_cuid_").inspect(|mark| mark.set_linkage(Linkage::LLVMInternalLinkage));
        forget_host_references(module);
        marks::unify(module);
        // A program passes each argument on its own, and IR from elsewhere has no C layout to keep to.
        let is_source = Language::of(source).map_or(true, Language::is_source);
        if device.vendor == Vendor::Amd && !options.is_for_program && is_source {
            amd::packed::check(module)?;
        }
        dialect.inspect(|&dialect| arithmetic::run(module, dialect));
        match whole {
            Some(whole) => whole.link(module).map_err(|cause| explain_clash(source, &cause))?,
            None => whole = Some(module),
        }
    }
    let module = whole.ok_or_else(|| Error::Environment("there is no source file".into()))?;

    let functions = module.defined_functions();
    let has_kernels = functions.iter().any(|function| function.is_kernel());
    let mut warnings = String::new();
    if has_cuda {
        let symbols = functions.iter().map(|function| function.0).chain(module.globals());
        let clashes: Vec<_> = symbols.filter_map(|symbol| marks::drop(module, symbol)).collect();
        // In a program the host's side knows each file's own symbols, and which of them it uses.
        if !options.is_for_program {
            warnings.extend(clashes);
            module.globals().into_iter().for_each(offer_static_constant);
        }
        managed::lower_for_device(module, options.is_for_program)?;
        refuse_launches(module)?;
    }
    if device.vendor != Vendor::Cpu {
        for function in functions.into_iter().filter(|function| !function.is_kernel()) {
            function.0.set_linkage(Linkage::LLVMInternalLinkage);
        }
        module.run_portable_passes("globaldce");
    }
    // The address of a shared variable is none that a loader knows.
    if constants::store_directly(module, &|global| global.ty().address_space() == SHARED_SPACE) {
        module.run_portable_passes("globaldce");
    }
    printf::lower(module, device)?;
    if device.vendor == Vendor::Amd {
        amd::print::link(module, clang, device)?;
    }
    define::run(module, options.optimise || options.check);
    if device.vendor != Vendor::Nvidia {
        ptx::inline::run(module, device.vendor)?;
        ptx::library::link(module, clang, device)?;
    }
    is_constant::define(module);
    grid::lower(module, options.is_for_program)?;
    // The CPU's pipeline does this later, when it has inlined everything.
    if device.vendor != Vendor::Cpu && options.optimise {
        module.run_portable_passes("function(mem2reg)");
        define::shared_address::wrap(module, None);
        define::polls::run(module);
    }
    crate::maths::define_missing(module, options, device)?;
    match device.vendor {
        Vendor::Amd => {
            if ptx::pointers::has_marks(module) {
                module.run_portable_passes("function(unreachableblockelim)");
                ptx::pointers::recover(module, |_, pointer| pointer.zero());
            }
            amd::leave_shared_memory_unset(module);
            amd::exit::run(module)?;
        }
        Vendor::Nvidia => nvidia::spell_names_in_ascii(module),
        Vendor::Cpu | Vendor::Host => {}
    }
    if device.vendor != Vendor::Cpu && !options.debug_info {
        module.strip_debug_info();
    }
    Ok(Linked { bitcode: module.bitcode(), has_kernels, warnings })
}

/// clang lists the kernels and variables of other files that host code names, so that a linker keeps
/// them. An image has no host code, so it does not need them.
fn forget_host_references(module: Module) {
    if let Some(list) = module.global("__clang_gpu_used_external") {
        list.set_initializer(Some(list.value_type().zero()));
    }
}

fn explain_clash(source: &Path, cause: &str) -> Error {
    let source = source.display();
    Error::Source(match cause.split('\'').nth(1).filter(|_| cause.contains("multiply defined")) {
        Some(name) => {
            format!("{source}: error: {} is defined in an earlier file too", readable(name))
        }
        None => format!("{source}: error: {cause}"),
    })
}

/// A `static __constant__` variable with no value is there for the host to fill. clang sees no host
/// code that does, and would take it for zero.
fn offer_static_constant(variable: Value) {
    let is_blank = || variable.initializer().is_some_and(Value::is_zero);
    let is_from_source = variable.name().starts_with("_ZL") || variable.name().starts_with("_ZN");
    if variable.is_local_symbol()
        && variable.ty().address_space() == CONSTANT_SPACE
        && is_from_source
        && variable.value_type().size() > 1
        && is_blank()
    {
        variable.offer_to_host();
    }
}

fn refuse_launches(module: Module) -> Result<(), Error> {
    let calls = module.function("cudaGetParameterBuffer").map_or(Vec::new(), |it| it.calls());
    let message = "a kernel cannot launch kernels; launch this one from the host";
    calls.first().map_or(Ok(()), |&call| Err(source_error(call, message)))
}
