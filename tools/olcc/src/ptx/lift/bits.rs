//! Logic, shifts and fields of bits.

use super::Result;
use super::op::{Op, WORD};
use crate::define::arithmetic::{self, Dialect};
use crate::ir::{Builder, Opcode, Type, Value};

/// Shifts by a 32-bit count, which may be the width or more.
fn shifted(b: &Builder, opcode: Opcode, value: Value, count: Value) -> Value {
    let (ty, bits) = (value.ty(), i64::from(value.ty().bits()));
    match count.as_int() {
        Some(count) if (0..bits).contains(&count) => b.binary(opcode, value, ty.constant(count)),
        _ => {
            let count = if bits < 32 { b.apply("umin", &[count, Value::i32(bits)]) } else { count };
            arithmetic::shift(b, opcode, value, b.resize(count, ty, false), Dialect::Nvidia)
        }
    }
}

fn low_ones(b: &Builder, ty: Type, count: Value) -> Value {
    b.not(shifted(b, Opcode::LLVMShl, ty.ones(), count))
}

pub fn logic(op: &Op) -> Result {
    let (b, ty) = (op.b, op.ty("pred b16 b32 b64")?);
    match op.name {
        "and" => op.map(ty, |[x, y]| b.and(x, y)),
        "or" => op.map(ty, |[x, y]| b.or(x, y)),
        "xor" => op.map(ty, |[x, y]| b.xor(x, y)),
        "not" => op.map(ty, |[x]| b.not(x)),
        _ => op.map(ty, |[x]| b.resize(b.equal(x, x.ty().zero()), x.ty(), false)),
    }
}

/// Bit `4x + 2y + z` of the table is the result for those three bits.
fn look_up(b: &Builder, [x, y, z, table]: [Value; 4]) -> Value {
    let entry = |row: u32| b.resize(b.lshr(table, Value::i32(row)), Type::int(1), false);
    let mut rows: Vec<_> = (0..8).map(|row| b.resize(entry(row), x.ty(), true)).collect();
    for input in [z, y, x] {
        let pick = |pair: &[Value]| b.xor(pair[0], b.and(input, b.xor(pair[0], pair[1])));
        rows = rows.chunks(2).map(pick).collect();
    }
    rows[0]
}

/// With `.and` or `.or`, it also joins a predicate with whether the result has any bit set.
pub fn table(op: &Op) -> Result {
    let (b, ty) = (op.b, op.ty("b32")?);
    let Some(joint) = op.option(&["and", "or"]) else { return op.map(ty, |all| look_up(b, all)) };
    let [result, x, y, z, table, other] = op.exactly()?;
    let value = look_up(b, [op.word(x)?, op.word(y)?, op.word(z)?, op.word(table)?]);
    let (any, other) = (b.non_zero(value), op.predicate(other)?);
    op.write_pair(result, value, if joint == "and" { b.and(any, other) } else { b.or(any, other) })
}

pub fn shift(op: &Op) -> Result {
    let ([result, value, count], ty) =
        (op.exactly()?, op.ty("b16 b32 b64 u16 u32 u64 s16 s32 s64")?);
    let opcode = match op.name {
        "shl" => Opcode::LLVMShl,
        _ if ty.is_signed() => Opcode::LLVMAShr,
        _ => Opcode::LLVMLShr,
    };
    op.write(result, shifted(op.b, opcode, op.read(value, ty)?, op.word(count)?))
}

pub fn funnel_shift(op: &Op) -> Result {
    let (b, is_left) = (op.b, op.choice(&["l", "r"])? == "l");
    let clamps = op.choice(&["clamp", "wrap"])? == "clamp";
    op.map(op.ty("b32")?, |[low, high, count]| {
        let wrapped = b.apply(if is_left { "fshl" } else { "fshr" }, &[high, low, count]);
        match clamps {
            true => {
                b.select(b.below(count, Value::i32(32)), wrapped, if is_left { low } else { high })
            }
            false => wrapped,
        }
    })
}

pub fn scan(op: &Op) -> Result {
    let ty = op.ty(if op.name == "bfind" { "u32 u64 s32 s64" } else { "b32 b64" })?;
    let (b, [result, source]) = (op.b, op.exactly()?);
    let (mut x, top) = (op.read(source, ty)?, Value::i32(ty.bits() - 1));
    let leading_zeros = |x| op.to_word(b.apply("ctlz", &[x, Value::bool(false)]));
    let value = match op.name {
        "popc" => op.to_word(b.apply("ctpop", &[x])),
        "clz" => leading_zeros(x),
        "brev" => b.apply("bitreverse", &[x]),
        _ => {
            if ty.is_signed() {
                x = b.xor(x, shifted(b, Opcode::LLVMAShr, x, top));
            }
            let zeros = leading_zeros(x);
            let found = if op.flag("shiftamt") { zeros } else { b.sub(top, zeros) };
            b.select(b.non_zero(x), found, Value::i32(-1))
        }
    };
    op.write(result, value)
}

pub fn find_set_bit(op: &Op) -> Result {
    op.map(op.ty("b32")?, |arguments: [Value; 3]| op.ask("find_set_bit", &arguments))
}

fn low_byte(op: &Op, operand: &ptx_syntax::Operand) -> Result<Value> {
    Ok(op.b.and(op.word(operand)?, Value::i32(0xff)))
}

/// The bits beyond the value's own are those of its sign.
fn extracted(b: &Builder, value: Value, start: Value, length: Value, is_signed: bool) -> Value {
    let (ty, opcode) = (value.ty(), if is_signed { Opcode::LLVMAShr } else { Opcode::LLVMLShr });
    let (moved, kept) = (shifted(b, opcode, value, start), low_ones(b, ty, length));
    if !is_signed {
        return b.and(moved, kept);
    }
    // The highest bit of `kept`, which is none for an empty field.
    let sign_bit = b.xor(kept, b.lshr(kept, ty.constant(1)));
    b.sub(b.xor(b.and(moved, kept), sign_bit), sign_bit)
}

pub fn extract(op: &Op) -> Result {
    let ([result, value, start, length], ty) = (op.exactly()?, op.ty("u32 u64 s32 s64")?);
    let (start, length) = (low_byte(op, start)?, low_byte(op, length)?);
    op.write(result, extracted(op.b, op.read(value, ty)?, start, length, ty.is_signed()))
}

pub fn insert(op: &Op) -> Result {
    let (b, [result, field, whole, start, length], ty) = (op.b, op.exactly()?, op.ty("b32 b64")?);
    let (field, whole, start) = (op.read(field, ty)?, op.read(whole, ty)?, low_byte(op, start)?);
    let ones = low_ones(b, field.ty(), low_byte(op, length)?);
    let [field, mask] = [field, ones].map(|it| shifted(b, Opcode::LLVMShl, it, start));
    op.write(result, b.or(b.and(field, mask), b.and(whole, b.not(mask))))
}

pub fn field(op: &Op) -> Result {
    let (b, wraps) = (op.b, op.choice(&["clamp", "wrap"])? == "wrap");
    let count = |it| if wraps { b.and(it, Value::i32(31)) } else { it };
    if op.name == "bmsk" {
        return op.map(op.ty("b32")?, |[start, length]| {
            shifted(b, Opcode::LLVMShl, low_ones(b, start.ty(), count(length)), count(start))
        });
    }
    let ty = op.ty("u32 s32")?;
    op.map(ty, |[value, length]| extracted(b, value, Value::i32(0), count(length), ty.is_signed()))
}

/// The selectors that each mode stands for, by the low two bits of the last operand.
const PERMUTATIONS: [(&str, [i64; 4]); 6] = [
    ("f4e", [0x3210, 0x4321, 0x5432, 0x6543]),
    ("b4e", [0x5670, 0x6701, 0x7012, 0x0123]),
    ("rc8", [0x0000, 0x1111, 0x2222, 0x3333]),
    ("ecl", [0x3210, 0x3211, 0x3222, 0x3333]),
    ("ecr", [0x0000, 0x1110, 0x2210, 0x3210]),
    ("rc16", [0x1010, 0x3232, 0x1010, 0x3232]),
];

pub fn permute(op: &Op) -> Result {
    let mode = op.take(|name| PERMUTATIONS.into_iter().find(|mode| mode.0 == name));
    let (b, byte) = (op.b, Type::int(8));
    let part = |word, mask| b.and(word, Value::i32(mask));
    op.ty("b32")?;
    op.map(WORD, |[low, high, mut selector]| {
        if let Some((_, selectors)) = mode {
            let which = part(selector, 3);
            selector = (0..).zip(selectors).fold(Value::i32(0), |others, (index, own)| {
                b.select(b.equal(which, Value::i32(index)), Value::i32(own), others)
            });
        }
        op.pack(&[0, 4, 8, 12].map(|start| {
            let digit = b.lshr(selector, Value::i32(start));
            let word = b.select(b.non_zero(part(digit, 4)), high, low);
            let picked = b.resize(b.lshr(word, b.mul_constant(part(digit, 3), 8)), byte, false);
            let sign = b.binary(Opcode::LLVMAShr, picked, byte.constant(7));
            b.select(b.non_zero(part(digit, 8)), sign, picked)
        }))
    })
}
