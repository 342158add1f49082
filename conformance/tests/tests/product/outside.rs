//! Uses the product as someone does who has no checkout.

use anyhow::{Result, ensure};
use std::ffi::OsStr;
use std::fs;
use std::path::Path;
use std::process::Command;
use tempfile::TempDir;
use xtask::cudart;
use xtask::install::Prefix;
use xtask::shell::{CommandExt, command_in, path_with};

/// A new folder outside the checkout, with an awkward name. It is removed when this is dropped.
pub fn folder() -> Result<TempDir> {
    Ok(TempDir::with_prefix("liboffload é ")?)
}

/// Runs a program, which must print `expected`, and gives all that it printed.
pub fn expect(program: &mut Command, expected: &str) -> Result<String> {
    let printed = program.text()?;
    ensure!(printed.contains(expected), "{program:?} did not print {expected:?}:\n{printed}");
    Ok(printed)
}

/// A command in `folder`, with the one setting that a build for NVIDIA's toolkit needs.
pub fn with_toolkit(prefix: &Prefix, folder: &Path, program: impl AsRef<OsStr>) -> Result<Command> {
    let mut command = command_in(folder, program);
    command.env("PATH", path_with(&cudart::toolkit(prefix).join("bin"))?);
    Ok(command)
}

/// Configures the CMake project in `source` to be built in its `build/`.
pub fn configure(source: &Path, prefix: &Prefix, settings: &[&str]) -> Result<()> {
    let mut cmake = command_in(source, "cmake");
    cmake.args(["-Werror=dev", "-B", "build"]).args(settings);
    cmake.env("CMAKE_PREFIX_PATH", &prefix.0).text().map(drop)
}

pub fn build(source: &Path) -> Result<String> {
    command_in(source, "cmake").args(["--build", "build"]).text()
}

pub fn edit(path: &Path, change: impl FnOnce(&str) -> String) -> Result<()> {
    let before = fs::read_to_string(path)?;
    let after = change(&before);
    ensure!(after != before, "{} is not as this test expects", path.display());
    Ok(fs::write(path, after)?)
}
