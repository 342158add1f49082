//! Decides whether a kernel can run with its threads in lockstep, one tile after another.

use std::collections::HashSet;

use crate::cpu::primitive::{Primitive, functions_reaching};
use crate::cpu::source_line;
use crate::ir::{AtomicOp, Cfg, Function, Loop, Module, Opcode, Value};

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
        use Primitive::{Barrier, Exit, Pause};
        let mut cooperative = functions_reaching(module, |p| {
            p.is_lane_operation() || matches!(p, Barrier | Exit | Pause)
        });
        let called = || module.defined_functions().into_iter().filter(|f| f.0.is_used());
        cooperative.extend(called().filter(|&function| find_poll(function).is_some()));
        let indirect_calls_cooperate = called().any(|function| cooperative.contains(&function));
        Self { cooperative, indirect_calls_cooperate }
    }

    /// Why `kernel` needs the reference executor, if it does.
    pub fn obstacle(&self, kernel: Function) -> Option<String> {
        let culprit = (kernel.instructions().into_iter())
            .find_map(|instruction| Some((instruction, self.objection(instruction)?)))
            .or_else(|| Some((find_poll(kernel)?, "a loop that may wait for another thread")));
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
            Opcode::LLVMCall if Primitive::called_by(instruction) == Some(Primitive::Pause) => {
                Some("a wait for another thread")
            }
            Opcode::LLVMCall if instruction.is_real_call() => {
                // A function that is not cooperative itself may still call one that is.
                let is_direct_hit =
                    instruction.callee().is_some_and(|f| self.cooperative.contains(&f));
                (is_direct_hit || self.indirect_calls_cooperate)
                    .then_some("a call that cannot be inlined and may synchronise or exit")
            }
            _ => None,
        }
    }
}

/// Finds a loop that reads the same flag or tries the same lock until something changes.
fn find_poll(function: Function) -> Option<Value> {
    let cfg = Cfg::new(function);
    let inside = |around: &Loop, value: Value| {
        value.opcode().is_some()
            && cfg.node(value.block()).is_some_and(|node| around.contains(node))
    };
    function.instructions().into_iter().filter(|&i| may_observe(i)).find(|&read| {
        let Some(index) = cfg.node(read.block()).and_then(|node| cfg.loop_of[node]) else {
            return false;
        };
        let around = &cfg.loops[index];
        let latch = cfg.predecessors[around.header].iter().copied().max().unwrap_or(around.last);
        let mut on_every_path = std::iter::successors(Some(latch), |&node| {
            (node != around.header).then(|| cfg.dominator[node])
        });
        // All the threads of the group take a turn at a barrier.
        let has_barrier = on_every_path.any(|node| {
            let mut body = cfg.blocks[node].instructions().into_iter();
            body.any(|i| Primitive::called_by(i) == Some(Primitive::Barrier))
        });
        !has_barrier
            && read
                .operands()
                .into_iter()
                .all(|operand| is_invariant(operand, &|v| inside(around, v), 6))
            && steers_without_updating(read, &|value| inside(around, value))
    })
}

/// Whether repeating `access` could show another thread's progress while making none itself.
fn may_observe(access: Value) -> bool {
    use AtomicOp::*;
    match access.opcode() {
        Some(Opcode::LLVMLoad) => access.is_atomic() || access.is_volatile(),
        Some(Opcode::LLVMAtomicRMW) => {
            let sets_flag = matches!(
                access.atomic_op(),
                LLVMAtomicRMWBinOpXchg | LLVMAtomicRMWBinOpOr | LLVMAtomicRMWBinOpAnd
            );
            sets_flag || access.operand(1).is_zero()
        }
        opcode => opcode == Some(Opcode::LLVMAtomicCmpXchg),
    }
}

/// An address loaded again on each iteration counts: LLVM cannot hoist that load past an atomic.
fn is_invariant(value: Value, inside: &dyn Fn(Value) -> bool, depth: u32) -> bool {
    let is_pure = || {
        let is_plain_load =
            value.is(Opcode::LLVMLoad) && !may_observe(value) && value.ty().is_pointer();
        is_plain_load || value.is_cast() || value.is_binary() || value.is(Opcode::LLVMGetElementPtr)
    };
    !inside(value)
        || depth > 0
            && is_pure()
            && value.operands().into_iter().all(|v| is_invariant(v, inside, depth - 1))
}

/// Whether `read` decides a branch, other than as the first half of a lock-free update.
fn steers_without_updating(read: Value, inside: &dyn Fn(Value) -> bool) -> bool {
    let (mut seen, mut work, mut steers) = (HashSet::from([read]), vec![read], false);
    while let Some(value) = work.pop() {
        for user in value.users().into_iter().filter(|&user| inside(user)) {
            if user.is(Opcode::LLVMAtomicCmpXchg) && user.operand(1) == value {
                return false;
            }
            // Volatile is also how old code shares memory within a warp, so only an exit counts.
            let is_exit =
                || user.block().successors().iter().any(|next| !inside(next.terminator()));
            steers |= user.is(Opcode::LLVMBr) && (read.is_atomic() || is_exit());
            if seen.insert(user) {
                work.push(user);
            }
        }
    }
    steers
}
