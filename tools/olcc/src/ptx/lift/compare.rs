//! Comparisons and selections.

use ptx_syntax::{Kind, Type as PtxType};

use super::Result;
use super::float::{flush, widen};
use super::op::{Op, element_type};
use crate::ir::{Predicate, RealPredicate, Type, Value};

const SCALARS: &str = "b16 b32 b64 u16 u32 u64 s16 s32 s64 f32 f64";
const COMPARED: &str = "b16 b32 b64 u16 u32 u64 s16 s32 s64 f32 f64 f16 f16x2 bf16 bf16x2";

fn integer_predicate(name: &str, is_signed: bool) -> Option<Predicate> {
    use Predicate::*;
    Some(match (name, is_signed) {
        ("eq", _) => LLVMIntEQ,
        ("ne", _) => LLVMIntNE,
        ("lt", true) => LLVMIntSLT,
        ("le", true) => LLVMIntSLE,
        ("gt", true) => LLVMIntSGT,
        ("ge", true) => LLVMIntSGE,
        ("lt" | "lo", false) => LLVMIntULT,
        ("le" | "ls", false) => LLVMIntULE,
        ("gt" | "hi", false) => LLVMIntUGT,
        ("ge" | "hs", false) => LLVMIntUGE,
        _ => return None,
    })
}

fn real_predicate(name: &str) -> Option<RealPredicate> {
    use RealPredicate::*;
    Some(match name {
        "eq" => LLVMRealOEQ,
        "ne" => LLVMRealONE,
        "lt" => LLVMRealOLT,
        "le" => LLVMRealOLE,
        "gt" => LLVMRealOGT,
        "ge" => LLVMRealOGE,
        "equ" => LLVMRealUEQ,
        "neu" => LLVMRealUNE,
        "ltu" => LLVMRealULT,
        "leu" => LLVMRealULE,
        "gtu" => LLVMRealUGT,
        "geu" => LLVMRealUGE,
        "num" => LLVMRealORD,
        "nan" => LLVMRealUNO,
        _ => return None,
    })
}

/// Compares each packed element of two operands.
fn compare(op: &Op, ty: PtxType, xs: Vec<Value>, ys: Vec<Value>) -> Result<Vec<Value>> {
    let (b, pairs, missing) = (op.b, xs.into_iter().zip(ys), "expected a comparison for this type");
    if !ty.is_float() {
        let predicate = op.take(|name| integer_predicate(name, ty.is_signed())).ok_or(missing)?;
        return Ok(pairs.map(|(x, y)| b.compare(predicate, x, y)).collect());
    }
    let (predicate, flushes) = (op.take(real_predicate).ok_or(missing)?, op.flag("ftz"));
    let prepare = |it| widen(b, flush(b, it, flushes));
    Ok(pairs.map(|(x, y)| b.compare_floats(predicate, prepare(x), prepare(y))).collect())
}

pub fn set(op: &Op) -> Result {
    let results = "u16 s16 u32 s32 f32 f16 f16x2 bf16 bf16x2";
    let result_type = (op.name == "set").then(|| op.ty(results)).transpose()?;
    let (b, ty, logic) = (op.b, op.ty(COMPARED)?, op.option(&["and", "or", "xor"]));
    let ([result, x, y], other) = match logic {
        Some(_) => op.exactly().map(|[result, x, y, other]| ([result, x, y], Some(other)))?,
        None => (op.exactly::<3>()?.each_ref(), None),
    };
    let other = other.map(|it| op.predicate(it)).transpose()?;
    let combine = |holds| match (logic, other) {
        (Some("and"), Some(other)) => b.and(holds, other),
        (Some("or"), Some(other)) => b.or(holds, other),
        (_, Some(other)) => b.xor(holds, other),
        _ => holds,
    };
    let outcomes = compare(op, ty, op.numbers(x, ty)?, op.numbers(y, ty)?)?;
    let Some(result_type) = result_type else {
        let second = outcomes.get(1).copied().unwrap_or_else(|| b.not(outcomes[0]));
        return op.write_pair(result, combine(outcomes[0]), combine(second));
    };
    let truth = match result_type.is_float() {
        true => element_type(result_type).real(1.0),
        false => Type::int(result_type.bits() / ty.elements).ones(),
    };
    let spell = |holds| b.select(combine(holds), truth, truth.ty().zero());
    op.write(result, op.pack(&outcomes.into_iter().map(spell).collect::<Vec<_>>()))
}

pub fn select(op: &Op) -> Result {
    let (b, [result, x, y, chooser], ty) = (op.b, op.exactly()?, op.ty(SCALARS)?);
    let condition = match op.name {
        "selp" => op.predicate(chooser)?,
        _ => {
            let sign_type = op.ty("s32 f32")?;
            let it = op.numbers(chooser, sign_type)?[0];
            if sign_type.kind == Kind::Signed {
                b.compare(Predicate::LLVMIntSGE, it, it.ty().zero())
            } else {
                let it = flush(b, it, op.flag("ftz"));
                b.compare_floats(RealPredicate::LLVMRealOGE, it, it.ty().zero())
            }
        }
    };
    op.write(result, b.select(condition, op.read(x, ty)?, op.read(y, ty)?))
}
