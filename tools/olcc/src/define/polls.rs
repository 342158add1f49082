//! Makes a loop that polls a plain variable read it anew each time.
//!
//! `while (!done) atomicAdd(&spins, 1);` is a race, but people write it and GPUs run it. LLVM may
//! read `done` once, since a relaxed atomic orders nothing. So such a load becomes `volatile`.
//!
//! Expects that no load has been hoisted yet, and sees most once variables have become values.

use crate::ir::{Cfg, Module, Opcode, Value};

/// How deep a condition is searched for loads.
const MAX_DEPTH: u32 = 8;

pub fn run(module: Module) {
    let with_atomics = module.functions_reaching(Value::is_atomic);
    let is_atomic = |it: Value| {
        it.is_atomic()
            || it.is_real_call() && it.callee().is_some_and(|callee| with_atomics.contains(&callee))
    };
    for function in module.defined_functions() {
        let cfg = Cfg::new(function);
        for index in 0..cfg.loops.len() {
            let found = PollSearch { cfg: &cfg, index };
            let exits = found.exit_conditions();
            // Nothing that such a loop does itself can end it.
            let is_idle = || {
                cfg.body(index).all(Value::only_reads)
                    && exits.iter().all(|&exit| found.fixed_loads(exit, MAX_DEPTH).is_some())
            };
            if cfg.body(index).any(is_atomic) || is_idle() {
                let polls = exits.iter().flat_map(|&exit| found.polls(exit, MAX_DEPTH));
                polls.for_each(|load| load.set_volatile(true));
            }
        }
    }
}

struct PollSearch<'a> {
    cfg: &'a Cfg,
    index: usize,
}

impl PollSearch<'_> {
    fn exit_conditions(&self) -> Vec<Value> {
        let found = &self.cfg.loops[self.index];
        let leaves =
            |&node: &usize| self.cfg.successors[node].iter().any(|&to| !found.contains(to));
        let nodes = (found.header..=found.last).filter(leaves);
        let condition = |node: usize| {
            let branch = self.cfg.blocks[node].terminator();
            branch
                .is(Opcode::LLVMSwitch)
                .then(|| branch.operand(0))
                .or(self.cfg.blocks[node].condition())
        };
        nodes.filter_map(condition).collect()
    }

    fn defines(&self, value: Value) -> bool {
        let node = value.opcode().and_then(|_| self.cfg.node(value.block()));
        node.is_some_and(|node| self.cfg.loops[self.index].contains(node))
    }

    /// The loads behind each part of `condition` that only a change in memory can change.
    fn polls(&self, condition: Value, depth: u32) -> Vec<Value> {
        if let Some(loads) = self.fixed_loads(condition, MAX_DEPTH) {
            return loads;
        }
        let mut parts = condition.operands();
        parts.retain(|part| part.ty() == Value::bool(true).ty());
        // This is how clang writes `&&` and `||`.
        if condition.is(Opcode::LLVMPHI) {
            parts.extend(condition.incoming().into_iter().filter_map(|(_, from)| from.condition()));
        }
        parts.into_iter().filter(|_| depth > 0).flat_map(|it| self.polls(it, depth - 1)).collect()
    }

    /// The plain loads that `value` is computed from, if it depends on nothing else that changes.
    fn fixed_loads(&self, value: Value, depth: u32) -> Option<Vec<Value>> {
        if !self.defines(value) {
            return Some(Vec::new());
        }
        let is_load = value.is(Opcode::LLVMLoad);
        // Unoptimised code keeps its pointers in private variables, which no other thread changes.
        if is_load && value.operand(0).base_object().is(Opcode::LLVMAlloca) {
            let is_unchanged = |user: Value| user.is(Opcode::LLVMLoad) || !self.defines(user);
            let variable = value.operand(0);
            let is_fixed =
                variable.is(Opcode::LLVMAlloca) && variable.users().into_iter().all(is_unchanged);
            return is_fixed.then(Vec::new);
        }
        if depth == 0 || value.is(Opcode::LLVMPHI) || !value.only_reads() {
            return None;
        }
        let mut loads = Vec::from_iter(is_load.then_some(value));
        for operand in value.operands() {
            loads.extend(self.fixed_loads(operand, depth - 1)?);
        }
        Some(loads)
    }
}
