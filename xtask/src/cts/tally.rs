//! Counts the suite's cases over a test run, in which nextest sees only their groups.

use super::run::{Device, DeviceRun, Outcome};
use crate::shell::{files, scratch};
use anyhow::Result;
use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

fn folder() -> Result<PathBuf> {
    scratch("cts/tally")
}

pub fn clear() -> Result<()> {
    Ok(fs::remove_dir_all(folder()?)?)
}

/// Notes the cases of a test, whose name starts with its step's.
pub fn record(test: &str, runs: &[DeviceRun]) -> Result<()> {
    let step = test.split("::").next().unwrap_or(test);
    let line = |device: &Device, outcome: &Outcome| match outcome {
        // Other steps may force the reference executor, and so cannot vouch for vector code.
        Outcome::Passed if step == "cts-host" && device.uid.starts_with("CPU") => {
            format!("{step}\tpassed with native {} code\n", device.architecture)
        }
        Outcome::Passed => format!("{step}\tpassed\n"),
        Outcome::Failed(_) => format!("{step}\tfailed\n"),
        Outcome::KnownFailure(_) => format!("{step}\tknown failures\n"),
        Outcome::Skipped(need) => format!("{step}\tskipped\n\t{need}\n"),
    };
    let lines: String = runs
        .iter()
        .flat_map(|run| run.tests.iter().map(|it| line(&run.device, &it.outcome)))
        .collect();
    Ok(fs::write(folder()?.join(format!("{test}.txt")), lines)?)
}

/// Prints each step's outcomes, and then the skips by reason.
pub fn print() -> Result<()> {
    let mut steps = BTreeMap::<String, BTreeMap<String, usize>>::new();
    for file in files(&folder()?, &["txt"])? {
        for (step, what) in fs::read_to_string(file)?.lines().filter_map(|it| it.split_once('\t')) {
            *steps.entry(step.into()).or_default().entry(what.into()).or_default() += 1;
        }
    }
    let needs = steps.remove("").unwrap_or_default();
    for (step, counts) in steps {
        let counts: Vec<_> = counts.iter().map(|(what, count)| format!("{what} {count}")).collect();
        println!("cases of {step}: {}", counts.join(", "));
    }
    needs.iter().for_each(|(need, count)| println!("{count:>6} skipped: {need}"));
    Ok(())
}
