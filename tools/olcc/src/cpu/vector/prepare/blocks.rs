//! Copies some blocks of a function, which LLVM's C API does not offer.

use std::collections::HashMap;

use indexmap::IndexSet;

use crate::ir::{Block, Builder, Opcode, Value};

/// Gives `tail` a phi for each value of `blocks` that is used from there on.
pub fn pass_through_phis(blocks: &[Block], latch: Block, tail: Block) {
    for value in blocks.iter().flat_map(|block| block.instructions()) {
        let mut phi = None;
        for user in value.users() {
            for index in (0..user.operands().len()).filter(|&it| user.operand(it) == value) {
                let place =
                    if user.is(Opcode::LLVMPHI) { user.incoming()[index].1 } else { user.block() };
                if !blocks.contains(&place) {
                    let b = Builder::before(tail.first_after_phis());
                    user.set_operand(
                        index,
                        *phi.get_or_insert_with(|| b.phi(value.ty(), &[(value, latch)])),
                    );
                }
            }
        }
    }
}

/// Copies `blocks`, but for the instructions that are in `copies` already, and returns the first. Only phis may
/// use their values elsewhere.
pub fn duplicate(blocks: &[Block], mut copies: HashMap<Value, Value>) -> Block {
    let twins: HashMap<_, _> =
        blocks.iter().map(|&it| (it, it.function().append_block())).collect();
    copies.extend(twins.iter().map(|(block, twin)| (block.as_value(), twin.as_value())));
    let copy_of = |copies: &HashMap<_, _>, value| copies.get(&value).copied().unwrap_or(value);
    let mut phis = Vec::new();
    for block in blocks {
        let b = Builder::at_end(twins[block]);
        for instruction in block.instructions() {
            if instruction.is(Opcode::LLVMPHI) {
                copies.insert(instruction, b.phi(instruction.ty(), &[]));
                phis.push(instruction);
            } else if !copies.contains_key(&instruction) {
                let operands = instruction.operands().into_iter().map(|it| copy_of(&copies, it));
                copies.insert(instruction, b.copy(instruction, &Vec::from_iter(operands)));
            }
        }
    }
    let exits = blocks.iter().flat_map(|it| it.successors()).filter(|it| !twins.contains_key(it));
    for phi in phis.into_iter().chain(IndexSet::<Value>::from_iter(exits.flat_map(Block::phis))) {
        for (value, from) in phi.incoming().into_iter().filter(|it| twins.contains_key(&it.1)) {
            copy_of(&copies, phi).add_incoming(copy_of(&copies, value), twins[&from]);
        }
    }
    twins[&blocks[0]]
}
