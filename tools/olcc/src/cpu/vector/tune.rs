//! Last changes to the optimised code, for the processor's sake. LLVM's optimiser would undo them.

use offload_kernel_abi::Isa;

use crate::ir::{Builder, Module, Opcode, Type, Value};

/// The most bytes of a store that Intel's processors pass on to a narrower load at once.
const FORWARDED_BYTES: u64 = 32;

pub fn run(module: Module, isa: Isa) {
    let mut instructions = module.instructions();
    instructions.iter().copied().filter(|it| it.is_splat()).for_each(widen_half_as_vector);
    instructions.retain(|it| isa == Isa::Avx512 && it.is(Opcode::LLVMAlloca));
    instructions.into_iter().for_each(split_stores);
}

/// LLVM widens a `half` before it broadcasts it, which takes twice the instructions.
fn widen_half_as_vector(splat: Value) {
    let (b, scalar) = (Builder::before(splat), splat.operand(0).operand(1));
    if scalar.is(Opcode::LLVMFPExt) && scalar.operand(0).ty() == Type::half() {
        let halves = b.splat(scalar.operand(0), splat.ty().length());
        splat.replace_uses(b.cast(Opcode::LLVMFPExt, halves, splat.ty()));
    }
}

/// A vector that is still on the stack is there for a loop over the lanes, which reads it right away.
fn split_stores(variable: Value) {
    let is_wide = |ty: Type| ty.is_vector() && ty.size() > FORWARDED_BYTES;
    let fills = |it: &Value| {
        it.is(Opcode::LLVMStore) && it.operand(1) == variable && is_wide(it.operand(0).ty())
    };
    let is_by_lane =
        |it: &Value| it.is(Opcode::LLVMGetElementPtr) && !it.address_terms().1.is_empty();
    let users = variable.users();
    for store in users.iter().copied().filter(fills).filter(|_| users.iter().any(is_by_lane)) {
        let (b, vector) = (Builder::before(store), store.operand(0));
        let (element, length) = (vector.ty().element(), vector.ty().length());
        let part = (FORWARDED_BYTES / element.size()) as u32;
        for first in (0..length).step_by(part as usize) {
            let place = b.index(element, variable, Value::i64(first.into()));
            // Otherwise the code generator joins them again.
            b.store(b.pick(vector, first..length.min(first + part)), place)
                .aligned(1)
                .set_volatile(true);
        }
        store.erase();
    }
}
