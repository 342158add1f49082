//! Running other programs, and knowing where things are. No command goes through a shell.

use crate::once::{RUN, RUN_VARIABLE, once};
use anyhow::{Context, Result, ensure};
use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs, thread};

/// The root of the repository.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in a folder of the repository")
}

/// Cargo's output folder, wherever it has been configured to be.
pub fn target() -> PathBuf {
    let program = env::current_exe().ok();
    // A test program is one folder deeper than `xtask`.
    let mut above = program.iter().flat_map(|program| program.ancestors().skip(1));
    let folder = above.find(|folder| !folder.ends_with("deps")).and_then(Path::parent);
    folder.map_or_else(|| root().join("target"), Path::to_owned)
}

/// A folder under [`target`], made if need be.
pub fn scratch(name: &str) -> Result<PathBuf> {
    let folder = target().join(name);
    fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
    Ok(folder)
}

/// A command that runs in the root of the repository.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.current_dir(root()).env(RUN_VARIABLE, &*RUN);
    // These describe this program. Build scripts that watch them would run again whenever a build
    // by hand alternates with one from here, and another nextest would take them for its settings.
    let describes_us = |name: &str| {
        ["CARGO_PKG_", "CARGO_MANIFEST_", "NEXTEST_"].iter().any(|start| name.starts_with(start))
    };
    for (name, _) in env::vars_os().filter(|(name, _)| name.to_str().is_some_and(describes_us)) {
        command.env_remove(name);
    }
    command
}

/// A command that runs in `folder`, without the library path that Cargo gave us.
pub fn command_in(folder: &Path, program: impl AsRef<OsStr>) -> Command {
    let mut command = command(program);
    command.current_dir(folder).env_remove("LD_LIBRARY_PATH");
    command
}

/// Builds a package with optimisation, in `target/release`.
pub fn build_release(package: &str) -> Result<()> {
    once(package, || cargo("build").args(["--quiet", "--release", "--package", package]).run())
}

pub fn cargo(subcommand: &str) -> Command {
    let mut cargo = command(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.arg(subcommand);
    cargo
}

/// A value for `PATH` in which a folder comes first.
pub fn path_with(folder: &Path) -> Result<std::ffi::OsString> {
    let usual = env::var_os("PATH").unwrap_or_default();
    Ok(env::join_paths([folder.into()].into_iter().chain(env::split_paths(&usual)))?)
}

pub fn on_path(program: &str) -> bool {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).any(|at| at.join(program).is_file())
}

pub trait CommandExt {
    /// Runs to the end with our output streams, and fails if the program does.
    fn run(&mut self) -> Result<()>;

    /// The same, but gives the program's standard output.
    fn text(&mut self) -> Result<String>;

    /// The same, with `input` as the program's standard input.
    fn filter(&mut self, input: &str) -> Result<String>;
}

impl CommandExt for Command {
    fn run(&mut self) -> Result<()> {
        let status = self.status().with_context(|| cannot_start(self))?;
        ensure!(status.success(), "`{}` failed ({status})", describe(self));
        Ok(())
    }

    fn text(&mut self) -> Result<String> {
        self.filter("")
    }

    fn filter(&mut self, input: &str) -> Result<String> {
        self.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = self.spawn().with_context(|| cannot_start(self))?;
        let mut stdin = child.stdin.take().expect("it was piped");
        let output = thread::scope(|scope| {
            // A program that stops reading early says why through its status.
            scope.spawn(move || stdin.write_all(input.as_bytes()).ok());
            child.wait_with_output()
        })?;
        let text = String::from_utf8_lossy(&output.stdout).into_owned();
        ensure!(output.status.success(), "`{}` failed ({})\n{text}", describe(self), output.status);
        Ok(text)
    }
}

fn cannot_start(command: &Command) -> String {
    format!("cannot start {}", command.get_program().display())
}

fn describe(command: &Command) -> String {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    words.map(OsStr::to_string_lossy).collect::<Vec<_>>().join(" ")
}

/// Applies `job` to every item, one per core at a time, and gives the results in order.
pub fn in_parallel<T: Sync, R: Send>(items: &[T], job: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let work = || {
        let claim = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&at| at < items.len());
        std::iter::from_fn(claim).map(|at| (at, job(&items[at]))).collect::<Vec<_>>()
    };
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let mut results: Vec<_> = thread::scope(|scope| {
        let threads: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
        threads.into_iter().flat_map(|thread| thread.join().expect("a job panicked")).collect()
    });
    results.sort_by_key(|result| result.0);
    results.into_iter().map(|result| result.1).collect()
}

/// The files under `folder` with one of these endings, sorted. Build output and hidden folders are
/// left out.
pub fn files(folder: &Path, endings: &[&str]) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in
        fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))?
    {
        let entry = entry?;
        let path = entry.path();
        if entry.file_type()?.is_dir() {
            let name = entry.file_name();
            if name != "target" && path != target() && !name.to_string_lossy().starts_with('.') {
                found.extend(files(&path, endings)?);
            }
        } else if endings.iter().any(|ending| path.extension() == Some(OsStr::new(ending))) {
            found.push(path);
        }
    }
    found.sort();
    Ok(found)
}

/// Whether `output` is missing, or older than one of `inputs`.
pub fn is_stale(output: &Path, inputs: &[impl AsRef<Path>]) -> bool {
    let modified = |path: &Path| fs::metadata(path).and_then(|file| file.modified()).ok();
    let Some(built) = modified(output) else { return true };
    inputs.iter().any(|input| modified(input.as_ref()).is_none_or(|changed| changed > built))
}
