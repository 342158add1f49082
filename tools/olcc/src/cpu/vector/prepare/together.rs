//! Finds what stays true of a tile whose lanes may part between barriers.
//!
//! Without this, all that such a kernel keeps across a barrier would count as varying, and each of its
//! regions would need masks, though one warp's short wait is often its only stop.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use crate::cpu::vector::analysis::{Analysis, Scope};
use crate::ir::{Block, Cfg, Function, Opcode, Value};

/// Each of `barriers` ends its block. Some of them may stand for `stops`.
pub struct Waits<'a> {
    pub barriers: &'a [Value],
    pub stops: &'a [Value],
}

impl Waits<'_> {
    /// The blocks that come after a stop and before the next barrier, where lanes may be apart.
    fn blocks_apart(&self) -> HashSet<Block> {
        let ends: HashSet<_> = self.barriers.iter().map(|barrier| barrier.block()).collect();
        let mut work: Vec<_> = self.stops.iter().flat_map(|it| it.block().successors()).collect();
        let mut apart = HashSet::new();
        while let Some(block) = work.pop() {
            if apart.insert(block) && !ends.contains(&block) {
                work.extend(block.successors());
            }
        }
        apart
    }

    /// Whether the lanes of a tile pass each barrier all together, or none of them does.
    pub fn gather_whole_tiles(&self, kernel: Function) -> bool {
        // Lanes that are apart read at different times, and so perhaps different values.
        let instructions = self.blocks_apart().into_iter().flat_map(Block::instructions);
        let raced = Rc::new(instructions.filter(|it| it.is(Opcode::LLVMLoad)).collect());
        let analysis = Analysis::with_races(kernel, Scope::Group, &Default::default(), raced);
        let barriers = self.barriers.iter().filter(|it| !self.stops.contains(it));
        barriers.filter_map(|it| analysis.cfg.node(it.block())).all(|it| analysis.is_for_all(it))
    }

    /// The stack variables that are set in one place, which a whole tile passes at most once.
    pub fn variables_set_once(&self, kernel: Function) -> HashSet<Value> {
        let (cfg, apart) = (Cfg::new(kernel), self.blocks_apart());
        let runs_once = |block: Block| {
            !apart.contains(&block) && cfg.node(block).is_some_and(|it| cfg.loop_of[it].is_none())
        };
        let is_set_once = |variable: &Value| {
            let mut stores = variable.users();
            stores.retain(|user| user.is(Opcode::LLVMStore));
            matches!(stores[..], [store] if runs_once(store.block()))
        };
        let variables = kernel.entry().instructions().into_iter();
        variables.filter(|it| it.is(Opcode::LLVMAlloca)).filter(is_set_once).collect()
    }
}

/// Whether each region stores one value in a slot, wherever it parks. LLVM puts a constant in the place
/// of a condition on each side of its branch, and such a constant holds only for the lanes on that side.
pub fn is_stored_alike(slot: Value) -> bool {
    let mut values = HashMap::new();
    slot.users().into_iter().filter(|user| user.is(Opcode::LLVMStore)).all(|store| {
        *values.entry(store.block().function()).or_insert(store.operand(0)) == store.operand(0)
    })
}
