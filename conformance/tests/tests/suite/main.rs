//! The conformance suite on each backend, level and checker, with a test for each group of cases.
//!
//! A test's name starts with its step of `cargo xtask test`.

mod bundle;
mod cases;
mod faults;
mod memcheck;
mod mixed_levels;
mod plan;
mod plans;
mod planted;

use anyhow::Result;
use libtest_mimic::{Arguments, Trial};
use std::process::ExitCode;
use xtask::cts::site::Backend;
use xtask::test::Length;

fn main() -> Result<ExitCode> {
    let (length, cases) = (Length::current(), cases::read()?);
    let mut trials = vec![
        trial("cts-host::has_every_case", cases::are_those_of_the_program),
        trial("cts-host::shows_the_whole_spec", move || {
            plans::whole(Backend::Host, length).shows_the_whole_spec()
        }),
        trial("cts-level-23::shares_a_process_with_22", mixed_levels::check),
        trial("planted-faults::each_has_one_place", faults::each_has_one_place),
        trial("kernel-checker::benchmarks", move || checked_benchmarks(length)),
    ];
    for plan in plans::all(length)? {
        trials.extend(plan.trials(&cases)?);
    }
    trials.extend(memcheck::trials(length));
    if length == Length::Long {
        trials.push(trial("cts-bundle::runs_when_moved", bundle::check));
        trials.extend(planted::trials()?);
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

fn trial(name: impl Into<String>, body: impl FnOnce() -> Result<()> + Send + 'static) -> Trial {
    Trial::test(name, || body().map_err(|error| format!("{error:#}").into()))
}

/// `olcc --check` must find nothing in them. The quick form has those that it slows down least.
fn checked_benchmarks(length: Length) -> Result<()> {
    let mut arguments = vec!["--check", "--rounds", "1"];
    if length == Length::Quick {
        arguments.extend([
            "--sets",
            "basic",
            "--filter",
            "pixel,histogram,tiled transpose,bitonic",
        ]);
    }
    xtask::bench::run(&arguments.into_iter().map(String::from).collect::<Vec<_>>())
}
