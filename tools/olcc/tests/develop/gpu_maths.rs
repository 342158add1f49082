//! Maths builds for both kinds of GPU where there is no vendor's library. `olcc` refuses PTX and code
//! objects that leave anything undefined, so it is enough that they build.

use std::fmt::Write;
use std::process::Command;

use nvidia_tools::Toolkit;

use crate::cuda::clang;
use crate::support::{Folder, assert_has, outcome};

const UNARY: &str = "acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp10 exp2 \
    expm1 fabs floor ilogb j0 j1 lgamma llrint llround log log10 log1p log2 logb nearbyint rint \
    round sin sinh sqrt tan tanh tgamma trunc y0 y1";
const BINARY: &str = "atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder";

fn without_libraries(folder: &Folder) -> Command {
    let mut olcc = folder.command(env!("CARGO_BIN_EXE_olcc"));
    olcc.env("PATH", "").env("OLCC_CLANG", clang());
    olcc.env("CUDA_PATH", folder.path("")).env("ROCM_PATH", folder.path(""));
    olcc
}

/// Builds for old and new GPUs, optimised or not, and has NVIDIA's assembler check the PTX.
fn build_everywhere(name: &str, source: &str) {
    let folder = Folder::with(&[(name, source)]);
    for (level, sm, gfx) in [("-O2", 60, "gfx1100"), ("-O0", 90, "gfx942")] {
        for target in [gfx, &format!("compute_{sm}")] {
            let arguments = [name, level, "--target", target, "-o", "out.ptx"];
            outcome(without_libraries(&folder).args(arguments)).unwrap();
        }
        let mut ptxas = folder.command(Toolkit::Cuda12.ptxas().unwrap());
        outcome(ptxas.args([&format!("-arch=sm_{sm}"), "-O0", "out.ptx"])).unwrap();
    }
}

#[test]
fn all_of_math_h_builds() {
    let mut body = String::new();
    for (p, f) in [("d", ""), ("f", "f")] {
        for (names, more) in [(UNARY, ""), (BINARY, ", d[1]"), ("ldexp scalbn", ", *i")] {
            for name in names.split_whitespace() {
                writeln!(body, "*{p} = {name}{f}(*{p}{more}); ++{p};").unwrap();
            }
        }
        writeln!(body, "*{p} = frexp{f}(*{p}, i) + modf{f}(*{p}, {p} + 1) + erfinv{f}(*{p});")
            .unwrap();
    }
    build_everywhere(
        "k.cu",
        &format!("__global__ void k(double *d, float *f, int *i) {{ {body} }}"),
    );
}

/// Every name of the catalogue is declared by its row, so none can lack its C++.
#[test]
fn all_of_libdevices_names_that_we_know_build() {
    let catalogue = include_str!("../../src/maths/catalogue.rs");
    let between = |start, end| catalogue.split_once(start).unwrap().1.split_once(end).unwrap().0;
    let table = between("= [", "];").replace("SPECIAL", between("SPECIAL: &str = ", ";"));
    let fields: Vec<_> = table.split('"').skip(1).step_by(2).collect();
    let (mut declarations, mut body) = (String::new(), String::new());
    for row in fields.chunks(3) {
        let types = [("double", ""), ("float", "f")];
        for (real, suffix) in &types[..if row[1].contains('T') { 2 } else { 1 }] {
            let [result, parameters] = [row[0], row[1]].map(|it| it.replace('T', real));
            let arguments = parameters.split(',').map(|ty| format!("*({ty} volatile *)p"));
            let arguments = arguments.collect::<Vec<_>>().join(", ");
            let store = if result == "void" { "" } else { "*(volatile double *)p =" };
            for name in row[2].split_whitespace().filter(|name| *name != "\\") {
                writeln!(declarations, "{result} __nv_{name}{suffix}({parameters});").unwrap();
                writeln!(body, "{store} __nv_{name}{suffix}({arguments});").unwrap();
            }
        }
    }
    assert_has(&body, &["__nv_y1f(", "__nv_sincos(", "__nv_popc(", "__nv_erfinvf("]);
    let kernel = format!("__gpu_kernel void k(void *p) {{ {body} }}");
    build_everywhere("k.c", &format!("#include <gpuintrin.h>\n{declarations}{kernel}"));
}

#[test]
fn llvms_intrinsics_and_cs_names_build() {
    let mut source = String::from(
        "#include <gpuintrin.h>
         typedef float Four __attribute__((ext_vector_type(4)));
         float tanf(float);
         double erf(double);
         __gpu_kernel void k(float *f, double *d, _Float16 *h, Four *v, int n) {
           *f = tanf(*f) + __builtin_powif(*f, n) + __builtin_lroundf(*f);
           *d = erf(*d) + __builtin_powi(*d, n) + __builtin_lrint(*d);
           __builtin_sincos(*d, d + 1, d + 2);\n",
    );
    let names = "acos asin atan cos cosh exp exp10 exp2 log log10 log2 sin sinh tan tanh";
    for p in ["f", "d", "h", "v"] {
        for name in names.split(' ') {
            writeln!(source, "*{p} = __builtin_elementwise_{name}(*{p});").unwrap();
        }
        for name in ["atan2", "fmod", "pow"] {
            writeln!(source, "*{p} = __builtin_elementwise_{name}(*{p}, {p}[1]);").unwrap();
        }
    }
    build_everywhere("k.c", &(source + "}"));
}

#[test]
fn a_module_gets_only_what_it_uses_and_at_full_precision() {
    let source = "#include <gpuintrin.h>
        __gpu_kernel void k(float *f) { *f = __builtin_elementwise_sin(*f); }";
    let folder = Folder::with(&[("k.c", source)]);
    outcome(without_libraries(&folder).args(["k.c", "-O0", "-g", "--target=compute_80"])).unwrap();
    let ptx = String::from_utf8(folder.read("k.bin")).unwrap();
    let mut ours = ptx.lines().filter(|line| line.contains("__offload_own_")).peekable();
    assert!(ours.peek().is_some() && ours.all(|line| line.contains("__offload_own_sin_float")));
    assert!(!ptx.contains("sin.approx"), "{ptx}");
}

#[test]
fn a_known_name_with_other_types_is_not_served() {
    let source = "#include <gpuintrin.h>
        int __nv_rsqrtf(int);
        __gpu_kernel void k(int *i) { *i = __nv_rsqrtf(*i); }";
    let folder = Folder::with(&[("k.c", source)]);
    for target in ["compute_80", "gfx942"] {
        let messages = outcome(without_libraries(&folder).args(["k.c", "--target", target]));
        assert_has(&messages.unwrap_err(), &["__nv_rsqrtf is not defined"]);
    }
}
