//! Uses the product as someone does who has no checkout.

pub mod examples;
pub mod git;
mod levels;
pub mod packages;

use crate::install::Prefix;
use crate::shell::{CommandExt, command};
use anyhow::{Result, ensure};
use std::ffi::OsStr;
use std::fs;
use std::path::Path;
use std::process::Command;
use tempfile::TempDir;

/// A new folder outside the checkout, with an awkward name. It is removed when this is dropped.
pub fn folder() -> Result<TempDir> {
    Ok(TempDir::with_prefix("liboffload é ")?)
}

/// A command that runs in `folder`, without the library path that Cargo gave us.
pub fn command_in(folder: &Path, program: impl AsRef<OsStr>) -> Command {
    let mut command = command(program);
    command.current_dir(folder).env_remove("LD_LIBRARY_PATH");
    command
}

/// Runs a program, which must print `expected`, and gives all that it printed.
fn expect(program: &mut Command, expected: &str) -> Result<String> {
    let printed = program.text()?;
    ensure!(printed.contains(expected), "{program:?} did not print {expected:?}:\n{printed}");
    Ok(printed)
}

/// Configures the CMake project in `source` to be built in its `build/`.
fn configure(source: &Path, prefix: &Prefix, settings: &[&str]) -> Result<()> {
    let mut cmake = command_in(source, "cmake");
    cmake.args(["-Werror=dev", "-B", "build"]).args(settings);
    cmake.env("CMAKE_PREFIX_PATH", &prefix.0).text().map(drop)
}

fn build(source: &Path) -> Result<String> {
    command_in(source, "cmake").args(["--build", "build"]).text()
}

fn edit(path: &Path, change: impl FnOnce(&str) -> String) -> Result<()> {
    let before = fs::read_to_string(path)?;
    let after = change(&before);
    ensure!(after != before, "{} is not as this test expects", path.display());
    Ok(fs::write(path, after)?)
}
