//! Builds the conda package, installs it in an empty environment and uses it there, under `strace`.
//!
//! That takes a build of its own, and so is only in the long form.

use anyhow::{Result, ensure};
use std::fs;
use std::path::Path;
use xtask::dist::conda;
use xtask::install::copy_tree;
use xtask::packages;
use xtask::shell::{CommandExt, command, command_in};

#[test]
fn works_with_no_compiler_of_the_systems() -> Result<()> {
    // No space: CMake cannot link with such a toolkit.
    let outside = tempfile::TempDir::with_prefix("liboffload-")?;
    let (project, log) = (outside.path().join("project"), outside.path().join("calls"));
    let package = conda::run(Some(outside.path().join("dist")))?;
    ensure!(package.file.is_file(), "the output folder has no package");
    copy_tree("conformance/conda", &["sh", "txt", "c", "cu"], &project)?;

    let mut traced = command_in(&project, packages::conda("strace", "strace")?.join("bin/strace"));
    traced.args(["--follow-forks", "--seccomp-bpf", "--successful-only"]);
    traced.args(["--trace=execve,open,openat", "--output"]).arg(&log);
    traced.args(["sh", "-c", "bash -e job.sh && bash -e clients.sh"]);
    // The solver then chooses what it would on the oldest system that the package allows.
    traced.env("CONDA_OVERRIDE_GLIBC", "2.28");
    traced.env("CHANNEL", &package.channel).env_remove("OLCC_CLANG").run()?;

    uses_only_its_own_tools(&fs::read_to_string(log)?, &project.join("env"))?;
    let mut search = command("grep");
    search.args(["--recursive", "--files-with-matches", "--fixed-strings", "--"]);
    let found =
        search.arg(conda::build_environment()?.join("lib")).arg(project.join("env")).output()?;
    let files = String::from_utf8_lossy(&found.stdout);
    ensure!(found.status.code() == Some(1), "these name the environment of the build:\n{files}");
    Ok(())
}

/// `calls` has a line for each file that was run or opened, with its path in the first quotes.
fn uses_only_its_own_tools(calls: &str, environment: &Path) -> Result<()> {
    let paths: Vec<_> = calls.lines().filter_map(|line| line.split('"').nth(1)).collect();
    for own in ["/clang-22", "/ld.lld", "/libLLVM.so.22.1", "/libomp.so", "/libopenblas.so.0"] {
        let is_it = |path: &&str| path.ends_with(own) && Path::new(path).starts_with(environment);
        ensure!(paths.iter().any(is_it), "the environment's {own} was not used");
    }
    let is_the_systems =
        |path: &str| ["/usr/", "/lib", "/bin/", "/opt/"].iter().any(|it| path.starts_with(it));
    let is_a_compilers = |path: &str| {
        ["llvm", "LLVM", "clang", "lld", "libomp", "/gcc/", "/include/", "/c++"]
            .iter()
            .any(|it| path.contains(it))
    };
    let mut foreign: Vec<_> =
        paths.into_iter().filter(|it| is_the_systems(it) && is_a_compilers(it)).collect();
    foreign.dedup();
    ensure!(foreign.is_empty(), "these files of the system's were used: {foreign:#?}");
    Ok(())
}
