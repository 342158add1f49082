//! Floating-point arithmetic in each format.

use std::f64::consts::PI;

use crate::cases::{Family, Row, Want};
use crate::inputs::Input::{Real, Reals};
use crate::real::{BF16, Exact, F16, F32, F64, Format, Mode, Modifiers};

/// Adds an instruction, and for 16 bits its paired form too.
fn add(
    all: &mut Family,
    name: &str,
    format: Format,
    arity: usize,
    model: impl Fn([f64; 3], Modifiers) -> Want + Copy + 'static,
) {
    let (how, name) = (Modifiers::of(name), format!("{name}.{}", format.name));
    let part = move |r: Row, at: u32| {
        let read = |place| if place < arity { how.read(format, r[place] >> at) } else { 0.0 };
        model([read(0), read(1), read(2)], how)
    };
    all.op(&name, format.bits(), &vec![Real(format); arity], move |row| part(row, 0));
    if format.bits() == 16 {
        let both = move |row| Want::Pair(16, [part(row, 0), part(row, 16)].into());
        all.op(name + "x2", 32, &vec![Reals(format); arity], both);
    }
}

type Operation = fn([f64; 3], Mode) -> Exact;

const ROUNDED: [(&str, usize, Operation); 8] = [
    ("add", 2, |[a, b, _], mode| Exact::fused(a, 1.0, b, mode)),
    ("sub", 2, |[a, b, _], mode| Exact::fused(a, 1.0, -b, mode)),
    ("mul", 2, |[a, b, _], _| Exact::product(a, b)),
    ("fma", 3, |[a, b, c], mode| Exact::fused(a, b, c, mode)),
    ("mad", 3, |[a, b, c], mode| Exact::fused(a, b, c, mode)),
    ("div", 2, |[a, b, _], _| Exact::quotient(a, b)),
    ("rcp", 1, |[a, ..], _| Exact::quotient(1.0, a)),
    ("sqrt", 1, |[a, ..], _| Exact::root(a)),
];

pub fn family() -> Family {
    let mut all = Family::new("", 16);
    for format in [F32, F64, F16, BF16] {
        let (is_half, can_flush) = (format.bits() == 16, format == F32 || format == F16);
        for (index, (op, arity, f)) in ROUNDED.into_iter().enumerate() {
            let mut forms = vec![".rn"];
            forms.extend((index < 3).then_some(""));
            forms.extend([".rz", ".rm", ".rp"].iter().filter(|_| !is_half));
            forms.extend(can_flush.then_some(".rn.ftz"));
            forms.extend((format == F32).then_some(".rp.ftz"));
            forms.extend([".rn.sat", ".rn.ftz.sat"].iter().filter(|_| can_flush && index < 5));
            forms.extend((is_half && op == "fma").then_some(".rn.relu"));
            for form in forms.iter().filter(|_| !is_half || index < 4) {
                let model = move |values, how: Modifiers| how.result(format, f(values, how.mode));
                add(&mut all, &format!("{op}{form}"), format, arity, model);
            }
        }
        for ftz in &["", ".ftz"][..1 + usize::from(can_flush)] {
            let result = move |how: Modifiers, value| how.result(format, Exact::of(value));
            add(&mut all, &format!("abs{ftz}"), format, 1, move |v, how| result(how, v[0].abs()));
            add(&mut all, &format!("neg{ftz}"), format, 1, move |v, how| result(how, -v[0]));
            let forms = ["", ".NaN", ".xorsign.abs", ".NaN.xorsign.abs"];
            for form in &forms[..if format == F64 { 1 } else { 4 }] {
                let (keeps_nan, by_size) = (form.contains("NaN"), form.contains("abs"));
                for (op, is_max) in [("min", false), ("max", true)] {
                    add(&mut all, &format!("{op}{ftz}{form}"), format, 2, move |[a, b, _], how| {
                        let sign = 1f64.copysign(a) * 1f64.copysign(b);
                        let (a, b) = if by_size { (a.abs(), b.abs()) } else { (a, b) };
                        let takes_a = match a.is_nan() || b.is_nan() {
                            true => a.is_nan() == keeps_nan,
                            false => a.total_cmp(&b).is_gt() == is_max,
                        };
                        let chosen = if takes_a { a } else { b };
                        result(how, if by_size { chosen * sign } else { chosen })
                    });
                }
            }
        }
        if !is_half {
            add(&mut all, "copysign", format, 2, move |[a, b, _], how| {
                (!a.is_nan()).then(|| how.result(format, Exact::of(b.copysign(a)))).into()
            });
        }
    }
    approximations(&mut all);
    let literals = "fma.rn.f32 %d32, %a32, 0f40400000, -1.5e1;";
    all.code(literals, &[Real(F32)], |[a, ..]| {
        Modifiers::of("").result(F32, Exact::fused(F32.value(a), 3.0, -15.0, Mode::Even))
    });
    all.code("mov.f64 %d64, 0.1; mov.f64 %e64, 0dFFF0000000000000;", &[], |_| {
        0xfff0 << 112 | u128::from(0.1f64.to_bits())
    });
    // An explicit rounding forbids fusing.
    let apart = "mul.rn.f32 %t32, %a32, %b32; add.rn.f32 %d32, %t32, %c32;";
    all.code(apart, &[Real(F32); 3], |row| {
        let [a, b, c, ..] = row.map(|bits| f32::from_bits(bits as u32));
        Modifiers::of("").result(F32, Exact::of((a * b + c).into()))
    });
    all
}

/// The true result and the error that is allowed.
type Bound = fn([f64; 3]) -> (f64, f64);

fn approximations(all: &mut Family) {
    fn relative(value: f64, exponent: f64) -> (f64, f64) {
        (value, value.abs() * exponent.exp2())
    }
    fn wave(angle: f64, value: f64) -> (f64, f64) {
        match angle.abs() / PI {
            ..=2.0 => (value, (-20.5f64).exp2()),
            ..=100.0 => (value, (-14.7f64).exp2()),
            _ => (value, f64::INFINITY),
        }
    }
    let single: [(_, _, Bound); 9] = [
        ("div.full", 2, |[a, b, _]| relative(a / b, -22.0)),
        ("div.approx", 2, |[a, b, _]| match b.abs().log2().abs() {
            ..=126.0 => relative(a / b, -22.0),
            _ if b.is_finite() && b.abs() > 1.0 => (a * (0.0 / b), 0.0),
            _ => (1.0, f64::INFINITY),
        }),
        ("rcp.approx", 1, |[a, ..]| relative(1.0 / a, -23.0)),
        ("sqrt.approx", 1, |[a, ..]| relative(a.sqrt(), -23.0)),
        ("rsqrt.approx", 1, |[a, ..]| relative(1.0 / a.sqrt(), -22.9)),
        ("sin.approx", 1, |[a, ..]| wave(a, a.sin())),
        ("cos.approx", 1, |[a, ..]| wave(a, a.cos())),
        ("lg2.approx", 1, |[a, ..]| (a.log2(), relative(a.log2().abs().max(1.0), -22.0).1)),
        ("ex2.approx", 1, |[a, ..]| relative(a.exp2(), -21.7)),
    ];
    let others: [(_, _, Bound); 8] = [
        ("tanh.approx", F32, |[a, ..]| relative(a.tanh(), -11.0)),
        ("tanh.approx", F16, |[a, ..]| (a.tanh(), (-10.987f64).exp2())),
        ("tanh.approx", BF16, |[a, ..]| (a.tanh(), (-8f64).exp2())),
        ("ex2.approx", F16, |[a, ..]| relative(a.exp2(), -9.9)),
        ("ex2.approx.ftz", BF16, |[a, ..]| relative(a.exp2(), -7.0)),
        // The manual gives no bounds for these, but two have only 20 bits going in and coming out.
        ("rsqrt.approx", F64, |[a, ..]| relative(1.0 / a.sqrt(), -20.0)),
        ("rsqrt.approx.ftz", F64, |[a, ..]| relative(1.0 / upper_word(a).sqrt(), -18.0)),
        ("rcp.approx.ftz", F64, |[a, ..]| relative(1.0 / upper_word(a), -18.0)),
    ];
    let single = single.iter().flat_map(|&(op, arity, bound)| {
        [(op.to_owned(), F32, arity, bound), (format!("{op}.ftz"), F32, arity, bound)]
    });
    let others = others.map(|(op, format, bound)| (op.to_owned(), format, 1, bound));
    for (op, format, arity, bound) in single.chain(others) {
        let reads_upper_word = format == F64 && op.ends_with("ftz");
        add(all, &op, format, arity, move |values, how| match bound(values) {
            // Such a NaN may have all its digits in the word that is ignored.
            _ if reads_upper_word && values[0].is_nan() => Want::Anything,
            (value, _) if !value.is_finite() => how.result(format, Exact::of(value)),
            (_, f64::INFINITY) => Want::Anything,
            (value, 0.0) => how.result(format, Exact::of(value)),
            (value, error) => {
                let end = |value, mode| how.read(format, format.round(Exact::of(value), mode));
                Want::Between(format, end(value - error, Mode::Down), end(value + error, Mode::Up))
            }
        });
    }
}

fn upper_word(value: f64) -> f64 {
    f64::from_bits(value.to_bits() >> 32 << 32)
}

#[test]
fn floating_point_arithmetic_follows_the_manual() {
    family().check();
}
