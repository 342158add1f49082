//! Keeps `__restrict__` from saying anything about other threads.
//!
//! LLVM takes it to mean that nothing else writes the memory during the call, not even while the
//! thread waits at a barrier. So it is dropped from every function that may synchronise.

use crate::ir::{Module, Opcode, Value};

/// How the names of the functions that order memory among threads start, on each target.
const SYNCHRONISING: [&str; 9] = [
    "__offload_barrier",
    "__offload_pause",
    "__offload_sync_lanes",
    "llvm.amdgcn.s.barrier",
    "llvm.amdgcn.wave.barrier",
    "llvm.nvvm.bar",
    "llvm.nvvm.fence",
    "llvm.nvvm.mbarrier",
    "llvm.nvvm.membar",
];

pub fn run(module: Module) {
    for function in module.functions_reaching(may_synchronise) {
        for index in 0..function.parameters().len() {
            function.remove_parameter_attribute(index, "noalias");
        }
    }
}

fn may_synchronise(instruction: Value) -> bool {
    if !instruction.is(Opcode::LLVMCall) {
        return instruction.orders_memory();
    }
    // An indirect call or inline assembly may do anything.
    instruction.callee().is_none_or(|callee| {
        let name = callee.name();
        SYNCHRONISING.iter().any(|start| name.starts_with(start))
    })
}
