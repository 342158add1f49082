//! Keeps integer division from trapping.
//!
//! On x86 the one signed overflow kills the process, as does a divisor of zero. The module has none of
//! those, unless the optimiser took a product not to overflow. One takes the place of a divisor of 0 or -1,
//! whatever the dividend, so that a divisor that all lanes share stays so.

use crate::ir::{Builder, Module, Opcode, Type};

pub fn run(module: Module) {
    for division in module.instructions() {
        let signed = match division.opcode() {
            Some(Opcode::LLVMSDiv | Opcode::LLVMSRem) => true,
            Some(Opcode::LLVMUDiv | Opcode::LLVMURem) => false,
            _ => continue,
        };
        if division.operand(1).as_int().is_some_and(|divisor| divisor != 0 && divisor != -1) {
            continue;
        }
        let (b, ty) = (Builder::before(division), division.ty());
        let divisor = b.freeze(division.operand(1));
        let negates =
            if signed { b.equal(divisor, ty.ones()) } else { ty.with_scalar(Type::int(1)).zero() };
        let may_trap = b.or(b.equal(divisor, ty.zero()), negates);
        division.set_operand(1, b.select(may_trap, ty.constant(1), divisor));
        if division.is(Opcode::LLVMSDiv) {
            let sign = b.select(negates, ty.ones(), ty.constant(1));
            division.wrap_uses(|b| b.mul(division, sign));
        }
    }
}
