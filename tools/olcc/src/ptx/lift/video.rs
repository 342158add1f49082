//! The video instructions that work on all the bytes or halves of a word, such as `vabsdiff4`.

use super::Result;
use super::op::Op;
use crate::ir::{Opcode, Predicate, Type, Value};

pub fn packed(op: &Op) -> Result {
    let (b, [result, x, y, sum]) = (op.b, op.exactly()?);
    let types = [op.ty("u32 s32")?, op.ty("u32 s32")?, op.ty("u32 s32")?];
    let (name, count) = op.name.split_at(op.name.len() - 1);
    let (part, word) = (Type::int(if count == "4" { 8 } else { 16 }), Type::int(32));
    let widen = |operand, is_signed| -> Result<Vec<Value>> {
        let parts = op.unpack(op.word(operand)?, part).into_iter();
        Ok(parts.map(|it| b.resize(it, word, is_signed)).collect())
    };
    let pairs = widen(x, types[1].is_signed())?.into_iter().zip(widen(y, types[2].is_signed())?);
    let exact = pairs.map(|(x, y)| match name {
        "vadd" => b.add(x, y),
        "vsub" => b.sub(x, y),
        "vabsdiff" => b.apply("abs", &[b.sub(x, y), Value::bool(false)]),
        "vmin" => b.apply("smin", &[x, y]),
        "vmax" => b.apply("smax", &[x, y]),
        // An average is rounded away from zero.
        _ => {
            let total = b.add(x, y);
            let up = b.compare(Predicate::LLVMIntSGE, total, word.zero());
            b.binary(Opcode::LLVMAShr, b.add(total, b.resize(up, word, false)), word.constant(1))
        }
    });
    let (sum, ending) = (op.word(sum)?, op.option(&["add", "sat"]));
    if ending == Some("add") {
        return op.write(result, exact.fold(sum, |sum, it| b.add(sum, it)));
    }
    let least = if types[0].is_signed() { -(1 << (part.bits() - 1)) } else { 0 };
    let [least, most] = [least, least + (1 << part.bits()) - 1].map(|it| word.constant(it));
    let clamp = |it| b.apply("smin", &[b.apply("smax", &[it, least]), most]);
    let parts =
        exact.map(|it| b.resize(if ending.is_some() { clamp(it) } else { it }, part, false));
    op.write(result, op.pack(&parts.collect::<Vec<_>>()))
}
