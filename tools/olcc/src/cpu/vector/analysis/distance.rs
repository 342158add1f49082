//! Finds how far apart two addresses of one thread are, from the form of their expressions.

use crate::ir::{Opcode, Type, Value};

const MAX_DEPTH: u32 = 8;

/// A narrow index to which `step` is taken to be added without wrapping around.
#[derive(Clone, Copy)]
pub struct Assumption {
    pub index: Value,
    pub signed: bool,
    pub step: i64,
}

#[derive(Clone, Default)]
pub struct Distance {
    pub amount: i64,
    /// Each is about a part of the expression that the distance is from.
    pub assumptions: Vec<Assumption>,
}

impl Distance {
    /// `to - from`, if that is a constant.
    pub fn between(from: Value, to: Value) -> Option<Self> {
        let mut assumptions = Vec::new();
        let amount = difference(from, to, &mut assumptions, MAX_DEPTH)?;
        Some(Self { amount, assumptions })
    }
}

fn is_sum(value: Value) -> bool {
    value.is(Opcode::LLVMAdd) || value.is_disjoint_or()
}

/// `value` as something plus a constant.
fn split_constant(mut value: Value) -> (Value, i64) {
    let mut total = 0i64;
    loop {
        let constant = match value.opcode() {
            Some(Opcode::LLVMGetElementPtr) => {
                let (offset, terms) = value.address_terms();
                terms.is_empty().then_some(offset)
            }
            _ => is_sum(value).then(|| value.operand(1).as_int()).flatten(),
        };
        let Some(constant) = constant else { return (value, total) };
        (value, total) = (value.operand(0), total.wrapping_add(constant));
    }
}

/// The result is right modulo the range of the values' type.
fn difference(from: Value, to: Value, assumed: &mut Vec<Assumption>, depth: u32) -> Option<i64> {
    let ((from, start), (to, end)) = (split_constant(from), split_constant(to));
    let rest = if from == to { 0 } else { by_operands(from, to, assumed, depth.checked_sub(1)?)? };
    Some(rest.wrapping_add(end).wrapping_sub(start))
}

fn by_operands(from: Value, to: Value, assumed: &mut Vec<Assumption>, depth: u32) -> Option<i64> {
    use Opcode::*;
    if is_sum(from) && is_sum(to) {
        let mut pairings = [(0, 0), (0, 1), (1, 0), (1, 1)].into_iter();
        let (i, j) = pairings.find(|&(i, j)| from.operand(i) == to.operand(j))?;
        return difference(from.operand(1 - i), to.operand(1 - j), assumed, depth);
    }
    let opcode = from.opcode().filter(|&opcode| to.is(opcode))?;
    if !matches!(opcode, LLVMGetElementPtr | LLVMMul | LLVMShl) && !from.is_cast()
        || from.operand(0).ty() != to.operand(0).ty()
        || from.operand(0).ty().bits() > 64
    {
        return None;
    }
    let first = difference(from.operand(0), to.operand(0), assumed, depth)?;
    let factor = || from.operand(1).as_int().filter(|_| from.operand(1) == to.operand(1));
    match opcode {
        LLVMTrunc | LLVMAddrSpaceCast => Some(first),
        LLVMMul => Some(first.wrapping_mul(factor()?)),
        LLVMShl => first.checked_shl(factor()?.try_into().ok()?),
        LLVMZExt | LLVMSExt => {
            let (index, unused) = (from.operand(0), 64 - from.operand(0).ty().bits());
            let step = first << unused >> unused;
            assumed.extend((step != 0).then_some(Assumption {
                index,
                signed: opcode == LLVMSExt,
                step,
            }));
            Some(step)
        }
        LLVMGetElementPtr => {
            let ((start, terms), (end, others)) = (from.address_terms(), to.address_terms());
            let mut total = (terms.len() == others.len())
                .then(|| first.wrapping_add(end).wrapping_sub(start))?;
            for ((index, scale), (other, other_scale)) in terms.into_iter().zip(others) {
                let are_wide = [index, other].iter().all(|index| index.ty() == Type::int(64));
                if scale != other_scale || index != other && !are_wide {
                    return None;
                }
                total = total
                    .wrapping_add(difference(index, other, assumed, depth)?.wrapping_mul(scale));
            }
            Some(total)
        }
        _ => None,
    }
}
