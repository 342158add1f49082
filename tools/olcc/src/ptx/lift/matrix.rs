//! The instructions for tensor cores, as shuffles and plain arithmetic.
//!
//! All of them spread a matrix over a warp in one way. The four lanes of a *quad* hold one row, and
//! lane `4 * row + place` has a word of neighbouring elements at that place in it. Further
//! registers hold the rows from 8 on, and then further columns. `B` is held by columns.

use ptx_syntax::{Kind, Space, Type as PtxType};

use super::Result;
use super::convert::from_float8;
use super::float::{narrow, widen};
use super::op::{ADDRESS, Op, WORD, element_type};
use crate::ir::{Type, Value};
use crate::ptx::pointers::Window;

const QUAD: u32 = 4;

struct Warp<'o, 'a> {
    op: &'o Op<'a>,
    /// The number of this lane's quad, and its place there.
    row: Value,
    place: Value,
}

impl<'o, 'a> Warp<'o, 'a> {
    fn take(op: &'o Op<'a>) -> Result<Self> {
        op.choice(&["sync"]).and(op.choice(&["aligned"]))?;
        let (b, lane, quad) = (op.b, op.ask("lane", &[]), Value::i32(QUAD));
        Ok(Self { op, row: b.udiv(lane, quad), place: b.urem(lane, quad) })
    }

    fn read(&self, value: Value, lane: Value) -> Value {
        let (op, whole_warp) = (self.op, Value::i32(-1));
        let words = op.unpack(value, Type::int(32)).into_iter();
        op.pack(&words.map(|it| op.ask("shuffle", &[whole_warp, it, lane])).collect::<Vec<_>>())
    }

    fn read_at(&self, value: Value, row: Value, place: Value) -> Value {
        self.read(value, self.op.b.add(self.op.b.mul_constant(row, QUAD.into()), place))
    }

    /// The first or second of the two columns that this lane has of a matrix with eight.
    fn column(&self, which: i64) -> Value {
        self.op.b.add_constant(self.op.b.mul_constant(self.place, 2), which)
    }

    /// For a matrix of 8 by 8 elements of 16 bits.
    fn transposed(&self, word: Value) -> Value {
        let (b, two) = (self.op.b, Value::i32(2));
        self.op.pack(&[0, 1].map(|which| {
            let pair = self.read_at(word, self.column(which), b.udiv(self.row, two));
            b.resize(b.lshr(pair, b.mul_constant(b.urem(self.row, two), 16)), Type::int(16), false)
        }))
    }
}

pub fn transpose(op: &Op) -> Result {
    let warp = Warp::take(op)?;
    op.choice(&["m8n8"]).and(op.choice(&["trans"])).and(op.ty("b16"))?;
    op.map(WORD, |[word]| warp.transposed(word))
}

/// Each run of eight lanes gives the addresses of one matrix's rows.
pub fn transfer(op: &Op) -> Result {
    let (b, warp, is_transposed) = (op.b, Warp::take(op)?, op.flag("trans"));
    op.choice(&["m8n8"]).and(op.ty("b16"))?;
    let count = op.choice(&["x1", "x2", "x4"])?[1..].parse().unwrap_or(1);
    let (is_load, [first, second]) = (op.name == "ldmatrix", op.exactly()?);
    let (registers, address) = if is_load { (first, second) } else { (second, first) };
    let space = op.space().map(|_| Space::Shared);
    let own_row = op.to_word(Window::Shared.address(b, op.pointer(address, space)?));
    let arrange = |word| if is_transposed { warp.transposed(word) } else { word };
    // Other lanes' accesses to the rows come before this one, or after it, as a whole.
    let sync = || op.library("sync_warp", Type::void(), &[Value::i32(-1)]);
    sync();
    for (matrix, register) in (0..).zip(op.vector_of(registers, count)?) {
        let row = warp.read(own_row, b.add_constant(warp.row, 8 * matrix));
        let place = Window::Shared.pointer(b, b.add(row, b.mul_constant(warp.place, 4)));
        match is_load {
            true => op.write(&register, arrange(b.load(row.ty(), place)))?,
            false => _ = b.store(arrange(op.word(&register)?), place),
        }
    }
    sync();
    Ok(())
}

/// Gives the rows and the depth of a shape such as `m16n8k16`.
fn shape(name: &str) -> Option<(u32, u32)> {
    let (rows, depth) = name.strip_prefix('m')?.split_once("n8k")?;
    Some((rows.parse().ok()?, depth.parse().ok()?))
}

fn any_type(name: &str) -> Option<PtxType> {
    match name {
        "s4" => Some(PtxType::new(Kind::Signed, 4)),
        "u4" => Some(PtxType::new(Kind::Unsigned, 4)),
        _ => PtxType::parse(name).filter(|ty| ty.elements == 1),
    }
}

/// Whether factors of a type can be summed in another.
fn suits(factor: PtxType, sum: PtxType) -> bool {
    match (sum.kind, sum.bits(), factor.kind, factor.bits()) {
        (Kind::Signed, 32, Kind::Signed | Kind::Unsigned, 4 | 8) => true,
        (Kind::Float, 16 | 32, Kind::Float, 16) | (Kind::Float, 64, Kind::Float, 64) => true,
        (Kind::Float, 16 | 32, Kind::E4m3 | Kind::E5m2, _) => true,
        (Kind::Float, 32, kind, _) => matches!(kind, Kind::BFloat | Kind::Tf32),
        _ => false,
    }
}

pub fn multiply(op: &Op) -> Result {
    let (b, warp, unsupported) = (op.b, Warp::take(op)?, "this shape or type is not supported");
    let (rows, depth) = op.take(shape).ok_or(unsupported)?;
    let [Some(d), Some(left), Some(right), Some(c)] = [(); 4].map(|()| op.take(any_type)) else {
        return Err(unsupported.into());
    };
    let register = if left.bits() == 64 { ADDRESS } else { WORD };
    let depth_of_one = QUAD * register.bits() / left.bits();
    let fits = [left, right].into_iter().all(|it| suits(it, d) && suits(it, c))
        && left.bits() == right.bits()
        && matches!(rows, 8 | 16)
        && [1, 2, 4].map(|steps| steps * depth_of_one).contains(&depth);
    if !fits || op.option(&["row", "col"]) != Some("row") || !op.flag("col") {
        return Err(unsupported.into());
    }
    let saturates = !d.is_float() && op.flag("satfinite");
    op.flag("rn");

    let ([result, a, b_operand, addend], halves, steps) =
        (op.exactly()?, rows as usize / 8, (depth / depth_of_one) as usize);
    let (a, columns) =
        (op.read_vector(a, halves * steps, register)?, op.read_vector(b_operand, steps, register)?);
    // Two 16-bit sums share a register.
    let packed = |ty: PtxType| PtxType { elements: if ty.bits() == 16 { 2 } else { 1 }, ..ty };
    let addends = op.vector_of(addend, 2 * halves / packed(c).elements as usize)?;
    let addends = addends.iter().map(|it| op.numbers(it, packed(c))).collect::<Result<Vec<_>>>()?;
    let widen_sum =
        |x: Value| if saturates { b.resize(x, Type::int(64), true) } else { widen(b, x) };
    let mut sums: Vec<_> = addends.concat().into_iter().map(widen_sum).collect();

    let sum_type = sums[0].ty();
    let factors = |word, ty: PtxType| -> Vec<Value> {
        // The low 13 bits of a `tf32` do not count.
        let word = if ty.kind == Kind::Tf32 { b.and(word, Value::i32(-1 << 13)) } else { word };
        let convert = |x| match ty.is_float() {
            true => widen(b, from_float8(b, x, ty)),
            false => b.resize(x, sum_type, ty.is_signed()),
        };
        op.unpack(word, element_type(ty)).into_iter().map(convert).collect()
    };
    for (step, place) in (0..steps).flat_map(|step| (0..QUAD).map(move |it| (step, Value::i32(it))))
    {
        let ys =
            [0, 1].map(|it| factors(warp.read_at(columns[step], warp.column(it), place), right));
        for (half, pair) in sums.chunks_mut(2).enumerate() {
            let xs = factors(warp.read_at(a[step * halves + half], warp.row, place), left);
            for (sum, ys) in pair.iter_mut().zip(&ys) {
                *sum = xs.iter().zip(ys).fold(*sum, |sum, (&x, &y)| match d.is_float() {
                    true => b.apply("fma", &[x, y, sum]),
                    false => b.add(sum, b.mul(x, y)),
                });
            }
        }
    }
    let finish = |sum: Value| match d.is_float() {
        true => narrow(b, sum, element_type(d)),
        false => {
            let [least, most] = [i32::MIN, i32::MAX].map(|it| sum_type.constant(it.into()));
            op.to_word(b.apply("smin", &[b.apply("smax", &[sum, least]), most]))
        }
    };
    let sums: Vec<_> = sums.into_iter().map(finish).collect();
    let words: Vec<_> = sums.chunks(packed(d).elements as usize).map(|it| op.pack(it)).collect();
    op.write_vector(result, &words)
}
