//! Divides vectors of integers, for which there is no instruction. That of doubles is exact for 32 bits.

use super::Emitter;
use super::mask::Mask;
use super::wide::Wide;
use crate::ir::{Opcode, Type, Value};

impl Emitter<'_> {
    /// A quotient or a remainder whose divisor is not a constant.
    pub fn divide(&self, instruction: Value, mask: Mask) -> Option<Wide> {
        let (b, frame, ty) = (self.b, self.frame, instruction.ty());
        if !ty.is_int() || ty.bits() > 64 {
            return self.scalarise(instruction, mask);
        } else if ty.bits() <= 32 {
            return Some(Wide::Varying(self.divide_as(ty, instruction)));
        }
        // Longer integers are mostly sizes and indices that would have fitted.
        let either = b.or(self.vector(instruction.operand(0)), self.vector(instruction.operand(1)));
        let are_long = frame.bits(b.non_zero(b.lshr(either, either.ty().constant(31))));
        let result = b.variable(either.ty());
        b.usually(
            b.not(b.non_zero(b.and(are_long, mask.bits))),
            || {
                b.set(
                    result,
                    b.resize(self.divide_as(Type::int(32), instruction), either.ty(), false),
                )
            },
            || {
                let slowly = self.repeat_per_lane(instruction, Mask::partial(mask.bits));
                slowly.iter().for_each(|it| b.set(result, frame.to_vector(it)))
            },
        );
        Some(Wide::Varying(b.get(result)))
    }

    /// With operands that are cut down to `ty`.
    fn divide_as(&self, ty: Type, instruction: Value) -> Value {
        use Opcode::*;
        let (b, frame, double) = (self.b, self.frame, Type::double());
        let is_signed =
            instruction.is(LLVMSDiv) || instruction.is(LLVMSRem) || ty != instruction.ty();
        let (to_double, back) =
            if is_signed { (LLVMSIToFP, LLVMFPToSI) } else { (LLVMUIToFP, LLVMFPToUI) };
        let [dividend, divisor] = [0, 1].map(|index| {
            b.resize(self.vector(instruction.operand(index)), frame.wide_type(ty), false)
        });
        let top = b.cast(to_double, dividend, frame.wide_type(double));
        let real = if self.shape(instruction.operand(1)).is_uniform() {
            // A product is faster. The excess outweighs rounding, and is too small to reach the next integer.
            let bottom = b.resize(self.scalar(instruction.operand(1)), ty, false);
            let inverse = b.binary(
                LLVMFDiv,
                double.real(1.0 + 2f64.powi(-40)),
                b.cast(to_double, bottom, double),
            );
            b.binary(LLVMFMul, top, b.splat(inverse, self.tile.lanes()))
        } else {
            b.binary(LLVMFDiv, top, b.cast(to_double, divisor, top.ty()))
        };
        let quotient = b.cast(back, real, dividend.ty());
        match instruction.is(LLVMUDiv) || instruction.is(LLVMSDiv) {
            true => quotient,
            false => b.sub(dividend, b.mul(quotient, divisor)),
        }
    }
}
