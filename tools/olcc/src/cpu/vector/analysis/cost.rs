//! Rough judgements of what is slow as vector code. They affect only speed.

use std::collections::HashSet;

use super::Analysis;
use crate::ir::{Opcode, Type, Value};

/// Keeps the search for users from growing with the kernel.
const MAX_VALUES: usize = 2048;

impl Analysis {
    /// Whether `instruction` accesses memory that lies far apart from lane to lane.
    pub fn is_scattered(&self, instruction: Value) -> bool {
        instruction.memory_access().is_some_and(|(address, _)| {
            let is_near = |distance: i64| distance.abs() <= super::MAX_RECORD_BYTES;
            if let Some(plan) = self.plan(address) {
                return !is_near(plan.strides[&address]);
            }
            // Sixteen lanes should have at most four places among them.
            let weights = self.pattern(address).weights;
            let is_far = |bit: &usize| weights[*bit].is_none_or(|it| !is_near(it >> bit));
            (0..4).filter(is_far).count() > 2
        })
    }

    /// Whether `instruction` is an access, not atomic, whose lanes neither agree nor follow each other.
    pub fn gains_from_run(&self, instruction: Value) -> bool {
        instruction.memory_access().is_some_and(|(address, ty)| {
            let stride = || self.plan(address).map(|plan| plan.strides[&address].unsigned_abs());
            ty.is_machine_scalar()
                && !(ty.is_pointer() || instruction.is_atomic())
                && stride().is_none_or(|stride| stride != 0 && stride != ty.size())
        })
    }

    /// Whether all that comes of `values` goes, element by element, into stores that may be of runs.
    pub fn are_only_stored(&self, mut values: HashSet<Value>) -> bool {
        let mut work = Vec::from_iter(values.iter().copied());
        while let Some(value) = work.pop() {
            for user in value.users() {
                let is_stored = user.is(Opcode::LLVMStore) && user.operand(0) == value;
                if is_stored && self.gains_from_run(user) {
                    continue;
                } else if !user.is_elementwise() || values.len() > MAX_VALUES {
                    return false;
                }
                work.extend(values.insert(user).then_some(user));
            }
        }
        true
    }

    /// Whether `instruction` accesses one field of consecutive records.
    pub fn is_interleaved(&self, instruction: Value) -> bool {
        let has_gaps = |(address, ty): (Value, Type)| {
            self.plan(address).is_some_and(|plan| plan.strides[&address] > ty.size() as i64)
        };
        instruction.memory_access().is_some_and(has_gaps) && !self.is_scattered(instruction)
    }

    pub fn instructions(&self) -> impl Iterator<Item = Value> {
        self.cfg.blocks.iter().flat_map(|block| block.instructions())
    }

    /// The bytes of varying values that each lane carries around the loop.
    pub fn carried_bytes(&self, index: usize) -> u64 {
        let found = &self.cfg.loops[index];
        let results = found
            .exits
            .iter()
            .flat_map(|&exit| self.cfg.blocks[exit].phis())
            .filter(|&phi| self.is_blended(phi));
        let phis = self.cfg.blocks[found.header].phis().into_iter().chain(results);
        phis.filter(|&phi| self.shape(phi).stride().is_none()).map(|phi| phi.ty().size()).sum()
    }
}
