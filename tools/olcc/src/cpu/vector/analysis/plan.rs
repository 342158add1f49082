//! Predicts the stride of an address that is not provably linear.
//!
//! Many nearly always are: `a[row * n + column]` unless the unsigned index wraps around,
//! `a[i % n]` except at the end of a row, `a[min(i + 1, n)]` except at the edge.

use std::collections::HashMap;

use super::{Analysis, Scope, linear_stride};
use crate::ir::{Opcode, Predicate, Value};

const MAX_DEPTH: u32 = 12;
/// A shorter divisor, such as the width of a tile with its halo, ends within so many of the tile's rows that
/// a [trend](super::trend) serves better.
const MIN_ROWS: i64 = 16;

/// The expression of an address, with the stride that each part is expected to have.
#[derive(Default)]
pub struct Plan {
    pub strides: HashMap<Value, i64>,
    pub by_row: bool,
    /// Whether it rests on more than that no index wraps around.
    pub is_doubtful: bool,
}

/// How a side of a selection varies along a row, from the least likely to be chosen.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Side {
    Constant,
    Falling,
    Unknown,
    Rising,
}

/// The stride of a quotient by a constant that divides the `stride` of its dividend, as in `(row * n + 4 * t) / 4`.
/// It holds unless the dividend changes its sign.
pub fn exact_quotient(value: Value, stride: i64) -> Option<i64> {
    let is_remainder = value.is(Opcode::LLVMURem) || value.is(Opcode::LLVMSRem);
    let divisor = value.constant_divisor().filter(|it| !is_remainder && stride % it == 0)?;
    Some(stride / divisor)
}

impl Analysis {
    pub fn plan(&self, address: Value) -> Option<Plan> {
        let mut plan = Plan::default();
        self.expected_stride(address, &mut plan, MAX_DEPTH).map(|_| plan)
    }

    pub fn columns(&self) -> u32 {
        match self.scope {
            Scope::Tile(tile) => tile.columns,
            Scope::Group | Scope::Strip => offload_kernel_abi::MAX_GROUP_THREADS,
        }
    }

    fn expected_stride(&self, value: Value, plan: &mut Plan, depth: u32) -> Option<i64> {
        if let Some(stride) = self.shape(value).stride() {
            plan.by_row |= self.shape(value).is_by_row();
            plan.strides.insert(value, stride);
        } else if !plan.strides.contains_key(&value) {
            let stride = self.expected_result(value, plan, depth.checked_sub(1)?)?;
            plan.strides.insert(value, stride);
        }
        Some(plan.strides[&value])
    }

    fn expected_result(&self, value: Value, plan: &mut Plan, depth: u32) -> Option<i64> {
        use Opcode::*;
        let (opcode, ty) = (value.opcode()?, value.ty());
        let is_arithmetic = value.is_binary() || value.is_cast() || value.is_clamp();
        if !(ty.is_int() || ty.is_pointer())
            || !(is_arithmetic || matches!(opcode, LLVMGetElementPtr | LLVMFreeze | LLVMSelect))
        {
            return None;
        }
        if opcode == LLVMSelect {
            plan.is_doubtful = true;
            return self.expected_stride(self.likely_choice(value), plan, depth);
        }
        let operands = value.operands().into_iter().map(|v| self.expected_stride(v, plan, depth));
        let strides = operands.collect::<Option<Vec<_>>>()?;
        if strides.iter().all(|&stride| stride == 0) {
            return Some(0);
        }
        if let Some(stride) = linear_stride(value, |operand| plan.strides.get(&operand).copied()) {
            return Some(stride);
        }
        if matches!(opcode, LLVMZExt | LLVMSExt) {
            return Some(strides[0]).filter(|_| ty.bits() <= 64);
        }

        if let Some(stride) = exact_quotient(value, strides[0]) {
            return Some(stride);
        }

        plan.is_doubtful = true;
        let constant = value.operands().get(1).and_then(|operand| operand.as_int());
        let columns = i64::from(self.columns());
        // With a constant, it is known whether a whole row can pass.
        let allows = |test: &dyn Fn(i64) -> bool| constant.is_none_or(test);
        let seldom_cuts = |stride: i64| match (value.constant_divisor(), stride * columns) {
            (Some(divisor), row) => row > 0 && (divisor % row == 0 || divisor / row >= MIN_ROWS),
            (None, _) => stride == 1 && constant.is_none(),
        };
        match (opcode, &strides[..]) {
            (LLVMUDiv | LLVMSDiv | LLVMLShr | LLVMAShr, &[stride, 0]) if seldom_cuts(stride) => {
                Some(0)
            }
            (LLVMURem | LLVMSRem, &[stride, 0]) if seldom_cuts(stride) => Some(stride),
            (LLVMAnd, [1, 0] | [0, 1]) if self.clears_low_bits(value) => Some(0),
            (LLVMAnd, [1, 0] | [0, 1]) if allows(&|n| !n % columns == 0) => Some(1),
            (LLVMOr | LLVMXor, [1, 0] | [0, 1]) if allows(&|n| n % columns == 0) => Some(1),
            (LLVMCall, [1, 0, _] | [0, 1, _]) => Some(1),
            _ => None,
        }
    }

    /// Whether `and` rounds down to a multiple of a power of two, as `i & -n` does.
    fn clears_low_bits(&self, and: Value) -> bool {
        and.operands().into_iter().any(|operand| match operand.as_int() {
            Some(constant) => constant % i64::from(self.columns()) == 0,
            None => {
                let is_negation = operand.is(Opcode::LLVMSub) && operand.operand(0).is_zero();
                self.shape(operand).is_uniform() && (is_negation || operand.is(Opcode::LLVMXor))
            }
        })
    }

    /// The side of a selection that is not the edge case. An edge is a constant, a mirror image, or equal to something.
    pub fn likely_choice(&self, select: Value) -> Value {
        let rank = |side: usize| match self.shape(select.operand(side)).stride() {
            Some(0) => Side::Constant,
            Some(..0) => Side::Falling,
            Some(_) => Side::Rising,
            None => Side::Unknown,
        };
        let test = select.operand(0);
        let is_equality = test.is(Opcode::LLVMICmp) && test.predicate() == Predicate::LLVMIntEQ;
        let breaks_tie = is_equality || rank(2) == Side::Constant;
        select.operand(if (rank(2), breaks_tie) > (rank(1), false) { 2 } else { 1 })
    }
}
