//! Dominators and loops, which LLVM's C API does not offer.

use std::collections::{HashMap, HashSet};

use super::{Block, Function, Value};

/// A natural loop: the nodes `header..=last`.
#[derive(Clone, Debug)]
pub struct Loop {
    pub header: usize,
    pub last: usize,
    pub parent: Option<usize>,
    /// The nodes outside the loop that it branches to.
    pub exits: Vec<usize>,
}

impl Loop {
    pub fn contains(&self, node: usize) -> bool {
        (self.header..=self.last).contains(&node)
    }
}

/// The reachable blocks of a reducible function, numbered so that only a loop's back edges lead
/// to a lower number and each loop is a contiguous range.
pub struct Cfg {
    pub blocks: Vec<Block>,
    pub successors: Vec<Vec<usize>>,
    pub predecessors: Vec<Vec<usize>>,
    /// Each node's immediate dominator; the entry's is itself.
    pub dominator: Vec<usize>,
    /// Outer loops come before those inside them.
    pub loops: Vec<Loop>,
    /// The innermost loop around each node.
    pub loop_of: Vec<Option<usize>>,
    nodes: HashMap<Block, usize>,
}

impl Cfg {
    pub fn new(function: Function) -> Self {
        let mut cfg = Self::in_order(reverse_postorder(function.entry()));
        // Sorting by the chain of enclosing headers pulls each loop together at its header.
        let mut keys = cfg.enclosing_headers();
        keys.iter_mut().enumerate().for_each(|(node, key)| key.push(node));
        keys.sort();
        cfg = Self::in_order(keys.iter().map(|key| cfg.blocks[key[key.len() - 1]]).collect());
        cfg.find_loops();
        cfg
    }

    /// The number of `block`, unless it is unreachable.
    pub fn node(&self, block: Block) -> Option<usize> {
        self.nodes.get(&block).copied()
    }

    /// The loop that `node` is the header of.
    pub fn loop_headed_by(&self, node: usize) -> Option<usize> {
        self.loop_of[node].filter(|&index| self.loops[index].header == node)
    }

    /// The loops around `node`, the innermost first.
    pub fn loops_around(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.loop_of[node], |&index| self.loops[index].parent)
    }

    /// The instructions of the loop with this index.
    pub fn body(&self, index: usize) -> impl Iterator<Item = Value> {
        let found = &self.loops[index];
        self.blocks[found.header..=found.last].iter().flat_map(|block| block.instructions())
    }

    /// The nodes from which that loop goes back to its header.
    pub fn latches(&self, index: usize) -> impl Iterator<Item = usize> {
        let header = self.loops[index].header;
        self.predecessors[header].iter().copied().filter(move |&from| from >= header)
    }

    /// Whether that loop cannot go round without running `instruction`, which is in it.
    pub fn runs_each_time(&self, index: usize, instruction: Value) -> bool {
        let Some(node) = self.node(instruction.block()) else { return false };
        self.latches(index).all(|latch| {
            let above = |&it: &usize| (it > node).then(|| self.dominator[it]);
            std::iter::successors(Some(latch), above).last() == Some(node)
        })
    }

    fn in_order(blocks: Vec<Block>) -> Self {
        let nodes: HashMap<_, _> = blocks.iter().copied().zip(0..).collect();
        let successors: Vec<Vec<usize>> = blocks
            .iter()
            .map(|block| block.successors().iter().map(|s| nodes[s]).collect())
            .collect();
        let mut predecessors = vec![Vec::new(); blocks.len()];
        for (node, targets) in successors.iter().enumerate() {
            targets.iter().for_each(|&target| predecessors[target].push(node));
        }
        // In a reducible graph the forward edges alone decide dominance, so one sweep is enough.
        let mut dominator = vec![0; blocks.len()];
        for node in 1..blocks.len() {
            let forward = predecessors[node].iter().copied().filter(|&from| from < node);
            let common = forward.reduce(|mut a, mut b| {
                while a != b {
                    if a > b { a = dominator[a] } else { b = dominator[b] }
                }
                a
            });
            dominator[node] = common.expect("a reachable block has a forward edge");
        }
        let loop_of = vec![None; blocks.len()];
        Self { blocks, successors, predecessors, dominator, loops: Vec::new(), loop_of, nodes }
    }

    /// For each node the headers of the loops around it, the outermost first.
    fn enclosing_headers(&self) -> Vec<Vec<usize>> {
        let mut headers = vec![Vec::new(); self.blocks.len()];
        for header in 0..self.blocks.len() {
            let mut work = self.predecessors[header].clone();
            while let Some(node) = work.pop() {
                if node >= header && headers[node].last() != Some(&header) {
                    headers[node].push(header);
                    work.extend(&self.predecessors[node]);
                }
            }
        }
        headers
    }

    fn find_loops(&mut self) {
        for (node, headers) in self.enclosing_headers().into_iter().enumerate() {
            let Some(&innermost) = headers.last() else { continue };
            if innermost == node {
                let parent = headers.iter().rev().nth(1).and_then(|&outer| self.loop_of[outer]);
                self.loop_of[node] = Some(self.loops.len());
                self.loops.push(Loop { header: node, last: node, parent, exits: Vec::new() });
            }
            self.loop_of[node] = self.loop_of[innermost];
            for index in self.loops_around(node).collect::<Vec<_>>() {
                self.loops[index].last = node;
            }
        }
        for found in &mut self.loops {
            let targets = self.successors[found.header..=found.last].iter().flatten().copied();
            found.exits = targets.filter(|&target| !found.contains(target)).collect();
            found.exits.sort_unstable();
            found.exits.dedup();
        }
    }
}

fn reverse_postorder(entry: Block) -> Vec<Block> {
    let (mut order, mut seen) = (Vec::new(), HashSet::from([entry]));
    let mut path = vec![(entry, entry.successors())];
    while let Some((block, successors)) = path.last_mut() {
        match successors.pop() {
            Some(next) if seen.insert(next) => path.push((next, next.successors())),
            Some(_) => {}
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}
