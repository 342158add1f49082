//! Moves neighbouring elements of scattered addresses together.
//!
//! Where each thread reads `a[i]`, `a[i + 1]` and so on, one short vector load for each lane and a
//! transposition take the place of several gathers, and touch each cache line fewer times. The
//! same goes for stores and scatters.

use std::collections::BTreeMap;

use super::Emitter;
use super::mask::Mask;
use super::wide::Wide;
use crate::SlowOperation;
use crate::cpu::vector::analysis::{Assumption, Distance, run_length};
use crate::ir::{Builder, Opcode, Predicate, Type, Value};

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

/// Stores with only arithmetic between them, which may therefore all wait for the last.
pub struct StoreRuns {
    /// In the order of the block.
    pub stores: Vec<Value>,
    /// Each by ascending address, and with its distance in bytes from the first store. A run may repeat
    /// the end of the one before, which costs less than a shorter one.
    runs: Vec<(i64, Vec<Value>)>,
    assumptions: Vec<Assumption>,
}

impl Emitter<'_> {
    /// The runs of stores that `instructions` start with.
    pub fn find_store_runs(&self, instructions: &[Value]) -> Option<StoreRuns> {
        let first = Some(instructions[0]).filter(|first| first.is(Opcode::LLVMStore))?;
        let longest = run_length(first).filter(|_| self.analysis.is_scattered(first))? as usize;
        let size = first.operand(0).ty().size() as i64;
        let (mut stores, mut places, mut assumptions) = (Vec::new(), BTreeMap::new(), Vec::new());
        let is_arithmetic = |i: &Value| i.memory_access().is_none() && i.only_reads();
        for store in instructions.iter().copied().take(WINDOW).filter(|i| !is_arithmetic(i)) {
            let is_alike = store.is(Opcode::LLVMStore)
                && run_length(store).is_some()
                && store.operand(0).ty().size() as i64 == size;
            let distance = is_alike.then(|| Distance::between(first.operand(1), store.operand(1)));
            let is_new = |it: &Distance| it.amount % size == 0 && !places.contains_key(&it.amount);
            let Some(distance) = distance.flatten().filter(is_new) else { break };
            stores.push(store);
            places.insert(distance.amount, store);
            assumptions.extend(distance.assumptions);
        }
        let (places, mut runs) = (Vec::from_iter(places), Vec::new());
        for span in places.chunk_by(|low, high| high.0.wrapping_sub(low.0) == size) {
            let length = longest.min(1 << span.len().ilog2());
            for start in (0..span.len()).step_by(length).map(|it| it.min(span.len() - length)) {
                let members = span[start..start + length].iter().map(|&(_, store)| store);
                runs.push((span[start].0, members.collect()));
            }
        }
        (runs.len() < stores.len()).then_some(StoreRuns { stores, runs, assumptions })
    }

    /// Transposes the values on the stack, from where a loop over the lanes copies them. That keeps the
    /// code short, and serves any mask.
    pub fn store_runs(&self, found: &StoreRuns, mask: Mask) {
        let (b, lanes, first) = (self.b, self.tile.lanes(), found.stores[0]);
        let element = Type::int(8 * first.operand(0).ty().size() as u32);
        let transposed = |(offset, run): &(i64, Vec<Value>)| {
            let row = element.vector(lanes);
            let values = run.iter().map(|store| b.bitcast(self.vector(store.operand(0)), row));
            let buffer = b.variable(row.array(run.len() as u64));
            for (row, index) in transpose_squares(b, values.collect()).into_iter().zip(0..) {
                b.store(row, b.index(row.ty(), buffer, Value::i64(index)));
            }
            (*offset, run.len() as u32, buffer)
        };
        let together = || {
            let buffers: Vec<_> = found.runs.iter().map(transposed).collect();
            let address = self.recipe(first.operand(1));
            self.frame.for_each_lane(mask, |lane| {
                let own = address.read(self.frame, lane);
                for &(offset, length, buffer) in &buffers {
                    let row = b.and(lane, Value::i32(length - 1));
                    let index = b.add(b.mul_constant(row, (lanes - 1).into()), lane);
                    let piece = b.load(element.vector(length), b.index(element, buffer, index));
                    b.store(piece.aligned(1), b.offset(own, offset)).aligned(1);
                }
            });
        };
        let one_by_one = || {
            for &store in &found.stores {
                self.repeat_per_lane(store, Mask::partial(mask.bits));
            }
        };
        found.stores.iter().for_each(|&store| self.remark(store, SlowOperation::Scatter));
        b.usually(self.all_hold(&found.assumptions, mask), together, one_by_one);
    }

    /// The run that `instructions` start with, among the loads that `is_pending`.
    pub fn find_run(
        &self,
        instructions: &[Value],
        mask: Mask,
        is_pending: impl Fn(Value) -> bool,
    ) -> Option<Run> {
        let first = Some(instructions[0]).filter(|first| first.is(Opcode::LLVMLoad))?;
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
        b.usually(self.all_hold(&run.assumptions, mask), together, one_by_one);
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

    fn all_hold(&self, assumptions: &[Assumption], mask: Mask) -> Value {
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
