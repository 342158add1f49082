//! Comparisons, selection and predicates.

use std::cmp::Ordering;

use crate::cases::{Family, Row};
use crate::inputs::Input::{Below, Int, Real, Reals};
use crate::inputs::{Integer, LONG, WORD};
use crate::integer::TYPES;
use crate::real::{BF16, F16, F32, F64, Modifiers};

const ORDERED: [&str; 6] = ["eq", "ne", "lt", "le", "gt", "ge"];
const UNORDERED: [&str; 8] = ["equ", "neu", "ltu", "leu", "gtu", "geu", "num", "nan"];
/// Gives `%p` as bit 0 and `%q` as bit 1.
const BOTH: &str = "selp.u32 %d32, 1, 0, %p; @%q or.b32 %d32, %d32, 2;";

fn holds(test: &str, order: Option<Ordering>) -> bool {
    let Some(order) = order else { return test.len() == 3 && test != "num" };
    match &test[..2] {
        "eq" => order.is_eq(),
        "ne" => order.is_ne(),
        "lt" | "lo" => order.is_lt(),
        "le" | "ls" => order.is_le(),
        "gt" | "hi" => order.is_gt(),
        "ge" | "hs" => order.is_ge(),
        _ => test == "num",
    }
}

fn both(p: bool, q: bool) -> u32 {
    u32::from(p) + 2 * u32::from(q)
}

pub fn family() -> Family {
    let mut all = Family::new("", 32);
    for name in TYPES.into_iter().chain(["b16", "b32", "b64"]) {
        let (ty, tests) =
            (Integer::named(name), [&ORDERED[..], &["lo", "ls", "hi", "hs"]].concat());
        let count = if ty.is_signed {
            6
        } else if name.starts_with('u') {
            10
        } else {
            2
        };
        let (bits, int) = (ty.bits, Int(ty.bits));
        for &test in &tests[..count] {
            let is = move |[a, b, ..]: Row| holds(test, Some(ty.value(a).cmp(&ty.value(b))));
            let code = format!("setp.{test}.{name} %p|%q, %a{bits}, %b{bits}; {BOTH}");
            all.code(code, &[int; 2], move |row| both(is(row), !is(row)));
        }
        all.op(format!("set.ne.f32.{name}"), 32, &[int; 2], |r| {
            u32::from(r[0] != r[1]) * 0x3f80_0000
        });
        all.op(format!("slct.{name}.s32"), bits, &[int, int, WORD], |r| r[r[2] as usize >> 31]);
    }
    floats(&mut all);
    type Logic = fn(bool, bool) -> bool;
    let logic: [(_, Logic); 3] =
        [("and", |p, q| p & q), ("or", |p, q| p | q), ("xor", |p, q| p ^ q)];
    for (op, f) in logic {
        let (inputs, third) = ([Below(3), Below(3), Below(2)], "setp.ne.u32 %r, %c32, 0;");
        let code = format!("{third} setp.lt.{op}.s32 %p|%q, %a32, %b32, !%r; {BOTH}");
        all.code(code, &inputs, move |[a, b, c, ..]| both(f(a < b, c == 0), f(a >= b, c == 0)));
        let code = format!("{third} set.gt.{op}.s32.u32 %d32, %a32, %b32, %r;");
        all.code(code, &inputs, move |[a, b, c, ..]| -i128::from(f(a > b, c == 1)));
        let code = format!(
            "{third} setp.eq.u32 %p, %a32, 1; {op}.pred %p, %p, %r; not.pred %q, %p; {BOTH}"
        );
        all.code(code, &inputs, move |[a, _, c, ..]| both(f(a == 1, c == 1), !f(a == 1, c == 1)));
    }
    let guarded = "setp.eq.u32 %p, %c32, 0; mov.pred %q, %p; mov.b64 %d64, %a64;
        @!%q add.u64 %d64, %d64, %b64; @%p setp.ne.u32 %p, %c32, 0; mov.pred %r, -1;
        @%p mov.b64 %d64, 0; selp.f64 %d64, %d64, 0d0000000000000000, %r;";
    all.code(guarded, &[LONG, LONG, Below(2)], |[a, b, c, ..]| a.wrapping_add(b * c));
    all
}

fn floats(all: &mut Family) {
    for (format, one) in [(F16, 0x3c00u32), (BF16, 0x3f80), (F32, 0), (F64, 0)] {
        let (name, bits, real) = (format.name, format.bits(), Real(format));
        let flushed = ["eq.ftz", "ltu.ftz"].into_iter().filter(|_| format == F16 || format == F32);
        for form in ORDERED.into_iter().chain(UNORDERED).chain(flushed) {
            let (how, test) = (Modifiers::of(form), form.trim_end_matches(".ftz"));
            let is = move |r: Row, at: u32| {
                holds(test, how.read(format, r[0] >> at).partial_cmp(&how.read(format, r[1] >> at)))
            };
            let code =
                format!("setp.{form}.{name} %p, %a{bits}, %b{bits}; selp.u32 %d32, 1, 0, %p;");
            all.code(code, &[real; 2], move |row| is(row, 0));
            if !["le", "neu", "eq.ftz"].contains(&form) {
                continue;
            }
            all.op(format!("set.{form}.u32.{name}"), 32, &[real; 2], move |r| {
                -i128::from(is(r, 0))
            });
            if bits == 16 {
                let pairs = [Reals(format); 2];
                let ones = move |row| u32::from(is(row, 0)) | u32::from(is(row, 16)) << 16;
                let code = format!("setp.{form}.{name}x2 %p|%q, %a32, %b32; {BOTH}");
                all.code(code, &pairs, move |row| both(is(row, 0), is(row, 16)));
                all.op(format!("set.{form}.{name}x2.{name}x2"), 32, &pairs, move |r| ones(r) * one);
                all.op(format!("set.{form}.s32.{name}x2"), 32, &pairs, move |r| ones(r) * 0xffff);
                all.op(format!("set.{form}.s16.{name}"), 16, &[real; 2], move |r| ones(r) * 0xffff);
            }
        }
        if bits == 16 {
            all.op(format!("set.lt.{name}.f32"), 16, &[Real(F32); 2], move |[a, b, ..]| {
                u32::from(F32.value(a) < F32.value(b)) * one
            });
            continue;
        }
        for class in ["finite", "infinite", "number", "notanumber", "normal", "subnormal"] {
            let code = format!("testp.{class}.{name} %p, %a{bits}; selp.u32 %d32, 1, 0, %p;");
            all.code(code, &[real], move |[a, ..]| match (class, format.value(a)) {
                ("finite", value) => value.is_finite(),
                ("infinite", value) => value.is_infinite(),
                ("number", value) => !value.is_nan(),
                ("notanumber", value) => value.is_nan(),
                // PTX counts zero as normal.
                ("normal", value) => value.is_finite() && format.flush(value) == value,
                (_, value) => value.is_finite() && format.flush(value) != value,
            });
        }
        for ftz in ["", ".ftz"] {
            let how = Modifiers::of(ftz);
            all.op(format!("slct{ftz}.{name}.f32"), bits, &[real, real, Real(F32)], move |r| {
                if how.read(F32, r[2]) >= 0.0 { r[0] } else { r[1] }
            });
        }
    }
}

#[test]
fn comparisons_and_selections_follow_the_manual() {
    family().check();
}
