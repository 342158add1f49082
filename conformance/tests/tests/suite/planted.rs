//! Shows that the tests can fail: plants faults in a copy of the runtime, one at a time.

use crate::faults::{self, Fault};
use crate::plan::Plan;
use anyhow::{Context, Result, bail, ensure};
use libtest_mimic::Trial;
use std::fs;
use std::path::Path;
use std::process::Command;
use xtask::cts::build::Flavor;
use xtask::cts::run::Outcome;
use xtask::cts::site::Backend;
use xtask::install;
use xtask::once::{lock, once};
use xtask::shell::{CommandExt, cargo, command, root, scratch, target};
use xtask::test::Length;

/// What nextest exits with if the tests were built, and one failed.
const TEST_FAILED: i32 = 100;

/// Looks for a failure in the copy, and names it.
type Search = fn(&Path, Backend) -> Result<Option<String>>;

pub fn trials() -> Result<Vec<Trial>> {
    let trial = |fault: Fault| {
        let what = fault.what.replace('\'', "").replace(|it: char| !it.is_alphanumeric(), "_");
        let name = format!("planted-faults::{}::{what}", fault.backend.name());
        crate::trial(name, move || is_caught(&fault))
    };
    Ok(faults::read()?.into_iter().map(trial).collect())
}

fn is_caught(fault: &Fault) -> Result<()> {
    let (_turn, copy, backend) = (lock("planted")?, scratch("planted/source")?, fault.backend);
    once("planted-source", || copy_source(&copy))?;
    let mut searches: Vec<(_, Search)> = vec![("suite", in_the_suite)];
    if backend.driver().is_some() {
        searches.push(("simulator", in_the_simulators_tests));
    }
    for (name, search) in searches {
        once(&format!("planted-control-{name}-{}", backend.name()), || {
            plant(&copy, None)?;
            let failure = search(&copy, backend)?;
            ensure!(failure.is_none(), "with no fault planted, {}", failure.unwrap_or_default());
            Ok(())
        })?;
        plant(&copy, Some(fault))?;
        if let Some(failure) = search(&copy, backend)? {
            println!("caught: {failure}");
            return Ok(());
        }
    }
    bail!("no test notices that {}", fault.what)
}

fn copy_source(copy: &Path) -> Result<()> {
    fs::remove_dir_all(copy)?;
    fs::create_dir(copy)?;
    for entry in fs::read_dir(root())? {
        let part = entry?.path();
        if !(target().starts_with(&part) || part.ends_with("target") || part.ends_with(".git")) {
            command("cp").arg("-r").arg(part).arg(copy).run()?;
        }
    }
    // The copy need not fetch NVIDIA's tools again.
    let tools = root().join("target/nvidia");
    fs::create_dir_all(&tools)?;
    install::make_link(&copy.join("target/nvidia"), tools)
}

/// Leaves no other fault in the copy, even if a test was ended halfway.
fn plant(copy: &Path, fault: Option<&Fault>) -> Result<()> {
    for Fault { file, .. } in faults::read()? {
        match fault.filter(|fault| fault.file == file) {
            Some(fault) => install::write(&copy.join(&file), &fault.planted()?)?,
            None => install::write(&copy.join(&file), &fs::read_to_string(root().join(&file))?)?,
        }
    }
    Ok(())
}

fn cargo_in(copy: &Path, subcommand: &str, optimisation: u32) -> Command {
    let mut cargo = cargo(subcommand);
    // No debug assertions: it is the tests that have to notice.
    let flags =
        format!("-Awarnings -Copt-level={optimisation} -Cdebug-assertions=no -Cdebuginfo=0");
    cargo.current_dir(copy).env("RUSTFLAGS", flags).envs([Length::Quick.variable()]);
    cargo.env("CARGO_TARGET_DIR", copy.with_file_name(subcommand));
    cargo
}

fn in_the_suite(copy: &Path, backend: Backend) -> Result<Option<String>> {
    cargo_in(copy, "build", 1).args(["--quiet", "--package", "offload-capi"]).run()?;
    let output = copy.with_file_name("build");
    let library = output.join("liboffload.so.1");
    install::link_library(&output.join("debug/liboffload_capi.a"), &library, &[])?;
    let plan = Plan::new("planted-faults", backend, "*");
    let (mut runner, _) =
        Plan { flavor: Flavor::Planted(library), simulator: Some(""), ..plan }.runner()?;
    runner.patience = 60;
    let mut tests = runner.tests(None)?;
    // These take longer than all the others together.
    tests.sort_by_key(|test| test.starts_with("Scale."));
    for test in tests {
        if let Outcome::Failed(how) = runner.run(&runner.devices[0], &test)?.outcome {
            return Ok(Some(format!("{test} {how}")));
        }
    }
    Ok(None)
}

fn in_the_simulators_tests(copy: &Path, backend: Backend) -> Result<Option<String>> {
    let mut nextest = cargo_in(copy, "nextest", 0);
    nextest.args(["run", "--fail-fast", "--color=never", "--status-level=none", "--package"]);
    let output = nextest.arg(format!("{}-sim", backend.name())).output()?;
    let log = String::from_utf8_lossy(&output.stderr);
    if output.status.code() == Some(TEST_FAILED) {
        let (_, summary) = log.rsplit_once("Summary").context("nextest gave no summary")?;
        return Ok(Some(summary.trim().into()));
    }
    ensure!(output.status.success(), "the simulator's tests did not run:\n{log}");
    Ok(None)
}
