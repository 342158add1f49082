//! The system packages that each command needs, by their names in Debian 12.

use crate::shell::{CommandExt, cargo, command, command_in, on_path, scratch};
use anyhow::{Context, Result, bail, ensure};
use std::ffi::OsStr;
use std::io::{IsTerminal, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::{env, fs, io};

/// To build the library and `olcc`, and to compile kernels.
pub const BUILD: &[&str] =
    &["binutils", "g++", "libc6-dev", "clang-22", "libomp-22-dev", "lld-22", "llvm-22-dev"];

/// To format generated C.
pub const GENERATE: &[&str] = &["clang-format-22"];

/// To build and run the conformance suite.
pub const CONFORMANCE: &[&str] = &["libgtest-dev"];

/// For cuBLAS to compute.
pub const BLAS: &[&str] = &["libopenblas0-pthread"];

/// To fetch NVIDIA's header and assembler.
pub const NVIDIA_TOOLS: &[&str] = &["python3-pip"];

/// For the rest of the tests.
pub const TEST: &[&str] = &[
    "clang-19",
    "clang-tidy-22",
    "clang-tools-22",
    "gdb",
    "libclang-22-dev",
    "libclang-rt-22-dev",
    "libhsa-runtime-dev",
    "liboffload-22-dev",
    "llvm-22",
    "rocm-device-libs",
    "valgrind",
];

/// To use the product from outside the checkout, and for the examples.
pub const OUTSIDE: &[&str] = &[
    "cmake",
    "git",
    "glslang-tools",
    "libopenmpi-dev",
    "libvulkan-dev",
    "make",
    "mesa-vulkan-drivers",
    "ninja-build",
    "openmpi-bin",
    "pkgconf",
];

/// Makes sure that the packages are installed. On other systems it can only name them.
pub fn require(groups: &[&[&str]]) -> Result<()> {
    let wanted = groups.concat();
    if !is_debian_12() {
        eprintln!("This needs your system's equivalents of these Debian 12 packages:");
        eprintln!("    {}", wanted.join(" "));
        return Ok(());
    }
    let missing: Vec<_> = wanted.into_iter().filter(|package| !is_installed(package)).collect();
    if missing.is_empty() {
        return Ok(());
    }
    let list = missing.join(" ");
    eprintln!("Missing system packages: {list}");
    let is_root = is_root();
    let in_ci = env::var("CI").is_ok_and(|value| !["", "0", "false"].contains(&value.as_str()));
    if !(is_root || in_ci || confirm("Install them with sudo apt-get?")?) {
        bail!("install them first: sudo apt-get install {list}");
    }
    let apt_get = || {
        let mut apt_get = command(if is_root { "env" } else { "sudo" });
        apt_get.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]).stdout(io::stderr());
        apt_get
    };
    // One unreachable source fails the update, yet the others may have what we need.
    if let Err(error) = apt_get().arg("update").run() {
        eprintln!("warning: {error}");
    }
    apt_get().args(["install", "--yes", "--no-install-recommends"]).args(missing).run()
}

pub fn is_root() -> bool {
    fs::metadata("/proc/self").is_ok_and(|process| process.uid() == 0)
}

pub fn is_debian_12() -> bool {
    let release = fs::read_to_string("/etc/os-release").unwrap_or_default();
    ["ID=debian", "VERSION_ID=\"12\""].iter().all(|fact| release.lines().any(|line| line == *fact))
}

fn is_installed(package: &str) -> bool {
    let mut query = command("dpkg-query");
    query.args(["--show", "--showformat=${db:Status-Status}\n", package]).stderr(Stdio::null());
    query.text().is_ok_and(|states| states.lines().any(|state| state == "installed"))
}

fn confirm(question: &str) -> Result<bool> {
    if !io::stdin().is_terminal() {
        return Ok(false);
    }
    eprint!("{question} [y/N] ");
    io::stderr().flush()?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}

fn cargo_has(subcommand: &str) -> bool {
    cargo(subcommand).arg("--version").stderr(Stdio::null()).text().is_ok()
}

/// Makes sure that a component of the Rust toolchain, which provides `cargo SUBCOMMAND`, is there.
pub fn require_component(component: &str, subcommand: &str) -> Result<()> {
    if cargo_has(subcommand) {
        return Ok(());
    }
    command("rustup").args(["component", "add", component]).run()
}

pub fn require_nextest() -> Result<()> {
    if cargo_has("nextest") {
        return Ok(());
    }
    // The last release that builds with our oldest Rust.
    cargo("install").args(["--locked", "cargo-nextest@0.9.114"]).run()
}

/// The files of a Debian package that cannot be installed beside the others, in a folder under `target/`.
pub fn unpacked(package: &str) -> Result<PathBuf> {
    let folder = scratch(&format!("debian/{package}"))?;
    let files = folder.join("files");
    if !files.exists() {
        command_in(&folder, "apt-get").args(["-qq", "download", package]).run()?;
        let archive = crate::shell::files(&folder, &["deb"])?.pop().context("there is no .deb")?;
        command("dpkg-deb").arg("--extract").arg(archive).arg(folder.join("draft")).run()?;
        fs::rename(folder.join("draft"), &files)?;
    }
    Ok(files)
}

/// Installs a conda-forge package in a folder of its own under `target/`, unless it is there.
pub fn conda(folder: &str, package: &str) -> Result<PathBuf> {
    conda_with(folder, package, &[package.as_ref()])
}

/// The same, without the packages that it depends on.
pub fn conda_alone(folder: &str, package: &str) -> Result<PathBuf> {
    conda_with(folder, package, &["--no-deps".as_ref(), package.as_ref()])
}

/// The same for the packages that a file lists.
pub fn conda_environment(folder: &str, file: &Path) -> Result<PathBuf> {
    conda_with(folder, &fs::read_to_string(file)?, &["--file".as_ref(), file.as_ref()])
}

/// The environment is made again when `contents` changes.
fn conda_with(folder: &str, contents: &str, arguments: &[&OsStr]) -> Result<PathBuf> {
    let prefix = scratch("conda")?.join(folder);
    let stamp = prefix.join("installed-package");
    if fs::read_to_string(&stamp).is_ok_and(|installed| installed == contents) {
        return Ok(prefix);
    }
    ensure!(on_path("micromamba"), "{folder} comes from conda-forge; install micromamba first");
    eprintln!("Installing {folder} from conda-forge");
    let mut create = command("micromamba");
    create.args(["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]);
    create.arg("--prefix").arg(&prefix).args(arguments).run()?;
    fs::write(stamp, contents)?;
    Ok(prefix)
}
