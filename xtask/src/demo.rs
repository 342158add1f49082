//! `cargo xtask demo`.

use crate::install::{self, Prefix, link_arguments};
use crate::shell::{CommandExt, command, scratch};
use crate::sim;
use anyhow::Result;
use std::path::PathBuf;
use std::process::Command;

pub fn run() -> Result<()> {
    build()?.run()
}

/// Builds the example, and gives the command that runs it.
pub fn build() -> Result<Command> {
    let prefix = install::stage()?;
    let olcc = sim::olcc_for(&prefix, &sim::gpu_architectures(&prefix)?);
    let (program, image) = compile(&prefix, olcc, "demo")?;
    let mut demo = command(program);
    demo.arg(image);
    Ok(demo)
}

/// Builds the program and its image in a folder under `target/`, and gives their paths.
pub fn compile(prefix: &Prefix, mut olcc: Command, folder: &str) -> Result<(PathBuf, PathBuf)> {
    let folder = scratch(folder)?;
    let (image, program) = (folder.join("matmul.bin"), folder.join("matmul"));
    olcc.arg("examples/matmul/kernel.c").arg("-o").arg(&image).run()?;
    let mut cc = command("cc");
    cc.args(["-std=c11", "-O2", "examples/matmul/main.c", "-I"]).arg(prefix.include());
    cc.args(link_arguments(&prefix.library())).arg("-o").arg(&program).run()?;
    Ok((program, image))
}
