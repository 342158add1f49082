//! Atomic updates and fences. An update has the widest scope, whatever it names.

use ptx_syntax::{Operand, Type as PtxType};

use super::Result;
use super::memory::SCOPES;
use super::op::Op;
use crate::ir::{AtomicOp, Ordering};

const TYPES: &str = "b16 b32 b64 b128 u32 u64 s32 s64 f16 f16x2 bf16 bf16x2 f32 f64";
const OPERATIONS: [&str; 10] =
    ["and", "or", "xor", "cas", "exch", "add", "inc", "dec", "min", "max"];

fn operation(name: &str, ty: PtxType) -> Option<AtomicOp> {
    use AtomicOp::*;
    Some(match (name, ty.is_float(), ty.is_signed()) {
        ("add", true, _) => LLVMAtomicRMWBinOpFAdd,
        ("min", true, _) => LLVMAtomicRMWBinOpFMin,
        ("max", true, _) => LLVMAtomicRMWBinOpFMax,
        ("exch", false, _) => LLVMAtomicRMWBinOpXchg,
        _ if ty.is_float() || ty.bits() == 128 => return None,
        ("and", ..) => LLVMAtomicRMWBinOpAnd,
        ("or", ..) => LLVMAtomicRMWBinOpOr,
        ("xor", ..) => LLVMAtomicRMWBinOpXor,
        ("add", ..) => LLVMAtomicRMWBinOpAdd,
        ("inc", ..) => LLVMAtomicRMWBinOpUIncWrap,
        ("dec", ..) => LLVMAtomicRMWBinOpUDecWrap,
        ("min", _, true) => LLVMAtomicRMWBinOpMin,
        ("max", _, true) => LLVMAtomicRMWBinOpMax,
        ("min", ..) => LLVMAtomicRMWBinOpUMin,
        ("max", ..) => LLVMAtomicRMWBinOpUMax,
        _ => return None,
    })
}

pub fn update(op: &Op) -> Result {
    use Ordering::*;
    let (b, ty, name, length) = (op.b, op.ty(TYPES)?, op.choice(&OPERATIONS)?, op.vector());
    // For success, and for a comparison that fails.
    let orders = match op.option(&["relaxed", "acquire", "release", "acq_rel"]) {
        Some("acquire") => [LLVMAtomicOrderingAcquire; 2],
        Some("release") => [LLVMAtomicOrderingRelease, LLVMAtomicOrderingMonotonic],
        Some("acq_rel") => [LLVMAtomicOrderingAcquireRelease, LLVMAtomicOrderingAcquire],
        _ => [LLVMAtomicOrderingMonotonic; 2],
    };
    op.option(&SCOPES);
    op.flag("noftz");
    let (result, rest) = match (op.name, op.without_hints()) {
        ("atom", [result, rest @ ..]) => (result, rest),
        (_, rest) => (&Operand::Sink, rest),
    };
    let (start, sources) = match (rest, name) {
        ([address, old, new], "cas") if !ty.is_float() => {
            let (pointer, old) = (op.pointer(address, op.space())?, op.read(old, ty)?);
            let swap = b.swap(pointer, old, op.read(new, ty)?, orders).aligned(ty.bits() / 8);
            return op.write(result, b.part(swap, 0));
        }
        ([address, source], _) => (op.pointer(address, op.space())?, op.vector_of(source, length)?),
        _ => return Err("the operands do not suit the operation".into()),
    };
    let operation = operation(name, ty).ok_or("the type does not suit the operation")?;
    // Each element of a pair or a vector is atomic on its own.
    let (mut olds, bytes, mut offset) = (Vec::new(), ty.element_bits / 8, 0);
    for source in &sources {
        let mut update = |value| {
            let place = b.offset(start, offset.into());
            offset += bytes;
            b.atomic(operation, place, value, orders[0]).aligned(bytes)
        };
        olds.push(
            op.pack(&op.numbers(source, ty)?.into_iter().map(&mut update).collect::<Vec<_>>()),
        );
    }
    if *result == Operand::Sink { Ok(()) } else { op.write_vector(result, &olds) }
}

pub fn fence(op: &Op) -> Result {
    // Memory has only one way to it here, so there are no proxies to order.
    if op.flag("proxy") {
        op.ignore_modifiers();
        return Ok(());
    }
    op.option(&["sc", "acq_rel", "acquire", "release"]);
    let name = match op.choice(&["cta", "cluster", "gpu", "gl", "sys"])? {
        "cta" | "cluster" => "fence_group",
        _ => "fence_system",
    };
    op.library(name, crate::ir::Type::void(), &[]);
    op.exactly::<0>().map(drop)
}
