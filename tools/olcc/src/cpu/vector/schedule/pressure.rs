//! Orders straight-line code so that few vectors are alive at a time.
//!
//! An unrolled matrix product adds one term to each of its sums, then the next term. With more sums than
//! registers, each term would cost a load and a store. So a block of sums gets all its terms in turn.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::{Region, Step};
use crate::cpu::vector::analysis::blocks;
use crate::ir::{Opcode, Value};

/// Results that have more than this many times the code in common are left as they are.
const MAX_OVERLAP: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Arithmetic,
    /// May move down, as far as the next effect.
    Load,
    /// Comes as late as it can.
    SlotLoad,
    /// Comes as soon as it can.
    SlotStore,
    Effect,
}

struct Graph {
    kinds: Vec<Kind>,
    /// For each step, the operands that other steps define, with those steps.
    needs: Vec<Vec<(Value, usize)>>,
    users: Vec<Vec<usize>>,
    is_placed: Vec<bool>,
    order: Vec<usize>,
}

pub(super) fn reorder(region: Region, steps: Vec<Step>) -> Vec<Step> {
    let mut graph = Graph::new(region, &steps);
    let is_varying = |index: usize| region.analysis.shape(steps[index].instructions()[0]).stride().is_none();
    let effects = (0..steps.len()).filter(|&index| graph.kinds[index] == Kind::Effect);
    let mut start = 0;
    for end in Vec::from_iter(effects.chain([steps.len()])) {
        let results = (start..end).filter(|&index| graph.is_result(index, end) && is_varying(index));
        graph.place_in_blocks(results.collect(), start..end, region.capacity);
        for index in start..steps.len().min(end + 1) {
            if graph.kinds[index] != Kind::SlotLoad {
                graph.place(&[index]);
            }
        }
        start = end + 1;
    }
    graph.place(&Vec::from_iter(0..steps.len()));
    graph.order.into_iter().map(|index| steps[index].clone()).collect()
}

impl Graph {
    fn new(region: Region, steps: &[Step]) -> Self {
        let (mut kinds, mut needs) = (Vec::new(), Vec::new());
        let mut users = vec![Vec::new(); steps.len()];
        // A slot stands for its load, which a store of it then needs.
        let mut definitions = HashMap::<Value, usize>::new();
        for (index, step) in steps.iter().enumerate() {
            let instructions = step.instructions();
            let (first, is_load) = (instructions[0], instructions[0].is(Opcode::LLVMLoad));
            let slot = region.slot(first).filter(|slot| region.slots[slot].stride().is_none());
            kinds.push(match slot {
                Some(_) if is_load => Kind::SlotLoad,
                Some(_) => Kind::SlotStore,
                None if !first.only_reads() => Kind::Effect,
                None if is_load => Kind::Load,
                None => Kind::Arithmetic,
            });
            let operands = step.operands().into_iter();
            needs.push(Vec::from_iter(operands.filter_map(|it| Some((it, *definitions.get(&it)?)))));
            needs[index].iter().for_each(|&(_, needed): &(_, usize)| users[needed].push(index));
            definitions.extend(instructions.into_iter().chain(slot).map(|it| (it, index)));
        }
        Self { kinds, needs, users, is_placed: vec![false; steps.len()], order: Vec::new() }
    }

    /// Whether no arithmetic before `end` goes on with this step's value.
    fn is_result(&self, index: usize, end: usize) -> bool {
        let is_later = |&user: &usize| user >= end || self.kinds[user] == Kind::SlotStore;
        self.kinds[index] == Kind::Arithmetic && self.users[index].iter().all(is_later)
    }

    /// The steps that `wanted` need, and that have no place yet, in their own order.
    fn cone(&self, wanted: &[usize]) -> Vec<usize> {
        let (mut cone, mut work) = (HashSet::new(), wanted.to_vec());
        while let Some(index) = work.pop() {
            if !self.is_placed[index] && cone.insert(index) {
                work.extend(self.needs[index].iter().map(|&(_, needed)| needed));
            }
        }
        let mut cone = Vec::from_iter(cone);
        cone.sort_unstable();
        cone
    }

    fn place(&mut self, wanted: &[usize]) {
        for index in self.cone(wanted) {
            if std::mem::replace(&mut self.is_placed[index], true) {
                continue;
            }
            self.order.push(index);
            for store in self.users[index].clone() {
                if self.kinds[store] == Kind::SlotStore && self.kinds[index] != Kind::SlotLoad {
                    self.place(&[store]);
                }
            }
        }
    }

    fn place_in_blocks(&mut self, results: Vec<usize>, stretch: Range<usize>, capacity: usize) {
        if results.len() <= capacity * 3 / 4 {
            return;
        }
        let (mut sums, mut inputs, mut work) = (Vec::new(), Vec::new(), 0);
        for result in results {
            let (cone, loads) = self.inputs(result, stretch.start);
            work += cone;
            if work > MAX_OVERLAP * stretch.len() {
                return;
            } else if loads.len() > 2 {
                sums.push(result);
                inputs.push(loads);
            }
        }
        for block in blocks(&inputs, capacity / 2) {
            self.place(&Vec::from_iter(block.into_iter().map(|number| sums[number])));
        }
    }

    /// How much arithmetic from `start` on leads to `result`, and the loaded values that it works on.
    fn inputs(&self, result: usize, start: usize) -> (usize, Vec<Value>) {
        let (mut seen, mut loads, mut work) = (HashSet::new(), Vec::new(), vec![result]);
        while let Some(index) = work.pop() {
            for &(value, from) in self.needs[index].iter().filter(|it| it.1 >= start && seen.insert(it.0)) {
                match self.kinds[from] {
                    Kind::Load => loads.push(value),
                    Kind::Arithmetic => work.push(from),
                    _ => {}
                }
            }
        }
        (seen.len(), loads)
    }
}
