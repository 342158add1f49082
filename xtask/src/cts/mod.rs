//! `cargo xtask cts`: builds the conformance suite and runs it on each device.

mod build;
pub mod checkers;
mod coverage;
mod known;
pub mod planted;
mod report;
mod run;
mod site;

use crate::shell::scratch;
use crate::test::Length;
use crate::{install, packages};
use anyhow::{Context, Result, ensure};
pub use build::support as build_support;
use known::KnownFailures;
use run::Runner;
pub use site::Backend;
use site::Site;
use std::fs;
use std::path::PathBuf;

#[derive(clap::Args, Default)]
pub struct Options {
    /// Test only this backend's devices; `host` is the CPU device and the host device
    #[arg(long)]
    pub backend: Option<Backend>,
    /// Run only the tests that match, as GoogleTest does; a bare word matches anywhere in a name
    #[arg(long, value_name = "PATTERN")]
    pub filter: Option<String>,
    /// Test another implementation of the API, such as LLVM's libLLVMOffload.so
    #[arg(long, value_name = "PATH")]
    pub library: Option<PathBuf>,
}

pub fn run(options: &Options, length: Length) -> Result<()> {
    packages::require(&[packages::CONFORMANCE])?;
    let prefix = install::stage()?;
    let library = match &options.library {
        Some(path) => fs::canonicalize(path).with_context(|| format!("no {}", path.display()))?,
        None => prefix.library(),
    };
    let site = Site::choose(options.backend, &prefix)?;
    let suite = build::suite(&prefix, &library, &site, build::Flavor::Plain)?;
    let runner = Runner::new(suite, &site, length);
    let (implementation, devices) = runner.devices(options.backend)?;
    let tests = runner.tests(options.filter.as_deref())?;
    let known = KnownFailures::read(&implementation)?;

    let mut runs = Vec::new();
    for device in devices {
        let mut run = runner.run(device, &tests)?;
        known.apply(&mut run);
        report::print(&run, &site);
        runs.push(run);
    }
    let name = options.backend.map_or("all", Backend::name);
    let junit = scratch("cts")?.join(format!("junit-{name}.xml"));
    fs::write(&junit, report::junit(&runs))?;
    println!("JUnit report: {}", junit.display());
    let failures = report::print_totals(&runs);
    ensure!(failures == 0, "{failures} conformance tests failed");

    // Some errors can only be provoked on the CPU device.
    let has_cpu = matches!(options.backend, None | Some(Backend::Host));
    if has_cpu && options.filter.is_none() && options.library.is_none() {
        coverage::prove(&runs)?;
    }
    Ok(())
}
