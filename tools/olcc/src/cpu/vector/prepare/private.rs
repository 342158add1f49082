//! Moves private variables from the stack into the tile's scratch memory.
//!
//! Where every access to a variable is in sight, the lanes' copies are interleaved element by
//! element, so that the same index in all lanes is one consecutive access. Otherwise each lane
//! gets a contiguous copy.

use std::collections::HashSet;

use crate::cpu::primitive::Primitive;
use crate::ir::{Builder, Function, Opcode, Type, Value};

/// Returns the bytes that each lane needs.
pub fn run(kernel: Function) -> u64 {
    let mut end = 0u64;
    for variable in kernel.instructions().into_iter().filter(|i| i.is(Opcode::LLVMAlloca)) {
        let alignment = u64::from(variable.alignment());
        let bytes =
            variable.allocated_bytes().expect("legality checked").next_multiple_of(alignment);
        let start = end.next_multiple_of(alignment.max(8));
        end = start + bytes;

        let b = Builder::before(variable);
        let area = step(
            &b,
            Primitive::Private.call(&b, Type::pointer(), &[]),
            Primitive::TileLanes,
            start,
        );
        if let Some(accesses) = visible_accesses(variable) {
            let sizes =
                accesses.iter().map(|access| access_bytes(*access).min(access.alignment().into()));
            let granule = sizes.fold(8, u64::min).min(alignment);
            accesses.into_iter().for_each(|access| interleave(access, area, granule));
            variable.replace_and_erase(area);
        } else {
            variable.replace_and_erase(step(&b, area, Primitive::TileLane, bytes));
        }
    }
    end
}

fn wide(b: &Builder, query: Primitive) -> Value {
    b.resize(query.call(b, Type::int(32), &[]), Type::int(64), false)
}

/// `pointer + query * bytes`.
fn step(b: &Builder, pointer: Value, query: Primitive, bytes: u64) -> Value {
    b.index(Type::int(8).array(bytes), pointer, wide(b, query))
}

fn access_bytes(access: Value) -> u64 {
    access.memory_access().map_or(0, |(_, ty)| ty.size())
}

/// The loads and stores of `variable`, unless its address goes anywhere else.
fn visible_accesses(variable: Value) -> Option<Vec<Value>> {
    use Opcode::*;
    let (mut pointers, mut seen, mut accesses) =
        (vec![variable], HashSet::from([variable]), Vec::new());
    let mut mixers = Vec::new();
    while let Some(pointer) = pointers.pop() {
        for user in pointer.users() {
            match user.opcode()? {
                LLVMStore if user.operand(0) == pointer => return None,
                _ if !seen.insert(user) => {}
                LLVMLoad | LLVMStore => accesses.push(user),
                LLVMGetElementPtr | LLVMAddrSpaceCast => pointers.push(user),
                LLVMPHI | LLVMSelect => {
                    pointers.push(user);
                    mixers.push(user);
                }
                LLVMICmp => mixers.push(user),
                _ => return None,
            }
        }
    }
    let is_ours = |operand: Value| !operand.ty().is_pointer() || seen.contains(&operand);
    let can_split = |access: &Value| {
        let ty = access.memory_access().map_or(Type::void(), |(_, ty)| ty);
        ty.is_machine_scalar() && !access.is_atomic()
    };
    let stays_apart = mixers.iter().all(|mixer| mixer.operands().into_iter().all(is_ours));
    (stays_apart && accesses.iter().all(can_split)).then_some(accesses)
}

/// Replaces `access` by accesses of `granule` bytes each to the interleaved copies at `area`.
fn interleave(access: Value, area: Value, granule: u64) {
    let b = Builder::before(access);
    let (mut pointer, ty) = access.memory_access().expect("it is a load or a store");
    // Neighbouring elements then have all but the last step in common.
    let mut constant = 0i64;
    while pointer.is(Opcode::LLVMGetElementPtr)
        && let (more, indices) = pointer.address_terms()
        && indices.is_empty()
    {
        (pointer, constant) = (pointer.operand(0), constant.wrapping_add(more));
    }
    let [address, start] = [pointer, area].map(|pointer| b.cast_pointer(pointer, Type::int(64)));
    let lanes = wide(&b, Primitive::TileLanes);
    let element = b.index(Type::int(8), area, b.mul(b.sub(address, start), lanes));
    let own = step(&b, element, Primitive::TileLane, granule);
    let place = |piece: u64| {
        b.index(
            Type::int(8),
            own,
            b.mul_constant(lanes, constant.wrapping_add((piece * granule) as i64)),
        )
    };
    let is_load = access.is(Opcode::LLVMLoad);
    if ty.size() == granule {
        access.aligned(granule as u32).set_operand(if is_load { 0 } else { 1 }, place(0));
        return;
    }

    let (whole, part) = (Type::int(ty.bits()), Type::int(8 * granule as u32));
    let pieces =
        (0..ty.size() / granule).map(|i| (place(i), whole.constant((8 * granule * i) as i64)));
    if is_load {
        let bits = pieces.fold(whole.zero(), |bits, (place, shift)| {
            // One piece that was never written must not spoil the others.
            let piece = b.freeze(b.load(part, place));
            b.or(bits, b.shl(b.resize(piece, whole, false), shift))
        });
        access.replace_uses(b.reinterpret(bits, ty));
    } else {
        let bits = b.reinterpret(access.operand(0), whole);
        for (place, shift) in pieces {
            b.store(b.resize(b.lshr(bits, shift), part, false), place);
        }
    }
    access.erase();
}
