//! Expressions of 32-bit numbers, with every input of each operation allowed.

use std::rc::Rc;

use fastrand::Rng;

use super::model::{Expression, INPUT, Thread};

/// Source in which `#` and `@` are the operands, and its value by the PTX manual.
type Operation = (&'static str, fn(u32, u32) -> u32);

const OPERATIONS: [Operation; 22] = [
    ("(# + @)", u32::wrapping_add),
    ("(# * @)", u32::wrapping_mul),
    ("(# ^ @)", |a, b| a ^ b),
    ("in[(# + @) % 32]", |a, b| INPUT[a.wrapping_add(b) as usize % 32]),
    ("(# << @)", u32::unbounded_shl),
    ("(# >> @ % 40)", |a, b| a.unbounded_shr(b % 40)),
    ("(u32)((int)# >> @)", |a, b| (a as i32).unbounded_shr(b) as u32),
    ("fold((u64)# << @ % 70)", |a, b| fold(u64::from(a).unbounded_shl(b % 70))),
    ("quotient(#, @)", |a, b| a.checked_div(b).map_or(7, |q| q.wrapping_add(a % b))),
    ("quotient(#, @ % 2 * 3)", |a, b| if b % 2 == 0 { 7 } else { a / 3 + a % 3 }),
    ("signed_quotient((int)# >> 1, @)", |a, b| {
        (a as i32 >> 1).checked_div(b as i32).unwrap_or(9) as u32
    }),
    ("((int)F(#) + @)", |a, b| (float(a) as i32 as u32).wrapping_add(b)),
    ("((u32)F(#) ^ @)", |a, b| float(a) as u32 ^ b),
    ("((short)F(#) ^ @)", |a, b| float(a) as i16 as u32 ^ b),
    ("((unsigned short)F(#) ^ @)", |a, b| u32::from(float(a) as u16) ^ b),
    ("(fold((long)F(#)) ^ @)", |a, b| fold(unless_nan(a, float(a) as i64 as u64, 1 << 63)) ^ b),
    ("(fold((u64)F(#)) ^ @)", |a, b| fold(unless_nan(a, float(a) as u64, 1 << 63)) ^ b),
    ("((int)(F(#) * 1.5) ^ @)", |a, b| {
        unless_nan(a, (f64::from(float(a)) * 1.5) as i32 as u32, 1 << 31) ^ b
    }),
    ("((u32)(F(#) * 1.5) ^ @)", |a, b| {
        unless_nan(a, (f64::from(float(a)) * 1.5) as u32, 1 << 31) ^ b
    }),
    ("bits(fmaxf(F(in[# % 32]), F(in[@ % 32])))", |a, b| extreme(a, b, true)),
    ("bits(fminf(F(in[# % 32]), F(in[@ % 32])))", |a, b| extreme(a, b, false)),
    ("(__builtin_clz(#) + @)", |a, b| a.leading_zeros().wrapping_add(b)),
];

fn float(bits: u32) -> f32 {
    f32::from_bits(bits)
}

fn fold(wide: u64) -> u32 {
    (wide ^ wide >> 32) as u32
}

fn unless_nan<T>(bits: u32, usual: T, for_nan: T) -> T {
    if float(bits).is_nan() { for_nan } else { usual }
}

/// A NaN is passed over, and -0 is less than +0.
fn extreme(a: u32, b: u32, is_max: bool) -> u32 {
    let numbers =
        [a, b].map(|it| float(INPUT[it as usize % 32])).into_iter().filter(|it| !it.is_nan());
    let found =
        if is_max { numbers.max_by(f32::total_cmp) } else { numbers.min_by(f32::total_cmp) };
    found.map_or(1, f32::to_bits)
}

fn expression(text: impl Into<String>, value: impl Fn(&Thread) -> u32 + 'static) -> Expression {
    Expression { text: text.into(), value: Rc::new(value) }
}

pub const VARIABLES: [&str; 3] = ["a", "b", "c"];

pub fn random(rng: &mut Rng, depth: u32) -> Expression {
    if depth == 0 {
        let (variable, constant) = (rng.usize(..3), INPUT[rng.usize(..32)]);
        return match rng.u8(..7) {
            0 => expression("t", |thread| thread.t),
            1 => expression("g", |thread| thread.g),
            // The optimiser knows this number, and clang's front end does not.
            2 => expression(format!("min({constant}u, ~0u)"), move |_| constant),
            _ => expression(VARIABLES[variable], move |thread| thread.variables[variable]),
        };
    }
    let (text, operation) = OPERATIONS[rng.usize(..OPERATIONS.len())];
    let depths = [depth - 1, rng.u32(..depth)];
    let [left, right] = depths.map(|depth| random(rng, depth));
    let text = text.replace('#', &left.text).replace('@', &right.text);
    expression(text, move |thread| operation((left.value)(thread), (right.value)(thread)))
}

/// One that is 0 or 1: for each thread, warp or group, or by the data.
pub fn condition(rng: &mut Rng) -> Expression {
    let (bound, number) = (rng.u32(1..40), random(rng, 1));
    match rng.u8(..5) {
        0 => expression(format!("(t < {bound})"), move |thread| (thread.t < bound).into()),
        1 => expression("(t / 32 % 2)", |thread| thread.t / 32 % 2),
        2 => expression("(g % 2)", |thread| thread.g % 2),
        _ => expression(format!("((t + {}) % 3 == 0)", number.text), move |thread| {
            thread.t.wrapping_add((number.value)(thread)).is_multiple_of(3).into()
        }),
    }
}
