//! Makes addresses in shared memory wrap around at 32 bits, as a GPU's do.
//!
//! With an unsigned `i` of zero, `row[i - 1]` is the element before `row`. Shared memory is far
//! smaller than 2^31 bytes, so extending such an index with its sign gives the same address.
//! Expects the variables that hold pointers to be in registers, or it sees few that are shared.

use std::collections::HashSet;

use crate::ir::{Builder, Module, Opcode, SHARED_SPACE, Type, Value};

/// How far into the expression of an index to look.
const MAX_DEPTH: u32 = 8;

/// Emits the test of whether a pointer is in shared memory.
pub type Test = fn(&Builder, Value) -> Value;

/// With a `test`, pointers of unknown origin are wrapped too, if they pass it as the code runs.
pub fn wrap(module: Module, test: Option<Test>) {
    for address in module.instructions().into_iter().filter(|i| i.is(Opcode::LLVMGetElementPtr)) {
        let base = address.operand(0);
        for (place, index) in address.operands().into_iter().enumerate().skip(1) {
            if !has_unsigned_term(index, MAX_DEPTH) {
                continue;
            }
            let b = Builder::before(address);
            let wrapped = match test {
                _ if is_shared(base) => with_signs(&b, index, MAX_DEPTH),
                Some(test) => b.select(test(&b, base), with_signs(&b, index, MAX_DEPTH), index),
                None => continue,
            };
            address.set_operand(place, wrapped);
            address.allow_negative_offsets();
        }
    }
}

/// An offset in shared memory, with the signs of its 32-bit terms.
pub fn signed(b: &Builder, offset: Value) -> Value {
    with_signs(b, offset, MAX_DEPTH)
}

fn is_unsigned_term(value: Value) -> bool {
    value.is(Opcode::LLVMZExt) && value.operand(0).ty() == Type::int(32)
}

/// The low 32 bits of these operations' results depend only on those of their operands.
fn keeps_low_bits(value: Value) -> bool {
    use Opcode::*;
    matches!(value.opcode(), Some(LLVMAdd | LLVMSub | LLVMMul))
        || value.is(LLVMShl) && value.operand(1).is_constant()
}

fn has_unsigned_term(index: Value, depth: u32) -> bool {
    is_unsigned_term(index)
        || depth > 0
            && keeps_low_bits(index)
            && index.operands().into_iter().any(|term| has_unsigned_term(term, depth - 1))
}

fn with_signs(b: &Builder, index: Value, depth: u32) -> Value {
    match index.opcode() {
        _ if is_unsigned_term(index) => b.resize(index.operand(0), index.ty(), true),
        Some(opcode) if has_unsigned_term(index, depth) => {
            let [left, right] = [0, 1].map(|side| with_signs(b, index.operand(side), depth - 1));
            b.binary(opcode, left, right)
        }
        _ => index,
    }
}

/// Whether `pointer` comes from shared memory on every path.
fn is_shared(pointer: Value) -> bool {
    use Opcode::*;
    let (mut seen, mut work) = (HashSet::new(), vec![pointer]);
    while let Some(pointer) = work.pop() {
        if !pointer.ty().is_pointer() {
            return false;
        }
        if pointer.ty().address_space() == SHARED_SPACE || !seen.insert(pointer) {
            continue;
        }
        match pointer.opcode().or(pointer.constant_opcode()) {
            Some(LLVMGetElementPtr | LLVMAddrSpaceCast | LLVMFreeze) => {
                work.push(pointer.operand(0))
            }
            Some(LLVMPHI) => work.extend(pointer.operands()),
            Some(LLVMSelect) => work.extend(&pointer.operands()[1..]),
            // An unset pointer is not used.
            _ if pointer.is_undefined() => {}
            _ => return false,
        }
    }
    true
}
