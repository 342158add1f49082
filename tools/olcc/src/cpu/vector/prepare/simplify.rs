//! Small rewrites that leave the emitter fewer cases.
//!
//! Guarantees that hints are gone, that an exit is a return, that short block copies and those of
//! private variables are loads and stores, that `bfloat` is rounded inline, and that the usual global index is one primitive.

use crate::cpu::helpers::float_to_bfloat;
use crate::cpu::primitive::Primitive;
use crate::ir::{Builder, Function, Opcode, Type, Value};

/// The most loads and stores that a block copy is unrolled into.
const UNROLLED_UNITS: u64 = 16;

const HINTS: [&str; 6] = [
    "assume",
    "experimental.noalias.scope.decl",
    "invariant.start",
    "lifetime.end",
    "lifetime.start",
    "prefetch",
];

pub fn run(kernel: Function) {
    for instruction in kernel.instructions() {
        match instruction.intrinsic().as_deref() {
            Some(name) if HINTS.contains(&name) && !instruction.is_used() => instruction.erase(),
            None if instruction.is(Opcode::LLVMCall)
                && instruction.is_empty_assembly()
                && !instruction.is_used() =>
            {
                instruction.erase()
            }
            Some("memcpy" | "memset") => expand_block_operation(instruction),
            None if has_bfloat(instruction) => expand_bfloat(instruction),
            _ if is_global_index(instruction) => {
                let index =
                    Primitive::GlobalX.call(&Builder::before(instruction), Type::int(32), &[]);
                instruction.replace_and_erase(index);
            }
            _ => {}
        }
    }
    for block in kernel.blocks() {
        let is_exit = |call: &Value| Primitive::Exit.is_called_by(*call);
        if let Some(exit) = block.instructions().into_iter().find(is_exit) {
            block.split_before(exit);
            Builder::at_end(block).finish(None);
        }
    }
}

fn has_bfloat(instruction: Value) -> bool {
    instruction.operands().into_iter().chain([instruction]).any(|it| it.ty() == Type::bfloat())
}

/// LLVM would make a call for each lane's result, and even for one that it only moves.
fn expand_bfloat(instruction: Value) {
    use Opcode::*;
    let (b, operands, short) =
        (Builder::before(instruction), instruction.operands(), Type::int(16));
    let widen = |index: usize| {
        let bits = b.resize(b.bitcast(operands[index], short), Type::int(32), false);
        b.bitcast(b.shl(bits, Value::i32(16)), Type::float())
    };
    let result = match instruction
        .opcode()
        .filter(|_| !instruction.is_atomic() && !instruction.is_volatile())
    {
        Some(LLVMLoad) => {
            b.bitcast(b.load(short, operands[0]).aligned(instruction.alignment()), Type::bfloat())
        }
        Some(LLVMStore) => return instruction.set_operand(0, b.bitcast(operands[0], short)),
        Some(LLVMFPExt) => b.cast(LLVMFPExt, widen(0), instruction.ty()),
        Some(LLVMFPTrunc) if operands[0].ty() == Type::float() => float_to_bfloat(&b, operands[0]),
        Some(opcode) if instruction.is_binary() => {
            float_to_bfloat(&b, b.binary(opcode, widen(0), widen(1)))
        }
        _ => return,
    };
    instruction.replace_and_erase(result);
}

/// LLVM makes `t >> 1 & ~7` of `t / 16 * 8`, which hides that 16 lanes agree on it.
pub fn expose_quotients(kernel: Function) {
    let ands = kernel.instructions().into_iter().filter(|it| it.is(Opcode::LLVMAnd));
    ands.for_each(|and| _ = expose_quotient(and));
}

fn expose_quotient(and: Value) -> Option<()> {
    let shifted = Some(and.operand(0)).filter(|it| it.is(Opcode::LLVMLShr))?;
    let (shift, kept) = (shifted.operand(1).as_int()?, and.operand(1).as_int()?);
    let (b, ty, zeros) = (Builder::before(and), and.ty(), i64::from(kept.trailing_zeros()));
    (zeros > 0 && shift + zeros < ty.bits().into()).then(|| {
        let quotient = b.lshr(shifted.operand(0), ty.constant(shift + zeros));
        and.set_operand(0, b.shl(quotient, ty.constant(zeros)));
    })
}

/// Matches `group_id.x * group.x + thread_id.x`.
fn is_global_index(sum: Value) -> bool {
    let either_way = |value: Value, opcode, first: &dyn Fn(Value) -> bool, second: Primitive| {
        let matches = |a, b| {
            first(value.operand(a)) && Primitive::called_by(value.operand(b)) == Some(second)
        };
        value.is(opcode) && (matches(0, 1) || matches(1, 0))
    };
    let is_group_id = |value| Primitive::GroupId(0).is_called_by(value);
    let is_start =
        |value| either_way(value, Opcode::LLVMMul, &is_group_id, Primitive::GroupSize(0));
    either_way(sum, Opcode::LLVMAdd, &is_start, Primitive::ThreadId(0))
}

fn expand_block_operation(call: Value) {
    let (to, from) = (call.operand(0), call.operand(1));
    let Some(bytes) = call.operand(2).as_int().filter(|&bytes| bytes > 0) else { return };
    let is_copy = from.ty().is_pointer();
    let alignment =
        call.argument_alignment(0).min(if is_copy { call.argument_alignment(1) } else { 8 });
    let unit_bytes = alignment.min(8).min(1 << bytes.trailing_zeros().min(3));
    let (unit, count) = (Type::int(8 * unit_bytes), bytes / i64::from(unit_bytes));
    let read = |b: &Builder, index: Value| match is_copy {
        true => b.load(unit, b.index(unit, from, index)).aligned(unit_bytes),
        false => b.mul_constant(b.resize(from, unit, false), 0x0101_0101_0101_0101),
    };
    let write = |b: &Builder, index: Value, value: Value| {
        b.store(value, b.index(unit, to, index)).aligned(unit_bytes);
    };

    if count as u64 <= UNROLLED_UNITS {
        // With nothing between them, the stores can become one.
        let b = Builder::before(call);
        let values: Vec<_> = (0..count).map(|index| read(&b, Value::i64(index))).collect();
        (0..).zip(values).for_each(|(index, value)| write(&b, Value::i64(index), value));
    } else if [to, from].iter().any(|pointer| pointer.base_object().is(Opcode::LLVMAlloca)) {
        let head = call.block();
        let (tail, b) = (head.split_before(call), Builder::at_end(head));
        b.count(Value::i64(count), 1, |index| write(&b, index, read(&b, index)));
        b.jump(tail);
    } else {
        return;
    }
    call.erase();
}
