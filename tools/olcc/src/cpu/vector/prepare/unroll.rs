//! Unrolls the loops whose iterations are better seen side by side.
//!
//! A short loop over a private array goes altogether, as it does in a GPU's compiler, so that the elements
//! become variables. So does one over neighbouring elements, so that its accesses form runs. A longer
//! walk along a row, as in `a[row * n + k]`, is unrolled by the length of a run.

use offload_kernel_abi::Tile;

use crate::cpu::Unit;
use crate::cpu::primitive::Primitive;
use crate::cpu::vector::analysis::{Address, Analysis, Scope, linear_stride};
use crate::ir::{Block, Cfg, Function, Opcode, Predicate, Value};

/// In a longer loop the gathers matter less, and the copies cost more.
const MAX_INSTRUCTIONS: usize = 64;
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
    loop {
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
                    indexes_private_array(access, header) || walks(access, header, &analysis)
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

/// Marks the loop that is `block` if it gains from unrolling, and says whether it does.
pub fn request(block: Block, analysis: &Analysis) -> bool {
    let body = block.instructions();
    let walkers =
        body.iter().filter(|&&it| body.len() <= MAX_INSTRUCTIONS && walks(it, block, analysis));
    let sizes = walkers.filter_map(|it| it.memory_access()).map(|(_, ty)| ty.size() as u32);
    let count = sizes.map(|size| (RUN_BYTES / size).min(8)).max();
    count.inspect(|&count| block.terminator().request_unrolling(count)).is_some()
}

/// Whether each thread's `access` goes from one element to the next in the loop with this `header`.
fn walks(access: Value, header: Block, analysis: &Analysis) -> bool {
    access.memory_access().is_some_and(|(address, ty)| {
        let step = step_of(address, header, &analysis.cfg, MAX_DEPTH);
        step.is_some_and(|step| step.unsigned_abs() == ty.size()) && analysis.gains_from_run(access)
    })
}

/// How much `value` grows with each iteration, if nothing wraps around.
fn step_of(value: Value, header: Block, cfg: &Cfg, depth: u32) -> Option<i64> {
    let of = |operand| step_of(operand, header, cfg, depth.checked_sub(1)?);
    let is_inside =
        |value: Value| value.opcode().is_some() && cfg.node(value.block()) >= cfg.node(header);
    match value.opcode().filter(|_| is_inside(value)) {
        None => Some(0),
        Some(Opcode::LLVMPHI) if value.block() == header => {
            let next = value.operands().into_iter().find(|&it| is_inside(it))?;
            let [from, to] = [value, next].map(Address::of);
            (from.terms == to.terms).then_some(to.offset - from.offset)
        }
        Some(Opcode::LLVMZExt | Opcode::LLVMSExt) => of(value.operand(0)),
        _ => linear_stride(value, of),
    }
}
