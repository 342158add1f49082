//! Turns short divergent branches into selections, and joins the blocks that are left in a row.
//!
//! Vector code would run both sides anyway. Without the branch there is no mask to test, and the
//! schedule and the code generator see longer blocks.

use crate::cpu::vector::analysis::{Analysis, Scope};
use crate::cpu::vector::tiles;
use crate::ir::{Block, Builder, Function, Opcode, Value};

/// The most instructions that the sides of a branch may have. A division or a root counts as several.
const MAX_COST: usize = 24;
const COST_OF_DIVISION: usize = 12;

/// Expects loop-closed form, and leaves unreachable blocks behind.
pub fn run(kernel: Function) {
    let analysis = Analysis::new(kernel, Scope::Tile(tiles::TYPICAL), &Default::default());
    let blocks = analysis.cfg.blocks.iter().zip(&analysis.control.divergent_branch);
    // Inner branches come first, so that an outer one finds its sides free of them.
    blocks.rev().filter(|(_, diverges)| **diverges).for_each(|(&head, _)| _ = flatten(head));
    for &head in &analysis.cfg.blocks {
        while let Some(tail) =
            sole_successor(head).filter(|&it| is_private(it) && it.phis().is_empty())
        {
            head.terminator().erase();
            tail.as_value().replace_uses(head.as_value());
            let b = Builder::at_end(head);
            tail.instructions().into_iter().for_each(|instruction| b.adopt(instruction));
            Builder::at_end(tail).unreachable();
        }
    }
}

fn sole_successor(block: Block) -> Option<Block> {
    <[Block; 1]>::try_from(block.successors()).ok().map(|[only]| only)
}

/// Whether there is only one way into `block`.
fn is_private(block: Block) -> bool {
    block.as_value().users().len() == 1
}

/// One side of a branch, as far as it is only arithmetic.
struct Side {
    blocks: Vec<Block>,
    /// Where it leads, and from which block.
    end: Block,
    last: Block,
    cost: usize,
}

impl Side {
    fn new(head: Block, first: Block) -> Self {
        let mut side = Self { blocks: Vec::new(), end: first, last: head, cost: 0 };
        while let Some(next) =
            sole_successor(side.end).filter(|_| is_private(side.end) && side.cost <= MAX_COST)
        {
            let costs = body(side.end).into_iter().map(cost);
            side.cost += costs.sum::<Option<usize>>().unwrap_or(MAX_COST + 1);
            side.blocks.push(side.end);
            (side.last, side.end) = (side.end, next);
        }
        side
    }
}

fn body(block: Block) -> Vec<Value> {
    let mut body = block.instructions();
    body.pop();
    body
}

fn cost(instruction: Value) -> Option<usize> {
    let is_root = instruction.intrinsic().as_deref() == Some("sqrt");
    match instruction.opcode().filter(|_| instruction.is_arithmetic())? {
        Opcode::LLVMFRem => None,
        opcode if opcode == Opcode::LLVMFDiv || is_root => Some(COST_OF_DIVISION),
        _ => Some(usize::from(!instruction.is_free())),
    }
}

fn flatten(head: Block) -> Option<()> {
    let (condition, firsts) = (head.condition()?, <[Block; 2]>::try_from(head.successors()).ok()?);
    let sides = firsts.map(|first| Side::new(head, first));
    let ([yes, no], join) = (&sides, sides[0].end);
    if no.end != join || yes.last == no.last || yes.cost + no.cost > MAX_COST {
        return None;
    }
    head.terminator().erase();
    let b = Builder::at_end(head);
    for &block in sides.iter().flat_map(|side| &side.blocks) {
        body(block).into_iter().for_each(|instruction| b.adopt(instruction));
        block.terminator().erase();
        Builder::at_end(block).unreachable();
    }
    for phi in join.phis() {
        let mut incoming = phi.incoming();
        let from = |side: &Side| incoming.iter().find(|it| it.1 == side.last).map(|it| it.0);
        let chosen = match [from(yes)?, from(no)?] {
            [value, other] if value == other => value,
            [if_true, if_false] => b.select(condition, if_true, if_false),
        };
        incoming.retain(|(_, block)| ![yes.last, no.last].contains(block));
        incoming.push((chosen, head));
        phi.replace_and_erase(match incoming[..] {
            [(only, _)] => only,
            _ => Builder::before(phi).phi(phi.ty(), &incoming),
        });
    }
    b.jump(join);
    Some(())
}
