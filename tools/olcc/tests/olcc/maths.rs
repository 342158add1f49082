//! The inline maths functions keep to OpenCL's error bounds, with the C library as the judge.

use fastrand::Rng;
use olcc::Options;

use crate::harness::{Shape, Target, address, compile, is_stress_run};

macro_rules! functions {
    ($($name:ident($($argument:ident),+) within $ulps:literal;)*) => {
        unsafe extern "C" {
            $(safe fn $name($($argument: f64),+) -> f64;)*
        }
        /// The call as C source, the function itself, and its bound in units in the last place.
        const FUNCTIONS: &[(&str, fn([f64; 2]) -> f64, f64)] =
            &[$((stringify!($name($($argument),+)), |[$($argument,)+ ..]| $name($($argument),+), $ulps as f64)),*];
    };
}

functions! {
    acos(x) within 4; acosh(x) within 4; asin(x) within 4; asinh(x) within 4; atan(x) within 5;
    atan2(x, y) within 6; atanh(x) within 5; cbrt(x) within 2; cos(x) within 4; cosh(x) within 4;
    erf(x) within 16; erfc(x) within 16; exp(x) within 3; exp10(x) within 3; exp2(x) within 3;
    expm1(x) within 3; hypot(x, y) within 4; log(x) within 3; log10(x) within 3; log1p(x) within 2;
    log2(x) within 3; pow(x, y) within 16; sin(x) within 4; sinh(x) within 4; sqrt(x) within 1;
    tan(x) within 5; tanh(x) within 5;
}

pub fn arguments(is_float: bool) -> Vec<[f64; 2]> {
    let (tiny, huge) = if is_float { (1e-45, f32::MAX.into()) } else { (5e-324, f64::MAX) };
    let special = [0.0, tiny, 0.5, 1.0, 2.0, 3.0, 2.5, 1e10, huge, f64::INFINITY, f64::NAN];
    let special: Vec<_> = special.into_iter().flat_map(|x| [x, -x]).collect();
    let mut pairs: Vec<_> =
        special.iter().flat_map(|&x| special.iter().map(move |&y| [x, y])).collect();

    let mut rng = Rng::with_seed(1);
    let mut number = || {
        let signed = 2.0 * rng.f64() - 1.0;
        match rng.u8(..7) {
            0 if is_float => f32::from_bits(rng.u32(..)).into(),
            // C leaves open what a signalling NaN does.
            0 => Some(f64::from_bits(rng.u64(..))).filter(|x| !x.is_nan()).unwrap_or(f64::NAN),
            1 => {
                f64::from(rng.i32(-700_000..700_000) >> rng.u8(..20)) * std::f64::consts::FRAC_PI_2
            }
            2 => 1.0 + signed * 0.5f64.powi(rng.i32(0..30)),
            3 => (signed * 50.0).round(),
            _ => signed * 2f64.powi(rng.i32(-4..12)),
        }
    };
    pairs.resize_with(if is_stress_run() { 1 << 21 } else { 1 << 16 }, || [number(), number()]);
    if is_float {
        pairs.iter_mut().for_each(|pair| *pair = pair.map(|x| f64::from(x as f32)));
    }
    pairs
}

/// The error in units in the last place; infinite if a special value or a zero's sign is wrong.
pub fn error(found: f64, exact: f64, is_float: bool) -> f64 {
    let rounded = if is_float { f64::from(exact as f32) } else { exact };
    if !rounded.is_finite() || exact == 0.0 && found == 0.0 || found.is_nan() {
        let agrees = found.to_bits() == rounded.to_bits() || found.is_nan() && rounded.is_nan();
        return if agrees { 0.0 } else { f64::INFINITY };
    }
    (found - exact).abs() / last_place(exact, is_float)
}

pub fn last_place(exact: f64, is_float: bool) -> f64 {
    let (fraction, lowest) = if is_float { (23, -126) } else { (52, -1022) };
    let exponent = ((exact.abs().to_bits() >> 52) as i32 - 1023).max(lowest);
    exp2(f64::from(exponent - fraction))
}

fn check(ty: &str) {
    let kernels = FUNCTIONS.iter().enumerate().map(|(number, (call, ..))| {
        format!(
            "KERNEL k{number}(double *out, const double *in) {{
                {ty} x = in[2 * GID], y = in[2 * GID + 1]; out[GID] = {call}; }}\n"
        )
    });
    let output = compile("k.cpp", &kernels.collect::<String>(), &Options::default());
    assert!(output.kernels.iter().all(|kernel| kernel.fallback.is_none()));
    let is_scalarised =
        |remark: &olcc::Remark| matches!(remark.operation, olcc::SlowOperation::Scalarised(_));
    assert!(!output.kernels.iter().flat_map(|kernel| &kernel.remarks).any(is_scalarised));

    let (targets, is_float) = (Target::all(&output.image), ty == "float");
    let mut inputs = arguments(is_float);
    let mut failures = Vec::new();
    for (number, (call, function, bound)) in FUNCTIONS.iter().enumerate() {
        let exact: Vec<_> = inputs.iter().map(|&pair| function(pair)).collect();
        for target in &targets {
            let mut found = vec![0.0; inputs.len()];
            let shape = Shape::line(inputs.len() as u32 / 256, 256);
            target.run(&format!("k{number}"), shape, &[address(&mut found), address(&mut inputs)]);
            let errors = (0..found.len()).map(|i| (error(found[i], exact[i], is_float), i));
            let (worst, at) = errors.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
            if worst > *bound {
                let (label, input) = (&target.label, inputs[at]);
                failures.push(format!(
                    "{ty} {call} on {label}: {worst:.1} ulp at {input:?}: {:e}",
                    found[at]
                ));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn single_precision_is_accurate() {
    check("float");
}

#[test]
fn double_precision_is_accurate() {
    check("double");
}
