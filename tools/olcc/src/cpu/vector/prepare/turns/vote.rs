//! Makes all the threads of a group go round a loop equally often, so that it may have a barrier.
//!
//! The loop moves in front of the branches that lead to it. Threads that would not have entered it, or would have left,
//! are *idle*: they pass over its body. A vote ends it once all are.

use std::collections::HashMap;

use super::counter_and_bound;
use crate::cpu::primitive::Primitive;
use crate::cpu::vector::analysis::Analysis;
use crate::cpu::vector::prepare::counting::{CountingLoop, leads_to, redirect};
use crate::cpu::vector::prepare::stops;
use crate::cpu::vector::tiles;
use crate::ir::{Block, Builder, Function, Opcode, Type, Value};

/// The blocks from one that the whole group passes to a loop's preheader. No other way leads there, and this one has
/// nothing but arithmetic and branches.
pub struct Way(Vec<Block>);

impl Way {
    /// To the loop with this index, if that can move.
    pub fn to(index: usize, kernel: Function, group: &Analysis) -> Option<Self> {
        let cfg = &group.cfg;
        let mut nodes = vec![cfg.dominator[cfg.loops[index].header]];
        while !group.is_for_all(nodes[0]) {
            let [from] = cfg.predecessors[nodes[0]][..] else { return None };
            let is_movable = |it: &Value| it.is(Opcode::LLVMBr) || it.is_arithmetic();
            let is_clear = cfg.blocks[nodes[0]].instructions().iter().all(is_movable)
                && cfg.blocks[from].terminator().is(Opcode::LLVMBr)
                && cfg.loop_of[from].is_none();
            nodes.insert(0, is_clear.then_some(from)?);
        }
        let found = CountingLoop::of(cfg, index).filter(CountingLoop::has_one_exit)?;
        let (counter, bound) = counter_and_bound(&found)?;
        // All threads have to agree on whether there is a vote.
        let agree = |it: Value| !found.contains(it) && group.shape(it).is_uniform();
        let is_possible = agree(bound)
            && found.next(counter).operands().into_iter().all(|it| it == counter || agree(it))
            && allows_barrier(kernel, group);
        is_possible.then(|| Self(nodes.into_iter().map(|node| cfg.blocks[node]).collect()))
    }

    /// Moves its arithmetic to its first block, and leaves that unfinished. Returns whether a thread takes it, and the
    /// block that now has its first branch.
    fn clear(&self) -> (Value, Block) {
        let (first, mut takes) = (self.0[0], Value::bool(true));
        let b = Builder::before(first.terminator());
        for pair in self.0.windows(2) {
            let mut arithmetic = pair[1].instructions();
            arithmetic.pop();
            arithmetic.into_iter().for_each(|it| b.adopt(it));
            takes = b.select(takes, leads_to(&b, pair[0], pair[1]), Value::bool(false));
        }
        (takes, first.split_before(first.terminator()))
    }

    /// Expects loop-closed form. Unless the loop `is_long`, its first iteration is its last, and there is no vote.
    pub fn go_round_together(self, old: &CountingLoop, is_long: Value) {
        let (before, (takes, after)) = (self.0[0], self.clear());
        let preheader = if old.preheader == before { after } else { old.preheader };
        let old = CountingLoop { preheader, ..old.clone() };
        let [top, bottom, poll] = [(); 3].map(|()| before.function().append_block());
        Builder::at_end(before).jump(top);

        // Each variable has a phi at the top, and one at the bottom that is its new value or, if idle, its old.
        let (b, end) = (Builder::at_end(top), Builder::at_end(bottom));
        let mut steps = Vec::new();
        let mut carry = |start: Value, next: Value| {
            let phi = b.phi(start.ty(), &[(start, before)]);
            let later = end.phi(next.ty(), &[(next, old.latch), (phi, top)]);
            steps.push((phi, later));
            (phi, later)
        };
        let (is_busy, stays_busy) = carry(takes, old.repeats());
        let (counters, variables): (Vec<_>, Vec<_>) =
            old.header.phis().into_iter().partition(|&it| old.counts(it));
        let (mut results, mut replacements) = (HashMap::new(), Vec::new());
        for phi in variables {
            let (new, later) = carry(old.start(phi), old.next(phi));
            results.insert(old.next(phi), later);
            replacements.push((phi, new));
        }
        for phi in old.exit.phis() {
            let result = phi.operand(0);
            let later =
                results.entry(result).or_insert_with(|| carry(result.ty().undefined(), result).1);
            replacements.push((phi, *later));
        }
        // Idle threads count too, so that a counter keeps its shape.
        for phi in counters {
            let (new, next) = (b.phi(phi.ty(), &[(old.start(phi), before)]), old.next(phi));
            steps.push((new, end.copy(next, &next.operands())));
            replacements.push((phi, new));
        }
        let round = b.phi(Type::int(64), &[(Value::i64(1), before)]);
        steps.push((round, end.add_constant(round, 1)));

        b.branch(is_busy, old.header, bottom);
        end.branch(is_long, poll, after);
        end.move_to(poll);
        end.branch(is_any_busy(&end, stays_busy, round), top, after);
        steps.into_iter().for_each(|(phi, later)| phi.add_incoming(later, end.block()));
        replacements.into_iter().for_each(|(old, new)| old.replace_and_erase(new));
        old.latch.terminator().erase();
        Builder::at_end(old.latch).jump(bottom);
        redirect(preheader, old.header, old.exit);
    }
}

/// Whether one more barrier, where the whole group passes, neither pairs up with another nor keeps a thread from what others
/// are waiting for.
fn allows_barrier(kernel: Function, group: &Analysis) -> bool {
    let is_fine = |instruction: Value| match Primitive::called_by(instruction) {
        Some(Primitive::Barrier) => {
            group.cfg.node(instruction.block()).is_some_and(|it| group.is_for_all(it))
        }
        Some(Primitive::Yield | Primitive::YieldGroup) => false,
        _ => !instruction.is_real_call(),
    };
    group.instructions().all(is_fine) && stops::find_partings(kernel, tiles::FLAT_WARP).is_empty()
}

/// Emits the barrier, and the vote across it.
///
/// A tile may vote for the next round before another has read this one's result, so that counts too. An earlier group's last
/// vote at worst adds a round or two in which all are idle.
fn is_any_busy(b: &Builder, is_busy: Value, round: Value) -> Value {
    let place = Primitive::Vote.call(b, Type::pointer(), &[]);
    b.when(is_busy, || _ = b.store(round, place));
    Primitive::Barrier.call(b, Type::void(), &[]);
    b.below(b.sub(b.load(round.ty(), place), round), Value::i64(2))
}
