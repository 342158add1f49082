//! Coverage-guided fuzzing of the image parsers, starting from real images.

use anyhow::{Result, ensure};
use std::fs;
use xtask::install;
use xtask::shell::{CommandExt, cargo, command, scratch};
use xtask::test::Length;

/// Each gives one seed: the formats alone, and a bundle.
const SEED_TARGETS: &[&[&str]] = &[&["cpu"], &["sm_90"], &["gfx942"], &["cpu", "sm_90"]];

const INSTRUMENTED: &str = "-Copt-level=2 -Cpanic=abort -Cpasses=sancov-module \
    -Cllvm-args=-sanitizer-coverage-level=4 -Cllvm-args=-sanitizer-coverage-inline-8bit-counters \
    -Cllvm-args=-sanitizer-coverage-pc-table -Cllvm-args=-sanitizer-coverage-trace-compares";

#[test]
fn image_parsers() -> Result<()> {
    let (prefix, folder) = (install::stage()?, scratch("fuzz")?);
    // Naming the target keeps the instrumentation out of build scripts.
    let host = command("rustc").args(["--print", "host-tuple"]).text()?;
    let mut build = cargo("build");
    build.args(["--quiet", "--package", "image-fuzz", "--target", host.trim(), "--target-dir"]);
    build.arg(&folder).env("RUSTFLAGS", INSTRUMENTED).run()?;
    let (mut link, fuzzer) = (command("clang++-22"), folder.join("fuzzer"));
    link.arg("-fsanitize=fuzzer").arg(folder.join(host.trim()).join("debug/libimage_fuzz.a"));
    link.arg("-o").arg(&fuzzer).run()?;

    // A fresh corpus and a fixed seed make a run repeatable.
    fs::remove_dir_all(scratch("fuzz/corpus")?)?;
    let corpus = scratch("fuzz/corpus")?;
    for targets in SEED_TARGETS {
        let mut olcc = command(prefix.tool("olcc"));
        olcc.args(targets.iter().flat_map(|name| ["--target", name]));
        olcc.args(["conformance/kernels/globals.c", "-o"])
            .arg(corpus.join(targets.join("-")))
            .run()?;
    }
    let mut cc = command("cc");
    cc.args(["-shared", "-fPIC", "-s", "-Wl,-Bsymbolic", "conformance/clients/functions.c", "-o"]);
    cc.arg(corpus.join("plain")).run()?;
    for (form, name) in [("-c", "bitcode"), ("-S", "ir")] {
        let mut clang = command("clang-22");
        clang.args(["--target=nvptx64-nvidia-cuda", "-nogpulib", "-emit-llvm", form, "-xc", "-"]);
        clang.arg("-o").arg(corpus.join(name)).filter("int variable;")?;
    }
    let runs = if Length::current() == Length::Long { 2_000_000 } else { 100_000 };
    let mut fuzz = command(fuzzer);
    fuzz.current_dir(&folder).arg(corpus).arg(format!("-runs={runs}"));
    let output = fuzz.args(["-seed=1", "-timeout=20", "-malloc_limit_mb=64"]).output()?;
    let log = String::from_utf8_lossy(&output.stderr);
    let lines: Vec<_> = log.lines().collect();
    let shown = if output.status.success() { 1 } else { 30 };
    lines[lines.len().saturating_sub(shown)..].iter().for_each(|line| println!("{line}"));
    ensure!(output.status.success(), "the fuzzer left a failing input in {}", folder.display());
    Ok(())
}
