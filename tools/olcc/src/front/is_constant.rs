//! Defines CUDA's `__isConstant`. Only an NVIDIA GPU keeps constant memory apart, so an address is
//! compared with each `__constant__` variable.

use crate::ir::{Builder, CONSTANT_SPACE, Linkage, Module, Opcode, Type, Value};

pub fn define(module: Module) {
    let Some(function) = module.function("__offload_is_constant") else { return };
    let b = Builder::at_end(function.append_block());
    let number = |pointer| {
        b.cast(Opcode::LLVMPtrToInt, b.cast_pointer(pointer, Type::pointer()), Type::int(64))
    };
    let address = number(function.parameters()[0]);
    let is_constant = |it: &Value| it.ty().address_space() == CONSTANT_SPACE && it.is_set_by_host();
    let holds = |variable: Value| {
        let size = Value::i64(variable.value_type().size() as i64);
        b.below(b.sub(address, number(variable)), size)
    };
    let variables = module.globals().into_iter().filter(is_constant);
    let found = variables.fold(Value::bool(false), |found, it| b.or(found, holds(it)));
    b.finish(Some(b.resize(found, Type::int(32), false)));
    function.0.set_linkage(Linkage::LLVMInternalLinkage);
    function.inline_always();
}
