//! Shuffles, votes, matches and reductions.

use ptx_syntax::Operand;

use super::Result;
use super::integer::bound;
use super::op::Op;
use crate::ir::{Predicate, Type, Value};

/// The operands before the mask, and the mask. Without `.sync`, that is the active lanes.
fn with_mask<'a, const N: usize>(op: &Op<'a>) -> Result<(&'a [Operand<'a>; N], Value)> {
    if !op.flag("sync") {
        return Ok((op.exactly()?, op.ask("active_mask", &[])));
    }
    match op.operands.split_first_chunk() {
        Some((others, [mask])) => Ok((others, op.word(mask)?)),
        _ => Err(format!("expected {} operands, but found {}", N + 1, op.operands.len())),
    }
}

fn ballot(op: &Op, mask: Value, holds: Value) -> Value {
    op.ask("ballot", &[mask, op.to_word(holds)])
}

pub fn shuffle(op: &Op) -> Result {
    let (([result, value, operand, bounds], mask), _) = (with_mask(op)?, op.ty("b32")?);
    let (b, own, bounds) = (op.b, op.ask("lane", &[]), op.word(bounds)?);
    let [step, clamp, segment] = [op.word(operand)?, bounds, b.lshr(bounds, Value::i32(8))]
        .map(|field| b.and(field, Value::i32(31)));
    let in_segment = |lane| b.or(b.and(own, segment), b.and(lane, b.not(segment)));
    let (source, must_be) = match op.choice(&["up", "down", "bfly", "idx"])? {
        "up" => (b.sub(own, step), Predicate::LLVMIntSGE),
        "down" => (b.add(own, step), Predicate::LLVMIntSLE),
        "bfly" => (b.xor(own, step), Predicate::LLVMIntSLE),
        _ => (in_segment(step), Predicate::LLVMIntSLE),
    };
    let is_valid = b.compare(must_be, source, in_segment(clamp));
    let moved = op.ask("shuffle", &[mask, op.word(value)?, b.select(is_valid, source, own)]);
    op.write_pair(result, moved, is_valid)
}

pub fn vote(op: &Op) -> Result {
    let (([result, predicate], mask), kind) =
        (with_mask(op)?, op.choice(&["all", "any", "uni", "ballot"])?);
    op.ty(if kind == "ballot" { "b32" } else { "pred" })?;
    let (b, holds) = (op.b, op.predicate(predicate)?);
    let any = |holds| b.non_zero(ballot(op, mask, holds));
    let outcome = match kind {
        "ballot" => ballot(op, mask, holds),
        "any" => any(holds),
        "all" => b.not(any(b.not(holds))),
        _ => b.not(b.and(any(holds), any(b.not(holds)))),
    };
    op.write(result, outcome)
}

pub fn matching(op: &Op) -> Result {
    let (b, ([result, value], mask), ty) = (op.b, with_mask(op)?, op.ty("b32 b64")?);
    let words = op.unpack(op.read(value, ty)?, Type::int(32)).into_iter();
    let equal = words.fold(mask, |equal, word| b.and(equal, op.ask("match", &[mask, word])));
    if op.choice(&["any", "all"])? == "any" {
        return op.write(result, equal);
    }
    let agree = b.equal(equal, ballot(op, mask, Value::bool(true)));
    op.write_pair(result, b.select(agree, equal, Value::i32(0)), agree)
}

pub fn reduce(op: &Op) -> Result {
    let (([result, value], mask), ty) = (with_mask(op)?, op.ty("u32 s32 b32")?);
    let name = match op.choice(&["add", "min", "max", "and", "or", "xor"])? {
        name @ ("min" | "max") => bound(name, ty),
        name => name.into(),
    };
    op.write(result, op.ask(&format!("reduce_{name}"), &[mask, op.word(value)?]))
}

pub fn active_mask(op: &Op) -> Result {
    op.map(op.ty("b32")?, |[]| op.ask("active_mask", &[]))
}

pub fn elect(op: &Op) -> Result {
    let (b, ([result], mask)) = (op.b, with_mask(op)?);
    let leader = b.apply("cttz", &[ballot(op, mask, Value::bool(true)), Value::bool(false)]);
    op.write_pair(result, leader, b.equal(leader, op.ask("lane", &[])))
}
