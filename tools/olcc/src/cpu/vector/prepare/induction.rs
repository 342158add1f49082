//! Splits a counter that starts differently in each lane, but steps alike, into its start plus a
//! common distance.
//!
//! The loop then carries one scalar instead of a vector, and an address built from the counter
//! stays an expression that the emitter can look into.

use super::counting::{moved, step, step_operands};
use crate::cpu::vector::analysis::{Analysis, Scope, Shape};
use crate::cpu::vector::tiles;
use crate::ir::{Builder, Function, Type};

pub fn run(kernel: Function) {
    let analysis = Analysis::new(kernel, Scope::Tile(tiles::TYPICAL), &Default::default());
    let cfg = &analysis.cfg;
    let is_uniform = |value| analysis.shape(value).is_uniform();
    let mut rewrites = Vec::new();
    for found in &cfg.loops {
        for phi in cfg.blocks[found.header].phis() {
            let mut incoming = phi.incoming();
            incoming.sort_by_key(|&(_, from)| cfg.node(from));
            if let [(start, preheader), (next, latch)] = incoming[..]
                && analysis.shape(start) == Shape::Varying
                && step_operands(phi, next).is_some_and(|it| it.into_iter().all(is_uniform))
            {
                rewrites.push((phi, preheader, next, latch));
            }
        }
    }
    // An outer counter may be the start of an inner one, so each start is read only now.
    for (phi, preheader, next, latch) in rewrites {
        let (start, _) =
            *phi.incoming().iter().find(|(_, from)| *from == preheader).expect("it was found");
        let ty = if phi.ty().is_pointer() { Type::int(64) } else { phi.ty() };
        let distance = Builder::before(phi).phi(ty, &[(ty.zero(), preheader)]);
        let b = Builder::before(next);
        distance.add_incoming(b.add(distance, step(&b, phi, next)), latch);

        let b = Builder::before(phi.block().first_after_phis());
        phi.replace_and_erase(moved(&b, start, distance));
    }
}
