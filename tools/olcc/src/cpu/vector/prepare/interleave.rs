//! Decides whether neighbouring groups go from barrier to barrier together.
//!
//! A group that transposes a block, marches through planes or takes its part of an array reads a few cache lines and then
//! jumps. Its neighbours along x read the lines that follow. Together they make rows that are long enough for the processor
//! to fetch ahead, and the halo of one is at hand for the next. The price is that their shared memory and slots all have
//! to stay in the cache.

use crate::cpu::primitive::Primitive;
use crate::cpu::vector::analysis::{Memory, is_local};
use crate::ir::{Cfg, Function, Opcode, Value};

/// A kernel that loads more from its own memory for each global load, as a matrix product does, is not waiting for memory.
const MAX_REUSE: u64 = 8;
/// How often a loop is taken to run.
const TRIPS: u64 = 16;

/// Whether no thread can tell, since it neither waits for another group nor sees where its shared memory lies.
pub fn is_allowed(kernel: Function) -> bool {
    use Primitive::{Check, IsShared, SharedEnd, Yield, YieldGroup};
    let may_be_shared = |value: Value| {
        value.ty().scalar().is_pointer()
            && Memory::may_overlap(Memory::of(value), Some(Memory::Shared))
    };
    let can_tell = |instruction: Value| match instruction.opcode() {
        Some(Opcode::LLVMPtrToInt | Opcode::LLVMPtrToAddr | Opcode::LLVMStore) => {
            may_be_shared(instruction.operand(0))
        }
        _ => {
            let primitive = Primitive::called_by(instruction);
            instruction.is_real_call()
                || instruction.intrinsic().is_some() && may_be_shared(instruction)
                || matches!(primitive, Some(Check | IsShared | SharedEnd | Yield | YieldGroup))
        }
    };
    !kernel.instructions().into_iter().any(can_tell)
}

pub fn pays(kernel: Function) -> bool {
    let cfg = Cfg::new(kernel);
    let calls = |wanted: Primitive| move |it| wanted.is_called_by(it);
    let has = |wanted| kernel.instructions().into_iter().any(calls(wanted));
    let jumps = |index: usize| {
        [Primitive::Barrier, Primitive::Prefetch].iter().all(|&it| cfg.body(index).any(calls(it)))
    };
    let (mut local, mut global) = (0u64, 0u64);
    for (node, block) in cfg.blocks.iter().enumerate() {
        let times = TRIPS.pow(cfg.loops_around(node).count().min(4) as u32);
        for load in block.instructions().into_iter().filter(|it| it.is(Opcode::LLVMLoad)) {
            *if is_local(load.operand(0)) { &mut local } else { &mut global } += times;
        }
    }
    let has_rows = has(Primitive::Barrier) && has(Primitive::ThreadId(1));
    // A one-dimensional group has longer rows, and gains less than its work in shared memory, or after a vote, would lose.
    let only_streams = ![Primitive::Shared, Primitive::DynamicShared].into_iter().any(has);
    (has_rows || only_streams && (0..cfg.loops.len()).any(jumps))
        && local <= MAX_REUSE * global
        && !has(Primitive::Vote)
}
