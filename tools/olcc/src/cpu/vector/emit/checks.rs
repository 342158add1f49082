//! Tests, as the code runs, what the analysis and the schedule have assumed.

use super::Emitter;
use super::mask::Mask;
use crate::cpu::vector::analysis::Assumption;
use crate::cpu::vector::schedule::{Hazard, Trace};
use crate::ir::{Predicate, Type, Value};

impl Emitter<'_> {
    /// Whether no index wraps around in the lanes of `mask`.
    pub fn all_hold(&self, assumptions: &[Assumption], mask: Mask) -> Value {
        use Predicate::*;
        let b = self.b;
        let is_implied = |a: &Assumption| {
            let goes_farther = |step: i64| if a.step > 0 { step > a.step } else { step < a.step };
            assumptions
                .iter()
                .any(|o| (o.index, o.signed) == (a.index, a.signed) && goes_farther(o.step))
        };
        let wraps = |&Assumption { index, signed, step }: &Assumption| {
            let predicate = match (signed, step > 0) {
                (true, true) => LLVMIntSLT,
                (true, false) => LLVMIntSGT,
                (false, true) => LLVMIntULT,
                (false, false) => LLVMIntUGT,
            };
            let index = self.vector(index);
            b.compare(predicate, b.add_constant(index, step), index)
        };
        let any =
            assumptions.iter().filter(|a| !is_implied(a)).map(wraps).reduce(|x, y| b.or(x, y));
        any.map_or(Value::bool(true), |any| {
            b.not(b.non_zero(b.and(self.frame.bits(any), mask.bits)))
        })
    }

    /// Whether all lanes are on, and may take `trace`.
    pub fn follows(&self, trace: &Trace, mask: Mask) -> Value {
        let b = self.b;
        trace.prelude.iter().for_each(|&instruction| self.instruction(instruction, mask));
        let lanes = trace.conditions.iter().fold(mask.bits, |lanes, &(condition, wanted)| {
            let holds = self.condition_bits(condition);
            b.and(lanes, if wanted { holds } else { b.not(holds) })
        });
        let is_full = b.equal(lanes, self.frame.full_mask().bits);
        trace
            .hazards
            .iter()
            .fold(is_full, |holds, hazard| b.and(holds, b.not(self.strikes(hazard))))
    }

    /// Compares addresses modulo 2^32, so that it does not matter whether an index wraps around.
    fn strikes(&self, hazard: &Hazard) -> Value {
        let (b, frame) = (self.b, self.frame);
        let [from, to] = [hazard.from, hazard.to].map(|address| match hazard.is_uniform {
            true => b.cast_pointer(self.recipe(address).read(frame, Value::i32(0)), Type::int(32)),
            false => b.resize(self.address_bits(address), frame.wide_type(Type::int(32)), false),
        });
        let (distance, overlaps) = (b.sub(to, from), &hazard.overlaps);
        let length = distance.ty().constant(overlaps.end - overlaps.start);
        let strikes = b.below(b.add_constant(distance, -overlaps.start), length);
        if hazard.is_uniform { b.freeze(strikes) } else { b.non_zero(frame.bits(strikes)) }
    }
}
