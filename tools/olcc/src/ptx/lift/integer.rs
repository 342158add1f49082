//! Integer arithmetic, with and without the carry flag.

use ptx_syntax::{Kind, Type as PtxType};

use super::Result;
use super::op::Op;
use crate::ir::{Opcode, Predicate, Type, Value};

pub const INTEGERS: &str = "u16 u32 u64 s16 s32 s64";
const WITH_PAIRS: &str = "u16 u32 u64 s16 s32 s64 u16x2 s16x2";

/// The name of LLVM's `min` or `max` for a type.
pub fn bound(name: &str, ty: PtxType) -> String {
    format!("{}{name}", if ty.is_signed() { 's' } else { 'u' })
}

pub fn sum(op: &Op) -> Result {
    let (ty, is_difference) = (op.ty(WITH_PAIRS)?, op.name.starts_with("sub"));
    let add = adder(op, ty, is_difference);
    op.map(ty, |[x, y]| add(x, y))
}

/// Takes the modifiers of an instruction's final addition, and gives what emits that.
fn adder(op: &Op, ty: PtxType, is_difference: bool) -> impl Fn(Value, Value) -> Value {
    let saturates = ty == PtxType::new(Kind::Signed, 32) && op.flag("sat");
    let (b, reads_carry, sets_carry) = (op.b, op.name.ends_with('c'), op.flag("cc"));
    move |x, y| {
        if saturates {
            return b.apply(if is_difference { "ssub.sat" } else { "sadd.sat" }, &[x, y]);
        }
        // A GPU subtracts by adding the complement, so there the flag is set if nothing is borrowed.
        // The ISA does not say so, but libraries that mix the two in one chain rely on it.
        let as_flag = |overflows| if is_difference { b.not(overflows) } else { overflows };
        let step = |x, y| match is_difference {
            true => (b.sub(x, y), b.below(x, y)),
            false => (b.add(x, y), b.below(b.not(y), x)),
        };
        let (mut result, mut overflows) = step(x, y);
        if reads_carry {
            let earlier = as_flag(b.get(op.lifter.carry()));
            let (total, more) = step(result, b.resize(earlier, x.ty(), false));
            (result, overflows) = (total, b.or(overflows, more));
        }
        if sets_carry {
            b.set(op.lifter.carry(), as_flag(overflows));
        }
        result
    }
}

pub fn product(op: &Op) -> Result {
    let (b, is_short) = (op.b, op.name.ends_with("24"));
    let ty = op.ty(if is_short { "u32 s32" } else { INTEGERS })?;
    let (part, bits) = (op.choice(&["lo", "hi", "wide"])?, ty.bits());
    let (result, factors, addend) = match op.name.starts_with("mad") {
        true => op.exactly().map(|[result, x, y, addend]| (result, [x, y], Some(addend)))?,
        false => op.exactly().map(|[result, x, y]| (result, [x, y], None))?,
    };
    let [mut x, mut y] = [op.read(factors[0], ty)?, op.read(factors[1], ty)?];
    if is_short {
        let opcode = if ty.is_signed() { Opcode::LLVMAShr } else { Opcode::LLVMLShr };
        [x, y] = [x, y].map(|it| b.binary(opcode, b.shl(it, Value::i32(8)), Value::i32(8)));
    }
    let wide = Type::int(2 * bits);
    let whole = || b.mul(b.resize(x, wide, ty.is_signed()), b.resize(y, wide, ty.is_signed()));
    let mut value = match part {
        "lo" => b.mul(x, y),
        "hi" => {
            let dropped = wide.constant(if is_short { 16 } else { bits.into() });
            b.resize(b.lshr(whole(), dropped), x.ty(), false)
        }
        _ if bits == 64 || is_short => return Err("`.wide` is not supported here".into()),
        _ => whole(),
    };
    if let Some(addend) = addend {
        let ty = PtxType::new(ty.kind, value.ty().bits());
        value = adder(op, ty, false)(value, op.read(addend, ty)?);
    }
    op.write(result, value)
}

/// A zero divisor gives some quotient, and the least number over -1 wraps around.
pub fn quotient(op: &Op) -> Result {
    let (b, ty, is_quotient) = (op.b, op.ty(INTEGERS)?, op.name == "div");
    op.map(ty, |[x, y]| {
        let int = x.ty();
        let is_minus_one = if ty.is_signed() { b.equal(y, int.ones()) } else { Value::bool(false) };
        let y = b.select(b.or(b.equal(y, int.zero()), is_minus_one), int.constant(1), y);
        match (ty.is_signed(), is_quotient) {
            (true, true) => {
                b.select(is_minus_one, b.sub(int.zero(), x), b.binary(Opcode::LLVMSDiv, x, y))
            }
            (true, false) => b.binary(Opcode::LLVMSRem, x, y),
            (false, true) => b.udiv(x, y),
            (false, false) => b.urem(x, y),
        }
    })
}

pub fn extreme(op: &Op) -> Result {
    let (b, ty) = (op.b, op.ty(WITH_PAIRS)?);
    let is_rectified = ty.is_signed() && op.flag("relu");
    op.map(ty, |[x, y]| {
        let result = b.apply(&bound(op.name, ty), &[x, y]);
        if is_rectified { b.apply("smax", &[result, x.ty().zero()]) } else { result }
    })
}

pub fn sign(op: &Op) -> Result {
    op.map(op.ty("s16 s32 s64")?, |[x]| match op.name {
        "abs" => op.b.apply("abs", &[x, Value::bool(false)]),
        _ => op.b.sub(x.ty().zero(), x),
    })
}

pub fn distance(op: &Op) -> Result {
    let (b, ty) = (op.b, op.ty(INTEGERS)?);
    let less = if ty.is_signed() { Predicate::LLVMIntSLT } else { Predicate::LLVMIntULT };
    op.map(ty, |[x, y, z]| b.add(z, b.select(b.compare(less, x, y), b.sub(y, x), b.sub(x, y))))
}

pub fn dot_product(op: &Op) -> Result {
    let ([result, x, y, sum], types) = (op.exactly()?, [op.ty("u32 s32")?, op.ty("u32 s32")?]);
    let (x_bits, skipped) = match op.name {
        "dp4a" => (8, 0),
        _ => (16, if op.choice(&["lo", "hi"])? == "hi" { 2 } else { 0 }),
    };
    let xs = op.unpack(op.word(x)?, Type::int(x_bits));
    let ys = op.unpack(op.word(y)?, Type::int(8));
    let (b, mut sum) = (op.b, op.word(sum)?);
    for (&x, &y) in xs.iter().zip(&ys[skipped..]) {
        let widen = |part, ty: PtxType| b.resize(part, sum.ty(), ty.is_signed());
        sum = b.add(sum, b.mul(widen(x, types[0]), widen(y, types[1])));
    }
    op.write(result, sum)
}
