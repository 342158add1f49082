//! Widens instructions that have no side effects.

use super::Emitter;
use super::mask::Mask;
use super::wide::Wide;
use crate::ir::{Builder, Opcode, Type, Value};

/// Intrinsics that work on vectors as on scalars, but whose second argument stays a scalar constant.
const WITH_OPTION: [&str; 4] = ["abs", "ctlz", "cttz", "is.fpclass"];
/// Those that are named after their result's type as well.
const CONVERTING: [&str; 4] = ["fptosi.sat", "fptoui.sat", "scmp", "ucmp"];

/// Repeats an integer or address computation on other operands, without its promises not to
/// overflow: those hold only for the lanes that are on.
pub fn recompute(b: &Builder, instruction: Value, operands: &[Value]) -> Value {
    match instruction.opcode() {
        Some(Opcode::LLVMGetElementPtr) => b.index_like(instruction, operands),
        // Where its operands have common bits, it has to stay the sum that its stride is from.
        _ if instruction.is_disjoint_or() => b.add(operands[0], operands[1]),
        Some(opcode) if instruction.is_binary() => b.binary(opcode, operands[0], operands[1]),
        Some(opcode) if instruction.is_cast() => b.cast(opcode, operands[0], instruction.ty()),
        _ if instruction.intrinsic().as_deref() == Some("abs") => {
            b.apply("abs", &[operands[0], Value::bool(false)])
        }
        _ => b.copy(instruction, operands),
    }
}

impl Emitter<'_> {
    /// Computes a linear value from the starts of its operands' rows.
    pub fn linear(&self, instruction: Value, mask: Mask) -> Wide {
        let (shape, operands) = (self.shape(instruction), instruction.operands());
        let is_plain = operands.iter().all(|&operand| self.shape(operand).stride() == Some(0));
        let is_extension = instruction.is(Opcode::LLVMZExt) || instruction.is(Opcode::LLVMSExt);
        let start = |row| {
            let starts: Vec<_> =
                operands.iter().map(|&operand| self.wide(operand).start(row)).collect();
            if is_plain && shape.is_by_row() && !mask.is_full() {
                self.speculate(instruction, starts, self.frame.row_bits(mask.bits, row))
            } else if is_plain {
                self.b.copy(instruction, &starts)
            } else if is_extension {
                let signed = self.analysis.exact_extension(instruction).expect("it is linear");
                self.extended_start(operands[0], row, instruction.ty(), signed)
            } else if self.is_column_number(instruction) {
                // As a constant, it lets shuffles by `thread_id % 32` become permutations.
                instruction.ty().zero()
            } else {
                recompute(self.b, instruction, &starts)
            }
        };
        Wide::from_registers((0..self.frame.starts_of(shape)).map(start).collect(), shape)
    }

    /// Computes the value of a row in which `lanes` may be none. Whatever the kernel tested on its
    /// way here does not hold for such a row, which still must not trap or spread poison.
    fn speculate(&self, instruction: Value, mut operands: Vec<Value>, lanes: Value) -> Value {
        let b = self.b;
        if instruction.is_division() && !instruction.operand(1).is_constant() {
            operands[1] = b.select(b.non_zero(lanes), operands[1], instruction.ty().constant(1));
        }
        let result = match instruction.ty().is_float() {
            true => b.copy(instruction, &operands),
            false => recompute(b, instruction, &operands),
        };
        b.freeze(result)
    }

    fn is_column_number(&self, linear: Value) -> bool {
        let is_by = |constant: u32| linear.operand(1).as_int() == Some(constant.into());
        linear.is(Opcode::LLVMAnd)
            && is_by(self.tile.columns - 1)
            && self.shape(linear).stride() == Some(1)
            || linear.is(Opcode::LLVMSRem) && is_by(self.tile.columns)
    }

    /// Column 0 may have overflowed if it is off, so the arithmetic is done again in `ty`.
    fn extended_start(&self, value: Value, row: u32, ty: Type, signed: bool) -> Value {
        if self.analysis.never_crosses_limit(value) {
            return self.b.resize(self.wide(value).start(row), ty, signed);
        } else if self.analysis.is_exact_part(value, signed) {
            return self.b.resize(self.wide(value.operand(0)).start(row), ty, signed);
        }
        let operands =
            value.operands().into_iter().map(|v| self.extended_start(v, row, ty, signed));
        recompute(self.b, value, &operands.collect::<Vec<_>>())
    }

    /// The vector form of an instruction, if it has one.
    pub fn varying(&self, instruction: Value) -> Option<Value> {
        use Opcode::*;
        let (b, opcode, ty) = (self.b, instruction.opcode()?, instruction.ty());
        let operand = |index| self.vector(instruction.operand(index));
        let scalar_if_uniform =
            |v| if self.shape(v).is_uniform() { self.scalar(v) } else { self.vector(v) };
        let has_parts = |value: &Value| value.ty().parts().is_some();
        Some(match opcode {
            LLVMFreeze => b.freeze(operand(0)),
            LLVMSelect if !has_parts(&instruction.operand(0)) => {
                self.frame.choose(scalar_if_uniform(instruction.operand(0)), operand(1), operand(2))
            }
            LLVMExtractValue => {
                instruction.field_path().into_iter().fold(operand(0), |v, i| b.part(v, i))
            }
            LLVMExtractElement => b.part(operand(0), element_number(instruction, 1)?),
            LLVMInsertElement => {
                b.with_part(operand(0), operand(1), element_number(instruction, 2)?)
            }
            _ if ty.is_void()
                || has_parts(&instruction)
                || instruction.operands().iter().any(has_parts) =>
            {
                return None;
            }
            LLVMFRem => return None,
            LLVMFNeg => b.negate_float(operand(0)),
            LLVMICmp => b.compare(instruction.predicate(), operand(0), operand(1)),
            LLVMFCmp => b.compare_floats_like(instruction, operand(0), operand(1)),
            LLVMGetElementPtr => {
                let operands: Vec<_> =
                    instruction.operands().into_iter().map(scalar_if_uniform).collect();
                b.index_like(instruction, &operands)
            }
            LLVMCall => return self.vector_intrinsic(instruction),
            _ if instruction.is_binary() => b.binary(opcode, operand(0), operand(1)),
            LLVMPtrToInt => {
                b.resize(self.address_bits(instruction.operand(0)), self.frame.wide_type(ty), false)
            }
            // Only AVX-512 converts unsigned integers in one instruction.
            LLVMUIToFP if instruction.extends_non_negative() => {
                b.cast(LLVMSIToFP, operand(0), self.frame.wide_type(ty))
            }
            _ if instruction.is_cast() => b.cast(opcode, operand(0), self.frame.wide_type(ty)),
            _ => return None,
        })
    }

    fn vector_intrinsic(&self, call: Value) -> Option<Value> {
        let (name, arguments) = (call.intrinsic()?, call.arguments());
        let vectors =
            || arguments.iter().map(|&argument| self.vector(argument)).collect::<Vec<_>>();
        if call.is_elementwise() {
            Some(self.b.apply(&name, &vectors()))
        } else if WITH_OPTION.contains(&&*name) {
            Some(self.b.apply(&name, &[self.vector(arguments[0]), arguments[1]]))
        } else if CONVERTING.contains(&&*name) {
            let types = [call, arguments[0]].map(|value| self.frame.wide_type(value.ty()));
            Some(self.b.intrinsic(&name, &types, &vectors()))
        } else {
            None
        }
    }
}

/// The constant element number in the given operand of an instruction on a short vector.
fn element_number(instruction: Value, operand: usize) -> Option<u32> {
    let number = u32::try_from(instruction.operand(operand).as_int()?).ok()?;
    (number < instruction.operand(0).ty().length()).then_some(number)
}
