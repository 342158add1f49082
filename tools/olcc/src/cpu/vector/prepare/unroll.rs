//! Unrolls the loops whose iterations are better seen side by side.
//!
//! A short loop over a private array goes altogether, as it does in a GPU's compiler, so that the elements
//! become variables. So does one over neighbouring elements, so that its accesses form runs. A longer
//! walk along a row, as in `a[row * n + k]`, is unrolled by the length of a run.

use std::collections::HashSet;

use offload_kernel_abi::Tile;

use crate::cpu::Unit;
use crate::cpu::primitive::Primitive;
use crate::cpu::vector::analysis::{Analysis, Memory, Scope, may_conflict};
use crate::ir::{Block, Builder, Cfg, Function, Opcode, Predicate, Value};

/// In a longer loop the gathers matter less, and the copies cost more.
const MAX_INSTRUCTIONS: usize = 96;
const RUN_BYTES: u32 = 16;
const MAX_DEPTH: u32 = 8;

/// The most iterations of a short loop, and the instructions that all may add.
const MAX_ELEMENTS: u64 = 16;
const MAX_GROWTH: u64 = 4000;
/// A larger array would not stay in a GPU's registers either.
const MAX_ARRAY_BYTES: u64 = 1024;

/// Carries out the requests, and touches no other loop.
pub const PIPELINE: &str =
    "loop-unroll<no-partial;no-peeling;no-runtime;no-upperbound;full-unroll-max=0>,instsimplify";

/// Works from the innermost loops outwards.
pub fn short_loops(unit: &Unit, kernel: Function, tile: Tile) {
    let mut room = MAX_GROWTH;
    while !Cfg::new(kernel).loops.is_empty() {
        unit.run_on(kernel, "lcssa");
        let analysis = Analysis::new(kernel, Scope::Tile(tile), &Default::default());
        let (cfg, before) = (&analysis.cfg, room);
        for (index, found) in cfg.loops.iter().enumerate() {
            let (header, body) = (cfg.blocks[found.header], Vec::from_iter(cfg.body(index)));
            let latch = cfg.blocks[cfg.latches(index).next().expect("a loop has a latch")];
            let waits = |&it: &Value| {
                use Primitive::{Barrier, Yield, YieldGroup};
                matches!(Primitive::called_by(it), Some(Barrier | Yield | YieldGroup))
            };
            if let Some(count) = trip_count(header, latch).filter(|&count| count <= MAX_ELEMENTS)
                && let Some(left) = room.checked_sub(count * body.len() as u64)
                && cfg.loops.get(index + 1).is_none_or(|next| next.parent != Some(index))
                && body.iter().any(|&access| {
                    indexes_private_array(access, header) || walks(access, index, &analysis)
                })
                && !body.iter().any(waits)
            {
                latch.terminator().request_unrolling(count as u32);
                room = left;
            }
        }
        if room == before {
            return;
        }
        unit.run_on(kernel, &format!("{PIPELINE},sroa<preserve-cfg>,early-cse,loop-simplify"));
    }
}

fn indexes_private_array(access: Value, header: Block) -> bool {
    access.memory_access().is_some_and(|(address, _)| {
        let array = Some(address.base_object()).filter(|base| base.is(Opcode::LLVMAlloca));
        array.and_then(Value::allocated_bytes).is_some_and(|bytes| bytes <= MAX_ARRAY_BYTES)
            && counts_in(address, header, MAX_DEPTH)
    })
}

fn counts_in(value: Value, header: Block, depth: u32) -> bool {
    match value.opcode() {
        Some(Opcode::LLVMPHI) => value.block() == header,
        Some(_) if depth > 0 && value.is_arithmetic() => {
            value.operands().into_iter().any(|operand| counts_in(operand, header, depth - 1))
        }
        _ => false,
    }
}

/// How often a loop runs at most, if it counts up from one small constant to another.
pub fn trip_count(header: Block, latch: Block) -> Option<u64> {
    let (test, repeats) = (latch.condition()?, latch.successors()[0] == header);
    // Either half of `j < 4 && i + j < n` ends it.
    let is_both =
        test.is(Opcode::LLVMAnd) || test.is(Opcode::LLVMSelect) && test.operand(2).is_zero();
    let tests = if is_both && repeats { test.operands() } else { vec![test] };
    tests.into_iter().find_map(|test| count_by(test, header, latch))
}

fn count_by(test: Value, header: Block, latch: Block) -> Option<u64> {
    use Predicate::*;
    let small = |value: Value| value.as_int().and_then(|it| u16::try_from(it).ok()).map(u64::from);
    let test = Some(test).filter(|test| test.is(Opcode::LLVMICmp))?;
    let (tested, limit) = (test.operand(0), small(test.operand(1))?);
    let counter = if tested.is(Opcode::LLVMAdd) { tested.operand(0) } else { tested };
    let counter = Some(counter).filter(|it| header.phis().contains(it) && it.ty().bits() >= 32)?;
    let value = |repeats| counter.incoming().into_iter().find(|it| (it.1 == latch) == repeats);
    let (start, next) = (small(value(false)?.0)?, value(true)?.0);
    let sum = Some(next).filter(|it| it.is(Opcode::LLVMAdd) && it.operand(0) == counter)?;
    let step =
        small(sum.operand(1)).filter(|&step| step > 0 && [counter, next].contains(&tested))?;
    let distance = limit.checked_sub(if tested == next { start + step } else { start })?;
    match (test.predicate(), latch.successors()[0] == header) {
        (LLVMIntEQ, false) | (LLVMIntNE, true) if distance % step == 0 => Some(distance / step + 1),
        (LLVMIntULT | LLVMIntSLT, true) => Some(distance.div_ceil(step) + 1),
        _ => None,
    }
}

/// Marks the loop with this index if it gains from unrolling, and says whether it does.
pub fn request(index: usize, analysis: &Analysis) -> bool {
    let (cfg, body) = (&analysis.cfg, Vec::from_iter(analysis.cfg.body(index)));
    let is_one_block = cfg.loops[index].header == cfg.loops[index].last;
    let is_plain = |it: &Value| it.only_reads() || it.is_plain_access();
    if body.len() > MAX_INSTRUCTIONS || !body.iter().all(is_plain) {
        return false;
    }
    let candidates = if is_one_block { body } else { early_loads(index, analysis) };
    let walkers = candidates.into_iter().filter(|&it| walks(it, index, analysis));
    let sizes = walkers.filter_map(Value::memory_access).map(|(_, ty)| ty.size() as u32);
    let count = sizes.map(|size| (RUN_BYTES / size).min(8)).max();
    let latch = cfg.blocks[cfg.latches(index).next().expect("a loop has a latch")];
    count.inspect(|&count| latch.terminator().request_unrolling(count)).is_some()
}

/// The loads that each iteration does once, and that could as well be the first thing that it does.
fn early_loads(index: usize, analysis: &Analysis) -> Vec<Value> {
    let (cfg, found) = (&analysis.cfg, &analysis.cfg.loops[index]);
    // Anything but a plain access may stand for a write anywhere.
    let address = |it: Value| Some(it.memory_access().filter(|_| it.is_plain_access())?.0);
    let mut arrays = HashSet::new();
    let mut written = Vec::from_iter(cfg.body(index).filter(|it| !it.only_reads()).map(address));
    written.retain(|it| arrays.insert(it.map(|it| (Memory::of(it), it.base_object()))));
    let leaves = |node: usize| cfg.successors[node].iter().any(|&next| !found.contains(next));
    let leaves_early = (found.header..=found.last)
        .any(|it| leaves(it) && !cfg.successors[it].contains(&found.header));
    let is_early = |&load: &Value| {
        load.is(Opcode::LLVMLoad)
            && cfg.node(load.block()).is_some_and(|node| cfg.loop_of[node] == Some(index))
            && cfg.runs_each_time(index, load)
            && written
                .iter()
                .all(|it| it.zip(address(load)).is_some_and(|(to, from)| !may_conflict(to, from)))
            && analysis.growth(load.operand(0), index).is_some()
    };
    cfg.body(index).filter(|_| !leaves_early).filter(is_early).collect()
}

/// Brings the copies of each load together, in loops with branches that have been unrolled.
pub fn hoist_loads(analysis: &Analysis) {
    let cfg = &analysis.cfg;
    for (index, found) in cfg.loops.iter().enumerate() {
        let is_late = |it: &Value| {
            it.opcode().and_then(|_| cfg.node(it.block())).is_some_and(|node| node > found.header)
        };
        let b = Builder::before(cfg.blocks[found.header].terminator());
        let loads = early_loads(index, analysis).into_iter();
        let mut work: Vec<_> = loads.rev().filter(|&it| analysis.gains_from_run(it)).collect();
        // An address that grows steadily is all arithmetic.
        while let Some(value) = work.pop() {
            match value.operands().into_iter().find(is_late) {
                _ if !is_late(&value) => {}
                Some(operand) => work.extend([value, operand]),
                None => b.adopt(value),
            }
        }
    }
}

/// Whether each thread's `access` goes from one element to the next in the loop with this index.
fn walks(access: Value, index: usize, analysis: &Analysis) -> bool {
    access.memory_access().is_some_and(|(address, ty)| {
        let step = analysis.growth(address, index).and_then(|growth| growth.constant());
        step.is_some_and(|step| step.unsigned_abs() == ty.size()) && analysis.gains_from_run(access)
    })
}
