//! Integer arithmetic, with its carry chains.

use crate::cases::Family;
use crate::inputs::Input::{Below, Int};
use crate::inputs::{Integer, LONG, WORD};

pub const TYPES: [&str; 6] = ["u16", "s16", "u32", "s32", "u64", "s64"];

pub type Binary = fn(i128, i128) -> i128;

pub fn family() -> Family {
    let mut all = Family::new("", 32);
    for name in TYPES {
        let ty = Integer::named(name);
        let (bits, int) = (ty.bits, Int(ty.bits));
        let plain: [(_, Binary); 5] = [
            ("add", |a, b| a + b),
            ("sub", |a, b| a - b),
            ("mul.lo", i128::wrapping_mul),
            ("min", i128::min),
            ("max", i128::max),
        ];
        for (op, f) in plain {
            let model = move |a, b| f(ty.value(a), ty.value(b));
            all.op(format!("{op}.{name}"), bits, &[int; 2], move |[a, b, ..]| model(a, b));
            for relu in ["", ".relu"] {
                let floor = if relu.is_empty() { i128::MIN } else { 0 };
                let has_relu = ty.is_signed && ["min", "max"].contains(&op);
                let part = move |a, b| model(a, b).max(floor);
                if bits == 16 && ["add", "min", "max"].contains(&op) && (has_relu || floor < 0) {
                    let both = move |a, b| part(a, b) & 0xffff | part(a >> 16, b >> 16) << 16;
                    all.op(format!("{op}{relu}.{name}x2"), 32, &[WORD; 2], move |r| {
                        both(r[0], r[1])
                    });
                } else if bits == 32 && has_relu && floor == 0 {
                    all.op(format!("{op}.relu.s32"), 32, &[WORD; 2], move |r| part(r[0], r[1]));
                }
            }
        }
        // The manual leaves the sign of a remainder open, but compilers use it for C's.
        for (op, f) in [("div", i128::wrapping_div as Binary), ("rem", i128::wrapping_rem)] {
            all.op(format!("{op}.{name}"), bits, &[int; 2], move |[a, b, ..]| {
                let (a, b) = (ty.value(a), ty.value(b));
                (b != 0 && ty.saturate(a / b) == a / b).then(|| f(a, b))
            });
        }
        let product = move |a, b| ty.value(a).wrapping_mul(ty.value(b));
        let high = move |a, b| product(a, b) >> bits;
        let plus = |value: i128, c: u64| value.wrapping_add(c.into());
        all.op(format!("mul.hi.{name}"), bits, &[int; 2], move |[a, b, ..]| high(a, b));
        all.op(format!("mad.hi.{name}"), bits, &[int; 3], move |r| plus(high(r[0], r[1]), r[2]));
        all.op(format!("mad.lo.{name}"), bits, &[int; 3], move |r| plus(product(r[0], r[1]), r[2]));
        all.op(format!("sad.{name}"), bits, &[int; 3], move |[a, b, c, ..]| {
            plus((ty.value(a) - ty.value(b)).abs(), c)
        });
        if bits < 64 {
            all.op(format!("mul.wide.{name}"), 2 * bits, &[int; 2], move |r| product(r[0], r[1]));
            all.op(format!("mad.wide.{name}"), 2 * bits, &[int, int, Int(2 * bits)], move |r| {
                plus(product(r[0], r[1]), r[2])
            });
        }
        if ty.is_signed {
            all.op(format!("abs.{name}"), bits, &[int], move |[a, ..]| ty.value(a).abs());
            all.op(format!("neg.{name}"), bits, &[int], move |[a, ..]| -ty.value(a));
        }
        if bits > 16 {
            carries(&mut all, name);
        }
    }
    words(&mut all);
    all
}

/// What exists only for 32 bits.
fn words(all: &mut Family) {
    let ty = Integer::named("s32");
    let s = move |bits| ty.value(bits);
    all.op("add.sat.s32", 32, &[WORD; 2], move |[a, b, ..]| ty.saturate(s(a) + s(b)));
    all.op("sub.sat.s32", 32, &[WORD; 2], move |[a, b, ..]| ty.saturate(s(a) - s(b)));
    all.op("mad.hi.sat.s32", 32, &[WORD; 3], move |[a, b, c, ..]| {
        ty.saturate(((s(a) * s(b)) >> 32) + s(c))
    });
    for (sign, half, shift) in [("u", "lo", 0), ("u", "hi", 16), ("s", "lo", 0), ("s", "hi", 16)] {
        let short = Integer::named(&format!("{sign}24"));
        let part = move |a, b| (short.value(a) * short.value(b)) >> shift;
        let sum = move |[a, b, c, ..]: [u64; 5]| part(a, b) + s(c);
        all.op(format!("mul24.{half}.{sign}32"), 32, &[WORD; 2], move |[a, b, ..]| part(a, b));
        all.op(format!("mad24.{half}.{sign}32"), 32, &[WORD; 3], sum);
        if (sign, half) == ("s", "hi") {
            all.op("mad24.hi.sat.s32", 32, &[WORD; 3], move |row| ty.saturate(sum(row)));
        }
    }
    for (left, right) in [("u", "u"), ("u", "s"), ("s", "u"), ("s", "s")] {
        for (op, bits, first) in [("dp4a", 8, 0), ("dp2a.lo", 16, 0), ("dp2a.hi", 16, 2)] {
            let [l, r] =
                [format!("{left}{bits}"), format!("{right}8")].map(|it| Integer::named(&it));
            all.op(format!("{op}.{left}32.{right}32"), 32, &[WORD; 3], move |[a, b, c, ..]| {
                let term = |i| l.value(a >> (i * bits)) * r.value(b >> ((first + i) * 8));
                (0..32 / bits).map(term).sum::<i128>() + s(c)
            });
        }
    }
    videos(all);
    let constants =
        "add.u64 %d64, %a64, 0x10 + 010 + 0b10 + 10U; mad.lo.s64 %d64, %d64, -3, 1 << 40;";
    all.code(constants, &[LONG], move |[a, ..]| (i128::from(a) + 36) * -3 + (1 << 40));
    all.code("add.u16 %d16, %a16, -2;", &[Int(16)], |[a, ..]| a + 0xfffe);
    all.code("mul.wide.s32 %d64, %a32, 0xfffffffe;", &[WORD], move |[a, ..]| s(a) * -2);
    all.code("mul.wide.u32 %d64, %a32, -1;", &[WORD], |[a, ..]| a * 0xffff_ffff);
}

/// Each instruction's result goes to `%d64` and its carry to `%e64`. The carry into it is `%x32`.
fn carries(all: &mut Family, name: &str) {
    let ty = Integer::named(name);
    let (bits, unsigned) = (ty.bits, Integer { is_signed: false, ..ty });
    for op in ["add", "sub", "mad.lo", "mad.hi"] {
        for (takes, gives) in [("", ".cc"), ("c", ""), ("c", ".cc")] {
            let (verb, half) = op.split_at(3);
            let (set, get) = match verb {
                "sub" => ("sub.cc.u32 %t32, 0, %x32", "subc.u64 %e64, 0, 0; neg.s64 %e64, %e64"),
                _ => ("add.cc.u32 %t32, %x32, 0xffffffff", "addc.u64 %e64, 0, 0"),
            };
            let addend = if verb == "mad" { format!(", %c{bits}") } else { String::new() };
            let code = format!(
                "{set}; {verb}{takes}{half}{gives}.{name} %t{bits}, %a{bits}, %b{bits}{addend};
                {get}; cvt.u64.u{bits} %d64, %t{bits};"
            );
            all.code(code, &[Int(bits), Int(bits), Int(bits), Below(2)], move |[a, b, c, x, _]| {
                let (u, carry) = (i128::from, if takes.is_empty() { 0 } else { x.into() });
                let product = ty.value(a).wrapping_mul(ty.value(b));
                let sum = match op {
                    "add" => u(a) + u(b) + carry,
                    "sub" => u(a) - u(b) - carry,
                    "mad.lo" => unsigned.value(product as u64) + u(c) + carry,
                    _ => unsigned.value((product >> bits) as u64) + u(c) + carry,
                };
                let out = if gives.is_empty() { x.into() } else { sum >> bits & 1 };
                unsigned.value(sum as u64) | out << 64
            });
        }
    }
    // As CGBN and ZLUDA's tests expect of a GPU, a subtraction sets the flag if it does not borrow.
    let mixed = "sub.cc.u32 %t32, %a32, %b32; addc.u64 %d64, 0, 0;";
    all.code(mixed, &[Int(32), Int(32)], |[a, b, ..]| i128::from(a >= b));
}

#[test]
fn integer_arithmetic_follows_the_manual() {
    family().check();
}

fn videos(all: &mut Family) {
    let operations: [(_, Binary); 6] = [
        ("vadd", |a, b| a + b),
        ("vsub", |a, b| a - b),
        ("vavrg", |a, b| (a + b + (a + b).signum()) / 2),
        ("vabsdiff", |a, b| (a - b).abs()),
        ("vmin", i128::min),
        ("vmax", i128::max),
    ];
    let forms = [
        (4, ["u", "u", "u"], ".add"),
        (4, ["s", "u", "s"], ".sat"),
        (2, ["u", "s", "s"], ".sat"),
        (2, ["s", "s", "u"], ""),
    ];
    for ((op, f), (count, kinds, ending)) in
        operations.into_iter().flat_map(|it| forms.map(|form| (it, form)))
    {
        let (bits, [d, l, r]) = (32 / count, kinds);
        let name = format!("{op}{count}.{d}32.{l}32.{r}32{ending}");
        let [d, l, r] = kinds.map(|kind| Integer::named(&format!("{kind}{bits}")));
        let least = if d.is_signed { -(1 << (bits - 1)) } else { 0 };
        all.op(name, 32, &[WORD; 3], move |[a, b, c, ..]| {
            let exact = (0..count).map(|i| f(l.value(a >> (i * bits)), r.value(b >> (i * bits))));
            let fit = |it: i128| {
                if ending.is_empty() { it } else { it.clamp(least, least + (1 << bits) - 1) }
            };
            match ending {
                ".add" => exact.sum::<i128>() + i128::from(c),
                _ => exact.rev().fold(0, |word, it| word << bits | fit(it).rem_euclid(1 << bits)),
            }
        });
    }
}
