//! Adds a barrier where the paths from many others join.
//!
//! Each region has its own copy of all that it can reach, so a row of barriers that may each be
//! skipped would make code quadratic in their number.

use std::collections::BTreeSet;

use crate::cpu::primitive::Primitive;
use crate::cpu::vector::analysis::{Analysis, Scope};
use crate::ir::{Builder, Cfg, Function, Type, Value};

/// The most regions that reach a block without going round a loop.
const MAX_COPIES: usize = 4;

pub fn run(kernel: Function) {
    let is_barrier = |i: &Value| Primitive::called_by(*i) == Some(Primitive::Barrier);
    if kernel.instructions().into_iter().filter(is_barrier).count() < MAX_COPIES {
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
    for node in crowded(cfg, &waits, is_for_all) {
        let b = Builder::before(cfg.blocks[node].first_after_phis());
        Primitive::Barrier.call(&b, Type::void(), &[]);
    }
}

/// The nodes at which to start another region, given those that `end` one and those that `may`.
pub fn crowded(cfg: &Cfg, ends: &[bool], may: impl Fn(usize) -> bool) -> Vec<usize> {
    // For the end of each node, the nodes in which the regions that reach it start.
    let (mut starts, mut crowded) = (Vec::<BTreeSet<usize>>::new(), Vec::new());
    for (node, &ends) in ends.iter().enumerate() {
        let earlier = cfg.predecessors[node].iter().filter(|&&from| from < node);
        let reaching: BTreeSet<_> = earlier.flat_map(|&from| &starts[from]).copied().collect();
        let is_crowded = reaching.len() > MAX_COPIES && !ends && may(node);
        crowded.extend(is_crowded.then_some(node));
        starts.push(if node == 0 || ends || is_crowded { [node].into() } else { reaching });
    }
    crowded
}
