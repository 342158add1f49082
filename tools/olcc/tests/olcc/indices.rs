//! Indices at the limits of their types.

use offload_exec::{Launch, Progress, Workspace};
use olcc::Options;

use crate::addresses::INDEX;
use crate::harness::{Fenced, Shape, Target, address, compile};

#[test]
fn an_index_may_wrap_around_within_a_tile() {
    let source = "KERNEL by_unsigned(uint8_t *ring, u32 start) { ring[start + TX] += TX + 1; }
    KERNEL by_signed(uint8_t *ring, u32 start) { (ring + 0x80000000)[(int)(start + 0x80000000 + TX)] += TX + 1; }";
    for target in Target::all(&compile("k.c", source, &Options::default()).image) {
        for name in ["by_unsigned", "by_signed"] {
            let (mut ring, start) = (Fenced::<u8>::new(1 << 32), 5u32.wrapping_neg());
            target.run(name, Shape::line(1, 64), &[address(&mut ring), start.into()]);
            let found: Vec<_> = (0..64).map(|t| ring[start.wrapping_add(t) as usize]).collect();
            assert_eq!(found, (1..=64).collect::<Vec<_>>(), "{name} on {}", target.label);
        }
    }
}

#[test]
fn an_index_may_wrap_around_within_a_row_of_one_thread() {
    let source = "#define WALK(at) u32 x = 0; for (u32 k = 0; k < n; k++) x = x * 3 + at; out[TX] = x;
    KERNEL up(u32 *out, uint8_t *ring, u64 start, u32 n) { WALK(ring[(u32)start + TX * n + k]) }
    KERNEL down(u32 *out, uint8_t *ring, u64 start, u32 n) { WALK(ring[(u32)start + TX * n + n - 1 - k]) }
    KERNEL with_sign(u32 *out, uint8_t *ring, u64 start, u32 n) {
        WALK((ring + 0x80000000)[(int)((u32)start + 0x80000000 + TX * n + k)]) }";
    let (mut ring, start, n) = (Fenced::<u8>::new(1 << 32), 100u32.wrapping_neg(), 19);
    (0..64 * n).for_each(|i| ring[start.wrapping_add(i) as usize] = i as u8);
    for target in Target::all(&compile("k.c", source, &Options::default()).image) {
        for name in ["up", "down", "with_sign"] {
            let mut out = [0u32; 64];
            let arguments = [address(&mut out), address(&mut ring), start.into(), n.into()];
            target.run(name, Shape::line(1, 64), &arguments);
            let element =
                |t: usize, k| (t as u32 * n + if name == "down" { n - 1 - k } else { k }) % 256;
            let expected = std::array::from_fn(|t| {
                (0..n).fold(0, |x, k| u32::wrapping_mul(x, 3).wrapping_add(element(t, k)))
            });
            assert_eq!(out, expected, "{name} on {}", target.label);
        }
    }
}

#[test]
fn an_index_may_wrap_around_within_a_run_or_between_its_lanes() {
    let source = "#define FOUR _Pragma(\"unroll\") for (u32 j = 0; j < 4; j++)
    KERNEL records(uint8_t *ring, u64 start, u32 n) { FOUR ring[(u32)start + 4 * TX + j] += 4 * TX + j + 1; }
    KERNEL pieces(uint8_t *ring, u64 start, u32 n) { FOUR ring[(u32)start + TX / 4 * n + TX % 4 * 4 + j] += 4 * TX + j + 1; }
    KERNEL lone(uint8_t *ring, u64 start, u32 n) { FOUR ring[(u32)start + 64 * j + TX / 16 * n + TX % 16] += 64 * j + TX + 1; }";
    let mut ring = Fenced::<u8>::new(1 << 32);
    for target in Target::all(&compile("k.c", source, &Options::default()).image) {
        for (name, before) in
            ["records", "pieces", "lone"].into_iter().flat_map(|it| [2, 8, 37].map(|n| (it, n)))
        {
            let start = u32::wrapping_neg(before);
            target.run(name, Shape::line(1, 64), &[address(&mut ring), start.into(), 16]);
            let found =
                (0..256).map(|at| std::mem::take(&mut ring[start.wrapping_add(at) as usize]));
            assert!(
                found.eq((1..=256).map(|it| it as u8)),
                "{name} from {start} on {}",
                target.label
            );
        }
    }
}

#[test]
fn an_index_may_wrap_around_between_the_rows_of_a_tile_or_within_a_stretch() {
    // The loop gives the first a tile of many rows.
    let source = "KERNEL rows(u32 *out, uint8_t *ring, u64 start, u32 n) {
        u32 x = 0;
        for (u32 k = 0; k < n / 16; k++) x += ring[(u32)start + TY * n + TX + k] * ring[k + 0x1000 + TX];
        out[TID] = x;
    }
    KERNEL stretches(u32 *out, uint8_t *ring, u64 start, u32 n) {
        u32 t = TID;
        out[t] = ring[(u32)start + t / (n + 8) * (u32)(start >> 32) + t % (n + 8)];
    }";
    let mut ring = Fenced::<u8>::new(1 << 32);
    ring[0x1000..0x1010].fill(1);
    for target in Target::all(&compile("k.c", source, &Options::default()).image) {
        for before in [3, 16, 48, 53] {
            let start = u32::wrapping_neg(before);
            (0..128).for_each(|at| ring[start.wrapping_add(at) as usize] = at as u8);
            for (name, group) in [("rows", [16, 8, 1]), ("stretches", [128, 1, 1])] {
                let mut out = [0u32; 128];
                let arguments =
                    [address(&mut out), address(&mut ring), 24 << 32 | u64::from(start), 16];
                target.run(name, Shape::new([1, 1, 1], group), &arguments);
                assert!(out.into_iter().eq(0..128), "{name} from {start} on {}", target.label);
            }
        }
    }
}

#[test]
fn lanes_may_be_further_apart_than_32_bits_reach() {
    let source = "KERNEL k(u32 *out, u32 *far, u64 step) {
        u32 *own = far + out[TX] * step + TX % 24;
        out[TX] = *own;
        *own += 1000;
    }";
    let mut far = Fenced::<u32>::new((1 << 30) + 64);
    for target in Target::all(&compile("k.c", source, &Options::default()).image) {
        for step in [32, 1 << 29, 1 << 30] {
            let place = |t: usize| t / 24 * step + t % 24;
            (0..48).for_each(|t| far[place(t)] = t as u32);
            let mut out: [u32; 48] = std::array::from_fn(|t| t as u32 / 24);
            target.run(
                "k",
                Shape::line(1, 48),
                &[address(&mut out), address(&mut far), step as u64],
            );
            assert!(out.into_iter().eq(0..48), "{step} on {}", target.label);
            assert!((0..48).map(|t| far[place(t)]).eq(1000..1048), "{step} on {}", target.label);
        }
    }
}

#[test]
fn a_byte_may_be_gathered_at_any_index_from_any_start() {
    let source = "KERNEL by_unsigned(u32 *out, uint8_t *bytes) { out[TX] = bytes[out[TX]]; }
    KERNEL by_signed(u32 *out, uint8_t *bytes) { out[TX] = (bytes + 0x80000000)[(int)(out[TX] ^ 0x80000000)]; }
    KERNEL by_parts(u32 *out, uint8_t *bytes, u64 n) { u32 i = out[TX]; out[TX] = bytes[(i >> 16) * n + (i & 0xffff)]; }";
    let mut bytes = Fenced::<u8>::new((1 << 32) + 4096);
    for target in Target::all(&compile("k.c", source, &Options::default()).image) {
        for (start, middle) in [(0, 0), (1, 1 << 31), (3, 0), (4095, 1 << 30), (4096, 70_000)] {
            let indices: [u32; 64] =
                std::array::from_fn(|t| (t as u32 * 37 % 64 + middle).wrapping_sub(32));
            indices
                .iter()
                .zip(1..)
                .for_each(|(&index, value)| bytes[start + index as usize] = value);
            for name in ["by_unsigned", "by_signed", "by_parts"] {
                let mut out = indices;
                let arguments = [address(&mut out), address(&mut bytes[start..]), 1 << 16];
                target.run(name, Shape::line(1, 64), &arguments);
                assert!(out.into_iter().eq(1..=64), "{name} from {start} on {}", target.label);
            }
        }
    }
}

#[test]
fn parts_of_an_index_may_add_up_to_more_than_31_bits() {
    let source = "KERNEL k(u32 *out, uint8_t *bytes, u32 *more) { out[TX] = bytes[(u64)out[TX] + more[TX]]; }";
    let mut bytes = Fenced::<u8>::new(1 << 32);
    for target in Target::all(&compile("k.c", source, &Options::default()).image) {
        for part in [1 << 29, 1 << 30, 3 << 29] {
            let mut out: [u32; 64] = std::array::from_fn(|t| part + t as u32 * 37 % 64);
            let mut more = out;
            out.iter().zip(1..).for_each(|(&half, value)| bytes[2 * half as usize] = value);
            let arguments = [address(&mut out), address(&mut bytes), address(&mut more)];
            target.run("k", Shape::line(1, 64), &arguments);
            assert!(out.into_iter().eq(1..=64), "{part} on {}", target.label);
        }
    }
}

#[test]
fn an_index_may_wrap_around_among_the_lanes_of_one_quotient() {
    let source = "#define TAKE_APART(T) T i = start + TX, q = i / (T)n, r = i % (T)n; \\
        for (u32 k = 0; k < n; k += 100) out[TX] += table[(u32)q % 7 + k] + r;
    KERNEL by_unsigned(u32 *out, u32 *table, u64 wide, u32 n) { u32 start = wide; TAKE_APART(u32) }
    KERNEL by_signed(u32 *out, u32 *table, u64 wide, u32 n) { u32 start = wide; TAKE_APART(int) }";
    let mut table: [u32; 7] = std::array::from_fn(|at| 1000 * at as u32);
    for target in Target::all(&compile("k.c", source, &Options::default()).image) {
        for (name, start) in [("by_unsigned", u32::MAX - 10), ("by_signed", i32::MAX as u32 - 10)] {
            let expected = (0..64).map(|t| start.wrapping_add(t)).map(|i| match name {
                "by_signed" => ((i as i32 / 100) as u32, (i as i32 % 100) as u32),
                _ => (i / 100, i % 100),
            });
            let mut out = [0u32; 64];
            let arguments = [address(&mut out), address(&mut table), start.into(), 100];
            target.run(name, Shape::line(1, 64), &arguments);
            let expected = expected.map(|(q, r)| (q % 7 * 1000).wrapping_add(r));
            assert!(out.into_iter().eq(expected), "{name} on {}", target.label);
        }
    }
}

#[test]
fn the_global_index_may_wrap_around_in_a_huge_grid() {
    let source = "KERNEL k(u64 *out) { out[TX] = I; out[100 + TX] = (int)I; }";
    for target in Target::all(&compile("k.c", &[INDEX, source].concat(), &Options::default()).image)
    {
        for (threads, limit) in [(64, 1u64 << 31), (100, 1 << 31), (100, 1 << 32)] {
            let (mut out, group) = ([0u64; 200], limit / u64::from(threads));
            let arguments = [address(&mut out)];
            let (grid, arguments) = ([1 << 26, 1, 1], arguments.as_ptr().cast());
            let launch =
                Launch { arguments, grid, group: [threads, 1, 1], dynamic_shared_bytes: 0 };
            let (one, progress) = (std::iter::once(group..group + 1), Progress::new(1));
            // SAFETY: the kernel writes only to `out`.
            unsafe { target.kernel("k").run_share(&launch, one, &progress, &mut Workspace::new()) }
                .unwrap();
            for t in 0..threads as usize {
                let index = (group * u64::from(threads) + t as u64) as u32;
                assert_eq!(
                    [out[t], out[100 + t]],
                    [index.into(), index as i32 as u64],
                    "{}",
                    target.label
                );
            }
        }
    }
}
