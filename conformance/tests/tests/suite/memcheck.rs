//! The suite under Valgrind's memcheck, on the library as it is shipped.

use crate::plan::Plan;
use crate::plans::FOR_CHECKERS;
use anyhow::{Result, ensure};
use libtest_mimic::Trial;
use xtask::cts::site::Backend;
use xtask::test::Length;

const VALGRIND: [&str; 9] = [
    "valgrind",
    "--suppressions=conformance/memcheck.supp",
    "--quiet",
    "--error-exitcode=9",
    "--leak-check=full",
    "--errors-for-leak-kinds=definite,indirect",
    "--show-leak-kinds=definite,indirect",
    "--fair-sched=yes",
    "--read-inline-info=no",
];

/// Valgrind ignores the rounding mode.
const ROUNDING: &str = "*CallersRounding:*.RoundAs*";
/// It takes minutes over thousands of groups that wait, each with stacks of its own.
const CROWDS: &str = "Waiting.*Grid*:Waiting.EachGroup*";
/// What the quick form runs.
const QUICK: &str = "Memory.*:Copies.*:Events.*:Lifetime.*:Programs.*-*EndlessChain*";
/// It would visit every byte of a GPU's memory whenever the simulator lifted the guard, and again
/// to look for leaks.
const SIMULATOR: &str = "guard=off,memory=256";
/// The library knows freed GPU memory by the host's not being able to read it.
const NEEDS_THE_GUARD: &str = "Inferred.CopiesAreCheckedLikeAnyOther";

/// It runs one thread at a time, so a case's long form adds nothing. Ours adds a second device.
pub fn trials(length: Length) -> [Trial; 3] {
    Backend::ALL.map(|backend| {
        let all = format!("{FOR_CHECKERS}:{ROUNDING}:{CROWDS}");
        let filter = match (length, backend) {
            (Length::Long, Backend::Host) => all,
            (Length::Long, _) => format!("{all}:{NEEDS_THE_GUARD}"),
            (Length::Quick, _) => QUICK.into(),
        };
        let plan = Plan {
            devices: if length == Length::Long { 2 } else { 1 },
            simulator: Some(SIMULATOR),
            wrapper: VALGRIND.map(String::from).into(),
            ..Plan::new(format!("memory-checker::{}", backend.name()), backend, filter)
        };
        crate::trial(plan.name.clone(), move || run(&plan, length))
    })
}

/// It takes seconds to start, so all of a device's cases share one process.
fn run(plan: &Plan, length: Length) -> Result<()> {
    let (mut runner, _) = plan.runner()?;
    runner.patience *= if length == Length::Long { 20 } else { 4 };
    for device in &runner.devices {
        let mut suite = runner.command();
        suite.arg(format!("--gtest_filter={}", plan.filter)).env("OFFLOAD_CTS_DEVICE", &device.uid);
        let output = suite.output()?;
        let printed = [output.stdout, output.stderr].concat();
        let printed = String::from_utf8_lossy(&printed);
        let is_news = |line: &&str| !line.starts_with("covered: ") && !line.starts_with("[ RUN");
        printed.lines().filter(is_news).for_each(|line| println!("{line}"));
        ensure!(output.status.success(), "on {}: {}", device.uid, output.status);
        ensure!(!printed.contains("-sim: "), "a case broke a rule of the simulated driver");
        ensure!(printed.contains("[       OK ]"), "no case ran");
    }
    Ok(())
}
