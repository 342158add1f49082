//! PTX, LLVM IR and the standard input as what `olcc` reads.

use std::fs;
use std::process::Stdio;

use olcc::{Error, Language, Options, SlowOperation};

use crate::harness::{Shape, address, compile_by_way_of_ptx, run};
use crate::support::{Folder, assert_has, outcome, quick};

const PTX: &str = "// Each thread stores three times its number.
.version 7.0
.target sm_70
.address_size 64
.visible .entry k(.param .u64 out)
{
  .reg .b32 %r<2>;
  .reg .b64 %a;
  ld.param.u64 %a, [out];
  mov.u32 %r0, %tid.x;
  mad.wide.u32 %a, %r0, 4, %a;
  mul.lo.u32 %r1, %r0, 3;
  st.global.u32 [%a], %r1;
}
";

/// The same, as a runtime for another language would write it.
const IR: &str = r#"target triple = "nvptx64-nvidia-cuda"
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare float @__nv_expf(float)
define void @k(ptr addrspace(1) %out) {
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %zero = load float, ptr addrspace(1) %place
  %one = call float @__nv_expf(float %zero)
  %whole = fptosi float %one to i32
  %three = add i32 %whole, 2
  %value = mul i32 %id, %three
  store i32 %value, ptr addrspace(1) %place
  ret void
}
!nvvm.annotations = !{!0}
!0 = !{ptr @k, !"kernel", i32 1}
"#;

const CUDA: &str = "#include \"three.h\"
extern \"C\" __global__ void k(int *out) { out[threadIdx.x] = threadIdx.x * THREE; }";

fn assert_triples(folder: &Folder, image: &str) {
    let expected: Vec<_> = (0..40).map(|thread| 3 * thread).collect();
    assert_eq!(folder.load(image).output("k", Shape::line(1, 40), 40), expected, "{image}");
}

fn from_standard_input(folder: &Folder, name: &str, arguments: &[&str]) -> Result<String, String> {
    let file = Stdio::from(fs::File::open(folder.path(name)).unwrap());
    outcome(folder.compiler().args(["-", "--isa", "native"]).args(arguments).stdin(file))
}

#[test]
fn each_form_runs_from_a_file_and_from_the_standard_input() {
    let saved = |text: &str| format!("\u{feff}{}\0", text.replace('\n', "\r\n"));
    let folder = Folder::with(&[
        ("a b.ptx", &saved(PTX)),
        ("k.ll", &saved(IR)),
        ("plain.ll", IR),
        ("k.txt", CUDA),
        ("three.h", "#define THREE 3"),
    ]);
    outcome(folder.command("llvm-as-22").args(["plain.ll", "-o", "k.bc"])).unwrap();
    for name in ["a b.ptx", "k.ll", "k.bc"] {
        folder.olcc(&[name, "--isa", "native", "-o", "file.bin"]).unwrap();
        assert_triples(&folder, "file.bin");
        from_standard_input(&folder, name, &[]).unwrap();
        assert_triples(&folder, "a.bin");
    }
    from_standard_input(&folder, "k.txt", &["-x", "cuda", "-o", "cuda.bin"]).unwrap();
    assert_triples(&folder, "cuda.bin");
    assert_has(&from_standard_input(&folder, "k.txt", &[]).unwrap_err(), &["language with -x"]);
}

#[test]
fn they_make_bundles_for_gpus_too() {
    let amd = "target triple = \"amdgcn-amd-amdhsa\"
        define amdgpu_kernel void @k(ptr addrspace(1) %out) { store i32 1, ptr addrspace(1) %out
        ret void }";
    let folder = Folder::with(&[("k.ptx", PTX), ("k.ll", IR), ("amd.ll", amd)]);
    for name in ["k.ptx", "k.ll"] {
        folder.olcc(&[name, "--target=sm_90", "--target=cpu", "--isa=native"]).unwrap();
        assert_has(&folder.olcc(&["--list", "k.bin"]).unwrap(), &["cubin", "PTX", "kernel k"]);
        assert_triples(&folder, "k.bin");
    }
    folder.olcc(&["amd.ll", "--target=gfx942"]).unwrap();
    assert_has(&folder.olcc(&["--list", "amd.bin"]).unwrap(), &["gfx942", "kernel k"]);
}

#[test]
fn what_cannot_be_used_is_refused_with_its_place() {
    let folder = Folder::with(&[
        ("k.ptx", PTX),
        ("cut.ptx", &PTX[..PTX.len() - 8]),
        ("short.ptx", &PTX.replace(".address_size 64", ".address_size 32")),
        ("deep.ptx", &PTX.replace("%r0, 3", &format!("%r0, {}3", "(".repeat(100_000)))),
        ("k.ll", IR),
        ("typo.ll", &IR.replace("mul i32", "mull i32")),
        ("invalid.ll", &IR.replace("%whole, 2", "%value, 2")),
        ("cut.bc", "BC"),
        ("k.cu", ""),
    ]);
    let cases: [(&[&str], &str); 10] = [
        (&["cut.ptx"], "cut.ptx:13: error: expected"),
        (&["short.ptx"], "short.ptx:4: error: expected `.address_size 64`"),
        (&["deep.ptx"], "deep.ptx:12: error: this is nested more than 64 deep"),
        (&["k.ptx", "k.ptx"], "k is defined in an earlier file too"),
        (&["k.ptx", "k.cu"], "k.ptx cannot be linked with k.cu"),
        (&["k.ptx", "--target=gfx942"], "a PTX file cannot be compiled or linked for gfx942"),
        (&["typo.ll"], "typo.ll:11:12: error: "),
        (&["invalid.ll"], "invalid.ll: error: the IR is not valid"),
        (&["cut.bc"], "cut.bc:1:1: error: "),
        (&["k.ll", "--target=gfx942"], "is for nvptx64-nvidia-cuda; expected amdgcn-amd-amdhsa"),
    ];
    for (arguments, reason) in cases {
        assert_has(&folder.olcc(arguments).unwrap_err(), &[reason]);
    }
}

#[test]
fn the_checker_finds_a_race_in_ptx_by_its_line() {
    let racy =
        PTX.replace("  st.global", "  .shared .u32 one;\n  st.shared.u32 [one], %r0;\n  st.global");
    let folder = Folder::with(&[("k.ptx", &racy)]);
    folder.olcc(&["k.ptx", "--check"]).unwrap();
    let (target, mut out) = (folder.load("k.bin"), [0u32; 64]);
    let fault = run(target.kernel("k"), Shape::line(1, 64), &[address(&mut out)]).unwrap_err();
    assert_has(&fault.to_string(), &["race on shared memory", "k.ptx:14"]);
}

#[test]
fn the_checker_lets_only_an_unaligned_barrier_have_two_places() {
    for (barrier, is_valid) in [("barrier.sync 1;", true), ("bar.sync 1;", false)] {
        let both =
            format!(".reg .pred p; setp.lt.u32 p, %r0, 32; @p {barrier} @!p {barrier} st.global");
        let folder = Folder::with(&[("k.ptx", &PTX.replace("st.global", &both))]);
        folder.olcc(&["k.ptx", "--check", "-O0", "-g"]).unwrap();
        let (target, mut out) = (folder.load("k.bin"), [0u32; 64]);
        let outcome = run(target.kernel("k"), Shape::line(1, 64), &[address(&mut out)]);
        assert_eq!(outcome.is_ok(), is_valid, "{outcome:?}");
    }
}

#[test]
fn lifted_addresses_stay_contiguous() {
    let source = "static __gpu_local float Tile[256] __attribute__((loader_uninitialized));
        struct Arrays { float *In, *Out; };
        KERNEL k(struct Arrays It, int Rows, unsigned Width) {
          float Own[8] = {0};
          for (int Row = 0; Row < Rows; ++Row)
            Own[Row % 8] += It.In[Row * Width + __gpu_block_id_x() * 256 + TX];
          Tile[TX] = Own[Rows % 8];
          SYNC;
          for (unsigned At = TX; At < Width; At += __gpu_num_threads_x())
            It.Out[At] = Tile[255 - TX];
        }";
    let report = compile_by_way_of_ptx("k.c", source, &quick()).kernels.remove(0);
    let is_scattered =
        |it: &&olcc::Remark| matches!(it.operation, SlowOperation::Gather | SlowOperation::Scatter);
    assert_eq!((report.remarks.iter().find(is_scattered), &report.fallback), (None, &None));
}

/// The parser has a fuzzer of its own. This reaches the lifter, whose mistakes LLVM would crash on.
#[test]
fn damaged_instructions_are_lifted_or_refused() {
    let source = crate::support::kernel_file("spelling.cu");
    let ptx = olcc::compile_for(&["compute_90".parse().unwrap()], &source, &quick()).unwrap().image;
    let ptx = String::from_utf8(ptx).unwrap();
    let is_instruction = |line: &&str| line.starts_with('\t') && line.ends_with(';');
    let lines: Vec<Vec<_>> = (ptx.lines().filter(is_instruction))
        .filter(|line| !line.starts_with("\t."))
        .map(|line| line.split_inclusive(['.', ',', '\t', ' ']).collect())
        .collect();
    let start = ".version 8.0 .target sm_90 .address_size 64 .entry k() {
        .reg .pred %p<9999>; .reg .b16 %rs<9999>; .reg .b32 %r<9999>; .reg .b64 %rd<9999>;";
    let (mut rng, mut lifted) = (fastrand::Rng::with_seed(1), 0);
    let rounds = if crate::harness::is_stress_run() { 40_000 } else { 500 };
    for _ in 0..rounds {
        let (mut line, other) = (rng.choice(&lines).unwrap().clone(), rng.choice(&lines).unwrap());
        let (place, length) = (rng.usize(..line.len()), rng.usize(..2));
        line.splice(place..place + length, other.get(place + rng.usize(..2)).copied());
        let options = Options {
            language: Some(Language::Ptx),
            standard_input: format!("{start}\n{}\n}}", line.concat()).into(),
            // A module that is lifted gets as far as running clang.
            clang: Some("no-such-clang".into()),
            optimise: false,
            ..Options::default()
        };
        match olcc::compile("-".as_ref(), &options).unwrap_err() {
            Error::Source(message) => assert_has(&message, &["<stdin>:", ": error: "]),
            Error::Environment(_) => lifted += 1,
            Error::Internal(flaw) => panic!("{}: {flaw}", line.concat()),
        }
    }
    assert!(lifted > rounds / 10 && lifted < rounds * 9 / 10, "{lifted} were lifted");
}
