//! Makes a module mean what its source means on a GPU.
//!
//! Kernels are written against what GPUs do, which is more than ISO C++ promises. Wherever LLVM's IR
//! leaves such a thing undefined, the optimiser may delete the code around it. So these passes run
//! on clang's output before any optimisation, and every target gets the same result.

pub mod arithmetic;
pub mod polls;
mod restrict;
pub mod shared_address;
mod unset;

use crate::ir::Module;

/// Runs the passes that depend on neither a file's language nor inlining, on the linked module.
pub fn run(module: Module, optimise: bool) {
    unset::run(module, optimise);
    restrict::run(module);
    // An access through a null pointer is a fault to report, and no licence to remove its branch.
    for function in module.defined_functions() {
        function.add_attributes(&["null_pointer_is_valid"]);
    }
}
