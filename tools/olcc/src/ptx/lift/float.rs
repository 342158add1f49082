//! Floating-point arithmetic.
//!
//! The 16-bit types are computed as `float`, which has more than twice their bits, so rounding
//! twice changes no sum or product. Where PTX allows an approximation, the result is a precise one.

use ptx_syntax::{Kind, Type as PtxType};

use super::Result;
use super::op::{Op, element_type};
use crate::ir::{Builder, Opcode, RealPredicate, Type, Value};

pub const FLOATS: &str = "f32 f64 f16 f16x2 bf16 bf16x2 f32x2";

/// In the order of `__offload::__mode`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rounding {
    Nearest,
    TowardZero,
    Up,
    Down,
}

impl Rounding {
    pub fn parse(name: &str) -> Option<Self> {
        let all =
            [("rn", Self::Nearest), ("rz", Self::TowardZero), ("rp", Self::Up), ("rm", Self::Down)];
        all.into_iter().find(|known| known.0 == name).map(|known| known.1)
    }

    pub fn value(self) -> Value {
        Value::i32(self as u32)
    }
}

/// A 16-bit float as a `float`, and any other as it is.
pub fn widen(b: &Builder, x: Value) -> Value {
    if x.ty().bits() == 16 { b.cast(Opcode::LLVMFPExt, x, Type::float()) } else { x }
}

/// Rounds to nearest.
pub fn narrow(b: &Builder, x: Value, ty: Type) -> Value {
    if x.ty() == ty { x } else { b.cast(Opcode::LLVMFPTrunc, x, ty) }
}

fn least_normal(ty: Type) -> f64 {
    match ty.bits() {
        64 => f64::MIN_POSITIVE,
        _ if ty == Type::half() => 2f64.powi(-14),
        _ => f32::MIN_POSITIVE.into(),
    }
}

/// Makes a subnormal number a zero of its sign, if `.ftz` was given.
pub fn flush(b: &Builder, x: Value, flushes: bool) -> Value {
    if !flushes {
        return x;
    }
    let (wide, int) = (widen(b, x), Type::int(x.ty().bits()));
    let least = wide.ty().real(least_normal(x.ty()));
    let is_tiny = b.compare_floats(RealPredicate::LLVMRealOLT, b.apply("fabs", &[wide]), least);
    let bits = b.bitcast(x, int);
    b.bitcast(b.select(is_tiny, b.and(bits, sign_bit(int)), bits), x.ty())
}

fn sign_bit(int: Type) -> Value {
    int.constant(1 << (int.bits() - 1))
}

/// What the modifiers do to a result after it is rounded.
pub struct Limits {
    pub flushes: bool,
    saturates: bool,
    rectifies: bool,
}

impl Limits {
    pub fn take(op: &Op) -> Self {
        Self { flushes: op.flag("ftz"), saturates: op.flag("sat"), rectifies: op.flag("relu") }
    }

    pub fn apply(&self, b: &Builder, x: Value) -> Value {
        self.clamp(b, flush(b, x, self.flushes))
    }

    /// `.sat` makes zero of a NaN, and `.relu` keeps it.
    pub fn clamp(&self, b: &Builder, mut x: Value) -> Value {
        let (ty, wide) = (x.ty(), widen(b, x));
        let is = |predicate, bound| b.compare_floats(predicate, wide, wide.ty().real(bound));
        if self.saturates {
            x = b.select(is(RealPredicate::LLVMRealOGT, 1.0), ty.real(1.0), x);
            x = b.select(is(RealPredicate::LLVMRealOGT, 0.0), x, ty.zero());
        } else if self.rectifies {
            x = b.select(is(RealPredicate::LLVMRealOLE, 0.0), ty.zero(), x);
        }
        x
    }
}

pub fn arithmetic(op: &Op) -> Result {
    let is_basic = !matches!(op.name, "div" | "rcp" | "sqrt");
    let ty = op.ty(if is_basic { FLOATS } else { "f32 f64" })?;
    let (b, limits, real) = (op.b, Limits::take(op), element_type(ty));
    let is_allowed = |it: &Rounding| ty.element_bits > 16 || *it == Rounding::Nearest;
    let rounding = op.take(|name| Rounding::parse(name).filter(is_allowed));
    let is_approximate = !is_basic && op.option(&["approx", "full"]) == Some("approx");
    let compute = |name: &str, inputs: &[Value]| {
        let inputs: Vec<_> =
            inputs.iter().map(|&x| widen(b, flush(b, x, limits.flushes))).collect();
        let result = match (name, &inputs[..]) {
            ("fma", &[x, y, z]) if ty.element_bits == 16 => {
                let [x, y, z] = [x, y, z].map(|it| b.cast(Opcode::LLVMFPExt, it, Type::double()));
                op.library("narrow_to_odd", Type::float(), &[b.binary(Opcode::LLVMFMul, x, y), z])
            }
            ("div", &[x, y]) if is_approximate && op.name == "div" => quick_quotient(b, x, y),
            _ => rounded(op, name, rounding.unwrap_or(Rounding::Nearest), &inputs),
        };
        limits.apply(b, narrow(b, result, real))
    };
    match op.name {
        "fma" | "mad" => op.map(ty, |inputs: [Value; 3]| compute("fma", &inputs)),
        "sqrt" => op.map(ty, |[x]| compute("sqrt", &[x])),
        "rcp" => op.map(ty, |[x]| compute("div", &[real.real(1.0), x])),
        name => op.map(ty, |[x, y]| compute(name, &[x, y])),
    }
}

/// `div.approx` multiplies by the reciprocal, which it takes for zero where that is subnormal.
fn quick_quotient(b: &Builder, x: Value, y: Value) -> Value {
    let [limit, infinity] = [1.0 / least_normal(y.ty()), f64::INFINITY].map(|it| y.ty().real(it));
    let is_huge = b.compare_floats(RealPredicate::LLVMRealOGT, b.apply("fabs", &[y]), limit);
    b.binary(Opcode::LLVMFDiv, x, b.select(is_huge, b.apply("copysign", &[infinity, y]), y))
}

/// One operation on `float` or `double`. Nothing fuses it with another.
pub fn rounded(op: &Op, name: &str, rounding: Rounding, inputs: &[Value]) -> Value {
    let (b, ty) = (op.b, inputs[0].ty());
    match (rounding, name, inputs) {
        (Rounding::Nearest, "add", &[x, y]) => b.binary(Opcode::LLVMFAdd, x, y),
        (Rounding::Nearest, "sub", &[x, y]) => b.binary(Opcode::LLVMFSub, x, y),
        (Rounding::Nearest, "mul", &[x, y]) => b.binary(Opcode::LLVMFMul, x, y),
        (Rounding::Nearest, "div", &[x, y]) => b.binary(Opcode::LLVMFDiv, x, y),
        (Rounding::Nearest, ..) => b.apply(name, inputs),
        (_, "sub", &[x, y]) => rounded(op, "add", rounding, &[x, b.negate_float(y)]),
        _ => op.library(
            &format!("{name}_f{}", ty.bits()),
            ty,
            &[&[rounding.value()], inputs].concat(),
        ),
    }
}

pub fn approximation(op: &Op) -> Result {
    let ty = op.ty(match op.name {
        "rsqrt" => "f32 f64",
        "ex2" | "tanh" => "f32 f16 f16x2 bf16 bf16x2",
        _ => "f32",
    })?;
    let (b, flushes, _) = (op.b, op.flag("ftz"), op.choice(&["approx"])?);
    op.map(ty, |[x]| {
        let wide = widen(b, flush(b, x, flushes));
        let result = match op.name {
            "rsqrt" => b.binary(Opcode::LLVMFDiv, wide.ty().real(1.0), b.apply("sqrt", &[wide])),
            "lg2" => b.apply("log2", &[wide]),
            "ex2" => b.apply("exp2", &[wide]),
            name => b.apply(name, &[wide]),
        };
        flush(b, narrow(b, result, x.ty()), flushes)
    })
}

pub fn extreme(op: &Op) -> Result {
    let (b, ty, flushes, keeps_nan) = (op.b, op.ty(FLOATS)?, op.flag("ftz"), op.flag("NaN"));
    let joins_signs = op.flag("xorsign") && op.choice(&["abs"]).map(|_| true)?;
    let name = format!("{}imum{}", op.name, if keeps_nan { "" } else { "num" });
    let pick = |inputs: [Value; 2]| {
        let [x, y] = inputs.map(|it| widen(b, flush(b, it, flushes)));
        let result = match joins_signs {
            true => {
                let size = b.apply(&name, &[x, y].map(|it| b.apply("fabs", &[it])));
                let [x, y] = [x, y].map(|it| b.bitcast(it, Type::int(it.ty().bits())));
                b.apply("copysign", &[size, b.bitcast(b.xor(x, y), size.ty())])
            }
            false => b.apply(&name, &[x, y]),
        };
        narrow(b, result, element_type(ty))
    };
    match op.operands.len() {
        4 => op.map(ty, |[x, y, z]| pick([pick([x, y]), z])),
        _ => op.map(ty, pick),
    }
}

pub fn sign(op: &Op) -> Result {
    let (b, ty, flushes) = (op.b, op.ty(FLOATS)?, op.flag("ftz"));
    op.map(ty, |[x]| match (op.name, flush(b, x, flushes)) {
        ("abs", x) => b.apply("fabs", &[x]),
        (_, x) => b.negate_float(x),
    })
}

pub fn copy_sign(op: &Op) -> Result {
    op.map(op.ty("f32 f64")?, |[sign, size]| op.b.apply("copysign", &[size, sign]))
}

pub fn test(op: &Op) -> Result {
    use RealPredicate::*;
    let class =
        op.choice(&["finite", "infinite", "number", "notanumber", "normal", "subnormal"])?;
    let (b, ty) = (op.b, op.ty("f32 f64")?);
    op.map(PtxType::new(Kind::Float, ty.bits()), |[x]| {
        let size = b.apply("fabs", &[x]);
        let is = |predicate, bound| b.compare_floats(predicate, size, x.ty().real(bound));
        let is_subnormal = || b.and(is(LLVMRealOLT, least_normal(x.ty())), is(LLVMRealOGT, 0.0));
        match class {
            "finite" => is(LLVMRealOLT, f64::INFINITY),
            "infinite" => is(LLVMRealOEQ, f64::INFINITY),
            "number" => is(LLVMRealORD, 0.0),
            "notanumber" => is(LLVMRealUNO, 0.0),
            // PTX counts zero as normal.
            "normal" => b.and(is(LLVMRealOLT, f64::INFINITY), b.not(is_subnormal())),
            _ => is_subnormal(),
        }
    })
}
