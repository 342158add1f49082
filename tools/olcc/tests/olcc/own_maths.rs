//! The functions that a GPU gets in place of its vendor's, run on the CPU device, which serves
//! libdevice's names from the same source. The judge is the C library, in `long double`.

use std::fmt::Write;
use std::fs;
use std::process::Command;

use fastrand::Rng;
use offload_exec::Isa;
use olcc::Options;

use crate::harness::{Shape, Target, address, compile};
use crate::maths::{arguments, error, last_place};

/// An expression and its bounds in ulp, for `float` and for `double`. `F(name)` is the function for
/// `T`, and `E(name)` one that is exact, so that the judge computes it in `T` too.
const CASES: &[(&str, f64, f64)] = &[
    ("F(acos)(x)", 2.0, 2.0),
    ("F(acosh)(x)", 3.0, 3.0),
    ("F(asin)(x)", 3.0, 3.0),
    ("F(asinh)(x)", 3.0, 3.0),
    ("F(atan)(x)", 2.0, 2.0),
    ("F(atan2)(x, y)", 2.0, 2.0),
    ("F(atanh)(x)", 3.0, 3.0),
    ("F(cbrt)(x)", 1.0, 1.0),
    ("F(cos)(x)", 2.0, 2.0),
    ("F(cosh)(x)", 2.0, 2.0),
    ("F(cospi)(x)", 2.0, 2.0),
    ("F(cyl_bessel_i0)(x)", 1.0, 12.0),
    ("F(cyl_bessel_i1)(x)", 1.0, 12.0),
    ("F(erf)(x)", 3.0, 3.0),
    ("F(erfc)(x)", 6.0, 6.0),
    ("F(erfinv)(x)", 1.0, 5.0),
    ("F(exp)(x)", 2.0, 2.0),
    ("F(exp10)(x)", 2.0, 2.0),
    ("F(exp2)(x)", 2.0, 2.0),
    ("F(expm1)(x)", 2.0, 2.0),
    ("F(hypot)(x, y)", 2.0, 2.0),
    ("F(j0)(x)", 1.0, 7.0),
    ("F(j1)(x)", 1.0, 7.0),
    ("F(jn)(3, x)", 1.0, 12.0),
    ("F(jn)(10, x)", 1.0, 24.0),
    ("F(lgamma)(x)", 1.0, 7.0),
    ("F(log)(x)", 2.0, 2.0),
    ("F(log10)(x)", 2.0, 2.0),
    ("F(log1p)(x)", 2.0, 2.0),
    ("F(log2)(x)", 2.0, 2.0),
    ("F(normcdf)(x)", 1.0, 8.0),
    ("F(pow)(x, y)", 2.0, 2.0),
    ("F(rsqrt)(x)", 2.0, 2.0),
    ("F(sin)(x)", 2.0, 2.0),
    ("F(sinh)(x)", 3.0, 3.0),
    ("F(sinpi)(x)", 2.0, 2.0),
    ("F(tan)(x)", 4.0, 4.0),
    ("F(tanh)(x)", 3.0, 3.0),
    ("F(tgamma)(x)", 1.0, 7.0),
    ("F(y0)(x)", 1.0, 7.0),
    ("F(y1)(x)", 1.0, 7.0),
    ("F(yn)(5, x)", 1.0, 16.0),
    ("E(fdim)(x, y)", 0.0, 0.0),
    ("E(fmod)(x, y)", 0.0, 0.0),
    ("E(frexp)(x, &i)", 0.0, 0.0),
    ("(E(frexp)(x, &i), i)", 0.0, 0.0),
    ("(T)E(ilogb)(x)", 0.0, 0.0),
    ("E(ldexp)(x, n)", 0.0, 0.0),
    ("E(logb)(x)", 0.0, 0.0),
    ("E(modf)(x, &y)", 0.0, 0.0),
    ("(E(modf)(x, &y), y)", 0.0, 0.0),
    ("E(nextafter)(x, y)", 0.0, 0.0),
    ("E(remainder)(x, y)", 0.0, 0.0),
    ("(x = E(remquo)(x, y, &i), x == x ? i % 8 : 0)", 0.0, 0.0),
    ("E(round)(x)", 0.0, 0.0),
    ("E(scalbn)(x, n)", 0.0, 0.0),
];

const LOAD: &str = "T x = in[0], y = in[1]; int i;
    int n = y > 1e9 ? 2147483647 : y > -1e9 ? (int)y : -2147483647 - 1;";

const DECLARATIONS: &str = "#define E F
    T F(atan2)(T, T), F(hypot)(T, T), F(pow)(T, T), F(fdim)(T, T), F(fmod)(T, T);
    T F(nextafter)(T, T), F(remainder)(T, T), F(remquo)(T, T, int *), F(frexp)(T, int *);
    T F(ldexp)(T, int), F(scalbn)(T, int), F(modf)(T, T *), F(logb)(T), F(round)(T);
    T F(jn)(int, T), F(yn)(int, T);
    int F(ilogb)(T);\n";

/// Writes each result as two doubles, whose sum it is.
const JUDGE: &str = "#define _GNU_SOURCE
    #include <math.h>
    #include <stdio.h>
    #define F(name) judge_##name
    #define JUDGE(name) static __auto_type judge_##name = name##l;
    static long double judge_rsqrt(long double x) { return 1 / sqrtl(x); }
    static long double judge_sinpi(long double x) {
      long double r = remainderl(x, 1);
      return r == 0 ? copysignl(0, x) : sinl(M_PIl * (fmodl(x - r, 2) == 0 ? r : -r));
    }
    static long double judge_cospi(long double x) {
      return sinl(M_PIl * (0.5L - fabsl(remainderl(x, 2))));
    }
    static long double modified(int order, long double x) {
      long double term = order ? x / 2 : 1, sum = term;
      for (int k = 1; fabsl(term) > 1e-22L * fabsl(sum) && fabsl(sum) < 1e400L; ++k)
        sum += term *= x * x / (4 * k * (k + order));
      return x != x ? x : sum;
    }
    static long double judge_cyl_bessel_i0(long double x) { return modified(0, x); }
    static long double judge_cyl_bessel_i1(long double x) { return modified(1, x); }
    static long double judge_erfinv(long double y) {
      if (!(fabsl(y) < 1)) return fabsl(y) == 1 ? y * INFINITY : NAN;
      long double x = 0, size = fabsl(y);
      for (int step = 0; step < (size < 0.9 ? 12 : 60); ++step)
        x += (size < 0.5 ? size - erfl(x) : erfcl(x) - (1 - size)) * expl(x * x) / M_2_SQRTPIl;
      return copysignl(x, y);
    }
    static long double judge_normcdf(long double x) { return erfcl(-x * M_SQRT1_2l) / 2; }
    static void put(long double exact) {
      double parts[] = {exact, isfinite((double)exact) ? exact - (double)exact : 0};
      fwrite(parts, sizeof parts, 1, stdout);
    }\n";

/// The name and the arguments of each `F`.
fn rounding_functions() -> impl Iterator<Item = (&'static str, &'static str)> {
    CASES.iter().filter_map(|(case, ..)| case.strip_prefix("F(")?.split_once(')'))
}

/// For each input, the result of each case.
fn judge(ty: &str, suffix: &str, inputs: &[[f64; 2]]) -> Vec<[f64; 2]> {
    let mut source = format!("{JUDGE}#define T {ty}\n#define E(name) name{suffix}\n");
    for (name, _) in rounding_functions() {
        if !source.contains(&format!("judge_{name}(")) && !source.contains(&format!("({name})")) {
            writeln!(source, "JUDGE({name})").unwrap();
        }
    }
    source += "int main(void) { double in[2]; while (fread(in, sizeof in, 1, stdin)) {\n";
    CASES.iter().for_each(|(case, ..)| writeln!(source, "{{ {LOAD} put({case}); }}").unwrap());
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    fs::write(path("judge.c"), source + "} }").unwrap();
    let bytes: Vec<_> = inputs.iter().flatten().flat_map(|x| x.to_ne_bytes()).collect();
    fs::write(path("in"), bytes).unwrap();
    let mut clang = Command::new("clang-22");
    clang.current_dir(&folder).args(["-fno-builtin", "judge.c", "-lm", "-o", "judge"]);
    assert!(clang.status().unwrap().success());
    let output = Command::new(path("judge")).stdin(fs::File::open(path("in")).unwrap()).output();
    let number = |bytes: &[u8]| f64::from_ne_bytes(bytes.try_into().unwrap());
    output.unwrap().stdout.chunks(16).map(|it| [number(&it[..8]), number(&it[8..])]).collect()
}

/// The CPU device with fused multiply-adds, as GPUs have, if this machine has them.
fn build(source: &str) -> Target {
    let mut options = Options::default();
    options.shortcuts.best_isa = Some(Isa::detect().min(Isa::Avx2));
    options.shortcuts.quick_machine_code = true;
    let output = compile("k.c", source, &options);
    Target::vector(&output.image, Isa::detect().min(Isa::Avx2))
}

/// As CUDA's manual does, we promise no relative error near some zeros. There the error is in units
/// in the last place of this.
fn least_size(case: &str, x: f64) -> f64 {
    match &case[2..4] {
        "j0" | "j1" | "y0" | "y1" if x.abs() >= 8.0 => x.abs().sqrt().recip(),
        // Closer to a zero it is the judge that lacks digits. Another test goes there.
        "j0" | "j1" | "y0" | "y1" if x.abs() > 0.5 => 1e-4,
        "jn" | "yn" if x.abs() > 3.0 => x.abs().sqrt().recip(),
        "lg" if (-23.0..-2.0).contains(&x) => (-x).powi(2),
        _ => 0.0,
    }
}

/// `suffix` is what a macro needs to make the name for `ty`.
fn check(ty: &str, suffix: &str) {
    let is_float = ty == "float";
    let mut inputs = arguments(is_float);
    // The double that is closest to a multiple of pi / 2, and many of the size that has most branches.
    let (mut rng, end) = (Rng::with_seed(2), inputs.len());
    inputs[end * 3 / 4..].iter_mut().for_each(|pair| pair[0] = 24.0 * rng.f64() - 12.0);
    inputs[end - 1][0] = 6381956970095103.0 * 2f64.powi(797);
    if is_float {
        inputs.iter_mut().for_each(|pair| pair[0] = f64::from(pair[0] as f32));
    }

    let mut source = format!("#define T {ty}\n#define F(name) __nv_##name{suffix}\n");
    source += DECLARATIONS;
    for (name, _) in rounding_functions().filter(|(_, arguments)| *arguments == "(x)") {
        writeln!(source, "T F({name})(T);").unwrap();
    }
    for (number, (case, ..)) in CASES.iter().enumerate() {
        let body = format!("in += 2 * GID; {LOAD} out[GID] = {case};");
        writeln!(source, "KERNEL k{number}(double *out, const double *in) {{ {body} }}").unwrap();
    }
    let (target, judged) = (build(&source), judge(ty, suffix, &inputs));

    let mut failures = Vec::new();
    for (number, &(case, for_float, for_double)) in CASES.iter().enumerate() {
        let mut found = vec![0.0; end];
        let shape = Shape::line(end as u32 / 256, 256);
        target.run(&format!("k{number}"), shape, &[address(&mut found), address(&mut inputs)]);
        let error_at = |at: usize| {
            let [exact, rest] = judged[at * CASES.len() + number];
            let (size, plain) = (exact.abs(), error(found[at], exact, is_float));
            let size = size.max(least_size(case, inputs[at][0]));
            if !plain.is_finite() || !exact.is_finite() || size == 0.0 || is_float && plain == 0.0 {
                return plain;
            }
            ((found[at] - exact) - rest).abs() / last_place(size, is_float)
        };
        let errors = (0..end).map(|at| (error_at(at), at));
        let (worst, at) = errors.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        let line = format!("{ty} {case}: {worst:.2} ulp at {:?}: {:e}", inputs[at], found[at]);
        println!("{line}");
        failures.extend((worst > if is_float { for_float } else { for_double }).then_some(line));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn single_precision_is_accurate() {
    check("float", "##f");
}

#[test]
fn double_precision_is_accurate() {
    check("double", "");
}

/// Declares libdevice's functions, and has the CPU device say which of the conditions hold.
fn assert_all(declarations: &str, conditions: &[&str]) {
    let stores = conditions.iter().enumerate().map(|(at, it)| format!("out[{at}] = {it};\n"));
    let body: String = stores.collect();
    let target = build(&format!("{declarations} KERNEL k(unsigned *out) {{ {body} }}"));
    let results = target.output("k", Shape::line(1, 1), conditions.len());
    let failures: Vec<_> = conditions.iter().zip(results).filter(|pair| pair.1 != 1).collect();
    assert!(failures.is_empty(), "{failures:#?}");
}

/// The C library is no judge here. The values were computed to 40 digits.
#[test]
fn bessel_functions_keep_their_digits_next_to_their_zeros() {
    assert_all(
        "double __nv_j0(double), __nv_j1(double), __nv_y0(double), __nv_y1(double);
         #define NEAR(x, y) __builtin_fabs(x / y - 1) < 1e-15\n",
        &[
            "NEAR(__nv_j0(2.4048255576957733), -2.916354544642841e-16)",
            "NEAR(__nv_j0(5.5200781102863115), 2.7469320873595837e-16)",
            "NEAR(__nv_j1(3.831705970207513), -2.403591753671845e-16)",
            "NEAR(__nv_j1(7.01558666981562), 2.9480972890056357e-16)",
            "NEAR(__nv_y0(0.8935769662791676), 7.42460430426097e-17)",
            "NEAR(__nv_y0(3.9576784193148584), -2.220959216824388e-16)",
            "NEAR(__nv_y0(7.086051060301774), 2.930547070924676e-16)",
            "NEAR(__nv_y1(2.1971413260310175), 2.5640869317359304e-16)",
            "NEAR(__nv_y1(5.429681040794136), -1.6060528006640779e-16)",
        ],
    );
}

#[test]
fn libdevices_small_functions_are_served() {
    assert_all(
        "float __nv_fabsf(float), __nv_fast_expf(float), __nv_fast_fdividef(float, float);
         float __nv_saturatef(float), __nv_powif(float, int), __nv_fmaxf(float, float);
         float __nv_fsqrt_rn(float), __nv_int_as_float(int), __ocml_cbrt_f32(float);
         double __nv_floor(double), __nv_sqrt(double), __nv_ddiv_rn(double, double);
         double __ocml_modf_f64(double, long);
         void __nv_sincosf(float, float *, float *);
         int __nv_isnanf(float), __nv_isinfd(double), __nv_finitef(float), __nv_signbitd(double);
         int __nv_abs(int), __nv_clz(int), __nv_ffsll(long), __nv_popc(int), __nv_brev(int);
         int __nv_mul24(int, int), __nv_umulhi(int, int), __nv_umin(int, int);
         long __nv_llroundf(float), __nv_mul64hi(long, long);
         static double (*volatile pointer)(double) = __nv_floor;
         static float s, c;
         static double whole;",
        &[
            "__nv_fabsf(-2) == 2 && __nv_floor(-2.5) == -3 && __nv_sqrt(9) == 3",
            "__builtin_fabsf(__nv_fast_expf(1) - 2.718282f) < 1e-6f",
            "__nv_fast_fdividef(6, 4) == 1.5 && __nv_ddiv_rn(1, 3) == 1.0 / 3",
            "__nv_saturatef(2) == 1 && __nv_saturatef(__builtin_nanf(\"\")) == 0",
            "__nv_powif(-2, 5) == -32 && __nv_powif(2, -3) == 0.125 && __nv_powif(0, 0) == 1",
            "__nv_fmaxf(__builtin_nanf(\"\"), 1) == 1 && __nv_fsqrt_rn(4) == 2",
            "__nv_int_as_float(0x3f800000) == 1 && __ocml_cbrt_f32(-8) == -2",
            "__ocml_modf_f64(2.5, (long)&whole) == 0.5 && whole == 2",
            "(__nv_sincosf(0, &s, &c), s == 0 && c == 1)",
            "!__nv_isnanf(1) && __nv_isinfd(-1 / 0.0) && __nv_finitef(1) && __nv_signbitd(-0.0)",
            "__nv_abs(-3) == 3 && __nv_clz(0) == 32 && __nv_ffsll(0) == 0 && __nv_ffsll(8) == 4",
            "__nv_popc(-1) == 32 && __nv_brev(2) == 1 << 30 && __nv_umin(-1, 2) == 2",
            "__nv_mul24(0x1ffffff, 5) == -5 && __nv_umulhi(-1, 4) == 3",
            "__nv_llroundf(-2.5) == -3 && __nv_mul64hi(-1, 4) == -1",
            "pointer(1.5) == 1",
        ],
    );
}
