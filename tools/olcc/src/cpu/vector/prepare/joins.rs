//! Adds barriers that keep regions small.
//!
//! Each region has its own copy of all that it can reach, so a row of barriers that may each be
//! skipped would make code quadratic in their number. And LLVM takes time quadratic in the number of
//! a region's branches.

use std::collections::BTreeSet;

use super::fission::holds_staged_values;
use crate::cpu::primitive::Primitive;
use crate::cpu::vector::analysis::{Analysis, Scope};
use crate::ir::{Builder, Cfg, Function, Opcode, Type, Value};

/// The most regions that reach a block without going round a loop.
const MAX_COPIES: usize = 4;
/// A longer block, such as the one that stores a tile of sums, is in one region only. In a loop, where the
/// barrier costs more, it has to be four times as long.
const MAX_COPIED: usize = 128;
/// About the most blocks of a region.
const MAX_BLOCKS: usize = 96;

pub fn run(kernel: Function) {
    let is_barrier = |i: &Value| Primitive::Barrier.is_called_by(*i);
    if !kernel.instructions().iter().any(is_barrier) && kernel.blocks().len() < 2 * MAX_BLOCKS {
        return;
    }
    let analysis = Analysis::new(kernel, Scope::Group, &Default::default());
    // Where the whole group arrives together, one more barrier changes nothing.
    let (cfg, is_for_all) = (&analysis.cfg, |node| analysis.is_for_all(node));
    let waits: Vec<_> =
        cfg.blocks.iter().map(|b| b.instructions().iter().any(is_barrier)).collect();
    if (0..waits.len()).any(|node| waits[node] && !is_for_all(node)) {
        return;
    }
    let meets = |p: Primitive| p == Primitive::Barrier || p.is_lane_operation();
    let are_independent = !analysis.instructions().filter_map(Primitive::called_by).any(meets);
    let (leads, is_staged) = (leaders(cfg), holds_staged_values(cfg));
    let may_wait =
        |node: usize| !is_staged[node] && (is_for_all(node) || are_independent && leads[node]);
    let is_long = |node: usize| {
        let top = cfg.blocks[node].instructions().into_iter().take_while(|it| !is_barrier(it));
        let longest = if cfg.loop_of[node].is_some() { 4 * MAX_COPIED } else { MAX_COPIED };
        top.filter(|it| !it.is(Opcode::LLVMPHI)).count() > longest
    };
    let mut nodes = BTreeSet::from_iter(crowded(cfg, &waits, is_for_all, is_long));
    let mut last = 0;
    for (node, &waits) in waits.iter().enumerate() {
        if node >= last + MAX_BLOCKS && !waits && may_wait(node) {
            nodes.insert(node);
        }
        if waits || nodes.contains(&node) {
            last = node;
        }
    }
    for node in nodes {
        let b = Builder::before(cfg.blocks[node].first_after_phis());
        Primitive::Barrier.call(&b, Type::void(), &[]);
    }
}

/// For each node, whether every thread that gets as far passes it once, or has only its return left.
fn leaders(cfg: &Cfg) -> Vec<bool> {
    let does_work = |&node: &usize| {
        !cfg.successors[node].is_empty() || cfg.blocks[node].instructions().len() > 1
    };
    let mut farthest = 0;
    let leads = |node: usize| {
        let is_skipped = farthest > node;
        farthest =
            cfg.successors[node].iter().copied().filter(does_work).fold(farthest, usize::max);
        !is_skipped && cfg.loop_of[node].is_none()
    };
    (0..cfg.blocks.len()).map(leads).collect()
}

/// The nodes at which to start another region, given those that `end` one, those that `may`, and those that
/// are too long to copy.
pub fn crowded(
    cfg: &Cfg,
    ends: &[bool],
    may: impl Fn(usize) -> bool,
    is_long: impl Fn(usize) -> bool,
) -> Vec<usize> {
    // For the end of each node, the nodes in which the regions that reach it start.
    let (mut starts, mut crowded) = (Vec::<BTreeSet<usize>>::new(), Vec::new());
    let is_staged = holds_staged_values(cfg);
    for node in 0..ends.len() {
        let earlier = cfg.predecessors[node].iter().filter(|&&from| from < node);
        let reaching: BTreeSet<_> = earlier.flat_map(|&from| &starts[from]).copied().collect();
        // A region that starts within a loop has the top of that loop too.
        let found = cfg.loop_headed_by(node).map(|index| &cfg.loops[index]);
        let restarts = found.is_some_and(|it| ends[it.header..=it.last].contains(&true));
        let is_crowded = reaching.len() > MAX_COPIES && !ends[node]
            || is_long(node) && (reaching.len() > 1 || restarts);
        let is_crowded = is_crowded && !is_staged[node] && may(node);
        crowded.extend(is_crowded.then_some(node));
        starts.push(if node == 0 || ends[node] || is_crowded { [node].into() } else { reaching });
    }
    crowded
}
