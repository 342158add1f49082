//! Loads, stores and atomics in each state space, and variables with initialisers.

use crate::cases::{Family, GROUP, ROWS, Row, Want};
use crate::inputs::Input::{self, Below, Int, Real, Reals, Whole};
use crate::inputs::{Integer, LONG, WORD, mask};
use crate::real::{BF16, Exact, F16, F32, F64, Format, Mode, Modifiers};

const VARIABLES: &str = "
.const .align 4 .u16 primes[2][4] = {{2, 3, 5, 7}, {11, 13}};
.global .align 4 .s8 signs[] = {-1, 0x7f, -128, 010};
.global .align 8 .f32 halves[4] = {0.5, 0f3fc00000, -2.5};
.global .align 8 .u64 links[3] = {generic(signs), generic(primes) + 8, halves + 4};
.global .align 8 .u8 spelled[8] = {0xff(generic(signs)), 0xff00(generic(signs)),
  0xff0000(generic(signs)), 0xff000000(generic(signs)), 0xff00000000(generic(signs)),
  0xff0000000000(generic(signs)), 0xff000000000000(generic(signs)),
  0xff00000000000000(generic(signs))};
.global .align 16 .v4 .u32 quad = {1, 2, 3, 4};
.global .u64 unset;";

/// Each points its register at 16 bytes that are the thread's own.
const GLOBAL: &str = "mov.u64 %w64, heap; mad.wide.u32 %w64, %row, 16, %w64;";
const LOCAL: &str = ".local .align 16 .b8 own[16]; mov.u64 %w64, own;";
const SHARED: &str = "mov.u64 %w64, tile; mad.wide.u32 %w64, %me, 16, %w64;";
const SHORT: &str = "mov.u32 %w32, tile; mad.lo.u32 %w32, %me, 16, %w32;";

fn wide(low: u64, high: u64) -> u128 {
    u128::from(high) << 64 | u128::from(low)
}

fn empty() -> Family {
    let (heap, tile) = (ROWS * 16, GROUP * 16);
    let arrays = format!(".global .align 16 .b8 heap[{heap}]; .shared .align 16 .b8 tile[{tile}];");
    Family::new(&(arrays + VARIABLES), 8)
}

pub fn family() -> Family {
    let mut all = empty();
    for (space, start) in [("global", GLOBAL), ("shared", SHARED), ("local", LOCAL)] {
        let generic = format!("{start} cvta.{space}.u64 %v64, %w64;");
        let code = format!(
            "{generic} st.v2.b64 [%v64], {{%a64, %b64}}; cvta.to.{space}.u64 %u64, %v64;
            st.{space}.u8 [%u64+1], %c32; ld.{space}.v4.b32 {{%t32, %u32, _, %v32}}, [%w64];
            mov.b64 %d64, {{%t32, %u32}}; add.u64 %v64, %v64, 16; ld.s16 %e64, [%v64+-2];"
        );
        all.code(code, &[LONG, LONG, WORD], |[a, b, c, ..]| {
            wide(a & !0xff00 | (c & 255) << 8, (b as i64 >> 48) as u64)
        });
        let code = format!(
            "{generic} isspacep.global %p, %v64; isspacep.shared %q, %v64; isspacep.local %r, %v64;
            selp.u32 %d32, 1, 0, %p; @%q add.u32 %d32, %d32, 2; @%r add.u32 %d32, %d32, 4;"
        );
        all.code(code, &[], move |_| {
            1u32 << ["global", "shared", "local"].iter().take_while(|&&it| it != space).count()
        });
    }
    let either = format!(
        "{GLOBAL} cvta.global.u64 %t64, %w64; {SHARED} cvta.shared.u64 %u64, %w64; {LOCAL}
        cvta.local.u64 %v64, %w64; st.u32 [%t64], 0; st.u32 [%u64], 1; st.u32 [%v64], 2;
        setp.eq.u32 %p, %a32, 1; selp.b64 %t64, %u64, %t64, %p; setp.eq.u32 %p, %a32, 2;
        selp.b64 %t64, %v64, %t64, %p; ld.u32 %d32, [%t64]; isspacep.shared %p, %t64;
        @%p add.u32 %d32, %d32, 8;"
    );
    all.code(either, &[Below(3)], |[a, ..]| [0u32, 9, 2][a as usize]);
    for name in ["u8", "s8", "b8", "u16", "s16", "u32", "s32"] {
        let ty = Integer::named(name);
        let code =
            format!("{SHORT} st.shared.b64 [%w32+8], %a64; ld.shared::cta.{name} %d64, [%w32+12];");
        all.code(code, &[LONG], move |[a, ..]| ty.value(a >> 32));
    }
    let ordered =
        [("volatile", "volatile"), ("relaxed.gpu", "relaxed.cta"), ("release.sys", "acquire.gpu")];
    let hinted = [
        ("weak", "weak"),
        ("global.wt", "global.cv"),
        ("global.cs", "global.L1::evict_last.L2::128B"),
    ];
    let fences =
        ["membar.cta", "membar.gl", "membar.sys", "fence.sc.gpu", "fence.acq_rel.cta", "fence.sys"];
    for ((store, load), fence) in ordered.into_iter().chain(hinted).zip(fences) {
        let code = format!(
            "{GLOBAL} prefetch.global.L2 [%w64]; st.{store}.v2.u32 [%w64], {{%a32, %b32}}; {fence};
            ld.{load}.u64 %d64, [%w64];"
        );
        all.code(code, &[WORD; 2], |[a, b, ..]| a | b << 32);
    }
    let code = format!(
        "{SHORT} st.shared.v4.u8 [%w32], {{%a32, %b32, 3, %a32}};
        ld.shared.v2.s8 {{%t16, %u16}}, [%w32];
        mov.b32 %d32, {{%t16, %u16}};"
    );
    all.code(code, &[WORD; 2], |[a, b, ..]| u32::from(a as i8 as u16) | (b as i8 as u32) << 16);
    let code = ".local .align 4 .u32 list[4]; st.local.u32 [list], 5; st.local.u32 [list+4], %b32;
        mov.u64 %w64, list; mad.wide.u32 %w64, %a32, 4, %w64; ld.local.u32 %d32, [%w64];";
    all.code(code, &[Below(2), WORD], |[a, b, ..]| [5, b][a as usize]);
    // A 32-bit shared address may stray below its array, as long as the offset brings it back.
    let code = format!(
        "{SHORT} st.shared.u32 [%w32], %a32; cvt.u64.u32 %w64, %w32; cvta.shared.u64 %w64, %w64;
        ld.u32 %t32, [%w64]; cvta.to.shared.u64 %w64, %w64; cvt.u32.u64 %w32, %w64;
        sub.u32 %w32, %w32, 64; ld.shared.u32 %u32, [%w32+64]; mov.b64 %d64, {{%t32, %u32}};"
    );
    all.code(code, &[WORD], |[a, ..]| a << 32 | a);
    copies(&mut all);
    initialisers(&mut all);
    atomics(&mut all);
    all
}

fn copies(all: &mut Family) {
    for (form, sizes, wait) in [
        ("ca", "4", "cp.async.wait_all"),
        ("ca", "8, %c32", "cp.async.commit_group; cp.async.wait_group 0"),
        ("cg", "16, %c32", "cp.async.wait_all"),
        ("cg", "16, %p", "cp.async.commit_group; cp.async.commit_group; cp.async.wait_group 1"),
    ] {
        let size: u32 = sizes.split(',').next().unwrap().parse().unwrap();
        let code = format!(
            "{GLOBAL} {SHORT} st.global.v2.b64 [%w64], {{%a64, %b64}};
            st.shared.v2.b64 [%w32], {{-1, -1}};
            setp.lt.u32 %p, %c32, 8; cp.async.{form}.shared.global [%w32], [%w64], {sizes}; {wait};
            ld.shared.v2.b64 {{%d64, %e64}}, [%w32];"
        );
        all.code(code, &[LONG, LONG, Below(size + 1)], move |[a, b, c, ..]| {
            let by_predicate = if sizes.ends_with("%p") && c < 8 { 0 } else { size };
            let read = if sizes.ends_with("%c32") { c as u32 } else { by_predicate };
            wide(a, b) & !u128::MAX.unbounded_shl(8 * read) | u128::MAX.unbounded_shl(8 * size)
        });
    }
}

fn initialisers(all: &mut Family) {
    let code = "mov.u64 %w64, primes; mad.wide.u32 %w64, %a32, 2, %w64; ld.const.u16 %d32, [%w64];";
    all.code(code, &[Below(8)], |[a, ..]| [2u32, 3, 5, 7, 11, 13, 0, 0][a as usize]);
    for (code, wanted) in [
        ("ld.global.nc.u32 %d64, [signs];", 0x0880_7fffu64),
        ("ldu.global.u64 %d64, [halves];", 0x3fc0_0000_3f00_0000),
        ("ld.global.u64 %d64, [halves+8];", 0xc020_0000),
        ("ld.global.u64 %d64, [unset];", 0),
        ("ld.global.u64 %d64, [quad+8];", 4 << 32 | 3),
        ("ld.global.u64 %w64, [links]; ld.s8 %d64, [%w64+2];", !127),
        ("ld.global.u64 %w64, [links+8]; ld.u16 %d64, [%w64+2];", 13),
        ("ld.global.u64 %w64, [links+16]; ld.global.u32 %d64, [%w64];", 0x3fc0_0000),
        ("ld.global.u64 %w64, [spelled]; ld.u8 %d64, [%w64+1];", 0x7f),
        ("cvta.const.u64 %w64, primes; ld.u16 %d64, [%w64+6];", 7),
        ("mov.u64 %w64, signs+3; ld.global.u8 %d64, [%w64];", 8),
    ] {
        all.code(code, &[], move |_| wanted);
    }
}

/// What `atom` finds goes to `%d64`, and what `atom` or `red` leaves to `%e64`.
fn atomic(all: &mut Family, op: &str, input: Input, after: impl Fn(Row) -> Want + Copy + 'static) {
    let (bits, third) = (input.bits(), op.contains("cas").then(|| format!(", %c{}", input.bits())));
    let mut forms = vec![
        (GLOBAL, "atom.acq_rel.gpu.global", "global", "%w64"),
        (SHORT, "atom.shared", "shared", "%w32"),
    ];
    forms.extend((third.is_none() && !op.contains("exch")).then_some((
        GLOBAL,
        "red.relaxed.sys",
        "global",
        "%w64",
    )));
    for (start, verb, space, at) in forms {
        let found = if verb.starts_with("atom") { format!("%t{bits},") } else { String::new() };
        let code = format!(
            "{start} st.{space}.b{bits} [{at}], %a{bits}; mov.b{bits} %t{bits}, %a{bits};
            {verb}.{op} {found} [{at}], %b{bits}{}; cvt.u64.u{bits} %d64, %t{bits};
            ld.{space}.u{bits} %e64, [{at}];",
            third.as_deref().unwrap_or_default()
        );
        // Whether a sum of singles in global memory flushes is said only of today's hardware.
        let may_flush = input == Real(F32) && space == "global";
        all.code(code, &[input; 3], move |row| {
            let [a, b, ..] = row.map(|bits| F32.value(bits));
            let is_open = may_flush && [a, b, a + b].iter().any(|&it| F32.flush(it) != it);
            Want::Pair(
                64,
                [row[0].into(), if is_open { Want::Anything } else { after(row) }].into(),
            )
        });
    }
}

fn sum(format: Format, a: u64, b: u64) -> Want {
    let exact = Exact::fused(format.value(a), 1.0, format.value(b), Mode::Even);
    Modifiers::of("").result(format, exact)
}

fn sums(all: &mut Family, format: Format) {
    let op = format!("add{}.{}", if format.bits() == 16 { ".noftz" } else { "" }, format.name);
    atomic(all, &op, Real(format), move |[a, b, ..]| sum(format, a, b));
    if format.bits() == 16 {
        atomic(all, &(op + "x2"), Reals(format), move |[a, b, ..]| {
            Want::Pair(16, [sum(format, a, b), sum(format, a >> 16, b >> 16)].into())
        });
    }
}

pub fn bf16_sums() -> Family {
    let mut all = empty();
    sums(&mut all, BF16);
    all
}

fn atomics(all: &mut Family) {
    type Update = fn(i128, i128, u64) -> i128;
    let updates: [(_, &[&str], Update); 10] = [
        ("add", &["u32", "s32", "u64"], |a, b, _| a + b),
        ("min", &["u32", "s32", "u64", "s64"], |a, b, _| a.min(b)),
        ("max", &["u32", "s32", "u64", "s64"], |a, b, _| a.max(b)),
        ("and", &["b32", "b64"], |a, b, _| a & b),
        ("or", &["b32", "b64"], |a, b, _| a | b),
        ("xor", &["b32", "b64"], |a, b, _| a ^ b),
        ("inc", &["u32"], |a, b, _| if a < b { a + 1 } else { 0 }),
        ("dec", &["u32"], |a, b, _| if (1..=b).contains(&a) { a - 1 } else { b }),
        ("exch", &["b32", "b64"], |_, b, _| b),
        ("cas", &["b16", "b32", "b64"], |a, b, c| if a == b { c.into() } else { a }),
    ];
    for (op, names, f) in updates {
        for (name, ty) in names.iter().map(|name| (name, Integer::named(name))) {
            atomic(all, &format!("{op}.{name}"), Int(ty.bits), move |[a, b, c, ..]| {
                (f(ty.value(a), ty.value(b), c) as u64 & mask(ty.bits)).into()
            });
        }
    }
    [F32, F64, F16].into_iter().for_each(|format| sums(all, format));
    let code = format!(
        "{GLOBAL} st.global.b64 [%w64], %a64; mov.b64 {{%t32, %u32}}, %b64;
        red.global.add.v2.f32 [%w64], {{%t32, %u32}}; ld.global.b64 %d64, [%w64];"
    );
    all.code(code, &[Whole(F32); 2], move |[a, b, ..]| {
        Want::Pair(32, [sum(F32, a, b), sum(F32, a >> 32, b >> 32)].into())
    });
    let code = format!(
        ".reg .b128 %i, %j, %k; {GLOBAL} st.global.v2.b64 [%w64], {{%a64, 7}};
        mov.b128 %i, {{%b64, 7}};
        mov.b128 %j, {{%c64, 9}}; atom.global.cas.b128 %k, [%w64], %i, %j;
        atom.global.exch.b128 %k, [%w64], %k; mov.b128 {{%d64, %e64}}, %k;"
    );
    all.code(code, &[LONG; 3], |[a, b, c, ..]| if a == b { wide(c, 9) } else { wide(a, 7) });
}

#[test]
fn memory_instructions_follow_the_manual() {
    family().check();
}

/// On x86, LLVM makes a signalling `bfloat` quiet as it passes between blocks, so a loop that
/// compares and swaps it never ends.
#[test]
#[ignore = "it never ends"]
fn atomic_sums_of_bf16_get_past_a_signalling_nan() {
    bf16_sums().check();
}
