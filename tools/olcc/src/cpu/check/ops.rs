//! What the checker has to hear of an instruction.

use std::collections::HashSet;

use offload_kernel_abi::Site;

use crate::cpu::primitive::Primitive;
use crate::ir::{AtomicOp, Block, Builder, Opcode, Ordering, Type, Value};

pub struct CheckedOp {
    pub action: u32,
    pub address: Value,
    pub bytes: Value,
    pub alignment: u32,
    pub value: Value,
}

impl CheckedOp {
    pub fn without_access(action: u32) -> Self {
        let (address, zero) = (Type::pointer().zero(), Value::i64(0));
        Self { action, address, bytes: zero, alignment: 1, value: zero }
    }
}

/// Whatever it takes to compute the operations goes to `b`.
pub fn of(b: &Builder, instruction: Value) -> Vec<CheckedOp> {
    let range = |action, operand: u32| CheckedOp {
        address: instruction.operand(operand as usize),
        bytes: b.resize(instruction.operand(2), Type::int(64), false),
        alignment: instruction.argument_alignment(operand),
        ..CheckedOp::without_access(action)
    };
    let mut ops = match instruction.intrinsic().as_deref() {
        Some("memcpy" | "memcpy.inline" | "memmove") => {
            let mut write = range(Site::WRITE | Site::COPY, 0);
            if !is_plainly_private(&write) {
                write.value = b.cast_pointer(instruction.operand(1), Type::int(64));
            }
            vec![range(Site::READ | Site::COPY, 1), write]
        }
        Some("memset" | "memset.inline") => vec![range(Site::WRITE, 0)],
        _ if instruction.is(Opcode::LLVMFence) => {
            return vec![CheckedOp::without_access(Site::FENCE)];
        }
        _ if Primitive::called_by(instruction) == Some(Primitive::Barrier) => {
            let is_unaligned = instruction.called_value().name().ends_with("unaligned");
            let action = Site::BARRIER | if is_unaligned { Site::UNALIGNED } else { 0 };
            return vec![CheckedOp::without_access(action)];
        }
        _ if instruction.callee().is_some_and(|callee| callee.name() == super::MEET) => {
            let value = b.resize(instruction.operand(0), Type::int(64), false);
            return vec![CheckedOp { value, ..CheckedOp::without_access(Site::MEET) }];
        }
        _ if instruction.is_real_call() && instruction.callee().is_none() => {
            let address = instruction.called_value();
            let call = CheckedOp { address, ..CheckedOp::without_access(Site::CALL) };
            return (!address.is_inline_assembly()).then_some(call).into_iter().collect();
        }
        _ => access(b, instruction).into_iter().collect(),
    };
    ops.retain(|op| !is_plainly_private(op));
    ops
}

fn access(b: &Builder, instruction: Value) -> Option<CheckedOp> {
    let (address, ty) = instruction.memory_access()?;
    let mut op = CheckedOp {
        address,
        bytes: Value::i64(ty.bits().div_ceil(8).into()),
        alignment: instruction.alignment(),
        ..CheckedOp::without_access(action(instruction))
    };
    if instruction.is(Opcode::LLVMStore) && ty.is_machine_scalar() && !is_plainly_private(&op) {
        let bits = b.reinterpret(instruction.operand(0), Type::int(ty.bits()));
        op.value = b.resize(bits, Type::int(64), false);
        op.action |= Site::HAS_VALUE;
    }
    Some(op)
}

fn action(access: Value) -> u32 {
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
        let is_busy = |i: Value| {
            i.is(Opcode::LLVMStore) || Primitive::called_by(i) == Some(Primitive::Barrier)
        };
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

/// Whether the operation is at a constant place within a private variable, which can stay in a register.
fn is_plainly_private(op: &CheckedOp) -> bool {
    let (mut pointer, mut offset) = (op.address, 0i64);
    while pointer.is(Opcode::LLVMGetElementPtr) {
        let (constant, terms) = pointer.address_terms();
        if !terms.is_empty() {
            return false;
        }
        (pointer, offset) = (pointer.operand(0), offset.wrapping_add(constant));
    }
    let size = pointer.is(Opcode::LLVMAlloca).then(|| pointer.allocated_bytes()).flatten();
    let bytes = op.bytes.as_int().and_then(|bytes| u64::try_from(bytes).ok());
    let end = u64::try_from(offset).ok().zip(bytes).map(|(start, bytes)| start + bytes);
    size.zip(end).is_some_and(|(size, end)| end <= size)
}
