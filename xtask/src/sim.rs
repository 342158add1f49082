//! `cargo xtask sim`, and choosing between a GPU and the simulator.

use crate::install::{self, Prefix};
use crate::packages;
use crate::shell::{CommandExt, build_release, command, scratch, target};
use anyhow::{Context, Result};
use std::env;
use std::ffi::OsString;
use std::os::unix::process::CommandExt as _;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Debian's build of LLVM's implementation of the API.
pub const LLVM_LIBRARY: &str = "/usr/lib/llvm-22/lib/libLLVMOffload.so.22.1";

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Driver {
    Cuda,
    Hsa,
}

impl Driver {
    /// Its name, its library's, and that of its simulator's settings.
    fn names(self) -> [&'static str; 3] {
        match self {
            Self::Cuda => ["cuda", "libcuda.so", "CUDA_SIM"],
            Self::Hsa => ["hsa", "libhsa-runtime64.so", "HSA_SIM"],
        }
    }

    /// What its simulator is by default.
    pub fn simulated_architecture(self) -> &'static str {
        match self {
            Self::Cuda => "sm_90",
            Self::Hsa => "gfx942",
        }
    }

    pub fn runs(self, architecture: &str) -> bool {
        architecture.starts_with(match self {
            Self::Cuda => "sm_",
            Self::Hsa => "gfx",
        })
    }
}

/// The folder that holds a simulator under its driver's names.
pub struct Simulator(pub PathBuf, pub Driver);

impl Simulator {
    pub fn build(driver: Driver) -> Result<Self> {
        build_release(&format!("{}-sim", driver.names()[0]))?;
        Self::link(driver, &target().join("release"), "sim")
    }

    /// Takes the simulator that Cargo has built in `output`, and names it in a folder under `place`.
    pub fn link(driver: Driver, output: &Path, place: &str) -> Result<Self> {
        let [name, library, _] = driver.names();
        let folder = scratch(&format!("{place}/{name}"))?;
        let built = &output.join(format!("lib{name}_sim.so"));
        // The simulator looks beside itself for the compiler of its PTX.
        let olcc = target().join("release/olcc");
        install::build_packages()?;
        if !olcc.starts_with(output) {
            install::make_link(&output.join("olcc"), &olcc)?;
        }
        // LLVM's library asks for the second name.
        for name in [&format!("{library}.1"), library] {
            install::make_link(&folder.join(name), built)?;
        }
        Ok(Self(folder, driver))
    }

    /// The variables that put a program on the simulator. The user's own settings come last, and win.
    pub fn environment(&self, settings: &str) -> [(&'static str, OsString); 2] {
        let before_users = |name, first: OsString, separator| {
            let users = env::var_os(name).filter(|value| !value.is_empty());
            let rest = users.into_iter().flat_map(|value| [OsString::from(separator), value]);
            (name, [first].into_iter().chain(rest).collect())
        };
        [
            before_users("LD_LIBRARY_PATH", self.0.clone().into(), ":"),
            before_users(self.1.names()[2], settings.into(), ","),
        ]
    }
}

/// `cargo xtask sim`. The program takes this process's place, so its status and signals are ours.
pub fn run(driver: Driver, words: &[OsString]) -> Result<()> {
    let (program, arguments) = words.split_first().context("there is no command to run")?;
    let [library_path, _] = Simulator::build(driver)?.environment("");
    let failure = Command::new(program).args(arguments).envs([library_path]).exec();
    Err(failure).with_context(|| format!("cannot start {}", program.display()))
}

/// The architectures of the GPUs that our library finds, each once.
pub fn gpu_architectures(prefix: &Prefix) -> Result<Vec<String>> {
    let report = command(prefix.tool("ol-info")).arg("--json").text()?;
    let report: serde_json::Value = serde_json::from_str(&report)?;
    let platforms = report["platforms"].as_array().into_iter().flatten();
    let devices = platforms.filter_map(|platform| platform["devices"].as_array()).flatten();
    let names = devices.filter_map(|device| device["architecture"].as_str());
    let mut names: Vec<_> = names
        .filter(|name| Driver::Cuda.runs(name) || Driver::Hsa.runs(name))
        .map(String::from)
        .collect();
    names.sort();
    names.dedup();
    Ok(names)
}

/// The compiler, set to build for the CPU and for these GPUs.
pub fn olcc_for(prefix: &Prefix, gpus: &[String]) -> Command {
    let mut olcc = command(prefix.tool("olcc"));
    olcc.args(gpus.iter().map(String::as_str).chain(["cpu"]).flat_map(|name| ["--target", name]));
    olcc
}

pub fn build_overhead_benchmark() -> Result<PathBuf> {
    build_release("driver-overhead")?;
    Ok(target().join("release/driver-overhead"))
}

/// `cargo xtask bench-cuda` and `bench-hsa`.
pub fn overhead(driver: Driver, arguments: &[String]) -> Result<()> {
    packages::require(&[&["liboffload-22-dev"]])?;
    let prefix = install::stage()?;
    let mut bench = command(build_overhead_benchmark()?);
    bench.arg(prefix.library()).args(["--llvm", LLVM_LIBRARY]).args(arguments);
    let gpu = gpu_architectures(&prefix)?.into_iter().find(|name| driver.runs(name));
    if gpu.is_none() {
        bench.envs(Simulator::build(driver)?.environment("checks=off"));
    }
    if let Driver::Hsa = driver {
        let (mut olcc, code) = (command(prefix.tool("olcc")), scratch("sim")?.join("store.bin"));
        olcc.args(["--target", gpu.as_deref().unwrap_or(driver.simulated_architecture())]);
        olcc.args(["tools/driver-overhead/store.c", "-o"]).arg(&code).run()?;
        bench.arg("--hsa").arg(code);
    }
    bench.run()
}
