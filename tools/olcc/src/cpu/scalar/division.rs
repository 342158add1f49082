//! Keeps integer division from trapping.
//!
//! On x86 the one signed overflow kills the process, as does a divisor of zero. The module has none of
//! those, unless the optimiser took a product not to overflow. Both divide by one instead.

use crate::ir::{Builder, Module, Opcode};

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
        let mut traps = b.equal(divisor, ty.zero());
        if signed {
            let dividend = b.freeze(division.operand(0));
            let lowest = b.shl(ty.constant(1), ty.constant(i64::from(ty.scalar().bits()) - 1));
            traps = b.or(traps, b.and(b.equal(divisor, ty.ones()), b.equal(dividend, lowest)));
            division.set_operand(0, dividend);
        }
        division.set_operand(1, b.select(traps, ty.constant(1), divisor));
    }
}
