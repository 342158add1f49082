//! Weighs a loop as vector code against the same as scalar code, for one lane after another.
//!
//! A vector iteration takes as long however few lanes are on. A scalar one waits for each load that its next
//! depends on, and for each branch that the data decides. All figures are rough counts of cycles.

use std::collections::HashSet;

use offload_kernel_abi::Isa;

use super::{Address, Analysis, is_local, register_bytes, sources};
use crate::cpu::primitive::Primitive;
use crate::ir::{Opcode, Value};

/// A scalar instruction, and one on a register.
const SCALAR: f32 = 0.4;
const VECTOR: f32 = 0.5;
/// For each lane of a gather from local memory, of any other, and of a scatter.
const LOCAL_GATHER: f32 = 1.0;
const GATHER: f32 = 1.5;
const SCATTER: f32 = 2.5;
/// The look at addresses that have a trend, and the accesses that follow.
const STRETCHES: f32 = 24.0;
/// A divergent branch in vector code, with its masks.
const MASKING: f32 = 4.0;
/// In scalar code: a branch that is often mispredicted, the end of the loop as a share of each iteration, and a
/// load that the next iteration waits for.
const BRANCH: f32 = 5.0;
const LAST_BRANCH: f32 = 2.0;
const LATENCY: f32 = 7.0;
/// How often an inner loop is taken to run for one lane, and for the slowest of a tile.
const TRIPS: f32 = 8.0;
const MOST_TRIPS: f32 = 16.0;
/// A scalar copy of the loop is not worth its code for fewer lanes.
const MIN_LANES: u32 = 3;
/// Nor is that of a longer one, which each loop around it would copy again.
const MAX_INSTRUCTIONS: usize = 400;

/// Whether it makes no difference to `instruction` which other lanes run with it.
pub fn is_independent(instruction: Value) -> bool {
    !instruction.is_real_call()
        && !instruction.is_volatile()
        && Primitive::called_by(instruction).is_none_or(Primitive::is_query)
}

impl Analysis {
    /// With up to so many lanes on, the loop with this index can, and had better, run as scalar code.
    pub fn serial_lanes(&self, index: usize, lanes: u32, isa: Isa) -> u32 {
        let is_short = || self.cfg.body(index).nth(MAX_INSTRUCTIONS).is_none();
        if !self.control.divergent_loop[index]
            || !is_short()
            || !self.cfg.body(index).all(is_independent)
        {
            return 0;
        }
        let mut most = (self.vector_cost(index, lanes, isa) / self.scalar_cost(index)) as u32;
        // An inner loop that starts as vector code sees to its own last lanes, and so costs less than it seems.
        let mut inner =
            (0..self.cfg.loops.len()).filter(|&it| self.cfg.loops[it].parent == Some(index));
        if inner.any(|it| self.is_ragged(it) && self.serial_lanes(it, lanes, isa) < lanes) {
            most = most.min(lanes / 4);
        }
        match self.is_ragged(index) {
            // Vector code that serves only while nearly all lanes are on is not worth having.
            true if 4 * most >= 3 * lanes => lanes,
            true if most >= MIN_LANES => most,
            // Nearly all lanes stay to the end. Where they read neighbouring memory, one alone would skip through it.
            false if most >= lanes && !self.cfg.body(index).any(|i| self.is_coalesced(i)) => lanes,
            _ => 0,
        }
    }

    /// Whether the loop with this index spends so long on gathers that vector code is not even twice as fast.
    pub fn is_gather_bound(&self, index: usize, isa: Isa) -> bool {
        let lanes = self.columns();
        2.0 * self.vector_cost(index, lanes, isa) > lanes as f32 * self.scalar_cost(index)
    }

    /// Whether data decides when each lane leaves the loop with this index, as the length of its row does.
    pub fn is_ragged(&self, index: usize) -> bool {
        let (cfg, found) = (&self.cfg, &self.cfg.loops[index]);
        let leaves = |&node: &usize| cfg.successors[node].iter().any(|&it| !found.contains(it));
        let conditions =
            (found.header..=found.last).filter(leaves).filter_map(|it| cfg.blocks[it].condition());
        let is_data = |it: Value| it.is(Opcode::LLVMLoad) || self.is_blended(it);
        self.control.divergent_loop[index]
            && sources(conditions, |it| !self.shape(it).is_uniform()).into_iter().any(is_data)
    }

    fn is_coalesced(&self, instruction: Value) -> bool {
        instruction.memory_access().is_some_and(|(address, ty)| {
            self.shape(address).stride() != Some(0) && !self.is_scattered(instruction)
                || self.trend(address) == Some(ty.size() as i64)
        })
    }

    /// The sum of `cost` over an iteration, in which each inner loop makes so many `trips`.
    fn total(&self, index: usize, trips: f32, mut cost: impl FnMut(usize, Value) -> f32) -> f32 {
        let (cfg, found) = (&self.cfg, &self.cfg.loops[index]);
        let of_node = |node: usize| {
            let inner = cfg.loops_around(node).take_while(|&it| it != index);
            let times = inner.map(|it| if self.control.divergent_loop[it] { trips } else { TRIPS });
            let body = cfg.blocks[node].instructions().into_iter().filter(|it| !it.is_free());
            times.product::<f32>() * body.map(|it| cost(node, it)).sum::<f32>()
        };
        (found.header..=found.last).map(of_node).sum()
    }

    fn vector_cost(&self, index: usize, lanes: u32, isa: Isa) -> f32 {
        let registers = (4 * lanes).div_ceil(register_bytes(isa)) as f32;
        // The accesses of a run move together.
        let mut runs = HashSet::new();
        self.total(index, MOST_TRIPS, |node, instruction| match instruction.memory_access() {
            Some((address, _)) if self.is_scattered(instruction) => {
                let is_load = instruction.is(Opcode::LLVMLoad);
                match self.trend(address) {
                    _ if !runs.insert((Address::of(address).terms, is_load, node)) => registers,
                    Some(_) if !instruction.is_atomic() => STRETCHES,
                    _ if is_load && is_local(address) => lanes as f32 * LOCAL_GATHER,
                    _ => lanes as f32 * if is_load { GATHER } else { SCATTER },
                }
            }
            Some(_) => registers,
            None if self.is_divergent_branch(node, instruction) => MASKING,
            None if self.shape(instruction).stride().is_some() => SCALAR,
            None => VECTOR * registers,
        })
    }

    fn scalar_cost(&self, index: usize) -> f32 {
        let cfg = &self.cfg;
        let chased = |l: usize| {
            let found = &cfg.loops[l];
            let is_inside = |it: Value| cfg.node(it.block()).is_some_and(|it| found.contains(it));
            let addresses = cfg.body(l).filter_map(Value::memory_access).map(|it| it.0);
            let phis = cfg.blocks[found.header].phis();
            let carried = sources(addresses, is_inside).into_iter().filter(|it| phis.contains(it));
            sources(Vec::from_iter(carried), is_inside)
        };
        let inner =
            (index..cfg.loops.len()).take_while(|&l| cfg.loops[l].last <= cfg.loops[index].last);
        let chased: HashSet<_> = inner.flat_map(chased).collect();
        self.total(index, TRIPS, |node, instruction| {
            let repeats = || cfg.successors[node].iter().any(|&next| next <= node);
            match self.is_divergent_branch(node, instruction) {
                true if repeats() => LAST_BRANCH,
                true => BRANCH,
                false if instruction.is(Opcode::LLVMLoad) && chased.contains(&instruction) => {
                    LATENCY
                }
                false => SCALAR,
            }
        })
    }

    fn is_divergent_branch(&self, node: usize, instruction: Value) -> bool {
        instruction.is(Opcode::LLVMBr) && self.control.divergent_branch[node]
    }
}
