//! Finds again the branches that `prepare::waterfall` has made.

use super::Analysis;
use crate::cpu::primitive::Primitive;
use crate::ir::Value;

impl Analysis {
    /// If `node` ends with a waterfall, its instructions that depend on the first lane.
    pub fn predictions(&self, node: usize) -> Vec<Value> {
        let mut found = Vec::new();
        for instruction in self.cfg.blocks[node].instructions() {
            let is_first = Primitive::First.is_called_by(instruction);
            let depends = || instruction.operands().iter().any(|it| found.contains(it));
            if is_first || !found.is_empty() && !instruction.ty().is_void() && depends() {
                found.push(instruction);
            }
        }
        found
    }

    /// Whether `node` is in the copy for the lanes that a waterfall leaves.
    pub fn is_fallback(&self, node: usize) -> bool {
        self.fallbacks.get_or_init(|| self.find_fallbacks())[node]
    }

    fn find_fallbacks(&self) -> Vec<bool> {
        let cfg = &self.cfg;
        let mut found = vec![false; cfg.blocks.len()];
        for node in 0..found.len() {
            found[node] |= found[cfg.dominator[node]];
            if let [_, no] = cfg.successors[node][..] {
                found[no] |= !self.predictions(node).is_empty();
            }
        }
        found
    }
}
