//! Makes the tiles of a group take turns at each iteration of a grid-stride loop.
//!
//! Left alone, a tile would run the whole loop, touching a few cache lines in every stretch of
//! memory as long as the grid. With a barrier in the loop the group reads its part of each stretch
//! in one go. That is safe only in a kernel where nothing else makes threads meet.

use crate::cpu::primitive::Primitive;
use crate::ir::{Builder, Cfg, Function, Opcode, Type, Value};

const MAX_DEPTH: u32 = 5;

pub fn run(kernel: Function) {
    let meets = |p: Primitive| p == Primitive::Barrier || p.is_lane_operation();
    let cfg = Cfg::new(kernel);
    let [only] = &cfg.loops[..] else { return };
    let header = cfg.blocks[only.header];
    let mut instructions = kernel.instructions().into_iter();
    if header.phis().into_iter().any(steps_by_the_grid)
        && !instructions.any(|i| i.is_volatile() || Primitive::called_by(i).is_some_and(meets))
    {
        Primitive::Barrier.call(&Builder::before(header.first_after_phis()), Type::void(), &[]);
    }
}

fn steps_by_the_grid(phi: Value) -> bool {
    phi.operands().into_iter().any(|next| {
        let terms = if next.is(Opcode::LLVMAdd) { next.operands() } else { Vec::new() };
        terms.contains(&phi) && terms.iter().any(|&step| involves_grid_size(step, MAX_DEPTH))
    })
}

fn involves_grid_size(value: Value, depth: u32) -> bool {
    Primitive::called_by(value) == Some(Primitive::GridSize(0))
        || depth > 0
            && (value.is_binary() || value.is_cast())
            && value.operands().into_iter().any(|operand| involves_grid_size(operand, depth - 1))
}
