//! Splits a counter that starts differently in each lane, but steps alike, into its start plus a
//! common distance.
//!
//! The loop then carries one scalar instead of a vector, and an address built from the counter
//! stays an expression that the emitter can look into.

use crate::cpu::vector::analysis::{Analysis, Scope, Shape};
use crate::cpu::vector::tiles;
use crate::ir::{Builder, Function, Opcode, Type, Value};

pub fn run(kernel: Function) {
    let analysis = Analysis::new(kernel, Scope::Tile(tiles::TYPICAL), &Default::default());
    let cfg = &analysis.cfg;
    let mut rewrites = Vec::new();
    for found in &cfg.loops {
        for phi in cfg.blocks[found.header].phis() {
            let mut incoming = phi.incoming();
            incoming.sort_by_key(|&(_, from)| cfg.node(from));
            if let [(start, preheader), (next, latch)] = incoming[..]
                && analysis.shape(start) == Shape::Varying
                && steps_uniformly(phi, next, &analysis)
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
        let farther = if phi.ty().is_pointer() {
            let (offset, terms) = next.address_terms();
            let scaled = terms
                .iter()
                .map(|&(index, scale)| b.mul_constant(b.resize(index, ty, true), scale));
            scaled.fold(b.add_constant(distance, offset), |sum, term| b.add(sum, term))
        } else {
            let step = next.operand(usize::from(next.operand(0) == phi));
            b.binary(next.opcode().expect("it is a sum"), distance, step)
        };
        distance.add_incoming(farther, latch);

        let b = Builder::before(phi.block().first_after_phis());
        phi.replace_and_erase(match phi.ty().is_pointer() {
            true => b.index(Type::int(8), start, distance),
            false => b.add(start, distance),
        });
    }
}

fn steps_uniformly(phi: Value, next: Value, analysis: &Analysis) -> bool {
    let is_uniform = |value: Value| analysis.shape(value).is_uniform();
    match next.opcode() {
        _ if phi.ty().is_vector() => false,
        Some(Opcode::LLVMAdd) if next.operand(1) == phi => is_uniform(next.operand(0)),
        Some(Opcode::LLVMAdd | Opcode::LLVMSub | Opcode::LLVMGetElementPtr) => {
            next.operand(0) == phi && next.operands()[1..].iter().all(|&step| is_uniform(step))
        }
        _ => false,
    }
}
