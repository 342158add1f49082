//! Arranges a region's blocks as a tree, in which each is emitted within its dominator.
//!
//! A block with one way in is emitted on that edge. Any other follows the rest of its dominator's
//! subtree, or the whole loop if the dominator lies in a loop that it does not.

use crate::cpu::primitive::Primitive;
use crate::cpu::vector::analysis::{Analysis, Divergence};
use crate::ir::Value;

#[derive(Clone, Default)]
pub struct Node {
    /// Whether it is emitted on its only edge.
    pub is_nested: bool,
    /// The blocks that follow its terminator, in order.
    pub merges: Vec<usize>,
    /// For a loop's header, the blocks that follow the loop.
    pub after_loop: Vec<usize>,
    /// Whether it may be reached by only some of the lanes that ran its parent.
    pub is_partial: bool,
    /// Whether it is reached whenever its parent is.
    pub is_certain: bool,
    /// The instructions in its subtree.
    pub size: usize,
    /// Whether what runs under the same mask is faster when all lanes are known to be on.
    pub gains_from_full_mask: bool,
}

pub fn arrange(analysis: &Analysis) -> Vec<Node> {
    let Analysis { cfg, control, .. } = analysis;
    let mut nodes = vec![Node::default(); cfg.blocks.len()];
    for index in (0..nodes.len()).rev() {
        let body = cfg.blocks[index].instructions();
        let node = &mut nodes[index];
        node.size += body.len();
        node.gains_from_full_mask |= body.into_iter().any(|i| depends_on_mask(analysis, i));
        node.merges.reverse();
        node.after_loop.reverse();
        if index == 0 {
            break;
        }

        let dominator = cfg.dominator[index];
        let left_loop =
            cfg.loops_around(dominator).filter(|&l| !cfg.loops[l].contains(index)).last();
        let parent = left_loop.map_or(dominator, |l| cfg.loops[l].header);
        let entries = cfg.predecessors[index].iter().filter(|&&from| from < index).count();
        node.is_nested = entries == 1 && left_loop.is_none();
        node.is_partial = match node.is_nested {
            true => control.divergent_branch[dominator],
            false => control.split_by[index] >= Some(parent),
        };
        node.is_certain = !node.is_nested
            && Divergence::meeting_point(cfg, parent, left_loop.is_some()) == Some(index);

        let Node { is_nested, is_partial, size, gains_from_full_mask, .. } = *node;
        let heads_divergent_loop =
            cfg.loop_headed_by(index).is_some_and(|l| control.divergent_loop[l]);
        let parent = &mut nodes[parent];
        parent.size += size;
        parent.gains_from_full_mask |= gains_from_full_mask && !is_partial && !heads_divergent_loop;
        if left_loop.is_some() {
            parent.after_loop.push(index);
        } else if !is_nested {
            parent.merges.push(index);
        }
    }
    nodes
}

fn depends_on_mask(analysis: &Analysis, instruction: Value) -> bool {
    match instruction.memory_access() {
        Some((address, _)) => !analysis.shape(address).is_uniform(),
        None => matches!(
            Primitive::called_by(instruction),
            Some(Primitive::Ballot(_) | Primitive::Shuffle(_))
        ),
    }
}
