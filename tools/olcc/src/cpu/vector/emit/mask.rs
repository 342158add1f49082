//! The lanes that are on, as an integer with one bit for each.
//!
//! In that form masks combine and are tested in scalar registers, and a bounds check on a linear
//! index needs no vector instruction at all.

use super::wide::Wide;
use super::{Emitter, Frame};
use crate::cpu::vector::opaque::convert;
use crate::ir::{Opcode, Predicate, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// Every lane is on.
    Full,
    /// Every lane may well be on, and testing for that may pay.
    Untested,
    /// Some lanes are taken to be off.
    Partial,
}

#[derive(Clone, Copy, Debug)]
pub struct Mask {
    pub bits: Value,
    pub coverage: Coverage,
}

impl Mask {
    pub fn is_full(self) -> bool {
        self.coverage == Coverage::Full
    }

    pub fn partial(bits: Value) -> Self {
        Self { bits, coverage: Coverage::Partial }
    }

    /// The mask for `bits`, which are some of this one's.
    pub fn narrowed(self, bits: Value) -> Self {
        let is_partial = self.coverage == Coverage::Partial;
        Self { bits, coverage: if is_partial { Coverage::Partial } else { Coverage::Untested } }
    }
}

impl Frame {
    pub fn mask_type(&self) -> Type {
        Type::int(self.tile.lanes())
    }

    pub fn row_type(&self) -> Type {
        Type::int(self.tile.columns)
    }

    pub fn full_mask(&self) -> Mask {
        Mask { bits: self.mask_type().ones(), coverage: Coverage::Full }
    }

    /// Bits as a vector of booleans.
    pub fn flags(&self, bits: Value) -> Value {
        convert(&self.b, bits)
    }

    /// A vector of booleans as bits.
    pub fn bits(&self, flags: Value) -> Value {
        convert(&self.b, flags)
    }

    /// Those of `count` lanes from the `first` on.
    pub fn some_bits(&self, bits: Value, first: u32, count: u32) -> Value {
        let shifted = self.b.lshr(bits, bits.ty().constant(first.into()));
        self.b.resize(shifted, Type::int(count), false)
    }

    pub fn row_bits(&self, bits: Value, row: u32) -> Value {
        self.some_bits(bits, row * self.tile.columns, self.tile.columns)
    }

    /// The address that `lanes` start at may be anything if there are none, so a harmless one takes its place. Even a
    /// masked access is slow if its page is missing.
    pub fn safe_start(&self, start: Value, lanes: Value) -> Value {
        if lanes.as_int().is_some_and(|lanes| lanes != 0) {
            return start;
        }
        self.b.select(self.b.non_zero(lanes), start, self.b.cast_pointer(self.shared, start.ty()))
    }

    /// The columns in which some lane is on.
    pub fn column_bits(&self, bits: Value) -> Value {
        let rows = (0..self.tile.rows).map(|row| self.row_bits(bits, row));
        rows.reduce(|all, row| self.b.or(all, row)).expect("a tile has a row")
    }

    /// The mask in which every row has the given columns on.
    pub fn in_every_row(&self, columns: Value) -> Value {
        let (b, ty) = (&self.b, self.mask_type());
        let start = |row: u32| b.shl(ty.constant(1), ty.constant((row * self.tile.columns).into()));
        let row_starts = (0..self.tile.rows).fold(ty.zero(), |all, row| b.or(all, start(row)));
        b.mul(b.resize(columns, ty, false), row_starts)
    }

    /// The mask of the rows whose condition holds. There is one for each row, or one for all.
    pub fn bits_of_rows(&self, conditions: &[Value]) -> Value {
        let (b, ty) = (&self.b, self.mask_type());
        let row_width = self.tile.lanes() / conditions.len() as u32;
        let rows = conditions.iter().zip(0..).map(|(&holds, row)| {
            let first_row = b.resize(Type::int(row_width).ones(), ty, false);
            let lanes = b.shl(first_row, ty.constant((row * row_width).into()));
            let holds = if holds.is_constant() { holds } else { b.freeze(holds) };
            b.select(holds, lanes, ty.zero())
        });
        rows.reduce(|all, row| b.or(all, row)).expect("a tile has a row")
    }

    /// The lowest `count` bits of a row; all of them if `count` is larger.
    pub fn first_columns(&self, count: Value) -> Value {
        let (b, row) = (&self.b, self.row_type());
        let some = b.not(b.shl(row.ones(), b.resize(count, row, false)));
        b.select(b.below(count, count.ty().constant(self.tile.columns.into())), some, row.ones())
    }

    /// The number of the lowest bit that is set, as a 32-bit integer.
    pub fn first_lane(&self, bits: Value) -> Value {
        if bits == bits.ty().ones() {
            return Value::i32(0);
        }
        self.b.resize(self.b.apply("cttz", &[bits, Value::bool(true)]), Type::int(32), false)
    }

    pub fn last_lane(&self, bits: Value) -> Value {
        let (b, last) = (&self.b, Value::i32(bits.ty().bits() - 1));
        if bits == bits.ty().ones() {
            return last;
        }
        b.sub(last, b.resize(b.apply("ctlz", &[bits, Value::bool(true)]), Type::int(32), false))
    }

    /// `new` in the lanes of `mask`, and `old` in the others.
    pub fn blend(&self, mask: Mask, new: Value, old: Value) -> Value {
        if mask.is_full() { new } else { self.choose(self.flags(mask.bits), new, old) }
    }
}

/// How deep a condition is searched for parts that scalar code can decide.
const MAX_DEPTH: u32 = 6;

impl Emitter<'_> {
    /// The lanes in which a boolean is true; anything in those that are off.
    pub fn condition_bits(&self, condition: Value) -> Value {
        self.scalar_bits(condition, MAX_DEPTH)
            .unwrap_or_else(|| self.frame.bits(self.vector(condition)))
    }

    fn scalar_bits(&self, condition: Value, depth: u32) -> Option<Value> {
        let b = self.b;
        if let Wide::Linear { starts, .. } = self.wide(condition) {
            return Some(self.frame.bits_of_rows(&starts));
        }
        let operands = condition.operands();
        let (opcode, left, right) = match (condition.opcode()?, &operands[..]) {
            (Opcode::LLVMICmp, _) => return self.linear_comparison(condition),
            (Opcode::LLVMFreeze, &[inner]) => return self.scalar_bits(inner, depth),
            (Opcode::LLVMSelect, &[c, t, f]) if f.is_zero() => (Opcode::LLVMAnd, c, t),
            (Opcode::LLVMSelect, &[c, t, f]) if t == Value::bool(true) => (Opcode::LLVMOr, c, f),
            (op @ (Opcode::LLVMAnd | Opcode::LLVMOr | Opcode::LLVMXor), &[l, r]) => (op, l, r),
            _ => return None,
        };
        let depth = depth.checked_sub(1)?;
        let sides = [left, right].map(|side| (side, self.scalar_bits(side, depth)));
        sides.iter().find(|(_, bits)| bits.is_some())?;
        let [left, right] =
            sides.map(|(side, bits)| bits.unwrap_or_else(|| self.frame.bits(self.vector(side))));
        Some(b.binary(opcode, left, right))
    }

    /// Compares a consecutive integer with a uniform one.
    fn linear_comparison(&self, comparison: Value) -> Option<Value> {
        use Predicate::*;
        let (b, frame) = (self.b, self.frame);
        let is_consecutive = |v| self.shape(v).stride() == Some(1) && !self.shape(v).is_by_row();
        let swapped = is_consecutive(comparison.operand(1));
        let [index, bound] = [swapped, !swapped].map(|second| comparison.operand(second.into()));
        let ty = index.ty();
        if !ty.is_int() || !is_consecutive(index) || !self.shape(bound).is_uniform() {
            return None;
        }
        let predicate = comparison.predicate();
        let signed = matches!(predicate, LLVMIntSLT | LLVMIntSLE | LLVMIntSGT | LLVMIntSGE);
        let [start, bound] = [index, bound].map(|value| b.freeze(self.scalar(value)));
        if !self.analysis.never_crosses_limit(index) && !matches!(predicate, LLVMIntEQ | LLVMIntNE)
        {
            return Some(self.bounds_check(
                comparison,
                start,
                |end| match swapped {
                    true => b.compare(predicate, bound, end),
                    false => b.compare(predicate, end, bound),
                },
                signed,
            ));
        }
        let [start, bound] = [start, bound].map(|value| {
            if signed { b.xor(value, ty.constant(1 << (ty.bits() - 1))) } else { value }
        });

        let (row, columns) = (frame.row_type(), ty.constant(self.tile.columns.into()));
        let equal = || {
            let column = b.sub(bound, start);
            let bit = b.shl(row.constant(1), b.resize(column, row, false));
            b.select(b.below(column, columns), bit, row.zero())
        };
        let below = || frame.first_columns(b.apply("usub.sat", &[bound, start]));
        Some(frame.in_every_row(match (predicate, swapped) {
            (LLVMIntEQ, _) => equal(),
            (LLVMIntNE, _) => b.not(equal()),
            (LLVMIntULT | LLVMIntSLT, false) | (LLVMIntUGT | LLVMIntSGT, true) => below(),
            (LLVMIntUGE | LLVMIntSGE, false) | (LLVMIntULE | LLVMIntSLE, true) => b.not(below()),
            (LLVMIntULE | LLVMIntSLE, false) | (LLVMIntUGE | LLVMIntSGE, true) => {
                b.or(below(), equal())
            }
            _ => b.not(b.or(below(), equal())),
        }))
    }

    /// A comparison of an index that may wrap around, as at a halo or in a loop. Usually it does not, and
    /// both ends of the row give the same answer.
    fn bounds_check(
        &self,
        comparison: Value,
        first: Value,
        answer: impl Fn(Value) -> Value,
        signed: bool,
    ) -> Value {
        let (b, ty) = (self.b, self.frame.mask_type());
        let (last, bits) =
            (b.add_constant(first, i64::from(self.tile.columns) - 1), b.variable(ty));
        let order = if signed { Predicate::LLVMIntSLT } else { Predicate::LLVMIntULT };
        let all = |of: &dyn Fn(Value) -> Value| {
            b.and(b.compare(order, first, last), b.and(of(first), of(last)))
        };
        let by_lanes = || b.set(bits, self.frame.bits(self.vector(comparison)));
        let otherwise =
            || b.usually(all(&|end| b.not(answer(end))), || b.set(bits, ty.zero()), by_lanes);
        b.usually(all(&answer), || b.set(bits, ty.ones()), otherwise);
        b.get(bits)
    }
}
