//! `libomptarget.so.22.1`: linking it, building programs for it and timing it.

mod bench;
mod device_runtime;
pub mod programs;

pub use bench::run as bench;

use crate::install::{Prefix, llvm, replace, shared_object};
use crate::shell::{CommandExt, is_stale, root, target};
use anyhow::Result;
use std::path::{Path, PathBuf};

pub const SONAME: &str = "libomptarget.so.22.1";
/// Where Debian has LLVM's library of that name, and libomp.
pub const LLVM_FOLDER: &str = "/usr/lib/llvm-22/lib";

/// What clang needs to read the programs in `conformance/openmp`.
const LANGUAGE: [&str; 3] = ["-fopenmp", "-fopenmp-version=52", "-fopenmp-extensions"];

pub fn library(prefix: &Prefix) -> PathBuf {
    prefix.compat().join(SONAME)
}

/// Makes the library from the release build of `offload-omp`.
pub fn link(prefix: &Prefix) -> Result<()> {
    let archive = target().join("release/liboffload_omp.a");
    let exports = root().join("crates/offload-omp/link/libomptarget.map");
    if !is_stale(&library(prefix), &[&archive, &exports, &prefix.library()]) {
        return Ok(());
    }
    replace(&library(prefix), |new| {
        let mut cc = shared_object(SONAME, &exports);
        // All exports are in one member of the archive, so naming one brings in the rest.
        cc.arg("-Wl,-z,nodelete,-z,defs,--gc-sections,-u,__tgt_register_lib,-rpath,$ORIGIN/../..");
        cc.arg(archive).arg(prefix.library()).arg(llvm::libomp()?);
        cc.args(["-lpthread", "-ldl", "-lm", "-o"]).arg(new).run()
    })
}

/// The flags that clang-tidy needs for `source`, if it is one of ours.
pub fn lint_flags(source: &Path) -> &'static [&'static str] {
    if source.starts_with(programs::source("")) && !source.ends_with("gpu_kernels.c") {
        &LANGUAGE
    } else {
        &[]
    }
}
