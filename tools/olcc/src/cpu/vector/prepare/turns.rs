//! Makes a group's tiles take turns at each iteration of a loop that deals an array out among threads.
//!
//! In `for (i = id; i < n; i += threads)` a tile on its own would touch a line or two and jump, again and again. With a
//! barrier in the loop the group reads its part in one stream, which the processor fetches ahead. That changes
//! no result if nothing else makes the threads meet.

use crate::cpu::primitive::Primitive;
use crate::cpu::vector::analysis::{Analysis, MAX_RECORD_BYTES, Scope, is_independent, is_local};
use crate::cpu::vector::tiles;
use crate::ir::{Builder, Function, Type, Value};

/// With more to do in an iteration, memory keeps up anyway.
const MAX_INSTRUCTIONS: usize = 400;

pub fn run(kernel: Function) {
    let analysis = Analysis::new(kernel, Scope::Tile(tiles::TYPICAL), &Default::default());
    let cfg = &analysis.cfg;
    let [only] = &cfg.loops[..] else { return };
    let header = cfg.blocks[only.header];
    let deals = |&phi: &Value| analysis.shape(phi).stride().is_some_and(|stride| stride != 0);
    let streams = |access: Value| {
        access.memory_access().is_some_and(|(address, _)| {
            let stride = analysis.plan(address).map(|plan| plan.strides[&address]);
            !is_local(address)
                && stride.is_some_and(|stride| (1..=MAX_RECORD_BYTES).contains(&stride))
                && analysis.growth(address, 0).is_some()
        })
    };
    if header.phis().iter().any(deals)
        && cfg.body(0).count() <= MAX_INSTRUCTIONS
        && cfg.body(0).any(streams)
        && analysis.instructions().all(is_independent)
    {
        Primitive::Barrier.call(&Builder::before(header.first_after_phis()), Type::void(), &[]);
    }
}
