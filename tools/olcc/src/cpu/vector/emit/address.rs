//! Works out what the addresses of a memory access have in common.
//!
//! Many that are not provably linear nearly always are: `a[row * n + column]` unless the unsigned
//! index wraps around, `a[i % n]` except at the end of a row, `a[min(i + 1, n)]` except at the
//! edge. For those a few scalar instructions check each time, and the access takes either path.

use std::collections::HashMap;

use super::Emitter;
use super::arithmetic::recompute;
use super::mask::Mask;
use super::wide::Wide;
use crate::cpu::SHARED_SPACE;
use crate::cpu::primitive::Primitive;
use crate::cpu::vector::analysis::linear_stride;
use crate::ir::{Opcode, Predicate, Type, Value};

const MAX_DEPTH: u32 = 12;

/// Addresses that are linear in the lanes that are on, provided that `holds`.
pub struct Guess {
    pub addresses: Wide,
    pub holds: Value,
    /// Whether it fails only when an index wraps around, which hardly any program does.
    pub is_near_certain: bool,
}

/// Whether `address` is in memory that only the running group uses, with margins around it.
pub fn is_local(address: Value) -> bool {
    use Primitive::{DynamicShared, Private, Shared};
    address.ty().address_space() == SHARED_SPACE
        || matches!(
            Primitive::called_by(address.base_object()),
            Some(Shared | DynamicShared | Private)
        )
}

/// The expression of an address, with the stride that each part is expected to have.
#[derive(Default)]
struct Plan {
    strides: HashMap<Value, i64>,
    by_row: bool,
    is_doubtful: bool,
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
    /// Emits the check for `address`, if it is likely to have a stride that `is_useful`.
    pub fn guess(
        &self,
        address: Value,
        mask: Mask,
        is_useful: impl Fn(i64) -> bool,
    ) -> Option<Guess> {
        let (b, frame) = (self.b, self.frame);
        let mut plan = Plan::default();
        let stride =
            self.expected_stride(address, &mut plan, MAX_DEPTH).filter(|&s| is_useful(s))?;
        let columns = frame.column_bits(mask.bits);
        let first = frame.first_lane(columns);
        let span = b.sub(frame.last_lane(columns), first);
        let mut holds = Value::bool(true);
        let start = |row| {
            let mut probe =
                Probe { plan: &plan, row, first, span, mask, values: HashMap::new(), holds };
            let at_first = self.probe(address, &mut probe);
            holds = probe.holds;
            frame.advance(at_first, -stride, first)
        };
        let starts = (0..if plan.by_row { self.tile.rows } else { 1 }).map(start).collect();
        let holds = if holds.is_constant() { holds } else { b.freeze(holds) };
        Some(Guess {
            addresses: Wide::Linear { starts, stride },
            holds,
            is_near_certain: !plan.is_doubtful,
        })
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
        let is_arithmetic = value.is_binary() || value.is_cast() || value.is_min_or_max();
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

        plan.is_doubtful = true;
        let constant = value.operands().get(1).and_then(|operand| operand.as_int());
        let columns = i64::from(self.tile.columns);
        // With a constant, it is known whether a whole row can pass.
        let allows = |test: &dyn Fn(i64) -> bool| constant.is_none_or(test);
        match (opcode, &strides[..]) {
            (LLVMUDiv | LLVMSDiv, [1, 0]) if allows(&|n| n >= columns) => Some(0),
            (LLVMLShr | LLVMAShr, [1, 0]) if allows(&|n| n >= columns.ilog2().into()) => Some(0),
            (LLVMURem | LLVMSRem, [1, 0]) if allows(&|n| n >= columns) => Some(1),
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
            Some(constant) => constant % i64::from(self.tile.columns) == 0,
            None => {
                let is_negation = operand.is(Opcode::LLVMSub) && operand.operand(0).is_zero();
                self.shape(operand).is_uniform() && (is_negation || operand.is(Opcode::LLVMXor))
            }
        })
    }

    /// The side of a selection that is not the edge case: the one that varies, or else the first.
    fn likely_choice(&self, select: Value) -> Value {
        select.operand(if self.shape(select.operand(1)).stride() == Some(0) { 2 } else { 1 })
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
                (self.likely_choice(value), self.condition_bits(value.operand(0)));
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
        use Opcode::*;
        let b = self.b;
        match value.opcode() {
            Some(LLVMUDiv | LLVMURem | LLVMSDiv | LLVMSRem) if !operands[1].is_constant() => {
                // The guesses about division are only checked for positive divisors.
                let divisor = b.apply("smax", &[b.freeze(operands[1]), value.ty().constant(1)]);
                recompute(b, value, &[operands[0], divisor])
            }
            _ => recompute(b, value, operands),
        }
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
        let is_division = matches!(opcode, LLVMUDiv | LLVMURem | LLVMSDiv | LLVMSRem);
        let positive =
            is_division.then(|| b.compare(Predicate::LLVMIntSGT, firsts[1], value.ty().zero()));
        let Some(moving) = operands.iter().position(|operand| strides[operand] != 0) else {
            return positive;
        };
        if linear_stride(value, |operand| strides.get(&operand).copied()).is_some() {
            return None;
        }
        let mut lasts = firsts.to_vec();
        lasts[moving] = frame.advance(firsts[moving], strides[&operands[moving]], probe.span);
        let (first, last) = (firsts[moving], lasts[moving]);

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
        if value.is_cast() {
            return Some(ends_agree);
        }
        let same_half = b.compare(Predicate::LLVMIntSGE, b.xor(first, last), value.ty().zero());
        Some(b.and(positive.map_or(same_half, |positive| b.and(positive, same_half)), ends_agree))
    }

    /// `address` as a vector, in the form that lets a gather use 32-bit indices where it can.
    pub fn gather_addresses(&self, address: Value) -> Value {
        let (b, bytes, lanes) = (self.b, Type::int(8), self.tile.lanes());
        let (mut base, mut offset, mut terms) = (address, 0i64, Vec::new());
        while base.is(Opcode::LLVMGetElementPtr) && !self.shape(base).is_uniform() {
            let (more, indices) = base.address_terms();
            (base, offset) = (base.operand(0), offset.wrapping_add(more));
            terms.extend(indices);
        }
        if !self.shape(base).is_uniform() {
            return self.vector(address);
        }
        let (mut start, mut varying) = (b.offset(self.scalar(base), offset), Vec::new());
        while let Some((index, scale)) = terms.pop() {
            if self.shape(index).is_uniform() {
                let index = b.resize(self.scalar(index), Type::int(64), true);
                start = b.index(bytes, start, b.mul_constant(index, scale));
            } else if index.is(Opcode::LLVMAdd)
                && index.ty().bits() == 64
                && varying.len() + terms.len() < 8
            {
                terms.extend(index.operands().into_iter().map(|operand| (operand, scale)));
            } else {
                varying.push((index, scale));
            }
        }

        let words = Type::int(32).vector(lanes);
        if is_local(address) {
            // Local memory is small, so offsets from its start are right modulo 2^32.
            let origin = if base.ty().address_space() == SHARED_SPACE {
                self.frame.shared
            } else {
                self.scalar(base.base_object())
            };
            let [from, to] = [origin, start].map(|pointer| b.cast_pointer(pointer, Type::int(32)));
            let scaled = varying.iter().map(|&(index, scale)| {
                b.mul_constant(b.resize(self.vector(index), words, true), scale)
            });
            return b.index(
                bytes,
                origin,
                scaled.fold(b.splat(b.sub(to, from), lanes), |sum, term| b.add(sum, term)),
            );
        }
        match varying[..] {
            [(index, scale)]
                if index.is(Opcode::LLVMZExt) && index.operand(0).ty().bits() == 32 =>
            {
                // Gathers take signed indices, so the base moves up by half of the range.
                let biased = b.xor(self.vector(index.operand(0)), words.constant(1 << 31));
                b.index(bytes.array(scale as u64), b.offset(start, scale << 31), biased)
            }
            [(index, scale)] => b.index(bytes.array(scale as u64), start, self.vector(index)),
            _ => self.vector(address),
        }
    }
}
