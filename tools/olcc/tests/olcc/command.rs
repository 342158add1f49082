//! The `olcc` command: its flags, its errors, and sources as people save them.

use std::path::Path;
use std::process::Command;

use olcc::{Error, Options};

use crate::harness::{Shape, Target, try_compile};

const SOURCE: &str =
    "#include <gpuintrin.h>\n// café\n__gpu_kernel void k(int *out) {\n  *out = \\\n VALUE;\n}\n";

/// Whether it succeeded, and what it printed.
fn olcc(folder: &Path, arguments: &[&str], clang: &str) -> (bool, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_olcc"));
    let output =
        command.args(arguments).current_dir(folder).env("OLCC_CLANG", clang).output().unwrap();
    assert!(output.stdout.is_empty());
    (output.status.success(), String::from_utf8_lossy(&output.stderr).into_owned())
}

fn result_of(image: &Path) -> u32 {
    Target::reference(&std::fs::read(image).unwrap()).output("k", Shape::line(1, 1), 1)[0]
}

#[test]
fn flags_reach_the_compiler() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    std::fs::create_dir(folder.join("my headers")).unwrap();
    std::fs::write(
        folder.join("my headers/value.h"),
        "#define VALUE (sizeof TEXT + __STDC_VERSION__)",
    )
    .unwrap();
    std::fs::write(folder.join("k.c"), ["#include <value.h>\n", SOURCE].concat()).unwrap();
    let flags = ["k.c", "-I", "my headers", "-DTEXT=\"$(a); 'b'\"", "-std=c11", "-g", "-v"];
    assert_eq!(
        olcc(folder, &[&flags[..], &["-O3"]].concat(), ""),
        (true, "k: vector executor\n".into())
    );
    assert_eq!(result_of(&folder.join("k.bin")), 10 + 201_112);
    let (_, report) = olcc(folder, &[&flags[..], &["-O0", "-o", "slow"]].concat(), "");
    assert_eq!(report, "k: reference executor: compiled with -O0\n");
    assert_eq!(result_of(&folder.join("slow")), 10 + 201_112);
}

#[test]
fn odd_files_compile_like_any_other() {
    let folder = tempfile::tempdir().unwrap();
    let (crlf, marked) = (SOURCE.replace('\n', "\r\n"), ["\u{feff}", SOURCE].concat());
    let files = [
        ("crlf.c", &*crlf),
        ("bom.c", &marked),
        ("é ü; $x 'q'.c", SOURCE),
        ("-dash.c", SOURCE),
        ("@at.c", SOURCE),
    ];
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
        assert_eq!(
            olcc(folder.path(), &["-DVALUE=7", "--", name], ""),
            (true, String::new()),
            "{name}"
        );
        assert_eq!(result_of(&folder.path().join(name).with_extension("bin")), 7);
    }
}

#[test]
fn failures_name_their_cause_and_leave_no_image() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("k.c"), SOURCE).unwrap();
    let cases: [(&[&str], _, _); 6] = [
        (&["k.c"], "", "k.c:5:2: error: use of undeclared identifier 'VALUE'"),
        (&["k.c"], "no-such-clang", "install the package clang-22"),
        (&["absent.c"], "", "absent.c"),
        (&["k.txt"], "", "expected .c, .cpp"),
        (&["k.c", "-DVALUE=1", "-o", "absent/k.bin"], "", "cannot write absent/k.bin"),
        (&["k.c", "-DVALUE=1", "-o", "./k.c"], "", "is the source"),
    ];
    for (arguments, clang, expected) in cases {
        let (succeeded, message) = olcc(folder.path(), arguments, clang);
        assert!(!succeeded && message.contains(expected), "{arguments:?}: {message}");
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}

#[test]
fn what_the_device_cannot_run_is_refused() {
    let cases = [
        (
            "void missing(void);\nKERNEL k(void) { missing(); }",
            "k.c:2: error: missing is not defined",
        ),
        ("extern int absent; KERNEL k(int *p) { *p = absent; }", "absent is not defined"),
        (
            "KERNEL k(void) { __asm__ volatile(\"pause\"); }",
            "k.c:1: error: in inline PTX: expected",
        ),
        ("KERNEL k(int *p) { *p = __nvvm_read_ptx_sreg_smid(); }", "NVIDIA's intrinsic"),
        (
            "__gpu_local char s[300000]; KERNEL k(void) { s[TX] = 1; }",
            "300000 bytes of shared memory",
        ),
        (
            "KERNEL k(void) { volatile char p[1 << 20]; p[TX] = 1; }",
            "1048576 bytes of private memory",
        ),
        (
            "__gpu_local int s = 1; KERNEL k(void) { s++; }",
            "shared variable s has an initial value",
        ),
        ("__gpu_local int s; __gpu_local int *p = &s;", "initialised with the address of s"),
    ];
    for (source, expected) in cases {
        match try_compile("k.c", source, &Options::default()) {
            Err(Error::Source(message)) => assert!(message.contains(expected), "{message}"),
            other => panic!("{source}: {:?}", other.map(|output| output.kernels)),
        }
    }
}

#[test]
fn a_kernel_past_the_limit_on_size_is_refused() {
    let part = "x = x * 3 + *out;".repeat(100);
    let source = format!(
        "static u32 part(u32 x, u32 *out) {{ {part} return x; }}
        KERNEL k(u32 *out) {{ u32 x = 0; {} *out = x; }}",
        "x = part(x, out);".repeat(2000)
    );
    let Err(Error::Source(message)) = try_compile("k.c", &source, &Options::default()) else {
        panic!("it was not refused");
    };
    assert!(message.contains("k.c:2") && message.contains("at most 1000000"), "{message}");

    let doubling = "template <int N> __device__ __forceinline__ float f(float x) {
        if constexpr (N == 0) return x * x; else return f<N - 1>(f<N - 1>(x)); }
    __global__ void k(float *out) { *out = f<70>(*out); }";
    let refusal = try_compile("k.cu", doubling, &Options::default()).err().unwrap().to_string();
    assert!(refusal.contains("at most 1000000"), "{refusal}");
}

#[test]
fn a_long_build_shows_progress_on_a_terminal() {
    use std::io::{BufRead, BufReader};
    use std::os::fd::{FromRawFd, OwnedFd};

    let folder = tempfile::tempdir().unwrap();
    let (mut screen, mut terminal) = (0, 0);
    // SAFETY: the call fills in two new descriptors, which nothing else owns.
    let (screen, terminal) = unsafe {
        let (name, unset) = (std::ptr::null_mut(), std::ptr::null());
        assert_eq!(libc::openpty(&mut screen, &mut terminal, name, unset, unset.cast()), 0);
        (std::fs::File::from_raw_fd(screen), OwnedFd::from_raw_fd(terminal))
    };
    // clang waits for this header until the test has seen the progress.
    let header = folder.path().join("slow.h");
    assert!(Command::new("mkfifo").arg(&header).status().unwrap().success());
    std::fs::write(folder.path().join("k.c"), ["#include \"slow.h\"\n", SOURCE].concat()).unwrap();
    let mut build = Command::new(env!("CARGO_BIN_EXE_olcc"))
        .arg("k.c")
        .current_dir(folder.path())
        .env("TERM", "xterm")
        .stderr(terminal)
        .spawn()
        .unwrap();
    let mut shown = Vec::new();
    let mut screen = BufReader::new(screen);
    screen.read_until(b',', &mut shown).unwrap();
    std::fs::write(&header, "#define VALUE 1\n").unwrap();
    assert!(build.wait().unwrap().success());
    assert!(String::from_utf8_lossy(&shown).contains("olcc: k.c: compiling,"), "{shown:?}");
}
