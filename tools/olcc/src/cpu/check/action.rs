//! What an access means to the checker: whether it reads or writes, and whether it synchronises.

use std::collections::HashSet;

use offload_kernel_abi::Site;

use crate::cpu::primitive::Primitive;
use crate::ir::{AtomicOp, Block, Opcode, Ordering, Value};

/// The [`Site::action`] of a load, a store or an atomic operation.
pub fn of(access: Value) -> u32 {
    use Ordering::{LLVMAtomicOrderingAcquire, LLVMAtomicOrderingMonotonic};
    let (is_load, is_store) = (access.is(Opcode::LLVMLoad), access.is(Opcode::LLVMStore));
    let is_atomic = access.is_atomic()
        || is_load && access.is_volatile() && !may_advance(access.operand(0)) && is_awaited(access);
    let is_ordered =
        || !matches!(access.ordering(), LLVMAtomicOrderingMonotonic | LLVMAtomicOrderingAcquire);
    let is_cas = access.is(Opcode::LLVMAtomicCmpXchg);
    let flags = [
        (Site::READ, !is_store && !is_blind_exchange(access) && !is_for_a_bit_field(access)),
        (Site::WRITE, !is_load),
        (Site::ATOMIC, is_atomic || is_load && is_first_guess(access)),
        (Site::VOLATILE, access.is_volatile()),
        (Site::ACQUIRE, is_atomic && access.is_used()),
        (
            Site::RELEASE,
            is_atomic && !is_load && if is_cas { access.is_ordered_swap() } else { is_ordered() },
        ),
        (Site::SWAP, is_cas || is_exchange(access)),
        (Site::EXCHANGE, is_exchange(access)),
        (Site::HAS_VALUE, !is_load),
    ];
    flags.into_iter().filter(|(_, holds)| *holds).map(|(flag, _)| flag).sum()
}

fn is_exchange(access: Value) -> bool {
    access.is(Opcode::LLVMAtomicRMW) && access.atomic_op() == AtomicOp::LLVMAtomicRMWBinOpXchg
}

/// An exchange whose result is dropped is how CUDA spells an atomic store.
fn is_blind_exchange(access: Value) -> bool {
    is_exchange(access) && !access.is_used()
}

/// Whether `load` only fetches the bits beside a field that is being stored.
fn is_for_a_bit_field(load: Value) -> bool {
    let only_user = |value: Value, opcode| match value.users()[..] {
        [user] if user.is(opcode) => Some(user),
        _ => None,
    };
    let cleared = only_user(load, Opcode::LLVMAnd).filter(|it| it.operand(1).is_constant());
    let store = cleared.and_then(|it| only_user(only_user(it, Opcode::LLVMOr)?, Opcode::LLVMStore));
    store.is_some_and(|store| store.operand(1) == load.operand(0))
}

/// Whether `load` is what a compare-and-swap expects, so that a stale value does no harm.
fn is_first_guess(load: Value) -> bool {
    let is_private = load.operand(0).base_object().is(Opcode::LLVMAlloca);
    let (mut seen, mut work) = (HashSet::new(), Vec::from_iter((!is_private).then_some(load)));
    while let Some(value) = work.pop() {
        for user in value.users() {
            let next = match user.opcode() {
                Some(Opcode::LLVMAtomicCmpXchg) if user.operand(1) == value => return true,
                // Reading a float's bits goes through a variable.
                Some(Opcode::LLVMStore) if user.operand(1).is(Opcode::LLVMAlloca) => {
                    user.operand(1)
                }
                Some(Opcode::LLVMLoad) if value.is(Opcode::LLVMAlloca) => user,
                Some(Opcode::LLVMPHI | Opcode::LLVMBitCast) => user,
                _ => continue,
            };
            work.extend(seen.insert(next).then_some(next));
        }
    }
    false
}

/// Whether an address may change as a loop goes round.
fn may_advance(address: Value) -> bool {
    let (mut seen, mut work) = (HashSet::new(), vec![address]);
    while let Some(value) = work.pop() {
        if value.is(Opcode::LLVMPHI) {
            return true;
        } else if value.opcode().is_some() && seen.insert(value) {
            work.extend(value.operands());
        }
    }
    false
}

/// Whether `load` decides whether to go round a loop that does nothing but wait.
fn is_awaited(load: Value) -> bool {
    let is_idle = |block: &Block| {
        let is_busy = |i: Value| i.is(Opcode::LLVMStore) || Primitive::Barrier.is_called_by(i);
        !block.instructions().into_iter().any(is_busy)
    };
    let comes_back = |from: Block| {
        let (mut seen, mut work) = (HashSet::new(), from.successors());
        while let Some(block) = work.pop() {
            if is_idle(&block) && seen.insert(block) {
                work.extend(block.successors());
            }
        }
        seen.contains(&load.block())
    };
    let (mut seen, mut work) = (HashSet::new(), load.users());
    while let Some(user) = work.pop() {
        if user.is(Opcode::LLVMBr) && comes_back(user.block()) {
            return true;
        } else if seen.insert(user) {
            work.extend(user.users());
        }
    }
    false
}
