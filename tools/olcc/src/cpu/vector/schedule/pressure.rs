//! Orders straight-line code so that few vectors are alive at a time.
//!
//! An unrolled matrix product adds one term to each of its sums, then the next term. With more sums than
//! registers, each term would cost a load and a store. Unrolled dot products come one after another, and
//! each term would wait for the last. So a block of sums takes turns until those have all their terms.
//! The next block loads its inputs again, which costs less than keeping them on the stack.

use std::collections::{HashMap, HashSet};

use super::{Region, Step};
use crate::cpu::vector::analysis::{Memory, Spread, blocks};
use crate::ir::{Opcode, Value};

/// The fewest terms of a sum that is worth moving.
const MIN_TERMS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Arithmetic,
    /// A plain load or store, which may move down as far as the next effect.
    Access,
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
    /// For each step, the accesses that it must not pass.
    follows: Vec<Vec<usize>>,
    /// Whether a step is a load that takes no shuffle, or only converts such a value.
    is_cheap: Vec<bool>,
    is_placed: Vec<bool>,
    /// A fence has no number.
    order: Vec<Option<usize>>,
}

/// For each kind of memory, its last store and the loads since then.
#[derive(Default)]
struct History([(Option<usize>, Vec<usize>); Memory::ALL.len()]);

impl History {
    /// Returns the earlier accesses that this one has to follow.
    fn add(&mut self, index: usize, memory: Option<Memory>, is_load: bool) -> Vec<usize> {
        let mut earlier = Vec::new();
        for kind in Memory::ALL.into_iter().filter(|&it| Memory::may_overlap(Some(it), memory)) {
            let (store, loads) = &mut self.0[kind as usize];
            earlier.extend(*store);
            if is_load {
                loads.push(index);
            } else {
                earlier.append(loads);
                *store = Some(index);
            }
        }
        earlier
    }
}

pub(super) fn reorder(region: Region, steps: Vec<Step>) -> Vec<Step> {
    let mut graph = Graph::new(region, &steps);
    let is_addition = |index: usize| {
        let first = steps[index].instructions()[0];
        // What a thread reads from a large array of its own is frozen, so freezes are links of sums too.
        let adds =
            matches!(first.opcode(), Some(Opcode::LLVMFAdd | Opcode::LLVMAdd | Opcode::LLVMFreeze))
                || matches!(first.intrinsic().as_deref(), Some("fma" | "fmuladd"));
        adds && region.analysis.shape(first).stride().is_none()
    };
    let effects = (0..steps.len()).filter(|&index| graph.kinds[index] == Kind::Effect);
    let mut start = 0;
    for end in Vec::from_iter(effects.chain([steps.len()])) {
        let sums = graph.sums((start..end).filter(|&index| is_addition(index)));
        graph.place_in_blocks(&sums, region.capacity / 2, start);
        for index in start..steps.len().min(end + 1) {
            if graph.kinds[index] != Kind::SlotLoad {
                graph.place(&[index]);
            }
        }
        start = end + 1;
    }
    graph.place(&Vec::from_iter(0..steps.len()));
    graph.order.into_iter().map(|it| it.map_or(Step::Fence, |index| steps[index].clone())).collect()
}

impl Graph {
    fn new(region: Region, steps: &[Step]) -> Self {
        let (mut kinds, mut needs, mut is_cheap) = (Vec::new(), Vec::new(), Vec::new());
        let mut users = vec![Vec::new(); steps.len()];
        let (mut follows, mut history) = (Vec::new(), History::default());
        // A slot stands for its load, which a store of it then needs.
        let mut definitions = HashMap::<Value, usize>::new();
        for (index, step) in steps.iter().enumerate() {
            let instructions = step.instructions();
            let (first, is_load) = (instructions[0], instructions[0].is(Opcode::LLVMLoad));
            let slot = region.slot(first).filter(|slot| region.slots[slot].stride().is_none());
            let is_plain = first.is_plain_access() && region.slot(first).is_none();
            let memory = first.memory_access().filter(|_| is_plain).map(|it| Memory::of(it.0));
            follows.push(memory.map_or(Vec::new(), |memory| history.add(index, memory, is_load)));
            kinds.push(match slot {
                Some(_) if is_load => Kind::SlotLoad,
                Some(_) => Kind::SlotStore,
                None if memory.is_some() => Kind::Access,
                None if !first.only_reads() => Kind::Effect,
                None => Kind::Arithmetic,
            });
            let operands = step.operands().into_iter();
            needs
                .push(Vec::from_iter(operands.filter_map(|it| Some((it, *definitions.get(&it)?)))));
            needs[index].iter().for_each(|&(_, needed): &(_, usize)| users[needed].push(index));
            is_cheap.push(match (step, kinds[index]) {
                (Step::One(_), Kind::Access) if is_load => {
                    Spread::of(first.operand(0)).is_some() || !region.analysis.gains_from_run(first)
                }
                (Step::One(_), Kind::Arithmetic)
                    if first.is_cast()
                        || first.is(Opcode::LLVMFreeze)
                        || Spread::of(first).is_some() =>
                {
                    needs[index].first().is_some_and(|it| is_cheap[it.1])
                }
                _ => false,
            });
            definitions.extend(instructions.into_iter().chain(slot).map(|it| (it, index)));
        }
        // A load that a store follows cannot be done again later.
        follows.iter().flatten().for_each(|&index| is_cheap[index] = false);
        Self {
            kinds,
            needs,
            users,
            follows,
            is_cheap,
            is_placed: vec![false; steps.len()],
            order: Vec::new(),
        }
    }

    /// The long chains among `additions`, in each of which one goes on with the result of the last.
    fn sums(&self, additions: impl Iterator<Item = usize>) -> Vec<Vec<usize>> {
        let (mut sums, mut ending_in) = (Vec::<Vec<usize>>::new(), HashMap::new());
        for index in additions {
            let mut earlier =
                self.needs[index].iter().rev().filter(|it| self.users[it.1].len() == 1);
            let sum = earlier.find_map(|it| ending_in.remove(&it.1)).unwrap_or(sums.len());
            sums.resize(sums.len().max(sum + 1), Vec::new());
            sums[sum].push(index);
            ending_in.insert(index, sum);
        }
        sums.retain(|sum| sum.len() >= MIN_TERMS);
        sums
    }

    /// The steps that `wanted` need, and that have no place yet, in their own order.
    fn cone(&self, wanted: &[usize]) -> Vec<usize> {
        let (mut cone, mut work) = (HashSet::new(), wanted.to_vec());
        while let Some(index) = work.pop() {
            if !self.is_placed[index] && cone.insert(index) {
                work.extend(self.needs[index].iter().map(|&(_, needed)| needed));
                work.extend(&self.follows[index]);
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
            self.order.push(Some(index));
            for store in self.users[index].clone() {
                if self.kinds[store] == Kind::SlotStore && self.kinds[index] != Kind::SlotLoad {
                    self.place(&[store]);
                }
            }
        }
    }

    /// No effect lies between the step `start` and the sums.
    fn place_in_blocks(&mut self, sums: &[Vec<usize>], size: usize, start: usize) {
        // Its first terms tell which other sums one has inputs in common with.
        let inputs = |sum: &Vec<usize>| {
            let operands = sum[..MIN_TERMS].iter().flat_map(|&term| &self.needs[term]);
            let factors = operands.flat_map(|it| match self.kinds[it.1] {
                Kind::Arithmetic if self.users[it.1].len() == 1 && !sum.contains(&it.1) => {
                    &self.needs[it.1][..]
                }
                _ => std::slice::from_ref(it),
            });
            factors.filter(|it| self.users[it.1].len() > 1).map(|&(value, _)| value).collect()
        };
        let inputs: Vec<_> = sums.iter().map(inputs).collect();
        let mut last_start = None;
        for block in blocks(&inputs, size).into_iter().filter(|_| sums.len() > 1) {
            if let Some(last_start) = last_start {
                let done = self.order[last_start..].iter().flatten();
                let inputs = done.filter(|&&index| index >= start && self.is_cheap[index]);
                inputs.for_each(|&index| self.is_placed[index] = false);
                self.order.push(None);
            }
            last_start = Some(self.order.len());
            let longest = block.iter().map(|&it| sums[it].len()).max().unwrap_or(0);
            for term in 0..longest {
                self.place(&Vec::from_iter(
                    block.iter().filter_map(|&it| sums[it].get(term).copied()),
                ));
            }
        }
    }
}
