//! Removes phis that choose between copies of one expression.
//!
//! LLVM leaves those where it has computed an index separately on two paths. After a divergent
//! branch the phi would hide that the index is uniform or consecutive.

use crate::cpu::primitive::Primitive;
use crate::ir::{Builder, Cfg, Function, Opcode, Value, nth_operands};

const MAX_DEPTH: u32 = 4;

pub fn run(kernel: Function) {
    let cfg = Cfg::new(kernel);
    for (node, block) in cfg.blocks.iter().enumerate() {
        // Across a back edge, the same expression may have operands from another iteration.
        if cfg.predecessors[node].len() < 2 || cfg.loop_headed_by(node).is_some() {
            continue;
        }
        for phi in block.phis() {
            let values = phi.operands();
            if is_one_expression(&values, MAX_DEPTH) {
                phi.replace_and_erase(rebuild(&Builder::before(block.first_after_phis()), &values));
            }
        }
    }
}

fn all_equal(values: &[Value]) -> bool {
    values.iter().all(|&value| value == values[0])
}

fn is_one_expression(values: &[Value], depth: u32) -> bool {
    let first = values[0];
    let is_pure = || {
        let is_query = Primitive::called_by(first).is_some_and(Primitive::is_query);
        is_query || first.is_binary() || first.is_cast() || first.is(Opcode::LLVMGetElementPtr)
    };
    let operands_match = || {
        let mut indices = 0..first.operands().len();
        indices.all(|index| is_one_expression(&nth_operands(values, index), depth - 1))
    };
    all_equal(values)
        || depth > 0
            && is_pure()
            && values.iter().all(|value| value.is_same_operation(first))
            && operands_match()
}

fn rebuild(b: &Builder, values: &[Value]) -> Value {
    if all_equal(values) {
        return values[0];
    }
    let operands =
        (0..values[0].operands().len()).map(|index| rebuild(b, &nth_operands(values, index)));
    b.copy(values[0], &operands.collect::<Vec<_>>())
}
