//! Linking several files, dependency rules, C arrays and `--list`.

use crate::harness::Shape;
use crate::support::{Folder, assert_has, outcome};

const HEADER: &str = "extern __device__ int base;
    __device__ int scale(int);
    extern \"C\" __device__ int from_c(void);
    template <class T> __device__ T same(T x) { return x; }";
const KERNEL: &str = "#include \"shared $1#.h\"
    static __device__ int own() { return 1; }
    extern \"C\" __global__ void k(int *out) { *out = scale(same(base)) + own() + from_c(); }";
const HELPER: &str = "\u{feff}#include \"shared $1#.h\"\r
    __device__ int base = 4;\r
    static __device__ int own() { return 10; }\r
    __device__ int scale(int x) { return same(x) * \\\r\n own(); }\r\n";

fn project() -> Folder {
    Folder::with(&[
        ("mes données/shared $1#.h", HEADER),
        ("mes données/k.cu", KERNEL),
        ("mes données/é.cu", HELPER),
        ("c.c", "int from_c(void) { return 300; }"),
    ])
}

const FILES: [&str; 3] = ["mes données/k.cu", "mes données/é.cu", "c.c"];

#[test]
fn several_files_link_for_every_target_and_give_one_rule() {
    let folder = project();
    let flags = ["--target=cpu", "--target=sm_90", "--target=gfx942", "-std=c++17", "-MMD", "-MP"];
    folder.olcc(&[&FILES[..], &flags, &["-o", "my k.bin"]].concat()).unwrap();
    assert_eq!(folder.load("my k.bin").output("k", Shape::line(1, 1), 1), [341]);
    let (header, helper) = (r"mes\ données/shared\ $$1\#.h", r"mes\ données/é.cu");
    let rule = format!(
        "my\\ k.bin: \\\n  mes\\ données/k.cu \\\n  {header} \\\n  {helper} \\\n  c.c\n\
         {header}:\n{helper}:\nc.c:\n"
    );
    assert_eq!(String::from_utf8(folder.read("my k.d")).unwrap(), rule);
}

#[test]
fn static_kernels_of_one_name_and_quotes_in_a_name_survive() {
    let source = "static __global__ void k() {}";
    let folder = Folder::with(&[("a.cu", source), ("q\"q.cu", source)]);
    let mut olcc = folder.compiler();
    let output = olcc.args(["a.cu", "q\"q.cu", "-g", "--target=compute_90"]).output().unwrap();
    assert_has(&String::from_utf8_lossy(&output.stderr), &["several files have a static k()"]);
    assert_eq!(folder.olcc(&["--list", "a.bin"]).unwrap().matches("kernel _ZL1kv").count(), 2);
}

#[test]
fn a_rule_lists_only_files_that_stay() {
    let folder = Folder::with(&[("k.cu", "__global__ void k() {}")]);
    folder.olcc(&["k.cu", "-O0", "-MD", "-MF", "rule", "-MTall"]).unwrap();
    let rule = String::from_utf8(folder.read("rule")).unwrap();
    let files: Vec<_> = rule.strip_prefix("all:").unwrap().split_whitespace().collect();
    assert!(files.iter().any(|file| file.ends_with("/stdio.h")), "{rule}");
    assert!(files.iter().all(|file| *file == "\\" || folder.path(file).exists()), "{rule}");
}

#[test]
fn mistakes_in_linking_are_explained() {
    let folder = project();
    let cases: [(&[&str], _); 6] = [
        (&[FILES[0], FILES[2]], "k.cu:3: error: scale(int) is not defined"),
        (&["c.c", "c.c"], "c.c: error: from_c is defined in an earlier file too"),
        (&[FILES[1], "-o", "mes données/shared $1#.h"], "is the source or a header"),
        (&["c.c", "--c-array", "a[]"], "expected a C identifier"),
        (&["c.c", "--check", "--target=sm_90"], "--check is for the CPU device"),
        (&["--list", "c.c"], "cannot list c.c: the image is in no known format"),
    ];
    for (arguments, expected) in cases {
        assert_has(&folder.olcc(arguments).unwrap_err(), &[expected]);
    }
    assert_eq!(folder.read("mes données/shared $1#.h"), HEADER.as_bytes());
}

#[test]
fn a_c_array_holds_the_image_for_c_and_cxx() {
    let user = "#include <stdio.h>
        #include \"k.bin.h\"
        extern \"C\" const unsigned char other[];
        extern \"C\" const size_t other_size;
        int main() { fwrite(image, 1, image_size, stdout); fwrite(other, 1, other_size, stdout); }";
    let kernel = "#include <gpuintrin.h>\n__gpu_kernel void k(int *p) { *p = 1; }";
    let folder = Folder::with(&[("k.c", kernel), ("user.cpp", user)]);
    for flags in [&[][..], &["--c-array", "image"], &["--c-array", "other", "-o", "other.c"]] {
        folder.olcc(&[&["k.c", "-O0"], flags].concat()).unwrap();
    }
    let inputs = ["-Wall", "-Wextra", "-Werror", "user.cpp", "-xc", "other.c", "-o", "user"];
    outcome(folder.command("clang-22").args(inputs)).unwrap();
    let written = folder.command(folder.path("user")).output().unwrap().stdout;
    assert!(written == folder.read("k.bin").repeat(2));
}

#[test]
fn the_listing_has_each_targets_kernels_arguments_and_globals() {
    let source = "__constant__ double table[3];
        namespace ns { __global__ void fill(char c, float2 v) {
          __shared__ volatile float s[8]; s[c] = v.x; } }";
    let folder = Folder::with(&[("k.cu", source)]);
    folder.olcc(&["k.cu", "--target=cpu", "--target=compute_80", "--target=gfx942"]).unwrap();
    let kernel = "  kernel _ZN2ns4fillEc6float2 = ns::fill(char, float2)
    argument 0: offset 0, size 1
    argument 1: offset 8, size 8\n";
    let limits = "    static shared memory: 32\n    most threads in a group: 1024\n";
    let (global, cpu) = ("  global table\n    size: 24\n", std::env::consts::ARCH);
    let expected = format!(
        "target cpu ({cpu})\n{kernel}{limits}    executor: vector\n{global}\
         target sm_80 (PTX)\n{kernel}{global}\
         target gfx942 (code object version 5)\n{kernel}{limits}{global}"
    );
    assert_eq!(folder.olcc(&["--list", "k.bin"]).unwrap(), expected);
}
