//! Whole CUDA and HIP programs: the runtime layer, its drivers, and builds that were written for NVIDIA's.

mod builds;
mod cccl;
mod checker;
mod driver;
mod header;
mod libraries;
mod library_headers;
mod programs;
mod tools;

use anyhow::{Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;
use xtask::install::{self, Prefix};
use xtask::shell::{CommandExt, command_in};

/// A folder outside the checkout to build programs in.
struct Workbench {
    folder: TempDir,
    prefix: Prefix,
}

/// How a command ended.
#[derive(Debug)]
struct Ended {
    succeeded: bool,
    output: String,
    errors: String,
}

fn ended(command: &mut Command) -> Result<Ended> {
    let it = command.output()?;
    let [output, errors] = [it.stdout, it.stderr].map(|text| String::from_utf8_lossy(&text).into());
    Ok(Ended { succeeded: it.status.success(), output, errors })
}

impl Workbench {
    fn new(files: &[(&str, &str)]) -> Result<Self> {
        let it = Self { folder: crate::outside::folder()?, prefix: install::stage()? };
        files.iter().try_for_each(|(name, text)| install::write(&it.path(name), text))?;
        Ok(it)
    }

    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    fn read(&self, name: &str) -> Result<String> {
        Ok(fs::read_to_string(self.path(name))?)
    }

    /// A command line with no quotes, whose program is one of the toolkit's, the system's or this folder's.
    fn command(&self, line: &str) -> Result<Command> {
        let mut words = line.split_whitespace();
        let mut command = match words.next().unwrap_or_default() {
            own if own.starts_with("./") => command_in(self.folder.path(), self.path(own)),
            other => crate::outside::with_toolkit(&self.prefix, self.folder.path(), other)?,
        };
        command.args(words).env_remove("LD_LIBRARY_PATH");
        Ok(command)
    }

    /// Runs commands that are joined by `&&`, and gives what the last printed.
    fn run(&self, lines: &str) -> Result<String> {
        lines.split("&&").try_fold(String::new(), |_, line| self.command(line)?.text())
    }

    /// Runs a command that must fail, and say `reason`.
    fn refuses(&self, line: &str, reason: &str) -> Result<()> {
        let it = ended(&mut self.command(line)?)?;
        ensure!(
            !it.succeeded && it.errors.contains(reason),
            "{line} did not say {reason:?}: {it:#?}"
        );
        Ok(())
    }
}
