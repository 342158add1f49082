//! A Makefile and a CMake project that know only NVIDIA's toolkit.

use crate::outside::{self, edit, with_toolkit};
use anyhow::{Result, ensure};
use std::ffi::OsStr;
use std::path::PathBuf;
use tempfile::TempDir;
use xtask::install::{self, Prefix};
use xtask::shell::{CommandExt, command, root};

const EXPECTED: &str = "3 6 1 20, 102 calls, threads 7, plugin 42, 1 device\n";
const CURRENT_CMAKE: &str = "cmake==4.5.2";

/// An installed tree that has been moved, and a copy of the project.
fn project(folder: TempDir) -> Result<(TempDir, Prefix, PathBuf)> {
    let (prefix, project) = (folder.path().join("moved"), folder.path().join("project"));
    std::fs::rename(install::lay_out(folder.path().join("prefix"))?.0, &prefix)?;
    command("cp").arg("-r").arg(root().join("conformance/cudart/projects")).arg(&project).run()?;
    Ok((folder, Prefix(prefix), project))
}

fn runs_with_no_environment(program: PathBuf) -> Result<()> {
    let printed = command(program).env_clear().text()?;
    ensure!(printed == EXPECTED, "it printed {printed:?}");
    Ok(())
}

#[test]
fn with_make() -> Result<()> {
    let (_folder, prefix, project) = project(outside::folder()?)?;
    let make = || with_toolkit(&prefix, &project, "make");
    make()?.arg("-j2").text()?;
    runs_with_no_environment(project.join("program"))?;
    make()?.arg("--question").run()?;
    edit(&project.join("parts.h"), |text| format!("{text}\n"))?;
    ensure!(!make()?.args(["--question", "main.o"]).status()?.success(), "the rule has no header");
    Ok(())
}

fn with_cmake(cmake: &OsStr, generator: &str) -> Result<()> {
    // No space: CMake reads a toolkit's folders from `gcc -v`, which does not quote them.
    let (_folder, prefix, project) = project(TempDir::with_prefix("liboffload-é-")?)?;
    let cmake = || with_toolkit(&prefix, &project, cmake);
    cmake()?.args(["-B", "build", "-G", generator]).text()?;
    cmake()?.args(["--build", "build", "-j2"]).text()?;
    runs_with_no_environment(project.join("build/program"))
}

#[test]
fn with_the_systems_cmake() -> Result<()> {
    with_cmake("cmake".as_ref(), "Unix Makefiles")
}

#[test]
fn with_a_current_cmake() -> Result<()> {
    let package = nvidia_tools::python_package(CURRENT_CMAKE)?;
    with_cmake(package.join("cmake/data/bin/cmake").as_ref(), "Ninja")
}
