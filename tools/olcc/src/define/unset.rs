//! Gives a variable that was never set some fixed value, as a register has.
//!
//! Kernels set a variable in one thread, pass it on in all of them, and use only that thread's.
//! To LLVM an unset value is `undef`, and a path that passes one on or branches on it cannot happen.

use crate::ir::{Builder, Module, Opcode, Value};

/// A larger variable is likely to stay in memory, where filling it would take time in every thread.
/// What is loaded from it is frozen instead.
const MAX_FILLED_BYTES: u64 = 128;

pub fn run(module: Module, optimise: bool) {
    module.functions().into_iter().for_each(|function| function.allow_undefined_values());
    for instruction in module.instructions() {
        instruction.allow_undefined_values();
        freeze_folded_operands(instruction);
        match instruction.opcode() {
            Some(Opcode::LLVMAlloca) if optimise && is_small(instruction) => fill(instruction),
            Some(Opcode::LLVMLoad) if optimise => {
                let base = instruction.operand(0).base_object();
                if base.is(Opcode::LLVMAlloca) && !is_small(base) {
                    instruction.wrap_uses(|b| b.freeze(instruction));
                }
            }
            _ => {}
        }
    }
}

fn is_small(variable: Value) -> bool {
    variable.operand(0).as_int() == Some(1) && variable.allocated_type().size() <= MAX_FILLED_BYTES
}

/// A variable in a loop is unset again at each start of its life.
fn fill(variable: Value) {
    let mut starts = variable.users();
    starts.retain(|user| user.intrinsic().as_deref() == Some("lifetime.start"));
    if starts.is_empty() {
        // LLVM expects the allocations of a function to stand together.
        let allocations = std::iter::successors(Some(variable), |earlier| {
            Some(earlier.next()).filter(|next| next.is(Opcode::LLVMAlloca))
        });
        starts.extend(allocations.last());
    }
    for start in starts {
        let b = Builder::before(start.next());
        b.set(variable, b.freeze(variable.allocated_type().poison()));
    }
}

/// clang itself has turned a division of constants by zero into poison.
fn freeze_folded_operands(instruction: Value) {
    use Opcode::*;
    let takes_numbers = instruction.is_binary()
        || instruction.is_real_call()
        || matches!(
            instruction.opcode(),
            Some(LLVMStore | LLVMICmp | LLVMRet | LLVMSelect | LLVMBr | LLVMSwitch)
        );
    if takes_numbers {
        for (index, operand) in instruction.operands().into_iter().enumerate() {
            if operand.is_undefined() && operand.ty().is_int() {
                instruction.set_operand(index, Builder::before(instruction).freeze(operand));
            }
        }
    }
}
