//! Lets the lanes of a loop that start at different places, and end at the same, come to have one counter.
//!
//! In `for (j = i + 1; j < n; j++)` each lane reads its own `a[j]`, and leaves at its own time. So each first runs the loop
//! until it has *caught up* with the lane that starts farthest ahead. From there they run a copy together, in which the counter
//! is uniform. That takes as many iterations as before, and is right whichever place they agree on.

use std::collections::HashMap;

use super::CANONICALISE;
use super::blocks::duplicate;
use super::counting::CountingLoop;
use crate::cpu::Unit;
use crate::cpu::primitive::Primitive;
use crate::cpu::vector::analysis::{Analysis, Scope, Shape, is_independent};
use crate::cpu::vector::tiles;
use crate::ir::{Builder, Function, Opcode, Value};

/// The most instructions that are copied, for all of a kernel's loops.
const MAX_SIZE: usize = 320;

/// Expects and keeps loop-closed form.
pub fn run(unit: &Unit, kernel: Function) {
    let mut room = MAX_SIZE;
    loop {
        let analysis = Analysis::new(kernel, Scope::Tile(tiles::TYPICAL), &Default::default());
        let size = |index| analysis.cfg.body(index).count();
        let mut loops = (0..analysis.cfg.loops.len()).filter(|&index| size(index) <= room);
        let Some((index, found)) = loops.find_map(|it| Some((it, gaining(it, &analysis)?))) else {
            return;
        };
        room -= size(index);
        split(found);
        unit.run_on(kernel, CANONICALISE);
    }
}

/// The loop with this index and the next value of its counter, if that steps by one from a start with a stride to a uniform end.
fn gaining(index: usize, analysis: &Analysis) -> Option<(CountingLoop, Value)> {
    let found = CountingLoop::of(&analysis.cfg, index).filter(CountingLoop::has_one_exit)?;
    // Any other counter, or variable that the lanes agree on, would lose its shape.
    let mut shaped = found.header.phis();
    shaped.retain(|&phi| analysis.shape(phi) != Shape::Varying || found.counts(phi));
    let [counter] = shaped[..] else { return None };
    let (start, next) = (found.start(counter), found.next(counter));

    let test = found.latch.condition().filter(|it| it.is(Opcode::LLVMICmp))?;
    let counts = |it: Value| {
        [counter, next].contains(&if it.is(Opcode::LLVMTrunc) { it.operand(0) } else { it })
    };
    let has_end =
        |side| counts(test.operand(side)) && analysis.shape(test.operand(1 - side)).is_uniform();
    let gains = found.counts(counter)
        && next.is(Opcode::LLVMAdd)
        && matches!(next.operand(1).as_int(), Some(1 | -1))
        && (32..=64).contains(&counter.ty().bits())
        && (has_end(0) || has_end(1))
        && analysis.plan(start).is_some_and(|plan| plan.strides[&start].abs() == 1)
        && analysis.cfg.body(index).all(is_independent);
    gains.then_some((found, next))
}

/// `next` is the counter's next value. Splitting a block may replace the phi itself.
fn split((found, next): (CountingLoop, Value)) {
    let header = found.header;
    let rest = header.split_before(header.first_after_phis());
    Builder::at_end(header).jump(rest);
    let copy = duplicate(&[&[header, rest], &found.blocks[1..]].concat(), HashMap::new());

    let (counter, b) = (next.operand(0), Builder::before(found.preheader.terminator()));
    // Inverting the bits reverses the order.
    let forwards = |value| if next.operand(1).as_int() == Some(1) { value } else { b.not(value) };
    let ahead =
        forwards(Primitive::Greatest.call(&b, counter.ty(), &[forwards(found.start(counter))]));
    header.terminator().erase();
    let b = Builder::at_end(header);
    b.branch(b.equal(counter, ahead), copy, rest);
    for (phi, twin) in header.phis().into_iter().zip(copy.phis()) {
        twin.add_incoming(if phi == counter { ahead } else { phi }, header);
    }
}
