//! Formatters and linters, with warnings denied.

use crate::shell::{CommandExt, cargo, command, files, in_parallel, root, target};
use anyhow::{Result, ensure};
use std::fs;
use std::path::Path;

pub fn rust() -> Result<()> {
    cargo("fmt").args(["--all", "--check"]).run()?;
    cargo("clippy").args(["--workspace", "--all-targets", "--locked", "--", "-D", "warnings"]).run()
}

pub fn c() -> Result<()> {
    let all = files(root(), &["c", "cpp", "h", "hpp"])?;
    command("clang-format-22").args(["--dry-run", "--Werror"]).args(all).run()?;
    crate::cts::build_support()?;
    // Headers are checked through the sources that include them.
    let results = in_parallel(&files(root(), &["c", "cpp"])?, |source| tidy(source));
    let failures: Vec<_> = results.into_iter().filter_map(Result::err).collect();
    failures.iter().for_each(|failure| eprintln!("{failure:#}"));
    ensure!(failures.is_empty(), "clang-tidy objects to {} files", failures.len());
    Ok(())
}

fn tidy(source: &Path) -> Result<()> {
    let is_cpp = source.extension().is_some_and(|ending| ending == "cpp");
    let mut tidy = command("clang-tidy-22");
    tidy.arg("--quiet").arg(source).args(["--", "-Wall", "-Wextra"]);
    tidy.arg(if is_cpp { "-std=c++17" } else { "-std=gnu11" });
    tidy.args(crate::openmp::lint_flags(source));
    if fs::read_to_string(source)?.contains("#include <gpuintrin.h>") {
        // A kernel is checked as the GPU code that it is.
        tidy.args(["--target=nvptx64-nvidia-cuda", "-march=sm_90", "--cuda-feature=+ptx80"]);
        tidy.args([
            "-ffreestanding",
            "-nogpulib",
            "-nostdlibinc",
            "-idirafter",
            "include/offload/cpu",
        ]);
    } else {
        tidy.args(["-I", "include", "-isystem"]).arg(target().join("cxxbridge"));
    }
    tidy.text().map(drop)
}
