//! Clients of two API levels in one process.

use anyhow::{Result, ensure};
use apigen::Level;
use std::path::Path;
use xtask::cts::build::{self, Flavor};
use xtask::cts::levels::compiler;
use xtask::cts::site::{Backend, Site};
use xtask::install::{self, link_arguments};
use xtask::shell::{CommandExt, command, scratch};

/// A client of our level 23 header shares a runtime with one of level 22, however that was linked.
pub fn check() -> Result<()> {
    let prefix = &install::stage()?;
    let suite = build::suite(&Site::choose(Some(Backend::Host))?, &Flavor::Plain)?;
    let image = &suite.with_file_name("kernels/basic.bin");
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
