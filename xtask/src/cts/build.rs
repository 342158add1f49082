//! Compiles the suite, its client programs and its kernels.

use super::site::{Site, wide_twin_headers};
use crate::install::{Prefix, link_arguments};
use crate::shell::{
    CommandExt, cargo, command, files, in_parallel, is_stale, root, scratch, target,
};
use anyhow::Result;
use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flavor {
    Plain,
    /// Instrumented for ThreadSanitizer.
    Races,
    /// Calls the library through level 23.
    Level23,
}

/// What the suite expects beside itself: each one's source in `clients/`, its name and its flags.
pub const CLIENTS: [(&str, &str, &[&str]); 4] = [
    ("scenarios.c", "scenarios", &[]),
    ("plugin.c", "plugin.so", &["-shared", "-fPIC"]),
    ("tool.c", "tool.so", &["-shared", "-fPIC"]),
    ("functions.c", "functions.so", &["-shared", "-fPIC", "-Wl,-Bsymbolic,--as-needed"]),
];

/// Builds the Rust side of the bridge, which also writes its C++ headers.
pub fn support() -> Result<PathBuf> {
    cargo("build").args(["--quiet", "--package", "cts-support"]).run()?;
    Ok(target().join("debug/libcts_support.a"))
}

/// Builds everything against `library`, and gives the path of the suite's program.
pub fn suite(prefix: &Prefix, library: &Path, site: &Site, flavor: Flavor) -> Result<PathBuf> {
    let support = support()?;
    let folder = scratch(if flavor == Flavor::Races { "cts/races" } else { "cts/plain" })?;
    let conformance = root().join("conformance");
    let mut headers = files(&prefix.include(), &["h", "hpp"])?;
    for part in ["suite", "kernels"] {
        headers.extend(files(&conformance.join(part), &["h", "hpp"])?);
    }
    headers.push(conformance.join("support/src/lib.rs"));
    let compiler = |name| {
        let mut compiler = command(name);
        // Valgrind cannot read the newer debug format.
        compiler.args([
            "-gdwarf-4",
            "-gline-tables-only",
            "-Wall",
            "-Wextra",
            "-Werror",
            "-pthread",
        ]);
        compiler.args((flavor == Flavor::Races).then_some("-fsanitize=thread"));
        compiler
    };

    let mut jobs: Vec<(PathBuf, Vec<PathBuf>, Command)> = Vec::new();
    let mut objects = Vec::new();
    for source in files(&conformance.join("suite"), &["cpp"])? {
        if flavor == Flavor::Races && source.ends_with("exhaustion.cpp") {
            continue;
        }
        let object = folder.join(source.file_name().unwrap_or_default()).with_extension("o");
        let mut compile = compiler("clang++-22");
        compile.args(["-std=c++17", "-c", "-I"]).arg(prefix.include());
        compile.arg("-isystem").arg(target().join("cxxbridge")).arg(&source).arg("-o").arg(&object);
        objects.push(object.clone());
        jobs.push((object, [&headers[..], &[source]].concat(), compile));
    }
    let cpu = match (site.checks_kernels, site.has_wide_twins) {
        (true, _) => "checked",
        (_, true) => "wave64",
        _ => "cpu",
    };
    if site.has_wide_twins {
        headers.extend(files(&wide_twin_headers(), &["h"])?);
    }
    let images = scratch(&format!("cts/kernels-{cpu}-{}", site.gpu_targets.join("-")))?;
    for source in files(&conformance.join("kernels"), &["c", "cpp"])? {
        let image = images.join(source.file_name().unwrap_or_default()).with_extension("bin");
        let mut compile = site.olcc(prefix)?;
        compile.arg(&source).arg("-o").arg(&image);
        jobs.push((image, [&headers[..], &[source, prefix.tool("olcc")]].concat(), compile));
    }
    jobs.retain(|(output, inputs, _)| is_stale(output, inputs));
    let jobs: Vec<_> = jobs.into_iter().map(|job| std::sync::Mutex::new(job.2)).collect();
    let results = in_parallel(&jobs, |job| job.lock().expect("each job has one user").run());
    results.into_iter().collect::<Result<()>>()?;
    crate::install::replace(&folder.join("kernels"), |new| {
        Ok(std::os::unix::fs::symlink(images, new)?)
    })?;

    for (source, output, flags) in CLIENTS {
        let mut link = compiler("clang-22");
        link.args(flags)
            .arg("-I")
            .arg(prefix.include())
            .arg(conformance.join("clients").join(source));
        link.args(link_arguments(library)).arg("-o").arg(folder.join(output)).run()?;
    }
    let program = folder.join(if flavor == Flavor::Level23 { "cts-level23" } else { "cts" });
    let mut link = compiler("clang++-22");
    link.args(["-fuse-ld=lld", "-Wl,--gc-sections"]).args(objects).arg(support);
    if flavor == Flavor::Level23 {
        link.args(super::levels::adapter(prefix, &folder)?);
    }
    link.args(link_arguments(library)).args(["-lgtest", "-ldl", "-o"]).arg(&program).run()?;
    Ok(program)
}
