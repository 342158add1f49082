//! Replaces calls of the C library's maths functions by inline code that can be widened.
//!
//! It runs after optimisation, so that LLVM has folded and hoisted the calls while it still knew
//! them. Only the functions that a module uses are compiled.

use std::collections::BTreeMap;

use super::{Unit, frontend};
use crate::clang::Clang;
use crate::ir::{Linkage, Module, Value};
use crate::{Error, Options, front, maths};

const UNARY: &str = "acos acosh asin asinh atan atanh cbrt cos cosh erf erfc exp exp10 exp2 expm1 \
    log log10 log1p log2 sin sinh tan tanh";
const BINARY: &str = "atan2 hypot pow";

/// A function of `maths.hpp`, its type and its number of parameters.
type Instance = (&'static str, &'static str, usize);

fn instance_for(call: Value) -> Option<Instance> {
    let callee = call.callee().filter(|callee| !callee.is_defined() && call.ty().is_float())?;
    let (ty, suffix) = match call.ty().bits() {
        32 => ("float", "f"),
        64 => ("double", ""),
        _ => return None,
    };
    let name = call.intrinsic().or_else(|| Some(callee.name().strip_suffix(suffix)?.into()))?;
    let arguments = call.arguments();
    let known = [UNARY, BINARY].get(arguments.len().checked_sub(1)?)?;
    let name = known.split_whitespace().find(|known| *known == name)?;
    arguments.iter().all(|argument| argument.ty() == call.ty()).then_some((
        name,
        ty,
        arguments.len(),
    ))
}

pub fn inline(unit: &Unit, clang: &Clang) -> Result<(), Error> {
    let mut calls: BTreeMap<Instance, Vec<Value>> = BTreeMap::new();
    for call in unit.module.instructions() {
        instance_for(call)
            .into_iter()
            .for_each(|instance| calls.entry(instance).or_default().push(call));
    }
    if calls.is_empty() {
        return Ok(());
    }

    let mut source = String::from("#include \"host.hpp\"\n");
    for &(name, ty, count) in calls.keys() {
        let arguments = &["x", "y"][..count];
        let parameters: Vec<_> =
            arguments.iter().map(|argument| format!("{ty} {argument}")).collect();
        let (parameters, arguments) = (parameters.join(", "), arguments.join(", "));
        source += &format!(
            "extern \"C\" {ty} maths_{name}_{ty}({parameters}) {{ return maths::{name}({arguments}); }}\n"
        );
    }
    maths::install_headers(clang)?;
    clang.write("host.hpp", include_bytes!("host.hpp"))?;
    let path = clang.write("maths.cpp", source.as_bytes())?;
    let (library, _) = front::Job::new(
        clang,
        &front::Input::source(&path)?,
        &Options::default(),
        &frontend::device(),
    )?
    .compile()?;
    let library = Module::parse(&library).map_err(Error::Internal)?;
    library.strip_debug_info();
    super::scalar::forget_gpu(library);
    for function in library.defined_functions() {
        function.add_attributes(&["alwaysinline"]);
    }
    let simplify = "function(sroa),always-inline,globaldce,\
        function(sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,simplifycfg)";
    library.run_passes(&unit.machine, None, simplify);
    unit.module.link(library).map_err(Error::Internal)?;

    for ((name, ty, count), calls) in calls {
        let function = unit.function(&format!("maths_{name}_{ty}"));
        function.0.set_linkage(Linkage::LLVMInternalLinkage);
        calls.into_iter().for_each(|call| call.set_operand(count, function.0));
    }
    unit.run("always-inline,globaldce,function(early-cse,loop-mssa(licm),instsimplify)");
    Ok(())
}
