//! `cargo xtask demo`.

use crate::install::{self, link_arguments};
use crate::shell::{CommandExt, command, scratch};
use crate::sim;
use anyhow::Result;
use std::process::Command;

pub fn run() -> Result<()> {
    build()?.run()
}

/// Builds the example, and gives the command that runs it.
pub fn build() -> Result<Command> {
    let (prefix, folder) = (install::stage()?, scratch("demo")?);
    let (image, program) = (folder.join("matmul.bin"), folder.join("matmul"));
    let mut olcc = command(prefix.tool("olcc"));
    let gpus = sim::gpu_architectures(&prefix)?;
    olcc.args(gpus.iter().map(String::as_str).chain(["cpu"]).flat_map(|name| ["--target", name]));
    olcc.arg("examples/matmul/kernel.c").arg("-o").arg(&image).run()?;
    let mut cc = command("cc");
    cc.args(["-std=c11", "-O2", "examples/matmul/main.c", "-I"]).arg(prefix.include());
    cc.args(link_arguments(&prefix.library())).arg("-o").arg(&program).run()?;
    let mut demo = command(program);
    demo.arg(image);
    Ok(demo)
}
