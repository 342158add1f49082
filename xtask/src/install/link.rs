//! Linking the libraries from Cargo's static one.

use super::{Prefix, SONAME, replace};
use crate::shell::{CommandExt, command, is_stale, root};
use anyhow::Result;
use apigen::Level;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The compiler arguments that link a program with `library`, and let it find that when it runs.
pub fn link_arguments(library: &Path) -> Vec<OsString> {
    let folder = library.parent().unwrap_or(Path::new("."));
    // `-Wl,` would split a path at its commas.
    vec![library.into(), "-Xlinker".into(), "-rpath".into(), "-Xlinker".into(), folder.into()]
}

fn link_script(name: &str) -> PathBuf {
    root().join("crates/offload-capi/link").join(name)
}

fn exported_names() -> Result<Vec<String>> {
    let script = fs::read_to_string(link_script("liboffload.map"))?;
    let names = script.lines().filter_map(|line| line.trim().strip_suffix(';'));
    Ok(names.filter(|name| name.starts_with("ol")).map(String::from).collect())
}

/// The linker flags that take the API, and what it needs, out of Cargo's archive.
fn selection(names: &[String]) -> impl Iterator<Item = String> {
    // See offload-capi's thread_exit.rs. The reference is weak, so it pulls in nothing itself.
    let wrap = ["--wrap=__cxa_thread_atexit_impl", "--undefined=__wrap___cxa_thread_atexit_impl"];
    let flags = wrap.into_iter().chain(["--gc-sections"]).map(String::from);
    flags.chain(names.iter().map(|name| format!("--undefined={name}")))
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
    let names = exported_names()?;
    replace(library, |new| {
        let mut cc = shared_object(SONAME, &exports);
        // Threads, fork handlers and error records outlive any `dlclose`.
        cc.arg("-Wl,-z,nodelete,-Bsymbolic-functions").args(flags);
        cc.args(selection(&names).map(|flag| format!("-Wl,{flag}")));
        cc.arg(archive).args(["-lpthread", "-ldl", "-lm", "-o"]).arg(new).run()
    })
}

/// Makes `liboffload.a`. It is one object in which only the API is global, so that it can be linked
/// beside other Rust code, whatever its compiler and allocator.
pub fn link_static(archive: &Path, library: &Path) -> Result<()> {
    if !is_stale(library, &[archive, &link_script("liboffload.map")]) {
        return Ok(());
    }
    let (names, folder) = (exported_names()?, tempfile::tempdir()?);
    let object = folder.path().join("offload.o");
    let mut ld = command("ld");
    // A section group would be merged with its namesake in the other Rust code.
    ld.args(["--relocatable", "--force-group-allocation", "--strip-debug"]).args(selection(&names));
    ld.arg(archive).arg("-o").arg(&object).run()?;
    let mut objcopy = command("objcopy");
    objcopy.args(names.iter().map(|name| format!("--keep-global-symbol={name}")));
    objcopy.args(["--remove-section=.llvmbc", "--remove-section=.llvmcmd"]).arg(&object).run()?;
    replace(library, |new| command("ar").arg("rcsD").arg(new).arg(&object).run())
}

pub fn link_compat(prefix: &Prefix, level: Level) -> Result<()> {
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
