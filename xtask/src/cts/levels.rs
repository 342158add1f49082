//! The parts of the run that are about API levels.

use crate::install::{Prefix, link_arguments};
use crate::shell::{CommandExt, command, root, scratch};
use anyhow::{Result, ensure};
use apigen::Level;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

fn compiler(prefix: &Prefix, client: &str) -> Command {
    let mut cc = command("cc");
    cc.args(["-Wall", "-Wextra", "-Werror", "-fPIC", "-I"]).arg(prefix.include());
    cc.arg(root().join("conformance/clients").join(client));
    cc
}

/// The linker arguments that put the suite's calls through level 23.
pub fn adapter(prefix: &Prefix, folder: &Path) -> Result<Vec<OsString>> {
    let object = folder.join("level23-adapter.o");
    compiler(prefix, "level23.c").arg("-c").arg("-o").arg(&object).run()?;
    let symbols = command("nm").args(["--defined-only", "--just-symbols"]).arg(&object).text()?;
    let wrapped = symbols.lines().filter_map(|name| name.strip_prefix("__wrap_"));
    let wraps = wrapped.map(|name| format!("-Wl,--wrap={name}").into());
    let library = link_arguments(&prefix.compat().join(Level(23).soname()));
    Ok(wraps.chain([object.into()]).chain(library).collect())
}

/// A client of our level 23 header shares a runtime with one of level 22, however that was linked.
pub fn check_mixed(prefix: &Prefix, image: &Path) -> Result<()> {
    let folder = scratch("cts/levels")?;
    let build = |name: &str, flags: &[&str], libraries: &[&Path]| {
        let (mut cc, output) = (compiler(prefix, "either_level.c"), folder.join(name));
        cc.args(flags).args(libraries.iter().flat_map(|library| link_arguments(library)));
        cc.arg("-o").arg(&output).run().map(|()| output)
    };
    let newer = build("client23.so", &["-shared", "-DLEVEL_23"], &[&prefix.library()])?;
    for door in [prefix.library(), prefix.compat().join(Level::FIRST.soname())] {
        let older = build("client22.so", &["-shared"], &[&door])?;
        for order in [[&*older, &*newer], [&*newer, &*older]] {
            let printed = command(build("both", &["-DPROGRAM"], &order)?).arg(image).text()?;
            ensure!(printed == "19\n", "clients linked as {order:?} printed {printed:?}");
        }
    }
    println!("Clients of levels 22 and 23 share a process in either order.");
    Ok(())
}
