//! Decides whether a kernel can run with its threads in lockstep, one tile after another.

use std::collections::HashSet;

use crate::cpu::primitive::Primitive;
use crate::cpu::source_line;
use crate::ir::{Function, Module, Opcode, Value};

/// The alignment of scratch memory.
const MAX_PRIVATE_ALIGNMENT: u32 = 64;

pub struct Legality {
    /// The functions that cannot run for one lane while the others stand still.
    cooperative: HashSet<Function>,
    /// Whether an indirect call may reach one of them.
    indirect_calls_cooperate: bool,
}

impl Legality {
    pub fn new(module: Module) -> Self {
        use Primitive::{Barrier, Exit, Lockstep, YieldGroup};
        let cooperative = module.functions_reaching(|it| match Primitive::called_by(it) {
            // Reading volatile memory one lane after another is as good as reading it in step.
            Some(Lockstep) => false,
            Some(primitive) => {
                primitive.is_lane_operation() || matches!(primitive, Barrier | Exit | YieldGroup)
            }
            None => it.is(Opcode::LLVMStore) && it.is_volatile() && !is_private(it.operand(1)),
        });
        let indirect_calls_cooperate = cooperative.iter().any(|function| function.0.is_used());
        Self { cooperative, indirect_calls_cooperate }
    }

    /// Why `kernel` needs the reference executor, if it does.
    pub fn obstacle(&self, kernel: Function) -> Option<String> {
        let culprit = (kernel.instructions().into_iter())
            .find_map(|instruction| Some((instruction, self.objection(instruction)?)));
        culprit.map(|(instruction, what)| match source_line(instruction) {
            Some(place) => format!("{what} at {place}"),
            None => what.into(),
        })
    }

    fn objection(&self, instruction: Value) -> Option<&'static str> {
        match instruction.opcode()? {
            Opcode::LLVMAlloca if instruction.allocated_bytes().is_none() => {
                Some("a private array of variable length")
            }
            Opcode::LLVMAlloca if instruction.alignment() > MAX_PRIVATE_ALIGNMENT => {
                Some("a private variable aligned to more than 64 bytes")
            }
            Opcode::LLVMIndirectBr | Opcode::LLVMCallBr => Some("a computed goto"),
            Opcode::LLVMCall if instruction.is_real_call() => {
                // A function that is not cooperative itself may still call one that is.
                let is_direct_hit =
                    instruction.callee().is_some_and(|f| self.cooperative.contains(&f));
                (is_direct_hit || self.indirect_calls_cooperate)
                    .then_some("a call that cannot be inlined and may synchronise, wait or exit")
            }
            _ => None,
        }
    }
}

fn is_private(address: Value) -> bool {
    address.base_object().is(Opcode::LLVMAlloca)
}
