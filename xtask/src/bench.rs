//! `cargo xtask bench`.

use crate::shell::{CommandExt, build_release, command, scratch, target};
use crate::{install, packages};
use anyhow::Result;
use std::env;

/// They need different versions of one library, so each gets a prefix of its own.
const PEERS: [(&str, &str); 2] = [("intel", "intel-opencl-rt=2026.2"), ("pocl", "pocl-cpu=7.1")];

pub fn run(arguments: &[String]) -> Result<()> {
    let prefix = install::stage()?;
    build_release("bench")?;
    let mut bench = command(target().join("release/bench"));
    bench.args(arguments);
    let needs_peers = !arguments.iter().any(|argument| {
        ["--alone", "--quick", "--check", "--ptx", "--compile", "--help"].contains(&&**argument)
    });
    if needs_peers && env::var_os("OFFLOAD_BENCH_PEERS").is_none() {
        for (folder, package) in PEERS {
            packages::conda(folder, package)?;
        }
        bench.env("OFFLOAD_BENCH_PEERS", scratch("conda")?);
    }
    bench.env("OFFLOAD_PREFIX", prefix.0).run()
}
