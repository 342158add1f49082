//! Unrolls the loops in which each thread walks along a row of its own, as in `a[row * n + k]`.
//!
//! One iteration can only gather. Several together read neighbouring elements, which the emitter
//! moves as a run.

use crate::cpu::vector::analysis::{Address, Analysis, linear_stride};
use crate::ir::{Block, Opcode, Value};

/// In a longer loop the gathers matter less, and the copies cost more.
const MAX_INSTRUCTIONS: usize = 64;
const RUN_BYTES: u32 = 16;
const MAX_DEPTH: u32 = 8;

/// Carries out the requests, and touches no other loop.
pub const PIPELINE: &str =
    "loop-unroll<no-partial;no-peeling;no-runtime;no-upperbound;full-unroll-max=0>,instsimplify";

/// Marks the loop that is `block` if it gains from unrolling, and says whether it does.
pub fn request(block: Block, analysis: &Analysis) -> bool {
    let body = block.instructions();
    let count_for = |&access: &Value| {
        let (address, ty) = access.memory_access().filter(|_| analysis.gains_from_run(access))?;
        let step = step_of(address, block, MAX_DEPTH)?;
        (step.unsigned_abs() == ty.size()).then(|| (RUN_BYTES / ty.size() as u32).min(8))
    };
    let count = body.iter().filter(|_| body.len() <= MAX_INSTRUCTIONS).filter_map(count_for).max();
    count.inspect(|&count| block.terminator().request_unrolling(count)).is_some()
}

/// How much `value` grows with each iteration, if nothing wraps around.
fn step_of(value: Value, block: Block, depth: u32) -> Option<i64> {
    let of = |operand| step_of(operand, block, depth.checked_sub(1)?);
    match value.opcode().filter(|_| value.block() == block) {
        None => Some(0),
        Some(Opcode::LLVMPHI) => {
            let (next, _) = value.incoming().into_iter().find(|&(_, from)| from == block)?;
            let [from, to] = [value, next].map(Address::of);
            (from.terms == to.terms).then_some(to.offset - from.offset)
        }
        Some(Opcode::LLVMZExt | Opcode::LLVMSExt) => of(value.operand(0)),
        _ => linear_stride(value, of),
    }
}
