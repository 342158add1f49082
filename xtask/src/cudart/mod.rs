//! The CUDA runtime layer: its headers, its library, and the toolkit that build systems find.

pub mod bench;
pub mod headers;
pub mod jumps;
pub mod libraries;

use crate::install::{Prefix, llvm, make_link, replace, shared_object, write};
use crate::shell::{CommandExt, command, is_stale, root, scratch, target};
use anyhow::Result;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The release of Thrust, CUB and libcu++ that the tests and benchmarks take from conda-forge.
pub const CCCL: &str = "3.2.0";

pub const SONAME: &str = "liboffload-cudart.so.1";

/// What `-lcudart` leads to. A linker's input cannot add a run path, but a library with no SONAME is
/// recorded by its whole path. This one is such a *filter*: the loader takes its symbols from the real one.
const LOCATOR: &str = "liboffload-cudart-locator.so";

pub fn library(prefix: &Prefix) -> PathBuf {
    prefix.lib().join(SONAME)
}

pub fn toolkit(prefix: &Prefix) -> PathBuf {
    prefix.lib().join("offload/toolkit")
}

pub fn locator(prefix: &Prefix) -> PathBuf {
    toolkit(prefix).join("lib64").join(LOCATOR)
}

/// Makes the library from the release build of `offload-cudart`, and its locator.
pub fn link(prefix: &Prefix) -> Result<()> {
    let archive = target().join("release/liboffload_cudart.a");
    let exports = root().join("crates/offload-cudart/link/cudart.map");
    if !is_stale(&locator(prefix), &[&archive, &exports, &prefix.library()]) {
        return Ok(());
    }
    let names = defined(&archive, &["cuda", "__cuda", "__offload"])?;
    let inputs = [archive, prefix.library()];
    link_with_locator(&library(prefix), &locator(prefix), &exports, &names, &inputs)
}

/// The symbols of an archive that start in one of these ways.
fn defined(archive: &Path, starts: &[&str]) -> Result<Vec<String>> {
    let symbols =
        command("nm").args(["--defined-only", "--just-symbols", "--quiet"]).arg(archive).text()?;
    let is_export = |name: &&str| starts.iter().any(|it| name.starts_with(it));
    Ok(symbols.lines().filter(is_export).map(String::from).collect())
}

/// Links a library that has these names, which the version script `exports` covers.
fn link_with_locator(
    library: &Path,
    locator: &Path,
    exports: &Path,
    names: &[String],
    inputs: &[PathBuf],
) -> Result<()> {
    let soname = library.file_name().unwrap_or_default().to_string_lossy();
    replace(library, |new| {
        let mut cc = shared_object(&soname, exports);
        cc.arg("-Wl,-z,nodelete,-z,defs,--gc-sections,-Bsymbolic-functions,-rpath,$ORIGIN");
        cc.args(names.iter().map(|name| format!("-Wl,-u,{name}")));
        cc.args(inputs).args(["-lpthread", "-ldl", "-lm", "-o"]).arg(new).run()
    })?;
    let stubs: String =
        names.iter().map(|name| format!("void {name}(void) {{ __builtin_trap(); }}\n")).collect();
    replace(locator, |new| {
        let mut cc = command("cc");
        cc.args(["-shared", "-nostdlib", "-fPIC", "-x", "c", "-"]);
        cc.args(["-Xlinker", "--version-script", "-Xlinker"]).arg(exports);
        cc.arg(format!("-Wl,-F,{soname},-z,nodelete,-z,noexecstack,-rpath,$ORIGIN/../../.."));
        cc.arg("-o").arg(new).filter(&stubs).map(drop)
    })
}

/// Adds the drivers' names, and the folder that is laid out as a CUDA toolkit.
pub fn lay_out(prefix: &Prefix) -> Result<()> {
    let toolkit = toolkit(prefix);
    for name in ["nvcc", "hipcc"] {
        make_link(&prefix.tool(&format!("ol-{name}")), "olcc")?;
        make_link(&toolkit.join("bin").join(name), "../../../../bin/olcc")?;
    }
    make_link(&toolkit.join("include"), "../../../include/offload/cuda")?;
    // That is ROCm's name for it.
    make_link(&toolkit.join("lib"), "lib64")?;
    // clang's OpenMP code needs libomp. `ol-nvcc` links with this name, whatever the system's is.
    let libomp = llvm::libomp_soname()?;
    write(&toolkit.join("lib64/liboffload-libomp.so"), &format!("INPUT({libomp})\n"))?;
    // Whoever links with g++ names only libgomp.
    let runtime =
        format!("/* liboffload's CUDA runtime layer */\nINPUT({LOCATOR} AS_NEEDED({libomp}))\n");
    for name in ["libcudart.so", "libcudart_static.a", "libnvToolsExt.so", "libamdhip64.so"] {
        write(&toolkit.join("lib64").join(name), &runtime)?;
    }
    // Builds name these whether or not they use them. NVML's is where NVIDIA's toolkit has it, so that
    // it does not hide the driver's.
    for name in ["libcuda.a", "libcudadevrt.a", "libculibos.a", "stubs/libnvidia-ml.a"] {
        write(&toolkit.join("lib64").join(name), "!<arch>\n")?;
    }
    // An earlier installation may have left it here.
    let _ = fs::remove_file(toolkit.join("lib64/libnvidia-ml.a"));
    libraries::ALL.iter().try_for_each(|it| it.lay_out(prefix))
}

/// Installs a release of CCCL, and gives its prefix.
pub fn cccl(version: &str) -> Result<PathBuf> {
    crate::packages::conda(&format!("cccl-{version}"), &format!("cccl={version}"))
}

pub fn nvcc(prefix: &Prefix) -> Command {
    command(prefix.tool("ol-nvcc"))
}

/// The files of the conformance program, which `conformance/bundle/run.sh` also gives to NVIDIA's nvcc.
pub fn conformance_sources() -> Result<Vec<PathBuf>> {
    let mut all = Vec::new();
    for entry in fs::read_dir(root().join("conformance/cudart"))? {
        all.extend(
            Some(entry?.path())
                .filter(|it| it.extension().is_some_and(|it| it == "cu" || it == "h")),
        );
    }
    all.sort();
    Ok(all)
}

/// Builds that program in the scratch folder `place`. `nvcc` gives the compiler, with its architectures.
pub fn build_conformance(place: &str, nvcc: impl Fn() -> Command) -> Result<PathBuf> {
    let folder = scratch(place)?;
    let (object, program) = (folder.join("per_thread.o"), folder.join("cudart"));
    let mut sources = conformance_sources()?;
    sources.retain(|it| it.extension().is_some_and(|it| it == "cu"));
    let (per_thread, others): (Vec<_>, Vec<_>) =
        sources.iter().partition(|it| it.ends_with("per_thread.cu"));
    nvcc()
        .args(["-c", "--default-stream", "per-thread"])
        .args(per_thread)
        .arg("-o")
        .arg(&object)
        .run()?;
    nvcc()
        .args(["-O2", "--extended-lambda"])
        .args(others)
        .arg(object)
        .arg("-o")
        .arg(&program)
        .run()?;
    Ok(program)
}
