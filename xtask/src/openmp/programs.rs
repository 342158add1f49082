//! Builds the programs of `conformance/openmp` with stock clang, and runs them on either library.

use super::{LANGUAGE, LLVM_FOLDER, device_runtime};
use crate::install::{Prefix, link_arguments};
use crate::shell::{CommandExt, command, files, in_parallel, is_stale, root, scratch};
use anyhow::Result;
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Program {
    pub name: &'static str,
    /// The first decides what it has an image for.
    sources: &'static [&'static str],
}

/// The suite is linked with it.
pub const PLUGIN: Program = Program { name: "liblinked.so", sources: &["plugin.c"] };
/// The suite opens these two.
pub const OPENED: Program = Program { name: "libopened.so", ..PLUGIN };
pub const DUPLICATE: Program = Program { name: "libduplicate.so", sources: &["duplicate.c"] };
pub const SUITE: Program = Program {
    name: "suite",
    sources: &[
        "mapping.c",
        "sections.c",
        "unnamed.c",
        "objects.cpp",
        "routines.c",
        "regions.c",
        "process.c",
        "errors.c",
        "tool.c",
        "interop.c",
        "harness.c",
    ],
};
pub const UNIFIED: Program = Program { name: "unified", sources: &["unified.c", "harness.c"] };
pub const NESTS: Program = Program { name: "nests", sources: &["nests.c", "harness.c"] };
pub const GPU: Program = Program { name: "gpu", sources: &["gpu.c", "harness.c"] };
pub const AMDGPU: Program = Program { name: "amdgpu", sources: &["amdgpu.c", "harness.c"] };
pub const DEVICE_RUNTIME: Program =
    Program { name: "device-runtime", sources: &["device_runtime.c", "harness.c"] };
pub const BENCH: Program = Program { name: "bench", sources: &["bench.c", "harness.c"] };

pub fn source(name: &str) -> PathBuf {
    root().join("conformance/openmp").join(name)
}

pub fn built(name: &str) -> Result<PathBuf> {
    Ok(scratch("openmp")?.join(name))
}

fn clang(source: &str) -> Command {
    let is_cpp = source.ends_with(".cpp");
    let mut clang = command(if is_cpp { "clang++-22" } else { "clang-22" });
    clang.args(LANGUAGE).args::<&[&str], _>(match source {
        // These have no regions. gpu.c registers its images itself.
        "harness.c" | "gpu.c" => &[],
        "amdgpu.c" => &["--offload-arch=gfx942", "-nogpulib", "-nogpuinc"],
        "device_runtime.c" => {
            &["--offload-arch=sm_90", "-nogpulib", "-nogpuinc", "--offload-host-only"]
        }
        _ => &["-fopenmp-targets=x86_64-pc-linux-gnu"],
    });
    clang
}

pub fn build(prefix: &Prefix, programs: &[Program]) -> Result<()> {
    let headers = files(&source(""), &["h"])?;
    let mut sources: Vec<_> = programs.iter().flat_map(|program| program.sources).collect();
    sources.sort();
    sources.dedup();
    let object = |name: &str| built(&format!("{name}.o"));
    let compile = |&&name: &&&str| {
        if !is_stale(&object(name)?, &[&headers[..], &[source(name)]].concat()) {
            return Ok(());
        }
        let mut clang = clang(name);
        clang.args(["-c", "-fPIC", "-Wall", "-Wextra", "-Werror", "-Wno-openmp-mapping"]);
        clang.arg(if name == "unnamed.c" { "-g0" } else { "-g" });
        clang.arg(if name == "bench.c" { "-O2" } else { "-O0" }).arg("-I").arg(prefix.include());
        clang.arg(source(name)).arg("-o").arg(object(name)?).run()
    };
    in_parallel(&sources, compile).into_iter().collect::<Result<()>>()?;

    let link = |program: &&Program| {
        let objects =
            program.sources.iter().map(|name| object(name)).collect::<Result<Vec<_>>>()?;
        let output = built(program.name)?;
        if !is_stale(&output, &objects) {
            return Ok(());
        }
        let mut clang = clang(program.sources[0]);
        clang.args(&objects).arg("-o").arg(&output);
        if program.name == OPENED.name {
            // Or it would use the tokens of the linked copy, and so its kernels.
            clang.args(["-shared", "-Wl,-Bsymbolic"]);
        } else if program.name.ends_with(".so") {
            clang.arg("-shared");
        } else if program.name == SUITE.name {
            clang.arg("--driver-mode=g++").args(link_arguments(&built(PLUGIN.name)?));
            clang.args(link_arguments(&prefix.library()));
        } else if program.name == DEVICE_RUNTIME.name {
            clang = self::clang("harness.c");
            clang.args(&objects).arg(device_runtime::image(&source(program.sources[0]))?);
            clang.arg(super::library(prefix)).args(link_arguments(&prefix.library()));
            clang.arg("-o").arg(&output);
        } else if program.name == GPU.name {
            clang.arg(super::library(prefix)).args(link_arguments(&prefix.library()));
        }
        clang.run()
    };
    let (plugins, rest): (Vec<_>, Vec<_>) = programs.iter().partition(|it| it.name == PLUGIN.name);
    [plugins, rest].iter().flat_map(|wave| in_parallel(wave, link)).collect()
}

impl Program {
    /// On our library, as a user would: with `compat/` first on the loader's path.
    pub fn on_ours(&self, prefix: &Prefix) -> Result<Command> {
        self.on(&prefix.compat())
    }

    pub fn on_llvms(&self) -> Result<Command> {
        self.on(Path::new(LLVM_FOLDER))
    }

    fn on(&self, folder: &Path) -> Result<Command> {
        let mut program = command(built(self.name)?);
        let is_setting =
            |name: &str| ["OMP_", "LIBOMPTARGET_"].iter().any(|it| name.starts_with(it));
        for (name, _) in env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_setting)) {
            program.env_remove(name);
        }
        program.env("LD_LIBRARY_PATH", folder);
        Ok(program)
    }
}
