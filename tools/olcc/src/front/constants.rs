//! Takes the address of a global out of constants, where it is only known as the code runs.

use crate::ir::{Builder, Module, Opcode, Value};

/// Says whether a global is one of those.
pub type IsLate<'a> = &'a dyn Fn(Value) -> bool;

pub fn mentions(constant: Value, is_late: IsLate) -> bool {
    match constant.is_global() {
        true => is_late(constant),
        false => constant.operands().into_iter().any(|part| mentions(part, is_late)),
    }
}

/// clang fills `float *buffers[] = {a, b}` by a copy from a constant. This stores the value directly, and
/// says whether it has left such a constant unused.
pub fn store_directly(module: Module, is_late: IsLate) -> bool {
    let mut is_changed = false;
    for copy in
        module.instructions().into_iter().filter(|i| i.intrinsic().is_some_and(|it| it == "memcpy"))
    {
        let source = copy.operand(1).without_constant_casts();
        let is_fixed =
            source.is_global() && source.is_local_symbol() && source.name().starts_with("__const.");
        let value =
            is_fixed.then(|| source.initializer()).flatten().filter(|&it| mentions(it, is_late));
        if let Some(value) =
            value.filter(|it| copy.operand(2).as_int() == Some(it.ty().size() as i64))
        {
            Builder::before(copy).store(value, copy.operand(0)).aligned(copy.argument_alignment(0));
            copy.erase();
            is_changed = true;
        }
    }
    is_changed
}

/// Has each instruction that uses such a global get its address from the code that `address` emits.
pub fn replace(module: Module, is_late: IsLate, address: &dyn Fn(&Builder, Value) -> Value) {
    store_directly(module, is_late);
    for instruction in module.instructions() {
        for (index, operand) in instruction.operands().into_iter().enumerate() {
            if operand.is_constant() && mentions(operand, is_late) {
                let place = match instruction.is(Opcode::LLVMPHI) {
                    true => instruction.incoming()[index].1.terminator(),
                    false => instruction,
                };
                let computed = compute(&Builder::before(place), operand, is_late, address);
                instruction.set_operand(index, computed);
            }
        }
    }
}

fn compute(
    b: &Builder,
    constant: Value,
    is_late: IsLate,
    address: &dyn Fn(&Builder, Value) -> Value,
) -> Value {
    if !mentions(constant, is_late) {
        return constant;
    }
    if constant.is_global() {
        return address(b, constant);
    }
    let parts: Vec<_> =
        constant.operands().into_iter().map(|part| compute(b, part, is_late, address)).collect();
    match (constant.constant_opcode(), &parts[..]) {
        (None, _) => b.assemble(constant.ty(), parts.into_iter()),
        (Some(Opcode::LLVMGetElementPtr), _) => b.index_like(constant, &parts),
        (Some(opcode), &[left, right]) => b.binary(opcode, left, right),
        (Some(opcode), _) => b.cast(opcode, parts[0], constant.ty()),
    }
}
