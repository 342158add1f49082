//! Building the product, and laying it out under a prefix.

use crate::shell::{CommandExt, cargo, command, files, is_stale, root, scratch, target};
use crate::{openmp, packages};
use anyhow::{Context, Result};
use apigen::Level;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const SONAME: &str = "liboffload.so.1";
const TOOLS: [&str; 2] = ["olcc", "ol-info"];

/// An installed tree.
pub struct Prefix(pub PathBuf);

impl Prefix {
    pub fn tool(&self, name: &str) -> PathBuf {
        self.0.join("bin").join(name)
    }

    pub fn include(&self) -> PathBuf {
        self.0.join("include")
    }

    pub fn lib(&self) -> PathBuf {
        self.0.join("lib")
    }

    pub fn library(&self) -> PathBuf {
        self.lib().join(SONAME)
    }

    pub fn compat(&self) -> PathBuf {
        self.lib().join("offload/compat")
    }
}

/// The compiler arguments that link a program with `library`, and let it find that when it runs.
pub fn link_arguments(library: &Path) -> Vec<OsString> {
    let folder = library.parent().unwrap_or(Path::new("."));
    // `-Wl,` would split a path at its commas.
    vec![library.into(), "-Xlinker".into(), "-rpath".into(), "-Xlinker".into(), folder.into()]
}

/// `cargo xtask install`.
pub fn run(prefix: &Path) -> Result<()> {
    let (staged, prefix) = (stage()?, Prefix(std::path::absolute(prefix)?));
    copy_headers(&prefix)?;
    let stripped = |from: PathBuf, to: PathBuf| {
        replace(&to, |new| command("strip").arg("--strip-debug").arg(from).arg("-o").arg(new).run())
    };
    for tool in TOOLS {
        stripped(staged.tool(tool), prefix.tool(tool))?;
    }
    stripped(staged.library(), prefix.library())?;
    for soname in Level::ALL.map(Level::soname) {
        stripped(staged.compat().join(&soname), prefix.compat().join(&soname))?;
    }
    stripped(openmp::library(&staged), openmp::library(&prefix))?;
    link_development_name(&prefix)?;
    println!("Installed in {}", prefix.0.display());
    Ok(())
}

/// Builds everything, and installs it with debug information under `target/`.
pub fn stage() -> Result<Prefix> {
    packages::require(&[packages::BUILD])?;
    let mut build = cargo("build");
    build.args(["--release", "--package", "offload-capi", "--package", "offload-omp"]);
    build.args(TOOLS.iter().flat_map(|tool| ["--package", tool])).run()?;
    let (built, prefix) = (target().join("release"), Prefix(scratch("prefix")?));
    copy_headers(&prefix)?;
    for tool in TOOLS {
        copy(&built.join(tool), &prefix.tool(tool))?;
    }
    link_library(&built.join("liboffload_capi.a"), &prefix.library(), &["-Wl,-z,defs"])?;
    link_development_name(&prefix)?;
    Level::ALL.into_iter().try_for_each(|level| link_compat(&prefix, level))?;
    openmp::link(&prefix)?;
    Ok(prefix)
}

fn link_script(name: &str) -> PathBuf {
    root().join("crates/offload-capi/link").join(name)
}

pub fn shared_object(soname: &str, exports: &Path) -> Command {
    let mut cc = command("cc");
    cc.arg("-shared").arg(format!("-Wl,-soname,{soname}"));
    cc.args(["-Wl,-z,relro,-z,now,-z,noexecstack,--as-needed", "-Xlinker", "--version-script"]);
    cc.arg("-Xlinker").arg(exports);
    cc
}

/// Makes `liboffload.so.1` from the static library. Cargo's own shared libraries cannot be given
/// symbol versions.
pub fn link_library(archive: &Path, library: &Path, flags: &[&str]) -> Result<()> {
    let exports = link_script("liboffload.map");
    if !is_stale(library, &[archive, &exports]) {
        return Ok(());
    }
    let names = fs::read_to_string(&exports)?;
    let names = names.lines().filter_map(|line| line.trim().strip_suffix(';'));
    replace(library, |new| {
        let mut cc = shared_object(SONAME, &exports);
        // Threads, fork handlers and error records outlive any `dlclose`.
        cc.arg("-Wl,-z,nodelete,-Bsymbolic-functions,--gc-sections").args(flags);
        // See offload-capi's thread_exit.rs. The reference is weak, so it pulls in nothing itself.
        cc.arg("-Wl,--wrap=__cxa_thread_atexit_impl,-u,__wrap___cxa_thread_atexit_impl");
        cc.args(names.filter(|name| name.starts_with("ol")).map(|name| format!("-Wl,-u,{name}")));
        cc.arg(archive).args(["-lpthread", "-ldl", "-lm", "-o"]).arg(new).run()
    })
}

fn link_compat(prefix: &Prefix, level: Level) -> Result<()> {
    let [source, exports] = ["c", "map"].map(|it| link_script(&format!("level{}.{it}", level.0)));
    let output = prefix.compat().join(level.soname());
    if !is_stale(&output, &[&source, &exports, &prefix.library()]) {
        return Ok(());
    }
    replace(&output, |new| {
        let mut cc = shared_object(&level.soname(), &exports);
        cc.args(["-O2", "-fPIC", "-fno-plt", "-Wl,-z,defs,-rpath,$ORIGIN/../..", "-I"]);
        cc.arg(prefix.include()).arg(source).arg(prefix.library()).arg("-o").arg(new).run()
    })
}

fn link_development_name(prefix: &Prefix) -> Result<()> {
    replace(&prefix.lib().join("liboffload.so"), |new| Ok(std::os::unix::fs::symlink(SONAME, new)?))
}

fn copy_headers(prefix: &Prefix) -> Result<()> {
    let include = root().join("include");
    for header in files(&include, &["h", "hpp"])? {
        copy(&header, &prefix.include().join(header.strip_prefix(&include)?))?;
    }
    Ok(())
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    if fs::read(to).is_ok_and(|old| fs::read(from).is_ok_and(|new| new == old)) {
        return Ok(());
    }
    replace(to, |new| Ok(fs::copy(from, new).map(drop)?))
}

/// Has `write` make a file beside `path`, then renames it: a running program keeps the old file.
pub fn replace(path: &Path, write: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let new = path.with_extension(format!("new-{}", std::process::id()));
    let attempt = || {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        write(&new)?;
        anyhow::Ok(fs::rename(&new, path)?)
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}
