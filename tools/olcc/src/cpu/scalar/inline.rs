//! Chooses the functions that are always inlined.
//!
//! Vector code runs a call lane by lane, so every function is inlined, `noinline` or not, unless
//! it is recursive or its copies would swamp the module and its source does not insist. Without optimisation only functions with
//! lane operations are, because the reference executor orders those by their place in a kernel.

use std::collections::{HashMap, HashSet};

use crate::Error;
use crate::cpu::primitive::{Primitive, functions_reaching};
use crate::cpu::source_error;
use crate::ir::{Function, Module};

/// The most instructions, before optimisation, that extra copies of one function may add.
const GROWTH_LIMIT: usize = 100_000;

/// The most that a function may have, with all that is inlined into it.
const MAX_SIZE: usize = 1_000_000;

pub fn mark(module: Module, optimise: bool) -> Result<(), Error> {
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
    match sizes.largest.filter(|&(size, _)| size > MAX_SIZE) {
        None => Ok(()),
        Some((size, function)) => {
            let message = format!(
                "with the functions that it calls, this has {size} instructions before optimisation, \
                 and the CPU device takes at most {MAX_SIZE}; split it into smaller kernels"
            );
            Err(source_error(function.0, &message))
        }
    }
}

#[derive(Default)]
struct Sizes {
    /// The functions to inline, with their sizes once their own callees are inlined.
    inlined: HashMap<Function, usize>,
    largest: Option<(usize, Function)>,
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
            size = size.saturating_add(*self.inlined.get(&callee).unwrap_or(&0));
        }
        self.on_path.remove(&function);
        self.largest = self.largest.into_iter().chain([(size, function)]).max_by_key(|it| it.0);

        // Small functions are exempt: their copies grow only in step with the source.
        let copies = function.calls().len().saturating_sub(1);
        let is_wanted = size < 2000
            || size.saturating_mul(copies) <= GROWTH_LIMIT
            || function.is_inlined_always();
        if !self.recursive.contains(&function) && is_wanted {
            self.inlined.insert(function, size);
        }
    }
}
