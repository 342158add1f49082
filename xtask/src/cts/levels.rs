//! The parts of the run that are about API levels.

use crate::install::{Prefix, link_arguments};
use crate::shell::{CommandExt, command, root};
use anyhow::Result;
use apigen::Level;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

/// The levels that the suite needs an adapter for, which is `conformance/clients/levelN.c`.
pub fn later() -> impl Iterator<Item = Level> {
    Level::ALL.into_iter().filter(|&level| level != Level::FIRST)
}

pub fn parse(number: &str) -> Result<Level, String> {
    let numbers = || later().map(|level| level.0.to_string()).collect::<Vec<_>>().join(", ");
    later()
        .find(|level| Ok(level.0) == number.parse())
        .ok_or_else(|| format!("expected {}", numbers()))
}

/// The C compiler, on a file of `conformance/clients`.
pub fn compiler(prefix: &Prefix, client: &str) -> Command {
    let mut cc = command("cc");
    cc.args(["-Wall", "-Wextra", "-Werror", "-fPIC", "-I"]).arg(prefix.include());
    cc.arg(root().join("conformance/clients").join(client));
    cc
}

/// The linker arguments that put the suite's calls through a level, and through its library in
/// `compat/` if it has one.
pub fn adapter(prefix: &Prefix, level: Level, folder: &Path) -> Result<Vec<OsString>> {
    let object = folder.join("adapter.o");
    compiler(prefix, &format!("level{}.c", level.0)).arg("-c").arg("-o").arg(&object).run()?;
    let symbols = command("nm").args(["--defined-only", "--just-symbols"]).arg(&object).text()?;
    let wrapped = symbols.lines().filter_map(|name| name.strip_prefix("__wrap_"));
    let wraps = wrapped.map(|name| format!("-Wl,--wrap={name}").into());
    let compat = prefix.compat().join(level.soname());
    let library = if compat.exists() { link_arguments(&compat) } else { Vec::new() };
    Ok(wraps.chain([object.into()]).chain(library).collect())
}
