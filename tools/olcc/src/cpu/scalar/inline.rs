//! Chooses the functions that are always inlined.
//!
//! Vector code runs a call lane by lane, so every function is inlined, `noinline` or not, unless
//! it is recursive or its copies would swamp the module. Without optimisation only functions with
//! lane operations are, because the reference executor orders those by their place in a kernel.

use std::collections::{HashMap, HashSet};

use crate::cpu::primitive::{Primitive, functions_reaching};
use crate::ir::{Function, Module};

/// The most instructions, before optimisation, that extra copies of one function may add.
const GROWTH_LIMIT: usize = 100_000;

pub fn mark(module: Module, optimise: bool) {
    let with_lanes = functions_reaching(module, Primitive::is_lane_operation);
    let mut sizes = Sizes::default();
    for function in module.defined_functions() {
        sizes.visit(function);
    }
    for function in module.defined_functions() {
        if sizes.inlined.contains_key(&function) && (optimise || with_lanes.contains(&function)) {
            function.inline_always();
        }
    }
}

#[derive(Default)]
struct Sizes {
    /// The functions to inline, with their sizes once their own callees are inlined.
    inlined: HashMap<Function, usize>,
    visited: HashSet<Function>,
    on_path: HashSet<Function>,
    /// At least one function of each cycle in the call graph.
    recursive: HashSet<Function>,
}

impl Sizes {
    fn visit(&mut self, function: Function) {
        if self.on_path.contains(&function) {
            self.recursive.insert(function);
        }
        if !self.visited.insert(function) {
            return;
        }
        self.on_path.insert(function);
        let instructions = function.instructions();
        let mut size = instructions.len();
        for callee in instructions.iter().filter_map(|i| i.callee()).filter(|f| f.is_defined()) {
            self.visit(callee);
            size += self.inlined.get(&callee).unwrap_or(&0);
        }
        self.on_path.remove(&function);

        // Small functions are exempt: their copies grow only in step with the source.
        let copies = function.calls().len().saturating_sub(1);
        if !self.recursive.contains(&function) && (size < 2000 || size * copies <= GROWTH_LIMIT) {
            self.inlined.insert(function, size);
        }
    }
}
