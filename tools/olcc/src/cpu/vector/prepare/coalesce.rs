//! Makes one slot of two, where a region only copies the first to the second.
//!
//! The sums of a loop with two barriers are one variable at the first and another at the second. Apart
//! they would take twice the cache, and be copied in every iteration.

use std::collections::HashMap;

use super::Prepared;
use super::regions::{Kept, drop_unchanged_slots};
use crate::cpu::vector::analysis::Shape;
use crate::cpu::vector::analysis::slots::KernelAnalysis;
use crate::cpu::vector::tiles;
use crate::ir::{Opcode, Value};

pub fn run(kernel: &mut Prepared, slots: Vec<Kept>) {
    let mut barriers: HashMap<_, _> = slots.into_iter().map(|it| (it.slot, it.barriers)).collect();
    barriers.retain(|slot, _| !kernel.settled.contains(slot));
    let is_copy = |store: &Value| {
        store.is(Opcode::LLVMStore)
            && store.operand(0).is(Opcode::LLVMLoad)
            && ends(*store).iter().all(|slot| barriers.contains_key(slot))
    };
    let copies: Vec<_> = kernel.instructions().filter(is_copy).collect();
    if copies.is_empty() {
        return;
    }
    // A slot with a better shape than the other's would lose it.
    let shapes = KernelAnalysis::new(kernel, tiles::TYPICAL).slots;
    for copy in copies {
        let [from, to] = ends(copy);
        let is_shared = |barrier: &usize| barriers[&to].contains(barrier);
        if shapes[&from] == Shape::Varying && !barriers[&from].iter().any(is_shared) {
            to.replace_uses(from);
            kernel.slots.retain(|&slot| slot != to);
            let more = barriers.remove(&to).unwrap_or_default();
            barriers.entry(from).or_default().extend(more);
        }
    }
    kernel.regions.iter().copied().for_each(drop_unchanged_slots);
}

fn ends(copy: Value) -> [Value; 2] {
    [copy.operand(0).operand(0), copy.operand(1)]
}
