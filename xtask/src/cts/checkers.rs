//! The suite under a memory checker and under a race checker.

use super::build::{self, Flavor};
use super::report;
use super::run::Runner;
use super::site::{Backend, Site};
use crate::install::{self, Prefix};
use crate::packages;
use crate::shell::{CommandExt, cargo, command, on_path, root, scratch};
use crate::test::Length;
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};

/// These count the process's memory and threads, replace its allocator or start other processes,
/// none of which means anything under a checker.
const LEFT_OUT: &str = "-Scale.*:Exhaustion.*:Process.*:BadAddresses.*";

/// Valgrind's memcheck, on the library as it is shipped. The long form adds the host device.
pub fn memory(length: Length) -> Result<()> {
    let prefix = install::stage()?;
    let suppressions =
        format!("--suppressions={}", root().join("conformance/memcheck.supp").display());
    let valgrind = [
        "valgrind",
        &suppressions,
        "--quiet",
        "--error-exitcode=9",
        "--leak-check=full",
        "--errors-for-leak-kinds=definite,indirect",
        "--show-leak-kinds=definite,indirect",
        "--fair-sched=yes",
        "--read-inline-info=no",
    ];
    // Valgrind ignores the rounding mode, and runs one thread at a time: more rounds add nothing.
    let rounding = "*CallersRounding:*.RoundAs*";
    // It takes minutes over thousands of groups that wait, each with stacks of its own.
    let crowds = "Waiting.*Grid*:Waiting.EachGroup*";
    let filter = format!("--gtest_filter={LEFT_OUT}:{rounding}:{crowds}");
    let (runner, _) = runner(&prefix, &prefix.library(), Flavor::Plain, Length::Quick)?;
    let devices = if length == Length::Long { 2 } else { 1 };
    // It takes seconds to start, so all of a device's tests share one process.
    for device in runner.devices(Some(Backend::Host))?.1.iter().take(devices) {
        println!("{} ({})", device.name, device.uid);
        let mut suite = runner.command(&valgrind);
        let output = suite
            .args([&filter, "--gtest_brief=1"])
            .env("OFFLOAD_CTS_DEVICE", &device.uid)
            .text()?;
        output.lines().filter(|line| line.starts_with('[')).for_each(|line| println!("  {line}"));
    }
    Ok(())
}

/// ThreadSanitizer, on a library whose lock ranks and overflows are checked as well. A race makes
/// its test's process exit with a failure.
pub fn races(length: Length) -> Result<()> {
    let prefix = install::stage()?;
    let (runner, site) = runner(&prefix, &instrumented_library()?, Flavor::Races, length)?;
    let (tests, mut runs) = (runner.tests(Some(LEFT_OUT))?, Vec::new());
    for device in runner.devices(Some(Backend::Host))?.1 {
        let run = runner.run(device, &tests)?;
        report::print(&run, &site);
        runs.push(run);
    }
    ensure!(report::print_totals(&runs) == 0, "tests failed under the race checker");
    Ok(())
}

fn runner(
    prefix: &Prefix,
    library: &Path,
    flavor: Flavor,
    length: Length,
) -> Result<(Runner, Site)> {
    let site = Site::choose(Some(Backend::Host), prefix)?;
    let mut runner = Runner::new(build::suite(prefix, library, &site, flavor)?, &site, length);
    runner.patience *= 5;
    Ok((runner, site))
}

/// The checker must see the standard library's locks and reference counts too, so that is rebuilt.
fn instrumented_library() -> Result<PathBuf> {
    let folder = scratch("races")?;
    let host = command("rustc").args(["--print", "host-tuple"]).text()?;
    let mut build = cargo("build");
    build.args([
        "-Zbuild-std",
        "--package",
        "offload-capi",
        "--target",
        host.trim(),
        "--target-dir",
    ]);
    build.arg(&folder).env("__CARGO_TESTS_ONLY_SRC_ROOT", standard_library_source()?);
    build.env("RUSTC_BOOTSTRAP", "1").env("RUSTFLAGS", "-Zsanitizer=thread -Zexternal-clangrt");
    build.env("CARGO_PROFILE_DEV_OPT_LEVEL", "1").run()?;
    let library = folder.join("liboffload.so.1");
    install::link_library(
        &folder.join(host.trim()).join("debug/liboffload_capi.a"),
        &library,
        &[],
    )?;
    Ok(library)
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
