//! Loads neighbouring elements of scattered addresses together.
//!
//! Where each thread reads `a[i]`, `a[i + 1]` and so on, one short vector load for each lane and a
//! transposition take the place of several gathers, and touch each cache line fewer times.

use std::collections::BTreeMap;

use super::Emitter;
use super::mask::Mask;
use super::wide::Wide;
use crate::SlowOperation;
use crate::cpu::vector::analysis::{Assumption, Distance, run_length};
use crate::ir::{Builder, Predicate, Value};

/// How many instructions ahead the rest of a run is looked for.
const WINDOW: usize = 256;
/// The code grows with the lanes, and a wider tile has little to gain.
const MAX_LANES: u32 = 32;

pub struct Run {
    /// By ascending address.
    pub loads: Vec<Value>,
    /// The place among them of the first in the block.
    anchor: usize,
    assumptions: Vec<Assumption>,
}

impl Emitter<'_> {
    /// The run that `instructions` start with, among the loads that `is_pending`.
    pub fn find_run(
        &self,
        instructions: &[Value],
        mask: Mask,
        is_pending: impl Fn(Value) -> bool,
    ) -> Option<Run> {
        let first = instructions[0];
        let longest =
            run_length(first).filter(|_| mask.is_full() && self.tile.lanes() <= MAX_LANES)?;
        if !self.analysis.is_scattered(first) {
            return None;
        }
        let size = first.ty().size() as i64;
        let ahead = instructions.iter().copied().take(WINDOW).take_while(|i| i.only_reads());
        let mut neighbours = BTreeMap::new();
        for load in ahead
            .filter(|&i| run_length(i).is_some() && i.ty().size() as i64 == size && is_pending(i))
        {
            let distance = Distance::between(first.operand(0), load.operand(0));
            if let Some(distance) = distance.filter(|distance| distance.amount % size == 0) {
                neighbours.entry(distance.amount / size).or_insert((load, distance.assumptions));
            }
        }
        let lengths = (1..=longest.ilog2()).rev().map(|power| 1 << power);
        let mut spans =
            lengths.flat_map(|length| (0..length).map(move |before| -before..length - before));
        let span =
            spans.find(|span| span.clone().all(|instance| neighbours.contains_key(&instance)))?;
        let members = || neighbours.range(span.clone()).map(|(_, member)| member);
        Some(Run {
            loads: members().map(|(load, _)| *load).collect(),
            anchor: -span.start as usize,
            assumptions: members().flat_map(|(_, assumptions)| assumptions.clone()).collect(),
        })
    }

    /// Defines all the loads of `run`; `later` are the instructions that are yet to be emitted.
    pub fn load_run(&self, run: &Run, later: &[Value], mask: Mask) {
        let (b, frame) = (self.b, self.frame);
        let results: Vec<_> =
            run.loads.iter().map(|load| b.variable(frame.wide_type(load.ty()))).collect();
        let together = || {
            for (&result, elements) in results.iter().zip(self.load_transposed(run)) {
                b.set(result, b.bitcast(elements, result.allocated_type()));
            }
        };
        let one_by_one = || {
            for (&result, &load) in results.iter().zip(&run.loads) {
                self.emit_early(load.operand(0), later, mask);
                let loaded = self.repeat_per_lane(load, Mask::partial(mask.bits));
                loaded.iter().for_each(|wide| b.set(result, frame.to_vector(wide)));
            }
        };
        b.usually(self.all_hold(&run.assumptions), together, one_by_one);
        for (&result, &load) in results.iter().zip(&run.loads) {
            self.remark(load, SlowOperation::Gather);
            self.define(load, Wide::Varying(b.get(result)));
        }
    }

    fn emit_early(&self, value: Value, later: &[Value], mask: Mask) {
        if later.iter().take(WINDOW).any(|&instruction| instruction == value) {
            value.operands().into_iter().for_each(|operand| self.emit_early(operand, later, mask));
            self.instruction(value, mask);
        }
    }

    fn all_hold(&self, assumptions: &[Assumption]) -> Value {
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
        any.map_or(Value::bool(true), |any| b.not(b.non_zero(self.frame.bits(any))))
    }

    /// A vector for each element of the run.
    fn load_transposed(&self, run: &Run) -> Vec<Value> {
        let (b, first, length) = (self.b, run.loads[run.anchor], run.loads.len() as u32);
        let element = first.ty();
        let address = self.recipe(first.operand(0));
        let piece = |lane: u32| {
            let own = address.read(self.frame, Value::i32(lane));
            let lowest = b.offset(own, -(run.anchor as i64) * element.size() as i64);
            b.load(element.vector(length), lowest).aligned(1)
        };
        let row = |first: u32| {
            let lanes = (first..self.tile.lanes()).step_by(length as usize);
            b.concatenate(&lanes.map(piece).collect::<Vec<_>>())
        };
        transpose_squares(b, (0..length).map(row).collect())
    }
}

/// Transposes each of the squares that lie side by side in `rows`, which needs no shuffle across
/// the halves of a register.
fn transpose_squares(b: &Builder, mut rows: Vec<Value>) -> Vec<Value> {
    let (side, width) = (rows.len() as u32, rows[0].ty().length());
    for _ in 0..side.ilog2() {
        let (upper, lower) = rows.split_at(rows.len() / 2);
        let zip = |(&upper, &lower): (&Value, &Value)| {
            [0, side / 2].map(|half| {
                let source = |i: u32| i % 2 * width + i / side * side + half + i % side / 2;
                b.shuffle(upper, lower, (0..width).map(source))
            })
        };
        rows = upper.iter().zip(lower).flat_map(zip).collect();
    }
    rows
}
