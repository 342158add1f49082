//! Removes what is specific to the GPU that clang believed in, and decides what stays visible.
//!
//! Guarantees that only kernels and global variables have external linkage, and that no symbol
//! defined here has the name of one in the C library: a kernel may be called `memcpy`.

use super::shared::is_shared;
use super::{Global, Kernel};
use crate::cpu::primitive::Primitive;
use crate::ir::{Linkage, Module, Opcode, Value};

/// Resets calling conventions and processor options.
pub fn forget_gpu(module: Module) {
    for function in module.functions() {
        function.use_c_convention();
        for option in ["target-cpu", "target-features", "frame-pointer"] {
            function.set_option(option, None);
        }
    }
    for call in module.instructions().into_iter().filter(|i| i.is(Opcode::LLVMCall)) {
        call.use_c_convention();
    }
}

pub fn run(module: Module, kernels: &mut [Kernel]) -> Vec<Global> {
    forget_gpu(module);
    for function in module.functions() {
        Primitive::of(function).into_iter().for_each(|primitive| primitive.describe(function));
    }

    let functions = module.defined_functions().into_iter().map(|function| function.0);
    module.aliases().into_iter().for_each(|alias| alias.replace_uses(alias.operand(0)));
    for symbol in functions.chain(module.aliases()) {
        rename(symbol).set_linkage(Linkage::LLVMInternalLinkage);
    }
    for kernel in kernels {
        kernel.symbol = symbol_for(&kernel.name);
        let function = module.function(&kernel.symbol).expect("it was just renamed");
        function.0.set_linkage(Linkage::LLVMExternalLinkage);
    }
    module.globals().into_iter().filter_map(publish).collect()
}

fn symbol_for(name: &str) -> String {
    format!("user.{name}")
}

/// The name that the source gave to what is now called `symbol`.
pub fn source_name(symbol: &str) -> &str {
    symbol.split_once("user.").map_or(symbol, |(_, name)| name)
}

fn rename(symbol: Value) -> Value {
    symbol.set_name(&symbol_for(&symbol.name()));
    symbol
}

fn publish(variable: Value) -> Option<Global> {
    let name = variable.name();
    if variable.is_declaration() || is_shared(variable) || name.starts_with("llvm.") {
        return None;
    }
    if rename(variable).is_local_symbol() {
        return None;
    }
    variable.set_linkage(Linkage::LLVMExternalLinkage);
    let (size, writable) =
        (variable.value_type().size(), !variable.is_read_only() || variable.is_set_by_host());
    Some(Global { name, symbol: variable.name(), size, writable })
}
