//! Formatters and linters, with warnings denied.

use crate::shell::{CommandExt, cargo, command, files, in_parallel, root, scratch, target};
use anyhow::{Result, ensure};
use std::ffi::OsString;
use std::fs;
use std::path::Path;

pub fn rust() -> Result<()> {
    cargo("fmt").args(["--all", "--check"]).run()?;
    cargo("clippy").args(["--workspace", "--all-targets", "--locked", "--", "-D", "warnings"]).run()
}

pub fn c() -> Result<()> {
    let all = files(root(), &["c", "cpp", "cu", "hip", "h", "hpp"])?;
    command("clang-format-22").args(["--dry-run", "--Werror"]).args(all).run()?;
    crate::cts::build::support()?;
    let example_flags = example_flags()?;
    // Headers are checked through the sources that include them.
    let results =
        in_parallel(&files(root(), &["c", "cpp"])?, |source| tidy(source, &example_flags));
    let failures: Vec<_> = results.into_iter().filter_map(Result::err).collect();
    failures.iter().for_each(|failure| eprintln!("{failure:#}"));
    ensure!(failures.is_empty(), "clang-tidy objects to {} files", failures.len());
    Ok(())
}

/// The flags that find MPI's header, and stand-ins for those that the examples' build generates.
fn example_flags() -> Result<Vec<OsString>> {
    let generated = scratch("lint")?;
    let image = "extern const unsigned char image[];\nextern const unsigned long image_size;\n";
    fs::write(generated.join("image.h"), image)?;
    fs::write(generated.join("shader.h"), "extern const unsigned shader[1];\n")?;
    let mpi = command("mpicc").arg("--showme:incdirs").text()?;
    let folders = mpi.split_whitespace().map(OsString::from).chain([generated.into()]);
    Ok(folders.flat_map(|folder| ["-isystem".into(), folder]).chain(["-fopenmp".into()]).collect())
}

fn tidy(source: &Path, example_flags: &[OsString]) -> Result<()> {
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
        tidy.args(["-I", "include", "-I", "include/offload"]);
        tidy.args(["-isystem", "include/offload/cuda", "-isystem"]).arg(target().join("cxxbridge"));
        if source.starts_with(root().join("examples")) {
            tidy.args(example_flags);
        }
    }
    tidy.text().map(drop)
}
