//! `cvt` between all types.

use crate::cases::{Family, Want};
use crate::inputs::Input::{Int, Real, Reals};
use crate::inputs::{Integer, WORD, mask};
use crate::real::{BF16, E4M3, E5M2, Exact, F16, F32, F64, Format, Mode, Modifiers, TF32};

const INTEGERS: [&str; 8] = ["u8", "s8", "u16", "s16", "u32", "s32", "u64", "s64"];
const FORMATS: [Format; 4] = [F16, BF16, F32, F64];
const MODES: [&str; 4] = [".rn", ".rz", ".rm", ".rp"];

fn whole(value: f64, mode: Mode) -> f64 {
    match mode {
        Mode::Zero => value.trunc(),
        Mode::Down => value.floor(),
        Mode::Up => value.ceil(),
        _ => value.round_ties_even(),
    }
}

/// `.ftz` acts only on the side that has single precision.
fn side(name: &str, format: Format) -> Modifiers {
    let mut how = Modifiers::of(name);
    how.flushes &= format == F32;
    how
}

pub fn family() -> Family {
    let mut all = Family::new("", 32);
    for name in INTEGERS {
        let ty = Integer::named(name);
        // Narrow types live in wider registers: a source is cut, and a result is extended.
        let (register, input) = (ty.bits.max(32), Int(ty.bits.max(16)));
        for (source, from) in INTEGERS.map(|it| (it, Integer::named(it))) {
            let (input, value) = ([Int(from.bits.max(16))], move |a| from.value(a));
            all.op(format!("cvt.{name}.{source}"), register, &input, move |r| {
                ty.value(value(r[0]) as u64)
            });
            let ends = [from.saturate(i128::MIN), from.saturate(i128::MAX)];
            if ends.map(|end| ty.saturate(end)) != ends {
                let op = format!("cvt.sat.{name}.{source}");
                all.op(op, register, &input, move |[a, ..]| ty.saturate(value(a)));
            }
        }
        for format in FORMATS.into_iter().filter(|&format| format != BF16 || ty.bits > 8) {
            let (real, extra) = (format.name, (format == F32).then_some(".rp.ftz.sat"));
            for form in MODES.into_iter().chain(extra) {
                let (how, (mode, rest)) = (Modifiers::of(form), form.split_at(3));
                all.op(
                    format!("cvt{form}.{real}.{name}"),
                    format.bits(),
                    &[input],
                    move |[a, ..]| {
                        how.result(
                            format,
                            Exact::Finite(ty.value(a) < 0, ty.value(a).unsigned_abs(), 0),
                        )
                    },
                );
                let bits = if format == BF16 { ty.bits } else { register };
                all.op(
                    format!("cvt{mode}i{rest}.{name}.{real}"),
                    bits,
                    &[Real(format)],
                    move |r| match how.read(format, r[0]) {
                        value if !value.is_nan() => ty.saturate(whole(value, how.mode) as i128),
                        _ if format == F64 || ty.bits == 64 => ty.value(1 << (ty.bits - 1)),
                        _ => 0,
                    },
                );
            }
        }
    }
    between_floats(&mut all);
    packed(&mut all);
    all
}

fn between_floats(all: &mut Family) {
    for (to, from) in FORMATS.into_iter().flat_map(|to| FORMATS.map(|from| (to, from))) {
        let is_exact = to.fraction >= from.fraction && to.exponent >= from.exponent;
        let mut forms: Vec<String> =
            if is_exact { vec!["".into()] } else { MODES.map(From::from).into() };
        let last = forms[forms.len() - 1].clone();
        forms.extend((to == F32 || from == F32).then(|| format!("{last}.ftz")));
        forms.extend((to != BF16 && from != BF16).then(|| format!("{last}.sat")));
        forms.extend(MODES.iter().filter(|_| to == from).map(|mode| format!("{mode}i")));
        forms.extend((to == F32 && from == F32).then(|| ".rpi.ftz".into()));
        for form in forms {
            let (reading, writing, is_whole) =
                (side(&form, from), side(&form, to), form.contains('i'));
            let op = format!("cvt{form}.{}.{}", to.name, from.name);
            all.op(op, to.bits(), &[Real(from)], move |[a, ..]| {
                let value = reading.read(from, a);
                writing.result(
                    to,
                    Exact::of(if is_whole { whole(value, writing.mode) } else { value }),
                )
            });
        }
    }
    for form in [".rna", ".rna.satfinite", ".rn", ".rz", ".rn.relu", ".rz.relu"] {
        let (code, how) = (
            format!("cvt{form}.tf32.f32 %t32, %a32; shr.u32 %d32, %t32, 13;"),
            Modifiers::of(form),
        );
        all.code(code, &[Real(F32)], move |[a, ..]| how.result(TF32, Exact::of(F32.value(a))));
    }
}

fn packed(all: &mut Family) {
    let halves = [".rn", ".rz", ".rn.relu", ".rz.relu", ".rn.satfinite", ".rz.relu.satfinite"];
    let bytes = [".rn.satfinite", ".rn.satfinite.relu"];
    for (to, forms) in [(F16, &halves[..]), (BF16, &halves), (E4M3, &bytes), (E5M2, &bytes)] {
        for form in forms {
            let (name, bits, how) = (to.name, to.bits(), Modifiers::of(form));
            let one = move |from: Format, a| how.result(to, Exact::of(from.value(a)));
            let two =
                move |from, low, high| Want::Pair(bits, [one(from, low), one(from, high)].into());
            all.op(format!("cvt{form}.{name}x2.f32"), 2 * bits, &[Real(F32); 2], move |r| {
                two(F32, r[1], r[0])
            });
            if bits == 16 {
                all.op(format!("cvt{form}.{name}.f32"), 16, &[Real(F32)], move |r| one(F32, r[0]));
                continue;
            }
            all.op(format!("cvt{form}.{name}x2.f16x2"), 16, &[Reals(F16)], move |r| {
                two(F16, r[0], r[0] >> 16)
            });
            let back = form.replace(".satfinite", "");
            let how = Modifiers::of(&back);
            all.op(format!("cvt{back}.f16x2.{name}x2"), 32, &[Int(16)], move |[a, ..]| {
                Want::Pair(
                    16,
                    [a, a >> 8].map(|it| how.result(F16, Exact::of(to.value(it)))).into(),
                )
            });
        }
    }
    for name in ["u16", "s16", "u8", "s8", "u4", "s4", "u2", "s2"] {
        let ty = Integer::named(name);
        let part = move |word| ty.saturate(i128::from(word as i32)) as u64 & mask(ty.bits);
        let (rest, arity) = if ty.bits == 16 { ("", 2) } else { (".b32", 3) };
        all.op(
            format!("cvt.pack.sat.{name}.s32{rest}"),
            32,
            &vec![WORD; arity],
            move |[a, b, c, ..]| (c << ty.bits | part(a)) << ty.bits | part(b),
        );
    }
}

#[test]
fn conversions_follow_the_manual() {
    family().check();
}
