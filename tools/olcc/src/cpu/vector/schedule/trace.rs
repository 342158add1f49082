//! Finds the stretches of code in which runs form only if some conditions hold.
//!
//! In `for (j = 0; j < 4; ++j) if (i + j < n) out[i + j] = in[i + j];` each element has a block of its
//! own, and each store might change what the next load reads. Yet nearly always all are within bounds,
//! and the arrays are apart. A *trace* is the path for that case, which a tile tests for beforehand.

use std::collections::{HashMap, HashSet};

use super::runs::{self, Formed};
use super::{Hazard, Region, Step, pressure};
use crate::ir::{Opcode, Predicate, Value};

const MAX_BLOCKS: usize = 128;

pub struct Trace {
    /// Its nodes. The first dominates the others, and none of those starts a loop.
    pub path: Vec<usize>,
    /// The instructions that the test needs, in order.
    pub prelude: Vec<Value>,
    /// Those of its branches, with the values that they must have in all lanes.
    pub conditions: Vec<(Value, bool)>,
    pub hazards: Vec<Hazard>,
    /// The bodies of all its nodes.
    pub steps: Vec<Step>,
}

/// A path as it grows.
struct Path<'a> {
    region: Region<'a>,
    bodies: &'a [Vec<Value>],
    nodes: Vec<usize>,
    conditions: Vec<(Value, bool)>,
    steps: Vec<Step>,
    /// For each of its instructions, whether that can be computed at its start.
    is_early: HashMap<Value, bool>,
    has_effects: bool,
}

pub(super) fn find(region: Region, bodies: &[Vec<Value>]) -> Vec<Option<Trace>> {
    let mut traces: Vec<_> = bodies.iter().map(|_| None).collect();
    let mut is_taken = vec![false; bodies.len()];
    for start in 0..bodies.len() {
        if is_taken[start] {
            continue;
        }
        let longest = Path::new(region, bodies, start, None);
        // The last node may start the next trace, since its own branch is not part of this one.
        let (_, passed) = longest.nodes.split_last().expect("a path has a node");
        passed.iter().for_each(|&node| is_taken[node] = true);
        let Some((first, last)) = longest.useful_part() else { continue };
        let path = Path::new(region, bodies, first, Some(last));
        is_taken[last] = true;
        traces[first] = path.useful_part().map(|_| path.into_trace());
    }
    traces
}

impl<'a> Path<'a> {
    fn new(region: Region<'a>, bodies: &'a [Vec<Value>], start: usize, end: Option<usize>) -> Self {
        let mut path = Self {
            region,
            bodies,
            nodes: Vec::new(),
            conditions: Vec::new(),
            steps: Vec::new(),
            is_early: HashMap::new(),
            has_effects: false,
        };
        let mut next = Some(start);
        while let Some(node) = next {
            path.append(node);
            let goes_on = end != Some(node) && path.nodes.len() < MAX_BLOCKS;
            next = goes_on.then(|| path.follow(node)).flatten();
        }
        path
    }

    fn is_early(&self, value: Value) -> bool {
        self.is_early.get(&value).is_none_or(|&is_early| is_early)
    }

    fn append(&mut self, node: usize) {
        let analysis = self.region.analysis;
        for from in self.nodes.last().map(|&from| analysis.cfg.blocks[from]).into_iter() {
            for phi in analysis.cfg.blocks[node].phis() {
                let incoming = phi.incoming().into_iter().filter(|&(_, block)| block == from);
                self.steps.extend(incoming.take(1).map(|(value, _)| Step::Phi(phi, value)));
                self.is_early.insert(phi, false);
            }
        }
        for &instruction in &self.bodies[node] {
            self.has_effects |= !instruction.only_reads();
            let is_cheap_load = instruction.is(Opcode::LLVMLoad)
                && (self.region.slot(instruction).is_some()
                    || analysis.shape(instruction).is_uniform())
                && self.nodes.is_empty()
                && !self.has_effects;
            let is_early = (instruction.is_arithmetic() || is_cheap_load)
                && instruction.operands().into_iter().all(|operand| self.is_early(operand));
            self.is_early.insert(instruction, is_early);
            self.steps.push(Step::One(instruction));
        }
        self.nodes.push(node);
    }

    /// The node that usually comes after `node`, if the path can go on to it.
    fn follow(&mut self, node: usize) -> Option<usize> {
        let (analysis, cfg) = (self.region.analysis, &self.region.analysis.cfg);
        let may_enter = |next: usize| {
            cfg.loop_of[next] == cfg.loop_of[node]
                && cfg.loop_headed_by(next).is_none()
                && self.nodes.contains(&cfg.dominator[next])
        };
        let (Some(condition), &[yes, no]) =
            (cfg.blocks[node].condition(), &cfg.successors[node][..])
        else {
            return cfg.successors[node].first().copied().filter(|&next| may_enter(next));
        };
        let is_guarded = |side: usize| {
            cfg.predecessors[side].len() == 1
                && self.bodies[side].iter().any(|&it| analysis.gains_from_run(it))
        };
        let side = match (is_guarded(yes), is_guarded(no)) {
            (true, false) => yes,
            (false, true) => no,
            _ => return None,
        };
        (may_enter(side) && is_bounds_check(condition) && self.is_early(condition)).then(|| {
            self.conditions.push((condition, side == yes));
            side
        })
    }

    fn form(&self) -> Formed {
        runs::form(self.region, &self.steps, Some(&|address| self.is_early(address)))
    }

    /// The first and the last node that it takes to form the runs that no single block has.
    fn useful_part(&self) -> Option<(usize, usize)> {
        let cfg = &self.region.analysis.cfg;
        let Formed { steps, hazards } = self.form();
        let place =
            |access: Value| self.nodes.iter().position(|&it| cfg.blocks[it] == access.block());
        let runs = steps.iter().filter(|step| matches!(step, Step::Run(_))).map(Step::instructions);
        let needed = runs.filter(|members| {
            let pointer = |member: &Value| member.memory_access().map(|(pointer, _)| pointer);
            let is_at_risk =
                |it| hazards.iter().any(|hazard| [hazard.from, hazard.to].contains(&it));
            members.iter().any(|it| it.block() != members[0].block())
                || members.iter().filter_map(pointer).any(is_at_risk)
        });
        let places: Vec<_> = needed.flatten().filter_map(place).collect();
        let (&first, &last) = (places.iter().min()?, places.iter().max()?);
        let dominates_the_rest = |&place: &usize| {
            let later = &self.nodes[place + 1..=last];
            later.iter().all(|&it| self.nodes[place..].contains(&cfg.dominator[it]))
        };
        Some((self.nodes[(0..=first).rfind(dominates_the_rest)?], self.nodes[last]))
    }

    fn into_trace(self) -> Trace {
        let Formed { steps, hazards } = self.form();
        let mut work: Vec<_> = self.conditions.iter().map(|&(condition, _)| condition).collect();
        work.extend(hazards.iter().flat_map(|hazard| [hazard.from, hazard.to]));
        let mut needed = HashSet::new();
        while let Some(value) = work.pop() {
            if self.is_early.contains_key(&value) && needed.insert(value) {
                work.extend(value.operands());
            }
        }
        let all = self.steps.iter().flat_map(Step::instructions);
        Trace {
            prelude: all.filter(|instruction| needed.contains(instruction)).collect(),
            steps: pressure::reorder(self.region, steps),
            path: self.nodes,
            conditions: self.conditions,
            hazards,
        }
    }
}

/// A test for equality would seldom hold in all lanes.
fn is_bounds_check(condition: Value) -> bool {
    use Opcode::*;
    match condition.opcode() {
        Some(LLVMICmp) => {
            !matches!(condition.predicate(), Predicate::LLVMIntEQ | Predicate::LLVMIntNE)
        }
        Some(LLVMAnd | LLVMOr | LLVMSelect) => {
            let mut parts = condition.operands().into_iter();
            parts.all(|part| part.is_constant() || !part.is(LLVMICmp) || is_bounds_check(part))
        }
        _ => false,
    }
}
