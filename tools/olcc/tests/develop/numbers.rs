//! CUDA's rounding intrinsics against the processor's rounding modes, and its extra maths.

use std::sync::LazyLock;

use offload_exec::Isa;

use crate::harness::{Shape, Target, address, is_stress_run};
use crate::support::{Folder, build, kernel_file, outcome, quick};

static IMAGE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut options = quick();
    options.shortcuts.best_isa = Some(Isa::Baseline);
    build(&kernel_file("numbers.cu"), &options).image
});

/// The same operations as the kernel, each under `fesetround`, to the standard output.
const ORACLE: &str = "#include <fenv.h>
#include <math.h>
#include <stdio.h>
#define PUT(e) for (int i = 0; i < 4; ++i) { \\
  fesetround(modes[i]); double r = (e); fwrite(&r, 8, 1, stdout); }
int main(void) {
  int modes[] = {FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO};
  FILE *doubles = fopen(\"doubles\", \"rb\"), *floats = fopen(\"floats\", \"rb\");
  union { double d[3]; long long n[3]; } u;
  float f[3];
  while (fread(u.d, 24, 1, doubles) && fread(f, 12, 1, floats)) {
    double a = u.d[0], b = u.d[1], c = u.d[2];
    float x = f[0], y = f[1], z = f[2];
    long long n = u.n[0] >> (u.n[1] & 31);
    PUT(a + b) PUT(a - b) PUT(a * b) PUT(a / b) PUT(sqrt(a)) PUT(fma(a, b, c))
    PUT(x + y) PUT(x * y) PUT(x / y) PUT(sqrtf(x)) PUT(fmaf(x, y, z))
    PUT((float)a) PUT((float)n) PUT((double)n) PUT((float)(int)n)
  }
}";
const IDENTITIES: usize = 16;
const RESULTS: usize = 15 * 4;

#[test]
fn each_rounding_gives_the_processors_result() {
    let groups = if is_stress_run() { 4096 } else { 128 };
    let (count, mut random) = (groups as usize * 64, fastrand::Rng::with_seed(7));
    macro_rules! numbers {
        ($real:ty, $bits:ident) => {{
            let edges =
                [0.0, 1.0, 3.0, 0.25, <$real>::MAX, <$real>::MIN_POSITIVE, <$real>::INFINITY];
            let mut numbers: Vec<$real> = Vec::new();
            for index in 0..3 * count {
                let size = match random.u8(..6) {
                    0 => edges[random.usize(..edges.len())],
                    1 => <$real>::from_bits(random.$bits(..)),
                    2 => <$real>::from_bits(random.$bits(..9)),
                    3 if index % 3 == 2 => numbers[index - 1] * numbers[index - 2],
                    _ => random.f64() as $real * 8.0,
                };
                numbers.push(if random.bool() { size } else { -size });
            }
            (numbers.iter().flat_map(|it| it.to_ne_bytes()).collect::<Vec<_>>(), numbers)
        }};
    }
    let ((double_bytes, mut doubles), (float_bytes, mut floats)) =
        (numbers!(f64, u64), numbers!(f32, u32));
    let folder = Folder::with(&[("oracle.c", ORACLE)]);
    std::fs::write(folder.path("doubles"), double_bytes).unwrap();
    std::fs::write(folder.path("floats"), float_bytes).unwrap();
    outcome(folder.command("clang-22").args(["-frounding-math", "oracle.c", "-lm"])).unwrap();
    let expected = folder.command(folder.path("a.out")).output().unwrap().stdout;
    assert_eq!(expected.len(), count * RESULTS * 8);

    for target in [Target::reference(&IMAGE), Target::vector(&IMAGE, Isa::Baseline)] {
        let mut results = vec![0f64; count * RESULTS];
        let arguments = [address(&mut doubles), address(&mut floats), address(&mut results)];
        target.run("rounded", Shape::line(groups, 64), &arguments);
        for (index, (found, bytes)) in results.iter().zip(expected.chunks(8)).enumerate() {
            let (wanted, inputs) =
                (f64::from_ne_bytes(bytes.try_into().unwrap()), index / RESULTS * 3);
            assert!(
                found.to_bits() == wanted.to_bits() || found.is_nan() && wanted.is_nan(),
                "{}: result {} of {:?} and {:?} is {found:e}, not {wanted:e}",
                target.label,
                index % RESULTS,
                &doubles[inputs..inputs + 3],
                &floats[inputs..inputs + 3],
            );
        }
    }
}

#[test]
fn the_extra_maths_agrees_with_its_definitions() {
    let mut inputs: Vec<_> = (0..1024).map(|step| (f64::from(step) - 511.5) / 511.6).collect();
    let mut errors = vec![f64::NAN; 1024 * IDENTITIES];
    let arguments = [address(&mut inputs), address(&mut errors)];
    Target::vector(&IMAGE, Isa::Baseline).run("identities", Shape::line(16, 64), &arguments);
    for (index, error) in errors.iter().enumerate() {
        assert!(
            error.abs() < 4e-15,
            "identity {} is off by {error:e} at {}",
            index % IDENTITIES,
            inputs[index / IDENTITIES]
        );
    }
}
