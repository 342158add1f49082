//! `cvt`.

use ptx_syntax::{Kind, Type as PtxType};

use super::Result;
use super::float::{Limits, Rounding, flush, narrow, rounded, widen};
use super::op::{Op, element_type};
use crate::define::arithmetic::{Dialect, to_integer};
use crate::ir::{Builder, Opcode, RealPredicate, Type, Value};

const TYPES: &str =
    "u8 u16 u32 u64 s8 s16 s32 s64 f16 bf16 tf32 f32 f64 f16x2 bf16x2 e4m3x2 e5m2x2";

pub fn convert(op: &Op) -> Result {
    if op.flag("pack") {
        return pack(op);
    }
    let (b, to, from) = (op.b, op.ty(TYPES)?, op.ty(TYPES)?);
    // Of two operands, the first goes to the upper half.
    let (result, sources) = match (to.elements, from.elements) {
        (2, 1) => op.exactly().map(|[result, high, low]| (result, vec![low, high]))?,
        (1, 2) => return Err("a pair cannot become one number".into()),
        _ => op.exactly().map(|[result, source]| (result, vec![source]))?,
    };
    let sources = sources.into_iter().map(|source| op.numbers(source, from));
    let sources = sources.collect::<Result<Vec<_>>>()?.concat();
    if !to.is_float() && !from.is_float() {
        let x = if op.flag("sat") {
            saturate(b, sources[0], from, range(to.is_signed(), to.bits()))
        } else {
            sources[0]
        };
        return op.write_extended(
            result,
            b.resize(x, element_type(to), from.is_signed()),
            to.is_signed(),
        );
    }

    let (limits, to_whole) = (Limits::take(op), op.option(&["rni", "rzi", "rpi", "rmi"]));
    let (rounding, ties_away) = (op.take(Rounding::parse), to.kind == Kind::Tf32 && op.flag("rna"));
    let stays_finite = op.flag("satfinite");
    if to_whole.is_some() && !from.is_float() || to_whole.is_none() && !to.is_float() {
        return Err("expected .rni, .rzi, .rpi or .rmi just if a float is made whole".into());
    }
    let each = |x: Value| {
        let rounding = rounding.unwrap_or(Rounding::Nearest);
        if !from.is_float() {
            return limits
                .clamp(b, from_integer(op, x, from.is_signed(), element_type(to), rounding));
        }
        let mut x = widen(
            b,
            from_float8(
                b,
                flush(b, x, limits.flushes && from.bits() == 32 && from.elements == 1),
                from,
            ),
        );
        x = match to_whole {
            Some("rni") => b.apply("rint", &[x]),
            Some("rpi") => b.apply("ceil", &[x]),
            Some("rmi") => b.apply("floor", &[x]),
            Some(_) if to.is_float() => b.apply("trunc", &[x]),
            _ => x,
        };
        if !to.is_float() {
            return to_integer(b, x, element_type(to), to.is_signed(), Dialect::Nvidia);
        }
        // Zero, one and the largest number are exact in the new type, so clamping may come first.
        x = limits.clamp(b, x);
        if stays_finite {
            x = clamp_to(b, x, largest(to));
        }
        match to.kind {
            Kind::E4m3 | Kind::E5m2 => {
                let fraction = Value::i32(if to.kind == Kind::E4m3 { 3 } else { 2 });
                let arguments =
                    [narrow(b, x, Type::float()), fraction, Type::float().real(largest(to))];
                b.resize(op.ask("to_float8", &arguments), Type::int(8), false)
            }
            Kind::Tf32 => to_tf32(b, narrow(b, x, Type::float()), rounding, ties_away),
            _ => {
                let y = resize_float(op, x, element_type(to), rounding);
                flush(b, y, limits.flushes && to.element_bits == 32)
            }
        }
    };
    if !from.is_float() && !matches!(to.kind, Kind::Float | Kind::BFloat) {
        return Err("an integer cannot become this type".into());
    }
    let results: Vec<_> = sources.into_iter().map(each).collect();
    op.write_extended(result, op.pack(&results), to.is_signed())
}

fn range(is_signed: bool, bits: u32) -> [i128; 2] {
    if is_signed { [-1 << (bits - 1), (1 << (bits - 1)) - 1] } else { [0, (1 << bits) - 1] }
}

fn saturate(b: &Builder, mut x: Value, from: PtxType, [least, most]: [i128; 2]) -> Value {
    let [own_least, own_most] = range(from.is_signed(), from.bits());
    if least > own_least {
        x = b.apply("smax", &[x, x.ty().constant(least as i64)]);
    }
    if most < own_most {
        x = b.apply(&super::integer::bound("min", from), &[x, x.ty().constant(most as i64)]);
    }
    x
}

/// Two saturated integers go in at the low end of the last operand.
fn pack(op: &Op) -> Result {
    let (b, to) = (op.b, op.choice(&["u2", "s2", "u4", "s4", "u8", "s8", "u16", "s16"])?);
    let (bits, from) = (to[1..].parse().unwrap_or(16), op.ty("s32")?);
    op.choice(&["sat"])?;
    let both = |high, low| {
        let bounds = range(to.starts_with('s'), bits);
        let cut = |x| b.resize(saturate(b, x, from, bounds), Type::int(bits), false);
        op.to_word(op.pack(&[cut(low), cut(high)]))
    };
    if bits == 16 {
        return op.map(from, |[high, low]| both(high, low));
    }
    op.map(op.ty("b32")?, |[high, low, rest]| {
        b.or(both(high, low), b.shl(rest, Value::i32(2 * bits)))
    })
}

fn largest(ty: PtxType) -> f64 {
    match (ty.kind, ty.element_bits) {
        (Kind::E4m3, _) => 448.0,
        (Kind::E5m2, _) => 57344.0,
        (Kind::BFloat, _) => f32::from_bits(0x7f7f_0000).into(),
        (Kind::Tf32, _) => f32::from_bits(0x7f7f_e000).into(),
        (_, 16) => 65504.0,
        (_, 32) => f32::MAX.into(),
        _ => f64::MAX,
    }
}

/// Keeps a NaN.
fn clamp_to(b: &Builder, x: Value, largest: f64) -> Value {
    let largest = x.ty().real(largest);
    let is_beyond = b.compare_floats(RealPredicate::LLVMRealOGT, b.apply("fabs", &[x]), largest);
    b.select(is_beyond, b.apply("copysign", &[largest, x]), x)
}

/// An 8-bit float as a `float`, and any other as it is.
pub fn from_float8(b: &Builder, x: Value, ty: PtxType) -> Value {
    let short = Type::int(16);
    let as_half = |bits| widen(b, b.bitcast(bits, Type::half()));
    let upper = || b.shl(b.resize(x, short, false), short.constant(8));
    match ty.kind {
        Kind::E5m2 => as_half(upper()),
        Kind::E4m3 => {
            // With one more bit of exponent it is a 16-bit float, whose bias is greater by 8.
            let size = b.and(b.lshr(upper(), short.constant(1)), short.constant(0x3f80));
            let small = as_half(b.or(b.and(upper(), short.constant(0x8000)), size));
            let number = b.binary(Opcode::LLVMFMul, small, Type::float().real(256.0));
            b.select(b.equal(size, short.constant(0x3f80)), Type::float().real(f64::NAN), number)
        }
        _ => x,
    }
}

fn to_tf32(b: &Builder, x: Value, rounding: Rounding, ties_away: bool) -> Value {
    const DROPPED: u32 = 13;
    let (bits, half) = (b.bitcast(x, Type::int(32)), 1 << (DROPPED - 1));
    let last_kept = b.and(b.lshr(bits, Value::i32(DROPPED)), Value::i32(1));
    let raised = match rounding {
        _ if ties_away => b.add_constant(bits, half),
        Rounding::Nearest => b.add(b.add_constant(bits, half - 1), last_kept),
        _ => bits,
    };
    let is_nan = b.compare_floats(RealPredicate::LLVMRealUNO, x, x);
    b.and(b.select(is_nan, Value::i32(i32::MAX), raised), Value::i32(-1 << DROPPED))
}

fn from_integer(op: &Op, x: Value, is_signed: bool, to: Type, rounding: Rounding) -> Value {
    let (b, opcode) = (op.b, if is_signed { Opcode::LLVMSIToFP } else { Opcode::LLVMUIToFP });
    if rounding == Rounding::Nearest && to != Type::bfloat() {
        // An integer that a float cannot hold exactly is too large for 16 bits anyway.
        return narrow(
            b,
            b.cast(opcode, x, if to == Type::half() { Type::float() } else { to }),
            to,
        );
    }
    // The low 16 bits and the rest are both exact as doubles.
    let x = b.resize(x, Type::int(64), is_signed);
    let parts =
        [!0xffff, 0xffff].map(|it| b.cast(opcode, b.and(x, Value::i64(it)), Type::double()));
    round_sum(op, parts, to, rounding)
}

/// Takes a `float` or a `double`.
fn resize_float(op: &Op, x: Value, to: Type, rounding: Rounding) -> Value {
    let b = op.b;
    match (x.ty().bits(), to.bits()) {
        (32, 64) => b.cast(Opcode::LLVMFPExt, x, to),
        (32, 32) | (64, 64) => x,
        (64, 32) if rounding == Rounding::Nearest => narrow(b, x, to),
        (32, _) => to_short(op, x, to, rounding),
        _ => round_sum(op, [x, Type::double().real(-0.0)], to, rounding),
    }
}

/// Rounds the exact sum of two doubles.
fn round_sum(op: &Op, [x, y]: [Value; 2], to: Type, rounding: Rounding) -> Value {
    match to.bits() {
        64 => rounded(op, "add", rounding, &[x, y]),
        32 => op.library("narrow", to, &[rounding.value(), x, y]),
        _ => to_short(op, op.library("narrow_to_odd", Type::float(), &[x, y]), to, rounding),
    }
}

/// Rounds a `float` to a 16-bit float.
fn to_short(op: &Op, x: Value, to: Type, rounding: Rounding) -> Value {
    let (b, short) = (op.b, Type::int(16));
    let nearest = narrow(b, x, to);
    if rounding == Rounding::Nearest {
        return nearest;
    }
    let error = b.binary(Opcode::LLVMFSub, x, widen(b, nearest));
    let bits =
        op.ask("redirect", &[rounding.value(), op.to_word(b.bitcast(nearest, short)), error]);
    b.bitcast(b.resize(bits, short, false), to)
}
