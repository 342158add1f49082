//! Splits a loop with more independent sums than there are registers into several loops.
//!
//! A thread that keeps a block of a matrix product in variables would otherwise load and store
//! some of them in each iteration. Reading the loop's inputs once more costs much less.

use std::collections::{HashMap, HashSet};

use crate::cpu::vector::analysis::Analysis;
use crate::ir::{Block, Builder, Opcode, Value};

/// How many times the original's work all the loops together may do.
const MAX_GROWTH: usize = 2;

/// Splits the loop that is `block` if it has more sums than `registers` can hold, and says whether
/// it did. Expects loop-closed form, and leaves dead code behind.
pub fn run(block: Block, analysis: &Analysis, registers: usize) -> bool {
    let is_vector = |value: &&Value| analysis.shape(**value).stride().is_none();
    let carried = |part: &HashSet<Value>| {
        block.phis().iter().filter(is_vector).filter(|phi| part.contains(phi)).count()
    };
    let body = block.instructions();
    let whole = body.iter().copied().collect();
    if carried(&whole) <= registers * 3 / 4 || body.iter().any(|&i| analysis.is_scattered(i)) {
        return false;
    }
    let exit = block.successors().into_iter().find(|&next| next != block);
    let outputs = exit.map(Block::phis).unwrap_or_default();
    // Neighbours in the body tend to share their inputs.
    let results: Vec<_> = (body.iter().filter(is_vector).copied())
        .filter(|&value| outputs.iter().any(|phi| phi.operand(0) == value))
        .collect();
    let shares: Vec<_> = results.chunks(registers / 2).collect();
    let parts: Vec<_> = shares.iter().map(|share| needed_for(share, block)).collect();
    let work = |part: &HashSet<Value>| part.iter().filter(|i| !i.is_free()).count();
    if shares.len() < 2
        || parts.iter().any(|part| carried(part) > registers * 3 / 4)
        || parts.iter().map(work).sum::<usize>() > MAX_GROWTH * work(&whole)
    {
        return false;
    }
    for (share, part) in shares.iter().zip(&parts).take(shares.len() - 1) {
        let copies = copy_before(block, part);
        for phi in outputs.iter().filter(|phi| share.contains(&phi.operand(0))) {
            phi.set_operand(0, copies[&phi.operand(0)]);
        }
    }
    true
}

/// The instructions of `block` that `results` and its branch depend on.
fn needed_for(results: &[Value], block: Block) -> HashSet<Value> {
    let (mut needed, mut work) = (HashSet::new(), [results, &[block.terminator()]].concat());
    while let Some(value) = work.pop() {
        if value.opcode().is_some() && value.block() == block && needed.insert(value) {
            work.extend(value.operands());
        }
    }
    needed
}

/// Puts a loop of the instructions in `part` into the preheader of `block`.
fn copy_before(block: Block, part: &HashSet<Value>) -> HashMap<Value, Value> {
    let phis: Vec<_> = block.phis().into_iter().filter(|phi| part.contains(phi)).collect();
    let incoming = |phi: Value, repeats: bool| {
        let found = phi.incoming().into_iter().find(|&(_, from)| (from == block) == repeats);
        found.expect("a loop has a preheader and a latch")
    };
    let (_, preheader) = incoming(block.phis()[0], false);
    let (rest, b) = (preheader.split_before(preheader.terminator()), Builder::at_end(preheader));
    let copy = b.new_block();
    b.jump(copy);
    b.move_to(copy);

    let target =
        |next: Block| (next.as_value(), if next == block { copy } else { rest }.as_value());
    let mut copies: HashMap<_, _> = block.successors().into_iter().map(target).collect();
    for instruction in block.instructions().into_iter().filter(|i| part.contains(i)) {
        let made = if instruction.is(Opcode::LLVMPHI) {
            b.phi(instruction.ty(), &[(incoming(instruction, false).0, preheader)])
        } else {
            let operands =
                instruction.operands().into_iter().map(|v| *copies.get(&v).unwrap_or(&v));
            b.copy(instruction, &operands.collect::<Vec<_>>())
        };
        copies.insert(instruction, made);
    }
    for phi in phis {
        let (next, _) = incoming(phi, true);
        copies[&phi].add_incoming(*copies.get(&next).unwrap_or(&next), copy);
    }
    copies
}
