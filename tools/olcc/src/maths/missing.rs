//! Compiles those of our functions that a module needs, and makes it call them.

use std::collections::BTreeSet;

use super::catalogue::Instance;
use super::requests::{self, Request};
use crate::clang::Clang;
use crate::front::{Device, Vendor};
use crate::ir::{Builder, Function, Linkage, Module, Opcode, Type, Value};
use crate::{Error, Options};

/// The functions are optimised whatever the kernels are, so their results never depend on that.
const FLAGS: [&str; 14] = [
    "-c",
    "-emit-llvm",
    "-O2",
    "-std=c++17",
    "-nogpulib",
    "-nostdlibinc",
    "-fno-builtin",
    "-fno-exceptions",
    "-fno-convergent-functions",
    "-fno-math-errno",
    "-fno-strict-float-cast-overflow",
    // Sums and products that stand apart keep their own rounding, which the code relies on.
    "-ffp-contract=on",
    // The CPU's pipeline widens scalar code best.
    "-fno-slp-vectorize",
    "-fno-vectorize",
];

/// Serves the functions of libdevice and OCML that `module` calls and does not define. For a GPU it
/// does so for C's own names too, and for the operations that LLVM cannot lower at full precision.
///
/// The module must be one that clang could have written for `device`, so not yet retargeted for the
/// CPU. If it needs nothing, clang is not run. Names that we do not know stay undefined.
pub fn define_missing(module: Module, options: &Options, device: &Device) -> Result<(), Error> {
    let requests = requests::find(module, device.vendor);
    let pointed_to = pointed_to(module, device.vendor);
    let called = requests.iter().flat_map(|request| request.instances.iter().copied());
    let instances: BTreeSet<_> = called.chain(pointed_to.iter().map(|pair| pair.1)).collect();
    if instances.is_empty() {
        return Ok(());
    }

    module.link(compile(&instances, options, device)?).map_err(Error::Internal)?;
    requests.iter().for_each(|request| serve(module, request));
    for (declaration, instance) in pointed_to {
        declaration.0.replace_uses(defined(module, instance).0);
    }
    for instance in instances {
        defined(module, instance).0.set_linkage(Linkage::LLVMInternalLinkage);
    }
    Ok(())
}

/// The declarations whose addresses are taken, and whose types are exactly ours.
fn pointed_to(module: Module, vendor: Vendor) -> Vec<(Function, Instance)> {
    let declarations = module.functions().into_iter().filter(|function| !function.is_defined());
    let known = declarations.filter_map(|it| Some((it, requests::named(it, vendor)?)));
    let is_wanted = |&(function, instance): &(Function, Instance)| {
        function.0.users().len() > function.calls().len()
            && function.0.value_type() == Type::function(instance.result(), &instance.parameters())
    };
    known.filter(is_wanted).collect()
}

fn compile(
    instances: &BTreeSet<Instance>,
    options: &Options,
    device: &Device,
) -> Result<Module, Error> {
    let clang = Clang::new(options)?;
    super::install_headers(&clang)?;
    let definitions: String = instances.iter().map(|instance| instance.definition()).collect();
    let source = format!("#include \"library.hpp\"\n{definitions}");
    let mut command = clang.command();
    command.args(FLAGS).args(&device.flags).args(&device.c_flags);
    if device.vendor == Vendor::Amd {
        // Modules that state different versions cannot be linked.
        command.args(["-Xclang", "-mcode-object-version=none"]);
    }
    let (bitcode, _) = clang.compile(command.arg(clang.write("maths.cpp", source.as_bytes())?))?;
    let library = Module::parse_for_any_target(&bitcode).map_err(Error::Internal)?;
    // LLVM would not inline a function that claims more of the processor than its caller does.
    for function in library.defined_functions() {
        function.set_option("target-cpu", None);
        function.set_option("target-features", None);
    }
    // The module may have a namespace `maths` of its own.
    let functions = library.defined_functions().into_iter().map(|function| function.0);
    for helper in functions.chain(library.globals()).filter(|it| it.name().starts_with("_Z")) {
        helper.set_linkage(Linkage::LLVMInternalLinkage);
    }
    Ok(library)
}

fn defined(module: Module, instance: Instance) -> Function {
    module.function(&instance.symbol()).expect("the instance was compiled and linked")
}

fn serve(module: Module, Request { instruction, arguments, instances }: &Request) {
    let (b, ty) = (Builder::before(*instruction), instruction.ty());
    let call = |instance, ty| call_for_each_element(&b, defined(module, instance), arguments, ty);
    let result = match instances[..] {
        [instance] => call(instance, ty),
        _ => b.assemble(ty, instances.iter().zip(0..).map(|(&it, at)| call(it, ty.field(at).0))),
    };
    if ty.is_void() { instruction.erase() } else { instruction.replace_and_erase(result) }
}

fn call_for_each_element(b: &Builder, function: Function, arguments: &[Value], ty: Type) -> Value {
    let call = |element: u32| {
        let pairs = arguments.iter().zip(function.parameters());
        let converted = pairs.map(|(&it, parameter)| {
            convert(b, if it.ty().is_vector() { b.part(it, element) } else { it }, parameter.ty())
        });
        convert(b, b.call(function, &converted.collect::<Vec<_>>()), ty.scalar())
    };
    if ty.is_vector() { b.assemble(ty, (0..ty.length()).map(call)) } else { call(0) }
}

fn convert(b: &Builder, value: Value, to: Type) -> Value {
    let from = value.ty();
    if from == to {
        value
    } else if to.is_int() {
        b.resize(value, to, true)
    } else if !to.is_pointer() {
        let widens = from.bits() < to.bits();
        b.cast(if widens { Opcode::LLVMFPExt } else { Opcode::LLVMFPTrunc }, value, to)
    } else if from.is_pointer() {
        b.cast_pointer(value, to)
    } else {
        b.cast(Opcode::LLVMIntToPtr, value, to)
    }
}
