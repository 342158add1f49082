//! Compiles the suite, its client programs and its kernels.

use super::site::{Site, wide_twin_headers};
use super::{instrumented, levels};
use crate::install::{self, Prefix, link_arguments};
use crate::once::once;
use crate::shell::{
    CommandExt, cargo, command, files, in_parallel, is_stale, root, scratch, target,
};
use anyhow::Result;
use apigen::Level;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Which library the suite calls, and how.
#[derive(Clone, PartialEq, Eq)]
pub enum Flavor {
    Plain,
    /// Ours and the suite, both instrumented for ThreadSanitizer.
    Races,
    /// Ours, at a later API level than the first.
    Level(Level),
    /// Another implementation.
    Other(PathBuf),
    /// A build of ours that may have a fault in it.
    Planted(PathBuf),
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
    once("cts-support", || cargo("build").args(["--quiet", "--package", "cts-support"]).run())?;
    Ok(target().join("debug/libcts_support.a"))
}

/// Builds everything in a folder for this site and flavor, and gives the path of the suite's program.
pub fn suite(site: &Site, flavor: &Flavor) -> Result<PathBuf> {
    let prefix = install::stage()?;
    let (name, library) = match flavor {
        Flavor::Plain => ("plain".into(), prefix.library()),
        Flavor::Races => ("races".into(), instrumented::library()?),
        Flavor::Level(level) => (format!("level{}", level.0), prefix.library()),
        Flavor::Other(library) => ("other".into(), library.clone()),
        Flavor::Planted(library) => ("planted".into(), library.clone()),
    };
    let name = format!("{name}-{}", kernels_name(site));
    let folder = scratch(&format!("cts/{name}"))?;
    once(&format!("cts-{name}"), || {
        install::make_link(&folder.join("kernels"), kernels(&prefix, site)?)?;
        for (source, output, flags) in CLIENTS {
            let mut link = compiler("clang-22", flavor);
            link.args(flags).arg("-I").arg(prefix.include());
            link.arg(root().join("conformance/clients").join(source));
            link.args(link_arguments(&library)).arg("-o").arg(folder.join(output)).run()?;
        }
        let mut link = compiler("clang++-22", flavor);
        link.args(["-fuse-ld=lld", "-Wl,--gc-sections"]);
        link.args(objects(&prefix, flavor)?).arg(support()?);
        if let Flavor::Level(level) = flavor {
            link.args(levels::adapter(&prefix, *level, &folder)?);
        }
        link.args(link_arguments(&library)).args(["-lgtest", "-ldl", "-o"]);
        link.arg(folder.join("cts")).run()
    })?;
    Ok(folder.join("cts"))
}

fn compiler(name: &str, flavor: &Flavor) -> Command {
    let mut compiler = command(name);
    // Valgrind cannot read the newer debug format.
    compiler.args(["-gdwarf-4", "-gline-tables-only", "-Wall", "-Wextra", "-Werror", "-pthread"]);
    compiler.args((*flavor == Flavor::Races).then_some("-fsanitize=thread"));
    compiler
}

fn objects(prefix: &Prefix, flavor: &Flavor) -> Result<Vec<PathBuf>> {
    support()?;
    let suite = root().join("conformance/suite");
    let (mut sources, mut inputs) = (files(&suite, &["cpp"])?, files(&suite, &["h", "hpp"])?);
    inputs.push(root().join("conformance/support/src/lib.rs"));
    let is_instrumented = *flavor == Flavor::Races;
    sources.retain(|source| !(is_instrumented && source.ends_with("exhaustion.cpp")));
    let name = if is_instrumented { "objects-races" } else { "objects" };
    compile(prefix, (name, "o"), &sources, inputs, || {
        let mut compile = compiler("clang++-22", flavor);
        compile.args(["-std=c++17", "-c", "-I"]).arg(prefix.include());
        compile.arg("-isystem").arg(target().join("cxxbridge"));
        Ok(compile)
    })
}

fn kernels_name(site: &Site) -> String {
    let mut parts = vec!["cpu"];
    parts.extend(site.checks_kernels.then_some("checked"));
    parts.extend(site.has_wide_twins.then_some("wave64"));
    parts.extend(site.gpu_targets.iter().map(String::as_str));
    parts.join("-")
}

/// Gives the folder of the site's images.
fn kernels(prefix: &Prefix, site: &Site) -> Result<PathBuf> {
    let sources = files(&root().join("conformance/kernels"), &["c", "cpp"])?;
    let mut inputs = files(&wide_twin_headers(), &["h"])?;
    inputs.push(prefix.tool("olcc"));
    let name = format!("kernels-{}", kernels_name(site));
    compile(prefix, (&name, "bin"), &sources, inputs, || site.olcc(prefix))?;
    scratch(&format!("cts/{name}"))
}

/// Makes a file with that ending of each source, in the folder of that name, and gives their paths.
fn compile(
    prefix: &Prefix,
    (name, ending): (&str, &str),
    sources: &[PathBuf],
    mut inputs: Vec<PathBuf>,
    compiler: impl Fn() -> Result<Command> + Sync,
) -> Result<Vec<PathBuf>> {
    inputs.extend(files(&prefix.include(), &["h", "hpp"])?);
    inputs.extend(files(&root().join("conformance/kernels"), &["h", "hpp"])?);
    let folder = scratch(&format!("cts/{name}"))?;
    let output = |it: &Path| folder.join(it.file_name().unwrap_or_default()).with_extension(ending);
    let update = |source: &PathBuf| {
        let output = output(source);
        if is_stale(&output, &inputs) || is_stale(&output, &[source]) {
            compiler()?.arg(source).arg("-o").arg(output).run()?;
        }
        Ok(())
    };
    once(&format!("cts-{name}"), || in_parallel(sources, update).into_iter().collect())?;
    Ok(sources.iter().map(|source| output(source)).collect())
}
