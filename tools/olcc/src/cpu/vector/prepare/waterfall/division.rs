//! Predicts the quotients and remainders of an index from those of the first lane.

use std::collections::HashMap;

use offload_kernel_abi::MAX_GROUP_THREADS;

use crate::cpu::primitive::Primitive;
use crate::ir::{Builder, Opcode, Predicate, Type, Value};

/// With shorter rows, too few lanes would be on.
const MIN_DIVISOR: i64 = 16;

/// An instruction that gives the quotient, or the remainder, of an index.
#[derive(Clone, Copy)]
pub struct Division {
    pub instruction: Value,
    pub divisor: Value,
    is_signed: bool,
    pub is_remainder: bool,
}

impl Division {
    pub fn of(instruction: Value) -> Option<Self> {
        use Opcode::*;
        let (opcode, ty) = (instruction.opcode()?, instruction.ty());
        if !instruction.is_binary() || ![Type::int(32), Type::int(64)].contains(&ty) {
            return None;
        }
        let power = |exponent: i64| (0..31).contains(&exponent).then(|| ty.constant(1 << exponent));
        let constant = instruction.operand(1).as_int();
        let (divisor, is_remainder) = match opcode {
            LLVMUDiv | LLVMSDiv => (instruction.operand(1), false),
            LLVMURem | LLVMSRem => (instruction.operand(1), true),
            // These round a negative index down, as unsigned division does.
            LLVMLShr | LLVMAShr => (power(constant?)?, false),
            LLVMAnd => match constant? {
                mask if mask & mask.wrapping_add(1) == 0 => {
                    (power(mask.count_ones().into())?, true)
                }
                mask => (power(mask.trailing_zeros().into())?, false),
            },
            _ => return None,
        };
        let is_signed = matches!(opcode, LLVMSDiv | LLVMSRem);
        // Rows that are known to have just that length get a tile of their own width, which needs no masks.
        let is_long = divisor.as_int().is_none_or(|it| it > MIN_DIVISOR);
        is_long.then_some(Self { instruction, divisor, is_signed, is_remainder })
    }

    /// Its value for these operands, in a form that shows its shape, and whether that is right.
    pub fn predict(
        self,
        b: &Builder,
        [index, divisor]: [Value; 2],
        x: &mut Column,
    ) -> (Value, Value) {
        let (ty, long, instruction) = (index.ty(), Type::int(64), self.instruction);
        let ((index, first), given) = (x.follow(b, index), b.freeze(divisor));
        let divisor = b.apply("smax", &[given, ty.constant(MIN_DIVISOR)]);
        let second = if instruction.is_division() { divisor } else { instruction.operand(1) };
        let at_first = b.binary(instruction.opcode().expect("it is an instruction"), first, second);
        let remainder = if self.is_signed { Opcode::LLVMSRem } else { Opcode::LLVMURem };
        let remainder = b.binary(remainder, first, divisor);

        // How much the index may grow before the quotient changes, or the index wraps around.
        let mut room = b.sub(b.add_constant(divisor, -1), remainder);
        let mut highest = ty.ones();
        if self.is_signed {
            let is_negative = b.compare(Predicate::LLVMIntSLT, first, ty.zero());
            room = b.select(is_negative, b.sub(ty.zero(), remainder), room);
            highest = b.lshr(highest, ty.constant(1));
        }
        let limits = [b.sub(highest, first), ty.constant(MAX_GROUP_THREADS.into())];
        let room = limits.into_iter().fold(room, |least, it| b.apply("umin", &[least, it]));
        let conditions = [
            b.equal(given, divisor),
            b.equal(b.sub(index, b.resize(x.distance, ty, false)), first),
            b.not(b.below(x.own, x.first)),
            b.not(b.below(b.add(x.first, b.resize(room, x.first.ty(), false)), x.own)),
        ];
        let holds = conditions.into_iter().fold(Value::bool(true), |all, it| b.and(all, it));
        if !self.is_remainder {
            return (at_first, holds);
        }
        // As the low part of a long sum, it stays linear when it is extended again.
        let sum = b.add(x.distance, b.resize(at_first, long, true));
        (if ty == long { sum } else { b.truncate_exactly(sum, ty, !self.is_signed) }, holds)
    }
}

/// A thread's `x`, that of the first lane, and the distance from there in 64 bits.
pub struct Column {
    own: Value,
    first: Value,
    distance: Value,
    /// Each index, frozen and as the first lane has it. A quotient and its remainder then take one instruction.
    indices: HashMap<Value, (Value, Value)>,
}

impl Column {
    pub fn new(b: &Builder) -> Self {
        let own = Primitive::ThreadId(0).call(b, Type::int(32), &[]);
        let first = Primitive::First.call(b, own.ty(), &[own]);
        let [from, to] = [first, own].map(|it| b.resize(it, Type::int(64), false));
        Self { own, first, distance: b.sub(to, from), indices: HashMap::new() }
    }

    fn follow(&mut self, b: &Builder, index: Value) -> (Value, Value) {
        *self.indices.entry(index).or_insert_with(|| {
            let frozen = b.freeze(index);
            (frozen, Primitive::First.call(b, index.ty(), &[frozen]))
        })
    }
}
