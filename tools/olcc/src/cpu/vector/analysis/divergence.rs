//! Follows the lanes from a branch on which they disagree to where they are all together again.
//!
//! Blocks run in the order of [`Cfg`], each with the lanes that are waiting for it. Playing that
//! through for one branch shows the blocks that only some lanes reach, those where lanes arrive
//! from different sides, and the loops that some lanes leave before others.

use std::collections::BTreeMap;

use crate::ir::Cfg;

pub struct Divergence {
    /// For each node, whether the lanes may disagree on its branch.
    pub divergent_branch: Vec<bool>,
    /// For each loop, whether its lanes may run different numbers of iterations.
    pub divergent_loop: Vec<bool>,
    /// For each node, whether lanes may arrive by different edges or at different times.
    pub is_join: Vec<bool>,
    /// For each node, the last divergent branch that only some of the lanes go on to it from. Of a later loop, only the
    /// header says so.
    pub split_by: Vec<Option<usize>>,
}

/// Where lanes wait, in the order in which they get their turn.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct JoinPoint {
    node: usize,
    /// Set for the end of an iteration of this loop, which comes after its last node.
    repeats: Option<usize>,
}

const END: JoinPoint = JoinPoint { node: usize::MAX, repeats: None };

fn join_point_at(node: usize) -> JoinPoint {
    JoinPoint { node, repeats: None }
}

/// Where lanes go from `node`; from a loop that they enter there, to its exits.
fn next_join_points(cfg: &Cfg, node: usize, enters_loop: bool) -> Vec<JoinPoint> {
    let point = |&target: &usize| match cfg.loop_headed_by(target) {
        Some(l) if target <= node => JoinPoint { node: cfg.loops[l].last, repeats: Some(l) },
        _ => join_point_at(target),
    };
    let targets = match cfg.loop_headed_by(node) {
        Some(l) if enters_loop => &cfg.loops[l].exits,
        _ => &cfg.successors[node],
    };
    if targets.is_empty() { vec![END] } else { targets.iter().map(point).collect() }
}

impl Divergence {
    pub fn new(cfg: &Cfg) -> Self {
        let nodes = cfg.blocks.len();
        Self {
            divergent_branch: vec![false; nodes],
            divergent_loop: vec![false; cfg.loops.len()],
            is_join: vec![false; nodes],
            split_by: vec![None; nodes],
        }
    }

    /// Records that the branch of `origin` is divergent, and returns whether that is news.
    pub fn diverge_at(&mut self, cfg: &Cfg, origin: usize) -> bool {
        if std::mem::replace(&mut self.divergent_branch[origin], true) {
            return false;
        }
        // Lanes carry the label of the last point that all of them are known to have come through.
        let sides = next_join_points(cfg, origin, false);
        let mut waiting: BTreeMap<JoinPoint, JoinPoint> =
            sides.into_iter().map(|side| (side, side)).collect();
        while let Some((point, label)) = waiting.pop_first().filter(|_| !waiting.is_empty()) {
            if let Some(l) = point.repeats {
                self.divergent_loop[l] = true;
                for &exit in &cfg.loops[l].exits {
                    self.is_join[exit] = true;
                    waiting.insert(join_point_at(exit), join_point_at(exit));
                }
                continue;
            }
            self.split_by[point.node] = self.split_by[point.node].max(Some(origin));
            for next in next_join_points(cfg, point.node, true) {
                let known = waiting.entry(next).or_insert(label);
                if *known != label && next != END && next.repeats.is_none() {
                    self.is_join[next.node] = true;
                    *known = next;
                }
            }
        }
        true
    }

    /// Whether some lanes may come to `node` while others do not, or more often.
    pub fn is_split(&self, cfg: &Cfg, node: usize) -> bool {
        let splits =
            |l: usize| self.divergent_loop[l] || self.split_by[cfg.loops[l].header].is_some();
        self.split_by[node].is_some() || cfg.loops_around(node).any(splits)
    }

    /// Whether an edge from `node` may be taken by only some lanes. Any other is taken by all or none, and then no second
    /// edge into its target is.
    pub fn may_part_at(&self, cfg: &Cfg, node: usize) -> bool {
        self.divergent_branch[node] || self.is_split(cfg, node)
    }

    /// The first node that every lane at `origin` is sure to reach within the same iteration.
    /// With `enters_loop`, `origin` stands for the whole loop that it heads.
    pub fn meeting_point(cfg: &Cfg, origin: usize, enters_loop: bool) -> Option<usize> {
        let mut waiting =
            std::collections::BTreeSet::from_iter(next_join_points(cfg, origin, enters_loop));
        loop {
            let point =
                waiting.pop_first().filter(|point| point.repeats.is_none() && *point != END)?;
            if waiting.is_empty() {
                return Some(point.node);
            }
            if waiting.contains(&END) {
                return None;
            }
            waiting.extend(next_join_points(cfg, point.node, true));
        }
    }
}
