//! `cargo xtask cts`: builds the conformance suite and runs it on each device.

pub mod build;
pub mod bundle;
pub mod coverage;
pub mod instrumented;
mod known;
pub mod levels;
pub mod report;
pub mod run;
pub mod site;
pub mod tally;

use crate::shell::{in_parallel, scratch};
use crate::test::Length;
use crate::{install, packages};
use anyhow::{Context, Result, ensure};
use apigen::Level;
use build::Flavor;
use run::{DeviceRun, Runner};
use site::{Backend, Site};
use std::fs;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Options {
    /// Test only this backend's devices; `host` is the CPU device and the host device
    #[arg(long)]
    pub backend: Option<Backend>,
    /// Run only the tests that match, as GoogleTest does; a bare word matches anywhere in a name
    #[arg(long, value_name = "PATTERN")]
    pub filter: Option<String>,
    /// Call the library at a later API level than the first
    #[arg(long, value_parser = levels::parse, conflicts_with_all = ["library", "bundle"])]
    #[arg(default_value_if("level_23", "true", "23"))]
    pub level: Option<Level>,
    /// The same as --level 23
    #[arg(long, hide = true, conflicts_with_all = ["level", "library", "bundle"])]
    level_23: bool,
    /// Build the kernels with olcc --check, which must find nothing in them
    #[arg(long, conflicts_with_all = ["library", "bundle"])]
    pub check: bool,
    /// Test another implementation of the API, such as LLVM's libLLVMOffload.so
    #[arg(long, value_name = "PATH")]
    pub library: Option<PathBuf>,
    /// Run nothing, and write a folder that tests the GPUs and the CPU of another machine
    #[arg(long, value_name = "DIR", conflicts_with_all = ["filter", "library"])]
    pub bundle: Option<PathBuf>,
}

pub fn run(options: &Options) -> Result<()> {
    packages::require(&[packages::CONFORMANCE])?;
    if options.backend == Some(Backend::Cuda) {
        packages::require(&[packages::NVIDIA_TOOLS])?;
    }
    if let Some(folder) = &options.bundle {
        return bundle::write(&install::stage()?, folder);
    }
    let flavor = match (&options.library, options.level) {
        (Some(path), _) => {
            Flavor::Other(fs::canonicalize(path).with_context(|| format!("no {}", path.display()))?)
        }
        (None, Some(level)) => Flavor::Level(level),
        (None, None) => Flavor::Plain,
    };
    let site = Site { checks_kernels: options.check, ..Site::choose(options.backend)? };
    let runner = Runner::new(&site, &flavor, options.backend, Length::Quick)?;
    let tests = runner.tests(options.filter.as_deref())?;

    let mut runs = Vec::new();
    for device in &runner.devices {
        let tests = in_parallel(&tests, |name| runner.run(device, name));
        let tests = tests.into_iter().collect::<Result<_>>()?;
        let run = DeviceRun { device: device.clone(), tests };
        report::print(&run, &site);
        runs.push(run);
    }
    let name = options.backend.map_or("all", Backend::name);
    let level = options.level.map(|level| format!("-level{}", level.0)).unwrap_or_default();
    let junit = scratch("cts")?.join(format!("junit-{name}{level}.xml"));
    fs::write(&junit, report::junit(&runs))?;
    println!("JUnit report: {}", junit.display());
    let failures = report::print_totals(&runs);
    ensure!(failures == 0, "{failures} conformance tests failed");

    // Some errors can only be provoked on the CPU device.
    let has_cpu = matches!(options.backend, None | Some(Backend::Host));
    if has_cpu && options.filter.is_none() && flavor == Flavor::Plain {
        coverage::prove(&coverage::shown(&runs))?;
    }
    Ok(())
}
