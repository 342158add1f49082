//! The library and the simulators, built for ThreadSanitizer with lock ranks and overflows checked.

use crate::once::once;
use crate::shell::{CommandExt, cargo, command, on_path, scratch};
use crate::sim::{Driver, Simulator};
use crate::{install, packages};
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};

const HOST: &str = "x86_64-unknown-linux-gnu";

pub fn library() -> Result<PathBuf> {
    Ok(build()?.join("liboffload.so.1"))
}

/// The checker knows how a simulator orders its work only if it sees the simulator's locks.
pub fn simulator(driver: Driver) -> Result<Simulator> {
    Simulator::link(driver, &build()?, "races/sim")
}

/// The checker must see the standard library's locks and reference counts too, so that is rebuilt.
/// Gives the folder of the results.
fn build() -> Result<PathBuf> {
    let folder = scratch("races")?;
    let output = folder.join(HOST).join("debug");
    once("races", || {
        let mut build = cargo("build");
        build.args(["-Zbuild-std", "--target", HOST, "--target-dir"]).arg(&folder);
        build.args(["offload-capi", "cuda-sim", "hsa-sim"].map(|name| format!("--package={name}")));
        build.env("__CARGO_TESTS_ONLY_SRC_ROOT", standard_library_source()?);
        build.env("RUSTC_BOOTSTRAP", "1").env("RUSTFLAGS", "-Zsanitizer=thread -Zexternal-clangrt");
        build.env("CARGO_PROFILE_DEV_OPT_LEVEL", "1").run()?;
        install::link_library(
            &output.join("liboffload_capi.a"),
            &output.join("liboffload.so.1"),
            &[],
        )
    })?;
    Ok(output)
}

fn standard_library_source() -> Result<PathBuf> {
    const WITHIN: &str = "lib/rustlib/src/rust/library";
    let own = Path::new(command("rustc").args(["--print", "sysroot"]).text()?.trim()).join(WITHIN);
    if !own.is_dir() && on_path("micromamba") {
        let version = command("rustc").arg("--version").text()?;
        let version = version.split(' ').nth(1).context("rustc gave no version")?;
        return Ok(packages::conda("rust-src", &format!("rust-src={version}"))?.join(WITHIN));
    }
    if !own.is_dir() {
        command("rustup").args(["component", "add", "rust-src"]).run()?;
    }
    Ok(own)
}
