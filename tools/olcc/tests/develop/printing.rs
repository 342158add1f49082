//! `printf` in kernels.

use crate::harness::{Shape, Target};
use crate::support::{Folder, assert_has, image_of_child, outcome, rerun};

const SOURCE: &str = r#"
#include <assert.h>
#include <gpuintrin.h>
#include <stdio.h>
#pragma clang diagnostic ignored "-Wformat"
#pragma clang diagnostic ignored "-Wformat-insufficient-args"
__gpu_kernel void k(unsigned *used) {
  int t = __gpu_thread_id_x();
  char own[] = {'a' + t, 0};
  printf("<same>\n");
  if (t % 2)
    printf("<%d %s %5.2f|%-4x|%+lld %c %zu %hhd %e%%>\n", -t, own, t / 8.0f, 255u, 1ll << 40, 'z', sizeof own, 257, 1e300);
  if (t == 0)
    *used = printf("<%*d|%-*d|%.*s|%03u %p %n %Lf %d>\n", 3, 1, 2, 5, 2, "text", 7, (void *)16);
  assert(t < 4);
}"#;

#[test]
fn each_thread_prints_what_the_c_library_would() {
    if let Some(image) = image_of_child() {
        for target in Target::all(&image).iter().take(2) {
            assert_eq!(target.output("k", Shape::line(1, 4), 1), [8]);
        }
        return;
    }
    let folder = Folder::with(&[("k.c", SOURCE)]);
    folder.olcc(&["k.c"]).unwrap();
    let printed = outcome(rerun(&mut folder.command("env"), &folder.path("k.bin"))).unwrap();
    let mut lines: Vec<_> =
        printed.lines().filter_map(|line| Some(&line[line.find('<')?..])).collect();
    lines.sort();
    let once = [
        "<  1|5 |te|007 0x10 %n %Lf %d>",
        "<-1 b  0.12|ff  |+1099511627776 z 2 1 1.000000e+300%>",
        "<-3 d  0.38|ff  |+1099511627776 z 2 1 1.000000e+300%>",
    ];
    let expected: Vec<_> = once.iter().flat_map(|&line| [line; 2]).chain(["<same>"; 8]).collect();
    assert_eq!(lines, expected);
}

#[test]
fn on_nvidia_gpus_the_driver_prints_and_asserts() {
    let cuda = "__global__ void k(int n) { printf(\"%d %f\\n\", n, 0.5f); assert(n); }";
    let cxx = SOURCE.replace("<assert.h>", "<cassert>").replace("<stdio.h>", "<cstdio>");
    let cxx = cxx.replace("printf", "std::printf").replace("'a' + t", "char(t)");
    let folder = Folder::with(&[("k.cpp", &cxx), ("k.cu", cuda)]);
    for source in ["k.cpp", "k.cu"] {
        folder.olcc(&[source, "--target=sm_90"]).unwrap();
        assert_has(&folder.olcc(&["--list", "k.bin"]).unwrap(), &["sm_90 (cubin)"]);
        folder.olcc(&[source, "--target=compute_90"]).unwrap();
        assert_has(&String::from_utf8(folder.read("k.bin")).unwrap(), &["vprintf", "__assertfail"]);
    }
}
