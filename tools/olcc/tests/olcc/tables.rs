//! Lookups in small tables, which vector code reads whole.

use offload_exec::Isa;
use olcc::{Options, SlowOperation};

use crate::harness::{Fenced, Shape, Target, address, compile, expect};

/// An index as C has it and as Rust does, in terms of a thread's `x` and a uniform `n`.
type Index = (&'static str, fn(u32, u32) -> i64);

const INDICES: [Index; 12] = [
    ("x & 7", |x, _| (x & 7).into()),
    ("x >> 27", |x, _| (x >> 27).into()),
    ("x % 33", |x, _| (x % 33).into()),
    ("(uint8_t)x", |x, _| (x & 255).into()),
    ("(int8_t)x", |x, _| (x as i8).into()),
    ("(x >> 24) / 3", |x, _| ((x >> 24) / 3).into()),
    ("x % 99 < 80 ? x % 99 : 80", |x, _| (x % 99).min(80).into()),
    ("x & 64 ? x & 3 : 48", |x, _| if x & 64 != 0 { (x & 3).into() } else { 48 }),
    ("x % 17 ^ x >> 28", |x, _| ((x % 17) ^ (x >> 28)).into()),
    ("(int)(x & 3) * 20 + (int)(x >> 28) - (int)n", |x, n| {
        i64::from((x & 3) * 20 + (x >> 28)) - i64::from(n)
    }),
    ("20 - (int)(x & 15)", |x, _| 20 - i64::from(x & 15)),
    ("(x & 15) + (0xfffffff0 + n + 9)", |x, n| (x & 15).wrapping_add(n).wrapping_sub(7).into()),
];

/// Gives the result of each of 64 threads. Those whose index is beyond the `entries` do not look.
fn look_up(
    target: &Target,
    kernel: &str,
    table: u64,
    entries: [i64; 2],
    xs: &mut [u32; 64],
    n: u32,
) -> [u32; 64] {
    let (mut out, [low, high]) = ([0; 64], entries.map(|it| it as u64));
    target.run(
        kernel,
        Shape::line(1, 64),
        &[address(&mut out), address(xs), table, low, high, n.into()],
    );
    out
}

#[test]
fn a_table_may_be_shorter_than_its_index_allows_and_end_with_its_page() {
    let mut memory = Fenced::<u8>::new(8192);
    let mut rng = fastrand::Rng::with_seed(1);
    rng.fill(&mut memory);
    for (ty, size) in [("uint8_t", 1), ("uint16_t", 2), ("u32", 4)] {
        let kernel = |(number, (index, _)): (usize, &Index)| {
            format!(
                "KERNEL k{number}(u32 *out, const u32 *xs, const {ty} *table, long low, long high, u32 n) {{
                    u32 x = xs[TX]; long j = {index};
                    if (j >= low && j < high) out[TX] = table[j] + 1; }}\n"
            )
        };
        let source: String = INDICES.iter().enumerate().map(kernel).collect();
        let targets = Target::all(&compile("k.c", &source, &Options::default()).image);
        let starts =
            [0, 4, 2048, 4096 - 40, 8192 - 1024, 8192 - 128, 8192 - 64, 8192 - 60, 8192 - 4];
        for ((number, (text, index)), start) in
            INDICES.iter().enumerate().flat_map(|it| starts.map(|start| (it, start)))
        {
            let (mut xs, n) = (std::array::from_fn(|_| rng.u32(..)), rng.u32(..12));
            let entries = [-start / size, (8192 - start) / size];
            let expected = xs.map(|x| match index(x, n) {
                j if (entries[0]..entries[1]).contains(&j) => {
                    let bytes = &memory[(start + j * size) as usize..][..size as usize];
                    bytes
                        .iter()
                        .rfold(0u32, |all, &byte| all << 8 | u32::from(byte))
                        .wrapping_add(1)
                }
                _ => 0,
            });
            let table = address(&mut memory) + start as u64;
            for target in &targets {
                let found = look_up(target, &format!("k{number}"), table, entries, &mut xs, n);
                assert_eq!(found, expected, "{ty}, {text}, from {start} on {}", target.label);
            }
        }
    }
}

#[test]
fn a_table_in_shared_memory_has_what_was_last_stored() {
    let source = "static __gpu_local u32 table[40];
        KERNEL k(u32 *out) {
            u32 x = out[GID] + TX * 7;
            for (u32 round = 0; round < SIZE / 16; round++) {
                if (TX < 40) table[TX] = TX * 3 + round;
                SYNC;
                x += table[(uint8_t)(x % (SIZE - 24))];
                SYNC;
            }
            out[GID] = x;
        }";
    let result = |i: u32| (0..4).fold(i % 64 * 7, |x, round| x + x % 40 * 3 + round);
    expect("k.c", source, Shape::line(3, 64), result);
}

#[test]
fn only_a_table_that_is_too_large_for_registers_is_gathered() {
    let kernel = |bits| {
        format!(
            "KERNEL k{bits}(float *a, u32 *b, float *table) {{ a[TX] = table[b[TX] >> (32 - {bits})]; }}\n"
        )
    };
    use SlowOperation::{Gather, LargeTable};
    for (isa, middle) in [(Isa::Avx2, Some(LargeTable)), (Isa::Avx512, None)] {
        let options = Options { isa: Some(isa), ..Options::default() };
        let kernels = compile("k.c", &[5, 6, 8, 9].map(kernel).concat(), &options).kernels;
        let remarks =
            Vec::from_iter(kernels.iter().map(|it| Some(it.remarks.first()?.operation.clone())));
        assert_eq!(remarks, [None, middle.clone(), middle, Some(Gather)], "{isa:?}");
    }
}

#[test]
fn a_small_index_may_wrap_around_as_it_is_added_to_a_large_one() {
    let source = "KERNEL k(u32 *out, const u32 *xs, const uint8_t *middle, u32 n) { out[TX] = middle[(int)((xs[TX] & 15) + n)]; }";
    // Its ends lie well within their pages.
    let mut pages = Fenced::<u8>::new((1 << 32) + 4096);
    let memory = &mut pages[2048..];
    (0..8).for_each(|at| (memory[(1 << 32) - 8 + at], memory[at]) = (at as u8 + 1, at as u8 + 9));
    let (middle, mut xs) =
        (address(memory) + (1 << 31), std::array::from_fn::<u32, 64, _>(|t| t as u32 * 7));
    for target in Target::all(&compile("k.c", source, &Options::default()).image) {
        let mut out = [0u32; 64];
        target.run(
            "k",
            Shape::line(1, 64),
            &[address(&mut out), address(&mut xs), middle, 0x7fff_fff8],
        );
        assert_eq!(out, xs.map(|x| x % 16 + 1), "{}", target.label);
    }
}
