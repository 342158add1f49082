//! Shows that the suite can fail: plants faults in a copy of the runtime, one at a time.

use super::build::{self, Flavor};
use super::run::{Outcome, Runner};
use super::site::{Backend, Site};
use crate::install;
use crate::shell::{CommandExt, cargo, command, root, scratch};
use crate::test::Length;
use anyhow::{Result, ensure};
use std::fs;
use std::path::Path;

/// What goes wrong, the file under `crates/`, its correct text, and what replaces that.
const FAULTS: &[[&str; 4]] = &[
    [
        "a free does not wait for pending work",
        "offload-core/src/pending.rs",
        ".filter(|it| !it.backend.is_idle());",
        ".filter(|_| false);",
    ],
    [
        "a free overtakes an earlier one",
        "offload-core/src/pending.rs",
        "{ state.pop_if_first(&unplaced) }",
        "{ state.line.pop_back() }",
    ],
    [
        "a shutdown does not let host functions use the API",
        "offload-core/src/lifecycle.rs",
        "instance.runtime.finish_work();",
        "",
    ],
    [
        "a forked child keeps its parent's runtime",
        "offload-core/src/lifecycle.rs",
        "None, None, Some(abandon_in_child)",
        "None, None, None",
    ],
    [
        "the end of an allocation is inside it",
        "offload-core/src/region.rs",
        "address.wrapping_sub(self.base) < self.size",
        "address.wrapping_sub(self.base) <= self.size",
    ],
    [
        "a copy may run one byte over",
        "offload-core/src/region.rs",
        "if size > self.remaining(address) {",
        "if size > self.remaining(address) + 1 {",
    ],
    [
        "registration is not counted",
        "offload-core/src/registration.rs",
        "references: references + 1",
        "references: references.max(1)",
    ],
    [
        "destructors do not wait for pending launches",
        "offload-core/src/program.rs",
        "if !program.is_in_use() =>",
        "=>",
    ],
    [
        "static shared memory is left out of the limit",
        "offload-core/src/launch.rs",
        "dynamic.saturating_add(fixed) <= limit",
        "dynamic <= limit",
    ],
    [
        "a host function may wait for its own queue",
        "offload-core/src/queue.rs",
        "HOST_FUNCTION_OF.set(Some(owners));",
        "",
    ],
    [
        "a queue does not wait for events",
        "offload-host/src/queue/drive.rs",
        "if event.poll().is_none() =>",
        "if false =>",
    ],
    [
        "an event forgets a failure",
        "offload-host/src/queue/drive.rs",
        "event.capture_outcome();",
        "",
    ],
    [
        "the first thread out of a launch ends it",
        "offload-host/src/queue/turn.rs",
        "word & INSIDE == ONE_INSIDE",
        "word & SEATS != 0 || word & INSIDE > ONE_INSIDE",
    ],
    [
        "the pieces of a fill ignore its pattern's size",
        "offload-host/src/operation.rs",
        "PIECE_BYTES.next_multiple_of(pattern_size)",
        "PIECE_BYTES.max(pattern_size)",
    ],
    [
        "kernels inherit the caller's rounding",
        "offload-host/src/float_mode.rs",
        "write(DEFAULT);",
        "",
    ],
    [
        "a blocked host function holds up others",
        "offload-sync/src/pool/mod.rs",
        "limit: usize::MAX",
        "limit: 32",
    ],
    [
        "error records grow without bound",
        "offload-capi/src/records.rs",
        "BUDGET_BYTES: usize = 1 << 20",
        "BUDGET_BYTES: usize = 16 << 20",
    ],
    [
        "a string's size leaves out its NUL",
        "offload-capi/src/info.rs",
        "[value.as_bytes(), &[0]]",
        "[value.as_bytes(), &[]]",
    ],
];

/// The text of a fault's file with the fault in it.
fn planted([what, file, correct, faulty]: &[&str; 4]) -> Result<String> {
    let text = fs::read_to_string(root().join("crates").join(file))?;
    ensure!(text.matches(correct).count() == 1, "{file} no longer has one place where {what}");
    Ok(text.replace(correct, faulty))
}

pub fn run() -> Result<()> {
    let prefix = install::stage()?;
    let (copy, site) = (scratch("planted")?, Site::choose(Some(Backend::Host), &prefix)?);
    let parts = ["Cargo.toml", "Cargo.lock", "conformance", "crates", "examples", "tools", "xtask"];
    command("cp").arg("-r").args(parts).arg(&copy).run()?;
    build_library(&copy)?;
    let suite = build::suite(&prefix, &copy.join("liboffload.so.1"), &site, Flavor::Plain)?;
    let mut runner = Runner::new(suite, &site, Length::Quick);
    runner.patience = 60;
    let device = runner.devices(Some(Backend::Host))?.1.remove(0);
    let mut tests = runner.tests(None)?;
    // These take longer than all the others together.
    tests.sort_by_key(|test| test.starts_with("Scale."));
    let first_failure = || {
        for test in &tests {
            if let Outcome::Failed(how) = runner.run_one(&device, test)?.outcome {
                return Ok(Some(format!("{test} {how}")));
            }
        }
        anyhow::Ok(None)
    };
    let control = first_failure()?;
    ensure!(control.is_none(), "with no fault planted, {}", control.unwrap_or_default());

    let mut caught = 0;
    for fault in FAULTS {
        let file = Path::new("crates").join(fault[1]);
        fs::write(copy.join(&file), planted(fault)?)?;
        build_library(&copy)?;
        let failure = first_failure()?;
        println!("{}: {}", fault[0], failure.as_deref().unwrap_or("NOT CAUGHT"));
        caught += usize::from(failure.is_some());
        fs::write(copy.join(&file), fs::read(root().join(&file))?)?;
    }
    println!("The suite caught {caught} of {} planted faults.", FAULTS.len());
    ensure!(caught == FAULTS.len(), "add a test for each fault that was not caught");
    Ok(())
}

fn build_library(copy: &Path) -> Result<()> {
    let mut build = cargo("build");
    build.current_dir(copy).args([
        "--quiet",
        "--package",
        "offload-capi",
        "--target-dir",
        "target",
    ]);
    // No debug assertions: it is the suite that has to notice.
    build.env("RUSTFLAGS", "-Awarnings -Copt-level=1 -Cdebug-assertions=no -Cdebuginfo=0").run()?;
    install::link_library(
        &copy.join("target/debug/liboffload_capi.a"),
        &copy.join("liboffload.so.1"),
        &[],
    )
}

#[test]
fn every_fault_still_has_its_place() {
    FAULTS.iter().try_for_each(|fault| planted(fault).map(drop)).unwrap();
}
