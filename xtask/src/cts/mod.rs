//! `cargo xtask cts`: builds the conformance suite and runs it on each device.

mod build;
mod bundle;
pub mod checkers;
mod coverage;
pub mod crowded;
mod known;
mod levels;
pub mod planted;
mod report;
mod run;
mod site;

use crate::shell::scratch;
use crate::test::Length;
use crate::{install, packages, sim};
use anyhow::{Context, Result, ensure};
pub use build::support as build_support;
pub use bundle::check as check_bundle;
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
    /// Call the library through compat/libLLVMOffload.so.23.1
    #[arg(long, conflicts_with_all = ["library", "bundle"])]
    pub level_23: bool,
    /// Build the kernels with olcc --check, which must find nothing in them
    #[arg(long, conflicts_with_all = ["library", "bundle"])]
    pub check: bool,
    /// Test another implementation of the API, such as LLVM's libLLVMOffload.so
    #[arg(long, value_name = "PATH")]
    pub library: Option<PathBuf>,
    /// Run nothing, and write a folder that tests the GPUs of another machine
    #[arg(long, value_name = "DIR", conflicts_with_all = ["filter", "library"])]
    pub bundle: Option<PathBuf>,
}

pub fn run(options: &Options, length: Length) -> Result<()> {
    run_variant(options, length, None)
}

/// With `variant`, on the first GPU of the HSA simulator with those settings.
fn run_variant(options: &Options, length: Length, variant: Option<&str>) -> Result<()> {
    packages::require(&[packages::CONFORMANCE])?;
    let prefix = install::stage()?;
    if let Some(folder) = &options.bundle {
        return bundle::write(&prefix, folder);
    }
    let library = match &options.library {
        Some(path) => fs::canonicalize(path).with_context(|| format!("no {}", path.display()))?,
        None => prefix.library(),
    };
    let site = match variant {
        Some(settings) => Site::simulator(sim::Driver::Hsa, settings)?,
        None => Site::choose(options.backend, &prefix)?,
    };
    let mut site = Site { checks_kernels: options.check, ..site };
    // Checked kernels have no vector code, and the suite has to expect that.
    site.environment.extend(options.check.then(|| ("OFFLOAD_CPU_EXECUTOR", "reference".into())));
    let flavor = if options.level_23 { build::Flavor::Level23 } else { build::Flavor::Plain };
    let suite = build::suite(&prefix, &library, &site, flavor)?;
    if options.level_23 {
        levels::check_mixed(&prefix, &suite.with_file_name("kernels/basic.bin"))?;
    }
    let mut runner = Runner::new(suite, &site, length);
    let (implementation, mut devices) = runner.devices(options.backend)?;
    if variant.is_some() || options.level_23 {
        devices.truncate(1);
    }
    if implementation == "other" {
        // LLVM's library hangs in some tests, and leaks what the others leave to the shutdown.
        (runner.patience, runner.heeds_findings) = (30, false);
        // At shutdown it unloads the second GPU's programs with no context current.
        if site.description == "simulator" && options.backend == Some(Backend::Cuda) {
            devices.truncate(1);
        }
    }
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
    let variant = variant.map(|settings| format!("-{settings}")).unwrap_or_default();
    let level = if options.level_23 { "-level23" } else { "" };
    let junit = scratch("cts")?.join(format!("junit-{name}{variant}{level}.xml"));
    fs::write(&junit, report::junit(&runs))?;
    println!("JUnit report: {}", junit.display());
    let failures = report::print_totals(&runs);
    ensure!(failures == 0, "{failures} conformance tests failed");

    // Some errors can only be provoked on the CPU device.
    let has_cpu = matches!(options.backend, None | Some(Backend::Host));
    if has_cpu && options.filter.is_none() && options.library.is_none() && !options.level_23 {
        coverage::prove(&runs)?;
    }
    Ok(())
}

/// The suite through level 23, on each backend's first device. The quick form leaves to the other
/// steps what takes long, and what only tests a GPU's driver.
pub fn check_level_23(length: Length) -> Result<()> {
    for backend in [Backend::Host, Backend::Cuda, Backend::Hsa] {
        let filter = match (length, backend) {
            (Length::Long, _) => None,
            (_, Backend::Host) => Some("-Scale.*:Exhaustion.*".into()),
            _ => Some("Launches.*:Kernels.*:Events.*:Memory.*:Progress.*".into()),
        };
        let options =
            Options { backend: Some(backend), filter, level_23: true, ..Options::default() };
        run(&options, Length::Quick)?;
    }
    Ok(())
}

/// The checker must find nothing in the kernels of the suite and of the benchmarks. The quick form
/// takes the tests that are about kernels, and the benchmarks that it slows down least.
pub fn check_checker(length: Length) -> Result<()> {
    let (tests, benchmarks): (_, &[_]) = match length {
        Length::Quick => (
            "Kernels.*:Launches.*:Programs.*:Cooperative.*",
            &["--filter", "pixel,histogram,tiled transpose,bitonic"],
        ),
        Length::Long => ("-Scale.*:Exhaustion.*:BadAddresses.*", &[]),
    };
    let (backend, filter) = (Some(Backend::Host), Some(tests.into()));
    run(&Options { backend, filter, check: true, ..Options::default() }, Length::Quick)?;
    let arguments = ["--check", "--rounds", "1"].iter().chain(benchmarks);
    crate::bench::run(&arguments.map(|&it| it.into()).collect::<Vec<_>>())
}

/// LLVM's library works on real GPUs, so running it is a check on the simulator. Its tests of
/// misuse are left out: they end in hangs, or in undefined behaviour that varies from run to run.
pub fn check_cuda_simulator(_: Length) -> Result<()> {
    let filter = "-*Refuse*:*BadList*:*WaitsForItself*:Process.*:Copies.RunInQueueOrder*:\
                  Threads.*Wait*:Threads.Fifty*:Threads.*Destroy*:Threads.*ShutDown*";
    let (backend, library) = (Some(Backend::Cuda), Some(sim::LLVM_LIBRARY.into()));
    run(
        &Options { backend, filter: Some(filter.into()), library, ..Options::default() },
        Length::Quick,
    )
}

/// The suite on AMD GPUs, and then on each kind of runtime that the backend treats differently.
pub fn check_hsa(length: Length) -> Result<()> {
    let options = |filter: Option<&str>| Options {
        backend: Some(Backend::Hsa),
        filter: filter.map(String::from),
        ..Options::default()
    };
    run(&options(None), length)?;
    let memory = Some("Memory.*:Copies.*:Fills.*");
    let versions = ["version=1.0", "version=1.6", "version=1.12"].map(|it| (it, memory));
    for (settings, filter) in [("lanes=64,svm=off,ring=4", None)].into_iter().chain(versions) {
        println!("\nHSA_SIM={settings}");
        run_variant(&options(filter), Length::Quick, Some(settings))?;
    }
    Ok(())
}

/// As [`check_cuda_simulator`].
pub fn check_hsa_simulator(_: Length) -> Result<()> {
    let filter = "-*Refuse*:*BadList*:Queues.HostFunction*:Queues.TakeAny*:Copies.OfNothing*:\
                  Process.*:Threads.*Wait*:Threads.Fifty*:Threads.*Destroy*:Threads.*ShutDown*:\
                  Lifetime.Shutdown*";
    let (backend, library) = (Some(Backend::Hsa), Some(sim::LLVM_LIBRARY.into()));
    let options = Options { backend, filter: Some(filter.into()), library, ..Options::default() };
    run_variant(&options, Length::Quick, Some("devices=2"))
}
