//! Works out what the addresses of a memory access have in common.
//!
//! For an address with a [`Plan`], a few scalar instructions check each time whether the plan
//! holds, and the access then takes the fast path or the slow one.

use std::collections::HashMap;

use super::Emitter;
use super::arithmetic::recompute;
use super::mask::Mask;
use super::wide::Wide;
use crate::SlowOperation;
use crate::cpu::vector::analysis::{Plan, linear_stride};
use crate::ir::{Opcode, Predicate, Type, Value};

/// Addresses that are linear in the lanes that are on, provided that `holds`.
pub struct Guess {
    pub addresses: Wide,
    pub holds: Value,
    /// Whether it fails only when an index wraps around, which hardly any program does.
    pub is_near_certain: bool,
}

/// The evaluation of a plan at the first column that is on, in one row.
struct Probe<'a> {
    plan: &'a Plan,
    row: u32,
    first: Value,
    /// From there to the last column that is on.
    span: Value,
    mask: Mask,
    values: HashMap<Value, Value>,
    holds: Value,
}

impl Emitter<'_> {
    /// The rows of an address that is linear.
    pub fn rows(&self, address: Value, mask: Mask) -> Wide {
        let wide = self.wide(address);
        let pitch = self.shape(address).is_by_row().then(|| self.pitch(address, mask)).flatten();
        match (pitch.filter(|it| it.holds == Value::bool(true)), &wide) {
            (Some(pitch), &Wide::Linear { ref starts, stride }) => {
                Wide::Linear { starts: self.rows_from(starts[0], &pitch), stride }
            }
            _ => wide,
        }
    }

    /// Emits the check for `address`, if it is likely to have a stride that `is_useful`.
    pub fn guess(
        &self,
        address: Value,
        mask: Mask,
        is_useful: impl Fn(i64) -> bool,
    ) -> Option<Guess> {
        let (b, frame) = (self.b, self.frame);
        let plan = self.analysis.plan(address).filter(|plan| is_useful(plan.strides[&address]))?;
        let stride = plan.strides[&address];
        let cuts_rows = |it: &Value| {
            it.is_division()
                && !it.operand(1).is_constant()
                && plan.strides.get(&it.operand(0)) == Some(&1)
        };
        if plan.strides.keys().any(cuts_rows) {
            self.remark_on_address(address, SlowOperation::ShortRows);
        }
        let columns = frame.column_bits(mask.bits);
        let first = frame.first_lane(columns);
        let span = b.sub(frame.last_lane(columns), first);
        let mut holds = Value::bool(true);
        let mut start = |row| {
            let mut probe =
                Probe { plan: &plan, row, first, span, mask, values: HashMap::new(), holds };
            let at_first = self.probe(address, &mut probe);
            holds = probe.holds;
            frame.advance(at_first, -stride, first)
        };
        let pitch = (plan.by_row && !plan.is_doubtful).then(|| self.pitch(address, mask)).flatten();
        let starts = match &pitch {
            // What holds in the first row and the last does in those between.
            Some(pitch) => self.rows_from([0, self.tile.rows - 1].map(&mut start)[0], pitch),
            None => (0..if plan.by_row { self.tile.rows } else { 1 }).map(start).collect(),
        };
        let holds = pitch.map_or(holds, |pitch| b.and(holds, pitch.holds));
        let holds = if holds.is_constant() { holds } else { b.freeze(holds) };
        Some(Guess {
            addresses: Wide::Linear { starts, stride },
            holds,
            is_near_certain: !plan.is_doubtful,
        })
    }

    fn probe(&self, value: Value, probe: &mut Probe) -> Value {
        if let Some(&known) = probe.values.get(&value) {
            return known;
        }
        let (b, frame) = (self.b, self.frame);
        let result = if let Some(stride) = self.shape(value).stride() {
            frame.advance(self.wide(value).start(probe.row), stride, probe.first)
        } else if value.is(Opcode::LLVMSelect) {
            let (choice, chosen) =
                (self.analysis.likely_choice(value), self.condition_bits(value.operand(0)));
            let others = if choice == value.operand(1) { b.not(chosen) } else { chosen };
            probe.holds = b.and(probe.holds, b.not(b.non_zero(b.and(others, probe.mask.bits))));
            self.probe(choice, probe)
        } else {
            let firsts: Vec<_> =
                value.operands().into_iter().map(|v| self.probe(v, probe)).collect();
            let result = self.recompute_safely(value, &firsts);
            if let Some(check) = self.check_row(value, &firsts, result, probe) {
                probe.holds = b.and(probe.holds, check);
            }
            result
        };
        probe.values.insert(value, result);
        result
    }

    /// Once a guess has failed, the operands are not those that any thread has.
    fn recompute_safely(&self, value: Value, operands: &[Value]) -> Value {
        let b = self.b;
        if !value.is_division() || operands[1].as_int().is_some_and(|divisor| divisor > 0) {
            return recompute(b, value, operands);
        }
        // The guesses about division are only checked for positive divisors.
        let divisor = b.apply("smax", &[b.freeze(operands[1]), value.ty().constant(1)]);
        recompute(b, value, &[operands[0], divisor])
    }

    /// The condition under which `value` has its expected stride if its operands have theirs.
    fn check_row(
        &self,
        value: Value,
        firsts: &[Value],
        result: Value,
        probe: &Probe,
    ) -> Option<Value> {
        use Opcode::*;
        let (b, frame, strides) = (self.b, self.frame, &probe.plan.strides);
        let (opcode, operands) = (value.opcode()?, value.operands());
        let positive = value
            .is_division()
            .then(|| b.compare(Predicate::LLVMIntSGT, firsts[1], value.ty().zero()));
        let Some(moving) = operands.iter().position(|operand| strides[operand] != 0) else {
            return positive;
        };
        if linear_stride(value, |operand| strides.get(&operand).copied()).is_some() {
            return None;
        }
        let mut lasts = firsts.to_vec();
        lasts[moving] = frame.advance(firsts[moving], strides[&operands[moving]], probe.span);
        let (first, last) = (firsts[moving], lasts[moving]);

        if value.is_cast() {
            let (low, high) = if strides[&value] > 0 { (first, last) } else { (last, first) };
            let in_order =
                if opcode == LLVMSExt { Predicate::LLVMIntSLE } else { Predicate::LLVMIntULE };
            return Some(b.compare(in_order, low, high));
        }
        if matches!(opcode, LLVMAnd | LLVMOr | LLVMXor) {
            // Every bit that changes along the row has to lie below the first one that matters.
            let other = firsts[1 - moving];
            let matters =
                if opcode == LLVMAnd && strides[&value] != 0 { b.not(other) } else { other };
            let free = b.and(b.add_constant(matters, -1), b.not(matters));
            return Some(b.not(b.below(free, b.xor(first, last))));
        }
        // The rest are monotonic, so it is enough to look at both ends of a row that does not wrap.
        let ends_agree = b.equal(
            self.recompute_safely(value, &lasts),
            frame.advance(result, strides[&value], probe.span),
        );

        let same_half = b.compare(Predicate::LLVMIntSGE, b.xor(first, last), value.ty().zero());
        Some(b.and(positive.map_or(same_half, |positive| b.and(positive, same_half)), ends_agree))
    }

    /// `address` as a vector of integers. LLVM 22 makes invalid code of the difference of two vectors of
    /// pointers, so the sum that gives it is done again in integers.
    pub fn address_bits(&self, address: Value) -> Value {
        let (b, long) = (self.b, Type::int(64));
        let wide = self.frame.wide_type(long);
        match (self.wide(address), address.opcode()) {
            (Wide::Linear { starts, stride }, _) => {
                let starts = starts.into_iter().map(|start| b.cast_pointer(start, long)).collect();
                self.frame.to_vector(&Wide::Linear { starts, stride })
            }
            (_, Some(Opcode::LLVMAddrSpaceCast)) => self.address_bits(address.operand(0)),
            (_, Some(Opcode::LLVMGetElementPtr)) => {
                let (offset, terms) = address.address_terms();
                let start = b.add_constant(self.address_bits(address.operand(0)), offset);
                terms.into_iter().fold(start, |sum, (index, scale)| {
                    b.add(sum, b.mul_constant(b.resize(self.vector(index), wide, true), scale))
                })
            }
            (Wide::Varying(pointers), _) => b.cast_pointer(pointers, wide),
        }
    }
}
