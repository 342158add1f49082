//! `olcc --target` for NVIDIA GPUs, with and without NVIDIA's toolkit.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use nvidia_tools::Toolkit;
use offload_image::{bundle, nvidia};

const STORE: &str = "__gpu_kernel void store(int *p) { *p = __gpu_thread_id_x(); }";

/// Compiles `code` in a file of that name. Gives the image if there is one, and the messages.
fn olcc(
    toolkit: Option<Toolkit>,
    name: &str,
    code: &str,
    flags: &str,
) -> (Option<Vec<u8>>, String) {
    let folder = tempfile::tempdir().unwrap();
    let includes = "#include <gpuintrin.h>\n#include <math.h>\n#include <string.h>\n";
    fs::write(folder.path().join(name), [includes, code].concat()).unwrap();
    // clang finds the rest of its tools beside itself, so nothing else has to be on the path.
    let mut clangs = env::split_paths(&env::var_os("PATH").unwrap())
        .map(|it| it.join("clang-22"))
        .collect::<Vec<_>>();
    clangs.retain(|clang| clang.exists());
    let path = toolkit.map_or_else(PathBuf::new, |it| it.ptxas().unwrap().with_file_name(""));
    let mut olcc = Command::new(env!("CARGO_BIN_EXE_olcc"));
    olcc.current_dir(&folder)
        .env("CUDA_PATH", folder.path())
        .env("PATH", path)
        .env("OLCC_CLANG", &clangs[0]);
    let output = olcc.args([name, "-o", "out"]).args(flags.split(' ')).output().unwrap();
    let image = fs::read(folder.path().join("out")).ok();
    assert_eq!(output.status.success(), image.is_some());
    (image, String::from_utf8_lossy(&output.stderr).into_owned())
}

/// What the image has for a GPU, best first.
fn codes((image, messages): (Option<Vec<u8>>, String), sm: u32) -> String {
    let image = image.expect(&messages);
    let codes = nvidia::choose(&image, sm).unwrap();
    codes.iter().for_each(|code| assert!(!code.open().unwrap().contents.argument_bytes.is_empty()));
    codes.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

#[test]
fn every_architecture_gives_ptx_that_nvidias_assembler_takes() {
    for name in "50 61 70 75 80 86 87 88 89 90 90a 100 100a 101 103 110 120 121".split(' ') {
        let sm = name.trim_end_matches('a').parse().unwrap();
        let toolkit = if [88, 110].contains(&sm) { Toolkit::Cuda13 } else { Toolkit::Cuda12 };
        let built = olcc(Some(toolkit), "k.c", STORE, &format!("--target sm_{name}"));
        assert_eq!(codes(built, sm), format!("a cubin for sm_{name}"));
    }
}

#[test]
fn the_result_is_ptx_if_asked_for_or_if_nothing_can_assemble_it() {
    assert_eq!(codes(olcc(None, "k.c", STORE, "--target sm_90 -std=c23 -g"), 90), "PTX for sm_90");
    let asked = olcc(Some(Toolkit::Cuda12), "k.c", STORE, "--target compute_80");
    assert_eq!(codes(asked, 90), "PTX for sm_80");
    let dropped = olcc(Some(Toolkit::Cuda13), "k.c", STORE, "--target sm_70");
    assert!(dropped.1.contains("does not know sm_70"));
    assert_eq!(codes(dropped, 70), "PTX for sm_70");
}

#[test]
fn several_targets_give_a_bundle_that_llvm_reads() {
    let flags = "--target cpu --target sm_90 --target compute_75 --target cpu";
    let built = olcc(Some(Toolkit::Cuda12), "k.cpp", STORE, flags);
    let image = built.0.clone().expect(&built.1);
    assert_eq!(codes(built, 90), "a cubin for sm_90, PTX for sm_90, PTX for sm_75");
    offload_exec::check(&image).unwrap();

    let (folder, members) = (tempfile::tempdir().unwrap(), bundle::members(&image).unwrap());
    fs::write(folder.path().join("bundle"), &image).unwrap();
    let mut extract = Command::new("llvm-offload-binary-22");
    extract.current_dir(&folder).args(["bundle", "--image=arch=sm_75,file=out"]);
    assert!(extract.status().unwrap().success());
    assert_eq!(members.len(), 4);
    assert_eq!(fs::read(folder.path().join("out")).unwrap(), members[3].image);
}

#[test]
fn the_whole_of_the_cpus_library_is_there() {
    let header = include_str!("../../../include/offload/cpu/offload_maths.h");
    let mut body = String::new();
    for (start, arguments) in [("__OFFLOAD_UNARY(", "(*p)"), ("__OFFLOAD_BINARY(", "(*p, p[1])")] {
        for name in header.lines().filter_map(|line| line.strip_prefix(start)?.strip_suffix(')')) {
            body += &format!("*p = {name}{arguments} + {name}f{arguments}; ++p;\n");
        }
    }
    assert!(body.contains("tgamma") && body.contains("hypot"));
    body += "*p = frexp(*p, i) + modf(*p, p) + ldexpf(*p, *i) + scalbn(*p, *i) + ilogb(*p) + \
             lrint(*p) + lroundf(*p) + fma(*p, *p, *p) + strlen((char *)i) + memcmp(p, i, *i);";
    let code = format!("__gpu_kernel void all(double *p, int *i) {{ {body} }}");
    for name in ["k.c", "k.cpp"] {
        let built = olcc(Some(Toolkit::Cuda12), name, &code, "--target sm_90");
        assert_eq!(codes(built, 90), "a cubin for sm_90");
    }
}

#[test]
fn large_arguments_get_a_ptx_version_that_allows_them() {
    let code =
        "struct S { int a[2000]; }; __gpu_kernel void k(struct S s, int *p) { *p = s.a[7]; }";
    assert_eq!(
        codes(olcc(Some(Toolkit::Cuda12), "k.c", code, "--target sm_80"), 80),
        "a cubin for sm_80"
    );
}

#[test]
fn what_cannot_be_built_is_explained() {
    let shared = "static __gpu_local volatile int a[20000] __attribute__((loader_uninitialized));\n\
                  __gpu_kernel void k(int i) { a[i] = 1; }";
    for (toolkit, code, target, words) in [
        (None, STORE, "gfx", "expected cpu, or a name such as sm_90"),
        (None, STORE, "sm_91", "unknown target CPU 'sm_91'"),
        (None, "oops", "sm_90", "k.c:4:1: error"),
        (
            None,
            "int f(int); __gpu_kernel void k(int *p) { *p = f(1); }",
            "sm_90",
            "f is not defined",
        ),
        (
            None,
            "extern int v[]; __gpu_kernel void k(void) { *v = 1; }",
            "sm_90",
            "v is not defined",
        ),
        (Some(Toolkit::Cuda12), shared, "sm_90", "too much shared data"),
    ] {
        let (image, messages) = olcc(toolkit, "k.c", code, &format!("--target {target}"));
        assert!(image.is_none() && messages.contains(words), "{words}: {messages}");
    }
}
