//! Operations that vector code computes in another way than scalar code, against Rust's.

use olcc::Options;

use crate::harness::{Shape, Target, address, compile};

const LANES: usize = 64;

/// Runs `kernel(out, left, right)` on each target, with the operands of a thread each, and checks its results.
fn check<const RESULTS: usize>(
    targets: &[Target],
    kernel: &str,
    [mut left, mut right]: [[u64; LANES]; 2],
    expected: impl Fn(u64, u64) -> [u64; RESULTS],
) {
    for target in targets {
        let mut out = [[0u64; RESULTS]; LANES];
        let arguments = [address(&mut out), address(&mut left), address(&mut right)];
        target.run(kernel, Shape::line(1, LANES as u32), &arguments);
        for ((found, left), right) in out.into_iter().zip(left).zip(right) {
            assert_eq!(
                found,
                expected(left, right),
                "{kernel}({left:#x}, {right:#x}) on {}",
                target.label
            );
        }
    }
}

#[test]
fn quotients_and_remainders_are_exact() {
    let source = "#define DIVIDE(name, T, which) KERNEL name(u64 *out, u64 *left, u64 *right) { \\
        T x = left[TX], y = right[which]; out[2 * TX] = x / y; out[2 * TX + 1] = x % y; }
    #define BOTH(name, T) DIVIDE(name##_own, T, TX) DIVIDE(name##_shared, T, 0)
    BOTH(i32, int) BOTH(u32, u32) BOTH(i64, int64_t) BOTH(u64, u64)";
    let targets = Target::all(&compile("k.c", source, &Options::default()).image);
    macro_rules! exact {
        ($type:ty) => {
            (stringify!($type), |x: u64, y: u64| {
                let (x, y) = (x as $type, y as $type);
                [x.wrapping_div(y) as u64, x.wrapping_rem(y) as u64]
            })
        };
    }
    type Exact = fn(u64, u64) -> [u64; 2];
    let types: [(&str, Exact); 4] = [exact!(i32), exact!(u32), exact!(i64), exact!(u64)];
    for divisor in [1, 3, 49, 103, 65_537, 0x7fff_ffff, 0x8000_0001, -1, -7, (1 << 33) + 5i64] {
        // Each side of the multiples next to these.
        for top in [100, 0x7fff_ffff, 0xffff_ffff, -0x7fff_ff00, 1i64 << 40] {
            let dividend =
                |lane: usize| (top / divisor - lane as i64 / 3 - 1) * divisor + lane as i64 % 3 - 1;
            // The lowest number over -1 is not defined.
            let left = std::array::from_fn(dividend)
                .map(|it| if it as i32 == i32::MIN { 0 } else { it as u64 });
            for (name, exact) in types {
                for form in ["own", "shared"] {
                    check(
                        &targets,
                        &format!("{name}_{form}"),
                        [left, [divisor as u64; LANES]],
                        exact,
                    );
                }
            }
        }
    }
}

#[test]
fn the_greater_and_the_lesser_pass_over_any_nan_and_order_the_zeros() {
    let source = "#define EXTREMES(name, T, Bits, most, least) KERNEL name(u64 *out, u64 *left, u64 *right) { \\
        union { Bits bits; T real; } x = {left[TX]}, y = {right[TX]}, results[2]; \\
        results[0].real = most(x.real, y.real), results[1].real = least(x.real, y.real); \\
        for (int i = 0; i < 2; i++) out[2 * TX + i] = results[i].real == results[i].real ? results[i].bits : 1; }
    EXTREMES(floats, float, u32, fmaxf, fminf) EXTREMES(doubles, double, u64, fmax, fmin)";
    let targets = Target::all(&compile("k.c", source, &Options::default()).image);
    let numbers = [f64::NEG_INFINITY, -2.5, -0.0, 0.0, 1.0, f64::INFINITY];
    let floats = (numbers.map(|it| u64::from((it as f32).to_bits())), [0x7fc0_0000, 0xff80_0001]);
    let doubles = (numbers.map(f64::to_bits), [0x7ff8 << 48, 0xfff0 << 48 | 1]);
    for (kernel, (rising, nans)) in [("floats", floats), ("doubles", doubles)] {
        let all = [&rising[..], &nans].concat();
        let operands =
            [std::array::from_fn(|at| all[at / 8]), std::array::from_fn(|at| all[at % 8])];
        check(&targets, kernel, operands, |x, y| {
            let present = || rising.into_iter().filter(|&it| it == x || it == y);
            [present().next_back().unwrap_or(1), present().next().unwrap_or(1)]
        });
    }
}
