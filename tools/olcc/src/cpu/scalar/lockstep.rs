//! Marks the places where the lanes of a warp keep in step, beyond the source's own lane operations.
//!
//! In vector code they mostly do so anyway. The marks keep LLVM from giving each side of a branch a
//! copy of its own, and tell the runtime where to hold lanes that run apart.

use std::collections::BTreeSet;

use crate::cpu::primitive::{Primitive, functions_reaching};
use crate::ir::{Builder, Cfg, Module, Opcode, Type, Value};

/// Old code leaves out barriers within a warp, and marks its memory volatile instead.
///
/// Expects clang's output, in which the accesses that our headers make have no source line.
pub fn mark_volatile_accesses(module: Module) {
    for access in module.instructions().into_iter().filter(|access| access.is_volatile()) {
        let is_private = |(address, _): (Value, _)| address.base_object().is(Opcode::LLVMAlloca);
        if access.source_line().is_some() && !access.memory_access().is_some_and(is_private) {
            Primitive::Lockstep.call(&Builder::before(access), Type::void(), &[]);
        }
    }
}

/// Makes the lanes finish an iteration together in each loop that has a lane operation.
pub fn mark_loop_ends(module: Module) {
    let with_lanes = functions_reaching(module, Primitive::is_lane_operation);
    let calls_may_have_lanes = with_lanes.iter().any(|function| function.0.is_used());
    let involves_lanes = |instruction: Value| match Primitive::called_by(instruction) {
        Some(primitive) => primitive.is_lane_operation(),
        None => calls_may_have_lanes && instruction.is_real_call(),
    };
    for cfg in module.defined_functions().into_iter().map(Cfg::new) {
        let nodes = (0..cfg.blocks.len())
            .filter(|&node| cfg.blocks[node].instructions().into_iter().any(involves_lanes));
        for index in nodes.flat_map(|node| cfg.loops_around(node)).collect::<BTreeSet<_>>() {
            for latch in cfg.latches(index) {
                let b = Builder::before(cfg.blocks[latch].terminator());
                Primitive::Lockstep.call(&b, Type::void(), &[]);
            }
        }
    }
}
