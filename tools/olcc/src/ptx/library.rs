//! Calls of the functions in `library.cu`, and linking those in.

use crate::clang::Clang;
use crate::define::arithmetic::{self, Dialect};
use crate::front::{Device, Input, Job};
use crate::ir::{Builder, Function, Linkage, Module, Opcode, Type, Value};
use crate::{Error, Options};

const SOURCE: &str = include_str!("library.cu");
const PREFIX: &str = "__offload_ptx_";

pub fn call(b: &Builder, name: &str, result: Type, arguments: &[Value]) -> Value {
    b.call(b.module().declare(&format!("{PREFIX}{name}"), result, arguments), arguments)
}

fn calls(module: Module, name: &str) -> Vec<Value> {
    module.function(&format!("{PREFIX}{name}")).map_or(Vec::new(), Function::calls)
}

fn is_ours(function: &Function) -> bool {
    function.name().starts_with(PREFIX)
}

/// Defines the functions that the module calls. One that calls none costs no run of clang.
pub fn link(module: Module, clang: &Clang, device: &Device) -> Result<(), Error> {
    if !module.functions().iter().any(is_ours) {
        return Ok(());
    }
    count_arrivals(module);
    clear_barriers(module);
    let (path, options) = (clang.write("ptx.cu", SOURCE.as_bytes())?, Options::default());
    let (bitcode, _) = Job::new(clang, &Input::source(&path)?, &options, device)?.compile()?;
    let library = Module::parse_for_any_target(&bitcode).map_err(Error::Internal)?;
    library.strip_debug_info();
    // The linker takes such a definition only if something needs it.
    for function in library.defined_functions().into_iter().filter(is_ours) {
        function.0.set_linkage(Linkage::LLVMLinkOnceODRLinkage);
    }
    for variable in library.globals() {
        match variable.name().starts_with("llvm.") {
            true => variable.erase_global(),
            false if variable.is_declaration() => {}
            false => variable.set_linkage(Linkage::LLVMInternalLinkage),
        }
    }
    arithmetic::run(library, Dialect::Nvidia);
    if module.triple() != library.triple() {
        module.take_target_of(library);
    }
    module.link(library).map_err(Error::Internal)?;
    for function in module.functions().into_iter().filter(is_ours) {
        function.0.set_linkage(Linkage::LLVMInternalLinkage);
    }
    Ok(())
}

/// The target's barrier cannot count threads that arrive and go on, so a barrier for the whole
/// group that has the number of such an arrival is done as a partial one.
fn count_arrivals(module: Module) {
    let arrivals =
        calls(module, "partial_barrier").into_iter().filter(|it| it.operand(3).is_zero());
    let numbers: Vec<_> = arrivals.map(|arrival| arrival.operand(0)).collect();
    for barrier in calls(module, "barrier") {
        if numbers.contains(&barrier.operand(0)) {
            let b = Builder::before(barrier);
            call(&b, "barrier_for_arrivals", Type::void(), &barrier.arguments());
            barrier.erase();
        }
    }
}

/// Shared memory starts out unset.
fn clear_barriers(module: Module) {
    let uses = calls(module, "partial_barrier");
    let users = module.functions_reaching(|instruction| uses.contains(&instruction));
    let is_called_indirectly = |it: &Function| it.0.users().len() > it.calls().len();
    let any_may_use = users.iter().any(is_called_indirectly);
    for kernel in module.defined_functions().into_iter().filter(|it| it.is_kernel()) {
        if any_may_use || users.contains(&kernel) {
            // Inlining splits the block, and the stack variables have to stay in the first.
            let mut entry = kernel.entry().instructions().into_iter();
            let last = entry.rfind(|it| it.is(Opcode::LLVMAlloca) && it.operand(0).is_constant());
            let b = last.map_or_else(|| Builder::at_start(kernel), |it| Builder::before(it.next()));
            call(&b, "clear_barriers", Type::void(), &[]);
        }
    }
}
