//! Logic, shifts, bit fields, and moves that pack and unpack.

use crate::cases::Family;
use crate::inputs::Input::{Below, Count, Int};
use crate::inputs::{Integer, LONG, WORD, mask};

pub fn family() -> Family {
    let mut all = Family::new("", 32);
    for bits in [16, 32, 64] {
        let int = Int(bits);
        all.op(format!("and.b{bits}"), bits, &[int; 2], |[a, b, ..]| a & b);
        all.op(format!("or.b{bits}"), bits, &[int; 2], |[a, b, ..]| a | b);
        all.op(format!("xor.b{bits}"), bits, &[int; 2], |[a, b, ..]| a ^ b);
        all.op(format!("not.b{bits}"), bits, &[int], |[a, ..]| !a);
        all.op(format!("cnot.b{bits}"), bits, &[int], |[a, ..]| a == 0);
        all.op(format!("shl.b{bits}"), bits, &[int, Count], |r| r[0].unbounded_shl(r[1] as u32));
        all.code(format!("shl.b{bits} %d{bits}, %a{bits}, {bits};"), &[int], |_| 0u32);
        all.code(format!("shr.s{bits} %d{bits}, %a{bits}, 65536;"), &[int], move |[a, ..]| {
            -i128::from(a >> (bits - 1))
        });
        for name in ["b", "u", "s"].map(|sign| format!("{sign}{bits}")) {
            let ty = Integer::named(&name);
            all.op(format!("shr.{name}"), bits, &[int, Count], move |r| {
                ty.value(r[0]) >> r[1].min(64)
            });
            if bits > 16 {
                fields(&mut all, &name);
            }
        }
    }
    for table in [0u64, 0x01, 0x1a, 0x80, 0x96, 0xca, 0xe8, 0xf0, 0xff] {
        all.code(format!("lop3.b32 %d32, %a32, %b32, %c32, {table};"), &[WORD; 3], move |r| {
            let row = |i: u32| (r[0] >> i & 1) * 4 + (r[1] >> i & 1) * 2 + (r[2] >> i & 1);
            (0..32).map(|i| (table >> row(i) & 1) << i).sum::<u64>()
        });
    }
    for op in ["and", "or"] {
        let code = format!(
            "setp.ne.u32 %q, %c32, 0; lop3.{op}.b32 %t32|%p, %a32, %b32, 0, 0xc0, %q;
            selp.u32 %u32, 1, 0, %p; mov.b64 %d64, {{%t32, %u32}};"
        );
        all.code(code, &[WORD, WORD, Below(2)], move |[a, b, c, ..]| {
            let any = u64::from(a & b != 0);
            a & b | if op == "and" { any & c } else { any | c } << 32
        });
    }
    for mode in ["clamp", "wrap"] {
        let n = move |count: u64| if mode == "clamp" { count.min(32) } else { count % 32 } as u32;
        let funnel = [WORD, WORD, Count];
        all.op(format!("shf.l.{mode}.b32"), 32, &funnel, move |r| {
            (r[1] << 32 | r[0]) << n(r[2]) >> 32
        });
        all.op(format!("shf.r.{mode}.b32"), 32, &funnel, move |r| (r[1] << 32 | r[0]) >> n(r[2]));
        all.op(format!("bmsk.{mode}.b32"), 32, &[Count; 2], move |[a, b, ..]| mask(n(b)) << n(a));
        for (sign, is_signed) in [("u", false), ("s", true)] {
            all.op(format!("szext.{mode}.{sign}32"), 32, &[WORD, Count], move |[a, b, ..]| {
                if n(b) == 0 { 0 } else { Integer { bits: n(b), is_signed }.value(a) }
            });
        }
    }
    let find = "sub.s32 %t32, %c32, 12; fns.b32 %d32, %a32, %b32, %t32;";
    all.code(find, &[WORD, Below(32), Below(25)], |[a, base, c, ..]| {
        let is_set = |&bit: &u64| a >> bit & 1 == 1;
        let found = match c {
            12 => Some(base).filter(is_set),
            13.. => (base..32).filter(is_set).nth(c as usize - 13),
            _ => (0..=base).rev().filter(is_set).nth(11 - c as usize),
        };
        found.unwrap_or(!0)
    });
    bytes(&mut all);
    all
}

fn fields(all: &mut Family, name: &str) {
    let ty = Integer::named(name);
    let (bits, int) = (ty.bits, Int(ty.bits));
    if name.starts_with('b') {
        all.op(format!("popc.{name}"), 32, &[int], |[a, ..]| a.count_ones());
        all.op(format!("clz.{name}"), 32, &[int], move |[a, ..]| a.leading_zeros() - (64 - bits));
        all.op(format!("brev.{name}"), bits, &[int], move |[a, ..]| {
            a.reverse_bits() >> (64 - bits)
        });
        return all.op(
            format!("bfi.{name}"),
            bits,
            &[int, int, Count, Count],
            |[a, b, c, x, _]| {
                let field = mask((x as u32 % 256).min(64)).unbounded_shl(c as u32 % 256);
                b & !field | a.unbounded_shl(c as u32 % 256) & field
            },
        );
    }
    let top = move |a| ty.value(a).max(!ty.value(a)).checked_ilog2();
    all.op(format!("bfind.{name}"), 32, &[int], move |[a, ..]| top(a).unwrap_or(!0));
    all.op(format!("bfind.shiftamt.{name}"), 32, &[int], move |[a, ..]| {
        top(a).map_or(!0, |top| bits - 1 - top)
    });
    all.op(format!("bfe.{name}"), bits, &[int, Count, Count], move |[a, b, c, ..]| {
        let (rest, length) = (ty.value(a) >> (b % 256).min(64), (c as u32 % 256).min(64));
        if length == 0 { 0 } else { Integer { bits: length, ..ty }.value(rest as u64) }
    });
}

fn bytes(all: &mut Family) {
    let permute = |a: u64, b: u64, selectors: u64| {
        let byte = |selector: u64| {
            let byte = (b << 32 | a) >> (selector % 8 * 8) & 255;
            if selector & 8 == 0 { byte } else { byte / 128 * 255 }
        };
        (0..4).map(|i| byte(selectors >> (4 * i)) << (8 * i)).sum::<u64>()
    };
    all.op("prmt.b32", 32, &[WORD; 3], move |[a, b, c, ..]| permute(a, b, c));
    all.code("prmt.b32 %d32, %a32, %b32, 0x7c19U;", &[WORD; 2], move |r| {
        permute(r[0], r[1], 0x7c19)
    });
    for (mode, selectors) in [
        ("f4e", [0x3210, 0x4321, 0x5432, 0x6543]),
        ("b4e", [0x5670, 0x6701, 0x7012, 0x0123]),
        ("rc8", [0x0000, 0x1111, 0x2222, 0x3333]),
        ("ecl", [0x3210, 0x3211, 0x3222, 0x3333]),
        ("ecr", [0x0000, 0x1110, 0x2210, 0x3210]),
        ("rc16", [0x1010, 0x3232, 0x1010, 0x3232]),
    ] {
        all.op(format!("prmt.b32.{mode}"), 32, &[WORD; 3], move |[a, b, c, ..]| {
            permute(a, b, selectors[c as usize % 4])
        });
    }
    all.code("mov.b32 %d32, {%a16, %b16};", &[Int(16); 2], |[a, b, ..]| a | b << 16);
    all.code("mov.b64 {_, %d32}, %a64;", &[LONG], |[a, ..]| a >> 32);
    let quarters =
        "mov.b64 {%t16, %u16, %v16, %w16}, %a64; mov.b64 %d64, {%u16, %v16, %w16, %t16};";
    all.code(quarters, &[LONG], |[a, ..]| a.rotate_right(16));
    let swap =
        ".reg .b8 %i<4>; mov.b32 {%i0, %i1, %i2, %i3}, %a32; mov.b32 %d32, {%i3, %i2, %i1, %i0};";
    all.code(swap, &[WORD], |[a, ..]| a.swap_bytes() >> 32);
    let wide = ".reg .b128 %i; mov.b128 %i, {%a64, %b64}; mov.b128 {%e64, %d64}, %i;";
    all.code(wide, &[LONG; 2], |[a, b, ..]| u128::from(a) << 64 | u128::from(b));
    let vector = ".reg .v2 .b32 %i; mov.b32 %i.y, %a32; mov.b32 %i.x, %b32; mov.b64 %d64, %i;";
    all.code(vector, &[WORD; 2], |[a, b, ..]| a << 32 | b);
}

#[test]
fn bit_operations_follow_the_manual() {
    family().check();
}
