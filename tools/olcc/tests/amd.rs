//! `olcc --target gfxNNN`. The HSA simulator's tests launch what it builds.

use offload_image::amd::{Arch, choose};
use std::fs;
use std::process::Command;

/// Compiles a kernel with this body where there is no ROCm, and gives the image or the messages.
fn compile(targets: &[&str], body: &str) -> Result<Vec<u8>, String> {
    let folder = tempfile::tempdir().unwrap();
    let source = format!(
        "#include <gpuintrin.h>\n#include <math.h>\n#include <string.h>\nvoid absent(void);\n\
         __gpu_kernel void round_trip(float *F, double *D, int N) {{ {body} }}\n"
    );
    fs::write(folder.path().join("in.c"), source).unwrap();
    let mut olcc = Command::new(env!("CARGO_BIN_EXE_olcc"));
    olcc.args(targets.iter().flat_map(|target| ["--target", target])).arg("in.c");
    let output = olcc.env("ROCM_PATH", folder.path()).current_dir(&folder).output().unwrap();
    fs::read(folder.path().join("in.bin"))
        .map_err(|_| String::from_utf8_lossy(&output.stderr).into())
}

#[test]
fn each_target_of_a_bundle_gets_the_oldest_version_that_can_hold_it() {
    let targets = ["gfx90a:sramecc-:xnack+", "gfx1201", "gfx11-generic", "sm_90", "cpu"];
    let bundle = compile(&targets, "*F = N;").unwrap();
    for (gpu, target, version) in [(targets[0], 0, 5), ("gfx1201", 1, 5), ("gfx1103", 2, 6)] {
        let code = &choose(&bundle, &[Arch::parse(gpu).unwrap()]).unwrap()[0];
        assert_eq!((&*code.arch.to_string(), code.version), (targets[target], version));
        assert_eq!(code.open().unwrap()["round_trip"].explicit_bytes, 20);
    }
}

#[test]
fn common_maths_needs_no_library() {
    let body = "F[0] = expf(F[1]) + log10f(F[2]) + sqrtf(F[3]) + modff(F[4], F + 5) + roundf(F[6]);
        D[0] = frexp(D[1], &N) + ldexp(D[2], N) + modf(D[3], D + 4) + sqrt(D[5]) + lround(D[6]);
        memcpy(F + 8, D + 8, N);";
    compile(&["gfx942"], body).unwrap();
}

#[test]
fn wide_and_packed_parameters_that_lie_where_c_has_them_are_accepted() {
    let kernel = "} struct Pair { long A, B; };
        struct __attribute__((packed)) Word { long A; };
        __gpu_kernel void wide(__int128 First, int N, struct Pair Second, struct Word Third) {";
    compile(&["gfx942"], kernel).unwrap();
}

#[test]
fn what_cannot_be_built_is_explained() {
    const PACKED: &str =
        "} struct __attribute__((packed)) Word { long A; }; struct Three { int A[3]; };
        __gpu_kernel void odd(long First, struct Three Second, struct Word Third) {";
    for (target, body, words) in [
        ("gfx942", "absent();", "absent"),
        ("gfx942", "} __gpu_kernel void wide(int N, __int128 W) {", "parameter 2 of wide is a 128"),
        ("gfx942", PACKED, "parameter 3 of odd is a packed struct"),
        ("gfx999", "", "invalid target ID 'gfx999'"),
        ("gfx942 -v", "", "such as sm_90, compute_90 or gfx942"),
    ] {
        let messages = compile(&[target], body).unwrap_err();
        assert!(messages.contains(words), "{messages}");
    }
}
